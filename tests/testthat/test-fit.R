articles <- function() stats::setNames(pscl::bioChemists, c("y", names(pscl::bioChemists)[-1L]))

test_that("a Poisson regression is glm()'s, through every method", {
  for (package in c("pscl", "sandwich", "broom")) skip_if_not_installed(package)
  on_one_device()
  data <- articles()
  fit <- gpu_fit(gpu_model(poisson_row, eta = ~., data = data))
  reference <- glm(y ~ ., poisson, data, control = exactly)
  same <- function(f, ...) {
    expect_equal(f(fit, ...), f(reference, ...), ignore_attr = TRUE, tolerance = 1e-7)
  }
  for (f in list(coef, vcov, logLik, AIC, BIC, nobs, predict, model.matrix)) same(f)
  same(function(x) coef(summary(x)))
  same(sandwich::sandwich)
  same(sandwich::vcovHC, "HC1")
  same(sandwich::vcovCL, ~ment)
  same(function(x) as.data.frame(broom::tidy(x))[-1L])
  same(function(x) unlist(broom::glance(x)[c("logLik", "AIC", "BIC", "nobs")]))
  expect_equal(confint(fit, 2:3, 0.9), confint.default(reference, 2:3, 0.9), ignore_attr = TRUE)
  table <- anova(reference, test = "LRT")[-1L, ]
  expect_equal(as.list(anova(fit)[-1L]), as.list(table[c(1L, 2L, 5L)]), ignore_attr = TRUE)
  smaller <- gpu_fit(gpu_model(poisson_row, eta = ~ . - ment, data = data))
  expect_equal(anova(smaller, fit)$Chisq, c(NA, table$Deviance[[5L]]))
  fewer <- gpu_fit(gpu_model(poisson_row, eta = ~., data = data[-1L, ]))
  expect_error(anova(fit, fewer), "same rows")
  expect_error(predict(fit, type = "response"), class = "strictgpu_error_argument")
  expect_error(predict(fit, transform(data, fem = "none")), "new level")
  expect_output(print(summary(fit)), "eta.kid5 +-0.18488.*915 rows")
  withr::local_pdf(NULL)
  plot(fit, which = 2L, main = "Rows")
  expect_lt(graphics::par("usr")[[3L]], min(dpois(data$y, fitted(reference), log = TRUE)))
  expect_identical(expect_invisible(plot(fit)), fit)
})

test_that("fits agree with glm.nb(), zeroinfl() and survreg()", {
  skip_on_cran()
  for (package in c("MASS", "pscl", "survival", "numDeriv")) skip_if_not_installed(package)
  data <- articles()
  for (device in test_devices("double", c("cuda", "host"))) {
    m <- gpu_model(function(y, eta, size) dnbinom(y, mu = exp(eta), size = exp(size), log = TRUE),
      eta = ~ fem + ment, size = ~1, data = data, device = device
    )
    reference <- MASS::glm.nb(y ~ fem + ment, data, control = exactly)
    wanted <- c(coef(reference), log(reference$theta))
    expect_same_fit(gpu_fit(m), wanted)
    expect_lt(max(abs(nlminb(m$start, m$fn, m$gr, m$he)$par - wanted)), 1e-6)

    inflated <- function(y, eta, zero) {
      log(plogis(zero) * (y == 0) + plogis(-zero) * dpois(y, exp(eta)))
    }
    fit <- gpu_fit(gpu_model(inflated, eta = ~., zero = ~ment, data = data, device = device))
    reference <- pscl::zeroinfl(y ~ . | ment, data, reltol = 1e-16)
    expect_same_fit(fit, coef(reference))
    # Its own standard errors come from coarse differences.
    x <- model.matrix(y ~ ., data)
    by_hand <- function(p) sum(inflated(data$y, x %*% p[1:6], p[[7L]] + p[[8L]] * data$ment))
    expect_same_fit(fit, coef(reference), sqrt(diag(solve(-numDeriv::hessian(by_hand, coef(fit))))))
    expect_named(predict(fit, data[1:2, ]), c("eta", "zero"))

    weibull <- function(time, status, eta, s) {
      if (status == 2) {
        dweibull(time, exp(-s), exp(eta), log = TRUE)
      } else {
        pweibull(time, exp(-s), exp(eta), lower.tail = FALSE, log.p = TRUE)
      }
    }
    lung <- survival::lung
    fit <- gpu_fit(gpu_model(weibull, eta = ~ age + ph.ecog, s = ~1, data = lung, device = device))
    reference <- survival::survreg(survival::Surv(time, status) ~ age + ph.ecog, lung)
    expect_same_fit(fit, c(coef(reference), log(reference$scale)), standard_errors(reference))
  }
})

test_that("single precision fits many rows and badly scaled columns", {
  skip_on_cran()
  data <- made_up_counts(200000L)
  formula <- ~ x + year + I(year^2)
  reference <- glm(update(formula, y ~ .), poisson, data, control = exactly)
  for (device in test_devices()) {
    m <- gpu_model(poisson_row, eta = formula, data = data, precision = "single", device = device)
    fit <- gpu_fit(m)
    expect_true(fit$converged)
    expect_lt(max(abs(coef(fit) - coef(reference)) / fit$se), 1e-3)
    expect_lt(max(abs(fit$se / standard_errors(reference) - 1)), 1e-5)
    expect_lt(abs(logLik(fit) - logLik(reference)), 0.01)
  }
})

