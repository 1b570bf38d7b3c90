# The noncentral families from stats' central ones, for `instead` in inst/extdata/stats-faults.json.
# Like verify-formulas.R it is plain R, for vectors of points.

log_added <- function(x, y) ifelse(pmax(x, y) == -Inf, -Inf, pmax(x, y) + log1p(exp(-abs(x - y))))

# The logarithm of the sum of exp(term(k, points)) over every `stride` of k from `start`, both ways
# but not below `least`. The terms of each point have one peak.
log_outwards <- function(term, start, stride, least = -Inf) {
  total <- rep(-Inf, length(start))
  for (direction in c(1, -1)) {
    k <- start - (direction < 0) * stride
    points <- which(k >= least)
    for (turn in seq_len(5000L)) {
      if (length(points) == 0L) break
      part <- term(k[points], points)
      total[points] <- log_added(total[points], part)
      k[points] <- k[points] + direction * stride[points]
      points <- points[which(part > total[points] - 42 & k[points] >= least & part > -1e17)]
    }
  }
  total + log(stride)
}

# x * first is a chi-squared variable with `first` + 2 k degrees of freedom, over the mean square of
# `second`. k is Poisson with the mean `pull`, and goes in steps of `unit`. `lower` is NULL for a
# density.
log_f_mixture <- function(x, first, second, pull, lower, unit = 1) {
  reach <- 1 / (1 / (x * first) + 1 / second)
  lean <- first / 2 - pull * reach / second
  peak <- (sqrt(lean^2 + 2 * pull * reach * (1 + first / second)) - lean) / 2
  if (!is.null(lower)) peak <- if (lower) pmin(peak, pull) else pmax(peak, pull)
  stride <- ifelse(peak > 200, floor(sqrt(peak) / 3), unit)
  log_outwards(start = floor(pmin(peak, 1e30)), stride = stride, least = 0, function(k, i) {
    wider <- first[i] + 2 * k
    at <- x[i] * (first[i] / wider)
    member <- if (is.null(lower)) {
      stats::df(at, wider, second[i], log = TRUE) + log(first[i] / wider)
    } else {
      stats::pf(at, wider, second[i], lower.tail = lower, log.p = TRUE)
    }
    member + stats::dgamma(pull[i], k + 1, log = TRUE)
  })
}

log_t_noncentral <- function(x, df, ncp, lower) {
  is_near <- x * ncp > 0 & abs(x) > 1e-100 & abs(x) < 1e100
  result <- numeric(length(x))
  for (is_up in c(TRUE, FALSE)) {
    i <- which(is_near & (x > 0) == is_up)
    is_inner <- if (!is.null(lower)) lower == is_up
    part <- log_f_mixture(x[i]^2, rep(1, length(i)), df[i], ncp[i]^2 / 2, is_inner, 0.5)
    if (isTRUE(is_inner)) part <- log_added(part, stats::pnorm(-abs(ncp[i]), log.p = TRUE))
    result[i] <- part + if (is.null(lower)) log(2 * abs(x[i])) else 0
  }
  # Elsewhere it is a mean over the denominator, exp(w).
  far <- which(!is_near)
  start <- -log(pmax(1, abs(x[far]) * (1 + abs(ncp[far]) / sqrt(df[far])) / sqrt(df[far])))
  result[far] <- log_outwards(start = start, stride = 1 / sqrt(80 + 6 * df[far]), function(w, i) {
    i <- far[i]
    z <- x[i] * exp(w) - ncp[i]
    normal <- if (is.null(lower)) {
      stats::dnorm(z, log = TRUE) + w
    } else {
      stats::pnorm(z, lower.tail = lower, log.p = TRUE)
    }
    normal + log(2) + stats::dgamma(1, df[i] / 2, df[i] / 2, log = TRUE) +
      df[i] * (w - expm1(2 * w) / 2)
  })
  result
}

log_noncentral <- function(family, v, lower = NULL) {
  if (family == "t") {
    return(log_t_noncentral(v$x, v$df, v$ncp, lower))
  }
  first <- v[[2L]] * if (family == "beta") 2 else 1
  second <- switch(family, chisq = rep(Inf, length(first)), beta = 2 * v$shape2, f = v$df2)
  x <- switch(family, chisq = v$x / first, beta = v$x / (1 - v$x) * second / first, f = v$x)
  stretch <- switch(
    family, chisq = -log(first), beta = log(second / first) - 2 * log1p(-v$x), f = 0
  )
  log_f_mixture(x, first, second, v$ncp / 2, lower) + if (is.null(lower)) stretch else 0
}

# The value of the d or p function that is being evaluated.
by_mixture <- function(frame = parent.frame()) {
  variables <- variables_in(frame)
  family <- find_distribution(frame$name)$family
  if (startsWith(frame$name, "d")) {
    return(from_log_tail(log_noncentral(family, variables), TRUE, variables[["log"]]))
  }
  # A tail that is close to 1 says too little of the other.
  log_tail <- log_noncentral(family, variables, TRUE)
  is_upper <- is.na(log_tail) | log_tail > -0.5
  log_tail[is_upper] <- log_noncentral(family, lapply(variables, `[`, is_upper), FALSE)
  from_log_tail(log_tail, is_upper != variables$lower.tail, variables$log.p)
}

# Whether the parameters are valid and finite, and `x` is inside the support or is a probability.
is_inner_noncentral <- function(frame = parent.frame()) {
  variables <- variables_in(frame)
  distribution <- find_distribution(frame$name)
  shapes <- variables[setdiff(names(variables), c("x", "ncp", distribution$flags))]
  ends <- eval(distribution$support, baseenv())
  is_inner <- if (distribution$kind == "q") {
    is_probability(variables$x, variables$log.p)
  } else {
    variables$x > ends[[1L]] & variables$x < ends[[2L]]
  }
  is_inner & is.finite(variables$ncp) & (variables$ncp >= 0 | distribution$family == "t") &
    Reduce(`&`, lapply(shapes, function(x) x > 0 & x < Inf))
}
