// The differences of which log densities' derivatives are made, each free of cancellation.

// log(x / y), even where the quotient is out of range or close to 1.
SG_FN real sg_log_of_ratio(real x, real y) {
  const sg_log_parts top = sg_log_split(x);
  const sg_log_parts bottom = sg_log_split(y);
  const real a = SG_R(1.0) + top.f;
  const real b = SG_R(1.0) + bottom.f;
  const real up = sg_select(a * SG_SQRT2 < b, SG_R(1.0), SG_R(0.0));
  const real down = sg_select(b * SG_SQRT2 < a, SG_R(1.0), SG_R(0.0));
  const real base = fma(b, down, b);
  const real result =
      sg_log_join((top.k - bottom.k) + (down - up), sg_quotient(fma(a, up, a) - base, base), SG_R(0.0));
  const real edge = sg_log_edges(x, SG_R(0.0)) - sg_log_edges(y, SG_R(0.0));
  return result + edge;
}

// log(1 + w) - w. Far from 0 it takes the `logarithm` that the caller has.
SG_FN real sg_log1pmx(real w, real logarithm) {
  const real s = sg_quotient(w, SG_R(2.0) + w);
  const real square = s * s;
  const real cubic = fma(square, sg_log_pair_polynomial(square), SG_TWO_THIRDS);
  return sg_select(fabs(w) < SG_R(0.28), s * fma(square, cubic, -w), logarithm - w);
}

// The normal's hazard at z >= 0, less z. Far out it is Laplace's continued fraction.
SG_FN real sg_hazard_excess(real z) {
  const real inverse = SG_R(1.0) / z;
  real top = SG_R(1.0);
  real bottom = SG_R(1.0);
  SG_UNROLL for (int level = 16; level >= 2; --level) {
    const real next = fma((real)level * (inverse * inverse), bottom, top);
    bottom = top;
    top = next;
  }
  const int is_far = z > (real)(SG_DOUBLE ? 9 : 3);
  const real ratio = sg_select(is_far, inverse * bottom, SG_INV_SQRT_2PI) /
                     sg_select(is_far, top, sg_scaled_normal_tail(z));
  return ratio - sg_select(is_far, SG_R(0.0), z);
}

// The asymptotic series below serve from this on. A smaller argument is moved up by as much.
#define SG_PSI_SHIFT (SG_DOUBLE ? 10 : 4)

// The Bernoulli number B(2 k), for k from 1 to 8.
SG_FN real sg_bernoulli(int k) {
  return k == 1   ? SG_R(1.0) / SG_R(6.0)
         : k == 3 ? SG_R(1.0) / SG_R(42.0)
         : k == 5 ? SG_R(5.0) / SG_R(66.0)
         : k == 6 ? SG_R(-691.0) / SG_R(2730.0)
         : k == 7 ? SG_R(7.0) / SG_R(6.0)
         : k == 8 ? SG_R(-3617.0) / SG_R(510.0)
                  : SG_R(-1.0) / SG_R(30.0);
}

// With u = 1 / a and v = 1 / (a + b), the series for log(a) - digamma(a), or for
// trigamma(a) - 1 / a if `order` is 1 (DLMF 5.11.2, 5.15.8): its change from v to u, over u - v.
SG_FN real sg_psi_series(real u, real v, int order) {
  real at_v = SG_R(0.0);
  real divided = SG_R(0.0);
  SG_UNROLL for (int k = 8; k >= 1; --k) {
    divided = fma(divided, u * u, at_v);
    at_v = fma(at_v, v * v, sg_bernoulli(k) / (real)(order ? 1 : 2 * k));
  }
  const real even = fma(divided, u * u, at_v) * (u + v);
  if (!order) return SG_R(0.5) + even;
  return fma(u, even, fma(v * v, at_v, SG_R(0.5) * (u + v)));
}

// digamma(a + b) - digamma(a) - log1p(b / a), for an infinite b too; or, if `order` is 1, minus its
// derivative by a.
SG_FN real sg_psi_difference(real a, real b, int order) {
  const int is_small = a < (real)SG_PSI_SHIFT;
  const real start = a + sg_select(is_small, (real)SG_PSI_SHIFT, SG_R(0.0));
  const real finite = sg_min(b, SG_HUGE);
  const real u = SG_R(1.0) / start;
  const real v = SG_R(1.0) / (start + finite);
  const real far = (finite * v) * u * sg_psi_series(u, v, order);
  if (SG_GPU && !is_small) return far;
  real sum = SG_R(0.0);
  SG_UNROLL for (int k = SG_PSI_SHIFT - 1; k >= 0; --k) {
    const real near = a + (real)k;
    const real share = k > 0 ? finite * sg_inverse(near + finite) : finite / (a + finite);
    const real inverse = k > 0 ? sg_inverse(near) : SG_R(1.0) / a;
    sum = fma(share * inverse, order ? (SG_R(2.0) - share) * inverse : SG_R(1.0), sum);
  }
  // What log1p(b / a), or its derivative, loses by the shift.
  const real moved = (real)SG_PSI_SHIFT * (finite * v) * (SG_R(1.0) / a);
  const real lost = order ? moved * u * ((a + start + finite) / (a + finite)) : sg_log1p(moved);
  return far + sg_select(is_small, sum - lost, SG_R(0.0));
}

SG_FN real sg_psi_step(real a, real b) { return sg_psi_difference(a, b, 0); }

SG_FN real sg_psi1_step(real a, real b) { return -sg_psi_difference(a, b, 1); }

// log(a) - digamma(a).
SG_FN real sg_psi_gap(real a) { return sg_psi_difference(a, SG_INF, 0); }

// trigamma(a) - 1 / a.
SG_FN real sg_psi1_gap(real a) { return sg_psi_difference(a, SG_INF, 1); }

// The derivative of digamma of order 2 or 3.
SG_FN real sg_polygamma(real x, real order) {
  if (x != x || sg_is_gamma_pole(x)) return SG_NAN;
  const int third = order == SG_R(3.0);
  const real a = x < SG_R(0.0) ? SG_R(1.0) - x : x;
  const real u = SG_R(1.0) / (a + (real)(SG_PSI_SHIFT + 2));
  real series = SG_R(0.0);
  SG_UNROLL for (int k = 8; k >= 1; --k) {
    series = fma(series, u * u, sg_bernoulli(k) * (real)((2 * k + 1) * (third ? 2 * k + 2 : 1)));
  }
  real sum = u * u * (third ? u * fma(fma(series, u, SG_R(3.0)), u, SG_R(2.0))
                            : fma(fma(series, u, SG_R(1.0)), u, SG_R(1.0)));
  for (int k = SG_PSI_SHIFT + 1; k >= 0; --k) {
    const real term = SG_R(1.0) / (a + (real)k);
    sum = fma(term * term * term, third ? SG_R(6.0) * term : SG_R(2.0), sum);
  }
  if (x > SG_R(0.0)) return third ? sum : -sum;
  const sg_reflection r = sg_reflect(x);
  const real cosecant = SG_PI / r.sine;
  const real twice_cube = SG_R(2.0) * cosecant * cosecant * cosecant;
  if (!third) return -fma(twice_cube, r.cosine, sum);
  return fma(twice_cube * cosecant, fma(SG_R(2.0) * r.cosine, r.cosine, SG_R(1.0)), -sum);
}
