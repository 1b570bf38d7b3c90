# Failures that come of flushing subnormal numbers to zero.

# Whether the device declares, or the kernel's options ask, that subnormals be flushed.
may_flush <- function(subject, device) {
  (subject$precision == "single" && isFALSE(device$subnormals)) ||
    any(grepl("denorms-are-zero|ftz=true|fast.math", subject$recipe$options))
}

is_subnormal <- function(x, precision) {
  !is.na(x) & x != 0 & abs(x) < number_limits[[precision]]$normal
}

# 1 / (1 + exp(-x)) reaches 0 a little early, when its denominator overflows. That is told from
# flushing by the subnormals that it does give.
early_underflow <- function(trial, case) {
  points <- which(has_status(trial, "inexact") & trial$result == 0)
  points <- points[is_subnormal(trial$expected[points], case$precision)]
  if (length(points) > 0L && computes_subnormals(trial, case)) points
}

# The failures that flushing to zero would explain.
flushed_points <- function(trial, case, may_flush) {
  precision <- case$precision
  points <- which(is_failure(trial))
  is_tiny <- function(x) is_subnormal(x, precision)
  if (length(points) == 0L || (!may_flush && computes_subnormals(trial, case))) {
    return(integer())
  }
  result <- trial$result[points]
  expected <- trial$expected[points]
  is_zero <- result %in% 0
  explained <- is_zero & is_tiny(expected)
  has_tiny_input <- any_input(case, points, is_tiny)
  if (any(has_tiny_input & !explained)) {
    flushed <- expected_when_flushed(case)[points]
    explained <- explained |
      (has_tiny_input & measure_error(result, flushed, trial$format, c(ulp = 1024))$within)
  }
  # A flushed step on the way takes results a little above the least normal with it.
  is_near <- is_zero & (abs(expected) < number_limits[[precision]]$normal * 2^12) %in% TRUE
  points[explained | (is_near & (may_flush || any(explained)))]
}

# Even a device that flushes can copy a subnormal from an input.
computes_subnormals <- function(trial, case) {
  is_tiny <- function(x) is_subnormal(x, case$precision)
  !all(any_input(case, which(is_tiny(trial$result)), is_tiny))
}

expected_when_flushed <- function(case) {
  flush <- function(x) if (is.double(x)) x * !is_subnormal(x, case$precision) else x
  case$flushed <- case$flushed %||% unlist(lapply(case$batches, function(batch) {
    reference_or_nan(case$reference, lapply(batch$args, flush), batch$n)
  }))
  case$flushed
}

# The points whose failure ends where the normal numbers begin. Each is moved to just past there,
# and must be right. Absorption, cancellation and a tail that is cut off all go on failing. Unless
# flushing is to be expected, it must also fail just short of there, which an overflow does not.
ends_at_normal <- function(trial, case, points, may_flush) {
  normal <- number_limits[[case$precision]]$normal
  is_right_at <- function(part, input, result) {
    args <- lapply(part$args, function(x) {
      is_tiny <- is_subnormal(x, case$precision)
      if (any(is_tiny)) replace(x, is_tiny, sign(x[is_tiny]) * input * normal) else x
    })
    args <- raised_to(result * normal, args, part$n, case)
    held <- list(format = case$precision)
    moved <- new_case(held, case$reference, list(list(args = args, n = part$n)))
    values <- as.double(trial$loaded$run(args, part$n, 1L)$values)
    moved <- judge(values, moved, trial$format, list(tolerance = trial$tolerance))
    moved$status <= status_code("tie")
  }
  ends <- over_parts(parts_at(case, points), function(part) {
    ends <- or_null(if (may_flush) {
      is_right_at(part, 2^12, 2^12)
    } else {
      is_right_at(part, 1.25, 1.25) & !is_right_at(part, 0.75, 0.75)
    })
    ends %||% logical(part$n)
  })
  points[ends == 1]
}

# Where the reference is under `target` but not 0, scales an input until it is just over.
raised_to <- function(target, args, n, case) {
  size <- function(args) abs(reference_or_nan(case$reference, args, n))
  names <- names(Filter(function(x) is.double(x) && length(x) == n, args))
  for (name in setdiff(names, count_parameters(case$reference))) {
    open <- which(size(args) > 0 & size(args) < target)
    if (length(open) == 0L) break
    x <- args[[name]]
    scaled <- function(powers) {
      args[[name]] <- replace(x, open, cpp_round_to(x[open] * 2^powers, case$precision))
      args
    }
    is_over <- function(powers) (size(scaled(powers))[open] >= target) %in% TRUE
    far <- near <- numeric(length(open))
    for (power in c(rbind(4^(-3:4), -4^(-3:4)))) {
      if (any(far == 0)) far[far == 0 & is_over(power)] <- power
    }
    for (halving in 1:14) {
      middle <- (near + far) / 2
      over <- is_over(middle)
      far[over] <- middle[over]
      near[!over] <- middle[!over]
    }
    args <- scaled(far)
  }
  args
}

# Where a device keeps subnormals, a failure that looks like a flush is one only if that is shown.
# A large case is judged by a sample, which must agree.
shown_flushed <- function(trial, case) {
  tried <- evenly(trial$flushed, 5000L)
  shown <- ends_at_normal(trial, case, tried, may_flush = FALSE)
  if (length(shown) == length(tried)) trial$flushed else shown
}

explain_flushing <- function(inquiry, points) {
  trial <- inquiry$trial
  points <- intersect(points, trial$flushed)
  flushes <- function(trial) may_flush(inquiry$subject, trial$device)
  early <- NULL
  if (length(points) > 0L && flushes(trial)) {
    # A device that keeps subnormals shows what would happen without the flush.
    keeping <- Filter(Negate(flushes), inquiry$others)
    where <- function(test) points[Reduce(`|`, lapply(keeping, test), logical(length(points)))]
    kept <- where(function(other) has_status(other, c("ok", "stats", "tie"))[points])
    early <- setdiff(where(function(other) has_status(other, "underflow")[points]), kept)
    alike <- where(function(other) is_failure(other)[points] & !points %in% other$flushed)
    open <- setdiff(points, c(kept, early, alike))
    points <- c(kept, ends_at_normal(trial, inquiry$case, open, may_flush = TRUE))
  }
  keeping <- Filter(function(other) !any(is_failure(other)[points]), inquiry$others)
  early <- finding("underflow", early, sprintf(
    "At %s, the result is 0 for a subnormal number, as on devices that do not flush. %s",
    how_many(inquiry, early), "`subnormals = FALSE` leaves them out."
  ))
  c(early, finding("subnormals", points, paste(collapse = " ", c(
    sprintf("At %s, subnormal numbers were flushed to zero.", how_many(inquiry, points)),
    if (length(keeping) > 0L) {
      sprintf("They are kept on %s.", listed(keeping))
    } else {
      "The failure ends where the normal numbers begin."
    },
    if (isFALSE(trial$device$subnormals) && trial$format == "single") {
      "The device declares that it does this."
    },
    "`subnormals = FALSE` leaves them out."
  ))))
}
