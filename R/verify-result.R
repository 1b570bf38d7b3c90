# The result of gpu_verify(), as text and as tables.

new_verification <- function(request, subject, case, rules, trials, diagnosis) {
  explanation <- elementwise_explanation(request, subject, case, trials, diagnosis$findings$cause)
  trials <- lapply(trials, function(trial) {
    if (!is.null(trial$problem)) {
      return(list(device = trial$device, ok = trial$ok, problem = conditionMessage(trial$problem)))
    }
    trial$worst <- utils::head(distinct_points(worst_points(trial, 200L), trial, case), 20L)
    batch <- findInterval(trial$worst[[1L]], case$starts, left.open = TRUE)
    program <- trial$loaded$program(case$batches[[batch]]$args)
    trial$loaded <- NULL
    c(trial, list(
      program = mget(c("source", "text", "flags"), program),
      call = reproducing_call(request, subject, case, rules, trial)
    ))
  })
  structure(class = "gpu_verification", list(
    ok = all(vapply(trials, `[[`, NA, "ok"), na.rm = TRUE), diagnosis = diagnosis$findings,
    kernel = kernel_label(subject, request), reference = case$reference$label,
    precision = case$precision,
    tolerance = Find(function(trial) is.null(trial$problem), trials)$tolerance, trials = trials,
    types = subject$types, inputs = mget(c("batches", "starts"), case),
    sensitivity = case$sensitivity, witnesses = diagnosis$witnesses, explanation = explanation
  ))
}

# A kernel from an R function may have no name but its variable's.
kernel_label <- function(subject, request) {
  label <- request$labels$kernel
  if (subject$name == "function" && is.name(label)) as.character(label) else subject$name
}

# Failures come first, and among equal errors the points that hold numbers.
worst_points <- function(trial, count) {
  points <- if (trial$ok) seq_along(trial$error) else which(is_failure(trial))
  if (length(points) == 0L) points <- seq_along(trial$error)
  error <- trial$error[points]
  error[is.na(error)] <- -1
  if (length(points) > count) {
    keep <- error >= -sort(-error, partial = count)[[count]]
    points <- points[keep]
    error <- error[keep]
  }
  utils::head(points[order(-error, is.na(trial$expected[points]))], count)
}

# Inputs may repeat, as counts do.
distinct_points <- function(points, trial, case) {
  columns <- c(inputs_at(case, points), list(trial$result[points], trial$expected[points]))
  points[!duplicated(do.call(paste, unname(lapply(columns, function(x) sprintf("%a", x * 1)))))]
}

#' Look at a verification
#'
#' `print()` gives the verdict in a few lines, `summary()` a row for each device, and
#' `as.data.frame()` a row for each point on each device. `plot()` and ggplot2's `autoplot()` draw
#' error against an input, with the tolerance as a line, failures as crosses and a panel for each
#' device. Exact results lie along the bottom, and errors that have no size (a wrong `NaN` or
#' infinity, an unwritten element) along the top. Inputs that are not finite are not drawn.
#'
#' For a launch, a point is a number in a buffer, and its inputs are its `index` and `buffer`. Of
#' several sets of `defines`, the first that failed is drawn.
#'
#' @param x,object A result of [gpu_verify()] or [gpu_compare()].
#' @param input The name of the argument for the horizontal axis. The default is the first that
#'   varies.
#' @param row.names,optional,... Not used.
#' @return `summary()` gives a data frame: `device`, `name`, `verdict` (`"pass"`, `"fail"`, or
#'   `"skip"` if the device lacks what the kernel needs), `points`, `failed`, `median_ulp`,
#'   `worst_ulp`, `median_error`, `worst_error` (in the tolerance's measure) and `cause`.
#'
#'   `as.data.frame()` gives `device`, the kernel's arguments, `result`, `reference`, `ulp`,
#'   `condition` (`NA` if it was not needed), `error`, `ok` and `status`. A failure's status is
#'   `"inexact"`, `"mismatch"` (of `NA`, `NaN` or an infinity), `"unwritten"` or `"unstable"`. The
#'   others are `"ok"`; `"stats"`, where stats is known to be wrong and `reference` is a better
#'   value if one is at hand; and `"tie"`, `"underflow"` and `"flushed"`, which are not counted.
#'
#'   `autoplot()` gives a ggplot. `print()` and `plot()` give `x`, invisibly.
#' @examplesIf any(gpu_devices()$usable)
#' k <- gpu_kernel(file = system.file("examples", "dnorm.cl", package = "strictgpu"))
#' r <- gpu_verify(k, dnorm, input = gpu_range(-12, 12), mu = 0, sigma = 1)
#' summary(r)
#' head(as.data.frame(r))
#' plot(r)
#' @export
summary.gpu_verification <- function(object, ...) {
  rows <- lapply(object$trials, function(trial) {
    of <- function(values, statistic) {
      values <- values[!is.na(values)]
      if (length(values) > 0L) statistic(values) else NA_real_
    }
    causes <- object$diagnosis$cause[object$diagnosis$device == trial$device$id]
    data.frame(
      device = trial$device$id, name = trial$device$name,
      verdict = if (is.na(trial$ok)) "skip" else if (trial$ok) "pass" else "fail",
      points = length(trial$status), failed = sum(is_failure(trial)),
      median_ulp = of(trial$ulp, stats::median), worst_ulp = of(trial$ulp, max),
      median_error = of(trial$error, stats::median), worst_error = of(trial$error, max),
      cause = toString(unique(causes))
    )
  })
  do.call(rbind, unname(rows))
}

