# The functions of R that a kernel may call.

# A row of the table of operations, on trees. Constants are worked out here, in double precision, so
# that sqrt(2 * pi) is one literal, rounded once.
operation <- function(op, ...) {
  args <- list(...)
  if (all(vapply(args, is_constant, NA))) {
    values <- lapply(args, `[[`, "value")
    value <- tryCatch(do.call(r_function(op), values), warning = function(w) NULL)
    if (!is.null(value)) {
      return(constant(value))
    }
  }
  node(op, args)
}

# The function of base R, or of this package, that has this name; or NULL.
r_function <- function(name) {
  exported <- exists(name, getNamespaceInfo("strictgpu", "exports"), inherits = FALSE)
  get0(name, if (exported) the_namespace() else baseenv(), mode = "function", inherits = FALSE)
}

extreme <- function(op) {
  function(..., na.rm = constant(FALSE)) {
    trees <- list(...)
    Reduce(function(a, b) node(op, list(a, b, na.rm)), trees[-1L], trees[[1L]])
  }
}

plus_one <- function(x) operation("+", x, constant(1))

# Working out both alternatives is quickest, but only if the one that R would skip does no harm.
translate_ifelse <- function(test, yes, no) {
  if (!any(yes$acts, yes$loops, no$acts, no$loops)) {
    return(operation("ifelse", test, yes, no))
  }
  chosen <- variable("ifelse#")
  node("{", list(
    temporary_assignment("ifelse#", test),
    node("if", list(node("is.na", list(chosen)), constant(NA), node("if", list(chosen, yes, no))))
  ))
}

# For each function that a kernel may call, what makes its tree of its arguments' trees, which it
# takes under R's own names. Most follow from their rows in src/ir/operations.cpp.
base_functions <- function() {
  if (is.null(the$base_functions)) {
    builders <- list()
    for (row in cpp_functions()) builders[[row$name]] <- plain_builder(row$name, row$arity)
    builders[names(special_functions)] <- special_functions
    the$base_functions <- builders[!vapply(lapply(names(builders), r_function), is.null, NA)]
  }
  the$base_functions
}

plain_builder <- function(op, arity) {
  force(op)
  if (arity == 1L) function(x) operation(op, x) else function(e1, e2) operation(op, e1, e2)
}

# R's own are not used for constants, since they give 0 for an `x` above 1e5.
bessel <- function(op) {
  function(x, nu, expon.scaled = constant(FALSE)) {
    node(op, list(x, nu, operation("as.logical", expon.scaled)))
  }
}

special_functions <- c(
  sapply(c("+", "-"), function(op) {
    function(e1, e2 = NULL) if (is.null(e2)) operation(op, e1) else operation(op, e1, e2)
  }),
  list(
    "^" = function(e1, e2) {
      squares <- is_constant(e2) && isTRUE(e2$value == 2) && !is_constant(e1)
      if (squares) node("square", list(e1)) else operation("^", e1, e2)
    },
    log = function(x, base = NULL) {
      if (is.null(base)) operation("log", x) else operation("log", x, base)
    },
    round = function(x, digits = NULL) {
      if (is.null(digits)) operation("round", x) else operation("round", x, digits)
    },
    signif = function(x, digits = constant(6)) operation("signif", x, digits),
    atan2 = function(y, x) operation("atan2", y, x),
    xor = function(x, y) operation("xor", x, y),
    ifelse = translate_ifelse,
    pmin = extreme("pmin"),
    pmax = extreme("pmax"),
    factorial = function(x) operation("gamma", plus_one(x)),
    lfactorial = function(x) operation("lgamma", plus_one(x)),
    beta = function(a, b) operation("beta", a, b),
    lbeta = function(a, b) operation("lbeta", a, b),
    choose = function(n, k) operation("choose", n, k),
    lchoose = function(n, k) operation("lchoose", n, k),
    besselI = bessel("besselI"),
    besselK = bessel("besselK"),
    log1pexp = function(x) node("log1pexp", list(x)),
    log1mexp = function(x) node("log1mexp", list(x)),
    logspace_add = function(x, y) node("logspace_add", list(x, y)),
    identity = function(x) x,
    invisible = function(x) x
  )
)

