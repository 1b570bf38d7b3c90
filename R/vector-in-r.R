# Generics that R computes on a copy of a gpu_vector's values.
#
# A function needs no method to take a gpu_vector. These have one because their default treats an
# object otherwise than a plain vector, or would compile several kernels for little work; or because
# they tell matrices from vectors by the class, which drop() and its kin leave as it was.

# The method for a conversion, whose copy may be one that the user asked for.
conversion <- function(convert) {
  function(x, ...) convert(values_of(x, is_asked(sys.parent())), ...)
}

# The same for one that drops attributes, which would cost it a second copy.
bare_conversion <- function(convert) {
  function(x, ...) {
    convert(if (is_resident(x)) cpp_vector_values(x, is_asked(sys.parent())) else unclass(x))
  }
}

#' @export
as.double.gpu_vector <- bare_conversion(as.double)

#' @export
as.integer.gpu_vector <- bare_conversion(as.integer)

#' @export
as.logical.gpu_vector <- bare_conversion(as.logical)

#' @export
as.character.gpu_vector <- conversion(as.character)

#' @export
as.array.gpu_vector <- conversion(as.array)

#' @export
as.matrix.gpu_vector <- conversion(as.matrix)

#' @export
as.list.gpu_vector <- conversion(as.list)

#' @export
as.vector.gpu_vector <- function(x, mode = "any") {
  as.vector(values_of(x, is_asked(sys.parent())), mode)
}

#' @export
as.data.frame.gpu_vector <- function(x, ..., nm = deparse1(substitute(x))) {
  as.data.frame(values_of(x, is_asked(sys.parent())), ..., nm = nm)
}

#' @export
format.gpu_vector <- function(x, ...) format(values_of(x), ...)

#' @export
summary.gpu_vector <- function(object, ...) summary(values_of(object), ...)

#' @method all.equal gpu_vector
#' @export
all.equal.gpu_vector <- function(target, current, ...) {
  all.equal(values_of(target), values_of(current), ...)
}

#' @export
xtfrm.gpu_vector <- function(x) xtfrm(values_of(x))

# match() would compare an object's values as text.
#' @export
mtfrm.gpu_vector <- function(x) values_of(x)

#' @method is.unsorted gpu_vector
#' @export
is.unsorted.gpu_vector <- function(x, ...) { # nolint: object_name_linter.
  # R has dealt with `na.rm` by now, and only some versions pass it on.
  is.unsorted(values_of(x), strictly = ...elt(...length()))
}

#' @export
as.Date.gpu_vector <- conversion(as.Date)

#' @export
as.POSIXct.gpu_vector <- function(x, tz = "", ...) as.POSIXct(values_of(x), tz, ...)

#' @export
as.POSIXlt.gpu_vector <- function(x, tz = "", ...) as.POSIXlt(values_of(x), tz, ...)

#' @rawNamespace S3method(graphics::barplot, gpu_vector, bars_of)
bars_of <- function(height, ...) graphics::barplot(values_of(height), ...)

#' @rawNamespace S3method(stats::diffinv, gpu_vector, diffinv_of)
diffinv_of <- function(x, ...) stats::diffinv(values_of(x), ...)

#' @rawNamespace S3method(stats::kernapply, gpu_vector, kernapply_to)
kernapply_to <- function(x, ...) stats::kernapply(values_of(x), ...)

# For testthat's expectations.
#' @rawNamespace S3method(waldo::compare_proxy, gpu_vector, waldo_plain)
waldo_plain <- function(x, path = "x") list(object = values_of(x), path = path)

# Some functions, such as abline(), take any object for a fitted model.
#' @export
`$.gpu_vector` <- function(x, name) {
  abort_gpu("argument", c(
    "A gpu_vector has no parts for `$` to take.",
    i = "If a function took it for a list, pass `as.vector()` of it."
  ))
}

#' @export
unique.gpu_vector <- function(x, ...) unique(values_of(x), ...)

#' @export
duplicated.gpu_vector <- function(x, ...) duplicated(values_of(x), ...)

#' @export
anyDuplicated.gpu_vector <- function(x, ...) anyDuplicated(values_of(x), ...)

#' @export
subset.gpu_vector <- function(x, ...) by_shape("subset", x)(x, ...)

#' @rawNamespace S3method(utils::head, gpu_vector)
head.gpu_vector <- function(x, ...) by_shape("head", x)(x, ...) # nolint: object_name_linter.

#' @rawNamespace S3method(utils::tail, gpu_vector)
tail.gpu_vector <- function(x, ...) by_shape("tail", x)(x, ...) # nolint: object_name_linter.

# The method that a plain vector of the same shape would get.
by_shape <- function(generic, x) {
  for (class in c(.class2(positions_of(x)), "default")) {
    method <- utils::getS3method(generic, class, optional = TRUE, envir = asNamespace("utils"))
    if (!is.null(method)) break
  }
  method
}

# Its result goes back to the device.
#' @importFrom stats na.omit
#' @export
na.omit.gpu_vector <- function(object, ...) back_like(na.omit(values_of(object)), object)

back_like <- function(values, like) {
  if (is_resident(like)) with_shape(upload_like(values, like), attributes(values)) else values
}
