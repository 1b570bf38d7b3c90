// The hypergeometric distribution: the white balls among k drawn from m white and n black.

typedef struct {
  real m;
  real n;
  real k;
  real white;  // the same three, rounded
  real black;
  real drawn;
  int is_valid;
  real left;  // the least and the greatest real number of the support
  real right;
  int is_certain;             // the support is one count
  sg_mean expected_falling1;  // the means of the table's cells, in units of 4
  sg_mean expected_falling2;
  sg_mean expected_rising1;
  sg_mean expected_rising2;
  sg_pair log_constant;
  sg_pair mean;
  real sd;
  real skewness;
  sg_walk walk;
} sg_hyper;

// At the left end one falling cell is empty. `other` is the second, and `fewer` and `more` are the
// rising ones.
SG_FN sg_walk sg_hyper_walk(real other, real fewer, real more) {
  const int is_short = (fewer >= SG_R(0.0)) & (fewer <= SG_WALK_MEAN);
  const int factors = is_short ? (int)fewer : 0;
  real first = SG_R(1.0);
  for (int i = 1; i <= factors; ++i) first *= (other + (real)i) / (other + more + (real)i);
  sg_walk walk;
  walk.first = is_short && first > SG_EPSILON * SG_EPSILON ? first : SG_R(0.0);
  walk.bottom_slope = SG_R(1.0) / (other + SG_R(1.0));
  walk.count = fewer;
  walk.count_slope = SG_R(-1.0);
  walk.rate = more / (other + SG_R(1.0));
  walk.rate_slope = -walk.bottom_slope;
  return walk;
}

SG_FN sg_hyper sg_hyper_prepare(real m, real n, real k) {
  sg_hyper d;
  d.m = m;
  d.n = n;
  d.k = k;
  d.white = rint(m);
  d.black = rint(n);
  d.drawn = rint(k);
  // The total and the number kept are in units of 16, so that they cannot overflow.
  const real unit = SG_R(0.0625);
  const sg_pair total = sg_two_sum(unit * d.white, unit * d.black);
  const sg_pair rough = sg_pair_plus(total, -unit * d.drawn);
  const sg_pair kept = sg_two_sum(rough.hi, rough.lo);
  const real kept_count = SG_R(16.0) * kept.hi;
  d.is_valid = (d.white >= SG_R(0.0)) & (d.black >= SG_R(0.0)) & (d.drawn >= SG_R(0.0)) &
               (kept.hi >= SG_R(0.0));
  const sg_pair forced = sg_fast_two_sum(d.drawn, -d.black);
  const real above = fma(forced.hi, SG_R(0.75) * SG_EPSILON, forced.hi);
  d.left = sg_max(forced.lo > SG_R(0.0) ? above : forced.hi, SG_R(0.0));
  d.right = sg_min(d.drawn, d.white);
  d.is_certain = sg_min(sg_min(d.white, d.black), sg_min(d.drawn, kept.hi)) == SG_R(0.0);

  const sg_wide wide_total = sg_widen_pair(total);
  const sg_wide drawn_share = sg_wide_divide(sg_widen(unit * d.drawn), wide_total);
  const sg_wide kept_share = sg_wide_divide(sg_widen_pair(kept), wide_total);
  const real white = SG_R(0.25) * d.white;
  const real black = SG_R(0.25) * d.black;
  d.expected_falling1 = sg_mean_of(sg_wide_times(drawn_share, white));
  d.expected_falling2 = sg_mean_of(sg_wide_times(kept_share, black));
  d.expected_rising1 = sg_mean_of(sg_wide_times(kept_share, white));
  d.expected_rising2 = sg_mean_of(sg_wide_times(drawn_share, black));
  const sg_wide variance = sg_wide_divide(
      sg_wide_multiply(d.expected_falling1.wide, d.expected_falling2.wide), wide_total);
  const real margins = sg_stirling_remainder(d.white) + sg_stirling_remainder(d.black) +
                       sg_stirling_remainder(d.drawn) + sg_stirling_remainder(kept_count);
  d.log_constant = sg_pair_plus(sg_log_normal_peak(variance),
                                margins - sg_stirling_remainder(d.white + d.black));

  d.mean = sg_pair_scale(d.expected_falling1.plain, SG_R(4.0));
  d.sd = sqrt(sg_wide_value(variance));
  d.skewness = unit * (d.black - d.white) / total.hi * (fma(-unit, d.drawn, kept.hi) / total.hi) /
               d.sd;
  const int starts_at_zero = d.drawn <= d.black;
  const real rising1 = starts_at_zero ? d.white : kept_count;
  const real rising2 = starts_at_zero ? d.drawn : d.black;
  d.walk =
      sg_hyper_walk(fabs(d.black - d.drawn), sg_min(rising1, rising2), sg_max(rising1, rising2));
  return d;
}

// As sg_log_cell(), also for an empty cell: dpois(0, mean) is dpois(1, mean) / mean.
SG_FN sg_pair sg_log_any_cell(sg_pair count, sg_mean mean) {
  const real at_least_one = sg_max(count.hi, SG_R(1.0));
  const sg_deviance deviance = sg_deviance_times(
      sg_fine_deviance_from(SG_R(0.25) * at_least_one, sg_mean_for_rounded(count, mean)),
      SG_R(4.0));
  const sg_pair mend =
      sg_pair_choose(count.hi < SG_R(1.0), deviance.log_ratio, sg_pair_of(SG_R(0.0)));
  return sg_pair_subtract(sg_log_cell(at_least_one, deviance), mend);
}

