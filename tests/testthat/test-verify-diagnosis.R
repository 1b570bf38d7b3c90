test_that("a kernel that is wrong everywhere is blamed, and no driver", {
  skip_without_witness()
  r <- gpu_verify(example_kernel(one_device()), dlogis, 1:5, 0, 1)
  expect_false(r$ok)
  expect_identical(causes(r), "kernel")
  r <- gpu_verify(example_kernel(), dlogis, 1:5, 0, 1, device = "all")
  expect_identical(unique(summary(r)$verdict), "fail")
  expect_identical(unique(causes(r)), "kernel")
})

test_that("with one device, nobody is blamed", {
  skip_on_cran()
  test_devices(backends = "host")
  cause <- in_fresh_r(env = only_drivers(character()), function() {
    k <- gpu_kernel(file = system.file("examples", "dnorm.cl", package = "strictgpu"))
    gpu_verify(k, dlogis, 1:5, 0, 1)$diagnosis$cause
  })
  expect_identical(cause, "unknown")
})

test_that("a cure by strict literals is found", {
  skip_on_cran()
  k <- gpu_kernel(kernel_text("output[i] = 1 / 2 * x;"), literals = "allow", device = one_device())
  expect_true("literals" %in% causes(gpu_verify(k, function(x) x / 2, 1:5)))
  expect_false("literals" %in% causes(gpu_verify(k, function(x) x / 3, 1:5)))
})

test_that("a cure by the other precision is found", {
  skip_on_cran()
  k <- gpu_kernel(kernel_text("output[i] = log(1.0f + x);"), device = one_device())
  expect_true("precision" %in% causes(gpu_verify(k, log1p, 10^-(3:6))))
  expect_false("precision" %in% causes(gpu_verify(k, log, 10^-(3:6))))
})

