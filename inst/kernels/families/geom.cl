// The geometric distribution: the number of failures before the first success.

typedef struct {
  real prob;
  int is_valid;
  real last;  // the end of the support
  sg_pair log_success;
  sg_pair log_failure;
  sg_wide inverse_rate;  // -1 / log_failure
} sg_geom;

SG_FN sg_geom sg_geom_prepare(real prob) {
  sg_geom d;
  d.prob = prob;
  d.is_valid = (prob > SG_R(0.0)) & (prob <= SG_R(1.0));
  d.last = prob == SG_R(1.0) ? SG_R(0.0) : SG_INF;
  d.log_success = sg_log_positive(prob);
  d.log_failure = sg_pair_choose(prob == SG_R(1.0), sg_pair_of(-SG_INF), sg_log_failure(prob));
  d.inverse_rate = sg_wide_inverse(sg_widen_pair(sg_pair_negate(d.log_failure)));
  return d;
}

SG_FN real sg_dgeom_at(real x, sg_geom d, int give_log) {
  const real count = rint(x);
  const sg_pair exponent = sg_pair_add(sg_pair_times(d.log_failure, count), d.log_success);
  real density = sg_density_from_log(exponent, give_log);
  if (count == SG_R(0.0)) density = give_log ? d.log_success.hi : d.prob;
  density = sg_is_natural(x) ? density : sg_zero(give_log);
  return (d.is_valid & (x == x)) ? density : SG_NAN;
}

SG_FN real sg_pgeom_at(real q, sg_geom d, int lower, int log_p) {
  const sg_pair exponent = sg_pair_times(d.log_failure, sg_last_count(q) + SG_R(1.0));
  const real log_upper = sg_pair_value(exponent);
  const real upper = sg_exp_sum(exponent.hi, exponent.lo);
  real result = log_p ? log_upper : upper;
  if (lower) {
    const sg_pair rest = sg_pair_choose(log_upper > -SG_LN2, sg_pair_of(-sg_expm1(log_upper)),
                                        sg_fast_two_sum(SG_R(1.0), -upper));
    result = rest.hi;
    if (log_p) result = upper < SG_R(0.25) * SG_EPSILON ? -upper : sg_log_sum(rest.hi, rest.lo);
  }
  return sg_choose(q < SG_R(0.0), sg_step(0, lower, log_p), result) + sg_nan_unless(d.is_valid);
}

SG_FN real sg_qgeom_at(real p, sg_geom d, int lower, int log_p) {
  // The answer is one less than the number of trials at which the upper tail falls to its target.
  const sg_pair log_upper = sg_target_of(p, lower, log_p).upper;
  const sg_pair trials =
      sg_narrow(sg_wide_multiply(sg_widen_pair(sg_pair_negate(log_upper)), d.inverse_rate));
  const real nearest = rint(trials.hi);
  const real beyond = (trials.hi - nearest) + trials.lo;
  // A tie's width, as a change in the upper tail's logarithm.
  const real upper = lower ? (log_p ? -sg_expm1(p) : SG_R(1.0) - p) : (log_p ? SG_R(1.0) : p);
  const real width = sg_tie_width(p, log_p) * (lower && log_p ? SG_R(1.0) - upper : SG_R(1.0));
  const int is_past = (beyond * -d.log_failure.hi > width / upper) & (beyond > SG_R(0.0));
  real quantile = sg_max(sg_choose(is_past, nearest, nearest - SG_R(1.0)), SG_R(0.0));
  quantile = sg_min(d.last, sg_choose(log_upper.hi < SG_R(0.0), quantile, SG_R(0.0)));
  return sg_quantile_edges(quantile, p, lower, log_p, SG_R(0.0), d.last) +
         sg_nan_unless(d.is_valid);
}

SG_FN real sg_dgeom(real x, real prob, int give_log) {
  return sg_dgeom_at(x, sg_geom_prepare(prob), give_log);
}

SG_FN real sg_pgeom(real q, real prob, int lower, int log_p) {
  return sg_pgeom_at(q, sg_geom_prepare(prob), lower, log_p);
}

SG_FN real sg_qgeom(real p, real prob, int lower, int log_p) {
  return sg_qgeom_at(p, sg_geom_prepare(prob), lower, log_p);
}
