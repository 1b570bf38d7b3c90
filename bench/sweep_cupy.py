"""The peer of bench/sweep.R: one kernel, written for this function alone, that gives one number."""
import statistics
import time

import cupy

worst_error = cupy.ReductionKernel(
    "uint32 block", "float64 worst", "worst_of(block)", "max(a, b)", "worst = a", "0", "sweep",
    preamble="""
__device__ double worst_of(unsigned block) {
  double worst = 0;
  for (unsigned i = 0; i < 256; ++i) {
    const float x = __uint_as_float(block * 256 + i);
    const double truth = tgamma((double)x);
    if (fabs(truth) > 2e-38 && fabs(truth) < 3e38) {
      worst = fmax(worst, fabs(tgammaf(x) - truth) / ldexp(1.0, ilogb(truth) - 23));
    }
  }
  return worst;
}""")
blocks = cupy.arange(2**24, dtype=cupy.uint32).reshape(2**16, 256)
times = []
for _ in range(6):
    start = time.perf_counter()
    worst = float(worst_error(blocks, axis=1).max())
    times.append(time.perf_counter() - start)
print(f"CuPy by hand, tgamma: {1000 * statistics.median(times[1:]):.1f} ms, worst {worst:.4f} ULP")
