# The reference of gpu_verify(): its values, and how sensitive they are to the inputs.

# A list: `label`; `evaluate(args, n)`; and, if it is one of stats' distributions or a special
# function, `distribution` and `roles`, which gives R's name for each of the kernel's parameters.
# One that is written in R has that function as `fn`, and `bind(f)`, which gives `evaluate` for
# another in its place.
new_reference <- function(fn, subject, label) {
  own <- subject$distribution
  if (is.null(fn) && !is.null(subject$fn)) {
    bind <- function(f) evaluator(f, is_vectorised(subject$fn))
    return(list(
      label = "its R function", evaluate = bind(subject$fn), is_own = TRUE, fn = subject$fn,
      bind = bind
    ))
  }
  if (is.null(fn) && is.null(own)) {
    abort_gpu("argument", argument = "reference", c(
      "`reference` is missing: kernel text has no R function of its own.",
      i = "Give one that takes the kernel's arguments in order, as in gpu_verify(k, dnorm)."
    ))
  }
  if (is.null(fn) || (!is.null(own) && identical(fn, own_reference(own)))) {
    return(list(
      label = known_label(own), distribution = own, is_own = TRUE,
      roles = rlang::set_names(names(subject$types)),
      evaluate = function(args, n) do.call(own_reference(own), args)
    ))
  }
  if (!is.function(fn)) abort_argument("reference", "an R function", fn)
  formals <- if (!is.primitive(fn)) as.list(formals(fn))
  bind <- function(f) function(args, n) do.call(f, in_place(args, names(formals), subject))
  reference <- list(
    label = if (is.name(label) || rlang::is_call(label, "::")) deparse(label) else "the reference",
    evaluate = bind(fn), is_own = FALSE, formals = formals, fn = if (!is_foreign(fn)) fn,
    bind = bind
  )
  if (is.null(own)) with_distribution(reference, fn, subject) else reference
}

# Arguments go by position. Those after a parameter that was left out must not slide into its place,
# so they are named, unless the reference's `formals` have no such place.
in_place <- function(args, formals, subject) {
  parameters <- names(subject$distribution$formals %||% subject$types)
  is_late <- match(names(args), parameters) > seq_along(args)
  late <- names(args)[is_late]
  placed <- formals[cumsum(formals == "...") == 0L][match(late, names(subject$types))]
  names <- character(length(args))
  if (length(placed) > 0L && !anyNA(placed) && !all(late %in% formals)) {
    names[is_late] <- placed
  } else if (all(late %in% formals) || "..." %in% formals) {
    names[is_late] <- late
  }
  rlang::set_names(args, names)
}

# Notes which distribution or special function `fn` is, if any.
with_distribution <- function(reference, fn, subject) {
  known <- known_as(fn)
  if (is.null(known)) {
    return(reference)
  }
  if (known$kind != "special") reference$label <- known_label(known)
  roles <- names(reference$formals %||% known$formals)[seq_along(subject$types)]
  if (length(roles) > 0L && !anyNA(roles)) {
    reference$distribution <- known
    reference$roles <- rlang::set_names(roles, names(subject$types))
  }
  reference
}

# An R function that is a kernel describes one element, so it may not be vectorised.
evaluator <- function(fn, vectorised) {
  if (vectorised) {
    return(function(args, n) rep_len(do.call(fn, lapply(args, rep_len, n)), n))
  }
  function(args, n) {
    args <- lapply(args, rep_len, n)
    values <- rep(NA_real_, n)
    call <- as.call(c(fn, Map(function(x, j) bquote(args[[.(j)]][[i]]), args, seq_along(args))))
    i <- 0L
    # Where R stops at a condition that is NA, a kernel gives NA.
    is_na_test <- function(error) {
      rlang::is_call(conditionCall(error), c("if", "while", ":", "seq_len"))
    }
    while (i < n) {
      tryCatch(
        while (i < n) {
          i <- i + 1L
          values[[i]] <- eval(call)
        },
        error = function(error) if (!is_na_test(error)) stop(error)
      )
    }
    values
  }
}

is_vectorised <- function(fn) {
  names <- unique(unlist(lapply(c(body(fn), formals(fn)), all.names)))
  scalar <- c("if", "for", "while", "repeat", "&&", "||", "isTRUE", "isFALSE", "ifelse", "function")
  called <- lapply(names[nzchar(names)], get0, environment(fn), mode = "function")
  whole <- c(names(vector_makers()), names(vector_readers()))
  !any(names %in% c(scalar, whole)) &&
    all(vapply(called, function(f) is.null(f) || is_foreign(f), NA))
}

