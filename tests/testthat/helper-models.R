# Where a test is of R's side, or of a pass, one device serves.
on_one_device <- function(frame = parent.frame()) {
  devices <- test_devices("double")
  withr::local_options(strictgpu.device = devices[[length(devices)]], .local_envir = frame)
}

poisson_row <- function(y, eta) dpois(y, exp(eta), log = TRUE)
environment(poisson_row) <- globalenv() # a helper's own would pass for the package

exactly <- stats::glm.control(epsilon = 1e-13, maxit = 50L)

# Counts, with factors on both sides of the size from which they are indexes.
made_up_counts <- function(n = 3000L) {
  withr::local_seed(1L)
  level <- function(size) factor(sample.int(size, n, TRUE))
  data <- data.frame(
    g = level(70L), h = level(66L), k = level(3L), x = stats::rnorm(n), o = stats::runif(n),
    year = sample(1990:2020, n, TRUE), w = stats::rpois(n, 3)
  )
  data$y <- stats::rpois(n, exp(1 + 0.2 * data$x + data$o))
  data
}

# Each estimate and standard error on its own, where expect_equal() would take a mean.
expect_same_fit <- function(fit, estimates, se = NULL) {
  testthat::expect_true(fit$converged)
  testthat::expect_lt(max(abs(stats::coef(fit) - estimates) / pmax(abs(estimates), fit$se)), 1e-6)
  if (!is.null(se)) testthat::expect_lt(max(abs(fit$se / se - 1)), 1e-5)
}

standard_errors <- function(fit) sqrt(diag(stats::vcov(fit)))

# Makes models take the kernels of a GPU, or those of a CPU, on any device.
local_grouped <- function(grouped, frame = parent.frame()) {
  assign("grouped_models", grouped, the)
  withr::defer(assign("grouped_models", NULL, the), frame)
}
