summed_rows <- lapply(c(double = "double", single = "single"), function(precision) {
  rows <- read_truth(truth_file(sprintf("noncentral-%s.csv", precision)))
  split(rows, substring(rows$fn, 2L))
})

for (family in setdiff(summed_families(), "tukey")) {
  test_that(paste("the", family, "family has its true values on every device"), {
    skip_on_cran()
    for_each_place(function(device, precision) {
      rows <- summed_rows[[precision]][[family]]
      if (!builds_quickly(device)) {
        # Mesa takes half a minute to build each of these; chisq_ncp has what they share.
        if (family %in% c("beta_ncp", "f_ncp", "t_ncp")) return()
        # It also ends long loops, which must give NaN and never a wrong value.
        is_cut <- is.nan(evaluate_truth(rows, function(...) call_family(..., precision, device)))
        expect_lt(mean(is_cut), 0.2)
        rows <- rows[!is_cut, ]
      }
      expect_setequal(rows$fn, paste0(c("d", "p", "q"), family))
      expect_true_values(rows, precision, device)
    })
  })
}

test_that("Tukey's distribution has its true values on every device", {
  skip_on_cran()
  all <- read_truth(truth_file("tukey.csv"))
  for_each_place(function(device, precision) {
    rows <- all[precision == "double" | abs(all$x) > 1e-36 & abs(all$truth) > 1e-36, ]
    value <- evaluate_truth(rows, function(...) call_family(..., precision, device))
    if (device == "host") expect_built_in(rows, value, precision)
    bound <- if (precision == "double") 1e-12 else 2^-19 * (1 + rows$cond)
    expect_lt(max(abs(value / rows$truth - 1) / bound), 1, label = paste(device, precision))
  })
})

test_that("the range of two numbers is a t statistic", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  q <- c(0.01, 1, 4, 30, 1e4)
  for (df in c(2, 30, 1e6, Inf)) {
    expected <- log(2) + pt(-q / sqrt(2), df, log.p = TRUE)
    expect_equal(
      gpu_ptukey(q, 2, df, lower.tail = FALSE, log.p = TRUE) / expected, rep(1, 5L),
      tolerance = 1e-12
    )
  }
  least <- gpu_ptukey(2^-1074, 2, 4, log.p = TRUE)
  expect_equal(least, log(sqrt(2) * dt(0, 4)) - 1074 * log(2), tolerance = 1e-14)
  expect_equal(gpu_qtukey(0.95, 3:4, 12, 2), qtukey(0.95, 3:4, 12, 2), tolerance = 1e-6)
})

test_that("quantiles come back through their tails where searches and sums are hardest", {
  skip_on_cran()
  device <- test_devices("double")[[1L]]
  cases <- list(
    chisq_ncp = list(-76.8, FALSE, list(df = 0.00143, ncp = 2.16e-4)),
    tukey = list(-81.3, TRUE, list(nmeans = 313, df = 2314, nranges = 7))
  )
  for (family in names(cases)) {
    case <- cases[[family]]
    at <- function(kind, x) {
      call_family(kind, family, x, case[[3L]], case[[2L]], TRUE, "double", device)
    }
    expect_equal(at("p", at("q", case[[1L]])), case[[1L]], tolerance = 1e-12, info = family)
  }
})

test_that("ncp has stats' place and recycling, and 0 gives the central value", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  x <- c(a = 0.25, b = 0.5, c = NA)
  shapes <- list(chisq = 3, t = 7, beta = 2:3, f = 4:5)
  for (family in names(shapes)) {
    call <- function(prefix, ncp) do.call(paste0(prefix, family), c(list(x), shapes[[family]], ncp))
    expect_equal(call("gpu_p", list(c(2, 1, 2))), call("p", list(c(2, 1, 2))), tolerance = 1e-8)
    expect_equal(call("gpu_p", list(numeric(3L))), call("gpu_p", NULL), tolerance = 1e-15)
  }
  expect_warning(bad <- gpu_pchisq(x, 3, c(-1, Inf, 1)), class = "strictgpu_warning_nan")
  expect_identical(bad, c(a = NaN, b = NaN, c = NA))
  # With no degrees of freedom there is an atom at 0.
  expect_equal(gpu_pchisq(c(-1, 0, 1), 0, c(2, 2, 2)), pchisq(c(-1, 0, 1), 0, 2))
  power <- function(n, d) pt(qt(0.975, n - 1), n - 1, d * sqrt(n), lower.tail = FALSE)
  expect_equal(gpu_kernel(power)(5:9, 0.8), power(5:9, 0.8), tolerance = 1e-10)
})

