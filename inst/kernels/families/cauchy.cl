// The Cauchy distribution. z = (x - location) / scale is never formed, since it or its square may
// overflow where the result is an ordinary number.

typedef struct {
  real location;
  real scale;  // NaN if negative
  real log_scale;
  real shrink;  // keeps offsets in range; 1 for a tiny scale, which it would round
  real boost;   // 1, or a power of two for a tiny scale, whose quotients would be subnormal
  real unit;    // 1, or 1/2 for a location so far out that a quantile's distance may overflow
} sg_cauchy;

SG_FN sg_cauchy sg_cauchy_prepare(real location, real scale) {
  sg_cauchy d;
  d.location = location;
  d.scale = scale < SG_R(0.0) ? SG_NAN : scale;
  d.log_scale = sg_log(scale);
  d.shrink = sg_select(scale < SG_TINY, SG_R(1.0), SG_R(0.0625));
  d.boost = sg_select(scale < SG_TINY, SG_BOOST, SG_R(1.0));
  d.unit = sg_select(fabs(location) > SG_HUGE, SG_R(0.5), SG_R(1.0));
  return d;
}

SG_FN real sg_cauchy_offset(real x, real shrink, sg_cauchy d) {
  return fma(x, shrink, -d.location * shrink);
}

// |x - location| for a logarithm: hi is that over exp(lo), and finite.
SG_FN sg_pair sg_cauchy_reach(real x, sg_cauchy d) {
  const int is_far = d.unit < SG_R(1.0);
  return sg_make_pair(fabs(sg_cauchy_offset(x, d.unit, d)), sg_select(is_far, SG_LN2, SG_R(0.0)));
}

SG_FN real sg_dcauchy_at(real x, sg_cauchy d, int give_log) {
  const real distance = fabs(sg_cauchy_offset(x, d.shrink, d));
  const real scale = d.scale * d.shrink;
  const int is_outer = distance > scale;
  const real larger = is_outer ? distance : scale;
  const real ratio = (is_outer ? scale : distance) / larger;
  const real spread = fma(ratio * ratio, SG_PI, SG_PI);
  const real top = sg_min(scale * (d.shrink * d.boost), SG_MAX);
  real density = top / larger / (spread * d.boost * larger);
  if (give_log) {
    const int is_normal = (density >= SG_MIN) & (density <= SG_MAX);
    const sg_pair reach = sg_cauchy_reach(x, d);
    const real logarithm = sg_log(is_normal ? density : reach.hi);
    const real outer = fma(SG_R(-2.0), logarithm + reach.lo, d.log_scale);
    density = is_normal ? logarithm : (is_outer ? outer : -d.log_scale) - sg_log(spread);
  }
  return sg_select(d.scale > SG_R(0.0), density, SG_NAN);
}

SG_FN real sg_pcauchy_at(real q, sg_cauchy d, int lower, int log_p) {
  const real offset = sg_cauchy_offset(q, d.shrink, d);
  const int wants_smaller = lower ? offset < SG_R(0.0) : offset > SG_R(0.0);
  const real smaller = sg_atan2pi(d.scale * d.shrink, fabs(offset));
  const sg_pair larger = sg_fast_two_sum(SG_R(1.0), -smaller);
  real p = wants_smaller ? smaller : larger.hi;
  if (log_p) {
    // A tail that underflows is scale / (pi |offset|).
    const int underflows = p < SG_MIN;
    const sg_pair reach = sg_cauchy_reach(q, d);
    p = sg_log_sum(underflows ? reach.hi : p, wants_smaller ? SG_R(0.0) : larger.lo);
    p = underflows ? (d.log_scale - SG_LN_PI) - (p + reach.lo) : p;
    p = sg_select((d.scale == SG_INF) & !sg_is_finite(offset), SG_NAN, p);
  }
  return sg_select(d.scale > SG_R(0.0), p, SG_NAN);
}

// scale / tan(pi tail), for the smaller tail and its distance from 1/2.
SG_FN real sg_cauchy_distance(real tail, real from_half, real scale) {
  const int is_outer = tail < SG_R(0.25);
  const real angle = is_outer ? tail : from_half;
  const real cosine = sg_cospi_small(angle);
  const real sine =
      sg_select(angle == SG_R(0.25), cosine, sg_sinpi_small(angle));  // exact quartiles
  // pi times a subnormal tail would lose digits, and its reciprocal overflow.
  const int is_tiny = tail < SG_MIN;
  const real top = sg_select(is_tiny, SG_INV_PI * SG_EPSILON, cosine);
  const real bottom = is_tiny ? tail : sine;
  const real distance = scale * ((is_outer ? top : sine) / (is_outer ? bottom : cosine));
  return sg_select(is_tiny, distance * (SG_R(1.0) / SG_EPSILON), distance);
}

// location + distance, for a distance that is times d.unit.
SG_FN real sg_cauchy_locate(real distance, sg_cauchy d) {
  return fma(d.location, d.unit, distance) * sg_select(d.unit < SG_R(1.0), SG_R(2.0), SG_R(1.0));
}

SG_FN real sg_qcauchy_at(real p, sg_cauchy d, int lower, int log_p) {
  const real from_half = sg_from_half(p, log_p);
  const real tail =
      sg_select(from_half < SG_R(0.0), sg_to_tail(p, 1, log_p), sg_to_tail(p, 0, log_p));
  real distance = sg_cauchy_distance(fabs(tail), fabs(from_half), d.scale * d.unit);
  if (log_p) {
    // The tail may underflow where the distance does not overflow.
    const sg_pair exponent = sg_two_sum(-p, -SG_LN_PI);
    sg_factor scale = sg_factor_of(d.scale);
    scale.value *= d.unit;
    distance = sg_select(p < -SG_EXP_RANGE, sg_exp_by(exponent.hi, exponent.lo, scale), distance);
  }
  const int is_at_location = (d.scale == SG_R(0.0)) | (from_half == SG_R(0.0));
  distance = sg_select(is_at_location, SG_R(0.0), distance);
  const real quantile = sg_cauchy_locate(copysign(distance, lower ? from_half : -from_half), d);
  return sg_select(sg_is_probability(p, log_p) & sg_is_finite(d.scale), quantile, SG_NAN);
}

SG_FN real sg_dcauchy(real x, real location, real scale, int give_log) {
  return sg_dcauchy_at(x, sg_cauchy_prepare(location, scale), give_log);
}

SG_FN real sg_pcauchy(real q, real location, real scale, int lower, int log_p) {
  return sg_pcauchy_at(q, sg_cauchy_prepare(location, scale), lower, log_p);
}

SG_FN real sg_qcauchy(real p, real location, real scale, int lower, int log_p) {
  return sg_qcauchy_at(p, sg_cauchy_prepare(location, scale), lower, log_p);
}
