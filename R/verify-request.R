# What gpu_verify(), gpu_compare() or an expectation was asked. A kernel's parameters may have any
# names, so each argument is first put back where it was meant.

# In the order in which they yield to a parameter of the same name.
request_settings <- c(
  "tolerance", "precision", "subnormals", "device", "defines", "local", "global", ".n"
)

# Gives the settings; `kernel` and `reference`, with their code as `labels`; the kernel's `args`,
# with theirs as `written`; and the code of the whole `call`. `leading` names the formals before
# `...`, for which R takes a parameter `k` or `r` to be an abbreviation.
verify_request <- function(frame, call, caller, dots, leading = c("kernel", "reference")) {
  whole <- as.list(match.call(function(...) NULL, call, envir = caller))[-1L]
  names <- rlang::names2(whole)
  is_given <- !vapply(leading, function(name) eval(call("missing", as.name(name)), frame), NA)
  args <- c(mget(leading[is_given], frame), dots)
  names(args)[seq_len(sum(is_given))] <- vapply(leading[is_given], function(name) {
    if (name %in% names) name else c(names[nzchar(names) & startsWith(name, names)], "")[[1L]]
  }, "")
  request <- mget(request_settings, frame, ifnotfound = list(NULL))
  written <- whole
  for (i in seq_along(leading)) {
    at <- leading_place(args, leading[[i]], is_optional = i > 1L)
    if (at == 0L) next
    role <- c("kernel", "reference")[[i]]
    request[role] <- args[at]
    place <- match(rlang::names2(args)[[at]], rlang::names2(written))
    if (!is.na(place)) {
      request$labels[[role]] <- written[[place]]
      written <- written[-place]
    }
    args <- args[-at]
  }
  if (!"kernel" %in% names(request)) abort_missing(leading[[1L]])
  request <- sort_settings(c(request, list(args = args, call = whole)), names)
  ours <- setdiff(c(request_settings, "info"), c(".n", names(request$args)))
  c(request, list(written = written[!rlang::names2(written) %in% ours]))
}

# The position of the kernel or the reference among `args`, or 0. Both are functions.
leading_place <- function(args, name, is_optional) {
  named <- match(name, rlang::names2(args), 0L)
  first <- match("", rlang::names2(args), 0L)
  if (named > 0L) {
    is_parameter <- first > 0L && is.function(args[[first]]) && !is.function(args[[named]])
    return(if (is_parameter) first else named)
  }
  # A kernel that has its own reference may be followed by its inputs at once.
  if (first > 0L && is_optional && is_input(args[[first]])) 0L else first
}

is_input <- function(x) is.numeric(x) || is.logical(x) || inherits(x, c("gpu_range", "gpu_vector"))

parameter_names <- function(kernel) {
  if (inherits(kernel, "gpu_function_kernel")) {
    names(formals(function_state(kernel)$fn))
  } else if (inherits(kernel, "gpu_kernel")) {
    names(kernel_state(kernel)$parameters)
  }
}

# Gives a setting to the kernel if it has a parameter of that name, which would go without. Spelled
# with a dot, it is always a setting. `given` are the names in the call.
sort_settings <- function(request, given) {
  parameters <- parameter_names(request$kernel)
  take <- function(from, to) {
    request[to] <<- request$args[from]
    request$args[from] <<- NULL
  }
  give <- function(name) {
    request$args[name] <<- request[name]
    request[name] <<- list(NULL)
  }
  launch <- c("global", "local", "defines")
  # A caller with no such formals passes them in `...`.
  for (name in intersect(launch, names(request$args))) take(name, name)
  clashing <- intersect(request_settings, intersect(parameters, given))
  is_callable <- inherits(request$kernel, "gpu_function_kernel") ||
    (length(parameters) > 0L && is_elementwise(kernel_state(request$kernel)$parameters))
  is_launch <- !is_callable || ".global" %in% given || "global" %in% setdiff(given, parameters)
  for (name in clashing) {
    is_short <- sum(rlang::names2(request$args) %in% c("", parameters)) < length(parameters)
    is_meant <- if (is_launch) is_short && name != "global" else name %in% launch
    if (paste0(".", name) %in% given || (is_meant && !is.character(request[[name]]))) give(name)
  }
  for (name in setdiff(request_settings, ".n")) {
    dotted <- paste0(".", name)
    if (dotted %in% setdiff(names(request$args), parameters)) take(dotted, name)
  }
  request
}
