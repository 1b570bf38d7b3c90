# How each built-in feature is tried. Every function here gives a new_feature_state().

builtin_state <- function(name, device) {
  switch(name,
    opencl = ,
    cuda = ,
    host = backend_state(name, device),
    gpu = gpu_state(device),
    fp64 = ,
    fp16 = ,
    int64 = ,
    subnormals = ability_state(name, device),
    nvrtc = once_a_session(name, nvrtc_state()),
    openmp = once_a_session(name, openmp_state()),
    blas = blas_state(),
    lapack = lapack_state(),
    load_cuda_libraries(name)[[name]]
  )
}

once_a_session <- function(name, state) {
  if (is.null(the$tried[[name]])) the$tried[[name]] <- state
  the$tried[[name]]
}

backend_state <- function(backend, device) {
  status <- backend_status(backend)
  request <- if (is.null(device)) backend else device_request(device)
  if (status$built && !startsWith(request, backend)) {
    return(new_feature_state(FALSE, sprintf("%s is not of the %s backend", request, backend)))
  }
  state <- try_devices(if (status$built) request else backend, "runs")
  state$built <- status$built
  state
}

gpu_state <- function(device) {
  request <- if (is.null(device)) "" else device_request(device)
  devices <- requested_devices(request)
  gpus <- Filter(function(x) x$type == "gpu", devices)
  if (length(gpus) > 0L || length(devices) == 0L) {
    return(try_devices(request, "runs", gpus))
  }
  build <- cpp_build_info()
  new_feature_state(FALSE,
    sprintf("no GPU among %s", toString(vapply(devices, `[[`, "", "id"))),
    built = build$opencl || build$cuda
  )
}

ability_state <- function(ability, device) try_devices(device_request(device), ability)

# Best first.
requested_devices <- function(request) {
  backends <- if (nzchar(request)) sub(":.*", "", request) else backend_names()
  devices <- Filter(function(x) request %in% c("", x$id, x$backend), all_devices(backends))
  devices[order(vapply(devices, device_rank, 0L))]
}

# Stops at the first device that passes.
try_devices <- function(request, trial, devices = requested_devices(request)) {
  if (length(devices) == 0L) {
    return(new_feature_state(FALSE, why_no_device(request)))
  }
  reasons <- character()
  for (device in devices) {
    reason <- trial_failure(device, trial)
    if (is.null(reason)) {
      return(new_feature_state(TRUE, describe_trial(device, trial)))
    }
    reasons[[device$id]] <- reason
  }
  ids <- split(names(reasons), factor(reasons, unique(reasons)))
  new_feature_state(FALSE, paste0(vapply(ids, toString, ""), ": ", names(ids), collapse = "; "))
}

why_no_device <- function(request) {
  status <- backend_status(sub(":.*", "", request))
  if (length(status$devices) > 0L) {
    return(paste("there is no device", request))
  }
  platforms <- status$empty_platforms
  paste0(status$reason, if (length(platforms) > 0L) sprintf(" (%s)", toString(platforms)))
}

describe_trial <- function(device, trial) {
  if (trial != "runs") {
    return(paste("tried on", device$id))
  }
  version <- if (device$in_process) device$compiler else device$version
  sprintf("%s, on %s", version, device$id)
}

# Each expression of `x` gives `output` only on a device that really has the ability.
device_trials <- list(
  runs = list(type = "float", code = "x + x", x = 1.5, output = 3),
  fp64 = list(type = "double", code = "x + 1.0", x = 2^-40, output = 1 + 2^-40),
  fp16 = list(type = "float", code = "(float)((half)x + (half)1.0f)", x = 2048, output = 2048),
  int64 = list(type = "int", code = "(int)((ulong)x * (ulong)x >> 32)", x = 2^20, output = 256),
  subnormals = list(type = "float", code = "x * 0.5f", x = 2^-126, output = 2^-127)
)

trial_source <- function(trial, backend) {
  if (trial == "fp16" && backend == "cuda") {
    # cuda_fp16.h comes with the whole toolkit only.
    return(r"[
      __global__ void trial(float* output, const unsigned int count, const float* input) {
        asm("{ .reg .f16 x, one; cvt.rn.f16.f32 x, %1; cvt.rn.f16.f32 one, %2;"
            "add.f16 x, x, one; cvt.f32.f16 %0, x; }" : "=f"(output[0]) : "f"(input[0]), "f"(1.0f));
      }]")
  }
  sprintf(
    "%1$s
    __kernel void trial(__global %2$s* output, const unsigned int count, __global %2$s* input) {
      const %2$s x = input[0];
      output[0] = %3$s;
    }",
    if (trial == "fp16") "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" else "",
    device_trials[[trial]]$type, device_trials[[trial]]$code
  )
}

# Why the device fails the trial, or NULL. The program is kept but run each time, since a device
# can be lost, or left behind by a fork.
trial_failure <- function(device, trial) {
  if (!device$usable) {
    return(device$problem)
  }
  if (trial != "runs" && !device[[trial]]) {
    return(paste("no", trial))
  }
  case <- device_trials[[trial]]
  output <- tryCatch(
    cpp_map(trial_program(device, trial)$pointer, list(input = case$x), 1),
    strictgpu_error = function(error) {
      if (inherits(error, "strictgpu_error_argument")) stop(error)
      error
    }
  )
  if (inherits(output, "error")) {
    paste("a trial kernel failed:", conditionMessage(output))
  } else if (!isTRUE(output == case$output)) {
    sprintf("a trial kernel gave %.17g for %.17g", output, case$output)
  }
}

