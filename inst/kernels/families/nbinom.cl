// The negative binomial distribution, by its probability or by its mean. Its tails are those of a
// beta variable with shapes size and count + 1.

// What the two forms share, for a positive finite size and a probability strictly inside (0, 1).
typedef struct {
  real size;
  real lift;
  real lifted_size;
  sg_beta_point point;  // the probabilities of success and of failure
  real failure;
  real last;         // the greatest count that can occur
  sg_pair log_none;  // the log probability of 0
  sg_pair log_constant;
  real mean;
  real sd;
  real skewness;
  sg_walk walk;
} sg_failures;

SG_FN sg_failures sg_failures_of(real size, sg_beta_point point, sg_pair log_success) {
  const real success = sg_wide_value(point.x);
  sg_failures f;
  f.size = size;
  f.lift = sg_lift_of(size);
  f.lifted_size = sg_lifted(size, f.lift);
  f.point = point;
  f.last = SG_INF;
  f.failure = sg_wide_value(point.y);
  f.log_none = sg_pair_times(log_success, size);
  f.log_constant = sg_pair_subtract(sg_log_gamma_peak(size, sg_log_positive(size)),
                                    sg_pair_half(sg_log_wide(point.y)));
  const real root = sqrt(size * f.failure);
  f.mean = size * f.failure / success;
  f.sd = root / success;
  f.skewness = (SG_R(1.0) + f.failure) / root;
  f.walk = sg_walk_of(f.log_none, f.mean, size, SG_R(1.0), f.failure);
  return f;
}

// With n = size + count, the probability is size / n times a binomial one.
SG_FN sg_pair sg_failures_log_mass(real count, sg_failures f) {
  const sg_wide n = sg_wide_sum(f.size, count);
  const sg_deviance successes = sg_deviance_of(f.size, sg_wide_multiply(n, f.point.x));
  const sg_deviance failures = sg_deviance_of(count, sg_wide_multiply(n, f.point.y));
  const sg_pair rest =
      sg_pair_subtract(f.log_constant, sg_pair_add(successes.value, sg_log_wide(n)));
  const sg_pair exponent = sg_pair_add(sg_log_cell(count, failures), rest);
  return sg_pair_choose(count == SG_R(0.0), f.log_none,
                        sg_pair_plus(exponent, sg_stirling_remainder(f.size + count)));
}

SG_FN real sg_failures_mass(real x, sg_failures f, int give_log) {
  const real count = rint(x);
  const real density = sg_density_from_log(sg_failures_log_mass(count, f), give_log);
  return sg_choose(sg_is_natural(x) & (count <= f.last), density, sg_zero_unless_nan(x, give_log));
}

// Where nothing is possible but 0, or nothing at all.
SG_FN sg_failures sg_failures_limited(sg_failures f, int is_certain, int is_endless) {
  f.last = is_certain ? SG_R(0.0) : is_endless ? SG_R(-1.0) : SG_INF;
  f.log_none = sg_pair_choose(is_certain, sg_pair_of(SG_R(0.0)), f.log_none);
  return f;
}

SG_FN sg_tail sg_failures_tail(real count, sg_failures f) {
  const sg_beta_shape shapes = sg_beta_shape_of(f.lifted_size, count + SG_R(1.0));
  return sg_dropped_tail(sg_beta_tail_at(shapes, f.point), f.lift);
}

SG_FN real sg_failures_quantile(real p, sg_failures f, int lower, int log_p) {
  const real steps = sg_walk_steps(f.walk, p, lower, log_p);
  if (steps >= SG_R(0.0)) return steps;
  sg_search s = sg_search_start(p, lower, log_p, SG_R(0.0), SG_INF, f.mean, f.sd, f.skewness);
  while (!s.done) {
    const sg_tail tail = sg_failures_tail(s.count, f);
    s = sg_search_next(s, tail, tail.slope / ((f.size + s.count) * f.failure),
                       tail.slope / (s.count + SG_R(1.0)));
  }
  return s.count;
}

typedef struct {
  real size;
  real prob;
  int is_valid;
  int is_certain;  // of being 0
  sg_failures failures;
} sg_nbinom;

SG_FN sg_nbinom sg_nbinom_prepare(real size, real prob) {
  sg_nbinom d;
  d.size = size;
  d.prob = prob;
  d.is_valid = (size >= SG_R(0.0)) & (prob > SG_R(0.0)) & (prob <= SG_R(1.0));
  d.is_certain = (size == SG_R(0.0)) | (prob == SG_R(1.0));
  d.failures = sg_failures_of(size, sg_beta_point_of(prob), sg_log_positive(prob));
  d.failures = sg_failures_limited(d.failures, d.is_certain, size == SG_INF);
  return d;
}

SG_FN real sg_dnbinom_at(real x, sg_nbinom d, int give_log) {
  return sg_failures_mass(x, d.failures, give_log) + sg_nan_unless(d.is_valid);
}

SG_FN real sg_pnbinom_at(real q, sg_nbinom d, int lower, int log_p) {
  if (!d.is_valid || d.size == SG_INF || q != q) return SG_NAN;
  if (q < SG_R(0.0) || q == SG_INF || d.is_certain) return sg_step(q >= SG_R(0.0), lower, log_p);
  return sg_tail_value(sg_failures_tail(sg_last_count(q), d.failures), lower, log_p);
}

