// The modified Bessel functions of a real order. `scaled` divides I by exp(x), and multiplies K.

// K is half the integral of exp(nu t - x cosh(t)), which is taken by the trapezoid rule from its
// peak. For a positive finite x, and nu >= 0.
SG_FN sg_tail sg_bessel_k_scaled(real x, real nu) {
  // Halves would be rounded there. The number is log(2) less Euler's constant.
  if (x < SG_TINY && nu < SG_TINY) {
    return sg_make_tail(sg_pair_of(SG_R(0.0)), SG_R(0.11593151565841245) - sg_log(x), SG_R(0.0), 0);
  }
  const real root = hypot(x, nu);
  const real rising = fma(SG_R(0.5), root, SG_R(0.5) * nu);
  // The peak is at log(2 rising / x).
  const real lead = nu * (nu / (SG_R(0.5) * root + SG_R(0.5) * x)) * SG_R(0.5);
  const sg_pair apart = sg_pair_add(sg_pair_subtract(sg_log_pair(rising), sg_log_pair(x)),
                                    sg_make_pair(SG_LN2, SG_LN2_LO));
  const sg_pair peak = sg_pair_choose(nu < x, sg_pair_of(sg_log1p((nu + lead) / x)), apart);
  const real log_falling = fma(SG_R(-2.0), sg_pair_value(peak), sg_log(rising));
  const real falling = SG_R(0.5) * x * (SG_R(0.5) * x / rising);
  const real step = SG_R(0.5) / sqrt(fma(SG_DOUBLE ? SG_R(0.6) : SG_R(0.3), root,
                                         SG_DOUBLE ? SG_R(4.6) : SG_R(1.3)));
  sg_pair sum = sg_pair_of(SG_R(1.0));
  SG_ONE_COPY for (int side = -1; side <= 1; side += 2) {
    real term = SG_R(1.0);
    for (int m = 1; m < 12000 && term > SG_NEGLIGIBLE; ++m) {
      const real w = sg_r_real(side * m) * step;
      const real up = w > SG_R(40.0) ? sg_exp(sg_log(rising) + w) : rising * sg_exp_excess(w);
      const real down = w < SG_R(-40.0) ? sg_exp(log_falling - w) : falling * sg_exp_excess(-w);
      term = sg_exp(-(up + down));
      sum = sg_pair_plus(sum, term);
    }
  }
  const sg_pair exponent = sg_pair_plus(sg_pair_times(peak, nu), -lead);
  return sg_scaled_tail(exponent, SG_R(0.5) * step * sg_pair_value(sum), SG_R(0.0), 0);
}

// Its series is that of a noncentral chi-squared density. The same arguments.
SG_FN sg_tail sg_bessel_i_scaled(real x, real nu) {
  const sg_wide z = sg_wide_half(x);
  if (x < SG_R(2.0)) {
    real sum = SG_R(0.0);
    for (int k = 14; k > 0; --k) {
      sum = (SG_R(1.0) + sum) * (SG_R(0.25) * x * x / (sg_r_real(k) * (nu + sg_r_real(k))));
    }
    const sg_pair factorial = nu < SG_R(1.0) ? sg_pair_of(sg_lgamma1p(nu))
                                             : sg_pair_add(sg_lgamma_pair(nu), sg_log_pair(nu));
    const sg_pair power = sg_pair_subtract(sg_pair_times(sg_log_wide(z), nu), factorial);
    if (!sg_is_finite(power.hi)) return sg_empty_tail(0);
    return sg_scaled_tail(sg_pair_plus(power, -x), SG_R(1.0) + sum, SG_R(0.0), 0);
  }
  // Hankel's series (DLMF 10.40.1).
  if (x > SG_R(40.0) && nu * nu < x) {
    real sum = SG_R(1.0);
    for (int k = 20; k > 0; --k) {
      const real half_odd = sg_r_real(k) - SG_R(0.5);
      sum = fma((half_odd - nu) * (half_odd + nu) / x, sum / sg_r_real(2 * k), SG_R(1.0));
    }
    return sg_scaled_tail(sg_pair_of(SG_R(0.0)), sum * SG_INV_SQRT_2PI / sqrt(x), SG_R(0.0), 0);
  }
  if (x > SG_R(4.0) / SG_EPSILON && nu < x * sqrt(SG_EPSILON)) {
    return sg_scaled_tail(sg_pair_of(SG_R(-0.5) * nu * (nu / x)), SG_INV_SQRT_2PI / sqrt(x),
                          SG_R(0.0), 0);
  }
  const sg_mixture m = sg_mixture_of(0, nu + SG_R(1.0), SG_R(1.0), SG_R(0.0), z);
  sg_tail mass = sg_mixture_sum(m, sg_gamma_mixture_point(z), SG_DENSITY);
  if (mass.exponent.hi > -SG_INF) mass.exponent = sg_pair_subtract(mass.exponent, sg_log_wide(z));
  return mass;
}

SG_FN real sg_bessel_value(sg_tail mass, real more) {
  if (!sg_is_finite(mass.exponent.hi + more))
    return mass.exponent.hi + more < SG_R(0.0) ? SG_R(0.0) : SG_INF;
  const sg_pair sum = sg_pair_plus(mass.exponent, more);
  const sg_pair exponent = sg_two_sum(sum.hi, sum.lo);
  return sg_exp_times(exponent.hi, exponent.lo, mass.factor);
}

SG_FN real sg_besselK(real x, real nu, int scaled) {
  if (!(x >= SG_R(0.0)) || nu != nu) return SG_NAN;
  if (x == SG_R(0.0) || !sg_is_finite(nu)) return x < SG_INF ? SG_INF : SG_NAN;
  if (x == SG_INF) return SG_R(0.0);
  return sg_bessel_value(sg_bessel_k_scaled(x, fabs(nu)), scaled ? SG_R(0.0) : -x);
}

SG_FN real sg_besselI(real x, real nu, int scaled) {
  if (!(x >= SG_R(0.0)) || !(nu > -SG_INF)) return SG_NAN;
  if (x == SG_INF) return scaled ? SG_R(0.0) : SG_INF;
  if (nu == SG_INF) return SG_R(0.0);
  const real sine = nu < SG_R(0.0) ? sg_r_sinpi(-nu) * (SG_R(2.0) * SG_INV_PI) : SG_R(0.0);
  if (x == SG_R(0.0))
    return nu == SG_R(0.0) ? SG_R(1.0) : sine == SG_R(0.0) ? SG_R(0.0) : sine * SG_INF;
  const real own = sg_bessel_value(sg_bessel_i_scaled(x, fabs(nu)), scaled ? SG_R(0.0) : x);
  if (sine == SG_R(0.0)) return own;
  sg_tail other = sg_bessel_k_scaled(x, -nu);
  other.factor *= fabs(sine);
  return own + copysign(sg_bessel_value(other, scaled ? SG_R(-2.0) * x : -x), sine);
}
