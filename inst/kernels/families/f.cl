// The F distribution. x df1 / df2 is the odds of a beta variable with shapes df1 / 2 and df2 / 2.

typedef struct {
  real df1;
  real df2;
  int is_regular;  // both are positive and finite
  real a;          // the shapes for the density
  real b;
  real lift;
  sg_beta_shape shapes;  // lifted
  sg_beta_guide guide;
  sg_wide ratio;  // df1 / df2
  sg_wide inverse_ratio;
  sg_wide odds;       // the ratio again, but merely vast or tiny for an infinite df
  sg_wide weight;     // 2 / (1 + odds)
  sg_pair log_peak;
  real at_zero;  // the density there
  real log_at_zero;
  real invalid;  // NaN if they are, else 0
  real invalid_at_infinity;
} sg_f;

SG_FN sg_f sg_f_prepare(real df1, real df2) {
  const sg_lifts lifts = sg_lifts_of(df1, df2);
  // The density needs no more of a lift than to leave a tiny df unhalved.
  const int is_tiny = sg_min(df1, df2) < SG_TINY;
  const real whole_below = sg_choose(is_tiny, SG_LIFTED_TOO, SG_R(0.0));
  const real a = sg_choose(df1 < whole_below, df1, SG_R(0.5) * df1);
  const real b = sg_choose(df2 < whole_below, df2, SG_R(0.5) * df2);
  sg_f d;
  d.a = a;
  d.b = b;
  d.lift = lifts.of_tail;
  d.df1 = df1;
  d.df2 = df2;
  d.is_regular = sg_is_positive_finite(df1) & sg_is_positive_finite(df2);
  d.shapes = sg_beta_shape_of(SG_R(0.5) * lifts.a, SG_R(0.5) * lifts.b);
  d.guide = sg_beta_guide_of(d.shapes);
  d.ratio = sg_wide_divide(sg_widen(df1), sg_widen(df2));
  d.inverse_ratio = sg_wide_divide(sg_widen(df2), sg_widen(df1));
  d.odds = d.ratio;
  d.log_peak = sg_log_gamma_peak(sg_min(a, b), sg_log_positive(sg_min(a, b)));
  if (d.is_regular) {
    d.log_peak = sg_log_beta_peak(a, b);
  } else {
    d.odds = sg_wide_one();
    d.odds.exponent = (real)((df1 == SG_INF ? 8 : -8) * SG_EXPONENT_BIAS);
  }
  d.log_peak = sg_pair_plus(d.log_peak, sg_choose(is_tiny, -SG_LN2, SG_R(0.0)));
  d.weight = sg_wide_inverse(sg_wide_one_plus(d.odds));
  d.weight.exponent += SG_R(1.0);
  d.at_zero = sg_density_at_end(a, SG_R(1.0), 0);
  d.log_at_zero = sg_density_at_end(a, SG_R(0.0), 1);
  d.invalid = sg_nan_unless((df1 > SG_R(0.0)) & (df2 > SG_R(0.0)));
  // As in stats, whose formula meets 0 / 0 at an infinite x.
  const real pole_df = df1 == SG_INF ? df2 : df2 == SG_INF ? SG_INF : df1;
  d.invalid_at_infinity = sg_nan_unless(pole_df >= SG_R(2.0));
  return d;
}

// With one infinite df, x or 1 / x times half of the other is a gamma variable.
SG_FN sg_wide sg_f_gamma_scale(real df) {
  sg_wide half_df = sg_widen(df);
  half_df.exponent -= SG_R(1.0);
  return half_df;
}

