# The interpreter runs the same graph as a device, and spares 25 builds.
interpreted_interval <- function(family, from, to, parameters) {
  fn <- interval_function(family, names(parameters))
  bound <- bound_function(fn, c(list(from = from, to = to), parameters))
  cpp_interpret(
    bound$operation, bound$args, bound$vectors, "prune", length(from), function(...) NULL
  )$value
}

test_that("every family's intervals agree with mpmath's", {
  skip_on_cran()
  rows <- read_truth(truth_file("intervals.csv"))
  rows$to <- as.numeric(rows$to)
  expect_setequal(rows$fn, setdiff(names(family_rows), "tukey"))
  # A narrow interval is the sum of the logarithms of a density and of a width.
  rows$cond <- rows$cond + with(rows, ifelse(
    fn == "hyper", abs(log(-truth)), abs(log(to - x) / truth) * (truth < -1)
  ))
  for (part in split(rows, rows$fn)) {
    parameters <- truth_parameters(part, part$fn[[1L]])
    family <- stats_family(part$fn[[1L]])
    values <- list(interpreted_interval(family, part$x, part$to, parameters))
    for (device in if (family %in% c("exp", "pois")) test_devices("double")) {
      values[[device]] <- gpu_log_interval(part$x, part$to, family, part$a, device = device)
    }
    for (value in values) {
      scaled <- truth_ulps(value, part$truth, "double") / (1 + part$cond)
      expect_lte(max(scaled), scaled_error_bound, label = part$fn[[1L]])
    }
  }
})

test_that("an interval keeps its digits where it is narrow, far out, or nearly everything", {
  skip_on_cran()
  for (device in test_devices("double")) {
    expect_relative(
      gpu_log_interval(c(40, 1, -9), c(Inf, 1 + 2^-40, 9), "norm", device = device),
      c(pnorm(-40, log.p = TRUE), dnorm(1 + 2^-41, log = TRUE) - 40 * log(2), -2 * pnorm(-9))
    )
    from <- c(10, 1e9, 5, 0.5)
    to <- c(12, 1e9 + 1e6, 1e8, 1e13)
    fail <- log1p(-1e-12)
    expect_relative(
      gpu_log_interval(from, to, "geom", 1e-12, device = device),
      (floor(from) + 1) * fail + log_complement((to - floor(from)) * fail)
    )
  }
  expect_relative(
    gpu_log_interval(1, 1 + 2^-20, "norm", precision = "single"),
    dnorm(1, log = TRUE) - 20 * log(2), 1e-6
  )
})

test_that("a tail that changes little over many orders of magnitude is integrated", {
  skip_on_cran()
  expected <- log(1e-100^0.001 * expm1(80 * log(10) * 0.001) / gamma(1.001))
  expect_relative(gpu_log_interval(1e-100, 1e-20, "gamma", 0.001, device = last_device()), expected)
})

test_that("other families and their parameters are matched as in stats", {
  skip_on_cran()
  local_gpu_device(last_device())
  cases <- list(
    t = list(c(-1, 0.2), c(3, 0.3), 4, ncp = 1), beta = list(c(0.1, 0.3), c(2, 0.31), 2, 3),
    cauchy = list(c(-9, 0), c(5, 0.1), scale = 2), nbinom = list(c(-1, 30), c(3, 32.5), 9, mu = 40)
  )
  for (family in names(cases)) {
    args <- cases[[family]]
    below <- function(i) do.call(paste0("p", family), c(args[i], args[-(1:2)]))
    value <- do.call(gpu_log_interval, c(args[1:2], family, args[-(1:2)]))
    expect_relative(value, log(below(2L) - below(1L)), 1e-10)
  }
})

test_that("empty intervals, missing values and wrong arguments are as R users expect", {
  skip_on_cran()
  local_gpu_device(last_device())
  value <- gpu_log_interval(c(2, 1, NA, -Inf, 3.2), c(1, 1, 2, Inf, 3.7), "pois", 3)
  expect_identical(value, c(-Inf, -Inf, NA, 0, -Inf))
  expect_warning(gpu_log_interval(2, 1, "pois", -3), class = "strictgpu_warning_nan")
  expect_error(gpu_log_interval(1, 2, "normal"), "`family`", class = "strictgpu_error_argument")
  expect_error(gpu_log_interval(1, 2, "gamma"), "`shape`", class = "strictgpu_error_argument")
  expect_error(gpu_log_interval(1, 2, "norm", rate = 2), class = "strictgpu_error_argument")
})

