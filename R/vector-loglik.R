#' A log-likelihood for many sets of parameters
#'
#' Sums `f` over the data once for each row of `parameters`, all in one launch: for a grid, for
#' several chains, or for a numerical gradient.
#'
#' @param f The log-density of one observation: an R function as in [r_kernels], or a kernel made
#'   from one.
#' @param ... The data and any fixed arguments of `f`. At least one must be a [gpu_vector()].
#' @param parameters A data frame, a matrix with column names, or a named list of vectors of one
#'   length. Each column is an argument of `f`, and each row is one set.
#' @param na.rm Whether to leave out terms that are `NA` or `NaN`.
#' @return A numeric vector with one sum for each set.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' v <- gpu_vector(faithful$eruptions)
#' grid <- expand.grid(mu = seq(3, 4, 0.1), sigma = seq(1, 1.5, 0.1))
#' density <- function(x, mu, sigma) dnorm(x, mu, sigma, log = TRUE)
#' grid[which.max(gpu_loglik(density, v, parameters = grid)), ]
#' @export
gpu_loglik <- function(f, ..., parameters, na.rm = FALSE) {
  if (missing(parameters)) abort_missing("parameters")
  check_flag(na.rm)
  columns <- parameter_columns(parameters)
  state <- function_state(f)
  call <- as.call(c(quote(f), list(...), columns))
  given <- as_argument_error(as.list(match.call(state$fn, call))[-1L])
  bound <- bind_arguments(state, given)
  is_set <- rlang::names2(bound$args) %in% names(columns)
  if (sum(is_set) < length(columns)) {
    abort_gpu("argument", "Each column of `parameters` must have the full name of an argument.")
  }
  bound$args <- with_resident(bound$args)
  if (!any_resident(bound$args)) {
    abort_gpu("argument", "The data must be a gpu_vector. Make it once, with `gpu_vector()`.")
  }
  check_recycling(lengths(given[!names(given) %in% names(columns)]))
  whole <- keyed_arguments(bound)
  sum_sets <- function(rows) {
    args <- replace(whole, is_set, lapply(whole[is_set], `[`, rows))
    terms <- defer(bound$operation, args, NULL, state$precision, state$device, is_set)
    sums <- sum_of(terms, na.rm, length(rows))
    sums$first * sums$scale
  }
  rows <- seq_along(columns[[1L]])
  batches <- if (length(rows) > 65536L) split(rows, (rows - 1L) %/% 65536L) else list(rows)
  unlist(lapply(batches, sum_sets), use.names = FALSE)
}

parameter_columns <- function(parameters) {
  columns <- parameters
  if (is.matrix(columns)) columns <- asplit(columns, 2L)
  if (is.list(columns)) columns <- c(columns)
  is_table <- is.list(columns) && length(columns) > 0L && rlang::is_named(columns) &&
    all(vapply(columns, is_number, NA)) && length(unique(lengths(columns))) == 1L
  if (!is_table) {
    abort_argument("parameters", "a table of numbers with named columns of one length", parameters)
  }
  lapply(columns, as.vector)
}
