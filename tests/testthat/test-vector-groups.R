# rowsum() adds in double precision, and sum() in a wider type.
close_rowsum <- function(x, group, ...) {
  sums <- rowsum(x, group, ...)
  for (j in seq_len(NCOL(x))) sums[, j] <- tapply(as.matrix(x)[, j], group, sum)[rownames(sums)]
  sums
}

test_that("group sums and counts are R's on every device", {
  withr::local_seed(1)
  x <- to_single(stats::rexp(50001))
  for_each_form(function(put, info, precision) {
    for (levels in c(7L, 3000L)) {
      g <- sample.int(levels, length(x), TRUE) - 3L
      g[g == 2L] <- 3L
      odd <- replace(x, 1:5, c(NA, NaN, Inf, -Inf, 0))
      g[1:7] <- c(-2:1, levels + c(0L, 2L, 2L))
      # The last group cancels, but is there.
      odd[6:7] <- c(1, -1)
      expect_whole(rowsum(put(odd), put(g)), close_rowsum(odd, g), 1, precision, info)
      k <- sample(-1e6:1e6, length(x), TRUE)
      expect_whole(gpu_rowsum(put(k), g), rowsum(k, g), info = info)
      expect_whole(gpu_tabulate(put(g), levels), tabulate(g, levels), info = info)
    }
  })
})

test_that("a small group keeps its digits beside a large one", {
  skip_on_cran()
  for_each_form(function(put, info, precision) {
    sizes <- if (precision == "single") 2^c(100, 0, -100) else 2^c(900, 0, -1000)
    x <- rep(sizes, each = 4L) * to_single(c(0.1, 0.3, 0.7, 1.1))
    g <- rep(1:3, each = 4L)
    expect_whole(
      rowsum(put(c(x, Inf)), c(g, 4L)), close_rowsum(c(x, Inf), c(g, 4L)), 1, precision, info
    )
  })
})

test_that("gpu_rowsum() takes what rowsum() takes", {
  skip_on_cran()
  put <- local_put()
  flowers <- as.matrix(iris[150:1, 1:4])
  groups <- list(
    iris$Species[150:1], as.character(iris$Species), iris$Petal.Width, rep(c(1e5, 3), 75),
    rep(c(2000000000L, -2000000000L, 0L), 50), rep(c(TRUE, FALSE), 75), rep(c(9L, 1L, 4L), 50)
  )
  for (g in groups) {
    for (reorder in c(TRUE, FALSE)) {
      expected <- close_rowsum(flowers, g, reorder)
      expect_whole(rowsum(put(flowers), g, reorder), expected, 1)
      if (is_number(g)) expect_whole(gpu_rowsum(flowers, put(g), reorder), expected, 1)
    }
  }
  for (g in list(c(2L, NA, 1L, NA), c(NaN, 1.5, NA, NaN), c(NA, NaN, 1, 1))) {
    expected <- suppressWarnings(rowsum(c(1, 2, NA, 8), g, na.rm = TRUE))
    for (given in list(g, put(g))) {
      expect_warning(actual <- rowsum(put(c(1, 2, NA, 8)), given, na.rm = TRUE), "missing values")
      expect_whole(actual, expected)
    }
  }
  most <- .Machine$integer.max
  k <- c(most, 1L, most, 0L, -most, 0L, NA, 1L)
  expect_whole(rowsum(put(k), rep(1:4, each = 2L)), rowsum(k, rep(1:4, each = 2L)))
  expect_whole(
    rowsum(put(c(1e308, 1e308, -1e308)), rep(1L, 3L)), matrix(1e308, dimnames = list("1", NULL))
  )
  expect_identical(gpu_rowsum(1:2, c("b", "a"), device = last_device()), rowsum(1:2, c("b", "a")))
  expect_error(rowsum(put(1:3), 1:2), "as long", class = "strictgpu_error_argument")
  expect_error(rowsum(put(TRUE), 1), "numeric", class = "strictgpu_error_argument")
  for (bin in list(c(2.7, NA, -1, 5), integer(), 0L)) {
    expect_whole(gpu_tabulate(put(bin)), tabulate(bin))
  }
  expect_identical(gpu_tabulate(iris$Species, device = last_device()), rep(50L, 3L))
  expect_error(gpu_tabulate(put(1:3), -1), class = "strictgpu_error_argument")
})

test_that("whole-vector sums have the same bits with any number of threads", {
  skip_on_cran()
  withr::local_seed(2)
  x <- matrix(stats::rnorm(4e5) * 10^stats::runif(4e5, -8, 8), ncol = 4L)
  g <- sample.int(50L, nrow(x), TRUE)
  for (device in test_devices("double")) {
    v <- gpu_vector(x, device = device)
    runs <- lapply(c(1, 2, 2), function(threads) {
      withr::local_options(strictgpu.threads = threads)
      lapply(list(rowsum(v, g), cumsum(v), gpu_col_sums(v), gpu_crossprod(v)), as.vector)
    })
    expect_length(unique(runs), 1L)
  }
})
