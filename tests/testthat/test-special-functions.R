test_that("the special functions have their true values on every device", {
  skip_on_cran()
  all <- read_truth(truth_file("likelihood-functions.csv"))
  calls <- c(
    lbeta = "sg_lbeta(x[i], a[i])", beta = "sg_beta_function(x[i], a[i], 0)",
    choose = "sg_binomial(x[i], a[i], 0)", lchoose = "sg_lchoose(x[i], a[i])",
    besselI = "sg_besselI(x[i], a[i], 0)", besselI_scaled = "sg_besselI(x[i], a[i], 1)",
    besselK = "sg_besselK(x[i], a[i], 0)", besselK_scaled = "sg_besselK(x[i], a[i], 1)",
    log1pexp = "sg_log1pexp(x[i])", log1mexp = "sg_log1mexp(-x[i])",
    logspace_add = "sg_logspace_add(x[i], a[i])"
  )
  code <- c(
    "__kernel void f(__global real* output, const unsigned int count, __global const real* x,",
    "                __global const real* a, __global const int* which) {",
    "  const size_t i = get_global_id(0);",
    sprintf("if (which[i] == %d) output[i] = %s;", seq_along(calls), calls), "}"
  )
  for_each_place(function(device, precision) {
    rows <- all[precision == "double" | abs(log10(abs(all$truth))) < 37, ]
    kernel <- shared_kernel(code, precision, device)
    value <- kernel(rows$x, rows$a, match(rows$fn, names(calls)))
    scaled <- truth_ulps(value, rows$truth, precision) / (1 + rows$cond)
    wrong <- paste(rows$fn, rows$x, rows$a, scaled)[scaled > scaled_error_bound]
    expect_identical(wrong, character(), info = paste(device, precision))
  })
})

test_that("the R functions have base R's values, edges and names", {
  skip_on_cran()
  local_gpu_device(last_device())
  grid <- expand.grid(x = c(-3, -0.5, 0, 1, 2.5, 50, NaN, NA), y = c(-1, 0, 1, 3, 25))
  for (name in c("beta", "lbeta", "choose", "lchoose", "besselI", "besselK")) {
    quietly <- function(name) suppressWarnings(do.call(name, list(grid$x, grid$y)))
    expect_equal(quietly(paste0("gpu_", name)), quietly(name), tolerance = 1e-13, info = name)
  }
  expect_identical(gpu_choose(c(n = 50), 25), c(n = 126410606437752))
  expect_equal(gpu_besselI(1e12, 0, TRUE), 1 / sqrt(2e12 * pi), tolerance = 1e-12)
  expect_identical(logspace_add(c(-Inf, -Inf, Inf), c(-Inf, 2, Inf)), c(-Inf, 2, Inf))
  expect_warning(
    expect_identical(log1mexp(c(0, -1)), c(-Inf, NaN)), class = "strictgpu_warning_nan"
  )
  expect_s3_class(log1pexp(gpu_vector(1:3)), "gpu_vector")
  expect_equal(gpu_trigamma(1:2) + gpu_digamma(1:2), trigamma(1:2) + digamma(1:2))
  expect_error(gpu_lbeta("a", 1), "`a`", class = "strictgpu_error_argument")
  expect_error(gpu_besselK(1), "`nu` is missing", class = "strictgpu_error_argument")
})

test_that("Bessel functions and binomial coefficients have derivatives by their first argument", {
  skip_on_cran()
  skip_if_not_installed("numDeriv")
  local_gpu_device(last_device())
  f <- function(x, k) {
    if (k <= 2) {
      besselI(x, 1.5, k == 2)
    } else {
      if (k <= 4) besselK(x, 0.3, k == 4) else if (k == 5) choose(x, 4) else lchoose(-x, 3)
    }
  }
  got <- cbind(gpu_deriv(f, "x")(2.4, 1:6), gpu_deriv(f, c("x", "x"))(2.4, 1:6))
  for (k in 1:6) {
    wanted <- numDeriv::genD(function(x) f(x, k), 2.4, method.args = list(d = 0.01))$D
    expect_equal(got[k, ], drop(wanted), tolerance = 1e-7, info = k)
  }
  expect_error(gpu_deriv(function(x, nu) besselI(x, nu), "nu")(1, 1), "by `nu`")
})

test_that("choose() has its true value for an n that is nearly whole", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  n <- c(-1e-8, 1e-8, 0.3 - 0.1 * 3, 1e7 + 0.5)
  expect_relative(gpu_choose(n, 3), n * (n - 1) * (n - 2) / 6, 1e-14)
  expect_relative(gpu_lchoose(n, 2), log(abs(n * (n - 1) / 2)), 1e-15)
  expect_identical(gpu_choose(0.1 * 3 * 10, c(2, 5)), c(3, 0))
})

test_that("Bessel functions hold down to x = 0, and so do their derivatives", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  x <- c(1, 3) * 2^-1074
  expect_relative(gpu_besselK(x, 0), log(2) + digamma(1) - log(x), 1e-15)
  expect_relative(gpu_besselI(2^-819, -1.25), 2^1023 / gamma(-0.25) * 4, 2e-15)
  f <- function(x, nu) besselI(x, nu)
  nu <- c(0, 1, -1, 2, 3)
  expect_equal(gpu_deriv(f, "x")(0, nu), c(0, 0.5, 0.5, 0, 0), tolerance = 1e-15)
  expect_equal(gpu_deriv(f, c("x", "x"))(0, nu), c(0.5, 0, 0, 0.25, 0), tolerance = 1e-15)
  expect_relative(gpu_deriv(f, "x")(1e-200, 2), 0.25e-200, 1e-14)
})
