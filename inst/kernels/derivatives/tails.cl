// What the derivatives of the incomplete gamma and beta functions need beyond their densities'.
//
// Let u be log(z), or the logit. A tail is the density of u over a `slope`, which a continued
// fraction gives. The fraction is differentiated term by term, by each shape in its own units.

typedef struct {
  int upper;  // which tail this is: the one whose fraction is quick
  real slope;
  real excess;  // the slope, less the rate at which the log density falls into the tail
  real beyond;  // excess - 1
  sg_jet log_slope;  // less the log of the tail's own shape, unless the ratio of the shapes is held
} sg_tail_jet;

// The fractions below are slope = own / (own + 1) * (drift + 1 + rest), where `own` is the shape on
// the tail's side and `share` is own - drift.
SG_FN sg_tail_jet sg_tail_jet_of(int upper, real own, sg_jet drift, sg_jet rest, real share,
                                 int is_held) {
  const real inverse = SG_R(1.0) / (own + SG_R(1.0));
  const real part = own * inverse;
  const sg_jet whole = sg_jet_add(sg_jet_line(drift, SG_R(1.0), SG_R(1.0)), SG_R(1.0), rest);
  sg_tail_jet tail;
  tail.upper = upper;
  tail.slope = part * whole.v;
  tail.excess = fma(part, rest.v, share * inverse);
  tail.beyond = fma(part, rest.v, -(drift.v + SG_R(1.0)) * inverse);
  const sg_jet factor = is_held ? sg_jet_of_a(SG_R(0.0), inverse, -inverse * (SG_R(1.0) + part))
                                : sg_jet_of_a(SG_R(0.0), -part, part * part);
  tail.log_slope = sg_jet_add(sg_jet_log(whole), SG_R(1.0), factor);
  return tail;
}

// Level n of the lower tail's fraction (DLMF 8.9.1, even part), or of the upper's (8.9.2).
SG_FN sg_jet sg_gamma_level(int is_top, int upper, real a, real z, real n) {
  if (upper) {
    return is_top ? sg_jet_of_a(n * (a - n), n * a, SG_R(0.0))
                  : sg_jet_of_a((z - a) + fma(SG_R(2.0), n, SG_R(1.0)), -a, SG_R(0.0));
  }
  const real below = sg_inverse(a + fma(SG_R(2.0), n, SG_R(-1.0)));
  const real lean = -a * below;
  const sg_jet ratio = sg_jet_line(sg_jet_of_a(SG_R(1.0), lean, SG_R(2.0) * lean * lean),
                                   z * below, SG_R(0.0));
  if (is_top) {
    const sg_jet rise = n == SG_R(1.0) ? sg_jet_of_a(a + SG_R(1.0), a, SG_R(0.0))
                                       : sg_jet_of_a(n * (a + (n - SG_R(1.0))), n * a, SG_R(0.0));
    return sg_jet_times(sg_jet_times(rise, ratio), ratio);
  }
  // n + n z / (a + 2 n - 1) + (a + n) (1 - z / (a + 2 n + 1))
  const real above = sg_inverse(a + fma(SG_R(2.0), n, SG_R(1.0)));
  const real fall = a * above * (z * above);
  const sg_jet rest = sg_jet_of_a(((a - z) + fma(SG_R(2.0), n, SG_R(1.0))) * above, fall,
                                  SG_R(-2.0) * fall * (a * above));
  return sg_jet_add(sg_jet_line(ratio, n, n), SG_R(1.0),
                    sg_jet_times(sg_jet_of_a(a + n, a, SG_R(0.0)), rest));
}

SG_FN sg_jet sg_gamma_rest(int upper, real a, real z) {
  sg_depth depth = sg_depth_start(sg_gamma_level(0, upper, a, z, SG_R(1.0)));
  while (sg_is_shallow(depth)) {
    const real n = depth.levels + SG_R(1.0);
    depth = sg_depth_next(depth, sg_gamma_level(1, upper, a, z, n), sg_gamma_level(0, upper, a, z, n));
  }
  sg_jet rest = sg_beyond_depth(depth);
  for (real n = depth.levels; n > SG_R(0.0); n -= SG_R(1.0)) {
    rest = sg_jet_level(sg_gamma_level(1, upper, a, z, n), sg_gamma_level(0, upper, a, z, n), rest);
  }
  return sg_jet_line(rest, sg_r_loops_are_cut() ? SG_NAN : SG_R(1.0), SG_R(0.0));
}

SG_FN sg_tail_jet sg_gamma_jet(real a, real z) {
  if (!(z > a + SG_R(1.0))) {
    return sg_tail_jet_of(0, a, sg_jet_of_a(a - z, a, SG_R(0.0)), sg_gamma_rest(0, a, z), z, 0);
  }
  const sg_jet rest = sg_gamma_rest(1, a, sg_min(z, SG_HUGE));
  const sg_jet whole = sg_jet_add(sg_jet_of_a((z - a) + SG_R(1.0), -a, SG_R(0.0)), SG_R(1.0), rest);
  sg_tail_jet tail;
  tail.upper = 1;
  tail.slope = whole.v;
  tail.excess = SG_R(1.0) + rest.v;
  tail.beyond = rest.v;
  tail.log_slope = sg_jet_log(whole);
  return tail;
}

