// The noncentral beta distribution.

typedef struct {
  real shape1;
  real shape2;
  real ncp;
  int is_valid;
  sg_mixture mixture;
} sg_beta_ncp;

SG_FN sg_beta_ncp sg_beta_ncp_prepare(real shape1, real shape2, real ncp) {
  sg_beta_ncp d;
  d.shape1 = shape1;
  d.shape2 = shape2;
  d.ncp = ncp;
  d.is_valid =
      sg_is_positive_finite(shape1) & sg_is_positive_finite(shape2) & sg_is_finite_size(ncp);
  d.mixture = sg_mixture_of(1, shape1, shape2, SG_R(0.0), sg_wide_half(ncp));
  return d;
}

SG_COLD_FN real sg_dbeta_central(real x, real a, real b, int give_log) {
  return sg_dbeta(x, a, b, give_log);
}

SG_COLD_FN real sg_pbeta_central(real q, real a, real b, int lower, int log_p) {
  return sg_pbeta(q, a, b, lower, log_p);
}

SG_COLD_FN real sg_qbeta_central(real p, real a, real b, int lower, int log_p) {
  return sg_qbeta(p, a, b, lower, log_p);
}

SG_FN real sg_dbeta_ncp_at(real x, sg_beta_ncp d, int give_log) {
  if (d.ncp == SG_R(0.0)) return sg_dbeta_central(x, d.shape1, d.shape2, give_log);
  if (!d.is_valid) return SG_NAN;
  if (x == SG_R(0.0)) return sg_mixture_at_zero(d.shape1, d.ncp, d.shape2, give_log);
  if (x == SG_R(1.0)) {
    const real mean_shape = fma(SG_R(0.5), d.ncp, d.shape1);
    return sg_density_at_end(d.shape2, give_log ? sg_log(mean_shape) : mean_shape, give_log);
  }
  if (!(x > SG_R(0.0) && x < SG_R(1.0))) return sg_zero_unless_nan(x, give_log);
  return sg_density_of_mass(sg_mixture_sum(d.mixture, sg_beta_point_of(x), SG_DENSITY),
                            sg_pair_add(sg_log_positive(x), sg_log_complement(x)), give_log);
}

SG_FN real sg_pbeta_ncp_at(real q, sg_beta_ncp d, int lower, int log_p) {
  if (d.ncp == SG_R(0.0)) return sg_pbeta_central(q, d.shape1, d.shape2, lower, log_p);
  if (!d.is_valid || q != q) return SG_NAN;
  if (q <= SG_R(0.0) || q >= SG_R(1.0)) return sg_step(q > SG_R(0.0), lower, log_p);
  return sg_tail_value(sg_mixture_tail(d.mixture, sg_beta_point_of(q)), lower, log_p);
}

SG_FN real sg_qbeta_ncp_at(real p, sg_beta_ncp d, int lower, int log_p) {
  if (d.ncp == SG_R(0.0)) return sg_qbeta_central(p, d.shape1, d.shape2, lower, log_p);
  if (!d.is_valid) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_R(1.0));
  const sg_wide odds = sg_mixture_root(d.mixture, sg_target_of(p, lower, log_p));
  return sg_wide_value(sg_beta_point_of_odds(odds).x);
}

SG_FN real sg_dbeta_ncp(real x, real shape1, real shape2, real ncp, int give_log) {
  return sg_dbeta_ncp_at(x, sg_beta_ncp_prepare(shape1, shape2, ncp), give_log);
}

SG_FN real sg_pbeta_ncp(real q, real shape1, real shape2, real ncp, int lower, int log_p) {
  return sg_pbeta_ncp_at(q, sg_beta_ncp_prepare(shape1, shape2, ncp), lower, log_p);
}

SG_FN real sg_qbeta_ncp(real p, real shape1, real shape2, real ncp, int lower, int log_p) {
  return sg_qbeta_ncp_at(p, sg_beta_ncp_prepare(shape1, shape2, ncp), lower, log_p);
}
