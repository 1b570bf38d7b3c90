// The hypergeometric distribution as a two-by-two table with fixed margins. Of k balls drawn from
// m white and n black, x are white: the cells are x, m - x, k - x and n - k + x.

// The low parts are 0 unless the counts are beyond the exact integers.
typedef struct {
  sg_pair falling1;  // the two cells that shrink as x does
  sg_pair falling2;
  sg_pair rising1;
  sg_pair rising2;
} sg_table;

// For an x in the support.
SG_FN sg_table sg_table_of(real x, real m, real n, real k) {
  sg_table t;
  t.falling1 = sg_pair_of(x);
  t.rising1 = sg_fast_two_sum(m, -x);
  t.rising2 = sg_fast_two_sum(k, -x);
  const sg_pair undrawn = sg_fast_two_sum(n, -t.rising2.hi);
  t.falling2 = sg_fast_two_sum(undrawn.hi, undrawn.lo - t.rising2.lo);
  return t;
}

SG_FN sg_pair sg_cell_plus(sg_pair cell, real step) {
  const sg_pair sum = sg_fast_two_sum(cell.hi, step);
  return sg_fast_two_sum(sum.hi, sum.lo + cell.lo);
}

// The table of x + 1, which need not be a real number.
SG_FN sg_table sg_table_next(sg_table t) {
  sg_table next;
  next.falling1 = sg_cell_plus(t.falling1, SG_R(1.0));
  next.falling2 = sg_cell_plus(t.falling2, SG_R(1.0));
  next.rising1 = sg_cell_plus(t.rising1, SG_R(-1.0));
  next.rising2 = sg_cell_plus(t.rising2, SG_R(-1.0));
  return next;
}

// The same table, seen so that a step down is a step up in x.
SG_FN sg_table sg_table_mirror(sg_table t, int mirrors) {
  sg_table result;
  result.falling1 = sg_pair_choose(mirrors, t.rising1, t.falling1);
  result.falling2 = sg_pair_choose(mirrors, t.rising2, t.falling2);
  result.rising1 = sg_pair_choose(mirrors, t.falling1, t.rising1);
  result.rising2 = sg_pair_choose(mirrors, t.falling2, t.rising2);
  return result;
}

// The probability one step down, over the table's own.
SG_FN real sg_table_ratio(sg_table t) {
  const real most =
      sg_max(t.falling1.hi, t.falling2.hi) / (sg_max(t.rising1.hi, t.rising2.hi) + SG_R(1.0));
  return most *
         (sg_min(t.falling1.hi, t.falling2.hi) / (sg_min(t.rising1.hi, t.rising2.hi) + SG_R(1.0)));
}

// (cell + 1/2) / 8, which keeps its low part however large the cell.
SG_FN sg_wide sg_cell_weight(sg_pair cell) {
  return sg_widen_pair(sg_pair_plus(sg_pair_scale(cell, SG_R(0.125)), SG_R(0.0625)));
}

// The log odds ratio with 1/2 added to each cell, negated: the log probability's fall per step.
SG_FN real sg_table_decay(sg_table t) {
  const sg_wide top = sg_wide_multiply(sg_cell_weight(t.falling1), sg_cell_weight(t.falling2));
  const sg_wide bottom = sg_wide_multiply(sg_cell_weight(t.rising1), sg_cell_weight(t.rising2));
  return sg_log_wide(sg_wide_divide(bottom, top)).hi;
}

// The probabilities of all the steps down, over the table's own, term by term.
SG_FN real sg_table_sum(sg_table t) {
  // The ratio of two terms is top1 top2 / (bottom1 bottom2). Powers of two keep these in range.
  real bottom1 = sg_min(t.rising1.hi, t.rising2.hi) + SG_R(1.0);
  real bottom2 = sg_max(t.rising1.hi, t.rising2.hi) + SG_R(1.0);
  const real unit1 = sg_unit_scale(fma(SG_R(0.125), bottom1, SG_R(1.0)));
  const real unit2 = sg_unit_scale(fma(SG_R(0.125), bottom2, SG_R(1.0)));
  real top1 = sg_min(t.falling1.hi, t.falling2.hi) * unit1;
  real top2 = sg_max(t.falling1.hi, t.falling2.hi) * unit2;
  bottom1 *= unit1;
  bottom2 *= unit2;

  // The terms that hold most of the sum are kept in two parts, since there may be dozens.
  sg_pair term = sg_pair_of(SG_R(1.0));
  sg_pair sum = sg_pair_of(SG_R(0.0));
  for (int i = 0; i < 32 && term.hi > sum.hi * (SG_R(1.0) / SG_R(32.0)); ++i) {
    const sg_pair ratio =
        sg_pair_ratio(sg_two_product(top1, top2), sg_two_product(bottom1, bottom2));
    term = sg_pair_multiply(term, ratio);
    sum = sg_pair_add(sum, term);
    top1 -= unit1;
    top2 -= unit2;
    bottom1 += unit1;
    bottom2 += unit2;
  }

  // Of the rest, two share one division.
  real last = term.hi + term.lo;
  real rest = sum.lo;
  for (int i = 0; i < 300; ++i) {
    if (last <= (SG_EPSILON / SG_R(32.0)) * sum.hi) return sum.hi + rest;
    const real top = (top1 - unit1) * (top2 - unit2);
    const real bottom = (bottom1 + unit1) * (bottom2 + unit2);
    const real ratio = top1 * top2 / (bottom1 * bottom2 * bottom);
    rest = fma(last, ratio * (bottom + top), rest);
    last *= ratio * top;
    top1 = fma(SG_R(-2.0), unit1, top1);
    top2 = fma(SG_R(-2.0), unit2, top2);
    bottom1 = fma(SG_R(2.0), unit1, bottom1);
    bottom2 = fma(SG_R(2.0), unit2, bottom2);
  }
  return SG_NAN;
}

