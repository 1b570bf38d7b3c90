# Faults in what a kernel writes, whatever the values. The guarded runs observe them directly.

explain_structure <- function(trial, case) {
  unwritten <- which(has_status(trial, "unwritten"))
  unstable <- sum(has_status(trial, "unstable"))
  overrun <- trial$overrun
  c(
    overrun = if (!is.null(overrun)) {
      sprintf(
        "With count = %.0f, it wrote %s past the end of the output, from output[%.0f].",
        overrun$n, count_of(overrun$count, "element"), overrun$first
      )
    },
    unwritten = if (length(unwritten) > 0L) {
      start <- case$starts[[findInterval(unwritten[[1L]], case$starts, left.open = TRUE)]]
      sprintf(
        "It left %s unwritten, the first being output[%.0f].",
        count_of(length(unwritten), "element"), unwritten[[1L]] - start - 1
      )
    },
    unstable = if (unstable > 0L) {
      sprintf(
        "A second run changed %s. Look for a race, a read of the output, or a read past an input.",
        count_of(unstable, "result")
      )
    },
    length = if (!is.null(trial$bad_length)) {
      sprintf("With count = %.0f, %s.", trial$bad_length$n, trial$bad_length$fault)
    }
  )
}

# A race or a stray write can hide on one device and show on another, so no driver is blamed.
blame_structure <- function(trial, others, case) {
  faults <- function(trial) names(explain_structure(trial, case))
  alike <- Filter(function(other) all(faults(trial) %in% faults(other)), others)
  unlike <- others[!names(others) %in% names(alike)]
  if (length(others) == 0L) {
    c(unknown = no_witness)
  } else if (length(unlike) > 0L) {
    c(unknown = sprintf(
      "The cause is unknown. It does not do this on %s: %s.", listed(unlike),
      "a race or a stray access can hide there, but a driver can be at fault too"
    ))
  } else if (any(vapply(alike, is_independent, NA, trial))) {
    c(kernel = sprintf(
      "It does the same on every device tried (also %s): the kernel is at fault.", listed(others)
    ))
  } else {
    c(unknown = no_independent_witness)
  }
}
