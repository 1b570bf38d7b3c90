test_that("margins and products are R's on every device", {
  withr::local_seed(1)
  for_each_form(function(put, info, precision) {
    for (size in list(c(9001L, 5L), c(3L, 9001L))) {
      x <- matrix(to_single(stats::runif(prod(size))), size[[1L]])
      odd <- replace(x, c(1L, size[[1L]] + 2L, 2L * size[[1L]] + 3L), c(NA, NaN, Inf))
      expect_whole(gpu_row_sums(put(odd)), rowSums(odd), 1, precision, info)
      expect_whole(gpu_col_means(put(odd), TRUE), colMeans(odd, TRUE), 2, precision, info)
      # Sums of whole numbers are exact in any order.
      x <- round(x * 8)
      b <- matrix(sample(-3:3, 9L * ncol(x), TRUE), ncol(x))
      expect_whole(gpu_matmul(put(x), b), x %*% b, info = info)
      expect_whole(gpu_matmul(put(x), b[, 1L]), x %*% b[, 1L], info = info)
    }
    x <- t(x)
    w <- sample(0:3, nrow(x), TRUE)
    m <- put(x)
    expect_whole(gpu_crossprod(m, put(w) * m), crossprod(x, w * x), info = info)
    expect_identical(sum(outer(put(w), put(1:40), ">")), sum(outer(w, 1:40, ">")), info = info)
  })
})

test_that("margins take base's arguments", {
  skip_on_cran()
  put <- local_put()
  ours <- c(gpu_row_sums, gpu_col_sums, gpu_row_means, gpu_col_means)
  base <- c(rowSums, colSums, rowMeans, colMeans)
  cases <- list(
    state.x77, as.matrix(airquality), unclass(Titanic), matrix(c(NA, TRUE), 2L, 3L),
    matrix(0, 0L, 2L),
    matrix(c(1e308, 1e308, -1e308), 3L, 3L)
  )
  for (x in cases) {
    for (how in list(list(), list(TRUE), list(dims = length(dim(x)) - 1L))) {
      for (k in 1:4) {
        expect_whole(
          do.call(ours[[k]], c(list(put(x)), how)), do.call(base[[k]], c(list(x), how)), 2
        )
      }
    }
  }
  expect_same(gpu_col_means(trees, device = last_device()), colMeans(trees), 2)
  expect_error(gpu_row_sums(put(1:3)), "two dimensions", class = "strictgpu_error_argument")
  expect_error(gpu_row_sums(put(state.x77), dims = 2), class = "strictgpu_error_argument")
})

test_that("the log-sum-exp of rows and columns loses nothing", {
  skip_on_cran()
  put <- local_put()
  x <- rbind(c(1000, 1000), c(0, -40), c(-Inf, -Inf), c(Inf, 1), c(NA, 2), c(-1000, -1001))
  expected <- c(1000 + log(2), exp(-40), -Inf, Inf, NA, -1000 + log1p(exp(-1)))
  expect_whole(gpu_row_logsumexp(put(x)), expected, 2)
  expect_whole(gpu_col_logsumexp(put(t(x)), na.rm = TRUE), replace(expected, 5L, 2), 2)
})

test_that("products take vectors, names and NA as R's do", {
  skip_on_cran()
  put <- local_put()
  a <- matrix(1:6, 2L, dimnames = list(i = c("a", "b"), j = c("x", "y", "z")))
  wide <- matrix(rep_len(-3:3, 70L * 1100L), 70L)
  operands <- list(a, t(a), 1:2, c(1, NA, 3), 2, matrix(c(NA, 1, NaN, 2), 2L), wide, t(wide))
  ours <- c(gpu_matmul, gpu_crossprod, gpu_tcrossprod)
  base <- c(`%*%`, crossprod, tcrossprod)
  for (x in operands) {
    for (y in operands) {
      for (k in 1:3) {
        expected <- tryCatch(base[[k]](x, y), error = function(e) NULL)
        if (is.null(expected) || length(expected) > 1e4) next
        actual <- values_of(ours[[k]](put(x), y), asked = TRUE)
        info <- paste(k, toString(dim(x)), length(x), toString(dim(y)), length(y))
        expect_equal(actual, expected, tolerance = 0, info = info)
      }
    }
  }
  gaps <- matrix(c(NA, NaN, 1, 1, 1, 1), 3L)
  expect_whole(gpu_matmul(put(gaps), diag(2L) + 1), matrix(c(NA, NaN, 3), 3L, 2L))
  expect_whole(gpu_crossprod(put(a)), crossprod(a))
  expect_whole(gpu_tcrossprod(put(matrix(0, 2L, 0L))), matrix(0, 2L, 2L))
  expect_error(gpu_matmul(put(1:2), 1:3), "non-conformable", class = "strictgpu_error_argument")
  expect_whole(matmul_method(put(a), 1:3), a %*% 1:3)
  expect_identical(tcrossprod_method(put(1), 1i), matrix(1i))
  expect_error(gpu_matmul(put(a), a), "non-conformable", class = "strictgpu_error_argument")
  expect_error(gpu_matmul(put(a), "b"), class = "strictgpu_error_argument")
})

