# Local vectors of random numbers, and samples; see inst/kernels/r/draws.cl.

# The room for a new vector's random numbers, and the `setup` that gives it a key.
new_draws <- function(scope) {
  scope$found$random <- TRUE
  room <- node("draws", name = temporary(scope, "draws"))
  list(room = room, setup = node("reseed", list(room, variable("^stream")), acts = TRUE))
}

# `n` draws of a kernel family, whose `parameters` are recycled.
make_draws <- function(scope, family, n, parameters) {
  size <- sized(if (is_vector(n) && !has_size(n$vector, 1L)) make_length(scope, n) else n, scope)
  draws <- new_draws(scope)
  places <- vector_tree(new_vector(size$size, identity, random = TRUE), scope)
  operands <- c(list(places), parameters)
  tree <- elementwise_tree(operands, scope = scope, size = size$size, function(x) {
    if (family == "norm") {
      return(family_node("r", family, c(list(draws$room), x), "nth"))
    }
    family_node("r", family, c(list(node("nth_stream", list(draws$room, x[[1L]]))), x[-1L]))
  })
  tree$vector[c("names", "outside")] <- list(NULL, FALSE)
  node("{", c(size$setup, list(draws$setup, tree)))
}

# `size` positions, each up to `most`, by the operation `op`. `most` may be a vector.
make_positions <- function(scope, most, size, op = "nth_resampled") {
  size <- sized(size, scope)
  draws <- new_draws(scope)
  if (is_vector(most)) {
    limit <- list(setup = list(setup_of(most)))
    limit_at <- most$vector$at
  } else {
    limit <- sized(most, scope)
    limit_at <- function(k) limit$size
  }
  offsets <- function(k) node(op, list(draws$room, k, operation("as.integer", limit_at(k))))
  at <- function(k) {
    operation(
      "ifelse", operation(">", limit_at(k), constant(0L)), plus_one_whole(offsets(k)), constant(NA)
    )
  }
  vector <- new_vector(size$size, at, random = TRUE)
  if (!is_vector(most) && isTRUE(limit$size$value > 0)) {
    vector[c("offsets", "most")] <- list(offsets, limit$size)
  }
  vector_tree(vector, scope, c(limit$setup, size$setup, list(draws$setup)))
}

make_sample_int <- function(scope, n, size = NULL, replace = constant(FALSE), prob = NULL) {
  most <- sized(n, scope)
  count <- sized(size %||% most$size, scope)
  is_single <- is_constant(count$size) && count$size$value <= 1L
  replaces <- required_value(replace, scope, "replace")
  if (!replaces && isTRUE(static_value(operation(">", count$size, most$size)))) {
    refuse_vector(scope, "The sample is larger than the population.", "Use `replace = TRUE`.")
  }
  if (!is.null(prob) && !replaces && !is_single) {
    refuse_vector(
      scope, "A kernel takes `prob` only with replacement.", "Draw one at a time, in a loop."
    )
  }
  args <- list(n = most$size, size = count$size)
  tree <- if (!is.null(prob)) {
    run_steps(local_call(local_weighted_sample, c(args, list(prob = prob)), scope))
  } else if (replaces || is_single) {
    make_positions(scope, most$size, count$size)
  } else if (isTRUE(static_value(most$size) > longest_cache) && is_constant(count$size)) {
    make_positions(scope, most$size, count$size, "nth_shuffled")
  } else {
    run_steps(local_call(local_shuffle, args, scope))
  }
  node("{", c(most$setup, count$setup, list(tree)))
}

make_sample <- function(scope, x, size = NULL, replace = constant(FALSE), prob = NULL) {
  if (!is_vector(x) || has_size(x$vector, 1L) && is.null(x$vector$levels)) {
    return(make_sample_int(scope, x, size, replace, prob))
  }
  if (!is.null(x$vector$frame)) {
    refuse_vector(scope, "This would sample a table's columns.", "Use `d[sample(nrow(d)), ]`.")
  }
  x <- unmasked(x, scope)
  places <- make_sample_int(scope, x$vector$size, size, replace, prob)
  node("{", list(setup_of(x), subscripted(vector_tree(x$vector, scope), places, scope)))
}
