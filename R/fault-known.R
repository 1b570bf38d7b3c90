#' Known issues of a driver
#'
#' Looks a device up in the list of reported faults of drivers and kernel compilers. It runs
#' nothing. A match is `"yes"` when all that the entry describes holds, and `"maybe"` when the
#' report or the device gives too little to tell, most often no version.
#'
#' For a device of this machine, cached results of [gpu_probe()] settle the matter: an entry whose
#' probes passed is left out, and one whose probe failed is a `"yes"`. The default device is a
#' sound one where there is a choice; [gpu_audit()] covers them all.
#'
#' @param device A device, as for [gpu_device()]. Or the identity of a device elsewhere: a list, or
#'   one row of a data frame, with any of the strings `backend`, `platform`, `name`, `vendor`,
#'   `driver` and `os` (such as `"Linux"` or `"macOS 10.13.5"`). Some entries also need `compiler`
#'   (NVRTC's version, as `"12.6.77"`), `capability`, `version`, `platform_version`, `arch` or
#'   `fp64`.
#' @return A data frame with a row per entry, each `"yes"` before any `"maybe"`: `id`, `kind`,
#'   `match`, `symptom`, `remedy`, `source`, `trigger`, `evidence`, and `measured` (what a failed
#'   probe saw, else `NA`).
#' @seealso [strictgpu_issues] for the list's format, and adding to it.
#' @examples
#' mac <- list(backend = "opencl", platform = "Apple", name = "GeForce GT 750M", os = "macOS 10.13")
#' gpu_known_issues(mac)
#' if (any(gpu_devices()$usable)) gpu_known_issues()
#' @export
gpu_known_issues <- function(device = NULL) {
  issues <- if (is.list(device) && !inherits(device, "gpu_device")) {
    matching_issues(as_identity(as.list(device)))
  } else {
    record <- probe_target(device_request(device))
    settle_issues(device_matches(record), cached_probes(record))
  }
  structure(issue_frame(issues), class = c("gpu_issues", "data.frame"))
}

#' @export
print.gpu_issues <- function(x, ...) {
  if (!all(c("id", "match", "symptom", "remedy", "source", "measured") %in% names(x))) {
    return(NextMethod())
  }
  if (nrow(x) == 0L) writeLines("No known issue.")
  for (i in seq_len(nrow(x))) {
    measured <- if (!is.na(x$measured[[i]])) paste("Measured:", x$measured[[i]])
    body <- c(x$symptom[[i]], measured, paste("Remedy:", x$remedy[[i]]), x$source[[i]])
    writeLines(sprintf("%s [%s]", x$id[[i]], x$match[[i]]))
    writeLines(strwrap(body, indent = 2, exdent = 4))
  }
  invisible(x)
}

issue_frame <- function(issues) {
  columns <- c(
    "id", "kind", "match", "symptom", "remedy", "source", "trigger", "evidence", "measured"
  )
  issues <- unname(issues[order(vapply(issues, `[[`, "", "match") != "yes")])
  list2DF(lapply(rlang::set_names(columns), function(name) vapply(issues, `[[`, "", name)))
}

# The entries that match, with "yes" or "maybe" in place of their rules.
matching_issues <- function(identity, entries = issue_list()) {
  issues <- lapply(entries, function(entry) {
    entry$match <- match_entry(entry, identity)
    c(entry, measured = NA_character_)
  })
  Filter(function(issue) issue$match != "no", issues)
}

# Every build asks, so the answer is kept for as long as the list stays the same.
device_matches <- function(device) {
  entries <- issue_list()
  known <- the$matches[[device$id]]
  if (!identical(known$entries, entries)) {
    known <- list(entries = entries, issues = matching_issues(device_identity(device), entries))
    the$matches[[device$id]] <- known
  }
  known$issues
}

settle_issues <- function(issues, results) {
  Filter(Negate(is.null), lapply(issues, settle_issue, results))
}

# NULL if its probes have cleared it. `explains` names the failed probes that it accounts for.
settle_issue <- function(issue, results) {
  probes <- if ("*" %in% issue$probes) names(probe_table()) else issue$probes
  own <- results[intersect(probes, names(results))]
  status <- vapply(own, `[[`, "", "status")
  if (length(own) == length(probes) && any(status == "pass") && !any(status == "fail")) {
    return(NULL)
  }
  # A crash in the probe for tgamma does not show that tgamma is inaccurate.
  fitting <- vapply(own, `[[`, "", "kind") == sub("capability", "wrong-result", issue$kind)
  failed <- own[status == "fail" & fitting & names(own) %in% issue$probes]
  if (length(failed) > 0L) {
    issue[c("match", "warn", "explains")] <- list("yes", TRUE, names(failed))
    details <- vapply(failed, `[[`, "", "detail")
    issue$measured <- paste0(names(failed), ", ", details, collapse = ". ")
  }
  issue
}

# What is known against a device without running anything: the entries that match it for certain,
# and the failed probes that none of them accounts for. Those that the user has silenced are not.
known_faults <- function(device, results = cached_probes(device)) {
  issues <- settle_issues(device_matches(device), results)
  listed <- Filter(function(issue) issue$match == "yes" && issue$warn, issues)
  failed <- Filter(function(result) result$status == "fail", results)
  unlisted <- failed[!names(failed) %in% unlist(lapply(listed, `[[`, "explains"))]
  ignored <- getOption("strictgpu.ignore_issues")
  if (!is.null(ignored) && !is.character(ignored)) {
    abort_argument("options(strictgpu.ignore_issues)", "ids of issues or names of probes", ignored)
  }
  faults <- c(listed, lapply(unlisted, measured_fault))
  faults[!names(faults) %in% ignored]
}

# The same as a data frame, with the columns of gpu_known_issues().
device_faults <- function(device = NULL) {
  if (!inherits(device, "gpu_device")) device <- probe_target(device_request(device))
  issue_frame(known_faults(device))
}

# A failed probe, as an entry of the list.
measured_fault <- function(result) {
  probe <- probe_table()[[result$probe]]
  fault <- list(
    id = result$probe, kind = result$kind, match = "yes", evidence = "reproduced",
    symptom = sprintf("The probe %s failed.", result$probe), measured = result$detail,
    trigger = NA_character_, source = "gpu_probe() on this machine",
    remedy = "Use another device or driver, and check results from this one with gpu_verify()."
  )
  if (result$probe == "double-to-float") {
    fault$detect <- list(mixed = TRUE)
    fault$trigger <- "A double-precision expression stored to a float."
    if (result$kind == "wrong-result") fault$remedy <- "Mend the literals with gpu_fix()."
  } else if (length(probe$trigger) > 0L) {
    typed <- probe$file == "builtins"
    fault$detect <- list(words = probe$trigger, precision = if (typed) probe$precision)
    fault$trigger <- paste0(
      paste(backticked(probe$trigger), collapse = " or "),
      if (typed) sprintf(" in %s precision", probe$precision), "."
    )
  }
  fault
}
