# The ids of every usable device that has `precision`. Tests loop over them.
#
# STRICTGPU_TEST_DEVICES narrows them to some ids or backends, as "cuda,opencl:0". With none left
# the test is skipped, unless STRICTGPU_REQUIRE says that this machine must have some.
test_devices <- function(precision = "single", backends = c("cuda", "opencl", "host")) {
  devices <- gpu_devices()
  keep <- devices$usable & (precision == "single" | devices$fp64) & devices$backend %in% backends
  if (!any(keep) && any(backends %in% required_features())) {
    stop("STRICTGPU_REQUIRE names a backend that has no device with ", precision, " precision.")
  }
  wanted <- strsplit(Sys.getenv("STRICTGPU_TEST_DEVICES"), "[, ]+")[[1L]]
  if (length(wanted) > 0L) keep <- keep & (devices$id %in% wanted | devices$backend %in% wanted)
  testthat::skip_if_not(any(keep), paste("no usable device among:", toString(backends)))
  ids <- devices$id[keep]
  if (length(wanted) > 0L || identical(Sys.getenv("NOT_CRAN"), "true")) {
    return(ids)
  }
  # CRAN allows minutes, and each device compiles every kernel for itself.
  c(intersect(ids, "host"), ids)[[1L]]
}

# CUDA C++ is convicted only where a card and the host can bear witness for each other.
cuda_blame <- function() {
  devices <- gpu_devices()
  if (all(c("cuda", "host") %in% devices$backend[devices$usable])) "kernel" else "unknown"
}
