#' Find and count on a device
#'
#' These stand in for [which()], [which.min()], [which.max()] and [tabulate()], which are not
#' generic, and copy a [gpu_vector()] to R. They take at most 2^31 - 1 values.
#'
#' @param x A `gpu_vector`, or an R vector: logical for `gpu_which()`, and otherwise also numeric.
#' @param arr.ind,useNames,nbins As in base R.
#' @param bin Whole numbers: a `gpu_vector`, an R vector or a factor.
#' @inheritParams gpu_order
#' @return For `gpu_which_min()` and `gpu_which_max()`, one position, or none. For the others a
#'   `gpu_vector` if the argument is one, and otherwise an R vector.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(c(3, NA, 1, 3))
#' gpu_which(v > 2)
#' gpu_which_min(v)
#' gpu_tabulate(v)
#' @export
gpu_which <- function(x, arr.ind = FALSE, useNames = TRUE, # nolint: object_name_linter.
                      precision = NULL, device = NULL) {
  check_flag(arr.ind)
  check_flag(useNames)
  with_placed(list(x = x), precision, device, function(x) {
    if (type_of(check_positions(x)) != "logical") abort_argument("x", "logical", x)
    at <- cpp_vector_compact(NULL, x)
    if (!arr.ind || is.null(dim(x))) {
      return(named_at(at, x, at))
    }
    strides <- as.integer(cumprod(c(1, dim(x)))[seq_along(dim(x))])
    along <- function(values) cpp_vector_cycle(upload_like(values, x), max(length(at), 1), size)
    size <- as.double(length(at)) * length(strides)
    labels <- if (useNames) dimnames(arrayInd(integer(), dim(x), useNames = TRUE))
    if (useNames && !is.null(rownames(x))) {
      labels[[1L]] <- rownames(x)[(values_of(at, asked = TRUE) - 1L) %% nrow(x) + 1L]
    }
    with_shape(
      (at - 1L) %/% along(strides) %% along(dim(x)) + 1L,
      list(dim = c(length(at), length(strides)), dimnames = labels)
    )
  })
}

#' @rdname gpu_which
#' @export
gpu_which_min <- function(x, precision = NULL, device = NULL) which_end(x, 1L, precision, device)

#' @rdname gpu_which
#' @export
gpu_which_max <- function(x, precision = NULL, device = NULL) which_end(x, 2L, precision, device)

which_end <- function(x, end, precision, device) {
  with_placed(list(x = x), precision, device, function(x) {
    ends <- ends_of(check_positions(x), TRUE)
    at <- if (length(ends) > 0L) suppressWarnings(first_where(bare(x) == ends[[end]]))
    structure(as.integer(at), names = if (!is.null(at)) names(x)[at])
  })
}

#' @rdname gpu_which
#' @export
gpu_tabulate <- function(bin, nbins = max(1L, bin, na.rm = TRUE), precision = NULL, device = NULL) {
  if (!is_gpu_vector(bin) && (is.factor(bin) || is.numeric(bin))) bin <- as.integer(bin)
  is_open <- missing(nbins)
  with_placed(list(bin = bin), precision, device, function(bin) {
    if (type_of(check_positions(bin)) == "logical") abort_argument("bin", "numeric", bin)
    codes <- as_type(bare(bin), "integer")
    size <- if (is_open) max(1L, ends_of(codes, TRUE)) else nbins
    check_count(if (is.numeric(size)) trunc(size) else size, "nbins", max = .Machine$integer.max)
    if (length(bin) == 0L || size < 1) {
      return(filled(0L, trunc(size), bin))
    }
    cpp_vector_group_sums(filled(TRUE, length(bin), bin), codes, 1L, trunc(size), FALSE)$value
  })
}
