// Numbers with their first and second derivatives by two variables, a and b. The compiler drops
// those that a kernel does not read.

typedef struct {
  real v;
  real a;
  real b;
  real aa;
  real ab;
  real bb;
} sg_jet;

SG_FN sg_jet sg_make_jet(real v, real a, real b, real aa, real ab, real bb) {
  sg_jet x;
  x.v = v;
  x.a = a;
  x.b = b;
  x.aa = aa;
  x.ab = ab;
  x.bb = bb;
  return x;
}

// A function of a alone.
SG_FN sg_jet sg_jet_of_a(real v, real a, real aa) {
  return sg_make_jet(v, a, SG_R(0.0), aa, SG_R(0.0), SG_R(0.0));
}

// scale * x + offset.
SG_FN sg_jet sg_jet_line(sg_jet x, real scale, real offset) {
  return sg_make_jet(fma(scale, x.v, offset), scale * x.a, scale * x.b, scale * x.aa, scale * x.ab,
                     scale * x.bb);
}

// scale * x + y.
SG_FN sg_jet sg_jet_add(sg_jet x, real scale, sg_jet y) {
  return sg_make_jet(fma(scale, x.v, y.v), fma(scale, x.a, y.a), fma(scale, x.b, y.b),
                     fma(scale, x.aa, y.aa), fma(scale, x.ab, y.ab), fma(scale, x.bb, y.bb));
}

SG_FN sg_jet sg_jet_times(sg_jet x, sg_jet y) {
  return sg_make_jet(x.v * y.v, fma(x.a, y.v, x.v * y.a), fma(x.b, y.v, x.v * y.b),
                     fma(x.aa, y.v, fma(x.a + x.a, y.a, x.v * y.aa)),
                     fma(x.ab, y.v, fma(x.a, y.b, fma(x.b, y.a, x.v * y.ab))),
                     fma(x.bb, y.v, fma(x.b + x.b, y.b, x.v * y.bb)));
}

// A function f of x, given f, x f' and x^2 f''.
SG_FN sg_jet sg_jet_through(sg_jet x, real inverse, real f, real first, real second) {
  const real a = x.a * inverse;
  const real b = x.b * inverse;
  return sg_make_jet(f, first * a, first * b, fma(second * a, a, first * (x.aa * inverse)),
                     fma(second * a, b, first * (x.ab * inverse)),
                     fma(second * b, b, first * (x.bb * inverse)));
}

SG_FN sg_jet sg_jet_inverse(sg_jet x) {
  const real inverse = sg_inverse(x.v);
  return sg_jet_through(x, inverse, inverse, -inverse, inverse + inverse);
}

// The derivatives of log(x), beside a value of 0.
SG_FN sg_jet sg_jet_log(sg_jet x) {
  return sg_jet_through(x, SG_R(1.0) / x.v, SG_R(0.0), SG_R(1.0), SG_R(-1.0));
}

// top / (bottom + rest). A continued fraction is worked out from its far end, since near the mean of
// a large shape its first convergents are wild, and their derivatives would cancel.
SG_FN sg_jet sg_jet_level(sg_jet top, sg_jet bottom, sg_jet rest) {
  return sg_jet_times(top, sg_jet_inverse(sg_jet_add(rest, SG_R(1.0), bottom)));
}

// The search for that end, by the steps between the convergents (Steed).
typedef struct {
  real levels;
  real ratio;
  real step;  // over the first
} sg_depth;

// Near the mean a fraction has some 10 times the cube root of the smaller shape in levels. This
// bound serves shapes up to 1e11. Past it the result is NaN.
#define SG_MOST_LEVELS SG_R(60000.0)

SG_FN sg_depth sg_depth_start(sg_jet bottom) {
  sg_depth depth;
  depth.levels = SG_R(1.0);
  depth.ratio = sg_inverse(bottom.v);
  depth.step = SG_R(1.0);
  return depth;
}

// A whole shape ends the fraction's value with a top of 0, but not its derivatives.
SG_FN sg_depth sg_depth_next(sg_depth depth, sg_jet top, sg_jet bottom) {
  const real size = sg_max(fabs(top.v), SG_R(0.015625) * (fabs(top.a) + fabs(top.b)));
  sg_depth next;
  next.levels = depth.levels + SG_R(1.0);
  next.ratio = sg_inverse(fma(top.v, depth.ratio, bottom.v));
  next.step = depth.step * fabs((size * depth.ratio) * next.ratio);
  return next;
}

// A slow fraction has much left behind each step, and more in its derivatives. False for NaN.
SG_FN int sg_is_shallow(sg_depth depth) {
  const real n = depth.levels;
  const real slowness = fma(n * n, n * SG_R(0.000244140625), SG_R(1.0));
  return (depth.step * slowness > SG_EPSILON) & (n < SG_MOST_LEVELS);
}

// What lies beyond the last level: nothing, or NaN if the search failed.
SG_FN sg_jet sg_beyond_depth(sg_depth depth) {
  const int is_found = (depth.step <= SG_EPSILON) & (depth.levels < SG_MOST_LEVELS);
  return sg_jet_of_a(sg_nan_unless(is_found), SG_R(0.0), SG_R(0.0));
}
