# The inputs of gpu_verify(): those that were given, and those that it makes.

#' @rdname gpu_verify
#' @export
gpu_range <- function(min, max) {
  if (missing(min)) abort_missing("min")
  if (missing(max)) abort_missing("max")
  is_end <- function(x) is.numeric(x) && length(x) == 1L && !is.na(x)
  if (!is_end(min)) abort_argument("min", "one number", min)
  if (!is_end(max) || max < min) abort_argument("max", "one number, no less than `min`", max)
  structure(list(min = as.double(min), max = as.double(max)), class = "gpu_range")
}

#' @export
print.gpu_range <- function(x, ...) {
  writeLines(sprintf("<gpu_range> from %s to %s", format(x$min), format(x$max)))
  invisible(x)
}

is_range <- function(x) inherits(x, "gpu_range")

# A prime, so that no vector width or group size divides it.
default_points <- 10007

# For a reference that is a sum in plain R.
summed_points <- 101

# A list of batches. Each has `args` for one call, in the kernel's order and rounded to its types,
# their length `n`, and `made`: whether any vector is ours.
make_batches <- function(subject, reference, args, n) {
  given <- match_inputs(args, subject)
  wanted <- wanted_parameters(subject, reference, given)
  settings <- scalar_settings(subject, reference, given, wanted)
  open <- setdiff(wanted, names(settings[[1L]]))
  sizes <- lengths(settings[[1L]][setdiff(names(settings[[1L]]), subject$scalars)])
  if (length(open) == 0L && length(sizes) == 0L && is.null(n)) {
    abort_gpu("argument", "This kernel takes no vector, so give the result's length as `.n`.")
  }
  if (any(c(sizes, n) == 0L)) {
    abort_gpu("reference", "These inputs are empty: there is nothing to compare.")
  }
  size <- if (length(open) == 0L) {
    n %||% max(sizes)
  } else if (is.null(n)) {
    distribution <- reference$distribution
    is_slow <- !is.null(distribution) && is_summed(
      distribution, as.list(rlang::set_names(reference$roles[wanted]))
    )
    max(if (is_slow) summed_points else default_points, sizes)
  } else {
    ceiling(n / length(settings))
  }
  lapply(settings, function(args) {
    if (length(open) > 0L || !is.null(n)) {
      short <- lengths(args) < size & lengths(args) > 1L & !names(args) %in% subject$scalars
      args[short] <- lapply(args[short], rep_len, size)
    }
    args <- c(args, make_vectors(open, size, subject, reference, given, args))[wanted]
    args <- Map(as_declared, args, subject$types[wanted])
    list(args = fitted_to(args, size, subject), n = as.double(size), made = length(open) > 0L)
  })
}

# With `.n`, a generated kernel cuts its vectors short, and one of them must give the length.
fitted_to <- function(args, n, subject) {
  vectors <- setdiff(names(args), subject$scalars)
  if (is.null(subject$recipe)) {
    vectors <- vectors[lengths(args[vectors]) > 1L | seq_along(vectors) == 1L]
  } else if (all(lengths(args[vectors]) != 1L) || any(lengths(args[vectors]) >= n)) {
    return(args)
  }
  args[vectors] <- lapply(args[vectors], rep_len, n)
  args
}

as_declared <- function(x, type) {
  if (!is.double(x)) {
    return(x)
  }
  fits <- function() all(abs(x) <= .Machine$integer.max & x == trunc(x), na.rm = TRUE)
  if (type %in% real_types) {
    cpp_round_to(x, format_of(type))
  } else if (type != "flag" && fits()) {
    as.integer(x)
  } else {
    x
  }
}

# Names `args` by the kernel's parameters, and makes them plain vectors or ranges.
match_inputs <- function(args, subject) {
  parameters <- names(subject$types)
  refuse <- function(problem) {
    takes <- sprintf("%s() takes (%s).", subject$name, toString(parameters))
    abort_gpu("argument", c(problem, i = takes))
  }
  names <- rlang::names2(args)
  named <- names[nzchar(names)]
  if (!is.null(subject$distribution) && "ncp" %in% named && is_central(args[["ncp"]])) {
    return(match_inputs(args[names != "ncp"], subject))
  }
  unknown <- setdiff(named, parameters)
  if (length(unknown) > 0L) refuse(sprintf("There is no parameter `%s`.", unknown[[1L]]))
  if (anyDuplicated(named)) refuse(sprintf("`%s` is given twice.", named[[anyDuplicated(named)]]))
  if (length(args) > length(parameters)) refuse("There are too many arguments.")
  names[!nzchar(names)] <- setdiff(parameters, named)[seq_len(sum(!nzchar(names)))]
  Map(plain_input, rlang::set_names(args, names), names, MoreArgs = list(subject = subject))
}

