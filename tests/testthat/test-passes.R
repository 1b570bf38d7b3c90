# Each pass must keep what the interpreter gives, and the interpreter must give what R does.
# STRICTGPU_TEST_SEED gives other programs.

pipelines <- c(
  list("lower_na", every_pass, c(every_pass, rev(every_pass[-1L]))),
  lapply(every_pass[-1L], function(pass) c("lower_na", pass))
)

# NA and NaN are told apart, and so are the flags of each element.
expect_passes_keep <- function(bound, info) {
  describe <- function(result) paste(typeof(result$value), result$value, result$status)
  expected <- interpreted(bound)
  after <- lapply(pipelines, function(passes) describe(interpreted(bound, passes)))
  expect_identical(after, rep(list(describe(expected)), length(pipelines)), info = info)

  # Without checks, only an element that gives NaN may differ.
  unchecked <- c("lower_unchecked", every_pass[-1L])
  expect_identical(describe(interpreted(bound, unchecked)), describe(expected), info = info)
  quick <- interpreted(bound, unchecked, checked = FALSE)
  same <- describe(quick) == describe(expected) | is.na(quick$value) & is.na(expected$value)
  expect_true(all(same), info = info)
  expected
}

test_that("random programs give R's values before and after each pass", {
  seed <- as.integer(Sys.getenv("STRICTGPU_TEST_SEED", "20240229"))
  withr::local_seed(seed)
  draw <- function(values, missing) sample(c(values, values, missing), 12L, TRUE)
  formals <- alist(x = , y = , i = , j = , b = ) # nolint
  for (case in seq_len(if (nzchar(Sys.getenv("NOT_CRAN"))) 60L else 5L)) {
    args <- list(
      x = draw(-6:6 / 2, NA), y = draw(-6:6 / 2, NaN), i = draw(-4:4, NA), j = draw(-4:4, NA),
      b = draw(rep(c(TRUE, FALSE), 4L), NA)
    )
    scalars <- sample(5L, sample(0:4, 1L))
    args[scalars] <- lapply(args[scalars], `[`, 1L)
    fn <- with_inner(as.function(c(formals, random_program()), envir = program_helpers))
    info <- paste(c(paste("seed", seed), deparse(fn)), collapse = "\n")
    value <- as.double(expect_passes_keep(bound_function(fn, args), info)$value)
    expected <- as.double(do.call(by_element, c(fn, args)))
    # Either of NA and NaN may win when they meet.
    expect_identical(replace(value, is.na(value), NA), replace(expected, is.na(expected), NA), info)
  }
})

test_that("every function in the table keeps R's values, types and warnings, for every type", {
  values <- list(
    c(-2.5, 0, 0.5, 3e9, Inf, NaN, NA), c(-3L, 0L, .Machine$integer.max, NA), c(TRUE, FALSE, NA)
  )
  for (row in cpp_functions()) {
    if (!row$name %in% names(base_functions())) next
    # R's own run out of memory at these orders.
    if (startsWith(row$name, "bessel")) next
    symbols <- lapply(c("x", "y", "z")[seq_len(row$arity)], as.name)
    if (row$name %in% c("pmin", "pmax")) names(symbols) <- c("", "", "na.rm")
    fn <- as.function(c(alist(x = , y = , z = ), as.call(c(as.name(row$name), symbols)))) # nolint
    for (types in list(c(1L, 1L), c(2L, 2L), c(3L, 1L), c(3L, 3L))) {
      args <- c(expand.grid(x = values[[types[[1L]]]], y = values[[types[[2L]]]]), z = FALSE)
      info <- paste(deparse(body(fn)), toString(types))
      result <- expect_passes_keep(bound_function(fn, args), info)
      expected <- suppressWarnings(do.call(mapply, c(fn, args)))
      expect_equal(as.double(result$value), as.double(expected), tolerance = 0, info = info)
    }
  }
})

test_that("flags, draws and distributions come through every pass", {
  x <- c(-1, 0, 0.5, 2, 3e9, NA, NaN)
  cases <- list(
    list(function(x, a) sqrt(x) + a, c(1, 0, 0, 0, 0, 0, 0)),
    list(function(x, a) if (x > 0) log(x - 1) else 0, c(0, 0, 1, 0, 0, 0, 0)),
    list(function(x, a) is.na(log(x)) + sqrt(a)^0, c(1, 0, 0, 0, 0, 0, 0)),
    list(function(x, a) dpois(x, a, log = x > 0), c(0, 0, 2, 0, 0, 0, 0)),
    list(function(x, a) pnorm(a, 0, x) * 2, c(1, 0, 0, 0, 0, 0, 0)),
    list(function(x, a) as.integer(x) * 2L, c(0, 0, 0, 0, 8, 0, 0)),
    list(function(x, a) rnorm(1, a, x) - rnorm(1), c(16, 0, 0, 0, 0, 16, 16)),
    list(function(x, a) {
      if (x > 1) unused <- runif(1)
      runif(1)
    }, numeric(7L)),
    list(function(x, a) {
      while (x > 0) x <- x - 1
      a
    }, c(0, 0, 0, 0, 4, 0, 0))
  )
  withr::local_options(strictgpu.max_iterations = 10)
  for (case in cases) {
    info <- deparse1(case[[1L]])
    result <- expect_passes_keep(bound_function(case[[1L]], list(x = x, a = 2)), info)
    expect_identical(result$status, as.integer(case[[2L]]), info = info)
  }
})

test_that("loads from a table come through every pass", {
  for (table in list(c(1:99 / 2, NaN, NA), c(1:100, NA), rep(c(TRUE, FALSE, NA), 30L))) {
    at <- c(1, 2.9, 90, 100, 101, 102, 0, -1, NA)
    expected <- table[replace(at, at < 1, NA)]
    value <- function(fn, args) expect_passes_keep(bound_function(fn, args), typeof(table))$value
    expect_identical(value(function(g) table[g], list(g = at))[seq_along(at)], expected)
    expect_identical(value(function(g) table[g], list(g = 3L))[[1L]], table[[3L]])
  }
})

test_that("each pass does its own job", {
  fn <- function(x, a) {
    unused <- cosh(x)
    if (x > 0) exp(x) / (1 + exp(x)) * sqrt(a) else 0
  }
  bound <- bound_function(fn, list(x = c(1, 2), a = 2))
  lines <- function(...) strsplit(graph_text(bound, c("lower_na", ...)), "\n")[[1L]]
  expect_identical(c(sum(grepl("= exp", lines())), sum(grepl("= exp", lines("simplify")))), 2:1)
  expect_match(grep("= sqrt", lines(), value = TRUE), "^  %")
  expect_match(grep("= sqrt", lines("hoist"), value = TRUE), "^%")
  expect_identical(c(sum(grepl("cosh", lines())), sum(grepl("cosh", lines("prune")))), 1:0)
})
