# What programs can rely on, read from the installed package. data-raw/release.R stores this for
# each release, and test-releases.R holds today's against all of them.
public_interface <- function() {
  space <- asNamespace("strictgpu")
  exports <- sort(getNamespaceExports(space), method = "radix")
  signature <- function(name) {
    formals <- as.list(formals(space[[name]]))
    defaults <- vapply(formals, deparse1, "")
    paste0(names(formals), ifelse(nzchar(defaults), " = ", ""), defaults)
  }
  words <- c(unlist(lapply(Filter(is.function, as.list(space, all.names = TRUE)), words_in)))
  found <- function(pattern) sort(unique(grep(pattern, words, value = TRUE)), method = "radix")
  list(
    exports = sapply(exports, signature, simplify = FALSE),
    options = union(found("^strictgpu[.][a-z_]+$"), compiled_options()),
    variables = found("^STRICTGPU_[A-Z_]+$"),
    conditions = union(
      found("^strictgpu_(error|warning)_[a-z_]+$"), paste0("strictgpu_error_", cpp_error_kinds())
    )
  )
}

# The strings in some code, and the classes of the conditions that it signals.
words_in <- function(code) {
  if (is.function(code)) code <- as.call(c(quote(list), formals(code), body(code)))
  if (!is.call(code)) {
    return(if (is.character(code)) code)
  }
  kinds <- list(abort_gpu = "error", warn_gpu = "warning", signal = c("error", "warning"))
  kind <- if (is.name(code[[1L]]) && length(code) > 1L && is.character(code[[2L]])) {
    kinds[[as.character(code[[1L]])]]
  }
  c(
    if (!is.null(kind)) paste0("strictgpu_", kind, "_", code[[2L]]),
    unlist(lapply(Filter(Negate(rlang::is_missing), as.list(code)), words_in))
  )
}

# Those that only C++ reads.
compiled_options <- function() {
  bytes <- file_bytes(getLoadedDLLs()[["strictgpu"]][["path"]])
  starts <- grepRaw("strictgpu.", bytes, fixed = TRUE, all = TRUE)
  vapply(starts, function(start) readBin(bytes[start + 0:63], ""), "")
}