test_that("what cannot be summed is NaN with a warning", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  x <- c(1, 1e300)
  expect_warning(value <- gpu_pchisq(x, 3, x), class = "strictgpu_warning_nan")
  expect_identical(is.nan(value), c(FALSE, TRUE))
  expect_warning(expect_identical(gpu_psignrank(1e17, 1e9), NaN), class = "strictgpu_warning_nan")
})

test_that("random numbers follow their distributions", {
  skip_on_cran()
  withr::local_seed(1)
  cases <- list(
    chisq = c(3, 8), t = c(4, -2), beta = c(2, 3, 9), f = c(3, 9, 5), signrank = 40,
    wilcox = c(9, 6)
  )
  for (family in names(cases)) {
    for (device in unique(c(last_device(), test_devices("double")[[1L]]))) {
      drawn <- do.call(paste0("gpu_r", family), c(list(2e4), cases[[family]], device = device))
      points <- do.call(paste0("q", family), c(list(1:19 / 20), cases[[family]]))
      expected <- do.call(paste0("p", family), c(list(points), cases[[family]]))
      expect_lt(max(abs(stats::ecdf(drawn)(points) - expected)), 2 / sqrt(2e4), label = family)
    }
  }
})

test_that("derivatives of the sums agree with differences", {
  skip_on_cran()
  skip_if_not_installed("numDeriv")
  local_gpu_device(last_device())
  cases <- list(
    list(function(x, a, b) pchisq(x, a, b, log.p = TRUE), c(3, 2, 1.5), c(900, 5, 700)),
    list(function(x, a, b) dbeta(x, a, 3, b), c(0.4, 2, 6)),
    list(function(x, a, b) qf(x, 3, a, b), c(0.8, 9, 4)),
    list(function(x, a, b) pt(x, a, b), c(3, 12, 2.5), c(-2, 3, 0.5), c(-4, 5, -3)),
    list(function(x, a, b) b * qtukey(x, 3, a), c(0.3, 10, 1), c(0.95, 4, 2))
  )
  for (case in cases) {
    model <- gpu_model(
      case[[1L]], x = ~1, a = ~1, b = ~1, data = data.frame(row = 1), start = case[[2L]]
    )
    kernel <- gpu_kernel(case[[1L]])
    for (point in case[-1L]) {
      at <- function(p) -kernel(p[[1L]], p[[2L]], p[[3L]])
      info <- paste(deparse(body(case[[1L]])), toString(point))
      expect_equal(
        unname(model$gr(point)), numDeriv::grad(at, point), tolerance = 1e-8, info = info
      )
      second <- numDeriv::hessian(at, point, method.args = list(d = 0.01))
      expect_equal(unname(model$he(point)), second, tolerance = 1e-6, info = info)
    }
  }
  by_ncp <- gpu_deriv(function(x, ncp) pchisq(x, 3, ncp), "ncp")
  expect_equal(by_ncp(2, c(0, 1e-9)), rep(-dchisq(2, 5), 2L), tolerance = 1e-8)
})

test_that("gpu_verify() sees past stats' errors with ncp, and still sees a wrong value", {
  skip_on_cran()
  device <- test_devices("double")[[1L]]
  x <- c(-3, 1, 40, 90)
  result <- gpu_verify(gpu_pt, q = x, df = 2, ncp = 40, log.p = TRUE, device = device)
  expect_true(result$ok)
  expect_match(paste(format(result), collapse = " "), "known to be wrong")
  wrong <- gpu_kernel(function(q, df, ncp) pt(q, df, ncp) * (1 + 1e-9), device = device)
  expect_false(gpu_verify(wrong, pt, x, 2, 40)$ok)
})

test_that("the formulas that stand in for stats have the true values", {
  skip_on_cran()
  rows <- rbind(do.call(rbind, summed_rows$double), read_truth(truth_file("tukey.csv")))
  rows <- rows[grepl("^[dp].*(ncp|tukey)", rows$fn) & !(rows$fn == "ptukey" & rows$a > 20), ]
  value <- evaluate_truth(rows, function(kind, family, x, parameters, lower, log) {
    distribution <- find_distribution(paste0(kind, stats_family(family)))
    flags <- if (kind == "d") list(log = log) else list(lower.tail = lower, log.p = log)
    args <- c(rlang::set_names(list(x), distribution$first), parameters, flags)
    mend_stats(distribution$name, fault_variables(distribution, args))$value
  })
  scored <- score_truth(rows, value, "double")
  expect_identical(describe_rows(scored[scored$scaled > 1000, ]), character())
})