test_that("unwritten elements, overruns and changing results are each named", {
  skip_on_cran()
  k <- gpu_kernel(device = one_device(), kernel_text(scalars = "fault", "
    if (fault == 3.0f) output[i] = input[i + 1];
    else if (fault != 1.0f || i != 2) output[i] = x;
    if (fault == 2.0f && i == 0) output[count + 3] = x;"))
  verify <- function(fault) gpu_verify(k, function(x, fault) x, rep(7, 5), fault)
  expect_true(verify(0)$ok)
  expect_match(printed(verify(1)), "1 element unwritten, the first being output[2]", fixed = TRUE)
  expect_match(
    printed(verify(2)), "1 element past the end of the output, from output[8]", fixed = TRUE
  )
  expect_identical(as.data.frame(verify(3))$status, c(rep("ok", 4), "unstable"))
  for (fault in 1:3) expect_false("driver" %in% causes(verify(fault)))
})

test_that("flushed subnormals are named, in inputs and in results, and can be left out", {
  skip_on_cran()
  k <- gpu_kernel(device = one_device(), kernel_text(scalars = "factor", "
    const float y = (fabs(x) < FLT_MIN ? 0.0f : x) * factor;
    output[i] = fabs(y) < FLT_MIN ? 0.0f : y;"))
  for (factor in c(1e-10, 1e10)) {
    expect_identical(causes(gpu_verify(k, `*`, factor = factor)), "subnormals")
    expect_true(gpu_verify(k, `*`, factor = factor, subnormals = FALSE)$ok)
  }
  expect_error(gpu_verify(k, `*`, 1e-40, 1, subnormals = FALSE), "nothing to compare")
})

test_that("code that differs between devices is not held against a driver", {
  skip_on_cran()
  skip_without_witness()
  k <- gpu_kernel(
    kernel_text("output[i] = SG_HOST ? -x : x;"), device = test_devices(backends = "host")
  )
  r <- gpu_verify(k, identity, 1:3)
  expect_identical(causes(r), "unknown")
  expect_match(printed(r), "Wrong on this device alone.*different code")
})

test_that("rusticl's lgamma is blamed on the driver, and its flushing is not", {
  skip_on_cran()
  test_devices(backends = "host")
  variables <- c(rusticl_variables(), STRICTGPU_FAULTS = "ignore")
  text <- kernel_text("output[i] = lgamma(x);")
  seen <- in_fresh_r(env = variables, args = list(text), function(text) {
    k <- gpu_kernel(text, device = "opencl:0")
    density <- gpu_kernel(file = system.file("examples", "dnorm.cl", package = "strictgpu"))
    list(
      given = gpu_verify(k, lgamma, c(-1e-20, 0.5, 10)), made = gpu_verify(k, lgamma),
      all = gpu_verify(density, dnorm, device = "all")
    )
  })
  expect_identical(causes(seen$given), "driver")
  expect_match(printed(seen$given), "input = -1e-20: got Inf, expected 46.0517", fixed = TRUE)
  expect_true("driver" %in% causes(seen$made))
  expect_identical(summary(seen$all)$verdict, c("fail", "pass"))
  expect_identical(causes(seen$all), "subnormals")
})

test_that("the 2015 fault is diagnosed", {
  skip_on_cran()
  paths <- normalizePath(test_path("fixtures", c("dnorm-bare.cl", "dnorm-suffixed.cl")))
  quiet <- c(STRICTGPU_FAULTS = "ignore")
  seen <- with_standin("mac", pocl = TRUE, env = quiet, args = list(paths), function(paths) {
    kernels <- lapply(
      paths, function(path) gpu_kernel(file = path, literals = "allow", device = "opencl:0")
    )
    list(
      given = gpu_verify(kernels[[1L]], dnorm, 1:10 / 2, 0, 1),
      made = gpu_verify(kernels[[1L]], dnorm),
      strict = gpu_verify(kernels[[2L]], dnorm, 1:10 / 2, 0, 1)
    )
  })
  expect_equal(as.data.frame(seen$given)$result[[1L]], 4.600014e18, tolerance = 1e-6)
  expect_identical(causes(seen$given), c("double_bits", "driver", "literals"))
  expect_identical(causes(seen$made), c("double_bits", "driver", "literals"))
  expect_true(seen$strict$ok)
  expect_match(gpu_report(seen$given), "GeForce GT 750M", all = FALSE)
})

test_that("only the right answer's own bits count as that fault", {
  expect_identical(
    cpp_is_double_bits(
      cpp_round_to(c(4.6000141e18, 4.6000141e18, 4.6e18, 0), "single"), dnorm(c(0.5, 1, 0.5, Inf))
    ),
    c(TRUE, FALSE, FALSE, FALSE)
  )
})

test_that("a reference's doubt of itself is passed on", {
  skip_on_cran()
  skip_without_witness()
  k <- gpu_kernel(kernel_text("output[i] = x;"), device = one_device())
  doubtful <- function(x) {
    warning("full precision may not have been achieved")
    x + 1
  }
  r <- expect_silent(gpu_verify(k, doubtful, 1:3))
  expect_identical(causes(r), "reference")
  expect_match(printed(r), "full precision may not", fixed = TRUE)
  expect_identical(causes(gpu_verify(k, sqrt, c(-1, 4))), "kernel")
})

test_that("absorption, overflow and a lost tail are not taken for a flush", {
  skip_on_cran()
  expressions <- c(
    absorbed = "log(1 + x)", overflows = "1 / (1 + exp(-x))", cut = "x < -50 ? 0 : exp(x)",
    flushed = "isnormal(exp(x)) ? exp(x) : 0"
  )
  for (precision in c("single", "double")) {
    verify <- expression_verifier(expressions, real_types[[precision]])
    tiny <- number_limits[[precision]]$normal / 200
    is_flush <- function(...) "subnormals" %in% causes(verify(...))
    expect_false(is_flush("absorbed", log1p, tiny))
    expect_false(is_flush("overflows", exp, log(tiny)))
    expect_false(is_flush("cut", exp, log(tiny)))
    expect_true(is_flush("flushed", exp, log(tiny)))
    expect_false(verify("absorbed", log1p, c(tiny, 1), subnormals = FALSE)$ok)
  }
  k <- gpu_kernel(function(x) log(1 + x), device = one_device())
  expect_false("subnormals" %in% causes(gpu_verify(k, log1p, 1e-310)))
})

test_that("the option that breaks a kernel is named, and no other", {
  skip_on_cran()
  k <- gpu_kernel(
    kernel_text("output[i] = (x + 1e8f) - 1e8f;"), device = test_devices(backends = "host"),
    options = c("-funroll-loops", "-funsafe-math-optimizations")
  )
  r <- gpu_verify(k, function(x) 0 * x, 1:3)
  expect_identical(causes(r), "options")
  expect_match(printed(r), "leaving out -funsafe-math-optimizations,", fixed = TRUE)
  expect_false("options" %in% causes(gpu_verify(k, function(x) x + 5, 1:3)))
})

test_that("a cure by mended literals or rounded inputs is not put down to precision", {
  skip_on_cran()
  text <- kernel_text("output[i] = x > 0 ? 1 / 2 * x : x;", "real")
  k <- gpu_kernel(text, precision = "single", literals = "allow", device = one_device())
  expect_false("precision" %in% causes(gpu_verify(k, function(x) x / 2, -2:2)))
  k <- gpu_kernel(function(x) ifelse(x > 1, 5, x), device = one_device())
  expect_false("precision" %in% causes(gpu_verify(k, identity, 1 + 1e-12)))
})

test_that("NA for NaN is named at its own points only", {
  skip_on_cran()
  skip_without_witness()
  k <- gpu_kernel(kernel_text("output[i] = x;"), device = one_device())
  unmarked <- function(x) replace(x + 1, is.na(x), NaN)
  expect_identical(causes(gpu_verify(k, unmarked, c(NA, 1))), c("missing", "kernel"))
  expect_identical(causes(gpu_verify(k, function(x) x + NaN^(x > 1) - 1, 1:2)), "kernel")
})

test_that("a stray write or a fault at one length is the kernel's only if all devices show it", {
  skip_on_cran()
  skip_without_witness()
  k <- gpu_kernel(device = test_devices(backends = "host"), kernel_text(scalars = "fault", "
    if (fault == 3.0f) output[i] = count == 3 ? 7.0f : x;
    else if (i > 0 || (fault == 2.0f && !SG_HOST)) output[i] = -x;"))
  verify <- function(...) causes(gpu_verify(k, function(x, fault) x, ...))
  expect_identical(verify(1:3, 1), c("unwritten", "kernel"))
  expect_identical(verify(1:3, 2), c("unwritten", "unknown"))
  expect_identical(verify(gpu_range(1, 2), 3), c("length", "kernel"))
})

test_that("two devices of one maker do not convict a kernel", {
  trial <- function(backend, vendor) list(device = list(backend = backend, vendor = vendor))
  card <- trial("cuda", "NVIDIA")
  expect_false(is_independent(card, trial("opencl", "NVIDIA Corporation")))
  expect_true(is_independent(card, trial("opencl", "Intel(R) Corporation")))
  expect_true(is_independent(trial("opencl", "GenuineIntel"), trial("host", "GenuineIntel")))
})

test_that("CUDA C++ gets the experiments that need no model", {
  skip_on_cran()
  for (device in test_devices(backends = c("cuda", "host"))) {
    k <- gpu_kernel(device = device, "
      __global__ void f(double* output, const unsigned int count, const double* x, int naive) {
        const unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
        output[i] = naive ? log(1.0 + x[i]) : log1p(x[i]);
      }")
    expect_identical(causes(gpu_verify(k, function(x, naive) log(1 + x), 1e-20, 0)), "reference")
    expect_identical(causes(gpu_verify(k, function(x, naive) log1p(x), 1e-310, 1)), cuda_blame())
  }
})
