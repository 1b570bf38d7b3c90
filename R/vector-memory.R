#' Device memory
#'
#' R's collector does not see device memory, so strictgpu counts it, and collects garbage when its
#' use has grown and before an allocation fails. `gpu_free()` releases a vector at once, and
#' `gpu_memory()` shows the count.
#'
#' @details
#' Using a freed vector, under any of its names, is an error. A pending result keeps what it needs
#' of a freed input, until it is run or freed itself. Released memory is kept in a bounded pool for
#' the next vector.
#'
#' @section Copies:
#' A function that knows nothing of devices, such as `var()` or `hist()`, is given a copy of a
#' vector's values, which may then stay with the vector. `gpu_memory()` counts these copies. To find
#' where they are made, set the option `strictgpu.copies`, which is `"allow"` by default, to
#' `"warn"` or `"error"`. The conditions' classes are `strictgpu_warning_copy` and
#' `strictgpu_error_copy`.
#'
#' Copies that you ask for are always allowed, and are not counted: by printing, saving, or a
#' conversion such as `as.numeric()` in your own code or in a package that uses strictgpu. Nor is a
#' single value counted.
#'
#' @param ... `gpu_vector`s. Freeing one twice does nothing.
#' @inheritParams gpu_vector
#' @param trim Whether to collect garbage and give the pool back to the driver first.
#' @return `gpu_free()` returns `NULL`, invisibly. `gpu_memory()` returns a data frame of one row:
#'   `device`, the number of live `buffers`, and in bytes `in_use`, `pooled`, the `peak` of
#'   `in_use`, and the device's `total`; then the number of `copies` to R that were not asked for,
#'   and the bytes `copied` by them.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(numeric(1e5))
#' gpu_memory()
#' gpu_free(v)
#' gpu_memory()
#' @export
gpu_free <- function(...) {
  vectors <- lapply(list(...), check_gpu_vector, "...")
  # What still holds the memory is usually a temporary result that R has not yet collected.
  if (cpp_vector_free(vectors)) gc(verbose = FALSE)
  invisible()
}

#' @rdname gpu_free
#' @export
gpu_memory <- function(device = NULL, trim = FALSE) {
  device <- resolve_device(device)
  if (check_flag(trim)) {
    gc(verbose = FALSE)
    cpp_trim_pool(device$id)
  }
  use <- as.list(cpp_memory_use(device$id))[c("buffers", "in_use", "pooled", "peak")]
  data.frame(device = device$id, use, total = device$memory, cpp_copies(device$id))
}

# Called from C++ before a copy that was not asked for.
announce_copy <- function(length, device) {
  policy <- getOption("strictgpu.copies", "allow")
  if (identical(policy, "allow")) {
    return(invisible())
  }
  if (!rlang::is_string(policy, c("warn", "error"))) {
    abort_gpu("argument", 'The option `strictgpu.copies` must be "allow", "warn" or "error".')
  }
  signal <- if (policy == "warn") warn_gpu else abort_gpu
  signal("copy", device = device, length = length, c(
    sprintf("R needs a copy of a gpu_vector of %.0f values from %s.", length, device),
    i = sprintf('Ask for it with as.vector(), or change strictgpu.copies = "%s".', policy)
  ))
}

# Whether a conversion called from the frame numbered `caller` is one that the user asked for. It is
# not if it is written in a package that knows nothing of this one, as sd() has as.double().
is_asked <- function(caller) {
  if (caller > 0L && identical(sys.function(caller), as.vector)) caller <- sys.parents()[[caller]]
  home <- topenv(sys.frame(caller))
  if (caller == 0L || !isNamespace(home) || uses_strictgpu(getNamespaceName(home))) {
    return(TRUE)
  }
  !any(startsWith(all.names(body(sys.function(caller))), "as."))
}

uses_strictgpu <- function(package) {
  if (is.null(the$users[[package]])) {
    fields <- c("Package", "Depends", "Imports", "Suggests")
    named <- suppressWarnings(unlist(utils::packageDescription(package, fields = fields)))
    the$users[[package]] <- list(any(grepl("\\bstrictgpu\\b", named)))
  }
  the$users[[package]][[1L]]
}
