#' What this machine can do
#'
#' `gpu_features()` lists every feature, with whether it was built and whether it is available now.
#' `gpu_has()` answers for the features named, and tries only those.
#'
#' "Available" means tried, not just found. The first call may take a few seconds.
#'
#' | Feature | Available when |
#' |---|---|
#' | `opencl`, `cuda`, `host` | A device of that backend has run a kernel |
#' | `nvrtc` | NVRTC has compiled a kernel, for which it needs no card |
#' | `gpu` | A real GPU has run a kernel; a driver for the CPU does not count |
#' | `fp64`, `int64` | A device has computed with doubles, or with 64-bit integers |
#' | `fp16` | A device has computed in half precision: in OpenCL C, or on `cuda` in CUDA C++ |
#' | `subnormals` | A device has kept a subnormal single-precision result |
#' | `openmp` | R's toolchain has built a C++ library that uses OpenMP |
#' | `blas`, `lapack` | R has computed with it; `detail` says which library that is |
#' | `cublas`, `cudnn`, `nccl`, `tensorrt` | A child process has loaded it; it needs no card |
#'
#' With `device = NULL`, any device will do. But `fp64`, `fp16`, `int64` and `subnormals` ask about
#' the default device if one was set with the option `strictgpu.device` or `STRICTGPU_DEVICE`, since
#' that is where kernels will run. A device that this machine lacks has no features.
#'
#' @param feature Names of features, in any case. An unknown name is an error.
#' @param device A device, or a backend's name, to ask about alone; see [gpu_devices()].
#' @return `gpu_features()` gives a data frame: `feature`; `built`, which is `FALSE` if the feature
#'   was left out at installation; `available`; and `detail`, a version or a reason. `available` is
#'   `NA` only if the check of a registered feature failed with an error.
#'
#'   `gpu_has()` gives `TRUE` or `FALSE` for each element of `feature`.
#' @seealso [skip_if_no_gpu_feature()], [gpu_register_feature()], [gpu_sitrep()]
#' @export
#' @examples
#' gpu_has("OpenCL")
#' try(gpu_has("opnecl"))
#' \donttest{
#' gpu_features()
#' }
gpu_features <- function(device = NULL) {
  check_device_name(device)
  load_cuda_libraries(names(cuda_libraries))
  states <- lapply(rlang::set_names(builtin_features), builtin_state, device)
  feature_table(c(states, registered_states()))
}

#' @rdname gpu_features
#' @export
gpu_has <- function(feature, device = NULL) {
  feature <- match_features(feature)
  check_device_name(device)
  vapply(feature, function(name) feature_state(name, device)$available, NA, USE.NAMES = FALSE)
}

#' Register a feature of your own package
#'
#' Makes a feature known to [gpu_features()], [gpu_has()], [skip_if_no_gpu_feature()],
#' `STRICTGPU_REQUIRE` and [gpu_sitrep()]. Call it from `.onLoad()`; nothing is checked until
#' someone asks. A package may register its feature again, but cannot take another's name.
#'
#' @param name A name of letters, digits, `_`, `.` and `-`. Case is ignored.
#' @param available `TRUE`, `FALSE`, or a function of no arguments that tries the feature each time
#'   it is asked for. The function returns `TRUE` or `FALSE`, or a list of `available` and `detail`.
#'   If it fails with an error, so does `gpu_has()`: a broken check never passes for a missing
#'   feature.
#' @param built Whether the feature was compiled in. If not, it is not available.
#' @param detail A version or a reason, used unless the function gives one.
#' @return The name in lower case, invisibly.
#' @export
#' @examples
#' gpu_register_feature("jpeg", function() capabilities("jpeg"))
#' gpu_register_feature("leveldb", built = FALSE, detail = "configure found no LevelDB")
#' gpu_has(c("jpeg", "leveldb"))
#'
#' gpu_unregister_feature("jpeg")
#' gpu_unregister_feature("leveldb")
gpu_register_feature <- function(name, available = TRUE, built = TRUE, detail = NULL) {
  check_string(name)
  if (!grepl("^[A-Za-z][A-Za-z0-9_.-]*\\z", name, perl = TRUE, useBytes = TRUE)) {
    abort_argument("name", "a letter followed by letters, digits, `_`, `.` or `-`", name)
  }
  if (!is.function(available) && !rlang::is_bool(available)) {
    abort_argument("available", "TRUE, FALSE or a function", available)
  }
  check_flag(built)
  check_string(detail, null = TRUE)
  name <- lower_ascii(name)
  package <- utils::packageName(parent.frame())
  owner <- if (name %in% builtin_features) "strictgpu" else the$features[[name]]$package
  if (name %in% builtin_features || (!is.null(owner) && !identical(owner, package))) {
    abort_gpu("argument", sprintf("The feature %s belongs to %s.", quoted(name), owner))
  }
  the$features[[name]] <- list(
    available = available, built = built, detail = detail, package = package
  )
  invisible(name)
}

