// The logistic distribution. All is written in exp(-|z|), which cannot overflow.

typedef struct {
  real location;
  real scale;         // NaN if negative
  real signed_scale;  // stats' rlogis takes a negative one
  real log_scale;
  sg_scaling scaling;  // gives NaN unless the scale is positive
  real missing;        // NaN if a parameter is, else 0
} sg_logis;

SG_FN sg_logis sg_logis_prepare(real location, real scale) {
  sg_logis d;
  d.location = location;
  d.scale = scale < SG_R(0.0) ? SG_NAN : scale;
  d.signed_scale = scale;
  d.log_scale = sg_log(scale);
  d.scaling = sg_scaling_prepare(scale > SG_R(0.0) ? scale : SG_NAN);
  d.missing = sg_nan_if_either(location, scale);
  return d;
}

// -|z|.
SG_FN sg_pair sg_logis_exponent(sg_pair z) {
  return sg_make_pair(-fabs(z.hi), z.hi < SG_R(0.0) ? z.lo : -z.lo);
}

SG_FN real sg_dlogis_at(real x, sg_logis d, int give_log) {
  const sg_pair exponent = sg_logis_exponent(sg_standardise(x, d.location, d.scaling));
  if (give_log) {
    const real log_sum = sg_log1p(sg_exp_sum(exponent.hi, exponent.lo));
    return fma(SG_R(-2.0), log_sum, sg_pair_value(exponent)) - d.log_scale;
  }
  // Beside 1 tiny odds are lost, so they need none of an exponential's care for underflow.
  const real rounded = fma(exponent.hi, SG_LOG2E, SG_ROUNDER);
  const real fraction = sg_exp_fraction(exponent.hi, exponent.lo, rounded - SG_ROUNDER);
  const real odds =
      sg_select(exponent.hi > -SG_EXP_RANGE, fraction * sg_power_of_two(rounded), SG_R(0.0));
  return sg_unscaled_exp(exponent, SG_R(1.0) / fma(odds, SG_R(2.0) + odds, SG_R(1.0)), d.scaling);
}

SG_FN real sg_plogis_at(real q, sg_logis d, int lower, int log_p) {
  const sg_pair z = sg_standardise(q, d.location, d.scaling);
  const sg_pair exponent = sg_logis_exponent(z);
  const real odds = sg_exp_sum(exponent.hi, exponent.lo);
  const int wants_smaller = lower ? z.hi < SG_R(0.0) : z.hi > SG_R(0.0);
  if (log_p) return (wants_smaller ? sg_pair_value(exponent) : SG_R(0.0)) - sg_log1p(odds);
  return (wants_smaller ? odds : SG_R(1.0)) / (SG_R(1.0) + odds);
}

// log(p / (1 - p)). The odds are formed in two parts, since their logarithm passes through 0.
SG_FN real sg_logit(real p) {
  const real smaller = sg_min(p, SG_R(1.0) - p);
  const sg_pair larger = sg_fast_two_sum(SG_R(1.0), -smaller);
  const real inverse = SG_R(1.0) / larger.hi;
  const real odds = smaller * inverse;
  const real residual = fma(-odds, larger.lo, fma(-odds, larger.hi, smaller));
  return copysign(sg_log_sum(odds, residual * inverse), p - SG_R(0.5));
}

// The same from log(p): the odds less 1 are (2 p - 1) / (1 - p).
SG_FN real sg_logit_of_log(real log_p) {
  const real other = -sg_expm1(log_p);
  const real excess = SG_R(2.0) * sg_from_half(log_p, 1) / other;
  const sg_pair odds = sg_fast_two_sum(SG_R(1.0), excess);
  const int is_central = fabs(excess - SG_R(0.2)) < SG_R(0.8);
  const real logarithm = sg_log_sum(is_central ? odds.hi : other, is_central ? odds.lo : SG_R(0.0));
  return is_central ? logarithm : log_p - logarithm;
}

SG_FN real sg_qlogis_at(real p, sg_logis d, int lower, int log_p) {
  const real z = log_p ? sg_logit_of_log(p) : sg_logit(p);
  const real quantile = sg_locate(lower ? z : -z, d.location, d.scale);
  return sg_quantile_edges(quantile, p, lower, log_p, d.missing - SG_INF, d.missing + SG_INF);
}

SG_FN real sg_dlogis(real x, real location, real scale, int give_log) {
  return sg_dlogis_at(x, sg_logis_prepare(location, scale), give_log);
}

SG_FN real sg_plogis(real q, real location, real scale, int lower, int log_p) {
  return sg_plogis_at(q, sg_logis_prepare(location, scale), lower, log_p);
}

SG_FN real sg_qlogis(real p, real location, real scale, int lower, int log_p) {
  return sg_qlogis_at(p, sg_logis_prepare(location, scale), lower, log_p);
}
