// Positive numbers in two parts with an exponent of their own: (hi + lo) * 2^exponent. Far tails
// need them, since x / scale or t^2 / df may be out of range where the answer is not.

typedef struct {
  real hi;  // within a few powers of two of 1
  real lo;
  real exponent;
} sg_wide;

SG_FN sg_wide sg_make_wide(sg_pair fraction, real exponent) {
  sg_wide w;
  w.hi = fraction.hi;
  w.lo = fraction.lo;
  w.exponent = exponent;
  return w;
}

SG_FN sg_pair sg_wide_fraction(sg_wide w) { return sg_make_pair(w.hi, w.lo); }

// For a positive finite x. The fraction is between sqrt(1/2) and sqrt(2).
SG_FN sg_wide sg_widen(real x) {
  const sg_log_parts parts = sg_log_split(x);
  return sg_make_wide(sg_make_pair(SG_R(1.0) + parts.f, SG_R(0.0)), parts.k);
}

// Above a quarter of the largest number, this loses the low part.
SG_FN sg_wide sg_widen_pair(sg_pair x) {
  const sg_log_parts parts = sg_log_split(x.hi);
  return sg_make_wide(sg_make_pair(SG_R(1.0) + parts.f, x.lo * (SG_R(0.5) * parts.scale)), parts.k);
}

// a + b for positive finite numbers, even if it overflows.
SG_FN sg_wide sg_wide_sum(real a, real b) {
  const int is_huge = a + b > SG_HUGE;
  const real scale = is_huge ? SG_R(0.0625) : SG_R(1.0);
  sg_wide sum = sg_widen_pair(sg_two_sum(scale * a, scale * b));
  sum.exponent += is_huge ? SG_R(4.0) : SG_R(0.0);
  return sum;
}

// The same number with its fraction as sg_widen() leaves it.
SG_FN sg_wide sg_wide_normalise(sg_wide w) {
  sg_wide result = sg_widen_pair(sg_fast_two_sum(w.hi, w.lo));
  result.exponent += w.exponent;
  return result;
}

SG_FN real sg_clamp_exponent(real k) {
  return sg_min(sg_max(k, (real)(1 - SG_EXPONENT_BIAS)), (real)SG_EXPONENT_BIAS);
}

// Back in the ordinary range, where it may underflow or overflow.
SG_FN sg_pair sg_narrow(sg_wide w) {
  const real most = sg_clamp_exponent(w.exponent);
  const real first = sg_power_of_two(sg_clamp_exponent(w.exponent - most) + SG_ROUNDER);
  const real second = sg_power_of_two(most + SG_ROUNDER);
  return sg_make_pair(w.hi * first * second, w.lo * first * second);
}

// The nearest real.
SG_FN real sg_wide_value(sg_wide w) {
  return sg_narrow(sg_make_wide(sg_make_pair(w.hi + w.lo, SG_R(0.0)), w.exponent)).hi;
}

SG_FN sg_wide sg_wide_multiply(sg_wide a, sg_wide b) {
  return sg_make_wide(sg_pair_multiply(sg_wide_fraction(a), sg_wide_fraction(b)),
                      a.exponent + b.exponent);
}

// For a positive finite x.
SG_FN sg_wide sg_wide_times(sg_wide w, real x) {
  const sg_wide factor = sg_widen(x);
  return sg_make_wide(sg_pair_times(sg_wide_fraction(w), factor.hi), w.exponent + factor.exponent);
}

// a / b, given 1 / b.hi.
SG_FN sg_pair sg_pair_ratio_by(sg_pair a, sg_pair b, real inverse) {
  const real quotient = a.hi * inverse;
  const real rest = fma(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo);
  return sg_make_pair(quotient, rest * inverse);
}

// For a `b` whose reciprocal is a normal number.
SG_FN sg_pair sg_pair_ratio(sg_pair a, sg_pair b) {
  return sg_pair_ratio_by(a, b, SG_R(1.0) / b.hi);
}

SG_FN sg_wide sg_wide_divide(sg_wide a, sg_wide b) {
  return sg_make_wide(sg_pair_ratio(sg_wide_fraction(a), sg_wide_fraction(b)),
                      a.exponent - b.exponent);
}

