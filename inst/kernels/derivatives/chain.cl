// The chain rule's arithmetic, and the ranges that rules of differentiation keep to.

// An infinite operand may move infinitely fast, and yet not move a finite value.
SG_FN int sg_rests(real operand, real value, real shrink) {
  return (sg_r_is_infinite(operand) & sg_is_finite(value)) | (shrink == SG_R(0.0));
}

// tangent * slope. What does not move changes nothing, however steep the slope; and where an
// operation `rests`, no tangent moves it.
SG_FN real sg_chain(real tangent, real slope, int rests) {
  const int is_still = (tangent == SG_R(0.0)) | ((slope == SG_R(0.0)) & rests);
  return sg_select(is_still, SG_R(0.0), tangent * slope);
}

// A power of two, by which a unit has a finite reciprocal.
SG_FN real sg_unit_boost(real unit) { return sg_select(fabs(unit) < SG_MIN, SG_BOOST, SG_R(1.0)); }

// The square of a number between this and its reciprocal is in range.
#if SG_DOUBLE
#define SG_FAINT SG_R(1e-140)
#else
#define SG_FAINT SG_R(1e-17)
#endif

SG_FN int sg_is_faint(real x) { return x < SG_FAINT; }

// x, moved off the ends of a range from 0 to `top`, which is 1 or infinite. The derivative at an
// end is the limit of those beside it.
SG_FN real sg_off_ends(real x, real top) {
  const real inside = sg_select(top == SG_INF, SG_R(1.0) / SG_FAINT, top - SG_R(0.5) * SG_EPSILON);
  return sg_select(x == SG_R(0.0), SG_FAINT, sg_select(x == top, inside, x));
}
