// The exponential distribution, by its scale. The type is not called sg_exp, as that is the
// exponential function.

typedef struct {
  real scale;        // NaN if negative
  sg_factor factor;  // the scale again
  real log_scale;
  sg_scaling scaling;
} sg_exponential;

SG_FN sg_exponential sg_exp_prepare(real scale) {
  sg_exponential d;
  d.scale = scale < SG_R(0.0) ? SG_NAN : scale;
  d.factor = sg_factor_of(d.scale);
  d.log_scale = sg_log(scale);
  d.scaling = sg_scaling_from(scale, SG_R(1.0) / SG_MIN);
  return d;
}

SG_FN real sg_dexp_at(real x, sg_exponential d, int give_log) {
  const sg_pair exponent = sg_unscale(sg_make_pair(-x, SG_R(0.0)), d.scaling);
  real density = give_log ? sg_pair_value(exponent) - d.log_scale
                          : sg_unscaled_exp(exponent, SG_R(1.0), d.scaling);
  density = sg_select(x < SG_R(0.0), sg_zero(give_log), density);
  return sg_select(d.scale > SG_R(0.0), density, SG_NAN);
}

SG_FN real sg_pexp_at(real q, sg_exponential d, int lower, int log_p) {
  const sg_pair hazard = sg_unscale(sg_make_pair(q, SG_R(0.0)), d.scaling);
  const real p = sg_from_hazard(hazard, sg_log(q) - d.log_scale, lower, log_p);
  return q <= SG_R(0.0) ? sg_left_of_support(lower, log_p) + sg_nan_if_either(d.scale, d.scale) : p;
}

SG_FN real sg_qexp_at(real p, sg_exponential d, int lower, int log_p) {
  real quantile = d.scale * (SG_R(0.0) - sg_to_log_tail(p, !lower, log_p));
  // The hazard, exp(p) here, may underflow where the quantile does not.
  if (lower && log_p && p < -SG_EXP_RANGE) quantile = sg_exp_by(p, SG_R(0.0), d.factor);
  const real left = sg_nan_if_either(d.scale, d.scale);
  return sg_quantile_edges(quantile, p, lower, log_p, left, d.scale * SG_INF);
}

SG_FN real sg_dexp(real x, real scale, int give_log) {
  return sg_dexp_at(x, sg_exp_prepare(scale), give_log);
}

SG_FN real sg_pexp(real q, real scale, int lower, int log_p) {
  return sg_pexp_at(q, sg_exp_prepare(scale), lower, log_p);
}

SG_FN real sg_qexp(real p, real scale, int lower, int log_p) {
  return sg_qexp_at(p, sg_exp_prepare(scale), lower, log_p);
}
