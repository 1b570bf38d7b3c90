// The noncentral t distribution as the mean of a normal one over its scale s: see scale.cl.

// Where sg_pnorm_tail_ratio() ends. From there on the ratio falls as 1 / y.
#define SG_T_FAR (SG_R(4.0) / sqrt(SG_EPSILON))

// pnorm(-y) exp(y^2 / 2), for y >= 0.
SG_FN real sg_mills_ratio(real y) {
  if (y < SG_PNORM_CENTRE) {
    return fma(-y, sg_pnorm_centre_polynomial(y * y), SG_R(0.5)) * sg_exp(SG_R(0.5) * y * y);
  }
  return y < SG_T_FAR ? sg_pnorm_tail_ratio(y) : SG_INV_SQRT_2PI / y;
}

// The integrand is pnorm(-(t s + shift)) times the density of log(s). Nodes lie around `middle`.
typedef struct {
  real middle;
  real lift;      // a power of two by which that was raised, to keep it in range
  real reach;     // t s there
  real y;         // t s + shift
  real depth;     // y^2 / 2
  sg_pair level;  // the logarithm of the density there, less that
} sg_t_centre;

// With such a df, the integrand is narrower than the rounding of its peak.
#define SG_T_VAST (SG_R(0.01) / (SG_EPSILON * SG_EPSILON))

SG_FN sg_t_centre sg_t_centre_of(real t, real shift, sg_gamma_shape scale) {
  const real df = SG_R(2.0) * scale.a;
  // Near the peak of s times the integrand, where (df + t^2) s^2 + 2 lean s = df + 1.
  const real size = sg_hypot(sqrt(df), t);
  const real lean = SG_R(0.5) * (shift + SG_R(0.4)) * (t / size);
  const real wide = fabs(lean) + sg_hypot(lean, sqrt(df + SG_R(1.0)));
  const real scaled = lean < SG_R(0.0) ? wide : (df + SG_R(1.0)) / wide;
  const int is_normal = df > SG_T_VAST && t * (t + shift) < sqrt(SG_EPSILON) * df;
  sg_t_centre at;
  at.lift = scaled < size * SG_TINY ? SG_R(1.0) / sqrt(SG_MIN) : SG_R(1.0);
  at.middle = is_normal ? SG_R(1.0) : sg_max(scaled * at.lift / size, SG_MIN);
  const sg_pair reach = sg_two_product(t / at.lift, at.middle);
  const sg_pair parts = sg_pair_plus(reach, shift);
  const sg_pair y = sg_two_sum(parts.hi, parts.lo);
  const sg_pair gauss = sg_norm_exponent(y);
  at.reach = reach.hi;
  at.y = y.hi;
  at.depth = -gauss.hi;
  at.level = sg_pair_add(sg_scale_log_density(scale, at.middle), gauss);
  // Taken from 1, it has yet to allow for the variance of t s.
  if (is_normal) {
    at.level = sg_pair_plus(at.level, at.depth * (t * (SG_R(0.5) * t / fma(SG_R(0.5) * t, t, df))));
  }
  if (at.lift > SG_R(1.0)) {
    at.level = sg_pair_subtract(at.level, sg_pair_times(sg_log_pair(at.lift), df));
  }
  return at;
}

// The integral over exp(level), and the same with dnorm() times s / middle in the place of pnorm().
typedef struct {
  real mass;
  real density;
} sg_t_sums;

SG_FN sg_t_sums sg_t_trapezoid(sg_t_centre at, real shift, real df) {
  // The logarithm of the integrand has a curvature of 2 df - shift t s.
  const real bend = fma(SG_R(0.5), sg_max(-shift * at.reach, SG_R(0.0)), df);
  const real step = SG_R(1.0) / sqrt(fma(SG_DOUBLE ? SG_R(4.8) : SG_R(2.4), bend,
                                         SG_DOUBLE ? SG_R(75.0) : SG_R(24.0)));
  real sum = SG_R(0.0);
  real lost = SG_R(0.0);
  real density = SG_R(0.0);
  int done = 1;
  SG_ONE_COPY for (int side = 0; side < 2 && done; ++side) {
    real m = side == 0 ? SG_R(0.0) : SG_R(-1.0);
    real spread = sg_scale_spread(m);
    done = 0;
    // A node is one long chain of operations, so two go by turns to keep a processor busy.
    for (int turn = 0; turn < 1500 && !done; ++turn) {
      sg_scale_node nodes[2];
      real heights[2];
      real terms[2];
      for (int i = 0; i < 2; ++i) {
        nodes[i] = sg_scale_node_at(m, spread, step, at.middle, df);
        m += side == 0 ? SG_R(1.0) : SG_R(-1.0);
        spread = sg_next_spread(spread, side == 0);
      }
      for (int i = 0; i < 2; ++i) {
        const real move = at.reach * nodes[i].growth;
        const real fall = fma(-move, fma(SG_R(0.5), move, at.y), nodes[i].log_density);
        heights[i] = nodes[i].weight * sg_exp_term(fall);
      }
      for (int i = 0; i < 2; ++i) {
        const real z = fma(at.reach, nodes[i].growth, at.y);
        terms[i] = heights[i] * sg_pnorm_tail_ratio(sg_min(fabs(z), SG_T_FAR));
      }
      for (int i = 0; i < 2; ++i) {
        if (fma(at.reach, nodes[i].growth, at.y) < SG_R(0.0)) {
          terms[i] = fma(nodes[i].weight, sg_exp_term(nodes[i].log_density + at.depth), -terms[i]);
        }
      }
      const sg_pair added = sg_two_sum(sum, terms[0] + terms[1]);
      sum = added.hi;
      lost += added.lo;
      const real last = heights[1] * nodes[1].ratio;
      density += fma(heights[0], nodes[0].ratio, last);
      done = !(terms[1] > SG_NEGLIGIBLE * sum || last > SG_NEGLIGIBLE * density);
    }
  }
  sg_t_sums sums;
  sums.mass = done ? (sum + lost) * (SG_T_FAR / sg_max(at.y, SG_T_FAR)) * step : SG_NAN;
  sums.density = done ? density * (step * SG_INV_SQRT_2PI) : SG_NAN;
  return sums;
}

// For t >= 0, and an ncp of `distance` if `is_near`, or else of minus that: the density, or a tail
// that is not close to 1. A df that was raised to twice SG_TINY has the right tails alone.
SG_COLD_FN sg_tail sg_t_integral(real t, real distance, int is_near, int is_density,
                                 sg_gamma_shape scale) {
  const real df = SG_R(2.0) * scale.a;
  const int upper = !is_near || t > distance;
  const real shift = is_near && upper ? -distance : distance;
  const sg_t_centre at = sg_t_centre_of(upper ? t : -t, shift, scale);
  if (!(at.level.hi > -SG_INF)) return sg_empty_tail(upper);
  sg_t_sums sums;
  if (df > SG_T_VAST) {
    // Laplace's method.
    sums.mass = sg_mills_ratio(at.y) * (sqrt(SG_PI) / sqrt(df));
    sums.density = SG_SQRT_HALF / sqrt(df);
  } else {
    sums = sg_t_trapezoid(at, shift, df);
  }
  sg_pair exponent = at.level;
  if (is_density) {
    const sg_pair log_middle = sg_pair_subtract(sg_log_pair(at.middle), sg_log_pair(at.lift));
    exponent = sg_pair_add(exponent, log_middle);
    if (scale.a == SG_TINY) sums.density = SG_NAN;
  }
  return sg_scaled_tail(exponent, is_density ? sums.density : sums.mass,
                        sums.density / sums.mass * fabs(at.reach), upper);
}
