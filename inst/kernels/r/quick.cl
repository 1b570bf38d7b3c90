// For the terms of a sum over pairs on a GPU, in double precision, where exp() is most of the work.
// A table of 256 powers in local memory halves it. Each gives NaN for what it cannot do.

#if SG_DOUBLE
// The table's entry: 2^(k / 256 - 128).
SG_FN real sg_r_quick_power(int k) {
  const sg_pair exponent = sg_pair_times(sg_make_pair(SG_LN2, SG_LN2_LO), sg_r_real(k) / 256.0);
  return sg_exp_sum(exponent.hi, exponent.lo) * 2.938735877055719e-39;
}
#endif

#if SG_DOUBLE
// `factor` times exp(x), which is 2^(n / 256) exp(r) with |r| < 0.0014. The power of two comes last,
// so that a subnormal result is rounded once. Below -768 that is 0, and from 512 on it is NaN.
SG_FN real sg_r_quick_times_exp(real x, real factor, int may_rise, __local const real* powers) {
  const real rounded = fma(x, SG_C(369.3299304675746), SG_ROUNDER);
  const real whole = rounded - SG_ROUNDER;
  const real r = fma(whole, SG_C(-9.058776616587108e-20), fma(whole, SG_C(-0.0027076061740622863), x));
  const real series = fma(fma(fma(SG_C(0.041666666666666664), r, SG_C(0.16666667995434196)), r, 0.5), r, 1.0);
  const uint n = (uint)as_ulong(rounded);
  const uint high = (uint)(as_ulong(x) >> 32);
  uint scale = high >= 0xC0880000u ? 0u : (n >> 8 << 20) + (1151u << 20);
  if (may_rise) scale = (int)high >= 0x40800000 ? 0x7FF80000u : scale;
  const real power = powers[n & 255u];
  return fma(power, series * r, power) * factor * as_double((ulong)scale << 32);
}
#endif

#if SG_DOUBLE
SG_FN real sg_r_quick_exp(real x, __local const real* powers) {
  return sg_r_quick_times_exp(x, 1.0, 1, powers);
}
#endif

#if SG_DOUBLE
// 1 / (sd * sqrt(2)).
SG_FN real sg_r_quick_inverse(real sd) {
  return sd > 1e-9 && sd < 1e100 ? 0.7071067811865476 / sd : SG_NAN;
}
#endif

#if SG_DOUBLE
// As in stats, the standard score is rounded before it is squared.
SG_FN real sg_r_quick_dnorm(real offset, real inverse, __local const real* powers) {
  const real z = offset * inverse;
  return sg_r_quick_times_exp(-z * z, inverse * 0.5641895835477563, 0, powers);
}
#endif
