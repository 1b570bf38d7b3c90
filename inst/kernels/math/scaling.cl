// Division by a scale parameter. The quotient comes in two parts and costs no division: far in a
// tail, one unit in the last place of the quotient is hundreds in the probability.

// Nothing here depends on a location, so that a vector of them leaves this work outside the loop.
typedef struct {
  real shrink;  // 1/4 where an offset may overflow though its quotient does not; else 1
  real boost;   // a power of two that keeps `inverse` finite; nearly always 1
  real scale;   // times both, and finite
  real inverse;
  sg_factor height;  // the reciprocal of the scale itself
} sg_scaling;

// A scale of 0 or infinity divides as it would in IEEE arithmetic. A negative one gives NaN.
// Shrinking costs a subnormal offset two bits, so it is done only where the scale is above `wide`.
SG_FN sg_scaling sg_scaling_from(real scale, real wide) {
  const int is_wide = scale > wide;
  const int is_narrow = scale < SG_TINY;
  sg_scaling s;
  s.shrink = is_wide ? SG_R(0.25) : SG_R(1.0);
  s.boost = is_narrow ? SG_BOOST : SG_R(1.0);
  const real boosted = scale < SG_R(0.0) ? SG_NAN : scale * (s.shrink * s.boost);
  s.scale = sg_min(boosted, SG_MAX);
  s.inverse = SG_R(1.0) / boosted;
  const real twos = sg_select(is_wide, SG_R(-2.0), SG_R(0.0));
  s.height = sg_make_factor(s.inverse, sg_select(is_narrow, SG_BOOST_TWOS, twos));
  return s;
}

// For a family with a location.
SG_FN sg_scaling sg_scaling_prepare(real scale) { return sg_scaling_from(scale, SG_R(0.25)); }

// (x - location) * shrink, exactly: sg_two_sum(), with a product fused into its additions.
SG_FN sg_pair sg_shrunk_offset(real x, real location, sg_scaling s) {
  const real origin = location * s.shrink;
  const real sum = fma(x, s.shrink, -origin);
  const real origin_part = fma(-x, s.shrink, sum);
  return sg_make_pair(sum, fma(x, s.shrink, origin_part - sum) - (origin + origin_part));
}

// Such an offset over the scale.
SG_FN sg_pair sg_unscale_shrunk(sg_pair offset, sg_scaling s) {
  const real boosted = offset.hi * s.boost;
  const real hi = boosted * s.inverse;
  return sg_make_pair(hi, fma(offset.lo, s.boost, fma(-hi, s.scale, boosted)) * s.inverse);
}

// The same for its first part alone.
SG_FN sg_pair sg_unscale_rounded(real offset, sg_scaling s) {
  const real boosted = offset * s.boost;
  const real hi = boosted * s.inverse;
  return sg_make_pair(hi, fma(-hi, s.scale, boosted) * s.inverse);
}

// x / scale.
SG_FN sg_pair sg_unscale(sg_pair x, sg_scaling s) {
  sg_scaling whole = s;
  whole.boost = s.shrink * s.boost;
  return sg_unscale_shrunk(x, whole);
}

// (x - location) / scale.
SG_FN sg_pair sg_standardise(real x, real location, sg_scaling s) {
  return sg_unscale_shrunk(sg_shrunk_offset(x, location, s), s);
}

// factor * exp(exponent) / scale, with no early underflow.
SG_FN real sg_unscaled_exp(sg_pair exponent, real factor, sg_scaling s) {
  const sg_factor height = sg_make_factor(factor * s.height.value, s.height.twos);
  return sg_exp_by(exponent.hi, exponent.lo, height);
}

// location + scale * z, where the product alone may overflow.
SG_FN real sg_locate(real z, real location, real scale) {
  const real sum = fma(scale, z, location);
#ifdef SG_SPLIT_FMA
  if (!sg_is_finite(sum)) return SG_R(2.0) * fma(scale, SG_R(0.5) * z, SG_R(0.5) * location);
#endif
  return sum;
}

// log(x) in two parts, the second of them not small. For a sum in which a large logarithm cancels.
SG_FN sg_pair sg_log_apart(real x) {
  const sg_log_parts parts = sg_log_split(x);
  const sg_pair whole = sg_pair_times(sg_make_pair(SG_LN2, SG_LN2_LO), parts.k);
  return sg_make_pair(sg_log_edges(x, whole.hi), sg_log_join(-SG_R(0.0), parts.f, whole.lo));
}

// exponent + such a logarithm.
SG_FN real sg_plus_logarithm(sg_pair exponent, sg_pair apart) {
  return sg_pair_value(sg_make_pair(exponent.hi + apart.hi, exponent.lo + apart.lo));
}
