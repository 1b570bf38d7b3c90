# The scores of the continuous families that have a shape; see derivative-blocks.R.

# A tail's derivative by the point is the density.
by_density <- quote({
  sm11 <- s1 * l1
  sm12 <- s1 * l2
  sm13 <- s1 * l3
})

by_scale <- blocks(by_density, quote({
  s3 <- -s1
  s23 <- -s12
  sr <- s11
  sm23 <- -sm12
  sm33 <- s1 * (1 - l3)
  smr <- sm11
  flat <- x <= 0 | x == Inf
}))

# For the F distribution with shapes `one` and `two`, the derivatives f2, f3 ... of the log density
# of log(F) by those. It takes `is_big` for F > 1, `small` for min(F, 1 / F), `lean` for
# (F - 1) / max(F, 1), and `log_f`.
by_ratio <- quote({
  top <- ifelse(is_big, one, one * small)
  bottom <- ifelse(is_big, two * small, two)
  p <- top / (top + bottom)
  y <- bottom / (top + bottom)
  w_one <- lean * (two / (top + bottom))
  w_two <- -lean * (one / (top + bottom))
  drift <- -one * w_one
  log_sum <- log_ratio(one + two, top + bottom)
  square <- drift * (drift / (one + two))
  f2 <- one * (psi_step(one, two) + log1pmx(w_one, log_sum + ifelse(is_big, 0, log_f)))
  f3 <- two * (psi_step(two, one) + log1pmx(w_two, log_sum - ifelse(is_big, log_f, 0)))
  f22 <- one * (one * psi1_step(one, two)) + square
  f33 <- two * (two * psi1_step(two, one)) + square
  f23 <- one * (two * psi1_gap(one + two)) - square
})