translation_advice <- local({
  advice <- function(text, ...) structure(rep(text, ...length()), names = c(...))
  c(
    advice("Use `pmin()`, or take `min()` of the kernel's result.", "min"),
    advice("Use `pmax()`, or take `max()` of the kernel's result.", "max"),
    advice(
      "A kernel sees one element at a time. Apply this to a `gpu_vector()`, outside the kernel.",
      "sum", "mean", "prod", "range", "var", "sd", "length", "cumsum", "cumprod", "cummin",
      "cummax", "rev", "sort", "order", "which", "diff", "median", "quantile"
    ),
    advice("Use `|` or `&`, or apply this to the kernel's result.", "any", "all", "%in%"),
    advice("Join numbers with `c()`, or use several variables.", "list", "vector", "data.frame"),
    advice("Keep each column in a vector of its own.", "matrix", "cbind", "rbind", "%*%", "apply"),
    advice(
      "Make `out <- numeric(n)`, and fill it in a `for` loop.",
      "sapply", "vapply", "lapply", "mapply", "Reduce", "replicate"
    ),
    advice(
      paste(
        "Work the test out: `t <- mean(x) / (sd(x) / sqrt(length(x)))`, and then",
        "`2 * pt(-abs(t), length(x) - 1)`."
      ),
      "t.test"
    ),
    advice("Work the statistic out, as with `cor()` or `rank()`.", "cor.test", "wilcox.test"),
    advice("For one predictor, the slope is `cov(x, y) / var(x)`.", "lm", "coef", "lm.fit"),
    advice("Take each group apart, as in `mean(x[g == \"a\"])`.", "tapply", "table", "aggregate"),
    advice("Take one column at a time, as in `d$x[i]`.", "subset", "colMeans", "rowMeans"),
    advice("Return NA or NaN, and test the result.", "stop", "warning", "stopifnot", "tryCatch"),
    advice("Return the value, and print the result.", "print", "cat", "message"),
    advice("Use `if` and `else`.", "switch"),
    advice("Use `<-`: a kernel cannot change anything outside itself.", "<<-", "assign"),
    advice("Give the argument a default.", "missing"),
    advice("Assign it to a name of its own, once, and call that.", "function")
  )
})

translate_call <- function(expr, scope) {
  head <- expr[[1L]]
  name <- rlang::call_name(expr)
  owner <- if (is.name(head)) scope
  while (!is.null(owner) && is.null(owner$functions[[name]])) owner <- owner$enclosing
  scope$called <- union(scope$called, name)
  if (!is.null(owner)) {
    if (!is.function(owner$functions[[name]])) abort_uncertain_function(expr)
    return(translate_inlined(owner$functions[[name]], expr, scope, owner))
  }
  if (scope$is_ours && is.name(head) && name %in% c("each_of", names(vector_intrinsics))) {
    return(translate_intrinsic(name, expr, scope))
  }
  translate_found(called_function(expr, scope), name, expr, scope)
}

translate_intrinsic <- function(name, expr, scope) {
  if (name == "each_of") {
    return(translate_each_of(expr, scope))
  }
  after(translate_all(as.list(expr)[-1L], scope), function(trees) {
    do.call(vector_intrinsics[[name]], c(list(scope), trees))
  })
}

translate_found <- function(fn, name, expr, scope) {
  if (inherits(fn, "gpu_kernel")) fn <- kernel_function(fn)
  if (inherits(fn, "library_operation")) {
    return(after(translate_all(as.list(expr)[-1L], scope), function(args) node(name, args)))
  }
  if (identical(fn, gpu_log_interval)) {
    return(translate_interval(expr, scope))
  }
  if (scope$is_ours && is_our_helper(fn, name)) {
    return(translate_inlined(fn, expr, scope))
  }
  if (identical(fn, with) && length(expr) == 3L) {
    return(translate_with(match_arguments(with, expr), expr, scope))
  }
  comparison <- if (is_foreign(fn)) string_comparison(name, expr, scope)
  if (!is.null(comparison)) {
    return(comparison)
  }
  translate_known(fn, name, expr, scope)
}

