# What experiments show about a failure. A cause is named only for the points at which one confirms
# it, and the rest are "unknown".

#' What a diagnosis means
#'
#' [gpu_verify()] names a `cause` only for the points at which its experiment confirms it. The rest
#' are `unknown`. Of many failures, up to 5,000 are examined.
#'
#' @section Elementwise kernels:
#' The *model* is the kernel with its calls of maths functions watched and answered: a build for the
#' host, or an R kernel's function. CUDA C++, the distribution functions and text that the host
#' cannot run have none, so a faulty maths function is `unknown` there, as is a compiler's mistake.
#'
#' * `reference`: with its R steps rounded up and down, or its solvers tightened, it moves as far as
#'   the two differ, as `log(1 + x)` does. Or it warns, changes between calls, or is `NaN` at an
#'   infinity but tends to the result. Or it calls a function of R's where that is known to be
#'   wrong, and agrees once that is mended.
#' * `subnormals`: a device that keeps them is right, the failure ends where normal numbers begin,
#'   or the model fails alike when it flushes.
#' * `undefined`: a call such as `max(NaN, 0.0f)` makes the model right with one value and wrong
#'   with another. Or an integer is divided by zero, or overflows where devices differ.
#' * `driver`: a maths function is over 32 ULP off in a kernel of its own, and the model fails with
#'   those values and not without. Or `double_bits` on this device alone.
#' * `rounding`: the same, with smaller errors or an unbounded function such as `native_sin()`.
#' * `kernel`: none of those, no device is right, and one of another maker is wrong alike.
#' * `literals`, `options`, `precision`: it is right as [gpu_fix()] mends it, without the options,
#'   or in the other precision.
#' * `double_bits`: the result is the right answer's bits as a double, read as an integer.
#' * `unwritten`, `overrun`, `unstable`, `length`: poison is left, the guard changed, a second run
#'   differs, or one length fails.
#' * `missing`: `NA` for `NaN`, or the reverse. `error`: it does not build or run there.
#'
#' Three are only notes. `stats`: stats is known to be wrong there. `tie`: a discrete quantile is
#' that of a probability within the tolerance. `underflow`: 0 for a subnormal, from a kernel that
#' gives other subnormals.
#'
#' @section Launches:
#' * `overrun`, `overread`: a guard zone changed, or results follow its contents; or the host or
#'   Oclgrind saw a stray access.
#' * `unwritten`: an element keeps whatever it starts with, and the truth is another value.
#' * `dropped`: an output ignores an input that the reference's follows. Bisection finds which.
#' * `barrier`, `race`: results change with the items' order, only some items reach a barrier, an
#'   update can be lost, or Oclgrind saw a race.
#' * `uninitialised`: results follow what unset memory holds, on the host or on Oclgrind.
#' * `group_size`: with no `local`, it is wrong in smaller groups, which a driver may choose.
#' * `rounding`: the error changes with the inputs' last bits, but is more than the condition
#'   allows.
#' * `unstable`, `reference`: a second run of the kernel, or of the reference, differs.
#' * `kernel`, `unknown`: other wrong values, the same on another maker's device or not.
#'
#' The notes are `kept` (elements not written, which start right), `order` (last bits change between
#' runs), `drift` (a sum drifts, but is exact on coarse inputs), `resolution` (a term could hide in
#' the tolerance), `host` (only the host is wrong), `not_run` (Oclgrind saw a fault that could crash
#' the driver) and `unchecked` (the reference gives nothing for a buffer).
#'
#' Oclgrind runs only the first and last groups past 16,384 items, and is left out past 2 MiB of
#' buffers. It cannot run CUDA C++. For that the host takes back the second of two unordered writes
#' to one place, and fills unset variables with a pattern (with GCC or Clang 12 or later). Lost
#' updates are not looked for in OpenCL C without Oclgrind, in `__device__` variables, or beside
#' `__threadfence`, `atomicCAS` or `atomicExch`, which may be a lock.
#'
#' @name strictgpu_diagnosis
NULL

# Gives `findings`, a data frame of device, cause and text, and the `witnesses` that it called.
diagnose <- function(subject, case, rules, trials) {
  # Nobody asked for these devices and builds, so their faults are neither announced nor risked.
  local_faults_ignored()
  seen <- trials
  # Every device that can run the kernel is a witness, and runs it once.
  witnesses <- function(id) {
    may_crash <- function(device) any(vapply(known_faults(device), `[[`, "", "kind") == "crash")
    for (device in Filter(Negate(may_crash), usable_devices())) {
      seen[[device$id]] <<- seen[[device$id]] %||% attempt_trial(subject, device, case, rules)
    }
    Filter(function(trial) is.null(trial$problem), seen[names(seen) != id])
  }
  findings <- lapply(trials, function(trial) {
    if (!is.null(trial$problem)) {
      return(if (isFALSE(trial$ok)) c(error = conditionMessage(trial$problem)))
    }
    c(
      if (!trial$ok) failure_findings(trial, subject, case, rules, witnesses),
      trial_notes(trial, case)
    )
  })
  findings <- data.frame(
    device = rep(names(trials), lengths(findings)),
    cause = as.character(unlist(lapply(findings, names))), text = as.character(unlist(findings))
  )
  called <- Filter(function(trial) is.null(trial$problem), seen[-seq_along(trials)])
  list(findings = findings, witnesses = lapply(called, `[`, c("device", "result")))
}

