// Random numbers from the noncentral families: those of a member that a Poisson number picks.

SG_FN real sg_draw_member(sg_rng* rng, real ncp) {
  if (ncp == SG_R(0.0)) return SG_R(0.0);
  return sg_is_finite_size(ncp) ? sg_rpois(rng, SG_R(0.5) * ncp) : SG_NAN;
}

SG_FN real sg_rchisq_ncp(sg_rng* rng, real df, real ncp) {
  const real k = sg_draw_member(rng, ncp);
  return sg_rchisq(rng, df >= SG_R(0.0) ? fma(SG_R(2.0), k, df) : SG_NAN);
}

SG_FN real sg_rbeta_ncp(sg_rng* rng, real shape1, real shape2, real ncp) {
  const real k = sg_draw_member(rng, ncp);
  return sg_rbeta(rng, shape1 >= SG_R(0.0) ? shape1 + k : SG_NAN, shape2);
}

SG_FN real sg_rf_ncp(sg_rng* rng, real df1, real df2, real ncp) {
  const real more = SG_R(2.0) * sg_draw_member(rng, ncp);
  return sg_rf(rng, df1 > SG_R(0.0) ? df1 + more : SG_NAN, df2) * (SG_R(1.0) + more / df1);
}

SG_FN real sg_rt_ncp(sg_rng* rng, real df, real ncp) {
  if (!(df > SG_R(0.0))) return SG_NAN;
  const real z = sg_next_normal(rng) + ncp;
  const sg_gamma_draw square = sg_draw_mean_square(rng, df);
  return sg_boosted(z / sqrt(square.value), SG_R(-0.5) * square.log_boost);
}

SG_FN real sg_rchisq_ncp_at(sg_rng* rng, sg_chisq_ncp d) { return sg_rchisq_ncp(rng, d.df, d.ncp); }

SG_FN real sg_rbeta_ncp_at(sg_rng* rng, sg_beta_ncp d) {
  return sg_rbeta_ncp(rng, d.shape1, d.shape2, d.ncp);
}

SG_FN real sg_rf_ncp_at(sg_rng* rng, sg_f_ncp d) { return sg_rf_ncp(rng, d.df1, d.df2, d.ncp); }

SG_FN real sg_rt_ncp_at(sg_rng* rng, sg_t_ncp d) { return sg_rt_ncp(rng, d.df, d.ncp); }
