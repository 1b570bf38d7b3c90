// The regularised incomplete beta function: the tails of a beta variable with shapes a and b.

typedef struct {
  real a;
  real b;
  sg_wide sum;
  int is_modest;         // the density comes from the textbook formula, not from the deviance
  sg_pair log_constant;  // -log(B(a, b)) for the first, and the log density's peak for the second
  sg_pair log_small;     // -log(s B(a, b)) for the smaller shape s, if s < 1
} sg_beta_shape;

// For shapes of at least 1 that change with every count: the deviance's constant is the cheaper.
SG_FN sg_beta_shape sg_count_beta_shape_of(real a, real b) {
  sg_beta_shape shape;
  shape.a = a;
  shape.b = b;
  shape.sum = sg_wide_sum(a, b);
  shape.is_modest = 0;
  shape.log_constant = sg_pair_plus(sg_log_beta_main(a, b), sg_beta_remainders(a, b));
  shape.log_small = sg_pair_of(SG_R(0.0));
  return shape;
}

// For positive finite shapes.
SG_FN sg_beta_shape sg_beta_shape_of(real a, real b) {
  const real least = sg_min(a, b);
  const real most = sg_max(a, b);
  sg_beta_shape shape;
  shape.a = a;
  shape.b = b;
  shape.sum = sg_wide_sum(a, b);
  shape.is_modest = least < SG_UNIFORM_SHAPE;
  shape.log_small = sg_pair_of(SG_R(0.0));
  if (least < SG_R(1.0)) shape.log_small = sg_log_small_beta(least, most);
  if (least <= SG_R(1.0) || most == SG_R(1.0)) {
    // B(1, b) is 1 / b, and the uniform density must be exactly 1.
    const int has_one = (least == SG_R(1.0)) | (most == SG_R(1.0));
    const sg_pair logarithm = sg_log_positive(least == SG_R(1.0) ? most : least);
    shape.log_constant = has_one ? logarithm : sg_pair_add(logarithm, shape.log_small);
    return shape;
  }
  shape.log_constant = sg_pair_plus(sg_log_beta_main(a, b), sg_beta_remainders(a, b));
  if (shape.is_modest) {
    shape.log_constant = sg_pair_subtract(shape.log_constant, sg_log_beta_mean_power(least, most));
  }
  return shape;
}

// x and y = 1 - x, each to full relative accuracy.
typedef struct {
  sg_wide x;
  sg_wide y;
  sg_pair plain_x;  // these may have underflowed
  sg_pair plain_y;
} sg_beta_point;

// For x strictly between 0 and 1.
SG_FN sg_beta_point sg_beta_point_of(real x) {
  sg_beta_point point;
  point.plain_x = sg_pair_of(x);
  point.plain_y = sg_fast_two_sum(SG_R(1.0), -x);
  point.x = sg_widen(x);
  point.y = sg_widen_pair(point.plain_y);
  return point;
}

// x is u / (u + v). The larger of x and y is 1 minus the smaller, so that its logarithm is right.
SG_FN sg_beta_point sg_beta_point_of_parts(sg_wide u, sg_wide v) {
  const int x_is_less = u.exponent < v.exponent;
  const sg_pair less = sg_pair_choose(x_is_less, sg_wide_fraction(u), sg_wide_fraction(v));
  const sg_pair more = sg_pair_choose(x_is_less, sg_wide_fraction(v), sg_wide_fraction(u));
  const real exponent = -fabs(u.exponent - v.exponent);
  const sg_pair sum = sg_pair_add(more, sg_narrow(sg_make_wide(less, exponent)));
  const sg_wide share = sg_make_wide(sg_pair_ratio(less, sum), exponent);
  const sg_pair plain = sg_narrow(share);
  const sg_pair rest = sg_pair_plus(sg_pair_negate(plain), SG_R(1.0));
  const sg_wide wide_rest = sg_make_wide(rest, SG_R(0.0));
  sg_beta_point point;
  point.x = sg_wide_choose(x_is_less, share, wide_rest);
  point.y = sg_wide_choose(x_is_less, wide_rest, share);
  point.plain_x = sg_pair_choose(x_is_less, plain, rest);
  point.plain_y = sg_pair_choose(x_is_less, rest, plain);
  return point;
}

// From x / y.
SG_FN sg_beta_point sg_beta_point_of_odds(sg_wide odds) {
  return sg_beta_point_of_parts(odds, sg_wide_one());
}

// x^a y^b / B(a, b) is its peak times exp(-value).
typedef struct {
  sg_pair value;
  sg_pair log_ratios;  // log(x y), less its value at the mean
  real drift;
} sg_beta_deviance;