test_that("the multinomial distribution is stats'", {
  skip_on_cran()
  local_gpu_device(last_device())
  withr::local_seed(1)
  prob <- c(a = 1, b = 0, c = 2, d = 7)
  counts <- gpu_rmultinom(1e4, 10, prob)
  expect_identical(attributes(counts), attributes(rmultinom(1e4, 10, prob)))
  expect_true(is.integer(counts) && all(colSums(counts) == 10))
  for (drawn in list(counts, gpu_replicate(1e4, rmultinom(1, 10, prob)))) {
    expect_lt(max(abs(cov(t(drawn)) - (diag(prob) - outer(prob, prob) / 10))), 0.12)
    expect_lt(max(abs(rowMeans(drawn) - prob)), 0.06)
  }
  some <- cbind(counts[, 1:20], c(1, 1, 0, 0), 0)
  expect_equal(
    gpu_dmultinom(some, prob = prob), apply(some, 2L, dmultinom, prob = prob), tolerance = 1e-13
  )
  expect_equal(
    gpu_dmultinom(c(1e12, 0), prob = c(1, 1e-20), log = TRUE) / -1e-8, 1, tolerance = 1e-14
  )
  expect_equal(gpu_dmultinom(1:3, prob = matrix(1:3, 1L)), dmultinom(1:3, prob = 1:3))
  expect_error(gpu_dmultinom(1:2, 4, 1:2), "total", class = "strictgpu_error_argument")
  expect_error(gpu_rmultinom(1, 4, c(0, 0)), "`prob`", class = "strictgpu_error_argument")
})

test_that("with a vast df, the noncentral t is a normal distribution on both sides of 0", {
  skip_on_cran()
  for_each_place(function(device, precision) {
    if (!builds_quickly(device)) return()
    powers <- if (precision == "double") c(24:40, 100, 300) else 11:37
    grid <- expand.grid(x = c(-2, -2^-100, 0.5, 3), df = 10^powers)
    at <- function(kind, x) {
      call_family(kind, "t_ncp", x, list(df = grid$df, ncp = 1), TRUE, TRUE, precision, device)
    }
    tolerance <- 16 * machine_epsilon(precision)
    expect_relative(at("p", grid$x), pnorm(grid$x, 1, log.p = TRUE), tolerance)
    expect_relative(at("d", grid$x), dnorm(grid$x, 1, log = TRUE), tolerance)
    depth <- rep(-8, nrow(grid))
    expect_relative(at("q", depth), qnorm(depth, 1, log.p = TRUE), tolerance)
  })
})

test_that("the far side of the noncentral t is a power out to the greatest number", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  for (df in c(1e-100, 0.5, 30)) {
    tails <- gpu_pt(-2^c(100, 1023), df, 40, log.p = TRUE)
    expect_equal(tails[[2L]], tails[[1L]] - 923 * log(2) * df, tolerance = 1e-14)
    densities <- gpu_dt(-2^c(100, 1023), df, 40, log = TRUE)
    expect_equal(densities, tails + log(df) - c(100, 1023) * log(2), tolerance = 1e-14)
  }
  # So far out, ncp is lost.
  q <- -10^c(13, 17, 19, 25)
  expect_equal(
    gpu_pt(q, 1e36, 1e-9, log.p = TRUE) / (-5e35 * log1p(q^2 / 1e36)), rep(1, 4L),
    tolerance = 1e-14
  )
})

test_that("a tiny shape gives its share of a noncentral mass, or NaN", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  b <- c(1e-30, 1e-300)
  for (mass in list(gpu_pbeta(0.5, 2, b, 1), gpu_dbeta(0.5, 2, b, 1), gpu_df(2, 3, b, 1))) {
    expect_equal(mass[[2L]] / mass[[1L]] * 1e270, 1, tolerance = 1e-12)
  }
  expect_equal(gpu_dt(2, b, 1) / b, rep(pnorm(1) / 2, 2L), tolerance = 1e-12)
  unsure <- alist(
    gpu_dchisq(b, b, 1), gpu_dt(-2, b, 1), gpu_pchisq(1, b, b), gpu_pbeta(0.5, b, b, 1)
  )
  for (call in unsure) {
    expect_warning(value <- eval(call), class = "strictgpu_warning_nan")
    expect_identical(is.nan(value), c(FALSE, TRUE), info = deparse(call))
  }
})

test_that("Tukey's far quantiles come to their limit as df grows", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  # So far out, one of the three pairs is all that counts.
  limit <- sqrt(2) * qnorm(1e-300 / 6, lower.tail = FALSE)
  value <- gpu_qtukey(1e-300, 3, 10^c(20, 26, 36, 38, 40, 60, 300), lower.tail = FALSE)
  expect_relative(value, rep(limit, 7L), 1e-14)
})
