#' Kernels as knitr chunks
#'
#' Once strictgpu is loaded, knitr has the engines `opencl`, for OpenCL C, and `cuda`, for CUDA C++.
#' A chunk's text is shown highlighted and given to [gpu_kernel()], so its literals are checked.
#' Later chunks see an R function with the kernel's name.
#'
#' The engine names the language, not the device: an `opencl` chunk runs on the default device,
#' which is the host where there is no driver. A `cuda` chunk runs there if there is no card. If
#' it uses what only a card has, give it `eval = gpu_has("cuda")`.
#'
#' @section Chunk options:
#' Give them in the chunk's header, or on lines that begin `#|`; knitr does not read `//|` here.
#'
#' * `output.var`: the name of the R function, if not the kernel's.
#' * `name`, `precision`, `literals`, `device`, `defines`: as in [gpu_kernel()]. `name` picks one
#'   kernel from a chunk that has several.
#' * `engine.opts`: a list of those and of `gpu_kernel()`'s `include` and `options`.
#' * `file`: as for R chunks. `#include` also looks in that file's folder.
#' * `eval = FALSE` shows the text, and neither checks nor compiles it.
#' * `error = TRUE` shows a refusal in the document and goes on. `echo`, `include`, `warning` and
#'   `lang` work as for R chunks.
#' * `cache = TRUE` keeps the chunk's output. The function is made again on each run, from the cache
#'   of compiled programs. Give a cached chunk that calls it `dependson`, since `autodep` does not
#'   see kernels. The chunk that loads strictgpu needs `cache = FALSE`.
#'
#' @name strictgpu_knitr
#' @examplesIf requireNamespace("knitr", quietly = TRUE) && any(gpu_devices()$usable)
#' fence <- strrep("`", 3)
#' document <- c(
#'   paste0(fence, "{opencl}"),
#'   "__kernel void halve(__global float* output, const unsigned int count, __global float* x) {",
#'   "  output[get_global_id(0)] = 0.5f * x[get_global_id(0)];",
#'   "}",
#'   fence,
#'   "Half of 7 is `r halve(7)`."
#' )
#' cat(knitr::knit(text = document, quiet = TRUE, envir = new.env()))
NULL

# The languages that highlight each engine's text. Unlike "opencl" and "cuda", every highlighter
# that knitr's formats use knows these.
engine_languages <- c(opencl = "c", cuda = "cpp")

# Loading knitr would take longer than loading this package, so the engines wait for it.
offer_engines <- function() {
  setHook(packageEvent("knitr", "onLoad"), register_engines)
  if (isNamespaceLoaded("knitr")) register_engines()
}

withdraw_engines <- function() {
  event <- packageEvent("knitr", "onLoad")
  setHook(
    event, Filter(function(hook) !identical(hook, register_engines), getHook(event)), "replace"
  )
  if (isNamespaceLoaded("knitr")) {
    knitr::knit_engines$delete(names(engine_languages))
    knitr::cache_engines$delete(names(engine_languages))
  }
}

register_engines <- function(...) {
  knitr::knit_engines$set(lapply(engine_languages, function(language) run_chunk))
  knitr::cache_engines$set(lapply(engine_languages, function(language) restore_chunk))
}

run_chunk <- function(options) {
  conditions <- define_kernel(options)
  options$lang <- options[["lang"]] %||% engine_languages[[options$engine]]
  # Hooks for LaTeX and HTML choose the highlighting by the engine.
  options$engine <- options$lang
  shown <- if (length(conditions) > 0L) knitr::engine_output(options, out = conditions)
  knitr::engine_output(options, options$code, "", extra = shown)
}

# On a hit knitr has the chunk's output, with its warnings, but not its function. It calls this
# outside the folder in which chunks run.
restore_chunk <- function(options) {
  input <- knitr::current_input(dir = TRUE)
  before <- setwd(knitr::opts_knit$get("root.dir") %||% dirname(input %||% "."))
  on.exit(setwd(before))
  options$warning <- FALSE
  define_kernel(options)
}

# Assigns the chunk's function, and gives the conditions that the document is to show.
define_kernel <- function(options) {
  if (isTRUE(all(options$eval == 0))) {
    return(list())
  }
  conditions <- list()
  keep_warning <- function(warning) {
    if (is.na(options$warning[[1L]])) {
      return()
    }
    if (!isFALSE(options$warning)) {
      conditions <<- c(conditions, list(simpleWarning(conditionMessage(warning))))
    }
    invokeRestart("muffleWarning")
  }
  # knitr's numbers for `error` are 0 and 1 to go on, and 2 to stop.
  goes_on <- if (is.numeric(options$error)) options$error < 2 else options$error && options$include
  rlang::try_fetch(
    withCallingHandlers(assign_kernel(options), warning = keep_warning),
    error = function(error) {
      if (!isTRUE(goes_on)) {
        return(rlang::zap())
      }
      conditions <<- c(conditions, list(simpleError(conditionMessage(error))))
    }
  )
  conditions
}

assign_kernel <- function(options) {
  if (!any(grepl("\\S", options$code, useBytes = TRUE))) {
    return(warn_gpu("source", "This chunk is empty, so no kernel was checked or compiled."))
  }
  if (startsWith(options$code[[1L]], "//| ")) {
    warn_gpu("argument", "knitr ignores options after `//|` in this chunk. Write `#|`.")
  }
  variable <- options[["output.var"]] %||% options[["output-var"]]
  check_string(variable, "output.var", null = TRUE)
  kernel <- do.call("gpu_kernel", c(list(quote(options$code)), chunk_arguments(options)))
  document <- knitr::knit_global()
  document[[variable %||% kernel_state(kernel)$recipe$name]] <- kernel
}

chunk_arguments <- function(options) {
  direct <- c("name", "precision", "literals", "device", "defines")
  allowed <- c(direct, "include", "options")
  listed <- options[["engine.opts"]] %||% list()
  # A document may set the options of several engines at once, in a list named by engine.
  if (is.list(listed) && all(rlang::names2(listed) %in% names(knitr::knit_engines$get()))) {
    listed <- listed[[options$engine]] %||% list()
  }
  if (!is.list(listed) || !all(rlang::names2(listed) %in% allowed)) {
    abort_argument("engine.opts", paste("a list with names among", toString(allowed)), listed)
  }
  if (is.character(options[["file"]])) {
    folders <- unique(dirname(options[["file"]]))
    listed$include <- c(folders[dir.exists(folders)], listed[["include"]])
  }
  c(listed, options[setdiff(intersect(direct, names(options)), names(listed))])
}
