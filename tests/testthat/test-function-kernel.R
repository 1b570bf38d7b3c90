density <- function(x, mu = 0, sigma = 1) exp(-0.5 * ((x - mu) / sigma)^2) / (sigma * sqrt(2 * pi))

emitted <- function(fn, precision = "single", ...) {
  last <- new_function_state(fn, "test", precision, NULL)$last
  cpp_render(last$operation, last$args, last$vectors, precision, ...)$text
}

test_that("an R function becomes a kernel with the same arguments", {
  k <- gpu_kernel(density, precision = "single", device = last_device())
  x <- matrix(c(-1, 0.5, NA, NaN), 2L, dimnames = list(c("a", "b"), NULL))
  expect_same(k(x, sig = 2, 0.25), density(x, 0.25, 2), 4, "single")
  expect_identical(k(numeric()), numeric())
  expect_named(formals(k), c("x", "mu", "sigma", ".n"))
  expect_error(k("1"), "`x`", class = "strictgpu_error_argument")
  expect_error(k(1, mu = factor(1)), "`mu`", class = "strictgpu_error_argument")
  expect_output(print(k), "single precision")
  expect_match(gpu_source(k), "2.5066283f", fixed = TRUE)
})

test_that("every literal has its type, whatever its value", {
  fn <- function(x) x * 0.1 + 1 / 3 - 2L + (x > 1e300) + (x < 1e-300) * 16777217
  single <- emitted(fn)
  expect_match(single, "x_ * 0.1f", fixed = TRUE)
  expect_match(single, "0.33333334f", fixed = TRUE)
  expect_match(single, "- 2.0f", fixed = TRUE)
  expect_no_match(single, "double|[0-9]\\.[0-9]+[^0-9fe]")
  expect_match(emitted(fn, "double"), "0.3333333333333333\\b")
  # libc++ and libstdc++ stop at different digits of the same double.
  expect_match(emitted(function(x) x * 5e-324, "double"), "4[.]9406564584124(7|654)e-324")
})

test_that("what depends on scalars alone is done outside the loop", {
  text <- emitted(function(x, a = 1) {
    b <- if (a > 0) log(a) else 1
    dgamma(x, b, 2, log = TRUE) / sqrt(a)
  })
  parts <- strsplit(text, "__kernel|SG_EACH")[[1L]]
  expect_no_match(parts[[1L]], "sg_log|sqrt|prepare")
  expect_match(parts[[1L]], "sg_dgamma_at(x_, gamma_, 1)", fixed = TRUE)
  for (name in c("sg_log", "sqrt", "sg_gamma_prepare")) expect_match(parts[[2L]], name)
})

test_that("a repeated term is computed once, and an unused one not at all", {
  text <- emitted(function(x) {
    unused <- cosh(x)
    exp(x) / (1 + exp(x))
  })
  expect_length(gregexpr("sg_exp", text)[[1L]], 1L)
  expect_no_match(text, "cosh")
})

test_that("a CPU's reduction has no barrier, and a GPU's has its loads side by side", {
  expect_no_match(emitted(density, "double", "sum", FALSE), "barrier|__local")
  expect_match(emitted(function(x) x, "double", "sum", TRUE), "(  const real x_at.*\n  ){8}")
})

test_that("warnings are R's, once a call, and only for the path taken", {
  skip_on_cran()
  cases <- expression(sqrt(x), if (x > 0) log(x) else 0, x > 0 && log(x) > 1, x * Inf - x * Inf,
    as.integer(x) * 2L, dpois(x, 1))
  k <- gpu_kernel(switching_function(alist(x = ), cases), device = last_device()) # nolint
  expect_identical(capture_warnings(k(c(-1, -2, 4), 1L)), "NaNs produced")
  expect_no_warning(k(c(NA, NaN, 4), 1L))
  for (case in 2:4) expect_no_warning(k(c(-1, 4), case))
  expect_warning(k(c(2e9, 1), 5L), "integer overflow", class = "strictgpu_warning")
  expect_warning(k(c(0.5, 1), 6L), "non-integer", class = "strictgpu_warning")
})
