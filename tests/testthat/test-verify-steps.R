formulas <- c(
  log1p = "log1p(x)", expm1 = "expm1(x)", hypot = "hypot(x, SG_R(1.0))", log = "log(x)",
  upper = "erfc(x * SG_R(0.70710678118654752)) / 2", logistic = "1 / (1 + exp(-x))",
  log_density = "-x * x / 2 - SG_R(0.91893853320467274)", same = "x", more = "x + 1",
  absorbed = "log(1 + x)", off = "log1p(x) * SG_R(1.001)", low = "-1000"
)

test_that("a naive reference is blamed, and the right kernel is not", {
  skip_on_cran()
  grow <- function(x) exp(x)
  for (type in c("float", "double")) {
    verify <- expression_verifier(formulas, type)
    blamed <- function(...) unique(causes(verify(...)))
    expect_identical(blamed("log1p", function(x) log(1 + x)), "reference")
    expect_identical(blamed("expm1", Vectorize(function(x) grow(x) - 1), 1e-12), "reference")
    expect_identical(blamed("upper", function(x) 1 - stats::pnorm(x), 7:9), "reference")
    expect_identical(blamed("log_density", function(x) log(dnorm(x)), 40), "reference")
    expect_identical(blamed("same", function(x) gamma(x + 1) / gamma(x), 200), "reference")
    share <- function(x) exp(x) / (1 + exp(x))
    expect_identical(blamed("logistic", share, c(800, Inf)), "reference")
    root <- function(x) uniroot(function(t) exp(t) - x, c(-9, 9), tol = 0.01)$root
    expect_identical(blamed("log", Vectorize(root), 2:5), "reference")
    noisy <- function(x) x + 1 + runif(length(x))
    expect_identical(blamed("same", noisy, 1:3, tolerance = c(ulp = 4)), "reference")
  }
  expect_identical(blamed("hypot", function(x) sqrt(x^2 + 1)), "reference")
  expect_false(verify("log1p", function(x) log(1 + x), 1e-20)$ok)
})

test_that("a reference is not blamed where it is steady", {
  skip_on_cran()
  skip_without_witness("double")
  verify <- expression_verifier(formulas, "double")
  blamed <- function(...) causes(verify(...))
  expect_identical(blamed("off", function(x) log(1 + x), 1:5), "kernel")
  expect_identical(blamed("off", function(x) log(1 + x), c(1e-20, 1)), c("reference", "kernel"))
  expect_identical(blamed("absorbed", log1p, 1e-20), "kernel")
  # Exact steps, true zeros, poles, invalid arguments and a result's own overflow do not move.
  expect_identical(blamed("more", function(x) floor(10 * x) / 10, c(0.5, 2)), "kernel")
  expect_identical(blamed("low", function(x) log(dunif(x)), 3), "kernel")
  expect_identical(blamed("low", function(x) log(x - 1), c(1, 0.3)), "kernel")
  expect_identical(blamed("same", function(x) exp(x), 800), "kernel")
  expect_identical(blamed("low", function(x) x / x, Inf), "kernel")
  # A number that has the name of a function stays a number.
  gamma <- 3
  expect_identical(blamed("same", function(x) gamma * x, 1:3), "kernel")
  warns_past_two <- function(x) {
    if (any(x > 2)) warning("inexact")
    x + (x < 2)
  }
  expect_identical(blamed("same", warns_past_two, 1:3), "kernel")
})

test_that("a kernel written in R is told from its reference", {
  skip_on_cran()
  skip_without_witness("double")
  for (precision in c("single", "double")) {
    k <- gpu_kernel(function(x) log1p(x), precision = precision, device = one_device())
    expect_identical(causes(gpu_verify(k, function(x) log(1 + x), 1e-20)), "reference")
    expect_identical(causes(gpu_verify(k, function(x) log(2 + x), 1:3)), "kernel")
  }
})

test_that("a step is moved only towards its true value", {
  side <- function(name, ...) true_side(name, list(...), get(name)(...))
  expect_identical(side("+", 1, c(1e-20, -1e-20, 0.5, Inf)), c(1, -1, 0, 0))
  expect_identical(side("*", c(1 + 2^-30, 3, 1e200, 0), c(1 + 2^-30, 5, 1e200, 2)), c(1, 0, -1, 0))
  expect_identical(side("/", 1, c(3, 10, 4, 0)), c(1, -1, 0, 0))
  expect_identical(side("sqrt", c(2, 9)), c(-1, 0))
  expect_identical(side("exp", c(0, 1, 800, -800)), c(0, NA, -1, NA))
})