#' @rdname gpu_register_feature
#' @export
gpu_unregister_feature <- function(name) {
  name <- match_features(check_string(name), "name")
  if (name %in% builtin_features) {
    abort_gpu("argument", sprintf("The feature %s belongs to strictgpu.", quoted(name)))
  }
  the$features[[name]] <- NULL
  invisible(name)
}

#' @export
print.gpu_features <- function(x, ...) {
  if (!all(c("feature", "built", "available", "detail") %in% names(x))) {
    return(NextMethod())
  }
  writeLines(format_features(x))
  invisible(x)
}

format_features <- function(table) {
  word <- function(x) ifelse(is.na(x), "?", ifelse(x, "yes", "no"))
  paste(
    format(c("feature", table$feature)), format(c("built", word(table$built))),
    format(c("available", word(table$available))), c("detail", table$detail)
  )
}

builtin_features <- c(
  "opencl", "cuda", "nvrtc", "host", "gpu", "fp64", "fp16", "int64", "subnormals", "openmp",
  "blas", "lapack", "cublas", "cudnn", "nccl", "tensorrt"
)

new_feature_state <- function(available, detail, built = TRUE) {
  list(built = built, available = available, detail = gsub("\\s*\n\\s*", " ", detail))
}

feature_table <- function(states) {
  column <- function(name, type) vapply(states, `[[`, type, name, USE.NAMES = FALSE)
  table <- data.frame(
    feature = as.character(names(states)), built = column("built", NA),
    available = column("available", NA), detail = column("detail", "")
  )
  structure(table, class = c("gpu_features", "data.frame"))
}

feature_state <- function(name, device = NULL) {
  if (name %in% builtin_features) builtin_state(name, device) else registered_state(name)
}

# One package's broken check must not hide the rest of the table.
registered_states <- function() {
  lapply(rlang::set_names(as.character(names(the$features))), function(name) {
    tryCatch(registered_state(name), strictgpu_error_feature = function(error) {
      new_feature_state(NA, conditionMessage(error))
    })
  })
}

registered_state <- function(name) {
  feature <- the$features[[name]]
  if (!feature$built) {
    return(new_feature_state(FALSE, feature$detail %||% "it was not built", built = FALSE))
  }
  refuse <- function(why) {
    abort_gpu("feature", sprintf("The check of the feature %s %s", quoted(name), why),
      feature = name
    )
  }
  answer <- feature$available
  if (is.function(answer)) {
    answer <- tryCatch(answer(), error = function(e) refuse(paste("failed:", conditionMessage(e))))
  }
  if (!is.list(answer)) answer <- list(available = answer)
  available <- answer[["available"]]
  detail <- answer[["detail"]] %||% feature$detail %||%
    paste("according to", feature$package %||% "its check")
  if (!rlang::is_bool(available) || !rlang::is_string(detail)) {
    refuse("must give TRUE or FALSE, or a list of `available` and one string, `detail`.")
  }
  new_feature_state(isTRUE(available), detail)
}

# tolower() would follow the locale, in which "I" may not become "i".
lower_ascii <- function(x) {
  ascii <- iconv(enc2utf8(x), "UTF-8", "ASCII", sub = "?")
  chartr(paste(LETTERS, collapse = ""), paste(letters, collapse = ""), ascii)
}

# The features' own names. `source` says where the user wrote them.
match_features <- function(feature, source = "feature") {
  if (missing(feature)) abort_missing(source)
  if (!is.character(feature) || length(feature) == 0L || anyNA(feature)) {
    abort_argument(source, "the names of features", feature)
  }
  known <- c(builtin_features, names(the$features))
  names <- lower_ascii(feature)
  unknown <- which(!names %in% known)[1L]
  if (!is.na(unknown)) {
    suggestion <- nearest_feature(names[[unknown]], known)
    abort_gpu("argument", argument = source, c(
      sprintf("`%s` names %s, which is not a feature.", source, describe(feature[[unknown]])),
      i = if (!is.null(suggestion)) sprintf("Did you mean %s?", quoted(suggestion)),
      i = sprintf("The features are: %s.", toString(known))
    ))
  }
  unname(names)
}

nearest_feature <- function(name, known) {
  synonyms <- c(
    double = "fp64", float64 = "fp64", half = "fp16", float16 = "fp16", long = "int64",
    denormals = "subnormals", cpu = "host", nvidia = "cuda", omp = "openmp", trt = "tensorrt"
  )
  if (name %in% names(synonyms)) {
    return(synonyms[[name]])
  }
  distance <- utils::adist(substr(name, 1L, 100L), known)[1L, ]
  if (min(distance) <= max(2, nchar(name) / 2)) known[[which.min(distance)]]
}

# A device that this machine lacks is an answer, but one that no machine could have is a mistake.
check_device_name <- function(device) {
  request <- device_request(device)
  if (!grepl("^(|host|(cuda|opencl)(:[0-9]+)?)$", request, useBytes = TRUE)) {
    abort_no_device(request)
  }
  request
}
