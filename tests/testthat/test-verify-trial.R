# One kernel holds a whole suite, chosen by a scalar, so that each device builds it once.
suite_kernel <- function(bodies, type, device) {
  cases <- sprintf("if (variant == %d) { %s }", seq_along(bodies), bodies)
  text <- sub(
    ") {", ", const int variant) {", density_text(paste(cases, collapse = "\n"), type), fixed = TRUE
  )
  if (type == "double") text <- gsub("([0-9])f\\b", "\\1", text)
  gpu_kernel(text, device = device)
}

# The names of the members of a suite that pass against the reference, on made inputs.
passing <- function(bodies, type, device, reference = dnorm) {
  k <- suite_kernel(bodies, type, device)
  passes <- function(variant) {
    verdict <- function(...) {
      verdict_of(k, function(x, mu, sigma, variant) reference(x, mu, sigma), ..., variant = variant)
    }
    verdict(mu = 0, sigma = 1)$ok && verdict(mu = 1.25, sigma = 0.75)$ok
  }
  names(bodies)[vapply(seq_along(bodies), passes, NA)]
}

right <- "exp(-0.5f * z * z) * 0.39894228040143268f / sigma"
stores <- function(...) vapply(c(...), function(value) sprintf("output[i] = %s;", value), "")

wrong_densities <- c(
  stores(
    "fifth digit of pi" = "exp(-0.5f * z * z) / (sigma * sqrt(2.0f * 3.1415f))",
    "pi to five digits" = "exp(-0.5f * z * z) / (sigma * sqrt(2.0f * 3.1416f))",
    "fifth digit of the factor" = "exp(-0.5f * z * z) * 0.39895228f / sigma",
    "fifth digit of the half" = "exp(-0.50001f * z * z) * 0.39894228040143268f / sigma",
    "no sigma" = "exp(-0.5f * z * z) * 0.39894228040143268f",
    "sign of mu" =
      "exp(-0.5f * (x + mu) * (x + mu) / (sigma * sigma)) * 0.39894228040143268f / sigma",
    "tail cut off" = paste("fabs(z) > 12.0f ? 0.0f :", right),
    "tail clamped" = "exp(z * z > 160.0f ? -80.0f : -0.5f * z * z) * 0.39894228040143268f / sigma",
    "narrow gap" = paste("(z > 3.0f && z < 3.02f ? 1.001f : 1.0f) *", right),
    "NaN lost" = paste("isnan(x) ? 0.0f :", right),
    "NaN at infinity" = paste("(x - x) +", right),
    "wrong at -0" = paste("x == 0.0f && 1.0f / x < 0.0f ? 0.0f :", right),
    "wrong at subnormals" = paste("x != 0.0f && fabs(x) < 1e-40f ? 0.0f :", right),
    "wrong for one element" = paste("count == 1 ? 0.0f :", right)
  ),
  "last unwritten" = sprintf("if (i + 1 < count) output[i] = %s;", right),
  "NaN unwritten" = sprintf("if (!isnan(x)) output[i] = %s;", right),
  "zero unwritten" = sprintf("if (!(fabs(z) > 50.0f)) output[i] = %s;", right),
  "last unwritten if even" = sprintf(
    "if (i + 1 < count || count %% 2 == 1) output[i] = %s;", right
  ),
  "overrun" = sprintf("output[i] = %s; if (i == 0) output[count] = 0.0f;", right),
  "adds to the output" = sprintf("output[i] += %s;", right)
)

right_densities <- c(
  stores(
    "product" = right,
    "quotient" = "exp(-0.5f * z * z) / (sigma * sqrt(2.0f * 3.141592653589793f))",
    "through the logarithm" = "exp(-0.5f * z * z - log(sigma) - 0.91893853320467274f)",
    "base two" = "exp2(-0.72134752044448170f * z * z) * 0.39894228040143268f / sigma",
    "powers" =
      "pow(2.718281828459045f, -pow(z, 2.0f) / 2.0f) *
       rsqrt(6.283185307179586f * sigma * sigma)",
    "fused" = "exp(fma(-0.5f * z, z, -0.91893853320467274f)) / sigma",
    "variance" =
      "exp(-(x - mu) * (x - mu) / (2.0f * sigma * sigma)) /
       sqrt(6.283185307179586f * sigma * sigma)",
    "square" = "pow(exp(-0.25f * z * z), 2.0f) * 0.39894228040143268f / sigma"
  ),
  "guarded" = sprintf("if (i < count) output[i] = %s;", right)
)

test_that("each subtly wrong kernel is caught, and each right one passes, on every device", {
  skip_on_cran()
  for (type in c("float", "double")) {
    for (device in sound_devices(format_of(type))) {
      passed <- passing(c(right_densities, wrong_densities), type, device)
      expect_identical(passed, names(right_densities), label = paste(device, type))
    }
  }
})

