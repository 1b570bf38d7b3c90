// Shapes so near 0 that the tail beyond them, which is about their own size, would be subnormal.
// That tail and the density are proportional to such a shape. So the shape is lifted by a power of
// two, and what comes of it is dropped by the same power.

// The exponent that lifts a shape, or degrees of freedom, to about SG_TINY. Nearly always 0.
SG_FN real sg_lift_of(real shape) {
  const real exponent = (real)(SG_FRACTION_BITS + 1 - SG_EXPONENT_BIAS);
  return sg_max(exponent - sg_widen(shape).exponent, SG_R(0.0));
}

SG_FN real sg_lifted(real shape, real lift) { return shape * sg_power_of_two(lift + SG_ROUNDER); }

// A logarithm, less lift * log(2).
SG_FN sg_pair sg_dropped_log(sg_pair logarithm, real lift) {
  return sg_pair_add(logarithm, sg_pair_times(sg_make_pair(SG_LN2, SG_LN2_LO), -lift));
}

// The tail that a lifted shape gives is always the one that is proportional to it.
SG_FN sg_tail sg_dropped_tail(sg_tail tail, real lift) {
  if (lift == SG_R(0.0)) return tail;
  return sg_make_tail(sg_dropped_log(tail.exponent, lift), tail.factor, tail.slope, tail.upper);
}

// `upper` says which tail is proportional. Where it is not tiny, every quantile is out of range.
SG_FN sg_target sg_lifted_target(sg_target target, real lift, int upper) {
  if (lift == SG_R(0.0)) return target;
  const sg_pair raised = sg_dropped_log(sg_pair_choose(upper, target.upper, target.lower), -lift);
  const sg_pair tiny = sg_pair_choose(raised.hi < SG_R(-8.0), raised, sg_pair_of(SG_R(-8.0)));
  const sg_pair rest = sg_pair_of(-sg_exp(tiny.hi));
  sg_target lifted;
  lifted.lower = sg_pair_choose(upper, rest, tiny);
  lifted.upper = sg_pair_choose(upper, tiny, rest);
  return lifted;
}

#define SG_LIFTED_TOO (SG_TINY / SG_EPSILON)

// The two shapes of a beta variable. If both are tiny, the tails depend on their ratio alone, so
// they are lifted together.
typedef struct {
  real a;
  real b;
  real of_density;
  real of_tail;
} sg_lifts;

SG_FN sg_lifts sg_lifts_of(real a, real b) {
  sg_lifts lifts;
  lifts.a = a;
  lifts.b = b;
  lifts.of_density = lifts.of_tail = SG_R(0.0);
  if (sg_min(a, b) < SG_TINY) {
    const real lift = sg_lift_of(sg_min(a, b));
    const real other = sg_max(a, b) < SG_LIFTED_TOO ? lift : SG_R(0.0);
    lifts.a = sg_lifted(a, a < b ? lift : other);
    lifts.b = sg_lifted(b, a < b ? other : lift);
    lifts.of_density = lift;
    lifts.of_tail = lift - other;
  }
  return lifts;
}
