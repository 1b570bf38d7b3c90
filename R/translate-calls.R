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
    advice(
      "Every value must be one number. Use several variables, or a `for` loop.",
      "c", "list", "rep", "numeric", "vector", "matrix", "seq", "seq_len", "seq_along", ":",
      "sapply", "vapply", "lapply", "Reduce"
    ),
    advice("Return NA or NaN, and test the result.", "stop", "warning", "stopifnot", "tryCatch"),
    advice("Return the value, and print the result.", "print", "cat", "message"),
    advice("Use `if` and `else`.", "switch"),
    advice("Use `<-`: a kernel cannot change anything outside itself.", "<<-", "assign"),
    advice("Give the argument a default.", "missing"),
    advice("Write it with `lgamma()`.", "beta", "lbeta", "choose", "lchoose"),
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
  fn <- called_function(expr, scope)
  if (inherits(fn, "gpu_kernel")) fn <- kernel_function(fn)
  if (inherits(fn, "library_operation")) {
    return(after(translate_all(as.list(expr)[-1L], scope), function(args) node(name, args)))
  }
  known <- known_function(fn, name)
  if (!is.null(known$distribution)) {
    return(translate_distribution(known$distribution, expr, scope))
  }
  if (!is.null(known$base)) {
    return(translate_base(known$base, expr, scope))
  }
  if (is_foreign(fn)) {
    advice <- translation_advice[c(name, "")[[1L]]]
    if (is.na(advice)) advice <- "Use what `?r_kernels` lists, or functions written with that."
    abort_translation(expr, "A kernel cannot make this call.", unname(advice))
  }
  translate_inlined(fn, expr, scope)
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
    scope$found$reads <- union(scope$found$reads, name)
    fn <- get0(name, scope$env, mode = "function")
    if (is.null(fn)) {
      abort_translation(expr, "There is no such function.", "Define it before the kernel.")
    }
    is_rs_own <- is_foreign(fn) && !is.null(base_functions()[[name]]) &&
      identical(fn, r_function(name))
    if (!is_rs_own) assume(call("get0", name, mode = "function"), scope)
    return(fn)
  }
  if (is_outside(head, scope)) assume(head, scope)
}

# Functions are known by what they are, so a user's own `gamma` or `dt` is not mistaken for R's.
known_function <- function(fn, name) {
  if (!is_foreign(fn) || is.null(fn)) {
    return(NULL)
  }
  builders <- base_functions()
  for (candidate in c(intersect(name, names(builders)), names(builders))) {
    if (identical(fn, r_function(candidate))) {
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

translate_base <- function(build, expr, scope) {
  args <- match_arguments(build, expr)
  formals <- formals(build)
  required <- setdiff(names(formals)[vapply(formals, rlang::is_missing, NA)], "...")
  absent <- setdiff(required, names(args))
  if (length(absent) > 0L || all(rlang::names2(args) == "na.rm")) {
    abort_gpu("argument", c(
      sprintf("%s is missing.", if (length(absent)) backticked(absent[[1L]]) else "An argument"),
      x = deparse(expr, nlines = 1L)
    ))
  }
  after(translate_all(args, scope), function(trees) do.call(build, trees))
}

translate_distribution <- function(distribution, expr, scope) {
  supplied <- match_arguments(as.function(c(distribution$formals, list(NULL))), expr)
  matched <- tryCatch(match_distribution(distribution, supplied), strictgpu_error = function(e) {
    e$message <- paste0(e$message, "\nx ", deparse(expr, nlines = 1L))
    stop(e)
  })
  first <- matched$args[[1L]]
  if (distribution$kind == "r") {
    if (!rlang::is_call(first, "length", n = 1L) && !(is_scalar(first) && isTRUE(first == 1))) {
      abort_translation(
        expr, "A kernel draws one number for each element.",
        sprintf("Write `%s(1, ...)` or `%1$s(length(x), ...)`.", distribution$name)
      )
    }
    scope$found$random <- TRUE
  }
  draws <- distribution$kind == "r"
  exprs <- c(if (draws) matched$args[-1L] else matched$args, matched$flags)
  after(translate_all(exprs, scope), function(trees) {
    family_node(distribution$kind, matched$family, c(if (draws) list(variable("^stream")), trees))
  })
}

family_node <- function(kind, family, args) {
  row <- family_rows[[family]]
  node(kind, args, family = list(
    name = family, structure = row$structure %||% paste0("sg_", family), discrete = row$discrete,
    cost = row$costs[[kind]]
  ))
}