plain_input <- function(x, name, subject) {
  if (is_range(x)) {
    return(x)
  }
  if (inherits(x, "gpu_vector")) x <- as.vector(x)
  if (!is.numeric(x) && !is.logical(x)) abort_argument(name, "numbers, or a gpu_range()", x)
  if (name %in% subject$scalars && length(x) != 1L) {
    abort_argument(name, "one number, or a gpu_range()", x)
  }
  # R's integer arithmetic is kept for a kernel that has it too.
  is_real <- subject$types[[name]] %in% real_types && is.null(subject$fn)
  if (is_real) as.double(x) else as.vector(x)
}

# The parameters that get a value, in the kernel's order.
wanted_parameters <- function(subject, reference, given) {
  names <- names(subject$types)
  wanted <- c(names(given), setdiff(names, subject$optional))
  distribution <- subject$distribution
  if (!is.null(distribution)) {
    usual <- names(distribution$typical[[1L]])
    replaced <- c(scale = "rate", mu = "prob")[intersect(names(given), setdiff(names, usual))]
    wanted <- c(wanted, setdiff(usual, c(replaced, if (!reference$is_own) names(subject$defaults))))
  }
  # Defaults are passed, so that they are rounded and count towards the condition.
  if (reference$is_own) {
    wanted <- c(wanted, if (is.null(distribution)) names(subject$defaults) else distribution$flags)
  }
  intersect(names, wanted)
}

# For each batch, the arguments that were given and the scalars that are chosen here.
scalar_settings <- function(subject, reference, given, wanted) {
  values <- Filter(Negate(is_range), given)
  open <- setdiff(wanted, names(values))
  vectors <- setdiff(names(subject$types), subject$scalars)
  exploring <- length(vectors) == 0L || !vectors[[1L]] %in% names(given)
  choices <- lapply(rlang::set_names(open), function(name) {
    if (name %in% names(given)) {
      if (name %in% subject$scalars) range_values(given[[name]], 5L, subject$types[[name]])
    } else if (!identical(name, vectors[1L])) {
      scalar_choices(name, subject, reference, given, exploring)
    }
  })
  choices <- choices[lengths(choices) > 0L]
  is_flag <- vapply(choices, is.logical, NA)
  settings <- lapply(seq_len(max(1L, lengths(choices[!is_flag]))), function(i) {
    c(values, lapply(choices[!is_flag], function(x) x[[(i - 1L) %% length(x) + 1L]]))
  })
  for (name in names(choices)[is_flag]) {
    with_flag <- function(flag) {
      lapply(settings, function(x) c(x, rlang::set_names(list(flag), name)))
    }
    settings <- unlist(lapply(choices[[name]], with_flag), recursive = FALSE)
  }
  settings
}

# The values of a parameter that was left out, or NULL if it is to be a vector.
scalar_choices <- function(name, subject, reference, given, exploring) {
  distribution <- reference$distribution %||% subject$distribution
  role <- if (is.null(reference$roles)) name else reference$roles[[name]]
  default <- subject$defaults[[name]]
  if (role %in% distribution$flags) {
    usual <- distribution$formals[[role]]
    return(if (exploring && is.null(subject$fn)) c(usual, !usual) else default %||% usual)
  }
  typical <- unlist(lapply(distribution$typical, `[[`, role))
  is_free <- !is.null(subject$distribution) && all(names(given) %in% distribution$flags)
  if (!is.null(default) && !is_free) {
    return(default)
  }
  if (!is.null(typical) || !name %in% subject$scalars) {
    return(typical)
  }
  position <- match(name, names(subject$types))
  usual <- Filter(is_scalar, reference$formals[position])
  ordinary <- if (subject$types[[name]] %in% real_types) c(0.75, 2.5, 1.25) else c(1, 5, 2)
  if (length(usual) == 1L && is.logical(usual[[1L]])) {
    return(c(usual[[1L]], !usual[[1L]]))
  }
  # Later parameters are greater, as suits a pair of limits.
  c(unlist(usual, use.names = FALSE), ordinary + position - 1)[1:3]
}

# The vectors named `open`, of length `n`. `fixed` are the batch's other arguments.
make_vectors <- function(open, n, subject, reference, given, fixed) {
  distribution <- reference$distribution %||% subject$distribution
  vectors <- list()
  for (name in rev(open)) {
    type <- subject$types[[name]]
    stream <- match(name, open)
    vectors[[name]] <- if (name %in% names(given)) {
      range_values(given[[name]], n, type, stream)
    } else if (!is.null(distribution$support) && name == names(subject$types)[[1L]]) {
      others <- c(fixed, vectors)
      if (!is.null(reference$roles)) names(others) <- reference$roles[names(others)]
      distribution_values(distribution, others, n, type)
    } else {
      any_values(n, type, stream, length(setdiff(open, names(given))))
    }
  }
  vectors
}
