// Quantiles of a beta variable, as the odds x / (1 - x). From those come the quantiles of F and t,
// with no subtraction.

// What the first guesses need. They are logits, less the logit of the mean.
typedef struct {
  sg_wide mean_odds;  // a / b
  real log_odds;
  real log_lower;  // the lower tail is at most exp(log_lower + a * logit)
  real log_upper;  // the upper tail is at most exp(log_upper - b * logit)
  real harmonic;   // this and the next belong to the normal approximation
  real lean;
  sg_gamma_shape least;
} sg_beta_guide;

SG_FN sg_beta_guide sg_beta_guide_of(sg_beta_shape shape) {
  const real a = shape.a;
  const real b = shape.b;
  const real least = sg_min(a, b);
  sg_beta_guide guide;
  guide.least = sg_gamma_shape_of(least);
  guide.mean_odds = sg_wide_divide(sg_widen(a), sg_widen(b));
  guide.log_odds = sg_pair_value(sg_log_wide(guide.mean_odds));
  const real imbalance = fabs(guide.log_odds);
  real log_least = sg_pair_value(shape.log_constant) - guide.least.log_a.hi;
  if (least < SG_R(1.0)) log_least = sg_pair_value(shape.log_small);
  if (!shape.is_modest) log_least += fma(a + b, sg_log1p(least / sg_max(a, b)), least * imbalance);
  guide.log_lower = a <= b ? log_least : log_least - imbalance;
  guide.log_upper = a <= b ? log_least - imbalance : log_least;
  const real first = SG_R(0.5) / (a - SG_R(0.5));
  const real second = SG_R(0.5) / (b - SG_R(0.5));
  guide.harmonic = SG_R(2.0) / (first + second);
  guide.lean = second - first;
  return guide;
}

// The logit from the leading term of either tail's series, where the next term is small.
// Elsewhere `fallback`, held between those two bounds.
SG_FN real sg_beta_bound_guess(sg_beta_shape shape, sg_beta_guide guide, sg_target target,
                               real fallback) {
  const real lowest = (target.lower.hi - guide.log_lower) / shape.a;
  const real highest = (guide.log_upper - target.upper.hi) / shape.b;
  const real sum = shape.a + shape.b;
  const real left = sg_exp(lowest) * (sum / (shape.a + SG_R(1.0)));
  const real right = sg_exp(-highest) * (sum / (shape.b + SG_R(1.0)));
  const real share = sg_min(left, right);
  if (share < SG_R(0.15) || fallback != fallback) {
    const real mend = sg_min(share * fma(share, SG_R(1.5), SG_R(1.0)), SG_R(1.0));
    return (left < right ? lowest + mend : highest - mend) - guide.log_odds;
  }
  // With huge shapes, the bounds are too rough to tell anything about the centre.
  const real slack = SG_R(16.0) * SG_EPSILON * (SG_R(1.0) + fabs(guide.log_odds));
  return sg_min(sg_max(fallback, lowest - guide.log_odds - slack),
                highest - guide.log_odds + slack);
}

SG_FN real sg_beta_guess(sg_beta_shape shape, sg_beta_guide guide, sg_target target) {
  const real least = guide.least.a;
  const real most = sg_max(shape.a, shape.b);
  const real deviate = sg_target_deviate(target);
  real guess = SG_NAN;
  if (least >= SG_R(1.5) && deviate * deviate < SG_R(6.0) * least) {
    // Fisher's z by Cornish and Fisher's expansion (Abramowitz and Stegun 26.5.22).
    const real excess = fma(deviate, deviate, SG_R(-3.0)) * (SG_R(1.0) / SG_R(6.0));
    const real inverse = SG_R(1.0) / guide.harmonic;
    const real shift = fma(-SG_TWO_THIRDS, inverse, excess + SG_R(5.0) / SG_R(6.0));
    guess = SG_R(2.0) * fma(deviate * inverse, sqrt(guide.harmonic + excess), guide.lean * shift);
  } else if (most >= SG_R(1.0)) {
    // With a the smaller shape, -(b + (a - 1) / 2) log(1 - x) is nearly a gamma variable.
    const int swaps = shape.a > shape.b;
    const real log_ratio = sg_gamma_guess(guide.least, swaps ? sg_target_swap(target) : target);
    const real z = sg_exp(log_ratio) * (least / fma(SG_R(0.5), least - SG_R(1.0), most));
    const real logit = z + sg_log(-sg_expm1(-z));
    guess = (swaps ? -logit : logit) - guide.log_odds;
  }
  return sg_beta_bound_guess(shape, guide, target, guess);
}

SG_FN sg_wide sg_beta_odds_from(sg_beta_shape shape, sg_target target, sg_solver s) {
  while (!s.done) {
    const sg_beta_point point = sg_beta_point_of_odds(s.point);
    const sg_beta_kernel at = sg_beta_kernel_at(shape, point);
    const real bend = -fma(at.ay.hi, point.plain_x.hi, at.bx.hi * point.plain_y.hi);
    s = sg_solver_next(s, target, sg_beta_tail(shape, point, at), at.drift, bend,
                       bend * (point.plain_y.hi - point.plain_x.hi));
  }
  return s.point;
}

SG_FN sg_wide sg_beta_odds(sg_beta_shape shape, sg_beta_guide guide, sg_target target) {
  // With equal tiny shapes the tail is flat, and only symmetry finds the median.
  if (shape.a == shape.b && target.lower.hi == target.upper.hi) return sg_wide_one();
  const real guess = sg_beta_guess(shape, guide, target);
  return sg_beta_odds_from(shape, target, sg_solver_start(guide.mean_odds, guess));
}
