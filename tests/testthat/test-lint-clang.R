# Random kernels, each on four lines of one file, judged by clang and by gpu_lint().

# Each entry of `grammar` has the templates of a symbol: one letter after a "%". A "~" becomes a
# random digit.
generate <- function(grammar, symbol, depth) {
  choices <- grammar[[symbol]]
  if (depth <= 0L) choices <- choices[!grepl("%[FIXA]", choices)]
  template <- sample(choices, 1L)
  pieces <- regmatches(template, gregexpr("%[A-Z]", template), invert = NA)[[1L]]
  inner <- grepl("^%[A-Z]$", pieces)
  pieces[inner] <- vapply(substring(pieces[inner], 2L), generate, "", grammar = grammar, depth - 1L)
  paste(pieces, collapse = "")
}

random_kernels <- function(grammar, head, count, seed) {
  withr::local_seed(seed)
  case <- function(i) {
    body <- paste(generate(grammar, "S", 3L), "o[1] = M(x);")
    c(
      "#undef M", paste("#define M(a)", "a +", generate(grammar, "F", 1L)),
      sub("@", i, head, fixed = TRUE), paste(body, "}")
    )
  }
  lines <- unlist(lapply(seq_len(count), case))
  digits <- gregexpr("~", lines, fixed = TRUE)
  regmatches(lines, digits) <- lapply(regmatches(lines, digits), function(x) {
    sample(1:9, length(x), replace = TRUE)
  })
  lines
}

shared_grammar <- list(
  S = c(
    "o[0] = %F;", "T t = %F; o[0] = t;", "for (int j = 0; j < n; ++j) o[j] += %F;",
    "if (x < %F) { o[n / 2] = %F; }", "T t[2] = {%F, %F}; o[0] = t[1];", "o[0] = twice(%F);",
    "{ int x = n / 2; o[x] = 1; } o[0] = %F; /* 0.5 */"
  ),
  F = c(
    "x", "o[n]", "r->w", "%L", "%L", "(%F + %F)", "%F * %F", "- %F", "(x / %F)", "(%F - %I)",
    "(%I * x)", "(n > 2 ? x : %F)", "(T)(n / 2)", "twice(%I)"
  ),
  I = c("n", "r->k", "~", "0xE", "(n % 3)", "(%I + %I)", "(n / 2)", "(~1 / 2)", "(n / 2 << 1)")
)

with_rules <- function(...) {
  extra <- list(...)
  grammar <- shared_grammar
  for (symbol in names(extra)) grammar[[symbol]] <- c(grammar[[symbol]], extra[[symbol]])
  grammar
}

single_literals <- c(
  rep(c("0.~f", "~.F", "~e-2f", "0x1.8p~f", "(float)0.~", "(T)(-~.5)", "FLT_EPSILON"), 3L),
  "0.~", "~.", ".~e+1", "~E2", "0x1p-~", "M_PI", "M_SQRT2", "DBL_EPSILON", "(double)n",
  "(float)(x * 0.~)"
)
opencl_head <- "kernel void case_@(global T* o, T x, int n, global R* r) {"
preamble <- function(type) {
  sprintf("typedef %s T; typedef struct { int k; T w; } R; T twice(T a) { return a + a; }", type)
}

local_source_file <- function(lines, envir = parent.frame()) {
  withr::local_tempfile(lines = lines, .local_envir = envir)
}

case_of_line <- function(line) sort(unique((line - 2L) %/% 4L + 1L))

case_of_row <- function(tree, rows) {
  tops <- grep(" case_[0-9]+ ", tree$text[tree$top[rows]], value = TRUE)
  sort(unique(as.integer(sub(".* case_([0-9]+) .*", "\\1", tops))))
}

