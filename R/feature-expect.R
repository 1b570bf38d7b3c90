#' Test kernels with testthat
#'
#' `expect_gpu_matches()` passes if [gpu_verify()] does. `expect_strict_kernel()` passes if
#' [gpu_lint()] finds device code, can check all of it, and has no finding; it needs no device.
#' Their failures say enough to act on from a log.
#'
#' `test_each_gpu()` is `testthat::test_that()` repeated on every usable device and in every
#' precision that it has. Each repeat is a test of its own, named for both. In `code`, `device` is
#' the device's id and the default device, and `precision` is `"double"` or `"single"`. With no
#' device the test is skipped, unless `STRICTGPU_REQUIRE` forbids that; see
#' [skip_if_no_gpu_feature()].
#'
#' @inheritParams gpu_verify
#' @param code For `expect_strict_kernel()`, kernel text or a kernel from [gpu_kernel()]. For
#'   `test_each_gpu()`, the test's code.
#' @param precision For the expectations, as in [gpu_verify()] and [gpu_lint()]. For
#'   `test_each_gpu()`, the precisions to repeat in.
#' @param file,defines,include See [gpu_lint()].
#' @param desc The test's name.
#' @param devices Ids or backends' names to keep to. `NULL` means all.
#' @return Invisibly: the verification; the findings; and whether each repeat passed.
#' @examplesIf requireNamespace("testthat", quietly = TRUE)
#' path <- system.file("examples", "dnorm.cl", package = "strictgpu")
#' expect_strict_kernel(file = path)
#'
#' test_each_gpu("the density is right", precision = "single", devices = "host", {
#'   expect_gpu_matches(gpu_kernel(file = path), dnorm, input = -3:3, mu = 0, sigma = 1)
#' })
#' @export
expect_gpu_matches <- function(kernel, reference = NULL, ..., device = NULL, precision = NULL,
                               tolerance = NULL, subnormals = TRUE, .n = NULL) {
  rlang::check_installed("testthat")
  result <- verify(verify_request(environment(), sys.call(), parent.frame(), list(...)))
  testthat::expect(result$ok, if (result$ok) "" else failure_message(result))
  invisible(result)
}

# A log's reader cannot ask which driver it was.
failure_message <- function(result) {
  failed <- Filter(function(trial) isFALSE(trial$ok), result$trials)
  drivers <- vapply(failed, function(trial) {
    device <- trial$device
    sprintf("%s: %s, driver %s.", device_label(device), device$platform, device$driver)
  }, "")
  paste(c(format(result), drivers), collapse = "\n")
}

#' @rdname expect_gpu_matches
#' @export
expect_strict_kernel <- function(code, precision = NULL, file = NULL, defines = NULL,
                                 include = NULL) {
  rlang::check_installed("testthat")
  if (missing(code)) code <- NULL
  findings <- if (inherits(code, "gpu_function_kernel")) {
    gpu_lint(gpu_source(code), function_state(code)$precision)
  } else if (inherits(code, "gpu_kernel")) {
    recipe <- kernel_state(code)$recipe
    if (is.null(recipe$code)) {
      abort_gpu("argument", "A precompiled kernel has no text to check.", argument = "code")
    }
    precision <- precision %||% recipe$precision
    check_text(recipe$code, precision, recipe$defines, recipe$include, FALSE, recipe$name)$findings
  } else {
    gpu_lint(code, precision, file, defines, include)
  }
  unchecked <- attr(findings, "unchecked")
  message <- c(
    if (nrow(findings) > 0L) {
      sprintf("%s is not strictly typed: %s.", file %||% "The kernel", count_findings(findings))
    },
    format_findings(findings, 20L), unchecked,
    if (any(findings$fixable)) "gpu_fix() gives the mended text."
  )
  testthat::expect(nrow(findings) == 0L && is.null(unchecked), paste(message, collapse = "\n"))
  invisible(findings)
}

#' @rdname expect_gpu_matches
#' @export
test_each_gpu <- function(desc, code, precision = c("double", "single"), devices = NULL) {
  rlang::check_installed("testthat")
  if (missing(desc)) abort_missing("desc")
  if (missing(code)) abort_missing("code")
  check_string(desc)
  if (length(precision) == 0L) abort_argument("precision", "one or both precisions", precision)
  lapply(precision, check_precision)
  known <- is.character(devices) && all(sub(":[0-9]+$", "", devices) %in% backend_names())
  if (!is.null(devices) && !known) abort_argument("devices", "ids or backends' names", devices)

  code <- substitute(code)
  caller <- parent.frame()
  run <- function(name, code, bindings = list()) {
    test <- as.call(list(testthat::test_that, name, call("{", code)))
    isTRUE(eval(test, list2env(bindings, parent = caller)))
  }
  is_wanted <- function(device) is.null(devices) || any(c(device$id, device$backend) %in% devices)
  wanted <- Filter(is_wanted, usable_devices())
  passed <- logical()
  for (device in wanted) {
    for (one in setdiff(precision, if (!device$fp64) "double")) {
      name <- sprintf("%s [%s, %s]", desc, device_label(device), one)
      passed[[name]] <- with_gpu_device(
        device, run(name, code, list(device = device$id, precision = one))
      )
    }
  }
  # What CI requires must not go missing from the loop unseen.
  backends <- if (is.null(devices)) backend_names() else sub(":.*", "", devices)
  absent <- setdiff(backends, vapply(wanted, `[[`, "", "backend"))
  if (length(passed) == 0L || any(absent %in% required_features())) {
    features <- c(absent, if (length(passed) == 0L) c("gpu", if (!"single" %in% precision) "fp64"))
    reason <- "there is no usable device for this test"
    passed[[desc]] <- run(
      desc, as.call(list(skip_unless_required, reason, features, required_features()))
    )
  }
  invisible(passed)
}