translate_known <- function(fn, name, expr, scope) {
  known <- known_function(fn, name)
  if (!is.null(known$whole)) {
    is_captured <- !scope$is_ours && is_settled(expr, scope)
    return(
      if (is_captured) {
        capture(expr, scope)
      } else {
        translate_vector_call(name, known$whole, expr, scope)
      }
    )
  }
  if (!is.null(known$distribution)) {
    return(translate_distribution(known$distribution, expr, scope))
  }
  if (!is.null(known$base)) {
    return(translate_base(known$base, expr, scope))
  }
  if (is_foreign(fn)) abort_foreign(expr, name)
  translate_inlined(fn, expr, scope)
}

is_our_helper <- function(fn, name) {
  identical(environment(fn), the_namespace()) && !identical(fn, r_function(name %||% "-"))
}

abort_foreign <- function(expr, name) {
  advice <- translation_advice[c(name, "")[[1L]]]
  if (is.na(advice)) advice <- "Use what `?r_kernels` lists, or functions written with that."
  abort_translation(expr, "A kernel cannot make this call.", unname(advice))
}

# Whether R can work the call `expr` out once for all elements: it draws nothing, and reads only
# from outside, and there from a vector.
is_settled <- function(expr, scope) {
  variables <- all.vars(expr)
  if (!all(vapply(variables, function(name) is_outside(as.name(name), scope), NA))) {
    return(FALSE)
  }
  pure <- c(names(base_functions()), names(vector_readers()), "c", "(", "[", "[[", "$")
  called <- setdiff(all.names(expr), variables)
  is_own <- function(name) {
    is_foreign(get0(name, scope$env, mode = "function")) && is.null(scope$functions[[name]])
  }
  all(called %in% pure) && all(vapply(called, is_own, NA)) &&
    any(vapply(variables, function(name) NROW(get0(name, scope$env)) > 1L, NA))
}

# Whether `fn` is R's or ours, and so not written for a kernel.
is_foreign <- function(fn) {
  if (typeof(fn) != "closure") {
    return(TRUE)
  }
  home <- environment(fn)
  isNamespace(home) && getNamespaceName(home) %in% c("base", "stats", "utils", "strictgpu")
}

called_function <- function(expr, scope) {
  head <- expr[[1L]]
  if (is.name(head)) {
    name <- as.character(head)
    if (!scope$is_ours) scope$found$reads <- union(scope$found$reads, name)
    fn <- get0(name, scope$env, mode = "function")
    if (is.null(fn)) {
      abort_translation(expr, "There is no such function.", "Define it before the kernel.")
    }
    is_rs_own <- is_foreign(fn) && !is.null(base_functions()[[name]]) &&
      identical(fn, r_function(name))
    if (!scope$is_ours && (!is_rs_own || scope$found$is_whole)) {
      assume(call("get0", name, mode = "function"), scope)
    }
    return(fn)
  }
  if (is_outside(head, scope)) assume(head, scope)
}

# Functions are known by what they are, so a user's own `gamma` or `dt` is not mistaken for R's.
known_function <- function(fn, name) {
  if (!is_foreign(fn) || is.null(fn)) {
    return(NULL)
  }
  whole <- if (!is.null(name)) c(vector_makers(), vector_readers())[[name]]
  own <- if (!is.null(whole)) stats_function(name) %||% get0(name, asNamespace("utils"))
  if (identical(fn, own)) {
    return(list(whole = whole))
  }
  builders <- base_functions()
  for (candidate in c(intersect(name, names(builders)), names(builders))) {
    if (is_base_function(fn, candidate)) {
      return(list(base = builders[[candidate]]))
    }
  }
  for (distribution in distributions) {
    ours <- get0(paste0("gpu_", distribution$name), the_namespace(), inherits = FALSE)
    if (identical(fn, stats_function(distribution$name)) || identical(fn, ours)) {
      return(list(distribution = distribution))
    }
  }
  NULL
}