SG_FN sg_wide sg_wide_one(void) {
  return sg_make_wide(sg_make_pair(SG_R(1.0), SG_R(0.0)), SG_R(0.0));
}

SG_FN sg_wide sg_wide_inverse(sg_wide w) { return sg_wide_divide(sg_wide_one(), w); }

// 1 + w. It keeps a tiny w in full, as its low part.
SG_FN sg_wide sg_wide_one_plus(sg_wide w) {
  const real lowest = (real)(1 - SG_EXPONENT_BIAS);
  const real exponent = sg_max(w.exponent, SG_R(0.0));
  const real one = sg_power_of_two(sg_max(-exponent, lowest) + SG_ROUNDER);
  const real unit = sg_power_of_two(w.exponent - exponent + SG_ROUNDER);
  const real scale = w.exponent < lowest ? SG_R(0.0) : unit;
  const sg_pair sum = sg_pair_plus(sg_make_pair(w.hi * scale, w.lo * scale), one);
  return sg_make_wide(sum, exponent);
}

SG_FN sg_wide sg_wide_sqrt(sg_wide w) {
  const real half_exponent = floor(SG_R(0.5) * w.exponent);
  const real scale = SG_R(1.0) + fma(SG_R(-2.0), half_exponent, w.exponent);
  const real root = sqrt(scale * w.hi);
  const real rest = fma(scale, w.lo, fma(-root, root, scale * w.hi));
  return sg_make_wide(sg_make_pair(root, SG_R(0.5) * rest / root), half_exponent);
}

// w * exp(x), which loses nothing where x is tiny.
SG_FN sg_wide sg_wide_times_exp(sg_wide w, real x) {
  const real k = fma(x, SG_LOG2E, SG_ROUNDER) - SG_ROUNDER;
  const real r = fma(k, -SG_LN2_LO, fma(k, -SG_LN2, x));
  const real growth = fma(r * r, sg_exp_polynomial(r), r);
  const sg_wide factor = sg_make_wide(sg_fast_two_sum(SG_R(1.0), growth), k);
  return sg_wide_normalise(sg_wide_multiply(w, factor));
}

// The power of two that brings a positive normal x near 1. It is 0 at the very top of the range.
SG_FN real sg_unit_scale(real x) { return SG_R(0.5) * sg_log_split_normal(x).scale; }

SG_FN sg_pair sg_pair_subtract(sg_pair a, sg_pair b) { return sg_pair_add(a, sg_pair_negate(b)); }

// For a power of two.
SG_FN sg_pair sg_pair_scale(sg_pair a, real unit) { return sg_make_pair(a.hi * unit, a.lo * unit); }

SG_FN sg_pair sg_pair_half(sg_pair a) { return sg_pair_scale(a, SG_R(0.5)); }

SG_FN sg_pair sg_pair_of(real x) { return sg_make_pair(x, SG_R(0.0)); }

// first ? a : b, for `first` 0 or 1. GCC turns a chain of conditionals into branches, and then will
// not vectorise the loop; with masks it does.
SG_FN real sg_choose(int first, real a, real b) {
#if SG_HOST
  const sg_bits mask = (sg_bits)first - (sg_bits)1;
  return sg_from_bits((sg_to_bits(a) & ~mask) + (sg_to_bits(b) & mask));
#else
  return first ? a : b;
#endif
}

// Field by field, which vectorises on the host where a choice between structures does not.
SG_FN sg_pair sg_pair_choose(int first, sg_pair a, sg_pair b) {
  return sg_make_pair(first ? a.hi : b.hi, first ? a.lo : b.lo);
}

// As sg_choose(). Densities with two formulas work out both on the host, eight values at a time,
// and choose with this.
SG_FN sg_pair sg_pair_blend(int first, sg_pair a, sg_pair b) {
  return sg_make_pair(sg_choose(first, a.hi, b.hi), sg_choose(first, a.lo, b.lo));
}

SG_FN sg_wide sg_wide_choose(int first, sg_wide a, sg_wide b) {
  return sg_make_wide(sg_pair_choose(first, sg_wide_fraction(a), sg_wide_fraction(b)),
                      first ? a.exponent : b.exponent);
}

SG_FN int sg_is_positive_finite(real x) { return (x > SG_R(0.0)) & (x <= SG_MAX); }
