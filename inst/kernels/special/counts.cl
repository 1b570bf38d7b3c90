// What the discrete families share: stats' conventions for counts, and the search for a quantile.

// Whether stats would take x for an integer. True for infinities, false for NaN.
SG_FN int sg_is_count(real x) {
  const real size = fabs(x);
  return (fabs(x - rint(x)) <= SG_R(1e-7) * sg_max(size, SG_R(1.0))) | (size == SG_INF);
}

SG_FN int sg_is_size(real x) { return sg_is_count(x) & (x >= SG_R(0.0)); }

SG_FN int sg_is_natural(real x) { return sg_is_size(x) & (x <= SG_MAX); }

// The last count that a distribution function at q includes.
SG_FN real sg_last_count(real q) { return floor(q + SG_R(1e-7)); }

// A p this close to a step of the distribution function counts as lying on it. In double precision
// that leaves room for p to have come from stats.
SG_FN real sg_tie_width(real p, int log_p) {
  if (!SG_DOUBLE) return SG_R(2.0) * SG_EPSILON * fabs(p);
  const real smaller = log_p ? -p : sg_min(p, SG_R(1.0) - p);
  return fma(SG_R(60.0) * SG_EPSILON, smaller, SG_R(4.0) * SG_EPSILON * fabs(p));
}

// The search for the least count whose distribution function reaches p.
//
//   sg_search s = sg_search_start(p, lower, log_p, left, right, mean, sd, skewness);
//   while (!s.done) s = sg_search_next(s, the tail at s.count, ...);
typedef struct {
  real count;  // the next to try, and in the end the answer
  real low;    // the answer is above low, and at most high
  real high;
  real low_miss;  // how far their probabilities are from p, if that is within rounding
  real high_miss;
  real stride;
  real p;
  real margin;  // below this, a tail's relative distance from its target may be rounding
  sg_target target;
  int lower;
  int log_p;
  int rounds;
  int done;
} sg_search;

#define SG_SEARCH_ROUNDS 400

// For p strictly inside its range, and left < right. The first count is Cornish and Fisher's.
SG_FN sg_search sg_search_start(real p, int lower, int log_p, real left, real right, real mean,
                                real sd, real skewness) {
  sg_search s;
  s.target = sg_target_of(p, lower, log_p);
  const real z = sg_target_deviate(s.target);
  // Past its turning point the quadratic would run the wrong way.
  const real bent = skewness * z < SG_R(-3.0) ? SG_R(-3.0) / skewness : z;
  const real lean = skewness * fma(bent, bent, SG_R(-1.0)) * (SG_R(1.0) / SG_R(6.0));
  const real guess = rint(fma(sd, bent + lean, mean));
  const real last = sg_min(right - SG_R(1.0), right * (SG_R(1.0) - SG_R(0.5) * SG_EPSILON));
  s.count = guess > left ? sg_min(guess, sg_min(floor(last), SG_MAX)) : left;
  s.low = left - SG_R(1.0);
  s.high = right;
  s.low_miss = SG_INF;
  s.high_miss = SG_INF;
  s.stride = SG_R(1.0);
  s.p = p;
  const real depth = -sg_min(s.target.lower.hi, s.target.upper.hi);
  const real smaller = log_p ? sg_min(-p, SG_R(1.0)) : sg_min(p, SG_R(1.0) - p);
  s.margin =
      fma(SG_R(64.0) * SG_EPSILON, SG_R(1.0) + depth, SG_R(4.0) * sg_tie_width(p, log_p) / smaller);
  s.lower = lower;
  s.log_p = log_p;
  s.rounds = 0;
  s.done = 0;
  return s;
}

SG_FN sg_search sg_search_end(sg_search s, real answer) {
  s.count = answer;
  s.done = 1;
  return s;
}

// `here` and `next` are the probabilities of s.count and of the count after it, over the tail's.
SG_FN sg_search sg_search_next(sg_search s, sg_tail tail, real here, real next) {
  const real excess = sg_target_excess(s.target, tail);
  if (excess != excess || ++s.rounds > SG_SEARCH_ROUNDS) return sg_search_end(s, SG_NAN);
  int reaches = (excess > SG_R(0.0)) == tail.upper;
  real miss = SG_INF;
  const int is_close = fabs(excess) <= s.margin;
  // A subnormal probability is rounded so coarsely that many counts would share it.
  const real finest = fabs(s.p) < SG_MIN ? SG_R(16.0) * SG_EPSILON : s.margin;
  if (fabs(excess) <= finest) {
    // Rounded as the distribution function rounds it, so that q(p(k)) is k.
    const real value = sg_tail_value(tail, s.lower, s.log_p);
    reaches = s.lower ? value >= s.p : value <= s.p;
    miss = fabs(value - s.p);
  }
  if (reaches) {
    s.high = s.count;
    s.high_miss = miss;
  } else {
    s.low = s.count;
    s.low_miss = miss;
  }

  // The neighbour's tail differs by one known term, which usually settles the matter.
  const real term = reaches ? here : next;
  if (!is_close && fabs(sg_expm1(excess)) < fma(-s.margin, SG_R(1.0) + term, term)) {
    return sg_search_end(s, reaches ? s.count : s.count + SG_R(1.0));
  }
  const int is_lopsided = s.high > SG_R(16.0) * (s.low + SG_R(2.0));
  const real middle = floor(is_lopsided ? sqrt(s.low + SG_R(2.0)) * sqrt(sg_min(s.high, SG_MAX))
                                        : fma(SG_R(0.5), s.high - s.low, s.low));
  if (s.low == SG_MAX) return sg_search_end(s, SG_INF);
  const real inner = sg_min(middle, SG_MAX);
  if (!(inner > s.low && inner < s.high)) {
    const int is_tie = s.low_miss <= sg_tie_width(s.p, s.log_p) && s.low_miss < s.high_miss;
    return sg_search_end(s, is_tie ? s.low : s.high);
  }

  // Newton's method on the log tail at first, then ever longer strides and bisection.
  const real jump = sg_log1p(excess > SG_R(0.0) ? term : sg_max(-term, SG_EPSILON - SG_R(1.0)));
  const real newton = s.rounds < 10 && excess / jump < SG_MAX ? floor(excess / jump) : SG_R(0.0);
  const real distance = sg_max(s.stride * sg_max(SG_R(1.0), SG_EPSILON * s.count), newton);
  const real count = reaches ? s.count - distance : s.count + distance;
  s.count = count > s.low && count < s.high ? count : inner;
  if (s.rounds > 3) s.stride *= SG_R(4.0);
  return s;
}
