// Poisson mixtures of gamma or beta variables, which every noncentral family is made of. Member k
// has the first shape a + k, and the weight exp(-mean) mean^j / j! for j = k + offset.
//
// Only positive terms are added. Where they are few, each follows from the last. Where they are
// many, they are a smooth bell in k, and some thirty of them, evenly spaced, give the same sum.

typedef struct {
  int is_beta;
  real a;
  real b;
  real offset;     // 0, 1/2 or 1
  real shortfall;  // the true b over this one; NaN if that is no guide to the masses
  sg_mean mean;
  sg_pair first_weight;  // the logarithm of that of member 0
  sg_gamma_shape gamma;  // of member 0
  sg_beta_shape beta;
} sg_mixture;

// What a sum is of: a tail, or the density with respect to log(z) or the logit.
#define SG_LOWER_TAIL 0

#define SG_UPPER_TAIL 1

#define SG_DENSITY 2

#define SG_NEGLIGIBLE (SG_R(0.125) * SG_EPSILON)

SG_FN sg_pair sg_log_weight(real j, sg_wide mean) {
  const sg_pair log_j = sg_log_positive(j);
  return sg_pair_subtract(sg_pair_subtract(sg_log_gamma_peak(j, log_j), log_j),
                          sg_deviance_of(j, mean).value);
}

// For positive finite numbers, but `a` may be 0. Shapes are raised to SG_TINY.
SG_FN sg_mixture sg_mixture_of(int is_beta, real a, real b, real offset, sg_wide mean) {
  sg_mixture m;
  m.is_beta = is_beta;
  m.a = sg_max(a, SG_TINY);
  m.b = sg_max(b, SG_TINY);
  m.offset = offset;
  m.shortfall = SG_R(1.0);
  if (is_beta && b < SG_TINY) {
    m.shortfall = b < SG_MIN || a < SG_TINY / SG_EPSILON ? SG_NAN : b / SG_TINY;
  }
  m.mean = sg_mean_of(mean);
  m.first_weight = offset > SG_R(0.0) ? sg_log_weight(offset, mean) : sg_pair_negate(m.mean.plain);
  m.gamma = sg_gamma_shape_of(is_beta ? SG_R(1.0) : m.a);
  m.beta = sg_beta_shape_of(is_beta ? m.a : SG_R(1.0), is_beta ? m.b : SG_R(1.0));
  return m;
}

SG_FN sg_wide sg_wide_half(real x) {
  const sg_wide whole = sg_widen(x);
  return sg_make_wide(sg_wide_fraction(whole), whole.exponent - SG_R(1.0));
}

// A gamma mixture's z stands in the place of x.
SG_FN sg_beta_point sg_gamma_mixture_point(sg_wide z) {
  sg_beta_point point;
  point.x = point.y = z;
  point.plain_x = point.plain_y = sg_narrow(z);
  return point;
}

typedef struct {
  sg_pair log_density;
  sg_tail tail;
} sg_member;

SG_COLD_FN sg_member sg_gamma_member(sg_gamma_shape first, real a, sg_wide z, int wants_tail) {
  sg_gamma_shape shape = first;
  if (a != first.a) shape = sg_gamma_shape_of(a);
  const sg_deviance deviance = sg_deviance_of(a, z);
  sg_member member;
  member.log_density = sg_pair_subtract(shape.log_peak, deviance.value);
  member.tail = sg_empty_tail(0);
  if (wants_tail) member.tail = sg_gamma_tail(shape, deviance);
  return member;
}

SG_COLD_FN sg_member sg_beta_member(sg_beta_shape first, real a, sg_beta_point point,
                                    int wants_tail) {
  sg_beta_shape shape = first;
  if (a != first.a) shape = sg_beta_shape_of(a, first.b);
  const sg_beta_kernel at = sg_beta_kernel_at(shape, point);
  sg_member member;
  member.log_density = at.log_density;
  member.tail = sg_empty_tail(0);
  if (wants_tail) member.tail = sg_beta_tail(shape, point, at);
  return member;
}

SG_FN sg_member sg_member_at(sg_mixture m, sg_beta_point point, real k, int wants_tail) {
  if (m.is_beta) return sg_beta_member(m.beta, m.a + k, point, wants_tail);
  return sg_gamma_member(m.gamma, m.a + k, point.x, wants_tail);
}

