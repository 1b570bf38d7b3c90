// Holds results to the truth, and keeps two numbers for each bin of 2^shift positions: the worst
// finite error, and the count of the others. ulp_errors() in R has the same rules.
// Integer maxima and sums do not depend on their order, so atomics are harmless here.

#if SWEEP_INLINE
SWEEP_FUNCTION double sweep_truth(double x);
#endif

__kernel void sweep_judge(__global uint* bins, __global const float* results,
                          __global const double* truths, const uint first, const uint size,
                          const uint before, const uint shift, const int flushes) {
  const double beyond = 0x1p128, top = 0x1p127, least = 0x1p-126;
  const uint start = SWEEP_START((uint)get_global_id(0));
  double worst = 0x1p-200;
  uint wild = 0;
  for (uint i = start; i < size && i < start + SWEEP_WIDTH * SWEEP_DEPTH; i += SWEEP_WIDTH) {
    const uint bits = SWEEP_BITS(first + i);
    const double x = (double)as_float(bits);
#if SWEEP_INLINE
    double truth = sweep_truth(x);
#else
    double truth = truths[i];
#endif
    double result = (double)results[i];
    if (result == truth) continue;
    if (flushes && ((bits << 1 >> 24 == 0 && bits << 1 != 0) ||
                    (result == 0.0 && fabs(truth) < least))) {
      continue;
    }
    if (result != result) {
      // Widening turns a signalling NaN, and R's NA, into a plain one.
      const int is_special = x != x && ((bits & 0x400000u) == 0 || (bits & 0x3FFFFFu) == 1954);
      wild += truth == truth && !is_special;
      continue;
    }
    if (!(fabs(truth) < beyond && fabs(result) < beyond)) {
      // An overflow counts as 2^128, if the other number is near that.
      if (!(truth * result > 0.0 && fabs(truth) >= top && fabs(result) >= top)) {
        ++wild;
        continue;
      }
      if (fabs(result) > beyond && fabs(truth) >= beyond) continue;
      if (fabs(truth) >= 2.0 * beyond) {
        ++wild;
        continue;
      }
      if (fabs(result) > beyond) result = copysign(beyond, result);
    }
    const int exponent = (int)(as_ulong(truth) << 1 >> 53) - 1023;
    const int inverse_ulp = 23 - min(max(exponent, -126), 127);
    const double error = fabs(result - truth) * as_double((sweep_word)(inverse_ulp + 1023) << 52);
    worst = error > worst ? error : worst;
  }
  if (start >= size) return;
  __global uint* bin = bins + 2 * ((before + start) >> shift);
  // Nine bits of exponent, from 2^-200 up, and 23 of fraction.
  const uint key = (uint)((as_ulong(worst) - as_ulong(0x1p-200)) >> 29);
  if (key > *(volatile __global uint*)bin) atomic_max(bin, key);
  if (wild > 0) atomic_add(bin + 1, wild);
}

