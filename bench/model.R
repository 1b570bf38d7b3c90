# Models' gradients and Hessians on a card, beside JAX's.
#
#   Rscript bench/model.R [rows] [device ...]
#
# The default is 1e7 rows, and ten times as many for the mixture, on the best GPU of each backend.
# Times are wall clock from R. Each value is checked against stats, and each derivative against
# differences of the one before. JAX is measured at 1e7 rows, if $PYTHON, or python3, has it.
source("bench/common.R")

arguments <- commandArgs(trailingOnly = TRUE)
n <- if (length(arguments) > 0L) as.numeric(arguments[[1L]]) else 1e7
found <- subset(gpu_devices(), usable & fp64 & type == "gpu")
devices <- if (length(arguments) > 1L) arguments[-1L] else found$id[!duplicated(found$backend)]
jax <- if (n == 1e7) {
  lines <- suppressWarnings(system2(Sys.getenv("PYTHON", "python3"), "bench/model_jax.py", TRUE))
  if (length(lines) > 0L) jsonlite::fromJSON(lines[[length(lines)]])
}

report <- function(job, device, f, peak) {
  ours <- seconds(f, 7L, 10L)
  beside <- if (!is.null(jax[[job]])) {
    sprintf("JAX %7.2f ms, %5.1f times as long", 1000 * jax[[job]], jax[[job]] / ours)
  }
  cat(sprintf("%-27s %-9s %8.3f ms ", job, device, 1000 * ours), beside, peak(), "\n")
}

# `loglik` is the sum by stats.
measure <- function(name, f, formulas, data, par, loglik, hessian = FALSE) {
  for (device in devices) {
    gc()
    before <- gpu_memory(device, trim = TRUE)$in_use
    m <- do.call(gpu_model, c(list(f), formulas, list(data = data, device = device)))
    step <- 1e-5 * cos(seq_along(par))
    change <- function(f) (f(par + step) - f(par - step)) / 2
    stopifnot(
      abs(m$fn(par) / loglik + 1) < 1e-12, abs(sum(m$gr(par) * step) / change(m$fn) - 1) < 1e-5,
      !hessian || isTRUE(all.equal(drop(m$he(par) %*% step), change(m$gr), tolerance = 1e-6))
    )
    bytes <- nrow(data) * sum(ifelse(vapply(data, is.double, NA), 8, 4))
    held <- function() sum(gpu_memory(device)[c("in_use", "pooled")]) - before
    peak <- function() sprintf("memory %.2f times the data", held() / bytes)
    report(paste(name, "gradient"), device, function() c(m$fn(par), m$gr(par)), peak)
    if (hessian) report(paste(name, "Hessian"), device, function() m$he(par), peak)
    rm(m)
  }
}

for (device in devices) cat(device, "is", gpu_device(device)$name, "\n")
set.seed(1)
data <- list2DF(sapply(paste0("x", 1:32), function(x) gpu_rnorm(n) / sqrt(32), simplify = FALSE))
b <- seq(-1, 1, length.out = 32L)
eta <- Reduce(`+`, Map(`*`, data, b))
data$y <- as.double(stats::runif(n) < stats::plogis(eta))
loglik <- sum(stats::dbinom(data$y, 1, stats::plogis(eta), log = TRUE))
measure("logistic", function(y, eta) {
  y * eta + plogis(eta, lower.tail = FALSE, log.p = TRUE)
}, list(eta = ~ 0 + .), data, b, loglik, TRUE)
measure("logistic by dbinom", function(y, eta) {
  dbinom(y, 1, plogis(eta), log = TRUE)
}, list(eta = ~ 0 + .), data, b, loglik, TRUE)

data$y <- as.double(stats::rpois(n, 3))
measure(
  "negative binomial", function(y, eta, size) dnbinom(y, exp(size), mu = exp(eta), log = TRUE),
  list(eta = ~ 0 + ., size = ~1), data, c(b, 0.5),
  sum(stats::dnbinom(data$y, exp(0.5), mu = exp(eta), log = TRUE)), TRUE
)

mixture <- function(x, m1, s1, m2, s2, w) {
  log(plogis(w) * dnorm(x, m1, exp(s1)) + (1 - plogis(w)) * dnorm(x, m2, exp(s2)))
}
data <- data.frame(x = gpu_rnorm(10 * n))
measure(
  "mixture", mixture, list(m1 = ~1, s1 = ~1, m2 = ~1, s2 = ~1, w = ~1), data, c(0, 0, 1, 0.1, 0.2),
  sum(mixture(data$x, 0, 0, 1, 0.1, 0.2))
)

censored <- function(x, shape, scale) {
  ifelse(x < 3,
    dgamma(x, exp(shape), scale = exp(scale), log = TRUE),
    pgamma(x, exp(shape), scale = exp(scale), lower.tail = FALSE, log.p = TRUE)
  )
}
data <- data.frame(x = stats::rgamma(n, 2.5))
measure(
  "censored gamma", censored, list(shape = ~1, scale = ~1), data, c(0.9, 0),
  sum(censored(data$x, 0.9, 0))
)

data <- data.frame(x = stats::rnorm(n), group = factor(sample.int(1000L, n, TRUE)))
effects <- stats::rnorm(1000L, sd = 0.1)
measure(
  "1,000 groups", function(x, mu) dnorm(x, mu, log = TRUE), list(mu = ~ 0 + group), data, effects,
  sum(stats::dnorm(data$x, effects[data$group], log = TRUE))
)