is_base_function <- function(fn, name) {
  identical(fn, r_function(name)) ||
    name %in% likelihood_functions && identical(fn, r_function(paste0("gpu_", name)))
}

matched_and_complete <- function(build, expr) {
  args <- match_arguments(build, expr)
  formals <- formals(build)
  required <- setdiff(names(formals)[vapply(formals, rlang::is_missing, NA)], "...")
  absent <- setdiff(required, names(args))
  if (length(absent) > 0L || "na.rm" %in% names(formals) && all(rlang::names2(args) == "na.rm")) {
    abort_gpu("argument", c(
      sprintf("%s is missing.", if (length(absent)) backticked(absent[[1L]]) else "An argument"),
      x = deparse(expr, nlines = 1L)
    ))
  }
  args
}

translate_base <- function(build, expr, scope) {
  after(translate_all(matched_and_complete(build, expr), scope), function(trees) {
    if (!any(vapply(trees, is_vector, NA))) {
      return(do.call(build, trees))
    }
    note_call(expr, scope)
    if (identical(build, translate_ifelse)) {
      test <- numbers_of(trees$test, scope, masked = TRUE)
      # R takes the length from the test alone.
      is_shorter <- function(tree) is_vector(tree) && !identical(tree$vector$size, test$vector$size)
      size <- if (any(vapply(trees, is_shorter, NA))) (test <- unmasked(test, scope))$vector$size
      trees$test <- test
      return(elementwise_tree(trees, function(x) do.call(build, x), scope, size))
    }
    if (rlang::is_call(expr, c("isTRUE", "isFALSE"))) trees <- lapply(trees, scalar_of)
    if (rlang::is_call(expr, c("is.na", "as.integer", "as.numeric"))) {
      trees[[1L]]$vector$levels <- NULL
    }
    tree <- elementwise_tree(trees, function(x) do.call(build, x), scope)
    if (is_vector(tree) && startsWith(rlang::call_name(expr), "as.")) tree$vector$names <- NULL
    tree
  })
}

translate_distribution <- function(distribution, expr, scope) {
  supplied <- match_arguments(as.function(c(distribution$formals, list(NULL))), expr)
  matched <- tryCatch(match_distribution(distribution, supplied), strictgpu_error = function(e) {
    e$message <- paste0(e$message, "\nx ", deparse(expr, nlines = 1L))
    stop(e)
  })
  if (distribution$kind == "r") {
    return(translate_draws(matched, expr, scope))
  }
  after(translate_all(c(matched$args, matched$flags), scope), function(trees) {
    note_call(expr, scope)
    elementwise_tree(trees, function(x) family_node(distribution$kind, matched$family, x), scope)
  })
}

translate_draws <- function(matched, expr, scope) {
  count <- matched$args[[1L]]
  scope$found$random <- TRUE
  # In a kernel of one element, the length of an argument is 1.
  is_length <- rlang::is_call(count, "length", n = 1L) && !scope$found$is_whole &&
    !any(all.vars(count) %in% names(scope$vectors))
  is_one <- is_length || is_scalar(count) && isTRUE(count == 1)
  if (is_one) matched$args[[1L]] <- 1L
  after(translate_all(matched$args, scope), function(trees) {
    note_call(expr, scope)
    if (is_one && !any(vapply(trees, is_vector, NA))) {
      return(family_node("r", matched$family, c(list(variable("^stream")), trees[-1L])))
    }
    if (is_length) trees[[1L]] <- run_steps(translate(count, scope))
    make_draws(scope, matched$family, trees[[1L]], trees[-1L])
  })
}

family_node <- function(kind, family, args, op = kind) {
  row <- family_rows[[family]]
  node(op, args, family = list(
    name = family, structure = row$structure %||% paste0("sg_", family), discrete = row$discrete,
    cost = row$costs[[kind]]
  ))
}
