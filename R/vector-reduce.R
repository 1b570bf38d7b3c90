# Reductions of gpu_vectors.

# `kind` is "sum" or "range". For each parameter set the result has
#
# first, second   the sum as a value and its rounding error, or the least and the greatest element
# count           of the elements that were used
# overflowed      whether the elements are finite and a partial sum is not
#
# and `whole` says whether they are integers.
totals <- function(x, kind, na.rm, sets = 1) cpp_vector_reduce(x, kind, na.rm, sets)

# The sums of `x`, each `first` and `second` times `scale`.
#
# R sums in a wider type than ours, so a sum that overflows is taken again, with its large terms
# scaled down. The others would underflow, and are summed apart.
sum_of <- function(x, na.rm, sets = 1) {
  sums <- totals(x, "sum", na.rm, sets)
  sums$scale <- rep(1, sets)
  again <- sums$overflowed
  if (!any(again)) {
    return(sums)
  }
  part <- function(large) {
    terms <- fused(sized_part, x, large)
    lapply(suppressWarnings(totals(terms, "sum", na.rm, sets))[1:2], `[`, again)
  }
  large <- part(TRUE)
  small <- part(FALSE)
  scale <- 2^(64 * (abs(large$first) > 2^900))
  sums$first[again] <- large$first * (2^64 / scale) + (large$second * 2^64 + small$first) / scale
  sums$second[again] <- 0
  sums$scale[again] <- scale
  sums
}

#' @export
Summary.gpu_vector <- function(..., na.rm = FALSE) {
  op <- .Generic # nolint: object_usage_linter.
  check_flag(na.rm)
  if (...length() == 1L && is_resident(..1)) {
    return(summarise(op, ..1, na.rm))
  }
  args <- list(...)
  finite <- op == "range" && !is.null(args[["finite"]]) && check_flag(args[["finite"]], "finite")
  if (op == "range") args$finite <- NULL
  on_device <- op != "prod" && suits_device(Filter(Negate(is.null), args))
  parts <- lapply(args, function(x) {
    if (!on_device || !is_resident(x)) {
      return(values_of(x))
    }
    if (finite) x <- gpu_ifelse(is.finite(x), x, NA)
    if (op %in% c("min", "max", "range")) ends_of(x, na.rm || finite) else summarise(op, x, na.rm)
  })
  as_argument_error(do.call(op, c(unname(parts), na.rm = na.rm, if (finite) list(finite = TRUE))))
}

summarise <- function(op, x, na.rm) {
  switch(op,
    sum = {
      sums <- sum_of(x, na.rm)
      total <- sums$first * sums$scale
      if (sums$whole && !isTRUE(abs(total) > .Machine$integer.max)) as.integer(total) else total
    },
    min = min(ends_of(x, na.rm)),
    max = max(ends_of(x, na.rm)),
    range = range(ends_of(x, na.rm)),
    any = any(ends_of(as_truth(x), na.rm, keep = TRUE) != 0L),
    all = all(ends_of(as_truth(x), na.rm, keep = TRUE) != 0L),
    prod = prod(values_of(x), na.rm = na.rm)
  )
}

as_truth <- function(x) {
  type <- cpp_vector_info(x)$type
  if (type == "double" && length(x) > 0L) {
    warn_gpu("argument", "coercing argument of type 'double' to logical")
  }
  if (type == "logical") x else lazily("as.logical", list(x = x))
}

# A few values with the same extremes as `x`: none if it has none, and NA or NaN if that counts.
# With `keep`, an NA stands beside the extremes instead of replacing them.
ends_of <- function(x, na.rm, keep = FALSE) {
  ends <- totals(x, "range", na.rm || keep)
  values <- if (ends$count > 0) c(ends$first, ends$second) else numeric()
  if (keep && !na.rm && ends$count < length(x)) values <- c(values, NA)
  if (ends$whole) as.integer(values) else values
}

#' @export
mean.gpu_vector <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!is_resident(x) || !is_scalar(trim) || !isTRUE(trim == 0)) {
    return(in_r(mean, x, trim, na.rm))
  }
  sums <- sum_of(x, check_flag(na.rm))
  sums$first / sums$count * sums$scale
}

