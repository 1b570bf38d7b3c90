# Reductions at the ends of each precision's range. data-raw/reductions.py made the true values.

# "3*-2 1*0" is c(3 * 2^-2, 1).
read_powers <- function(text) {
  parts <- matrix(as.numeric(unlist(strsplit(text, "[ *]"))), 2L)
  parts[1L, ] * 2^parts[2L, ]
}

test_that("no reduction overflows or underflows on its way", {
  skip_on_cran()
  truth <- utils::read.csv(test_path("fixtures", "reductions.csv"))
  for_each_place(function(device, precision) {
    least <- if (precision == "single") 2^-126 else 2^-1022
    rows <- truth[truth$precision == precision, ]
    xs <- lapply(rows$x, read_powers)
    # A device that flushes subnormal numbers to zero is given none.
    flushes <- precision == "single" && !gpu_device(device)$subnormals
    kept <- !flushes | vapply(xs, function(x) all(x == 0 | abs(x) >= least), NA)
    vectors <- lapply(xs[kept], gpu_vector, precision, device)
    for (name in names(truth)[-(1:2)]) {
      expected <- read_powers(rows[[name]][kept])
      actual <- vapply(vectors, name, 0)
      allowed <- pmax(4 * machine_epsilon(precision) * abs(expected), 2^-1074)
      wrong <- !(actual == expected | is.finite(expected) & abs(actual - expected) <= allowed)
      expect_identical(
        sprintf("%s: %g, not %g", rows$x[kept], actual, expected)[!wrong %in% FALSE], character(),
        info = paste(name, device, precision)
      )
    }
  })
})

test_that("standard deviations whose squares no float holds are right", {
  for (device in test_devices("single")) {
    sd_of <- function(x) gpu_sd(gpu_vector(c(-x, x), "single", device))
    expect_equal(sd_of(2e19) / 2.8284271e19, 1, tolerance = 1e-7)
    expect_equal(sd_of(1e-25) / 1.4142136e-25, 1, tolerance = 1e-7)
  }
})

test_that("the variance of integers loses nothing to single precision", {
  x <- .Machine$integer.max - c(0L, 1L, 5L)
  expect_equal(gpu_var(gpu_vector(x, "single", last_device("single"))), 7, tolerance = 1e-6)
})
