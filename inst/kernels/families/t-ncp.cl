// The noncentral t distribution. Where t and ncp have one sign, it is two mixtures of beta
// variables, at whole and at half steps. Elsewhere their terms would alternate, so it is an
// integral. That is also the quicker for a tail, if it needs few nodes.

typedef struct {
  real df;
  real ncp;
  int is_valid;
  int is_smooth;  // the integral needs few nodes on the side of ncp too
  sg_gamma_shape scale;
} sg_t_ncp;

SG_FN sg_t_ncp sg_t_ncp_prepare(real df, real ncp) {
  sg_t_ncp d;
  d.df = df;
  d.ncp = ncp;
  d.is_valid = (df > SG_R(0.0)) & (ncp == ncp);
  d.is_smooth = (df >= SG_R(1.0)) & (df < SG_R(1.0) / SG_EPSILON) &
                (SG_R(0.25) * ncp * ncp <= df + SG_R(16.0));
  d.scale = sg_gamma_shape_of(sg_max(SG_R(0.5) * df, SG_TINY));
  return d;
}

// The mean of the mixtures' Poisson numbers.
SG_FN sg_wide sg_t_mixing(real ncp) {
  const sg_wide square = sg_wide_square(ncp);
  return sg_make_wide(sg_wide_fraction(square), square.exponent - SG_R(1.0));
}

// The mass on the other side of 0 from ncp.
SG_FN sg_tail sg_t_behind(real ncp) {
  const sg_pair mean = sg_mean_of(sg_t_mixing(ncp)).plain;
  return sg_make_tail(sg_pair_negate(mean), sg_mills_ratio(fabs(ncp)), SG_R(0.0), 0);
}

SG_COLD_FN real sg_dt_central(real x, real df, int give_log) { return sg_dt(x, df, give_log); }

SG_COLD_FN real sg_pt_central(real q, real df, int lower, int log_p) {
  return sg_pt(q, df, lower, log_p);
}

SG_COLD_FN real sg_qt_central(real p, real df, int lower, int log_p) {
  return sg_qt(p, df, lower, log_p);
}

// Half of both mixtures, for t > 0 on the side of ncp. The slope is with respect to log(t).
SG_COLD_FN sg_tail sg_t_mixtures(sg_wide t, real df, real ncp, int what) {
  const sg_beta_point point = sg_beta_point_of_parts(sg_wide_multiply(t, t), sg_widen(df));
  sg_tail total = sg_make_tail(sg_pair_of(-SG_INF), SG_R(1.0), SG_R(0.0), what == SG_UPPER_TAIL);
  SG_ONE_COPY for (int turn = 0; turn < 2; ++turn) {
    const real offset = turn == 0 ? SG_R(0.0) : SG_R(0.5);
    const sg_mixture m =
        sg_mixture_of(1, SG_R(0.5) + offset, SG_R(0.5) * df, offset, sg_t_mixing(ncp));
    real share;
    total = sg_tails_added(total, sg_mixture_sum(m, point, what), &share);
  }
  total.factor *= SG_R(0.5);
  total.slope *= SG_R(2.0);
  return total;
}

// For t > 0, after a reflection that leaves ncp positive if `is_near`. The lower tail has all that
// is below t.
SG_FN sg_tail sg_t_ncp_tail(sg_wide t, int is_near, sg_t_ncp d) {
  const real size = sg_min(sg_wide_value(t), SG_MAX);
  if (!is_near || d.is_smooth) return sg_t_integral(size, fabs(d.ncp), is_near, 0, d.scale);
  const int beyond = size > sg_max(fabs(d.ncp), SG_R(0.5));
  sg_tail tail = sg_empty_tail(0);
  SG_ONE_COPY for (int turn = 0; turn < 2; ++turn) {
    real share;
    tail = sg_t_mixtures(t, d.df, d.ncp, beyond ^ turn);
    if (beyond == turn) tail = sg_tails_added(tail, sg_t_behind(d.ncp), &share);
    if (!(sg_tail_mass(tail) > SG_R(0.8))) break;
  }
  return tail;
}

