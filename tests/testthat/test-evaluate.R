test_that("a distribution keeps NA apart from NaN, and warns once, on every device", {
  skip_on_cran()
  x <- c(a = 0.5, b = NA, c = NaN, d = 1, e = 2, f = NaN)
  sd <- c(1, 1, 1, -1, -2, NA)
  for_each_place(function(device, precision) {
    run <- function(...) gpu_dnorm(..., precision = precision, device = device)
    expect_identical(capture_warnings(actual <- run(x, 0, sd)), "NaNs produced")
    expect_same(actual, suppressWarnings(dnorm(x, 0, sd)), 2, precision, device)
    expect_no_warning(run(x, 0, abs(sd)))
  })
})

test_that("lengths, types and attributes are as in stats", {
  local_gpu_device(last_device())
  series <- ts(c(1, 2, 3), start = 2000)
  expect_equal(gpu_dnorm(series), dnorm(series))
  expect_same(gpu_dnorm(c(1L, NA), TRUE), dnorm(c(1L, NA), TRUE), 2)
  expect_same(gpu_dnorm(1, NA), NA_real_)
  expect_identical(gpu_dnorm(1:3, numeric()), numeric())
  skip_on_cran()
  expect_same(
    gpu_dnorm(c(a = 1, b = 2), matrix(1:9, 3L)), dnorm(c(a = 1, b = 2), matrix(1:9, 3L)), 4
  )
  expect_same(gpu_dnorm(1:2, c(a = 1, b = 2)), dnorm(1:2, c(a = 1, b = 2)), 2)
})

test_that("bad arguments are named", {
  local_gpu_device(last_device())
  for (bad in list("1", NULL, list(1), factor(1), 1i, Sys.Date(), sum)) {
    expect_error(gpu_dnorm(1, bad), "`mean`", class = "strictgpu_error_argument")
  }
  expect_error(gpu_pnorm(1, log.p = NA), "`log.p`", class = "strictgpu_error_argument")
  for (bad in list(-1, NA, Inf, "a", NULL)) {
    expect_error(gpu_rnorm(bad), "`n`", class = "strictgpu_error_argument")
  }
})

test_that("a count that is no integer gets stats' warning", {
  skip_on_cran()
  local_gpu_device(last_device())
  expect_warning(gpu_dpois(c(1, 2.5), 1), "non-integer x = 2.500000", class = "strictgpu_warning")
  expect_no_warning(gpu_dpois(c(1, Inf, NA, -1), 1))
})

test_that("a warning does not depend on where the data is, or on a kernel's name", {
  skip_on_cran()
  local_gpu_device(last_device())
  draw <- gpu_kernel(function(sd) rnorm(1, 0, sd))
  v <- gpu_vector(c(1, -1))
  expect_identical(capture_warnings(gpu_rnorm(2, 0, -1)), "NAs produced")
  expect_identical(capture_warnings(as.numeric(gpu_rnorm(2, 0, v))), "NAs produced")
  expect_identical(capture_warnings(sum(draw(v))), "NAs produced")
  expect_identical(capture_warnings(sum(draw(v) + sqrt(v))), c("NAs produced", "NaNs produced"))
  named <- function(name, fn) capture_warnings(gpu_kernel(fn, name = name)(c(0.25, -1.5)))
  expect_identical(named("rnorm", function(x) sqrt(x)), "NaNs produced")
  expect_identical(named("dpois", function(x) dpois(2.5, abs(x))), "non-integer x")
})

test_that("random numbers have stats' lengths and types, and can stay on the device", {
  skip_on_cran()
  local_gpu_device(last_device())
  expect_length(gpu_rnorm(c(5, 5, 5)), 3L)
  expect_length(gpu_rnorm(2.9), 2L)
  expect_identical(gpu_rpois(0, 1), integer())
  expect_warning(counts <- gpu_rpois(2, c(0, -1, 5)), "NAs produced")
  expect_identical(counts, c(0L, NA))
  expect_type(gpu_rpois(2, c(1e10, 1)), "double")
  expected <- withr::with_seed(1, gpu_rnorm(1000, 2))
  v <- withr::with_seed(1, gpu_rnorm(1000, 2, resident = TRUE))
  expect_equal(sum(v), sum(expected), tolerance = 1e-15)
  expect_identical(as.numeric(v), expected)
  expect_identical(as.numeric(withr::with_seed(1, gpu_rnorm(1000, gpu_vector(2)))), expected)
})

test_that("the loops written for GPUs reach every element, at awkward lengths", {
  compute <- function(device) {
    lapply(c(1, 31, 33, 64, 257, 70001), function(n) {
      x <- seq_len(n) / n
      set.seed(1)
      list(
        tiled = strictgpu::gpu_dnorm(x, rev(x), device = device),
        prefetching = strictgpu::gpu_dgamma(x, 1 + rev(x), device = device),
        paired = strictgpu::gpu_rnorm(n, x, device = device)
      )
    })
  }
  environment(compute) <- globalenv()
  expected <- withr::with_preserve_seed(compute(test_devices("double")[[1L]]))
  expect_equal(with_standin("sound", compute, list("opencl:0")), expected, tolerance = 1e-15)
})

test_that("a long call warns of one bad element anywhere, and the next call does not", {
  x <- rep(1, 3e6)
  for (device in test_devices("single")) {
    density <- function(sd) gpu_dnorm(x, 0, sd, precision = "single", device = device)
    for (at in c(1, 1.4e6, 3e6)) {
      expect_warning(density(replace(x, at, -1)), class = "strictgpu_warning_nan")
      expect_no_warning(density(x))
    }
  }
})

test_that("`resident` is checked when a parameter is a gpu_vector too", {
  skip_on_cran()
  v <- gpu_vector(1, device = last_device())
  expect_error(gpu_rnorm(2, v, resident = "yes"), "resident", class = "strictgpu_error_argument")
})
