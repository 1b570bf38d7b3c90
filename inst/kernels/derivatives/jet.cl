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

// a1 / (b1 + a2 / (b2 + ...)), as a sum of the steps between its convergents (Steed).
typedef struct {
  sg_jet ratio;
  sg_jet step;
  sg_jet sum;
} sg_jet_fraction;

SG_FN sg_jet_fraction sg_jet_fraction_start(sg_jet top, sg_jet bottom) {
  sg_jet_fraction f;
  f.ratio = sg_jet_inverse(bottom);
  f.step = sg_jet_times(top, f.ratio);
  f.sum = f.step;
  return f;
}

SG_FN sg_jet_fraction sg_jet_fraction_step(sg_jet_fraction f, sg_jet top, sg_jet bottom) {
  const sg_jet lean = sg_jet_times(top, f.ratio);
  sg_jet_fraction next;
  next.ratio = sg_jet_inverse(sg_jet_add(lean, SG_R(1.0), bottom));
  next.step = sg_jet_times(sg_jet_times(sg_jet_line(lean, SG_R(-1.0), SG_R(0.0)), next.ratio), f.step);
  next.sum = sg_jet_add(next.step, SG_R(1.0), f.sum);
  return next;
}

// A whole shape ends the fraction's value, but not its derivative, so both must settle. False for
// NaN.
SG_FN int sg_jet_is_moving(real step, real sum) { return fabs(step) > SG_EPSILON * fabs(sum); }
