# The functions of R that make local vectors, or take whole ones. Each here takes the scope, and
# then its arguments' trees under R's own names. translate-statistics.R has those that are written
# in R.

combined <- function(trees, scope) {
  trees <- lapply(trees, numbers_of, scope)
  vectors <- lapply(trees, `[[`, "vector")
  if (length(vectors) == 0L) {
    refuse_vector(scope, "A kernel's vector cannot grow.", "Make it with `numeric(n)` first.")
  }
  setup <- lapply(trees, setup_of)
  ends <- list()
  for (vector in vectors) {
    end <- sized(
      operation("+", c(list(constant(0L)), ends)[[length(ends) + 1L]], vector$size), scope
    )
    ends <- c(ends, list(end$size))
    setup <- c(setup, end$setup)
  }
  starts <- c(list(constant(0L)), ends)
  part <- function(i, k) {
    if (has_size(vectors[[i]], 1L)) {
      return(vectors[[i]]$at(constant(0L)))
    }
    with_cheap(operation("-", k, starts[[i]]), scope, vectors[[i]]$at)
  }
  # A longer part must not be read outside itself.
  are_single <- all(vapply(vectors, has_size, NA, 1L))
  at <- function(k) {
    tests <- lapply(ends, function(end) operation("isTRUE", operation("<", k, end)))
    first <- Position(
      function(test) !is_constant(test) || test$value, tests, nomatch = length(tests)
    )
    if (is_constant(tests[[first]])) {
      return(part(first, k))
    }
    tree <- part(length(vectors), k)
    for (i in rev(seq_len(length(vectors) - 1L))) {
      tree <- node(if (are_single) "ifelse" else "if", list(tests[[i]], part(i, k), tree))
    }
    tree
  }
  result <- new_vector(ends[[length(ends)]], at, from = vectors, outside = FALSE)
  result$weight <- 1 + max(vapply(vectors, `[[`, 0, "weight"))
  result$names <- combined_names(vectors, scope)
  vector_tree(result, scope, setup)
}

combined_names <- function(vectors, scope) {
  is_named <- !is.null(names(vectors)) || any(lengths(lapply(vectors, `[[`, "names")) > 0L)
  bounds <- lapply(vectors, function(v) bound_of(v$size))
  is_short <- function(bound) bound$sure && bound$most <= longest_store
  if (is_named && all(vapply(bounds, is_short, NA))) {
    names(
      do.call(
        c, Map(function(v, bound) rlang::set_names(logical(bound$most), v$names), vectors, bounds)
      )
    )
  }
}

make_sequence <- function(scope, from = constant(1L), to = NULL, by = NULL, length.out = NULL) {
  if (is.null(to) && is.null(length.out)) {
    refuse_vector(scope, "A kernel's `seq()` needs its end or its length.", "Use `seq_len()`.")
  }
  start <- static_value(scalar_of(from)) %||% NA
  if (is.null(by) && is.null(length.out) && isTRUE(start %% 1 == 0 && abs(start) < 2^31)) {
    from <- node("{", list(from, constant(as.integer(start))))
  }
  held <- lasting(
    Filter(Negate(is.null), list(from = from, to = to, by = by, n = length.out)), scope
  )
  x <- held$values
  span <- if (!is.null(to)) operation("-", operation("as.double", x$to), x$from)
  step <- x$by %||% if (is.null(to)) {
    constant(1L)
  } else if (is.null(length.out)) {
    operation("ifelse", operation("<", span, constant(0)), constant(-1L), constant(1L))
  } else {
    operation("/", span, node("pmax", list(less_one(x$n), constant(1), constant(FALSE))))
  }
  n <- x$n %||% plus_one(
    operation("floor", operation("+", operation("/", span, step), constant(1e-10)))
  )
  size <- sized(n, scope)
  at <- function(k) operation("+", x$from, operation("*", k, step))
  vector_tree(new_vector(size$size, at), scope, c(held$setup, size$setup))
}

make_repeat <- function(scope, x, times = constant(1L), each = constant(1L), length.out = NULL) {
  x <- unmasked(vector_of(x, scope), scope)
  if (is_vector(times) && !has_size(times$vector, 1L)) {
    count <- fixed_size(times$vector)
    if (!isTRUE(count <= 64L) || !has_size(x$vector, count) || !missing(each)) {
      refuse_vector(scope, "A kernel cannot repeat by these counts.", "Join `rep()`s with `c()`.")
    }
    runs <- lapply(seq_len(count) - 1L, function(k) {
      make_repeat(scope, x$vector$at(constant(k)), times$vector$at(constant(k)))
    })
    return(node("{", list(setup_of(x), setup_of(times), combined(runs, scope))))
  }
  each <- sized(each, scope)
  times <- sized(times, scope)
  size <- sized(
    length.out %||% Reduce(
      function(a, b) operation("*", a, b), list(x$vector$size, each$size, times$size)
    ),
    scope
  )
  at <- function(k) {
    recycled_at(x$vector, operation("%/%", k, each$size), NULL, scope)
  }
  vector <- new_vector(
    size$size, at, from = list(x$vector), outside = FALSE, levels = x$vector$levels
  )
  vector_tree(vector, scope, c(list(setup_of(x)), each$setup, times$setup, size$setup))
}

