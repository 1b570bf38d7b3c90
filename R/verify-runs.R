# One launch on one device: its runs, and what they show. A finding is a named string: the cause,
# and what was seen.

# What lies around each buffer. No two buffers or passes share a value, so that a copy from one
# guard to another shows. Whole numbers get small ones, since a stray read may become an index.
guard_poison <- function(job, pass) {
  names <- buffer_names(job)
  Map(rlang::set_names(names), seq_along(names) %% 50L, f = function(name, i) {
    types <- vapply(job$layouts[[name]]$fields, `[[`, "", "type")
    if (pass > 1L) 127 - i else if (all(is_float_type(types))) as.raw(0xFF) else 2 + i
  })
}

# Room for a second copy of a small buffer, and for an element from every item.
guard_bytes <- function(job) {
  job$guard <- job$guard %||%
    max(4096, min(8 * max(buffer_lengths(job), 0), 2^18), min(8 * prod(job$global), 2^21))
  job$guard
}

# Gives `device` and `runs`: two alike, and one with other guards. If the device cannot run the
# kernel it gives `problem`, and `is_stopped` says whether that is the kernel's own doing.
first_runs <- function(device, job, is_alone = FALSE) {
  attempt <- function() {
    loaded <- job$load(device)
    if (isTRUE(job$simulation$is_dangerous) && device$backend != "host") {
      abort_gpu(
        "kernel", "It was not run on the device, where it could bring R down.", spared = TRUE
      )
    }
    runs <- lapply(c(1L, 1L, 2L), function(pass) loaded$run(job$args, guard_poison(job, pass)))
    list(device = device, runs = runs)
  }
  tryCatch(attempt(), strictgpu_error = function(error) {
    is_stopped <- inherits(error, "strictgpu_error_kernel")
    if (is_alone && !is_stopped) stop(error)
    list(device = device, problem = error, is_stopped = is_stopped)
  })
}

# As run_trial(), with `findings` and `notes`.
launch_trial <- function(opening, job) {
  device <- opening$device
  if (!is.null(opening$problem)) {
    return(stopped_trial(opening, job))
  }
  run <- job$load(device)$run
  values <- lapply(opening$runs, function(one) flat_values(job, one$results))
  for (one in unique(values)) measure_launch(job, one)
  coarse <- try_coarse(job, run)
  judge <- function(values) judge_launch(job, values, coarse, device)
  judged <- lapply(values, judge)
  trial <- judged[[which.max(vapply(judged, function(one) sum(is_failure(one)), 0))]]
  trial$device <- device

  unwritten <- if (isTRUE(job$is_elementwise)) {
    list(failed = Reduce(intersect, lapply(opening$runs, `[[`, "poisoned")))
  } else {
    unwritten_points(job, run, values[[1L]], judged[[1L]])
  }
  changing <- lapply(changing_points(job, judged), setdiff, unwritten$failed)
  trial$status[changing$unstable] <- status_code("unstable")
  trial$status[unwritten$failed] <- status_code("unwritten")
  trial$error[unwritten$failed] <- trial$ulp[unwritten$failed] <- Inf
  structural <- c(
    job$simulation$findings, overrun_findings(opening$runs), order_findings(job, judge),
    unwritten_finding(job, unwritten$failed), changing_findings(job, run, changing, values)
  )
  trial$status[setdiff(coarse$wrong, which(is_failure(trial)))] <- status_code("inexact")
  findings <- if (length(job$unsteady) > 0L) {
    c(structural, reference = sprintf(
      "The reference gave other values when it was run again, at %s. It cannot judge a kernel.",
      points_text(job$fields, job$unsteady)
    ))
  } else if (length(structural) > 0L) {
    structural
  } else if (any(is_failure(trial))) {
    wrong_value_findings(job, run, trial, coarse)
  }
  sizes <- if (length(findings) == 0L) other_group_sizes(job, run, judge)
  findings <- c(findings, sizes$findings)
  trial$ok <- length(findings) == 0L
  trial$findings <- findings
  trial$notes <- c(
    if (trial$ok) launch_notes(job, trial, values, coarse, unwritten$agreed),
    if (trial$ok) host_note(job, judge),
    unchecked_note(job, opening$runs[[1L]])
  )
  trial$is_idle <- length(unwritten$agreed) == length(job$expected)
  trial$checks <- c(if (length(coarse$exact) > 0L) "exact sums", sizes$checks)
  trial
}

