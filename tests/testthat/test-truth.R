by_family <- function(rows) split(rows, substring(rows$fn, 2L))
double_rows <- by_family(rbind(
  read_truth(truth_file("double.csv")), read_truth(truth_file("nbinom-mu.csv"))
))
single_rows <- by_family(read_truth(truth_file("single.csv")))
extreme_rows <- by_family(read_truth(truth_file("extreme.csv")))
end_rows <- list(
  double = by_family(read_truth(truth_file("ends-double.csv"))),
  single = by_family(read_truth(truth_file("ends-single.csv")))
)

test_that("the tables cover every family, and the score sees what is wrong", {
  for (table in c(list(double_rows, single_rows, extreme_rows), end_rows)) {
    expect_setequal(names(table), kernel_families())
  }
  rows <- data.frame(fn = c("pt", "pt", "pt", "qpois"), log = FALSE, truth = 1.5)
  rows$cond <- c(1, 1, 1, 0)
  value <- c(1.5 + 34 * 2^-52, NaN, Inf, 1.5 + 2^-52)
  expect_identical(score_truth(rows, value, "double")$scaled, c(17, Inf, Inf, Inf))
  expect_identical(truth_ulps(c(2^-1074, Inf), c(0, Inf), "double"), c(1, 0))
})

for (family in kernel_families()) {
  test_that(paste("the", family, "family has its true values on every device"), {
    if (!family %in% c("norm", "gamma")) skip_on_cran()
    for (device in test_devices("single")) {
      expect_true_values(single_rows[[family]], "single", device)
    }
    for (device in test_devices("double")) {
      expect_true_values(double_rows[[family]], "double", device)
      expect_true_values(extreme_rows[[family]], "double", device, check_median = FALSE)
    }
  })
}

# The rows that a device can be given and can answer: one that flushes subnormal numbers has none.
rows_within_reach <- function(rows, precision, device) {
  least <- if (precision == "double") 2^-1022 else 2^-126
  parameters <- list(mean = least / 2, sd = 1)
  median <- call_family("q", "norm", 0.5, parameters, TRUE, FALSE, precision, device)
  if (median > 0) {
    return(rows)
  }
  sizes <- abs(as.matrix(rows[c("x", "a", "b", "c", "truth")]))
  if (endsWith(rows$fn[[1L]], "exp")) sizes[, "a"] <- 1 / sizes[, "a"]
  rows[rowSums(sizes > 0 & sizes < least, na.rm = TRUE) == 0, ]
}

for (family in kernel_families()) {
  test_that(paste("the", family, "family has its true values at the ends of the range"), {
    if (family != "norm") skip_on_cran()
    for_each_place(function(device, precision) {
      rows <- rows_within_reach(end_rows[[precision]][[family]], precision, device)
      expect_setequal(rows$fn, paste0(c("d", "p", "q"), family))
      expect_true_values(rows, precision, device, check_median = FALSE)
    })
  })
}

test_that("the R functions take huge parameters, wide offsets and degenerate shapes", {
  skip_on_cran()
  for (device in test_devices("double")) {
    values <- c(
      gpu_dt(1, 1e308, device = device), gpu_punif(0, -1e308, 1e308, device = device),
      gpu_pnorm(-1e308, 1e308, 1e308, device = device)
    )
    truth <- c(0.24197072451914334, 0.5, 0.022750131948179209)
    expect_lte(max(truth_ulps(values, truth, "double")), 2, label = device)
    masses <- gpu_pbeta(0, c(0, 0, 3, 3), c(3, 0, Inf, 0), device = device)
    expect_identical(masses, c(1, 0.5, 1, 0), info = device)
  }
})

known_cases <- do.call(rbind, lapply(c("reported-cases.csv", "stats-faults.csv"), function(name) {
  utils::read.csv(truth_file(name), colClasses = "character")[c("call", "truth")]
}))

# Evaluates the text of a call to stats on a device.
evaluate_case <- function(text, device) {
  call <- str2lang(text)
  name <- as.character(call[[1L]])
  arguments <- lapply(as.list(match.call(getExportedValue("stats", name), call))[-1L], eval)
  parameters <- arguments[-1L][!names(arguments)[-1L] %in% c("lower.tail", "log.p", "log")]
  call_family(
    substr(name, 1L, 1L), substring(name, 2L), arguments[[1L]], parameters,
    !isFALSE(arguments$lower.tail), isTRUE(arguments$log.p) || isTRUE(arguments[["log"]]),
    "double", device
  )
}

test_that("calls that stats or other libraries get wrong have their true values", {
  skip_on_cran()
  for (device in test_devices("double")) {
    value <- vapply(known_cases$call, evaluate_case, 0, device)
    distance <- truth_ulps(value, as.numeric(known_cases$truth), "double")
    expect_identical(known_cases$call[distance > scaled_error_bound], character(), info = device)
  }
})

test_that("a large binomial's log probability keeps its digits in single precision", {
  skip_on_cran()
  parameters <- list(size = 5e6, prob = to_single(stats::plogis(-8)))
  expected <- stats::dbinom(3849, parameters$size, parameters$prob, log = TRUE)
  for (device in test_devices("single")) {
    value <- call_family("d", "binom", 3849, parameters, TRUE, TRUE, "single", device)
    expect_lte(truth_ulps(value, expected, "single"), 2)
  }
})
