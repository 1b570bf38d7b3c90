# Experiments on sums, which no tolerance can judge alone: in a long one, a lost term is smaller
# than the rounding that a right kernel may have.

# The inputs, rounded so coarsely that their sums and products are exact in any order. Signs and
# zeros stay, and nothing grows past the largest of its buffer. The third variant is for arithmetic
# that cannot be exact: it has no term that is small beside the others, and none that repeats.
coarse_args <- function(job, variant) {
  set.seed(variant)
  change_fields(job, job$args, job$inputs, function(x, type, is_buffer, key) {
    at <- if (is_float_type(type)) which(is.finite(x) & x != 0)
    if (length(at) == 0L) {
      return(x)
    }
    sizes <- abs(x[at])
    if (!is_buffer || length(x) < 8L) {
      return(if (variant == 3L) x else replace(x, at, sign(x[at]) * power_below(sizes)))
    }
    if (variant == 3L) {
      sizes <- max(sizes) * stats::runif(length(at), 0.5, 0.9)
      return(stored_as(replace(x, at, sign(x[at]) * sizes), type))
    }
    grid <- power_below(max(sizes)) / 2
    steps <- round(sizes / grid + if (variant > 1L) stats::runif(length(at), -1, 1) else 0)
    replace(x, at, sign(x[at]) * grid * pmin(pmax(steps, 1), floor(max(sizes) / grid)))
  })
}

is_long_sum <- function(job) {
  condition <- job$condition
  is_real_point(job) & condition$terms >= 16 & condition$spread > 0 & is.finite(job$expected)
}

# Those of `points` in the fields where all of `values` are multiples of a grid that is fine beside
# one term and coarse beside rounding. Inexact arithmetic does not give that.
on_grid <- function(job, points, values, truth) {
  unlist(lapply(job$fields, function(field) {
    at <- intersect(points, field$points)
    if (length(at) == 0L || !all(is.finite(c(values[at], truth[at])))) {
      return(NULL)
    }
    grid <- max(
      power_below(stats::median(term_size(job$condition)[at]) / 256),
      4 * spacing_of(max(abs(truth[at])), field$type)
    )
    steps <- c(values[at], truth[at]) / grid
    if (all(steps == round(steps))) at
  }))
}

# The coarse inputs with the model's `truth` for them, and the `points` at which that is exact.
coarse_case <- function(job, variant) {
  key <- paste0("coarse_", variant)
  if (is.null(job[[key]])) {
    args <- coarse_args(job, variant)
    truth <- job$model(args)
    points <- on_grid(job, which(is_long_sum(job)), truth, truth)
    job[[key]] <- list(args = args, truth = truth, points = points)
  }
  job[[key]]
}

# Gives the points at which the device is `exact` on coarse inputs, and those at which it is `wrong`
# by whole terms, twice, or has a `lost` input; for those, the `case` and its `values`.
try_coarse <- function(job, run) {
  shortest <- min(lengths(lapply(job$fields, `[[`, "points")))
  is_reduction <- max(buffer_lengths(job)) >= 16 * shortest
  if (!is.null(job$tolerance) || !any(is_real_point(job))) {
    return(NULL)
  }
  if (is.null(job$condition) && !(is_reduction && refine_condition(job))) {
    return(NULL)
  }
  if (!any(is_long_sum(job))) {
    return(NULL)
  }
  first <- coarse_run(job, run, 1L)
  if (length(first$wrong) > 0L) {
    second <- coarse_run(job, run, 2L)
    first$wrong <- intersect(first$wrong, c(second$exact, second$wrong))
    if (!any(first$wrong %in% second$wrong)) first$wrong <- NULL
  }
  # What the reference does not name may have been worked out from what it does, as a mean or a
  # transpose is, and then no longer fits the coarse inputs.
  unnamed <- unnamed_inputs(job)
  is_proven <- length(first$wrong) > 0L && length(unnamed) == 0L
  if (is_proven || isTRUE(job$is_own_model)) {
    return(first)
  }
  open <- setdiff(which(is_long_sum(job)), first$exact)
  first$wrong <- NULL
  if (length(open) == 0L || any(unnamed %in% buffer_names(job))) {
    return(first)
  }
  c(first["exact"], try_level(job, run, open))
}

# Gives `exact` and `wrong`, and the `case` and its `values`.
coarse_run <- function(job, run, variant) {
  case <- coarse_case(job, variant)
  values <- if (length(case$points) > 0L) or_null(flat_values(job, run(case$args)$results))
  points <- if (!is.null(values)) on_grid(job, case$points, values, case$truth)
  is_exact <- values[points] == case$truth[points]
  list(exact = points[is_exact], wrong = points[!is_exact], case = case, values = values)
}

# Where no sum is exact, as in a mean, only an input that is shown to be ignored is a failure.
try_level <- function(job, run, points) {
  case <- coarse_case(job, 3L)
  points <- points[is.finite(case$truth[points])]
  values <- if (length(points) > 0L) or_null(flat_values(job, run(case$args)$results))
  errors <- abs(values[points] - case$truth[points])
  term <- term_size(job$condition)
  is_apart <- is.finite(errors) & errors > pmax(term, allowed_error(job))[points] / 8
  if (!any(is_apart)) {
    return(NULL)
  }
  point <- points[is_apart][[which.max(errors[is_apart])]]
  lost <- lost_input(job, run, case$args, point, term[[point]])
  if (!is.null(lost)) list(wrong = point, lost = lost, case = case, values = values)
}

