# The gamma and beta machinery, and the families built on it. test-truth.R has their true values.

# Each family has parameters on both sides of every change of method.
continuous_settings <- list(
  gamma = data.frame(shape = c(1e-3, 0.25, 0.99, 1, 2.5, 11.5, 12, 23.5, 24, 70, 1e4), rate = 2),
  chisq = data.frame(df = c(1, 3, 200)),
  beta = data.frame(
    shape1 = c(0.01, 0.25, 0.75, 0.5, 1, 2.5, 400, 11.5, 12, 23.5, 24, 24, 3000),
    shape2 = c(0.02, 3, 0.25, 900, 1, 3.5, 0.5, 30, 12, 60, 24, 5000, 7000)
  ),
  t = data.frame(df = c(0.25, 1, 2, 4.5, 60, 1e5, Inf)),
  f = data.frame(df1 = c(1, 5, 0.5, 48, 200, 3, Inf), df2 = c(10, 2.5, 0.25, 60, 1e4, Inf, 7))
)
discrete_settings <- list(
  binom = data.frame(size = c(1, 10, 50, 200, 1e5), prob = c(0.5, 0.375, 0.5, 2^-5, 0.75)),
  pois = data.frame(lambda = c(2^-10, 0.25, 4.5, 24, 1e4)),
  nbinom = data.frame(size = c(0.25, 1, 6, 30, 400), prob = c(2^-4, 0.5, 0.375, 0.25, 0.75)),
  nbinom_mu = data.frame(size = c(0.5, 30, 1e6, Inf), mu = c(4, 100, 2.5, 6)),
  geom = data.frame(prob = c(0.75, 0.1875, 2^-9)),
  hyper = data.frame(m = c(10, 150, 3, 9000), n = c(7, 400, 5000, 9000), k = c(8, 60, 4000, 8400))
)

# Calls `check(f, epsilon, label)` for each row of `settings` on every device, where f(kind, x,
# lower, log) is the family's function.
for_each_setting <- function(family, settings, check) {
  for_each_place(function(device, precision) {
    for (i in seq_len(nrow(settings))) {
      parameters <- lapply(settings[i, , drop = FALSE], to_single)
      f <- function(kind, x, lower = TRUE, log = FALSE) {
        call_family(kind, family, x, parameters, lower, log, precision, device)
      }
      check(f, machine_epsilon(precision), paste(toString(parameters), precision, device))
    }
  })
}

# The most by which a rising sequence falls, in units of `epsilon`.
worst_fall <- function(x, epsilon) {
  x <- x[is.na(x) | (is.finite(x) & abs(x) > 1e-30)]
  max(0, -diff(x) / abs(x[-1L])) / epsilon
}

for (family in names(continuous_settings)) {
  test_that(paste0("p", family, " is monotone, its tails sum to 1, and q", family, " inverts it"), {
    if (family != "gamma") skip_on_cran()
    for_each_setting(family, continuous_settings[[family]], function(f, epsilon, label) {
      log_tail <- to_single(-exp(seq(log(60), log(0.5), length.out = 1500L)))
      left <- f("q", log_tail, TRUE, TRUE)
      right <- f("q", log_tail, FALSE, TRUE)
      x <- sort(c(left, right))
      expect_length(x, 3000L)
      falls <- c(
        worst_fall(left, epsilon), worst_fall(-right, epsilon),
        worst_fall(f("p", x), epsilon), worst_fall(-f("p", x, FALSE, TRUE), epsilon)
      )
      expect_lte(max(falls), 2, label = paste("the fall for", label))
      expect_lte(max(abs(f("p", x) + f("p", x, FALSE) - 1)), epsilon, label = label)

      # The target lies between the tails a few units in the last place to each side.
      for (lower in c(TRUE, FALSE)) {
        q <- if (lower) left else right
        reach <- (if (lower) 4 else -4) * epsilon * abs(q)
        is_held <- f("p", q - reach, lower, TRUE) <= log_tail * (1 - 16 * epsilon) &
          f("p", q + reach, lower, TRUE) >= log_tail * (1 + 16 * epsilon)
        expect_true(all(is_held[abs(q) > 1e-30 & is.finite(q)]), info = label)
      }
    })
  })
}

test_that("p takes no step back at a seam between two methods", {
  skip_on_cran()
  deviance_seams <- function(a) {
    deviance <- function(ratio) ratio - 1 - log(ratio) - 0.25
    root <- function(ends) stats::uniroot(deviance, ends, tol = 1e-16)$root
    a * c(root(c(0.1, 1)), root(c(1, 3)))
  }
  seams <- c(
    lapply(c(2^-6, 0.5), function(a) list("gamma", list(shape = a), 1.5)),
    lapply(c(0.75, 1, 8), function(a) list("gamma", list(shape = a), a + 1)),
    lapply(c(24, 100), function(a) list("gamma", list(shape = a), c(a, deviance_seams(a)))),
    list(
      list("beta", list(shape1 = 2, shape2 = 4), 3 / 8),
      list("beta", list(shape1 = 0.25, shape2 = 21.5), 1 / 16),
      list("beta", list(shape1 = 30, shape2 = 90), 1 / 4),
      list("t", list(df = 7), c(-1, 1) * sqrt(7 / 3))
    )
  )
  for_each_place(function(device, precision) {
    for (seam in seams) {
      for (point in seam[[3L]]) {
        x <- point + abs(point) * 32 * machine_epsilon(precision) * (-40:40)
        for (lower in c(TRUE, FALSE)) {
          p <- call_family("p", seam[[1L]], x, seam[[2L]], lower, TRUE, precision, device)
          expect_false(is.unsorted(if (lower) p else -p), info = paste(toString(seam), device))
        }
      }
    }
  })
})

