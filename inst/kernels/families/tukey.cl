// The studentized range: the greatest of `nranges` ranges of `nmeans` normal numbers, over the root
// of a chi-squared variable. Both integrals are taken by the trapezoid rule. The inner one knows
// its number of nodes and has no branch, so that it vectorises.

typedef struct {
  real nmeans;
  real df;
  real nranges;
  int is_valid;
  real median;        // roughly, of one range
  real whole_median;  // and of the greatest
  real lowest;        // below this the greatest of the numbers never is
  sg_gamma_shape scale;
} sg_tukey;

SG_FN sg_tukey sg_tukey_prepare(real nmeans, real df, real nranges) {
  const real depth = SG_DOUBLE ? SG_R(34.0) : SG_R(19.0);
  sg_tukey d;
  d.nmeans = nmeans;
  d.df = df;
  d.nranges = nranges;
  d.is_valid = (nmeans >= SG_R(2.0)) & (df >= SG_R(2.0)) & (nranges >= SG_R(1.0)) &
               (nmeans * nranges <= SG_MAX);
  d.median = SG_R(-2.0) * sg_standard_qnorm(SG_R(0.5) / nmeans, 1, 0);
  const real pairs = sg_standard_qnorm(SG_R(0.7) / (nmeans * (nmeans - SG_R(1.0)) * nranges), 1, 0);
  d.whole_median = sg_max(d.median, SG_R(-1.35) * pairs);
  d.lowest = sg_standard_qnorm(-depth / nmeans, 1, 1);
  d.scale = sg_gamma_shape_of(SG_R(0.5) * sg_min(df, SG_MAX));
  return d;
}

#define SG_RANGE_NODES (SG_DOUBLE ? 32 : 16)

// How many nodes, up to `most`, an integrand needs over `span`. None is sharper than the product of
// `nmeans` normal densities.
SG_FN real sg_range_nodes(real span, real nmeans, int most) {
  const real wanted = span * sqrt((SG_DOUBLE ? SG_R(1.9) : SG_R(1.0)) * nmeans);
  return sg_min(sg_r_real(most), SG_R(4.0) * ceil(SG_R(0.25) * wanted));
}

SG_FN real sg_normal_below(real z) { return sg_standard_pnorm(sg_pair_of(z), 1, 0); }

// The logarithm of the chance that a normal number is within `reach` of y, over `reach` if that is
// small.
SG_FN real sg_log_within(real y, real reach, int is_narrow) {
  if (is_narrow) {
    const real s = y * y;
    const real r = reach * reach;
    const real eighth =
        fma(fma(fma(s - SG_R(28.0), s, SG_R(210.0)), s, SG_R(-420.0)), s, SG_R(105.0));
    const real sixth = fma(fma(s - SG_R(15.0), s, SG_R(45.0)), s, SG_R(-15.0));
    real series = fma(eighth, r / SG_R(72.0), sixth);
    series = fma(series, r / SG_R(42.0), fma(s - SG_R(6.0), s, SG_R(3.0)));
    series = fma(series, r / SG_R(20.0), s - SG_R(1.0));
    return fma(SG_R(-0.5), s, sg_log1p(series * r / SG_R(6.0)));
  }
  const real near = sg_normal_below(-fabs(y - reach));
  const real far = sg_normal_below(-y - reach);
  const sg_pair inside = sg_two_sum(SG_R(1.0), -(near + far));
  return sg_log_sum(sg_select(y < reach, inside.hi, near - far),
                    sg_select(y < reach, inside.lo, SG_R(0.0)));
}

// The logarithm of the chance that the range is at most w, by the middle y of its interval.
SG_FN real sg_log_range_below(real w, sg_tukey d, int is_narrow) {
  const real reach = SG_R(0.5) * w;
  const real others = d.nmeans - SG_R(1.0);
  const real centre = sg_log_within(SG_R(0.0), reach, is_narrow);
  const real bend = SG_R(1.0) + others * sg_exp(fma(SG_R(-0.5) * reach, reach, -centre)) *
                                    (is_narrow ? SG_R(1.0) : w * SG_INV_SQRT_2PI);
  const real end =
      (reach + sqrt(fma(SG_DOUBLE ? SG_R(66.0) : SG_R(36.0), bend, reach * reach))) / bend;
  const real nodes = sg_range_nodes(end, d.nmeans, SG_RANGE_NODES);
  const real step = end / nodes;
  real terms[SG_RANGE_NODES];
  SG_ONE_COPY for (int i = 0; i < (int)nodes; ++i) {
    const real y = (sg_r_real(i) + SG_R(0.5)) * step;
    const real fall = others * (sg_log_within(y, reach, is_narrow) - centre);
    terms[i] =
        sg_exp(fma(SG_R(-0.5) * (y - reach), y - reach, fall)) * (SG_R(1.0) + sg_exp(-w * y));
  }
  real sum = SG_R(0.0);
  for (int i = 0; i < (int)nodes; ++i) sum += terms[i];
  const real width = is_narrow ? sg_log(w) - SG_LN_SQRT_2PI : SG_R(0.0);
  return fma(others, centre + width, sg_log(d.nmeans * SG_INV_SQRT_2PI * step * sum));
}

