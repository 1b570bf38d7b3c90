# How far rounding may fairly move each output of a launch, found by moving the model's inputs.
#
# A sum of N terms whose partial sums reach P has a rounding error of about sqrt(N) * P / 8 epsilons
# when it is added up in sequence, and less in a tree. `job$condition` has, for each point:
#
# spread        the root of the sum of (x df/dx)^2 over the inputs, from random directions
# walk          how far terms of both signs take a sum from 0; as a rule, the spread
# partial       the size of a sum that does not cancel: the result, or the sum of its first terms
# terms         N, from how few of the inputs must move for the output to move
# leap          the height of a jump within rounding of the inputs
# sensitivity   all that, in the unit of measure_error()

# The number of random directions after each round. Later rounds are for points that still fail.
direction_counts <- c(2L, 6L, 12L)

# Runs the next round, and says whether there was one.
refine_condition <- function(job) {
  round <- (job$condition$round %||% 0L) + 1L
  if (round > length(direction_counts) || length(job$unsteady) > 0L) {
    return(FALSE)
  }
  known <- job$condition %||% list(squares = 0, leap = 0, sensitivity = 0)
  for (seed in seq(c(0L, direction_counts)[[round]] + 1L, direction_counts[[round]])) {
    # Unlike runif(), an evenly spread sequence would cancel in a sum.
    slope <- slope_along(job, seed, function(n, is_buffer) {
      if (is_buffer) stats::runif(n, -sqrt(3), sqrt(3)) else 0
    })
    known$squares <- known$squares + slope$size^2
    known$leap <- pmax(known$leap, slope$leap)
  }
  known$spread <- sqrt(known$squares / direction_counts[[round]])
  if (round == 1L) {
    known <- c(known, coherent_sizes(job), list(terms = count_terms(job, known$spread)))
  }
  # Where the terms are far more sensitive than they are large, as in a product or a sum of log(x)
  # near 1, the spread says little of their size.
  is_steep <- known$together > 8 * pmax(abs(job$expected), known$spread)
  known$walk <- ifelse(is_steep, pmin(known$spread, 8 * abs(job$expected)), known$spread)
  known$walk[is.na(known$walk)] <- 0
  size <- pmax(known$partial, 3 * known$walk)
  sensitivity <- 2 * known$spread + known$scalars + sqrt(known$terms) * size / 5 +
    known$leap * 0.4 / float_formats$float[["epsilon"]]
  known$sensitivity <- pmax(known$sensitivity, replace(sensitivity, !is.finite(sensitivity), 0))
  known$round <- round
  job$condition <- known
  TRUE
}

coherent_sizes <- function(job) {
  of_buffers <- function(weigh) {
    slope_along(job, 0L, function(n, is_buffer) if (is_buffer) weigh(n) else 0)$size
  }
  # By parts, weights that rise evenly give the total less twice the mean of the partial sums.
  rising <- of_buffers(function(n) seq(-1, 1, length.out = n))
  together <- of_buffers(function(n) -1)
  scalars <- slope_along(job, 0L, function(n, is_buffer) {
    if (is_buffer) 0 else -stats::runif(n, 0.5, 1.5)
  })$size
  result <- replace(abs(job$expected), !is.finite(job$expected), 0)
  list(partial = pmax(result, rising - together), together = together, scalars = scalars)
}

# Whole numbers count only where the model is R code and they are all the data that it has.
moves_type <- function(job) {
  types <- unlist(lapply(intersect(job$inputs, buffer_names(job)), function(name) {
    vapply(job$layouts[[name]]$fields, `[[`, "", "type")
  }))
  moves_whole <- !isTRUE(job$is_own_model) && !any(is_float_type(types))
  function(x, type, is_buffer) is_float_type(type) || (moves_whole && is_buffer && is.numeric(x))
}

# The arguments, each number times 1 + step * weigh(n, is_buffer).
nudged <- function(job, seed, step, weigh) {
  set.seed(seed)
  moves <- moves_type(job)
  change_fields(job, job$args, job$inputs, function(x, type, is_buffer, key) {
    if (!moves(x, type, is_buffer)) {
      return(x)
    }
    weights <- weigh(length(x), is_buffer)
    if (all(weights == 0)) {
      return(x)
    }
    moved <- x * (1 + step * weights)
    # A kernel may index by its data, so it is given nothing beyond their range.
    ends <- range(0, x[is.finite(x)])
    beyond <- if (isTRUE(job$is_own_model)) which(moved < ends[[1L]] | moved > ends[[2L]])
    replace(moved, beyond, x[beyond])
  })
}

