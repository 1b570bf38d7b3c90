test_that("Philox gives its published vectors", {
  code <- "
    __kernel void f(__global uint* output, const unsigned int count, const uint c0, const uint c1,
                    const uint c2, const uint c3, const uint key0, const uint key1) {
      sg_block x;
      x.word0 = c0;
      x.word1 = c1;
      x.word2 = c2;
      x.word3 = c3;
      x = sg_philox(x, key0, key1);
      const size_t i = get_global_id(0);
      output[i] = i == 0 ? x.word0 : i == 1 ? x.word1 : i == 2 ? x.word2 : x.word3;
    }"
  for (device in test_devices("single")) {
    kernel <- gpu_kernel(code, precision = "single", device = device)
    philox <- function(words) do.call(kernel, c(as.list(words), .n = 4L))
    expect_identical(philox(rep(0, 6L)), c(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8))
    expect_identical(philox(rep(0xffffffff, 6L)), c(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd))
    expect_identical(
      philox(c(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0)),
      c(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1)
    )
  }
})

test_that("a uniform number is the first 52 bits of its block", {
  for (device in test_devices("double")) {
    u <- draw_family("unif", 1L, list(min = 0, max = 1), 0, "double", device)
    expect_identical(u, (0x6627e8d5 * 2^20 + 0xe169c + 0.5) / 2^52)
  }
})

test_that("the uniform stream is the same on every device, and for every length and thread count", {
  uniform <- function(n, ...) withr::with_seed(7, gpu_runif(n, ...))
  n <- 3e6
  expected <- uniform(n, device = test_devices("double")[[1L]])
  rounded <- uniform(n, precision = "single", device = test_devices("single")[[1L]])
  expect_true(all(expected > 0 & expected < 1 & rounded > 0 & rounded < 1))
  expect_lte(max(abs(rounded / expected - 1)), 2^-22)
  for_each_place(function(device, precision) {
    same <- if (precision == "double") expected else rounded
    expect_true(identical(uniform(n, 0, 1, precision, device), same), info = device)
    expect_identical(uniform(1001L, 0, 1, precision, device), same[1:1001])
    resident <- uniform(n, gpu_vector(0, precision, device))
    expect_s3_class(resident, "gpu_vector")
    expect_true(identical(as.numeric(resident), same), info = device)
  })
  withr::local_options(strictgpu.threads = 1L)
  for (device in test_devices("double", "host")) {
    expect_true(identical(uniform(n, device = device), expected))
  }
})

test_that("normal numbers that share a block are independent, whatever the length", {
  normal <- function(n, ...) withr::with_seed(7, gpu_rnorm(n, ...))
  n <- 64 * 20000
  expected <- normal(n, device = test_devices("double")[[1L]])
  pairs <- matrix(expected, 64L)
  cells <- function(rows) cut(pairs[rows, ], qnorm(0:12 / 12))
  expect_gt(chisq.test(table(cells(1:32), cells(33:64)))$p.value, 1e-5)
  for (device in test_devices("double")) {
    for (size in c(1, 32, 33, 95, n - 7)) {
      first <- expected[seq_len(size)]
      expect_equal(normal(size, device = device), first, tolerance = 1e-15)
      resident <- normal(size, device = device, resident = TRUE)
      expect_equal(as.numeric(resident), first, tolerance = 1e-15)
      expect_equal(normal(size, mean = seq_len(size), device = device), first + seq_len(size))
    }
  }
})

test_that("set.seed() reproduces a result, and the next call differs", {
  local_gpu_device(test_devices("double")[[1L]])
  first <- withr::with_seed(1, list(gpu_rnorm(5), gpu_rnorm(5)))
  expect_identical(withr::with_seed(1, gpu_rnorm(5)), first[[1L]])
  expect_length(intersect(first[[1L]], first[[2L]]), 0L)
})

