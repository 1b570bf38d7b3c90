// The root finder behind the continuous quantiles. It works on the logarithm of a tail as a
// function of u, which is log(z) or the logit. That function is concave, and its derivatives follow
// from the tail's slope at almost no cost, so two evaluations of the tail are usually enough.
//
//   sg_solver s = sg_solver_start(base, log(guess / base));
//   while (!s.done) s = sg_solver_next(s, target, the tail at s.point, ...);

typedef struct {
  sg_wide point;  // exp(u); NaN after a failure
  real below;     // the root is between u + below and u + above
  real above;
  int rounds;
  int done;
} sg_solver;

#define SG_SOLVER_ROUNDS 100

// Beyond this |u|, every quantile underflows or overflows, whatever scales it.
#define SG_SOLVER_RANGE (SG_R(3.5) * SG_EXP_RANGE)

SG_FN sg_solver sg_solver_start(sg_wide base, real offset) {
  const real from = base.exponent * SG_LN2;
  const real lowest = -SG_SOLVER_RANGE - from;
  const real highest = SG_SOLVER_RANGE - from;
  const real step = sg_min(sg_max(offset == offset ? offset : SG_R(0.0), lowest), highest);
  sg_solver s;
  s.point = sg_wide_times_exp(base, step);
  s.below = lowest - step;
  s.above = highest - step;
  s.rounds = 0;
  s.done = 0;
  return s;
}

// `drift`, `bend` and `twist` are the first three derivatives of the log density in u.
SG_FN sg_solver sg_solver_next(sg_solver s, sg_target target, sg_tail tail, real drift, real bend,
                               real twist) {
  const real excess = sg_target_excess(target, tail);
  const real slope = tail.upper ? -tail.slope : tail.slope;
  const int rises = (excess > SG_R(0.0)) != tail.upper;
  s.below = rises ? SG_R(0.0) : s.below;
  s.above = rises ? s.above : SG_R(0.0);

  // The log tail's higher derivatives over its first, times powers of Newton's step.
  const real newton = excess / slope;
  const real second = (drift - slope) * newton;
  const real change = fma(bend * newton, newton, -excess * second);
  const real third = fma(second, second, change);
  const real size = fma(newton, newton, fma(second, second, fabs(change)));
  real step;
  if (size < SG_R(0.25) && fabs(excess) < SG_R(8.0)) {
    // The inverse of the Taylor series, to the fourth power.
    const real fourth = fma(second, fma(SG_R(2.0), change, third),
                            fma(twist * newton * newton, newton, -excess * third));
    const real cubic = fma(SG_R(10.0) * second, third, SG_R(-15.0) * second * second * second);
    const real quadratic = fma(SG_R(3.0) * second, second, -third);
    const real higher = fma(SG_R(4.0), quadratic, cubic - fourth) * (SG_R(1.0) / SG_R(24.0));
    step = fma(newton, fma(SG_R(-0.5), second, higher), newton);
    s.done = fabs(newton) * size * size < SG_R(0.25) * SG_EPSILON;
  } else {
    // Fits an exponential, as the log tail is one far out. There drift - slope is mere rounding.
    const int is_far = fabs(drift - slope) < SG_R(0.001) * tail.slope;
    const real growth = sg_max(is_far ? bend / drift * newton : second, SG_R(-0.999));
    step = fabs(growth) > SG_EPSILON ? newton * (sg_log1p(growth) / growth) : newton;
    s.done = fabs(newton) < SG_EPSILON;
  }

  // A miss within the rounding of the tail's logarithm cannot be improved on.
  const real noise = SG_EPSILON * fma(SG_R(0.25), fabs(tail.exponent.hi), SG_R(2.0));
  const real log_other = tail.upper ? target.lower.hi : target.upper.hi;
  if (fabs(excess) < noise) {
    s.done = 1;
    step = fabs(step) < SG_R(0.5) ? step : SG_R(0.0);
  } else if (log_other < SG_R(-1.0) / SG_EPSILON || tail.slope >= SG_R(0.5) * SG_MAX) {
    // Aiming at a tail of 1 would creep up to the centre and stop there, and a slope that has
    // overflowed overshoots. Strides grow until they leave the bracket, and then it is halved.
    const real stride = sg_power_of_two(sg_min((real)(4 * s.rounds), SG_R(64.0)) + SG_ROUNDER);
    s.done = 0;
    step = (rises ? SG_EPSILON : -SG_EPSILON) * stride;
  }
  if (s.above - s.below < SG_EPSILON) {
    s.done = 1;
    step = sg_min(sg_max(step, s.below), s.above);
  }
  // A huge shape has its whole bulk between neighbouring numbers.
  if (!s.done && fabs(step) < SG_R(0.25) * SG_EPSILON) {
    step = (rises ? SG_R(0.25) : SG_R(-0.25)) * SG_EPSILON;
  }
  if (!s.done && !(step > s.below && step < s.above)) {
    step = SG_R(0.5) * (s.below + s.above);
    // Heading outwards at the end of the range, there is no quantile that can be represented.
    s.done = fabs(s.point.exponent * SG_LN2) > SG_SOLVER_RANGE - SG_R(8.0) &&
             rises == (s.point.exponent > SG_R(0.0));
  }
  s.point = sg_wide_times_exp(s.point, step);
  s.below -= step;
  s.above -= step;
  ++s.rounds;
  if (excess != excess || (!s.done && s.rounds == SG_SOLVER_ROUNDS)) {
    s.point.hi = SG_NAN;
    s.done = 1;
  }
  return s;
}