// The same that it is above w, by the greatest number z. Far out, one pair is all that counts.
SG_FN real sg_log_range_above(real w, sg_tukey d) {
  const real others = d.nmeans - SG_R(1.0);
  const real log_count = sg_log(d.nmeans);
  if (w * w > SG_R(12.0) * (log_count + (SG_DOUBLE ? SG_R(36.0) : SG_R(17.0)))) {
    return log_count + sg_log(others) + sg_standard_pnorm(sg_pair_of(w * SG_SQRT_HALF), 0, 1);
  }
  const real reach = SG_DOUBLE ? SG_R(5.8) : SG_R(4.3);
  const real first = sg_max(d.lowest, SG_R(0.5) * w - reach - SG_R(0.5));
  const real last =
      sg_max(fma(SG_R(0.5), w, reach), sqrt(SG_R(2.0) * fma(reach, reach, log_count)));
  const real nodes = sg_range_nodes(last - first, d.nmeans, 2 * SG_RANGE_NODES);
  const real step = (last - first) / nodes;
  real terms[2 * SG_RANGE_NODES];
  SG_ONE_COPY for (int i = 0; i < (int)nodes; ++i) {
    const real z = fma(sg_r_real(i) + SG_R(0.5), step, first);
    const real smaller = sg_normal_below(-fabs(z));
    const sg_pair larger = sg_fast_two_sum(SG_R(1.0), -smaller);
    const real below = sg_select(z < SG_R(0.0), smaller, larger.hi);
    const real log_below = sg_log_sum(below, sg_select(z < SG_R(0.0), SG_R(0.0), larger.lo));
    const real some_far = -sg_expm1(others * sg_log1p(-sg_normal_below(z - w) / below));
    terms[i] = sg_exp(fma(SG_R(-0.5) * z, z, others * log_below)) * some_far;
  }
  real sum = SG_R(0.0);
  for (int i = 0; i < (int)nodes; ++i) sum += terms[i];
  return sg_log(d.nmeans * SG_INV_SQRT_2PI * step * sum);
}

// The logarithm of a tail of the greatest range.
SG_COLD_FN real sg_log_range_tail(real w, sg_tukey d, int upper) {
  if (!(w > SG_R(0.0))) return upper ? SG_R(0.0) : -SG_INF;
  real log_below;
  if (w > d.median) {
    const real log_above = sg_log_range_above(w, d);
    if (upper && log_above + sg_log(d.nranges) < sg_log(SG_EPSILON))
      return log_above + sg_log(d.nranges);
    log_below = sg_log1mexp(log_above);
  } else {
    const int is_narrow = w < (SG_DOUBLE ? SG_R(0.1) : SG_R(0.6));
    log_below = is_narrow ? sg_log_range_below(w, d, 1) : sg_log_range_below(w, d, 0);
  }
  return upper ? sg_log1mexp(d.nranges * log_below) : d.nranges * log_below;
}

// Where the integrand over s is near its peak.
SG_FN real sg_tukey_middle(real q, sg_tukey d, int upper) {
  const real turn = d.whole_median / q;
  if (upper) return sg_max(sqrt(d.df) / sg_hypot(sqrt(d.df), q * SG_SQRT_HALF), turn);
  // As if the numbers had to lie within w / 2 of 0. That puts it a little low, where nodes are
  // even.
  const real pull = d.nranges * (d.nmeans - SG_R(1.0)) / d.df;
  real share = SG_R(0.0);
  real more = SG_R(0.5);
  for (int turn = 0; turn < 12; ++turn) {
    const real y = sg_max(SG_R(0.5) * q * sqrt(fma(share + more, pull, SG_R(1.0))), SG_R(0.01));
    const real slope =
        y * SG_INV_SQRT_2PI * sg_exp(SG_R(-0.5) * y * y) / (sg_normal_below(y) - SG_R(0.5));
    share += slope > share + more ? more : SG_R(0.0);
    more *= SG_R(0.5);
  }
  return sg_min(sqrt(fma(share, pull, SG_R(1.0))), turn);
}

// The step in log(s): fine enough for the density, and for the edge of the range's distribution.
SG_FN real sg_tukey_step(real q, real middle, sg_tukey d, int upper) {
  const real w = q * middle;
  const real bend = d.df * (upper ? SG_R(1.0)
                                  : fma((middle - SG_R(1.0)) * (middle + SG_R(1.0)),
                                        fma(SG_R(0.125) * w, w, SG_R(1.0)), SG_R(1.0)));
  const real edge = SG_R(0.75) * d.whole_median * d.whole_median;
  return (SG_DOUBLE ? SG_R(1.0) : SG_R(1.4)) /
         sqrt(fma(edge, edge, fma(SG_R(4.0), bend, SG_R(60.0))));
}

