states_in <- function(variables, features) {
  in_fresh_r(env = variables, args = list(features), function(features) {
    sapply(features, utils::getFromNamespace("feature_state", "strictgpu"), simplify = FALSE)
  })
}

test_that("every device passes the trials of what it declares", {
  skip_on_cran()
  abilities <- c("fp64", "fp16", "int64", "subnormals")
  for (id in test_devices()) {
    device <- gpu_device(id)
    expect_silent(has <- gpu_has(c(device$backend, "gpu", abilities), id))
    declared <- c(TRUE, device$type == "gpu", unlist(device[abilities], use.names = FALSE))
    expect_identical(has, declared, label = id)
    expect_identical(with_gpu_device(id, gpu_has("fp64")), device$fp64, label = id)
  }
})

test_that("the CUDA trials compile", {
  skip_if_no_gpu_feature("nvrtc")
  target <- paste0("sm_", max(nvrtc_status()$architectures))
  for (trial in names(device_trials)) {
    cubin <- compile_for_cuda(trial_source(trial, "cuda"), generated = FALSE, target = target)
    expect_identical(check_bytes(cubin, target)$targets$target, target)
  }
})

test_that("a card that is listed is available only if it computes", {
  skip_if_no_gpu_feature("nvrtc")
  # The stand-in doubles its input whatever the kernel, which is right for the first trial alone.
  variables <- c(standin_cuda(version = 99000), STRICTGPU_DEVICE = "cuda")
  states <- states_in(variables, c("cuda", "gpu", "subnormals"))
  expect_true(states$cuda$available && states$gpu$available)
  expect_match(states$subnormals$detail, "a trial kernel gave")
  for (fail in c("cuModuleLoadData=209", "cuLaunchKernel=999")) {
    states <- states_in(standin_cuda(version = 99000, fail = fail), c("cuda", "gpu"))
    expect_false(states$cuda$available || states$gpu$available)
    expect_match(states$cuda$detail, sub("=.*", "", fail))
  }
})

test_that("the stub libcuda is not CUDA", {
  state <- states_in(standin_cuda(fail = "cuInit=34"), "cuda")$cuda
  expect_identical(state[c("built", "available")], list(built = TRUE, available = FALSE))
  expect_match(state$detail, "stub")
})

test_that("a missing compiler takes the host and OpenMP with it", {
  skip_on_cran()
  makevars <- withr::local_tempfile(lines = paste0("CXX", c("", 11, 14, 17, 20), " = no-such-cxx"))
  variables <- c(
    no_drivers(), R_MAKEVARS_USER = makevars, STRICTGPU_CXX = "", STRICTGPU_NVRTC = tempfile()
  )
  states <- states_in(variables, c("host", "fp64", "openmp", "nvrtc", "blas"))
  expect_identical(unname(sapply(states, `[[`, "available")), c(FALSE, FALSE, FALSE, FALSE, TRUE))
  expect_match(states$host$detail, "no-such-cxx")
})

test_that("NVIDIA's libraries are tried in a child, which may crash", {
  skip_on_cran()
  skip_on_os(c("windows", "mac"))
  home <- withr::local_tempdir()
  dir.create(file.path(home, "lib"))
  sources <- c(
    libcublas.so.13 = "int cublasGetProperty(int, int*) { return 1; }",
    libcudnn.so.9 = "int cudnnGetProperty(int, int*) { __builtin_trap(); }",
    libnccl.so.2 = "int ncclGetVersion(int* version) { *version = 2804; return 0; }",
    libnvinfer.so.10 = "int getInferLibVersion() { return 100301; }"
  )
  compiler <- trimws(callr::rcmd("config", "CXX17")$stdout)
  for (name in names(sources)) {
    command <- paste(compiler, "-shared -fPIC -x c++ - -o", shQuote(file.path(home, "lib", name)))
    expect_identical(system(command, input = paste("extern \"C\"", sources[[name]])), 0L)
  }
  states <- in_fresh_r(env = c(CUDA_HOME = home), function() {
    load <- utils::getFromNamespace("load_cuda_libraries", "strictgpu")
    load(c("cublas", "cudnn", "nccl", "tensorrt"))
  })
  expect_identical(unname(sapply(states, `[[`, "available")), c(FALSE, FALSE, TRUE, TRUE))
  patterns <- c("stub", "crashed", "^2\\.8\\.4, ", "^10\\.3\\.1, ")
  for (i in 1:4) expect_match(states[[i]]$detail, patterns[[i]])
})
