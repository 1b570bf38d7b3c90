#' Mend every kernel in a package
#'
#' Shows, as a unified diff, what [gpu_fix()] would do to each file in which [gpu_lint_package()]
#' finds kernels. It changes the files only with `write = TRUE`.
#'
#' A file keeps its encoding, byte-order mark, line ends and permissions, and a string its escapes.
#' All the new files are written beside the old before any takes its place, so if one cannot be
#' written, none is changed.
#'
#' A header is mended only where that suits every file that includes it. A macro that host code
#' shares stays as it is, and is cast where a kernel uses it. A baseline is not consulted.
#'
#' @inheritParams gpu_lint_package
#' @param write Whether to change the files.
#' @param severity The least severity to mend.
#' @return Invisibly, a list: `diff` (lines, which `git apply` takes for files in UTF-8), `files`
#'   (those that change), `written`, and `findings` (those that would remain).
#' @export
#' @examples
#' folder <- tempfile()
#' dir.create(folder)
#' writeLines("__kernel void f(__global float* y) { y[0] *= 0.1; }", file.path(folder, "f.cl"))
#' gpu_fix_package(folder)
#' unlink(folder, recursive = TRUE)
gpu_fix_package <- function(path = ".", write = FALSE, precision = NULL, defines = NULL,
                            include = NULL, exclude = NULL, disable = NULL, severity = "note") {
  fix <- fix_package(path, write, precision, defines, include, exclude, disable, severity)
  warn_unchecked(fix$findings)
  print(fix)
}

fix_package <- function(path, write, precision = NULL, defines = NULL, include = NULL,
                        exclude = NULL, disable = NULL, severity = "note") {
  check_flag(write)
  check_severity(severity)
  survey <- survey_package(path, precision, defines, include, exclude, disable, severity, TRUE)
  package <- survey$package
  changes <- Map(function(name, text) {
    i <- match(name, package$names)
    old <- read_saved(package$real[[i]])
    if (!identical(charToRaw(like_string(package$texts[[i]], old, TRUE)), charToRaw(old))) {
      abort_gpu("file", path = name, sprintf(
        "The file %s changed while it was checked. Nothing was written.", quoted(name)
      ))
    }
    list(name = name, path = package$real[[i]], old = old, new = like_string(text, old, TRUE))
  }, survey$mended_files, survey$mended_texts)
  diff <- lapply(changes, function(change) unified_diff(change$name, change$old, change$new))
  if (write) {
    write_all_like(lapply(changes, function(change) {
      list(text = change$new, file = change$path, output = change$path)
    }))
  }
  structure(class = "gpu_package_fix", list(
    diff = as.character(unlist(diff, use.names = FALSE)), files = survey$mended_files,
    written = write, findings = package_findings(survey)
  ))
}

# A fix keeps every line, so the two texts are compared line by line.
unified_diff <- function(name, old, new, context = 3L) {
  end <- if (grepl("\n", old, fixed = TRUE, useBytes = TRUE)) "\n" else "\r"
  is_ended <- endsWith(as_utf8(old), end)
  old <- strsplit(as_utf8(old), end, fixed = TRUE)[[1L]]
  new <- strsplit(as_utf8(new), end, fixed = TRUE)[[1L]]
  new <- c(new, character(length(old) - length(new)))
  is_changed <- old != new
  shown <- sort(unique(c(outer(which(is_changed), -context:context, `+`))))
  shown <- shown[shown >= 1L & shown <= length(old)]
  hunk <- cumsum(c(1L, diff(shown) > 1L))
  starts <- !duplicated(hunk)
  run <- cumsum(starts | c(FALSE, diff(is_changed[shown]) != 0L))
  changed <- is_changed[shown]
  lines <- c(
    sprintf("@@ -%1$d,%2$d +%1$d,%2$d @@", shown[starts], tabulate(hunk)),
    paste0(ifelse(changed, "-", " "), old[shown]), paste0("+", new[shown[changed]])
  )
  # In each run of lines: the hunk's head, the old lines, and then the new.
  runs <- c(run[starts], run, run[changed])
  is_last <- c(logical(sum(starts)), c(shown, shown[changed]) == length(old)) & !is_ended
  lines <- rbind(lines, ifelse(is_last, "\\ No newline at end of file", NA))[, order(runs)]
  names <- paste0(c("a/", "b/"), name)
  if (grepl("[\"\\\\[:cntrl:]]", name)) names <- quoted(names)
  tab <- if (grepl(" ", name, fixed = TRUE)) "\t"
  c(paste0(c("--- ", "+++ "), names, tab), lines[!is.na(lines)])
}

fix_summary <- function(fix, how = "`write = TRUE`") {
  files <- counted(length(fix$files), "file")
  remaining <- fix$findings
  c(
    attr(remaining, "unchecked"),
    if (length(fix$files) == 0L) {
      "There is nothing to mend."
    } else if (fix$written) {
      sprintf("Mended %s.", files)
    } else {
      sprintf("Nothing was written. %s mends %s.", how, files)
    },
    if (nrow(remaining) > 0L) sprintf("Left for you to mend: %s.", count_severities(remaining))
  )
}

#' @export
print.gpu_package_fix <- function(x, ...) {
  lines <- printable(sub("\r$", "", x$diff))
  if (cli::num_ansi_colors() > 1L) {
    lines <- sub("^([+].*)", "\033[32m\\1\033[39m", sub("^(-.*)", "\033[31m\\1\033[39m", lines))
  }
  writeLines(c(lines, fix_summary(x)))
  invisible(x)
}
