# The scores of the families that have no shape; see derivative-blocks.R.

standardised <- quote({
  u1 <- u2 <- u3 <- b
  z <- per(x - a, b)
  flat <- is.infinite(z)
})

# From g1 and g2, the derivatives by z.
located_density <- quote({
  mixed <- times(g2, z) + g1
  l1 <- g1
  l2 <- -g1
  l3 <- -1 - z * g1
  l11 <- l22 <- g2
  l12 <- -g2
  l13 <- -mixed
  l23 <- mixed
  l33 <- 1 + z * (mixed + g1)
})

# The same, and from sm11.
located_tail <- quote({
  s1 <- g1
  s2 <- -g1
  s3 <- -z * g1
  s11 <- s22 <- g2
  s12 <- -g2
  s23 <- z * g2 + g1
  s13 <- -s23
  s33 <- z * (s23 + g1)
  sm22 <- sm11
  sm12 <- -sm11
  sm23 <- z * sm11 + g1
  sm13 <- -sm23
  sm33 <- z * (sm23 + g1)
})

location_scores <- list(
  norm = list(
    start = standardised,
    density = blocks(quote({
      g1 <- -z
      g2 <- -1
    }), located_density),
    tail = blocks(quote({
      upper <- z > 0
      excess <- hazard_excess(abs(z))
      hazard <- abs(z) + excess
      g1 <- ifelse(upper, -hazard, hazard)
      g2 <- -hazard * excess
      sm11 <- hazard * abs(z)
    }), located_tail)
  ),
  logis = list(
    start = standardised,
    shared = quote({
      odds <- exp(-abs(z))
      larger <- 1 / (1 + odds)
      lean <- -expm1(-abs(z)) * larger
    }),
    density = blocks(quote({
      g1 <- -sign(z) * lean
      g2 <- -2 * odds * larger^2
    }), located_density),
    tail = blocks(quote({
      upper <- z > 0
      g1 <- ifelse(upper, -larger, larger)
      g2 <- -odds * larger^2
      sm11 <- lean * larger
    }), located_tail)
  ),
  cauchy = list(
    shared = quote({
      u1 <- u2 <- hypot(x - a, b)
      u3 <- b
      across <- (x - a) / u1
      up <- b / u1
      turn <- ((x - a - b) / u1) * ((x - a + b) / u1)
      flat <- is.infinite(u1)
    }),
    density = quote({
      l1 <- -2 * across
      l2 <- -l1
      l3 <- turn
      l11 <- l22 <- 2 * turn
      l12 <- -l11
      l13 <- 4 * across * up^2
      l23 <- -l13
      l33 <- 2 * up^2 * (2 * up^2 - 1) - 1
      lm33 <- 2 * up^2 * (4 * up^2 - 3)
    }),
    tail = quote({
      upper <- across > 0
      angle <- atan2(up, abs(across))
      k <- ifelse(is_faint(up), 1, up / angle)
      s1 <- ifelse(upper, -k, k)
      s2 <- -s1
      s3 <- abs(across) * k
      sm11 <- sm22 <- 2 * s3
      sm12 <- -sm11
      sm13 <- s1 * turn
      sm23 <- -sm13
      sm33 <- -2 * s3 * up^2
      s11 <- s22 <- sm11 - k^2
      s12 <- -s11
      v <- 4 * angle^2
      s23 <- s1 * ifelse(v < 0.01, v / 3 * (1 - v / 10 * (1 - v / 28 * (1 - v / 54))), s3 - turn)
      s13 <- -s23
      s33 <- sm33 - s3^2
    })
  ),
  lnorm = list(density = quote({
    u1 <- x
    u2 <- u3 <- b
    z <- per(log(x) - a, b)
    l12 <- per(1, b)
    l1 <- -1 - z * l12
    l2 <- z
    l3 <- z^2 - 1
    l11 <- 1 + (z - l12) * l12
    l13 <- 2 * z * l12
    l22 <- -1
    l23 <- -2 * z
    l33 <- 1 - 3 * z^2
    flat <- x <= 0 | x == Inf
  })),
  unif = list(
    density = quote({
      u2 <- u3 <- b - a
      l2 <- l22 <- l33 <- 1
      l3 <- l23 <- -1
      flat <- x < a | x > b
    }),
    # The upper tail is the lower one with the ends exchanged, and so with negative units.
    tail = quote({
      upper <- !lower
      width <- ifelse(upper, a - b, b - a)
      u1 <- x - ifelse(upper, b, a)
      u2 <- ifelse(upper, width, u1)
      u3 <- ifelse(upper, u1, width)
      share <- u1 / width
      rest <- (ifelse(upper, a, b) - x) / width
      s1 <- 1
      s2 <- ifelse(upper, -1, -rest)
      s3 <- ifelse(upper, -rest, -1)
      s11 <- -1
      s12 <- ifelse(upper, 0, 1)
      s13 <- 1 - s12
      s22 <- ifelse(upper, 1, -rest * (1 + share))
      s33 <- ifelse(upper, -rest * (1 + share), 1)
      s23 <- -share
      sm12 <- ifelse(upper, -1, share)
      sm13 <- ifelse(upper, share, -1)
      sm22 <- ifelse(upper, 2, -2 * share * rest)
      sm33 <- ifelse(upper, -2 * share * rest, 2)
      flat <- x <= a | x >= b
    })
  )
)
