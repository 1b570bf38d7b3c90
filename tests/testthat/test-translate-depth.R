# Code as long and as deep as programs write it.

function_of_x <- function(body) as.function(c(alist(x = ), body), envir = globalenv()) # nolint

chain <- function(n, link, last) Reduce(link, seq_len(n), last, right = TRUE)

deep_bodies <- list(
  sum = Reduce(function(sum, k) bquote(.(sum) + .(k) * x), 1:1000, 0),
  horner = chain(1000L, function(k, rest) call("+", k %% 3, call("*", quote(x), rest)), 1),
  arms = chain(1000L, function(k, rest) call("if", bquote(x * 1000 <= .(k)), k, rest), 0L),
  ifelse = chain(1000L, function(k, rest) call("ifelse", bquote(x * 1000 <= .(k)), k, rest), 0L),
  or = Reduce(function(any, k) call("||", any, bquote(x * 1000 == .(k))), 1:1000, FALSE)
)

test_that("a thousand terms or arms are translated", {
  x <- c(0, 0.5, 1, 2^-10, NA)
  expected <- list(
    sum = 500500 * x, horner = Reduce(function(k, rest) k %% 3 + x * rest, 1:1000, 1, right = TRUE),
    arms = c(1L, 500L, 1000L, 1L, NA), or = c(FALSE, TRUE, TRUE, FALSE, NA)
  )
  expected$ifelse <- expected$arms
  for (name in names(deep_bodies)) {
    bound <- bound_function(function_of_x(deep_bodies[[name]]), list(x = x))
    expect_identical(interpreted(bound, every_pass)$value, expected[[name]], info = name)
  }
})

test_that("a thousand terms or arms run on devices", {
  skip_on_cran()
  for (device in Filter(builds_quickly, test_devices("double"))) {
    run <- function(name) gpu_kernel(function_of_x(deep_bodies[[name]]), device = device)
    expect_identical(run("sum")(c(0.5, NA)), c(250250, NA))
    expect_identical(run("arms")(c(0.5, 1, 2, NA)), c(500L, 1000L, 0L, NA))
  }
})

test_that("a long chain of `else if` keeps R's variables, jumps and returns", {
  arm <- function(k, rest) {
    done <- list(bquote(y <- y + .(k)), quote(next), quote(break), bquote(return(-.(k))))
    call("if", bquote(x + turn == .(k)), done[[k %% 4L + 1L]], rest)
  }
  fn <- function_of_x(bquote({
    y <- 0
    for (turn in 0:2) {
      .(chain(40L, arm, quote(y <- y + 0.5)))
      y <- y * 2
    }
    y
  }))
  x <- c(-3:42, NA)
  expect_identical(interpreted(bound_function(fn, list(x = x)))$value, by_element(fn, x))
  skip_on_cran()
  for (device in test_devices()) {
    expect_identical(gpu_kernel(fn, precision = "single", device = device)(x), by_element(fn, x))
  }
})

test_that("what D() writes runs", {
  skip_on_cran()
  slope <- Reduce(function(f, k) D(f, "x"), 1:5, quote(exp(-x^2 / 2) / (1 + x^2)))
  expect_gt(length(all.names(slope)), 3000L)
  x <- c(-0.5, 0.25, 2)
  expect_equal(gpu_kernel(function_of_x(slope), device = last_device())(x), eval(slope))
})

test_that("an error deep in a function is reported against the user's call", {
  local_gpu_device(last_device())
  error <- expect_error(gpu_kernel(function(x) 1 + (x + rev(x))), "cannot make this call")
  expect_identical(conditionCall(error)[[1L]], quote(gpu_kernel))
})

test_that("code past a limit is refused", {
  local_gpu_device(last_device())
  nested <- chain(201L, function(k, rest) call("if", bquote(x > .(k)), rest, 0), 1)
  expect_error(gpu_kernel(function_of_x(nested))(1), "200", class = "strictgpu_error_unsupported")
  long <- as.call(c(quote(`{`), rep(list(quote(x <- x + x)), 10000L)))
  expect_error(gpu_kernel(function_of_x(long)), "40000", class = "strictgpu_error_unsupported")
})
