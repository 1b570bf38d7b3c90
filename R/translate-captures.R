# What a kernel reads from outside its function: scalars, and vectors to index.

read_outside <- function(expr, env) {
  withCallingHandlers(eval(expr, env), error = function(e) {
    abort_translation(
      expr, paste("This has no value:", conditionMessage(e)),
      "Define it before the kernel, or make it an argument."
    )
  })
}

assume <- function(expr, scope) {
  value <- read_outside(expr, scope$env)
  scope$found$reads <- union(scope$found$reads, all.names(expr))
  premise <- list(expr = expr, env = scope$env, value = value)
  scope$found$premises <- unique(c(scope$found$premises, list(premise)))
  value
}

captured_scalar <- function(expr, env) {
  value <- read_outside(expr, env)
  if (is.object(value) && length(value) == 1L) value <- values_of(value)
  if (!is_scalar(value)) {
    abort_translation(
      expr, sprintf("A kernel can capture one number or logical, not %s.", describe(value)),
      "Make the kernel again if it has become a vector, or make it an argument of the function."
    )
  }
  as.vector(value)
}

# As any captured value does, it takes the precision and the device of the kernel, if it has them.
captured_table <- function(expr, env, precision, device) {
  value <- read_outside(expr, env)
  if (is_resident(value)) {
    return(gpu_vector(value, precision %||% cpp_vector_info(value)$precision, device))
  }
  if (!is_number(value)) {
    abort_translation(
      expr, sprintf("A kernel can index numbers or logicals, not %s.", describe(value)),
      "Convert it with `as.numeric()`."
    )
  }
  value
}

# A scalar from outside is an argument of the kernel, unless it is one of R's own constants.
capture <- function(expr, scope) {
  value <- read_outside(expr, scope$env)
  is_whole <- is.data.frame(value) || is.factor(value) ||
    (is_number(value) || is.character(value) || is_resident(value)) && length(value) != 1L
  if (is_whole) {
    return(captured_vector(expr, value, scope))
  }
  if (scope$found$is_whole) assume(call("length", expr), scope)
  value <- captured_scalar(expr, scope$env)
  scope$found$reads <- union(scope$found$reads, all.names(expr))
  root <- c(all.vars(expr), "::")[[1L]]
  is_base <- exists(root, baseenv(), inherits = FALSE) &&
    identical(get0(root, scope$env), get(root, baseenv()))
  if (is_base && is_outside(expr, scope) || rlang::is_call(expr, "::")) {
    return(constant(value))
  }
  about <- list(captured = list(expr = expr, scope = scope), logical = is.logical(value))
  c(captured_variable(expr, scope, is_table = FALSE), about)
}

captured_variable <- function(expr, scope, is_table) {
  found <- scope$found
  entry <- list(expr = expr, env = scope$env, is_table = is_table)
  at <- Position(function(known) identical(known, entry), found$captures)
  if (is.na(at)) {
    at <- length(found$captures) + 1L
    taken <- c(stream_keys, "^stream", names(found$captures))
    name <- make.unique(c(taken, paste0("^", deparse(expr)[[1L]])))[[at + 3L]]
    found$captures[[name]] <- entry
  }
  variable(names(found$captures)[[at]])
}

# Whether `expr` names something outside the kernel, or a fixed part of it, such as theta[1].
is_outside <- function(expr, scope) {
  if (is.name(expr)) {
    return(is.null(local_name(as.character(expr), scope)))
  }
  if (rlang::is_call(expr, "$")) {
    return(is_outside(expr[[2L]], scope))
  }
  if (rlang::is_call(expr, c("[", "[["))) {
    fixed <- function(part) is.atomic(part) || is_outside(part, scope)
    return(!is.atomic(expr[[2L]]) && all(vapply(as.list(expr)[-1L], fixed, NA)))
  }
  rlang::is_call(expr, "::")
}

translate_part <- function(expr, scope) {
  if (is_outside(expr, scope)) {
    return(capture(expr, scope))
  }
  is_index <- length(expr) == 3L && !rlang::is_call(expr, "$") && !rlang::is_missing(expr[[3L]])
  if (is_index && is_outside(expr[[2L]], scope) && !scope$found$is_whole &&
    is_plain_outside(expr, scope)) {
    return(after(translate(expr[[3L]], scope), function(index) captured_part(expr, index, scope)))
  }
  after(translate(expr[[2L]], scope), function(tree) {
    if (!is_vector(tree) && !scope$found$is_whole && !scope$is_ours) {
      abort_translation(
        expr, "A kernel sees one element of each argument, so it cannot index them.",
        "Define the vector outside the kernel, or pass the part as an argument."
      )
    }
    translate_vector_part(expr, vector_of(tree, scope), scope)
  })
}

# Whether `expr` takes from captured numbers by a subscript that may be one position.
is_plain_outside <- function(expr, scope) {
  value <- read_outside(expr[[2L]], scope$env)
  !is.factor(value) && !is.character(value) && !is.data.frame(value) &&
    !rlang::is_call(expr[[3L]], "-", n = 1L)
}

captured_part <- function(expr, index, scope) {
  if (is_vector(index)) {
    note_call(expr, scope)
    return(subscripted(vector_tree(table_vector(expr[[2L]], scope), scope), index, scope))
  }
  vector <- indexed_vector(expr[[2L]], scope)
  name <- temporary(scope)
  node("{", c(vector$setup, list(
    temporary_assignment(name, node("position", list(index))), vector$at(variable(name))
  )))
}

# For a captured vector: its `size`, the `setup` that must come first, and `at`, which gives the
# tree of the element at a position.
#
# A few numbers are passed one by one. More are a table, which is uploaded at each call.
indexed_vector <- function(expr, scope) {
  few <- function(elements) {
    held <- hold(elements, scope)
    at <- function(position) pick(position, held$values)
    list(size = length(elements), setup = held$setup, at = at)
  }
  size <- assume(call("length", expr), scope)
  if (size <= 64L) {
    return(few(lapply(seq_len(size), function(i) capture(call("[[", expr, i), scope))))
  }
  table <- captured_variable(expr, scope, is_table = TRUE)
  list(size = size, at = function(position) node("load", list(table, position)))
}

pick <- function(position, elements) {
  tree <- constant(NA)
  for (i in rev(seq_along(elements))) {
    tree <- node("ifelse", list(node("==", list(position, constant(i))), elements[[i]], tree))
  }
  tree
}
