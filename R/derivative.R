#' Exact derivatives of a kernel
#'
#' Makes a kernel that gives a first or a second derivative of `f`. The chain rule is applied to
#' each step, through branches and loops. No differences are taken.
#'
#' @section What has a derivative:
#' * Arithmetic, the `Math` group, `atan2()`, `pmin()`, `pmax()` and `ifelse()`.
#' * Every `d`, `p` and `q` function, by each continuous argument, with any `log`, `lower.tail` and
#'   `log.p`. They hold in tails where the probability itself underflows.
#' * A step, such as `floor()`, a comparison or a discrete quantile, has the derivative 0.
#'
#' A derivative by a count, such as `x` of `dpois()`, or through a random draw, is an error.
#'
#' @section Where there is no derivative:
#' * Where the value is `NA` or `NaN`, so is the derivative.
#' * At a kink it is that of the arm that is taken; that of `abs()` at 0 is 0.
#' * Outside a distribution's support it is 0, on the log scale too.
#' * A term that does not move adds nothing, however steep what follows. So `sqrt(a * x)` has the
#'   derivative 0 by `a` where `x` is 0, which is right; and so has `(x^3)^(1 / 3)` by `x`, which is
#'   not. A finite step of an infinite number is constant in the same way.
#'
#' @section Limits:
#' * There is no third derivative, and none by a captured vector's elements, by `nmeans` or
#'   `nranges`, or by a Bessel function's order.
#' * These are `NaN`, with a warning: a gamma or beta tail's derivatives within a few standard
#'   deviations of the mean, past shapes of 1e11 (they take about 10 times the shape's cube root in
#'   steps); Tukey's with `df` above 1e7; with `ncp`, a density's at an end of its support, a
#'   quantile's that underflows, and any as far out as `pchisq(1e20, 3, 2)` or
#'   `pt(-1e6, 1e30, 2)`; and that of `choose(n, k)` where it is 0.
#' * Below a shape of 1e-3, some derivatives by the other shape lose a digit for each power of ten.
#' * With `ncp`, a derivative that is far smaller than the others at its point has their error.
#'   The second by an `x` below 1e-154 may be `NaN`.
#' * A second derivative that is exactly 0 may come out as the rounding error of its terms. One near
#'   the largest number may overflow.
#' * Your formula is differentiated as written, so what cancels in it cancels in the derivative.
#'
#' @param f An R function as in [r_kernels], or a kernel made from one.
#' @param by The name of an argument of `f`; or two names, which may be the same, for a second
#'   derivative.
#' @param precision,device As in [gpu_kernel()]. If `f` is a kernel, they are its own by default.
#' @return A kernel with the arguments of `f`.
#' @seealso [gpu_model()], which differentiates a likelihood by all its coefficients at once.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' survival <- function(x, a) pgamma(x, a, lower.tail = FALSE, log.p = TRUE)
#' gpu_deriv(survival, "a")(c(1, 10, 1e4), 2.5)
#' @export
gpu_deriv <- function(f, by, precision = NULL, device = NULL) {
  if (missing(f)) abort_missing("f")
  if (missing(by)) abort_missing("by")
  state <- function_state(f)
  if (!is.character(by) || length(by) == 0L || !all(by %in% state$parameters)) {
    wanted <- paste("one or two of the arguments of `f`:", toString(quoted(state$parameters)))
    abort_argument("by", wanted, by)
  }
  fn <- state$fn
  if (is_derivative(fn)) {
    by <- c(body(fn)[[3L]], by)
    body(fn) <- body(fn)[[2L]]
  }
  if (length(by) > 2L) abort_gpu("unsupported", "Derivatives go up to the second.")
  marker <- as.call(list(derivative_marker, body(fn), as.vector(by)))
  derivative <- rlang::new_function(formals(fn), marker, environment(fn))
  kernel <- function_kernel(
    derivative, "derivative", precision %||% state$precision, device %||% state$device
  )
  # A derivative that does not exist is refused now, and not at the first call.
  last <- function_state(kernel)$last
  cpp_print_graph(last$operation, last$args, last$vectors, character())
  kernel
}

# A derivative is an R function whose whole body is this call, of the body to differentiate and the
# names. Saved kernels hold it, so the name must stay.
derivative_marker <- str2lang("strictgpu:::derivative_of")

is_derivative <- function(fn) is.call(body(fn)) && identical(body(fn)[[1L]], derivative_marker)

derivative_of <- function(body, by) {
  abort_gpu("unsupported", c(
    "A derivative runs only as a kernel, so R has no value to compare it with.",
    i = "Give a `reference`."
  ))
}

# Each variable is marked before the first statement, which is when a default is worked out too.
translate_derivative <- function(fn, supplied, caller) {
  if (!is.null(caller$found$sites)) {
    abort_gpu("unsupported", "A derivative has no lines to explain. Explain its function.")
  }
  by <- body(fn)[[3L]]
  names <- unique(by)
  seeds <- lapply(names[order(match(names, names(formals(fn))))], function(name) {
    call("<-", as.name(name), call("#seed", as.name(name), match(name, names) - 1))
  })
  own <- body(fn)[[2L]]
  if (rlang::is_call(own, "{")) own <- as.list(own)[-1L]
  body(fn) <- as.call(c(quote(`{`), seeds, own))
  after(translate_body(fn, supplied, caller), function(body) {
    passed <- Map(assignment, supplied, lapply(supplied, variable))
    kind <- length(by) + length(names) - 2
    node("derivative", list(node("call", c(list(body), passed))), value = kind)
  })
}

translate_seed <- function(expr, scope) {
  after(translate(expr[[2L]], scope), function(tree) node("seed", list(tree), value = expr[[3L]]))
}
