# R's functions of whole vectors, as kernels compute them. They are written in the R of kernels, and
# their loops are sure to end, so they have no bound. An `if` on known() is settled as it is read.
# None stores a vector unless it says owned().

# The strings that arguments of these names may be. Each is passed as its position.
local_choices <- list(
  use = c("everything", "complete.obs", "pairwise.complete.obs"), method = c("pearson", "spearman")
)

known <- function(x) x
owned <- function(x) x
without_na <- function(x) x[!is.na(x)]
with_error <- function(error, total, x) error
quiet_sum <- function(total, x) total + x
resampled <- function(most) vapply(most, sample.int, 1L, size = 1L)
each_of <- function(values, fn, ...) sapply(values, fn, ...)

local_count <- function(x) {
  count <- 0L
  for (value in x) count <- count + 1L
  count
}

local_sum <- function(x) {
  total <- 0L
  error <- 0L
  for (value in x) {
    error <- with_error(error, total, value)
    total <- total + value
  }
  ifelse(is.finite(total), total + error, total)
}

# The same of reals. It is quicker for looking at NA apart.
local_real_sum <- function(x) {
  total <- error <- 0
  has_na <- FALSE
  for (value in as.double(x)) {
    error <- with_error(error, total, value)
    total <- quiet_sum(total, value)
    has_na <- has_na | is_r_na(value)
  }
  ifelse(has_na, NA, ifelse(is.finite(total), total + error, ifelse(is.na(total), NaN, total)))
}

local_prod <- function(x) {
  product <- 1
  for (value in x) product <- product * value
  product
}

# NA counts for more than NaN.
local_max <- function(x) {
  most <- -Inf
  for (value in x) most <- ifelse(is.na(most) & !is.nan(most), most, pmax(most, value))
  most
}

local_min <- function(x) -local_max(-x)

local_range <- function(x) c(local_min(x), local_max(x))

local_any <- function(x) {
  found <- FALSE
  for (value in x) found <- found | value
  found
}

local_any_na <- function(x) any(is.na(x))

local_all <- function(x) !local_any(!x)

local_mean <- function(x, trim = 0, na.rm = FALSE) {
  if (known(na.rm)) x <- without_na(x)
  if (known(trim > 0)) local_trimmed_mean(x, trim) else local_real_sum(x) / length(x)
}

# What lies beyond the two cuts is moved to them, and then taken off.
local_trimmed_mean <- function(x, trim) {
  n <- length(x)
  cut <- pmin(floor(n * trim), floor((n - 1) / 2))
  low <- local_sorted_at(x, cut + 1)
  high <- local_sorted_at(x, n - cut)
  inner <- x[x > low & x < high]
  lows <- sum(x <= low) - cut
  highs <- n - 2 * cut - lows - length(inner)
  ifelse(low == high, low, (local_real_sum(inner) + lows * low + highs * high) / (n - 2 * cut))
}

local_weighted_mean <- function(x, w, na.rm = FALSE) {
  if (known(na.rm)) w <- ifelse(is.na(x), 0, w)
  sum(ifelse(w == 0, 0, as.double(x) * w)) / local_real_sum(w)
}

local_var <- function(x, na.rm = FALSE) {
  if (known(na.rm)) x <- without_na(x)
  n <- length(x)
  centre <- local_real_sum(x) / n
  ifelse(n < 2L, NA, local_real_sum((x - centre)^2) / (n - 1L))
}

local_sd <- function(x, na.rm = FALSE) sqrt(local_var(x, na.rm))

local_cov <- function(x, y) {
  n <- length(x)
  ifelse(n < 2L | n != length(y), NA, sum((x - mean(x)) * (y - mean(y))) / (n - 1L))
}

# For `use` and `method`, see local_choices.
local_cor <- function(x, y, use = 1L, method = 1L) {
  if (known(use > 1L)) {
    is_complete <- !is.na(x) & !is.na(y)
    x <- x[is_complete]
    y <- y[is_complete]
  }
  if (known(method > 1L)) {
    x <- local_rank(x) + ifelse(anyNA(x), NA, 0)
    y <- local_rank(y) + ifelse(anyNA(y), NA, 0)
  }
  dx <- x - mean(x)
  dy <- y - mean(y)
  size <- sqrt(local_real_sum(dx^2)) * sqrt(local_real_sum(dy^2))
  ifelse(size == 0 | length(x) != length(y), NA, pmax(pmin(local_real_sum(dx * dy) / size, 1), -1))
}