make_filled <- function(value) {
  function(scope, length = constant(0L)) {
    size <- sized(length, scope)
    vector_tree(new_vector(size$size, function(k) constant(value)), scope, size$setup)
  }
}

make_counting <- function(scope, length.out) {
  size <- sized(length.out, scope)
  vector_tree(counting(size$size), scope, size$setup)
}

make_length <- function(scope, x) {
  x <- vector_of(x, scope)
  vector <- x$vector
  if (is.null(vector$keep)) {
    return(node("{", list(setup_of(x), vector$size)))
  }
  x$vector[c("levels", "frame")] <- NULL
  count <- run_steps(local_call(local_count, list(x = x), scope))
  count$bound <- list(
    most = bound_of(vector$size)$most, sure = isTRUE(vector$sure) && bound_of(vector$size)$sure
  )
  count
}

required_value <- function(tree, scope, name) {
  value <- static_value(tree)
  if (is.null(value) || is.na(value)) {
    refuse_vector(
      scope, sprintf("`%s` must be known before the kernel runs.", name),
      "Write it out, or take it from a variable outside the kernel."
    )
  }
  value
}

# A function of all its arguments together, such as sum().
of_all <- function(fn) {
  function(scope, ..., na.rm = constant(FALSE)) {
    x <- if (...length() == 1L) {
      numbers_of(..1, scope, masked = TRUE)
    } else {
      combined(list(...), scope)
    }
    if (required_value(na.rm, scope, "na.rm")) x <- make_without_na(scope, x)
    local_call(fn(), list(x = x), scope)
  }
}

make_without_na <- function(scope, x) {
  x <- numbers_of(x, scope, masked = TRUE)
  vector <- x$vector
  keep <- function(k) {
    own <- operation("!", operation("is.na", vector$at(k)))
    if (is.null(vector$keep)) own else node("&&", list(vector$keep(k), own))
  }
  sure <- is.null(vector$keep) || isTRUE(vector$sure)
  vector_tree(
    new_vector(vector$size, vector$at, keep = keep, sure = sure, from = list(vector)), scope,
    list(setup_of(x))
  )
}

make_quantile <- function(scope, x, probs = NULL, na.rm = constant(FALSE), names = constant(TRUE),
                          type = constant(7)) {
  probs <- numbers_of(probs %||% combined(lapply(0:4 / 4, constant), scope), scope)
  if (!required_value(type, scope, "type") %in% 1:9) {
    refuse_vector(scope, "There is no such type of quantile.", "Use 1 to 9.")
  }
  args <- list(x = x, probs = probs, na.rm = na.rm, type = type)
  after(local_call(local_quantile, args, scope), function(tree) {
    values <- if (isTRUE(fixed_size(probs$vector) <= 1000L)) static_values(probs$vector)
    is_named <- !is.null(values) && required_value(names, scope, "names")
    tree$vector$names <- if (is_named) names(as_argument_error(quantile(0, values)))
    tree$vector$outside <- FALSE
    tree
  })
}

static_values <- function(vector) {
  if (!is.null(vector$captured)) {
    return(values_of(assume(vector$captured$expr, vector$captured$scope)))
  }
  values <- lapply(
    seq_len(vector$size$value) - 1L, function(k) static_value(vector$at(constant(k)))
  )
  if (all(lengths(values) == 1L)) unlist(values)
}

make_rows <- function(scope, x) {
  if (is.null(x$vector$frame)) refuse_vector(scope, "This has no rows.", "Use `length()`.")
  make_length(scope, x)
}

without_names <- function(scope, obj) {
  if (is_vector(obj)) obj$vector$names <- NULL
  obj
}

# By the name of R's function. Those that make a vector of numbers may be called on single ones in
# any kernel.
vector_makers <- function() {
  list(
    c = function(scope, ...) combined(list(...), scope),
    ":" = function(scope, from, to) make_sequence(scope, from, to),
    seq = make_sequence, seq.int = make_sequence, seq_len = make_counting, rep = make_repeat,
    rep_len = function(scope, x, length.out) make_repeat(scope, x, length.out = length.out),
    numeric = make_filled(0), double = make_filled(0), integer = make_filled(0L),
    logical = make_filled(FALSE), sample = make_sample, sample.int = make_sample_int,
    dmultinom = local_dmultinom, rmultinom = local_rmultinom
  )
}