// The slope of sg_log_range_tail() with respect to log(w), to half of the digits.
SG_FN real sg_range_slope(real w, sg_tukey d, int upper) {
  const real nudge = sqrt(SG_EPSILON);
  const real before = sg_log_range_tail(fma(w, -nudge, w), d, upper);
  return fabs(sg_log_range_tail(w, d, upper) - before) / nudge;
}

SG_FN sg_tail sg_tukey_tail(real q, sg_tukey d, int wants_slope) {
  const int upper = q > d.whole_median;
  const int is_sharp = d.df > SG_R(4.0) / SG_EPSILON;
  if (is_sharp && (d.df == SG_INF || q < SG_R(40.0))) {
    const real slope = wants_slope ? sg_range_slope(q, d, upper) : SG_R(0.0);
    return sg_make_tail(sg_pair_of(sg_log_range_tail(q, d, upper)), SG_R(1.0), slope, upper);
  }
  const real middle = sg_tukey_middle(q, d, upper);
  const real step = sg_tukey_step(q, middle, d, upper);
  const real vast = SG_R(-0.01) / SG_EPSILON;
  real top = -SG_INF;
  real sum = SG_R(0.0);
  real moment = SG_R(0.0);
  int done = 1;
  // Upwards and then downwards, in turns of their own, so that neighbours turn round together.
  SG_ONE_COPY for (int side = 0; side < 2 && done; ++side) {
    real m = side == 0 ? SG_R(0.0) : SG_R(-1.0);
    done = 0;
    for (int turn = 0; turn < 800 && !done; ++turn) {
      const sg_scale_node node = sg_scale_node_at(m, sg_scale_spread(m), step, middle, d.df);
      const real height = node.log_density + sg_log_range_tail(q * middle * node.ratio, d, upper);
      const real ratio = sg_exp(-fabs(height - top));
      const real term = node.weight * (height > top ? SG_R(1.0) : ratio);
      const real kept = height > top ? ratio : SG_R(1.0);
      const real s = fma(middle, node.growth, middle - SG_R(1.0));
      top = sg_max(top, height);
      sum = fma(sum, kept, term);
      moment = fma(moment, kept, term * s * (s + SG_R(2.0)));
      m += side == 0 ? SG_R(1.0) : SG_R(-1.0);
      done = !(term > (SG_DOUBLE ? SG_R(1e-14) : SG_NEGLIGIBLE) * sum) || top < vast;
    }
  }
  const sg_pair exponent = sg_pair_plus(sg_scale_log_density(d.scale, middle), top);
  real slope = d.df * fabs(moment) / sum;
  // There the moment is lost in its roundings, but s hardly leaves the middle.
  if (wants_slope && (is_sharp || top < vast)) slope = sg_range_slope(q * middle, d, upper);
  return sg_scaled_tail(exponent, done ? sum * step : SG_NAN, slope, upper);
}

SG_FN real sg_ptukey_at(real q, sg_tukey d, int lower, int log_p) {
  if (!d.is_valid || q != q) return SG_NAN;
  if (!sg_is_positive_finite(q)) return sg_step(q > SG_R(0.0), lower, log_p);
  // Near 0 the lower tail is a power of q, which is raised clear of the subnormal numbers.
  const real lift = q < sqrt(SG_MIN) ? SG_R(1.0) / (SG_EPSILON * SG_EPSILON) : SG_R(1.0);
  sg_tail tail = sg_tukey_tail(q * lift, d, 0);
  if (lift > SG_R(1.0)) {
    const real power = d.nranges * (d.nmeans - SG_R(1.0));
    tail.exponent = sg_pair_subtract(tail.exponent, sg_pair_times(sg_log_pair(lift), power));
  }
  return sg_tail_value(tail, lower, log_p);
}

SG_FN real sg_qtukey_at(real p, sg_tukey d, int lower, int log_p) {
  if (!d.is_valid) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), SG_INF);
  const sg_target target = sg_target_of(p, lower, log_p);
  const real spread = sqrt(SG_R(0.5) / d.df + SG_R(0.6) / (d.whole_median * d.whole_median));
  const real lean = sg_max(sg_min(spread * sg_target_deviate(target), SG_R(3.0)), SG_R(-3.0));
  sg_secant s = sg_secant_start_in_range(sg_log(d.whole_median) + lean);
  while (!s.solver.done) s = sg_secant_next(s, target, sg_tukey_tail(sg_secant_point(s), d, 1));
  return sg_wide_value(sg_secant_root(s));
}

SG_FN real sg_ptukey(real q, real nmeans, real df, real nranges, int lower, int log_p) {
  return sg_ptukey_at(q, sg_tukey_prepare(nmeans, df, nranges), lower, log_p);
}

SG_FN real sg_qtukey(real p, real nmeans, real df, real nranges, int lower, int log_p) {
  return sg_qtukey_at(p, sg_tukey_prepare(nmeans, df, nranges), lower, log_p);
}
