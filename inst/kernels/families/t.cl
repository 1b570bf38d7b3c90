// Student's t distribution. t^2 / df is the odds of a beta variable with shapes 1/2 and df / 2.

typedef struct {
  real df;
  sg_wide wide_df;
  sg_wide inverse_df;
  sg_beta_shape shapes;
  sg_beta_guide guide;
  sg_pair power;
  sg_pair log_peak;   // the log density at 0
  real normal_reach;  // up to this |x|, the density has the normal's form
} sg_t;

SG_FN sg_t sg_t_prepare(real df) {
  // Below this, both tails are 1/2 at every finite point.
  const real half_df = SG_R(0.5) * sg_max(df, SG_TINY);
  sg_t d;
  d.df = df;
  d.wide_df = sg_widen(df);
  d.inverse_df = sg_wide_inverse(d.wide_df);
  d.shapes = sg_beta_shape_of(SG_R(0.5), half_df);
  d.shapes.is_modest = 1;  // as it is already; this lets the compiler drop the other case
  d.guide = sg_beta_guide_of(d.shapes);
  d.power = sg_two_sum(-half_df, SG_R(-0.5));
  const sg_pair log_root = sg_pair_half(sg_log_positive(df));
  const sg_pair log_peak = sg_pair_choose(df < SG_TINY, sg_pair_plus(log_root, -SG_LN2),
                                          sg_pair_subtract(d.shapes.log_constant, log_root));
  d.log_peak = sg_pair_choose(df == SG_INF, sg_pair_negate(sg_log_sqrt_2pi()), log_peak);
  d.normal_reach = df > SG_BOOST ? SG_EPSILON * sqrt(df) : SG_R(0.0);
  return d;
}

// For a finite t other than 0.
SG_FN sg_wide sg_wide_square(real t) { return sg_wide_times(sg_widen(fabs(t)), fabs(t)); }

SG_FN real sg_dt_at(real x, sg_t d, int give_log) {
  const sg_wide odds = sg_wide_multiply(sg_wide_square(x), d.inverse_df);
  const sg_pair exponent =
      sg_pair_blend(fabs(x) <= d.normal_reach, sg_two_product(SG_R(-0.5) * x, x),
                    sg_pair_multiply(sg_log_wide(sg_wide_one_plus(odds)), d.power));
  const real density = sg_density_from_log(sg_pair_add(exponent, d.log_peak), give_log);
  return sg_choose(sg_is_finite(x), density, sg_zero_unless_nan(x, give_log)) +
         sg_nan_unless(d.df > SG_R(0.0));
}

SG_COLD_FN real sg_pt_limit(real q, int lower, int log_p) {
  return sg_pnorm(q, SG_R(0.0), SG_R(1.0), lower, log_p);
}

SG_FN real sg_pt_at(real q, sg_t d, int lower, int log_p) {
  if (!(d.df > SG_R(0.0)) || q != q) return SG_NAN;
  if (!sg_is_finite(q)) return sg_step(q > SG_R(0.0), lower, log_p);
  if (q == SG_R(0.0)) return log_p ? -SG_LN2 : SG_R(0.5);
  if (d.df == SG_INF) return sg_pt_limit(q, lower, log_p);
  // The beta variable's upper tail is both of t's.
  sg_tail tail = sg_beta_tail_at(d.shapes, sg_beta_point_of_parts(sg_wide_square(q), d.wide_df));
  if (!tail.upper) {
    tail.factor = SG_R(1.0) - sg_exp_times(tail.exponent.hi, tail.exponent.lo, tail.factor);
    tail.exponent = sg_pair_of(SG_R(0.0));
  }
  tail.factor *= SG_R(0.5);
  tail.upper = q > SG_R(0.0);
  return sg_tail_value(tail, lower, log_p);
}

// For df = 1 and df = Inf.
SG_COLD_FN real sg_qt_limit(real p, real df, int lower, int log_p) {
  if (df == SG_R(1.0)) return sg_qcauchy(p, SG_R(0.0), SG_R(1.0), lower, log_p);
  return sg_qnorm(p, SG_R(0.0), SG_R(1.0), lower, log_p);
}

// log(t^2), from the normal quantile by the first terms of Hill's (1970) expansion.
SG_FN real sg_t_guess(sg_t d, sg_target both_tails) {
  real guess = SG_NAN;
  if (d.df >= SG_R(1.0)) {
    const real deviate = sg_normal_deviate(both_tails.upper.hi - SG_LN2);
    const real inverse = SG_R(1.0) / (d.df - SG_R(0.5));
    const real square = deviate * deviate;
    const real mend = (square + SG_R(3.0)) * inverse * inverse * (SG_R(1.0) / SG_R(24.0));
    const real log_growth = square * inverse * (SG_R(1.0) + sg_min(mend, SG_R(0.5) * inverse));
    guess = log_growth + sg_log(-sg_expm1(-log_growth) * d.df);
  }
  return sg_beta_bound_guess(d.shapes, d.guide, both_tails, guess);
}

SG_FN real sg_qt_at(real p, sg_t d, int lower, int log_p) {
  if (d.df != d.df) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p)) return sg_end_quantile(p, lower, log_p, -SG_INF, SG_INF);
  if (d.df <= SG_R(0.0)) return SG_NAN;
  if (d.df == SG_INF || d.df == SG_R(1.0)) return sg_qt_limit(p, d.df, lower, log_p);
  if (p == (log_p ? -SG_LN2 : SG_R(0.5))) return SG_R(0.0);
  const real from_half = sg_from_half(p, log_p);

  // The beta variable's tails are twice |p - 1/2| and twice the smaller of p and 1 - p.
  const int is_small = from_half < SG_R(0.0);
  const real smaller = log_p ? -sg_expm1(p) : sg_min(p, SG_R(1.0) - p);
  const sg_pair doubled = sg_pair_plus(sg_make_pair(SG_LN2, SG_LN2_LO), p);
  sg_target target;
  target.upper = sg_pair_choose(log_p && is_small, sg_two_sum(doubled.hi, doubled.lo),
                                sg_log_positive(SG_R(2.0) * smaller));
  const real outside = log_p && is_small ? SG_R(2.0) * sg_exp(p) : SG_R(2.0) * smaller;
  target.lower = sg_log_wide(
      sg_widen_pair(sg_pair_choose(outside < SG_R(0.5), sg_fast_two_sum(SG_R(1.0), -outside),
                                   sg_pair_of(SG_R(2.0) * fabs(from_half)))));

  real size;
  if (d.df == SG_R(2.0)) {
    const real inside = SG_R(2.0) * fabs(from_half);
    const sg_pair exponent = sg_pair_half(sg_pair_negate(target.upper));
    size = sg_exp_times(exponent.hi, exponent.lo, inside / sqrt(fma(SG_R(0.5), inside, SG_R(0.5))));
  } else {
    const sg_solver start = sg_solver_start(d.inverse_df, sg_t_guess(d, target));
    const sg_wide odds = sg_beta_odds_from(d.shapes, target, start);
    size = sg_wide_value(sg_wide_sqrt(sg_wide_multiply(odds, d.wide_df)));
  }
  return is_small == (lower != 0) ? -size : size;
}

SG_FN real sg_dt(real x, real df, int give_log) { return sg_dt_at(x, sg_t_prepare(df), give_log); }

SG_FN real sg_pt(real q, real df, int lower, int log_p) {
  return sg_pt_at(q, sg_t_prepare(df), lower, log_p);
}

SG_FN real sg_qt(real p, real df, int lower, int log_p) {
  return sg_qt_at(p, sg_t_prepare(df), lower, log_p);
}
