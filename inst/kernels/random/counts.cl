// Random counts.

// Below this mean a search from 0 is quicker than rejection, whose constants need it too.
#define SG_SEARCH_MEAN SG_R(10.0)

// Beyond this mean not every count is a real number. The normal limit with its skewness term is
// then good to about the working precision.
#define SG_NORMAL_MEAN (SG_R(1.0) / SG_EPSILON)

// `asymmetry` is the third central moment over the variance.
SG_FN real sg_draw_large_count(sg_rng* rng, real mean, real variance, real asymmetry) {
  const real z = sg_next_normal(rng);
  return rint(mean + fma(sqrt(variance), z, asymmetry / SG_R(6.0) * fma(z, z, SG_R(-1.0))));
}

// Inversion by a search from 0, for a law with P(k) / P(k - 1) = (start - (k - 1) slope) / k. It
// works on the upper tail, so that a rare event keeps its probability.
SG_FN real sg_search_count(sg_rng* rng, real log_at_zero, real start, real slope, real last) {
  const real at_zero = sg_exp(log_at_zero);
  const real above_zero = -sg_expm1(log_at_zero);
  for (int trial = 0; trial < SG_MAX_TRIALS; ++trial) {
    real excess = above_zero - sg_next_draw(rng).uniform;
    real mass = at_zero;
    // Rounding may leave an excess that the masses never use up. That draw is made again.
    for (real k = SG_R(0.0); k <= sg_min(last, SG_R(8.0) * SG_SEARCH_MEAN); k += SG_R(1.0)) {
      if (excess <= SG_R(0.0)) return k;
      mass *= fma(-k, slope, start) / (k + SG_R(1.0));
      excess -= mass;
    }
  }
  return SG_NAN;
}

// The log of the Poisson probability of `count` times sqrt(2 pi mean), where offset = count - mean.
// Binomial and hypergeometric probabilities are proportional to products of these. The error is
// about SG_EPSILON * offset, where a sum of log factorials would lose SG_EPSILON * mean log(mean).
SG_FN real sg_poisson_cell(real count, real offset, real mean) {
  const real next = offset + SG_R(1.0);
  return fma(-(count + SG_R(0.5)), sg_log1p(next / mean), next) -
         sg_stirling_remainder(count + SG_R(1.0));
}

// The hat of Hoermann's transformed rejection (1993), and a candidate from under it.
typedef struct {
  real a;
  real b;
  real whole;  // the centre, in two parts so that a large one does not round the candidates
  real rest;
  real squeeze;  // heights below this are under the density, away from the hat's ends
  real area;
} sg_hat;

typedef struct {
  real count;
  real height;  // its logarithm is to be compared with the cells'
  int is_certain;
} sg_candidate;

SG_FN sg_candidate sg_draw_candidate(sg_rng* rng, sg_hat hat) {
  const sg_block block = sg_rng_block(rng);
  const sg_draw position = sg_first_draw(block);
  const real v = sg_second_draw(block).uniform;
  const real inverse = SG_R(1.0) / position.tail;
  const real stretch = fma(SG_R(2.0) * hat.a, inverse, hat.b);
  sg_candidate candidate;
  candidate.count = hat.whole + floor(fma(stretch, position.centred, hat.rest));
  candidate.height = v * hat.area / fma(hat.a * inverse, inverse, hat.b);
  candidate.is_certain = position.tail >= SG_R(0.07) && v <= hat.squeeze;
  return candidate;
}

// Hoermann's PTRS.
SG_FN real sg_reject_poisson(sg_rng* rng, real lambda) {
  sg_hat hat;
  hat.b = fma(SG_R(2.53), sqrt(lambda), SG_R(0.931));
  hat.a = fma(SG_R(0.02483), hat.b, SG_R(-0.059));
  hat.whole = floor(lambda);
  hat.rest = (lambda - hat.whole) + SG_R(0.43);
  hat.squeeze = SG_R(0.9277) - SG_R(3.6224) / (hat.b - SG_R(2.0));
  hat.area = (SG_R(1.1239) + SG_R(1.1328) / (hat.b - SG_R(3.4))) * (SG_SQRT_2PI * sqrt(lambda));
  for (int trial = 0; trial < SG_MAX_TRIALS; ++trial) {
    const sg_candidate candidate = sg_draw_candidate(rng, hat);
    const real k = candidate.count;
    if (candidate.is_certain) return k;
    if (k >= SG_R(0.0) && sg_log(candidate.height) < sg_poisson_cell(k, k - lambda, lambda))
      return k;
  }
  return SG_NAN;
}

