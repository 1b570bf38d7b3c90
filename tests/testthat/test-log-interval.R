expect_relative <- function(actual, expected, tolerance = 1e-14) {
  expect_lt(max(abs(actual / expected - 1)), tolerance)
}

test_that("an interval keeps its digits where it is narrow, far out, or nearly everything", {
  skip_on_cran()
  for (device in test_devices("double")) {
    expect_relative(
      gpu_log_interval(c(40, 1, -9), c(Inf, 1 + 2^-40, 9), "norm", device = device),
      c(pnorm(-40, log.p = TRUE), dnorm(1 + 2^-41, log = TRUE) - 40 * log(2), -2 * pnorm(-9))
    )
    from <- c(10, 1e9, 5, 0.5)
    to <- c(12, 1e9 + 1e6, 1e8, 1e13)
    fail <- log1p(-1e-12)
    expect_relative(
      gpu_log_interval(from, to, "geom", 1e-12, device = device),
      (floor(from) + 1) * fail + log_complement((to - floor(from)) * fail)
    )
  }
  expect_relative(
    gpu_log_interval(1, 1 + 2^-20, "norm", precision = "single"),
    dnorm(1, log = TRUE) - 20 * log(2), 1e-6
  )
})

test_that("a tail that changes little over many orders of magnitude is integrated", {
  skip_on_cran()
  expected <- log(1e-100^0.001 * expm1(80 * log(10) * 0.001) / gamma(1.001))
  expect_relative(gpu_log_interval(1e-100, 1e-20, "gamma", 0.001, device = last_device()), expected)
})

test_that("other families and their parameters are matched as in stats", {
  skip_on_cran()
  local_gpu_device(last_device())
  cases <- list(
    t = list(c(-1, 0.2), c(3, 0.3), 4, ncp = 1), beta = list(c(0.1, 0.3), c(2, 0.31), 2, 3),
    cauchy = list(c(-9, 0), c(5, 0.1), scale = 2), nbinom = list(c(-1, 30), c(3, 32.5), 9, mu = 40)
  )
  for (family in names(cases)) {
    args <- cases[[family]]
    below <- function(i) do.call(paste0("p", family), c(args[i], args[-(1:2)]))
    value <- do.call(gpu_log_interval, c(args[1:2], family, args[-(1:2)]))
    expect_relative(value, log(below(2L) - below(1L)), 1e-10)
  }
})

test_that("empty intervals, missing values and wrong arguments are as R users expect", {
  skip_on_cran()
  local_gpu_device(last_device())
  value <- gpu_log_interval(c(2, 1, NA, -Inf, 3.2), c(1, 1, 2, Inf, 3.7), "pois", 3)
  expect_identical(value, c(-Inf, -Inf, NA, 0, -Inf))
  expect_warning(gpu_log_interval(2, 1, "pois", -3), class = "strictgpu_warning_nan")
  expect_error(gpu_log_interval(1, 2, "normal"), "`family`", class = "strictgpu_error_argument")
  expect_error(gpu_log_interval(1, 2, "gamma"), "`shape`", class = "strictgpu_error_argument")
  expect_error(gpu_log_interval(1, 2, "norm", rate = 2), class = "strictgpu_error_argument")
})

test_that("an interval-censored fit is survreg()'s", {
  skip_on_cran()
  skip_if_not_installed("survival")
  local_gpu_device(last_device())
  data <- transform(survival::veteran, from = 30 * (time %/% 30) + 1, to = 30 * (time %/% 30) + 31)
  row <- function(from, to, m, s) gpu_log_interval(from, to, "lnorm", m, exp(s))
  fit <- gpu_fit(gpu_model(row, m = ~karno, s = ~1, data = data))
  theirs <- survival::survreg(
    survival::Surv(from, to, type = "interval2") ~ karno, data, dist = "lognormal"
  )
  expect_equal(unname(coef(fit)), unname(c(coef(theirs), log(theirs$scale))), tolerance = 1e-6)
  expect_equal(unname(vcov(fit)), unname(vcov(theirs)), tolerance = 1e-5)
})