test_that("a fit finds its way from a saddle, and from far off", {
  skip_on_cran()
  on_one_device()
  mixture <- function(eruptions, m1, m2, s, w) {
    log(plogis(w) * dnorm(eruptions, m1, exp(s)) + plogis(-w) * dnorm(eruptions, m2, exp(s)))
  }
  fit <- gpu_fit(gpu_model(mixture, m1 = ~1, m2 = ~1, s = ~1, w = ~1, data = faithful))
  best <- optim(c(2, 4, -1, 0), function(p) -sum(do.call(mixture, c(faithful[1L], p))),
    method = "BFGS", control = list(reltol = 1e-14)
  )
  expect_equal(fit$loglik, -best$value, tolerance = 1e-9)
  data <- transform(cars, dist = 1e9 + 1e4 * dist)
  normal <- function(dist, mu, s) dnorm(dist, mu, exp(s), log = TRUE)
  reference <- lm(dist ~ speed, data)
  expect_same_fit(
    gpu_fit(gpu_model(normal, mu = ~speed, s = ~1, data = data)),
    c(coef(reference), log(mean(residuals(reference)^2)) / 2)
  )
})

test_that("a slope with no curvature is followed, and never taken for a maximum", {
  skip_on_cran()
  on_one_device()
  huber <- function(y, mu) if (abs(y - mu) < 1) -(y - mu)^2 / 2 else 0.5 - abs(y - mu)
  data <- data.frame(y = 1e5 + c(-9, -0.5, 0, 0.2, 30))
  expect_same_fit(gpu_fit(gpu_model(huber, mu = ~1, data = data)), 1e5 - 0.1)
  endless <- gpu_model(function(y, mu) y * mu, mu = ~1, data = data)
  fit <- suppressWarnings(gpu_fit(endless, max_iterations = 5), classes = "strictgpu_warning")
  expect_false(fit$converged)
})

test_that("a fit says what went wrong", {
  on_one_device()
  data <- made_up_counts(600L)
  fit_of <- function(eta, data, ...) gpu_fit(gpu_model(poisson_row, eta = eta, data = data), ...)
  expect_warning(fit <- fit_of(~ x + k, data, max_iterations = 1),
    class = "strictgpu_warning_convergence"
  )
  expect_false(fit$converged)
  expect_output(print(fit), "did not converge")

  expect_warning(fit <- fit_of(~ x + I(2 * x) + o, data), "ne `eta.x`, `eta.I.2 . x.`\\.$")
  reference <- glm(y ~ x + o, poisson, data, control = exactly)
  expect_equal(unname(fit$se), c(standard_errors(reference), NA)[c(1, 4, 4, 3)], ignore_attr = TRUE)
  expect_equal(AIC(fit), AIC(reference))

  apart <- transform(data, y = y * (k != 2))
  expect_warning(fit <- fit_of(~ x + k, apart), "no maximum.* `eta.k2`\\.")
  expect_false(fit$converged)

  data$y[c(17L, 40L)] <- c(-1, 0.5)
  error <- expect_error(fit_of(~ g + x, data[-1L, ]), "row 17 ")
  expect_s3_class(error, "strictgpu_error_likelihood")
  expect_identical(error$rows, c(17L, 40L))
})

test_that("a fit is saved with one copy of its columns", {
  on_one_device()
  data <- data.frame(matrix(sin(1:30000), 1000L), y = 1)
  formula <- stats::as.formula("~ .", globalenv())
  m <- gpu_model(poisson_row, eta = formula, data = data)
  expect_lt(length(serialize(m, NULL)), 1.3 * length(serialize(data, NULL)))
})

test_that("what was saved in format 1 opens whole", {
  on_one_device()
  saved <- readRDS(test_path("fixtures", "models-1.rds"))
  reference <- glm(breaks ~ wool + I(1e9 * as.integer(tension)), poisson, warpbreaks)
  expect_equal(predict(saved$fit, warpbreaks), predict(reference))
  expect_equal(anova(saved$fit)$Chisq, anova(reference)$Deviance[-1L])
  expect_same_fit(gpu_fit(saved$fit$model), coef(reference))
  expect_equal(unname(saved$levels$gr()), 1 - 70:1)
  expect_identical(saved$derivative(2), 12)
})

test_that("a saved fit works in another process", {
  skip_on_cran()
  on_one_device()
  data <- made_up_counts()
  fit <- gpu_fit(gpu_model(poisson_row, eta = ~ g + x, data = data))
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  use <- function(fit, data) list(predict(fit, data[1:3, ]), anova(fit)$Chisq, fit$model$gr())
  environment(use) <- globalenv()
  there <- callr::r(function(path, use, data) use(readRDS(path), data), list(path, use, data))
  expect_equal(there, use(fit, data))
})
