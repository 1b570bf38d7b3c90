// Integrals over s, the root of a chi-squared variable over its df, by the trapezoid rule in
// log(s). The density falls off slowly towards 0 if df is small, so the nodes spread out on that
// side.

// exp(x) - 1 - x.
SG_FN real sg_exp_excess(real x) {
  if (fabs(x) < SG_R(0.34)) return x * x * sg_exp_polynomial(x);
  return sg_expm1(x) - x;
}

typedef struct {
  real growth;       // s over the middle node's, less 1
  real ratio;        // the same, plus 1
  real log_density;  // less the middle node's
  real weight;       // in steps
} sg_scale_node;

// The steps that are added to the gap at node m.
SG_FN real sg_scale_spread(real m) { return sg_exp(fma(SG_R(-0.25), m, SG_R(-4.5))); }

// The same at the next node, above or below, from that at this one.
SG_FN real sg_next_spread(real spread, int is_above) {
  return spread * (is_above ? SG_R(0.77880078307140487) : SG_R(1.2840254166877415));
}

// Node m of those that are `step` apart around s = `middle`.
SG_FN sg_scale_node sg_scale_node_at(real m, real spread, real step, real middle, real df) {
  const real w = step * fma(SG_R(-4.0), spread, m);
  // One series gives exp(w), expm1(w) and expm1(w) - w.
  const real rounded = fma(sg_max(w, -SG_EXP_RANGE), SG_LOG2E, SG_ROUNDER);
  const real k = rounded - SG_ROUNDER;
  const real r = fma(k, -SG_LN2_LO, fma(k, -SG_LN2, sg_max(w, -SG_EXP_RANGE)));
  const real rest = r * r * sg_exp_polynomial(r);
  const real scale = sg_power_of_two(rounded);
  sg_scale_node node;
  node.growth = fma(scale, rest, fma(scale, r, scale - SG_R(1.0)));
  node.ratio = fma(scale, r + rest, scale);
  const real excess = k == SG_R(0.0) ? rest : node.growth - w;
  const real lean = (SG_R(1.0) - middle) * (SG_R(1.0) + middle);
  const real half_square = SG_R(0.5) * middle * middle;
  const real near = fma(lean, w, -half_square * fma(node.growth, node.growth, excess + excess));
  const real far = fma(-half_square, fma(node.ratio, node.ratio, SG_R(-1.0)), w);
  node.log_density = df * (w < SG_R(-0.5) ? far : near);
  node.weight = SG_R(1.0) + spread;
  return node;
}

// The logarithm of the density of log(s) at `middle`. `shape` is that of df / 2.
SG_FN sg_pair sg_scale_log_density(sg_gamma_shape shape, real middle) {
  const sg_deviance deviance =
      sg_deviance_of(shape.a, sg_wide_times(sg_wide_square(middle), shape.a));
  return sg_pair_add(sg_pair_subtract(shape.log_peak, deviance.value),
                     sg_make_pair(SG_LN2, SG_LN2_LO));
}
