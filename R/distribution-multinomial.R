#' The multinomial distribution
#'
#' As [stats::Multinomial], on a device. An [R kernel][r_kernels] may call `dmultinom()` and
#' `rmultinom(1, size, prob)` on local vectors.
#'
#' Both are chains of binomial distributions, so nothing cancels however large the counts are.
#'
#' @param x Counts, one for each category. Unlike in stats, it may be a matrix with a column for
#'   each observation, as `gpu_rmultinom()` gives.
#' @param n The number of random vectors.
#' @param size The total of the counts. In `gpu_dmultinom()` it need not be given.
#' @param prob The categories' probabilities, which need not add up to 1.
#' @param log If `TRUE`, the probability is a logarithm.
#' @inheritParams gpu_distributions
#' @return `gpu_dmultinom()` gives a number for each observation, and `gpu_rmultinom()` an integer
#'   matrix with a column for each. Both are in R's memory.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' counts <- gpu_rmultinom(4, size = 10, prob = c(a = 1, b = 2, c = 3))
#' gpu_dmultinom(counts, prob = 1:3)
#' @export
gpu_dmultinom <- function(x, size = NULL, prob, log = FALSE, precision = "double", device = NULL) {
  if (missing(x)) abort_missing("x")
  if (missing(prob)) abort_missing("prob")
  prob <- check_chances(prob)
  check_flag(log)
  x <- values_of(check_numbers(x, "x"))
  if (!is.matrix(x) || length(x) == length(prob)) x <- matrix(x)
  if (nrow(x) != length(prob)) {
    abort_gpu("argument", "`x` must have a count for each element of `prob`.", argument = "x")
  }
  counts <- trunc(x + 0.5)
  if (!all(is.finite(counts) & counts >= 0)) abort_argument("x", "counts of 0 or more", x)
  if (!is.null(size) && !isTRUE(all(check_numbers(size, "size") == colSums(counts)))) {
    abort_gpu("argument", "`size` must be the total of `x`.", argument = "size")
  }
  k <- length(prob)
  kernel <- gpu_kernel(precision = precision, device = device, function(start) {
    stats::dmultinom(counts[start + seq_len(k)], prob = prob, log = log)
  })
  rlang::set_names(kernel((seq_len(ncol(x)) - 1L) * k), colnames(x))
}

#' @rdname gpu_dmultinom
#' @export
gpu_rmultinom <- function(n, size, prob, precision = "double", device = NULL) {
  if (missing(n)) abort_missing("n")
  if (missing(size)) abort_missing("size")
  if (missing(prob)) abort_missing("prob")
  check_count(n, max = .Machine$integer.max)
  check_count(
    size, max = if (check_precision(precision) == "single") 2^24 else .Machine$integer.max
  )
  prob <- check_chances(prob)
  device <- distribution_device(device, precision)
  counts <- matrix(
    0L, length(prob), n, dimnames = if (!is.null(names(prob))) list(names(prob), NULL)
  )
  left <- rep(as.integer(size), n)
  rest <- rev(cumsum(rev(prob)))
  for (i in which(prob > 0)) {
    counts[i, ] <- gpu_rbinom(
      n, left, prob[[i]] / rest[[i]], precision = precision, device = device
    )
    left <- left - counts[i, ]
  }
  counts
}

check_chances <- function(prob) {
  prob <- values_of(check_numbers(prob, "prob"))
  if (!all(is.finite(prob) & prob >= 0) || !any(prob > 0)) {
    abort_argument("prob", "finite, not negative, and not all 0", prob)
  }
  c(prob / 2^floor(log2(max(prob))))
}

# As kernels compute them; see translate-statistics.R. Where stats stops, these give NaN or NA.
local_dmultinom <- function(x, size = -1, prob, log = FALSE) {
  before <- weight <- total <- 0
  for (i in seq_along(x)) {
    count <- trunc(x[i] + 0.5)
    chance <- ifelse(prob[i] >= 0 & count >= 0, prob[i], NaN)
    whole <- weight + chance
    is_less <- isTRUE(chance < weight)
    share <- ifelse(whole == 0, 1, ifelse(is_less, chance, weight) / whole)
    total <- total + stats::dbinom(ifelse(is_less, count, before), before + count, share, TRUE)
    before <- before + count
    weight <- whole
  }
  is_valid <- length(x) == length(prob) & weight > 0 & (size == -1 | size == before)
  ifelse(is_valid, ifelse(log, total, exp(total)), NaN)
}

local_rmultinom <- function(n, size, prob) {
  counts <- integer(length(prob))
  left <- ifelse(n == 1 & min(prob) >= 0 & max(prob) > 0, size, NA)
  rest <- owned(cumsum(prob))
  for (i in rev(seq_along(prob))) {
    drawn <- stats::rbinom(1, left, ifelse(rest[i] > 0, prob[i] / rest[i], 0))
    counts[i] <- as.integer(drawn)
    left <- left - drawn
  }
  counts
}
