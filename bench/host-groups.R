# The processor time of kernels with work groups, on the host and on OpenCL drivers for the CPU.
# From the package's root:
#   Rscript bench/host-groups.R
library(strictgpu)

tree_sum <- "
  __kernel void f(__global const float* x, __global float* sums) {
    __local float part[256];
    const size_t i = get_local_id(0);
    part[i] = x[get_global_id(0)];
    for (size_t step = 128; step > 0; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i < step) part[i] += part[i + step];
    }
    if (i == 0) sums[get_group_id(0)] = part[0];
  }"

tiled_product <- "
  __kernel void f(__global const float* a, __global float* c, const int n) {
    __local float left[16][16], right[16][16];
    const int i = get_local_id(0), j = get_local_id(1);
    const int row = get_global_id(0), column = get_global_id(1);
    float sum = 0.0f;
    for (int at = 0; at < n; at += 16) {
      left[i][j] = a[row + n * (at + j)];
      right[i][j] = a[at + i + n * column];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < 16; ++k) sum += left[i][k] * right[k][j];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row + n * column] = sum;
  }"

x <- as.double(seq_len(2^20) %% 7L)
a <- matrix(x[seq_len(256^2)], 256L)
jobs <- list(
  sum = list(
    code = tree_sum, truth = colSums(matrix(x, 256L)),
    run = function(k) gpu_launch(k, x, numeric(4096L), global = 2^20, local = 256)$sums
  ),
  product = list(
    code = tiled_product, truth = a %*% a,
    run = function(k) gpu_launch(k, a, a, 256L, global = dim(a), local = c(16, 16))$c
  )
)

devices <- gpu_devices()
for (device in devices$id[devices$usable & devices$type == "cpu" & devices$fp64]) {
  for (name in names(jobs)) {
    job <- jobs[[name]]
    k <- gpu_kernel(job$code, device = device)
    stopifnot(identical(job$run(k), job$truth))
    seconds <- replicate(5L, sum(system.time(job$run(k), gcFirst = FALSE)[1:2]))
    cat(sprintf("%-10s %-8s %6.0f ms\n", device, name, 1000 * median(seconds)))
  }
}
