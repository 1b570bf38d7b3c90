test_that("the bootstrap of a mean has its exact mean and variance on every device", {
  x <- as.vector(rivers)
  spread <- sqrt(mean((x - mean(x))^2) / length(x))
  runs <- list()
  for_each_place(function(device, precision) {
    b <- withr::with_seed(
      1, gpu_boot(x, function(x, i) mean(x[i]), 2e4, precision = precision, device = device)
    )
    expect_identical(b$t0, mean(x))
    expect_identical(dim(b$t), c(20000L, 1L))
    expect_lt(abs(mean(b$t) - mean(x)), 4 * spread / sqrt(2e4))
    expect_lt(abs(sd(b$t) / spread - 1), 4 / sqrt(4e4))
    runs[[length(runs) + 1L]] <<- round(b$t * length(x))
  })
  expect_length(unique(runs), 1L)
})

test_that("boot.ci() gives the intervals that it gives for boot()", {
  skip_on_cran()
  skip_if_not_installed("boot")
  local_gpu_device(last_device())
  withr::local_seed(1)
  both <- function(d, i, by) {
    d <- d[i, ]
    c(ratio = sum(d$x) / sum(d$u), spread = -sd(d$u) * by)
  }
  ours <- gpu_boot(boot::bigcity, both, 2e4, by = 2)
  theirs <- boot::boot(boot::bigcity, both, 2e4, by = 2)
  expect_identical(ours$t0, theirs$t0)
  expect_identical(
    ours[c("strata", "weights", "stype", "sim")], theirs[c("strata", "weights", "stype", "sim")]
  )
  for (index in 1:2) {
    influence <- boot::empinf(theirs, type = "jack", index = index, by = 2)
    ends <- function(b, ...) {
      intervals <- boot::boot.ci(b, index = index, type = c("norm", "basic", "perc", "bca"), ...)
      unlist(lapply(intervals[-(1:3)], function(x) utils::tail(c(x), 2L)))
    }
    expect_identical(ends(ours), ends(ours, L = influence))
    expect_lt(max(abs(ends(ours) - ends(theirs, L = influence))), 0.25 * sd(theirs$t[, index]))
  }
  expect_output(print(ours), "ORDINARY NONPARAMETRIC BOOTSTRAP")
  withr::local_pdf(NULL)
  expect_silent(plot(ours))
  seed <- .Random.seed
  expect_error(boot::boot.array(ours), "again", class = "strictgpu_error_unsupported")
  expect_identical(.Random.seed, seed)
  expect_error(
    boot::boot.ci(ours, type = "bca", t = ours$t[, 2L], t0 = ours$t0[[2L]]), "L = ",
    class = "strictgpu_error_unsupported"
  )
})

test_that("strata are resampled apart, and data may be long or on the device", {
  skip_on_cran()
  local_gpu_device(last_device())
  withr::local_seed(1)
  b <- gpu_boot(ToothGrowth, R = 5000, strata = ToothGrowth$supp, function(d, i) {
    is_juice <- d$supp[i] == "OJ"
    c(sum(is_juice), sum(is_juice == (d$supp == "OJ")), mean(d$len[i][is_juice]))
  })
  expect_identical(unique(b$t[, 1:2]), cbind(30, 60))
  juice <- ToothGrowth$len[ToothGrowth$supp == "OJ"]
  expect_lt(abs(sd(b$t[, 3L]) / sqrt(mean((juice - mean(juice))^2) / 30) - 1), 0.04)

  long <- gpu_vector(as.double(seq_len(1.2e6)))
  b <- gpu_boot(long, function(x, i) c(mean(x[i]), median(x[i])), 2)
  expect_identical(b$t0, c(600000.5, 600000.5))
  expect_lt(max(abs(b$t - 6e5)), 3000)
  expect_length(long, 1.2e6)
})

test_that("gpu_boot() checks its arguments", {
  local_gpu_device(last_device())
  average <- function(x, i) mean(x[i])
  for (call in expression(
    gpu_boot(list(1), average, 9), gpu_boot(numeric(), average, 9), gpu_boot(1:3, mean, 9),
    gpu_boot(1:3, average, 0), gpu_boot(1:3, average, 9, 1:2),
    gpu_boot(1:3, average, 9, c(1, NA, 1)),
    gpu_boot(1:3, average, 9, sim = "parametric"), gpu_boot(1:3, average, 9, NULL, 4)
  )) {
    expect_error(eval(call), class = "strictgpu_error_argument", info = deparse1(call))
  }
})
