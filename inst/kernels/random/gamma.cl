// Random numbers from the gamma distribution and from those that are ratios of gamma variables.

// value * exp(log_boost). A small shape gives numbers far below the smallest real, whose ratios
// still matter.
typedef struct {
  real value;
  real log_boost;
} sg_gamma_draw;

// Marsaglia and Tsang's test of the candidate d (1 + t)^3, for t > -1. Their bound on log(u) is
// 3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3), which is taken from its series where it would cancel.
SG_FN int sg_gamma_accepts(real d, real t, sg_draw draw) {
  const real u = draw.uniform;
  const real square = t * t;
  const real leading = SG_R(0.75) * (d * square) * square;
  if ((SG_R(1.0) - u) * (SG_R(1.0) + sg_min(t, SG_R(0.0))) > leading) return 1;
  const real series = fma(fma(SG_TWO_THIRDS, t, SG_R(-0.8)), t, SG_R(1.0));
  const real cubic = fma(fma(t, SG_R(1.0) / SG_R(3.0), SG_R(-0.5)), square, t);
  const real bound =
      square * square < SG_EPSILON ? -leading * series : SG_R(3.0) * d * (sg_log1p(t) - cubic);
  return sg_log_normal(u) < bound;
}

// Marsaglia and Tsang (2000), for a positive finite shape. Below 1, it draws at shape + 1 and
// multiplies by u^(1 / shape).
SG_FN sg_gamma_draw sg_draw_gamma(sg_rng* rng, real shape) {
  const int is_small = shape < SG_R(1.0);
  const real d = (is_small ? shape + SG_R(1.0) : shape) - SG_R(1.0) / SG_R(3.0);
  const real c = SG_R(1.0) / (SG_R(3.0) * sqrt(d));
  sg_gamma_draw result;
  result.value = SG_NAN;
  result.log_boost = is_small ? -sg_draw_exponential(sg_next_draw(rng)) / shape : SG_R(0.0);
  for (int trial = 0; trial < SG_MAX_TRIALS; ++trial) {
    const sg_block block = sg_rng_block(rng);
    const real t = c * sg_draw_normal(sg_first_draw(block));
    if (t > SG_R(-1.0) && sg_gamma_accepts(d, t, sg_second_draw(block))) {
      // For a large shape, 1 + t would round away most of t's digits.
      const real root = SG_R(1.0) + t;
      const real excess = t * fma(t, SG_R(3.0) + t, SG_R(3.0));
      result.value = t > SG_R(-0.25) ? fma(d, excess, d) : d * (root * root * root);
      break;
    }
  }
  return result;
}

// factor * exp(log_boost).
SG_FN real sg_boosted(real factor, real log_boost) {
  if (log_boost == SG_R(0.0)) return factor;
  return sg_exp_times(log_boost, SG_R(0.0), factor);
}

SG_FN real sg_rgamma(sg_rng* rng, real shape, real scale) {
  if (shape != shape || scale != scale) return SG_NAN;
  if (shape == SG_R(0.0) || scale == SG_R(0.0)) return SG_R(0.0);
  if (shape < SG_R(0.0) || scale < SG_R(0.0)) return SG_NAN;
  if (shape == SG_INF || scale == SG_INF) return SG_INF;
  const sg_gamma_draw draw = sg_draw_gamma(rng, shape);
  return shape < SG_R(1.0) ? sg_boosted(scale, draw.log_boost) * draw.value : scale * draw.value;
}

SG_FN real sg_rchisq(sg_rng* rng, real df) {
  return sg_rgamma(rng, SG_R(0.5) * sg_finite_or_nan(df), SG_R(2.0));
}

SG_FN real sg_rbeta(sg_rng* rng, real shape1, real shape2) {
  if (!(shape1 >= SG_R(0.0) && shape2 >= SG_R(0.0))) return SG_NAN;
  if (shape1 == SG_INF) return shape2 == SG_INF ? SG_R(0.5) : SG_R(1.0);
  if (shape2 == SG_INF) return SG_R(0.0);
  const real total = shape1 + shape2;
  if (total < SG_EPSILON * SG_EPSILON) {
    // All the mass is at the two ends, and both logarithms below might overflow.
    const real chance = total > SG_R(0.0) ? shape1 / total : SG_R(0.5);
    return sg_next_draw(rng).uniform < chance ? SG_R(1.0) : SG_R(0.0);
  }
  if (shape1 == SG_R(0.0)) return SG_R(0.0);
  if (shape2 == SG_R(0.0)) return SG_R(1.0);
  const sg_gamma_draw first = sg_draw_gamma(rng, shape1);
  const sg_gamma_draw second = sg_draw_gamma(rng, shape2);
  const real lead = first.log_boost - second.log_boost;
  const int first_leads = lead > SG_R(0.0);
  // Halved, so that the sum cannot overflow.
  const real lagging =
      sg_boosted(SG_R(0.5) * (first_leads ? second.value : first.value), -fabs(lead));
  const real x = first_leads ? SG_R(0.5) * first.value : lagging;
  const real y = first_leads ? lagging : SG_R(0.5) * second.value;
  const real smaller = sg_min(x, y) / (x + y);
  return x <= y ? smaller : SG_R(1.0) - smaller;
}

// A chi-squared variable over its degrees of freedom, which may be infinite.
SG_FN sg_gamma_draw sg_draw_mean_square(sg_rng* rng, real df) {
  const real shape = sg_max(SG_R(0.5) * sg_min(df, SG_MAX), SG_R(64.0) * SG_MIN);
  sg_gamma_draw draw = sg_draw_gamma(rng, shape);
  draw.value = df == SG_INF ? SG_R(1.0) : draw.value / shape;
  return draw;
}

SG_FN real sg_rt(sg_rng* rng, real df) {
  if (!(df > SG_R(0.0))) return SG_NAN;
  const real z = sg_next_normal(rng);
  const sg_gamma_draw square = sg_draw_mean_square(rng, df);
  return sg_boosted(z / sqrt(square.value), SG_R(-0.5) * square.log_boost);
}

SG_FN real sg_rf(sg_rng* rng, real df1, real df2) {
  if (!(df1 > SG_R(0.0) && df2 > SG_R(0.0))) return SG_NAN;
  const sg_lifts lifts = sg_lifts_of(df1, df2);
  const sg_gamma_draw top = sg_draw_mean_square(rng, lifts.a);
  const sg_gamma_draw bottom = sg_draw_mean_square(rng, lifts.b);
  return sg_boosted(top.value / bottom.value, top.log_boost - bottom.log_boost);
}

SG_FN real sg_rgamma_at(sg_rng* rng, sg_gamma d) { return sg_rgamma(rng, d.shape, d.scale); }

SG_FN real sg_rchisq_at(sg_rng* rng, sg_chisq d) { return sg_rchisq(rng, d.df); }

SG_FN real sg_rbeta_at(sg_rng* rng, sg_beta d) { return sg_rbeta(rng, d.shape1, d.shape2); }

SG_FN real sg_rt_at(sg_rng* rng, sg_t d) { return sg_rt(rng, d.df); }

SG_FN real sg_rf_at(sg_rng* rng, sg_f d) { return sg_rf(rng, d.df1, d.df2); }
