// Holds results to the truth, and keeps two numbers for each bin of 2^shift positions: the worst
// finite error, and the count of the others. ulp_errors() in R has the same rules.
// Integer maxima and sums do not depend on their order, so atomics are harmless here.

#if SWEEP_INLINE
SWEEP_FUNCTION double sweep_truth(double x);
#endif

__kernel void sweep_judge(__global uint* bins, __global const float* results,
                          __global const double* truths, const uint first, const uint size,
                          const uint before, const uint shift) {
  const double beyond = 0x1p128, top = 0x1p127;
  const uint start = SWEEP_START((uint)get_global_id(0));
  double worst = 0x1p-200;
  uint wild = 0;
  if (start >= size) return;
  const uint end = min(size, start + SWEEP_WIDTH * SWEEP_DEPTH);
  // Each load is begun a turn early, and so waits behind the arithmetic.
  float next = results[start];
  for (uint i = start; i < end; i += SWEEP_WIDTH) {
    double result = (double)next;
    if (i + SWEEP_WIDTH < end) next = results[i + SWEEP_WIDTH];
    const uint bits = SWEEP_BITS(first + i);
#if SWEEP_INLINE
    const double truth = sweep_truth((double)as_float(bits));
#else
    const double truth = truths[i];
#endif
#if SWEEP_FLUSHES
    if (bits << 1 >> 24 == 0 && bits << 1 != 0) continue;
    if (result == 0.0 && fabs(truth) < 0x1p-126) continue;
#endif
    if (!(fabs(truth) < beyond && fabs(result) < beyond)) {
      if (result != result) {
        // Widening turns a signalling NaN, and R's NA, into a plain one.
        const uint rest = bits & 0x7FFFFFFFu;
        const int is_special = rest > 0x7F800000u && (rest < 0x7FC00000u || rest == 0x7FC007A2u);
        wild += truth == truth && !is_special;
        continue;
      }
      const double along = result < 0.0 ? -truth : truth;
      if (fabs(result) > beyond && along >= beyond) continue;
      // An overflow counts as 2^128, if the other number is near that.
      if (!(along >= top && along < 2.0 * beyond && fabs(result) >= top)) {
        ++wild;
        continue;
      }
      if (fabs(result) > beyond) result = copysign(beyond, result);
    }
    const int exponent = (int)(as_ulong(truth) >> 52) % 2048 - 1023;
    const int inverse_ulp = 23 - min(max(exponent, -126), 127);
    const double error = fabs(result - truth) * as_double((sweep_word)(inverse_ulp + 1023) << 52);
    worst = error > worst ? error : worst;
  }
  __global uint* bin = bins + 2 * ((before + start) >> shift);
  // Nine bits of exponent, from 2^-200 up, and 23 of fraction.
  const uint key = (uint)((as_ulong(worst) - as_ulong(0x1p-200)) >> 29);
  if (key > *(volatile __global uint*)bin) atomic_max(bin, key);
  if (wild > 0) atomic_add(bin + 1, wild);
}

