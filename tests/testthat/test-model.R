normal_row <- function(y, mu, s) dnorm(y, mu, exp(s), log = TRUE)

# The same model in plain R, for the model matrices `x` and `z`.
normal_by_hand <- function(y, x, z, w, par) {
  s <- drop(z %*% par[-seq_len(ncol(x))])
  r <- (y - drop(x %*% par[seq_len(ncol(x))])) / exp(s)
  scores <- cbind(x * (w * r / exp(s)), z * (w * (r^2 - 1)))
  cross <- crossprod(x, z * (2 * w * r / exp(s)))
  list(
    fn = sum(w * (r^2 / 2 + s + log(2 * pi) / 2)), gr = -colSums(scores), scores = scores,
    he = rbind(
      cbind(crossprod(x, x * (w / exp(2 * s))), cross),
      cbind(t(cross), crossprod(z, z * (2 * w * r^2)))
    )
  )
}

expect_as_by_hand <- function(mu, s, data, tolerance, ...) {
  m <- gpu_model(normal_row, s = s, mu = mu, data = data, weights = data$w, ...)
  par <- 0.1 * cos(seq_along(m$start))
  wanted <- normal_by_hand(data$y, model.matrix(mu, data), model.matrix(s, data), data$w, par)
  for (what in names(wanted)) {
    got <- m[[what]](par)
    error <- max(abs(got - wanted[[what]])) / max(abs(wanted[[what]]))
    testthat::expect_lt(error, tolerance, label = paste(what, deparse(mu), toString(list(...))))
    testthat::expect_identical(m[[what]](par), got)
  }
}

test_that("value, gradient, Hessian and scores are right, in either shape of kernel", {
  data <- made_up_counts(2999L)
  data$wide <- matrix(sin(seq_len(2999L * 83L)^1.5), 2999L)
  for (device in test_devices()) {
    has_doubles <- gpu_device(device)$fp64
    check <- function(mu, s) {
      expect_as_by_hand(mu, s, data, if (has_doubles) 1e-12 else 1e-5,
        device = device, precision = if (has_doubles) "double" else "single"
      )
    }
    check(~ x + k, ~1)
    if (!identical(Sys.getenv("NOT_CRAN"), "true")) next
    # The host can show a GPU's kernels, as it has work-groups.
    for (grouped in if (device == "host") c(FALSE, TRUE) else list(NULL)) {
      local_grouped(grouped)
      check(~wide, ~ x + k)
      check(~ g * x + h, ~ 0 + g)
    }
    local_grouped(NULL)
  }
})

test_that("rows that take several launches are each counted once", {
  skip_on_cran()
  data <- made_up_counts(140001L)
  for (device in test_devices("double", c("cuda", "host"))) {
    m <- gpu_model(poisson_row, eta = ~ 0 + g + h + x, data = data, device = device)
    par <- 0.1 * cos(seq_along(m$start))
    mu <- exp(par[data$g] + c(0, par[71:135])[data$h] + par[[136L]] * data$x)
    r <- mu - data$y
    expect_equal(unname(m$gr(par)), c(rowsum(r, data$g), rowsum(r, data$h)[-1L], sum(r * data$x)))
    expect_equal(unname(diag(m$he(par))[1:70]), c(rowsum(mu, data$g)))
    m <- gpu_model(poisson_row, eta = ~ x + o, data = data, device = device)
    expect_equal(m$he(numeric(3L)), crossprod(model.matrix(~ x + o, data)), ignore_attr = TRUE)
  }
})