stopped_trial <- function(opening, job) {
  problem <- opening$problem
  is_skip <- inherits(problem, c("strictgpu_error_unsupported", "strictgpu_error_argument"))
  findings <- if (opening$is_stopped) {
    c(job$simulation$findings, stop_finding(problem))
  } else if (!is_skip) {
    c(error = conditionMessage(problem))
  }
  list(
    device = opening$device, ok = if (is_skip) NA else FALSE, problem = problem, findings = findings
  )
}

# The host stops a kernel at a barrier that only some items reach, and at a stray access.
stop_finding <- function(error) {
  message <- conditionMessage(error)
  is_about <- function(words) grepl(words, message, fixed = TRUE)
  fits <- c(
    not_run = isTRUE(error$spared), overrun = is_about("outside its"),
    barrier = is_about("barrier"), error = TRUE
  )
  rlang::set_names(message, names(which(fits))[[1L]])
}

# Gives `result`, `expected`, `ulp`, `error` and `status` for each point, and the points that
# `drifted`: they pass because the same sum is exact on coarse inputs.
judge_launch <- function(job, values, coarse, device) {
  measured <- measure_launch(job, values)
  expected <- job$expected
  failed <- which(!measured$within)
  drifted <- intersect(failed, coarse$exact)
  if (length(drifted) > 0L) {
    drifted <- drifted[(abs(values - expected) <= drift_bound(job))[drifted] %in% TRUE]
  }
  trial <- list(
    result = values, expected = expected, ulp = measured$ulp, error = measured$error,
    status = rep.int(status_code("ok"), length(values)), drifted = drifted
  )
  failed <- setdiff(failed, drifted)
  is_number <- is.finite(values[failed]) & is.finite(expected[failed])
  trial$status[failed] <- status_code(ifelse(is_number, "inexact", "mismatch"))
  if (length(failed) == 0L || (job$subnormals && !isTRUE(device$subnormals))) {
    return(trial)
  }
  normal <- over_fields(job, function(field) float_formats[[field$type]][["normal"]] %||% 0)
  tiny <- failed[(values[failed] == 0 & abs(expected[failed]) < normal[failed]) %in% TRUE]
  excuse(trial, tiny, if (job$subnormals) "underflow" else "flushed")
}

# The points at which two runs are further apart than rounding, and one of them is wrong.
differing_points <- function(job, one, other) {
  wrong <- is_failure(one) | is_failure(other)
  if (!any(wrong)) {
    return(integer())
  }
  measured <- measure_fields(job, one$result, other$result, sensitivity = job$condition$sensitivity)
  which(wrong & !measured$within)
}

changing_points <- function(job, judged) {
  unstable <- differing_points(job, judged[[1L]], judged[[2L]])
  list(
    unstable = unstable,
    guarded = setdiff(differing_points(job, judged[[1L]], judged[[3L]]), unstable)
  )
}

changing_findings <- function(job, run, changing, values) {
  unstable <- changing$unstable
  guarded <- changing$guarded
  if (length(unstable) == 0L && length(guarded) > 0L) {
    outcome <- function(poison) flat_values(job, run(job$args, poison)$results)[guarded]
    second <- guard_poison(job, 2L)
    # The buffers whose guards, when put back as they were, change the result.
    read <- Filter(x = names(second), function(name) {
      mixed <- replace(second, name, guard_poison(job, 1L)[name])
      !all(is_near(outcome(mixed), values[[3L]][guarded]))
    })
    if (length(read) > 0L && all(is_near(outcome(second), values[[3L]][guarded]))) {
      return(c(overread = sprintf(
        "It reads outside %s: what lies there changes %s.", toString(backticked(read)),
        points_text(job$fields, guarded)
      )))
    }
  }
  unstable <- sort(c(unstable, guarded))
  if (length(unstable) > 0L) {
    c(unstable = sprintf(
      "Another run changed %s: %s. Look for a race, a missing barrier or an unset variable.",
      count_of(length(unstable), "result"), points_text(job$fields, unstable)
    ))
  }
}

# Atomic sums differ a little between runs.
is_near <- function(x, y) is_same(x, y) | (abs(x - y) <= 2^-17 * abs(y) & x != round(x)) %in% TRUE

