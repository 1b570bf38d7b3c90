test_that("shadows pass through local memory, structs and several buffers", {
  test_devices(backends = "host")
  k <- gpu_kernel(device = "host", c(
    "typedef struct { float mean, variance; } moments;",
    "kernel void spread(global const float* x, global moments* out, global int* flat,",
    "                   local volatile float* sums) {",
    "  local float squares[8];",
    "  const size_t i = get_local_id(0), n = get_local_size(0);",
    "  sums[i] = x[get_global_id(0)];",
    "  squares[i] = sums[i] * sums[i];",
    "  for (size_t reach = n / 2; reach > 0; reach /= 2) {",
    "    barrier(CLK_LOCAL_MEM_FENCE);",
    "    if (i < reach) sums[i] += sums[i + reach], squares[i] += squares[i + reach];",
    "  }",
    "  if (i > 0) return;",
    "  moments m = {sums[0] / n, 0};",
    "  m.variance = squares[0] / n - m.mean * m.mean;",
    "  out[get_group_id(0)] = m;",
    "  flat[get_group_id(0)] = m.variance == 0;",
    "}"
  ))
  explain <- function(x) {
    out <- data.frame(mean = c(0, 0), variance = 0)
    gpu_explain(k, x, out, integer(2), 8, global = 16, local = 8)
  }
  expect_identical(nrow(explain(sin(1:16))), 0L)
  found <- explain(c(sin(1:8), 1000 + sin(1:8)))
  expect_identical(blamed(found), "cancellation - m.mean * m.mean")
  expect_identical(found$range, "out[1].variance")
  expect_match(found$advice, "Welford")
  expect_error(gpu_explain(k, 1), "global", class = "strictgpu_error_argument")
})

test_that("a kernel that makes two passes is not told to", {
  test_devices(backends = "host")
  k <- gpu_kernel(device = "host", c(
    "kernel void centre(global const float* x, global float* y) {",
    "  float m = 0;",
    "  for (int i = 0; i < 64; ++i) m += x[i];",
    "  for (int i = 0; i < 64; ++i) y[i] = x[i] - m / 64;",
    "}"
  ))
  found <- gpu_explain(k, 1000 + sin(1:64), numeric(64), global = 1)
  expect_identical(blamed(found), "cancellation - m / 64")
  expect_match(found$advice, "typical value")
})

test_that("CUDA C++ is shadowed, with templates, vectors, shuffles and atomics", {
  test_devices(backends = "host")
  code <- c(
    "constexpr float kHalf = 1.0f / 2;",
    "__device__ float2 operator*(float s, float2 v) { return make_float2(s * v.x, s * v.y); }",
    "__device__ float2 fmaxf(float2 v, float s) { return {fmaxf(v.x, s), fmaxf(v.y, s)}; }",
    "template <typename T> __device__ T gelu(T x) { return kHalf * x * (T(1) + std::tanh(x)); }",
    "template <typename T>",
    "__global__ void act(const T* __restrict__ in, T* out, T* total, T step) {",
    "  __shared__ T staged[32];",
    "  const int i = blockIdx.x * blockDim.x + threadIdx.x;",
    "  staged[threadIdx.x] = fmaxf(kHalf * make_float2(2 * __ldg(in + i), 0), -99).x;",
    "  __syncthreads();",
    "  out[i] = __shfl_xor_sync(~0u, gelu(staged[threadIdx.x ^ 1]), 1);",
    "  atomicAdd(total, step);",
    "}"
  )
  k <- gpu_kernel(code, "act<float>", device = "host")
  explain <- function(x, step) gpu_explain(k, x, x, 0, step, global = length(x), local = 32)
  expect_identical(nrow(explain(1:32 / 8, 1)), 0L)
  found <- explain(c(rep(1, 30), -6, -7), 1)
  expect_identical(blamed(found), "cancellation + std::tanh(x))")
  expect_identical(found$range, "out[30] to out[31]")
  # The sum joins groups that would otherwise be recorded in different passes.
  found <- explain(rep(1, 65536), 0.1)
  expect_identical(blamed(found), "absorption atomicAdd(total, step)")
  expect_identical(found$range, "total[0]")

  k <- gpu_kernel(device = "host", c(
    "__global__ void f(double* output, const unsigned int count, const double* input) {",
    "  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;",
    "  output[i] = input[i] > 0 ? __expf(input[i]) : exp(input[i]);",
    "}"
  ), literals = "allow")
  found <- gpu_explain(k, input = c(-0.3, 0.3))
  expect_identical(blamed(found), "narrowing __expf(input[i]) : exp(input[i])")
  expect_identical(nrow(gpu_explain(k, input = -0.3)), 0L)
})

test_that("too much work for one tape is refused", {
  test_devices(backends = "host")
  skip_on_cran()
  k <- many_bodies("for (int i = 0; i < 5000000; ++i) r += x;", "single")
  expect_error(gpu_explain(k, 1, 1, 1), "4 million", class = "strictgpu_error_unsupported")
  expect_identical(explain_first(k, list(1, "a", 1)), character())
})

test_that("a warp's reduction is blamed at its own sum, and a variance from it is told to centre", {
  test_devices(backends = "host")
  k <- gpu_kernel(device = "host", c(
    "#include <cooperative_groups.h>",
    "#include <cooperative_groups/reduce.h>",
    "namespace cg = cooperative_groups;",
    "__global__ void f(float* out, const float* x, int variance) {",
    "  auto warp = cg::tiled_partition<32>(cg::this_thread_block());",
    "  const float v = x[threadIdx.x];",
    "  const float mean = cg::reduce(warp, v, cg::plus<float>{}) / 30;",
    "  const float square = cg::reduce(warp, v * v, cg::plus<float>()) / 30;",
    "  if (threadIdx.x == 0) out[0] = variance ? square - mean * mean : mean;",
    "}"
  ))
  explain <- function(x, variance) gpu_explain(k, 0, x, variance, global = 32, local = 32)
  found <- explain(rep(c(3e38, -2.9e38), 16), 0)
  expect_identical(blamed(found), "overflow plus<float>{}) / 30")
  # These sums are exact, so the error begins after them.
  found <- explain(c(300 + 1:30 %% 4, 0, 0), 1)
  expect_identical(blamed(found), "cancellation - mean * mean : mean")
  expect_match(found$advice, "Welford")
})

test_that("a kernel that rounds to 16 bits is not called sound", {
  test_devices(backends = "host")
  k <- gpu_kernel(device = "host", c(
    "#include <cuda_fp16.h>",
    "__global__ void f(float* out, int n) {",
    "  if (n == 0) return;",
    "  __half sum = __float2half(0);",
    "  for (int i = 0; i < n; ++i) sum += __float2half(1);",
    "  out[0] = __half2float(sum);",
    "}"
  ))
  expect_warning(gpu_explain(k, 0, 5000, global = 1), "16-bit", class = "strictgpu_warning")
  expect_no_warning(gpu_explain(k, 0, 0, global = 1))
})

test_that("what the host cannot run is refused with no offer of another device", {
  test_devices(backends = "host")
  k <- gpu_kernel(
    device = test_devices(backends = "opencl")[[1L]],
    "kernel void f(global float* y) { y[0] = length((float2)(y[0], 1)); }"
  )
  expect_error(gpu_explain(k, 1, global = 1), "run it: only .*`float2`.$",
    class = "strictgpu_error_unsupported"
  )
})
