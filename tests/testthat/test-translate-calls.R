edges <- c(-Inf, -7.5, -3, -2.5, -1, -0.5, 0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 10, Inf, NA, NaN)

expect_cases <- function(cases, inputs, ulp, device, precision) {
  formals <- lapply(inputs, function(x) rlang::missing_arg())
  kernel <- gpu_kernel(switching_function(formals, cases), precision = precision, device = device)
  inputs <- lapply(inputs, rounded_to, precision)
  for (i in seq_along(cases)) {
    actual <- suppressWarnings(do.call(kernel, c(inputs, case = i)))
    expected <- rounded_to(suppressWarnings(eval(cases[[i]], inputs)), precision)
    expect_same(actual, expected, ulp, precision, paste(device, precision, deparse(cases[[i]])))
  }
}

# R does not say whether NA or NaN wins when they meet.
pairs_of <- function(values) {
  grid <- expand.grid(x = values, y = values)
  as.list(grid[!(is.na(grid$x) & is.na(grid$y) & is.nan(grid$x) != is.nan(grid$y)), ])
}

test_that("exact operations on reals give R's values at the edges", {
  skip_on_cran()
  cases <- expression(
    x + y, x - y, x * y, x / y, ifelse(is.na(x), x, x %% y), x %/% y, -x, x^2, abs(x), sign(x),
    floor(x), ceiling(x),
    trunc(x), round(x), x < y, x >= y, x == y, x != y, x & y, x | y, !x, xor(x, y), pmin(x, y),
    pmax(x, y, 1), pmin(x, y, na.rm = TRUE), ifelse(x, y, 2L), is.na(x), is.nan(x), is.nan(-x * 2),
    is.finite(x), is.infinite(x), as.integer(x), as.logical(x), NA & x
  )
  inputs <- pairs_of(edges)
  for_each_place(function(device, precision) {
    expect_cases(cases, inputs, 0, device, precision)
  })
})

test_that("integers keep R's meaning", {
  skip_on_cran()
  most <- .Machine$integer.max
  inputs <- pairs_of(c(-most, -46341L, -7L, -2L, -1L, 0L, 1L, 3L, 46341L, most, NA))
  cases <- expression(
    x + y, x - y, x * y, x %/% y, x %% y, -x, abs(x), x < y, x == y, pmin(x, y), x & y,
    pmax(x, y, na.rm = TRUE), ifelse(x > 0L, y, x), is.na(x + y), (x > 0L) + (y > 0L)
  )
  for_each_place(function(device, precision) expect_cases(cases, inputs, 0, device, precision))
})

test_that("the Math group and powers are close to R's, and agree on what is missing", {
  skip_on_cran()
  cases <- expression(
    x^y, sqrt(x), exp(x), expm1(x), log(x), log1p(x), log2(x), log10(x), log(abs(x), 3), cos(x),
    sin(x), tan(x), cospi(x), sinpi(x), tanpi(x), acos(x), asin(x), atan(x), atan2(x, y), cosh(x),
    sinh(x), tanh(x), acosh(x), asinh(x), atanh(x), gamma(x), lgamma(x + 0.125 * 40),
    digamma(abs(x) + 2),
    trigamma(pmax(x, -100)), factorial(x)
  )
  inputs <- pairs_of(edges)
  for_each_place(function(device, precision) {
    if (builds_quickly(device)) expect_cases(cases, inputs, 16, device, precision)
  })
  for (device in Filter(Negate(builds_quickly), test_devices("single"))) {
    expect_cases(expression(sqrt(x), log(x), sinpi(x), tanh(x)), inputs, 16, device, "single")
  }
})

