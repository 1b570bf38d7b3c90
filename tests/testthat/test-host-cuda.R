# Where there is a card it runs the same kernels, and so checks what is expected of the host.
cuda_devices <- function() test_devices("double", c("cuda", "host"))

whole_file <- "
  #include <cstdint>
  #include <cuda_runtime.h>
  #include <iostream>
  #define SHARED __shared__
  using std::cout;
  static void report(const std::string& text) { cout << text; }
  namespace work {
  __constant__ float weights[2] = {1.0f, 2.0f};
  __shared__ int32_t blocks_first;
  template <typename T, int N> struct Row { T at[N]; };
  template <int N, typename T> __device__ __forceinline__ T block_sum(T value) {
    static SHARED __align__(16) Row<T, N / 32> row;
    for (int by = warpSize / 2; by > 0; by /= 2) value += __shfl_down_sync(~0u, value, by);
    if (threadIdx.x % 32 == 0) row.at[threadIdx.x / 32] = value;
    __syncthreads();
    return row.at[0] + row.at[1];
  }
  extern \"C\" __global__ void __launch_bounds__(64)
  sums(const float* __restrict__ x, float* total, int* each) {
    if (threadIdx.x == 63) blocks_first = blockIdx.x * blockDim.x;
    __syncthreads();
    const float4 v = reinterpret_cast<const float4*>(x)[blocks_first + threadIdx.x];
    const float sum = block_sum<64>(v.x + v.y + v.z + v.w * __ldg(&x[0]) * weights[0]);
    const int threads = block_sum<64>(1);
    if (threadIdx.x > 0) return;
    __syncthreads();
    atomicAdd(total, sum);
    each[blockIdx.x] = threads + gridDim.x;
  }
  }
  int main() {
    work::sums<<<1, 64>>>(0, 0, 0);
    std::cout << cudaDeviceSynchronize();
  }"

test_that("a whole .cu file runs, with shared memory, templates, shuffles and atomics", {
  for (device in cuda_devices()) {
    k <- gpu_kernel(whole_file, device = device)
    run <- function(...) gpu_launch(k, as.double(1:2560), 0, integer(10), global = 640, ...)
    expected <- list(total = sum(as.double(1:2560)), each = rep(74L, 10L))
    expect_identical(run(local = 64), expected, info = device)
    expect_identical(with_host_order("shuffled", run()), expected, info = device)
    expect_error(run(local = 128), "at most 64", class = "strictgpu_error_argument")
  }
})

test_that("the host runs that file with Clang too", {
  skip_on_cran()
  test_devices(backends = "host")
  skip_if_not(nzchar(Sys.which("clang++")), "clang++ is not installed")
  seen <- in_fresh_r(args = list(whole_file), env = c(STRICTGPU_CXX = "clang++"), function(code) {
    gpu_launch(gpu_kernel(code, device = "host"), rep(1, 512), 0, integer(2), global = 128)
  })
  expect_identical(seen, list(total = 512, each = c(66L, 66L)))
})

test_that("NVRTC takes that file too", {
  skip_if_not(nvrtc_status()$loaded, "NVRTC is not installed")
  expect_match(compile_for_cuda(whole_file, generated = FALSE), "shfl.sync.down", fixed = TRUE)
})

test_that("a CUDA kernel is a function, and no thread runs past its count", {
  code <- "__global__ void f(double* output, int count, const double* x, double a) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
      output[i] = max(a, x[i]) * pow(x[i], 2);
    }
  }"
  x <- as.double(1:1009)
  for (device in cuda_devices()) {
    expect_identical(gpu_kernel(code, device = device)(x, 5), pmax(5, x) * x^2, info = device)
  }
  withr::local_options(strictgpu.device = NULL)
  withr::local_envvar(STRICTGPU_DEVICE = NA)
  has_card <- any(gpu_devices()$usable & gpu_devices()$backend == "cuda")
  chosen <- kernel_state(gpu_kernel(code))$program$device
  expect_identical(chosen$backend, if (has_card) "cuda" else "host")
})

