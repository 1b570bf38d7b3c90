# What is written for a few dozen expressions. A change to fixtures/rendered.txt changes what every
# device runs: read it, and measure it on a card. STRICTGPU_TEST_RECORD=1 writes the file anew.

expressions <- expression(
  x, -x + a, x * 0, x / a, x^2, x^a, x %% a, i + 1L, i %/% 2L, i / 2L, i * x, sqrt(x), log(x, a),
  round(x), round(i), x > a, x == i, !b, b & x > 0, b || x > 0, xor(b, TRUE), ifelse(b, x, 0),
  pmax(x, a), pmin(i, 3L, na.rm = TRUE), is.na(x), is.nan(x), is.finite(i), as.integer(x),
  exp(x) / (1 + exp(x)), dnorm(x, a, log = TRUE), pgamma(x, a), qbeta(x, a, 2), dpois(x, a),
  rnorm(1, x), rgamma(1, a), if (x > 0) log(x) else a, x * if (a > 0) log(a) else 1,
  {
    if (x < 0) return(0)
    sqrt(x)
  },
  {
    while (x > 1) x <- x / 2
    x
  }
)

rendered <- function(body, precision = "double", ...) {
  args <- list(x = c(1, 2), i = 1:2, b = c(TRUE, NA), a = 1)
  args <- args[names(args) %in% all.vars(body)]
  fn <- as.function(c(lapply(args, function(arg) rlang::missing_arg()), body), envir = globalenv())
  bound <- bound_function(fn, args)
  cpp_render(bound$operation, bound$args, bound$vectors, precision, ...)$text
}

test_that("expressions are written as they are recorded", {
  heading <- function(...) paste0("==== ", paste(..., collapse = "\n"), "\n")
  elements <- lapply(expressions, function(body) {
    text <- rendered(body)
    element <- sub("\n\n__kernel.*", "\n", text)
    hoisted <- sub("(?s).*__kernel[^{]*[{]\n(.*?)  int status.*", "\\1", text, perl = TRUE)
    c(heading(deparse(body)), if (nzchar(hoisted)) c("hoisted:\n", hoisted), element)
  })
  wholes <- list(
    tiled = rendered(quote(x * 0.1), "single"), prefetching = rendered(quote(lgamma(x))),
    paired = rendered(quote(rnorm(1))), lanes = rendered(quote(log(x)), "double", "sum"),
    groups = rendered(quote(pnorm(x, a)), "single", "sum", TRUE),
    range = rendered(quote(i), "double", "range")
  )
  text <- paste(c(unlist(elements), rbind(sapply(names(wholes), heading), wholes)), collapse = "")
  file <- test_path("fixtures", "rendered.txt")
  if (nzchar(Sys.getenv("STRICTGPU_TEST_RECORD"))) cat(text, file = file)
  expect_identical(strsplit(text, "\n")[[1L]], readLines(file))
})

test_that("a graph prints its types, its regions and where each node came from", {
  source <- "function(x, n) {\n  y <- x * 2L\n  if (y > n)\n    y else n\n}"
  fn <- eval(parse(text = source, keep.source = TRUE))
  text <- graph_text(bound_function(fn, list(x = c(1, 2), n = 1L)))
  expect_match(text, "real = \\* %0 %\\d+  # y at 2:3\n")
  expect_match(text, "\n@(\\d+): if %\\d+  # at 3:3\n  exit @\\1 %\\d+ .*\nelse @\\1")
  expect_match(text, "real = result @\\d+\\[0\\]")
})
