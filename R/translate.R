# Takes an R function apart into a tree. This file has the variables, the control flow and the calls
# of the user's own functions; translate-calls.R has the functions that R provides. What translates
# a part returns its tree or a step; see translate-steps.R.

largest_function <- 40000L # in names, numbers and calls

is_number <- function(x) (is.numeric(x) || is.logical(x)) && !inherits(x, "integer64")

is_scalar <- function(x) is_number(x) && length(x) == 1L

# Translates `fn` for calls that give the arguments `supplied`. The result has
#
# tree       the body, over the variables `supplied`, the names of `captures` and, if it is
#            `random`, the `stream_keys`
# captures   what it reads from outside: each an `expr`, its `env`, and whether it `is_table`
# premises   what else it assumed about the outside: an `expr`, its `env` and its `value`
# reads      the names of everything that it looked up outside
#
# With `sites`, see with_sites(), the tree is for a shadowed kernel.
translate_function <- function(fn, supplied, max_iterations, sites = NULL) {
  found <- rlang::env(
    captures = list(), premises = list(), reads = character(), random = FALSE, size = 0L,
    max_iterations = max_iterations, sites = sites
  )
  tree <- run_steps(translate_body(fn, supplied, list(found = found, stack = list())))
  if (found$random) tree <- node("{", list(assignment("^stream", stream_node()), tree))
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
  if (is_derivative(fn)) {
    return(translate_derivative(fn, supplied, caller))
  }
  stack <- c(caller$stack, fn)
  if (!is.null(caller$found$sites)) fn <- with_sites(fn, caller$found$sites)
  formals <- as.list(formals(fn))
  if ("..." %in% names(formals)) {
    abort_translation(
      call("function", formals(fn), quote(...)), "A kernel's functions cannot take `...`.",
      "Name each argument."
    )
  }
  if (length(all.names(body(fn), max.names = largest_function + 1L)) > largest_function) {
    abort_too_long(body(fn))
  }
  scope <- rlang::env(
    found = caller$found, stack = stack, env = environment(fn),
    enclosing = enclosing, functions = list(), loops = 0L, starts = list(),
    locals = union(names(formals), assigned_names(body(fn))), set = supplied,
    defaults = formals[setdiff(names(formals), supplied)]
  )
  block <- if (rlang::is_call(body(fn), "{")) body(fn) else call("{", body(fn))
  after(translate_block(block, scope, TRUE, TRUE, is_body = TRUE), function(tree) {
    placed(node("{", c(scope$starts, list(tree))), attr(fn, "srcref"))
  })
}

abort_too_long <- function(expr) {
  abort_translation(expr, advice = "Split it in two.", sprintf(
    "This function is too long for one kernel: the limit is %d names, numbers and calls.",
    largest_function
  ))
}

assigned_names <- function(expr) {
  found <- character()
  level <- list(expr)
  while (length(level) > 0L) {
    calls <- Filter(function(x) is.call(x) && !rlang::is_call(x, "function"), level)
    sets <- Filter(function(x) rlang::is_call(x, c("<-", "=", "for")) && is.name(x[[2L]]), calls)
    found <- union(found, vapply(sets, function(x) as.character(x[[2L]]), ""))
    level <- unlist(lapply(calls, as.list), recursive = FALSE)
  }
  found
}

# R evaluates a default when it is first needed, so it sees the variables as they are then. Here
# that is before the statement `expr`.
force_defaults <- function(expr, scope) {
  each(intersect(all.names(expr), names(scope$defaults)), function(name) {
    if (!name %in% names(scope$defaults) || rlang::is_missing(scope$defaults[[name]])) {
      return(node("{"))
    }
    default <- scope$defaults[[name]]
    scope$defaults[name] <- list(rlang::missing_arg())
    after(force_defaults(default, scope), function(needed) {
      after(translate_assignment(call("<-", as.name(name), default), scope, FALSE), function(tree) {
        scope$defaults[[name]] <- NULL
        node("{", c(needed, list(tree)))
      })
    })
  })
}

