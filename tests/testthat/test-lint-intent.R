# What a fix must leave alone, and which precision code is taken to have.

expect_left <- function(code, ...) {
  findings <- gpu_lint(code, ...)
  expect_gt(nrow(findings), 0L)
  expect_false(any(findings$fixable), label = paste(code, collapse = " "))
  expect_warning(fixed <- gpu_fix(code, ...), class = "strictgpu_warning_literal")
  expect_identical(fixed, code)
}

# Of the literals, just 0.25 is an accident.
expect_mends_quarter <- function(code, ...) {
  expect_identical(
    suppressWarnings(gpu_fix(code, ...)), gsub("0.25", "0.25f", code, fixed = TRUE)
  )
}

test_that("declared doubles stay, with the literals that flow into them", {
  before <- c(
    "typedef double wide; typedef struct { double d; float w; } S; constant double K = 0.1;",
    "double up(double a) { return a * 0.1 + 0.3; } float pick(const double* t) { return *t; }"
  )
  for (body in c(
    "double s = 0.0; for (int i = 0; i < n; i++) s += 0.1 * o[i]; o[0] = (float)s * 0.25;",
    "wide s = 1/3; s = exp(0.1 * x); if (s > 0.7) o[0] = 0.25;",
    "double t[2] = {0.1, M_PI}; o[0] = pick(t) * 0.25; o[1] = t[0] * 0.3;",
    "S s = {0.1, 1}; s.d *= 0.3; s.w *= 0.25;", "o[0] = up(0.1) + 0.3; o[1] = 0.25;",
    "o[0] = K * 0.3; o[1] = n ? 0.1 : K; o[2] = 0.25;", "o[0] = fmax(0.1, K); x = 0.25;",
    "double2 v = (double2)(0.1, 0.3); o[0] = v.x * 0.7; o[1] = ((float2)(x * 0.25, 1)).x;"
  )) {
    expect_mends_quarter(kernel_with(body, "float", before))
  }
  expect_left(kernel_with("float t = x * 0.1f + native_exp(t); o[0] = t * 0.3f;", "double"))
})

test_that("doubles in C++'s classes, instances and overloads stay", {
  before <- c(
    "struct A { double sum = 0.1; __device__ void add(float v) { sum += 0.3 * v; } };",
    "template <class U> struct V { U u; }; template <class U> __device__ U id(U u) { return u; }"
  )
  for (body in c(
    "A a; a.sum = 0.7; a.add(x);", "V<double> v; v.u = 0.1;", "o[0] = id<double>(0.1) * 0.3;",
    "double d(0.1); atomicAdd(&d, 0.3);", "auto s = 0.0; s += 0.1 * x;",
    "o[0] = static_cast<float>(0.1 * x) + float(1.0 - x);", "double d = x; o[0] = id(d) * 0.1;",
    "o[0] = curand_uniform_double(0) * 0.1;", "o[0] = std::numeric_limits<double>::min() * 0.1;"
  )) {
    expect_mends_quarter(kernel_with(c(body, "o[1] = 0.25;"), "float", before, cuda = TRUE))
  }
})

test_that("a double expression that is cast, or that needs its digits, stays", {
  for (body in c(
    "o[0] = (float)(-log(1.0 - n * 1e-9));", "o[0] = convert_float(1.0 - x * 0.1);",
    "o[0] = convert_float(1.0 * x * x / x);", "o[0] = log(1.0 - n / 4294967296.0);",
    "o[0] = 1.0 - n * 2.3283064365386963e-10;", "o[0] = (n + 0.5) / 2147483647.0;",
    "o[0] = log(1.0 - fmin(x, 1.0f) * 0.999999999);", "o[0] = 6.6e-34 * 6.6e-34 / x;",
    "n = n * 0.1;", "o[(int)(x * 0.1 + 0.5)] = 1;", "o[0] = -log(1.0 - n / (INT_MAX + 1.0));",
    "o[0] = 1.0 - n / (UINT_MAX + 1.0);", "o[0] = -log(1.0 - n / pow(2.0, 31));",
    "o[0] = 1.0 - n * exp2(-32.0);", "o[0] = 1.0 - ldexp(1.0 * n, -32);",
    "o[0] = n - 1700000000.0;",
    "o[0] = (x + 6755399441055744.0) - 6755399441055744.0;", "o[0] = log(1.0 + 1e-10 * x);",
    "o[0] = 1.0 - x / 3e8;", "o[0] = x * 1e30 * 1e30 / 1e35;"
  )) {
    expect_left(kernel_with(body, "float"))
  }
  expect_identical(
    gpu_fix(kernel_with("o[0] = (x + 1e-10) * 1e-9 + 273.15 * x + pow(2.0, 3.0);", "float")),
    kernel_with("o[0] = (x + 1e-10f) * 1e-9f + 273.15f * x + pow(2.0f, 3.0f);", "float")
  )
  expect_mends_quarter(kernel_with("o[0] = n * 0.25; n = x * 0.25;", "float"))
})

