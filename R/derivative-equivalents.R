# Distribution functions that are differentiated as other expressions with the same values. The
# names are those of derivative-blocks.R. The functions called here use their own scores.

located <- function(quantile) bquote(a + b * .(quantile)(x, 0, 1, lower, logged))

# A discrete distribution function, which is constant in its parameters unless `moves`. Its `first`
# step is the log probability of 0, which has terms that the general form would leave to cancel.
stepped <- function(tail, first = NULL, moves = TRUE) {
  tail <- substitute(tail)
  if (!missing(first)) {
    tail <- bquote(if (k > 0) {
      .(tail)
    } else {
      none <- .(substitute(first))
      if (!logged) {
        ifelse(lower, exp(none), -expm1(none))
      } else {
        ifelse(lower, none, log(-expm1(none)))
      }
    })
  }
  bquote({
    k <- floor(x + 1e-7)
    if (x >= 0 & x < Inf & .(substitute(moves))) .(tail) else 0
  })
}

# The quantile whose cumulative hazard is `hazard`. Where that is exp(x), and may underflow, `far`.
by_hazard <- function(near, far) {
  bquote({
    if (lower && logged && x < -40) {
      .(substitute(far))
    } else {
      hazard <- if (!lower) {
        if (logged) -x else -log(x)
      } else if (logged) {
        ifelse(x > -0.7, -log(-expm1(x)), -log1p(-exp(x)))
      } else {
        -log1p(-x)
      }
      .(substitute(near))
    }
  })
}

# A large shape moves the quantile almost in proportion, and that part would cancel in the second
# derivative. The F distribution's rule leaves it out.
gamma_quantile <- function(shape, scale) {
  bquote(.(scale) * if (.(shape) > 1000) {
    .(shape) * qf(x, 2 * .(shape), Inf, lower.tail = lower, log.p = logged)
  } else {
    qgamma(x, .(shape), scale = 1, lower.tail = lower, log.p = logged)
  })
}

equivalents <- list(
  norm = list(q = located(quote(qnorm))),
  logis = list(q = located(quote(qlogis))),
  cauchy = list(q = located(quote(qcauchy))),
  lnorm = list(
    p = quote(if (x > 0) pnorm(log(x), a, b, lower, logged) else 0),
    q = call("exp", located(quote(qnorm)))
  ),
  gamma = list(q = gamma_quantile(quote(a), quote(b))),
  chisq = list(
    d = quote(dgamma(x, a / 2, scale = 2, log = logged)),
    p = quote(pgamma(x, a / 2, scale = 2, lower.tail = lower, log.p = logged)),
    q = gamma_quantile(quote(a / 2), 2)
  ),
  exp = list(
    d = quote(dweibull(x, 1, a, logged)), p = quote(pweibull(x, 1, a, lower, logged)),
    q = by_hazard(a * hazard, a * exp(x))
  ),
  weibull = list(q = by_hazard(b * hazard^(1 / a), b * exp(x / a))),
  # It is measured from the nearer end.
  unif = alist(
    q = {
      asked <- if (logged) exp(x) else x
      other <- if (logged) -expm1(x) else 1 - x
      share <- ifelse(asked < other, asked, other)
      ifelse((asked < other) == lower, a + share * (b - a), b - share * (b - a))
    }
  ),
  pois = list(p = stepped(
    pgamma(inside(a, Inf, value), k + 1, scale = 1, lower.tail = !lower, log.p = logged),
    first = -a
  )),
  binom = list(p = stepped(
    pbeta(inside(b, 1, value), k + 1, round(a) - k, lower.tail = !lower, log.p = logged),
    moves = k < round(a)
  )),
  geom = list(p = stepped(
    pbeta(inside(a, 1, value), 1, k + 1, lower.tail = lower, log.p = logged)
  )),
  nbinom = list(p = stepped(
    pbeta(inside(b, 1, value), inside(a, Inf, value), k + 1, lower.tail = lower, log.p = logged),
    first = a * log(b)
  )),
  nbinom_mu = list(p = stepped(
    pf(inside(b, Inf, value) / (k + 1), 2 * (k + 1), 2 * inside(a, Inf, value),
      lower.tail = !lower, log.p = logged
    ),
    first = dnbinom(0, a, mu = b, log = TRUE)
  ))
)
