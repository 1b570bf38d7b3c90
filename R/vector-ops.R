# Elementwise operations on gpu_vectors. Each only records what is to be done.

# `op` is one that src/expression/operations.cpp knows.
lazily <- function(op, args) {
  key <- paste0(op, length(args))
  operation <- operations[[key]]
  if (is.null(operation)) {
    parameters <- c("x", "y", "z")[seq_along(args)]
    operation <- new_operation(op, parameters, node(op, lapply(parameters, variable)))
    operations[[key]] <- operation
  }
  has_gpu_vector(args)
  cpp_defer(operation, args, NULL, NULL, NULL, NULL)
}

#' @export
Ops.gpu_vector <- function(e1, e2) {
  op <- .Generic # nolint: object_usage_linter.
  if (missing(e2)) {
    return(lazily(op, list(e1 = e1)))
  }
  # Only a literal counts: an exponent that merely passes through 2 must not cost a compilation.
  if (op == "^" && identical(substitute(e2), 2)) {
    return(lazily("square", list(e1 = e1)))
  }
  if (length(e1) != 1L && length(e2) != 1L) check_conformable(e1, e2)
  lazily(op, list(e1 = e1, e2 = e2))
}

check_conformable <- function(e1, e2) {
  if (!is.null(dim(e1)) && !is.null(dim(e2)) && !identical(unname(dim(e1)), unname(dim(e2)))) {
    abort_gpu("argument", "The two arrays do not have the same dimensions.")
  }
  sizes <- c(length(e1), length(e2))
  if (min(sizes) > 0L && max(sizes) %% min(sizes) != 0L) {
    warn_gpu("argument", "longer object length is not a multiple of shorter object length")
  }
}

#' @export
Math.gpu_vector <- function(x, ...) {
  op <- .Generic # nolint: object_usage_linter.
  if (startsWith(op, "cum")) {
    return(upload_like(get(op, baseenv())(values_of(x)), x))
  }
  args <- list(x = x, ...)
  # For log(base = 3, x), R passes the values in their right order under the call's order of names.
  if (op == "log" && identical(rlang::names2(sys.call())[2L], "base")) args[] <- rev(args)
  if (length(args) > 1L) {
    second <- c(log = "base", round = "digits", signif = "digits")[op]
    if (is.na(second) || length(args) > 2L || !names(args)[[2L]] %in% c("", second)) {
      abort_gpu("argument", sprintf("`%s()` was given an argument that it does not take.", op))
    }
    names(args)[[2L]] <- second
  } else if (op == "signif") {
    args$digits <- 6
  }
  lazily(op, args)
}

# R would pass these two to log(), with a base that the kernel could only know at run time.
#' @method log2 gpu_vector
#' @export
log2.gpu_vector <- function(x) lazily("log2", list(x = x)) # nolint: object_name_linter.

#' @method log10 gpu_vector
#' @export
log10.gpu_vector <- function(x) lazily("log10", list(x = x)) # nolint: object_name_linter.

#' @export
is.na.gpu_vector <- function(x) lazily("is.na", list(x = x))

#' @export
is.nan.gpu_vector <- function(x) lazily("is.nan", list(x = x))

#' @export
is.finite.gpu_vector <- function(x) lazily("is.finite", list(x = x))

#' @export
is.infinite.gpu_vector <- function(x) lazily("is.infinite", list(x = x))

#' @export
anyNA.gpu_vector <- function(x, recursive = FALSE) length(x) > totals(x, "range", TRUE)[["count"]]

#' Choose between values on a device
#'
#' [ifelse()], [pmin()] and [pmax()] are not generic, so these stand in for them with
#' `gpu_vector`s. They fuse like any other operation. All arguments are recycled to the longest.
#'
#' @param test,yes,no,... `gpu_vector`s, or numeric or logical vectors. At least one must be a
#'   `gpu_vector`.
#' @param na.rm Whether a missing value gives way to a number.
#' @return A `gpu_vector`.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(c(-1, 0.5, 3))
#' gpu_ifelse(v > 0, gpu_pmin(v, 1), NA)
#' gpu_pmax(v, 0)
#' @export
gpu_ifelse <- function(test, yes, no) lazily("ifelse", list(test = test, yes = yes, no = no))

#' @rdname gpu_ifelse
#' @export
gpu_pmin <- function(..., na.rm = FALSE) parallel_extreme("pmin", list(...), check_flag(na.rm))

#' @rdname gpu_ifelse
#' @export
gpu_pmax <- function(..., na.rm = FALSE) parallel_extreme("pmax", list(...), check_flag(na.rm))

parallel_extreme <- function(op, args, na.rm) {
  at <- Position(is_gpu_vector, args)
  if (is.na(at)) abort_gpu("argument", "At least one argument must be a gpu_vector.")
  step <- function(a, b) lazily(op, list(... = a, ... = b, na.rm = na.rm))
  # Every step needs a gpu_vector, and the first argument gives the names.
  start <- if (at == 1L) args[[1L]] else step(args[[1L]], args[[at]])
  Reduce(step, args[-c(1L, at)], start)
}
