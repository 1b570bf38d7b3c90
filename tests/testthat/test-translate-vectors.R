# What the interpreter gives for `expr`, before or after the passes. `x`, `y` and `k` are local
# vectors and `d` is a local table, with the values in `data`, so that R works nothing out for it.
local_value <- function(expr, data, passes = character()) {
  env <- list2env(list(given = data), parent = globalenv())
  own <- lapply(names(data), function(name) bquote(.(as.name(name)) <- given[[.(name)]]))
  fn <- as.function(list(as.call(c(quote(`{`), own, expr))), env)
  bound <- bind_arguments(
    new_function_state(fn, "test", "double", NULL, is_whole = TRUE), list(), TRUE
  )
  args <- lapply(bound$args, unname)
  value <- cpp_interpret(bound$operation, args, logical(length(args)), passes, 1L, r_library)$value
  structure(value, names = bound$results$names)
}

expect_as_r <- function(cases, data) {
  for (case in cases) {
    expected <- suppressWarnings(eval(case, data, globalenv()))
    for (passes in list(character(), every_pass)) {
      actual <- local_value(case, data, passes)
      expect_equal(actual, expected, tolerance = 1e-14, info = deparse1(case))
      expect_identical(is.nan(actual), is.nan(expected), info = deparse1(case))
    }
  }
}

plain <- list(x = c(2.5, -1, 7, 0.5, 7, 3), y = c(1, 4, 2, 8, 5, 7), k = c(3L, 1L, 3L, 9L, NA, 2L))

test_that("functions of local vectors are R's", {
  cases <- expression(
    c(
      sum(x), prod(x), min(x), max(x, y, 9), range(y), mean(x), var(x), sd(x), cov(x, y), cor(x, y)
    ),
    c(
      median(x), median(x[-1]), IQR(x), mad(x), mean(x, trim = 0.2), mean(x, 0.5),
      weighted.mean(x, y)
    ),
    c(sum(k), mean(k), max(k), var(k), median(k), any(k > 8), all(k > 0), all(k > 1), any(k > 9)),
    c(
      sum(k, na.rm = TRUE), mean(k, na.rm = TRUE), sd(k, TRUE), median(k, TRUE),
      min(k, na.rm = TRUE)
    ),
    quantile(x), c(q = quantile(x, c(0.1, 0.5), type = 6), quantile(k, 0.3, TRUE, FALSE, 2)),
    sort(x), sort(x, decreasing = TRUE), rev(sort(k))[1:2], length(sort(k)), rank(x), rank(k),
    order(x),
    order(k, decreasing = TRUE), rev(x), diff(x), diff(y, 2), cumsum(x), cumsum(k), cumprod(y),
    cor(x, y, method = "spearman"), cor(k, y, "complete", "spearman"), cor(k, y, method = "s"),
    duplicated(k), sum(unique(x)), c(anyNA(k), anyNA(x)),
    cummax(x), cummin(k), c(which.max(x), which.min(k), which(k == 3)[2], length(which(x > 100))),
    c(head(x, 2), tail(x, 2), head(y, -4)), k %in% c(3, NA), x * 2 + y, x - y[1:2], pmax(x, y, 3),
    ifelse(k > 2, x, 0), ifelse(x[1] > 0, y, 0), dnorm(x, y, 2), round(x / 3, 1), is.na(k),
    c(mean(x[x > 100]), sum(x[x > 100]), max(c(NaN, k)), length(x), var(x[1]))
  )
  expect_as_r(cases, plain)
  expect_type(local_value(quote(c(sum(x > 0), length(x))), plain), "integer")
  expect_type(local_value(quote(c(any(x > 0), x[1] > 3)), plain), "logical")
})

test_that("local vectors are made, named and subscripted as in R", {
  cases <- expression(
    1:3 + x[1], 3:1, seq(1, 2, by = 0.5), seq(0, 1, length.out = 3), seq_along(x), numeric(2),
    rep(c(1, 2), 2), rep(x[1:2], each = 2), rep(c(0, 1), c(2, 3)), rep_len(1:2, 3),
    c(x[2:3], 0, y[1:2]),
    x[k], x[-2], x[c(1, 1)], sum(x[-(1:2)]), sum(x[-k[1]]), sum(x[-k[4]]),
    sum(x[k > 2], na.rm = TRUE),
    sum(x[k > 2]), mean(x[y > 3] * y[y > 3]), x[y > 3][2], sum(x[c(TRUE, FALSE)]), x[[length(x)]],
    sum(seq_len(k[1]) * y[k[1]:1]), sum(c(x[x > 3], y[y > 6])), length(x[x > 0][y[-2] > 2]),
    c(a = 1, b = x[1:2], 3) * 2, c(m = 1, s = x[1])["s"], c(m = 1, s = x[1])[["s"]],
    unname(c(a = x[1], b = 2))
  )
  expect_as_r(cases, plain)
})