# `wanted`: the value is used. `tail`: it is the function's value.
translate <- function(expr, scope, wanted = TRUE, tail = FALSE) {
  # A promise that is left waiting would grow a chain, which takes the stack to work out.
  list(wanted, tail)
  found <- scope$found
  found$size <- found$size + 1L
  if (found$size > largest_function) abort_too_long(expr)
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
    "(" = after(translate(expr[[2L]], scope, wanted, tail), identity),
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
    "#seed" = translate_seed(expr, scope),
    "#outputs" = after(translate_all(as.list(expr)[-1L], scope), function(x) node("outputs", x)),
    "[" = ,
    "[[" = ,
    "$" = ,
    "::" = translate_part(expr, scope),
    at_site(expr, translate_call(expr, scope))
  )
}

translate_all <- function(exprs, scope) each(exprs, function(expr) translate(expr, scope))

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

temporary <- function(scope, stem = "index") {
  scope$found$size <- scope$found$size + 1L
  sprintf("%s#%d", stem, scope$found$size)
}

translate_block <- function(expr, scope, wanted, tail, is_body = FALSE) {
  statements <- as.list(expr)[-1L]
  if (wanted && length(statements) == 0L) translate(NULL, scope)
  trees <- each(seq_along(statements), function(i) {
    last <- i == length(statements)
    after(if (is_body) force_defaults(statements[[i]], scope), function(defaults) {
      after(translate(statements[[i]], scope, wanted && last, tail && last), function(tree) {
        if (length(defaults) > 0L) tree <- node("{", c(defaults, list(tree)))
        placed(tree, attr(expr, "srcref")[[i + 1L]])
      })
    })
  })
  after(trees, function(trees) node("{", trees))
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
  after(translate(expr[[3L]], scope), function(value) set_variable(name, value, scope))
}

set_variable <- function(name, value, scope) {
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
perhaps <- function(scope, step) {
  before <- scope$set
  defined <- names(scope$functions)
  after(step, function(tree) {
    scope$functions[setdiff(names(scope$functions), defined)] <- NA
    result <- list(tree = tree, set = scope$set)
    scope$set <- before
    result
  })
}

translate_if <- function(expr, scope, wanted, tail) {
  translate_arm <- function(arm) perhaps(scope, translate(arm, scope, wanted, tail))
  after(translate(expr[[2L]], scope), function(test) {
    if (wanted && length(expr) == 3L) {
      abort_translation(expr, "This `if` has no value when its test is FALSE.", "Add an `else`.")
    }
    after(each(as.list(expr)[-(1:2)], translate_arm), function(arms) {
      if (length(arms) == 2L) scope$set <- intersect(arms[[1L]]$set, arms[[2L]]$set)
      node("if", c(list(test), lapply(arms, `[[`, "tree")))
    })
  })
}

translate_short_circuit <- function(expr, scope) {
  after(translate(expr[[2L]], scope), function(left) {
    after(perhaps(scope, translate(expr[[3L]], scope)), function(right) {
      node(as.character(expr[[1L]]), list(left, right$tree))
    })
  })
}

translate_jump <- function(expr, scope) {
  if (scope$loops == 0L) abort_translation(expr, "There is no loop here.", "Use `return()`.")
  node(as.character(expr[[1L]]))
}

translate_return <- function(expr, scope, tail) {
  if (length(expr) != 2L) {
    abort_translation(expr, "A kernel must return one value.", "Use `return(NA)` for no value.")
  }
  after(translate(expr[[2L]], scope, tail = tail), function(value) {
    if (tail) value else node("return", list(value))
  })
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
  after(translate_all(match_arguments(fn, expr), scope), function(args) {
    after(translate_body(fn, as.character(names(args)), scope, enclosing), function(body) {
      if (identical(enclosing, scope)) {
        args[passed_name(scope$locals, scope)] <- lapply(scope$locals, variable)
      }
      node("call", c(list(body), Map(assignment, as.character(names(args)), args)))
    })
  })
}