# The value at a position among the sorted ones, which may lie between two. It narrows down on it in
# about 2 log(n) passes, each of which counts around a pivot and picks the next on either side.
local_sorted_at <- function(x, position) {
  rank <- floor(position)
  pivot <- NA_real_
  n <- 0L
  for (value in x) {
    pivot <- ifelse(n > 0L & is.na(pivot), pivot, value)
    n <- n + 1L
  }
  if (is.na(pivot) || !isTRUE(rank >= 1 & position <= n)) {
    return(NA_real_)
  }
  low <- high <- NaN
  turn <- 0L
  repeat {
    turn <- (turn + 40503L) %% 65536L
    less <- same <- luck <- 0L
    luck_down <- luck_up <- -1L
    down <- up <- pivot
    above <- Inf
    for (value in x) {
      luck <- (luck + turn) %% 65536L
      less <- less + isTRUE(value < pivot)
      same <- same + isTRUE(value == pivot)
      above <- ifelse(isTRUE(value > pivot & value < above), value, above)
      goes_down <- isTRUE(value < pivot & luck > luck_down) & !isTRUE(value <= low)
      goes_up <- isTRUE(value > pivot & luck > luck_up) & !isTRUE(value >= high)
      down <- ifelse(goes_down, value, down)
      up <- ifelse(goes_up, value, up)
      luck_down <- ifelse(goes_down, luck, luck_down)
      luck_up <- ifelse(goes_up, luck, luck_up)
    }
    following <- ifelse(rank <= less, down, ifelse(rank > less + same, up, pivot))
    if (!isTRUE(following != pivot)) break
    high <- ifelse(rank <= less, pivot, high)
    low <- ifelse(rank <= less, low, pivot)
    pivot <- following
  }
  interpolated(pivot, ifelse(rank < less + same, pivot, above), position - rank)
}

local_median <- function(x, na.rm = FALSE) {
  if (known(na.rm)) x <- without_na(x)
  local_sorted_at(x, (length(x) + 1) / 2)
}

local_quantile <- function(x, probs, na.rm, type) {
  if (known(na.rm)) x <- without_na(x)
  each_of(probs, local_one_quantile, x, length(x), type)
}

local_one_quantile <- function(p, x, n, type) {
  local_sorted_at(x, quantile_position(n, ifelse(p >= 0 & p <= 1, p, NA), type))
}

local_iqr <- function(x, na.rm = FALSE, type = 7) {
  ends <- local_quantile(x, c(0.25, 0.75), na.rm, type)
  ends[[2L]] - ends[[1L]]
}

local_mad <- function(x, center = median(x, na.rm), constant = 1.4826, na.rm = FALSE) {
  constant * median(abs(x - center), na.rm)
}

# Shell's sort.
local_sort <- function(x, decreasing = FALSE) {
  x <- owned(without_na(x))
  n <- length(x)
  gap <- 1L
  while (gap < n %/% 9L) gap <- 3L * gap + 1L
  while (gap > 0L) {
    for (k in seq_len(n - gap)) {
      place <- k + gap
      value <- x[[place]]
      while (isTRUE(ifelse(decreasing, x[[place - gap]] < value, x[[place - gap]] > value))) {
        x[[place]] <- x[[place - gap]]
        place <- place - gap
      }
      x[[place]] <- value
    }
    gap <- gap %/% 3L
  }
  x
}

local_rank <- function(x) {
  x <- owned(x)
  each_of(seq_along(x), local_one_rank, x, TRUE)
}

# Missing values come last, in their order.
local_one_rank <- function(place, x, shares) {
  own <- x[[place]]
  before <- same <- earlier <- k <- 0L
  for (value in x) {
    k <- k + 1L
    is_same <- isTRUE(value == own) | is.na(value) & is.na(own)
    before <- before + (isTRUE(value < own) | is.na(own) & !is_same)
    same <- same + is_same
    earlier <- earlier + (is_same & k < place)
  }
  before + ifelse(shares & !is.na(own), (same + 1) / 2, earlier + 1)
}

