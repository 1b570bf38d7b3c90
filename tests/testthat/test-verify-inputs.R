made_inputs <- function(kernel, reference, ..., .n = NULL) {
  subject <- new_subject(kernel)
  batches <- make_batches(subject, new_reference(reference, subject, NULL), list(...), .n)
  lapply(batches, `[[`, "args")
}

test_that("made inputs hold every kind of special value, and every magnitude", {
  for (type in c("float", "double")) {
    limits <- limits_of(type)
    x <- as_declared(any_values(default_points, type), type)
    expect_length(x, default_points)
    expect_true(all(c(NA, NaN, Inf, -Inf, limits$least, -limits$least, limits$normal) %in% x))
    expect_setequal(1 / x[x %in% 0], c(-Inf, Inf))
    exponents <- sort(log2(x[is.finite(x) & x > 0]))
    expect_lt(max(diff(c(exponents, log2(limits$greatest)))), 8)
    expect_gt(mean(abs(x) < 5, na.rm = TRUE), 0.3)
  }
})

test_that("any length can be made", {
  for (n in c(1, 2, 5, 31, 64)) {
    expect_length(any_values(n, "float"), n)
    expect_length(any_values(n, "uchar"), n)
    expect_length(any_values(n, "double", 2L, 3L), n)
    expect_length(range_values(gpu_range(0, 1), n, "float"), n)
    for (name in c("dnorm", "qnorm")) {
      expect_false(anyNA(distribution_values(find_distribution(name), list(), n, "double")[1L]))
    }
  }
})

test_that("a distribution's inputs reach both far tails and the edges of its support", {
  for (args in made_inputs(gpu_pnorm, NULL, log.p = FALSE, lower.tail = TRUE)) {
    z <- (args$q - args$mean) / args$sd
    expect_true(all(table(cut(z, c(-39, -30, -20, -10, 0, 10, 20, 30, 39))) > 50))
  }
  x <- made_inputs(gpu_dunif, NULL, min = 3, max = 7, log = FALSE)[[1L]]$x
  expect_true(all(c(3, 7, 3 - 2^-50, 7 + 2^-49) %in% x))
  x <- made_inputs(gpu_dbinom, NULL, size = 20, prob = 0.25, log = FALSE)[[1L]]$x
  expect_true(all(c(-1:21, 2.5) %in% x))
})

test_that("a range is kept to, with its ends", {
  for (ends in list(c(-3, 8), c(1e-9, 1e9), c(-Inf, -2), c(0, Inf), c(0, 0), c(5, 5))) {
    x <- range_values(gpu_range(ends[[1L]], ends[[2L]]), 1000, "double")
    expect_identical(range(x), ends)
  }
  expect_gt(mean(range_values(gpu_range(1e-9, 1e9), 1000, "double") < 1), 0.2)
  expect_setequal(range_values(gpu_range(0.5, 4), 100, "int"), 1:4)
  expect_error(gpu_range(2, 1), "`max`", class = "strictgpu_error_argument")
  expect_error(gpu_range(NA, 1), "`min`", class = "strictgpu_error_argument")
  expect_output(print(gpu_range(1, 2)), "from 1 to 2")
})

test_that("a range is cut to its type, and never moved to other numbers", {
  values <- function(min, max, type) range_values(gpu_range(min, max), 100, type)
  expect_identical(range(values(1e10, 1e11, "long")), c(1e10, 1e11))
  expect_identical(range(values(-Inf, 300, "uchar")), c(0, 255))
  expect_error(values(300, 400, "uchar"), "uchar", class = "strictgpu_error_argument")
  expect_error(values(0.25, 0.75, "int"), "no whole number", class = "strictgpu_error_argument")
  expect_identical(sum(is.infinite(as_declared(values(0, 1e300, "float"), "float"))), 1L)
})

test_that("two ranges meet in all their corners", {
  args <- made_inputs(gpu_dnorm, NULL, x = gpu_range(1, 2), mean = gpu_range(1, 2))[[1L]]
  expect_true(all(table(cut(args$x, 4), cut(args$mean, 4)) > 300))
})

test_that("scalars that are left out take several values, and ranges too", {
  k <- example_kernel(one_device())
  sigmas <- function(...) vapply(made_inputs(k, ...), `[[`, 0, "sigma")
  expect_identical(sigmas(dnorm), c(1, 0.125, 40))
  expect_identical(sigmas(function(x, mu, sigma = 3) x)[[1L]], 3)
  expect_length(unique(sigmas(function(x, mu, sigma) x)), 3L)
  expect_identical(range(sigmas(dnorm, sigma = gpu_range(2, 4))), c(2, 4))
  expect_identical(sigmas(dnorm, mu = 0, sigma = 2), 2)
})

test_that("made inputs do not repeat themselves", {
  for (kernel in c(gpu_pnorm, gpu_qnorm)) {
    x <- made_inputs(kernel, NULL, log.p = FALSE, lower.tail = TRUE)[[1L]][[1L]]
    expect_lt(mean(duplicated(x)), 0.05)
  }
})
