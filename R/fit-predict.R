#' @rdname gpu_fit_methods
#' @export
predict.gpu_fit <- function(object, newdata = NULL, predictor = NULL, se.fit = FALSE, ...) {
  state <- model_state(object$model)
  designs <- state$design$predictors
  predictor <- predictor %||% names(designs)
  if (!is.character(predictor) || length(predictor) == 0L || !all(predictor %in% names(designs))) {
    abort_argument("predictor", paste("among", toString(quoted(names(designs)))), predictor)
  }
  if (!identical(list(...)$type %||% "link", "link")) {
    abort_gpu("argument", argument = "type", c(
      "A fit predicts only its linear predictors, since the links are inside its function.",
      i = "Apply the inverse link to the result."
    ))
  }
  if (!is.null(newdata) && !is.list(newdata)) abort_argument("newdata", "a data frame", newdata)
  check_flag(se.fit)
  each <- lapply(designs[predictor], function(design) {
    if (is.null(newdata)) {
      fitted_predictor(object, design, se.fit)
    } else {
      new_predictor(object, design, as.data.frame(newdata, optional = TRUE), se.fit)
    }
  })
  part <- function(what) {
    columns <- lapply(each, `[[`, what)
    if (length(columns) == 1L) columns[[1L]] else as.data.frame(do.call(cbind, columns))
  }
  if (se.fit) list(fit = part("fit"), se.fit = part("se")) else part("fit")
}

fitted_predictor <- function(fit, design, with_se) {
  rows <- model_state(fit$model)$rows
  shown <- function(x) {
    stats::napredict(fit$na.action, `names<-`(in_data_order(rows, x), rows$labels))
  }
  list(
    fit = shown(predictor_values(design, fit_theta(fit)[design$coefficients])),
    se = if (with_se) {
      matrix <- predictor_matrix(design)
      at <- design$positions
      if (!is.null(design$inverse)) matrix[, at] <- matrix[, at, drop = FALSE] %*% design$inverse
      shown(predictor_se(fit, design, matrix))
    }
  )
}

new_predictor <- function(fit, design, newdata, with_se) {
  frame <- as_argument_error(
    stats::model.frame(design$terms, newdata, na.action = stats::na.pass, xlev = design$xlevels)
  )
  as_argument_error(stats::.checkMFClasses(attr(design$terms, "dataClasses"), frame))
  new <- predictor_design(frame, design$contrasts, design$indexed)
  named <- function(x) `names<-`(x, row.names(frame))
  values <- predictor_values(new, unname(fit$coefficients[design$coefficients]))
  list(fit = named(values), se = if (with_se) {
    named(replace(predictor_se(fit, design, predictor_matrix(new)), is.na(values), NA))
  })
}

predictor_se <- function(fit, design, matrix) {
  if (length(fit$coefficients) > most_dense) {
    abort_gpu("unsupported", sprintf("`se.fit` takes at most %d coefficients.", most_dense))
  }
  matrix <- as.matrix(matrix)
  own <- design$coefficients
  sqrt(rowSums((matrix %*% fit$vcov[own, own, drop = FALSE]) * matrix))
}
