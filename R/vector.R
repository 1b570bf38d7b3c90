#' Vectors that stay on a device
#'
#' A `gpu_vector` acts like an R vector whose values live on a device. Arithmetic, comparisons,
#' the `Math` functions, the distribution functions and kernels made from R functions do not run at
#' once: they are gathered and run as one kernel when a result is needed. So
#' `sum(gpu_dnorm(v, mu, sigma, log = TRUE))` reads `v` once and stores nothing. Scalars are passed
#' as arguments, so a loop over `mu` and `sigma` compiles once.
#'
#' @details
#' * `as.numeric()`, `as.integer()`, `as.logical()`, `as.vector()`, `as.array()` and `[[` bring
#'   values back to R. `[`, `[<-` and `c()` give a new `gpu_vector`, and never change another.
#' * Integer and logical vectors keep their type. Names and dimensions are kept.
#' * Warnings such as "NaNs produced" come when the work is run, not when it is written.
#' * A reduction does not store what it was fed. If a costly result is used many times, store it
#'   once with `gpu_force()`.
#' * `cumsum()` and its kin, `sort()`, `na.omit()`, `prod()`, `summary()`, `median()` and
#'   `quantile()` are computed by R, on a copy.
#' * `c()`, `max()` and their kin need a `gpu_vector` as their first argument. For `if`, and for
#'   other functions such as `which()` and `cbind()`, use `as.vector()` first.
#' * [saveRDS()] and [serialize()] save the values. They go back to a device when first used.
#' * Vectors on different devices, or of different precisions, cannot be mixed. Convert one with
#'   `gpu_vector()`.
#'
#' @param x For `gpu_vector()`, a numeric or logical vector or array, or a `gpu_vector` to convert.
#'   For `gpu_force()`, a `gpu_vector`. For `is_gpu_vector()`, anything.
#' @param precision `"double"` or `"single"`.
#' @param device A device's id, a backend's name, or `NULL` for the default; see [gpu_devices()].
#' @return `gpu_vector()` and `gpu_force()` return a `gpu_vector`, and `is_gpu_vector()` a logical.
#' @seealso [gpu_var()] for reductions, [gpu_loglik()] for many parameter sets, [gpu_free()] for
#'   memory, and [r_kernels] for writing your own operations.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(c(1.5, -2, NA, 4))
#' v[2] <- 3
#' sum(v^2, na.rm = TRUE)
#' as.numeric(v)
#' is_gpu_vector(gpu_force(v + 1))
#' @export
gpu_vector <- function(x, precision = "double", device = NULL) {
  if (missing(x)) abort_missing("x")
  check_numbers(x, "x")
  info <- if (is_gpu_vector(x)) cpp_vector_info(x)
  if (!is.null(info) && missing(precision)) precision <- info$precision
  precision <- check_precision(precision)
  device <- resolve_device(device %||% info$device, precision)$id
  if (is.null(info)) {
    return(cpp_vector_upload(x, precision, device))
  }
  if (info$device == device && info$precision == precision) {
    return(cpp_reshape(x, cpp_vector_shape(x)))
  }
  cpp_vector_upload(values_of(x), precision, device)
}

#' @rdname gpu_vector
#' @export
is_gpu_vector <- function(x) inherits(x, "gpu_vector")

#' @rdname gpu_vector
#' @export
gpu_force <- function(x) {
  cpp_vector_force(check_gpu_vector(x))
  invisible(x)
}

check_gpu_vector <- function(x, name = deparse(substitute(x))) {
  if (!is_gpu_vector(x)) abort_argument(name, "a gpu_vector", x)
  x
}

# The R vector that `x` stands for, with its names and dimensions.
values_of <- function(x) {
  values <- cpp_vector_download(x, 0, length(x))
  shape <- cpp_vector_shape(x)
  if (!is.null(shape)) attributes(values) <- shape
  values
}

# An R vector, put where `like` is.
upload_like <- function(values, like) {
  info <- cpp_vector_info(like)
  cpp_vector_upload(values, info$precision, info$device)
}

# Gives a fresh result its shape. The old handle is ended, or it would keep gpu_free() from
# releasing the memory without a garbage collection.
with_shape <- function(fresh, shape) {
  shaped <- cpp_reshape(fresh, shape)
  cpp_vector_free(list(fresh))
  shaped
}

# The positions of `x`, under its names and dimensions, on which R's own rules can be tried.
positions_of <- function(x) {
  positions <- seq_len(length(x))
  shape <- cpp_vector_shape(x)
  if (!is.null(shape)) attributes(positions) <- shape
  positions
}

#' @export
length.gpu_vector <- function(x) cpp_vector_length(x)

#' @export
names.gpu_vector <- function(x) {
  shape <- cpp_vector_shape(x)
  if (length(shape[["dim"]]) == 1L) shape[["dimnames"]][[1L]] else shape[["names"]]
}

#' @export
dim.gpu_vector <- function(x) cpp_vector_shape(x)[["dim"]]

#' @export
dimnames.gpu_vector <- function(x) cpp_vector_shape(x)[["dimnames"]]

reshaped <- function(x, set, value) {
  cpp_reshape(x, attributes(as_argument_error(set(positions_of(x), value))))
}

as_argument_error <- function(code) {
  withCallingHandlers(code, error = function(e) {
    if (!inherits(e, "strictgpu_error")) abort_gpu("argument", conditionMessage(e))
  })
}

