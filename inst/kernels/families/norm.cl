// The normal distribution.

typedef struct {
  real mean;
  real sd;  // NaN if negative
  sg_scaling scaling;
  real log_peak;      // the log density at the mean
  real missing;       // NaN if a parameter is, else 0
  int is_degenerate;  // sd is 0 or infinite
} sg_norm;

SG_FN sg_norm sg_norm_prepare(real mean, real sd) {
  sg_norm d;
  d.mean = mean;
  d.sd = sd < SG_R(0.0) ? SG_NAN : sd;
  d.scaling = sg_scaling_prepare(sd);
  d.log_peak = -SG_LN_SQRT_2PI - sg_log(sd);
  d.is_degenerate = (sd == SG_R(0.0)) | (sd == SG_INF);
  d.missing = sg_nan_if_either(mean, sd);
  return d;
}

// -z^2 / 2.
SG_FN sg_pair sg_norm_exponent(sg_pair z) {
  const sg_pair product = sg_two_product(SG_R(-0.5) * z.hi, z.hi);
  return sg_make_pair(product.hi, fma(-z.hi, z.lo, product.lo));
}

SG_FN real sg_dnorm_at(real x, sg_norm d, int give_log) {
  const sg_pair offset = sg_shrunk_offset(x, d.mean, d.scaling);
  real density;
  if (give_log) {
    const sg_pair z = sg_unscale_rounded(offset.hi, d.scaling);
    density = sg_pair_value(sg_norm_exponent(z)) + d.log_peak;
  } else {
    const sg_pair z = sg_unscale_shrunk(offset, d.scaling);
    density = sg_unscaled_exp(sg_norm_exponent(z), SG_INV_SQRT_2PI, d.scaling);
  }
  if (SG_GPU && !d.is_degenerate) return density;
  // Each form asks of values that it holds anyway, so that more of its threads fit on a GPU.
  const int is_flat = give_log ? d.scaling.scale > SG_R(0.0) : d.sd == SG_INF;
  const real distance = fabs(offset.hi);
  const real point = sg_select(distance > SG_R(0.0), sg_zero(give_log), distance + SG_INF);
  const real flat = sg_zero(give_log) + sg_nan_if_either(x, d.mean * d.scaling.shrink);
  return sg_select(d.is_degenerate, sg_select(is_flat, flat, point), density);
}

// The smaller tail is exp(-z^2 / 2) times a slowly varying ratio, so that its logarithm needs no
// exponential. Close to 0 a series takes over, which keeps the result monotone there.
SG_FN real sg_standard_pnorm(sg_pair z, int lower, int log_p) {
  const real distance = fabs(z.hi);
  const int wants_smaller = lower ? z.hi < SG_R(0.0) : z.hi > SG_R(0.0);
  const int is_central = distance < SG_PNORM_CENTRE;
  const sg_pair exponent = sg_norm_exponent(z);
  // Beyond this limit the ratio is lost in the rounding of the exponent.
  const real ratio = sg_pnorm_tail_ratio(sg_min(distance, SG_R(4.0) / sqrt(SG_EPSILON)));
  const real central = fma(-distance, sg_pnorm_centre_polynomial(z.hi * z.hi), SG_R(0.5));
  const real outer = sg_exp_times(exponent.hi, exponent.lo, ratio);
  const real smaller = is_central ? central : outer;
  const sg_pair larger = sg_fast_two_sum(SG_R(1.0), -smaller);
  if (!log_p) return wants_smaller ? smaller : larger.hi;
  const real factor = is_central ? central : ratio;
  const real logarithm =
      sg_log_sum(wants_smaller ? factor : larger.hi, wants_smaller ? SG_R(0.0) : larger.lo);
  const real outside = is_central ? SG_R(0.0) : sg_pair_value(exponent);
  return logarithm + (wants_smaller ? outside : SG_R(0.0));
}

// pnorm at a positive multiple of the offset from the mean, given also in standard units.
SG_FN real sg_pnorm_offset(sg_pair offset, sg_pair standard, sg_norm d, int lower, int log_p) {
  sg_pair z = standard;
  // As in stats, 0 / 0 and Inf / Inf count as infinite.
  const real step = offset.hi < SG_R(0.0) ? -SG_INF : fabs(offset.hi) + SG_INF;
  const int is_flat = (d.sd == SG_INF) & sg_is_finite(offset.hi);
  z.hi = sg_select(d.is_degenerate, sg_select(is_flat, SG_R(0.0), step), z.hi);
  return sg_standard_pnorm(z, lower, log_p);
}

