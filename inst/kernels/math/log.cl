// Logarithms, good to about 1 ULP. Like the exponentials, they have no branch on the host.

// x = 2^k * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
typedef struct {
  real k;
  real f;
  real scale;  // 2^(1 - k), or 0 where that underflows
} sg_log_parts;

// For a positive normal x.
SG_FN sg_log_parts sg_log_split_normal(real x) {
  const sg_bits one = sg_to_bits(SG_R(1.0));
  const sg_bits biased = (sg_to_bits(x) + (one - sg_to_bits(SG_SQRT_HALF))) >> SG_FRACTION_BITS;
  const sg_bits shift = one - (biased << SG_FRACTION_BITS);
  sg_log_parts parts;
  parts.k = sg_from_bits(sg_to_bits(SG_ROUNDER) + biased) - (SG_ROUNDER + (real)SG_EXPONENT_BIAS);
  parts.f = sg_from_bits(sg_to_bits(x) + shift) - SG_R(1.0);
  parts.scale = sg_from_bits(sg_to_bits(SG_R(2.0)) + shift);
  return parts;
}

// For a positive finite x. If it is subnormal, `scale` is merely some finite number.
SG_FN sg_log_parts sg_log_split(real x) {
  const int subnormal = x < SG_MIN;
  sg_log_parts parts = sg_log_split_normal(subnormal ? x * (SG_R(1.0) / SG_EPSILON) : x);
  parts.k = subnormal ? parts.k - (real)SG_FRACTION_BITS : parts.k;
  return parts;
}

// k log(2) + log(1 + f) + extra, for a tiny `extra`. With s = f / (2 + f), log(1 + f) is
// 2 atanh(s), and 2 s is f - s f: so the rounding of s touches only the smaller term.
SG_FN real sg_log_series(real k, real f, real s, real extra) {
  const real square = s * s;
  const real rest = fma(s, fma(square, sg_log_polynomial(square), -f), fma(k, SG_LN2_LO, extra));
  return fma(k, SG_LN2, f + rest);
}

SG_FN real sg_log_join(real k, real f, real extra) {
  return sg_log_series(k, f, sg_quotient(f, SG_R(2.0) + f), extra);
}

// `result` if x is positive and finite; otherwise the logarithm of x.
SG_FN real sg_log_edges(real x, real result) {
  const real edge = x == SG_R(0.0) ? -SG_INF : SG_NAN;
  result = x <= SG_MAX ? result : x;
  return x <= SG_R(0.0) ? edge : result;
}

// log(x), for an x that is known to be positive, normal and finite.
SG_FN real sg_log_normal(real x) {
  const sg_log_parts parts = sg_log_split_normal(x);
  return sg_log_join(parts.k, parts.f, -SG_R(0.0));
}

SG_FN real sg_log(real x) {
  const sg_log_parts parts = sg_log_split(x);
  return sg_log_edges(x, sg_log_join(parts.k, parts.f, -SG_R(0.0)));
}

// log(hi + lo), where lo is no more than a few units in the last place of hi.
SG_FN real sg_log_sum(real hi, real lo) {
  const sg_log_parts parts = sg_log_split(hi);
  const sg_pair f = sg_fast_two_sum(parts.f, lo * (SG_R(0.5) * parts.scale));
  return sg_log_edges(hi, sg_log_join(parts.k, f.hi, fma(-f.hi, f.lo, f.lo)));
}

SG_FN real sg_log1p(real x) {
  const real sum = SG_R(1.0) + x;
  const real result = sg_log_sum(sum, x - (sum - SG_R(1.0)));
  return fabs(x) < SG_R(0.25) * SG_EPSILON ? x : result;
}

// log(1 - exp(x)) for x <= 0. Note the sign: Maechler's log1mexp(a) is this at x = -a.
SG_FN real sg_log1mexp(real x) {
  const real power = sg_exp(x);
  const real near_zero = -sg_expm1(x);
  const sg_pair far = sg_fast_two_sum(SG_R(1.0), -power);
  const int is_near = x > -SG_LN2;
  const real result = sg_log_sum(is_near ? near_zero : far.hi, is_near ? SG_R(0.0) : far.lo);
  return power < SG_R(0.25) * SG_EPSILON ? -power : result;
}

// log(1 + exp(x)).
SG_FN real sg_log1pexp(real x) { return sg_max(x, SG_R(0.0)) + sg_log1p(sg_exp(-fabs(x))); }

// f / (2 + f) in two parts.
SG_FN sg_pair sg_log_quotient(real f) {
  const real inverse = sg_inverse(SG_R(2.0) + f);
  const real s = f * inverse;
  return sg_make_pair(s, fma(-s, f, fma(SG_R(-2.0), s, f)) * inverse);
}

// log(x) in two parts, with a relative error near SG_EPSILON / 1000. lo is 0 at the edges.
SG_FN sg_pair sg_log_pair(real x) {
  const sg_log_parts parts = sg_log_split(x);
  const sg_pair quotient = sg_log_quotient(parts.f);
  const real s = quotient.hi;
  const sg_pair square = sg_two_product(s, s);
  const sg_pair third =
      sg_pair_multiply(sg_pair_times(square, s), sg_make_pair(SG_TWO_THIRDS, SG_TWO_THIRDS_LO));
  const real fifth = s * square.hi * square.hi * sg_log_pair_polynomial(square.hi);
  const sg_pair series = sg_fast_two_sum(SG_R(2.0) * s, third.hi);
  const sg_pair whole = sg_pair_times(sg_make_pair(SG_LN2, SG_LN2_LO), parts.k);
  const sg_pair sum = sg_fast_two_sum(whole.hi, series.hi);
  const real slope = fma(SG_R(2.0), square.hi, SG_R(2.0));
  const real small = fma(slope, quotient.lo, third.lo) + series.lo + whole.lo + sum.lo;
  const sg_pair result = sg_fast_two_sum(sum.hi, small + fifth);
  const real hi = sg_log_edges(x, result.hi);
  return sg_make_pair(hi, sg_is_finite(hi) ? result.lo : SG_R(0.0));
}
