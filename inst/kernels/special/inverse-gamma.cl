// Quantiles of a gamma variable with scale 1.

// A first guess at log(z / a).
SG_FN real sg_gamma_guess(sg_gamma_shape shape, sg_target target) {
  const real a = shape.a;
  // The first term of the lower tail's series gives a bound, and the second mends it.
  const real bound = a < SG_R(1.0) ? (target.lower.hi + shape.log_factorial) / a - shape.log_a.hi
                                   : fma(target.lower.hi - shape.log_peak.hi + shape.log_a.hi,
                                         shape.inverse, SG_R(-1.0));
  const real share = sg_exp(bound) * (a / (a + SG_R(1.0)));
  const real near_zero = fma(share, fma(share, SG_R(1.5), SG_R(1.0)), bound);
  if (share < SG_R(0.15)) return near_zero;

  // -log(Gamma(a) Q) is about z - (a - 1) log(z).
  const real depth = shape.log_peak.hi - target.upper.hi;
  if (target.upper.hi < SG_R(-4.0) * a - SG_R(1.0) || a < SG_R(0.3)) {
    real z = depth + a * (SG_R(1.0) - shape.log_a.hi);
    if (a < SG_R(1.0) && z < SG_R(0.6)) return near_zero;
    z = sg_max(z, depth);
    for (int i = 0; i < 2; ++i) {
      const real log_z = sg_log(z);
      z = depth + a * (SG_R(1.0) + log_z - shape.log_a.hi) - sg_log(z + SG_R(1.0) - a);
      z = sg_max(z, a + SG_R(0.25));
    }
    return sg_log(z) - shape.log_a.hi;
  }

  // The cube root of z is nearly normal (Wilson and Hilferty 1931).
  const real spread = shape.inverse_root * (SG_R(1.0) / SG_R(3.0));
  const real root = spread * (sg_target_deviate(target) - spread);
  return sg_max(SG_R(3.0) * sg_log1p(sg_max(root, SG_R(-0.9))), bound);
}

SG_FN sg_wide sg_gamma_quantile(sg_gamma_shape shape, sg_target target) {
  sg_solver s = sg_solver_start(sg_widen(shape.a), sg_gamma_guess(shape, target));
  while (!s.done) {
    const sg_deviance deviance = sg_deviance_of(shape.a, s.point);
    const real bend = -sg_min(deviance.z.hi, SG_MAX);
    s = sg_solver_next(s, target, sg_gamma_tail(shape, deviance), -deviance.gap, bend, bend);
  }
  return s.point;
}