SG_FN sg_pair sg_member_weight(sg_mixture m, real k) {
  if (k == SG_R(0.0)) return m.first_weight;
  return sg_log_weight(k + m.offset, m.mean.wide);
}

SG_FN real sg_tail_mass(sg_tail tail) {
  return sg_exp_times(tail.exponent.hi, tail.exponent.lo, tail.factor);
}

// `tail`, or its complement if it is on the other side.
SG_FN sg_tail sg_tail_on(sg_tail tail, int upper) {
  if (tail.upper == upper) return tail;
  const real mass = sg_tail_mass(tail);
  const real rest = SG_R(1.0) - mass;
  return sg_make_tail(sg_pair_of(SG_R(0.0)), rest, tail.slope * mass / rest, upper);
}

// sum * exp(exponent), for a positive sum of any size.
SG_FN sg_tail sg_scaled_tail(sg_pair exponent, real sum, real slope, int upper) {
  const sg_wide wide = sg_widen(sum);
  const sg_pair twos = sg_pair_times(sg_make_pair(SG_LN2, SG_LN2_LO), wide.exponent);
  const sg_pair whole = sg_pair_add(exponent, twos);
  if (exponent.hi == -SG_INF) return sg_empty_tail(upper);
  const int is_sound = sg_is_positive_finite(sum) && !sg_r_loops_are_cut();
  return sg_make_tail(sg_two_sum(whole.hi, whole.lo), is_sound ? wide.hi : SG_NAN, slope, upper);
}

// The sum of two masses on one side. `share` gets the second's part in it.
SG_FN sg_tail sg_tails_added(sg_tail first, sg_tail second, real* share) {
  const sg_pair lead = sg_pair_subtract(second.exponent, first.exponent);
  const real gap = second.exponent.hi == -SG_INF ? -SG_INF : sg_pair_value(lead);
  const int second_leads = gap > SG_R(0.0);
  const real ratio = sg_exp(-fabs(gap));
  const real one = first.factor * (second_leads ? ratio : SG_R(1.0));
  const real other = second.factor * (second_leads ? SG_R(1.0) : ratio);
  const real sum = one + other;
  *share = other / sum;
  return sg_make_tail(sg_pair_choose(second_leads, second.exponent, first.exponent), sum,
                      fma(*share, second.slope, one / sum * first.slope), first.upper);
}

// A member's density over its shape changes to the next one's by whole + top / (shape + 1), where
// top is start + step * shape. Near x = 1 the whole part is kept apart, or the rounding of x would
// add up over the members.
typedef struct {
  real whole;
  real start;
  real step;
} sg_growth;

SG_FN sg_growth sg_growth_of(sg_mixture m, sg_beta_point point, real bx, int may_split) {
  const int splits = m.is_beta && may_split && point.plain_x.hi > SG_R(0.5);
  sg_growth growth;
  growth.whole = splits ? SG_R(1.0) : SG_R(0.0);
  growth.start = splits ? bx - SG_R(1.0) : bx;
  growth.step = splits ? -point.plain_y.hi : m.is_beta ? point.plain_x.hi : SG_R(0.0);
  return growth;
}

SG_FN real sg_weight_ratio(sg_mixture m, real inverse) {
  return fma(m.mean.plain.hi, inverse, m.mean.plain.lo * inverse);
}

#define SG_MOST_MEMBERS 4000