# A kernel that stores each of `expressions` for each thread `t`. Gives a column for each.
each_thread <- function(expressions, device, threads, x = 0, start = "") {
  rows <- sprintf("y[t + %d] = %s;", (seq_along(expressions) - 1L) * threads, expressions)
  k <- gpu_kernel(device = device, literals = "allow", c(
    "__global__ void f(double* y, const double* x) {",
    "const int t = threadIdx.x + blockDim.x * threadIdx.y;", start, rows, "}"
  ))
  shape <- c(threads / 2, 2)
  gpu_launch(k, matrix(0, threads, length(expressions)), x, global = shape, local = shape)$y
}

expect_each_thread <- function(cases, threads, ..., tolerance = 0) {
  for (device in cuda_devices()) {
    seen <- each_thread(names(cases), device, threads, ...)
    for (i in seq_along(cases)) {
      expected <- rep_len(cases[[i]], threads)
      error <- ifelse(seen[, i] == expected, 0, abs(seen[, i] / expected - 1))
      expect_lte(max(error), tolerance, label = paste(names(cases)[[i]], "on", device))
    }
  }
}

test_that("warp functions, barriers' votes, atomics and intrinsics give what CUDA defines", {
  t <- 0:63
  start <- "__shared__ unsigned u[4]; __shared__ int s[4]; __shared__ double d;
    if (t < 4) { u[t] = s[t] = 0; d = 0; }
    __syncthreads();
    atomicInc(u, 9); atomicDec(u + 1, 9); atomicOr(u + 2, 1u << t % 5); atomicXor(u + 3, t + 1);
    atomicMin(s, -t); atomicMax(s + 1, t); atomicSub(s + 2, 2); atomicAdd(&d, 0.5);
    const int won = __syncthreads_count(atomicCAS(s + 3, 0, 7) == 0);"
  expect_each_thread(threads = 64L, start = start, list(
    "__shfl_sync(~0u, t, 11, 8)" = t %/% 8 * 8 + 3,
    "__shfl_up_sync(~0u, t + 0.5, 3, 16)" = ifelse(t %% 16 < 3, t, t - 3) + 0.5,
    "__shfl_down_sync(~0u, t, 5)" = ifelse(t %% 32 < 27, t + 5, t),
    "__shfl_xor_sync(~0u, t, 8, 8)" = ifelse(t %% 16 < 8, t, t - 8),
    "t % 2 ? __shfl_sync(0xAAAAAAAA, t, 1) : __shfl_sync(0x55555555, t, 2)" =
      t %/% 32 * 32 + 2 - t %% 2,
    "__ballot_sync(~0u, t % 32 < 3 || t == 63)" = 7 + (t > 31) * 2^31,
    "__any_sync(~0u, t == 40) + 2 * __all_sync(~0u, t != 40)" = 2 - (t > 31),
    "__match_any_sync(~0u, t / 16)" = 65535 * 65536^(t %/% 16 %% 2),
    "__activemask() >> t % 32 & 1" = 1,
    "__syncthreads_count(t % 4 == 0)" = 16,
    "!!__syncthreads_and(t) + 2 * !!__syncthreads_and(t + 1)" = 2,
    "!!__syncthreads_or(t == 9) + 2 * !!__syncthreads_or(0)" = 1,
    "u[t % 4]" = c(4, 6, 31, 64), "s[t % 4]" = c(-63, 63, -128, 7), "d + won" = 33,
    "sizeof(float3) + 100 * alignof(float3) + 1000 * alignof(double4)" = 16412,
    "alignof(char4) + 10 * alignof(float2) + 100 * sizeof(dim3) + make_int2(0, 1).y" = 1285,
    "sizeof(exp(1.0f)) + 10 * sizeof(pow(1.0f, 2)) + 100 * sizeof(min(1.0f, 2.0))" = 844,
    "min(-1, 1u) + max(NAN, 2.0f)" = 3,
    "__popc(255) + 10 * __clz(0) + 1000 * __ffs(8)" = 4328,
    "__brev(6)" = 2^30 + 2^29, "__byte_perm(0x03020100, 0x07060504, 0x0071)" = 0x0701,
    "__float_as_int(1.0f)" = 127 * 2^23, "__mul24(0xFFFFFF, 3)" = -3,
    "__float2int_rn(t + 0.5f)" = round(t + 0.5), "__float2int_rd(1e20f)" = 2^31 - 1,
    "__int2float_ru(16777217)" = 2^24 + 2, "__saturatef(t - 1.5f)" = pmin(pmax(t - 1.5, 0), 1)
  ))
})