SG_FN real sg_rpois(sg_rng* rng, real lambda) {
  if (!(lambda >= SG_R(0.0) && lambda < SG_INF)) return SG_NAN;
  if (lambda < SG_SEARCH_MEAN) return sg_search_count(rng, -lambda, lambda, SG_R(0.0), SG_INF);
  if (lambda > SG_NORMAL_MEAN) return sg_draw_large_count(rng, lambda, lambda, SG_R(1.0));
  return sg_reject_poisson(rng, lambda);
}

SG_FN real sg_binomial_cells(real k, real size, sg_pair mean) {
  const real offset = (k - mean.hi) - mean.lo;
  return sg_poisson_cell(k, offset, mean.hi) + sg_poisson_cell(size - k, -offset, size - mean.hi);
}

// Hoermann's BTRS, for prob <= 1/2.
SG_FN real sg_reject_binomial(sg_rng* rng, real size, real prob) {
  const sg_pair mean = sg_two_product(size, prob);
  const real sd = sqrt(mean.hi * (SG_R(1.0) - prob));
  const real log_peak = sg_binomial_cells(floor(mean.hi + prob), size, mean);
  sg_hat hat;
  hat.b = fma(SG_R(2.53), sd, SG_R(1.15));
  hat.a = fma(SG_R(0.0248), hat.b, fma(SG_R(0.01), prob, SG_R(-0.0873)));
  hat.whole = floor(mean.hi);
  hat.rest = (mean.hi - hat.whole) + (mean.lo + SG_R(0.5));
  hat.squeeze = SG_R(0.92) - SG_R(4.2) / hat.b;
  hat.area = (SG_R(2.83) + SG_R(5.1) / hat.b) * sd;
  for (int trial = 0; trial < SG_MAX_TRIALS; ++trial) {
    const sg_candidate candidate = sg_draw_candidate(rng, hat);
    const real k = candidate.count;
    if (candidate.is_certain) return k;
    if (k < SG_R(0.0) || k > size) continue;
    if (sg_log(candidate.height) < sg_binomial_cells(k, size, mean) - log_peak) return k;
  }
  return SG_NAN;
}

SG_FN real sg_rbinom(sg_rng* rng, real size, real prob) {
  const int is_count = size >= SG_R(0.0) && size < SG_INF && size == floor(size);
  if (!is_count || !sg_is_probability(prob, 0)) return SG_NAN;
  // The rarer outcome is counted.
  const real rare = sg_min(prob, SG_R(1.0) - prob);
  const real mean = size * rare;
  real count;
  if (mean < SG_SEARCH_MEAN) {
    const real odds = rare / (SG_R(1.0) - rare);
    count = sg_search_count(rng, size * sg_log1p(-rare), size * odds, odds, size);
  } else if (mean > SG_NORMAL_MEAN) {
    count =
        sg_draw_large_count(rng, mean, fma(-mean, rare, mean), fma(SG_R(-2.0), rare, SG_R(1.0)));
  } else {
    count = sg_reject_binomial(rng, size, rare);
  }
  return prob > SG_R(0.5) ? size - count : count;
}

SG_FN real sg_rgeom(sg_rng* rng, real prob) {
  const real unit = sg_select(prob < SG_TINY, SG_BOOST, SG_R(1.0));
  const real scale = SG_R(-1.0) / (unit * sg_log1p(-prob));
  const real count = floor(sg_draw_exponential(sg_next_draw(rng)) * scale * unit);
  return ((prob > SG_R(0.0)) & (prob <= SG_R(1.0))) ? count : SG_NAN;
}

// A Poisson count whose mean has a gamma distribution. stats takes an infinite size as a huge one.
SG_FN real sg_rnbinom(sg_rng* rng, real size, real prob) {
  if (!(size > SG_R(0.0) && prob > SG_R(0.0) && prob <= SG_R(1.0))) return SG_NAN;
  const real shape = size == SG_INF ? SG_R(0.5) * SG_MAX : size;
  const real unit = prob < SG_TINY ? SG_BOOST : SG_R(1.0);
  return sg_rpois(rng, unit * sg_rgamma(rng, shape, (SG_R(1.0) - prob) / (unit * prob)));
}