#' Reductions on a device
#'
#' `sum()`, `mean()`, `min()`, `max()`, `range()`, `any()` and `all()` take a [gpu_vector()]. These
#' functions add the variance, the standard deviation and `log(sum(exp(x)))`.
#'
#' @details
#' A reduction runs in one kernel with the operations that feed it, and stores nothing of the
#' vector's length. Sums carry their rounding errors, in single precision too, and integers are
#' summed exactly. The same call gives the same bits on every run on one device.
#'
#' The functions on this page make two passes, so they lose nothing to a large mean or maximum.
#' Where squares would overflow or underflow, the data is scaled first.
#'
#' @param x A `gpu_vector`.
#' @param na.rm Whether to leave out `NA` and `NaN`.
#' @return One number. As [var()] does, `gpu_var()` gives for a matrix the covariances of its
#'   columns; R computes these, on a copy.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(c(1000, 1001, NA, 1003))
#' gpu_var(v, na.rm = TRUE)
#' gpu_sd(v, na.rm = TRUE)
#' gpu_logsumexp(v, na.rm = TRUE)
#' @export
gpu_var <- function(x, na.rm = FALSE) {
  check_flag(na.rm)
  if (length(dim(check_gpu_vector(x))) == 2L) {
    return(in_r(stats::var, x, na.rm = na.rm))
  }
  spread <- spread_of(as_resident(x), na.rm)
  spread$variance * spread$unit * spread$unit
}

# The `variance` of `x` in terms of a `unit`: 1, unless the squares need another power of two.
spread_of <- function(x, na.rm) {
  variance <- variance_of(x, na.rm)
  info <- cpp_vector_info(x)
  most <- if (info$precision == "single") 126 else 1022
  # Above this, what squares lose to underflow is far below the sum's last place.
  if (is.na(variance) || info$type != "double" || variance > 2^(70 - most) && variance < Inf) {
    return(list(variance = variance, unit = 1))
  }
  size <- max(abs(suppressWarnings(ends_of(x, TRUE))))
  unit <- 2^min(max(floor(log2(size)), -most), most)
  list(variance = suppressWarnings(variance_of(x * (1 / unit), na.rm)), unit = unit)
}

variance_of <- function(x, na.rm) {
  sums <- sum_of(x, na.rm)
  n <- sums$count
  average <- sums$first / n * sums$scale
  if (n < 2 || is.na(average) && !na.rm && suppressWarnings(anyNA(x))) {
    return(NA_real_)
  }
  if (!is.finite(average)) {
    return(NaN)
  }
  # The device subtracts a rounded mean. What that leaves in the sum of squares is known.
  centre <- average
  if (cpp_vector_info(x)$precision == "double") {
    deviations <- x - centre
  } else if (sums$whole) {
    # A float cannot hold every integer, but it holds each half of one.
    centre <- as.integer(round(average))
    deviations <- (x %/% 65536L - centre %/% 65536L) * 65536 + (x %% 65536L - centre %% 65536L)
  } else {
    centre <- readBin(writeBin(average, raw(), 4L), "double", size = 4L)
    deviations <- x - centre
  }
  squares <- suppressWarnings(sum_of(deviations^2, na.rm))
  total <- squares$first / (n - 1) * squares$scale
  offset <- average - centre + mean_error(sums, average)
  if (is.finite(total)) max(0, total - offset^2 * n / (n - 1)) else Inf
}

# The exact mean less `average`, its rounded value. Each factor of average * count is split in two
# halves, whose products are exact.
mean_error <- function(sums, average) {
  halves <- function(x) {
    high <- x * 134217729 - (x * 134217729 - x)
    c(high, x - high)
  }
  products <- outer(halves(average), halves(sums$count))
  error <- (Reduce(`-`, products, sums$first) + sums$second) / sums$count
  if (is.finite(error) && sums$scale == 1) error else 0
}

#' @rdname gpu_var
#' @export
gpu_sd <- function(x, na.rm = FALSE) {
  spread <- spread_of(as_resident(check_gpu_vector(x)), check_flag(na.rm))
  sqrt(spread$variance) * spread$unit
}

#' @rdname gpu_var
#' @export
gpu_logsumexp <- function(x, na.rm = FALSE) {
  x <- as_resident(check_gpu_vector(x))
  most <- max(-Inf, ends_of(x, check_flag(na.rm)))
  if (!is.finite(most)) {
    return(most)
  }
  sums <- suppressWarnings(totals(exp(x - most), "sum", na.rm))
  most + log1p(sums$first - 1 + sums$second)
}