overrun_findings <- function(runs) {
  outside <- do.call(rbind, lapply(runs, `[[`, "outside"))
  outside <- outside[order(-outside$count), ]
  outside <- outside[!duplicated(outside[c("parameter", "side")]), ]
  texts <- sprintf(
    "It wrote %s %s of `%s`, from %s[%.0f].", vapply(outside$count, count_of, "", "element"),
    ifelse(outside$side == "after", "past the end", "before the start"), outside$parameter,
    outside$parameter, outside$index
  )
  rlang::set_names(texts, rep("overrun", length(texts)))
}

# The points that keep whatever they start with: `failed` where the truth is another value, however
# near, and `agreed` where it is that one. Only elements that did not change are started elsewhere,
# so the inputs of an accumulator or of a kernel that works in place stay as they are.
unwritten_points <- function(job, run, values, judged) {
  initial <- flat_values(job, job$args)
  truth <- over_fields(job, function(field) stored_as(job$expected[field$points], field$type))
  is_blank <- over_fields(job, function(field) length(unique(initial[field$points])) == 1L)
  is_due <- !is_same(truth, initial)
  points <- which(is_same(values, initial) & (is_due | is_blank))
  if (length(points) == 0L) {
    return(NULL)
  }
  is_real <- is_real_point(job)[points]
  start <- initial[points]
  marked <- function(marks) with_flat_values(job, job$args, replace(initial, points, marks))
  keeps <- function(marks) {
    after <- or_null(flat_values(job, run(marked(marks))$results))[points] %||% NA
    (after == marks & 1 / after == 1 / marks) %in% TRUE
  }
  marks <- ifelse(
    is.finite(start) & start != 0, ifelse(is_real, power_below(start) / 2, start - sign(start)), 1
  )
  is_kept <- keeps(marks)
  # Adding 0 changes no number but -0.
  if (any(is_kept & is_real)) is_kept <- is_kept & (!is_real | keeps(ifelse(is_real, -0, marks)))
  if (!any(is_kept)) {
    return(NULL)
  }
  is_failed <- is_kept & is_due[points]
  if (any(field_property(job$fields, "buffer") %in% job$inputs) && !isTRUE(job$is_own_model)) {
    moved <- job$model(marked(marks))[points]
    # An update that rounds to nothing may be skipped. A reference that keeps the start of some
    # elements and replaces that of others means those to be written.
    follows <- !is_same(moved, job$expected[points])
    is_failed <- is_failed & (!follows | is_failure(judged)[points])
    is_passed_on <- is_same(moved, marks)
    if (any(is_passed_on)) is_failed <- is_failed | (is_kept & !follows & !is_passed_on)
  }
  list(failed = points[is_failed], agreed = points[is_kept & !is_failed])
}

unwritten_finding <- function(job, points) {
  if (length(points) > 0L) {
    c(unwritten = sprintf(
      "It left %s unwritten: %s.", count_of(length(points), "element"),
      points_text(job$fields, points)
    ))
  }
}

launch_notes <- function(job, trial, values, coarse, agreed) {
  varying <- which(!is_same(values[[1L]], values[[2L]]) | !is_same(values[[1L]], values[[3L]]))
  note <- function(points, text) {
    if (length(points) > 0L) sprintf(text, points_text(job$fields, sort(points)))
  }
  c(
    kept = note(agreed, if (isTRUE(job$is_own_model)) "It does not write %s." else paste(
      "It does not write %s, which passes because the buffer starts with the right value there."
    )),
    order = note(varying, "The last bits of %s change from run to run, within the tolerance."),
    drift = note(trial$drifted, paste(
      "The error of %s is past the tolerance, but no more than a long sum in sequence can drift,",
      "and it is exact on coarser inputs. A tree or a compensated sum would be nearer."
    )),
    resolution = note(blind_points(job, coarse), paste(
      "The sum in %s is so long that one lost term could pass for rounding. Try a shorter one too."
    )),
    trial_notes(trial, NULL)
  )
}

unchecked_note <- function(job, run) {
  names <- setdiff(changed_buffers(job, run$results), field_property(job$fields, "buffer"))
  if (length(names) > 0L) {
    c(unchecked = sprintf(
      "It also writes %s, for which the reference gives nothing.", toString(backticked(names))
    ))
  }
}