// The solver, for a tail whose slope alone is known. Its curvature comes from the last two slopes.
typedef struct {
  sg_solver solver;
  real slope;
  real step;
} sg_secant;

SG_FN sg_secant sg_secant_start(real log_guess) {
  sg_secant s;
  s.solver = sg_solver_start(sg_wide_one(), log_guess);
  s.slope = s.step = SG_R(0.0);
  return s;
}

SG_FN sg_secant sg_secant_next(sg_secant s, sg_target target, sg_tail tail) {
  const real slope = tail.upper ? -tail.slope : tail.slope;
  const real change = slope / s.slope;
  const int is_known = sg_is_positive_finite(change) && fabs(s.step) > SG_R(1000.0) * SG_EPSILON;
  const real curve = is_known ? sg_log(change) / s.step : SG_R(0.0);
  const real excess = sg_target_excess(target, tail);
  const real newton = excess / slope;
  const real scale =
      SG_R(1.0) + (is_known ? fabs(curve) : sg_min(tail.slope, SG_R(1.0) / SG_EPSILON));
  const real doubt = is_known ? sg_min(fabs(s.step) * scale, SG_R(1.0)) : SG_R(1.0);
  const int is_close =
      newton * newton * scale * doubt < SG_EPSILON ||
      fabs(excess) < SG_EPSILON * fma(SG_R(0.5), fabs(tail.exponent.hi), SG_R(4.0));
  // Mesa loses a field of a struct that is read after its successor is made, so this comes first.
  const sg_pair before = sg_log_wide(s.solver.point);
  s.solver =
      sg_solver_next(s.solver, target, tail, slope + curve, curve * (slope + curve), SG_R(0.0));
  s.slope = slope;
  s.step = sg_pair_value(sg_pair_subtract(sg_log_wide(s.solver.point), before));
  // The solver's own test of a small step trusts the curvature.
  if (fabs(s.step - newton) < SG_R(0.5) * fabs(newton) && s.solver.rounds < SG_SOLVER_ROUNDS) {
    s.solver.done = is_close;
  }
  return s;
}

SG_FN sg_wide sg_secant_root(sg_secant s) {
  sg_wide root = s.solver.point;
  if (sg_r_loops_are_cut()) root.hi = SG_NAN;
  return root;
}

// For a tail that takes a real: the search stays in the range, and gives 0 or Inf at its ends.
SG_FN sg_secant sg_secant_start_in_range(real log_guess) {
  const real reach = (real)SG_EXPONENT_BIAS * SG_LN2;
  const real start = sg_min(
      sg_max(log_guess == log_guess ? log_guess : SG_R(0.0), SG_R(2.0) - reach), reach - SG_R(2.0));
  sg_secant s = sg_secant_start(start);
  s.solver.below = -reach - (real)(SG_FRACTION_BITS + 1) * SG_LN2 - start;
  s.solver.above = reach + SG_R(1.0) - start;
  return s;
}

SG_FN real sg_secant_point(sg_secant s) {
  return sg_min(sg_max(sg_wide_value(s.solver.point), SG_MIN * SG_EPSILON), SG_MAX);
}
