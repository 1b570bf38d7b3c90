// The noncentral F distribution. x df1 / df2 is the odds of a noncentral beta variable; with an
// infinite df2, x df1 is a noncentral chi-squared one. An infinite df1 leaves nothing of ncp.

typedef struct {
  real df1;
  real df2;
  real ncp;
  int is_valid;
  int is_central;
  sg_wide ratio;  // of the mixture's variable to x
  sg_mixture mixture;
} sg_f_ncp;

SG_FN sg_f_ncp sg_f_ncp_prepare(real df1, real df2, real ncp) {
  const int is_beta = df2 < SG_INF;
  sg_f_ncp d;
  d.df1 = df1;
  d.df2 = df2;
  d.ncp = ncp;
  d.is_valid = (df1 > SG_R(0.0)) & (df2 > SG_R(0.0)) & sg_is_finite_size(ncp);
  d.is_central = (ncp == SG_R(0.0)) | (d.is_valid & (df1 == SG_INF));
  d.ratio = sg_wide_divide(sg_widen(df1), sg_widen(is_beta ? df2 : SG_R(2.0)));
  d.mixture =
      sg_mixture_of(is_beta, SG_R(0.5) * df1, SG_R(0.5) * df2, SG_R(0.0), sg_wide_half(ncp));
  return d;
}

SG_COLD_FN real sg_df_central(real x, real df1, real df2, int give_log) {
  return sg_df(x, df1, df2, give_log);
}

SG_COLD_FN real sg_pf_central(real q, real df1, real df2, int lower, int log_p) {
  return sg_pf(q, df1, df2, lower, log_p);
}

SG_COLD_FN real sg_qf_central(real p, real df1, real df2, int lower, int log_p) {
  return sg_qf(p, df1, df2, lower, log_p);
}

SG_FN sg_beta_point sg_f_ncp_point(real x, sg_f_ncp d) {
  const sg_wide at = sg_wide_times(d.ratio, x);
  return d.mixture.is_beta ? sg_beta_point_of_odds(at) : sg_gamma_mixture_point(at);
}

SG_FN real sg_df_ncp_at(real x, sg_f_ncp d, int give_log) {
  if (d.is_central) return sg_df_central(x, d.df1, d.df2, give_log);
  if (!d.is_valid) return SG_NAN;
  if (x == SG_R(0.0)) return sg_mixture_at_zero(SG_R(0.5) * d.df1, d.ncp, SG_R(1.0), give_log);
  if (!sg_is_positive_finite(x)) return sg_zero_unless_nan(x, give_log);
  const sg_tail mass = sg_mixture_sum(d.mixture, sg_f_ncp_point(x, d), SG_DENSITY);
  return sg_density_of_mass(mass, sg_log_positive(x), give_log);
}

SG_FN real sg_pf_ncp_at(real q, sg_f_ncp d, int lower, int log_p) {
  if (d.is_central) return sg_pf_central(q, d.df1, d.df2, lower, log_p);
  if (!d.is_valid || q != q) return SG_NAN;
  if (!sg_is_positive_finite(q)) return sg_step(q > SG_R(0.0), lower, log_p);
  return sg_tail_value(sg_mixture_tail(d.mixture, sg_f_ncp_point(q, d)), lower, log_p);
}

SG_FN real sg_qf_ncp_at(real p, sg_f_ncp d, int lower, int log_p) {
  if (d.is_central) return sg_qf_central(p, d.df1, d.df2, lower, log_p);
  if (!d.is_valid) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_INF);
  const sg_wide at = sg_mixture_root(d.mixture, sg_target_of(p, lower, log_p));
  return sg_wide_value(sg_wide_divide(at, d.ratio));
}

SG_FN real sg_df_ncp(real x, real df1, real df2, real ncp, int give_log) {
  return sg_df_ncp_at(x, sg_f_ncp_prepare(df1, df2, ncp), give_log);
}

SG_FN real sg_pf_ncp(real q, real df1, real df2, real ncp, int lower, int log_p) {
  return sg_pf_ncp_at(q, sg_f_ncp_prepare(df1, df2, ncp), lower, log_p);
}

SG_FN real sg_qf_ncp(real p, real df1, real df2, real ncp, int lower, int log_p) {
  return sg_qf_ncp_at(p, sg_f_ncp_prepare(df1, df2, ncp), lower, log_p);
}
