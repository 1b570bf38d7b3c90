# One kernel on one device, judged point by point.

# The first five are no failure:
#
# stats      stats is known to be wrong here, and the result stands up to a better value
# tie        a discrete quantile that is right for a probability within the tolerance of this one
# underflow  0 for a subnormal, from a kernel that does give subnormals
# flushed    left out by `subnormals = FALSE`
point_statuses <- c(
  "ok", "stats", "tie", "underflow", "flushed", "inexact", "mismatch", "unwritten", "unstable"
)

status_code <- function(status) match(status, point_statuses)

has_status <- function(trial, status) (point_statuses %in% status)[trial$status]

is_failure <- function(trial) trial$status >= status_code("inexact")

# A list: `device`, `ok`; for each point `result`, `expected`, `ulp`, `error` and `status`; and
# `overrun` and `bad_length`, which are NULL or describe what was seen.
run_trial <- function(subject, device, case, rules) {
  loaded <- subject$load(device)
  rules$may_flush <- may_flush(subject, device)
  # The kernel goes first: its loops are bounded, and those of its R function are not.
  runs <- lapply(case$batches, function(batch) {
    case$tick()
    run_twice(loaded, batch$args, batch$n)
  })
  points <- function(name) {
    unlist(Map(function(run, start) run[[name]] + start, runs, case$starts[seq_along(runs)]))
  }
  format <- if (runs[[1L]]$is_whole) "whole" else subject$format
  trial <- judge(unlist(lapply(runs, `[[`, "values")), case, format, rules)
  trial$loaded <- loaded
  if (!rules$may_flush) trial$flushed <- shown_flushed(trial, case)
  if (!rules$subnormals) trial <- excuse(trial, trial$flushed, "flushed")
  trial$status[points("unstable")] <- status_code("unstable")
  trial$status[points("unwritten")] <- status_code("unwritten")
  trial$result[points("unwritten")] <- NaN
  trial$error[points("unwritten")] <- trial$ulp[points("unwritten")] <- Inf
  trial$device <- device
  trial$overrun <- Find(Negate(is.null), lapply(runs, `[[`, "overrun"))
  trial$ok <- !any(is_failure(trial)) && is.null(trial$overrun)
  if (trial$ok && case$batches[[1L]]$made) {
    trial$bad_length <- try_lengths(subject, loaded, trial, case, rules)
    trial$ok <- is.null(trial$bad_length)
  }
  trial
}

# The same, but a device that cannot run the kernel gives `problem`. That is a failure unless the
# device lacks something that the kernel needs.
attempt_trial <- function(subject, device, case, rules) {
  tryCatch(run_trial(subject, device, case, rules), strictgpu_error = function(error) {
    if (inherits(error, c("strictgpu_error_reference", "strictgpu_error_argument"))) stop(error)
    ok <- if (inherits(error, "strictgpu_error_unsupported")) NA else FALSE
    list(device = device, ok = ok, problem = error)
  })
}

run_twice <- function(loaded, args, n) {
  first <- loaded$run(args, n, 1L)
  second <- loaded$run(args, n, 2L)
  values <- as.double(first$values)
  unwritten <- intersect(first$poisoned, second$poisoned)
  past <- union(first$overrun, second$overrun)
  list(
    values = values, is_whole = !is.double(first$values), unwritten = unwritten,
    unstable = if (!identical(first$values, second$values)) {
      setdiff(
        which(!measure_error(as.double(second$values), values, "double", c(ulp = 0))$within),
        unwritten
      )
    },
    overrun = if (length(past) > 0L) {
      list(n = n, count = length(past), first = n + min(past) - 1, escaped = isTRUE(first$escaped))
    }
  )
}

measure_error <- function(result, expected, format, tolerance, sensitivity = 0) {
  metrics <- match(names(tolerance), names(error_metrics))
  cpp_measure(result, expected, sensitivity, format, metrics, tolerance)
}