SG_FN real sg_df_at(real x, sg_f d, int give_log) {
  // The shapes' shares of their sum are df1 x / m and df2 / m, for m = 2 (a x + b) / (a + b). An
  // infinite shape adds no deviance.
  const sg_wide wide_x = sg_widen(x);
  const sg_wide mix =
      sg_wide_multiply(sg_wide_one_plus(sg_wide_multiply(d.odds, wide_x)), d.weight);
  const sg_wide inverse = sg_wide_inverse(mix);
  const sg_wide first = sg_wide_times(sg_wide_multiply(wide_x, inverse), d.df1);
  const sg_pair none = sg_pair_of(SG_R(0.0));
  const sg_pair deviance = sg_pair_add(
      sg_pair_blend(d.df1 < SG_INF, sg_deviance_of(d.a, first).value, none),
      sg_pair_blend(d.df2 < SG_INF,
                    sg_deviance_of(d.b, sg_wide_times(inverse, d.df2)).value, none));
  const sg_pair exponent = sg_pair_subtract(d.log_peak, deviance);
  const real density =
      sg_density_from_log(sg_pair_subtract(exponent, sg_log_positive(x)), give_log);
  const int is_spread = sg_min(d.df1, d.df2) < SG_INF;
  real edge = sg_choose(x == SG_R(0.0), give_log ? d.log_at_zero : d.at_zero,
                        sg_zero_unless_nan(x, give_log));
  edge = sg_choose(x == SG_R(1.0), SG_INF, edge);
  edge = sg_choose(x == SG_INF, edge + d.invalid_at_infinity, edge);
  return sg_choose(is_spread & sg_is_positive_finite(x), density, edge) + d.invalid;
}

SG_COLD_FN real sg_pf_limit(real q, real df, int inverts, int lower, int log_p) {
  const real lift = sg_lift_of(df);
  const sg_gamma_shape shape = sg_gamma_shape_of(SG_R(0.5) * sg_lifted(df, lift));
  const sg_wide x = sg_widen(q);
  const sg_wide z =
      sg_wide_multiply(sg_wide_choose(inverts, sg_wide_inverse(x), x), sg_f_gamma_scale(df));
  const sg_tail tail = sg_gamma_tail(shape, sg_deviance_of(shape.a, z));
  return sg_tail_value(sg_dropped_tail(tail, lift), (lower != 0) != inverts, log_p);
}

SG_FN real sg_pf_at(real q, sg_f d, int lower, int log_p) {
  if (d.invalid != SG_R(0.0) || q != q) return SG_NAN;
  if (!sg_is_positive_finite(q)) return sg_step(q > SG_R(0.0), lower, log_p);
  if (d.is_regular) {
    const sg_beta_point point = sg_beta_point_of_odds(sg_wide_times(d.ratio, q));
    return sg_tail_value(sg_dropped_tail(sg_beta_tail_at(d.shapes, point), d.lift), lower, log_p);
  }
  const real least = sg_min(d.df1, d.df2);
  if (least < SG_INF) return sg_pf_limit(q, least, d.df1 == SG_INF, lower, log_p);
  if (q == SG_R(1.0)) return log_p ? -SG_LN2 : SG_R(0.5);
  return sg_step(q > SG_R(1.0), lower, log_p);
}

SG_COLD_FN real sg_qf_limit(sg_target target, real df, int inverts) {
  const sg_gamma_shape shape = sg_gamma_shape_of(SG_R(0.5) * sg_lifted(df, sg_lift_of(df)));
  const sg_wide z = sg_gamma_quantile(shape, inverts ? sg_target_swap(target) : target);
  const sg_wide ratio = sg_wide_divide(z, sg_f_gamma_scale(df));
  return sg_wide_value(sg_wide_choose(inverts, sg_wide_inverse(ratio), ratio));
}

SG_FN real sg_qf_at(real p, sg_f d, int lower, int log_p) {
  if (d.invalid != SG_R(0.0)) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_INF);
  const sg_target target = sg_lifted_target(sg_target_of(p, lower, log_p), d.lift, d.df1 < d.df2);
  if (d.is_regular) {
    return sg_wide_value(
        sg_wide_multiply(sg_beta_odds(d.shapes, d.guide, target), d.inverse_ratio));
  }
  const real least = sg_min(d.df1, d.df2);
  return least < SG_INF ? sg_qf_limit(target, least, d.df1 == SG_INF) : SG_R(1.0);
}

SG_FN real sg_df(real x, real df1, real df2, int give_log) {
  return sg_df_at(x, sg_f_prepare(df1, df2), give_log);
}

SG_FN real sg_pf(real q, real df1, real df2, int lower, int log_p) {
  return sg_pf_at(q, sg_f_prepare(df1, df2), lower, log_p);
}

SG_FN real sg_qf(real p, real df1, real df2, int lower, int log_p) {
  return sg_qf_at(p, sg_f_prepare(df1, df2), lower, log_p);
}
