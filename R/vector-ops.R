# Elementwise operations on gpu_vectors. Each only records what is to be done.

# `op` is one that src/ir/operations.cpp knows.
lazily <- function(op, args) {
  key <- paste0(op, length(args))
  operation <- operations[[key]]
  if (is.null(operation)) {
    parameters <- c("x", "y", "z")[seq_along(args)]
    operation <- new_operation(op, parameters, node(op, lapply(parameters, variable)))
    operations[[key]] <- operation
  }
  cpp_call(operation, args, TRUE)
}

# Whether a device can take `args`: all are numbers, and one is there already.
suits_device <- function(args) {
  found <- FALSE
  for (arg in args) {
    if (is.object(arg) && cpp_is_resident(arg)) {
      found <- TRUE
    } else if (!is_number(arg)) {
      return(FALSE)
    }
  }
  found
}

# The base function `op`, on the device if it can be, and otherwise in R.
elementwise <- function(op, args) if (suits_device(args)) lazily(op, args) else on_copies(op, args)

on_copies <- function(op, args) {
  plain <- lapply(unname(args), values_of)
  call <- as.call(c(as.name(op), lapply(seq_along(plain), function(i) bquote(plain[[.(i)]]))))
  # Where R refuses because of an argument's type, our message names the argument.
  as_argument_error(withCallingHandlers(eval(call), error = function(e) any_resident(args)))
}

#' @export
Ops.gpu_vector <- function(e1, e2) {
  op <- .Generic # nolint: object_usage_linter.
  if (missing(e2)) {
    return(elementwise(op, list(e1 = e1)))
  }
  args <- list(e1 = e1, e2 = e2)
  if (!suits_device(args)) {
    return(on_copies(op, args))
  }
  # Only a literal counts: an exponent that merely passes through 2 must not cost a compilation.
  if (op == "^" && identical(substitute(e2), 2)) {
    return(lazily("square", args[1L]))
  }
  if (length(e1) != 1L && length(e2) != 1L) check_conformable(e1, e2)
  lazily(op, args)
}

# Beside another class with a method of its own, R would use neither.
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, gpu_vector, prefer_ours)
prefer_ours <- function(x, y, mx, my, cl, reverse) TRUE

check_conformable <- function(e1, e2) {
  if (!is.null(dim(e1)) && !is.null(dim(e2)) && !identical(unname(dim(e1)), unname(dim(e2)))) {
    abort_gpu("argument", "The two arrays do not have the same dimensions.")
  }
  check_recycling(c(length(e1), length(e2)))
}

check_recycling <- function(sizes, text = NULL) {
  if (min(1, sizes) > 0L && any(max(1, sizes) %% sizes != 0L)) {
    usual <- "longer object length is not a multiple of shorter object length"
    warn_gpu("argument", text %||% usual)
  }
}

#' @export
Math.gpu_vector <- function(x, ...) {
  op <- .Generic # nolint: object_usage_linter.
  if (startsWith(op, "cum")) {
    return(cumulated(op, x))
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
  elementwise(op, args)
}

# R would pass these two to log(), with a base that the kernel could only know at run time.
#' @method log2 gpu_vector
#' @export
log2.gpu_vector <- function(x) elementwise("log2", list(x = x)) # nolint: object_name_linter.

#' @method log10 gpu_vector
#' @export
log10.gpu_vector <- function(x) elementwise("log10", list(x = x)) # nolint: object_name_linter.

#' @export
is.na.gpu_vector <- function(x) elementwise("is.na", list(x = x))

#' @export
is.nan.gpu_vector <- function(x) elementwise("is.nan", list(x = x))

#' @export
is.finite.gpu_vector <- function(x) elementwise("is.finite", list(x = x))

#' @export
is.infinite.gpu_vector <- function(x) elementwise("is.infinite", list(x = x))

#' @export
anyNA.gpu_vector <- function(x, recursive = FALSE) {
  if (is_resident(x)) length(x) > totals(x, "range", TRUE)[["count"]] else in_r(anyNA, x, recursive)
}

#' Choose between values on a device
#'
#' [ifelse()], [pmin()] and [pmax()] are not generic, and copy `gpu_vector`s to R. These stand in
#' for them, and fuse like any other operation. All arguments are recycled to the longest.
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
gpu_ifelse <- function(test, yes, no) {
  lazily("ifelse", with_resident(list(test = test, yes = yes, no = no)))
}

#' @rdname gpu_ifelse
#' @export
gpu_pmin <- function(..., na.rm = FALSE) parallel_extreme("pmin", list(...), check_flag(na.rm))

#' @rdname gpu_ifelse
#' @export
gpu_pmax <- function(..., na.rm = FALSE) parallel_extreme("pmax", list(...), check_flag(na.rm))

parallel_extreme <- function(op, args, na.rm) {
  args <- with_resident(rlang::set_names(args, rep("...", length(args))))
  at <- Position(is_resident, args)
  if (is.na(at)) abort_gpu("argument", "At least one argument must be a gpu_vector.")
  check_recycling(lengths(args), "an argument will be fractionally recycled")
  step <- function(a, b) lazily(op, list(... = a, ... = b, na.rm = na.rm))
  # Every step needs a gpu_vector, and the first argument gives the names.
  start <- if (at == 1L) args[[1L]] else step(args[[1L]], args[[at]])
  Reduce(step, args[-c(1L, at)], start)
}