count_of <- function(n, what = "point") {
  sprintf("%s %s%s", format(n, big.mark = ",", scientific = FALSE), what, if (n == 1) "" else "s")
}

trial_notes <- function(trial, case) {
  early <- sum(has_status(trial, "underflow"))
  flushed <- sum(has_status(trial, "flushed"))
  tied <- sum(has_status(trial, "tie"))
  c(
    stats = stats_note(trial, case),
    tie = if (tied > 0L) {
      sprintf("Not counted: %s where p is within rounding of the result's step.", count_of(tied))
    },
    underflow = if (early > 0L) {
      sprintf(
        "Not counted: %s where the result is 0 and the reference is subnormal.", count_of(early)
      )
    },
    underflow = if (flushed > 0L) {
      sprintf("Not counted: %s with flushed subnormals.", count_of(flushed))
    }
  )
}

listed <- function(trials) toString(names(trials))

no_witness <- paste(
  "The cause is unknown.",
  "No other device here can run this kernel, so the kernel and the driver cannot be told apart."
)

no_independent_witness <- paste(
  "The cause is unknown.",
  "It fails on the other devices too, but none of another maker fails in the same way."
)

# Two devices of one maker may share a compiler or a maths library, and so a fault.
is_independent <- function(one, other) {
  maker <- function(trial) tolower(sub("\\W.*", "", trial$device$vendor))
  "host" %in% c(one$device$backend, other$device$backend) || !identical(maker(one), maker(other))
}

# A list of one finding, or NULL. `text` is not evaluated if there are no points.
finding <- function(cause, points, text) {
  if (length(points) > 0L) list(list(cause = cause, points = points, text = text))
}

explained_points <- function(findings) unlist(lapply(findings, `[[`, "points"))

causes_of <- function(findings) vapply(findings, `[[`, "", "cause")

how_many <- function(inquiry, points) {
  if (is.null(inquiry$sample)) {
    return(count_of(length(points)))
  }
  sprintf("%s of %s examined", format(length(points), big.mark = ","), inquiry$sample)
}

# Whether `values` would pass at `points`.
is_right <- function(values, inquiry, points) {
  trial <- inquiry$trial
  expected <- trial$expected[points]
  sensitivity <- if ("scaled" %in% names(trial$tolerance)) sensitivity_at(inquiry$case, points)
  measure_error(values, expected, trial$format, trial$tolerance, sensitivity %||% 0)$within |
    (is.na(values) & is.na(expected))
}

# Whether `values` fail as the device does: they are much nearer to its results than to the truth.
is_reproduced <- function(values, inquiry, points) {
  result <- inquiry$trial$result[points]
  expected <- inquiry$trial$expected[points]
  room <- pmin(abs(result - expected), abs(result), na.rm = TRUE) / 4
  is_near <- values == result | (is.finite(result) & abs(values - result) <= room)
  (is_near %in% TRUE | (is.na(values) & is.na(result))) & !is_right(values, inquiry, points)
}

# Errors near the tolerance fall on either side of it by chance.
is_gross <- function(trial, points) {
  has_status(trial, "mismatch")[points] | trial$error[points] > 4 * trial$tolerance[[1L]]
}

failure_findings <- function(trial, subject, case, rules, witnesses) {
  structural <- explain_structure(trial, case)
  # A kernel that writes beyond its guard could bring R down on the next device.
  if (isTRUE(trial$overrun$escaped)) {
    return(structural)
  }
  others <- witnesses(trial$device$id)
  if (length(structural) > 0L) {
    return(c(structural, blame_structure(trial, others, case)))
  }
  inquiry <- list(trial = trial, subject = subject, case = case, rules = rules, others = others)
  points <- which(is_failure(trial))
  most <- affordable_points(case, points)
  if (length(points) > most) {
    # Each sort of failure is kept in the sample, however rare it is.
    sorts <- split(points, paste(trial$status[points], points %in% trial$flushed))
    points <- sort(unlist(lapply(sorts, evenly, most %/% length(sorts)), use.names = FALSE))
    inquiry$sample <- count_of(length(points), "failure")
  }
  found <- value_findings(inquiry, points)
  rlang::set_names(vapply(found, `[[`, "", "text"), causes_of(found))
}

