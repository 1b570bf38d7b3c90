# Indexing gpu_vectors. R works out the positions, so its rules hold; the values stay on the device.
# vector-subset.R has the subscripts that need no list of positions from R.

# The subscripts in `...`, with blanks kept.
given_subscripts <- function(...) {
  rlang::dots_list(..., .preserve_empty = TRUE, .ignore_empty = "none")
}

# The same, with gpu_vectors among them brought back.
subscripts <- function(..., given = given_subscripts(...)) {
  lapply(given, function(i) if (rlang::is_missing(i)) rlang::missing_arg() else values_of(i))
}

select_positions <- function(select, positions, indices) {
  as_argument_error(do.call(select, c(list(positions), indices)))
}

# The elements at `positions`, in their shape. An NA position gives NA.
take_positions <- function(x, positions) {
  shape <- attributes(positions)
  if (anyNA(positions)) positions[is.na(positions)] <- 0L
  with_shape(cpp_vector_take(x, positions), shape)
}

#' @export
`[.gpu_vector` <- function(x, ...) {
  # rank() would compare the elements of an object two at a time, each pair in a launch.
  if (!is_resident(x) || identical(sys.function(sys.parent()), rank)) {
    return(select_positions(`[`, values_of(x), subscripts(...)))
  }
  given <- given_subscripts(...)
  subset_on_device(x, given) %||%
    take_positions(x, select_positions(`[`, positions_of(x), subscripts(given = given)))
}

#' @export
`[[.gpu_vector` <- function(x, ...) {
  if (!is_resident(x)) {
    return(in_r(`[[`, x, ...))
  }
  position <- select_positions(`[[`, positions_of(x), subscripts(...))
  if (is.na(position)) {
    as.vector(NA, cpp_vector_info(x)$type)
  } else {
    cpp_vector_download(x, position - 1, 1)
  }
}

# Whether a device can do `x[] <- value`.
suits_assignment <- function(x, value) {
  refuse_integer64(list(value))
  is_resident(x) && (is_resident(value) || is_number(value))
}

# R would store its bits, and not its value.
refuse_integer64 <- function(values) {
  for (value in values) if (inherits(value, "integer64")) check_numbers(value, "value")
}

#' @export
`[<-.gpu_vector` <- function(x, ..., value) {
  if (!suits_assignment(x, value)) {
    return(in_r(`[<-`, x, ..., value = values_of(value)))
  }
  is_mask <- function(i) {
    is_resident(i) && length(i) == length(x) && cpp_vector_info(i)$type == "logical"
  }
  if (...length() == 1L && !missing(..1) && length(value) == 1L && is_mask(..1)) {
    chosen <- lazily("ifelse", list(i = lazily("isTRUE", list(i = ..1)), value = value, x = x))
    return(with_shape(chosen, attributes_of(x)))
  }
  assigned <- if (...length() == 1L && !missing(..1)) assign_on_device(x, ..1, value)
  assigned %||% assign_positions(x, assigned_positions(x, subscripts(...)), value)
}

assign_positions <- function(x, target, value) {
  positions <- target$positions
  check_replacement(positions, length(value))
  if (anyNA(positions)) positions <- positions[!is.na(positions)]
  if (anyDuplicated(positions) > 0L) {
    last <- which(!duplicated(positions, fromLast = TRUE))
    if (length(value) > 1L) value <- value[(last - 1L) %% length(value) + 1L]
    positions <- positions[last]
  }
  pair <- in_common_type(list(x, value))
  with_shape(cpp_vector_put(pair[[1L]], target$length, list(positions), pair[2L]), target$shape)
}

#' @export
`[[<-.gpu_vector` <- function(x, ..., value) {
  if (!suits_assignment(x, value)) {
    return(in_r(`[[<-`, x, ..., value = values_of(value)))
  }
  if (length(value) != 1L) abort_argument("value", "one value", value)
  if (length(assigned_positions(x, subscripts(...))$positions) != 1L) {
    abort_gpu("argument", "`[[<-` must be given one position.")
  }
  x[...] <- value
  x
}

# Where `x[indices] <-` writes, and the length and shape of `x` afterwards.
assigned_positions <- function(x, indices) {
  known <- positions_of(x)
  positions <- select_positions(`[`, known, indices)
  is_long_mask <- function(i) is.logical(i) && length(i) > length(x)
  if (anyNA(positions) || any(vapply(indices, is_long_mask, NA))) {
    # A subscript is NA, or the vector grows. R's own assignment tells which.
    known <- select_positions(`[<-`, known, c(indices, list(value = 0L)))
    known[] <- seq_along(known)
    positions <- select_positions(`[`, known, indices)
  }
  list(positions = as.vector(positions), length = length(known), shape = attributes(known))
}

check_replacement <- function(positions, size) {
  if (length(positions) == 0L) {
    return()
  }
  if (size == 0L) abort_gpu("argument", "The replacement has length zero.")
  if (size > 1L && anyNA(positions)) {
    abort_gpu("argument", "A subscript may be NA only if the replacement is one value.")
  }
  if (length(positions) %% size != 0L) {
    warn_gpu("argument", "number of items to replace is not a multiple of replacement length")
  }
}

# `vectors`, all on the device of the first that is on one, and of the widest type.
in_common_type <- function(vectors) {
  like <- Find(is_resident, vectors)
  vectors <- lapply(vectors, function(x) if (is_resident(x)) x else upload_like(x, like))
  types <- vapply(vectors, function(x) cpp_vector_info(x)$type, "")
  widest <- intersect(c("double", "integer", "logical"), types)[[1L]]
  for (i in which(types != widest)) {
    vectors[[i]] <- lazily(paste0("as.", widest), list(x = vectors[[i]]))
  }
  vectors
}

#' @export
c.gpu_vector <- function(..., recursive = FALSE, use.names = TRUE) { # nolint: object_name_linter.
  check_flag(recursive)
  check_flag(use.names)
  parts <- Filter(Negate(is.null), list(...))
  if (!suits_device(parts)) {
    refuse_integer64(parts)
    return(do.call(c, c(lapply(parts, values_of), recursive = recursive, use.names = use.names)))
  }
  parts <- in_common_type(parts)
  sizes <- vapply(parts, function(x) as.double(length(x)), 0)
  positions <- Map(function(end, size) end - size + seq_len(size), cumsum(sizes), sizes)
  joined <- cpp_vector_put(parts[[1L]], sum(sizes), positions[-1L], parts[-1L])
  is_named <- !is.null(names(parts)) || !all(vapply(parts, function(x) is.null(names(x)), NA))
  if (is_named && use.names) names(joined) <- names(do.call(c, lapply(parts, positions_of)))
  joined
}

# What `f`, which only moves elements about, gives for `x`.
rearranged <- function(f, x, ...) {
  if (!is_resident(x)) {
    return(in_r(f, x, ...))
  }
  take_positions(x, as_argument_error(f(positions_of(x), ...)))
}

#' @export
`length<-.gpu_vector` <- function(x, value) rearranged(`length<-`, x, value)