# The parameters with floats that the kernel may read and the model is not given.
unnamed_inputs <- function(job) {
  names <- setdiff(names(job$args), c(job$inputs, field_property(job$fields, "buffer")))
  Filter(x = names, function(name) {
    layout <- job$layouts[[name]]
    layout$passing != "local" && !is.null(job$args[[name]]) &&
      any(vapply(fields_of(job, job$args, name), FUN.VALUE = NA, function(x) {
        is_float_type(attr(x, "type")) && any(x != 0, na.rm = TRUE)
      }))
  })
}

# How far a sum in sequence can drift when its roundings lean one way: all of them if its terms
# repeat or rise evenly, and otherwise those of the terms that are lost beside the total.
drift_bound <- function(job) {
  is_regular <- function(x) {
    x <- as.double(utils::head(x, 1024L))
    x <- x[is.finite(x)]
    length(x) >= 16L && any(x != 0) && length(unique(signif(diff(x), 2L))) <= max(length(x) / 32, 4)
  }
  inputs <- lapply(intersect(job$inputs, buffer_names(job)), fields_of, job = job, args = job$args)
  regular <- any(vapply(unlist(inputs, recursive = FALSE), is_regular, NA))
  epsilon <- over_fields(job, function(field) float_formats[[field$type]][["epsilon"]] %||% 0)
  worst <- epsilon * job$condition$terms / 2
  job$condition$partial * pmin(worst, 0.25) * if (regular) 1 else pmin(sqrt(worst) / 3, 1)
}

# The points that passed though one of their terms might be missing.
blind_points <- function(job, coarse) {
  if (is.null(job$condition) || !is.null(job$tolerance)) {
    return(NULL)
  }
  is_blind <- is_long_sum(job) & allowed_error(job) > term_size(job$condition)
  setdiff(which(is_blind), c(coarse$exact, coarse$wrong))
}

# An input that the model's value at `point` depends on and the kernel's does not, as C writes it.
# Halving some inputs changes the kernel's error only if such an element is among them. With
# `term`, the size of one, a change that rounding could swallow is no evidence.
lost_input <- function(job, run, args, point, term = NULL) {
  deadline <- Sys.time() + 20
  both <- function(args) {
    truth <- job$model(args)[[point]]
    got <- if (is.finite(truth)) or_null(flat_values(job, run(args)$results)[[point]])
    c(got = got %||% NaN, truth = truth)
  }
  base <- both(args)
  is_evident <- function(moved) {
    size <- max(abs(base), job$condition$partial[[point]], 3 * job$condition$spread[[point]])
    abs(moved[["got"]]) < term / 16 &&
      abs(moved[["truth"]]) > 8 * spacing_of(size, field_at(job$fields, point)$type)
  }
  inputs <- output_fields(job, intersect(job$inputs, buffer_names(job)))
  is_data <- function(field) is_float_type(field$type)
  # Among several buffers, one of whole numbers may hold indices that must stay as they are.
  others <- Filter(function(field) !field$key %in% field_property(job$fields, "key"), inputs)
  inputs <- c(Filter(is_data, inputs), if (length(others) == 1L) Filter(Negate(is_data), others))
  # A term that rounding swallows is ignored too, but cannot account for much of the error.
  least <- abs(base[["got"]] - base[["truth"]]) / 64
  for (field in inputs) {
    shift <- function(at) {
      moved <- change_fields(job, args, field$buffer, function(x, type, is_buffer, key) {
        if (key == field$key) replace(x, at, other_values(x, at, type)) else x
      })
      both(moved) - base
    }
    found <- bisect_inputs(shift, length(field$points), least, deadline)
    if (!is.null(found) && (is.null(term) || is_evident(found$moved))) {
      return(element_text(field, found$at))
    }
  }
  NULL
}

# Whole numbers change to others of their buffer, so that they stay valid.
other_values <- function(x, at, type) {
  if (is_float_type(type)) {
    return(x[at] / 2)
  }
  ends <- range(as.double(x), na.rm = TRUE)
  if (ends[[1L]] == ends[[2L]]) ends[[2L]] <- if (ends[[1L]] == 1) 2 else 1
  other <- ifelse(as.double(x[at]) == ends[[2L]], ends[[1L]], ends[[2L]])
  if (is.raw(x)) as.raw(other) else other
}

# `shift(at)` gives how far the kernel and the model move with the inputs `at`. The range with the
# widest gap between the two is split next. Others are kept, since where a sum is a divisor, as in a
# softmax, inputs that are not lost move the error too.
bisect_inputs <- function(shift, n, least, deadline) {
  ranges <- list(list(at = seq_len(n), gap = 1))
  has_others <- FALSE
  depth <- ceiling(log2(max(n, 1)))
  for (step in seq_len(4 * depth)) {
    chosen <- which.max(vapply(ranges, `[[`, 0, "gap"))
    if (length(chosen) == 0L || Sys.time() > deadline) break
    at <- ranges[[chosen]]$at
    first <- seq_len(length(at) / 2)
    halves <- lapply(list(at[first], at[-first]), function(at) {
      moved <- shift(at)
      list(at = at, moved = moved, gap = abs(moved[["truth"]] - moved[["got"]]))
    })
    gaps <- vapply(halves, `[[`, 0, "gap")
    if (!all(is.finite(gaps))) break
    # An output of one input that ignores it has a wrong index, and has dropped nothing.
    has_others <- has_others || all(vapply(halves, function(x) x$moved[["truth"]] != 0, NA))
    is_large <- gaps > least | (step <= depth & gaps == max(gaps))
    lost <- Find(is_ignored_input, halves[is_large][order(-gaps[is_large])])
    if (has_others && !is.null(lost)) {
      return(lost)
    }
    ranges <- c(ranges[-chosen], Filter(function(x) x$gap > 0 && length(x$at) > 1L, halves))
  }
  NULL
}

is_ignored_input <- function(range) {
  length(range$at) == 1L && abs(range$moved[["got"]]) < abs(range$moved[["truth"]]) / 16
}
