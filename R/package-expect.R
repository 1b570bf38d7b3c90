#' @rdname gpu_lint_package
#' @export
expect_strict_package <- function(path = ".", ..., fail_on = "warning", complete = FALSE) {
  rlang::check_installed("testthat")
  check_string(path)
  check_severity(fail_on)
  check_flag(complete)
  path <- tested_package(path)
  findings <- gpu_lint_package(path, ...)
  is_idle <- length(attr(findings, "checked")) == 0L
  is_installed <- file.exists(file.path(path, "Meta", "package.rds"))
  unseen <- "Only the installed package is here, so kernels in R/ and src/ were not checked."
  if (is_installed && !is_idle) warn_gpu("source", unseen)
  is_partial <- is_installed || !is.null(attr(findings, "unchecked"))
  failing <- findings[is_failing(findings, fail_on), ]
  message <- c(
    if (nrow(failing) > 0L) "The package's kernels are not strictly typed.",
    format_package_findings(failing, 20L), package_summary(findings), if (is_installed) unseen,
    if (any(failing$fixable)) "gpu_fix_package() shows how to mend them."
  )
  ok <- nrow(failing) == 0L && !is_idle && !(complete && is_partial)
  testthat::expect(ok, paste(message, collapse = "\n"))
  invisible(findings)
}

# Tests run in tests/testthat: of the sources, of R CMD check's folder, or of an installed package.
tested_package <- function(path) {
  folder <- normalizePath(path, "/", mustWork = FALSE)
  repeat {
    if (endsWith(shown_path(folder), ".Rcheck")) {
      name <- sub("[.]Rcheck$", "", basename(folder))
      copies <- c(
        list.dirs(file.path(folder, "00_pkg_src"), recursive = FALSE), file.path(folder, name)
      )
      copies <- copies[file.exists(file.path(copies, "DESCRIPTION"))]
      if (length(copies) > 0L) {
        return(copies[[1L]])
      }
    }
    if (path != "." || dirname(folder) == folder) break
    if (file.exists(file.path(folder, "DESCRIPTION"))) {
      return(folder)
    }
    folder <- dirname(folder)
  }
  name <- if (path == ".") testthat::testing_package() else ""
  installed <- if (nzchar(name)) system.file(package = name) else ""
  if (nzchar(installed)) installed else path
}
