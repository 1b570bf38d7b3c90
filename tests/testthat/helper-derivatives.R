# The columns are as data-raw/derivatives.py describes them.
derivative_truth <- function(file = test_path("fixtures", "truth", "derivatives.csv")) {
  table <- utils::read.csv(file, colClasses = c(x = "character", a = "character", b = "character"))
  for (name in c("x", "a", "b")) table[[name]] <- as.numeric(table[[name]])
  split(table, table$fn)
}

# A function of x, a, b, lower and logged that calls the distribution function `fn`.
distribution_caller <- function(fn, arity) {
  args <- lapply(c("x", "a", "b")[seq_len(arity)], as.name)
  if (endsWith(fn, "_mu")) names(args) <- c("", "", "mu")
  flags <- if (startsWith(fn, "d")) c(log = "logged") else c(lower.tail = "lower", log.p = "logged")
  flags <- lapply(flags, as.name)
  f <- function(x, a, b, lower, logged) NULL
  body(f) <- as.call(c(as.name(sub("_mu$", "", fn)), args, flags))
  f
}

# Each derivative that `rows` have, as a column. A model gives all of one order from one kernel.
all_derivatives <- function(rows, device, precision = "double", orders = 1:2) {
  moving <- which(!is.na(unlist(rows[1L, c("d1", "d2", "d3")])))
  names <- c("x", "a", "b")[moving]
  data <- data.frame(rows[c("x", "a", "b")], lower = rows$lower_tail == 1L, logged = rows$log == 1L)
  data$b[is.na(data$b)] <- 0
  formulas <- lapply(names, function(name) stats::as.formula(sprintf("~ offset(%s)", name)))
  f <- distribution_caller(rows$fn[[1L]], 2L + !is.na(rows$b[[1L]]))
  model <- do.call(gpu_model, c(list(f), structure(formulas, names = names), list(
    data = data, device = device, precision = precision, start = numeric(length(names))
  )))
  both <- lapply(orders, function(order) {
    model_rows(model_state(model), model$start, order)[, -1L, drop = FALSE]
  })
  pairs <- unlist(lapply(moving, function(i) paste0(i, moving[moving >= i])))
  labels <- paste0("d", unlist(list(moving, pairs)[orders]))
  structure(do.call(cbind, both), dimnames = list(NULL, labels))
}

# Relative, once what 16 roundings of the arguments could do is taken off. That matters only beside
# a zero. Near underflow it is absolute.
derivative_errors <- function(got, rows, allowed = 16 * 2^-52) {
  truth <- as.matrix(rows[colnames(got)])
  sensitivity <- as.matrix(rows[sub("d", "c", colnames(got))])
  sensitivity[is.infinite(sensitivity)] <- 0
  error <- pmax(abs(got - truth) - allowed * sensitivity, 0) / pmax(abs(truth), 1e-290)
  error[which(got == truth | is.infinite(truth) & is.nan(got))] <- 0
  replace(error, is.na(error), Inf)
}
