# Subscripts of local vectors, and of captured vectors, factors, matrices and data frames.

# The vector for what `expr` names outside the kernel. A table stands for the positions of its rows.
captured_vector <- function(expr, value, scope) {
  if (!scope$is_ours) scope$found$current <- expr
  vector <- if (is.data.frame(value) || length(dim(value)) == 2L) {
    rows <- counting(constant(assume(call("nrow", expr), scope)))
    rows$frame <- list(
      expr = expr, env = scope$env, rows = rows$size, columns = assume(call("ncol", expr), scope),
      names = assume(call("colnames", expr), scope), is_matrix = !is.data.frame(value)
    )
    rows
  } else if (is.factor(value) || is.character(value)) {
    factor <- as.call(list(as.factor, expr))
    codes <- table_vector(as.call(list(as.integer, factor)), scope)
    c(codes, list(levels = assume(as.call(list(levels, factor)), scope)))
  } else {
    table <- table_vector(expr, scope)
    if (table$size$value <= longest_store) table$names <- assume(call("names", expr), scope)
    table
  }
  vector_tree(vector, scope)
}

table_vector <- function(expr, scope) {
  value <- captured_table(expr, scope$env, NULL, NULL)
  size <- assume(call("length", expr), scope)
  table <- if (size > 0L) captured_variable(expr, scope, is_table = TRUE)
  logical <- is.logical(value)
  at <- function(k) if (size > 0L) fetched(table, k, logical) else constant(value[NA_integer_])
  new_vector(constant(size), at, outside = TRUE, captured = list(expr = expr, scope = scope))
}

# 1, 2 and so on.
counting <- function(size) {
  new_vector(size, plus_one_whole, offsets = identity, most = size)
}

# Outside the vector it is NA.
element_at <- function(vector, position, scope) {
  if (is_constant(position) && is_constant(vector$size) && !is.logical(position$value)) {
    inside <- isTRUE(position$value >= 1 && position$value < vector$size$value + 1)
    return(if (inside) vector$at(constant(as.integer(position$value) - 1L)) else constant(NA))
  }
  with_cheap(node("position", list(position)), scope, function(position) {
    value <- with_cheap(less_one(position), scope, vector$at)
    node("if", list(is_inside(position, vector$size), value, constant(NA)), acts = FALSE)
  })
}

is_inside <- function(position, size) {
  operation(
    "isTRUE",
    operation("&", operation(">=", position, constant(1L)), operation("<=", position, size))
  )
}

# `vector`, without a mask, at the positions that `index` has.
gathered <- function(vector, index, scope) {
  is_within <- !is.null(index$offsets) && (identical(index$most, vector$size) ||
    is_constant(index$most) && is_constant(vector$size) && index$most$value <= vector$size$value)
  through <- function(read) function(k) with_cheap(index$offsets(k), scope, read)
  at <- if (is_within) through(vector$at) else function(k) element_at(vector, index$at(k), scope)
  result <- new_vector(index$size, at, from = list(vector, index), outside = FALSE)
  result[c("keep", "sure", "levels", "frame")] <- list(
    index$keep, index$sure, vector$levels, vector$frame
  )
  if (is_within && !is.null(vector$offsets)) {
    result[c("offsets", "most")] <- list(through(vector$offsets), vector$most)
  }
  if (!is.null(vector$names) && !index$random && isTRUE(fixed_size(index) <= 64L)) {
    places <- lapply(
      seq_len(index$size$value) - 1L, function(k) static_value(index$at(constant(k)))
    )
    if (all(lengths(places) == 1L) && all(unlist(places) >= 1, na.rm = TRUE)) {
      result$names <- vector$names[unlist(places)]
    }
  }
  result
}

