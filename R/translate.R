# Takes an R function apart into the tree that src/expression/tree.h describes. This file has the
# variables, the control flow and the calls of the user's own functions; translate-calls.R has the
# functions that R provides.

node <- function(op, args = list(), name = "", value = 0) list(op, name, value, unname(args))

constant <- function(value) node("constant", value = as.vector(value))

variable <- function(name) node("name", name = name)

assignment <- function(name, value) node("<-", list(value), name)

is_constant <- function(tree) tree[[1L]] == "constant"

is_number <- function(x) (is.numeric(x) || is.logical(x)) && !inherits(x, "integer64")

is_scalar <- function(x) is_number(x) && length(x) == 1L

# Translates `fn` for calls that give the arguments `supplied`. The result has
#
# tree       the body, over the variables `supplied`, the names of `captures` and, if it is
#            `random`, "^key0" and "^key1"
# captures   the scalars that it reads from outside, each an `expr` and its `env`
# premises   what else it assumed about the outside: an `expr`, its `env` and its `value`
# reads      the names of everything that it looked up outside
translate_function <- function(fn, supplied, max_iterations) {
  found <- rlang::env(
    captures = list(), premises = list(), reads = character(), random = FALSE, size = 0L,
    max_iterations = max_iterations
  )
  tree <- translate_body(fn, supplied, list(found = found, stack = list()))
  if (found$random) {
    keys <- list(variable("^key0"), variable("^key1"))
    tree <- node("{", list(assignment("^stream", node("stream", keys)), tree))
  }
  c(list(tree = tree), mget(c("captures", "premises", "reads", "random"), found))
}

max_iterations <- function() {
  check_count(getOption("strictgpu.max_iterations", 1e6), "strictgpu.max_iterations",
    min = 1, max = 2e9
  )
}

abort_translation <- function(expr, problem, advice) {
  shown <- deparse(expr, width.cutoff = 70L, nlines = 4L)
  lines <- c(problem, x = paste(shown, collapse = "\n  "), i = advice)
  abort_gpu("unsupported", lines, expression = expr)
}

# `enclosing` is the scope that defined `fn`, if a kernel's own code did.
translate_body <- function(fn, supplied, caller, enclosing = NULL) {
  formals <- as.list(formals(fn))
  if ("..." %in% names(formals)) {
    abort_translation(
      call("function", formals(fn), quote(...)), "A kernel's functions cannot take `...`.",
      "Name each argument."
    )
  }
  scope <- rlang::env(
    found = caller$found, stack = c(caller$stack, fn), env = environment(fn),
    enclosing = enclosing, functions = list(), loops = 0L, starts = list(),
    locals = union(names(formals), assigned_names(body(fn))), set = supplied,
    defaults = formals[setdiff(names(formals), supplied)]
  )
  steps <- if (rlang::is_call(body(fn), "{")) as.list(body(fn))[-1L] else list(body(fn))
  if (length(steps) == 0L) translate(NULL, scope)
  trees <- lapply(seq_along(steps), function(i) {
    last <- i == length(steps)
    defaults <- force_defaults(steps[[i]], scope)
    node("{", c(defaults, list(translate(steps[[i]], scope, wanted = last, tail = last))))
  })
  node("{", c(scope$starts, trees))
}

assigned_names <- function(expr) {
  if (!is.call(expr) || rlang::is_call(expr, "function")) {
    return(character())
  }
  own <- if (rlang::is_call(expr, c("<-", "=", "for")) && is.name(expr[[2L]])) expr[[2L]]
  unique(c(as.character(own), unlist(lapply(as.list(expr), assigned_names))))
}

# R evaluates a default when it is first needed, so it sees the variables as they are then. Here
# that is before the statement `expr`.
force_defaults <- function(expr, scope) {
  trees <- list()
  for (name in intersect(all.names(expr), names(scope$defaults))) {
    if (!name %in% names(scope$defaults) || rlang::is_missing(scope$defaults[[name]])) next
    default <- scope$defaults[[name]]
    scope$defaults[name] <- list(rlang::missing_arg())
    trees <- c(trees, force_defaults(default, scope))
    trees <- c(trees, list(translate_assignment(call("<-", as.name(name), default), scope, FALSE)))
    scope$defaults[[name]] <- NULL
  }
  trees
}