test_that("results have stats' types and lengths", {
  local_gpu_device(test_devices("double")[[1L]])
  expect_type(gpu_rpois(3, 2), "integer")
  expect_type(gpu_rpois(3, 1e12), "double")
  expect_identical(gpu_rpois(0, 2), integer())
  expect_length(gpu_rnorm(c(5, 5, 5)), 3L)
  expect_identical(gpu_rnorm(3, c(a = 1, b = 2), 0), c(1, 2, 1))
  expect_warning(counts <- gpu_rpois(2, c(0, -1)), "NAs produced")
  expect_identical(counts, c(0L, NA))
  expect_error(gpu_rnorm(-1), class = "strictgpu_error_argument")
})

# Pearson's test on cells that reach out to tails of 2e-5.
goodness_of_fit <- function(x, family, parameters) {
  probabilities <- c(2e-5, 2e-4, 2e-3, 1:39 / 40, 1 - c(2e-3, 2e-4, 2e-5))
  breaks <- unique(call_reference("q", family, probabilities, parameters))
  expected <- length(x) * diff(c(0, call_reference("p", family, breaks, parameters), 1))
  observed <- tabulate(findInterval(x, breaks, left.open = TRUE) + 1L, length(expected))
  terms <- ifelse(observed == expected, 0, (observed - expected)^2 / expected)
  if (anyNA(x)) 0 else pchisq(sum(terms), sum(expected > 0) - 1L, lower.tail = FALSE)
}

test_that("the test of fit sees a wrong spread and a missing tail", {
  x <- withr::with_seed(1, rnorm(4e5))
  standard <- list(mean = 0, sd = 1)
  expect_gt(goodness_of_fit(x, "norm", standard), 1e-5)
  expect_lt(goodness_of_fit(1.02 * x, "norm", standard), 1e-5)
  expect_lt(goodness_of_fit(x[abs(x) < 3.5], "norm", standard), 1e-5)
})

test_that("every family fits its distribution, on both sides of each change of method", {
  skip_on_cran()
  cases <- list(
    norm = c(1, 2), lnorm = c(1, 2), exp = 3, logis = c(1, 2), cauchy = c(1, 2),
    weibull = c(0.5, 2), unif = c(-1, 2), gamma = c(0.25, 1), gamma = c(1, 2), gamma = c(1e6, 1),
    chisq = 3, beta = c(0.25, 1.5), beta = c(2, 5), beta = c(0.5, 1e4), t = 0.75, t = 5, t = Inf,
    f = c(1, 10), f = c(30, Inf), binom = c(1, 2^-12), binom = c(19, 0.5), binom = c(20, 0.5),
    binom = c(1e6, 2^-16), binom = c(300, 0.875), binom = c(1e7, 0.375), pois = 0.125, pois = 9.75,
    pois = 10, pois = 100, pois = 5e6, pois = 1e7, nbinom = c(0.5, 0.125), nbinom = c(400, 0.75),
    nbinom_mu = c(3, 20), nbinom_mu = c(1e9, 4), geom = 0.25, hyper = c(1, 1, 1),
    hyper = c(10, 7, 8), hyper = c(3, 1e5, 1e3), hyper = c(6000, 9000, 14000)
  )
  expect_setequal(names(cases), kernel_families())
  for_each_place(function(device, precision) {
    for (i in seq_along(cases)) {
      family <- names(cases)[[i]]
      parameters <- structure(as.list(cases[[i]]), names = stats_parameter_names(family))
      x <- draw_family(family, 4e5, parameters, i, precision, device)
      label <- paste(family, toString(parameters), precision, device)
      expect_gt(goodness_of_fit(x, family, parameters), 1e-5, label = label)
    }
  })
})

