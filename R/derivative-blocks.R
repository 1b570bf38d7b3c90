# The derivatives of each family's log density and of the logarithm of one of its tails, in forms
# that do not cancel. `x` is the point, and `a` and `b` are the kernel family's parameters; they are
# numbered 1, 2 and 3. derivative-rules.R makes rules of these blocks, which set
#
# u1, u2, u3   the units: every derivative is given times those of its variables
# l1, l12 ...  the derivatives of the log density; one that is left out is 0
# s1, s12 ...  those of the logarithm of the tail that `upper` names
# lm11, sm11   l11 + l1 * l1, and so on, where that sum would cancel
# lr, smr ...  l33, sm33 and so on by the rate, where `b` is a scale
# flat         whether the function is constant here
#
# `start` runs first, or `quantile` in its place; then `shared`; then `density` or `tail`.
#
# With a shape of 1 a density is smooth at 0, so beside 0 the point is too small a unit. If
# `is_density`, the unit is then larger, and the terms that have it are stretched to match.

rule_helpers <- alist(
  per = function(x, unit) (x * boost(unit)) * (1 / (unit * boost(unit))),
  log_near = function(w, far) ifelse(w > -0.5 & w < 1, log1p(w), far),
  stretch = function(x, unit) ifelse(x == unit, 1, unit / x),
  is_no_count = function(x) x < 0 | x == Inf | abs(x - round(x)) > 1e-7 * pmax(1, x),
  nudged = function(x, top, value) ifelse(value == -Inf, x, off_ends(x, top)),
  inside = function(x, top, value) like(nudged(x, top, value), x),
  # digamma(a + b) - digamma(a), and minus the same of trigamma.
  psi_rise = function(a, b) {
    if (a > 0) psi_step(a, b) + log1p(b / a) else digamma(a + b) - digamma(a)
  },
  psi1_fall = function(a, b) {
    if (a > 0) b / (a + b) / a - psi1_step(a, b) else trigamma(a) - trigamma(a + b)
  },
  # The least factor, in size, of choose(n, k).
  choose_start = function(n, k) ifelse(n < 0, -n, n - pmax(k, 0) + 1),
  # The first term of the series of besselI(x, nu), over x^j.
  bessel_lead = function(x, nu, j) x^(nu - j) / (2^nu * gamma(nu + 1)),
  log_lower = function(p, lower, logged) {
    if (logged) ifelse(lower, p, log(-expm1(p))) else ifelse(lower, log(p), log1p(-p))
  }
)

statements_of <- function(...) unlist(lapply(list(...), function(x) as.list(x)[-1L]))

blocks <- function(...) as.call(c(quote(`{`), statements_of(...)))