SG_FN real sg_pnorm_at(real q, sg_norm d, int lower, int log_p) {
  const sg_pair offset = sg_shrunk_offset(q, d.mean, d.scaling);
  return sg_pnorm_offset(offset, sg_unscale_shrunk(offset, d.scaling), d, lower, log_p);
}

// |z| where the tail's logarithm is below -SG_QNORM_FAR. With u = -2 log(tail) - log(2 pi), the
// asymptotic series of the tail gives z^2 = u - gap, where
// gap = log(u) + log(1 - gap / u) + 2 / z^2 - 5 / z^4 + 74 / (3 z^6) - 353 / (2 z^8) + ...
SG_FN real sg_qnorm_far(real log_tail) {
  const real half_u = -log_tail - SG_LN_SQRT_2PI;
  const real v = SG_R(0.5) / half_u;
  const real log_u = sg_log_normal(half_u) + SG_LN2;
  const real first = fma(SG_R(2.0) - log_u, v, log_u);
  const real e = first * v;
  const real t = v * fma(fma(fma(e + SG_R(1.0), e, SG_R(1.0)), e, SG_R(1.0)), e, SG_R(1.0));
  real shrink = fma(e, SG_R(0.2), SG_R(0.25));
  shrink = fma(fma(fma(shrink, e, SG_R(1.0) / SG_R(3.0)), e, SG_R(0.5)), e, SG_R(1.0)) * e;
  const real series =
      fma(fma(fma(SG_R(-176.5), t, SG_R(74.0) / SG_R(3.0)), t, SG_R(-5.0)), t, SG_R(2.0)) * t;
  // One step of Newton's method, whose slope is 1 + t - 2 t^2 + ...
  const real residual = (log_u - first) + (series - shrink);
  const real gap = fma(residual, fma(fma(SG_R(3.0), t, SG_R(-1.0)), t, SG_R(1.0)), first);
  return SG_R(2.0) * sqrt(fma(SG_R(-0.25), gap, SG_R(0.5) * half_u));
}

// For p strictly inside its range. In the bulk, the quantile is p - 1/2 times a smooth function of
// log(4 p (1 - p)) (Giles 2011): one polynomial covers 99.9% of uniform p, so that a GPU's lanes
// seldom part ways. Outside, it is a smooth function of sqrt(-log(tail)).
SG_FN real sg_standard_qnorm(real p, int lower, int log_p) {
  const real from_half = sg_from_half(p, log_p);
  const int is_bulk = fabs(from_half) < SG_QNORM_BULK_HALF_WIDTH;
  real depth;
  if (log_p) {
    const real log_other = sg_log(-sg_expm1(p));
    depth = is_bulk ? -((p + SG_LN2) + (log_other + SG_LN2)) : -sg_min(p, log_other);
  } else {
    // Scaled up, so that the logarithm never meets a subnormal number.
    const real scaled = p * (SG_R(4.0) / SG_EPSILON);
    const real other = from_half < SG_R(0.0) ? SG_R(0.25) * scaled : (SG_R(1.0) - p) / SG_EPSILON;
    const sg_log_parts parts = sg_log_split_normal(is_bulk ? fma(-scaled, p, scaled) : other);
    depth = -sg_log_join(parts.k - (real)SG_FRACTION_BITS, parts.f, -SG_R(0.0));
  }
  real z;
  if (is_bulk) {
    z = from_half * sg_qnorm_bulk_polynomial(depth - SG_QNORM_BULK_MIDDLE);
  } else {
    const real root = sqrt(depth);
    z = copysign(fma(SG_SQRT2, root, sg_qnorm_tail_rational(root - SG_R(2.0))), from_half);
    if (log_p && depth > SG_QNORM_FAR) z = -sg_qnorm_far(p);
  }
  return lower ? z : -z;
}

SG_FN real sg_qnorm_at(real p, sg_norm d, int lower, int log_p) {
  const real quantile = sg_locate(sg_standard_qnorm(p, lower, log_p), d.mean, d.sd);
  return sg_quantile_edges(quantile, p, lower, log_p, d.missing - SG_INF, d.missing + SG_INF);
}

SG_FN real sg_dnorm(real x, real mean, real sd, int give_log) {
  return sg_dnorm_at(x, sg_norm_prepare(mean, sd), give_log);
}

SG_FN real sg_pnorm(real q, real mean, real sd, int lower, int log_p) {
  return sg_pnorm_at(q, sg_norm_prepare(mean, sd), lower, log_p);
}

SG_FN real sg_qnorm(real p, real mean, real sd, int lower, int log_p) {
  return sg_qnorm_at(p, sg_norm_prepare(mean, sd), lower, log_p);
}