test_that("CUDA's own maths functions agree with R's", {
  p <- c(1e-300, 1e-100, 1e-17, 1e-5, 0.1, 0.249, 0.251, 0.45, 0.7, 0.76, 0.99, 1 - 2^-50)
  z <- c(-37, -20, -8, -3, -1.5, -0.1, 0, 0.3, 1, 2.5, 6, 40)
  small <- 2^-c(1000, 60, 40:31)
  # CUDA allows erfinv() and its kin 8 ULP, and R's own have a few.
  expect_each_thread(threads = 12L, x = c(p, z, small), tolerance = 16 * 2^-52, list(
    "normcdfinv(x[t])" = qnorm(p), "erfcinv(2 * x[t])" = -qnorm(p) / sqrt(2),
    "erfinv(t / 8.0 - 0.6875)" = qnorm(0:11 / 16 + 0.15625) / sqrt(2),
    "erfinv(x[t + 24])" = small * sqrt(pi) / 2, "erfinv(t % 2 ? 1.0 : -1.0)" = c(-Inf, Inf),
    "normcdf(x[t + 12])" = pnorm(z), "erfcx(1 / x[t + 24])" = small / sqrt(pi),
    "rsqrt(x[t])" = p^-0.5, "rcbrt(8.0)" = 0.5, "norm3d(2.0, 3.0, 6.0)" = 7,
    "j1(t / 8.0)" = besselJ(0:11 / 8, 1)
  ))
})

