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
