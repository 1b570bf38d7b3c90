test_that("the example kernel matches dnorm on real data on every device", {
  skip_if_not_installed("MASS")
  for (device in test_devices()) {
    k <- example_kernel(device)
    r <- gpu_verify(k, dnorm, input = MASS::SP500, mu = 0, sigma = 1)
    expect_true(r$ok, label = device)
    points <- as.data.frame(r)
    expect_identical(unique(points$device), device)
    expect_identical(points$result, as.vector(k(MASS::SP500, 0, 1)))
  }
})

test_that("the reference gets the inputs by position, rounded to the declared types", {
  seen <- list()
  reference <- function(a, b, c) {
    seen[[length(seen) + 1L]] <<- list(a, b, c)
    dnorm(a, b, c)
  }
  k <- example_kernel(one_device())
  expect_true(gpu_verify(k, reference, sigma = 0.1, c(0.1, NA), mu = 0)$ok)
  expect_identical(seen[[1L]], list(c(13421773 / 2^27, NA), 0, 13421773 / 2^27))
})

test_that("an argument keeps its place when an optional one before it is left out", {
  device <- one_device()
  k <- gpu_kernel(function(x, mu = 0, sigma = 1) dnorm(x, mu, sigma), device = device)
  references <- c(
    dnorm, function(x, m = 0, s = 1) dnorm(x, m, s), function(x, s) dnorm(x, 0, s),
    function(x, sigma, log = FALSE) dnorm(x, 0, sigma, log)
  )
  for (reference in references) expect_true(gpu_verify(k, reference, 1:3 / 2, sigma = 2)$ok)
  # Between `df` and `log` lies `ncp`.
  for (reference in c(function(...) dt(...), function(x, n, l) dt(x, n, log = l))) {
    expect_true(gpu_verify(gpu_dt, reference, 1:3, 4, log = TRUE, device = device)$ok)
  }
})

test_that("logical inputs may follow a kernel that is its own reference", {
  k <- gpu_kernel(function(b) !b, device = one_device())
  expect_identical(as.data.frame(gpu_verify(k, c(TRUE, FALSE)))$result, c(0, 1))
})

test_that("parameters that abbreviate `kernel` or `reference` reach the kernel", {
  f <- gpu_kernel(function(r, k) r / k, device = one_device())
  forward <- function(...) gpu_verify(...)
  for (verify in c(gpu_verify, forward)) {
    expect_identical(as.data.frame(verify(f, r = c(2, 6), k = 4))$result, c(0.5, 1.5))
    expect_true(verify(f, function(a, b) a / b, k = 4, r = c(2, 6))$ok)
    expect_true(verify(k = 4, reference = `/`, kernel = f, c(2, 6))$ok)
  }
})

