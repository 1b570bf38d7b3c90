test_that("sorts, orders and quantiles are R's on every device", {
  withr::local_seed(1)
  x <- awkward_numbers(70001)
  k <- sample(c(NA, -40:40, .Machine$integer.max, -.Machine$integer.max), length(x), TRUE)
  for_each_form(function(put, info, precision) {
    v <- put(x)
    expect_whole(sort(v), sort(x), info = info)
    # Equal zeros keep their order.
    expect_identical(1 / as.vector(sort(v)), 1 / sort(x), info = info)
    expect_whole(gpu_order(v), order(x), info = info)
    expect_whole(
      gpu_order(put(k), v, decreasing = c(TRUE, FALSE), na.last = FALSE),
      order(k, x, decreasing = c(TRUE, FALSE), na.last = FALSE, method = "radix"), info = info
    )
    expect_identical(median(v, na.rm = TRUE), median(x, na.rm = TRUE), info = info)
    probs <- c(0, 0.001, 1:19 / 20, 1)
    expect_identical(quantile(v, probs, TRUE), quantile(x, probs, TRUE), info = info)
    expect_identical(median(put(k), TRUE), median(k, TRUE), info = info)
  })
})

test_that("sort() and gpu_order() take base's arguments", {
  skip_on_cran()
  put <- local_put()
  withr::local_seed(2)
  cases <- list(
    awkward_numbers(300), c(b = 2, a = NA, c = 1, d = 2), c(TRUE, NA, FALSE, TRUE), 5:1, 7,
    rep(3, 9),
    numeric(), NA_real_, matrix(c(4, 1, 3, 2), 2L), c(5e-324, -5e-324, 0, 1 + 2^-52, 1, 1e308)
  )
  for (x in cases) {
    for (decreasing in c(FALSE, TRUE)) {
      for (last in c(NA, TRUE, FALSE)) {
        info <- paste(length(x), decreasing, last)
        expect_whole(sort(put(x), decreasing, last), sort(x, decreasing, last), info = info)
        expect_whole(
          gpu_order(put(x), na.last = last, decreasing = decreasing),
          order(x, na.last = last, decreasing = decreasing), info = info
        )
      }
    }
  }
  with_gpu_device(last_device(), {
    keys <- airquality[c("Month", "Ozone", "Wind")]
    expect_identical(
      do.call(gpu_order, c(keys, na.last = NA)), do.call(order, c(keys, na.last = NA))
    )
    expect_identical(
      gpu_order(iris$Species, -iris$Sepal.Width), order(iris$Species, -iris$Sepal.Width)
    )
    expect_identical(gpu_order(state.name[50:1]), 50:1)
  })
  expect_identical(gpu_order(), integer())
  expect_error(gpu_order(put(1:2), 1:3), "differ in length", class = "strictgpu_error_argument")
  expect_error(gpu_order(put(1:2), decreasing = NA), class = "strictgpu_error_argument")
  expect_error(
    gpu_order(put(1:2), precision = "single"), "precision", class = "strictgpu_error_argument"
  )
  expect_error(sort(put(1:2), na.last = "keep"), class = "strictgpu_error_argument")
})

test_that("ranks are R's for every method of ties", {
  skip_on_cran()
  put <- local_put()
  withr::local_seed(3)
  for (x in list(awkward_numbers(2000), c(a = 2L, b = NA, c = 2L, d = 1L), numeric(), NA)) {
    for (ties in c("average", "first", "last", "max", "min")) {
      for (last in list(TRUE, FALSE, NA, "keep")) {
        actual <- values_of(gpu_rank(put(x), last, ties), asked = TRUE)
        expect_same(actual, rank(x, last, ties), info = paste(length(x), ties, last))
      }
    }
  }
  x <- rep(c(2, 1), 50)
  random <- as.vector(gpu_rank(put(x), ties.method = "random"))
  expect_setequal(random[x == 1], 1:50)
  expect_setequal(random[x == 2], 51:100)
  expect_true(is.unsorted(random[x == 1]))
  expect_error(gpu_rank(put(x), ties.method = "dense"), class = "strictgpu_error_argument")
})

test_that("quantiles are R's for every type", {
  skip_on_cran()
  put <- local_put()
  probs <- c(NA, 0, 0.125, 0.25, 0.3, 0.5, 0.999, 1)
  for (x in list(
    faithful$eruptions, c(4L, 1L, 9L, 2L), c(-Inf, 1, Inf, Inf), 3, c(NA, 2, NaN, 1)
  )) {
    for (type in 1:9) {
      expect_identical(
        quantile(put(x), probs, TRUE, type = type), quantile(x, probs, TRUE, type = type),
        info = paste(length(x), type)
      )
    }
  }
  many <- seq(0, 1, 0.01)
  expect_identical(
    quantile(put(precip), many, names = FALSE), quantile(precip, many, names = FALSE)
  )
  for (x in list(
    1:4, 1:5, c(TRUE, FALSE, TRUE), c(1, NA), NA_integer_, numeric(), c(1e308, 1.5e308)
  )) {
    expect_identical(median(put(x)), median(x))
    expect_identical(median(put(x), na.rm = TRUE), median(x, na.rm = TRUE))
  }
  expect_identical(median(abs(put(precip) - 30)), median(abs(precip - 30)))
  expect_error(quantile(put(c(1, NA))), "na.rm", class = "strictgpu_error_argument")
  expect_error(quantile(put(1:3), 2), "probs", class = "strictgpu_error_argument")
  expect_error(quantile(put(1:3), type = 10), class = "strictgpu_error_argument")
})

test_that("gpu_find_interval() is findInterval()", {
  skip_on_cran()
  put <- local_put()
  x <- c(NA, NaN, -Inf, seq(0, 6, 0.5), Inf)
  flags <- expand.grid(rep(list(c(FALSE, TRUE)), 3L))
  for (vec in list(c(1, 2, 2, 4, 5), 1:2, c(-Inf, 3, Inf), numeric())) {
    for (how in .mapply(function(...) unname(list(...)), flags, NULL)) {
      expect_whole(
        do.call(gpu_find_interval, c(list(put(x), vec), how)),
        do.call(findInterval, c(list(x, vec), how)), info = toString(c(vec, how))
      )
    }
  }
  expect_error(gpu_find_interval(put(x), 2:1), "in order", class = "strictgpu_error_argument")
  expect_error(gpu_find_interval(put(x), c(1, NA)), class = "strictgpu_error_argument")
})

test_that("a sort takes room for one more copy, and a median for none", {
  skip_on_cran()
  device <- last_device()
  v <- gpu_force(gpu_rnorm(2e6, device = device, resident = TRUE))
  expect_lt(scratch_of(sort(v), device), 1.2 * 16e6)
  expect_lt(scratch_of(gpu_order(v), device), 1.7 * 16e6)
  expect_lt(scratch_of(median(abs(v)), device), 0.01 * 16e6)
})
