# Medians and quantiles, by selection.

# Where the quantile lies among `n` sorted values: at a whole position, or between two. The types
# are those of Hyndman and Fan (1996). Kernels run this too.
quantile_position <- function(n, p, type) {
  fuzz <- 4 * 2^-52
  if (type == 7) {
    return(1 + (n - 1) * p)
  }
  if (type <= 3) {
    reach <- if (type == 3) n * p - 0.5 else n * p
    below <- floor(reach)
    at_edge <- if (type == 1) 0 else if (type == 2) 0.5 else below %% 2
    position <- below + if (reach > below) 1 else at_edge
  } else {
    a <- c(0, 0.5, 0, 1, 1 / 3, 3 / 8)[type - 3]
    reach <- a + p * (n + 1 - a - if (type == 4) 1 else a)
    position <- if (abs(reach - floor(reach + fuzz)) < fuzz) floor(reach + fuzz) else reach
  }
  pmin(pmax(position, 1), n)
}

interpolated <- function(low, high, share) {
  ifelse(share == 0 | low == high, low, (1 - share) * low + share * high)
}

# The values that sorting would put at the positions `at`, of the type of `x`.
selected <- function(x, at) {
  wanted <- sort(unique(at))
  as.vector(cpp_vector_select(x, wanted)[match(at, wanted)], type_of(x))
}

#' @importFrom stats median quantile
#' @export
median.gpu_vector <- function(x, na.rm = FALSE, ...) {
  if (!is_resident(x)) {
    return(median(values_of(x), na.rm, ...))
  }
  n <- totals(x, "range", TRUE)$count
  if (!check_flag(na.rm) && n < length(x) || n == 0) {
    return(as.vector(NA, type_of(x)))
  }
  if (n %% 2 == 1) {
    suppressWarnings(selected(x, (n + 1) / 2))
  } else {
    suppressWarnings(mean(selected(x, n / 2 + 0:1)))
  }
}

#' @export
quantile.gpu_vector <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                                ...) {
  probs <- values_of(probs)
  n <- if (is_resident(x)) totals(x, "range", TRUE)$count
  if (is.null(n) || length(x) == 0L) {
    return(in_r(quantile, x, probs, na.rm, names, type, ...))
  }
  if (!check_flag(na.rm) && n < length(x)) {
    abort_gpu("argument", "Missing values and NaNs are not allowed unless `na.rm` is TRUE.")
  }
  check_count(type, min = 1, max = 9)
  # R checks `probs`, and gives the names.
  result <- as_argument_error(quantile(vector(type_of(x)), probs, FALSE, names, type, ...))
  known <- !is.na(probs)
  if (n == 0 || !any(known)) {
    return(result)
  }
  at <- vapply(pmin(pmax(probs[known], 0), 1), quantile_position, 0, n = n, type = type)
  ends <- matrix(suppressWarnings(selected(x, c(floor(at), ceiling(at)))), ncol = 2L)
  result[known] <- interpolated(ends[, 1L], ends[, 2L], at - floor(at))
  if (type == 7) result + 0 else result
}