#define SG_TABLE_ORDER (SG_DOUBLE ? 16 : 8)

// Adds a cell's share to the Taylor coefficients, in v, of the log probability width * v steps
// down. These come from lgamma(z + 1/2) = z log(z) - z - 1 / (24 z) + 7 / (2880 z^3) + constant.
SG_FN void sg_table_add_cell(real* taylor, real cell, real signed_width) {
  const real inverse = SG_R(1.0) / (cell + SG_R(0.5));
  const real ratio = signed_width * inverse;
  const real cubic = SG_R(7.0) / SG_R(5760.0) * inverse * inverse * inverse;
  real power = SG_R(1.0);
  for (int r = 1; r <= SG_TABLE_ORDER; ++r) {
    const real leading =
        r > 1 ? signed_width * power * (SG_R(1.0) / (real)(r * (r - 1))) : SG_R(0.0);
    power *= ratio;
    taylor[r] += power * fma(-cubic, (real)((r + 1) * (r + 2)), inverse / SG_R(24.0)) - leading;
  }
}

// The same sum with its first term, 1, where there are too many terms to add: the integral of a
// smooth probability by Gauss and Legendre's rule, with Euler and Maclaurin's corrections.
// `decay` is the log probability's fall per step, at most 1/4; `curvature` is at most 1/1024.
SG_COLD_FN real sg_table_integral(sg_table t, real decay, real curvature) {
  const real reach = (real)(SG_DOUBLE ? 84 : 40);  // twice the fall over the whole interval
  const real width = reach / (decay + sqrt(fma(decay, decay, reach * curvature)));
  real taylor[SG_TABLE_ORDER + 1];
  for (int r = 0; r <= SG_TABLE_ORDER; ++r) taylor[r] = SG_R(0.0);
  sg_table_add_cell(taylor, t.falling1.hi, width);
  sg_table_add_cell(taylor, t.falling2.hi, width);
  sg_table_add_cell(taylor, t.rising1.hi, -width);
  sg_table_add_cell(taylor, t.rising2.hi, -width);
  taylor[1] = fma(-decay, width, taylor[1]);

  // The sum has a loop of its own, so that the host can vectorise the first.
  real heights[SG_GAUSS_POINTS];
  for (int i = 0; i < SG_GAUSS_POINTS; ++i) {
    real logarithm = SG_R(0.0);
    for (int r = SG_TABLE_ORDER; r >= 1; --r)
      logarithm = (logarithm + taylor[r]) * sg_gauss_nodes[i];
    heights[i] = sg_exp(logarithm);
  }
  real integral = SG_R(0.0);
  for (int i = SG_GAUSS_POINTS - 1; i >= 0; --i)
    integral = fma(sg_gauss_weights[i], heights[i], integral);

  // The Taylor coefficients of the probability itself give its derivatives at the first term.
  real series[2 * SG_MACLAURIN_TERMS];
  series[0] = SG_R(1.0);
  real ends = SG_R(0.5);
  real power = SG_R(1.0);
  for (int n = 1; n < 2 * SG_MACLAURIN_TERMS; ++n) {
    real sum = SG_R(0.0);
    for (int r = 1; r <= n; ++r) sum = fma((real)r * taylor[r], series[n - r], sum);
    series[n] = sum / (real)n;
    power /= width;
    if (n % 2 == 1) ends = fma(-sg_maclaurin_weights[n / 2], series[n] * power, ends);
  }
  return fma(width, integral, ends);
}

// The probability of the table and all below it, over its own. For a table at or below the mean.
SG_FN real sg_table_tail(sg_table t) {
  const real least =
      sg_min(sg_min(t.falling1.hi, t.falling2.hi), sg_min(t.rising1.hi, t.rising2.hi));
  if (least > SG_R(1024.0)) {
    const real curvature = SG_R(1.0) / t.falling1.hi + SG_R(1.0) / t.falling2.hi +
                           SG_R(1.0) / t.rising1.hi + SG_R(1.0) / t.rising2.hi;
    const real decay = sg_max(sg_table_decay(t), -curvature);
    if (decay < SG_R(0.25) && curvature < SG_R(1.0) / SG_R(1024.0)) {
      return sg_table_integral(t, decay, curvature);
    }
  }
  return SG_R(1.0) + sg_table_sum(t);
}
