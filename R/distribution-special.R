# Those of base R that have a gpu_ function here.
likelihood_functions <- c(
  "beta", "lbeta", "choose", "lchoose", "digamma", "trigamma", "besselI", "besselK"
)

#' Special functions for likelihoods
#'
#' These take numeric vectors or [gpu_vector()]s, and compute on a device. The `gpu_` functions have
#' the arguments of base R's functions, which an [R kernel][r_kernels] may call by either name.
#'
#' `log1pexp(x)` is `log(1 + exp(x))`, `log1mexp(x)` is `log(1 - exp(-x))` for `x >= 0`, and
#' `logspace_add(x, y)` is `log(exp(x) + exp(y))`, each without overflow or cancellation. Base R has
#' no such functions.
#'
#' As in R, `k` is rounded to a whole number. `n` counts as whole only within a relative 1e-15,
#' where R 4.2 allows 1e-7. Unlike R's, the Bessel functions take any `x`. They have derivatives by
#' `x`, but not by `nu`.
#'
#' @param a,b,n,k,x,y Numbers.
#' @param nu Orders, which need not be whole or positive.
#' @param expon.scaled If `TRUE`, I is divided by `exp(x)` and K is multiplied by it.
#' @inheritParams gpu_distributions
#' @return A numeric vector, or a [gpu_vector()] if any argument is one.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' gpu_lchoose(1e15, 1:3)
#' gpu_besselI(1e6, 0, expon.scaled = TRUE)
#' logspace_add(-1000, -1001)
#' @name gpu_special
NULL

special_value <- function(op, args, precision, device, follows) {
  for (name in names(args)) check_numbers(args[[name]], name)
  applied(special_operation(op, names(args)), args, precision, device, follows)
}

special_operation <- function(op, names) {
  key <- paste0("special ", op)
  operations[[key]] <- operations[[key]] %||%
    new_operation(op, names, node(op, lapply(names, variable)), coerces = TRUE)
  operations[[key]]
}

# A gpu_vector if any of `args` is one, whose precision counts if that `follows`.
applied <- function(operation, args, precision, device, follows) {
  if (any_resident(args)) {
    return(defer(operation, args, NULL, if (!follows) precision, device))
  }
  precision <- check_precision(precision)
  cpp_call(
    operation, args, FALSE, NULL, precision, function_device(device, precision), NULL, TRUE
  )
}

special_function <- function(op, ..., can_scale = FALSE) {
  numbers <- c(...)
  flag <- if (can_scale) list(expon.scaled = FALSE)
  formals <- c(
    rlang::rep_named(numbers, list(rlang::missing_arg())), flag,
    list(precision = "double", device = NULL)
  )
  args <- sapply(numbers, as.name, simplify = FALSE)
  if (can_scale) args$expon.scaled <- quote(check_flag(expon.scaled))
  checks <- lapply(numbers, function(x) bquote(if (missing(.(as.name(x)))) abort_missing(.(x))))
  work <- bquote(
    special_value(.(op), .(as.call(c(quote(list), args))), precision, device, missing(precision))
  )
  fn <- as.function(c(formals, as.call(c(quote(`{`), checks, work))), envir = the_namespace())
  structure(fn, special_name = op)
}

# nolint start: object_name_linter. The names are R's.
#' @rdname gpu_special
#' @export
gpu_beta <- special_function("beta", "a", "b")
#' @rdname gpu_special
#' @export
gpu_lbeta <- special_function("lbeta", "a", "b")
#' @rdname gpu_special
#' @export
gpu_choose <- special_function("choose", "n", "k")
#' @rdname gpu_special
#' @export
gpu_lchoose <- special_function("lchoose", "n", "k")
#' @rdname gpu_special
#' @export
gpu_digamma <- special_function("digamma", "x")
#' @rdname gpu_special
#' @export
gpu_trigamma <- special_function("trigamma", "x")
#' @rdname gpu_special
#' @export
gpu_besselI <- special_function("besselI", "x", "nu", can_scale = TRUE)
#' @rdname gpu_special
#' @export
gpu_besselK <- special_function("besselK", "x", "nu", can_scale = TRUE)
#' @rdname gpu_special
#' @export
log1pexp <- special_function("log1pexp", "x")
#' @rdname gpu_special
#' @export
log1mexp <- special_function("log1mexp", "x")
#' @rdname gpu_special
#' @export
logspace_add <- special_function("logspace_add", "x", "y")
# nolint end