test_that("powers, logarithms and rounding are exact where R's are", {
  skip_on_cran()
  cases <- expression(x^y, log10(x), log2(x), round(x, y), signif(x, y), x %% y, x %/% y)
  for_each_place(function(device, precision) {
    if (!builds_quickly(device)) {
      return()
    }
    fn <- switching_function(alist(x = , y = 0), cases) # nolint
    k <- gpu_kernel(fn, precision = precision, device = device)
    run <- function(case, x, y = 0) k(x, rep_len(y, length(x)), case)
    whole <- expand.grid(x = c(-10:-1, 2:10) + 0, y = 0:7 + 0)
    expect_same(run(1L, whole$x, whole$y), whole$x^whole$y, info = device)
    expect_same(run(1L, rep(2, 201), -100:100 + 0), 2^(-100:100), info = device)
    expect_same(run(1L, (1:500)^2, 0.5), 1:500 + 0, info = device)
    expect_same(run(2L, 10^(0:10)), 0:10 + 0, info = device)
    expect_same(run(3L, 2^(-100:100)), -100:100 + 0, info = device)
    expect_same(run(4L, c(1250, 1350, -0.125, 0.375), c(-2, -2, 2, 2)),
      rounded_to(c(1200, 1400, -0.12, 0.38), precision),
      info = device
    )
    expect_same(run(6L, c(2^100, -2^100, 2^30 + 128), 7), c(2, 5, 3), info = device)
    if (precision == "single") {
      return()
    }
    withr::local_seed(1)
    x <- c(
      0.15, 0.25, 0.35, 2.675, round(rnorm(2000) * 100, 3), rnorm(2000) * 10^runif(2000, -5, 9)
    )
    digits <- c(1, 1, 1, 2, rep(2, 2000), sample(-3:12, 2000, TRUE))
    expect_same(run(4L, x, digits), round(x, digits), info = device)
    expect_same(run(5L, x, digits), signif(x, digits), info = device)
    expect_same(run(2L, 10^(-300:300)), -300:300 + 0, info = device)
    expect_same(run(6L, c(1, 0.3, -1e-20), c(0.1, 0.1, 1)), c(1, 0.3, -1e-20) %% c(0.1, 0.1, 1), 1)
    expect_same(run(7L, c(1, 0.3), 0.1), c(9, 2), info = device)
  })
})

random_expression <- function(depth) {
  if (depth == 0L) {
    return(sample(expression(x, y, i, b), 1L)[[1L]])
  }
  first <- random_expression(depth - 1L)
  other <- function() {
    if (stats::runif(1L) < 0.7) {
      return(random_expression(sample(depth, 1L) - 1L))
    }
    sample(list(2L, -3L, 0.5, 0, -1.25, TRUE, NA, Inf), 1L)[[1L]]
  }
  binary <- c("+", "-", "*", "+", "-", "*", "<", ">=", "==", "!=", "&", "|", "pmin", "pmax")
  unary <- c("-", "!", "abs", "sqrt", "floor", "ceiling", "round", "sign", "is.na", "is.finite")
  switch(sample(5L, 1L, prob = c(8, 3, 1, 1, 2)),
    call(sample(binary, 1L), first, other()),
    call(sample(unary, 1L), first),
    # Adding 0 clears a zero's sign, which in R depends on the type that ifelse() happens to give.
    call("/", first, call("+", other(), 0)),
    call(sample(c("%%", "%/%"), 1L), call("round", first), sample(list(3L, -2L, 2.5), 1L)[[1L]]),
    call("ifelse", first, other(), other())
  )
}

test_that("random expressions give R's values on every device", {
  skip_on_cran()
  seed <- as.integer(Sys.getenv("STRICTGPU_TEST_SEED", "20240229"))
  withr::local_seed(seed)
  cases <- replicate(24L, random_expression(4L), simplify = FALSE)
  reals <- c(edges, round(stats::rnorm(30L) * 64) / 16)
  inputs <- list(
    x = sample(reals, 2000L, TRUE), y = sample(reals, 2000L, TRUE),
    i = sample(c(-9:9, NA), 2000L, TRUE), b = sample(c(TRUE, FALSE, NA), 2000L, TRUE)
  )
  fn <- switching_function(alist(x = , y = , i = , b = ), cases) # nolint
  for_each_place(function(device, precision) {
    rounding <- sapply(c("+", "-", "*", "/", "sqrt", "%%"), function(op) {
      function(...) rounded_to(get(op, baseenv())(...), precision)
    })
    kernel <- gpu_kernel(fn, precision = precision, device = device)
    for (case in seq_along(cases)) {
      actual <- suppressWarnings(do.call(kernel, c(inputs, case = case)))
      expected <- suppressWarnings(eval(cases[[case]], c(inputs, rounding)))
      # Either of NA and NaN may win when they meet.
      blur <- function(x) replace(x, is.na(x), NA)
      info <- paste(device, precision, "seed", seed, deparse1(cases[[case]]))
      expect_same(blur(actual), blur(expected), info = info)
    }
  })
})