# Gives `size` and `leap`. Two steps tell a slope from a jump: one at the inputs themselves, as at a
# tie or where an index is stored as a float, excuses nothing.
slope_along <- function(job, seed, weigh) {
  is_single <- any(field_property(job$fields, "type") %in% c("float", "half", "bfloat16"))
  steps <- job$steps[[if (is_single) "single" else "double"]]
  changes <- lapply(steps, function(step) {
    args <- nudged(job, seed, step, weigh)
    values <- if (identical(args, job$args)) job$expected else job$model(args)
    change <- abs(values - job$expected)
    replace(change, !is.finite(change), 0)
  })
  far <- changes[[1L]] / steps[[1L]]
  near <- changes[[2L]] / steps[[2L]]
  is_float <- over_fields(job, function(field) field$type == "float") & !isTRUE(job$is_own_model)
  list(
    size = pmin(far, near) * (near <= 16 * far),
    leap = changes[[1L]] * (is_float & far > 16 * near)
  )
}

# Moves one input in 8, in 64, and so on. An output of N terms follows down to about one in N.
count_terms <- function(job, spread) {
  sizes <- buffer_lengths(job)
  # An output that no input moves may still be a sum over the items, over whole numbers, or over
  # a loop whose length is an argument.
  counts <- if (any(loop_words %in% job$words)) {
    Filter(
      function(x) is.numeric(x) && length(x) == 1L && isTRUE(x < 2^24 && x == round(x)), job$args
    )
  }
  most <- max(sizes, prod(job$global), unlist(counts))
  terms <- over_fields(job, function(field) max(1, most / length(field$points)))
  total <- sum(sizes[intersect(names(sizes), job$inputs)])
  is_live <- spread > 0
  terms[is_live] <- 1
  follows <- is_live
  open <- job$fields
  share <- 1
  while (any(follows) && share * total >= 1) {
    share <- share / 8
    args <- nudged(job, round(100 - log2(share)), 2^-8, function(n, is_buffer) {
      if (is_buffer) stats::runif(n, -1, -0.5) * (stats::runif(n) < share) else 0
    })
    moved <- !is_same(job$model(args), job$expected)
    follows <- follows & moved
    terms[follows] <- pmax(terms[follows], 1 / share)
    # Where a field has many outputs, the part of them that moves says more than each does alone.
    open <- Filter(x = open, function(field) {
      live <- field$points[is_live[field$points]]
      part <- if (length(live) > 0L) mean(moved[live]) else 0
      typical <- max(-log1p(-part), 2 / length(live)) / share
      if (part < 0.7) terms[live] <<- pmax(terms[live], typical)
      part >= 0.7
    })
  }
  for (field in open) terms[field$points[is_live[field$points]]] <- total
  ifelse(is_live, pmin(terms, total), terms)
}

# The size of one term of each point's sum.
term_size <- function(condition) condition$walk / sqrt(condition$terms)

# About the greatest absolute error that passes at each point.
allowed_error <- function(job) {
  over_fields(job, function(field) {
    limit <- field_tolerance(job, field$type)["scaled"]
    if (!is_float_type(field$type) || is.na(limit)) {
      return(0)
    }
    reach <- abs(job$expected[field$points]) + (job$condition$sensitivity[field$points] %||% 0)
    unname(limit) * float_formats[[field$type]][["epsilon"]] * reach
  })
}

uses_condition <- function(job) "scaled" %in% names(check_tolerance(job$tolerance, "double"))

# Measures `values`, and estimates as much of the condition as their verdict needs.
measure_launch <- function(job, values) {
  is_number <- is_real_point(job) & is.finite(values) & is.finite(job$expected)
  repeat {
    measured <- measure_fields(job, values, job$expected, sensitivity = job$condition$sensitivity)
    open <- measured$error[!measured$within & is_number]
    is_hopeless <- isTRUE(job$condition$round >= 2L) && all(open > 100)
    if (length(open) == 0L || is_hopeless || !uses_condition(job) || !refine_condition(job)) {
      return(measured)
    }
  }
}
