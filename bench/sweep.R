# Sweeps of all 2^32 floats, and on a card the same by hand in CuPy, if python3 has it.
#
#   Rscript bench/sweep.R [DEVICE...]
source("bench/common.R")

texts <- c(
  opencl = "__kernel void f(__global float* y, const unsigned int count, __global const float* x) {
    y[get_global_id(0)] = %s(x[get_global_id(0)]);
  }",
  cuda = "__global__ void f(float* y, const unsigned int count, const float* x) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] = %sf(x[i]);
  }"
)
for (id in bench_devices(commandArgs(trailingOnly = TRUE))) {
  device <- gpu_device(id)
  is_card <- device$type != "cpu"
  for (dialect in c("opencl", if (device$backend == "cuda") "cuda")) {
    for (name in c("exp", if (is_card) "tgamma")) {
      k <- gpu_kernel(sprintf(texts[[dialect]], name), device = id)
      first <- system.time(found <- gpu_sweep(k))[["elapsed"]]
      again <- if (is_card) seconds(function() gpu_sweep(k)) else NA
      cat(sprintf(
        "%-9s %-7s %-7s first %6.2f s, again %7.1f ms, worst %.4f ULP at %.9g\n",
        id, dialect, name, first, 1000 * again, found$worst, found$at
      ))
    }
  }
  if (device$backend == "cuda") system2("python3", "bench/sweep_cupy.py")
}
