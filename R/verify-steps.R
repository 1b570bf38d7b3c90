# Runs an R function one arithmetic step at a time, to learn whether its own rounding matters.

step_functions <- function() {
  base <- c(
    "+", "-", "*", "/", "^", "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos",
    "tan", "sinpi", "cospi", "tanpi", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "gamma", "lgamma", "digamma", "trigamma", "beta", "lbeta",
    "factorial", "lfactorial", "choose", "lchoose", "besselI", "besselK"
  )
  laws <- vapply(Filter(function(x) x$kind != "r", distributions), `[[`, "", "name")
  c(mget(base, baseenv()), lapply(rlang::set_names(unname(laws)), stats_function))
}

# R's solvers, held to far more than their usual four digits.
exact_solvers <- function() {
  tightened <- function(solver, ...) {
    settings <- list(...)
    function(...) {
      args <- list(...)
      do.call(solver, c(args[!rlang::names2(args) %in% names(settings)], settings))
    }
  }
  list(
    integrate = tightened(stats::integrate, rel.tol = 1e-13, abs.tol = 0, stop.on.error = FALSE),
    uniroot = tightened(stats::uniroot, tol = 1e-300),
    optimize = tightened(stats::optimize, tol = 1e-15)
  )
}

# A copy of `fn` in which each step, there or in a function that it calls, gives
# `hook(name, args, value)` in place of its value. R's own functions are not looked into, but
# `solvers` stand in for stats' functions of their names.
with_steps <- function(fn, hook, solvers = list(), steps = step_functions()) {
  if (is_foreign(fn) || is.object(fn)) {
    return(fn)
  }
  watched <- function(f) {
    solver <- Find(function(name) identical(f, stats_function(name)), names(solvers))
    name <- names(steps)[vapply(steps, identical, NA, f)][1L]
    if (is.na(name)) {
      return(if (is.null(solver)) with_steps(f, hook, solvers, steps) else solvers[[solver]])
    }
    function(...) {
      value <- f(...)
      if (is.double(value) && !is.object(value)) hook(name, list(...), value) else value
    }
  }
  home <- environment(fn)
  mask <- new.env(parent = home)
  lapply(setdiff(unlist(lapply(c(body(fn), formals(fn)), all.names)), ""), function(name) {
    # The name may be that of an argument which an enclosing function was not given.
    found <- tryCatch(get0(name, home), error = function(error) NULL)
    if (is.function(found) && (!is_foreign(found) || !identical(watched(found), found))) {
      delayedAssign(name, watched(found), assign.env = mask)
    }
  })
  mask$`::` <- function(package, name) {
    watched(getExportedValue(as.character(substitute(package)), as.character(substitute(name))))
  }
  environment(fn) <- mask
  fn
}

# What rounding took from a + b, and from a * b (Knuth's and Dekker's error-free forms).
sum_error <- function(a, b) {
  part <- (a + b) - a
  (a - ((a + b) - part)) + (b - part)
}

product_error <- function(a, b) {
  high <- function(x) 134217729 * x - (134217729 * x - x)
  x <- high(a)
  y <- high(b)
  ((x * y - a * b) + x * (b - y) + (a - x) * y) + (a - x) * (b - y)
}

# On which side of `value` a step's true value lies: -1 or 1, 0 if it is exact, NA if unknown.
true_side <- function(name, args, value) {
  n <- length(value)
  numbers <- lapply(Filter(is.numeric, args), function(x) rep_len(as.double(x), n))
  if (length(numbers) < 1L + name %in% c("+", "-", "*", "/", "^")) {
    return(numeric(n))
  }
  a <- numbers[[1L]]
  b <- numbers[[length(numbers)]]
  value <- as.vector(value)
  side <- switch(name,
    "+" = sign(sum_error(a, b)),
    "-" = sign(sum_error(a, -b)),
    "*" = sign(product_error(a, b)),
    "/" = sign((a - value * b) - product_error(value, b)) * sign(b),
    sqrt = sign((a - value * value) - product_error(value, value)),
    "^" = ifelse(b == 2, sign(product_error(a, a)), ifelse(b == 1, 0, NA)),
    rep(NA_real_, n)
  )
  if (name %in% c("^", "log", "log2", "log10", "gamma", "factorial", "choose", "cospi", "sinpi")) {
    side[a == trunc(a) & value == trunc(value) & abs(value) < 2^53] <- 0
  }
  is_exponential <- name %in% c("*", "/", "^", "exp", "beta")
  if (is_exponential) side[abs(value) < 1e-290] <- NA
  is_zero <- value %in% 0
  if (!is_exponential && any(is_zero)) side[is_zero & !has_underflowed(name, args)] <- 0
  overflows <- is_exponential ||
    name %in% c("+", "-", "expm1", "sinh", "cosh", "gamma", "factorial", "choose")
  side[is.infinite(value)] <- if (overflows) -sign(value[is.infinite(value)]) else 0
  is_plain <- function(x) is.finite(x) & (x != 0 | name %in% c("+", "-"))
  operands <- if (name %in% c("+", "-", "*", "/", "^")) numbers else numbers[1L]
  side[is.na(value) | !Reduce(`&`, lapply(operands, is_plain))] <- 0
  side
}

