#' Skip a test that this machine cannot run
#'
#' `skip_if_no_gpu_feature()` skips a testthat test, with the reason, unless every feature named is
#' available. `skip_if_gpu_faulty()` skips it if the device is missing, or is known or measured to
#' miscompute. Both are silent, also on a machine with no driver.
#'
#' @section Requiring features in CI:
#' A skip can hide a broken set-up. Set the environment variable `STRICTGPU_REQUIRE` to the features
#' that a machine must have, as in `STRICTGPU_REQUIRE=opencl,fp64`, and a skip for one of them
#' becomes an error of class `strictgpu_error_required`. So does a skip by `skip_if_gpu_faulty()`,
#' if the device's backend is required, or `gpu` is and the device is one. An unknown name in the
#' variable is an error too.
#'
#' @inheritParams gpu_features
#' @param device A device; see [gpu_devices()] and, for what `NULL` means to a feature,
#'   [gpu_features()].
#' @param probe Whether to run [gpu_probe()] first on an OpenCL or CUDA device. That takes a few
#'   seconds, once for each driver. Otherwise only the list and cached results count.
#' @return `TRUE`, invisibly, if the test is to go on.
#' @seealso [gpu_has()], [gpu_register_feature()], [gpu_known_issues()], [gpu_probe()]
#' @export
#' @examplesIf requireNamespace("testthat", quietly = TRUE)
#' testthat::test_that("the density is right on CUDA", {
#'   skip_if_no_gpu_feature("cuda")
#'   skip_if_gpu_faulty("cuda")
#'   testthat::expect_equal(gpu_dnorm(1, device = "cuda"), dnorm(1))
#' })
skip_if_no_gpu_feature <- function(feature, device = NULL) {
  feature <- unique(match_features(feature))
  check_device_name(device)
  required <- required_features()
  # The required ones go first, so that a skip for another does not hide their absence.
  for (name in feature[order(!feature %in% required)]) {
    state <- feature_state(name, device)
    if (!state$available) {
      lack <- if (state$built) "available" else "built"
      skip_unless_required(sprintf("%s is not %s: %s", name, lack, state$detail), name, required)
    }
  }
  invisible(TRUE)
}

#' @rdname skip_if_no_gpu_feature
#' @export
skip_if_gpu_faulty <- function(device = NULL, probe = TRUE) {
  check_flag(probe)
  request <- check_device_name(device)
  required <- required_features()
  device <- tryCatch(resolve_device(device), strictgpu_error_device = function(error) NULL)
  if (is.null(device)) {
    concerned <- if (nzchar(request)) sub(":.*", "", request) else builtin_features
    reason <- paste("there is no usable device:", try_devices(request, "runs")$detail)
    skip_unless_required(reason, intersect(concerned, c(backend_names(), "gpu")), required)
  }
  if (probe && !device$in_process) gpu_probe(device)
  faults <- device_faults(device)
  if (nrow(faults) > 0L) {
    reason <- sprintf("%s is faulty: %s", device_label(device), toString(faults$id))
    skip_unless_required(reason, c(device$backend, if (device$type == "gpu") "gpu"), required)
  }
  invisible(TRUE)
}

required_features <- function() {
  names <- strsplit(Sys.getenv("STRICTGPU_REQUIRE"), "[,;[:space:]]+", useBytes = TRUE)[[1L]]
  names <- names[nzchar(names)]
  if (length(names) > 0L) match_features(names, "STRICTGPU_REQUIRE")
}

skip_unless_required <- function(reason, features, required) {
  required <- intersect(features, required)
  if (length(required) > 0L) {
    abort_gpu("required", feature = required, c(
      sprintf("STRICTGPU_REQUIRE names %s, so this test may not be skipped.", toString(required)),
      x = reason, i = "gpu_sitrep() says what to do."
    ))
  }
  rlang::check_installed("testthat")
  testthat::skip(reason)
}