test_that("an interval-censored fit is survreg()'s", {
  skip_on_cran()
  skip_if_not_installed("survival")
  local_gpu_device(last_device())
  data <- transform(survival::veteran, from = 30 * (time %/% 30) + 1, to = 30 * (time %/% 30) + 31)
  row <- function(from, to, m, s) gpu_log_interval(from, to, "lnorm", m, exp(s))
  fit <- gpu_fit(gpu_model(row, m = ~karno, s = ~1, data = data))
  theirs <- survival::survreg(
    survival::Surv(from, to, type = "interval2") ~ karno, data, dist = "lognormal"
  )
  expect_equal(unname(coef(fit)), unname(c(coef(theirs), log(theirs$scale))), tolerance = 1e-6)
  expect_equal(unname(vcov(fit)), unname(vcov(theirs)), tolerance = 1e-5)
})

test_that("every family's narrow and wide intervals are those of its density", {
  skip_on_cran()
  for (family in setdiff(names(families), "tukey")) {
    row <- families[[family]]
    for (ncp in c(list(NULL), if ("ncp" %in% names(row$formals)) 3)) {
      parameters <- c(row$typical[[2L]], ncp = ncp)
      law <- function(kind, x) do.call(paste0("gpu_", kind, family), c(list(x), parameters))
      from <- law("q", c(1e-9, 0.3, 0.3, 0.9))
      to <- if (row$discrete) from + c(1, 1, 9, 2) else from + abs(from) * c(1e-3, 1e-11, 0.1, 1e-5)
      expected <- mapply(from, to, FUN = function(a, b) {
        if (row$discrete) {
          return(sum(law("d", (a + 1):b)))
        }
        (b - a) * integrate(function(u) law("d", a + (b - a) * u), 0, 1, rel.tol = 1e-13)$value
      })
      value <- interpreted_interval(family, from, to, parameters)
      expect_equal(value, log(expected), tolerance = 1e-13, info = family)
    }
  }
  # The range of two numbers is sqrt(2) |t|.
  from <- c(0.01, 1, 1, 3, 3, 30)
  to <- from * (1 + c(1e-12, 1e-14, 0.05, 1e-6, 0.07, 1e-9))
  for (df in c(4, Inf)) {
    width <- to - from
    expected <- mapply(from, width, FUN = function(a, w) {
      log(w * sqrt(2) * integrate(function(u) dt((a + w * u) / sqrt(2), df), 0, 1)$value)
    })
    value <- interpreted_interval("tukey", from, to, list(nmeans = 2, df = df))
    expect_lt(max(abs(value - expected)), 1e-10)
  }
})

test_that("OpenCL C has intervals and the multinomial too", {
  skip_on_cran()
  code <- "__kernel void f(__global real* output, const uint count, __global const real* x) {
    const size_t i = get_global_id(0);
    const real chances[3] = {SG_R(1.0), SG_R(0.0), SG_R(3.0)};
    real counts[3];
    sg_rng rng = sg_rng_start(1u, 2u, (uint)i, 0u);
    sg_rmultinom(&rng, SG_R(6.0), chances, 3, counts);
    const real one = sg_log_interval_exp(x[i], x[i] + SG_R(0.125), SG_R(2.0));
    const real other = sg_log_interval_norm(x[i], SG_R(41.0), SG_R(0.0), SG_R(1.0));
    const real drawn = i % 2 == 0 ? counts[0] : sg_dmultinom(counts, chances, 3, 0);
    output[i] = i == 0 ? one : i == 1 ? other : drawn;
  }"
  for_each_place(function(device, precision) {
    value <- gpu_kernel(code, precision = precision, device = device)(c(3, 40, numeric(4000L)))
    tolerance <- 16 * machine_epsilon(precision)
    expect_relative(value[1:2], c(log(-expm1(-1 / 16)) - 1.5, pnorm(-40, log.p = TRUE)), tolerance)
    drawn <- matrix(value[-(1:2)], 2L)
    expect_lt(max(abs(ecdf(drawn[1L, ])(0:6) - pbinom(0:6, 6, 0.25))), 2 / sqrt(2000))
    misses <- vapply(drawn[2L, ], function(x) min(abs(x / dbinom(0:6, 6, 0.25) - 1)), 0)
    expect_lt(max(misses), tolerance)
  })
})

test_that("an interval keeps its digits beside a beta's upper end, and beside an atom", {
  skip_on_cran()
  local_gpu_device(test_devices("double")[[1L]])
  gap <- 2^-c(52, 43, 30)
  expect_equal(
    gpu_log_interval(1 - gap, 1 - gap / 2, "beta", 2, 0.01),
    gpu_log_interval(gap / 2, gap, "beta", 0.01, 2),
    tolerance = 1e-12
  )
  expect_identical(gpu_log_interval(0, 0.5, "beta", 0, 0), -Inf)
  masses <- dpois(1:40, 1) * pchisq(0.5, 2 * (1:40))
  expect_equal(interpreted_interval("chisq", 0, 0.5, list(df = 0, ncp = 2)), log(sum(masses)),
    tolerance = 1e-14
  )
})
