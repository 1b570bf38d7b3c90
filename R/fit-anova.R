#' @rdname gpu_fit_methods
#' @export
anova.gpu_fit <- function(object, ...) {
  others <- list(...)
  test <- others[["test"]] %||% "LRT"
  if (!rlang::is_string(test, c("LRT", "Chisq"))) abort_argument("test", "\"LRT\"", test)
  fits <- c(list(object), others[rlang::names2(others) != "test"])
  for (fit in fits) {
    if (!inherits(fit, "gpu_fit")) abort_argument("...", "fits from `gpu_fit()`", fit)
    if (!fit$converged) warn_gpu("convergence", "A fit did not converge. Tests may be wrong.")
  }
  if (length(fits) == 1L) sequential_tests(object) else nested_tests(fits)
}

ratio_tests <- function(loglik, df, statistic, labels, heading) {
  p <- stats::pchisq(statistic * sign(df), abs(df), lower.tail = FALSE)
  p[which(df == 0 | statistic * sign(df) < -1e-6)] <- NA
  table <- data.frame(logLik = loglik, Df = df, Chisq = statistic, p = p, row.names = labels)
  names(table)[[4L]] <- "Pr(>Chisq)"
  heading <- c("Likelihood ratio tests\n", heading)
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

nested_tests <- function(fits) {
  states <- lapply(fits, function(fit) model_state(fit$model))
  if (length(unique(lapply(states, function(state) as.character(state$rows$labels)))) > 1L) {
    abort_gpu("argument", "The fits are not of the same rows.")
  }
  loglik <- vapply(fits, `[[`, 0, "loglik")
  described <- vapply(states, function(state) paste(formula_lines(state), collapse = "; "), "")
  rank <- vapply(fits, function(fit) as.double(fit$rank), 0)
  ratio_tests(
    loglik, c(NA, diff(rank)), c(NA, 2 * diff(loglik)),
    seq_along(fits), paste0("Model ", seq_along(fits), ": ", described, collapse = "\n")
  )
}

# A predictor's theta has its terms in order, as its coefficients do, so holding the last of either
# at 0 is the same.
sequential_tests <- function(fit) {
  state <- model_state(fit$model)
  whole <- list(theta = fit_theta(fit), loglik = fit$loglik, rank = fit$rank)
  rows <- list()
  for (name in names(state$design$predictors)) {
    design <- state$design$predictors[[name]]
    larger <- whole
    own <- list()
    for (term in rev(setdiff(design$assign, 0L))) {
      smaller <- fit_without(fit, larger$theta, design$coefficients[design$assign >= term])
      label <- paste0(name, ".", attr(design$terms, "term.labels")[[term]])
      gain <- larger$loglik - smaller$loglik
      own[[label]] <- c(larger$loglik, larger$rank - smaller$rank, 2 * gain)
      larger <- smaller
    }
    rows <- c(rows, rev(own))
  }
  table <- matrix(as.double(unlist(rows)), ncol = 3L, byrow = TRUE)
  ratio_tests(table[, 1L], table[, 2L], table[, 3L], names(rows), "Terms added in turn\n")
}

fit_without <- function(fit, theta, held) {
  state <- model_state(fit$model)
  starts <- lapply(list(theta, to_inner(state$design, unname(fit$model$start))), replace, held, 0)
  start <- Find(function(theta) is_finite_point(model_gradient(state, theta)), starts)
  found <- newton(state, start %||% starts[[1L]], 200L, setdiff(seq_along(theta), held))
  if (found$outcome != "converged") {
    warn_gpu("convergence", "A smaller model did not converge, so its tests may be wrong.")
  }
  rank <- if (is.null(found$curvature)) NA else curvature_rank(found$curvature)
  list(theta = found$point$theta, loglik = -found$point$value, rank = rank)
}
