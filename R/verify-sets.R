# One check, repeated for several sets of macros.

# A list of sets, each a named list.
define_sets <- function(defines) {
  sets <- if (is.data.frame(defines)) {
    columns <- lapply(defines, function(x) if (is.factor(x)) as.character(x) else x)
    lapply(seq_len(nrow(defines)), function(i) lapply(columns, `[[`, i))
  } else if (is.list(defines) && length(defines) > 0L && all(vapply(defines, is_define_set, NA))) {
    lapply(unname(defines), as.list)
  } else {
    list(defines)
  }
  if (length(sets) == 0L) abort_argument("defines", "at least one set of macros", defines)
  lapply(sets, check_defines)
  lapply(sets, as.list)
}

is_define_set <- function(x) is.list(x) || !is.null(names(x))

set_label <- function(set) {
  if (length(set) == 0L) "no macros" else toString(paste(names(set), "=", vapply(set, format, "")))
}

# `check(request)` for the kernel as it is, or for each set of `request$defines`.
for_each_set <- function(request, check) {
  if (is.null(request$defines)) {
    return(check(with_set(request, NULL)))
  }
  text_state(request$kernel)
  sets <- define_sets(request$defines)
  for (name in c("global", "local")) {
    if (is.list(request[[name]]) && length(request[[name]]) != length(sets)) {
      abort_argument(name, "sizes, a function, or a list with sizes for each set", request[[name]])
    }
  }
  if (length(sets) == 1L) {
    return(check(with_set(request, sets[[1L]])))
  }
  # That one set does not build, or asks too much of the device, is a result about that set.
  classes <- paste0("strictgpu_error_", c("build", "source", "unsupported", "argument", "driver"))
  results <- Map(sets, seq_along(sets), f = function(set, i) {
    tryCatch(check(with_set(request, set, i)), strictgpu_error = function(error) {
      if (inherits(error, classes)) error else stop(error)
    })
  })
  if (all(vapply(results, inherits, NA, "error"))) stop(results[[1L]])
  new_set_verification(rlang::set_names(results, vapply(sets, set_label, "")))
}

# The request for set `i`. What was given as a function is called with the macros that it names.
with_set <- function(request, set, i = 1L) {
  recipe <- if (inherits(request$kernel, "gpu_kernel")) kernel_state(request$kernel)$recipe
  if (!is.null(set)) {
    recipe$defines[names(set)] <- check_defines(set)
    request$kernel <- rebuilt_kernel(recipe, set_device(request))
    request$call$defines <- set
  }
  if (is.null(recipe)) {
    return(request)
  }
  value <- function(x) if (is.function(x)) call_with_macros(x, recipe$defines) else x
  for (name in c("global", "local")) {
    if (is.list(request[[name]]) && !is.null(set)) {
      request[name] <- request$call[name] <- request[[name]][i]
    }
    request[name] <- list(value(request[[name]]))
  }
  if (!is.null(request$global)) request$args <- lapply(request$args, value)
  request
}

set_device <- function(request) {
  is_one <- !is.null(request$device) && !identical(request$device, "all") &&
    !(is.character(request$device) && length(request$device) > 1L)
  if (is_one) request$device else kernel_program(kernel_state(request$kernel))$device
}

call_with_macros <- function(fn, defines) {
  formals <- as.list(formals(args(fn)))
  unknown <- setdiff(names(Filter(rlang::is_missing, formals)), c(names(defines), "..."))
  if (length(unknown) > 0L) {
    abort_gpu("argument", c(
      "An argument that is a function must name macros of `defines`, as function(TILE) does.",
      x = sprintf("There is no macro `%s`.", unknown[[1L]])
    ))
  }
  do.call(
    fn,
    lapply(defines[names(defines) %in% names(formals) | "..." %in% names(formals)], macro_number)
  )
}

# `sets` has a verification for each set, or the message of the error that prevented one.
new_set_verification <- function(results) {
  sets <- lapply(results, function(x) if (inherits(x, "error")) conditionMessage(x) else x)
  done <- Filter(is.list, sets)
  diagnosis <- by_set(sets, function(x) x$diagnosis, function(message) {
    data.frame(device = NA_character_, cause = "error", text = message)
  })
  structure(class = c("gpu_verification_sets", "gpu_verification"), c(
    list(
      ok = length(done) == length(sets) && all(vapply(done, `[[`, NA, "ok")), diagnosis = diagnosis,
      sets = sets, trials = do.call(c, unname(lapply(done, `[[`, "trials")))
    ),
    unclass(done[[1L]])[c("kernel", "reference", "precision", "tolerance")]
  ))
}

# The rows of `table(set)` for each set, after a column `defines`.
by_set <- function(sets, table, otherwise = function(message) NULL) {
  tables <- Map(sets, names(sets), f = function(set, label) {
    rows <- if (is.list(set)) table(set) else otherwise(set)
    if (!is.null(rows)) cbind(defines = rep(label, nrow(rows)), rows)
  })
  do.call(rbind, unname(tables))
}

#' @export
summary.gpu_verification_sets <- function(object, ...) {
  blank <- summary(Find(is.list, object$sets))[NA_integer_, ]
  table <- by_set(object$sets, summary, function(message) {
    replace(blank, c("verdict", "cause"), list("fail", "error"))
  })
  `rownames<-`(table, NULL)
}

#' @export
as.data.frame.gpu_verification_sets <- function(x, row.names = NULL, optional = FALSE, ...) {
  by_set(x$sets, as.data.frame)
}

#' @export
format.gpu_verification_sets <- function(x, ...) {
  oks <- vapply(x$sets, function(set) is.list(set) && set$ok, NA)
  lines <- Map(x$sets, names(x$sets), f = function(set, label) {
    text <- if (is.list(set)) format(set) else c(
      "FAIL: it could not be run.", strsplit(set, "\n")[[1L]]
    )
    c("", sprintf("With %s:", label), paste0("  ", text))
  })
  c(
    sprintf(
      "%s: %s passes with %d of %d sets of macros", verdict_word(x$ok), x$kernel,
      sum(oks, na.rm = TRUE), length(oks)
    ),
    unlist(lines, use.names = FALSE)
  )
}

verdict_word <- function(ok) if (is.na(ok)) "INCONCLUSIVE" else if (ok) "PASS" else "FAIL"

# The set that a picture or a report shows: the first that failed.
shown_set <- function(x) {
  if (!inherits(x, "gpu_verification_sets")) {
    return(x)
  }
  done <- Filter(is.list, x$sets)
  Find(function(set) isFALSE(set$ok), done) %||% done[[1L]]
}
