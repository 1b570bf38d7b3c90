# Opening the backends. Each is opened once, by the first call that needs it.

backend_names <- function() cpp_backend_names()

# A list: built, loaded, reason (why there is no device), library, empty_platforms, devices.
backend_status <- function(backend) {
  the$backends[[backend]] %||% open_backend(backend)
}

open_backend <- function(backend) {
  if (backend == "opencl") limit_driver_threads()
  if (in_r_cmd_check()) confine_driver_caches()
  status <- cpp_open_backend(
    backend, nvrtc_candidates, host_compiler,
    scratch = enc2utf8(file.path(tempdir(check = TRUE), "strictgpu-host"))
  )
  status$devices <- lapply(status$devices, function(record) {
    text <- vapply(record, is.character, NA)
    record[text] <- lapply(record[text], function(x) if (nzchar(x)) as_utf8(x) else NA_character_)
    record <- append(record, list(backend = backend), after = 1L)
    if (record$cuda_cxx) record$problem <- advise_on_card(record)
    structure(c(record, usable = is.na(record$problem)), class = "gpu_device")
  })
  the$backends[[backend]] <- status
  status
}

# A list: built, loaded, reason, library, version, architectures. NVRTC needs no driver.
nvrtc_status <- function() {
  if (!cpp_build_info()$cuda) {
    return(list(built = FALSE, loaded = FALSE, reason = backend_status("cuda")$reason))
  }
  c(list(built = TRUE), cpp_open_nvrtc(nvrtc_candidates()))
}

# The toolkit that the user points to now, then the one found at installation, then the loader's
# path. The file system may differ between the node that installed and the node that runs.
nvrtc_candidates <- function() {
  chosen <- Sys.getenv("STRICTGPU_NVRTC")
  if (nzchar(chosen)) {
    return(enc2utf8(chosen))
  }
  names <- if (.Platform$OS.type == "windows") {
    sprintf("nvrtc64_%d_0.dll", c(130L, 120L, 112L))
  } else {
    paste0("libnvrtc.so", c(".13", ".12", ".11.2", ""))
  }
  toolkit_candidates(names)
}

toolkit_candidates <- function(names) {
  inside <- function(roots) {
    outer(c("lib64", "lib", "bin/x64", "bin"), roots[nzchar(roots)], function(folder, root) {
      file.path(root, folder)
    })
  }
  found_in <- function(folders) {
    paths <- outer(names, folders[nzchar(folders)], function(name, folder) file.path(folder, name))
    paths[file.exists(paths)]
  }
  enc2utf8(c(
    found_in(c(inside(Sys.getenv(c("CUDA_HOME", "CUDA_PATH"))), cpp_build_info()$nvrtc_folder)),
    names,
    found_in(inside(c("/usr/local/cuda", "/opt/cuda")))
  ))
}

# R's C++17 compiler, as words. Asking `R CMD config` takes half a second and needs make, so the
# make files are read directly unless they use variables.
host_compiler <- function() {
  command <- Sys.getenv("STRICTGPU_CXX")
  if (!nzchar(command)) {
    makeconf <- file.path(paste0(R.home("etc"), Sys.getenv("R_ARCH")), "Makeconf")
    files <- c(makeconf, tools::makevars_site(), tools::makevars_user())
    lines <- unlist(lapply(files[file.access(files, 4L) == 0L], readLines, warn = FALSE))
    setting <- "^\\s*CXX17\\s*:?=\\s*"
    settings <- grep(setting, lines, value = TRUE, useBytes = TRUE)
    command <- sub(setting, "", utils::tail(settings, 1L))
  }
  if (any(grepl("$", command, fixed = TRUE))) {
    command <- tryCatch(
      tools::Rcmd(c("config", "CXX17"), stdout = TRUE, stderr = FALSE),
      error = function(e) character(), warning = function(w) character()
    )
  }
  enc2utf8(scan(text = command, what = "", quiet = TRUE, comment.char = "#"))
}

in_r_cmd_check <- function() {
  any(nzchar(Sys.getenv(c("_R_CHECK_PACKAGE_NAME_", "_R_CHECK_LIMIT_CORES_"))))
}

# Drivers keep caches in the user's home, where a check must not write.
confine_driver_caches <- function() {
  for (variable in c("POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "CUDA_CACHE_PATH")) {
    folder <- rlang::set_names(list(file.path(tempdir(), tolower(variable))), variable)
    if (!nzchar(Sys.getenv(variable))) do.call(Sys.setenv, folder)
  }
}

# CPU drivers size their own thread pools when they load, from these variables.
limit_driver_threads <- function() {
  threads <- getOption("strictgpu.threads")
  if (!is.null(threads)) check_count(threads, "strictgpu.threads", min = 1)
  if (in_r_cmd_check()) threads <- min(threads, 2L)
  variables <- c("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "LP_NUM_THREADS")
  unset <- variables[!nzchar(Sys.getenv(variables))]
  if (!is.null(threads) && length(unset) > 0L) {
    do.call(Sys.setenv, as.list(rlang::rep_named(unset, format(threads))))
  }
}
