// Exponentials, good to about 1 ULP. Unlike a driver's or libm's, they give the same bits on every
// device and vectorise on the host.

// exp(hi + lo) / 2^k, for the nearest k.
SG_FN real sg_exp_fraction(real hi, real lo, real k) {
  const real r = fma(k, -SG_LN2, hi) + fma(k, -SG_LN2_LO, lo);
  return fma(fma(sg_exp_polynomial(r), r, SG_R(1.0)), r, SG_R(1.0));
}

// value * 2^twos, where the value is 0, infinite, or between SG_TINY and its reciprocal.
typedef struct {
  real value;
  real twos;
} sg_factor;

SG_FN sg_factor sg_make_factor(real value, real twos) {
  sg_factor factor;
  factor.value = value;
  factor.twos = twos;
  return factor;
}

// For any x that is not negative.
SG_FN sg_factor sg_factor_of(real x) {
  const int is_large = x > SG_R(1.0) / SG_TINY;
  const real unit = sg_select(is_large, SG_R(1.0) / SG_BOOST, SG_R(1.0));
  const real twos = sg_select(is_large, SG_BOOST_TWOS, SG_R(0.0));
  return sg_make_factor(x * sg_select(x < SG_TINY, SG_BOOST, unit),
                        sg_select(x < SG_TINY, -SG_BOOST_TWOS, twos));
}

// by * exp(hi + lo), for |lo| < 0.003. The product is right even where the exponential alone would
// underflow or overflow. Where |hi| is huge, lo may be NaN.
SG_FN real sg_exp_by(real hi, real lo, sg_factor by) {
  const real factor = by.value;
  const real rounded = fma(hi, SG_LOG2E, SG_ROUNDER);
  const real fraction = sg_exp_fraction(hi, lo, rounded - SG_ROUNDER);
  const sg_bits twos = sg_to_bits(SG_ROUNDER + by.twos) - sg_to_bits(SG_ROUNDER);
  const real reach = hi + by.twos * SG_LN2;
#if SG_GPU
  if (fabs(reach) < SG_EXP_RANGE) {
    const sg_bits exponent = (sg_to_bits(rounded) + twos) << SG_FRACTION_BITS;
    return factor * sg_from_bits(sg_to_bits(fraction) + exponent);
  }
#endif
  // 2^k is applied in two halves, each of them a normal number.
  const sg_bits biased = sg_to_bits(rounded) + (twos + (sg_bits)(2 * SG_EXPONENT_BIAS));
  const sg_bits first = biased >> 1;
  const real result = (fraction * sg_from_bits(first << SG_FRACTION_BITS)) * factor *
                      sg_from_bits((biased - first) << SG_FRACTION_BITS);
  const real beyond = factor * (reach < SG_R(0.0) ? SG_R(0.0) : SG_INF);
  return fabs(reach) > SG_R(2.0) * SG_EXP_RANGE ? beyond : result;
}

// The same for a factor that needs no power of two. Adding -0 changes nothing, so the compiler
// drops it.
SG_FN real sg_exp_times(real hi, real lo, real factor) {
  return sg_exp_by(hi, lo, sg_make_factor(factor, -SG_R(0.0)));
}

// exp(hi + lo), for |lo| < 0.003.
SG_FN real sg_exp_sum(real hi, real lo) { return sg_exp_times(hi, lo, SG_R(1.0)); }

SG_FN real sg_exp(real x) { return sg_exp_times(x, -SG_R(0.0), SG_R(1.0)); }

// Quicker, for the terms of a sum that is near 1: beyond SG_EXP_RANGE it is 0 or infinite.
SG_FN real sg_exp_term(real x) {
  const real rounded = fma(x, SG_LOG2E, SG_ROUNDER);
  const real k = rounded - SG_ROUNDER;
  const real r = fma(k, -SG_LN2_LO, fma(k, -SG_LN2, x));
  const real fraction = fma(fma(sg_exp_polynomial(r), r, SG_R(1.0)), r, SG_R(1.0));
  return sg_select(fabs(x) < SG_EXP_RANGE, fraction * sg_power_of_two(rounded),
                   sg_max(x * SG_MAX, SG_R(0.0)));
}

SG_FN real sg_expm1(real x) {
  const real rounded = fma(x, SG_LOG2E, SG_ROUNDER);
  const real k = rounded - SG_ROUNDER;
  const real r_hi = fma(k, -SG_LN2, x);
  const real r_lo = k * -SG_LN2_LO;
  const real r = r_hi + r_lo;
  const real rest = fma(r * r, sg_exp_polynomial(r), r_lo);
  // Half of the result is formed first, since 2^k itself may overflow.
  const real scale = sg_power_of_two(rounded - SG_R(1.0));
  const real start = scale - SG_R(0.5);
  // Close to -1 there may be only one rounding, or the result would not be monotone.
  real result = SG_R(2.0) * (x < SG_R(-2.0) ? fma(scale, r_hi + rest, start)
                                            : fma(scale, rest, fma(scale, r_hi, start)));
  result = fabs(x) < SG_R(0.25) * SG_EPSILON ? x : result;
  result = x < SG_R(-40.0) ? SG_R(-1.0) : result;
  return x > SG_EXP_RANGE + SG_R(2.0) ? SG_INF : result;
}