# `wanted`: the value is used. `tail`: it is the function's value.
translate <- function(expr, scope, wanted = TRUE, tail = FALSE) {
  found <- scope$found
  found$size <- found$size + 1L
  if (found$size > 20000L) {
    abort_translation(expr, "This function is too long for one kernel.", "Split it in two.")
  }
  if (is.name(expr)) {
    return(translate_name(expr, scope))
  }
  if (is_scalar(expr)) {
    return(constant(expr))
  }
  if (!is.call(expr)) {
    abort_translation(
      expr, sprintf("A kernel cannot hold %s.", describe(expr)),
      "Every value must be one number or logical. Use NA for no value."
    )
  }
  switch(if (is.name(expr[[1L]])) as.character(expr[[1L]]) else "",
    "(" = translate(expr[[2L]], scope, wanted, tail),
    "{" = translate_block(expr, scope, wanted, tail),
    "<-" = ,
    "=" = translate_assignment(expr, scope, wanted),
    "if" = translate_if(expr, scope, wanted, tail),
    "&&" = ,
    "||" = translate_short_circuit(expr, scope),
    "for" = ,
    "while" = ,
    "repeat" = translate_loop(expr, scope, wanted),
    "break" = ,
    "next" = translate_jump(expr, scope),
    "return" = translate_return(expr, scope, tail),
    "[" = ,
    "[[" = ,
    "$" = ,
    "::" = translate_part(expr, scope),
    translate_call(expr, scope)
  )
}

translate_all <- function(exprs, scope) lapply(exprs, translate, scope)

# The name under which a local variable is known in `scope`, or NULL if it is not local. A
# function defined in the kernel sees its maker's variables under names that calls pass on.
local_name <- function(name, scope) {
  owner <- scope
  while (!is.null(owner) && !name %in% owner$locals) owner <- owner$enclosing
  if (is.null(owner)) NULL else if (identical(owner, scope)) name else passed_name(name, owner)
}

passed_name <- function(name, owner) sprintf("^%s#%d", name, length(owner$stack))

translate_name <- function(expr, scope) {
  name <- as.character(expr)
  if (!nzchar(name)) {
    abort_translation(str2lang("f(, )"), "An argument is empty.", "Give it a value.")
  }
  known <- local_name(name, scope)
  if (is.null(known)) {
    return(capture(expr, scope))
  }
  if (known == name && !name %in% scope$set) {
    if (name %in% names(scope$defaults)) abort_missing(name)
    # Until a variable is set, R reads the one outside.
    maker <- scope$enclosing
    while (!is.null(maker) && !name %in% c(maker$set, maker$assigned)) maker <- maker$enclosing
    if (!is.null(maker)) {
      scope$starts[[name]] <- assignment(name, variable(passed_name(name, maker)))
    } else if (is_scalar(get0(name, scope$env))) {
      scope$starts[[name]] <- assignment(name, capture(expr, scope))
    } else if (!name %in% scope$assigned && scope$loops == 0L) {
      abort_translation(expr, "This variable is used before it has a number.", "Set it first.")
    }
  }
  variable(known)
}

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
      "Make it an argument of the function."
    )
  }
  as.vector(value)
}