for (family in names(discrete_settings)) {
  test_that(paste0("p", family, " sums d", family, ", and q", family, "(p(k)) is k"), {
    skip_on_cran()
    for_each_setting(family, discrete_settings[[family]], function(f, epsilon, label) {
      k <- as.double(seq(f("q", 1e-25), f("q", 1e-25, FALSE)))
      p <- f("p", k)
      expect_false(is.unsorted(p), info = label)
      expect_lte(max(abs(p + f("p", k, FALSE) - 1)), epsilon, label = label)
      expect_lte(max(abs(diff(p) - f("d", k[-1L]))), 4 * epsilon, label = label)
      for (lower in c(TRUE, FALSE)) {
        for (log in c(FALSE, TRUE)) {
          p <- f("p", k, lower, log)
          # Steps that rounding has merged cannot be told apart.
          is_clear <- c(TRUE, abs(diff(p)) > 8 * epsilon * abs(p[-1L])) & !p %in% c(0, 1, -Inf)
          expect_identical(f("q", p, lower, log)[is_clear], k[is_clear], info = label)
        }
      }
    })
  })
}

test_that("a tie counts as one where p comes from stats, or is an exact fraction", {
  skip_on_cran()
  for (device in test_devices("double")) {
    for (family in setdiff(names(discrete_settings), "nbinom_mu")) {
      parameters <- as.list(discrete_settings[[family]][2L, , drop = FALSE])
      k <- call_reference("q", family, c(0.01, 0.3, 0.5, 0.9, 0.999), parameters)
      p <- call_reference("p", family, k, parameters)
      expect_identical(call_family("q", family, p, parameters, TRUE, FALSE, "double", device), k)
    }
    odd <- list(size = c(1, 3, 101, 10001), prob = 0.5)
    median <- call_family("q", "binom", 0.5, odd, TRUE, FALSE, "double", device)
    expect_identical(median, c(0, 1, 50, 5000))
  }
})

test_that("the short walk to a small quantile agrees with the distribution function", {
  skip_on_cran()
  withr::local_seed(1)
  n <- 4000L
  spread <- function(low, high) to_single(exp(stats::runif(n, log(low), log(high))))
  mean <- spread(0.01, 70)
  size <- ceiling(mean * spread(1.01, 1e4))
  white <- round(spread(1, 200))
  black <- round(spread(1, 1e5))
  cases <- list(
    pois = list(lambda = mean), binom = list(size = size, prob = to_single(mean / size)),
    nbinom = list(size = spread(0.01, 50), prob = spread(0.01, 1)),
    nbinom_mu = list(size = spread(0.01, 1e30), mu = mean),
    hyper = list(m = white, n = black, k = round(stats::runif(n) * (white + black)))
  )
  for_each_place(function(device, precision) {
    for (family in names(cases)) {
      for (lower in c(TRUE, FALSE)) {
        f <- function(kind, x) {
          call_family(kind, family, x, cases[[family]], lower, FALSE, precision, device)
        }
        # Half of the points lie just beyond the width of a tie from a step.
        p <- to_single(stats::runif(n))
        gap <- machine_epsilon(precision) * spread(100, 3000) * sample(c(-1, 1), n, TRUE)
        near <- to_single(f("p", f("q", p)) * (1 + gap))
        p <- ifelse(seq_len(n) %% 2L == 0L & near > 0 & near < 0.999, near, p)
        k <- f("q", p)
        sign <- if (lower) 1 else -1
        is_held <- sign * f("p", k - 1) < sign * p &
          sign * f("p", k) >= sign * p - 4 * machine_epsilon(precision)
        expect_identical(which(!is_held | is.na(k)), integer(), info = paste(family, device))
      }
    }
  })
})

test_that("counts within 1e-10 of an integer are integers, and others are not", {
  skip_on_cran()
  x <- c(-1e-10, 1e-10, 0.3, 2.5, 3 - 1e-10, 3 + 1e-10, 3 - 1e-5)
  for (device in test_devices("double")) {
    for (family in names(discrete_settings)) {
      parameters <- as.list(discrete_settings[[family]][2L, , drop = FALSE])
      for (kind in c("d", "p")) {
        ours <- call_family(kind, family, x, parameters, TRUE, FALSE, "double", device)
        expect_equal(log(ours), log(call_reference(kind, family, x, parameters)), tolerance = 1e-12)
      }
    }
  }
})