# Each experiment gets the points that those before it left open.
value_findings <- function(inquiry, points) {
  found <- list()
  open <- function() setdiff(points, explained_points(found))
  for (explain in list(
    explain_missing, explain_stats, explain_reference, explain_flushing, explain_options,
    explain_double_bits, model_findings
  )) {
    if (length(open()) > 0L) found <- c(found, explain(inquiry, open()))
  }
  kernel <- explain_kernel(inquiry, open())
  by_bits <- explained_points(found[causes_of(found) == "double_bits"])
  literals <- explain_literals(inquiry, c(by_bits, open()))
  uncured <- setdiff(open(), explained_points(literals))
  precision <- explain_precision(inquiry, uncured[votes(inquiry, uncured)$right == 0])
  rest <- setdiff(uncured, explained_points(kernel))
  # Beside a fault of the kernel, the points at the edge of the tolerance need no other cause.
  if (length(kernel) > 0L) {
    rest <- rest[is_gross(inquiry$trial, rest)]
    is_slight <- function(x) x$cause == "rounding" && !any(is_gross(inquiry$trial, x$points))
    found <- Filter(Negate(is_slight), found)
  }
  c(found, kernel, literals, precision, explain_nothing(inquiry, rest))
}

explain_missing <- function(inquiry, points) {
  points <- points[is.na(inquiry$trial$result[points]) & is.na(inquiry$trial$expected[points])]
  finding("missing", points, sprintf(
    "At %s, the only difference is NA against NaN.", how_many(inquiry, points)
  ))
}

explain_reference <- function(inquiry, points) {
  unsteady <- is_unsteady(inquiry$case, points, inquiry$trial$result[points])
  lost <- points[unsteady %in% TRUE]
  changing <- points[is.na(unsteady)]
  steady <- points[unsteady %in% FALSE]
  limits <- steady[is.nan(inquiry$trial$expected[steady])]
  limits <- limits[is_limit(inquiry$case, limits, inquiry$trial$result[limits])]
  c(
    finding("reference", lost, paste(
      sprintf("At %s, the reference is too inexact to judge the kernel:", how_many(inquiry, lost)),
      "a change in its own rounding, or in a solver's tolerance, moves it as far as they differ.",
      "Look for cancellation, overflow or underflow in it, as in log(1 + x) for log1p(x)."
    )),
    finding("reference", changing, sprintf(
      "At %s, the reference gave another value when it was run again.", how_many(inquiry, changing)
    )),
    finding("reference", limits, sprintf(
      "At %s, the reference is NaN for an infinite input, but tends to the kernel's result.",
      how_many(inquiry, limits)
    )),
    explain_warning(inquiry, setdiff(steady, limits))
  )
}

# R's own functions warn where they lose accuracy, as %% does of a large quotient.
explain_warning <- function(inquiry, points) {
  case <- inquiry$case
  warns <- function(points) {
    warned <- FALSE
    for (part in parts_at(case, points)) {
      or_null(evaluate_reference(case$reference, part$args, part$n, function(warning) {
        warned <<- warned || identical(conditionMessage(warning), case$warning)
      }))
    }
    warned
  }
  if (is.null(case$warning) || !warns(points)) {
    return(NULL)
  }
  tried <- evenly(points, 200L)
  doubted <- tried[vapply(tried, warns, NA)]
  if (length(doubted) == length(tried)) doubted <- points
  finding("reference", doubted, sprintf(
    "At %s, the reference gave a warning: %s. Whether the kernel is right there is unknown.",
    how_many(inquiry, doubted), quoted(case$warning)
  ))
}

# How many other devices are `wrong` and `right` at each point. One that flushed has no opinion.
votes <- function(inquiry, points) {
  count <- function(wrong) {
    Reduce(`+`, init = numeric(length(points)), lapply(inquiry$others, function(other) {
      is_failure(other)[points] == wrong & !points %in% other$flushed
    }))
  }
  list(wrong = count(TRUE), right = count(FALSE))
}

# Confirmed if no device is right, and one of another maker gives the same wrong results.
explain_kernel <- function(inquiry, points) {
  votes <- votes(inquiry, points)
  points <- points[votes$wrong > 0 & votes$right == 0]
  agrees <- function(other) {
    is_independent(other, inquiry$trial) &&
      any(is_reproduced(other$result[points], inquiry, points) & !points %in% other$flushed)
  }
  if (length(points) > 0L && any(vapply(inquiry$others, agrees, NA))) {
    finding("kernel", points, sprintf(
      "Wrong on every device tried (also %s), at %s: %s.", listed(inquiry$others),
      how_many(inquiry, points), "the kernel does not compute what the reference does"
    ))
  }
}

# What was seen at the points that no experiment explains.
explain_nothing <- function(inquiry, points) {
  votes <- votes(inquiry, points)
  right <- Filter(function(other) !all(is_failure(other)[points]), inquiry$others)
  text <- inquiry$subject$recipe$code$text %||% ""
  finding("unknown", points, if (any(votes$right > 0)) {
    paste0(
      sprintf(
        "The cause is unknown at %s. Wrong on this device%s, and right on %s.",
        how_many(inquiry, points), if (all(votes$wrong == 0)) " alone" else "", listed(right)
      ),
      if (grepl("SG_(HOST|CUDA|OPENCL|GPU)|__CUDA_ARCH__", text)) {
        " The kernel has different code for different devices."
      } else {
        " An unset variable, a stray read or rounding can do that, and so can a driver."
      }
    )
  } else if (any(votes$wrong > 0)) {
    no_independent_witness
  } else if (length(inquiry$others) > 0L) {
    "The cause is unknown. The other devices flush subnormal numbers at these points."
  } else {
    no_witness
  })
}