# A density or a probability of 0 is exact unless it has a logarithm.
has_underflowed <- function(name, args) {
  flag <- intersect(c("log", "log.p"), names(formals(get0(name, asNamespace("stats")))))
  if (length(flag) == 0L || startsWith(name, "q") || isTRUE(args[[flag]])) {
    return(FALSE)
  }
  args[[flag]] <- TRUE
  is.finite(do.call(stats_function(name), args))
}

# A hook that rounds the steps up or down, by `sides` in turn. An overflow rounds down to the
# greatest double, and an underflow up to the least.
rounding_hook <- function(sides) {
  step <- 0L
  limits <- number_limits$double
  function(name, args, value) {
    side <- sides[[step + 1L]]
    step <<- (step + 1L) %% length(sides)
    moves <- true_side(name, args, value) %in% c(side, NA, NaN)
    x <- value[moves]
    # R finds these as exponentials, which magnify the rounding of their exponents.
    is_magnified <- grepl("^(gamma|beta|factorial|choose)$|^[dp]", name)
    ulps <- if (is_magnified) pmax(1, abs(log(pmax(abs(x), limits$least)))) else 1
    value[moves] <- ifelse(
      is.finite(x), x + side * pmax(abs(x) * limits$epsilon * ulps, limits$least),
      sign(x) * limits$greatest
    )
    value
  }
}

rounding_patterns <- list(1, -1, c(1, -1), c(-1, 1), c(1, 1, -1, -1), c(-1, -1, 1, 1))

# The reference at `parts`, with `hook` at each of its steps.
stepped_reference <- function(case, parts, hook = function(name, args, value) value, ...) {
  reference <- case$reference
  if (!is.null(reference$fn)) {
    reference$evaluate <- reference$bind(with_steps(reference$fn, hook, ...))
  }
  over_parts(parts, function(part) reference_or_nan(reference, part$args, part$n))
}

# For each point, whether the reference's own rounding can account for the difference from `result`.
# NA if it gives other values when it is run step by step, as one that draws random numbers does.
is_unsteady <- function(case, points, result) {
  expected <- expected_values(case)[points]
  parts <- parts_at(case, points)
  again <- stepped_reference(case, parts)
  unsteady <- logical(length(points))
  variants <- if (!is.null(case$reference$fn)) {
    c(
      lapply(rounding_patterns, function(x) stepped_reference(case, parts, rounding_hook(x))),
      list(stepped_reference(case, parts, solvers = exact_solvers()))
    )
  }
  for (moved in variants) {
    reach <- (moved - expected) / (result - expected)
    is_reached <- ifelse(is.finite(moved), abs(reach) >= 1 / 4, reach > 0)
    # A few ULP are what any right formula has.
    is_lost <- !measure_error(moved, expected, "double", c(ulp = 4))$within
    # An infinity that a step brought about stands for anything from `moved` onwards.
    is_beyond <- abs(moved) < number_limits$double$greatest * (1 - 2^-40) &
      (result - moved) * sign(expected) >= -1e-6 * abs(moved)
    explains <- ifelse(
      is.finite(expected), is_lost & is_reached,
      ifelse(is.na(expected), !is.na(moved), is.na(moved) | is_beyond)
    )
    unsteady <- unsteady | (explains & !is.na(result)) %in% TRUE
  }
  replace(unsteady, !measure_error(again, expected, "double", c(ulp = 0))$within, NA)
}

# Whether `result` is what a formula tends to as its infinite inputs grow. exp(x) / (1 + exp(x)) is
# NaN at Inf, and tends to 1.
is_limit <- function(case, points, result) {
  if (is.null(case$reference$fn) || !any(any_input(case, points, is.infinite))) {
    return(logical(length(points)))
  }
  parts <- parts_at(case, points)
  at <- function(size) {
    over_parts(parts, function(part) {
      finite <- function(x) if (is.double(x)) ifelse(is.infinite(x), sign(x) * size, x) else x
      reference_or_nan(case$reference, lapply(part$args, finite), part$n)
    })
  }
  Reduce(`|`, lapply(c(10, 100, 1e6, 1e100), function(size) {
    near <- at(size)
    far <- at(3 * size)
    grows <- is.infinite(result) & far * sign(result) > pmax(near * sign(result), 0) + 1
    (grows | is.finite(result) & abs(far - result) <= 1e-6 * pmax(abs(result), 1e-6)) %in% TRUE
  }))
}

# How many points the experiments can afford. A reference with a loop takes many steps at each.
affordable_points <- function(case, points) {
  points <- evenly(points, 16L)
  steps <- 0
  stepped_reference(case, parts_at(case, points), function(name, args, value) {
    # To mend such a step takes a long sum.
    steps <<- steps + if (endsWith(name, "tukey")) 400 else 1
    value
  })
  min(max(round(4000 * length(points) / steps), 16), 5000)
}

evenly <- function(x, n) x[round(seq(1, length(x), length.out = min(n, length(x))))]
