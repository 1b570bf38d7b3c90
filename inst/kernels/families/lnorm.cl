// The log-normal distribution. log(x) is carried in two parts, since meanlog may cancel most of it.

typedef struct {
  sg_norm normal;
  sg_pair log_peak;  // the normal's, as sg_log_apart() gives it
} sg_lnorm;

SG_FN sg_lnorm sg_lnorm_prepare(real meanlog, real sdlog) {
  sg_lnorm d;
  d.normal = sg_norm_prepare(meanlog, sdlog);
  const sg_pair log_sd = sg_log_apart(sdlog);
  d.log_peak = sg_make_pair(-log_sd.hi, -SG_LN_SQRT_2PI - log_sd.lo);
  return d;
}

// log(x) - meanlog.
SG_FN sg_pair sg_lnorm_offset(sg_pair log_x, sg_lnorm d) {
  const sg_pair offset = sg_pair_plus(log_x, -d.normal.mean);
  const sg_pair tidy = sg_fast_two_sum(offset.hi, offset.lo);
  // With sdlog = 0, the point mass stands where the rounded logarithm equals meanlog.
  const int is_plain = !sg_is_finite(offset.hi) | (d.normal.sd == SG_R(0.0));
  return sg_make_pair(is_plain ? offset.hi : tidy.hi, tidy.lo);
}

SG_FN real sg_dlnorm_at(real x, sg_lnorm d, int give_log) {
  const sg_norm normal = d.normal;
  const sg_pair log_x = sg_log_pair(x);
  const sg_pair z = sg_unscale(sg_lnorm_offset(log_x, d), normal.scaling);
  const sg_pair exponent = sg_pair_add(sg_norm_exponent(z), sg_pair_negate(log_x));
  real density = give_log ? sg_plus_logarithm(exponent, d.log_peak)
                          : sg_unscaled_exp(exponent, SG_INV_SQRT_2PI, normal.scaling);
  const real zero = sg_zero(give_log) + sg_nan_if_either(normal.mean, normal.sd);
  density = sg_select(x <= SG_R(0.0), zero, density);
  const real point = sg_select(log_x.hi == normal.mean, SG_INF, zero + sg_nan_if_either(x, x));
  density = sg_select(normal.sd == SG_R(0.0), point, density);
  return sg_select((x == SG_INF) & (normal.mean == SG_INF), SG_NAN, density);
}

SG_FN real sg_plnorm_at(real q, sg_lnorm d, int lower, int log_p) {
  const sg_pair offset = sg_lnorm_offset(sg_log_pair(q), d);
  const sg_pair z = sg_unscale(offset, d.normal.scaling);
  const real p = sg_pnorm_offset(offset, z, d.normal, lower, log_p);
  const real left = sg_left_of_support(lower, log_p) + sg_nan_if_either(d.normal.mean, d.normal.sd);
  return q <= SG_R(0.0) ? left : p;
}

// exp(meanlog + sdlog z).
SG_FN real sg_lnorm_from_standard(real z, sg_lnorm d) {
  const sg_pair exponent = sg_pair_plus(sg_two_product(d.normal.sd, z), d.normal.mean);
  const sg_pair tidy = sg_fast_two_sum(exponent.hi, exponent.lo);
  // The product may overflow where the sum does not.
  const real rough = sg_locate(z, d.normal.mean, d.normal.sd);
  return sg_exp_sum(sg_select(sg_is_finite(tidy.hi), tidy.hi, rough), tidy.lo);
}

SG_FN real sg_qlnorm_at(real p, sg_lnorm d, int lower, int log_p) {
  const real quantile = sg_lnorm_from_standard(sg_standard_qnorm(p, lower, log_p), d);
  return sg_quantile_edges(quantile, p, lower, log_p, d.normal.missing, d.normal.missing + SG_INF);
}

SG_FN real sg_dlnorm(real x, real meanlog, real sdlog, int give_log) {
  return sg_dlnorm_at(x, sg_lnorm_prepare(meanlog, sdlog), give_log);
}

SG_FN real sg_plnorm(real q, real meanlog, real sdlog, int lower, int log_p) {
  return sg_plnorm_at(q, sg_lnorm_prepare(meanlog, sdlog), lower, log_p);
}

SG_FN real sg_qlnorm(real p, real meanlog, real sdlog, int lower, int log_p) {
  return sg_qlnorm_at(p, sg_lnorm_prepare(meanlog, sdlog), lower, log_p);
}
