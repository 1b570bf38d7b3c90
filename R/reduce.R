# Reductions of gpu_vectors.

# `kind` is "sum" or "range". For each parameter set the result has
#
# first, second   the sum as a value and its rounding error, or the least and the greatest element
# count           of the elements that were used
# overflowed      whether the elements are finite and a partial sum is not
#
# and `whole` says whether they are integers. The option is for tuning, and for tests that run a
# GPU's kernel on a CPU: it is the number of work-groups for each compute unit.
totals <- function(x, kind, na.rm, sets = 1) {
  cpp_vector_reduce(x, kind, na.rm, sets, getOption("strictgpu.reduction_groups"))
}

# R sums in a wider type than ours, so a sum that overflows is taken again, scaled down.
# The other sets keep their first sums, since scaling would lose their smallest terms.
sum_of <- function(x, na.rm, sets = 1) {
  sums <- totals(x, "sum", na.rm, sets)
  again <- sums$overflowed
  if (any(again)) {
    scaled <- suppressWarnings(totals(x * 2^-64, "sum", na.rm, sets))
    sums$first[again] <- scaled$first[again]
    sums$second[again] <- scaled$second[again]
  }
  sums$scale <- 2^(64 * again)
  sums
}

#' @export
Summary.gpu_vector <- function(..., na.rm = FALSE) {
  op <- .Generic # nolint: object_usage_linter.
  check_flag(na.rm)
  if (...length() == 1L) {
    return(summarise(op, ..1, na.rm))
  }
  args <- list(...)
  finite <- op == "range" && !is.null(args[["finite"]]) && check_flag(args[["finite"]], "finite")
  if (op == "range") args$finite <- NULL
  parts <- lapply(args, function(x) {
    if (!is_gpu_vector(x)) {
      return(x)
    }
    if (finite) x <- gpu_ifelse(is.finite(x), x, NA)
    if (op %in% c("min", "max", "range")) ends_of(x, na.rm || finite) else summarise(op, x, na.rm)
  })
  do.call(op, c(unname(parts), na.rm = na.rm, if (finite) list(finite = TRUE)))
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
  if (cpp_vector_info(x)$type == "logical") x else lazily("as.logical", list(x = x))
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
  if (!is_scalar(trim) || !isTRUE(trim == 0)) {
    abort_gpu("unsupported", c(
      "A gpu_vector has no trimmed mean.",
      i = "Use `mean(as.numeric(x), trim)`."
    ))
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
#'
#' @param x A `gpu_vector`.
#' @param na.rm Whether to leave out `NA` and `NaN`.
#' @return One number.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(c(1000, 1001, NA, 1003))
#' gpu_var(v, na.rm = TRUE)
#' gpu_sd(v, na.rm = TRUE)
#' gpu_logsumexp(v, na.rm = TRUE)
#' @export
gpu_var <- function(x, na.rm = FALSE) {
  sums <- sum_of(check_gpu_vector(x), check_flag(na.rm))
  n <- sums$count
  average <- sums$first / n * sums$scale
  if (n < 2 || is.na(average) && !na.rm && suppressWarnings(anyNA(x))) {
    return(NA_real_)
  }
  if (!is.finite(average)) {
    return(NaN)
  }
  # The device subtracts a rounded mean. What that leaves in the sum of squares is known.
  single <- cpp_vector_info(x)$precision == "single"
  centre <- if (single) readBin(writeBin(average, raw(), 4L), "double", size = 4L) else average
  squares <- suppressWarnings(sum_of((x - centre)^2, na.rm))
  offset <- average - centre + mean_error(sums, average)
  max(0, squares$first / (n - 1) * squares$scale - offset^2 * n / (n - 1))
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
gpu_sd <- function(x, na.rm = FALSE) sqrt(gpu_var(x, na.rm))

#' @rdname gpu_var
#' @export
gpu_logsumexp <- function(x, na.rm = FALSE) {
  most <- max(-Inf, ends_of(check_gpu_vector(x), check_flag(na.rm)))
  if (!is.finite(most)) {
    return(most)
  }
  sums <- suppressWarnings(totals(exp(x - most), "sum", na.rm))
  most + log1p(sums$first - 1 + sums$second)
}

#' A log-likelihood for many sets of parameters
#'
#' Sums `f` over the data once for each row of `parameters`, all in one launch: for a grid, for
#' several chains, or for a numerical gradient.
#'
#' @param f The log-density of one observation: an R function as in [r_kernels], or a kernel made
#'   from one.
#' @param ... The data and any fixed arguments of `f`. At least one must be a [gpu_vector()].
#' @param parameters A data frame, a matrix with column names, or a named list of vectors of one
#'   length. Each column is an argument of `f`, and each row is one set.
#' @param na.rm Whether to leave out terms that are `NA` or `NaN`.
#' @return A numeric vector with one sum for each set.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(faithful$eruptions)
#' grid <- expand.grid(mu = seq(3, 4, 0.1), sigma = seq(1, 1.5, 0.1))
#' density <- function(x, mu, sigma) dnorm(x, mu, sigma, log = TRUE)
#' grid[which.max(gpu_loglik(density, v, parameters = grid)), ]
#' @export
gpu_loglik <- function(f, ..., parameters, na.rm = FALSE) {
  if (missing(parameters)) abort_missing("parameters")
  check_flag(na.rm)
  columns <- parameter_columns(parameters)
  state <- function_state(f)
  call <- as.call(c(quote(f), list(...), columns))
  bound <- bind_arguments(state, as_argument_error(as.list(match.call(state$fn, call))[-1L]))
  is_set <- rlang::names2(bound$args) %in% names(columns)
  if (sum(is_set) < length(columns)) {
    abort_gpu("argument", "Each column of `parameters` must have the full name of an argument.")
  }
  if (!has_gpu_vector(bound$args)) {
    abort_gpu("argument", "The data must be a gpu_vector. Make it once, with `gpu_vector()`.")
  }
  whole <- keyed_arguments(bound)
  sum_sets <- function(rows) {
    args <- replace(whole, is_set, lapply(whole[is_set], `[`, rows))
    terms <- defer(bound$operation, args, NULL, state$precision, state$device, is_set)
    sums <- sum_of(terms, na.rm, length(rows))
    sums$first * sums$scale
  }
  rows <- seq_along(columns[[1L]])
  batches <- if (length(rows) > 65536L) split(rows, (rows - 1L) %/% 65536L) else list(rows)
  unlist(lapply(batches, sum_sets), use.names = FALSE)
}

parameter_columns <- function(parameters) {
  columns <- parameters
  if (is.matrix(columns)) columns <- asplit(columns, 2L)
  if (is.list(columns)) columns <- c(columns)
  is_table <- is.list(columns) && length(columns) > 0L && rlang::is_named(columns) &&
    all(vapply(columns, is_number, NA)) && length(unique(lengths(columns))) == 1L
  if (!is_table) {
    abort_argument("parameters", "a table of numbers with named columns of one length", parameters)
  }
  lapply(columns, as.vector)
}
