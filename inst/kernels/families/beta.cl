// The beta distribution.

typedef struct {
  real shape1;
  real shape2;
  int is_regular;  // both are positive and finite
  real invalid;    // NaN if they are, else 0
  real atom;       // with a zero or infinite shape, all the mass is at this point; else NaN
  int is_split;    // two zero shapes put half of the mass at each end
  real lift;
  sg_beta_shape shapes;  // lifted
  sg_beta_guide guide;
  sg_pair power1;
  sg_pair power2;
  sg_pair log_constant;
  real at_zero;  // the density at the two ends
  real at_one;
  real log_at_zero;
  real log_at_one;
} sg_beta;

SG_FN sg_beta sg_beta_prepare(real shape1, real shape2) {
  sg_beta d;
  d.shape1 = shape1;
  d.shape2 = shape2;
  d.is_regular = sg_is_positive_finite(shape1) & sg_is_positive_finite(shape2);
  d.invalid = sg_nan_unless((shape1 >= SG_R(0.0)) & (shape2 >= SG_R(0.0)));
  d.is_split = (shape1 == SG_R(0.0)) & (shape2 == SG_R(0.0));
  const real atom = shape1 == shape2 ? SG_R(0.5) : shape1 < shape2 ? SG_R(0.0) : SG_R(1.0);
  d.atom = d.is_regular | d.is_split ? SG_NAN : atom;
  const sg_lifts lifts = sg_lifts_of(shape1, shape2);
  d.lift = lifts.of_tail;
  d.shapes = sg_beta_shape_of(lifts.a, lifts.b);
  d.guide = sg_beta_guide_of(d.shapes);
  d.power1 = sg_two_sum(shape1, SG_R(-1.0));
  d.power2 = sg_two_sum(shape2, SG_R(-1.0));
  d.log_constant = d.shapes.log_constant;
  if (lifts.of_density != SG_R(0.0)) {
    d.log_constant = sg_dropped_log(d.log_constant, lifts.of_density);
  }
  if (!d.shapes.is_modest) {
    const sg_wide product = sg_wide_times(sg_widen(shape1), shape2);
    const sg_wide spread = sg_wide_divide(product, sg_wide_multiply(d.shapes.sum, d.shapes.sum));
    d.log_constant = sg_pair_subtract(d.log_constant, sg_log_wide(spread));
  }
  // Degenerate shapes act here like one below 1 (a pole) or one above.
  const real degenerate = d.is_split ? SG_R(0.0) : SG_INF;
  const real first = d.is_regular ? shape1 : degenerate;
  const real second = d.is_regular ? shape2 : degenerate;
  d.at_zero = sg_density_at_end(first, shape2, 0);
  d.at_one = sg_density_at_end(second, shape1, 0);
  d.log_at_zero = sg_density_at_end(first, d.log_constant.hi, 1);
  d.log_at_one = sg_density_at_end(second, d.log_constant.hi, 1);
  return d;
}

SG_FN real sg_dbeta_at(real x, sg_beta d, int give_log) {
  sg_pair modest = d.log_constant;
  sg_pair large = d.log_constant;
  if (SG_HOST || d.shapes.is_modest) {
    modest = sg_pair_add(sg_pair_multiply(sg_log_positive(x), d.power1),
                         sg_pair_multiply(sg_log_complement(x), d.power2));
  }
  if (SG_HOST || !d.shapes.is_modest) {
    const sg_beta_deviance both = sg_beta_deviance_at(d.shapes, sg_beta_point_of(x));
    large = sg_pair_negate(sg_pair_add(both.value, both.log_ratios));
  }
  const sg_pair exponent = sg_pair_blend(d.shapes.is_modest, modest, large);
  const real density = sg_density_from_log(sg_pair_add(exponent, d.log_constant), give_log);
  const int is_inside = d.is_regular & (x > SG_R(0.0)) & (x < SG_R(1.0));
  if (SG_GPU && is_inside) return density;
  real edge = sg_choose(x == SG_R(0.0), give_log ? d.log_at_zero : d.at_zero,
                        sg_zero_unless_nan(x, give_log));
  edge = sg_choose(x == SG_R(1.0), give_log ? d.log_at_one : d.at_one, edge);
  edge = sg_choose(x == d.atom, SG_INF, edge);
  return sg_choose(is_inside, density, edge + d.invalid);
}

SG_FN real sg_pbeta_at(real q, sg_beta d, int lower, int log_p) {
  if (d.invalid != SG_R(0.0) || q != q) return SG_NAN;
  if (q < SG_R(0.0) || q >= SG_R(1.0)) return sg_step(q > SG_R(0.0), lower, log_p);
  if (d.is_regular) {
    if (q == SG_R(0.0)) return sg_step(0, lower, log_p);
    const sg_tail tail = sg_beta_tail_at(d.shapes, sg_beta_point_of(q));
    return sg_tail_value(sg_dropped_tail(tail, d.lift), lower, log_p);
  }
  if (d.is_split) return log_p ? -SG_LN2 : SG_R(0.5);
  return sg_step(q >= d.atom, lower, log_p);
}

SG_FN real sg_qbeta_at(real p, sg_beta d, int lower, int log_p) {
  if (d.invalid != SG_R(0.0)) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p)) {
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_R(1.0));
  }
  if (d.is_regular) {
    const sg_target target =
        sg_lifted_target(sg_target_of(p, lower, log_p), d.lift, d.shape1 < d.shape2);
    return sg_wide_value(sg_beta_point_of_odds(sg_beta_odds(d.shapes, d.guide, target)).x);
  }
  if (!d.is_split) return d.atom;
  const real half_way = log_p ? -SG_LN2 : SG_R(0.5);
  if (p == half_way) return SG_R(0.5);
  return p < half_way ? SG_R(0.0) : SG_R(1.0);  // in either tail, as in stats
}

SG_FN real sg_dbeta(real x, real shape1, real shape2, int give_log) {
  return sg_dbeta_at(x, sg_beta_prepare(shape1, shape2), give_log);
}

SG_FN real sg_pbeta(real q, real shape1, real shape2, int lower, int log_p) {
  return sg_pbeta_at(q, sg_beta_prepare(shape1, shape2), lower, log_p);
}

SG_FN real sg_qbeta(real p, real shape1, real shape2, int lower, int log_p) {
  return sg_qbeta_at(p, sg_beta_prepare(shape1, shape2), lower, log_p);
}