// Both tails are sums in rising k. The upper adds each weight times its member's tail. The lower
// adds each member's step times the weights so far, and once those are spent, one central tail.
SG_FN sg_tail sg_mixture_run(sg_mixture m, sg_beta_point point, real bx, real peak, int upper) {
  real k = floor(sg_max(peak - (SG_DOUBLE ? SG_R(8.7) : SG_R(6.0)) * sqrt(peak), SG_R(0.0)));
  const sg_member first = sg_member_at(m, point, k, upper);
  const sg_pair log_step = sg_pair_subtract(first.log_density, sg_log_positive(m.a + k));
  const sg_pair exponent = sg_pair_add(sg_member_weight(m, k), log_step);
  if (first.log_density.hi == -SG_INF) return sg_empty_tail(upper);
  const sg_growth later = sg_growth_of(m, point, bx, 1);
  sg_growth growth = sg_growth_of(m, point, bx, k > SG_R(0.0));
  real step = SG_R(1.0);
  real term = upper ? (m.a + k) / sg_tail_on(first.tail, 1).slope : SG_R(1.0);
  real sum = term;
  real density = m.a + k;
  for (int turn = 0; turn < SG_MOST_MEMBERS; ++turn) {
    const real top = fma(growth.step, m.a + k, growth.start);
    k += SG_R(1.0);
    const real part = top * sg_inverse(m.a + k);
    const real weight = sg_weight_ratio(m, sg_inverse(k + m.offset));
    const real before = term;
    const real weighted = step * weight;
    const real carried = upper ? fma(term, weight, weighted) : fma(term, part, term * growth.whole);
    step = fma(weighted, part, weighted * growth.whole);
    term = upper ? carried : carried + step;
    sum += term;
    density = fma(step, m.a + k, density);
    growth = later;
    if (k <= peak) continue;
    if (term <= SG_R(16.0) * SG_NEGLIGIBLE * sum &&
        term / sum * term <= SG_NEGLIGIBLE * (before - term) &&
        (!upper || step <= sum * SG_NEGLIGIBLE)) {
      return sg_scaled_tail(exponent, sum, density / sum, upper);
    }
    if (!upper && step < SG_NEGLIGIBLE * term * (SG_R(1.0) - weight) && term > SG_R(0.7) * before) {
      const sg_tail rest = sg_tail_on(sg_member_at(m, point, k, 1).tail, 0);
      sum = fma(term, (m.a + k) / rest.slope - SG_R(1.0), sum);
      return sg_scaled_tail(exponent, sum, density / sum, 0);
    }
    if (!(sum <= SG_MAX)) break;
  }
  return sg_make_tail(exponent, SG_NAN, SG_NAN, upper);
}

// From the peak both ways, so that what the ratios' roundings add on one side they take on the
// other.
SG_FN sg_tail sg_mixture_density_run(sg_mixture m, sg_beta_point point, real bx, real peak) {
  const real middle = floor(peak);
  const sg_pair exponent =
      sg_pair_add(sg_member_weight(m, middle), sg_member_at(m, point, middle, 0).log_density);
  const sg_growth growth = sg_growth_of(m, point, bx, 0);
  real sum = SG_R(0.0);
  real term = SG_R(1.0);
  real k = middle;
  for (int turn = 0; turn < SG_MOST_MEMBERS && term > SG_NEGLIGIBLE * SG_R(0.125); ++turn) {
    const real top = fma(growth.step, m.a + k, growth.start);
    term *= m.mean.plain.hi / (k + SG_R(1.0) + m.offset) * (top / (m.a + k));
    sum += term;
    k += SG_R(1.0);
  }
  term = SG_R(1.0);
  for (k = middle - SG_R(1.0); k >= SG_R(0.0) && term > SG_NEGLIGIBLE * SG_R(0.125);
       k -= SG_R(1.0)) {
    const real top = fma(growth.step, m.a + k, growth.start);
    term *= (k + SG_R(1.0) + m.offset) / m.mean.plain.hi * ((m.a + k) / top);
    sum += term;
  }
  return sg_scaled_tail(exponent, SG_R(1.0) + sum, SG_R(0.0), 0);
}

// The bell is at least sqrt(peak / 2) wide. The stride has few bits, so every k is exact.
SG_FN sg_tail sg_mixture_strided(sg_mixture m, sg_beta_point point, real peak, int what) {
  const real wanted = sg_max(SG_R(0.48) * sqrt(peak), SG_R(32.0) * SG_EPSILON * peak);
  const real unit = sg_max(SG_R(0.125) / sg_unit_scale(wanted), SG_R(1.0));
  const real stride = floor(wanted / unit) * unit;
  const real middle = floor(peak / unit) * unit;
  const int upper = what == SG_UPPER_TAIL;
  sg_tail total = sg_make_tail(sg_pair_of(-SG_INF), SG_R(1.0), SG_R(0.0), upper);
  real k = middle;
  real direction = SG_R(1.0);
  for (int turn = 0; turn < 128; ++turn) {
    const sg_member member = sg_member_at(m, point, k, what != SG_DENSITY);
    sg_tail one = sg_make_tail(member.log_density, SG_R(1.0), SG_R(0.0), 0);
    if (what != SG_DENSITY) one = sg_tail_on(member.tail, upper);
    if (one.exponent.hi > -SG_INF) one.exponent = sg_pair_add(one.exponent, sg_member_weight(m, k));
    real share;
    total = sg_tails_added(total, one, &share);
    k = fma(direction, stride, k);
    // So far out, the logarithm of one term is as good as that of the sum.
    const int is_vast = total.exponent.hi < SG_R(-64.0) / SG_EPSILON;
    if (is_vast || !(share > SG_NEGLIGIBLE && k >= SG_R(0.0))) {
      if (is_vast || direction < SG_R(0.0)) {
        return sg_scaled_tail(total.exponent, total.factor * stride, total.slope, upper);
      }
      direction = SG_R(-1.0);
      k = middle - stride;
    }
  }
  return sg_make_tail(total.exponent, SG_NAN, SG_NAN, upper);
}

