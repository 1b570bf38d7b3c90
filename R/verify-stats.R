# Where stats itself is wrong, or a special function of base R. The regions are in
# inst/extdata/stats-faults.json:
#
# id, functions, symptom   its name, the functions of stats concerned, and what the report says
# noncentral   if true it concerns only calls with ncp, and otherwise only those without
# where        a condition on x, the parameters and flags by stats' names, and stats' `value`
# instead      a better value, in plain R; see verify-formulas.R
# allow        scaled error, in double precision, that the best value at hand may have itself
#
# scripts/verify-distributions checks every d, p and q function against stats, with these.

stats_faults <- function() {
  if (is.null(the$stats_faults)) {
    path <- system.file("extdata", "stats-faults.json", package = "strictgpu", mustWork = TRUE)
    the$stats_faults <- lapply(jsonlite::read_json(path), function(fault) {
      code <- intersect(c("where", "instead", "allow"), names(fault))
      fault[code] <- lapply(fault[code], str2lang)
      fault
    })
  }
  the$stats_faults
}

faults_of <- function(name) Filter(function(fault) name %in% fault$functions, stats_faults())

# What a fault's expressions see: `x`, every parameter and flag as vectors of one length, and
# `value`, which is stats' answer. `args` have stats' names.
fault_variables <- function(distribution, args) {
  call <- if (distribution$kind == "special") {
    list(args = utils::modifyList(distribution$formals, args))
  } else {
    match_distribution(distribution, args)
  }
  variables <- lapply(c(call$args, call$flags), eval, baseenv())
  variables <- lapply(variables, rep_len, max(lengths(variables)))
  variables[distribution$flags] <- lapply(variables[distribution$flags], as.logical)
  names(variables)[[1L]] <- "x"
  variables$value <- stats_value(distribution$name, variables)
  variables
}

stats_value <- function(name, variables) {
  names(variables)[[1L]] <- ""
  if (grepl("^.exp$", name)) {
    variables <- c(variables[names(variables) != "scale"], list(rate = 1 / variables$scale))
  }
  known <- find_known(name)
  in_settings(variables, known$flags, own_reference(known))
}

# Calls `f` for each setting of the `flags` among `variables`, since it reads only their first
# elements.
in_settings <- function(variables, flags, f) {
  value <- numeric(length(variables[[1L]]))
  setting <- Reduce(function(bits, flag) 2L * bits + flag, variables[flags], 0L)
  for (one in unique(setting)) {
    args <- lapply(variables, `[`, setting == one)
    args[flags] <- lapply(args[flags], `[[`, 1L)
    value[setting == one] <- suppressWarnings(do.call(f, args))
  }
  value
}

# Gives `value`, the best at hand; `allow`, the scaled error that it may have itself; and `fault`,
# the id of the region that each point is in, or NA.
mend_stats <- function(name, variables) {
  n <- length(variables$x)
  mended <- list(value = variables$value, allow = numeric(n), fault = rep(NA_character_, n))
  is_valid <- !Reduce(`|`, lapply(variables[names(variables) != "value"], is.na))
  if (endsWith(name, "nbinom")) variables <- with_both_chances(variables)
  for (fault in faults_of(name)) {
    if (isTRUE(fault$noncentral) == is.null(variables$ncp)) next
    at <- function(code, points) {
      here <- c(lapply(variables, `[`, points), list(name = name))
      rep_len(
        suppressWarnings(eval(code, list2env(here, parent = environment(mend_stats)))),
        length(points)
      )
    }
    open <- which(is_valid & is.na(mended$fault))
    points <- open[which(at(fault$where, open))]
    if (length(points) == 0L) next
    mended$fault[points] <- fault$id
    if (!is.null(fault$instead)) mended$value[points] <- at(fault$instead, points)
    if (!is.null(fault$allow)) mended$allow[points] <- at(fault$allow, points)
  }
  mended
}

# The negative binomial's `prob` and its `complement`, whichever way it was given.
with_both_chances <- function(variables) {
  mu <- variables$mu
  size <- variables$size
  variables$complement <- if (is.null(mu)) 1 - variables$prob else mu / (size + mu)
  variables$prob <- variables$prob %||% (size / (size + mu))
  variables
}

mended_value <- function(name, variables) {
  variables$value <- stats_value(name, variables)
  mend_stats(name, variables)$value
}

mend_reference <- function(reference, args) {
  names(args) <- reference$roles[names(args)]
  mend_stats(reference$distribution$name, fault_variables(reference$distribution, args))
}

