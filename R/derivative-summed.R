# The noncentral and Tukey families are differentiated as the sums that define them; see
# derivative-equivalents.R. Each block sets `log_sum` for the point `at`: the log density if
# `is_density`, and otherwise the logarithm of the tail that it names in `upper`.

# Poisson weights of mean `pull` times exp(member), over every `unit` of k. The members have the
# first shapes `shape + k`; `z` is their point, 0 for gamma ones, and `zb` that times their second.
mixed <- function(member, unit = 1) {
  bquote({
    upper <- zb > (1 - z) * (shape + pull)
    lean <- (shape - pull * z) / 2
    peak <- hypot(lean, sqrt(pull * (shape * z + zb))) - lean
    if (!is_density) peak <- ifelse(upper, pmax(peak, pull), pmin(peak, pull))
    middle <- ifelse(peak < 1e15, floor(peak), NaN)
    stride <- ifelse(isTRUE(middle > 150), floor(0.4 * sqrt(middle)), .(unit))
    reach <- ceiling((9 * sqrt(middle) + 20) / stride)
    before <- pmin(reach, floor(middle / stride))
    # Powers of a small mean have derivatives that its logarithm would leave to cancel.
    is_slight <- .(unit == 1) & pull < 1 & isTRUE(middle == 0)
    weight <- if (is_slight) -pull else dgamma(pull, middle + 1, scale = 1, log = TRUE)
    total <- top <- 0 * middle
    for (turn in seq_len(pmax(before + reach + 1, 0, na.rm = TRUE))) {
      k <- middle + stride * ifelse(turn > reach + 1, reach + 1 - turn, turn - 1)
      height <- .(member)
      if (turn == 1) top <- height
      total <- total + if (is_slight) {
        pull^k * exp(height - top - lgamma(k + 1))
      } else {
        exp(height - top + (dgamma(pull, k + 1, scale = 1, log = TRUE) - weight))
      }
    }
    log_sum <- top + weight + log(total * stride)
  })
}

# A member of the noncentral F distribution with `first` and `second` degrees of freedom, at
# `point`.
f_member <- function(kind, point, first, second) {
  bquote({
    wider <- .(first) + 2 * k
    .(if (kind == "d") {
      bquote(df(.(point) / wider, wider, .(second), log = TRUE) - log(wider))
    } else {
      bquote(pf(.(point) / wider, wider, .(second), lower.tail = !upper, log.p = TRUE))
    })
  })
}

f_mixed <- function(kind, point, first, second, pull, unit = 1) {
  blocks(bquote({
    shape <- .(first) / 2
    pull <- .(pull)
    z <- 1 / (1 + .(second) / .(point))
    zb <- 0.5 / (1 / .(point) + 1 / .(second))
  }), mixed(f_member(kind, point, first, second), unit))
}

# Beyond `far` a tail is a power of the point, to all digits. So the sum is taken at `near`, where
# it cannot overflow, and `past` is the logarithm of the rest of the way.
power_tail <- function(far) {
  bquote({
    near <- abs(at)
    past <- 0
    if (near > .(far)) {
      near <- like(.(far), 0)
      past <- log(abs(at)) - log(near)
    }
  })
}

# The mean of exp(integrand) over s = middle * exp(w), with the nodes of kernels/special/scale.cl.
over_scale <- function(integrand, df) {
  bquote({
    m <- total <- moment <- top <- 0
    direction <- 1
    for (turn in seq_len(800)) {
      spread <- exp(-m / 4 - 4.5)
      w <- like(step * (m - 4 * spread), 0)
      s <- middle * exp(w)
      grown <- expm1(2 * w)
      # With a large df the two terms would cancel.
      fall <- if (abs(w) < 0.1) {
        (1 - middle) * (1 + middle) * w + middle^2 * log1pmx(grown, 2 * w) / 2
      } else {
        w - middle^2 * grown / 2
      }
      height <- .(integrand) + .(df) * fall
      if (turn == 1) top <- height
      part <- (1 + spread) * exp(height - top)
      total <- total + part
      moment <- moment + part * (s^2 - 1)
      m <- m + direction
      if (!isTRUE(part > 1e-19 * total)) {
        if (direction < 0) break
        m <- direction <- -1
      }
    }
    # The density is carried to the middle from 1, where its arguments are not rounded.
    gap <- (middle - 1) * (middle + 1)
    half_df <- .(df) / 2
    log_sum <- top + log(2 * total * like(step, 0) * half_df) +
      dgamma(half_df, half_df, scale = 1, log = TRUE) +
      half_df * like(log1pmx(gap, 2 * log(middle)), 2 * log(middle) - gap)
  })
}

# An infinite df1 leaves nothing of ncp.
f_summed <- function(kind) {
  central <- if (kind == "d") {
    quote(df(at, a, b, log = TRUE))
  } else {
    quote(pf(at, a, b, lower.tail = !upper, log.p = TRUE))
  }
  bquote({
    if (a == Inf) {
      upper <- at > 1
      log_sum <- .(central)
    } else {
      .(power_tail(quote(1e18 * (1 + b)^2 * (1 + a + c) / a)))
      .(f_mixed(kind, quote(near * a), quote(a), quote(b), quote(c / 2)))
      if (past > 0) log_sum <- log_sum - (b / 2 + is_density) * past
      log_sum <- log_sum * ifelse(near * a > 0, 1, NaN)
      if (is_density) log_sum <- log_sum + log(a)
    }
  })
}

