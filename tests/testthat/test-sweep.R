float_kernel <- function(expression, device = "host", more = "", ...) {
  gpu_kernel(device = device, ..., sprintf(
    "__kernel void f(__global float* output, const unsigned int count, __global const float* xs%s) {
       const size_t i = get_global_id(0);
       const float x = xs[i];
       output[i] = %s;
     }", more, expression
  ))
}

# Every float from 2^power to twice that.
binade <- function(power) 2^power * (1 + (0:2^23) / 2^23)

test_that("a sweep finds what trying each float in R finds", {
  x <- binade(-7)[2^22 + 0:300000]
  for (device in test_devices()) {
    k <- float_kernel("exp(x) - b", device, ", const float b")
    truth <- exp(x) - 1
    errors <- abs(k(x, 1) - truth) / 2^(floor(log2(truth)) - 23)
    s <- gpu_sweep(k, b = 1, range = range(x))
    expect_equal(s$worst, max(errors), tolerance = 1e-6, label = device)
    expect_identical(s$at, x[[which.max(errors)]])
    expect_identical(s$count, 300001)
    expect_identical(s$device, device)
    by_bin <- as.vector(tapply(errors, findInterval(x, s$bins$from), max))
    expect_equal(s$bins$worst, by_bin, tolerance = 1e-6)
    expect_output(print(s), "every one of 300,001 floats")
  }
})

test_that("one wrong float among millions is found, by each kind of reference", {
  for (device in test_devices("double")) {
    k <- float_kernel("as_uint(x) == 0x3FA12345u ? -x : x", device)
    same <- gpu_kernel(function(y) y, device = device)
    text <- gpu_kernel(device = device, "
      __kernel void g(__global double* output, const unsigned int count, __global const double* y) {
        output[get_global_id(0)] = y[get_global_id(0)];
      }")
    for (reference in list(same, text, identity)) {
      s <- gpu_sweep(k, reference, range = c(1, 1.3))
      expect_identical(s$at, 1 + 0x212345 / 2^23)
      expect_identical(s$worst, 2 * (2^23 + 0x212345))
      expect_identical(sum(s$bins$worst > 0), 1L)
    }
  }
  expect_error(gpu_sweep(k), "through as_uint", class = "strictgpu_error_unsupported")
})

test_that("positions cover the floats in order", {
  x <- c(-Inf, -2^127, -1, -2^-149, 0, 2^-149, 2^-126, 1, Inf)
  expect_identical(float_at(position_of(x)), x)
  expect_identical(float_span(NULL), c(0, 2^32))
  expect_identical(float_span(c(1, 2))[[2L]], 2^23 + 1)
  expect_identical(float_span(c(-Inf, Inf))[[2L]], 2^32 - 2 * (2^23 - 1))
  expect_identical(float_span(c(1 + 2^-30, 1 + 3 * 2^-23 - 2^-30))[[2L]], 2)
  expect_identical(float_span(c(1e300, Inf))[[2L]], 1)
  expect_error(float_span(c(1.1, 1.1)), "no float", class = "strictgpu_error_argument")
})

test_that("overflow, NaN and subnormals are judged alike on the device and in R", {
  top <- (2 - 2^-23) * 2^127
  cases <- rbind(
    c(Inf, 2^128, 0), c(Inf, 1e300, 0), c(Inf, Inf, 0), c(NaN, NaN, 0), c(0, 2^-151, 0.25),
    c(Inf, top, 1), c(top, 2^128, 1), c(-Inf, -top, 1), c(2^-148, 0, 2), c(1 + 2^-23, 1, 1),
    c(1, 1 - 2^-25, 0.5), c(2^100, 0, 2^249), c(Inf, 1, Inf), c(-Inf, Inf, Inf), c(top, Inf, Inf),
    c(1, NaN, Inf), c(NaN, 1, Inf), c(1, 1e39, Inf), c(top, 1e300, Inf)
  )
  expect_identical(ulp_errors(cases[, 1L], cases[, 2L], "single"), cases[, 3L])
  for (device in test_devices("double")) {
    k <- float_kernel("y", device, ", const float y")
    if (!gpu_device(device)$subnormals) next
    worst <- apply(cases, 1L, function(case) {
      gpu_sweep(k, function(xs) xs * 0 + case[[2L]], y = case[[1L]], range = c(1, 1))$worst
    })
    expect_identical(worst, cases[, 3L], label = device)
  }
  expect_identical(ulp_errors(c(1 + 2^-52, Inf, 1), c(1, Inf, Inf), "double"), c(1, 0, Inf))
})

test_that("infinite errors are counted, and do not hide the others", {
  s <- gpu_sweep(float_kernel("x * x / x", test_devices()[[1L]]), range = 2^64 * c(0.99, 1.01))
  expect_identical(c(s$worst, s$at, s$result), c(Inf, 2^64, Inf))
  expect_identical(sum(s$bins$infinite), floor(0.01 * 2^23) + 1)
  expect_lte(max(s$bins$worst), 3)
  expect_output(print(s), "Elsewhere")
  withr::local_pdf(NULL)
  expect_identical(expect_invisible(plot(s, main = "Mine")), s)
})

test_that("a signalling NaN may give NaN where a plain one does not", {
  test_devices(backends = "host")
  k <- float_kernel("fmax(x, 0.0f)")
  job <- list(side = sweep_side(k), free = "xs", fixed = list(), flushes = FALSE, progress = c)
  job$truth <- reference_side(job$side, NULL, "xs", list())
  bins <- judged_bins(c(job, sweep_programs(job)), position_of(Inf) - 5, 2^23 + 5)
  expect_identical(c(sum(bins$infinite), max(bins$worst)), c(0, 0))
})

test_that("the same text in double leaves nothing narrow", {
  widen <- function(text, dialect) rewritten(text, function(x) widened_tokens(x, dialect))
  expect_identical(
    widen("float4 a = convert_float4(native_exp(1.f + 0x1p2f + 0xFf)) * M_PI_F; // 1f", "opencl"),
    "double4 a = convert_double4(exp(1. + 0x1p2 + 0xFf)) * M_PI; // 1f"
  )
  expect_identical(
    widen("#define F(x) x##f\n#ifndef NAN\nerff(erf(modf(__expf(self)), modff)) + NAN", "cuda"),
    "#define F(x) x\n#ifndef NAN\nerf(erf(modf(exp(self)), modf)) + ((double)NAN)"
  )
  names <- c("fabs", "fmax", "fmin", "fma", "fmod", "rint", "llround", "normcdfinv", "rnorm3d")
  expect_identical(widened_tokens(paste0(names, "f"), "cuda"), names)
  expect_identical(narrow_token(cpp_tokens("*(int*)&x")$tokens), "a cast of an address")
  test_devices(backends = "host")
  k <- float_kernel("native_recip(x) + BIG - BIG", defines = list(BIG = "4096.0f"))
  expect_equal(gpu_sweep(k, range = c(1.5, 1.6))$worst, 2^12, tolerance = 1e-3)
})

test_that("CUDA C++ is swept, with and without its reference inlined", {
  text <- "extern \"C\" __global__ void f(float* y, const unsigned n, const float* __restrict__ x) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
      y[i] = __fdividef(1.0f, 1.0f - %s * 0.1f);
    }
  }"
  for (device in test_devices("double", c("cuda", "host"))) {
    sweeps <- lapply(c("x[i]", "__ldg(x + i)"), function(load) {
      k <- gpu_kernel(sprintf(text, load), device = device)
      truth <- reference_side(sweep_side(k), NULL, "x", list())
      programs <- sweep_programs(list(truth = truth, flushes = FALSE))
      expect_identical(programs$is_inlined, load == "x[i]")
      gpu_sweep(k, range = c(9, 9.9))
    })
    expect_gt(sweeps[[1L]]$worst, 30)
    expect_identical(sweeps[[1L]], sweeps[[2L]])
  }
})

