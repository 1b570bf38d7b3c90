// The signed rank and rank sum statistics. Small cases are counted. Their generating functions are
//
//   the product over j <= n of (1 + z^j) / 2,  and over j <= m of j (1 - z^(n + j)) / ((n + j) (1 -
//   z^j)).
//
// A coefficient is a mean over a circle. Its radius, exp(-tilt), moves the bulk of the distribution
// to the count that is asked for, so that nothing cancels in a tail.

typedef struct {
  real factors;
  real shift;  // n for the rank sum, whose m is the smaller; 0 for the signed rank
  real most;   // the greatest value
  real sd;
  int is_valid;
} sg_ranks;

SG_FN sg_ranks sg_ranks_of(real factors, real shift, int is_valid) {
  const real n = factors;
  sg_ranks d;
  d.factors = n;
  d.shift = shift;
  d.most = shift > SG_R(0.0) ? n * shift : SG_R(0.5) * n * (n + SG_R(1.0));
  d.sd = sqrt(d.most * (n + (shift > SG_R(0.0) ? shift : n) + SG_R(1.0)) / SG_R(12.0));
  d.is_valid = is_valid;
  return d;
}

typedef struct {
  real re;
  real im;
} sg_complex;

SG_FN sg_complex sg_make_complex(real re, real im) {
  sg_complex z;
  z.re = re;
  z.im = im;
  return z;
}

SG_FN sg_complex sg_complex_times(sg_complex a, sg_complex b) {
  return sg_make_complex(fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re));
}

SG_FN sg_complex sg_complex_over(sg_complex a, sg_complex b) {
  const real size = fma(b.re, b.re, b.im * b.im);
  return sg_complex_times(a, sg_make_complex(b.re / size, -b.im / size));
}

// exp(2 pi i power node / nodes) - 1. The angle is reduced exactly.
SG_FN sg_complex sg_turn_less_one(real power, real node, real nodes) {
  const sg_pair product = sg_two_product(power, node);
  const real turn = (fma(-rint(product.hi / nodes), nodes, product.hi) + product.lo) / nodes;
  const real sine = sg_sinpi_small(turn);
  const real cosine = sg_sinpi_small(SG_R(0.5) - fabs(turn));
  return sg_make_complex(SG_R(-2.0) * sine * sine, SG_R(2.0) * sine * cosine);
}

// (1 + sign z^power) / (1 + sign |z|^power) on the circle.
SG_FN sg_complex sg_rank_factor(real power, real sign, real tilt, real node, real nodes) {
  const real size = sign / (sg_expm1(power * tilt) + (SG_R(1.0) + sign));
  const sg_complex turn = sg_turn_less_one(power, node, nodes);
  return sg_make_complex(fma(size, turn.re, SG_R(1.0)), size * turn.im);
}

// The mean and the variance of the tilted distribution.
SG_FN sg_pair sg_rank_moments(sg_ranks d, real tilt) {
  real mean = SG_R(0.0);
  real variance = SG_R(0.0);
  const real sign = d.shift > SG_R(0.0) ? SG_R(-1.0) : SG_R(1.0);
  for (real j = SG_R(1.0); j <= d.factors && j * tilt < SG_R(30.0); j += SG_R(1.0)) {
    const real own = j / (sg_expm1(j * tilt) + (SG_R(1.0) + sign));
    const real top =
        d.shift > SG_R(0.0) ? (j + d.shift) / sg_expm1((j + d.shift) * tilt) : SG_R(0.0);
    mean += own - top;
    variance += own * fma(-sign, own, j) - top * (top + j + d.shift);
  }
  return sg_make_pair(mean, variance);
}

// 1 - (1 - a) (1 - b).
SG_FN sg_pair sg_either(sg_pair a, sg_pair b) {
  const sg_pair sum = sg_pair_subtract(sg_pair_add(a, b), sg_pair_multiply(a, b));
  return sg_two_sum(sum.hi, sum.lo);
}