t_summed <- function(kind) {
  normal <- if (kind == "d") {
    quote(dnorm(t * s + distance, log = TRUE) + log(middle) + w)
  } else {
    quote(pnorm(-t * s - distance, log.p = TRUE))
  }
  bquote({
    if (a < Inf && abs(b) >= 1 && at * b > 1) {
      .(power_tail(quote(1e9 * (1 + a + abs(b)))))
      .(f_mixed(kind, quote(near^2), 1, quote(a), quote(b^2 / 2), 0.5))
      log_sum <- log_sum - (a + is_density) * past
      if (is_density) {
        log_sum <- log_sum + log(2 * near)
      } else if (!upper) {
        log_sum <- logspace_add(log_sum, pnorm(-abs(b), log.p = TRUE))
      }
      upper <- upper == (b > 0)
    } else {
      upper <- if (a == Inf || abs(b) >= 1) at > b else at > 0
      t <- ifelse(upper, at, -at)
      distance <- ifelse(upper, -b, b)
      # Then s is narrower than the rounding of 1. Only far out does its spread matter.
      if (1 + 0.01 / sqrt(a) == 1) {
        s <- middle <- 1
        w <- 0
        log_sum <- .(normal) * ifelse(a == Inf | 1 + (t * (t + distance))^2 / a == 1, 1, NaN)
      } else {
        size <- hypot(sqrt(a), t)
        lean <- (distance + 0.4) * (t / size) / 2
        middle <- like((a + 1) / (lean + hypot(lean, sqrt(a + 1))) / size, 0)
        step <- 1 / sqrt(4.8 * a + 75)
        .(over_scale(normal, quote(a)))
      }
    }
  })
}

# The ranges at the nodes stay where they are, so the point moves only the density of s.
tukey_summed <- function(kind) {
  tail <- quote(ptukey(width * exp(w), a, Inf, c, lower.tail = !upper, log.p = TRUE))
  bquote({
    usual <- pmax(-2 * qnorm(0.5 / a), -1.35 * qnorm(0.7 / (a * (a - 1) * c)))
    upper <- at > usual
    middle <- if (upper) {
      pmax(sqrt(b / (b + at^2 / 2)), usual / at)
    } else {
      pull <- c * (a - 1) / b
      share <- 0
      for (halving in seq_len(12)) {
        y <- pmax(at * sqrt(1 + (share + 2^-halving) * pull) / 2, 0.01)
        if (y * dnorm(y) / (pnorm(y) - 0.5) > share + 2^-halving) share <- share + 2^-halving
      }
      pmin(sqrt(1 + share * pull), usual / at)
    }
    width <- like(at * middle, 0)
    step <- 1 / sqrt(0.6 * usual^4 + 60 + 4 * b * (1 + pmax(middle^2 - 1, 0) * (1 + width^2 / 8)))
    # Beyond this, the terms of a derivative cancel to noise.
    middle <- width / at * ifelse(b > 1e7, NaN, 1)
    .(over_scale(tail, quote(b)))
    slope <- b * moment / (total * at)
  })
}

summed_blocks <- list(
  chisq_ncp = function(kind) {
    blocks(quote({
      shape <- a / 2
      pull <- b / 2
      z <- 0
      zb <- at / 2
    }), mixed(alist(
      d = dgamma(at, shape + k, scale = 2, log = TRUE),
      p = pgamma(at, shape + k, scale = 2, lower.tail = !upper, log.p = TRUE)
    )[[1L + (kind != "d")]]))
  },
  beta_ncp = function(kind) {
    blocks(quote({
      shape <- a
      pull <- c / 2
      z <- at
      zb <- at * b
    }), mixed(alist(
      d = dbeta(at, a + k, b, log = TRUE),
      p = pbeta(at, a + k, b, lower.tail = !upper, log.p = TRUE)
    )[[1L + (kind != "d")]]))
  },
  f_ncp = f_summed, t_ncp = t_summed, tukey = tukey_summed
)

# `own(kind, ...)` calls the family's function at `x`. A quantile takes two Newton steps with a
# fixed slope: they do not move it, but each makes one more order of its derivatives right.
summed_equivalent <- function(kind, family, own) {
  if (is.null(summed_blocks[[family]])) {
    return(NULL)
  }
  ends <- eval(family_rows[[family]]$support, baseenv())
  sum <- summed_blocks[[family]](kind)
  fixed <- function(x) if (is.name(x)) call("like", x, 0) else x
  density <- own("d", log = TRUE)
  density[-1L] <- lapply(replace(as.list(density)[-1L], 1L, list(quote(at))), fixed)
  work <- if (kind == "q") {
    bquote({
      for (round in seq_len(2)) {
        .(sum)
        .(
          if (family != "tukey") {
            bquote(slope <- ifelse(upper, -1, 1) * exp(.(density) - log_sum))
          } else {
            0
          }
        )
        at <- like(value, at - (log_sum - log_lower(x, lower != upper, logged)) / like(slope, 0))
      }
      at
    })
  } else {
    bquote({
      .(sum)
      if (.(if (kind == "d") TRUE else quote(upper != lower))) {
        if (logged) log_sum else exp(log_sum)
      } else {
        if (logged) log1mexp(-log_sum) else -expm1(log_sum)
      }
    })
  }
  # At an end a density may have a slope from one side, and a quantile has none.
  is_flat <- if (kind == "q") {
    FALSE
  } else {
    bquote(!(at == 0 | at == .(ends[[2L]])) | abs(at) == Inf | .(kind == "p") & a > 0)
  }
  bquote({
    at <- .(if (kind == "q") quote(like(value, 0)) else quote(x))
    if (isTRUE(at > .(ends[[1L]]) & at < .(ends[[2L]]) & !is.na(value))) {
      .(work)
    } else if (isTRUE(.(is_flat) & !is.na(value))) {
      0
    } else {
      # Squared, so that second derivatives are NaN too.
      NaN * .(Reduce(function(x, y) call("+", x, y), lapply(all.vars(own("d")), as.name)))^2
    }
  })
}
