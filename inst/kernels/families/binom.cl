// The binomial distribution. Its tails are those of a beta variable with shapes count + 1 and
// size - count.

typedef struct {
  real size;
  real prob;
  real trials;  // size, rounded
  int is_valid;
  real invalid_density;  // NaN or 0; stats' density alone refuses a size just below 0
  real first;            // the counts that can occur
  real last;
  real last_defined;  // with endless trials, stats' density is NaN for every count but 0
  sg_beta_point point;
  sg_mean successes;  // the expected numbers
  sg_mean failures;
  sg_pair log_constant;
  sg_pair log_all;  // the log probabilities of the two ends
  sg_pair log_none;
  real sd;
  real skewness;
  sg_walk walk;
} sg_binom;

SG_FN sg_binom sg_binom_prepare(real size, real prob) {
  const real trials = rint(size);
  sg_binom d;
  d.size = size;
  d.prob = prob;
  d.trials = trials;
  d.is_valid = sg_is_count(size) & (trials >= SG_R(0.0)) & sg_is_probability(prob, 0);
  d.invalid_density = sg_nan_unless(d.is_valid & (size >= SG_R(0.0)));
  d.first = (prob == SG_R(1.0)) | ((trials == SG_INF) & (prob > SG_R(0.0))) ? trials : SG_R(0.0);
  d.last = prob == SG_R(0.0) ? SG_R(0.0) : trials;
  d.last_defined = ((d.first == SG_INF) & (prob < SG_R(1.0))) ? SG_R(0.0) : SG_INF;
  d.point = sg_beta_point_of(prob);
  d.successes = sg_mean_of(sg_wide_times(d.point.x, trials));
  d.failures = sg_mean_of(sg_wide_times(d.point.y, trials));
  d.log_constant = sg_pair_plus(sg_log_normal_peak(sg_wide_multiply(d.successes.wide, d.point.y)),
                                sg_stirling_remainder(trials));
  const int is_certain = d.first == d.last;
  const sg_pair sure = sg_pair_of(SG_R(0.0));
  d.log_all = sg_pair_choose(is_certain, sure, sg_pair_times(sg_log_positive(prob), trials));
  d.log_none = sg_pair_choose(is_certain, sure, sg_pair_times(sg_log_failure(prob), trials));
  d.sd = sqrt(trials * prob * (SG_R(1.0) - prob));
  d.skewness = fma(SG_R(-2.0), prob, SG_R(1.0)) / d.sd;
  d.walk = sg_walk_of(d.log_none, trials * prob, trials, SG_R(-1.0), prob / (SG_R(1.0) - prob));
  return d;
}

SG_FN real sg_dbinom_at(real x, sg_binom d, int give_log) {
  const real count = rint(x);
  const sg_pair exact_rest = sg_fast_two_sum(d.trials, -count);
  const real rest = exact_rest.hi;
  const sg_mean failures = sg_mean_for_rounded(exact_rest, d.failures);
  const sg_pair cells = sg_pair_add(sg_log_cell(count, sg_deviance_from(count, d.successes)),
                                    sg_log_cell(rest, sg_deviance_from(rest, failures)));
  sg_pair exponent = sg_pair_add(cells, d.log_constant);
  exponent = sg_pair_choose(rest == SG_R(0.0), d.log_all, exponent);
  exponent = sg_pair_choose(count == SG_R(0.0), d.log_none, exponent);
  const int is_possible = sg_is_natural(x) & (count >= d.first) & (count <= d.last);
  const int is_undefined = sg_is_natural(x) & (count > d.last_defined);
  return sg_choose(is_possible, sg_density_from_log(exponent, give_log),
                   sg_zero_unless_nan(x, give_log)) +
         (d.invalid_density + sg_nan_unless(!is_undefined));
}

// For a count below the number of trials.
SG_FN sg_tail sg_binom_tail(real count, sg_binom d) {
  const sg_pair rest = sg_fast_two_sum(d.trials, -count);
  // What a huge second shape loses to rounding is moved over to the odds.
  const real share = rest.lo == SG_R(0.0) ? SG_R(0.0) : rest.lo / rest.hi;
  sg_beta_point point = d.point;
  point.x.lo = fma(point.x.hi * point.plain_y.hi, share, point.x.lo);
  point.y.lo = fma(-point.y.hi * point.plain_x.hi, share, point.y.lo);
  return sg_other_side(sg_beta_tail_at(sg_count_beta_shape_of(count + SG_R(1.0), rest.hi), point));
}

SG_FN real sg_pbinom_at(real q, sg_binom d, int lower, int log_p) {
  if (!d.is_valid || d.size == SG_INF || q != q) return SG_NAN;
  const real count = sg_last_count(q);
  if (q < SG_R(0.0) || count >= d.trials) return sg_step(q >= SG_R(0.0), lower, log_p);
  if (d.first == d.last) return sg_step(d.prob == SG_R(0.0), lower, log_p);
  return sg_tail_value(sg_binom_tail(count, d), lower, log_p);
}

SG_FN real sg_qbinom_at(real p, sg_binom d, int lower, int log_p) {
  // Here stats rounds any size.
  if (!(d.trials >= SG_R(0.0) && d.trials < SG_INF && sg_is_probability(d.prob, 0))) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p)) {
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), d.trials);
  }
  if (d.first == d.last) return d.first;
  const real steps = sg_walk_steps(d.walk, p, lower, log_p);
  if (steps >= SG_R(0.0)) return steps;
  sg_search s =
      sg_search_start(p, lower, log_p, SG_R(0.0), d.trials, d.trials * d.prob, d.sd, d.skewness);
  while (!s.done) {
    const sg_tail tail = sg_binom_tail(s.count, d);
    s = sg_search_next(s, tail, tail.slope / ((d.trials - s.count) * d.prob),
                       tail.slope / ((s.count + SG_R(1.0)) * (SG_R(1.0) - d.prob)));
  }
  return s.count;
}

SG_FN real sg_dbinom(real x, real size, real prob, int give_log) {
  return sg_dbinom_at(x, sg_binom_prepare(size, prob), give_log);
}

SG_FN real sg_pbinom(real q, real size, real prob, int lower, int log_p) {
  return sg_pbinom_at(q, sg_binom_prepare(size, prob), lower, log_p);
}

SG_FN real sg_qbinom(real p, real size, real prob, int lower, int log_p) {
  return sg_qbinom_at(p, sg_binom_prepare(size, prob), lower, log_p);
}
