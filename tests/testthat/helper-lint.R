# A kernel whose third line is `body`; `before` is its first line.
kernel_with <- function(body, type, before = "", cuda = FALSE) {
  head <- paste(if (cuda) "__global__ void f(" else "kernel void f(global", "T* o, T x, int n) {")
  c(before, gsub("T", type, head), body, "}")
}

# `body` has exactly these `rules`, and is mended to `mended`, which is clean and stays as it is.
expect_mends <- function(type, body, rules, mended, ...) {
  code <- kernel_with(body, type, ...)
  findings <- gpu_lint(code)
  expect_identical(findings$rule, rules, label = body)
  expect_true(all(findings$fixable), label = body)
  fixed <- gpu_fix(code)
  expect_identical(fixed, kernel_with(mended, type, ...))
  expect_identical(gpu_lint(fixed)$rule, character(), label = mended)
  expect_identical(gpu_fix(fixed), fixed)
}

expect_clean <- function(type, body, ...) expect_mends(type, body, character(), body, ...)

expect_stuck <- function(type, body, rules, ...) {
  code <- kernel_with(body, type, ...)
  expect_identical(gpu_lint(code)$rule, rules, label = body)
  expect_false(any(gpu_lint(code)$fixable), label = body)
  expect_warning(fixed <- gpu_fix(code), class = "strictgpu_warning_literal")
  expect_identical(fixed, code)
}