# The vector `tree` where the logical vector `mask` is not FALSE.
masked <- function(tree, mask, scope) {
  shares <- identical(tree$vector$keep, mask$vector$keep) &&
    identical(tree$vector$size, mask$vector$size)
  if (!shares) {
    tree <- unmasked(tree, scope)
    mask <- unmasked(mask, scope)
  }
  vector <- tree$vector
  common <- common_size(list(vector, mask$vector), scope)
  test <- function(k) node("mask", list(recycled_at(mask$vector, k, common$size, scope)))
  is_same <- identical(vector$size, common$size)
  at <- function(k) {
    value <- if (is_same) vector$at(k) else element_at(vector, plus_one_whole(k), scope)
    node("ifelse", list(node("is.na", list(test(k))), constant(NA), value))
  }
  keep <- function(k) {
    own <- operation("!", operation("isFALSE", test(k)))
    if (is.null(vector$keep)) own else node("&&", list(vector$keep(k), own))
  }
  result <- new_vector(
    common$size, at, keep = keep, from = list(vector, mask$vector), outside = FALSE
  )
  result[c("levels", "frame")] <- list(vector$levels, vector$frame)
  vector_tree(result, scope, c(list(setup_of(tree), setup_of(mask)), common$setup))
}

# The step that gives a subscript's tree. One with a minus sign is marked as what it `leaves_out`.
translate_subscript <- function(expr, names, scope) {
  while (rlang::is_call(expr, "(")) expr <- expr[[2L]]
  if (rlang::is_missing(expr)) {
    return(NULL)
  }
  text <- outside_text(expr, scope)
  if (!is.null(text)) {
    if (!all(text %in% names)) {
      abort_translation(expr, "There is no such name here.", "Use a position.")
    }
    return(combined(lapply(match(text, names), constant), scope))
  }
  is_negative <- rlang::is_call(expr, "-", n = 1L)
  after(translate(if (is_negative) expr[[2L]] else expr, scope), function(tree) {
    tree$leaves_out <- is_negative
    tree
  })
}

# The strings that `expr` is, or names outside the kernel; or NULL.
outside_text <- function(expr, scope) {
  is_text <- function(x) {
    is.character(x) || rlang::is_call(x, "c") && all(vapply(x[-1L], is.character, NA))
  }
  if (is_text(expr)) {
    eval(expr, baseenv())
  } else if (is.name(expr) && is_outside(expr, scope) &&
    is.character(get0(as.character(expr), scope$env))) {
    if (length(eval(expr, scope$env)) == 1L) assume(expr, scope)
  }
}

# `tree[index]`, always as a vector.
subscripted <- function(tree, index, scope) {
  if (is.null(index)) {
    return(tree)
  }
  if (isTRUE(index$leaves_out)) {
    return(left_out(unmasked(tree, scope), index, scope))
  }
  index <- numbers_of(index, scope, masked = TRUE)
  if (is_logical_vector(index$vector)) {
    return(masked(tree, index, scope))
  }
  tree <- unmasked(tree, scope)
  vector_tree(
    gathered(tree$vector, index$vector, scope), scope, lapply(list(tree, index), setup_of)
  )
}

left_out <- function(tree, index, scope) {
  places <- vector_tree(counting(tree$vector$size), scope)
  fn <- if (is_vector(index) && !has_size(index$vector, 1L)) local_all_but else local_but_one
  if (identical(fn, local_but_one)) index <- scalar_of(index)
  place <- static_value(index)
  if (isTRUE(place >= 1 && place <= sum(fixed_size(tree$vector)))) fn <- local_but_sure
  others <- run_steps(local_call(fn, list(places = places, out = index), scope))
  node("{", list(setup_of(tree), subscripted(vector_tree(tree$vector, scope), others, scope)))
}