test_that("formulas, weights, subsets, contrasts and missing values act as in glm()", {
  skip_on_cran()
  on_one_device()
  data <- made_up_counts()
  data$x[c(5L, 900L)] <- NA
  data$k <- as.character(data$k)
  new <- made_up_counts(3100L)[3001:3100, ]
  formulas <- list(
    ~ k * g + offset(o), ~ 0 + g:k + x, ~ splines::ns(year, 3) * k + poly(o, 2):h,
    ~ year + I(year^2) + I(1e12 * x) + k
  )
  for (formula in formulas) {
    contrasts <- list(k = "contr.sum")
    fit <- gpu_fit(gpu_model(poisson_row,
      eta = formula, data = data, weights = w, subset = g != 7 & o > 0.1, contrasts = contrasts,
      na.action = na.exclude
    ))
    reference <- glm(update(formula, y ~ .), poisson, data,
      weights = w, subset = g != 7 & o > 0.1, contrasts = contrasts, na.action = na.exclude,
      control = exactly
    )
    expect_named(coef(fit), paste0("eta.", names(coef(reference))))
    expect_same_fit(fit, coef(reference), standard_errors(reference))
    expect_identical(nobs(fit), nobs(reference))
    expect_equal(predict(fit), predict(reference))
    expect_equal(
      predict(fit, new[new$g != 7, ], se.fit = TRUE),
      predict(reference, new[new$g != 7, ], se.fit = TRUE)[1:2],
      tolerance = 1e-6
    )
  }
})

test_that("a factor of very many levels is an index, and its fit is sparse", {
  skip_on_cran()
  on_one_device()
  withr::local_seed(2L)
  data <- data.frame(g = factor(sample(rep(1:50000, 3L))), x = rnorm(150000L))
  data$y <- as.integer(data$g) %% 7 + 0.5 * data$x + rnorm(150000L)
  m <- gpu_model(normal_row, mu = ~ g + x, s = ~1, data = data)
  expect_s4_class(m$he(m$start), "sparseMatrix")
  fit <- gpu_fit(m)
  within <- function(v) v - ave(v, data$g)
  slope <- sum(within(data$x) * within(data$y)) / sum(within(data$x)^2)
  sd <- sqrt(mean((within(data$y) - slope * within(data$x))^2))
  means <- c(rowsum(data$y - slope * data$x, data$g)) / 3
  centres <- c(rowsum(data$x, data$g)) / 3
  slope_se <- sd / sqrt(sum(within(data$x)^2))
  expect_same_fit(fit, c(means[[1L]], means[-1L] - means[[1L]], slope, log(sd)), c(
    sqrt(sd^2 / 3 + (centres[[1L]] * slope_se)^2),
    sqrt(2 * sd^2 / 3 + ((centres[-1L] - centres[[1L]]) * slope_se)^2), slope_se, sqrt(1 / 300000)
  ))
  expect_identical(colnames(vcov(fit)), c("mu.(Intercept)", "mu.x", "s.(Intercept)"))
  expect_output(print(summary(fit)), "49999 levels of `g`")
  expect_error(
    gpu_model(normal_row, mu = ~g, s = ~1, data = data, contrasts = list(g = "contr.sum")),
    "too many for dummy columns",
    class = "strictgpu_error_unsupported"
  )
})

test_that("rows may stream, or be spread over devices or workers", {
  skip_on_cran()
  data <- made_up_counts()
  devices <- test_devices("double")
  model <- function(...) gpu_model(poisson_row, eta = ~ g + x, data = data, ...)
  whole <- model(device = devices[[1L]])
  par <- 0.1 * cos(seq_along(whole$start))
  expect_same <- function(m) {
    for (what in c("fn", "gr", "he", "scores")) {
      expect_equal(m[[what]](par), whole[[what]](par), tolerance = 1e-13)
    }
  }
  expect_same(model(device = c(devices, devices[[1L]])))

  withr::with_options(list(strictgpu.model_bytes = 30000), {
    before <- gpu_memory(devices[[1L]], trim = TRUE)$buffers
    expect_message(m <- model(device = devices[[1L]]), class = "strictgpu_message_streaming")
  })
  expect_same(m)
  shards <- model_placement(model_state(m))$shards
  expect_lt(sum(vapply(shards, function(x) length(x$pointer) * x$rows[["count"]], 0)) * 20, 30000)
  expect_lt(gpu_memory(devices[[1L]])$buffers - before, 3 * length(shards))

  cluster <- parallel::makeCluster(2L)
  m <- model(cluster = cluster, device = devices[[1L]])
  expect_same(m)
  saved <- serialize(m, NULL)
  parallel::stopCluster(cluster)
  expect_error(m$fn(par), class = "strictgpu_error_worker")
  expect_same(unserialize(saved))
})

