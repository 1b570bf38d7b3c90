test_that("each special function passes, beside base R and its known faults", {
  skip_on_cran()
  device <- test_devices("double")[[1L]]
  for (name in names(specials())) {
    ours <- get0(paste0("gpu_", name)) %||% get(name)
    for (precision in c("double", "single")) {
      result <- gpu_verify(ours, device = device, precision = precision, .n = 3000)
      expect_true(result$ok, label = paste(name, precision))
    }
  }
})

test_that("where base R is wrong, a right kernel passes and a wrong one still fails", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  cases <- list(
    besselI = list(c(712, 1e-100), 2.5), besselK = list(c(708, 2^-1070), 0),
    choose = list(c(1e-8, 4e6 + 0.25), 2), trigamma = list(1e154), digamma = list(1e-306)
  )
  for (name in names(cases)) {
    fn <- get(name)
    formals <- formals(args(fn))[seq_along(cases[[name]])]
    call <- as.call(lapply(c(name, names(formals)), as.name))
    verify_times <- function(factor) {
      kernel <- gpu_kernel(rlang::new_function(formals, bquote(.(factor) * .(call))))
      do.call(gpu_verify, c(list(kernel, fn), cases[[name]]))
    }
    right <- verify_times(1)
    expect_true(right$ok, label = name)
    # R 4.6 has mended choose().
    ratio <- suppressWarnings(do.call(fn, cases[[name]])) / as.data.frame(right)$result
    is_noted <- grepl(paste0("base::", name, " is known to be wrong"), printed(right), fixed = TRUE)
    expect_identical(is_noted, !isTRUE(all(abs(ratio - 1) < 2e-15)), label = name)
    expect_false(any(as.data.frame(verify_times(1 + 1e-8))$ok), label = name)
  }
})

test_that("a reference is blamed for a fault of stats inside it, and for no more", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  twice <- function(q, ncp) 2 * pt(q, 10, ncp)
  result <- gpu_verify(gpu_kernel(twice), q = c(-1, 1), ncp = 5)
  expect_identical(causes(result), "reference")
  expect_match(printed(result), "calls stats::pt where that is known to be wrong", fixed = TRUE)
  wrong <- gpu_kernel(function(q, ncp) 2 * pt(q, 10, ncp + 1e-8))
  result <- gpu_verify(wrong, twice, q = c(-1, 1), ncp = 5)
  expect_false(result$ok || "reference" %in% causes(result))
})