translate_vector_part <- function(expr, tree, scope) {
  args <- as.list(expr)[-(1:2)]
  drop <- !isFALSE(args[["drop"]])
  args <- args[rlang::names2(args) != "drop"]
  frame <- tree$vector$frame
  if (rlang::is_call(expr, "$")) args[[1L]] <- as.character(args[[1L]])
  if (!is.null(frame) && !frame$is_matrix && length(args) == 1L && !rlang::is_call(expr, "[")) {
    args <- c(list(rlang::missing_arg()), args)
  }
  if (length(args) != if (is.null(frame)) 1L else 2L) {
    abort_translation(
      expr, "A kernel cannot take this part.",
      "Give a vector one subscript, and a table two, as in `d[i, \"x\"]`."
    )
  }
  labels <- if (is.null(frame)) list(tree$vector$names) else list(NULL, frame$names)
  indices <- each(seq_along(args), function(i) translate_subscript(args[[i]], labels[[i]], scope))
  after(indices, function(indices) {
    note_call(expr, scope)
    part <- subscripted(tree, indices[[1L]], scope)
    if (!is.null(frame)) part <- frame_columns(part, indices[[2L]], drop, scope)
    if (rlang::is_call(expr, "[[")) part$vector$names <- NULL
    is_number <- has_size(part$vector, 1L) &&
      all(lengths(part$vector[c("names", "levels", "frame")]) == 0L)
    if (is_number) scalar_of(part) else part
  })
}

# Some columns of the table whose rows are `tree`.
frame_columns <- function(tree, index, drop, scope) {
  rows <- tree$vector
  frame <- rows$frame
  outside <- rlang::env_clone(scope)
  outside$env <- frame$env
  is_one_row <- frame$is_matrix && drop && has_size(rows, 1L)
  if (is.null(index) && !is_one_row) {
    return(tree)
  }
  columns <- subscripted(vector_tree(counting(constant(frame$columns)), scope), index, scope)
  is_one <- has_size(columns$vector, 1L)
  which <- if (is_one) static_value(scalar_of(index %||% columns))
  rows$frame <- NULL
  if (isTRUE(which >= 1 && which <= frame$columns) && !isTRUE(index$leaves_out)) {
    column <- if (frame$is_matrix) {
      bquote(.(frame$expr)[, .(which)])
    } else {
      call("[[", frame$expr, which)
    }
    column <- captured_vector(column, read_outside(column, frame$env), outside)$vector
    column$names <- NULL
    return(vector_tree(gathered(column, rows, scope), scope, list(setup_of(tree))))
  }
  if (!frame$is_matrix || !is_one && !is_one_row) {
    refuse_vector(scope, "A kernel takes one column at a time.", "Name it, as in `d$x[i]`.")
  }
  after_rows <- node("{", list(setup_of(tree), vector_tree(rows, scope)))
  place <- function(x) operation("+", x[[1L]], operation("*", less_one(x[[2L]]), frame$rows))
  places <- elementwise_tree(list(after_rows, columns), place, scope)
  subscripted(vector_tree(table_vector(frame$expr, outside), scope), places, scope)
}

# `x[i] <- value`. A position outside `x` makes the function's value NA, as it cannot grow.
translate_replacement <- function(expr, scope) {
  target <- expr[[2L]]
  name <- as.character(target[[2L]])
  after(translate(expr[[3L]], scope), function(value) {
    after(translate_subscript(target[[3L]], scope$vectors[[name]]$names, scope), function(index) {
      note_call(expr, scope)
      setup <- owning(name, scope)
      store <- numbers_of(read_vector(target[[2L]], scope$vectors[[name]], scope), scope)$vector
      value <- numbers_of(value, scope)
      places <- replaced_places(store, index, scope)
      if (value$vector$changing && !has_size(value$vector, 1L)) value <- stored(value, scope)
      if (has_size(value$vector, 1L)) value <- vector_of(scalar_of(value), scope)
      node(
        "{",
        c(
          setup, list(setup_of(value), setup_of(places)),
          replacing(store, places$vector, value$vector, scope)
        )
      )
    })
  })
}