test_that("a literal beside a type that may be double stays", {
  foreign <- c("kernel void f(global U* o, float x) {", "U a = 0.1; *o = a * 0.3; x *= 0.25; }")
  expect_mends_quarter(foreign)
  expect_mends_quarter(c("template <class U> __global__ void f(U* o, float x) {", foreign[[2L]]))
  expect_identical(nrow(gpu_lint(c(foreign[[1L]], "U a = (U)-0.1; }"))), 0L)
})

test_that("a macro that a double or the host also uses is cast where it is used", {
  for (other in c("double d = K;", "} double host() { return K;")) {
    code <- kernel_with(c("o[0] = x * K;", other), "float", "#define K 0.1", cuda = TRUE)
    expect_identical(suppressWarnings(gpu_fix(code)), sub("* K", "* (float)K", code, fixed = TRUE))
  }
})

test_that("a specialisation has the precision that it names", {
  code <- c(
    "template <class T> struct Pool { __device__ T* get(); };",
    "template <> struct Pool<double> { __device__ double* get() { return (double*)0; } };",
    "template <class T> __device__ int sign(int k) { return k; }",
    "template <> __device__ int sign<double>(int k) { double d = k * 0.1; return d > 0; }",
    "__global__ void f(float* o) { o[0] = *Pool<float>().get() * sign<float>(1); }",
    "template __global__ void g<double>(double*);"
  )
  expect_identical(gpu_lint(code)$rule, character())
  expect_identical(gpu_lint(code, "single")$rule, character())
  expect_silent(apply_literal_policy(read_source(code), "error"))
  expect_identical(gpu_lint(sub("0.1", "0.1f", code, fixed = TRUE))$rule, "float_literal")
})

test_that("a pixel is four floats in any kernel", {
  pixel <- function(body) {
    c("kernel void f(image2d_t a, global double* o) {", "float4 p = read_imagef(a, 0);", body, "}")
  }
  expect_identical(gpu_lint(pixel("o[0] = p.x * 0.1;"))$rule, character())
  expect_left(pixel("o[0] = p.x * p.y;"))
  expect_left(sub("double", "float", pixel("o[0] = p.x;")), "double")
})

test_that("asking for the precision that no kernel has converts the text", {
  wide <- kernel_with("double t = 0.1; o[0] = (double)n * t;", "double")
  narrow <- kernel_with("float t = 0.1f; o[0] = (float)n * t;", "float")
  expect_identical(gpu_fix(wide, "single"), narrow)
  expect_identical(gpu_fix(narrow, "double"), wide)
  expect_left(c(wide, sub(" f(", " g(", narrow, fixed = TRUE)), "single")
})

test_that("a mended kernel keeps its double sum, and says so", {
  code <- item_kernel("", output = "float", paste(
    "double total = 0.0; for (int j = 0; j < 50000; j++) total += 0.1f;",
    "output[i] = (float)total * 0.5;"
  ))
  for (device in test_devices("double")) {
    expect_warning(
      k <- gpu_kernel(code, literals = "fix", device = device), "left as written",
      class = "strictgpu_warning_literal"
    )
    expect_identical(k(.n = 1), 2500)
    expect_match(gpu_source(k), "* 0.5f;", fixed = TRUE)
  }
})

