calls <- everyday_calls()

for (package in names(calls)) {
  test_that(paste(package, "gives for a gpu_vector what it gives for the plain vector"), {
    skip_on_cran()
    skip_if_not_installed(package)
    local_gpu_device(last_device())
    expect_identical(everyday_differences(calls[[package]], gpu_vector), character())
  })
}

test_that("the sweep notices another value, another type, and a failure on either side", {
  shifted <- function(x) x + 1L
  expect_length(everyday_differences(c("sum(v)", "any(l)", "length(v)"), shifted), 1L)
  expect_match(everyday_differences("i", as.double), "types differ")
  expect_length(everyday_differences(c("stopifnot(v < 6)", "stopifnot(v > 1)"), shifted), 2L)
  expect_match(everyday_differences("no_such_function(v)", identity), "plain")
})
