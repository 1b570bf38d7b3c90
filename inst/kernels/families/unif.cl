// The uniform distribution.

typedef struct {
  real low;  // both NaN unless they are in order
  real high;
  real unit;  // 1, or 1/2 where the width may overflow
  real span;  // the width, times unit
  real log_span;
  real density;
  real log_density;
  int is_bounded;
} sg_unif;

SG_FN sg_unif sg_unif_prepare(real low, real high) {
  sg_unif d;
  d.low = sg_select(low <= high, low, SG_NAN);
  d.high = sg_select(low <= high, high, SG_NAN);
  d.unit = sg_select(sg_min(-low, high) > SG_HUGE, SG_R(0.5), SG_R(1.0));
  d.span = fma(d.unit, d.high, -d.unit * d.low);
  d.log_span = sg_log(d.span);
  d.density = d.unit / d.span;
  d.log_density = fma(d.unit, SG_R(2.0) * SG_LN2, SG_R(-2.0) * SG_LN2) - d.log_span;
  d.is_bounded = sg_is_finite(d.low) & sg_is_finite(d.high);
  return d;
}

SG_FN real sg_dunif_at(real x, sg_unif d, int give_log) {
  const real inside = give_log ? d.log_density : d.density;
  const real density = ((x >= d.low) & (x <= d.high)) ? inside : sg_zero(give_log);
  return sg_select((d.low < d.high) & (x == x), density, SG_NAN);
}

SG_FN real sg_punif_at(real q, sg_unif d, int lower, int log_p) {
  const real below = fma(q, d.unit, -d.unit * d.low);
  const real above = fma(-q, d.unit, d.unit * d.high);
  const real wanted = lower ? below : above;
  real p = wanted / d.span;
  if (log_p) {
    // Near 1 the logarithm needs the other tail; a quotient that underflows is left undivided.
    const real other = (lower ? above : below) / d.span;
    const sg_pair rest = sg_fast_two_sum(SG_R(1.0), -other);
    const int is_larger = p > SG_R(0.5);
    const int underflows = p < SG_MIN;
    p = sg_log_sum(is_larger ? rest.hi : (underflows ? wanted : p),
                   is_larger ? rest.lo : SG_R(0.0));
    p = underflows ? p - d.log_span : p;
  }
  p = q <= d.low ? sg_left_of_support(lower, log_p) : p;
  p = q >= d.high ? sg_right_of_support(lower, log_p) : p;
  return sg_select(d.is_bounded, p, SG_NAN);
}

// Measured from the nearer end, so that a small tail keeps its digits.
SG_FN real sg_unif_from_tail(real tail, int is_upper, sg_unif d) {
  const real share = tail * sg_select(d.unit < SG_R(1.0), SG_R(2.0), SG_R(1.0));
  const real quantile = fma(is_upper ? -share : share, d.span, is_upper ? d.high : d.low);
  return sg_select(d.is_bounded, quantile, SG_NAN);
}

SG_FN real sg_qunif_at(real p, sg_unif d, int lower, int log_p) {
  const real below = sg_to_tail(p, lower, log_p);
  const real above = sg_to_tail(p, !lower, log_p);
  real quantile = sg_unif_from_tail(sg_min(below, above), below > above, d);
  // The tail may underflow where its share of the width does not.
  if (log_p && ((p < -SG_EXP_RANGE) & (d.unit == SG_R(1.0)))) {
    const real distance = sg_exp_by(p, SG_R(0.0), sg_factor_of(d.span));
    quantile = lower ? d.low + distance : d.high - distance;
  }
  return sg_select(sg_is_probability(p, log_p), quantile, SG_NAN);
}

SG_FN real sg_dunif(real x, real low, real high, int give_log) {
  return sg_dunif_at(x, sg_unif_prepare(low, high), give_log);
}

SG_FN real sg_punif(real q, real low, real high, int lower, int log_p) {
  return sg_punif_at(q, sg_unif_prepare(low, high), lower, log_p);
}

SG_FN real sg_qunif(real p, real low, real high, int lower, int log_p) {
  return sg_qunif_at(p, sg_unif_prepare(low, high), lower, log_p);
}