test_that("results have R's types", {
  type_of <- function(expr) {
    fn <- as.function(c(alist(x = , i = , b = ), substitute(expr))) # nolint
    typeof(gpu_kernel(fn, device = last_device())(double(), integer(), logical()))
  }
  expect_identical(type_of(i / i), "double")
  expect_identical(type_of(i^2L), "double")
  expect_identical(type_of(i %/% 2L), "integer")
  expect_identical(type_of(b + b), "integer")
  expect_identical(type_of(-b), "integer")
  expect_identical(type_of(x > 0 & b), "logical")
  expect_identical(type_of(if (b) i else x), "double")
})

test_that("distributions go by their stats names, with R's matching", {
  skip_on_cran()
  fn <- function(x, log = FALSE) {
    dgamma(x, rate = 2, 3, log = log) + stats::pnorm(lower = FALSE, x, s = 2) +
      dnbinom(2, mu = x, size = 4) + qexp(0.5, x)
  }
  k <- gpu_kernel(fn, device = last_device())
  x <- c(0.25, 1, 7, NA)
  expect_equal(k(x), fn(x), tolerance = 1e-13)
  expect_equal(k(x, TRUE), fn(x, TRUE), tolerance = 1e-13)
  expect_error(gpu_kernel(function(x) dgamma(x)), "`shape` is missing.*dgamma\\(x\\)")
  expect_error(gpu_kernel(function(x) dnorm(x, sigma = 1)), class = "strictgpu_error_argument")
})

test_that("a kernel draws from one stream for each element, keyed by R's generator", {
  skip_on_cran()
  withr::local_seed(1)
  before <- .Random.seed
  k <- gpu_kernel(function(mu = 0) rnorm(1, mu) - rnorm(1), device = last_device())
  expect_identical(.Random.seed, before)
  x <- withr::with_seed(2, k(3, .n = 1e5))
  expect_identical(withr::with_seed(2, k(3, .n = 1e5)), x)
  expect_gt(ks.test(x, pnorm, 3, sqrt(2))$p.value, 1e-3)
})

test_that("what is not supported is an error that shows the call and says what to use", {
  refused <- function(fn, pattern) {
    expect_error(gpu_kernel(fn), pattern, class = "strictgpu_error_unsupported")
  }
  last_device()
  long <- 1:100
  again <- function(x) again(x - 1)
  refused(function(x) max(x, 0), "max\\(x, 0\\).*pmax")
  refused(function(x) x - mean(x), "mean\\(x\\).*gpu_vector")
  refused(function(x) x[2], "x\\[2\\].*outside the kernel")
  refused(function(x) besselJ(x, 1), "besselJ\\(x, 1\\).*r_kernels")
  refused(function(x) if (x > 0) 1, "Add an `else`")
  refused(function(x) if (x < 0) stop("no") else x, "stop.*Return NA")
  refused(function(x) x + "a", "cannot hold \"a\"")
  refused(function(x) x + long, "long.*argument")
  refused(function(x) x + nowhere, "nowhere")
  refused(function(x) nothing(x), "no such function")
  refused(function(x) again(x), "call themselves")
  refused(function(x, ...) x, "Name each argument")
  refused(function(x) rnorm(x), "rnorm\\(x\\).*Reduce it")
  refused(function(x) for (i in 1:2) x <- x + 1, "no value")
  refused(function(x) x[x < 0] <- 0, "ifelse")
  refused(function(x) long <<- x, "cannot change anything")
  refused(dnorm, "Wrap it")
})
