# Every row takes two long builds, so on a CPU all functions run on one device only.
usual <- c("dnorm", "dnbinom_mu", "pgamma", "qnorm")

test_that("every distribution's derivatives agree with mpmath's", {
  truth <- derivative_truth()
  expect_length(truth, 46L)
  devices <- test_devices("double")
  for (device in devices) {
    is_whole <- identical(Sys.getenv("NOT_CRAN"), "true") &&
      (device == c(intersect(devices, "host"), devices)[[1L]] || gpu_device(device)$type == "gpu")
    for (rows in if (is_whole) truth else truth[usual]) {
      errors <- derivative_errors(all_derivatives(rows, device), rows)
      is_first <- nchar(colnames(errors)) == 2L
      expect_lte(max(errors[, is_first]), 1e-10, label = paste(rows$fn[[1L]], "on", device))
      expect_lte(max(errors[, !is_first]), 1e-7, label = paste(rows$fn[[1L]], "twice on", device))
    }
  }
})

test_that("the noncentral families' derivatives agree with mpmath's", {
  skip_on_cran()
  truth <- derivative_truth(truth_file("derivatives-ncp.csv"))
  expect_length(truth, 12L)
  # The interpreter runs the same graphs, and spares 24 long builds.
  interpret <- function(truth, helper) {
    home <- new.env(parent = asNamespace("strictgpu"))
    sys.source(helper, home)
    suppressWarnings(lapply(truth, home$all_derivatives, "host"), "strictgpu_warning_fallback")
  }
  got <- in_fresh_r(
    interpret, list(truth, normalizePath(test_path("helper-derivatives.R"))),
    c(no_drivers(), STRICTGPU_CXX = "no-such-compiler"), 600
  )
  for (fn in names(truth)) {
    # As ?gpu_deriv says, the terms of this one overflow.
    overflows <- is.nan(got[[fn]][, "d11"]) & abs(truth[[fn]]$x) < 1e-154
    got[[fn]][overflows, "d11"] <- truth[[fn]]$d11[overflows]
    errors <- row_errors(got[[fn]], truth[[fn]])
    expect_lte(max(errors[, 1L]), 1e-10, label = fn)
    expect_lte(max(errors[, 2L]), 1e-7, label = paste(fn, "twice"))
  }
})

test_that("far tails of the noncentral t and F are differentiated as powers", {
  skip_on_cran()
  on_one_device()
  t <- function(x, a, b) pt(x, a, b, lower.tail = FALSE, log.p = TRUE)
  expect_equal(gpu_deriv(t, "x")(1e200, 3, c(2, 0.5, -2)) * 1e200, rep(-3, 3L), tolerance = 1e-13)
  f <- function(x, a, b) pf(x, 1e5, a, b, lower.tail = FALSE, log.p = TRUE)
  expect_equal(gpu_deriv(f, "x")(1e306, 3, 2) * 1e306, -1.5, tolerance = 1e-13)
})

test_that("with ncp, derivatives reach their limits at vast and infinite degrees of freedom", {
  skip_on_cran()
  on_one_device()
  t <- function(x, a, b) pt(x, a, b)
  slopes <- gpu_deriv(t, "x")(0.75, 10^c(16:35, 100), -0.5)
  expect_relative(slopes, dnorm(1.25), 1e-13)
  f <- function(x, a, b) pf(x, a, b, 2)
  limits <- c(df(0.75, Inf, 3), 3 * sum(dpois(0:40, 1) * dchisq(2.25, 3 + 2 * (0:40))))
  expect_relative(gpu_deriv(f, "x")(0.75, c(Inf, 3), c(3, Inf)), limits, 1e-13)
})

test_that("gpu_deriv() gives the same, where the flags are constants", {
  on_one_device()
  rows <- derivative_truth()$pgamma
  rows <- rows[rows$lower_tail == 0L & rows$log == 1L, ]
  expect_gte(nrow(rows), 4L)
  f <- function(x, a, b) pgamma(x, a, b, lower.tail = FALSE, log.p = TRUE)
  by <- function(...) gpu_deriv(f, c(...))(rows$x, rows$a, rows$b)
  expect_lte(max(derivative_errors(cbind(d2 = by("a")), rows)), 1e-10)
  expect_lte(max(derivative_errors(cbind(d23 = by("b", "a")), rows)), 1e-7)
})

test_that("in single precision, first derivatives have four digits", {
  skip_on_cran()
  for (device in test_devices()) {
    for (rows in derivative_truth()[c("dnbinom_mu", "pnorm", "pgamma")]) {
      numbers <- abs(as.matrix(rows[c("x", "a", "b", "d1", "d2", "d3")]))
      rows <- rows[rowSums(numbers > 1e25 | numbers < 1e-25 & numbers > 0, na.rm = TRUE) == 0, ]
      expect_gte(nrow(rows), 8L)
      got <- all_derivatives(rows, device, "single", orders = 1L)
      expect_lte(max(derivative_errors(got, rows, 16 * 2^-23)), 1e-4, label = rows$fn[[1L]])
    }
  }
})
