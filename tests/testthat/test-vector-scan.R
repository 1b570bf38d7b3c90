test_that("cumulative functions are R's on every device", {
  withr::local_seed(1)
  x <- to_single(stats::runif(70001))
  factors <- to_single(exp(stats::rnorm(length(x), sd = 0.01)))
  k <- sample(-1000:1000, length(x), TRUE)
  for_each_form(function(put, info, precision) {
    expect_whole(cumsum(put(x)), cumsum(x), 1, precision, info)
    expect_whole(cumprod(put(factors)), cumprod(factors), 1, precision, info)
    expect_whole(cummax(put(x)), cummax(x), info = info)
    expect_whole(cumsum(put(k)), cumsum(k), info = info)
    expect_whole(cummin(put(k)), cummin(k), info = info)
    gaps <- replace(x, c(9000, 30000, 50000), c(Inf, -Inf, NA))
    expected <- c(cumsum(x[1:8999]), rep(c(Inf, NaN, NA), c(21000, 20000, 20002)))
    expect_whole(cumsum(put(gaps)), expected, 1, precision, info)
  })
})

test_that("cumulative functions keep names, NA, and R's range", {
  skip_on_cran()
  put <- local_put()
  cases <- list(
    c(a = 2, b = NA, c = 3), c(1L, NA, 3L), c(TRUE, FALSE, TRUE), numeric(), matrix(4:1, 2L),
    c(1, NaN, 2), c(1e308, 1e308, -1e308, 1), c(1e-200, 1e-200, 1e200, -2e200, 0, Inf),
    c(-Inf, 1, Inf)
  )
  for (x in cases) {
    for (f in c(cumsum, cumprod, cummin, cummax)) {
      expect_whole(f(put(x)), f(x), 1, info = paste(deparse(f), toString(x)))
    }
  }
  # R's wider type loses the first.
  expect_whole(cumsum(put(c(1e-200, 1, -1))), c(1e-200, 1, 1e-200))
  large <- c(1L, .Machine$integer.max, -5L, NA)
  expect_warning(sums <- cumsum(put(large)), "overflow", class = "strictgpu_warning_overflow")
  expect_whole(sums, c(1L, NA, NA, NA))
  expect_silent(cumsum(put(c(NA, large))))
  expect_warning(cumsum(sqrt(put(c(1, -1)))), class = "strictgpu_warning_nan")
})

test_that("diff() is R's", {
  skip_on_cran()
  put <- local_put()
  grid <- matrix(1:12 * 1:12, 4L, dimnames = list(letters[1:4], NULL))
  for (x in list(as.vector(Nile), c(a = 1L, b = 5L, c = NA, d = 2L), grid, 1, c(TRUE, FALSE))) {
    for (how in list(list(), list(lag = 2), list(differences = 2), list(2, 2))) {
      expect_whole(do.call(diff, c(list(put(x)), how)), do.call(diff, c(list(x), how)))
    }
  }
  expect_error(diff(put(1:3), 0), class = "strictgpu_error_argument")
})