test_that("R kernels and distribution functions are swept", {
  device <- test_devices()[[1L]]
  k <- gpu_kernel(function(x, k = 1) log(k + x), precision = "single", device = device)
  expect_gt(gpu_sweep(k, range = c(1e-4, 1.1e-4))$worst, 4000)
  expect_lt(gpu_sweep(k, k = 0, range = c(1e-4, 1.1e-4))$worst, 4)
  s <- gpu_sweep(gpu_dexp, stats::dexp, rate = 0.1, range = c(1, 1.01), device = device)
  expect_true(s$exhaustive)
  expect_lt(s$worst, 4)
})

test_that("a sweep leaves none of its pieces to the garbage collector", {
  test_devices(backends = "host")
  k <- gpu_kernel(function(x) x * x, precision = "single", device = "host")
  before <- gpu_memory("host", trim = TRUE)$buffers
  expect_identical(gpu_sweep(k, range = c(1, 2))$count, 2^23 + 1)
  expect_identical(gpu_memory("host")$buffers, before)
})

test_that("a search finds a narrow fault of several vectors, and of a double", {
  device <- test_devices("double")[[1L]]
  k <- float_kernel("x * x - ys[i] * ys[i]", device, ", __global const float* ys")
  set.seed(1)
  seed <- .Random.seed
  s <- gpu_sweep(k, range = list(xs = c(1, 2), ys = c(1.5, 3)))
  expect_identical(.Random.seed, seed)
  expect_false(s$exhaustive)
  expect_gt(s$worst, 1e6)
  expect_named(s$at, c("xs", "ys"))
  expect_true(s$at[["xs"]] <= 2 && s$at[["ys"]] >= 1.5)
  expect_identical(s$result, k(s$at[["xs"]], s$at[["ys"]]))
  expect_output(print(s), "may be worse")
  twin <- float_kernel("(x - ys[i]) * (x + ys[i])", device, ", __global const float* ys")
  expect_lt(gpu_sweep(twin, range = c(1, 3))$worst, 2)

  root <- gpu_kernel(function(x) x * x - 4, device = device)
  s <- gpu_sweep(root, function(x) (x - 2) * (x + 2), range = c(0.1, 100))
  expect_gt(s$worst, 1e6)
  expect_equal(s$at, 2, tolerance = 1e-5)
})