expect_judged_single <- function(code, flags, count) {
  path <- local_source_file(code)
  tree <- clang_tree(path, flags)
  expect_identical(attr(tree, "errors"), character())
  findings <- gpu_lint(file = path)
  mixed <- startsWith(findings$rule, "double_")

  doubles <- clang_doubles(tree)
  expect_identical(case_of_line(findings$line[mixed]), case_of_row(tree, doubles))
  expect_true(abs(length(case_of_row(tree, doubles)) / count - 0.5) < 0.35)
  literals <- tree[doubles, ]
  literals <- literals[literals$kind == "FloatingLiteral" & literals$file == path, ]
  ours <- findings[findings$rule == "double_literal", ]
  expect_setequal(paste(ours$line, ours$column), paste(literals$line, literals$column))

  divisions <- clang_divisions(tree)
  expect_gt(length(divisions), 10L)
  expect_identical(findings$line[findings$rule == "integer_division"], sort(tree$line[divisions]))

  # Only the kernels with a finding that is left to a person keep their double.
  mended <- clang_functions(local_source_file(suppressWarnings(gpu_fix(code))), flags)[-1L]
  expect_length(mended, count)
  expect_identical(
    unname(which(vapply(mended, function(ir) any(grepl("double", ir)), NA))),
    case_of_line(findings$line[mixed & !findings$fixable])
  )
  expect_gt(mean(findings$fixable[mixed]), 0.5)
}

test_that("clang finds doubles and divisions in OpenCL C just where the lint does", {
  skip_on_cran()
  skip_if(Sys.which("clang") == "", "clang is not installed")
  grammar <- with_rules(
    F = c("exp(x * %F)", "((float2)(%F, x)).y", "convert_float(x + %F)", "pown(x, n / 2)"),
    L = c(single_literals, "M_PI_F", "convert_double(x)")
  )
  code <- c(preamble("float"), random_kernels(grammar, opencl_head, 400L, seed = 1L))
  expect_judged_single(code, clang_opencl, 400L)
})

test_that("clang finds doubles in CUDA C++ just where the lint does", {
  skip_on_cran()
  skip_if(Sys.which("clang") == "", "clang is not installed")
  # C++'s own rule for overloads, without the rest of <cmath> to be dumped.
  header <- local_source_file(c(
    "#define __global__", "#define M_PI 3.14", "#define M_SQRT2 1.41",
    "#include <float.h>", "float exp(float); double exp(double); double exp(int);",
    "float pow(float, float); template <class A, class B> double pow(A, B);",
    "float powf(float, float); float ldexp(float, int); double ldexp(double, int);"
  ))
  grammar <- with_rules(
    F = c("exp(%A)", "pow(%A, %A)", "powf(%F, %I)", "ldexp(x, %I)", "static_cast<T>(%L)"),
    A = c("x", "x", "x", "%F", "%F", "%I", "2"), L = c(single_literals, "float(0.~)")
  )
  head <- "__global__ void case_@(T* o, T x, int n, R* r) {"
  code <- c(preamble("float"), random_kernels(grammar, head, 400L, seed = 2L))
  expect_judged_single(code, c("-x", "c++", "-Wno-c++11-narrowing", "-include", header), 400L)
})

test_that("digits are lost in double just where widening every float changes clang's code", {
  skip_on_cran()
  skip_if(Sys.which("clang") == "", "clang is not installed")
  grammar <- with_rules(
    S = "float t = x; o[0] = t * %F;", F = c("exp(x * %F)", "(x * sqrt(~.0f))"),
    L = c(
      rep(c("0.~", "~.5f", "0.25f", "0x1p~f", "M_PI", "(1.5f + ~.0f)"), 3L),
      "0.~~1f", "~e-3F", "M_PI_F", "(float)x", "(1.0f / ~1.0f)", "native_exp(2.0f)"
    )
  )
  code <- c(preamble("double"), random_kernels(grammar, opencl_head, 400L, seed = 3L))
  wide <- gsub("native_|_F\\b|(?<=[0-9.])[fF]\\b", "", gsub("float", "double", code), perl = TRUE)
  compiled <- function(code) clang_functions(local_source_file(code), clang_opencl)[-1L]
  differing <- function(a, b) unname(which(!mapply(identical, compiled(a), compiled(b))))

  findings <- gpu_lint(code)
  lossy <- differing(code, wide)
  expect_true(abs(length(lossy) / 400 - 0.5) < 0.35)
  expect_identical(case_of_line(findings$line[startsWith(findings$rule, "float_")]), lossy)
  mended <- suppressWarnings(gpu_fix(code))
  left <- case_of_line(findings$line[startsWith(findings$rule, "float_") & !findings$fixable])
  expect_identical(differing(mended, suppressWarnings(gpu_fix(wide))), left)
  expect_lt(length(left), length(lossy) / 2)
})