ran_trials <- function(x) Filter(function(trial) is.null(trial$problem), x$trials)

#' @rdname summary.gpu_verification
#' @export
as.data.frame.gpu_verification <- function(x, row.names = NULL, optional = FALSE, ...) {
  inputs <- inputs_at(x$inputs, seq_len(max(x$inputs$starts)))
  tables <- lapply(ran_trials(x), inputs = inputs, function(trial, inputs) {
    condition <- (x$sensitivity %||% NA_real_) / abs(trial$expected)
    measures <- list(
      result = trial$result, reference = trial$expected, ulp = trial$ulp,
      condition = replace(condition, is.nan(condition), NA), error = trial$error,
      ok = !is_failure(trial), status = point_statuses[trial$status]
    )
    # Our columns keep their names if a parameter has one of them.
    ours <- c("device", names(measures))
    names(inputs) <- make.unique(c(ours, names(inputs)))[-seq_along(ours)]
    list2DF(c(list(device = rep(trial$device$id, length(condition))), inputs, measures))
  })
  do.call(rbind, unname(tables))
}

#' @rdname summary.gpu_verification
#' @export
print.gpu_verification <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

#' @export
format.gpu_verification <- function(x, ...) {
  table <- summary(x)
  trials <- ran_trials(x)
  failed <- Filter(function(trial) !trial$ok, trials)
  shown <- if (length(failed) > 0L) failed else trials
  shown <- shown[[which.max(vapply(shown, function(trial) max(0, trial$error, na.rm = TRUE), 0))]]
  is_one <- length(x$trials) == 1L
  title <- sprintf(
    "%s: %s %s %s in %s precision%s", if (x$ok) "PASS" else "FAIL", x$kernel,
    if (x$ok) "matches" else "does not match", x$reference, x$precision,
    if (is_one) paste(" on", device_label(shown$device)) else ""
  )
  skipped <- Filter(function(trial) is.na(trial$ok), x$trials)
  c(
    title,
    if (is_one) error_lines(x, table) else device_lines(x, table),
    if (is_one) "Worst:" else sprintf("Worst, on %s:", shown$device$id),
    paste0("  ", point_lines(x, shown, if (shown$ok) 1L else 3L)),
    finding_lines(x$diagnosis, is_one), explanation_lines(x$explanation),
    vapply(
      skipped, function(trial) paste("Skipped", unmet_line(trial$problem)), "", USE.NAMES = FALSE
    ),
    paste("Reproduce:", shown$call)
  )
}

unmet_line <- function(message) {
  lines <- strsplit(message, "\n", fixed = TRUE)[[1L]]
  c(substring(lines[startsWith(lines, "x ")], 3L), lines)[[1L]]
}

short_name <- function(name) ifelse(nchar(name) > 24L, paste0(strtrim(name, 21L), "..."), name)

brief <- function(x) ifelse(is.na(x), "", sprintf("%.3g", x))

tolerance_text <- function(tolerance) {
  paste(error_metrics[names(tolerance)], "up to", brief(tolerance), collapse = ", or ")
}

error_lines <- function(x, row) {
  metric <- names(x$tolerance)[[1L]]
  c(
    sprintf(
      "%s, %s failed. Tolerance: %s.", count_of(row$points),
      if (row$failed == 0L) "none" else format(row$failed, big.mark = ","),
      tolerance_text(x$tolerance)
    ),
    paste0(
      sprintf("Error: median %s ULP, worst %s ULP", brief(row$median_ulp), brief(row$worst_ulp)),
      if (metric != "ulp") {
        sprintf(
          "; %s: median %s, worst %s", metric, brief(row$median_error), brief(row$worst_error)
        )
      }, "."
    )
  )
}

device_lines <- function(x, table) {
  metric <- names(x$tolerance)[[1L]]
  columns <- list(
    device = table$device, name = short_name(table$name), verdict = table$verdict,
    failed = ifelse(table$points > 0L, table$failed, ""), "median ULP" = brief(table$median_ulp),
    "worst ULP" = brief(table$worst_ulp)
  )
  if (metric != "ulp") columns[[paste("worst", metric)]] <- brief(table$worst_error)
  padded <- Map(function(name, values) format(c(name, values)), names(columns), columns)
  c(
    sprintf("%s. Tolerance: %s.", count_of(max(table$points)), tolerance_text(x$tolerance)),
    trimws(paste0("  ", do.call(paste, c(unname(padded), sep = "  "))), "right")
  )
}

# A device's result and the reference's value, in the digits of the output's type.
value_texts <- function(values, trial) {
  sub("_real_", "", number_text(values, trial$format), fixed = TRUE)
}

point_lines <- function(x, trial, count) {
  points <- utils::head(trial$worst, count)
  inputs <- input_texts(x$inputs, x$types, points)
  result <- ifelse(
    has_status(trial, "unwritten")[points], "nothing", value_texts(trial$result[points], trial)
  )
  where <- vapply(seq_along(points), function(i) {
    if (length(inputs) == 0L) {
      paste("element", points[[i]])
    } else {
      toString(assignments(lapply(inputs, `[[`, i)))
    }
  }, "")
  sprintf("%s: got %s, expected %s", where, result, value_texts(trial$expected[points], trial))
}

# A finding that several devices share is said once.
finding_lines <- function(diagnosis, is_one) {
  unlist(lapply(unique(diagnosis$text), function(text) {
    devices <- diagnosis$device[diagnosis$text == text]
    strwrap(
      paste0("* ", if (!is_one) paste0(toString(devices), ": "), text), getOption("width"),
      exdent = 2L
    )
  }))
}