test_that("dhyper refuses a draw that exceeds the balls by less than rounding, as stats does", {
  skip_on_cran()
  parameters <- list(m = 1, n = 2, k = c(3, 3 + 1e-9))
  for (device in test_devices("double")) {
    ours <- call_family("d", "hyper", 1, parameters, TRUE, FALSE, "double", device)
    expect_identical(is.nan(ours), c(FALSE, TRUE))
  }
})

test_that("quantiles converge for parameters of any size", {
  skip_on_cran()
  withr::local_seed(1)
  for_each_place(function(device, precision) {
    epsilon <- machine_epsilon(precision)
    decades <- c(1, 6, 20, if (precision == "double") 300 else 36)
    anything <- function() 10^(stats::runif(2000L, -1, 1) * sample(decades, 2000L, replace = TRUE))
    for (family in c("gamma", "beta", "t", "f", "pois", "nbinom_mu")) {
      settings <- c(continuous_settings, discrete_settings)[[family]]
      parameters <- lapply(settings, function(column) anything())
      log_tail <- -anything()
      f <- function(kind, x) {
        call_family(kind, family, x, parameters, FALSE, TRUE, precision, device)
      }
      q <- f("q", log_tail)
      reach <- 8 * epsilon * abs(q) + (family %in% discrete_families)
      slack <- epsilon * abs(log_tail) * (100 + 4 * abs(log(-log_tail)))
      # Beyond the range, the target must lie beyond the tail at its end.
      least <- if (precision == "double") .Machine$double.xmin else 2^-126
      most <- if (precision == "double") .Machine$double.xmax else 2^128 - 2^104
      before <- ifelse(q == Inf, most, q - reach - least)
      after <- ifelse(q == -Inf, -most, q + reach + least)
      is_held <- (q == -Inf | f("p", before) >= log_tail - slack) &
        (q == Inf | f("p", after) <= log_tail + slack)
      label <- paste(family, precision, device)
      expect_identical(which(!is_held %in% TRUE), integer(), info = label)
      expect_gt(mean(is.finite(q) & abs(q) > least), 0.25, label = label)
    }
  })
})

test_that("a huge shape keeps its centre", {
  skip_on_cran()
  for (device in test_devices("double")) {
    at <- function(.kind, .family, .x, ...) {
      call_family(.kind, .family, .x, list(...), TRUE, FALSE, "double", device)
    }
    halves <- c(
      at("p", "gamma", 1e300, shape = 1e300), at("p", "f", 1, df1 = 1e300, df2 = 3e299),
      at("p", "binom", 5e299, size = 1e300, prob = 0.5),
      at("p", "hyper", 5e39, m = 1e40, n = 1e40, k = 1e40)
    )
    expect_equal(halves, rep(0.5, 4L), tolerance = 1e-15)
    expect_equal(at("d", "f", 1, df1 = 1e300, df2 = 3e299), sqrt(3e299 / 1.3 / (4 * pi)))
    shapes <- c(1e-20, 1e300)
    expect_identical(at("q", "beta", 0.5, shape1 = shapes, shape2 = shapes), c(0.5, 0.5))
  }
})

gamma_function <- function(name, x, precision, device) {
  kernel <- shared_kernel("
    __kernel void gammas(__global real* output, const unsigned int count, __global const real* x,
                         const int which) {
      const size_t i = get_global_id(0);
      if (which == 1) output[i] = sg_lgamma(x[i]);
      if (which == 2) output[i] = sg_tgamma(x[i]);
      if (which == 3) output[i] = sg_digamma(x[i]);
      if (which == 4) output[i] = sg_trigamma(x[i]);
    }", precision, device)
  kernel(x, match(name, c("lgamma", "tgamma", "digamma", "trigamma")))
}

test_that("lgamma, gamma, digamma and trigamma have their true values", {
  rows <- read_truth(truth_file("gamma-functions.csv"))
  for_each_place(function(device, precision) {
    for (part in split(rows, rows$fn)) {
      if (precision == "single") part <- part[abs(log10(abs(part$truth))) < 37, ]
      value <- gamma_function(part$fn[[1L]], part$x, precision, device)
      distance <- truth_ulps(value, part$truth, precision)
      # Only the zeros on the negative axis need an allowance for their condition.
      allowance <- if (part$fn[[1L]] %in% c("lgamma", "digamma")) (part$x < 0) * part$cond else 0
      label <- paste(part$fn[[1L]], precision, device)
      expect_lte(max(distance / (1 + allowance)), 4, label = label)
    }
  })
})

test_that("the gamma functions have R's values at the poles, and exact factorials", {
  x <- c(-Inf, -3, -1, 0, Inf, NaN)
  references <- list(lgamma = lgamma, tgamma = gamma, digamma = digamma, trigamma = trigamma)
  for_each_place(function(device, precision) {
    for (name in names(references)) {
      expected <- suppressWarnings(references[[name]](x))
      expect_identical(gamma_function(name, x, precision, device), expected, info = name)
    }
    expect_identical(gamma_function("tgamma", 1:14, precision, device), cumprod(c(1, 1:13)))
    expect_identical(gamma_function("lgamma", 1:2, precision, device), c(0, 0))
  })
})