# A scalar from outside is an argument of the kernel, unless it is one of R's own constants.
capture <- function(expr, scope) {
  value <- captured_scalar(expr, scope$env)
  scope$found$reads <- union(scope$found$reads, all.names(expr))
  root <- c(all.vars(expr), "::")[[1L]]
  is_base <- exists(root, baseenv(), inherits = FALSE) &&
    identical(get0(root, scope$env), get(root, baseenv()))
  if (is_base || rlang::is_call(expr, "::")) {
    return(constant(value))
  }
  found <- scope$found
  entry <- list(expr = expr, env = scope$env)
  at <- Position(function(known) identical(known, entry), found$captures)
  if (is.na(at)) {
    at <- length(found$captures) + 1L
    taken <- c("^key0", "^key1", "^stream", names(found$captures))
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
  elements <- if (length(expr) == 3L && !rlang::is_call(expr, "$")) short_vector(expr[[2L]], scope)
  if (is.null(elements)) {
    abort_translation(
      expr, "A kernel sees one element of each argument, so it cannot index them.",
      "Index the vector outside the kernel, and pass the part as an argument."
    )
  }
  index <- temporary(scope)
  node("{", list(
    assignment(index, node("as.integer", list(translate(expr[[3L]], scope)))),
    pick(variable(index), elements, first = 1L)
  ))
}

# The trees of the elements of c(...) or of a captured vector. NULL for anything else.
short_vector <- function(expr, scope) {
  if (rlang::is_call(expr, "c")) {
    return(translate_all(as.list(expr)[-1L], scope))
  }
  if (!is_outside(expr, scope)) {
    return(NULL)
  }
  size <- assume(call("length", expr), scope)
  if (size > 64L) {
    abort_translation(
      expr, "A kernel can index or loop over a captured vector of up to 64 numbers.",
      "Make it an argument, or use `gpu_loglik()` for many sets of parameters."
    )
  }
  lapply(seq_len(size), function(i) capture(call("[[", expr, i), scope))
}

pick <- function(index, elements, first) {
  tree <- constant(NA)
  for (i in rev(seq_along(elements))) {
    test <- node("==", list(index, constant(i - 1L + first)))
    tree <- node("ifelse", list(test, elements[[i]], tree))
  }
  tree
}

temporary <- function(scope, stem = "index") {
  scope$found$size <- scope$found$size + 1L
  sprintf("%s#%d", stem, scope$found$size)
}

translate_block <- function(expr, scope, wanted, tail) {
  steps <- as.list(expr)[-1L]
  if (wanted && length(steps) == 0L) translate(NULL, scope)
  node("{", lapply(seq_along(steps), function(i) {
    last <- i == length(steps)
    translate(steps[[i]], scope, wanted && last, tail && last)
  }))
}

translate_assignment <- function(expr, scope, wanted) {
  if (!is.name(expr[[2L]])) {
    abort_translation(
      expr, "A kernel can assign only to a whole variable.",
      "Write `x[test] <- value` as `x <- ifelse(test, value, x)`."
    )
  }
  name <- as.character(expr[[2L]])
  if (rlang::is_call(expr[[3L]], "function") && !wanted && is.null(scope$functions[[name]])) {
    # A later turn would call this in place of the function that the name has meant so far.
    if (scope$loops > 0L && name %in% scope$called) abort_uncertain_function(expr)
    scope$functions[[name]] <- eval(expr[[3L]], scope$env)
    return(node("{"))
  }
  set_variable(name, translate(expr[[3L]], scope), scope)
}

set_variable <- function(name, value, scope) {
  force(value)
  scope$set <- union(scope$set, name)
  scope$assigned <- union(scope$assigned, name)
  assignment(name, value)
}

abort_uncertain_function <- function(expr) {
  abort_translation(
    expr, "Which function this name means would depend on the path taken.",
    "Define it before the branch or loop."
  )
}

# Translates code that may not run, so what it sets is not known to be set afterwards, and a
# function that it defines is NA.
perhaps <- function(scope, tree) {
  before <- scope$set
  defined <- names(scope$functions)
  force(tree)
  scope$functions[setdiff(names(scope$functions), defined)] <- NA
  result <- list(tree = tree, set = scope$set)
  scope$set <- before
  result
}

translate_if <- function(expr, scope, wanted, tail) {
  test <- translate(expr[[2L]], scope)
  if (wanted && length(expr) == 3L) {
    abort_translation(expr, "This `if` has no value when its test is FALSE.", "Add an `else`.")
  }
  arms <- lapply(as.list(expr)[-(1:2)], function(arm) {
    perhaps(scope, translate(arm, scope, wanted, tail))
  })
  if (length(arms) == 2L) scope$set <- intersect(arms[[1L]]$set, arms[[2L]]$set)
  node("if", c(list(test), lapply(arms, `[[`, "tree")))
}

translate_short_circuit <- function(expr, scope) {
  left <- translate(expr[[2L]], scope)
  node(as.character(expr[[1L]]), list(left, perhaps(scope, translate(expr[[3L]], scope))$tree))
}

translate_jump <- function(expr, scope) {
  if (scope$loops == 0L) abort_translation(expr, "There is no loop here.", "Use `return()`.")
  node(as.character(expr[[1L]]))
}

translate_return <- function(expr, scope, tail) {
  if (length(expr) != 2L) {
    abort_translation(expr, "A kernel must return one value.", "Use `return(NA)` for no value.")
  }
  value <- translate(expr[[2L]], scope, tail = tail)
  if (tail) value else node("return", list(value))
}

# The arguments of a call, by their full names.
match_arguments <- function(fn, expr) {
  tryCatch(as.list(match.call(fn, expr, envir = emptyenv()))[-1L], error = function(e) {
    abort_gpu("argument", c(conditionMessage(e), x = deparse(expr, nlines = 1L)))
  })
}

# Calls a function of the user's, in place.
translate_inlined <- function(fn, expr, scope, enclosing = NULL) {
  if (any(vapply(scope$stack, identical, NA, fn))) {
    abort_translation(expr, "A kernel's functions cannot call themselves.", "Use a loop.")
  }
  args <- translate_all(match_arguments(fn, expr), scope)
  body <- translate_body(fn, as.character(names(args)), scope, enclosing)
  if (identical(enclosing, scope)) {
    args[passed_name(scope$locals, scope)] <- lapply(scope$locals, variable)
  }
  node("call", c(list(body), Map(assignment, as.character(names(args)), args)))
}
