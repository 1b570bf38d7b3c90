# A launch's buffers as numbers. A field is a buffer of numbers, or one member of a buffer of
# structs. The judged fields lie end to end in one vector, and a point is a position in that.

# The distance from 1 to the next number, and the least normal and the greatest number.
float_formats <- list(
  double = c(epsilon = 2^-52, normal = 2^-1022, greatest = .Machine$double.xmax),
  float = c(epsilon = 2^-23, normal = 2^-126, greatest = (2 - 2^-23) * 2^127),
  half = c(epsilon = 2^-10, normal = 2^-14, greatest = 65504),
  bfloat16 = c(epsilon = 2^-7, normal = 2^-126, greatest = (2 - 2^-7) * 2^127)
)

is_float_type <- function(type) type %in% names(float_formats)

power_below <- function(x) 2^floor(log2(abs(x)))

spacing_of <- function(x, type) {
  pmax(power_below(x), float_formats[[type]][["normal"]]) * float_formats[[type]][["epsilon"]]
}

# `x` as a variable of that type holds it. Whole numbers are checked when they are uploaded.
stored_as <- function(x, type) {
  if (!is_float_type(type) || !(is.numeric(x) || is.logical(x))) {
    return(x)
  }
  x <- as.double(x)
  if (type %in% real_types) {
    return(cpp_round_to(x, format_of(type)))
  }
  finite <- which(is.finite(x))
  spacing <- spacing_of(x[finite], type)
  x[finite] <- round(x[finite] / spacing) * spacing
  ifelse(abs(x) > float_formats[[type]][["greatest"]] & !is.na(x), sign(x) * Inf, x)
}

buffer_names <- function(job) {
  is_buffer <- vapply(job$layouts, function(layout) layout$passing == "global", NA)
  names(job$layouts)[is_buffer & !vapply(job$args, is.null, NA)]
}

writable_buffers <- function(job) {
  Filter(function(name) !job$layouts[[name]]$read_only, buffer_names(job))
}

fields_of <- function(job, args, name) field_values(args[[name]], job$layouts[[name]])

# How many numbers each buffer has.
buffer_lengths <- function(job, names = buffer_names(job)) {
  vapply(names, function(name) as.double(sum(lengths(fields_of(job, job$args, name)))), 0)
}

changed_buffers <- function(job, results) {
  numbers <- function(args, name) as.double(unlist(fields_of(job, args, name), use.names = FALSE))
  Filter(
    function(name) !all(is_same(numbers(results, name), numbers(job$args, name))),
    intersect(writable_buffers(job), names(results))
  )
}

is_same <- function(x, y) (x == y) %in% TRUE | (is.na(x) & is.na(y))

# `args`, with each field of the parameters `names` replaced by `change(x, type, is_buffer, key)`.
change_fields <- function(job, args, names, change) {
  for (name in names) {
    layout <- job$layouts[[name]]
    if (layout$passing == "local" || is.null(args[[name]])) next
    fields <- field_values(args[[name]], layout)
    changed <- Map(fields, seq_along(fields), f = function(x, i) {
      change(as.vector(x), attr(x, "type"), layout$passing == "global", paste(name, i))
    })
    if (!identical(changed, lapply(fields, as.vector), num.eq = FALSE)) {
      args[[name]] <- with_field_values(args[[name]], layout, changed)
    }
  }
  args
}

# A list for each field of the buffers `names`: `buffer`, `key` (as in change_fields()), `member`,
# `type`, `lanes` (its numbers in one element) and `points`.
output_fields <- function(job, names) {
  fields <- list()
  end <- 0
  for (name in names) {
    values <- fields_of(job, job$args, name)
    layout <- job$layouts[[name]]
    has_padding <- is_padded(layout) && !is_by_lanes(job$args[[name]], layout)
    for (i in seq_along(values)) {
      fields[[length(fields) + 1L]] <- list(
        buffer = name, key = paste(name, i), member = rlang::names2(values)[[i]],
        type = attr(values[[i]], "type"), points = end + seq_along(values[[i]]),
        lanes = if (has_padding) 4L else length(layout$fields[[i]]$offsets),
        has_padding = has_padding
      )
      end <- end + length(values[[i]])
    }
  }
  fields
}

field_property <- function(fields, name) vapply(fields, `[[`, "", name)

# The judged numbers of some arguments or results.
flat_values <- function(job, buffers) {
  names <- unique(field_property(job$fields, "buffer"))
  values <- lapply(names, function(name) lapply(fields_of(job, buffers, name), as.double))
  without_padding(job, unlist(values, use.names = FALSE))
}

