cuda_types <- "
  namespace lib {
  constexpr int kSlots = 2 * sizeof(char[1]);
  enum class Kind : unsigned char { a, b = 9 };
  template <typename T, int N = kSlots>
  struct Pack { T at[N]; __device__ T last() const { return at[N - 1]; } };
  #pragma pack(push, 2)
  struct Tight { char c; int i; };
  #pragma pack(pop)
  struct __align__(32) Cell {
    using Count = unsigned short;
    static constexpr int kDepth = 3;
    char c = 0; double3 p; Kind kind; float2 v; Count n[kDepth]; Tight t; Pack<Pack<short>> deep;
    __device__ Cell& operator+=(double by) { p.z += by; return *this; }
  };
  struct Twice { template <typename T> __device__ T operator()(T x) const { return x + x; } };
  template <typename T, int N, class Op = Twice>
  __global__ void f(T (*rows)[N], const double3* __restrict__ p, Cell* cells, Pack<T> pack, int4 n,
                    Kind kind, const T* maybe, Op op, Cell one) {
    extern __shared__ int part[];
    const int i = threadIdx.x;
    part[i] = i + n.w;
    __syncthreads();
    rows[i][N - 1] = op(pack.last()) + part[1 - i] + (maybe ? maybe[i] : 0);
    cells[i] += p[i].z;
    cells[i].kind = kind;
    cells[i].t.i = one.t.i + cells[i].deep.at[1].at[0];
    cells[i].v.y = cells[i].n[2];
  }
  }"

test_that("CUDA's types and templates are read as NVRTC lays them out", {
  k <- parsed_kernel(cuda_types, "lib::f<float, ROWS>", defines = list(ROWS = 3))
  expect_identical(k[c("name", "precision", "cxx_name")], list(
    name = "lib::f<float, ROWS>", precision = "single", cxx_name = "lib::f<float, 3>"
  ))
  expect_identical(unname(k$parameters), c(
    "float*", "const double3*", "struct Cell*", "struct Pack", "int4", "uchar", "const float*",
    "struct Twice", "struct Cell"
  ))
  for (name in c("f<float>", "f<float, 1, lib::Twice, 2>", "f")) {
    expect_error(parsed_kernel(cuda_types, name), "template", class = "strictgpu_error_source")
  }
  for (name in c("f<float", "f<1>; int x<2>", "f<1 // >", "f<\n#error\n>", "f<1> + f<2>")) {
    bad_argument(parsed_kernel(cuda_types, name), "`name` must be")
  }
  skip_if_no_gpu_feature("nvrtc")
  compiled <- function(code, ...) compile_for_cuda(code, ..., generated = FALSE)
  expect_match(compiled(cuda_types, name = "f<float, 3>"), ".entry _ZN3lib1fIfLi3E", fixed = TRUE)
  special <- c(
    "template <class T> __global__ void f(T* x) { *x = 111; }",
    "template <> __global__ void f<int>(int* x) { *x = 77777; }"
  )
  expect_match(compiled(special, name = "f<int>"), "77777")
})

