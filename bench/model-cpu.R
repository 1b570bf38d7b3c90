# A logistic regression on the processor, beside glm.fit() and TMB.
#
#   Rscript bench/model-cpu.R [rows] [device]
#
# The default is 1e6 rows of 32 columns, on the host. Our whole fit begins at the data frame, and
# glm.fit()'s at the model matrix. TMB is measured if it is installed, with a thread for each core.
source("bench/common.R")

arguments <- c(commandArgs(trailingOnly = TRUE), NA, NA)
n <- if (is.na(arguments[[1L]])) 1e6 else as.numeric(arguments[[1L]])
device <- if (is.na(arguments[[2L]])) "host" else arguments[[2L]]
set.seed(1)
x <- matrix(stats::rnorm(32 * n) / sqrt(32), n, dimnames = list(NULL, paste0("x", 1:32)))
b <- seq(-1, 1, length.out = 32L)
data <- data.frame(x, y = as.double(stats::runif(n) < stats::plogis(x %*% b)))
row <- function(label, time, ours = time) {
  cat(sprintf("%-40s %10.1f ms %6.1f times ours\n", label, 1000 * time, time / ours))
}

logistic <- function(y, eta) dbinom(y, 1, plogis(eta), log = TRUE)
model <- function() gpu_model(logistic, eta = ~ 0 + ., data = data, device = device)
first <- system.time(fit <- gpu_fit(model()))[["elapsed"]]
whole <- seconds(function() gpu_fit(model()), 3L)
theirs <- system.time(reference <- stats::glm.fit(x, data$y, family = stats::binomial()))
stopifnot(max(abs(stats::coef(fit) - reference$coefficients)) < 1e-6)
row("whole fit", whole)
row("  its first call in this process", first, whole)
row("  glm.fit", theirs[["elapsed"]], whole)

m <- fit$model
gradient <- seconds(function() m$gr(b), 9L)
row("value and gradient", gradient)
row("  the Hessian", seconds(function() m$he(b)), gradient)

if (requireNamespace("TMB", quietly = TRUE)) {
  owd <- setwd(tempdir())
  writeLines(con = "logistic.cpp", c(
    "#include <TMB.hpp>",
    "template <class Type> Type objective_function<Type>::operator()() {",
    "  DATA_MATRIX(x); DATA_VECTOR(y); PARAMETER_VECTOR(b);",
    "  vector<Type> eta = x * b;",
    "  parallel_accumulator<Type> total(this);",
    "  for (int i = 0; i < y.size(); ++i) total -= dbinom_robust(y(i), Type(1), eta(i), true);",
    "  return total;",
    "}"
  ))
  utils::capture.output(invisible(TMB::compile("logistic.cpp", "-O2", openmp = TRUE)))
  dyn.load(TMB::dynlib("logistic"))
  setwd(owd)
  TMB::openmp(parallel::detectCores(), DLL = "logistic")
  tape <- TMB::MakeADFun(list(x = x, y = data$y), list(b = b), DLL = "logistic", silent = TRUE)
  stopifnot(max(abs(tape$gr(b) - m$gr(b))) < 1e-6)
  row("  TMB's gradient", seconds(function() tape$gr(b)), gradient)
}