// The beta's fraction is written in these, and in quotients that tend to 0 or 1 as `a` grows. If
// x / y moves with a / b, as for t, F and the negative binomial, a huge shape then changes every
// term by as little as it changes the tail, and nothing cancels.
typedef struct {
  real a;
  sg_jet x;
  sg_jet bx;
  sg_jet drift;  // a y - b x
  real y;
} sg_beta_terms;

// 1 / (a + k).
SG_FN sg_jet sg_jet_over_shape(real a, real k) {
  const real inverse = sg_inverse(a + k);
  const real lean = -a * inverse;
  return sg_jet_of_a(inverse, inverse * lean, SG_R(2.0) * inverse * lean * lean);
}

// (a + k) / (a + k + m).
SG_FN sg_jet sg_jet_shape_ratio(real a, real k, real m) {
  const sg_jet inverse = sg_jet_over_shape(a, k + m);
  return sg_jet_of_a((a + k) * inverse.v, -m * inverse.a, -m * inverse.aa);
}

// Level n of the even part of DLMF 8.17.22, as DiDonato and Morris (1992) arrange it.
SG_FN sg_jet sg_beta_level(int is_top, sg_beta_terms t, real n) {
  const sg_jet less = sg_jet_line(sg_jet_add(t.x, -n, t.bx), n, SG_R(0.0));  // n (b - n) x
  const sg_jet inverse = sg_jet_over_shape(t.a, fma(SG_R(2.0), n, SG_R(-1.0)));
  if (is_top) {
    const sg_jet ratio = sg_jet_shape_ratio(t.a, n - SG_R(1.0), n);
    const sg_jet more = sg_jet_add(sg_jet_times(ratio, t.x), SG_R(1.0), sg_jet_times(inverse, t.bx));
    const sg_jet top = sg_jet_times(more, less);
    return n == SG_R(1.0) ? top : sg_jet_times(ratio, top);
  }
  sg_jet sum = sg_jet_add(t.x, -n, t.drift);
  sum.v = t.drift.v + fma(n, SG_R(1.0) + t.y, SG_R(1.0));
  return sg_jet_add(sg_jet_line(sg_jet_times(less, inverse), SG_R(1.0), n), SG_R(1.0),
                    sg_jet_times(sg_jet_shape_ratio(t.a, n, n + SG_R(1.0)), sum));
}

SG_FN sg_jet sg_beta_rest(sg_beta_terms t) {
  sg_depth depth = sg_depth_start(sg_beta_level(0, t, SG_R(1.0)));
  while (sg_is_shallow(depth)) {
    const real n = depth.levels + SG_R(1.0);
    depth = sg_depth_next(depth, sg_beta_level(1, t, n), sg_beta_level(0, t, n));
  }
  sg_jet rest = sg_beyond_depth(depth);
  for (real n = depth.levels; n > SG_R(0.0); n -= SG_R(1.0)) {
    rest = sg_jet_level(sg_beta_level(1, t, n), sg_beta_level(0, t, n), rest);
  }
  return sg_jet_line(rest, sg_r_loops_are_cut() ? SG_NAN : SG_R(1.0), SG_R(0.0));
}

SG_FN sg_beta_terms sg_beta_terms_of(real a, real b, real x, real y, real drift, int is_held) {
  const real zero = SG_R(0.0);
  const real bx = b * x;
  const real xy = x * y;
  const real twice = SG_R(2.0) * xy;
  sg_beta_terms t;
  t.a = a;
  t.y = y;
  if (is_held) {
    t.x = sg_make_jet(x, xy, -xy, -twice * x, xy * (x - y), twice * y);
    t.bx = sg_jet_line(sg_make_jet(SG_R(1.0), y, x, -twice, twice, -twice), bx, zero);
    t.drift = sg_jet_line(sg_make_jet(SG_R(1.0), y, x, -twice, twice, -twice), drift, zero);
  } else {
    t.x = sg_jet_of_a(x, zero, zero);
    t.bx = sg_make_jet(bx, zero, bx, zero, zero, zero);
    t.drift = sg_make_jet(drift, a * y, -bx, zero, zero, zero);
  }
  return t;
}

// y is 1 - x, and `drift` is a y - b x. If `held` is 1, the derivatives hold x b / (y a), not x.
SG_FN sg_tail_jet sg_beta_jet(real a, real b, real x, real y, real drift, real held) {
  const int upper = drift < x - y;
  const int is_held = held != SG_R(0.0);
  const sg_beta_terms t = sg_beta_terms_of(upper ? b : a, upper ? a : b, upper ? y : x,
                                           upper ? x : y, upper ? -drift : drift, is_held);
  const sg_jet rest = sg_beta_rest(t);
  sg_tail_jet tail = sg_tail_jet_of(upper, t.a, t.drift, rest, fma(t.a, t.x.v, t.bx.v), is_held);
  const sg_jet g = tail.log_slope;
  if (upper) tail.log_slope = sg_make_jet(g.v, g.b, g.a, g.bb, g.ab, g.aa);
  return tail;
}