judge <- function(result, case, format, rules) {
  expected <- expected_values(case)
  tolerance <- rules$tolerance
  if (format == "whole" && names(tolerance)[[1L]] == "scaled") tolerance[[1L]] <- 0
  trial <- measure_error(result, expected, format, tolerance)
  is_scaled <- "scaled" %in% names(tolerance)
  # In a large case, an error of one ULP is not worth the evaluations that would scale it.
  is_large <- length(result) > small_case
  points <- if (is_scaled) which(trial$ulp > if (is_large) min(1, tolerance[["scaled"]]) else 0)
  if (length(points) > 0L) {
    scaled <- measure_error(
      result[points], expected[points], format, tolerance, sensitivity_at(case, points)
    )
    trial$error[points] <- scaled$error
    trial$within[points] <- scaled$within
  }
  failed <- which(!trial$within)
  trial <- list(
    result = result, expected = expected, ulp = trial$ulp, error = trial$error, format = format,
    status = rep.int(status_code("ok"), length(result)), tolerance = tolerance
  )
  trial <- excuse(mark_failures(trial, failed), either_missing(trial, case, failed), "ok")
  trial <- allow_for_stats(trial, case)
  if (!any(is_failure(trial))) {
    return(trial)
  }
  if (is_scaled) trial <- excuse(trial, tied_quantiles(trial, case), "tie")
  may_flush <- isTRUE(rules$may_flush)
  if (is_scaled && !may_flush) trial <- excuse(trial, early_underflow(trial, case), "underflow")
  trial$flushed <- flushed_points(trial, case, may_flush)
  trial
}

mark_failures <- function(trial, points) {
  is_number <- is.finite(trial$result[points]) &
    is.finite(cpp_round_to(trial$expected[points], trial$format))
  trial$status[points] <- status_code(ifelse(is_number, "inexact", "mismatch"))
  trial
}

excuse <- function(trial, points, status) {
  if (length(points) == 0L) {
    return(trial)
  }
  trial$status[points] <- status_code(status)
  trial$error[points] <- trial$ulp[points] <- if (status == "ok") 0 else NA
  trial
}

any_input <- function(case, points, test) {
  Reduce(`|`, lapply(inputs_at(case, points), test), logical(length(points)))
}

# R does not promise which wins where NA meets NaN.
either_missing <- function(trial, case, points) {
  points <- points[is.na(trial$result[points]) & is.na(trial$expected[points])]
  points[any_input(case, points, is.nan) & any_input(case, points, is_na_proper)]
}

# One element, less than any vector, and either side of the usual group size.
awkward_lengths <- c(1, 3, 256, 257)

# Runs the start of the first batch alone. Describes the first length at which that goes wrong.
try_lengths <- function(subject, loaded, trial, case, rules) {
  batch <- case$batches[[1L]]
  for (n in awkward_lengths[awkward_lengths < batch$n]) {
    args <- lapply(batch$args, function(x) if (length(x) == batch$n) x[seq_len(n)] else x)
    # A kernel may demand a group size that does not divide this length.
    run <- tryCatch(run_twice(loaded, args, n), strictgpu_error_argument = function(error) NULL)
    if (is.null(run)) next
    is_wrong <- function() {
      short <- new_case(subject, case$reference, list(list(args = args, n = n)))
      judged <- judge(run$values, short, trial$format, rules)
      !all(which(is_failure(judged)) %in% if (!rules$subnormals) judged$flushed)
    }
    fault <- if (!is.null(run$overrun)) {
      "it writes past the end of the output"
    } else if (length(run$unwritten) > 0L) {
      sprintf("it does not write output[%.0f]", run$unwritten[[1L]] - 1)
    } else if (length(run$unstable) > 0L) {
      "its results change from run to run"
    } else if (!identical(run$values, trial$result[seq_len(n)]) && is_wrong()) {
      "its results are wrong"
    }
    if (!is.null(fault)) {
      return(list(n = n, fault = fault, args = args))
    }
  }
  NULL
}