replaced_places <- function(store, index, scope) {
  is_position <- !is.null(index) && !isTRUE(index$leaves_out) &&
    !is_logical_vector(vector_of(index, scope)$vector)
  places <- if (is_position) {
    numbers_of(index, scope, masked = TRUE)
  } else {
    subscripted(vector_tree(counting(store$size), scope), index, scope)
  }
  place <- if (has_size(places$vector, 1L)) static_value(places)
  if (isTRUE(place >= bound_of(store$size)$most + 1)) {
    refuse_vector(scope, "A kernel's vector cannot grow.", "Make it with `numeric(n)` first.")
  }
  if (places$vector$changing) stored(places, scope) else places
}

replacing <- function(store, places, value, scope) {
  count <- temporary(scope, "count")
  one <- function(k) {
    with_cheap(node("position", list(places$at(k))), scope, function(position) {
      writing <- node("{", list(
        put(store, less_one(position), recycled_at(value, variable(count), NULL, scope)),
        temporary_assignment(count, plus_one_whole(variable(count)))
      ))
      skipped <- operation(
        "ifelse", operation("isTRUE", operation("!=", position, constant(0L))), constant(NA),
        constant(FALSE)
      )
      test <- operation("|", is_inside(position, store$size), skipped)
      node("if", list(test, writing))
    })
  }
  body <- if (is.null(places$keep)) one else function(k) node("if", list(places$keep(k), one(k)))
  list(temporary_assignment(count, constant(0L)), counted_loop(places$size, scope, body))
}

# The step for `==`, `!=` or `%in%` between a factor and strings, if `expr` is that.
string_comparison <- function(name, expr, scope) {
  is_comparison <- isTRUE(name %in% c("==", "!=", "%in%")) && length(expr) == 3L
  for (side in if (is_comparison) c(3L, if (name != "%in%") 2L)) {
    text <- outside_text(expr[[side]], scope)
    if (!is.null(text)) {
      return(translate_level_test(name, expr[[5L - side]], text, scope))
    }
  }
}

translate_level_test <- function(op, expr, text, scope) {
  after(translate(expr, scope), function(tree) {
    levels <- tree$vector$levels
    if (is.null(levels) || op != "%in%" && length(text) != 1L) {
      abort_translation(
        expr, "Only a captured factor can be compared with a string.", "Use numbers."
      )
    }
    tree$vector$levels <- NULL
    codes <- lapply(match(text, levels, 0L), constant)
    elementwise_tree(list(tree), scope = scope, function(x) {
      with_cheap(x[[1L]], scope, function(code) {
        tests <- lapply(codes, function(one) operation(if (op == "!=") op else "==", code, one))
        any <- Reduce(function(a, b) operation("|", a, b), tests)
        if (op == "%in%") operation("isTRUE", any) else any
      })
    })
  })
}

# with(), on a data frame.
translate_with <- function(args, expr, scope) {
  after(translate(args$data, scope), function(tree) {
    frame <- tree$vector$frame
    sets_column <- any(assigned_names(args$expr, parts = TRUE) %in% c(frame$names, scope$locals))
    if (!isFALSE(frame$is_matrix) || sets_column) {
      abort_translation(expr, "A kernel's `with()` only reads a data frame.", "Use `d$x`.")
    }
    name <- temporary(scope, "table")
    scope$locals <- c(scope$locals, name, assigned_names(args$expr))
    setting <- set_variable(name, tree, scope)
    columns <- sapply(frame$names, function(column) call("[[", as.name(name), column))
    after(translate(with_columns(args$expr, columns), scope), function(value) {
      node("{", list(setting, value))
    })
  })
}

# Unlike substitute(), it leaves alone the names of functions, and those behind `$`.
with_columns <- function(expr, columns) {
  if (is.name(expr) && nzchar(expr)) {
    return(columns[[as.character(expr)]] %||% expr)
  }
  for (i in if (is.call(expr)) seq_along(expr)[-c(1L, if (rlang::is_call(expr, "$")) 3L)]) {
    if (is.language(expr[[i]]) && !rlang::is_missing(expr[[i]])) {
      expr[[i]] <- with_columns(expr[[i]], columns)
    }
  }
  expr
}