test_that("the host has the commoner names of the headers that kernels include", {
  k <- gpu_kernel(device = test_devices(backends = "host"), literals = "allow", "
    #include <limits>
    #include <math_constants.h>
    #include <type_traits>
    template <typename T> __device__ std::enable_if_t<std::is_floating_point_v<T>, T> least() {
      return std::numeric_limits<T>::lowest();
    }
    __global__ void f(double* y) {
      y[0] = least<double>(); y[1] = std::numeric_limits<int>::max(); y[2] = CUDART_INF_F;
      y[3] = CUDART_SQRT_2_OVER_PI; y[4] = std::is_same<float, decltype(CUDART_PI_F)>::value;
      std::swap(y[0], y[1]);
    }")
  expected <- c(.Machine$integer.max, -.Machine$double.xmax, Inf, sqrt(2 / pi), 1)
  expect_identical(gpu_launch(k, numeric(5), global = 1)$y, expected)
})

test_that("threads that never meet, an assertion and a stray write are errors on the host", {
  k <- gpu_kernel(device = test_devices(backends = "host"), "__global__ void f(float* y, int form) {
    __shared__ float tile[64];
    const int t = threadIdx.x;
    if (form == 1 && t < 8) y[t] = __shfl_sync(~0u, 1.0f, 0);
    if (form == 2) __syncwarp(1);
    if (form == 3) assert(t != 7);
    if (form == 4) tile[t + 1] = 0.0f;
    if (form == 5) while (atomicAdd(y, blockIdx.x + 0.0f) == 0) continue;
    if (form == 6 && t >= 16) return;
    __syncthreads();
    y[t] = __shfl_down_sync(~0u, 1.0f, 8);
  }")
  run <- function(form) gpu_launch(k, numeric(64), form, global = 64)$y
  messages <- c(
    "waits for ever at the warp function in line 4", "leaves out the caller, thread 1 of block 0",
    "assertion `t != 7` in line 6, in thread 7", "past an end of `tile`",
    "spins until .* line 8"
  )
  for (form in 1:5) expect_error(run(form), messages[[form]], class = "strictgpu_error_kernel")
  expect_same_values(run(6L), rep(c(1, NaN, 0), c(8L, 8L, 48L)))
})

cooperative_file <- "
  #include <cooperative_groups.h>
  #include <cooperative_groups/reduce.h>
  namespace cg = cooperative_groups;
  __global__ void f(int* y) {
    __shared__ int s[64];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    const auto tile = cg::tiled_partition<8>(warp);
    const int t = block.thread_rank();
    s[t] = t;
    cg::sync(block);
    const int mirrored = s[block.size() - 1 - t];
    block.sync();
    y += t;
    y[0] = mirrored;
    y[64] = 10 * warp.meta_group_rank() + warp.meta_group_size();
    y[128] = 100 * tile.thread_rank() + 10 * tile.meta_group_rank() + tile.meta_group_size();
    y[192] = cg::reduce(warp, t, cg::plus<int>());
    y[256] = cg::reduce(tile, t, cg::greater<int>()) + 100 * cg::reduce(tile, t, cg::less<int>());
    y[320] = tile.shfl_down(t, 3);
    y[384] = tile.shfl(t, 2);
    y[448] = tile.ballot(t % 8 == t / 8);
    y[512] = tile.any(t == 9) + 2 * tile.all(t > 9);
    if (t / 8 == 5) y[576] = tile.shfl_up(t, 1);
  }"

test_that("cooperative groups work for blocks and their tiles", {
  t <- 0:63
  first <- t - t %% 8
  expected <- cbind(
    63 - t, 10 * (t %/% 32) + 2, 100 * (t %% 8) + 10 * (t %% 32 %/% 8) + 4,
    ave(t, t %/% 32, FUN = sum), first + 7 + 100 * first, ifelse(t %% 8 < 5, t + 3, t), first + 2,
    2^(t %/% 8), (first == 8) + 2 * (first > 9), (first == 40) * pmax(t - 1, 40)
  )
  for (device in cuda_devices()) {
    k <- gpu_kernel(cooperative_file, device = device)
    run <- function() gpu_launch(k, matrix(0L, 64L, 10L), global = c(16, 4), local = c(16, 4))$y
    expect_equal(run(), expected, tolerance = 0, info = device)
    expect_equal(with_host_order("shuffled", run()), expected, tolerance = 0, info = device)
  }
})

test_that("numbers of 16 bits are rounded as R's side rounds them, after each operation", {
  code <- "
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    template <typename T> __global__ void f(const float* x, T by, T* y, T* z, float* back) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      y[i] = (T)x[i];
      z[i] = -y[i] * by;
      back[i] = (float)y[i];
    }"
  for (type in c("half", "bfloat16")) {
    rounded <- function(x) cpp_decode(cpp_encode(x, type, "x"), type)
    all <- cpp_decode(writeBin(0:65535, raw(), 2L), type)
    ties <- (all[-1L] + all[-65536L]) / 2
    x <- c(all, ties, ties * (1 + 2^-20), 65519, 65520, 2^128 - 2^104)
    x <- readBin(writeBin(x, raw(), 4L), "double", length(x), 4L)
    y <- rounded(x)
    name <- if (type == "half") "f<__half>" else "f<__nv_bfloat16>"
    for (device in test_devices(backends = "host")) {
      k <- gpu_kernel(code, name = name, device = device, literals = "allow")
      zeros <- numeric(length(x))
      result <- gpu_launch(k, x, 1.375, zeros, zeros, zeros, global = length(x))
      expect_identical(result, list(y = y, z = rounded(-y * 1.375), back = y), info = type)
    }
  }
})

test_that("what only a card can do is refused by name", {
  device <- test_devices(backends = "host")
  bodies <- c(
    asm = "asm(\"exit;\");", tex2D = "*y = tex2D<float>(0, 0, 0);", half2 = "half2 h;",
    this_grid = "cooperative_groups::this_grid().sync();",
    thread_group = "cooperative_groups::thread_group g = cooperative_groups::this_thread_block();",
    tiled_partition = "tiled_partition(cooperative_groups::this_thread_block(), 4).sync();",
    wmma = "nvcuda::wmma::fill_fragment(*y, 0);", "<<<" = "f<<<1, 1>>>(y);",
    curandState = "curandState s;", malloc = "y = (float*)malloc(4);",
    "__shfl_down" = "*y = __shfl_down(*y, 1);", "__fadd_rz" = "*y = __fadd_rz(*y, *y);",
    v = "__shared__ float s[64]; volatile float* v = s; int t = threadIdx.x;
      v[t] += v[t + 2]; v[t] += v[t + 1];"
  )
  for (name in names(bodies)) {
    code <- sprintf("__global__ void f(float* y) { %s }", bodies[[name]])
    expect_error(gpu_kernel(code, device = device), paste0("`", name, "`"),
      fixed = TRUE, class = "strictgpu_error_unsupported"
    )
  }
})