# The fourth number of a vector of three may hold anything.
without_padding <- function(job, values) {
  for (field in Filter(function(field) field$has_padding, job$fields)) {
    values[field$points[c(FALSE, FALSE, FALSE, TRUE)]] <- 0
  }
  values
}

# One value for each point, from `f(field)`.
over_fields <- function(job, f) {
  unlist(lapply(job$fields, function(field) rep_len(f(field), length(field$points))))
}

is_real_point <- function(job) over_fields(job, function(field) is_float_type(field$type))

# `args`, with the judged buffers set to `values`.
with_flat_values <- function(job, args, values) {
  keys <- field_property(job$fields, "key")
  names <- unique(field_property(job$fields, "buffer"))
  change_fields(job, args, names, function(x, type, is_buffer, key) {
    part <- values[job$fields[[match(key, keys)]]$points]
    if (is.raw(x)) as.raw(part) else part
  })
}

# Number `at` of a field, as C writes it: from 0.
element_text <- function(field, at) {
  paste0(
    sprintf("%s[%.0f]", field$buffer, (at - 1) %/% field$lanes),
    if (nzchar(field$member)) paste0(".", field$member),
    if (field$lanes > 1L) sprintf("[%.0f]", (at - 1) %% field$lanes)
  )
}

field_at <- function(fields, point) Find(function(field) point <= max(field$points, 0), fields)

point_text <- function(fields, point) {
  field <- field_at(fields, point)
  element_text(field, point - field$points[[1L]] + 1)
}

# The first few runs of neighbours among `points`, as "out[0] to out[63], out[128], ...".
points_text <- function(fields, points) {
  starts <- unlist(lapply(fields, function(field) field$points[1L]))
  begins <- which(c(TRUE, diff(points) != 1) | points %in% starts)
  ends <- c(begins[-1L] - 1L, length(points))
  runs <- vapply(seq_len(min(length(begins), 3L)), function(i) {
    places <- unique(points[c(begins[[i]], ends[[i]])])
    paste(vapply(places, point_text, "", fields = fields), collapse = " to ")
  }, "")
  toString(c(runs, if (length(begins) > 3L) "..."))
}

field_format <- function(type) {
  if (type == "double") "double" else if (is_float_type(type)) "single" else "whole"
}

field_tolerance <- function(job, type) {
  tolerance <- check_tolerance(job$tolerance, field_format(type))
  if (is.null(job$tolerance)) tolerance <- tolerance * job$slack
  if (!is_float_type(type) && "scaled" %in% names(tolerance)) tolerance[["scaled"]] <- 0
  tolerance
}

# As measure_error(), for all points. A launch does not track NA, so it counts as NaN.
measure_fields <- function(job, result, expected, tolerance = NULL, sensitivity = NULL) {
  parts <- lapply(job$fields, function(field) {
    at <- function(x) replace(x[field$points], is.na(x[field$points]), NaN)
    limits <- tolerance %||% field_tolerance(job, field$type)
    if (!is_float_type(field$type)) {
      if (!is.null(tolerance)) limits <- c(ulp = 0)
      return(measure_error(at(result), at(expected), "whole", limits))
    }
    reach <- if (is.null(sensitivity)) 0 else sensitivity[field$points]
    if (field$type %in% real_types) {
      return(measure_error(at(result), at(expected), format_of(field$type), limits, reach))
    }
    measure_narrow(at(result), stored_as(at(expected), field$type), field$type, limits, reach)
  })
  lapply(rlang::set_names(c("ulp", "error", "within")), function(name) {
    unlist(lapply(parts, `[[`, name))
  })
}

# For the types that the C++ side has no format for.
measure_narrow <- function(result, expected, type, limits, sensitivity) {
  distance <- abs(result - expected)
  unit <- spacing_of(expected, type)
  errors <- list(
    scaled = distance / (unit + float_formats[[type]][["epsilon"]] * sensitivity),
    ulp = distance / unit, relative = distance / abs(expected), absolute = distance
  )
  errors <- lapply(
    errors, function(x) ifelse(is_same(result, expected), 0, ifelse(is.na(x), Inf, x))
  )
  list(
    ulp = errors$ulp, error = errors[[names(limits)[[1L]]]],
    within = Reduce(`|`, Map(`<=`, errors[names(limits)], limits))
  )
}