# The reference at one batch's `args`, as plain doubles. Its warnings go to `on_warning` alone.
evaluate_reference <- function(reference, args, n, on_warning = identity) {
  evaluate <- function() {
    suppressWarnings(withCallingHandlers(reference$evaluate(args, n), warning = on_warning))
  }
  values <- tryCatch(evaluate(), error = function(error) {
    abort_gpu("reference", cause = error, c(
      sprintf("The reference failed: %s", conditionMessage(error)),
      i = sprintf("It was given (%s), in that order, as whole vectors.", toString(names(args))),
      i = "Wrap a function of single numbers in Vectorize(). Keep made inputs in with gpu_range()."
    ))
  })
  if (!is.numeric(values) && !is.logical(values)) {
    abort_gpu("reference", sprintf("The reference must give numbers, not %s.", describe(values)))
  }
  if (length(values) != n) {
    abort_gpu("reference", c(
      sprintf("The reference gave a result of length %.0f for %.0f points.", length(values), n),
      i = "It must give one value for each. Wrap a function of single numbers in Vectorize()."
    ))
  }
  as.double(values)
}

# All that the trials of one verification share. Each of `batches` is a list of `args` and `n`, for
# one call of the kernel; vectors over points run through the batches in order.
new_case <- function(subject, reference, batches) {
  sizes <- vapply(batches, `[[`, 0, "n")
  rlang::env(
    emptyenv(),
    reference = reference, batches = batches, starts = cumsum(c(0, sizes)),
    precision = if (subject$format == "whole") subject$precision else subject$format,
    tick = function() NULL
  )
}

expected_values <- function(case) {
  keep_first <- function(warning) {
    message <- conditionMessage(warning)
    # Made inputs are meant to be invalid here and there.
    if (is.null(case$warning) && !grepl("NaN|non-integer", message)) case$warning <- message
  }
  case$values <- case$values %||% lapply(case$batches, function(batch) {
    case$tick()
    evaluate_reference(case$reference, batch$args, batch$n, keep_first)
  })
  case$expected <- case$expected %||% unlist(case$values)
  case$expected
}

# The sensitivity at `points`. What is not known yet is estimated: in a small case for every point,
# and in a large one only where it was asked for.
sensitivity_at <- function(case, points) {
  expected <- expected_values(case)
  if (is.null(case$sensitivity)) {
    case$sensitivity <- rep.int(NA_real_, length(expected))
    if (length(expected) <= small_case || length(points) > length(expected) / 2) {
      case$sensitivity <- unlist(Map(estimate_sensitivity, case$batches, case$values, list(case)))
    }
  }
  open <- points[is.na(case$sensitivity[points])]
  batches <- findInterval(open, case$starts, left.open = TRUE)
  for (b in unique(batches)) {
    batch <- case$batches[[b]]
    here <- open[batches == b]
    part <- part_of(batch, here - case$starts[[b]])
    # A reference such as rev() gives other values for a part of its inputs.
    if (is.null(part) ||
      !identical(reference_or_nan(case$reference, part$args, part$n), expected[here])) {
      part <- batch
      here <- case$starts[[b]] + seq_len(batch$n)
    }
    case$sensitivity[here] <- estimate_sensitivity(part, expected[here], case)
  }
  case$sensitivity[points]
}

small_case <- 2e5

# Some elements of a batch, or NULL if its vectors differ in length.
part_of <- function(batch, elements) {
  if (all(lengths(batch$args) %in% c(1, batch$n))) {
    args <- lapply(batch$args, function(x) if (length(x) == 1L) x else x[elements])
    list(args = args, n = length(elements))
  }
}

# The calls that give `points`. Each has `args` and `n`, and its elements `keep` are the positions
# `at` among the points. It is a whole batch if the reference needs that.
parts_at <- function(case, points) {
  batches <- findInterval(points, case$starts, left.open = TRUE)
  lapply(unique(batches), function(b) {
    at <- which(batches == b)
    keep <- points[at] - case$starts[[b]]
    part <- part_of(case$batches[[b]], keep)
    is_alone <- !is.null(part) && identical(
      reference_or_nan(case$reference, part$args, part$n), expected_values(case)[points[at]]
    )
    if (is_alone) keep <- seq_along(at) else part <- case$batches[[b]][c("args", "n")]
    c(part, list(at = at, keep = keep))
  })
}