shape_scores <- list(
  gamma = list(
    start = quote({
      sunk <- 0
    }),
    quantile = quote({
      if (is_faint(x)) {
        x <- off_ends(0, 1)
        sunk <- (log_lower(level, lower, logged) - pgamma(x, a, scale = b, log.p = TRUE)) / a
      }
    }),
    shared = quote({
      u1 <- ifelse(is_density & a == 1 & is_faint(per(x, b)), b * off_ends(0, 1), x)
      u2 <- a
      u3 <- b
      z <- per(x, b) * exp(sunk)
      z1 <- per(u1, b) * exp(sunk)
      log_z <- log_ratio(x, a * b) + sunk
      l1 <- (a - 1) - z1
      l2 <- a * (log_z + psi_gap(a))
      l3 <- z - a
    }),
    density = quote({
      l11 <- 1 - a
      l12 <- a * stretch(x, u1)
      l13 <- z1
      l22 <- -a * (1 + a * psi1_gap(a))
      l23 <- lr <- -a
      l33 <- a - 2 * z
      lm11 <- ifelse(a <= 2, (a - 1) * (a - 2 - 2 * z) + z1^2, l1^2 + l11)
      lmr <- ifelse(a <= 2, a * (a - 1 - 2 * z) + z^2, l3^2 + lr)
      flat <- x < 0 | x == Inf | x == 0 & a > 1
    }),
    # The lower tail's 1 / a is taken out of digamma(a), and out of the slope.
    tail = blocks(quote({
      jet <- gamma_jet(a, z)
      upper <- jet_upper(jet)
      slope <- jet_slope(jet)
      s1 <- ifelse(upper, -slope, slope)
      s2 <- ifelse(upper, l2, a * (log_z + (psi_gap(a + 1) - log1p(1 / a)))) - jet_a(jet)
      s11 <- -slope * ifelse(upper, jet_beyond(jet), jet_excess(jet) + 1)
      s12 <- s1 * (jet_a(jet) + ifelse(upper, 0, 1))
      s13 <- slope * jet_excess(jet)
      s22 <- -a * (a * ifelse(upper, trigamma(a), trigamma(a + 1))) - jet_aa(jet)
      s33 <- -slope * ifelse(upper, jet_excess(jet) + 1, jet_beyond(jet))
    }), by_scale)
  ),
  weibull = list(
    shared = quote({
      u1 <- ifelse(is_density & a == 1 & is_faint(per(x, b)), b * off_ends(0, 1), x)
      u2 <- a
      u3 <- b
      v <- a * log_ratio(x, b)
      hazard <- exp(v)
      hazard1 <- ifelse(a == 1, per(u1, b), hazard)
      rest <- -expm1(v)
      l1 <- ifelse(hazard < 0.5, (a - 1) - a * hazard1, a * rest - 1)
      l2 <- 1 + v * rest
      l3 <- -a * rest
    }),
    density = quote({
      l11 <- (1 - a) * (1 + a * hazard)
      l23 <- a * (v * hazard - rest)
      l12 <- -l23 * stretch(x, u1)
      l13 <- a * (a * hazard1)
      l22 <- -1 - v^2 * hazard
      l33 <- -l3 - a * (a * hazard)
      lr <- -a * (1 + (a - 1) * hazard)
      lm11 <- (a - 1) * (a - 2 - 3 * a * hazard) + (a * hazard1)^2
      lmr <- a * (a - 1 - (3 * a - 1) * hazard) + (a * hazard)^2
      flat <- x < 0 | x == Inf | x == 0 & a > 1
    }),
    # g1 and g2 are by v.
    tail = blocks(quote({
      upper <- hazard >= 1 | !lower & !is_faint(hazard)
      series <- hazard * (hazard * (1 - hazard^2 * (1 - hazard^2 / 42) / 60) / 12 - 0.5)
      less <- ifelse(hazard < 0.05, series, hazard / expm1(hazard) - 1)
      g1 <- ifelse(upper, -hazard, 1 + less)
      g2 <- ifelse(upper, -hazard, -g1 * (hazard + less))
      s1 <- a * g1
      s2 <- v * g1
      s11 <- a * ((a - 1) * g2 + ifelse(upper, 0, g2 - g1))
      s12 <- a * (g1 + v * g2)
      s13 <- -a * (a * g2)
      s22 <- v^2 * g2
      s33 <- s1 - s13
    }), by_scale)
  ),
  beta = list(
    start = quote({
      p <- ifelse(is_density & a == 1 & is_faint(x), off_ends(0, 1), x)
      y <- ifelse(x == 1 & b == 1, off_ends(0, 1), 1 - x)
      u1 <- p * y
      log_x <- log(x)
      log_y <- log1p(-x)
    }),
    quantile = quote({
      is_high <- x > 0.5
      near <- x
      if (is_high) near <- qbeta(level, b, a, lower.tail = !lower, log.p = logged)
      if (is_faint(near)) {
        near <- off_ends(0, 1)
        shape <- ifelse(is_high, b, a)
        reached <- pbeta(near, shape, ifelse(is_high, a, b), log.p = TRUE)
        sunk <- (log_lower(level, lower != is_high, logged) - reached) / shape
      }
      u1 <- near * (1 - near)
      p <- ifelse(is_high, 1 - near, near * exp(sunk))
      y <- ifelse(is_high, near * exp(sunk), 1 - near)
      log_x <- ifelse(is_high, log1p(-near), log(near) + sunk)
      log_y <- ifelse(is_high, log(near) + sunk, log1p(-near))
    }),
    shared = quote({
      u2 <- a
      u3 <- b
      drift <- a * y - b * p
      spread <- a * (b / (a + b))
      l1 <- (a - 1) * y - (b - 1) * p
      l2 <- a * (psi_step(a, b) + log_near(-drift / a, log_x + log1p(b / a)))
      l3 <- b * (psi_step(b, a) + log_near(drift / b, log_y + log1p(a / b)))
      l22 <- a * (a * psi1_step(a, b)) - spread
      l33 <- b * (b * psi1_step(b, a)) - spread
      l23 <- a * (b * psi1_gap(a + b)) + spread
    }),
    density = quote({
      l11 <- (1 - a) * y^2 + (1 - b) * p^2
      l12 <- a * y * stretch(x, p)
      l13 <- -b * p
      expanded <- (a - 1) * y * ((a - 2) * y - 2 * (b - 1) * p) + (b - 1) * (b - 2) * p^2
      lm11 <- ifelse(pmin(a, b) <= 2, expanded, l1^2 + l11)
      flat <- x < 0 | x > 1 | x == 0 & a > 1 | x == 1 & b > 1
    }),
    tail = blocks(quote({
      jet <- beta_jet(a, b, p, y, drift, 0)
      upper <- jet_upper(jet)
      own <- ifelse(upper, b, a)
      first <- ifelse(upper, l3, l2) - 1
      second <- ifelse(upper, l33, l22) + 1
      if (own < 1) {
        first <- own * (ifelse(upper, log_y, log_x) + (digamma(a + b) - digamma(own + 1)))
        second <- own^2 * (trigamma(a + b) - trigamma(own + 1))
      }
      s1 <- ifelse(upper, -jet_slope(jet), jet_slope(jet))
      s2 <- ifelse(upper, l2, first) - jet_a(jet)
      s3 <- ifelse(upper, first, l3) - jet_b(jet)
      s11 <- -jet_slope(jet) * (jet_beyond(jet) + 2 * ifelse(upper, p, y))
      s12 <- s1 * (jet_a(jet) + ifelse(upper, 0, 1))
      s13 <- s1 * (jet_b(jet) + ifelse(upper, 1, 0))
      s22 <- ifelse(upper, l22, second) - jet_aa(jet)
      s23 <- l23 - jet_ab(jet)
      s33 <- ifelse(upper, second, l33) - jet_bb(jet)
      flat <- x <= 0 | x >= 1
    }), by_density)
  ),
  f = list(
    start = quote({
      sunk <- 0
    }),
    quantile = quote({
      if (is_faint(x)) {
        x <- off_ends(0, 1)
        sunk <- 2 * (log_lower(level, lower, logged) - pf(x, a, b, log.p = TRUE)) / a
      }
    }),
    shared = blocks(quote({
      u1 <- ifelse(is_density & a == 2 & is_faint(x), off_ends(0, 1), x)
      u2 <- off_ends(a, Inf)
      u3 <- off_ends(b, Inf)
      one <- u2 / 2
      two <- u3 / 2
      is_big <- x > 1
      small <- ifelse(is_big, 1 / x, u1 * exp(sunk))
      lean <- (x - 1) / pmax(x, 1)
      log_f <- log(x) + sunk
    }), by_ratio, quote({
      l1 <- (one - 1) * y - (two + 1) * p
      l2 <- f2
      l3 <- f3
    })),
    density = quote({
      l11 <- (1 - one) * y * (1 + p) + (1 + two) * p^2
      l12 <- drift * y * stretch(x, u1)
      l13 <- drift * p
      l22 <- f22
      l23 <- f23
      l33 <- f33
      pull <- (two + 2) * p
      expanded <- (one - 1) * y * ((one - 2) * y - 2 * pull) + pull * (pull - p)
      lm11 <- ifelse(one <= 2, expanded, l1^2 + l11)
      flat <- x < 0 | x == Inf | x == 0 & a > 2
    }),
    tail = blocks(quote({
      jet <- beta_jet(one, two, p, y, drift, 1)
      upper <- jet_upper(jet)
      s1 <- ifelse(upper, -jet_slope(jet), jet_slope(jet))
      s2 <- f2 - jet_a(jet)
      s3 <- f3 - jet_b(jet)
      s11 <- -jet_slope(jet) * ifelse(upper, jet_beyond(jet), jet_excess(jet) + 1)
      s12 <- s1 * jet_a(jet)
      s13 <- s1 * jet_b(jet)
      s22 <- f22 - jet_aa(jet)
      s23 <- f23 - jet_ab(jet)
      s33 <- f33 - jet_bb(jet)
      flat <- x <= 0 | x == Inf
    }), by_density)
  ),
  t = list(
    shared = blocks(quote({
      u2 <- off_ends(a, Inf)
      u1 <- hypot(x, sqrt(u2))
      across <- x / u1
      one <- 0.5
      two <- u2 / 2
      is_big <- abs(x) > 1
      small <- ifelse(is_big, 1 / x, x)^2
      lean <- ((x - 1) / pmax(abs(x), 1)) * ((x + 1) / pmax(abs(x), 1))
      log_f <- 2 * log(abs(x))
    }), by_ratio, quote({
      l1 <- -(u2 + 1) * across
      l2 <- f3
      flat <- is.infinite(x)
    })),
    density = quote({
      l11 <- (u2 + 1) * (p - y)
      l12 <- -across * w_one
      l22 <- f33
    }),
    # The beta variable's upper tail is twice the smaller of t's. Near the centre the jet is of the
    # rest, which is `centre` times as much.
    tail = quote({
      jet <- beta_jet(one, two, p, y, drift, 1)
      upper <- x > 0
      s2 <- f3 - jet_b(jet)
      s22 <- f33 - jet_bb(jet)
      if (jet_upper(jet)) {
        s1 <- -2 * jet_slope(jet) / across
        s11 <- s1 * (2 * jet_excess(jet) - 1) / across
        s12 <- s1 * jet_b(jet)
      } else {
        hazard <- u1 * dt(x, u2) / pt(-abs(x), u2)
        centre <- abs(across) * hazard / (2 * jet_slope(jet))
        s1 <- ifelse(upper, -hazard, hazard)
        s22 <- -centre * (s22 + s2^2 * (1 + centre))
        s2 <- -centre * s2
        s11 <- s1 * (l1 - s1)
        s12 <- s1 * (l2 - s2)
      }
      sm11 <- s1 * l1
      sm12 <- s1 * l2
    })
  )
)