test_that("extreme parameters give the right proportions and moments", {
  skip_on_cran()
  n <- 1e5
  for (device in test_devices("double")) {
    draw <- function(family, ...) draw_family(family, n, list(...), 1, "double", device)
    expect_share <- function(hits, p) expect_lt(abs(mean(hits) - p), 5 * sqrt(p * (1 - p) / n))
    expect_moments <- function(x, mean, sd) {
      expect_lt(abs(mean(x - mean) / sd), 5 / sqrt(n))
      expect_lt(abs(sd((x - mean) / sd) - 1), 5 / sqrt(2 * n))
    }
    expect_share(draw("gamma", shape = 1e-3) < 1e-300, pgamma(1e-300, 1e-3))
    expect_share(draw("beta", shape1 = 1e-5, shape2 = 3e-5) > 0.5, 0.25)
    expect_share(draw("beta", shape1 = 1e-310, shape2 = 3e-310) == 1, 0.25)
    expect_share(draw("t", df = 1e-3) > 1e200, pt(-1e200, 1e-3))
    expect_share(draw("f", df1 = 1e-4, df2 = 3e-4) > 1, 0.25)
    expect_share(draw("binom", size = 1e300, prob = 1e-300) == 0, exp(-1))
    expect_moments(draw("gamma", shape = 1e24), 1e24, 1e12)
    expect_moments(draw("beta", shape1 = 1e20, shape2 = 1e20), 0.5, sqrt(1 / 8e20))
    expect_moments(draw("pois", lambda = 1e15), 1e15, sqrt(1e15))
    expect_moments(draw("pois", lambda = 1e22), 1e22, 1e11)
    expect_moments(draw("binom", size = 4e14, prob = 0.75), 3e14, sqrt(7.5e13))
    expect_moments(draw("binom", size = 4e20, prob = 0.5), 2e20, 1e10)
    expect_moments(draw("hyper", m = 2e12, n = 2e12, k = 2e12), 1e12, sqrt(2.5e11))
    expect_moments(draw("hyper", m = 2e20, n = 2e20, k = 2e20), 1e20, sqrt(2.5e19))
    expect_moments(draw("unif", min = -1.5e308, max = 1.5e308) / 1.5e308, 0, sqrt(1 / 3))
  }
})

test_that("invalid and degenerate parameters give what stats gives", {
  skip_on_cran()
  withr::local_seed(1)
  repeats <- 40L
  # NaN, the one value that always comes, or a spread of values.
  outcome <- function(x) {
    apply(matrix(as.double(x), repeats), 2L, function(x) {
      # rnbinom() puts half of the largest real in the place of an infinite size.
      x[x > 1e38 & x < Inf] <- 1e38
      if (anyNA(x)) "NaN" else if (all(x == x[[1L]])) format(x[[1L]]) else "spread"
    })
  }
  for (family in kernel_families()) {
    names <- stats_parameter_names(family)
    values <- rep(list(c(-Inf, -2, 0, 0.5, 1, 3, Inf, NaN)), length(names))
    grid <- expand.grid(structure(values, names = names))
    parameters <- lapply(grid, rep, each = repeats)
    n <- repeats * nrow(grid)
    expected <- paste(do.call(paste, grid), outcome(call_reference("r", family, n, parameters)))
    for_each_place(function(device, precision) {
      ours <- outcome(draw_family(family, n, parameters, 1, precision, device))
      differences <- setdiff(paste(do.call(paste, grid), ours), expected)
      expect_identical(differences, character(), info = paste(family, precision, device))
    })
  }
})

test_that("draws follow the quantiles where a parameter is at an end of the range", {
  skip_on_cran()
  for_each_place(function(device, precision) {
    least <- if (precision == "double") 2^-1022 else 2^-126
    most <- 3 / least
    cases <- list(
      norm = list(mean = -most, sd = most), cauchy = list(location = -most, scale = most / 2),
      logis = list(location = -most, scale = most), unif = list(min = -most, max = most),
      f = list(df1 = 2 * least, df2 = 16 * least), nbinom = list(size = most, prob = 0.75),
      geom = list(prob = least)
    )
    n <- 4000L
    p <- c(0.2, 0.45, 0.8, 0.95)
    for (family in names(cases)) {
      x <- draw_family(family, n, cases[[family]], 1, precision, device)
      q <- call_family("q", family, p, cases[[family]], TRUE, FALSE, precision, device)
      reach <- ifelse(is.finite(q), 8 * machine_epsilon(precision) * abs(q), 0)
      below <- colMeans(outer(x, q - reach, "<"))
      up_to <- colMeans(outer(x, q + reach, "<="))
      deviates <- pmax(below - p, p - up_to) / sqrt(p * (1 - p) / n)
      expect_lt(max(deviates), 4.5, label = paste(family, precision, device))
    }
  })
})
