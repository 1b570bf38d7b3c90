# The environment variables that put a fresh R process (see in_fresh_r()) on the stand-in NVIDIA
# driver of fixtures/libcuda/, with no OpenCL driver. `fail` is such as "cuModuleLoadData=209".
standin_cuda <- function(capability = 90, version = 13000, fail = "") {
  testthat::skip_on_os(c("windows", "mac"))
  testthat::skip_if_not(cpp_build_info()$cuda, "strictgpu was built --without-cuda")
  library <- file.path(tempdir(), "libcuda-standin.so")
  if (!file.exists(library)) {
    source <- testthat::test_path("fixtures", "libcuda", "libcuda.cpp")
    compiler <- trimws(callr::rcmd("config", "CXX17")$stdout)
    command <- paste(compiler, "-std=c++17 -shared -fPIC", shQuote(source), "-o", shQuote(library))
    if (system(command) != 0L) stop("cannot build the stand-in: ", command)
  }
  variables <- c(
    no_drivers(),
    STANDIN_CUDA_CAPABILITY = capability, STANDIN_CUDA_VERSION = version, STANDIN_CUDA_FAIL = fail
  )
  replace(variables, "STRICTGPU_LIBCUDA", library)
}

# Likewise, for a machine with no driver at all.
no_drivers <- function() {
  c(
    only_drivers(NULL), STRICTGPU_LIBCUDA = tempfile(), STRICTGPU_REQUIRE = "",
    STRICTGPU_CACHE_DIR = file.path(tempdir(), "standin-cache")
  )
}