test_that("variables hold local vectors through branches, loops and calls", {
  # nolint start: semicolon_linter, brace_linter.
  cases <- expression(
    { z <- x * 2; x[1] <- 0; x[y > 6] <- c(-1, -2); c(z, x) },
    { out <- numeric(6); for (j in seq_along(x)) out[j] <- mean(x[-j]); out },
    { for (j in 1:3) x <- rev(x) + j; x },
    { best <- x; for (j in 1:3) { z <- y * j; if (j == 2) best <- z }; best },
    { if (x[1] > 0) z <- x else z <- y; if (x[2] > 0) z[1] <- 0; z },
    { z <- if (x[2] > 0) x else y[1:2]; sum(z) },
    { s <- 0; for (v in x[x > 1]) s <- s + v; s },
    { s <- 0; for (v in x) { x[6] <- 100; s <- s + v }; s },
    { f <- function(v, a) { v[1] <- a; v / sum(v) }; c(f(x, 1), f(y, 2), x) },
    { f <- function(v) { if (v[1] > 2) return(c(a = 0, b = 1)); range(v) }; c(f(x), unname(f(y))) },
    { n <- 2; m <- n + 1; f <- function(size) y[seq_len(size)]; c(f(n), f(m)) },
    { z <- x[x > 0]; z[2] <- 0; while (sum(z) > 5) z <- z / 2; sum(z) },
    { x[2:6] <- x[1:5]; x[] <- x + 1; x[-1] <- 2 * x[-1]; x }
  )
  # nolint end
  expect_as_r(cases, plain)
})

test_that("a captured table gives its columns, and a factor is compared with strings", {
  d <- data.frame(v = c(1.5, 2, 4, 8), g = factor(c("a", "b", "a", NA)), s = c("p", "q", "q", "r"))
  data <- list(d = d, m = cbind(a = 1:4, b = 5:8), k = c(2L, 2L, 3L, 1L))
  cases <- expression(
    d$v[k], d[k, "v"], d[k, ]$v, d[["v"]][k], d[k, 1], nrow(d[k > 1, ]), d$g[k] == "a", d$s != "q",
    mean(d[k, ][d$s[k] == "q", ]$v), d$g %in% c("b", "z"), as.integer(d$g), m[k, "b"], m[k, k[1]],
    with(d[k, ], mean(v[s == "q"]) + k[1]), unname(m[k[3], ]), unname(m[2, k[1]])
  )
  expect_as_r(cases, data)
})

test_that("where R would stop or grow a vector, a kernel gives NA", {
  # nolint start: semicolon_linter, brace_linter.
  cases <- expression(
    { x[k[4]] <- 1; x[1:2] }, if (k[5] > 0) x[1:2] else y[1:2], { if (k[1] > 5) z <- x; z[1:2] },
    sum(seq_len(-k[1])) + 1:2, quantile(k, 1:2 / 3, names = FALSE)
  )
  # nolint end
  for (case in cases) {
    expect_identical(is.na(local_value(case, plain)), c(TRUE, TRUE), info = deparse1(case))
  }
})

test_that("what a local vector cannot do is an error that shows the call and a way that works", {
  data <- c(plain, list(long = seq_len(5000L) / 2, d = iris))
  refused <- function(expr, pattern) {
    expect_error(
      local_value(substitute(expr), data), pattern, class = "strictgpu_error_unsupported"
    )
  }
  refused(x[x > 0], "x\\[x > 0\\].*Reduce it")
  refused(if (x > 0) 1 else 2, "x > 0.*`any\\(\\)`")
  refused(t.test(x)$p.value, "t.test\\(x\\).*pt\\(")
  refused(sapply(x, abs), "sapply.*`for` loop")
  refused(sort(long)[1], "4096.*sort\\(long\\).*quantile")
  refused(sort(rnorm(k[1]))[1], "known beforehand")
  refused(cor(x, y, method = "kendall"), "spearman")
  refused(rank(x, ties.method = "min"), "takes `x`")
  refused(sample(x, 7), "replace = TRUE")
  refused(mean(d), "one column")
  refused(mean(d$Species), "factor")
  refused(d$height, "no such name")
  refused(x[7] <- 1, "whole variable")
  # nolint start: semicolon_linter, brace_linter.
  refused({ x[7] <- 1; x }, "cannot grow")
  refused({ for (j in 1:2) x <- c(x, j); 1 }, "x <- c\\(x, j\\).*numeric\\(n\\)")
  refused({ z <- 0; if (k[1] > 0) z <- x; sum(z) }, "length of `z`")
  refused({ if (k[1] > 0) z <- long * 2; sum(z) }, "too long to store")
  # nolint end
})

test_that("a kernel has local vectors, and several results, for each element", {
  skip_on_cran()
  data <- faithful$waiting
  smooth <- function(at, h = 2) {
    weights <- dnorm(data, at, h)
    c(density = mean(weights), centre = sum(weights * data) / sum(weights))
  }
  at <- c(low = 50, high = 80)
  for_each_place(function(device, precision) {
    k <- gpu_kernel(smooth, precision = precision, device = device)
    expect_same(k(at), sapply(at, smooth), 16, precision, device)
    expect_same(k(gpu_vector(at, precision, device)), sapply(at, smooth), 16, precision, device)
  })
  local_gpu_device(last_device())
  density <- function(at) mean(dnorm(data, at, 2))
  expect_equal(gpu_kernel(density)(at), sapply(at, density), tolerance = 1e-14)
  slope <- vapply(at, function(at) mean(dnorm(data, at, 2) * (data - at) / 4), 0)
  expect_equal(gpu_kernel(gpu_deriv(density, "at"))(at), slope, tolerance = 1e-13)
  expect_error(
    gpu_kernel(gpu_deriv(function(a) sort(a * data)[1], "a")), "local vector",
    class = "strictgpu_error_unsupported"
  )
  expect_error(
    gpu_loglik(smooth, gpu_vector(at), parameters = list(h = 1)), "one result",
    class = "strictgpu_error_unsupported"
  )
  # The length may differ by element.
  total <- gpu_kernel(function(n) sum(seq_len(n)^2))
  expect_identical(total(c(0, 3, NA, 10)), c(0, 14, NA, 385))
})