#' @export
`names<-.gpu_vector` <- function(x, value) reshaped(x, `names<-`, value)

#' @export
`dim<-.gpu_vector` <- function(x, value) reshaped(x, `dim<-`, value)

#' @export
`dimnames<-.gpu_vector` <- function(x, value) reshaped(x, `dimnames<-`, value)

#' @export
as.double.gpu_vector <- function(x, ...) as.double(cpp_vector_download(x, 0, length(x)))

#' @export
as.integer.gpu_vector <- function(x, ...) as.integer(cpp_vector_download(x, 0, length(x)))

#' @export
as.logical.gpu_vector <- function(x, ...) as.logical(cpp_vector_download(x, 0, length(x)))

#' @export
as.character.gpu_vector <- function(x, ...) as.character(values_of(x))

#' @export
as.vector.gpu_vector <- function(x, mode = "any") as.vector(values_of(x), mode)

#' @export
as.array.gpu_vector <- function(x, ...) as.array(values_of(x))

#' @export
as.matrix.gpu_vector <- function(x, ...) as.matrix(values_of(x))

#' @export
as.list.gpu_vector <- function(x, ...) as.list(values_of(x))

#' @export
as.data.frame.gpu_vector <- function(x, ..., nm = deparse1(substitute(x))) {
  as.data.frame(values_of(x), ..., nm = nm)
}

#' @export
format.gpu_vector <- function(x, ...) format(values_of(x), ...)

#' @export
summary.gpu_vector <- function(object, ...) summary(values_of(object), ...)

#' @export
na.omit.gpu_vector <- function(object, ...) upload_like(na.omit(values_of(object)), object)

#' @importFrom stats median na.omit quantile
#' @export
quantile.gpu_vector <- function(x, ...) quantile(values_of(x), ...)

#' @export
median.gpu_vector <- function(x, na.rm = FALSE, ...) median(values_of(x), na.rm, ...)

#' @export
sort.gpu_vector <- function(x, decreasing = FALSE, ...) x[sorted_positions(x, decreasing, ...)]

sorted_positions <- function(x, decreasing, na.last = NA, ...) {
  order(values_of(x), decreasing = decreasing, na.last = na.last)
}

#' @method all.equal gpu_vector
#' @export
all.equal.gpu_vector <- function(target, current, ...) {
  all.equal(values_of(target), if (is_gpu_vector(current)) values_of(current) else current, ...)
}

vector_heading <- function(x) {
  if (cpp_vector_is_freed(x)) {
    return("<gpu_vector: freed>")
  }
  info <- cpp_vector_info(x)
  size <- paste(format(dim(x) %||% length(x), scientific = FALSE, trim = TRUE), collapse = " x ")
  type <- if (info$type == "double") info$precision else info$type
  sprintf("<gpu_vector: %s %s on %s>", size, type, info$device)
}

#' @export
print.gpu_vector <- function(x, n = 20L, ...) {
  check_count(n)
  writeLines(vector_heading(x))
  if (cpp_vector_is_freed(x) || length(x) == 0L) {
    return(invisible(x))
  }
  if (length(x) <= n) {
    print(values_of(x), ...)
  } else {
    print(structure(cpp_vector_download(x, 0, n), names = names(x)[seq_len(n)]), ...)
    writeLines(sprintf("... and %.0f more", length(x) - n))
  }
  invisible(x)
}

#' @rawNamespace S3method(utils::str, gpu_vector)
#' @rawNamespace S3method(pillar::type_sum, gpu_vector)
NULL

# Backtraces describe the objects in their calls with this. The default asks for the length, which
# is itself an error for a freed vector.
type_sum.gpu_vector <- function(x) "gpu_vector" # nolint: object_name_linter.

str.gpu_vector <- function(object, ...) writeLines(paste("", vector_heading(object)))

#' Device memory
#'
#' R's collector does not see device memory, so strictgpu counts it, and collects garbage when its
#' use has grown and before an allocation fails. `gpu_free()` releases a vector at once, and
#' `gpu_memory()` shows the count.
#'
#' @details
#' Using a freed vector, under any of its names, is an error. A pending result keeps what it needs
#' of a freed input, until it is run or freed itself. Released memory is kept in a bounded pool for
#' the next vector.
#'
#' @param ... `gpu_vector`s. Freeing one twice does nothing.
#' @inheritParams gpu_vector
#' @param trim Whether to collect garbage and give the pool back to the driver first.
#' @return `gpu_free()` returns `NULL`, invisibly. `gpu_memory()` returns a data frame of one row:
#'   `device`, the number of live `buffers`, and in bytes `in_use`, `pooled`, the `peak` of
#'   `in_use`, and the device's `total`.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(numeric(1e5))
#' gpu_memory()
#' gpu_free(v)
#' gpu_memory()
#' @export
gpu_free <- function(...) {
  vectors <- lapply(list(...), check_gpu_vector, "...")
  # What still holds the memory is usually a temporary result that R has not yet collected.
  if (cpp_vector_free(vectors)) gc(verbose = FALSE)
  invisible()
}

#' @rdname gpu_free
#' @export
gpu_memory <- function(device = NULL, trim = FALSE) {
  device <- resolve_device(device)
  if (check_flag(trim)) {
    gc(verbose = FALSE)
    cpp_trim_pool(device$id)
  }
  use <- as.list(cpp_memory_use(device$id))[c("buffers", "in_use", "pooled", "peak")]
  data.frame(device = device$id, use, total = device$memory)
}
