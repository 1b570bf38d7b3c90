# R's own sum of a long vector is off by several ULP. Two levels of it are not.
accurate_sum <- function(x) sum(colSums(matrix(x, 1000L)))

expect_reductions <- function(x, precision, device, functions) {
  v <- gpu_vector(x, precision, device)
  for (name in functions) {
    for (na.rm in c(FALSE, TRUE)) {
      run <- function(x) suppressWarnings(get(name)(x, na.rm = na.rm))
      info <- paste(device, precision, name, na.rm, deparse1(utils::head(x)))
      expect_same(run(v), run(x), if (name == "mean") 1 else 0, info = info)
      expect_identical(typeof(run(v)), typeof(run(x)), info = info)
    }
  }
}

test_that("reductions give R's values and types on every device", {
  skip_on_cran()
  withr::local_seed(1)
  long <- round(rnorm(100003) * 64) / 16
  reals <- list(
    long, c(long, NA), 2.5, numeric(), c(1, NaN), c(NA, NA_real_), c(Inf, 1), c(-Inf, Inf, 1),
    c(2^40, 1, -2^40)
  )
  most <- .Machine$integer.max
  integers <- list(c(16777217L, -3L, NA), rep(most, 70000L), c(-most, 5L), integer())
  logicals <- list(c(TRUE, NA), c(FALSE, NA), c(TRUE, FALSE), NA, logical(), long > -100)
  for_each_place(function(device, precision) {
    for (x in c(reals, integers)) {
      expect_reductions(x, precision, device, c("sum", "mean", "min", "max", "range"))
    }
    for (x in logicals) expect_reductions(x, precision, device, c("sum", "any", "all"))
  })
})

test_that("the kernel for GPUs gives the same on any OpenCL device", {
  skip_on_cran()
  withr::local_options(strictgpu.reduction_groups = 3)
  withr::local_seed(1)
  for (device in test_devices("single", "opencl")) {
    for (n in c(1, 255, 4097, 300001)) {
      x <- round(rnorm(n) * 64) / 16
      expect_reductions(x, "single", device, "sum")
      expect_reductions(c(NA, as.integer(x * 1e8 / 16)), "single", device, c("sum", "range"))
    }
  }
})

test_that("sums are within 2 ULP, with the same bits on every run and any number of threads", {
  skip_on_cran()
  withr::local_seed(1)
  x <- rounded_to(runif(3e6), "single") * rep_len(c(1, 2^-20, 2^10), 3e6)
  for_each_place(function(device, precision) {
    v <- gpu_vector(x, precision, device)
    expect_same(sum(v), accurate_sum(x), 1, precision, device)
    expect_identical(withr::with_options(list(strictgpu.threads = 1), sum(v)), sum(v))
    tenths <- rounded_to(0.1, precision)
    expect_same(sum(gpu_vector(rep(tenths, 2^22), precision, device)), tenths * 2^22, 1, precision)
  })
})

test_that("a log-likelihood fuses, stores nothing, compiles once and leaks nothing", {
  skip_on_cran()
  withr::local_seed(1)
  x <- rounded_to(rnorm(2e5, 1, 2), "single")
  for_each_place(function(device, precision) {
    v <- gpu_vector(x, precision, device)
    forget_generated()
    before <- gpu_memory(device, trim = TRUE)
    for (sigma in c(1, 2, 2.5)) {
      expected <- accurate_sum(dnorm(x, 0.5, sigma, log = TRUE))
      expect_same(sum(gpu_dnorm(v, 0.5, sigma, log = TRUE)), expected, 2, precision)
    }
    after <- gpu_memory(device)
    expect_length(generated, 1L)
    expect_identical(after$in_use, before$in_use)
    expect_lt(after$pooled, 2e5)
    expect_warning(expect_same(sum(gpu_dnorm(v, 0, -1, log = TRUE)), NaN), "NaNs produced")
  })
})

test_that("several arguments, finite ranges and sums that overflow midway are as in R", {
  skip_on_cran()
  local_gpu_device(last_device())
  x <- c(3, -Inf, NA, 1)
  v <- gpu_vector(x)
  expect_identical(max(v, 7, gpu_vector(numeric()), na.rm = TRUE), 7)
  expect_identical(range(v, finite = TRUE), c(1, 3))
  expect_identical(sum(gpu_vector(c(1, 2)), 4), 7)
  expect_identical(prod(gpu_vector(c(2, 3))), 6)
  expect_true(anyNA(v))
  expect_warning(min(gpu_vector(numeric())))
  expect_identical(sum(gpu_vector(c(1e308, 1e308, -1e308))), 1e308)
  expect_identical(mean(gpu_vector(c(1e308, 1e308))), 1e308)
  expect_identical(sum(gpu_vector(c(1e308, 1e308))), Inf)
  expect_identical(mean(gpu_vector(c(1, 2, 6, 100)), trim = 0.25), 4)
  expect_error(sum(v, na.rm = NA), class = "strictgpu_error_argument")
})