// For a table in a support of more than one point.
SG_FN sg_pair sg_hyper_log_mass(sg_table t, sg_hyper d) {
  const sg_pair counts[4] = {t.falling1, t.falling2, t.rising1, t.rising2};
  const sg_mean means[4] = {d.expected_falling1, d.expected_falling2, d.expected_rising1,
                            d.expected_rising2};
  // A loop, since four copies would take a CPU seconds to compile.
  sg_pair cells[4];
#if SG_GPU
  SG_UNROLL
#endif
  for (int i = 0; i < 4; ++i) {
    const sg_pair cell = sg_log_any_cell(counts[i], means[i]);
    cells[i].hi = cell.hi;
    cells[i].lo = cell.lo;
  }
  const sg_pair falling = sg_pair_add(cells[0], cells[1]);
  const sg_pair rising = sg_pair_add(cells[2], cells[3]);
  return sg_pair_add(sg_pair_add(falling, rising), d.log_constant);
}

// The logarithm of a probability near 1, from the few others that matter.
SG_COLD_FN real sg_hyper_log_likely(sg_table t) {
  return -sg_log1p(sg_table_sum(t) + sg_table_sum(sg_table_mirror(t, 1)));
}

SG_FN real sg_dhyper_at(real x, sg_hyper d, int give_log) {
  const real count = rint(x);
  const int is_finite = sg_is_finite(d.white) & sg_is_finite(d.black);
  // Here stats compares the counts before it rounds them.
  const int is_valid = (d.is_valid | !is_finite) & sg_is_size(d.m) & sg_is_size(d.n) &
                       sg_is_size(d.k) & (d.k <= d.m + d.n);
  const int is_possible = sg_is_size(x) & !(count < d.left) & (count <= d.right);
  const sg_table t = sg_table_of(count, d.white, d.black, d.drawn);
  real density = sg_density_from_log(sg_hyper_log_mass(t, d), give_log);
  if (give_log && d.is_valid && is_possible && density > SG_R(-0.5)) {
    density = sg_hyper_log_likely(t);
  }
  density = sg_choose(d.is_certain, sg_one(give_log), density);
  density += sg_nan_unless(is_finite | (d.drawn == SG_R(0.0)));
  return sg_choose(is_possible, density, sg_zero_unless_nan(x, give_log)) + sg_nan_unless(is_valid);
}

// For left <= count < right. The slope is the share of the tail's first term.
SG_FN sg_tail sg_hyper_tail(real count, sg_hyper d) {
  int upper = (count - d.mean.hi) - d.mean.lo > SG_R(-0.5);
  sg_table first = sg_table_of(upper ? count + SG_R(1.0) : count, d.white, d.black, d.drawn);
  if (count >= SG_R(1.0) / SG_EPSILON) {
    // Here count + 1 is rounded, and the mean is too rough to compare with.
    first = sg_table_of(count, d.white, d.black, d.drawn);
    upper = sg_table_decay(first) < SG_R(0.0);
    if (upper) first = sg_table_next(first);
  }
  const real sum = sg_table_tail(sg_table_mirror(first, upper));
  return sg_make_tail(sg_hyper_log_mass(first, d), sum, SG_R(1.0) / sum, upper);
}

SG_FN real sg_phyper_at(real q, sg_hyper d, int lower, int log_p) {
  if (!d.is_valid || q != q) return SG_NAN;
  const real count = sg_last_count(q);
  if (count < d.left || count >= d.right) return sg_step(count >= d.left, lower, log_p);
  return sg_tail_value(sg_hyper_tail(count, d), lower, log_p);
}

SG_FN real sg_qhyper_at(real p, sg_hyper d, int lower, int log_p) {
  if (!d.is_valid || !sg_is_finite(p)) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p)) return sg_end_quantile(p, lower, log_p, d.left, d.right);
  if (d.left == d.right) return d.left;
  const real steps = sg_walk_steps(d.walk, p, lower, log_p);
  if (steps >= SG_R(0.0)) return d.left + steps;
  sg_search s = sg_search_start(p, lower, log_p, d.left, d.right, d.mean.hi, d.sd, d.skewness);
  while (!s.done) {
    const sg_tail tail = sg_hyper_tail(s.count, d);
    const real ratio = sg_table_ratio(sg_table_of(s.count + SG_R(1.0), d.white, d.black, d.drawn));
    s = sg_search_next(s, tail, tail.upper ? tail.slope * ratio : tail.slope,
                       tail.upper ? tail.slope : tail.slope / ratio);
  }
  return s.count;
}

SG_FN real sg_dhyper(real x, real m, real n, real k, int give_log) {
  return sg_dhyper_at(x, sg_hyper_prepare(m, n, k), give_log);
}

SG_FN real sg_phyper(real q, real m, real n, real k, int lower, int log_p) {
  return sg_phyper_at(q, sg_hyper_prepare(m, n, k), lower, log_p);
}

SG_FN real sg_qhyper(real p, real m, real n, real k, int lower, int log_p) {
  return sg_qhyper_at(p, sg_hyper_prepare(m, n, k), lower, log_p);
}
