# The scores of the discrete families' probabilities; see derivative-blocks.R.

# The density's terms in `prob`, which is argument `k`, with `hits` successes and `misses` failures.
by_probability <- function(k) {
  outputs <- list(
    u = paste0("u", k), l = paste0("l", k), ll = paste0("l", k, k), lm = paste0("lm", k, k)
  )
  do.call(substitute, list(probability_terms, lapply(outputs, as.name)))
}

probability_terms <- quote({
  per_hit <- ifelse(misses > 0, 1 - prob, 1)
  per_miss <- ifelse(hits > 0, prob, 1)
  u <- per_hit * per_miss
  l <- hits * per_hit - misses * per_miss
  ll <- -hits * per_hit^2 - misses * per_miss^2
  expanded <- hits * (hits - 1) * per_hit^2 - 2 * hits * misses * per_hit * per_miss +
    misses * (misses - 1) * per_miss^2
  lm <- ifelse(pmin(hits, misses) <= 1, expanded, l^2 + ll)
})

at_count <- quote({
  flat <- is_no_count(x)
  count <- round(x)
})

count_scores <- list(
  pois = list(start = at_count, density = quote({
    a <- nudged(a, Inf, value)
    u2 <- ifelse(count > 0, a, 1)
    l2 <- ifelse(count > 0, count - a, -1)
    l22 <- -count
    lm22 <- ifelse(count == 1, a * (a - 2), l2^2 - count)
  })),
  binom = list(start = at_count, density = blocks(quote({
    prob <- b <- nudged(b, 1, value)
    hits <- count
    misses <- round(a) - count
    flat <- flat | misses < 0
  }), by_probability(3L))),
  geom = list(start = at_count, density = blocks(quote({
    prob <- a <- nudged(a, 1, value)
    hits <- 1
    misses <- count
  }), by_probability(2L))),
  nbinom = list(start = at_count, density = blocks(quote({
    hits <- u2 <- a <- nudged(a, Inf, value)
    prob <- b <- nudged(b, 1, value)
    misses <- count
    l2 <- a * (psi_step(a, count) + log_near(count * b / a - (1 - b), log(b) + log1p(count / a)))
    l22 <- a * (a * psi1_step(a, count) - count / (a + count))
  }), by_probability(3L), quote({
    l23 <- a * per_hit
  }))),
  # By the size, a count of 1 is one of 0 with a term more; the general form would cancel.
  nbinom_mu = list(start = at_count, density = quote({
    u2 <- a <- nudged(a, Inf, value)
    b <- nudged(b, Inf, value)
    inverse <- 1 / (a + b)
    p <- a * inverse
    y <- b * inverse
    is_one <- count == 1
    k <- ifelse(is_one, 0, count)
    w <- (k - b) * inverse
    l2 <- a * (psi_step(a, k) + log1pmx(w, log_ratio(a + k, a + b))) + ifelse(is_one, y, 0)
    l22 <- a * (a * psi1_step(a, k) + w^2 * (a / (a + k))) - ifelse(is_one, y * (1 + p), 0)
    u3 <- ifelse(count > 0, b, 1)
    l3 <- p * ifelse(count > 0, count - b, -1)
    l23 <- y * l3
    l33 <- p * ifelse(count > 0, b * y - count * (1 + y), inverse)
    lm33 <- ifelse(is_one, p * (b - 2) * (y + p * b), l3^2 + l33)
  }))
)