test_that("the variance and the log-sum-exp lose nothing to a large offset", {
  skip_on_cran()
  withr::local_seed(1)
  for (precision in c("double", "single")) {
    put <- function(x) gpu_vector(x, precision, last_device(precision))
    steps <- sample(0:3, 1001L, TRUE)
    expect_same(gpu_var(put(steps + 1 / machine_epsilon(precision))), var(steps), 4, precision)
    expect_same(gpu_sd(put(c(1, NA, 3)), na.rm = TRUE), sqrt(2))
    for (x in list(1, c(1, NA), c(1, NaN), c(1, Inf))) expect_same(gpu_var(put(x)), var(x))
    expect_same(gpu_logsumexp(put(steps + 5000)), 5000 + log(sum(exp(steps))), 2, precision)
    expect_same(gpu_logsumexp(put(c(0, -50))), exp(-50), 2, precision)
    expect_same(gpu_logsumexp(put(c(-Inf, -Inf))), -Inf)
    expect_same(gpu_logsumexp(put(numeric())), -Inf)
    expect_same(gpu_logsumexp(put(c(Inf, NA))), NA_real_)
    expect_same(gpu_logsumexp(put(c(2, NA)), na.rm = TRUE), 2)
  }
})

test_that("the variance of a matrix is that of its columns, as in stats", {
  m <- as.matrix(datasets::airquality[1:3])
  v <- gpu_vector(m, device = last_device())
  expect_identical(gpu_var(v), var(m))
  expect_identical(gpu_var(v, na.rm = TRUE), var(m, na.rm = TRUE))
  expect_equal(gpu_sd(v, na.rm = TRUE), sd(m, na.rm = TRUE))
})

test_that("lengths that do not recycle evenly get R's warning", {
  local_gpu_device(last_device())
  f <- function(x, y, b) (x + y) * b
  x <- as.double(1:228)
  y <- as.double(1:227)
  expected <- suppressWarnings(f(x, y, 2))
  k <- gpu_kernel(f)
  expect_warning(expect_same(k(x, y, 2), expected), "not a multiple")
  expect_warning(expect_same(k(gpu_vector(x), y, 2), expected), "not a multiple")
  loglik <- function(y) gpu_loglik(f, gpu_vector(x), y, parameters = list(b = rep(2, 5L)))
  expect_warning(expect_same(loglik(y), rep(sum(expected), 5L)), "not a multiple")
  expect_silent(loglik(y[1:114]))
  expect_silent(k(x, y[1:114], 2))
})

test_that("many parameter sets are summed in one launch", {
  skip_on_cran()
  withr::local_seed(1)
  x <- rounded_to(rnorm(5003), "single")
  grid <- expand.grid(mu = c(-0.5, 0, 0.25), sigma = c(1, 2, NA))
  f <- function(x, mu, sigma, weight = 1) weight * dnorm(x, mu, sigma, log = TRUE)
  expected <- mapply(function(mu, sigma) sum(f(x, mu, sigma, 2)), grid$mu, grid$sigma)
  for_each_place(function(device, precision) {
    v <- gpu_vector(x, precision, device)
    expect_same(gpu_loglik(f, v, weight = 2, parameters = grid), expected, 2, precision, device)
  })
  v <- gpu_vector(x[1:3], device = last_device())
  many <- cbind(mu = seq(0, 1, length.out = 70000L), sigma = 1)
  expect_equal(gpu_loglik(f, v, parameters = many), colSums(outer(x[1:3], many[, 1L], f, 1)))
  expect_identical(gpu_loglik(f, v, parameters = grid[0L, ]), numeric())
  expect_error(
    gpu_loglik(f, x, parameters = grid), "gpu_vector", class = "strictgpu_error_argument"
  )
  expect_error(gpu_loglik(f, v, parameters = list(m = 1, sigma = 1)), "full name")
  expect_error(gpu_loglik(f, v, parameters = list(mu = 1, sigma = 1:2)), "one length")
  expect_error(gpu_loglik(f, v, parameters = list(nu = 1)), class = "strictgpu_error_argument")
})

test_that("a set whose partial sums overflow gets R's sum, and the other sets keep theirs", {
  skip_on_cran()
  f <- function(x, size) x * size
  for_each_place(function(device, precision) {
    sizes <- if (precision == "double") 2^c(1023, -1020, 0) else 2^c(127, -124, 0)
    sums <- function(x) {
      gpu_loglik(f, gpu_vector(x, precision, device), parameters = list(size = sizes))
    }
    expect_identical(sums(c(rep(1, 5000L), rep(-1, 4999L))), sizes, info = device)
    expect_identical(sums(rep(-1, 8L)), -8 * sizes, info = device)
  })
})

test_that("fits to real data agree with MASS::fitdistr()", {
  skip_on_cran()
  skip_if_not_installed("MASS")
  local_gpu_device(last_device())
  expect_fit <- function(x, name, density) {
    reference <- suppressWarnings(MASS::fitdistr(x, name))
    v <- gpu_vector(x)
    deviance <- function(p) -sum(suppressWarnings(gpu_force(density(v, p))))
    fit <- optim(reference$estimate * 1.3, deviance, control = list(reltol = 1e-13, maxit = 2000))
    expect_lt(max(abs(fit$par - reference$estimate) / reference$sd), 0.05)
    expect_equal(-deviance(reference$estimate), reference$loglik, tolerance = 1e-12)
  }
  expect_fit(MASS::SP500, "normal", function(v, p) gpu_dnorm(v, p[[1]], p[[2]], log = TRUE))
  expect_fit(
    MASS::SP500, "t", function(v, p) gpu_dt((v - p[[1]]) / p[[2]], p[[3]], log = TRUE) - log(p[[2]])
  )
  expect_fit(datasets::precip, "gamma", function(v, p) gpu_dgamma(v, p[[1]], p[[2]], log = TRUE))
  expect_fit(MASS::quine$Days, "negative binomial", function(v, p) {
    gpu_dnbinom(v, p[[1]], mu = p[[2]], log = TRUE)
  })
})
