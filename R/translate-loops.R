# R's three loops, as the tree's one.

translate_loop <- function(expr, scope, wanted) {
  kind <- as.character(expr[[1L]])
  if (wanted && kind != "repeat") {
    abort_translation(expr, "A loop has no value.", "Put the result on a line after it.")
  }
  with_assignments(expr, scope, translate_turns(expr, kind, scope))
}

translate_turns <- function(expr, kind, scope) {
  counter <- temporary(scope, "turn")
  sequence <- if (kind == "for") translate_sequence(expr[[3L]], variable(counter), scope)
  after(sequence, function(over) {
    scope$loops <- scope$loops + 1L
    if (scope$loops > 8L) abort_translation(expr, "Loops nest too deeply.", "Use at most 8 levels.")
    after(perhaps(scope, translate_turn(expr, over, scope)), function(body) {
      scope$loops <- scope$loops - 1L
      parts <- c(list(setup_of(body$tree)), if (kind == "for") list(over$times))
      ends <- scope$is_ours || isTRUE(over$is_counted)
      loop <- node("loop", parts, counter, if (ends) 0 else as.double(scope$found$max_iterations))
      node("{", c(over$setup, list(loop)))
    })
  })
}

translate_turn <- function(expr, over, scope) {
  kind <- as.character(expr[[1L]])
  head <- switch(kind,
    "for" = set_variable(as.character(expr[[2L]]), over$element, scope),
    "while" = translate(expr[[2L]], scope),
    "repeat" = node("{")
  )
  after(head, function(head) {
    after(translate(expr[[length(expr)]], scope, wanted = FALSE), function(body) {
      parts <- list(head, setup_of(body))
      if (!is.null(over$keep)) parts <- list(node("if", list(over$keep, node("{", parts))))
      if (kind == "while") node("if", c(parts, list(node("break")))) else node("{", parts)
    })
  })
}

# What a `for` runs over: the `setup` before the loop, how many `times` it turns, and the
# `element` at the turn `counter`, which begins at 0. A local vector may say which to `keep`.
translate_sequence <- function(expr, counter, scope) {
  while (rlang::is_call(expr, "(")) expr <- expr[[2L]]
  if (rlang::is_call(expr, "seq_along", n = 1L) && is_outside(expr[[2L]], scope)) {
    expr <- call("seq_len", assume(call("length", expr[[2L]]), scope))
  }
  if (rlang::is_call(expr, "seq_len", n = 1L)) {
    return(after(translate(expr[[2L]], scope), function(times) {
      list(times = times, element = operation("+", counter, constant(1L)))
    }))
  }
  if (rlang::is_call(expr, c(":", "seq", "seq.int"))) {
    args <- match_arguments(function(from, to, by, length.out, along.with) NULL, expr)
    if (setequal(setdiff(names(args), "by"), c("from", "to"))) {
      return(after(translate_all(args, scope), function(x) translate_range(x, counter, scope)))
    }
  }
  if (is_outside(expr, scope)) {
    vector <- indexed_vector(expr, scope)
    element <- vector$at(operation("+", counter, constant(1L)))
    return(list(setup = vector$setup, times = constant(vector$size), element = element))
  }
  after(translate(expr, scope), function(tree) over_vector(expr, tree, counter, scope))
}

over_vector <- function(expr, tree, counter, scope) {
  if (!is_vector(tree) && !scope$is_ours && !scope$found$is_whole) {
    abort_translation(
      expr, "A kernel's `for` cannot run over this.",
      "Use `a:b`, `seq_len(n)`, `seq(a, b, by)`, `c(...)`, a captured vector, or `while`."
    )
  }
  note_call(expr, scope)
  tree <- numbers_of(tree, scope, masked = TRUE)
  if (tree$vector$changing && !scope$is_ours) tree <- stored(tree, scope)
  vector <- tree$vector
  list(
    setup = list(setup_of(tree)), times = vector$size, element = vector$at(counter),
    keep = if (!is.null(vector$keep)) vector$keep(counter), is_counted = is_constant(vector$size)
  )
}

translate_range <- function(args, counter, scope) {
  from <- args$from
  if (is.null(args$by) && is_constant(from) && isTRUE(from$value %% 1 == 0)) {
    if (abs(from$value) < 2^31) args$from <- constant(as.integer(from$value))
  }
  held <- hold(args, scope)
  ends <- held$values
  span <- operation("-", operation("as.double", ends$to), ends$from)
  step <- ends$by
  if (is.null(step)) {
    step <- operation("ifelse", operation("<", span, constant(0)), constant(-1L), constant(1L))
  }
  # R allows for rounding with the same 1e-10.
  steps <- operation("floor", operation("+", operation("/", span, step), constant(1e-10)))
  if (!is.null(ends$by)) {
    # Equal ends give one turn, even by 0.
    steps <- operation("ifelse", operation("==", span, constant(0)), constant(0), steps)
  }
  most <- constant(scope$found$max_iterations + 1)
  list(
    setup = held$setup,
    times = node("pmin", list(operation("+", steps, constant(1)), most, constant(FALSE))),
    element = operation("+", ends$from, operation("*", counter, step))
  )
}

# Evaluates `trees` once, in `setup`, so that `values` may be used often or late.
hold <- function(trees, scope, stem = "held") {
  setup <- list()
  for (i in which(!vapply(trees, is_constant, NA))) {
    name <- temporary(scope, stem)
    value <- scalar_of(trees[[i]])
    setup <- c(setup, list(temporary_assignment(name, value)))
    trees[[i]] <- c(variable(name), list(known = value))
  }
  list(setup = setup, values = trees)
}