// A tail that is asked for here must not be close to 1.
SG_FN sg_tail sg_mixture_sum(sg_mixture m, sg_beta_point point, int what) {
  const real mean = m.mean.plain.hi;
  const real x = point.plain_x.hi;
  const real bx = m.is_beta ? sg_narrow(sg_wide_times(point.x, m.b)).hi : x;
  // The densities' terms peak at the root of k^2 + 2 lean k = root^2.
  const real lean = SG_R(0.5) * (m.is_beta ? fma(-mean, x, m.a) : m.a);
  const real root = sqrt(mean) * sqrt(m.is_beta ? fma(m.a, x, bx) : x);
  const real reach = sg_hypot(lean, root);
  real peak = lean > SG_R(0.0) ? root * (root / (lean + reach)) : reach - lean;
  if (what == SG_LOWER_TAIL) peak = sg_min(peak, mean);
  if (what == SG_UPPER_TAIL) peak = sg_max(peak, mean);
  // Beyond this the members cannot be told apart.
  const int is_blurred = !(mean < SG_R(0.0001) / (SG_EPSILON * SG_EPSILON));
  // If the first shape was raised, member 0 must be lost beside member 1.
  const real second = sg_min(mean * (what == SG_DENSITY ? x : SG_R(0.001)), SG_R(1.0)) *
                      (m.is_beta ? sg_min(m.b, SG_R(1.0)) : SG_R(1.0));
  if (is_blurred || (m.a == SG_TINY && second < SG_TINY / SG_EPSILON)) {
    return sg_make_tail(sg_pair_of(SG_R(0.0)), SG_NAN, SG_NAN, 0);
  }
  if (!(peak <= SG_MAX)) return sg_empty_tail(what == SG_UPPER_TAIL);
  sg_tail total;
  // A broad beta's tail is too well conditioned to hide the roundings of a long run.
  if (peak > (m.is_beta && what != SG_DENSITY ? SG_R(150.0) : SG_R(1500.0))) {
    total = sg_mixture_strided(m, point, peak, what);
  } else if (what == SG_DENSITY) {
    total = sg_mixture_density_run(m, point, bx, peak);
  } else {
    total = sg_mixture_run(m, point, bx, peak, what);
  }
  // All but the upper tail is in proportion to a tiny b.
  if (what != SG_UPPER_TAIL) total.factor *= m.shortfall;
  return total;
}

// The tail that is not close to 1. The side of the mean nearly always tells which.
SG_FN sg_tail sg_mixture_tail(sg_mixture m, sg_beta_point point) {
  const real middle = m.a + m.mean.plain.hi;
  const int beyond =
      m.is_beta ? point.plain_x.hi * m.b > point.plain_y.hi * middle : point.plain_x.hi > middle;
  sg_tail tail = sg_empty_tail(0);
  SG_ONE_COPY for (int turn = 0; turn < 2; ++turn) {
    tail = sg_mixture_sum(m, point, beyond ^ turn);
    if (!(sg_tail_mass(tail) > SG_R(0.8))) break;
  }
  return tail;
}

// A density from `mass`, which is one with respect to a variable whose slope is exp(-log_width).
SG_FN real sg_density_of_mass(sg_tail mass, sg_pair log_width, int give_log) {
  if (mass.exponent.hi == -SG_INF) return sg_zero(give_log);
  const sg_pair whole =
      sg_pair_add(sg_pair_subtract(mass.exponent, log_width), sg_log_pair(mass.factor));
  return sg_density_from_log(sg_two_sum(whole.hi, whole.lo), give_log);
}
