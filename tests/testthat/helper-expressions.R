# Runs `check(device, precision)` for every device in every precision that it has.
for_each_place <- function(check) {
  for (precision in c("double", "single")) {
    for (device in test_devices(precision)) check(device, precision)
  }
}

# One device is enough for what does not depend on it.
last_device <- function(precision = "double") utils::tail(test_devices(precision), 1L)

expect_relative <- function(actual, expected, tolerance = 1e-14) {
  expect_lt(max(abs(actual / expected - 1)), tolerance)
}

# `x` as it is after a trip through `precision`.
rounded_to <- function(x, precision) {
  if (precision == "single" && is.double(x)) to_single(x) else x
}

# testthat's comparisons take NA and NaN to be the same.
expect_same <- function(actual, expected, ulp = 0, precision = "double", info = NULL) {
  if (is_gpu_vector(actual)) actual <- values_of(actual)
  expect_identical(attributes(actual), attributes(expected), info = info)
  allowed <- ifelse(is.finite(expected), ulp * machine_epsilon(precision) * abs(expected), 0)
  close <- actual == expected | abs(as.double(actual) - expected) <= allowed
  same <- ifelse(is.na(expected), is.na(actual) & is.nan(actual) == is.nan(expected), close)
  wrong <- utils::head(which(!same %in% TRUE), 3L)
  expect(
    length(actual) == length(expected) && length(wrong) == 0L,
    sprintf("At %s: %s, not %s.", toString(wrong), toString(sprintf("%.17g", actual[wrong])),
      toString(sprintf("%.17g", expected[wrong]))),
    info = info
  )
}

# A function of `formals` and `case` that gives the value of `cases[[case]]`. Builds are slow, so
# many expressions share one kernel.
switching_function <- function(formals, cases, env = parent.frame()) {
  body <- NA
  for (i in rev(seq_along(cases))) body <- call("if", call("==", quote(case), i), cases[[i]], body)
  as.function(c(formals, list(case = 1L), body), envir = env)
}

# Mesa's CPU driver writes every fma() out in integer code, and takes minutes over a long kernel.
builds_quickly <- function(device) !grepl("llvmpipe", gpu_device(device)$name, fixed = TRUE)

# R's own result, one element at a time. Where R stops at an NA condition, a kernel gives NA.
by_element <- function(fn, ...) {
  mapply(function(...) tryCatch(fn(...), error = function(e) NA), ...)
}
