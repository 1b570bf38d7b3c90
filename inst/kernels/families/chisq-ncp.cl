// The noncentral chi-squared distribution. With df = 0 it has an atom at 0.

typedef struct {
  real df;
  real ncp;
  int is_valid;
  sg_mixture mixture;
} sg_chisq_ncp;

SG_FN int sg_is_finite_size(real x) { return (x >= SG_R(0.0)) & (x <= SG_MAX); }

SG_FN sg_chisq_ncp sg_chisq_ncp_prepare(real df, real ncp) {
  sg_chisq_ncp d;
  d.df = df;
  d.ncp = ncp;
  d.is_valid = sg_is_finite_size(df) & sg_is_finite_size(ncp);
  d.mixture = sg_mixture_of(0, SG_R(0.5) * df, SG_R(1.0), SG_R(0.0), sg_wide_half(ncp));
  return d;
}

SG_COLD_FN real sg_dchisq_central(real x, real df, int give_log) {
  return sg_dchisq(x, df, give_log);
}

SG_COLD_FN real sg_pchisq_central(real q, real df, int lower, int log_p) {
  return sg_pchisq(q, df, lower, log_p);
}

SG_COLD_FN real sg_qchisq_central(real p, real df, int lower, int log_p) {
  return sg_qchisq(p, df, lower, log_p);
}

// At 0, where only member 0 counts. With a first shape of 1 its density there is `plain`.
SG_FN real sg_mixture_at_zero(real shape, real ncp, real plain, int give_log) {
  const real log_density = sg_log(plain) - SG_R(0.5) * ncp;
  const real density = sg_exp_times(SG_R(-0.5) * ncp, SG_R(0.0), plain);
  return sg_density_at_end(shape, give_log ? log_density : density, give_log);
}

SG_FN real sg_dchisq_ncp_at(real x, sg_chisq_ncp d, int give_log) {
  if (d.ncp == SG_R(0.0)) return sg_dchisq_central(x, d.df, give_log);
  if (!d.is_valid) return SG_NAN;
  if (x == SG_R(0.0)) return sg_mixture_at_zero(SG_R(0.5) * d.df, d.ncp, SG_R(0.5), give_log);
  if (!sg_is_positive_finite(x)) return sg_zero_unless_nan(x, give_log);
  // With df = 0, member 0 is the atom.
  sg_mixture m = d.mixture;
  if (d.df == SG_R(0.0)) m = sg_mixture_of(0, SG_R(1.0), SG_R(1.0), SG_R(1.0), m.mean.wide);
  const sg_tail mass = sg_mixture_sum(m, sg_gamma_mixture_point(sg_wide_half(x)), SG_DENSITY);
  return sg_density_of_mass(mass, sg_log_positive(x), give_log);
}

SG_FN real sg_pchisq_ncp_at(real q, sg_chisq_ncp d, int lower, int log_p) {
  if (d.ncp == SG_R(0.0)) return sg_pchisq_central(q, d.df, lower, log_p);
  if (!d.is_valid || q != q) return SG_NAN;
  if (q == SG_R(0.0) && d.df == SG_R(0.0))
    return sg_from_log_tail(SG_R(-0.5) * d.ncp, lower, log_p);
  if (!sg_is_positive_finite(q)) return sg_step(q > SG_R(0.0), lower, log_p);
  return sg_tail_value(sg_mixture_tail(d.mixture, sg_gamma_mixture_point(sg_wide_half(q))), lower,
                       log_p);
}

// log(z), or the logit, at which a mixture's tail meets `target`. The first guess takes the mixture
// for one variable with its mean and variance (Patnaik 1949).
SG_FN sg_wide sg_mixture_root(sg_mixture m, sg_target target) {
  const real middle = m.a + m.mean.plain.hi;
  const real spread = sqrt(middle + m.mean.plain.hi) / middle;
  const real z = sg_target_deviate(target);
  const real power = fma(spread, z - spread / SG_R(3.0), SG_R(3.0)) / SG_R(3.0);
  const real chisq = SG_R(3.0) * sg_log(sg_max(power, SG_R(0.1)));
  const real beta = z * sqrt(fma(spread, spread, SG_R(1.0) / m.b)) - sg_log(m.b);
  // Chernoff's bound keeps a gamma mixture's search from leaping off a flat tail.
  const real most =
      sg_log(SG_R(2.0) + SG_R(0.5) * middle - target.upper.hi * SG_R(0.5)) + SG_R(2.0);
  const real guess =
      m.is_beta ? sg_log(middle) + beta : sg_min(sg_log(middle) + chisq, most - SG_R(1.0));
  sg_secant s = sg_secant_start(guess);
  if (!m.is_beta) s.solver.above = most - guess;
  while (!s.solver.done) {
    const sg_wide at = s.solver.point;
    const sg_beta_point point = m.is_beta ? sg_beta_point_of_odds(at) : sg_gamma_mixture_point(at);
    s = sg_secant_next(s, target, sg_mixture_tail(m, point));
  }
  return sg_secant_root(s);
}

SG_FN real sg_qchisq_ncp_at(real p, sg_chisq_ncp d, int lower, int log_p) {
  if (d.ncp == SG_R(0.0)) return sg_qchisq_central(p, d.df, lower, log_p);
  if (!d.is_valid) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_INF);
  const sg_target target = sg_target_of(p, lower, log_p);
  if (d.df == SG_R(0.0) && sg_pair_value(target.lower) <= SG_R(-0.5) * d.ncp) return SG_R(0.0);
  return sg_wide_value(sg_wide_times(sg_mixture_root(d.mixture, target), SG_R(2.0)));
}

SG_FN real sg_dchisq_ncp(real x, real df, real ncp, int give_log) {
  return sg_dchisq_ncp_at(x, sg_chisq_ncp_prepare(df, ncp), give_log);
}

SG_FN real sg_pchisq_ncp(real q, real df, real ncp, int lower, int log_p) {
  return sg_pchisq_ncp_at(q, sg_chisq_ncp_prepare(df, ncp), lower, log_p);
}

SG_FN real sg_qchisq_ncp(real p, real df, real ncp, int lower, int log_p) {
  return sg_qchisq_ncp_at(p, sg_chisq_ncp_prepare(df, ncp), lower, log_p);
}
