#' Clear the cache of compiled programs
#'
#' Compiled programs are kept in memory and on disk, so that a kernel is built once for a device.
#' An entry's key holds all that affects the binary: the text, the options, the compiler, the device
#' and its driver. Several R processes can share the folder. A damaged entry is built again.
#' The cached results of [gpu_probe()] are cleared too.
#'
#' @section Options:
#' * `strictgpu.cache_dir`, or else the environment variable `STRICTGPU_CACHE_DIR`: the folder. The
#'   default is `tools::R_user_dir("strictgpu", "cache")`, or a temporary folder under
#'   `R CMD check`. Programs are stored and loaded only if you alone can write to it.
#' * `strictgpu.cache_size`: the most bytes of programs to keep on disk, by default 100 MB. Those
#'   used longest ago go first. 0 turns the disk cache off.
#'
#' @return The number of files removed, invisibly. Kernels that you hold keep working.
#' @examples
#' old <- options(strictgpu.cache_dir = tempfile())
#' gpu_cache_clear()
#' options(old)
#' @export
gpu_cache_clear <- function() {
  the$programs <- NULL
  forget_generated()
  files <- list.files(file.path(cache_dir(), "programs"), "[.]sgprog$", full.names = TRUE)
  invisible(sum(suppressWarnings(file.remove(files))) + clear_probe_cache())
}

# The folder for all that the package keeps between sessions. It may not exist yet.
cache_dir <- function() {
  folder <- check_string(getOption("strictgpu.cache_dir"), "strictgpu.cache_dir", null = TRUE) %||%
    Sys.getenv("STRICTGPU_CACHE_DIR")
  if (nzchar(folder)) {
    path.expand(folder)
  } else if (in_r_cmd_check()) {
    file.path(tempdir(), "strictgpu-cache")
  } else {
    tools::R_user_dir("strictgpu", "cache")
  }
}

disk_cache <- function() {
  list(
    folder = enc2utf8(file.path(cache_dir(), "programs")),
    bytes = check_count(getOption("strictgpu.cache_size", 100 * 2^20), "strictgpu.cache_size")
  )
}

programs_in_memory <- 256L

remember_program <- function(key, program) {
  the$programs <- c(
    utils::tail(the$programs, programs_in_memory - 1L), rlang::set_names(list(program), key)
  )
  program
}