SG_FN real sg_qnbinom_at(real p, sg_nbinom d, int lower, int log_p) {
  if (p != p) return SG_NAN;
  if (d.size == SG_R(0.0) && d.prob == SG_R(0.0)) return SG_R(0.0);
  if (!d.is_valid) return SG_NAN;
  if (d.is_certain) return SG_R(0.0);
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_INF);
  return d.size == SG_INF ? SG_NAN : sg_failures_quantile(p, d.failures, lower, log_p);
}

// An infinite size leaves the Poisson distribution.
typedef struct {
  real size;
  real mu;
  int is_valid;
  int is_certain;  // of being 0
  sg_failures failures;
  sg_pois limit;
} sg_nbinom_mu;

SG_FN sg_nbinom_mu sg_nbinom_mu_prepare(real size, real mu) {
  const sg_beta_point point = sg_beta_point_of_parts(sg_widen(size), sg_widen(mu));
  sg_nbinom_mu d;
  d.size = size;
  d.mu = mu;
  d.is_valid = (size >= SG_R(0.0)) & (mu >= SG_R(0.0));
  d.is_certain = (size == SG_R(0.0)) | (mu == SG_R(0.0));
  d.failures = sg_failures_of(size, point, sg_log_wide(point.x));
  if (mu < size * (SG_EPSILON * SG_EPSILON)) {
    d.failures.log_none = sg_pair_of(-mu);
    d.failures.walk.first = SG_R(0.0);  // the probability of failure may have underflowed
  }
  d.failures = sg_failures_limited(d.failures, d.is_certain, mu == SG_INF);
  d.limit = sg_pois_prepare(mu);
  return d;
}

SG_FN real sg_dnbinom_mu_at(real x, sg_nbinom_mu d, int give_log) {
  real limit = SG_R(0.0);
  if (SG_HOST || d.size == SG_INF) limit = sg_dpois_at(x, d.limit, give_log);
  // In stats, a size and a mean of 0 leave the other counts' probabilities at 0 / 0.
  const int is_undefined = (d.size + d.mu == SG_R(0.0)) & sg_is_natural(x) & (x > SG_R(0.5));
  const real mass = sg_failures_mass(x, d.failures, give_log);
  return sg_choose(d.size == SG_INF, limit, mass + sg_nan_unless(d.is_valid & !is_undefined));
}

SG_COLD_FN real sg_pnbinom_limit(real q, real mu, int lower, int log_p) {
  return sg_ppois(q, mu, lower, log_p);
}

SG_FN real sg_pnbinom_mu_at(real q, sg_nbinom_mu d, int lower, int log_p) {
  if (!d.is_valid || d.mu == SG_INF || q != q) return SG_NAN;
  if (q < SG_R(0.0) || q == SG_INF || d.is_certain) return sg_step(q >= SG_R(0.0), lower, log_p);
  if (d.size == SG_INF) return sg_pnbinom_limit(q, d.mu, lower, log_p);
  return sg_tail_value(sg_failures_tail(sg_last_count(q), d.failures), lower, log_p);
}

SG_COLD_FN real sg_qnbinom_limit(real p, real mu, int lower, int log_p) {
  return sg_qpois(p, mu, lower, log_p);
}

SG_FN real sg_qnbinom_mu_at(real p, sg_nbinom_mu d, int lower, int log_p) {
  if (d.size == SG_INF) return sg_qnbinom_limit(p, d.mu, lower, log_p);
  if (p != p || d.size != d.size || d.mu != d.mu) return SG_NAN;
  if (d.is_certain) return SG_R(0.0);
  if (!d.is_valid) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_INF);
  return d.mu == SG_INF ? SG_NAN : sg_failures_quantile(p, d.failures, lower, log_p);
}

SG_FN real sg_dnbinom(real x, real size, real prob, int give_log) {
  return sg_dnbinom_at(x, sg_nbinom_prepare(size, prob), give_log);
}

SG_FN real sg_pnbinom(real q, real size, real prob, int lower, int log_p) {
  return sg_pnbinom_at(q, sg_nbinom_prepare(size, prob), lower, log_p);
}

SG_FN real sg_qnbinom(real p, real size, real prob, int lower, int log_p) {
  return sg_qnbinom_at(p, sg_nbinom_prepare(size, prob), lower, log_p);
}

SG_FN real sg_dnbinom_mu(real x, real size, real mu, int give_log) {
  return sg_dnbinom_mu_at(x, sg_nbinom_mu_prepare(size, mu), give_log);
}

SG_FN real sg_pnbinom_mu(real q, real size, real mu, int lower, int log_p) {
  return sg_pnbinom_mu_at(q, sg_nbinom_mu_prepare(size, mu), lower, log_p);
}

SG_FN real sg_qnbinom_mu(real p, real size, real mu, int lower, int log_p) {
  return sg_qnbinom_mu_at(p, sg_nbinom_mu_prepare(size, mu), lower, log_p);
}
