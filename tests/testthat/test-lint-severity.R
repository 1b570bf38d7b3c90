severity_of <- function(type, body, ...) gpu_lint(kernel_with(body, type, ...))$severity

test_that("a constant that the compiler converts is a note", {
  for (body in c(
    "float s = 0.0;", "o[0] = -0.1;", "o[0] = (M_PI);", "o[0] = x > 0.0 ? x : 0;",
    "o[0] = n ? 0.1 : x * x;", "o[0] = 2 * M_PI;", "float a[1] = {0.1};", "if (x == 0.5) return;",
    "float4 v = (float4)(x, x, x, 1.0);", "o[0] = (float)(3 * 0.1) * x;"
  )) {
    expect_identical(severity_of("float", body), "note", label = body)
  }
  helper <- "float g(float a) { return 0.1; }"
  expect_identical(severity_of("float", "o[0] = g(0.1);", helper), c("note", "note"))
  expect_identical(severity_of("float", "o[0] = fmaxf(x, 0.0);", cuda = TRUE), "note")
})

test_that("arithmetic in the other precision is a warning", {
  for (body in c(
    "o[0] = x * 0.1;", "o[0] += 0.1;", "o[0] *= 2.0;", "o[0] = x > 0.1;", "o[0] = fmax(x, 0.0);",
    "o[0] = (n ? 0.5 : x) * x;", "double s = x;", "o[0] = x + n / 2;", "o[0] = sqrt(2.0);",
    "o[0] = x * x + 0.0 > x;"
  )) {
    expect_identical(severity_of("float", body), "warning", label = body)
  }
  expect_identical(severity_of("double", "if (x < 1e-6f) return;"), "warning")
})

test_that("a wrong result is an error", {
  for (body in c("o[0] = 1 / 2 * x;", "o[0] = 1e39f;", "o[0] = x == 0.1;", "o[0] = \u2212x;")) {
    expect_identical(severity_of("float", body), "error", label = body)
  }
  for (body in c("o[0] = 0.1f;", "o[0] = x * M_PI_F;", "o[0] = x * (1 / 3.0f);")) {
    expect_identical(severity_of("double", body), "error", label = body)
  }
  expect_identical(severity_of("double", "o[0] = expf(x);", cuda = TRUE), "error")
})

test_that("a macro is as grave as its gravest use", {
  expect_identical(severity_of("float", "o[0] = H; o[1] = H;", "#define H 0.1"), "note")
  expect_identical(severity_of("float", "o[0] = H; o[1] = x * H;", "#define H 0.1"), "warning")
})

test_that("a comment may allow some rules, on its line or in its file", {
  rules <- function(comment, before = "") {
    gpu_lint(kernel_with(paste("o[0] = 1 / 2 * x * 0.1; //", comment), "float", before))$rule
  }
  both <- c("integer_division", "double_literal")
  expect_identical(rules("strictgpu: allow(double_literal)"), "integer_division")
  expect_identical(rules("strictgpu: allow(integer_division, double_literal)"), character())
  expect_identical(rules("strictgpu: allow(double_litteral)"), both)
  expect_identical(rules("strictgpu: allow (see my_notes)"), character())
  expect_identical(rules("", "// strictgpu: allow-file(integer_division)"), "double_literal")
  expect_identical(rules("", "/* strictgpu: allow-file */"), character())
})
