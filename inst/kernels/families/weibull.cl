// The Weibull distribution. The hazard (x / scale)^shape is reached through its logarithm in two
// parts, so that no power underflows on the way.

typedef struct {
  real shape;  // both NaN unless both are positive
  real scale;
  sg_factor shape_factor;  // the same two again
  sg_factor scale_factor;
  real inverse_shape;  // finite, so that a hazard of 1 gives the scale
  sg_pair log_shape;   // from sg_log_apart()
  sg_pair log_scale;
  int is_point;  // a scale of 0, which only rweibull takes
} sg_weibull;

SG_FN sg_weibull sg_weibull_prepare(real shape, real scale) {
  const int is_valid = (shape > SG_R(0.0)) & (scale > SG_R(0.0));
  sg_weibull d;
  d.shape = is_valid ? shape : SG_NAN;
  d.scale = is_valid ? scale : SG_NAN;
  d.shape_factor = sg_factor_of(d.shape);
  d.scale_factor = sg_factor_of(d.scale);
  d.inverse_shape = sg_min(SG_R(1.0) / d.shape, SG_MAX);
  d.log_shape = sg_log_apart(shape);
  d.log_scale = sg_log_pair(scale);
  d.is_point = scale == SG_R(0.0);
  return d;
}

SG_FN sg_pair sg_weibull_log_hazard(sg_pair log_x, sg_weibull d) {
  const sg_pair difference = sg_pair_add(log_x, sg_pair_negate(d.log_scale));
  const sg_pair log_ratio =
      sg_make_pair(sg_pair_value(difference), sg_fast_two_sum(difference.hi, difference.lo).lo);
  // 1^Inf is 1.
  return sg_pair_times(log_ratio, log_ratio.hi == SG_R(0.0) ? sg_min(d.shape, SG_MAX) : d.shape);
}

SG_FN real sg_dweibull_at(real x, sg_weibull d, int give_log) {
  const sg_pair log_x = sg_log_pair(x);
  const sg_pair log_hazard = sg_weibull_log_hazard(log_x, d);
  const real hazard = sg_exp_sum(log_hazard.hi, log_hazard.lo);
  const sg_pair exponent = sg_pair_plus(sg_pair_add(log_hazard, sg_pair_negate(log_x)), -hazard);
  real density = give_log ? sg_plus_logarithm(exponent, d.log_shape)
                          : sg_exp_by(exponent.hi, exponent.lo, d.shape_factor);
  const real zero = sg_zero(give_log);
  density = sg_select(hazard == SG_INF, zero, density);
  // At 0 the density is the limit of shape / scale * (x / scale)^(shape - 1).
  const real at_one = give_log ? -d.log_scale.hi : SG_R(1.0) / d.scale;
  real at_zero = sg_select(d.shape < SG_R(1.0), SG_INF, zero);
  at_zero = sg_select(d.shape == SG_R(1.0), at_one, at_zero);
  density = sg_select((d.scale == SG_INF) & (d.shape < SG_R(1.0)), SG_NAN, density);
  density = sg_select(x == SG_R(0.0), at_zero, density);
  density = sg_select(d.shape == SG_INF, sg_select(x == d.scale, SG_INF, SG_NAN), density);
  density = sg_select((x < SG_R(0.0)) | (x == SG_INF), zero, density);
  return density + sg_nan_if_either(d.shape, d.shape);
}

SG_FN real sg_pweibull_at(real q, sg_weibull d, int lower, int log_p) {
  const sg_pair log_hazard = sg_weibull_log_hazard(sg_log_pair(q), d);
  const sg_pair hazard = sg_make_pair(sg_exp_sum(log_hazard.hi, log_hazard.lo), SG_R(0.0));
  const real p = sg_from_hazard(hazard, sg_pair_value(log_hazard), lower, log_p);
  return q <= SG_R(0.0) ? sg_left_of_support(lower, log_p) + sg_nan_if_either(d.shape, d.shape) : p;
}

// scale * hazard^(1 / shape).
SG_FN real sg_weibull_from_hazard(sg_pair log_hazard, sg_weibull d) {
  const real hi = log_hazard.hi * d.inverse_shape;
  const real lo =
      (fma(-hi, sg_min(d.shape, SG_MAX), log_hazard.hi) + log_hazard.lo) * d.inverse_shape;
  return sg_exp_by(hi, lo, d.scale_factor);
}

SG_FN real sg_qweibull_at(real p, sg_weibull d, int lower, int log_p) {
  sg_pair log_hazard = sg_log_pair(-sg_to_log_tail(p, !lower, log_p));
  // Here the hazard equals the lower tail to the last place, and may underflow.
  if (lower && log_p && p < SG_R(-40.0)) log_hazard = sg_make_pair(p, SG_R(0.0));
  const real left = sg_nan_if_either(d.shape, d.shape);
  return sg_quantile_edges(sg_weibull_from_hazard(log_hazard, d), p, lower, log_p, left,
                           left + SG_INF);
}

SG_FN real sg_dweibull(real x, real shape, real scale, int give_log) {
  return sg_dweibull_at(x, sg_weibull_prepare(shape, scale), give_log);
}

SG_FN real sg_pweibull(real q, real shape, real scale, int lower, int log_p) {
  return sg_pweibull_at(q, sg_weibull_prepare(shape, scale), lower, log_p);
}

SG_FN real sg_qweibull(real p, real shape, real scale, int lower, int log_p) {
  return sg_qweibull_at(p, sg_weibull_prepare(shape, scale), lower, log_p);
}
