# The first row of gpu_explain(), for a verification that failed on its numbers. It costs two
# compilations, so it is worked out when it is first printed.

numeric_causes <- c(
  "kernel", "rounding", "precision", "literals", "unknown", "differs", "subnormals"
)

# An environment that explanation_lines() reads, or NULL.
pending_explanation <- function(kernel, causes, args, global = NULL, local = NULL) {
  if (inherits(kernel, "gpu_kernel") && any(causes %in% numeric_causes) && prod(global) <= 2^16) {
    rlang::env(emptyenv(), call = list(kernel, args, global, local))
  }
}

explanation_lines <- function(pending) {
  if (is.null(pending)) {
    return(NULL)
  }
  # The verdict must be printed whatever becomes of its explanation.
  pending$lines <- pending$lines %||%
    tryCatch(do.call(explain_first, pending$call), error = function(error) character())
  c(if (length(pending$lines) > 0L) pending$heading, pending$lines)
}

# For an elementwise kernel: the failing points alone, if they can be run alone.
elementwise_explanation <- function(request, subject, case, trials, causes) {
  trial <- Find(function(trial) any(has_status(trial, c("inexact", "mismatch"))), trials)
  if (is.null(trial) || any(causes %in% c("unwritten", "overrun", "unstable"))) {
    return(NULL)
  }
  points <- worst_points(trial, 2000L)
  b <- findInterval(points[[1L]], case$starts, left.open = TRUE)
  batch <- case$batches[[b]]
  elements <- points[points > case$starts[[b]] & points <= case$starts[[b + 1L]]] - case$starts[[b]]
  part <- part_of(batch, sort(elements)) %||% batch
  kernel <- request$kernel
  if (!is.null(request$precision) && inherits(kernel, "gpu_kernel")) {
    kernel <- or_null(if (is.null(subject$fn)) {
      rebuilt_kernel(subject$recipe, trial$device)
    } else {
      function_kernel(subject$fn, subject$name, subject$precision, trial$device)
    })
  }
  pending <- pending_explanation(kernel, causes, c(part$args, list(.n = part$n)))
  if (!is.null(pending) && part$n < sum(is_failure(trial))) {
    pending$heading <- sprintf("At %s among them:", count_of(part$n))
  }
  pending
}