SG_FN real sg_dt_ncp_at(real x, sg_t_ncp d, int give_log) {
  if (!d.is_valid || x != x) return SG_NAN;
  if (d.ncp == SG_R(0.0)) return sg_dt_central(x, d.df, give_log);
  if (d.df == SG_INF) return sg_dnorm(x, d.ncp, SG_R(1.0), give_log);
  if (!sg_is_finite(x) || !sg_is_finite(d.ncp)) return sg_zero(give_log);
  if (x != SG_R(0.0) && (x > SG_R(0.0)) == (d.ncp > SG_R(0.0))) {
    sg_tail mass = sg_t_mixtures(sg_widen(fabs(x)), d.df, d.ncp, SG_DENSITY);
    mass.factor *= SG_R(2.0);
    return sg_density_of_mass(mass, sg_log_positive(fabs(x)), give_log);
  }
  const sg_tail density = sg_t_integral(fabs(x), fabs(d.ncp), 0, 1, d.scale);
  return sg_density_of_mass(density, sg_pair_of(SG_R(0.0)), give_log);
}

SG_FN real sg_pt_ncp_at(real q, sg_t_ncp d, int lower, int log_p) {
  if (!d.is_valid || q != q) return SG_NAN;
  if (d.ncp == SG_R(0.0)) return sg_pt_central(q, d.df, lower, log_p);
  if (d.df == SG_INF || q == SG_R(0.0) || !sg_is_finite(q) || !sg_is_finite(d.ncp)) {
    return sg_pt_limit(q - d.ncp, lower, log_p);
  }
  const int is_near = (q > SG_R(0.0)) == (d.ncp > SG_R(0.0));
  const sg_tail tail = sg_t_ncp_tail(sg_widen(fabs(q)), is_near, d);
  return sg_tail_value(tail, (lower != 0) == (q > SG_R(0.0)), log_p);
}

SG_FN real sg_qt_ncp_at(real p, sg_t_ncp d, int lower, int log_p) {
  if (!d.is_valid) return SG_NAN;
  if (d.ncp == SG_R(0.0)) return sg_qt_central(p, d.df, lower, log_p);
  if (!sg_is_inner_probability(p, log_p)) return sg_end_quantile(p, lower, log_p, -SG_INF, SG_INF);
  if (d.df == SG_INF || !sg_is_finite(d.ncp)) return d.ncp + sg_qt_limit(p, SG_INF, lower, log_p);
  // Reflected so that ncp is positive, and again if the quantile is negative.
  const int is_turned = d.ncp < SG_R(0.0);
  const sg_target given = sg_target_of(p, (lower != 0) != is_turned, log_p);
  const real excess = sg_target_excess(given, sg_t_behind(d.ncp));
  if (excess == SG_R(0.0)) return SG_R(0.0);
  const int is_near = excess > SG_R(0.0);
  const sg_target target = is_near ? given : sg_target_swap(given);
  // The first guess takes Z + ncp - t s for normal.
  const real z = sg_target_deviate(target);
  const real ncp = is_near ? fabs(d.ncp) : -fabs(d.ncp);
  const real mean = SG_R(1.0) / (SG_R(1.0) + SG_R(0.25) / d.df);
  const real variance = SG_R(0.5) / (d.df + SG_R(0.25));
  const real room = sg_max(fma(-variance * z, z, mean * mean), SG_R(0.2) * mean * mean);
  const real guess = fma(z, sqrt(fma(variance * ncp, ncp, room)), ncp * mean) / room;
  const real least = sg_min(SG_R(0.25) * fabs(excess) / (SG_R(4.0) + fabs(ncp)), SG_R(1.0));
  sg_secant s = sg_secant_start_in_range(sg_log(sg_max(guess, least)));
  while (!s.solver.done) s = sg_secant_next(s, target, sg_t_ncp_tail(s.solver.point, is_near, d));
  const real size = sg_wide_value(sg_secant_root(s));
  return is_near == is_turned ? -size : size;
}

SG_FN real sg_dt_ncp(real x, real df, real ncp, int give_log) {
  return sg_dt_ncp_at(x, sg_t_ncp_prepare(df, ncp), give_log);
}

SG_FN real sg_pt_ncp(real q, real df, real ncp, int lower, int log_p) {
  return sg_pt_ncp_at(q, sg_t_ncp_prepare(df, ncp), lower, log_p);
}

SG_FN real sg_qt_ncp(real p, real df, real ncp, int lower, int log_p) {
  return sg_qt_ncp_at(p, sg_t_ncp_prepare(df, ncp), lower, log_p);
}