# A discrete quantile is a staircase, whose slope says nothing of how near the next step is. Like
# stats, a kernel may take a probability just past a step to lie on it. Gives such failures.
tied_quantiles <- function(trial, case) {
  distribution <- case$reference$distribution
  if (!isTRUE(distribution$discrete) || distribution$kind != "q") {
    return(NULL)
  }
  points <- which(has_status(trial, "inexact") & trial$result < trial$expected)
  points <- points[trial$result[points] %% 1 == 0]
  if (length(points) == 0L) {
    return(NULL)
  }
  args <- inputs_at(case, points)
  flag <- function(role) args[case$reference$roles[names(args)] == role][1L][[1L]]
  is_log <- rep_len(as.logical(flag("log.p") %||% FALSE), length(points))
  limits <- number_limits[[case$precision]]
  p <- args[[1L]]
  width <- trial$tolerance[["scaled"]] * pmax(abs(p) * limits$epsilon, limits$least)
  moved <- p - width * ifelse(flag("lower.tail") %||% TRUE, 1, -1)
  args[[1L]] <- ifelse(is_log, pmin(moved, 0), pmin(pmax(moved, 0), 1))
  least <- mend_reference(case$reference, args)$value
  points[which(is_probability(p, is_log) & trial$result[points] >= least)]
}

# Judges again the failures that lie where stats is known to be wrong.
allow_for_stats <- function(trial, case) {
  reference <- case$reference
  distribution <- reference$distribution
  if (is.null(distribution) || length(faults_of(distribution$name)) == 0L) {
    return(trial)
  }
  mend <- function(args) mend_reference(reference, args)
  # Where stats is erratic, the condition that it gives would excuse anything.
  points <- which(is_failure(trial) | trial$ulp > 2^16)
  if (length(points) == 0L) {
    return(trial)
  }
  mended <- mend(inputs_at(case, points))
  points <- points[!is.na(mended$fault)]
  mended <- lapply(mended, `[`, !is.na(mended$fault))
  if (length(points) == 0L) {
    return(trial)
  }

  result <- trial$result[points]
  sensitivity <- numeric(length(points))
  again <- which(!measure_error(result, mended$value, trial$format, trial$tolerance)$within)
  if (length(again) > 0L) {
    reference$evaluate <- function(args, n) mend(args)$value
    batch <- list(args = inputs_at(case, points[again]), n = length(again))
    sensitivity[again] <- estimate_sensitivity(batch, mended$value[again], case, reference)
  }
  measured <- measure_error(result, mended$value, trial$format, trial$tolerance, sensitivity)
  # An allowance is for stats' own error, in double precision. It is nothing beside a float's.
  in_double <- measure_error(result, mended$value, "double", c(scaled = 0), sensitivity)$error
  is_allowed <- !measured$within & in_double <= mended$allow + default_tolerances[["double"]] &
    mended$allow > 0
  is_right <- measured$within | is_allowed
  is_excused <- is_right & is_failure(trial)[points]

  trial$stats <- mended$fault[is_excused]
  trial$expected[points] <- mended$value
  trial$ulp[points] <- measured$ulp
  trial$error[points] <- measured$error
  trial$error[points[is_allowed]] <- NA
  trial$status[points[is_excused]] <- status_code("stats")
  mark_failures(trial, points[!is_right])
}

stats_note <- function(trial, case) {
  if (length(trial$stats) == 0L) {
    return(NULL)
  }
  paste0(
    sprintf(
      "At %s, %s is known to be wrong, which is not counted against the device. ",
      count_of(length(trial$stats)), known_label(case$reference$distribution)
    ),
    symptoms_of(trial$stats)
  )
}

symptoms_of <- function(ids) {
  faults <- Filter(function(fault) fault$id %in% ids, stats_faults())
  paste(unique(vapply(faults, `[[`, "", "symptom")), collapse = " ")
}

# Blames a reference that calls one of R's functions where that is known to be wrong, if it comes to
# the kernel's result with better values in their place.
explain_stats <- function(inquiry, points) {
  case <- inquiry$case
  if (is.null(case$reference$fn)) {
    return(NULL)
  }
  labels <- ids <- character()
  mend <- function(name, args, value) {
    if (length(faults_of(name)) == 0L) {
      return(value)
    }
    known <- find_known(name)
    args <- as.list(match.call(args(own_reference(known)), as.call(c(quote(f), args))))[-1L]
    mended <- mend_stats(name, fault_variables(known, args))
    is_changed <- !is_same(mended$value, value)
    if (any(is_changed)) labels <<- union(labels, known_label(known))
    ids <<- union(ids, mended$fault[is_changed])
    replace(value, is_changed, mended$value[is_changed])
  }
  values <- stepped_reference(case, parts_at(case, points), mend)
  result <- inquiry$trial$result[points]
  # The better values have errors of their own, of up to about this.
  room <- pmin(1e-10 * abs(values), abs(inquiry$trial$expected[points] - result) / 4, na.rm = TRUE)
  is_within <- measure_error(result, values, inquiry$trial$format, inquiry$trial$tolerance)$within
  cured <- points[!is.na(result) & is_within | (abs(values - result) < room) %in% TRUE]
  finding("reference", if (length(labels) > 0L) cured, sprintf(
    "At %s, the reference calls %s where that is known to be wrong. %s %s",
    how_many(inquiry, cured), toString(labels), symptoms_of(ids),
    "With a better value in its place, it agrees with the kernel."
  ))
}
