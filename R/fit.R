#' Fit a model by maximum likelihood
#'
#' Runs Newton's method with the model's exact derivatives. Standard errors come from the observed
#' information. Columns need no scaling or centring.
#'
#' @section When a fit goes wrong:
#' * If the likelihood is not finite at the start, the error `strictgpu_error_likelihood` names the
#'   row, and has all such rows in its field `rows`.
#' * If the fit does not converge, it warns with `strictgpu_warning_convergence`, and `converged` is
#'   `FALSE`. That includes a likelihood with no maximum, as when groups are separated; the warning
#'   then names the coefficients that run off.
#' * If the Hessian is singular, it warns with `strictgpu_warning_singular`, and names the
#'   coefficients that the data do not determine. Their standard errors are `NA`.
#'
#' `print()` and `summary()` repeat these warnings.
#'
#' @param model A model from [gpu_model()]. Beside its largest factor, it may have 5,000
#'   coefficients.
#' @param start As in [gpu_model()]. By default, the model's.
#' @param max_iterations The most steps to take.
#' @return A `gpu_fit`, for which see [gpu_fit_methods]. Its fields include `coefficients`, `se`,
#'   `converged`, `iterations` and `model`. `saveRDS()` keeps it whole, with its data.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' \donttest{
#' m <- gpu_model(
#'   function(Days, eta, log_size) dnbinom(Days, mu = exp(eta), size = exp(log_size), log = TRUE),
#'   eta = ~ Eth + Age, log_size = ~1, data = MASS::quine
#' )
#' summary(gpu_fit(m))
#' }
#' @export
gpu_fit <- function(model, start = NULL, max_iterations = 200) {
  if (missing(model)) abort_missing("model")
  state <- model_state(model)
  check_count(max_iterations, max = 1e6)
  design <- state$design
  if (length(design$names) - length(design$levels) > most_dense) {
    abort_gpu("unsupported", c(
      sprintf("Beside its largest factor, a fit may have %d coefficients.", most_dense),
      i = "Give the model's `fn` and `gr` to `optim(method = \"L-BFGS-B\")`."
    ))
  }
  par <- start_values(design, start)
  par[is.na(par)] <- start_values(design, unname(model$start))[is.na(par)]
  found <- newton(state, to_inner(design, par), max_iterations)
  is_maximum <- !is.null(found$curvature) && is_positive(found$curvature)
  spread <- if (is_maximum) covariance_of(found$curvature, design) else no_covariance(design)
  named <- function(x) `names<-`(x, design$names)
  weights <- state$rows$weights
  fit <- structure(class = "gpu_fit", list(
    coefficients = named(to_outer(design, found$point$theta)), se = named(spread$se),
    vcov = spread$vcov, loglik = -found$point$value, rank = spread$rank,
    nobs = if (is.null(weights)) state$rows$count else sum(weights > 0),
    converged = found$outcome == "converged" && is_maximum, iterations = found$iterations,
    unidentified = spread$unidentified, na.action = state$rows$na.action, model = model,
    call = state$call
  ))
  fit$problems <- fit_problems(fit, found, design)
  for (kind in names(fit$problems)) warn_gpu(kind, fit$problems[[kind]])
  fit
}

no_covariance <- function(design) {
  count <- length(design$names)
  shown <- if (count <= most_dense) design$names else design$names[-design$levels]
  list(
    se = rep(NA_real_, count), unidentified = character(), rank = count,
    vcov = matrix(NA_real_, length(shown), length(shown), dimnames = list(shown, shown))
  )
}

fit_problems <- function(fit, found, design) {
  reason <- switch(found$outcome,
    "converged" = "It stopped where the likelihood is level, but at no maximum.",
    "stuck" = paste(
      "No step raises the likelihood, though its gradient is not 0.",
      "It may have a kink, or the data more digits than the precision."
    ),
    "not finite" = "The Hessian is not finite.",
    "limit" = "It reached `max_iterations`.",
    "runs off" = {
      step <- abs(to_outer(design, found$step))
      is_running <- step > 0.005 * abs(fit$coefficients) & step / fit$se > 0.01 * sqrt(
        abs(sum(found$step * found$point$gradient)) / length(step)
      )
      running <- design$names[which(is_running)]
      along <- if (length(running) > 0L) paste(" along", some_of(running)) else ""
      sprintf("The likelihood has no maximum: it rises without end%s.", along)
    }
  )
  c(
    if (!fit$converged) {
      list(convergence = c(
        sprintf("The fit did not converge in %d iterations.", fit$iterations),
        x = reason
      ))
    },
    if (length(fit$unidentified) > 0L) {
      list(singular = c(
        "The Hessian is singular.",
        x = sprintf("The data do not determine %s.", some_of(fit$unidentified))
      ))
    }
  )
}