SG_FN sg_beta_deviance sg_beta_deviance_at(sg_beta_shape shape, sg_beta_point point) {
  const sg_deviance first = sg_deviance_of(shape.a, sg_wide_multiply(shape.sum, point.x));
  const sg_deviance second = sg_deviance_of(shape.b, sg_wide_multiply(shape.sum, point.y));
  sg_beta_deviance result;
  result.value = sg_pair_add(first.value, second.value);
  result.log_ratios = sg_pair_add(first.log_ratio, second.log_ratio);
  result.drift = shape.a < shape.b ? -first.gap : second.gap;
  return result;
}

// The density with respect to the logit, x^a y^b / B(a, b).
typedef struct {
  sg_pair log_density;
  real drift;        // a y - b x, the slope of that in the logit
  sg_pair deviance;  // unless the shapes are modest
  sg_pair x_power;   // a log(x) and b log(y), if they are
  sg_pair y_power;
  sg_pair bx;  // these two keep their digits where x or y has underflowed
  sg_pair ay;
} sg_beta_kernel;

SG_FN sg_beta_kernel sg_beta_kernel_at(sg_beta_shape shape, sg_beta_point point) {
  sg_beta_kernel at;
  at.deviance = at.x_power = at.y_power = sg_pair_of(SG_INF);
  at.bx = sg_pair_times(point.plain_x, shape.b);
  at.ay = sg_pair_times(point.plain_y, shape.a);
  const int x_is_tiny = point.plain_x.hi < SG_TINY;
  const int is_at_end = sg_min(point.plain_x.hi, point.plain_y.hi) < SG_TINY;
  if (is_at_end) {
    const sg_wide tiny = sg_wide_choose(x_is_tiny, point.x, point.y);
    const sg_pair product = sg_narrow(sg_wide_times(tiny, x_is_tiny ? shape.b : shape.a));
    at.bx = sg_pair_choose(x_is_tiny, product, at.bx);
    at.ay = sg_pair_choose(x_is_tiny, at.ay, product);
  }
  if (shape.is_modest) {
    at.x_power = sg_pair_times(sg_log_wide(point.x), shape.a);
    at.y_power = sg_pair_times(sg_log_wide(point.y), shape.b);
    if (is_at_end) {
      at.x_power = sg_pair_choose(x_is_tiny, at.x_power, sg_pair_negate(at.ay));
      at.y_power = sg_pair_choose(x_is_tiny, sg_pair_negate(at.bx), at.y_power);
    }
    at.log_density = sg_pair_add(sg_pair_add(at.x_power, at.y_power), shape.log_constant);
    at.drift = (at.ay.hi - at.bx.hi) + (at.ay.lo - at.bx.lo);
  } else {
    const sg_beta_deviance both = sg_beta_deviance_at(shape, point);
    at.deviance = both.value;
    at.log_density = sg_pair_subtract(shape.log_constant, both.value);
    at.drift = both.drift;
  }
  return at;
}

// The even part of the continued fraction DLMF 8.17.22, cleared of divisions. Written with the
// drift (as by DiDonato and Morris 1992), it does not cancel when a shape is huge. Level m is
//
//   (a + 2m + 1) (a + 2m - 3) (a + m - 1) (a + b + m - 1) m (b - m) x^2
//   -------------------------------------------------------------------
//        (a + 2m) ((a - 1) (drift + 1) + 2 m (a + m) (1 + y))
//
// Two powers of two, near 1 / a and 1 / drift, keep the terms in range.
typedef struct {
  real unit;
  real a;
  real bottom_start;
  real bottom_step;
  real sum_start;
  real sum_step;
  real b_start;
  real b_step;
} sg_beta_levels;

SG_FN real sg_beta_level_top(sg_beta_levels l, real m) {
  const real middle = fma(SG_R(2.0) * l.unit, m, l.a);
  const real shapes = fma(m, l.sum_step, l.sum_start) * fma(-m, l.b_step, l.b_start);
  return ((middle + l.unit) * fma(SG_R(-3.0), l.unit, middle)) *
         (fma(l.unit, m - SG_R(1.0), l.a) * m) * shapes;
}

SG_FN real sg_beta_level_bottom(sg_beta_levels l, real m) {
  return fma(SG_R(2.0) * l.unit, m, l.a) *
         fma(m * l.bottom_step, fma(l.unit, m, l.a), l.bottom_start);
}