test_that("a verification is reproducible and leaves the generator alone", {
  k <- example_kernel(one_device())
  noisy <- function(x, mu, sigma) dnorm(x, mu, sigma) + 0 * runif(1)
  withr::local_seed(1)
  before <- .Random.seed
  first <- as.data.frame(gpu_verify(k, noisy, .n = 300))
  expect_identical(.Random.seed, before)
  rm(".Random.seed", envir = globalenv())
  expect_identical(as.data.frame(gpu_verify(k, noisy, .n = 300)), first)
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("a million points cost at most ten evaluations of the reference, pass or fail", {
  skip_on_cran()
  withr::local_options(cli.progress_show_after = Inf)
  k <- example_kernel(one_device())
  for (factor in c(1, 1.001)) {
    points <- 0
    counting <- function(x, mu, sigma) {
      points <<- points + length(x)
      dnorm(x, mu, sigma) * factor
    }
    r <- gpu_verify(k, counting, mu = 0.5, sigma = 2, .n = 1e6, subnormals = FALSE)
    expect_identical(r$ok, factor == 1)
    expect_identical(summary(r)$points, 1000000L)
    expect_lte(points, 1e7)
  }
})

test_that("in a large case the condition is estimated only where it is needed", {
  skip_on_cran()
  device <- one_device()
  x <- seq(-3, 3, length.out = 3e5)
  points <- as.data.frame(gpu_verify(example_kernel(device), dnorm, x, 0, 1))
  expect_identical(is.na(points$condition), points$ulp <= 1)
  # No part of this reference's inputs can stand for the whole.
  k <- gpu_kernel(
    kernel_text("const float y = input[count - 1 - i]; output[i] = exp(-y * y);"), device = device
  )
  expect_true(verdict_of(k, function(x) exp(-rev(x)^2), c(x / 30, 5:900 / 100))$ok)
})

test_that("many arguments stay within that budget, and count towards the condition", {
  f <- function(a, b, c, d, e, f, g, h, j) exp(a + b + c + d + e + f + g + h + j)
  calls <- 0
  counting <- function(...) {
    calls <<- calls + 1
    f(...)
  }
  k <- gpu_kernel(f, precision = "single", device = one_device())
  r <- do.call(gpu_verify, c(list(k, counting), rep(list(gpu_range(1, 9)), 9)))
  expect_true(r$ok)
  expect_gt(summary(r)$worst_ulp, 30)
  expect_lte(calls, 10)
})

test_that("a long run shows progress", {
  withr::local_options(
    rlang_interactive = TRUE, cli.progress_show_after = 0, cli.progress_handlers_only = "logger"
  )
  k <- example_kernel(one_device())
  expect_output(gpu_verify(k, dnorm, 1:3, 0, 1), "created.*terminated")
})

test_that("each kind of tolerance is applied as it stands", {
  k <- gpu_kernel(kernel_text("output[i] = x;"), device = one_device())
  passes <- function(tolerance) verdict_of(k, function(x) x + 2^-13, 1024, tolerance = tolerance)$ok
  expect_false(passes(c(ulp = 0)))
  expect_true(passes(c(ulp = 1)))
  expect_false(passes(c(relative = 1e-7)))
  expect_true(passes(c(relative = 2e-7)))
  expect_false(passes(c(absolute = 1e-4)))
  expect_true(passes(list(ulp = 0, absolute = 2e-4)))
  expect_false(passes(0.4))
  expect_true(passes(0.6))
  expect_false(verdict_of(k, function(x) x * c(1, Inf), 1:2, tolerance = c(absolute = 1e300))$ok)
})

test_that("a bad reference is an error, never a pass", {
  k <- example_kernel(one_device())
  refused <- function(reference, message, input = 1:3) {
    expect_error(
      gpu_verify(k, reference, input, 0, 1), message, class = "strictgpu_error_reference"
    )
  }
  refused(function(...) stop("no {luck}"), "no \\{luck\\}")
  refused(function(x) x, "failed")
  refused(function(...) 0.24, "length 1 for 3 points")
  refused(function(...) 1:6, "length 6 for 3 points")
  refused(function(...) letters[1:3], "must give numbers")
  refused(function(...) NULL, "must give numbers")
  refused(dnorm, "nothing to compare", numeric())
  refused(dnorm, "nothing to compare", c(NA, NaN))
  expect_false(gpu_verify(k, function(x, ...) x * NaN, 1:3, 0, 1)$ok)
})

test_that("bad arguments are errors that name them", {
  k <- example_kernel(one_device())
  refused <- function(code, message) expect_error(code, message, class = "strictgpu_error_argument")
  refused(gpu_verify(), "`kernel` is missing")
  refused(gpu_verify(dnorm, dnorm), "`kernel` must be")
  refused(gpu_verify(k), "`reference` is missing")
  refused(gpu_verify(k, "dnorm"), "`reference` must be")
  refused(gpu_verify(k, dnorm, sd = 1), "no parameter `sd`")
  refused(gpu_verify(k, dnorm, 1, 2, 3, 4), "too many")
  refused(gpu_verify(k, dnorm, input = "1"), "`input` must be")
  refused(gpu_verify(k, dnorm, mu = 1:2), "`mu` must be one number")
  refused(gpu_verify(k, dnorm, precision = "double"), "written in single precision")
  refused(gpu_verify(k, dnorm, .n = -1), "`.n` must be")
  refused(gpu_verify(k, dnorm, subnormals = NA), "`subnormals` must be")
  for (bad in list(-1, NA, Inf, "1", c(1, 2), c(ulps = 1), numeric())) {
    refused(gpu_verify(k, dnorm, tolerance = bad), "`tolerance` must be")
  }
  expect_error(gpu_verify(k, dnorm, device = "opencl:99"), class = "strictgpu_error_device")
  expect_error(gpu_verify(gpu_rnorm), "Random", class = "strictgpu_error_unsupported")
})

test_that("a kernel made from an R function is its own reference", {
  density <- function(x, mu = 0, sigma = 1) {
    exp(-0.5 * ((x - mu) / sigma)^2) / (sigma * sqrt(2 * pi))
  }
  huber <- function(x, k = 1.345) if (abs(x) <= k) x^2 / 2 else k * (abs(x) - k / 2)
  device <- one_device()
  expect_true(gpu_verify(gpu_kernel(density, precision = "single", device = device))$ok)
  points <- as.data.frame(gpu_verify(gpu_kernel(huber, device = device), .n = 500))
  expect_true(all(points$ok))
  expect_identical(points$reference[is.na(points$x)], c(NA_real_, NA_real_))
})

test_that("with no device, stats is never compared with itself", {
  skip_on_cran()
  variables <- c(only_drivers(character()), STRICTGPU_CXX = "no-such-compiler")
  classes <- in_fresh_r(env = variables, function() {
    lapply(
      list(NULL, "all"), function(x) tryCatch(gpu_verify(gpu_dnorm, device = x), error = class)
    )
  })
  for (class in classes) expect_true("strictgpu_error_device" %in% class)
})

test_that("distributions find their own reference and inputs", {
  skip_on_cran()
  # All 51, in both precisions, are in scripts/verify-distributions.
  for (precision in c("double", "single")) {
    r <- gpu_verify(gpu_dgamma, precision = precision, device = one_device())
    expect_true(r$ok)
    expect_identical(r$reference, "stats::dgamma")
    points <- as.data.frame(r)
    expect_identical(nrow(unique(points[c("shape", "log")])), 8L)
  }
  points <- as.data.frame(gpu_verify(gpu_dgamma, 1:3, shape = 2, scale = 3, device = one_device()))
  expect_identical(points$reference, dgamma(1:3, 2, scale = 3))
})

test_that("a logarithm just short of overflow is finite", {
  for (device in sound_devices()) {
    r <- gpu_verify(gpu_dpois, 4.015e36, 0.25, log = TRUE, precision = "single", device = device)
    expect_true(r$ok, label = device)
    expect_lt(as.data.frame(r)$result, -3.39e38)
  }
})

test_that("a wrong result fails beside the greatest double, however many arguments move it", {
  skip_on_cran()
  wrong <- gpu_kernel(function(x, y) 1.5 * exp(x + y), device = test_devices("double")[[1L]])
  expect_false(gpu_verify(wrong, function(x, y) exp(x + y), 354, 354)$ok)
})
