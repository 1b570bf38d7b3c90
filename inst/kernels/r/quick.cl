// For the terms of a sum over pairs on a GPU, in double precision, where exp() is most of the work.
// With a table of 256 powers in local memory, exp(x) is 2^(n / 256) times a short series. Each
// function gives NaN for what it cannot do.

#if SG_DOUBLE
// The table's entry: 2^(k / 256 - 128).
SG_FN real sg_r_quick_power(int k) {
  const sg_pair exponent = sg_pair_times(sg_make_pair(SG_LN2, SG_LN2_LO), sg_r_real(k) / 256.0);
  return sg_exp_sum(exponent.hi, exponent.lo) * 2.938735877055719e-39;
}
#endif

// Added to n, it leaves in the low word the table's index, and above that an exponent's bits.
#define SG_R_QUICK_ROUNDER (SG_ROUNDER + SG_R(294656.0))

#if SG_DOUBLE
// `series` times 2^(n / 256). The power of two comes last, so a subnormal result is rounded once.
SG_FN real sg_r_quick_scaled(real series, real rounded, __local const real* powers) {
  const uint n = (uint)as_ulong(rounded);
  const int is_inside = (uint)(as_ulong(rounded) >> 32) == 0x43380000u;
  const uint scale = n << 12 & (is_inside ? 0xFFF00000u : 0u);
  return series * powers[n & 255u] * as_double((ulong)scale << 32);
}
#endif

#if SG_DOUBLE
// Within 2 ULP, below 512.
SG_FN real sg_r_quick_exp(real x, __local const real* powers) {
  const real rounded = fma(x, SG_C(369.3299304675746), SG_R_QUICK_ROUNDER);
  const real n = rounded - SG_R_QUICK_ROUNDER;
  const real r = fma(n, SG_C(-9.058776616587108e-20), fma(n, SG_C(-0.0027076061740622863), x));
  const real rest = fma(fma(SG_C(0.041666666666666664), r, SG_C(0.16666667995434195)), r, 0.5);
  const ulong spoiled = (int)(as_ulong(x) >> 32) >= 0x40800000 ? as_ulong(SG_NAN) : 0u;
  const real one = as_double(as_ulong(1.0) | spoiled);
  return sg_r_quick_scaled(fma(fma(rest, r, 1.0), r, one), rounded, powers);
}
#endif

#if SG_DOUBLE
// An offset from the mean times this, squared, is -n.
SG_FN real sg_r_quick_inverse(real sd) {
  return sd > 1e-9 && sd < 1e100 ? 13.589148804608305 / sd : SG_NAN;
}
#endif

#if SG_DOUBLE
// As in stats, the standard score is rounded before it is squared.
SG_FN real sg_r_quick_dnorm(real offset, real inverse, __local const real* powers) {
  const real z = offset * inverse;
  const real rounded = fma(-z, z, SG_R_QUICK_ROUNDER);
  const real r = fma(-z, z, SG_R_QUICK_ROUNDER - rounded);
  real series = fma(inverse * 6.574285387652636e-14, r, inverse * 9.712322234708004e-11);
  series = fma(fma(series, r, inverse * 1.0761153028925916e-07), r, inverse * 7.948831799848278e-05);
  return sg_r_quick_scaled(fma(series, r, inverse * 0.029357414959364104), rounded, powers);
}
#endif