// The logarithm of the generating function at z = exp(-tilt), over z^k. That is stationary, so z
// may be rounded, if its powers are not.
SG_FN sg_pair sg_rank_log_total(sg_ranks d, real tilt, real k) {
  const sg_pair first = sg_pair_of(-sg_expm1(-tilt));
  sg_pair top = sg_pair_of(SG_R(0.0));
  sg_pair own = first;
  for (int bits = (int)sg_min(d.shift, SG_R(2e9)); bits > 0; bits /= 2) {
    if (bits % 2 == 1) top = sg_either(top, own);
    own = sg_either(own, own);
  }
  own = sg_pair_of(SG_R(0.0));
  sg_wide product = sg_wide_one();
  for (real j = SG_R(1.0); j <= d.factors; j += SG_R(1.0)) {
    own = sg_either(own, first);
    top = sg_either(top, first);
    sg_pair factor = sg_pair_plus(sg_pair_times(own, SG_R(-0.5)), SG_R(1.0));
    if (d.shift > SG_R(0.0)) {
      factor = sg_pair_ratio(sg_pair_times(top, j), sg_pair_times(own, j + d.shift));
    }
    product = sg_wide_multiply(product, sg_widen_pair(factor));
  }
  return sg_pair_subtract(sg_log_wide(product), sg_pair_times(sg_log_complement(first.hi), k));
}

#define SG_COUNTED_RANKS 640

// The number of arrangements in all, if it is quicker to count them up to k and no digit is lost
// by it; otherwise 0. The rank sum's recurrence subtracts, so it must be exact.
SG_FN real sg_rank_arrangements(real k, sg_ranks d) {
  if (!(k < (real)SG_COUNTED_RANKS && d.factors <= SG_R(60.0))) return SG_R(0.0);
  real all = SG_R(1.0);
  for (real j = SG_R(1.0); j <= d.factors; j += SG_R(1.0)) {
    all = d.shift > SG_R(0.0) ? rint(all * (j + d.shift) / j) : all + all;
  }
  return d.shift == SG_R(0.0) || all * d.factors < SG_R(1.0) / SG_EPSILON ? all : SG_R(0.0);
}

SG_FN sg_tail sg_rank_counted(int k, sg_ranks d, real all, int cumulates) {
  real counts[SG_COUNTED_RANKS];
  for (int i = 0; i <= k; ++i) counts[i] = i == 0 ? SG_R(1.0) : SG_R(0.0);
  const int shift = (int)sg_min(d.shift, (real)SG_COUNTED_RANKS);
  const real sign = shift > 0 ? SG_R(-1.0) : SG_R(1.0);
  for (int j = 1; j <= (int)d.factors; ++j) {
    for (int i = k; i >= j + shift; --i) counts[i] = fma(sign, counts[i - j - shift], counts[i]);
    for (int i = j; i <= k && shift > 0; ++i) counts[i] += counts[i - j];
  }
  sg_pair below = sg_pair_of(SG_R(0.0));
  for (int i = cumulates ? 0 : k; i <= k; ++i) below = sg_pair_plus(below, counts[i]);
  const real sum = sg_r_loops_are_cut() ? SG_NAN : sg_pair_value(below);
  return sg_make_tail(sg_pair_of(SG_R(0.0)), sum / all, counts[k] / sum, 0);
}

// The most factors that one value may take, over all its nodes.
#define SG_RANK_WORK SG_R(3e7)

