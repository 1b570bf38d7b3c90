// The chi-squared distribution: a gamma distribution with shape df / 2 and scale 2.

typedef struct {
  real df;
  sg_gamma gamma;
} sg_chisq;

SG_FN sg_chisq sg_chisq_prepare(real df) {
  sg_chisq d;
  d.df = df;
  // Halving would round a subnormal df. Left whole, it is a shape that has been lifted once.
  const real lift = sg_select(df < SG_TINY, SG_R(1.0), SG_R(0.0));
  d.gamma = sg_gamma_prepare(fma(SG_R(0.5), lift, SG_R(0.5)) * df, SG_R(2.0));
  d.gamma.lift += lift;
  const sg_pair dropped = sg_fast_two_sum(d.gamma.log_constant.hi, -SG_LN2 * lift);
  d.gamma.log_constant.hi = dropped.hi;
  d.gamma.log_constant.lo += dropped.lo;
  return d;
}

SG_FN real sg_dchisq_at(real x, sg_chisq d, int give_log) {
  return sg_dgamma_at(x, d.gamma, give_log);
}

SG_FN real sg_pchisq_at(real q, sg_chisq d, int lower, int log_p) {
  return sg_pgamma_at(q, d.gamma, lower, log_p);
}

SG_FN real sg_qchisq_at(real p, sg_chisq d, int lower, int log_p) {
  return sg_qgamma_at(p, d.gamma, lower, log_p);
}

SG_FN real sg_dchisq(real x, real df, int give_log) {
  return sg_dchisq_at(x, sg_chisq_prepare(df), give_log);
}

SG_FN real sg_pchisq(real q, real df, int lower, int log_p) {
  return sg_pchisq_at(q, sg_chisq_prepare(df), lower, log_p);
}

SG_FN real sg_qchisq(real p, real df, int lower, int log_p) {
  return sg_qchisq_at(p, sg_chisq_prepare(df), lower, log_p);
}
