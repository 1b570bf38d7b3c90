# Experiments on sums, which no tolerance can judge alone: in a long one, a lost term is smaller
# than the rounding that a right kernel may have.

# The inputs, rounded so coarsely that their sums and products are exact in any order. Signs and
# zeros stay, and nothing grows past the largest of its buffer.
coarse_args <- function(job, variant) {
  set.seed(variant)
  change_fields(job, job$args, job$inputs, function(x, type, is_buffer, key) {
    at <- if (is_float_type(type)) which(is.finite(x) & x != 0)
    if (length(at) == 0L) {
      return(x)
    }
    sizes <- abs(x[at])
    if (!is_buffer || length(x) < 8L) {
      return(replace(x, at, sign(x[at]) * power_below(sizes)))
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
# by whole terms, twice; for those, the `case` and its `values`.
try_coarse <- function(job, run) {
  shortest <- min(lengths(lapply(job$fields, `[[`, "points")))
  is_reduction <- max(buffer_lengths(job)) >= 16 * shortest
  if (!is.null(job$tolerance) || !any(is_real_point(job))) {
    return(NULL)
  }
  if (is.null(job$condition) && !(is_reduction && refine_condition(job))) {
    return(NULL)
  }
  attempt <- function(variant) {
    case <- if (any(is_long_sum(job))) coarse_case(job, variant)
    values <- if (length(case$points) > 0L) or_null(flat_values(job, run(case$args)$results))
    points <- if (!is.null(values)) on_grid(job, case$points, values, case$truth)
    is_exact <- values[points] == case$truth[points]
    list(exact = points[is_exact], wrong = points[!is_exact], case = case, values = values)
  }
  first <- attempt(1L)
  if (length(first$wrong) > 0L) {
    second <- attempt(2L)
    first$wrong <- intersect(first$wrong, c(second$exact, second$wrong))
    if (!any(first$wrong %in% second$wrong)) first$wrong <- NULL
  }
  first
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
# Halving some inputs changes the kernel's error only if such an element is among them.
lost_input <- function(job, run, args, point, seconds = 10) {
  deadline <- Sys.time() + seconds
  both <- function(args) {
    truth <- job$model(args)[[point]]
    got <- if (is.finite(truth)) or_null(flat_values(job, run(args)$results)[[point]])
    c(got = got %||% NaN, truth = truth)
  }
  base <- both(args)
  inputs <- output_fields(job, intersect(job$inputs, buffer_names(job)))
  is_data <- function(field) is_float_type(field$type)
  # Among several buffers, one of whole numbers may hold indices that must stay as they are.
  others <- Filter(function(field) !field$key %in% field_property(job$fields, "key"), inputs)
  inputs <- c(Filter(is_data, inputs), if (length(others) == 1L) Filter(Negate(is_data), others))
  for (field in inputs) {
    shift <- function(at) {
      moved <- change_fields(job, args, field$buffer, function(x, type, is_buffer, key) {
        if (key == field$key) replace(x, at, other_values(x, at, type)) else x
      })
      both(moved) - base
    }
    at <- if (Sys.time() < deadline) bisect_inputs(shift, length(field$points), deadline)
    if (!is.null(at)) {
      return(element_text(field, at))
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

# `shift(at)` gives how far the kernel and the model move with the inputs `at`.
bisect_inputs <- function(shift, n, deadline) {
  ends <- c(1, n)
  has_others <- FALSE
  moved <- NULL
  while (ends[[1L]] < ends[[2L]]) {
    middle <- sum(ends) %/% 2
    halves <- list(c(ends[[1L]], middle), c(middle + 1, ends[[2L]]))
    shifts <- vapply(halves, function(half) shift(half[[1L]]:half[[2L]]), c(got = 0, truth = 0))
    gaps <- abs(shifts["truth", ] - shifts["got", ])
    if (!all(is.finite(gaps)) || all(gaps == 0) || Sys.time() > deadline) {
      return(NULL)
    }
    has_others <- has_others || all(shifts["truth", ] != 0)
    chosen <- which.max(gaps)
    ends <- halves[[chosen]]
    moved <- shifts[, chosen]
  }
  # An output of one input that ignores it has a wrong index, and has dropped nothing.
  if (has_others && abs(moved[["got"]]) < abs(moved[["truth"]]) / 16) ends[[1L]]
}
