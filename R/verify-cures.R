# Experiments that change one thing about a kernel, and run it again on the same device.

# Those of `points` at which a variant of the kernel is right. It must bring no failure of its own,
# flushing apart, and cure either all of them or some that chance could not.
cured_points <- function(inquiry, points, variant) {
  trial <- inquiry$trial
  if (length(points) == 0L || is.null(variant)) {
    return(NULL)
  }
  retried <- attempt_trial(variant, trial$device, inquiry$case, inquiry$rules)
  if (!is.null(retried$problem)) {
    return(NULL)
  }
  cured <- points[!is_failure(retried)[points]]
  is_harmless <- all(which(is_failure(retried) & !is_failure(trial)) %in% retried$flushed)
  if (is_harmless && (length(cured) == length(points) || any(is_gross(trial, cured)))) cured
}

cured_by_literals <- function(inquiry, points) {
  recipe <- inquiry$subject$recipe
  if (!is.null(recipe)) cured_points(inquiry, points, mended_subject(recipe))
}

explain_literals <- function(inquiry, points) {
  points <- cured_by_literals(inquiry, points)
  finding("literals", points, sprintf(
    "Cured by strict literals, at %s: it is right there as gpu_fix() mends it. %s",
    how_many(inquiry, points), "Use `literals = \"fix\"`."
  ))
}

explain_options <- function(inquiry, points) {
  recipe <- inquiry$subject$recipe
  options <- recipe$options
  without <- function(dropped, points) {
    recipe$options <- setdiff(options, dropped)
    cured_points(inquiry, points, text_subject(recipe))
  }
  points <- if (length(options) > 0L) without(options, points)
  if (length(options) > 1L && length(points) > 0L) {
    options <- Find(function(one) length(without(one, points)) == length(points), options) %||%
      options
  }
  finding("options", points, sprintf(
    "Cured by leaving out %s, at %s.", paste(options, collapse = " "), how_many(inquiry, points)
  ))
}

# The driver is at fault if no other device does this, and either strict literals cure it or a
# kernel that only converts a double does the same.
explain_double_bits <- function(inquiry, points) {
  trial <- inquiry$trial
  matches <- points[cpp_is_double_bits(trial$result[points], trial$expected[points])]
  # A float has few bits, so one result among many can match by chance.
  if (trial$format != "single" || length(matches) <= length(points) / 2) {
    return(NULL)
  }
  votes <- votes(inquiry, matches)
  alone <- matches[votes$right > 0 & votes$wrong == 0]
  converts_wrongly <- function() {
    text <- "__kernel void widen(__global float* output, const unsigned int count, const float x) {
      output[get_global_id(0)] = x * 1.1;
    }"
    kernel <- gpu_kernel(text, literals = "allow", device = trial$device$id)
    cpp_is_double_bits(kernel(3, .n = 1), 3 * 1.1)
  }
  if (length(alone) > 0L && !isTRUE(or_null(converts_wrongly()))) {
    alone <- cured_by_literals(inquiry, alone)
  }
  c(
    finding("double_bits", matches, sprintf(
      "At %s, the result is the right answer's bits as a double, %s.",
      how_many(inquiry, matches), "read as a 64-bit integer and converted to float"
    )),
    finding("driver", alone, sprintf(
      "The driver converts a double to float wrongly: the same text is right on %s. %s",
      listed(Filter(function(other) !all(is_failure(other)[alone]), inquiry$others)),
      "gpu_report() writes a bug report."
    ))
  )
}

# The kernel in the other precision, held to the standard of single precision.
explain_precision <- function(inquiry, points) {
  trial <- inquiry$trial
  case <- inquiry$case
  rules <- inquiry$rules
  points <- points[!is.na(trial$expected[points])]
  precision <- other_precision(inquiry$subject$precision)
  other <- if (length(points) > 0L) or_null(inquiry$subject$in_precision(precision))
  if (is.null(other) || trial$format == "whole") {
    return(NULL)
  }
  other$format <- "single"
  fails <- function(subject) {
    retried <- attempt_trial(subject, trial$device, case, rules)
    if (is.null(retried$problem)) is_failure(retried)[points] else NA
  }
  # The control has all that the experiment changes, but the precision.
  control <- inquiry$subject
  if (!is.null(control$recipe)) control <- mended_subject(control$recipe) %||% control
  control$format <- "single"
  if (precision == "single") {
    if (names(rules$tolerance)[[1L]] != "scaled") {
      return(NULL)
    }
    case <- in_single_precision(case, other)
    rules$tolerance <- c(scaled = default_tolerances[["single"]])
    # Single precision could not show an error below its own tolerance, nor outside its range.
    size <- abs(trial$expected[points])
    is_in_range <- size > number_limits$single$normal & size < number_limits$single$greatest
    points <- points[which(is_in_range & trial$error[points] > 2^29 * 4 * rules$tolerance)]
  }
  is_cured <- if (length(points) > 0L) fails(other) %in% FALSE
  points <- points[is_cured]
  if (length(points) == 0L || !(all(is_cured) || any(is_gross(trial, points)))) {
    return(NULL)
  }
  points <- points[fails(control) %in% TRUE]
  finding("precision", points, sprintf(
    "In %s precision on this device, the same kernel is right at %s.", precision,
    how_many(inquiry, points)
  ))
}

in_single_precision <- function(case, subject) {
  batches <- lapply(case$batches, function(batch) {
    batch$args <- Map(as_declared, batch$args, subject$types[names(batch$args)])
    batch
  })
  case$single <- case$single %||% new_case(subject, case$reference, batches)
  case$single$sensitivity <- case$sensitivity
  case$single
}