# The values of `f(part)`, in the order of the points.
over_parts <- function(parts, f) {
  values <- numeric()
  for (part in parts) values[part$at] <- f(part)[part$keep]
  values
}

# For inputs that we have altered, which a reference may refuse. NaN then excuses nothing.
reference_or_nan <- function(reference, args, n) {
  tryCatch(
    evaluate_reference(reference, args, n), strictgpu_error_reference = function(error) rep(NaN, n)
  )
}

# With one for the values and two for a diagnosis, the reference sees all points ten times at most.
sensitivity_evaluations <- 7L

# Further values of `evaluate()`, which has just been called: one, or several if it draws random
# numbers, since a single draw may come out the same.
repeated <- function(evaluate) {
  seed <- globalenv()$.Random.seed
  again <- evaluate()
  draws <- !identical(seed, globalenv()$.Random.seed)
  c(list(again), if (draws) lapply(1:15, function(i) evaluate()))
}

# Differences of a reference that changes between calls would pass for a huge condition.
is_repeatable <- function(reference, batch, centre, precision) {
  repeats <- repeated(function() reference_or_nan(reference, batch$args, batch$n))
  all(vapply(repeats, function(again) {
    all(measure_error(again, centre, precision, c(ulp = 2))$within)
  }, NA))
}

# The sum over the continuous arguments of |x df/dx|, by finite differences.
estimate_sensitivity <- function(batch, centre, case, reference = case$reference) {
  case$tick()
  if (!is_repeatable(reference, batch, centre, case$precision)) {
    return(numeric(batch$n))
  }
  budget <- sensitivity_evaluations - 1L
  args <- batch$args
  moves <- function(x) is.double(x) && any(x != 0 & is.finite(x))
  names <- setdiff(names(Filter(moves, args)), count_parameters(reference))
  names <- names[order(lengths(args[names]) == 1L)]
  # Past the budget, arguments lose their second side, and then move together.
  groups <- split(names, (seq_along(names) - 1L) %% budget)
  step <- c(single = 2^-22, double = 2^-40)[[case$precision]]
  moved <- function(group, by) {
    case$tick()
    args[group] <- lapply(args[group], `*`, 1 + by)
    reference_or_nan(reference, args, batch$n)
  }
  total <- numeric(batch$n)
  for (i in seq_along(groups)) {
    below <- moved(groups[[i]], -step)
    above <- if (length(groups) + i <= budget) moved(groups[[i]], step) else NaN
    input <- args[[groups[[i]][[1L]]]]
    if (!length(input) %in% c(1, batch$n)) input <- rep_len(input, batch$n)
    total <- total + cpp_sensitivity(input, below, centre, above, step, case$precision)
  }
  # An infinite total would excuse any result.
  pmin(total + count_sensitivity(reference, args, centre), .Machine$double.xmax)
}

# Counts are exact, so they add nothing to the condition.
count_parameters <- function(reference) {
  distribution <- reference$distribution
  if (isTRUE(distribution$discrete)) {
    counts <- c("x", "q", "m", "n", "k", if (distribution$family == "binom") "size")
    names(reference$roles)[reference$roles %in% counts]
  }
}

# The hypergeometric has no continuous argument, yet is the exponential of a rounded sum.
count_sensitivity <- function(reference, args, centre) {
  if (!isTRUE(reference$distribution$name %in% c("dhyper", "phyper"))) {
    return(0)
  }
  size <- abs(centre)
  ifelse(size > 0 & size < 1, -size * log(size), 0)
}

# The arguments at some points of a case, as a list of vectors.
inputs_at <- function(case, points) {
  batch <- findInterval(points, case$starts, left.open = TRUE)
  lapply(rlang::set_names(as.character(names(case$batches[[1L]]$args))), function(name) {
    values <- rep(case$batches[[1L]]$args[[name]][1L], length(points))
    for (b in unique(batch)) {
      x <- case$batches[[b]]$args[[name]]
      values[batch == b] <- x[(points[batch == b] - case$starts[[b]] - 1) %% length(x) + 1]
    }
    values
  })
}
