#' Rows and columns on a device
#'
#' The sums and means stand in for [rowSums()] and its kin, which are not generic, and copy a
#' [gpu_vector()] to R. Two more give `log(sum(exp(x)))` without overflow. `gpu_outer()` is
#' [outer()].
#'
#' @details
#' A reduction runs in one kernel with the operations that feed it, and carries its rounding errors.
#' So a matrix from `gpu_outer()` that feeds one is never stored, and may have more elements than
#' any device could hold. `outer()` itself does as well for two `gpu_vector`s, unless `FUN` is
#' `"*"`. In such a sum a GPU takes `exp()` and `gpu_dnorm()` by a quicker way, whose error is that
#' of stats.
#'
#' @param x A matrix or array: a `gpu_vector`, or numeric or logical.
#' @param na.rm,dims As in [rowSums()].
#' @param X,Y `gpu_vector`s, or numeric or logical vectors.
#' @param FUN A function that takes two `gpu_vector`s, or its name: arithmetic, `gpu_dnorm`, or a
#'   kernel written in R.
#' @param ... More arguments of `FUN`.
#' @inheritParams gpu_order
#' @return A `gpu_vector` if any argument is one, and otherwise an R vector or array.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' # A kernel density at three points.
#' v <- gpu_vector(faithful$eruptions)
#' gpu_row_means(gpu_outer(2:4, v, gpu_dnorm, sd = 0.3))
#' @export
gpu_row_sums <- function(x, na.rm = FALSE, dims = 1, precision = NULL, device = NULL) {
  margin_of(x, TRUE, "sum", na.rm, dims, precision, device)
}

#' @rdname gpu_row_sums
#' @export
gpu_col_sums <- function(x, na.rm = FALSE, dims = 1, precision = NULL, device = NULL) {
  margin_of(x, FALSE, "sum", na.rm, dims, precision, device)
}

#' @rdname gpu_row_sums
#' @export
gpu_row_means <- function(x, na.rm = FALSE, dims = 1, precision = NULL, device = NULL) {
  margin_of(x, TRUE, "mean", na.rm, dims, precision, device)
}

#' @rdname gpu_row_sums
#' @export
gpu_col_means <- function(x, na.rm = FALSE, dims = 1, precision = NULL, device = NULL) {
  margin_of(x, FALSE, "mean", na.rm, dims, precision, device)
}

#' @rdname gpu_row_sums
#' @export
gpu_row_logsumexp <- function(x, na.rm = FALSE, dims = 1, precision = NULL, device = NULL) {
  margin_of(x, TRUE, "logsumexp", na.rm, dims, precision, device)
}

#' @rdname gpu_row_sums
#' @export
gpu_col_logsumexp <- function(x, na.rm = FALSE, dims = 1, precision = NULL, device = NULL) {
  margin_of(x, FALSE, "logsumexp", na.rm, dims, precision, device)
}

margin_of <- function(x, across, what, na.rm, dims, precision, device) {
  check_flag(na.rm)
  if (is.data.frame(x)) x <- as.matrix(x)
  if (length(dim(x)) < 2L) abort_argument("x", "an array of at least two dimensions", x)
  first <- seq_len(check_count(dims, min = 1, max = length(dim(x)) - 1L))
  kept <- if (across) first else -first
  shape <- if (length(dim(x)[kept]) > 1L) {
    list(dim = dim(x)[kept], dimnames = dimnames(x)[kept])
  } else {
    list(names = dimnames(x)[kept][[1L]])
  }
  rows <- prod(dim(x)[first])
  if (max(rows, prod(dim(x)[-first])) > .Machine$integer.max) {
    abort_gpu("unsupported", "A matrix may have at most 2^31 - 1 rows, and as many columns.")
  }
  with_placed(list(x = x), precision, device, function(x) {
    with_shape(shape = shape, if (length(x) == 0L) {
      filled(c(sum = 0, mean = NaN, logsumexp = -Inf)[[what]], prod(dim(x)[kept]), x)
    } else if (what == "logsumexp") {
      margin_logsumexp(bare(x), rows, across, na.rm)
    } else {
      margin_sums(bare(x), rows, across, na.rm, what == "mean")
    })
  })
}

margin_sums <- function(x, rows, across, na.rm = FALSE, means = FALSE) {
  without_overflow(x, function(x) cpp_vector_margin(x, rows, across, 1L + means, na.rm))
}

# The greatest terms are counted apart, so that the least are not lost beside a 1.
margin_logsumexp <- function(x, rows, across, na.rm) {
  most <- cpp_vector_margin(x, rows, across, 3L, na.rm)$value
  spread <- cpp_vector_cycle(most, if (across) 1 else rows, length(x))
  suppressWarnings(fused(
    log_of_terms, most, margin_sums(x == spread, rows, across, TRUE),
    margin_sums(fused(lesser_term, x, spread), rows, across, TRUE)
  ))
}

lesser_term <- function(x, most) ifelse(x < most, exp(x - most), 0)

log_of_terms <- function(most, ties, rest) {
  ifelse(is.finite(most), most + log1p(ties - 1 + rest), most)
}

#' @rdname gpu_row_sums
#' @export
gpu_outer <- function(X, Y, FUN = "*", ..., # nolint: object_name_linter.
                      precision = NULL, device = NULL) {
  fun <- as_argument_error(match.fun(FUN))
  is_product <- identical(FUN, "*")
  labels <- lapply(list(X, Y), function(x) {
    if (is.null(dim(x))) list(names(x)) else dimnames(x) %||% vector("list", length(dim(x)))
  })
  shape <- list(dim = c(dim(X) %||% length(X), dim(Y) %||% length(Y)))
  if (!is.null(unlist(labels))) shape$dimnames <- do.call(c, labels)
  with_placed(list(X = X, Y = Y), precision, device, function(x, y) {
    size <- as.double(length(x)) * length(y)
    spread <- function(x, each) if (size > 0) cpp_vector_cycle(x, each, size) else bare(x)[0L]
    values <- fun(spread(if (is_product) as_type(x, "double") else x, 1), spread(y, length(x)), ...)
    if (!is_resident(values) || length(values) != size) {
      abort_gpu("argument", c(
        "`FUN` must give a gpu_vector with a value for each pair.",
        i = "Use arithmetic and functions such as `gpu_dnorm()`, or pass `gpu_kernel(FUN)`."
      ))
    }
    cpp_reshape(values, shape)
  })
}