# Not through build_program(), which would spend the one warning that a faulty device gives.
trial_program <- function(device, trial) {
  once_a_session(paste(device$id, trial), {
    precision <- if (trial == "fp64") "double" else "single"
    request <- program_request(trial_source(trial, device$backend), NULL, precision, FALSE)
    cache <- disk_cache()
    cpp_build_program(request, device$id, cache$folder, cache$bytes)
  })
}

nvrtc_state <- function() {
  nvrtc <- nvrtc_status()
  if (!nvrtc$loaded) {
    return(new_feature_state(FALSE, nvrtc$reason, nvrtc$built))
  }
  tryCatch(
    {
      compile_for_cuda(trial_source("runs", "cuda"), generated = FALSE)
      capabilities <- format_capability(range(nvrtc$architectures))
      new_feature_state(TRUE, sprintf(
        "NVRTC %s, for compute capability %s to %s", nvrtc$version, capabilities[1], capabilities[2]
      ))
    },
    strictgpu_error = function(error) {
      why <- paste(c(conditionMessage(error), error$log), collapse = " ")
      new_feature_state(FALSE, sprintf("NVRTC %s cannot compile: %s", nvrtc$version, why))
    }
  )
}

# Builds as a package would, so that the user's own Makevars count.
openmp_state <- function() {
  makeconf <- readLines(file.path(paste0(R.home("etc"), Sys.getenv("R_ARCH")), "Makeconf"))
  setting <- "^SHLIB_OPENMP_CXXFLAGS\\s*=\\s*"
  flags <- trimws(sub(setting, "", c(grep(setting, makeconf, value = TRUE), "")[[1L]]))
  folder <- tempfile("openmp")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  writeLines(con = file.path(folder, "trial.cpp"), c(
    "#include <omp.h>",
    "int threads() { return _OPENMP > 0 ? omp_get_max_threads() : 0; }"
  ))
  writeLines(
    paste(c("PKG_CXXFLAGS", "PKG_LIBS"), "= $(SHLIB_OPENMP_CXXFLAGS)"),
    file.path(folder, "Makevars")
  )
  result <- callr::rcmd("SHLIB", "trial.cpp", wd = folder, timeout = 60, user_profile = FALSE)
  if (identical(result$status, 0L)) {
    new_feature_state(TRUE, if (nzchar(flags)) flags else "set up in a Makevars file")
  } else if (!nzchar(flags)) {
    new_feature_state(FALSE, "R was configured without OpenMP", built = FALSE)
  } else {
    lines <- strsplit(as_utf8(result$stderr), "\n", fixed = TRUE)[[1L]]
    first <- c(grep("error", lines, value = TRUE), lines, "no message")[[1L]]
    new_feature_state(FALSE, sprintf("R has %s, but a trial build failed: %s", flags, first))
  }
}

blas_state <- function() {
  rlang::local_options(matprod = "blas")
  works <- identical(crossprod(matrix(c(1, 2, 3, 4), 2L)), matrix(c(5, 11, 11, 25), 2L))
  new_feature_state(works, library_or_own(extSoftVersion()[["BLAS"]]))
}

lapack_state <- function() {
  works <- identical(solve(diag(2, 2L)), diag(0.5, 2L))
  new_feature_state(works, paste0(La_version(), ", ", library_or_own(La_library())))
}

# R cannot tell the path on Windows.
library_or_own <- function(path) if (nzchar(path)) path else "the library that came with R"

# The major versions are tried newest first.
cuda_libraries <- list(
  cublas = list(unix = "libcublas.so", windows = "cublas64_%d.dll", majors = 13:10),
  cudnn = list(unix = "libcudnn.so", windows = "cudnn64_%d.dll", majors = 9:7),
  nccl = list(unix = "libnccl.so", windows = "nccl64_%d.dll", majors = 2L),
  tensorrt = list(unix = "libnvinfer.so", windows = "nvinfer_%d.dll", majors = 11:7)
)

cuda_library_candidates <- function(name) {
  library <- cuda_libraries[[name]]
  toolkit_candidates(if (.Platform$OS.type == "windows") {
    c(sprintf(library$windows, library$majors), if (name == "tensorrt") "nvinfer.dll")
  } else {
    c(paste0(library$unix, ".", library$majors), library$unix)
  })
}

# In a child process: a copy loaded here could later be taken by torch in place of its own.
load_cuda_libraries <- function(names) {
  new <- setdiff(names, names(the$tried))
  while (length(new) > 0L) {
    child <- run_in_child("cuda_libraries_in_child", list(new), timeout = 120)
    states <- child$messages
    if (!is.null(child$failure) && length(states) < length(new)) {
      failure <- sub("^The driver", "It", child$failure)
      states <- c(states, list(new_feature_state(FALSE, paste(failure, "while it was loaded"))))
    }
    the$tried[new[seq_along(states)]] <- states
    new <- setdiff(new, names(the$tried))
  }
  the$tried[names]
}

cuda_libraries_in_child <- function(send, names) {
  for (name in names) {
    found <- cpp_library_version(name, cuda_library_candidates(name))
    loaded <- nzchar(found$version)
    detail <- if (loaded) paste0(found$version, ", ", found$path) else found$failure
    send(new_feature_state(loaded, as_utf8(detail)))
  }
}
