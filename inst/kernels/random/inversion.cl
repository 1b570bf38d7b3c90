// Random numbers from the closed-form families: but for the normal ones, each is the quantile at
// one uniform number.

SG_FN real sg_runif_at(sg_rng* rng, sg_unif d) {
  const sg_draw draw = sg_next_draw(rng);
  // Kept from rounding to an end of (0, 1), as stats' never do.
  const real tail = draw.is_upper ? sg_max(draw.tail, SG_R(0.5) * SG_EPSILON) : draw.tail;
  return sg_unif_from_tail(tail, draw.is_upper, d);
}

SG_FN real sg_finite_or_nan(real x) { return sg_is_finite(x) ? x : SG_NAN; }

SG_FN real sg_rnorm_at(sg_rng* rng, sg_norm d) {
  return sg_locate(sg_next_shared_normal(rng), d.mean, sg_finite_or_nan(d.sd));
}

SG_FN real sg_rlnorm_at(sg_rng* rng, sg_lnorm d) { return sg_exp(sg_rnorm_at(rng, d.normal)); }

SG_FN real sg_rexp_at(sg_rng* rng, sg_exponential d) {
  return sg_finite_or_nan(d.scale) * sg_draw_exponential(sg_next_draw(rng));
}

SG_FN real sg_rlogis_at(sg_rng* rng, sg_logis d) {
  const sg_draw draw = sg_next_draw(rng);
  const real z = sg_logit(draw.tail);
  return sg_locate(draw.is_upper ? -z : z, d.location, sg_finite_or_nan(d.signed_scale));
}

SG_FN real sg_rcauchy_at(sg_rng* rng, sg_cauchy d) {
  const sg_draw draw = sg_next_draw(rng);
  const real distance =
      sg_cauchy_distance(draw.tail, SG_R(0.5) - draw.tail, sg_finite_or_nan(d.scale) * d.unit);
  return sg_cauchy_locate(draw.is_upper ? distance : -distance, d);
}

SG_FN real sg_rweibull_at(sg_rng* rng, sg_weibull d) {
  const real log_hazard = sg_log_normal(sg_draw_exponential(sg_next_draw(rng)));
  const real x = sg_exp_by(log_hazard * d.inverse_shape, SG_R(0.0), d.scale_factor);
  const int is_valid = sg_is_finite(d.shape) & sg_is_finite(d.scale);
  return sg_select(d.is_point, SG_R(0.0), sg_select(is_valid, x, SG_NAN));
}

SG_FN real sg_runif(sg_rng* rng, real low, real high) {
  return sg_runif_at(rng, sg_unif_prepare(low, high));
}

SG_FN real sg_rnorm(sg_rng* rng, real mean, real sd) {
  return sg_rnorm_at(rng, sg_norm_prepare(mean, sd));
}

SG_FN real sg_rlnorm(sg_rng* rng, real meanlog, real sdlog) {
  return sg_rlnorm_at(rng, sg_lnorm_prepare(meanlog, sdlog));
}

SG_FN real sg_rexp(sg_rng* rng, real scale) { return sg_rexp_at(rng, sg_exp_prepare(scale)); }

SG_FN real sg_rlogis(sg_rng* rng, real location, real scale) {
  return sg_rlogis_at(rng, sg_logis_prepare(location, scale));
}

SG_FN real sg_rcauchy(sg_rng* rng, real location, real scale) {
  return sg_rcauchy_at(rng, sg_cauchy_prepare(location, scale));
}

SG_FN real sg_rweibull(sg_rng* rng, real shape, real scale) {
  return sg_rweibull_at(rng, sg_weibull_prepare(shape, scale));
}
