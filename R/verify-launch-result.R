# The result of gpu_verify() with `global`, and of gpu_compare(). It has the fields of any
# verification, and each point's `index` and `buffer` stand for its inputs.

new_launch_verification <- function(request, job, trials, reference, fn = "gpu_verify") {
  rows <- lapply(trials, function(trial) c(trial$findings, trial$notes))
  diagnosis <- data.frame(
    device = rep(names(trials), lengths(rows)),
    cause = as.character(unlist(lapply(rows, names))), text = as.character(unlist(rows))
  )
  types <- field_property(job$fields, "type")
  type <- c(intersect(c("double", "float"), types), types)[[1L]]
  trials <- lapply(trials, function(trial) {
    if (!is.null(trial$problem)) {
      return(list(device = trial$device, ok = trial$ok, problem = conditionMessage(trial$problem)))
    }
    c(trial[setdiff(names(trial), c("findings", "notes"))], list(
      format = field_format(type), worst = worst_points(trial, 20L),
      program = mget(
        c("source", "text", "flags"), job$load(trial$device)$program(), ifnotfound = ""
      ),
      call = launch_call_text(request, if (fn == "gpu_verify") trial$device$id, fn)
    ))
  })
  places <- list(
    index = over_fields(job, function(field) (seq_along(field$points) - 1L) %/% field$lanes),
    buffer = over_fields(
      job, function(field) paste0(field$buffer, if (nzchar(field$member)) ".", field$member)
    )
  )
  n <- length(job$expected)
  structure(class = c("gpu_launch_verification", "gpu_verification"), list(
    ok = all(vapply(trials, `[[`, NA, "ok"), na.rm = TRUE), diagnosis = diagnosis,
    kernel = job$name,
    reference = reference, precision = job$precision, tolerance = field_tolerance(job, type),
    trials = trials, types = c(index = "int", buffer = "int"),
    inputs = list(batches = list(list(args = places, n = n)), starts = c(0, n)),
    sensitivity = job$condition$sensitivity, fields = job$fields, global = job$global,
    local = job$local, oclgrind = job$simulation$status, orders = order_status(job),
    lost_updates = if (isTRUE(job$is_cuda)) !is.null(job$orders$overlapped),
    explanation = pending_explanation(
      job$kernel, diagnosis$cause, c(job$args, .shared = job$shared), job$global, job$local
    )
  ))
}

order_status <- function(job) {
  if (!is.null(job$orders$skipped)) {
    paste("not run, since", job$orders$skipped)
  } else if (!is.null(job$orders)) {
    "ran"
  }
}

launch_call_text <- function(request, device, fn) {
  texts <- lapply(request$call, short_code, otherwise = "...")
  if (!is.null(device)) {
    texts[[if ("device" %in% names(request$args)) ".device" else "device"]] <- quoted(device)
  }
  sprintf("%s(%s)", fn, toString(assignments(texts)))
}

#' @export
format.gpu_launch_verification <- function(x, ...) {
  is_one <- length(x$trials) == 1L
  title <- sprintf(
    "%s: %s %s %s%s", if (x$ok) "PASS" else "FAIL", x$kernel,
    if (x$ok) "matches" else "does not match", x$reference,
    if (is_one) paste(" on", device_label(x$trials[[1L]]$device)) else ""
  )
  if (!x$ok && !any(vapply(ran_trials(x), function(trial) any(is_failure(trial)), NA))) {
    title <- sub(paste("does not match", x$reference), "has a fault", title, fixed = TRUE)
  }
  c(title, launch_lines(x))
}

launch_lines <- function(x) {
  is_one <- length(x$trials) == 1L
  trials <- ran_trials(x)
  failures <- vapply(trials, function(trial) sum(is_failure(trial)) + !trial$ok, 0)
  shown <- if (length(trials) > 0L) trials[[which.max(failures)]]
  skipped <- Filter(function(trial) is.na(trial$ok), x$trials)
  c(
    if (!is.null(shown)) {
      c(
        if (is_one) error_lines(x, summary(x)) else device_lines(x, summary(x)),
        if (is_one) "Worst:" else sprintf("Worst, on %s:", shown$device$id),
        paste0("  ", result_lines(x, shown))
      )
    },
    finding_lines(x$diagnosis, is_one),
    explanation_lines(x$explanation),
    vapply(skipped, FUN.VALUE = "", USE.NAMES = FALSE, function(trial) {
      reason <- unmet_line(trial$problem)
      is_placed <- grepl(trial$device$id, reason, fixed = TRUE)
      paste0("Skipped ", if (!is_placed) paste0(trial$device$id, ": "), sub("^On ", "", reason))
    }),
    strwrap(check_lines(x, shown), getOption("width"), exdent = 2L),
    if (!is.null(shown)) paste("Reproduce:", shown$call)
  )
}

result_lines <- function(x, trial) {
  points <- utils::head(trial$worst, if (any(is_failure(trial))) 3L else 1L)
  vapply(points, FUN.VALUE = "", function(point) {
    format <- list(format = field_format(field_at(x$fields, point)$type))
    text <- function(value) {
      if (format$format == "whole") sprintf("%.16g", value) else value_texts(value, format)
    }
    sprintf(
      "%s: got %s, expected %s", point_text(x$fields, point),
      if (has_status(trial, "unwritten")[[point]]) "nothing" else text(trial$result[[point]]),
      text(trial$expected[[point]])
    )
  })
}

# What was tried, and above all what was not.
check_lines <- function(x, trial) {
  done <- c(
    if (!is.null(trial)) c(if (!is.null(x$global)) "guard zones", "3 runs", trial$checks),
    if (identical(x$orders, "ran")) "3 orders of items on the host",
    if (isTRUE(x$lost_updates)) "lost updates"
  )
  c(
    if (length(done) > 0L) sprintf("Tried: %s.", toString(done)),
    if (!is.null(x$orders) && x$orders != "ran") sprintf("Other orders of items: %s.", x$orders),
    if (isFALSE(x$lost_updates)) "Updates that should be atomic: not looked for on the host.",
    if (!is.null(x$oclgrind)) sprintf("Oclgrind: %s.", sub("[.]$", "", x$oclgrind))
  )
}