vector_readers <- function() {
  list(
    length = function(scope, x) {
      if (is.null(x$vector$frame)) {
        make_length(scope, x)
      } else {
        refuse_vector(scope, "This is a table.", "Use `nrow()`.")
      }
    },
    nrow = make_rows, NROW = make_length, unname = without_names, quantile = make_quantile,
    seq_along = function(scope, along.with) make_counting(scope, make_length(scope, along.with)),
    sum = of_all(function() local_sum), prod = of_all(function() local_prod),
    min = of_all(function() local_min), max = of_all(function() local_max),
    range = of_all(function() local_range), any = of_all(function() local_any),
    all = of_all(function() local_all),
    mean = local_mean, weighted.mean = local_weighted_mean, var = local_var, sd = local_sd,
    cov = local_cov, cor = local_cor, median = local_median, IQR = local_iqr, mad = local_mad,
    sort = local_sort, rank = local_rank, order = local_order, rev = local_rev, diff = local_diff,
    cumsum = local_cumsum, cumprod = local_cumprod, cummin = local_cummin, cummax = local_cummax,
    which = local_which, which.min = local_which_min, which.max = local_which_max,
    head = local_head, tail = local_tail, "%in%" = local_in, anyNA = local_any_na,
    duplicated = local_duplicated, unique = local_unique
  )
}

# What translate-statistics.R has beyond a user's kernel.
vector_intrinsics <- list(
  without_na = make_without_na,
  resampled = function(scope, most) make_positions(scope, most, most$vector$size),
  with_error = function(scope, error, total, x) node("with_error", list(error, total, x), "quiet"),
  quiet_sum = function(scope, total, x) node("+", list(total, x), "quiet"),
  owned = function(scope, x) {
    tree <- stored(numbers_of(x, scope, masked = TRUE), scope, own = TRUE)
    tree$vector$is_fresh <- TRUE
    tree
  }
)

# Calls `fn`, one of ours in R, with the named `trees`. Its vectors are of plain numbers.
local_call <- function(fn, trees, scope) {
  for (name in intersect(names(trees), c("x", "y"))) {
    trees[[name]] <- numbers_of(trees[[name]], scope, masked = TRUE)
  }
  inline_call(fn, trees, scope, is_ours = TRUE)
}

# each_of(values, fn, ...): `fn` at each value, with the other arguments whole.
translate_each_of <- function(expr, scope) {
  fn <- eval(expr[[3L]], scope$env)
  after(translate_all(as.list(expr)[-c(1L, 3L)], scope), function(trees) {
    values <- vector_of(trees[[1L]], scope)
    others <- lapply(
      trees[-1L], function(tree) if (is_vector(tree)) tree else vector_of(tree, scope)
    )
    passed <- Map(others, trees[-1L], f = function(tree, given) {
      if (is_vector(given)) vector_tree(tree$vector, scope) else tree$vector$at(constant(0L))
    })
    from <- lapply(c(list(values), others), `[[`, "vector")
    vector <- new_vector(values$vector$size, from = from, function(k) {
      args <- rlang::set_names(c(list(values$vector$at(k)), passed), names(formals(fn)))
      scalar_of(run_steps(inline_call(fn, args, scope, is_ours = TRUE)))
    })
    vector[c("keep", "weight")] <- list(values$vector$keep, 41)
    vector_tree(vector, scope, lapply(c(list(values), others), setup_of))
  })
}

# The step for a call of `build`, which is R's function `name`.
translate_vector_call <- function(name, build, expr, scope) {
  is_tree_builder <- identical(names(formals(build))[[1L]], "scope")
  signature <- if (is_tree_builder) as.function(c(formals(build)[-1L], list(NULL))) else build
  args <- tryCatch(matched_and_complete(signature, expr), strictgpu_error = function(e) {
    abort_translation(expr, "A kernel cannot make this call with these arguments.", sprintf(
      "Its `%s()` takes %s.", name, toString(backticked(names(formals(signature))))
    ))
  })
  for (choice in if (name != "c") intersect(names(args), names(local_choices))) {
    choices <- local_choices[[choice]]
    args[[choice]] <- pmatch(c(outside_text(args[[choice]], scope), "")[[1L]], choices)
    if (is.na(args[[choice]])) {
      advice <- sprintf("It may be %s.", toString(quoted(choices)))
      abort_translation(expr, sprintf("A kernel cannot take this `%s`.", choice), advice)
    }
  }
  after(translate_all(args, scope), function(trees) {
    note_call(expr, scope)
    is_allowed <- scope$found$is_whole || scope$is_ours || !name %in% names(vector_readers())
    if (!is_allowed && !any(vapply(trees, is_vector, NA))) abort_foreign(expr, name)
    if (name == "c") {
      combined(trees, scope) # whose names are the user's
    } else if (is_tree_builder) {
      do.call(build, c(list(scope = scope), trees))
    } else {
      local_call(build, trees, scope)
    }
  })
}
