test_that("the status tells a pass, findings and a check that was not made apart", {
  status <- function(body, ...) run_lint(local_sources(a.cl = float_kernel(body)), ...)$status
  expect_identical(status("o[0] = 0.0;"), 0L)
  expect_identical(status("o[0] = 0.0;", "--fail-on=note"), 1L)
  expect_identical(status("o[0] *= 0.1;"), 1L)
  expect_identical(status("o[0] *= 0.1;", "--fail-on", "error"), 0L)
  expect_identical(status("o[0] = 1 / 2 * x;", "--fail-on", "error"), 1L)
  expect_identical(status("o[0] = 1 / 2 * x;", "--disable", "float_type,integer_division"), 0L)
  expect_identical(status(c("#if A == 2", "o[0] *= 0.1;", "#endif"), "--define", "A=2"), 1L)
  expect_identical(status("#include \"absent.h\""), 0L)
  expect_identical(status("#include \"absent.h\"", "--complete"), 2L)
  expect_identical(run_lint(local_sources())$status, 2L)
  expect_identical(run_lint(tempfile())$status, 2L)
  for (wrong in list(
    "--fail", "--format", "--format=xml", "second", c("--fix", "--diff"), "--disable=no", "--fix=no"
  )) {
    expect_identical(status("", wrong), 2L, label = wrong[[1L]])
  }
  expect_match(run_lint("--help")$output[[1L]], "^Usage")
})

test_that("it writes baselines, diffs and fixes", {
  folder <- local_sources(a.cl = float_kernel("o[0] *= 0.1;"))
  expect_match(run_lint(folder)$output[[1L]], paste0(folder, "/a.cl:2:9: warning"), fixed = TRUE)
  expect_identical(run_lint(folder, "--write-baseline")$status, 0L)
  expect_identical(run_lint(folder)$status, 0L)
  diff <- run_lint(folder, "--diff")
  expect_identical(list(diff$status, diff$output[[6L]]), list(1L, "+o[0] *= 0.1f;"))
  expect_identical(run_lint(folder, "--no-baseline")$status, 1L)
  expect_identical(run_lint(folder, "--fix")$status, 0L)
  expect_identical(run_lint(folder, "--no-baseline")$status, 0L)
})

test_that("SARIF has each finding's rule, level and place, and what was passed over", {
  folder <- local_sources("k/a b%20.cl" = float_kernel("/* \u00e9 */ o[0] = 1 / 2 * x;"))
  writeBin(raw(9L), file.path(folder, "b.cl"))
  output <- withr::local_tempfile()
  expect_identical(run_lint(folder, "--format", "sarif", "--output", output)$status, 1L)
  log <- jsonlite::read_json(output)
  run <- log$runs[[1L]]
  result <- run$results[[1L]]
  expect_identical(c(log$version, result$level), c("2.1.0", "error"))
  expect_identical(run$tool$driver$rules[[result$ruleIndex + 1L]]$id, "integer_division")
  expect_identical(result$locations[[1L]]$physicalLocation, list(
    artifactLocation = list(uri = "k/a%20b%2520.cl", uriBaseId = "SRCROOT"),
    region = list(startLine = 2L, startColumn = 18L)
  ))
  notice <- run$invocations[[1L]]$toolExecutionNotifications[[1L]]
  expect_identical(notice$locations[[1L]]$physicalLocation$artifactLocation$uri, "b.cl")
  clean <- run_lint(local_sources(a.cl = float_kernel("")), "--format=sarif")$output
  expect_identical(jsonlite::parse_json(paste(clean, collapse = ""))$runs[[1L]]$results, list())
})

test_that("the script ends R with the status", {
  skip_on_cran()
  script <- system.file("exec", "strictgpu-lint", package = "strictgpu", mustWork = TRUE)
  folder <- local_sources(a.cl = float_kernel("o[0] *= 0.1;"))
  run <- callr::rscript(script, c("--fail-on", "warning", folder),
    show = FALSE, fail_on_status = FALSE
  )
  expect_identical(run$status, 1L)
  expect_match(run$stdout, "a.cl:2:9")
})