test_that("CUDA's types, templates and dynamic shared memory run", {
  cell <- function(n) {
    zeros <- function(each) matrix(0L, n, each)
    list(
      c = integer(n), p = zeros(3) + 1, kind = integer(n), v = zeros(2) + 0,
      n = matrix(seq_len(3L * n), n), t = list(c = integer(n), i = rep(70000L, n)),
      deep = list(at = list(at = matrix(seq_len(4L * n), n)))
    )
  }
  expected <- cell(2)
  expected$p[, 3L] <- c(4, 7)
  expected$kind <- c(9L, 9L)
  expected$t$i <- c(70005L, 70006L)
  expected$v[, 2L] <- c(5, 6)
  for (device in test_devices(backends = c("cuda", "host"))) {
    k <- gpu_kernel(cuda_types, "f<float, 3>", device = device, literals = "allow")
    launch <- function(maybe = NULL, ...) {
      gpu_launch(k, matrix(0, 3, 2), 1:6, cell(2), list(at = 1:2), 1:4, 9, maybe, list(), cell(1),
        global = 2, local = 2, ...
      )
    }
    expect_identical(
      launch(shared = 8), list(rows = rbind(0, 0, c(9, 8)), cells = expected), info = device
    )
    expect_identical(launch(c(10, 20), .shared = 8)$rows[3L, ], c(19, 28), info = device)
    bad_argument(launch(), "`shared`")
    bad_argument(launch(shared = 2^40), "`shared`")
    named <- gpu_kernel(device = device, "
      __global__ void f(int* global, int local, int shared, int device) {
        extern __shared__ int part[];
        part[0] = local * 100 + shared * 10 + device;
        global[0] = part[0];
      }")
    expect_identical(
      gpu_launch(named, global = 0, local = 1, shared = 2, device = 3, .global = 1, .shared = 4),
      list(global = 123L)
    )
  }
})

test_that("a whole CUDA program gives up its kernel", {
  code <- "
    #include <iostream>
    #include \"assert.h\"
    #include <sys/time.h>
    #include <thrust/sort.h>
    using namespace std;
    using std::string;
    template <class T> struct Wide { typedef T Type; };
    template <> struct Wide<float> { typedef float2 Type; };
    struct Timer { std::string name; void show(); };
    void Timer::show() { printf(name.c_str()); }
    std::ostream& operator<<(std::ostream& out, Timer t) { return out << t.name; }
    std::vector<int> sizes() { return {}; }
    typedef pthread_t Worker;
    extern timeval began;
    Display* screen;
    void report() { fprintf(stderr, \"late\"); }
    float halved(float x) { return fmaxf(x, 0.0f) / 2; }
    template <class T> __global__ void f(typename Wide<T>::Type* x, int report) {
      register float y = x->y;
      x->x = halved(y) + report;
    }
    void f(float2* x) { f<float><<<1, 1>>>(x, 0); }
    template <class T> void halved(T* x) { f<T><<<1, 1>>>(x, 0); }
    template void halved<int>(int*);
    #ifdef _WIN32
    void pause() { report(); }
    #endif
    int main() { cout << Timer(); f(0); }"
  expect_identical(parsed_kernel(code, "f<int>")$parameters[["x"]], "int*")
  expect_match(parsed_kernel(sub("iostream", "mine.h", code), "f<int>")$text, "<mine.h>")
  for (device in test_devices(backends = c("cuda", "host"))) {
    k <- gpu_kernel(code, "f<float>", device = device)
    expect_identical(gpu_launch(k, c(0, 6), 1, global = 1), list(x = c(4, 6)), info = device)
  }
  skip_if_no_gpu_feature("nvrtc")
  expect_match(compile_for_cuda(code, name = "f<float>", generated = FALSE), ".entry", fixed = TRUE)
})

test_that("tests of the toolkit and the system take the branches of a card", {
  code <- "
    #include <cuda_runtime_api.h>
    #if CUDART_VERSION < 3000 || __CUDACC_VER_MAJOR__ < 9
    #error an old toolkit
    #elif defined(__linux__) || defined(__APPLE__) || defined(_WIN32) || defined(__GNUC__)
    #error a host
    #endif
    __global__ void f(int* y) { *y = CUDART_VERSION / 1000 == __CUDACC_VER_MAJOR__; }"
  for (device in test_devices(backends = c("cuda", "host"))) {
    expect_identical(gpu_launch(gpu_kernel(code, device = device), 0L, global = 1), list(y = 1L))
  }
  skip_if_no_gpu_feature("nvrtc")
  expect_match(compile_for_cuda(code, generated = FALSE), ".entry", fixed = TRUE)
})

test_that("either of cuFFT's headers gives its types", {
  for (device in test_devices(backends = c("cuda", "host"))) {
    for (header in c("#include <cufft.h>", "#include <cufftXt.h>")) {
      k <- gpu_kernel(c(header, "__global__ void f(cufftComplex* z) { z->y = -z->y; }"),
        device = device
      )
      expect_identical(gpu_launch(k, 1 + 2i, global = 1), list(z = 1 - 2i))
    }
  }
})

test_that("the toolkit's headers and types can be used", {
  skip_if_no_gpu_feature("nvrtc")
  toolkit <- dirname(dirname(nvrtc_status()$library))
  skip_if_not(file.exists(file.path(toolkit, "include", "curand_kernel.h")), "no CUDA headers")
  code <- "
    #include <cublas_v2.h>
    #include <cuda_fp16.h>
    #include <curand_kernel.h>
    __global__ void f(curandState* state, __nv_bfloat16* x, half2* y, __half by) {
      if (x[0] < __nv_bfloat16(0.0f)) curand_init(1, 0, 0, state);
      x[0] = __float2bfloat16(__bfloat162float(x[0]) * __half2float(by));
      y[0] = __lowhigh2highlow(y[0]);
    }"
  expect_match(compile_for_cuda(code, generated = FALSE), ".entry", fixed = TRUE)
  for (device in test_devices(backends = "cuda")) {
    k <- gpu_kernel(code, device = device, literals = "allow")
    result <- gpu_launch(k, raw(48), -1.5, c(1, 2), 3, global = 1)
    expect_identical(result[c("x", "y")], list(x = -4.5, y = c(2, 1)))
    expect_true(any(result$state != as.raw(0L)))
  }
})
