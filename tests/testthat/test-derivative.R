test_that("the table's rules agree with differences", {
  skip_if_not_installed("numDeriv")
  on_one_device()
  rows <- Filter(function(row) nzchar(row$derivatives), cpp_functions())
  # Those by one operand alone are in test-special-functions.R.
  rows <- Filter(function(row) !grepl("bessel|choose", row$name), rows)
  expect_gte(length(rows), 43L)
  # One kernel has them all, and `k` chooses.
  calls <- lapply(rows, function(row) {
    operands <- list(if (row$name == "acosh") quote(x + 2) else quote(x), quote(y))
    if (row$name == "square") quote(x^2) else as.call(c(as.name(row$name), operands[1:row$arity]))
  })
  f <- function(k, x, y) NULL
  body(f) <- Reduce(right = TRUE, x = seq_along(calls), init = NaN, function(k, rest) {
    call("if", call("==", quote(k), k), calls[[k]], rest)
  })
  data <- data.frame(k = rep(seq_along(calls), 2L), x = rep(c(0.37, -0.61), each = length(calls)))
  data$y <- 2.1
  data <- data[!is.nan(suppressWarnings(mapply(f, data$k, data$x, data$y))), ]
  state <- model_state(gpu_model(f, x = ~ offset(x), y = ~ offset(y), data = data, start = c(0, 0)))
  got <- cbind(model_rows(state, c(0, 0), 1L)[, -1L], model_rows(state, c(0, 0), 2L)[, -1L])
  for (i in seq_len(nrow(data))) {
    at <- function(p) f(data$k[[i]], p[[1L]], p[[2L]])
    wanted <- numDeriv::genD(at, c(data$x[[i]], 2.1), method.args = list(d = 0.01))$D
    expect_equal(got[i, ], drop(wanted), tolerance = 1e-7, info = deparse(calls[[data$k[[i]]]]))
  }
})

test_that("derivatives go through branches, loops, helpers and defaults", {
  half <- function(z) z / 2
  root <- function(x, a, b = 2 * a) {
    if (x < 0) {
      return(pmin(a * x, -b))
    }
    guess <- 1
    for (i in 1:60) {
      if (i == 2) next
      guess <- half(guess + (x + a * b) / guess)
    }
    guess
  }
  x <- c(-3, -1, 2, 7, NA)
  for (device in test_devices("double")) {
    by <- function(...) gpu_deriv(root, c(...), device = device)
    expect_equal(by("a")(x, 1), c(-3, -2, 1, 2 / 3, NA), tolerance = 1e-14)
    expect_equal(by("a", "b")(x, 1, 2), c(0, 0, 3 / 16, 4 / 27, NA), tolerance = 1e-14)
  }
})

test_that("a derivative is a kernel like any other", {
  on_one_device()
  scale <- 3
  f <- gpu_kernel(function(x, a = 2) scale * x^3 * a)
  first <- gpu_deriv(f, "x")
  expect_identical(first(c(u = 1L, v = 2L)), c(u = 18, v = 72))
  expect_identical(gpu_deriv(first, "x")(2, 1), 36)
  expect_identical(sum(first(gpu_vector(1:2)) + gpu_deriv(f, "a")(gpu_vector(1:2))), 117)
  expect_identical(gpu_kernel(function(x) first(2 * x) + 1)(1), 73)
  expect_identical(gpu_loglik(first, gpu_vector(1:2), parameters = list(a = 1:2)), c(45, 90))
  saved <- serialize(first, NULL)
  scale <- 1
  expect_identical(c(first(1), unserialize(saved)(1)), c(6, 18))
  expect_gpu_matches(first, function(x, a) 3 * x^2 * a, x = 1:9 / 3, a = 2)
  expect_error(gpu_explain(first, x = 1), "no lines", class = "strictgpu_error_unsupported")
  expect_error(gpu_verify(first), "reference", class = "strictgpu_error")
})

test_that("a derivative is finite where a careless chain rule gives NaN", {
  on_one_device()
  expect_identical(gpu_deriv(function(x, a) sqrt(a * x) + x^a, "a")(0, 2), 0)
  expect_identical(gpu_deriv(function(x) 1 / (1 + exp(-x)), "x")(c(-800, 800)), c(0, 0))
  expect_identical(gpu_deriv(function(top, s) log(pnorm(top / s)), c("s", "s"))(Inf, 2), 0)
  expect_equal(gpu_deriv(function(m) log(dnorm(37, m)), c("m", "m"))(0), -1, tolerance = 1e-7)
})

test_that("at the end of a parameter's range, a derivative is the limit", {
  on_one_device()
  expect_equal(gpu_deriv(function(x, m) dpois(x, m), c("m", "m"))(0:3, 0), c(1, -2, 1, 0))
  by_prob <- gpu_deriv(function(x, p) dbinom(x, 5, p), "p")
  expect_equal(by_prob(c(0:2, 3:5), rep(0:1, each = 3L)), c(-5, 5, 0, 0, -5, 5))
  expect_equal(gpu_deriv(function(x, r) dexp(x, r, log = TRUE), "r")(-1:1, 2), c(0, 0.5, -0.5))
  expect_equal(gpu_deriv(function(x, a) dgamma(x, a, 2), c("x", "x"))(c(0, 1e-200), 1), c(8, 8))
  by_shape <- gpu_deriv(function(x, a) pgamma(x, a), c("a", "a"))
  expect_warning(expect_identical(by_shape(1e13, 1e13), NaN), class = "strictgpu_warning_nan")
  expect_equal(gpu_deriv(function(x, df) dt(x, df, log = TRUE), "x")(2, Inf), -2)
})

test_that("a derivative is missing where the value is, with the value's warning", {
  on_one_device()
  by_x <- gpu_deriv(function(x) log(x) + floor(x), "x")
  expect_warning(got <- by_x(c(-1, NA, NaN, 0, 2.5)), class = "strictgpu_warning_nan")
  expect_identical(is.nan(got), c(TRUE, FALSE, TRUE, FALSE, FALSE))
  expect_identical(got[c(2L, 4L, 5L)], c(NA, Inf, 0.4))
  expect_identical(expect_silent(gpu_deriv(function(x, a) dgamma(x, a), "a")(-1, 2)), 0)
  expect_identical(gpu_deriv(function(p, m) qpois(p, m) + ppois(p, 1), "p")(0.3, 2), 0)
})

test_that("a derivative that does not exist is refused at once", {
  on_one_device()
  refused <- function(f, by, pattern, kind = "unsupported") {
    expect_error(gpu_deriv(f, by), pattern, class = paste0("strictgpu_error_", kind))
  }
  refused(function(x) dpois(2 * x, 1), "x", "`x` of `dpois")
  refused(function(n) pbinom(1, n, 0.5), "n", "`size` of `pbinom")
  refused(function(m) dhyper(1, m, 5, 3), "m", "count")
  refused(function(m) rnorm(1, m), "m", "random draw")
  refused(function(x) x, c("x", "x", "x"), "up to the second")
  inner <- gpu_deriv(function(x) x^3, "x")
  refused(function(x) inner(x), "x", "calls a derivative")
  refused(function(x) x, "y", "arguments of `f`", "argument")
  refused(function(x) x, 1, "arguments of `f`", "argument")
  refused(sin, "x", "of your own", "argument")
})
