test_that("a baseline accepts old findings wherever they move, and no new one", {
  slip <- "o[0] *= 0.1; // \"\u00e9\\ "
  old <- float_kernel(c("n++;", paste(slip, "x")))
  slip <- old[[3L]]
  folder <- local_sources("inst/a.cl" = old, DESCRIPTION = "Package: p")
  expect_message(path <- gpu_lint_baseline(folder), "1 finding")
  expect_true(endsWith(path, "inst/strictgpu-baseline.json"))
  lines_after <- function(...) {
    writeLines(c(...), file.path(folder, "inst/a.cl"), useBytes = TRUE)
    gpu_lint_package(folder)$line
  }
  expect_identical(lines_after(old), integer())
  expect_output(print(gpu_lint_package(folder)), "no findings, besides 1 in the baseline")
  expect_success(expect_strict_package(folder))
  expect_identical(gpu_lint_package(folder, baseline = FALSE)$line, 3L)
  # As when the package is installed.
  expect_identical(nrow(gpu_lint_package(file.path(folder, "inst"))), 0L)

  expect_identical(lines_after("", "// new", paste("  ", old)), integer())
  expect_identical(lines_after(float_kernel(c("n--;", slip), "renamed")), integer())
  expect_identical(lines_after(float_kernel(c(slip, "n++;", slip))), 2L)
  expect_identical(lines_after(float_kernel(c("n++;", slip, slip))), 4L)
  expect_identical(lines_after(sub("f(", "g(", old, fixed = TRUE), old), 3L)
  expect_identical(lines_after(float_kernel(""), float_kernel(slip, "g")), 5L)
  writeLines(old, file.path(folder, "b.cl"), useBytes = TRUE)
  expect_identical(lines_after(old), 3L)
})

test_that("a baseline may be empty, but not missing, damaged or another file", {
  folder <- local_sources(a.cl = float_kernel(""), notes.json = "{\"findings\": []}")
  path <- suppressMessages(gpu_lint_baseline(folder))
  writeLines(float_kernel("o[0] *= 0.1;"), file.path(folder, "a.cl"))
  expect_identical(nrow(gpu_lint_package(folder)), 1L)
  for (text in c("<<<<<<< HEAD", "{\"strictgpu_baseline\": 1, \"findings\": [{\"file\": 1}]}")) {
    writeLines(text, path)
    expect_error(gpu_lint_package(folder), "damaged", class = "strictgpu_error_file")
  }
  expect_error(gpu_lint_package(folder, baseline = tempfile()), class = "strictgpu_error_file")
  notes <- file.path(folder, "notes.json")
  expect_error(gpu_lint_baseline(folder, notes), class = "strictgpu_error_file")
  expect_identical(readLines(notes), "{\"findings\": []}")
  expect_error(gpu_lint_baseline(local_sources()), class = "strictgpu_error_source")
})
