# R's three loops, as the tree's one.

translate_loop <- function(expr, scope, wanted) {
  kind <- as.character(expr[[1L]])
  if (wanted && kind != "repeat") {
    abort_translation(expr, "A loop has no value.", "Put the result on a line after it.")
  }
  counter <- temporary(scope, "turn")
  sequence <- if (kind == "for") translate_sequence(expr[[3L]], variable(counter), scope)
  after(sequence, function(over) {
    scope$loops <- scope$loops + 1L
    if (scope$loops > 8L) abort_translation(expr, "Loops nest too deeply.", "Use at most 8 levels.")
    after(perhaps(scope, translate_turn(expr, over$element, scope)), function(body) {
      scope$loops <- scope$loops - 1L
      parts <- c(list(body$tree), if (kind == "for") list(over$times))
      loop <- node("loop", parts, counter, as.double(scope$found$max_iterations))
      node("{", c(over$setup, list(loop)))
    })
  })
}

translate_turn <- function(expr, element, scope) {
  kind <- as.character(expr[[1L]])
  head <- switch(kind,
    "for" = set_variable(as.character(expr[[2L]]), element, scope),
    "while" = translate(expr[[2L]], scope),
    "repeat" = node("{")
  )
  after(head, function(head) {
    after(translate(expr[[length(expr)]], scope, wanted = FALSE), function(body) {
      parts <- list(head, body)
      if (kind == "while") node("if", c(parts, list(node("break")))) else node("{", parts)
    })
  })
}

# What a `for` runs over: the `setup` before the loop, how many `times` it turns, and the
# `element` at the turn `counter`, which begins at 0.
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
  after(indexed_vector(expr, scope), function(vector) {
    if (is.null(vector)) {
      abort_translation(
        expr, "A kernel's `for` cannot run over this.",
        "Use `a:b`, `seq_len(n)`, `seq(a, b, by)`, `c(...)`, a captured vector, or `while`."
      )
    }
    element <- vector$at(operation("+", counter, constant(1L)))
    list(setup = vector$setup, times = constant(vector$size), element = element)
  })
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
hold <- function(trees, scope) {
  setup <- list()
  for (i in which(!vapply(trees, is_constant, NA))) {
    name <- temporary(scope, "held")
    setup <- c(setup, list(temporary_assignment(name, trees[[i]])))
    trees[[i]] <- variable(name)
  }
  list(setup = setup, values = trees)
}