test_that("a double kernel is held to its own text in high precision", {
  test_devices(backends = "host")
  # A correctly rounded result comes near half an ULP, which a truth rounded to double would hide.
  s <- gpu_sweep(gpu_kernel(function(x) x / 3, device = "host"), range = c(1, 100))
  expect_equal(s$worst, 1 / 3, tolerance = 1e-9)
  expect_match(s$reference, "high precision")

  text <- "__kernel void f(__global double* y, const unsigned int count, __global const double* x) {
    y[get_global_id(0)] = %s;
  }"
  naive <- gpu_kernel(sprintf(text, "exp(x[get_global_id(0)]) - 1.0"), device = "host")
  s <- gpu_sweep(naive, range = c(1e-10, 1))
  expect_gt(s$worst, 1e9)
  expect_equal(s$expected, expm1(s$at), tolerance = 1e-15)
  sound <- gpu_kernel(sprintf(text, "expm1(x[get_global_id(0)])"), device = "host")
  expect_lt(gpu_sweep(sound)$worst, 2)
  expect_error(
    gpu_sweep(gpu_dnorm, precision = "double"), "needs a `reference`",
    class = "strictgpu_error_argument"
  )
})

test_that("what cannot be swept is refused", {
  test_devices(backends = "host")
  k <- float_kernel("exp(x) - b", "host", ", const float b")
  refused <- function(call, text, kind = "argument") {
    expect_error(call, text, class = paste0("strictgpu_error_", kind))
  }
  refused(gpu_sweep(exp), "must be a kernel")
  refused(gpu_sweep(k), "`b` needs a value")
  refused(gpu_sweep(k, 1), "Name each")
  refused(gpu_sweep(k, b = 1, c = 1), "no parameter `c`")
  refused(gpu_sweep(k, b = 1:2), "one number")
  refused(gpu_sweep(k, b = 1, xs = 1), "No vector is left")
  refused(gpu_sweep(k, b = 1, range = c(2, 1)), "lo <= hi")
  refused(gpu_sweep(k, b = 1, range = list(y = 1:2)), "names among")
  refused(gpu_sweep(k, b = 1, precision = "double"), "its own precision")
  refused(gpu_sweep(k, b = 1, reference = function(x) 1), "a number for each")
  refused(gpu_sweep(k, b = 1, reference = function(x) runif(x)), "more than their", "unsupported")
  refused(gpu_sweep(float_kernel("x - xs[count - 1 - i]")), "more than their", "unsupported")
  refused(gpu_sweep(gpu_rnorm), "Random", "unsupported")
})

test_that("gpu_probe() holds builtins to their limits on request", {
  device <- test_devices("double")[[1L]]
  withr::local_options(strictgpu.cache_dir = withr::local_tempdir())
  probes <- gpu_probe(device, c("exp-single", "hypot-single", "clz"), sweep = c(1, 1.25))
  expect_identical(probes$status, rep("pass", 3L))
  expect_match(probes$detail[[1L]], "in 2,097,153 floats, limit 3")
  expect_match(probes$detail[[2L]], "searched pairs")
  expect_error(gpu_probe(device, sweep = "yes"), class = "strictgpu_error_argument")

  strict <- utils::modifyList(probe_table()[["exp-single"]], list(ulp = 0.4))
  failed <- sweep_probe(strict, resolve_device(device), c(1, 1.25), c)
  expect_identical(failed$status, "fail")
  expect_match(failed$detail, "limit 0.4: x = 1")
})

test_that("an R function is swept as its kernel is, in single precision", {
  test_devices(backends = "host")
  f <- function(x) log(1 + x)
  sweep <- function(k, ...) gpu_sweep(k, ..., range = c(1e-3, 1.01e-3))[c("worst", "at", "count")]
  k <- gpu_kernel(f, precision = "single", device = "host")
  expect_identical(sweep(f, device = "host"), sweep(k))
  # Both precisions give 0 here, which is not the true value.
  expect_output(print(gpu_sweep(k, range = c(1e-30, 1.01e-30))), "equals the reference's")
})