// The lower tail's slope as top / bottom, for x up to about (a + 1) / (a + b + 2).
SG_FN sg_fraction sg_beta_fraction(real a, real b, real x, real y, real bx, real drift) {
  const real unit = sg_unit_scale(fma(SG_R(0.25), a, SG_R(1.0))) * SG_R(0.25);
  const real scale = sg_unit_scale(fma(SG_R(0.25), drift, SG_R(2.0))) * SG_R(0.25);
  const real b0 = (drift + SG_R(1.0)) * scale;
  sg_beta_levels l;
  l.unit = unit;
  l.a = a * unit;
  l.bottom_start = (l.a - unit) * b0;
  l.bottom_step = SG_R(2.0) * (SG_R(1.0) + y) * scale;
  l.sum_step = x * unit;
  const real sum = fma(a, x, bx) * unit;
  l.sum_start = sum - l.sum_step;
  l.b_step = x * scale * scale;
  l.b_start = bx * scale * scale;

  real m = SG_R(2.0);
  sg_fraction f = sg_fraction_start(sg_beta_level_bottom(l, m));
  for (int i = 0; i < SG_FRACTION_ROUNDS; ++i) {
    m += SG_R(1.0);
    f = sg_fraction_step(f, sg_beta_level_top(l, m), sg_beta_level_bottom(l, m));
    m += SG_R(1.0);
    f = sg_fraction_step(f, sg_beta_level_top(l, m), sg_beta_level_bottom(l, m));
    if (sg_fraction_settled(f)) break;
  }
  const real lessened = x < SG_TINY ? bx - x : (b - SG_R(1.0)) * x;
  const real a1 = fma(SG_R(3.0), unit, l.a) * sum * (lessened * scale * scale);
  f = sg_fraction_finish(f, b0, a1, sg_beta_level_bottom(l, SG_R(1.0)),
                         sg_beta_level_top(l, SG_R(2.0)));
  f.bottom = f.bottom / f.top * (l.a + unit) * scale;
  f.top = l.a;
  return f;
}

SG_FN sg_tail sg_beta_uniform_tail(real a, real b, sg_pair deviance, real drift) {
  const real inverse = SG_R(1.0) / a + SG_R(1.0) / b;
  const real inverse_sum = SG_R(0.5) / fma(SG_R(0.5), a, SG_R(0.5) * b);
  const real spread = (a * inverse_sum) * (b * inverse_sum);
  return sg_uniform_tail(sg_beta_uniform_sums(SG_R(2.0) * deviance.hi * inverse, inverse, spread),
                         deviance, (b - a) * inverse_sum, sqrt(inverse), drift < SG_R(0.0));
}

SG_FN sg_tail sg_beta_tail(sg_beta_shape shape, sg_beta_point point, sg_beta_kernel at) {
  if (sg_is_uniform_region(sg_min(shape.a, shape.b), at.deviance.hi)) {
    return sg_beta_uniform_tail(shape.a, shape.b, at.deviance, at.drift);
  }
  // The tail that converges faster is computed; for the upper one, the shapes change places.
  const int upper = sg_max(at.bx.hi, SG_R(0.5) * point.plain_x.hi) + point.plain_x.hi >
                    sg_max(at.ay.hi, SG_R(0.5) * point.plain_y.hi) + point.plain_y.hi;
  const sg_pair log_density = at.log_density;
  if (log_density.hi == -SG_INF) return sg_empty_tail(upper);
  const real a = upper ? shape.b : shape.a;
  const real b = upper ? shape.a : shape.b;
  const sg_pair x = sg_pair_choose(upper, point.plain_y, point.plain_x);
  const sg_pair bx = sg_pair_choose(upper, at.ay, at.bx);
  if (shape.is_modest && a < SG_R(1.0) && a <= b) {
    const sg_pair power = sg_pair_choose(upper, at.y_power, at.x_power);
    return sg_small_shape_tail(a, x, bx, sg_pair_add(power, shape.log_small), log_density, upper);
  }
  const real y = upper ? point.plain_x.hi : point.plain_y.hi;
  const sg_fraction f = sg_beta_fraction(a, b, x.hi, y, bx.hi, upper ? -at.drift : at.drift);
  const real slope = f.top / f.bottom;
  if (!shape.is_modest || a >= SG_R(0.5)) {
    return sg_make_tail(log_density, f.bottom / f.top, slope, upper);
  }
  // The factor would be near 1 / a, too large beside an exponential that is about to underflow.
  return sg_make_tail(sg_pair_subtract(log_density, sg_log_positive(f.top)), f.bottom, slope,
                      upper);
}

SG_FN sg_tail sg_beta_tail_at(sg_beta_shape shape, sg_beta_point point) {
  return sg_beta_tail(shape, point, sg_beta_kernel_at(shape, point));
}
