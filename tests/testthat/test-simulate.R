test_that("replicates have their law, and the same draws on every device", {
  run <- function(n, ...) {
    withr::with_seed(1, gpu_replicate(n, ..., expr = {
      x <- rnorm(20, 0.8)
      c(m = mean(x), s = sd(x), k = sum(sample(6, 3, TRUE)), e = max(rexp(4)))
    }))
  }
  expected <- run(2e4, device = test_devices("double")[[1L]])
  expect_identical(dimnames(expected), list(c("m", "s", "k", "e"), NULL))
  expect_gt(ks.test(expected["m", ], pnorm, 0.8, sqrt(1 / 20))$p.value, 1e-3)
  expect_gt(ks.test(19 * expected["s", ]^2, pchisq, 19)$p.value, 1e-3)
  expect_gt(ks.test(expected["e", ], function(q) pexp(q)^4)$p.value, 1e-3)
  dice <- table(rowSums(expand.grid(1:6, 1:6, 1:6)))
  expect_gt(chisq.test(table(expected["k", ]), p = dice / 216)$p.value, 1e-3)
  expect_lt(max(abs(cor(t(expected)) - diag(4L))), 4 / sqrt(2e4))
  for_each_place(function(device, precision) {
    actual <- withr::with_options(
      list(strictgpu.threads = 1), run(501, precision = precision, device = device)
    )
    expect_lt(max(abs(actual - expected[, 1:501])), if (precision == "single") 1e-4 else 1e-14)
  })
})

test_that("the result is shaped as replicate() shapes it", {
  skip_on_cran()
  local_gpu_device(last_device())
  a <- 2L
  for (expr in expression(a > 1, c(m = a), c(a, 0.5), c(p = a, q = 1L))) {
    for (simplify in list("array", FALSE)) {
      for (n in c(0, 1, 3)) {
        call <- bquote(f(.(n), .(expr), .(simplify)))
        expect_identical(
          eval(call, list(f = gpu_replicate)), eval(call, list(f = replicate)),
          info = deparse1(call)
        )
      }
    }
  }
  expect_whole(gpu_replicate(2, c(a, 1L), resident = TRUE), matrix(2:1, 2L, 2L))
  expect_error(gpu_replicate(-1, a), class = "strictgpu_error_argument")
  expect_error(gpu_replicate(2), "`expr` is missing", class = "strictgpu_error_argument")
  expect_error(gpu_replicate(2, a, FALSE, resident = TRUE), class = "strictgpu_error_argument")
  expect_warning(gpu_replicate(2, sum(rnorm(3, sd = -a))), class = "strictgpu_warning_nan")
})

test_that("a simulation reads its variables at each call, and compiles again only for a length", {
  skip_on_cran()
  local_gpu_device(last_device())
  total <- function(n, value) gpu_replicate(1, sum(rep(value, n)))
  expect_identical(total(3, 0.5), 1.5)
  builds <- the$generated_builds
  expect_identical(total(3, 2), 6)
  expect_identical(the$generated_builds, builds)
  expect_identical(total(5, 2), 10)
  expect_identical(total(2, c(1, 4)), 10)
  sum <- function(x) -1
  expect_identical(total(2, 1), -1)
})

test_that("samples are uniform, with and without replacement", {
  skip_on_cran()
  withr::local_seed(1)
  for (device in test_devices("double")) {
    draws <- gpu_replicate(24000, device = device, {
      c(
        sum(sample(4) * 4^(0:3)), sample(c(5, 6, 7), 1, prob = c(1, 0, 3)),
        sample(5000)[c(1, 4999)], sum(sample(5000))
      )
    })
    expect_length(table(draws[1L, ]), 24L)
    expect_gt(chisq.test(table(draws[1L, ]))$p.value, 1e-3)
    expect_setequal(draws[2L, ], c(5, 7))
    expect_gt(binom.test(sum(draws[2L, ] == 5), 24000, 0.25)$p.value, 1e-3)
    expect_gt(chisq.test(c(table((draws[3L, ] - 1) %/% 500, draws[4L, ] %% 10)))$p.value, 1e-3)
    expect_identical(unique(draws[5L, ]), 5000 * 5001 / 2)
  }
  # Where a quarter of all words would favour some positions, they are drawn again.
  thirds <- gpu_replicate(3e4, sample.int(3 * 2^29, 2, TRUE) %% 3L, device = last_device())
  expect_gt(chisq.test(table(thirds))$p.value, 1e-3)
})

test_that("statistics of local vectors are R's on every device", {
  skip_on_cran()
  data <- to_single(as.vector(precip))
  statistics <- quote({
    x <- data * (rbinom(1, 1, 1) + 0)
    c(median(x), quantile(x, 0.9), sort(x)[[3L]], cor(x, rev(x)), mean(x[x > 40]), sum(cumsum(x)))
  })
  for_each_place(function(device, precision) {
    actual <- eval(bquote(gpu_replicate(2, .(statistics), precision = precision, device = device)))
    expect_same(actual[, 2L], eval(statistics), 32, precision, device)
  })
})

test_that("a loop that steps many chains compiles a few kernels, and then none", {
  skip_on_cran()
  local_gpu_device(last_device())
  withr::local_seed(1)
  log_density <- function(x) gpu_dgamma(x, 3, log = TRUE)
  x <- gpu_vector(rep(1, 4000))
  height <- log_density(x)
  builds <- sum(the$generated_builds)
  for (step in 1:200) {
    proposal <- x + gpu_rnorm(4000, sd = 2, resident = TRUE)
    proposed <- log_density(proposal)
    accepts <- log(gpu_runif(4000, resident = TRUE)) < proposed - height
    x <- gpu_ifelse(accepts, proposal, x)
    height <- gpu_ifelse(accepts, proposed, height)
  }
  expect_lte(the$generated_builds - builds, 2)
  expect_gt(ks.test(as.vector(x), pgamma, 3)$p.value, 1e-3)
})
