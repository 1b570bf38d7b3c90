# Searching for the worst input, where there are too many to try.

# The i-th numbers of an evenly spread sequence in [0, 1), another for each `stream`. They leave R's
# generator alone.
search_points <- function(i, stream) {
  primes <- c(2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73)
  step <- primes[[stream %% length(primes) + 1L]]^(1 / (2 + stream %/% length(primes)))
  (i * (step %% 1)) %% 1
}

# A vector's format, and the least and greatest finite number of it within its range.
input_domain <- function(job, name) {
  format <- names(real_types)[real_types == job$side$types[[name]]]
  range <- job$ranges[[name]] %||% c(-Inf, Inf)
  greatest <- .Machine$double.xmax
  if (format == "single") {
    span <- float_span(range)
    range <- float_at(span[[1L]] + c(0, span[[2L]] - 1))
    greatest <- (2 - 2^-23) * 2^127
  }
  list(
    format = format, ends = pmin(pmax(range, -greatest), greatest),
    least = if (format == "single") -149 else -1074
  )
}

within_domain <- function(x, domain) {
  cpp_round_to(pmin(pmax(x, domain$ends[[1L]]), domain$ends[[2L]]), domain$format)
}

# A scale on which every binade is as long as any other, with 0 in the middle.
to_binades <- function(x, domain) sign(x) * pmax(log2(abs(x)) - domain$least + 1, 0)

from_binades <- function(t, domain) sign(t) * 2^(abs(t) + domain$least - 1)

# A list of `n` values for each swept vector. It mixes all magnitudes, moderate ones, an even spread
# over the range, its ends, and neighbours of the vector before, where differences cancel.
sample_inputs <- function(job, n) {
  i <- seq_len(n)
  inputs <- list()
  for (j in seq_along(job$free)) {
    domain <- input_domain(job, job$free[[j]])
    ends <- domain$ends
    u <- search_points(i, 2L * j)
    kind <- findInterval(search_points(i, 2L * j + 1L), c(0.3, 0.6, 0.85, 0.9))
    binades <- to_binades(ends, domain)
    x <- from_binades(binades[[1L]] + u * diff(binades), domain)
    even <- if (all(abs(ends) < 2^100)) ends else c(-1000, 1000)
    others <- list(
      sign(u - 0.5) * 2^(abs(u - 0.5) * 48 - 14), (1 - u) * even[[1L]] + u * even[[2L]],
      c(ends, 0, 1, -1, 0.5, 2)[floor(u * 7) + 1],
      if (j > 1L) inputs[[j - 1L]] * sign(u - 0.5) * (1 + 2^-(abs(u - 0.5) * 104)) else x
    )
    for (k in seq_along(others)) {
      fits <- kind == k & others[[k]] >= ends[[1L]] & others[[k]] <= ends[[2L]]
      x[fits] <- others[[k]][fits]
    }
    inputs[[job$free[[j]]]] <- within_domain(x, domain)
  }
  inputs
}

search_inputs <- function(job, samples = 2^17, rounds = 24L, leaders = 128L, steps = 128L) {
  domains <- lapply(rlang::set_names(job$free), input_domain, job = job)
  measure <- function(inputs) {
    args <- c(inputs, job$fixed)
    result <- job$side$values(args)
    is_shadow <- !is.null(job$truth$exact)
    truth <- if (is_shadow) job$truth$exact(args) else list(high = job$truth$values(args), low = 0)
    error <- ulp_errors(result, truth$high, job$side$format, inputs, job$flushes, truth$low)
    if (is_shadow) error[is_na_real(truth$high)] <- NA
    list(inputs = do.call(cbind, inputs), result = result, truth = truth$high, error = error)
  }
  trials <- list(measure(sample_inputs(job, samples)))
  # Each of many regions has a leader, so that the search does not stay on the first hill.
  best <- trials[[1L]]
  height <- function(trial) ifelse(is.finite(trial$error), trial$error, -1)
  regions <- Reduce(function(key, name) {
    (key * 4099 + round(to_binades(best$inputs[, name], domains[[name]]) * 2)) %% 2^40
  }, job$free, 0)
  order <- order(-height(best))
  chosen <- utils::head(order[!duplicated(regions[order])], leaders)
  points <- best$inputs[chosen, , drop = FALSE]
  heights <- height(best)[chosen]
  for (round in seq_len(rounds)) {
    from <- rep(seq_along(heights), each = steps)
    trial <- measure(moved_inputs(points[from, , drop = FALSE], domains, round))
    order <- order(from, -height(trial))
    top <- order[!duplicated(from[order])]
    is_higher <- height(trial)[top] > heights
    points[is_higher, ] <- trial$inputs[top[is_higher], ]
    heights[is_higher] <- height(trial)[top[is_higher]]
    trials[[round + 1L]] <- trial
    job$progress(round / rounds)
  }
  searched(trials, domains[[1L]])
}

# Steps of every size from the whole number down to its last bit, in some of the coordinates.
moved_inputs <- function(points, domains, round) {
  i <- (round - 1) * nrow(points) + seq_len(nrow(points))
  Map(domains, seq_along(domains), f = function(domain, j) {
    bits <- if (domain$format == "single") 24 else 53
    u <- search_points(i, 2L * j) - 0.5
    moves <- length(domains) == 1L | search_points(i, 2L * j + 1L) < 0.7
    within_domain(points[, j] * (1 + moves * sign(u) * 2^-(abs(u) * 2 * bits)), domain)
  })
}

searched <- function(trials, domain) {
  judged <- !is.na(unlist(lapply(trials, `[[`, "error")))
  if (!any(judged)) {
    abort_gpu("unsupported", "No true value could be worked out. Give a `reference`.")
  }
  joined <- function(field) unlist(lapply(trials, `[[`, field))[judged]
  inputs <- do.call(rbind, lapply(trials, `[[`, "inputs"))[judged, , drop = FALSE]
  error <- joined("error")
  at <- which.max(error)
  x <- inputs[, 1L]
  binades <- to_binades(x, domain)
  bin <- floor((binades - min(binades)) / max(diff(range(binades)), 1e-300) * 2047)
  by_bin <- function(values, f) as.vector(tapply(values, as.integer(bin), f))
  list(
    worst = error[[at]], at = if (ncol(inputs) > 1L) inputs[at, ] else x[[at]],
    result = joined("result")[[at]], expected = joined("truth")[[at]],
    count = as.double(length(error)), bins = data.frame(
      from = by_bin(x, min), to = by_bin(x, max),
      worst = by_bin(ifelse(is.finite(error), error, 0), max),
      infinite = as.double(by_bin(is.infinite(error), sum))
    )
  )
}
