test_that("a pass prints in a few lines", {
  r <- gpu_verify(example_kernel(one_device()), dnorm, 1:10 / 2, 0, 1)
  expect_lte(length(format(r)), 6L)
  expect_match(
    printed(r), "^PASS: dnorm matches stats::dnorm in single precision.*median.*worst.*Reproduce"
  )
})

test_that("the printed call reproduces the worst point, bit for bit", {
  device <- one_device()
  k <- example_kernel(device)
  for (r in list(
    gpu_verify(k, dlogis), gpu_verify(k, function(x, ...) dnorm(x)),
    gpu_verify(gpu_dnorm, device = device)
  )) {
    again <- eval(str2lang(r$trials[[device]]$call))
    expect_identical(again$ok, r$ok)
    expect_identical(summary(again)$points, 1L)
    expect_identical(summary(again)$worst_error, summary(r)$worst_error)
  }
})

test_that("the printed call runs, whatever the names, the tolerance and the kind of failure", {
  device <- one_device()
  k <- gpu_kernel(function(x, precision) x * precision, device = device)
  text <- item_kernel("const float a", "output[i] = a / i;", "float")
  inverse <- gpu_kernel(text, device = device)
  limits <- c(scaled = 1, ulp = 1, relative = 1e-9, absolute = 1e-30) / 3
  results <- list(
    gpu_verify(k, `*`, 1:3 / 2, 2), gpu_verify(k, 1:3 / 2, 2, tolerance = limits),
    gpu_verify(inverse, function(a) a / c(1, 1:3), a = 6, .n = 4)
  )
  again <- lapply(results, function(r) summary(eval(str2lang(r$trials[[device]]$call))))
  expect_identical(vapply(again, `[[`, 0L, "failed"), c(0L, 0L, 1L))
})

test_that("numbers are printed so that R reads them back", {
  for (format in c("single", "double")) {
    x <- cpp_round_to(any_values(400, real_types[[format]]), format)
    read <- vapply(
      number_text(x, format), function(text) eval(str2lang(text)), 0, USE.NAMES = FALSE
    )
    expect_true(identical(cpp_round_to(read, format), x, num.eq = FALSE, single.NA = TRUE))
  }
  expect_identical(number_text(0.1, "single"), "0.1")
})

test_that("all devices make one table, with a row for one that cannot run the kernel", {
  devices <- gpu_devices()
  devices <- devices[devices$usable, ]
  r <- gpu_verify(
    gpu_kernel(kernel_text("output[i] = x;", "double"), device = one_device()), identity, 1:4,
    device = "all"
  )
  table <- summary(r)
  expect_true(r$ok)
  expect_identical(table$device, devices$id)
  expect_identical(table$verdict, ifelse(devices$fp64, "pass", "skip"))
  expect_identical(nrow(as.data.frame(r)), 4L * sum(devices$fp64))
  expect_identical(grepl("Skipped", printed(r)), !all(devices$fp64))
})

test_that("a parameter cannot hide a column of the table", {
  k <- gpu_kernel(function(error, result) error + result, device = one_device())
  points <- as.data.frame(gpu_verify(k, error = 1, result = 2))
  expect_identical(
    unlist(points[c("error.1", "result.1", "error", "result")], use.names = FALSE), c(1, 2, 0, 3)
  )
})

test_that("the worst inputs are distinct, and a nameless kernel goes by its variable", {
  halve <- gpu_kernel(function(x) x / 2, device = one_device())
  r <- gpu_verify(halve, function(x) x / 2 + (x > 1), c(1, 2, 2, 2, 3))
  expect_match(printed(r), "^FAIL: halve does not.*Worst: x = 2: [^:]* x = 3: [^:]*\\*")
})
