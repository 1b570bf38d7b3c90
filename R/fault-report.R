#' Write a bug report
#'
#' Turns a verification into Markdown that a driver's vendor can act on without R: the device and
#' its driver, the source and flags, the worst inputs with their exact bits, and both results.
#'
#' @param x A result of [gpu_verify()].
#' @param file A path to write to, in UTF-8, or `NULL`.
#' @param device The id of the device to report on. `NULL` means each that failed, or all if none
#'   did.
#' @return The lines of the report, which print as text; invisibly if `file` is given.
#' @examplesIf any(gpu_devices()$usable)
#' k <- gpu_kernel(file = system.file("examples", "dnorm.cl", package = "strictgpu"))
#' report <- gpu_report(gpu_verify(k, dnorm, input = 1:3, mu = 0, sigma = 1))
#' writeLines(head(report, 30))
#' @export
gpu_report <- function(x, file = NULL, device = NULL) {
  if (missing(x)) abort_missing("x")
  if (!inherits(x, "gpu_verification")) abort_argument("x", "a result of gpu_verify()", x)
  check_string(file, null = TRUE)
  trials <- x$trials
  if (!is.null(device)) {
    if (!rlang::is_string(device, names(trials))) {
      abort_argument("device", paste("one of", toString(quoted(names(trials)))), device)
    }
    trials <- trials[device]
  } else {
    trials <- Filter(function(trial) identical(trial$ok, x$ok), trials)
  }
  lines <- enc2utf8(unlist(lapply(trials, report_lines, x = x), use.names = FALSE))
  report <- structure(lines, class = c("gpu_report", "character"))
  if (is.null(file)) {
    return(report)
  }
  unwritable <- function(problem) {
    message <- sprintf("The file %s cannot be written: %s", quoted(file), conditionMessage(problem))
    abort_gpu("file", message, path = file)
  }
  if (!nzchar(file)) abort_argument("file", "a path", file)
  problem <- rlang::catch_cnd(writeLines(lines, file, useBytes = TRUE), c("error", "warning"))
  if (!is.null(problem)) unwritable(problem)
  invisible(report)
}

#' @export
print.gpu_report <- function(x, ...) {
  writeLines(x)
  invisible(x)
}

report_lines <- function(trial, x) {
  device <- trial$device
  outcome <- if (!is.null(trial$problem)) {
    "does not run"
  } else if (trial$ok) {
    "is right"
  } else {
    "gives wrong results"
  }
  findings <- x$diagnosis$text[x$diagnosis$device == device$id]
  c(
    sprintf("# %s %s on %s", markdown_text(x$kernel), outcome, markdown_text(device$name)), "",
    if (length(findings) > 0L) c(paste("-", markdown_text(sub(" gpu_report.*", "", findings))), ""),
    "## Device", "", report_identity(device, trial$program$flags), "",
    if (is.null(trial$problem)) {
      c(report_results(x, trial), report_source(trial))
    } else {
      c("## Error", "", fenced(trial$problem), "")
    }
  )
}

report_identity <- function(device, flags) {
  fields <- c(
    Device = device$name, Vendor = device$vendor, Backend = device$backend,
    Platform = device$platform, Version = device$version, Driver = device$driver,
    Compiler = device$compiler, "Compute capability" = device$capability, Profile = device$profile,
    "Build flags" = if (length(flags) > 0L) paste(flags, collapse = " ") else "none",
    System = paste(c(utils::osVersion, R.version$platform), collapse = ", "),
    Software = sprintf("R %s, strictgpu %s", getRversion(), utils::packageVersion("strictgpu"))
  )
  fields <- fields[!is.na(fields)]
  markdown_table(list(Field = names(fields), Value = markdown_text(fields)))
}

report_results <- function(x, trial) {
  points <- utils::head(trial$worst, 10L)
  with_bits <- function(texts, values) {
    ifelse(
      is.double(values) & is.finite(values), sprintf("%s (%a)", texts, as.double(values)), texts
    )
  }
  shown <- function(values) {
    with_bits(value_texts(values, trial), cpp_round_to(values, trial$format))
  }
  inputs <- Map(with_bits, input_texts(x$inputs, x$types, points), inputs_at(x$inputs, points))
  others <- Filter(
    function(other) other$device$id != trial$device$id, c(ran_trials(x), x$witnesses)
  )
  columns <- c(
    inputs,
    list(
      Result = replace(
        shown(trial$result[points]), has_status(trial, "unwritten")[points], "unwritten"
      ),
      Expected = shown(trial$expected[points]), ULP = brief(trial$ulp[points])
    ),
    lapply(others, function(other) value_texts(other$result[points], trial))
  )
  names(columns) <- markdown_text(names(columns))
  c(
    "## Inputs and results", "",
    sprintf(
      "%s of %s failed, in %s precision. Tolerance: %s.",
      format(sum(is_failure(trial)), big.mark = ","), count_of(length(trial$status)), x$precision,
      tolerance_text(x$tolerance)
    ),
    sprintf("Expected values come from %s, in double precision.", markdown_text(x$reference)),
    "The worst follow, with exact values in hexadecimal. NA is a NaN with the payload 1954.", "",
    markdown_table(columns), "",
    if (length(others) > 0L) {
      labels <- vapply(others, function(other) device_label(other$device), "")
      c(sprintf("For comparison: %s.", markdown_text(toString(labels))), "")
    },
    "To reproduce it in R:", "", fenced(trial$call, "r"), ""
  )
}

report_source <- function(trial) {
  c(
    "## Source", "", fenced(trial$program$source, "c"), "",
    "<details><summary>All that the compiler was given</summary>", "",
    fenced(trial$program$text, "c"), "", "</details>", ""
  )
}

# Text that Markdown shows as it is, on one line.
markdown_text <- function(x) {
  gsub("([][\\\\`*<>|&~$]|\\b_|_\\b)", "\\\\\\1", gsub("[\r\n]+", " ", x), perl = TRUE)
}

markdown_table <- function(columns) {
  rows <- do.call(paste, c(unname(Map(c, names(columns), "---", columns)), sep = " | "))
  paste("|", rows, "|")
}

# The fence is longer than any run of backticks in the text.
fenced <- function(text, language = "") {
  longest <- max(2L, attr(gregexpr("`+", text)[[1L]], "match.length"))
  fence <- strrep("`", longest + 1L)
  c(paste0(fence, language), strsplit(text, "\n", fixed = TRUE)[[1L]], fence)
}
