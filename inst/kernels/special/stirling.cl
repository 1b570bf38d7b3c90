// The gamma function of a positive argument, by way of Stirling's formula
// Gamma(a) = sqrt(2 pi / a) (a / e)^a exp(remainder(a)).

SG_FN sg_pair sg_log_sqrt_2pi(void) { return sg_make_pair(SG_LN_SQRT_2PI, SG_LN_SQRT_2PI_LO); }

// For a >= 1.
SG_FN real sg_stirling_remainder(real a) {
  const real t = SG_R(1.0) / (a + SG_R(0.5));
  return t * sg_stirling_polynomial(t);
}

// lgamma(1 + a) for a in [0, 1], to full relative accuracy at both ends.
SG_FN real sg_lgamma1p(real a) { return fma(a, a, -a) * sg_lgamma_polynomial(a - SG_R(0.5)); }

// (a - 1/2) log(a) - a + log(2 pi) / 2.
SG_FN sg_pair sg_stirling_main(real a, sg_pair log_a) {
  const sg_pair rest = sg_pair_subtract(sg_log_sqrt_2pi(), sg_pair_half(log_a));
  return sg_pair_add(sg_pair_times(sg_pair_plus(log_a, SG_R(-1.0)), a), rest);
}

// lgamma(a) for a positive finite a, exactly 0 at 1 and 2.
SG_FN sg_pair sg_lgamma_pair(real a) {
  const real whole = a < SG_R(1.0) ? SG_R(0.0) : a < SG_R(2.0) ? SG_R(1.0) : SG_R(2.0);
  const int is_small = a < SG_R(3.0);
  const sg_pair logarithm = sg_log_pair(is_small && a >= SG_R(2.0) ? a - SG_R(1.0) : a);
  const sg_pair small = sg_pair_times(logarithm, whole - SG_R(1.0));
  return sg_pair_plus(sg_pair_choose(is_small, small, sg_stirling_main(a, logarithm)),
                      is_small ? sg_lgamma1p(a - whole) : sg_stirling_remainder(a));
}

// log(a^a exp(-a) / Gamma(a)): the peak of the gamma density with respect to log(z).
SG_FN sg_pair sg_log_gamma_peak(real a, sg_pair log_a) {
  if (a < SG_R(1.0)) {
    const sg_pair power = sg_pair_times(sg_pair_plus(log_a, SG_R(-1.0)), a);
    return sg_pair_add(log_a, sg_pair_plus(power, -sg_lgamma1p(a)));
  }
  return sg_pair_plus(sg_pair_subtract(sg_pair_half(log_a), sg_log_sqrt_2pi()),
                      -sg_stirling_remainder(a));
}

// -log(2 pi variance) / 2.
SG_FN sg_pair sg_log_normal_peak(sg_wide variance) {
  return sg_pair_negate(sg_pair_add(sg_pair_half(sg_log_wide(variance)), sg_log_sqrt_2pi()));
}

// With sg_beta_remainders(), this is log(a^a b^b / ((a + b)^(a + b) B(a, b))): the peak of the beta
// density with respect to the logit.
SG_FN sg_pair sg_log_beta_main(real a, real b) {
  const sg_wide product = sg_wide_times(sg_widen(a), b);
  return sg_log_normal_peak(sg_wide_divide(sg_wide_sum(a, b), product));
}

// For shapes of at least 1.
SG_FN real sg_beta_remainders(real a, real b) {
  return sg_stirling_remainder(a + b) - sg_stirling_remainder(a) - sg_stirling_remainder(b);
}

// That peak for any positive finite shapes, from the peaks of three gamma densities.
SG_FN sg_pair sg_log_beta_peak(real a, real b) {
  const sg_pair n = sg_two_sum(a, b);
  if (sg_min(a, b) >= SG_R(1.0))
    return sg_pair_plus(sg_log_beta_main(a, b), sg_beta_remainders(a, b));
  const sg_pair parts = sg_pair_add(sg_log_gamma_peak(a, sg_log_positive(a)),
                                    sg_log_gamma_peak(b, sg_log_positive(b)));
  // The third peak's slope in log(n) falls from 1 to 1/2, which mends the rounding of a + b.
  const real mend = n.lo / n.hi * (SG_R(0.5) + SG_R(1.0) / fma(SG_R(12.0), n.hi, SG_R(2.0)));
  return sg_pair_plus(sg_pair_subtract(parts, sg_log_gamma_peak(n.hi, sg_log_positive(n.hi))),
                      -mend);
}

// log(m^least (1 - m)^most), where m is the mean least / (least + most).
SG_FN sg_pair sg_log_beta_mean_power(real least, real most) {
  const sg_wide odds = sg_wide_divide(sg_widen(least), sg_widen(most));
  const sg_pair growth = sg_log_one_plus(sg_narrow(odds));
  return sg_pair_subtract(sg_pair_times(sg_log_wide(odds), least),
                          sg_pair_multiply(growth, sg_two_sum(least, most)));
}

// -log(a B(a, b)) for a < 1 and a <= b. It vanishes with a, and keeps its relative accuracy.
SG_FN sg_pair sg_log_small_beta(real a, real b) {
  // lgamma(b + 1 + a) - lgamma(b + 1), by Stirling's formula.
  const sg_pair start = sg_two_sum(b, SG_R(1.0));
  const sg_pair end = sg_pair_plus(start, a);
  const sg_wide wide_a = sg_widen(a);
  const sg_pair step = sg_narrow(sg_wide_divide(wide_a, sg_widen_pair(start)));
  const sg_pair middle = sg_two_sum(b, SG_R(0.5));
  // (b + 1/2) log(1 + step) - a, whose leading terms serve where the step is lost in 1 + step.
  sg_pair sum = sg_pair_plus(sg_pair_multiply(sg_log_one_plus(step), middle), -a);
  if (step.hi < SG_EPSILON) sum = sg_pair_times(step, SG_R(-0.5) * (SG_R(1.0) + a));
  sum = sg_pair_add(sum, sg_pair_times(sg_log_wide(sg_widen_pair(end)), a));
  const real from = SG_R(1.0) / (start.hi + SG_R(0.5));
  const real to = SG_R(1.0) / (end.hi + SG_R(0.5));
  const real remainders = -a * from * to * sg_stirling_difference_polynomial(from, to);
  const sg_pair shift = sg_log_one_plus(sg_narrow(sg_wide_divide(wide_a, sg_widen(b))));
  return sg_pair_plus(sg_pair_subtract(sum, shift), remainders - sg_lgamma1p(a));
}

// log(dpois(count, mean) sqrt(2 pi mean)) for a count of at least 1. Binomial and hypergeometric
// probabilities are products of these, and the square roots come free with the deviance.
SG_FN sg_pair sg_log_cell(real count, sg_deviance deviance) {
  return sg_pair_plus(sg_pair_subtract(sg_pair_half(deviance.log_ratio), deviance.value),
                      -sg_stirling_remainder(count));
}

// A count beyond the exact integers has a low part. This moves it over to the count's mean.
// Mesa 22 lets a change to a structure that is an argument reach the caller, hence the copy.
SG_FN sg_mean sg_mean_for_rounded(sg_pair count, sg_mean mean) {
  sg_mean moved = mean;
  if (SG_HOST || count.lo != SG_R(0.0)) {
    const real share = count.lo / sg_max(count.hi, SG_R(1.0));
    moved.wide.lo = fma(-mean.wide.hi, share, mean.wide.lo);
    moved.plain.lo = fma(-mean.plain.hi, share, mean.plain.lo);
  }
  return moved;
}