test_that("a device that runs out of memory is given less to keep", {
  on_one_device()
  m <- gpu_model(poisson_row, eta = ~ x + o, data = made_up_counts())
  wanted <- m$gr()
  placed <- model_placement(model_state(m))
  most <- 300
  placed$shards[[1L]]$pointer <- NULL
  placed$upload <- function(placed, shard) {
    if (shard$rows[["count"]] > most) abort_gpu("memory", "Full.", device = shard$device$id)
    upload_shard(placed, shard)
  }
  expect_message(expect_equal(m$gr(), wanted), class = "strictgpu_message_streaming")
  most <- 0
  expect_error(suppressMessages(m$gr()), class = "strictgpu_error_memory")
  most <- 300
  expect_equal(m$gr(), wanted)
})

test_that("a model keeps what its function read, and its start can be given in part", {
  on_one_device()
  shift <- 2
  table <- sqrt(1:100)
  f <- function(y, mu, s, times = 1) dnorm(y * times, mu + shift + table[y], s, log = TRUE)
  data <- data.frame(y = c(1L, 4L, 9L))
  m <- gpu_model(f, mu = ~1, s = ~1, data = data, start = c(`mu.(Intercept)` = -1))
  expect_identical(unname(m$start), c(-1, 1))
  shift <- table <- 0
  wanted <- -sum(dnorm(data$y, 1 + 1:3, log = TRUE))
  expect_equal(c(m$fn(), unserialize(serialize(m, NULL))$fn()), c(wanted, wanted))
  m$fn(c(5, 5))
  expect_equal(unname(m$gr(c(-1, 1))), c(-5, -24))
  expect_identical(unname(gpu_model(normal_row,
    mu = ~y, s = ~1, data = data, start = list(s = 2, mu = 3)
  )$start), c(3, 0, 2))
})

test_that("a gradient that meets 0 times infinity is worked out again with care", {
  on_one_device()
  data <- data.frame(top = c(1, Inf))
  m <- gpu_model(function(top, s) pnorm(top * exp(s), log.p = TRUE), s = ~1, data = data)
  expect_equal(unname(m$gr(0)), -dnorm(1) / pnorm(1))
  expect_true(is.finite(m$he(0)))
})

test_that("a wrong model is refused in its own words", {
  on_one_device()
  data <- data.frame(y = 1:3, x = c(1, Inf, 2), f = factor(1:3), row.names = c("a", "b", "c"))
  refused <- function(pattern, ..., f = poisson_row, kind = "argument") {
    expect_error(gpu_model(f, ...), pattern, class = paste0("strictgpu_error_", kind))
  }
  refused("needs a formula", data = data)
  refused("`data` is missing", eta = ~1)
  refused("a data frame", eta = ~1, data = 1:3)
  refused("name of a different argument", mu = ~1, data = data)
  refused("no left side", eta = y ~ x, data = data)
  refused("`y` of `f` is no column", eta = ~1, data = data["x"])
  refused("'absent' not found", eta = ~absent, data = data)
  refused("not finite, in row b", eta = ~x, data = data)
  refused("Compare a factor", eta = ~1, data = transform(data, y = f))
  refused("not negative", eta = ~1, data = data, weights = -y)
  refused("each row", eta = ~1, data = data, weights = 1:2)
  refused("No row", eta = ~1, data = data, subset = y > 5)
  refused("no coefficient", eta = ~0, data = data)
  refused("all 3 coefficients", eta = ~f, data = data, start = 1:2)
  refused("missing values", eta = ~1, data = data[c(1L, NA), ], na.action = na.fail)
  refused("random", eta = ~1, data = data, f = function(eta) rnorm(1) * eta, kind = "unsupported")
  refused("count", y = ~1, eta = ~1, data = data, kind = "unsupported")
  expect_error(gpu_model(poisson_row, eta = ~1, data = data)$fn(1:2), "1 numbers")
  endless <- function(y, eta) {
    while (y > 0) eta <- eta / 2
    eta
  }
  withr::local_options(strictgpu.max_iterations = 100)
  refused("loop did not end", eta = ~1, data = data, f = endless, kind = "kernel")
})
