// The beta function and binomial coefficients, with R's values at the edges.

// For positive finite arguments.
SG_FN sg_pair sg_lbeta_pair(real a, real b) {
  const real least = sg_min(a, b);
  const real most = sg_max(a, b);
  if (least == SG_R(1.0) || most == SG_R(1.0)) {
    return sg_pair_negate(sg_log_pair(least == SG_R(1.0) ? most : least));
  }
  if (least / most < SG_EPSILON * SG_EPSILON && most > SG_R(1.0)) {
    return sg_pair_subtract(sg_lgamma_pair(least), sg_pair_times(sg_log_pair(most), least));
  }
  if (least < SG_R(1.0)) {
    return sg_pair_negate(sg_pair_add(sg_log_pair(least), sg_log_small_beta(least, most)));
  }
  return sg_pair_subtract(sg_log_beta_mean_power(least, most), sg_log_beta_peak(a, b));
}

SG_FN real sg_beta_function(real a, real b, int give_log) {
  if (!(a >= SG_R(0.0) && b >= SG_R(0.0))) return SG_NAN;
  if (a == SG_R(0.0) || b == SG_R(0.0)) return SG_INF;
  if (a == SG_INF || b == SG_INF) return sg_zero(give_log);
  const sg_pair logarithm = sg_lbeta_pair(a, b);
  if (!sg_is_finite(logarithm.hi)) return sg_zero(give_log);
  return sg_density_from_log(sg_two_sum(logarithm.hi, logarithm.lo), give_log);
}

SG_FN real sg_lbeta(real a, real b) { return sg_beta_function(a, b, 1); }

// choose(n, k), or the logarithm of its size. As in R, k is rounded. n is only if it is a whole
// number but for a double's rounding error.
SG_FN real sg_binomial(real n, real count, int give_log) {
  real k = rint(count);
  if (n != n || k != k) return SG_NAN;
  const int is_whole = fabs(n - rint(n)) <= SG_R(8.8817841970012523e-16) * fabs(n);
  const real whole = is_whole ? rint(n) : n;
  if (k < SG_R(0.0) || (is_whole && n >= SG_R(0.0) && k > whole)) return sg_zero(give_log);
  if (k == SG_R(0.0)) return sg_one(give_log);
  if (k == SG_R(1.0)) return give_log ? sg_log(fabs(n)) : n;
  if (k == SG_INF) return SG_NAN;
  real sign = whole < SG_R(0.0) && k != SG_R(2.0) * floor(SG_R(0.5) * k) ? SG_R(-1.0) : SG_R(1.0);
  if (!sg_is_finite(n)) return give_log ? SG_INF : sign * SG_INF;
  // The size is 1 / (weight B(first, second)).
  real first = whole < SG_R(0.0) ? -whole : whole - k + SG_R(1.0);
  sg_pair logarithm;
  if (first > SG_R(0.0)) {
    logarithm = sg_pair_negate(sg_pair_add(sg_lbeta_pair(first, k), sg_log_pair(k)));
    if (first == SG_R(1.0)) logarithm = sg_pair_of(SG_R(0.0));
  } else {
    const real flips = k - SG_R(1.0) - floor(n);
    sign = flips != SG_R(2.0) * floor(SG_R(0.5) * flips) ? SG_R(-1.0) : SG_R(1.0);
    const sg_pair a = sg_two_sum(n, SG_R(1.0));
    logarithm =
        sg_pair_add(sg_lbeta_pair(a.hi, k - n), sg_log_pair(sg_reflect(n).sine * SG_INV_PI));
    // The rounding of a, times the slope of lbeta().
    logarithm.lo += a.lo * sg_log((n + SG_R(0.5)) / (k + SG_R(0.5)));
  }
  logarithm = sg_two_sum(logarithm.hi, logarithm.lo);
  if (give_log) return logarithm.hi;
  real size = sg_exp_sum(logarithm.hi, logarithm.lo);
  if (!is_whole || size > SG_R(4.0) / SG_EPSILON) return sign * size;
  // A whole number that a real can hold is exact. It has at most 53 factors.
  const real steps = sg_min(k, first - SG_R(1.0));
  const real base = sg_max(k, first - SG_R(1.0));
  sg_pair product = sg_pair_of(SG_R(1.0));
  for (int j = 1; j <= 60 && sg_r_real(j) <= steps; ++j) {
    product = sg_pair_ratio(sg_pair_times(product, base + sg_r_real(j)), sg_pair_of(sg_r_real(j)));
  }
  return sign * rint(product.hi + product.lo);
}

SG_FN real sg_lchoose(real n, real k) { return sg_binomial(n, k, 1); }

// log(exp(x) + exp(y)).
SG_FN real sg_logspace_add(real x, real y) {
  const real sum = sg_max(x, y) + sg_log1p(sg_exp(-fabs(x - y)));
  return sg_select((x == y) & !sg_is_finite(x), x, sum);
}