test_that("a large product is the same with cuBLAS and without", {
  skip_on_cran()
  x <- matrix(rep_len(-5:7, 90L * 70L), 90L)
  y <- matrix(rep_len(-3:3, 70L * 80L), 70L)
  for (device in test_devices("double")) {
    for (precision in if (gpu_device(device)$backend == "cuda") c(
      "double", "single"
    ) else "double") {
      for (cublas in c(TRUE, FALSE)) {
        withr::local_options(strictgpu.cublas = cublas)
        expect_identical(gpu_matmul(x, y, precision, device), x %*% y)
        expect_identical(gpu_crossprod(t(x), y, precision, device), x %*% y)
        expect_identical(gpu_tcrossprod(x, t(y), precision, device), x %*% y)
      }
    }
  }
})

test_that("an outer product that feeds a reduction is never stored", {
  skip_on_cran()
  put <- local_put()
  x <- faithful$eruptions
  at <- seq(1, 6, length.out = 4000L)
  expected <- rowMeans(outer(at, x, dnorm, sd = 0.3))
  density <- function() gpu_row_means(outer(put(at), put(x), gpu_dnorm, sd = 0.3))
  expect_whole(density(), expected, 200)
  expect_lt(scratch_of(density(), last_device()), 8 * length(at) * length(x) / 10)
  expect_whole(gpu_outer(put(c(a = 1L, b = 2L)), 1:3), outer(c(a = 1L, b = 2L), 1:3))
  expect_whole(gpu_outer(put(diag(2L)), c(z = 2), "+"), outer(diag(2L), c(z = 2), "+"))
  expect_error(
    gpu_outer(put(1:2), 1:2, function(x, y) 1), "FUN", class = "strictgpu_error_argument"
  )

  # More pairs than a vector can hold.
  v <- put(seq_len(70000L))
  pairs <- outer(v, v, ">")
  expect_identical(dim(pairs), c(70000L, 70000L))
  expect_identical(sum(pairs), 70000 * 69999 / 2)
  expect_error(gpu_force(pairs), "at most", class = "strictgpu_error_unsupported")
})

test_that("sums over pairs keep the whole range of exp() and dnorm()", {
  skip_on_cran()
  x <- c(
    -Inf, -1e300, -800, -745, -720, seq(-700, 700, length.out = 301), 709.7, 710, NaN, NA, -NA_real_
  )
  for_each_form(function(put, info, precision) {
    if (precision == "single") {
      return()
    }
    means <- function(x, ...) gpu_row_means(gpu_outer(put(x), numeric(16L), ...))
    expect_whole(means(x, function(x, y) exp(x - y) / 16) * 16, exp(x) / 16 * 16, 2, info = info)
    at <- seq(-2, 2, length.out = 1003L)
    kernels <- outer(put(at[1:300]), put(at), gpu_dnorm, sd = 0.25)
    expect_whole(
      gpu_row_means(kernels), rowMeans(outer(at[1:300], at, dnorm, sd = 0.25)), 4, info = info
    )
    expect_equal(
      sum(kernels), sum(outer(at[1:300], at, dnorm, sd = 0.25)), tolerance = 1e-15, info = info
    )
    for (sd in c(0.5, 1e-20, 0, Inf)) {
      # The error of a rounded score grows with its square.
      z <- c(seq(-5, 5, 0.37), 30, 1e200, Inf, NA)
      expect_whole(
        means(z / 2, gpu_dnorm, sd = sd), dnorm(z / 2, sd = sd), 3 + 2 * pmin(z, 30)^2, info = info
      )
    }
  })
})

test_that("a weighted cross product takes no room for its weights", {
  skip_on_cran()
  put <- local_put()
  m <- put(matrix(1, 1e5, 8L))
  w <- put(rep(2, 1e5))
  expect_lt(scratch_of(product <- gpu_crossprod(m, w * m), last_device()), 6.4e6 / 10)
  expect_whole(product, matrix(2e5, 8L, 8L))
})