local_order <- function(x, decreasing = FALSE) {
  if (known(decreasing)) x <- -x
  x <- owned(x)
  places <- integer(length(x))
  for (k in seq_along(x)) places[[local_one_rank(k, x, FALSE)]] <- k
  places
}

local_rev <- function(x) {
  n <- length(x)
  x[n + 1L - seq_len(n)]
}

local_diff <- function(x, lag = 1L) {
  n <- length(x) - lag
  places <- seq_len(pmax(n, 0L))
  x[places + lag] - x[places]
}

local_head <- function(x, n = 6L) {
  if (known(n < 0)) x[seq_len(pmax(length(x) + n, 0L))] else x[seq_len(pmin(length(x), n))]
}

local_tail <- function(x, n = 6L) rev(local_head(rev(x), n))

local_cumsum <- function(x) {
  x <- owned(x + 0L)
  error <- total <- 0L
  for (k in seq_along(x)) {
    error <- with_error(error, total, x[[k]])
    total <- total + x[[k]]
    x[[k]] <- ifelse(is.finite(total), total + error, total)
  }
  x
}

local_cumprod <- function(x) {
  x <- owned(as.double(x))
  for (k in seq_len(length(x) - 1L)) x[[k + 1L]] <- x[[k]] * x[[k + 1L]]
  x
}

local_cummax <- function(x) {
  x <- owned(x + 0L)
  for (k in seq_len(length(x) - 1L)) x[[k + 1L]] <- pmax(x[[k + 1L]], x[[k]])
  x
}

local_cummin <- function(x) -local_cummax(-x)

local_which <- function(x) seq_along(x)[x & !is.na(x)]

local_which_max <- function(x) {
  place <- NA_integer_
  most <- -Inf
  k <- 0L
  for (value in x) {
    k <- k + 1L
    wins <- isTRUE(value > most) | is.na(place) & !is.na(value)
    place <- ifelse(wins, k, place)
    most <- ifelse(wins, value, most)
  }
  place
}

local_which_min <- function(x) local_which_max(-x)

local_in <- function(x, table) each_of(x, local_is_in, table)

local_is_in <- function(value, table) {
  found <- FALSE
  for (other in c(table)) {
    found <- found | isTRUE(value == other) |
      is.na(value) & is.na(other) & is.nan(value) == is.nan(other)
  }
  isTRUE(found)
}

local_duplicated <- function(x) {
  x <- owned(x)
  each_of(seq_along(x), local_is_repeat, x)
}

local_is_repeat <- function(place, x) local_is_in(x[[place]], x[seq_len(place - 1L)])

local_unique <- function(x) {
  x <- owned(x)
  x[!local_duplicated(x)]
}

# The `places` that remain without those that are left `out`.
local_all_but <- function(places, out) places[!local_in(places, trunc(out))]

local_but_sure <- function(places, out) {
  kept <- seq_len(length(places) - 1L)
  kept + (kept >= trunc(out))
}

local_but_one <- function(places, out) {
  n <- length(places)
  is_there <- ifelse(out >= 1, out < n + 1, NA)
  kept <- seq_len(pmin(n - is_there, n))
  kept + (kept >= trunc(out))
}

# Fisher and Yates's shuffle, as far as it is needed.
local_shuffle <- function(n, size) {
  places <- owned(seq_len(n))
  ahead <- resampled(n + 1L - seq_len(size))
  for (k in seq_len(size)) {
    other <- k - 1L + ahead[[k]]
    chosen <- places[[other]]
    places[[other]] <- places[[k]]
    places[[k]] <- chosen
  }
  places[seq_len(size)]
}

local_weighted_sample <- function(n, size, prob) {
  total <- ifelse(length(prob) == n & all(prob >= 0), local_real_sum(prob), NA)
  each_of(stats::runif(size) * total, local_bin, prob)
}

local_bin <- function(mass, prob) {
  place <- NA_integer_
  k <- 0L
  for (weight in c(prob)) {
    k <- k + 1L
    place <- ifelse(isTRUE(weight > 0 & mass >= 0), k, place)
    mass <- mass - weight
  }
  place
}