test_that("tails are told apart: honest ones pass, and those that cancel do not", {
  skip_on_cran()
  normal <- stores(
    "erfc" = "0.5f * erfc(-z * 0.70710678118654752f)",
    "erf" = "0.5f + 0.5f * erf(z * 0.70710678118654752f)"
  )
  logistic <- stores(
    "reciprocal" = "1.0f / (1.0f + exp(-z))", "quotient" = "exp(z) / (1.0f + exp(z))",
    "tanh" = "0.5f + 0.5f * tanh(0.5f * z)"
  )
  for (device in sound_devices()) {
    expect_identical(passing(c(normal, logistic), "float", device, pnorm), "erfc", label = device)
    expect_identical(
      passing(c(normal, logistic), "float", device, plogis), "reciprocal", label = device
    )
  }
})

test_that("a float constant in a double kernel is caught", {
  text <- density_text("output[i] = exp(-0.5 * z * z) * 0.39894228f / sigma;", "double")
  expect_false(verdict_of(gpu_kernel(text, literals = "allow", device = one_device()), dnorm)$ok)
})

test_that("error is counted in ULP of the format, subnormals included", {
  ulp <- function(result, expected, format) measure_error(result, expected, format, c(ulp = 0))$ulp
  expect_identical(
    ulp(c(1 + 2^-22, 3 * 2^-149, 2^100), c(1, 0, 2^100 + 2^77), "single"), c(2, 3, 1)
  )
  expect_identical(ulp(c(1 + 2^-50, 5 * 2^-1074), c(1, 2^-1074), "double"), c(4, 4))
  expect_identical(
    ulp(c(Inf, 0, -0, 13421773 / 2^27), c(1e39, 1e-50, 0, 0.1), "single"), numeric(4)
  )
  special <- c(NA, NaN, Inf, -Inf, 1)
  errors <- outer(special, special, ulp, "double")
  expect_identical(errors, ifelse(diag(5) == 1, 0, Inf))
})

test_that("the condition is estimated from the reference", {
  x <- c(0.5, 3, 10, 7.3)
  points <- as.data.frame(gpu_verify(example_kernel(one_device()), dnorm, x, 0, 1, tolerance = 8))
  expect_equal(points$condition, x^2 + abs(x^2 - 1), tolerance = 1e-4)
  expect_equal(points$error, points$ulp / (1 + points$condition))
})

test_that("a jump excuses a rounded input, but not an exact one", {
  k <- gpu_kernel(kernel_text("output[i] = floor(10.0f * x);"), device = one_device())
  expect_true(verdict_of(k, function(x) floor(10 * x), c(0.7, 0.9, 0.25))$ok)
  expect_false(verdict_of(k, function(x) ceiling(10 * x) - 1, c(0.25, 0.5))$ok)
  # The density of a count is 0 on both sides of it.
  expect_false(verdict_of(k, function(x) ifelse(x == round(x), 10 * x + 1, 0), 1:3)$ok)
})

test_that("whole-number outputs must be equal", {
  k <- gpu_kernel(kernel_text("output[i] = x / 2;", "int"), device = one_device())
  expect_true(verdict_of(k, function(x) trunc(x / 2))$ok)
  expect_false(verdict_of(k, function(x) x %/% 2)$ok)
  expect_false(verdict_of(k, function(x) x / 2 + 1, 2e9)$ok)
  # 85 is one of the poisons.
  expect_true(verdict_of(k, function(x) x / 2, c(170, 84, NA))$ok)
})

test_that("NA is not NaN", {
  k <- gpu_kernel(kernel_text("output[i] = x;"), device = one_device())
  expect_true(verdict_of(k, identity, c(1, NA, NaN))$ok)
  r <- gpu_verify(k, function(x) replace(x, is.na(x), NaN), c(1, NA, NaN))
  expect_identical(as.data.frame(r)$status, c("ok", "mismatch", "ok"))
  expect_true("missing" %in% causes(r))
})

test_that("a kernel may read a table, or have no vector at all", {
  device <- one_device()
  lookup <- gpu_kernel(device = device, kernel_text("output[i] = input[count - 1 - i];"))
  expect_true(verdict_of(lookup, rev)$ok)
  ramp <- gpu_kernel(device = device, "
    __kernel void ramp(__global float* output, const unsigned int count, const float step) {
      output[get_global_id(0)] = step * (float)get_global_id(0);
    }")
  r <- gpu_verify(ramp, function(step) step * 0:9, step = 0.1, .n = 10)
  expect_true(r$ok)
  expect_match(printed(r), "step = 0.1, .n = 10", fixed = TRUE)
  expect_error(gpu_verify(ramp, identity, 1), "`.n`", class = "strictgpu_error_argument")
})

test_that("CUDA C++ is verified, and its overruns are seen", {
  for (device in test_devices(backends = c("cuda", "host"))) {
    path <- system.file("examples", "dnorm.cu", package = "strictgpu")
    expect_true(gpu_verify(gpu_kernel(file = path, device = device), dnorm)$ok)
    k <- gpu_kernel(device = device, "
      __global__ void shift(float* output, const unsigned int count, const float* x) {
        const unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
        output[i + 1] = x[i];
      }")
    expect_setequal(causes(gpu_verify(k, identity, 1:5)), c("overrun", "unwritten", cuda_blame()))
  }
})