SG_FN real sg_rnbinom_mu(sg_rng* rng, real size, real mu) {
  if (!(size > SG_R(0.0) && mu >= SG_R(0.0) && mu < SG_INF)) return SG_NAN;
  const sg_gamma_draw factor = sg_draw_mean_square(rng, SG_R(2.0) * size);
  return sg_rpois(rng, mu * sg_boosted(factor.value, factor.log_boost));
}

// The four cells of the table of colour against drawn or not.
SG_FN real sg_hypergeometric_cells(real k, real white, real black, real drawn, real mean) {
  const real offset = k - mean;
  return sg_poisson_cell(k, offset, mean) + sg_poisson_cell(white - k, -offset, white - mean) +
         sg_poisson_cell(drawn - k, -offset, drawn - mean) +
         sg_poisson_cell((black - drawn) + k, offset, (black - drawn) + mean);
}

// Stadlober's ratio of uniforms (1990). At most half of the balls are white, and at most half
// drawn.
SG_FN real sg_reject_hypergeometric(sg_rng* rng, real white, real black, real drawn) {
  const real total = white + black;
  const real share = white / total;
  const real mean = drawn * share;
  const real variance = mean * (SG_R(1.0) - share) * ((total - drawn) / (total - SG_R(1.0)));
  if (mean > SG_NORMAL_MEAN) {
    const real asymmetry =
        fma(SG_R(-2.0), share, SG_R(1.0)) * (SG_R(1.0) - SG_R(2.0) * (drawn / total));
    return sg_draw_large_count(rng, mean, variance, asymmetry);
  }
  // 2 sqrt(2 / e) and 3 - 2 sqrt(3 / e), both rounded up.
  const real width = fma(SG_R(1.71553), sqrt(variance + SG_R(0.5)), SG_R(0.89892));
  const real whole = floor(mean);
  const real rest = (mean - whole) + SG_R(0.5);
  const real mode = floor((drawn + SG_R(1.0)) * ((white + SG_R(1.0)) / (total + SG_R(2.0))));
  const real log_peak = sg_hypergeometric_cells(mode, white, black, drawn, mean);
  for (int trial = 0; trial < SG_MAX_TRIALS; ++trial) {
    const sg_block block = sg_rng_block(rng);
    const real u = sg_first_draw(block).uniform;
    const real k = whole + floor(fma(width, sg_second_draw(block).centred / u, rest));
    if (k < SG_R(0.0) || k > sg_min(white, drawn)) continue;
    const real log_ratio = sg_hypergeometric_cells(k, white, black, drawn, mean) - log_peak;
    if (SG_R(2.0) * sg_log_normal(u) < log_ratio) return k;
  }
  return SG_NAN;
}

SG_FN real sg_rhyper(sg_rng* rng, real m, real n, real k) {
  const real white = rint(m);
  const real black = rint(n);
  const real drawn = rint(k);
  const real total = white + black;
  const int are_counts = white >= SG_R(0.0) && black >= SG_R(0.0) && drawn >= SG_R(0.0);
  if (!(are_counts && drawn <= total && total < SG_INF)) return SG_NAN;
  // The rarer colour is counted, in the smaller of the two heaps.
  const real rare = sg_min(white, black);
  const real heap = sg_min(drawn, total - drawn);
  real count = SG_R(0.0);
  if (rare > SG_R(0.0) && heap > SG_R(0.0)) {
    count = sg_reject_hypergeometric(rng, rare, sg_max(white, black), heap);
  }
  count = heap < drawn ? rare - count : count;
  return white > black ? drawn - count : count;
}

SG_FN real sg_rbinom_at(sg_rng* rng, sg_binom d) { return sg_rbinom(rng, d.size, d.prob); }

SG_FN real sg_rpois_at(sg_rng* rng, sg_pois d) { return sg_rpois(rng, d.lambda); }

SG_FN real sg_rnbinom_at(sg_rng* rng, sg_nbinom d) { return sg_rnbinom(rng, d.size, d.prob); }

SG_FN real sg_rnbinom_mu_at(sg_rng* rng, sg_nbinom_mu d) {
  return sg_rnbinom_mu(rng, d.size, d.mu);
}

SG_FN real sg_rgeom_at(sg_rng* rng, sg_geom d) { return sg_rgeom(rng, d.prob); }

SG_FN real sg_rhyper_at(sg_rng* rng, sg_hyper d) { return sg_rhyper(rng, d.m, d.n, d.k); }