test_that("a kernel with no floating buffer is not taken for double", {
  bytes <- function(body, before = "") c(before, "kernel void f(global uchar* p) {", body, "}")
  for (code in list(
    bytes("p[0] *= 0.3f;"), bytes("p[0] = p[1] * 0.5f;"), bytes("p[0] = native_sqrt(4.0f);"),
    bytes("p[0] = g(p[0]);", "int g(int a) { return a * 0.3f; }"),
    bytes("p[0] = g(p[0]);", "float g(float a) { return a / 3; }"),
    bytes("p[0] = g(0.3);", "double g(double a) { return a / 3; }"),
    bytes("double d = 0.3; p[0] *= d;")
  )) {
    expect_identical(gpu_lint(code)$rule, character(), label = code[[3L]])
    expect_silent(apply_literal_policy(read_source(code), "error"))
  }
  expect_mends_quarter(bytes("p[0] = p[1] * 0.3f + 0.25;"))
  # Nothing says which was meant: the lint tells of the double, and the kernel still compiles.
  expect_left(bytes("p[0] *= 0.3;"))
  expect_silent(apply_literal_policy(read_source(bytes("p[0] *= 0.3;")), "error"))
})

test_that("a literal is not cast to a template's type for integers", {
  code <- c(
    "template <class U, class I> __global__ void f(I* n) { U t = *n * 0.3; *n = t; }",
    "void run(int* n) { f<float><<<1, 1>>>(n); }"
  )
  expect_left(code)
  expect_match(gpu_lint(code)$cure, "If `I` is not the floating type")
  one <- "template <class U, int N> __global__ void f(U* o) { *o *= 0.3; }"
  expect_false(grepl("floating type", gpu_lint(one)$cure))
})

test_that("a template is judged for float and for double", {
  over <- function(body, after = "") {
    c("template <int N, class U> __global__ void f(U* o) {", body, "}", after)
  }
  expect_identical(gpu_lint(over("*o *= 0.3;"))$rule, "double_literal")
  expect_identical(gpu_lint(over("*o *= 0.3f;"))$rule, "float_literal")
  expect_identical(gpu_lint(over("double d = 1; *o *= d;"))$rule, "double_type")
  expect_identical(gpu_lint("template <class U> __device__ U g(U u) { return u * 0.3; }")$line, 1L)
  for (body in c("*o *= U(0.3) + (U)0.1 + 0.5f;", "float t = *o; *o = t * 0.3f;")) {
    expect_identical(gpu_lint(over(body))$rule, character(), label = body)
  }
  user <- c("template <class U> struct B { U u; };", "__global__ void f(B<int>* b) { b->u = 0.3; }")
  expect_identical(gpu_lint(user)$line, 2L)
  wrapped <- "template <class U> __global__ void f(Array<U> a) { double d; a.at[0] *= 0.3; }"
  expect_identical(gpu_lint(wrapped)$rule, c("double_type", "double_literal"))
  helper <- "__device__ float g(float a) { return a * 0.3f; }"
  expect_identical(gpu_lint(c(helper, over("*o = g(*o);")))$rule, character())

  # (U)0.3 would be zero for an int.
  scale <- "template <class U> __global__ void f(U* o) { *o *= 0.3; }"
  floats <- "void run(float* a, double* b) { f<float><<<1, 1>>>(a); f<double><<<1, 1>>>(b); }"
  expect_identical(gpu_fix(c(scale, floats)), c(sub("0.3", "(U)0.3", scale), floats))
  expect_left(scale)
  expect_left(c(scale, floats, "void more(int* a) { f<<<1, 1>>>(a); }"))
})

test_that("a template's integer parameter does not hide the type int", {
  before <- "template <unsigned int N> struct A {};"
  expect_clean("float", "int half = n / 2;", before = before, cuda = TRUE)
})

test_that("broken C++ is read without harm", {
  code <- "template <class... U> struct A { __device__ int g() { return a::+(0.1); } };"
  expect_identical(gpu_lint(code)$rule, "double_literal")
  expect_stuck("float", "*o = pow(x, x n);", "double_overload", cuda = TRUE)
})

test_that("of a host function, only the device lambdas are judged", {
  expect_mends_quarter(c(
    "void run(float* y, float ms) { ms /= 1000.0;",
    "  each([=] __device__(int i) { y[i] *= 0.25; }); ms *= 0.1; }"
  ))
})