// The mass at k, or if `cumulates` up to k, for k from 0 to half of the greatest value. Its slope
// is the mass at k over that.
SG_COLD_FN sg_tail sg_rank_mass(real k, sg_ranks d, int cumulates) {
  if (!(d.factors * SG_R(64.0) < SG_RANK_WORK &&
        d.most < sg_min(SG_R(0.5) / SG_EPSILON, SG_R(2e9) * d.factors))) {
    return sg_make_tail(sg_pair_of(SG_R(0.0)), SG_NAN, SG_NAN, 0);
  }
  const real all = sg_rank_arrangements(k, d);
  if (all > SG_R(0.0)) return sg_rank_counted((int)k, d, all, cumulates);
  // Newton's method, from below. A rough tilt will do, and one of few bits makes products exact.
  real tilt = sg_max(SG_R(0.5) * d.most - k, SG_R(0.25) * d.sd) / (d.sd * d.sd);
  sg_pair moments = sg_rank_moments(d, tilt);
  for (int turn = 0; turn < 60 && moments.hi - k > SG_R(0.2) * sqrt(moments.lo); ++turn) {
    tilt += (moments.hi - k) / moments.lo;
    moments = sg_rank_moments(d, tilt);
  }
  const real unit = sg_unit_scale(tilt) * (SG_DOUBLE ? SG_R(65536.0) : SG_R(256.0));
  tilt = rint(tilt * unit) / unit;
  const real spread = sqrt(sg_max(moments.lo, SG_R(0.0)));
  const real wanted = fma(SG_R(12.0), spread, SG_R(45.0) / tilt);
  const real nodes = SG_R(2.0) * ceil(SG_R(0.5) * sg_min(d.most, wanted)) + SG_R(1.0);
  // With so many factors that count, nothing is left once the peak at the first node has died away.
  const int is_smooth =
      sg_min(d.factors, SG_R(2.0) / tilt) > (SG_DOUBLE ? SG_R(100.0) : SG_R(50.0));
  if (!is_smooth && nodes * sg_min(d.factors, SG_R(40.0) / tilt) > SG_RANK_WORK) {
    return sg_make_tail(sg_pair_of(SG_R(0.0)), SG_NAN, SG_NAN, 0);
  }
  const real whole = sg_expm1(-(k + SG_R(1.0)) * tilt) / sg_expm1(-tilt);
  sg_pair single = sg_pair_of(SG_R(0.5));
  sg_pair below = single;
  for (real node = SG_R(1.0); node < SG_R(0.5) * nodes; node += SG_R(1.0)) {
    const sg_complex back = sg_turn_less_one(-k, node, nodes);
    sg_complex value = sg_make_complex(SG_R(1.0) + back.re, back.im);
    for (real j = SG_R(1.0); j <= d.factors && j * tilt < SG_R(40.0); j += SG_R(1.0)) {
      const sg_complex own =
          sg_rank_factor(j, d.shift > SG_R(0.0) ? SG_R(-1.0) : SG_R(1.0), tilt, node, nodes);
      value = d.shift > SG_R(0.0)
                  ? sg_complex_over(sg_complex_times(value, sg_rank_factor(j + d.shift, SG_R(-1.0),
                                                                           tilt, node, nodes)),
                                    own)
                  : sg_complex_times(value, own);
    }
    const real size = fabs(value.re) + fabs(value.im);
    single = sg_pair_plus(single, value.re);
    const sg_complex steps =
        sg_complex_over(sg_rank_factor(k + SG_R(1.0), SG_R(-1.0), tilt, node, nodes),
                        sg_rank_factor(SG_R(1.0), SG_R(-1.0), tilt, node, nodes));
    below = sg_pair_plus(below, sg_complex_times(value, steps).re);
    if (is_smooth && (size < SG_NEGLIGIBLE * SG_R(0.125) || node > SG_R(2000.0))) break;
  }
  const real mass = SG_R(2.0) * sg_pair_value(single) / nodes;
  const real sum = cumulates ? SG_R(2.0) * sg_pair_value(below) * whole / nodes : mass;
  const sg_pair exponent = sg_rank_log_total(d, tilt, k);
  return sg_scaled_tail(exponent, sum, mass / sum, 0);
}

SG_FN real sg_dranks_at(real x, sg_ranks d, int give_log) {
  if (!d.is_valid) return SG_NAN;
  const real k = rint(x);
  if (!(fabs(x - k) <= SG_R(1e-7) && k >= SG_R(0.0) && k <= d.most))
    return sg_zero_unless_nan(x, give_log);
  return sg_density_of_mass(sg_rank_mass(sg_min(k, d.most - k), d, 0), sg_pair_of(SG_R(0.0)),
                            give_log);
}

// For a count below the greatest value.
SG_FN sg_tail sg_ranks_tail(real k, sg_ranks d) {
  const real mirrored = d.most - k - SG_R(1.0);
  sg_tail tail = sg_rank_mass(sg_min(k, mirrored), d, 1);
  if (k == mirrored) tail = sg_make_tail(sg_pair_of(SG_R(0.0)), SG_R(0.5), tail.slope, 0);
  tail.upper = k > mirrored;
  return tail;
}

SG_FN real sg_pranks_at(real k, sg_ranks d, int lower, int log_p) {
  if (!d.is_valid || k != k) return SG_NAN;
  if (k < SG_R(0.0) || k >= d.most) return sg_step(k >= SG_R(0.0), lower, log_p);
  return sg_tail_value(sg_ranks_tail(k, d), lower, log_p);
}

SG_FN real sg_qranks_at(real p, sg_ranks d, int lower, int log_p) {
  if (!d.is_valid) return SG_NAN;
  if (!sg_is_inner_probability(p, log_p))
    return sg_end_quantile(p, lower, log_p, SG_R(0.0), d.most);
  sg_search s =
      sg_search_start(p, lower, log_p, SG_R(0.0), d.most, SG_R(0.5) * d.most, d.sd, SG_R(0.0));
  while (!s.done) {
    // Only the mass on the tail's own side is known. Outside it lies no less.
    const sg_tail tail = sg_ranks_tail(s.count, d);
    if (tail.factor != tail.factor) return SG_NAN;
    s = sg_search_next(s, tail, tail.upper ? SG_R(0.0) : tail.slope,
                       tail.upper ? tail.slope : SG_R(0.0));
  }
  return sg_r_loops_are_cut() ? SG_NAN : s.count;
}
