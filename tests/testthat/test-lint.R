test_that("of the six spellings of dnorm, one passes and five are explained and mended", {
  rules <- list(
    suffixed = character(), bare = "double_literal", "float-quotient" = "double_literal",
    "double-quotient" = c("double_function", "double_literal"),
    "float-denominator" = c("double_function", "double_literal"),
    "double-denominator" = c("double_function", "double_function", "double_literal")
  )
  for (name in names(rules)) {
    path <- test_path("fixtures", paste0("dnorm-", name, ".cl"))
    expect_identical(gpu_lint(file = path)$rule, rules[[name]])
    fixed <- gpu_fix(file = path)
    expect_identical(nrow(gpu_lint(fixed)), 0L)
    expect_match(fixed, "3.14159265358979f", fixed = TRUE)
    expect_false(grepl("double", fixed))
  }
})

test_that("a finding has its place, the line with a caret, and the cure", {
  findings <- gpu_lint(kernel_with("\to[0] = /* \u00e9 */ 0.1;", "float"))
  expect_s3_class(findings, "data.frame")
  expect_identical(c(findings$line, findings$column), c(3L, 17L))
  expect_identical(findings$source, "\to[0] = /* \u00e9 */ 0.1;\n\t               ^")
  expect_identical(findings$cure, "Write `0.1f`.")
  expect_output(print(findings), "Line 3, column 17 \\[double_literal\\].*0\\.1f.*\\^")
  expect_output(print(findings[c("line", "rule")]), "3 double_literal")
  expect_output(print(gpu_lint(kernel_with("", "float"))), "No findings")
})

test_that("single precision finds every way that a double gets in", {
  expect_mends(
    "float", "o[0] = 1. + .5 + 1e3 + 2.5E-2 + 0x1p4 + 0x1.fp+1 + 1.0L;", rep("double_literal", 7),
    "o[0] = 1.f + .5f + 1e3f + 2.5E-2f + 0x1p4f + 0x1.fp+1f + 1.0f;"
  )
  expect_mends(
    "float", "o[0] = M_PI * DBL_EPSILON + HUGE_VAL;", rep("double_constant", 3),
    "o[0] = M_PI_F * FLT_EPSILON + INFINITY;"
  )
  expect_stuck(
    "float", "double4 v; o[0] = (double)x + convert_double4_rte(v).x;",
    c("double_type", "double_type", "double_function")
  )
  expect_stuck("float", "o[0] = (float)(0.1 * x);", "double_literal")
  expect_mends("float", "o[0] = sqrt(n);", "double_overload", "o[0] = sqrt((float)n);")
  expect_stuck("float", "o[0] = as_double(n);", "double_function")
  expect_clean("float", "o[0] = (float)0.1 + (float)-M_PI + (int)(1e6);")
  expect_clean("float", "o[0] = sizeof(double) + pow(x, 2);")
  expect_clean("float", "printf(\"0.1 double \\\" 0.2\"); n = 0xE + 'e' + 0x1f; /* 0.1 */ // 0.2")
  expect_clean("float", "float M_E = x, e1 = x; o[0] = M_E + e1 + unknown(n) + other.M_PI;")
})

test_that("CUDA's overloads, casts and intrinsics are understood", {
  cuda <- function(...) expect_mends("float", ..., cuda = TRUE, before = "#define N 3")
  cuda(
    "o[0] = pow(x, 2) + sqrt(N) + ::exp(n + 1) + std::log(threadIdx.x);", rep("double_overload", 4),
    "o[0] = pow(x, 2.0f) + sqrt((float)N) + ::exp((float)(n + 1)) + std::log((float)(threadIdx.x));"
  )
  cuda(
    "o[0] = M_PI + norm3d(x, x, x);", c("double_constant", "double_function"),
    "o[0] = (float)M_PI + norm3df(x, x, x);"
  )
  expect_stuck("float", "o[0] = __dadd_rn(x, x);", "double_function", cuda = TRUE)
  cuda("auto k = n; o[0] = exp(k);", "double_overload", "auto k = n; o[0] = exp((float)k);")
  expect_clean("float", cuda = TRUE, paste(
    "o[0] = powf(x, 2) + ldexp(x, n) + jn(2, x) + abs(n) + max(n, 1) + sqrt(unknown) +",
    "static_cast<float>(0.1) + float(0.2);"
  ))
  expect_clean("float", "o[0] = twice(x) + half_of(x);", cuda = TRUE, before = paste(
    "__device__ float twice(float a) { return a * 2.1f; }",
    "__device__ double twice(double a) { return a * 2.1; }",
    "template <typename U> __device__ U half_of(U a) { return a * U(0.5); }"
  ))
})

test_that("the host's code in a .cu file is not judged", {
  host <- "double total = 0.1; int main() { double t = 0.1; f<<<1, 1>>>(0, 1, 1); }"
  expect_clean("float", "o[0] = x;", before = host, cuda = TRUE)
  method <- "struct V { __device__ float m(); }; __device__ float V::m() { return 0.1; }"
  source <- read_source(kernel_with("o[0] = V().m();", "float", method, cuda = TRUE))
  expect_error(apply_literal_policy(source, "error"), class = "strictgpu_error_literal")
})

test_that("double precision finds lost digits", {
  expect_mends(
    "double", "o[0] = x * 0.1f + M_PI_F + native_exp(x);",
    c("float_literal", "float_constant", "float_function"), "o[0] = x * 0.1 + M_PI + exp(x);"
  )
  expect_stuck("double", "float t = convert_float(x);", c("float_type", "float_function"))
  expect_mends(
    "double", "o[0] = expf(x) + __logf(x);", rep("float_function", 2), "o[0] = exp(x) + log(x);",
    cuda = TRUE
  )
  expect_mends(
    "double", "o[0] = x / native_recip(x) + half_divide(1,n);", rep("float_function", 2),
    "o[0] = x / (1.0 / (x)) + (1.0 * (1) / (n));"
  )
  expect_mends(
    "double", "o[0] = 1.0f / 3.0f + sqrt(2.0f) + fmax(x, 0.0f);", rep("float_arithmetic", 4),
    "o[0] = 1.0 / 3.0 + sqrt(2.0) + fmax(x, 0.0);"
  )
  expect_mends(
    "double", "o[0] = x * 0.1f + 1/2;", c("float_literal", "integer_division"),
    "o[0] = x * 0.1 + 1.0/2;"
  )
  expect_clean("double", "o[0] = -0.5f * x + 2.0f * 0.25f + 1e10f + 0x1.8p1f;")
  expect_clean("double", "o[0] = FLT_MAX + half_width;")
})

test_that("a double kernel may read floats, but not compute in them", {
  rules <- function(body) {
    gpu_lint(c("kernel void f(global double* o, global float* x) { o[1] = 0;", body, "}"))$rule
  }
  expect_identical(rules("o[0] = x[0] * 0.1;"), character())
  for (body in c("o[0] = x[0] * x[1];", "o[0] = exp(*x);", "x[0] = o[0];")) {
    expect_identical(rules(body), "float_type", label = body)
  }
})

test_that("integer division is found where it feeds floating-point arithmetic", {
  types <- "typedef struct { int k; float w; } S; enum { E = 3 }; float g(float a, int b);"
  for (body in c(
    "o[0] = 1/2;", "float t = (1/2) * n;", "o[0] = pow(x, 1/2);", "o[0] = g(1/2, 1/3);",
    "float t[] = {x, 1/2};", "o[0] = n ? 1/2 : x;", "if (x < 1/2) n = 1/3;", "o[0] = (float)(1/2);",
    "S s; s.k = 1/3; s.w += -1/2;"
  )) {
    mended <- sub("1/2", "1.0f/2", body)
    expect_mends("float", body, "integer_division", mended, before = types)
  }
  expect_mends("float", "o[0] = 1 / n;", "integer_division", "o[0] = 1.0f / n;")
  expect_mends("float", "o[0] = (1 + 2) / 4;", "integer_division", "o[0] = (1 + 2) / 4.0f;")
  for (body in c("o[0] = x + n / 2;", "o[0] = E / 2;", "S* s; o[0] = s->k / get_global_size(0);")) {
    expect_stuck("float", body, "integer_division", before = types)
  }
  expect_clean("float", before = types, paste(
    "o[n / 2] = x * 1 / 2 + 4 / 2 + (float)n / 2 + (float)(n / 2) + n / 2 % 3 + ldexp(x, n / 2) +",
    "unknown / 2 + sg_other(n) / 2 + sg_dnorm(x, 0, 1, 0) / 2; { float n = x; o[0] = n / 2; }",
    "for (int x = 0; x < n / 2; ++x) n = x / 2; o[0] = x / 2;"
  ))
})

test_that("literals that overflow or vanish are found", {
  for (literal in c("1e39f", "1e-46f", "1e300", "(float)1e-300", "99999999999999999999")) {
    expect_stuck("float", sprintf("o[0] = %s;", literal), "literal_range")
  }
  expect_stuck("double", "o[0] = 1e400 + 1e-400;", rep("literal_range", 2))
  expect_stuck("real", "o[0] = (real)1e-300;", "literal_range")
  expect_clean("float", "o[0] = 3.402823466e38f + 1e-40f + 0e-99f + 0x0p0f;")
})

test_that("code over real or numeric must be right in both precisions", {
  expect_mends(
    "real", "real t = 0.1 + 0.2f + (real)0.3f + M_PI + 1/2; real u = expf(x) + sqrt(2.0f);",
    c(
      "double_literal", "float_literal", "float_literal", "double_constant",
      "integer_division", "float_function", "float_arithmetic"
    ),
    paste(
      "real t = (real)0.1 + (real)0.2 + (real)0.3 + (real)M_PI + (real)1/2;",
      "real u = exp(x) + sqrt((real)2.0);"
    )
  )
  expect_stuck("real", "float t = x; double u = x;", c("float_type", "double_type"))
  expect_mends("real", "int a[0.1 < 1];", "double_literal", "int a[(real)0.1 < 1];")
  expect_mends("numeric", "o[0] = 0.1;", "double_literal", "o[0] = (numeric)0.1;")
  for (own in c("typedef float real;", "#define real float")) {
    expect_mends("real", "o[0] = 0.1;", "double_literal", "o[0] = (real)0.1;", before = own)
  }
  expect_clean("real", "o[0] = SG_R(0.1) * x * 0.5f;\n#if SG_DOUBLE\no[1] = 1e-300;\n#endif")
  expect_clean("float", "float real = x, imag = x; o[0] = real * real + imag;")
  code <- kernel_with("o[0] = 0.1;", "numeric")
  expect_identical(nrow(gpu_lint(code, "double")), 0L)
  expect_identical(gpu_fix(code, "single"), gpu_fix(code))
})

test_that("macros, conditionals and continued lines are followed", {
  code <- c(
    "#define PI 3.14", "#define UNUSED 2.5", "#define F(a) a##f", "#define SQ(a) ((a) * (a))",
    "kernel void f(global float* o) {", "#if WIDE", "double d;", "#endif",
    "o[0] = PI * PI + F(0.1) + SQ(0.2) + 0.\\", "3; // \\", "0.4", "}"
  )
  findings <- gpu_lint(code)
  expect_identical(findings$line, c(1L, 9L, 9L))
  expect_match(findings$message[[1L]], "through `PI` on line 9")
  expect_identical(gpu_fix(code), replace(code, c(1, 9, 10), c(
    "#define PI 3.14f", "o[0] = PI * PI + F(0.1) + SQ(0.2f) + 0.3f\\", "; // \\"
  )))
  expect_true(7L %in% gpu_lint(code, defines = c(WIDE = 1))$line)
  uses <- kernel_with("o[0] = A;", "float")
  expect_identical(nrow(gpu_lint(uses, defines = c(A = 0.1))), 0L)
  expect_match(gpu_lint(uses, defines = c(A = "0.1"))$message, "`defines`")
  expect_stuck("float", "o[HALF] = HALF;", "integer_division", before = "#define HALF (3/2)")
  expect_error(gpu_lint("#if 0\n0.1"), "no #endif", class = "strictgpu_error_source")
  expect_error(gpu_lint("/* 0.1"), "never closed", class = "strictgpu_error_source")
})

test_that("each kernel of a file is judged by its own precision", {
  code <- c(
    "#define PI 3.14", "float shared(float a) { return a; }",
    "kernel void s(global float* o) { o[0] = PI * 0.1; }",
    "kernel void d(global double* o) { o[0] = PI * 0.1f; }"
  )
  expect_identical(gpu_lint(code)$rule, c("double_literal", "double_literal", "float_literal"))
  expect_identical(gpu_fix(code), c(
    code[1:2], "kernel void s(global float* o) { o[0] = (float)PI * 0.1f; }",
    "kernel void d(global double* o) { o[0] = PI * 0.1; }"
  ))
  both <- gpu_lint(gsub("PI * 0.1", "shared(1); //", paste0(code, "\n}"), fixed = TRUE)[-1])
  expect_identical(both$rule, rep("float_type", 2))
  expect_false(any(both$fixable))
})

test_that("a comment allows mixing on its own line only", {
  code <- kernel_with(c("double t = 0.1; // strictgpu: allow", "o[0] = x * 0.2;"), "float")
  expect_identical(gpu_lint(code)$line, 4L)
  expect_identical(gpu_fix(code)[[3L]], code[[3L]])
  expect_clean("float", "o[0] = PI; /* strictgpu: allow */", before = "#define PI 3.14")
  expect_clean("float", "o[0] = PI;", before = "#define PI 3.14 + \\\n 1 // strictgpu: allow")
  quoted <- kernel_with("printf(\"// strictgpu: allow\", 0.1);", "float")
  expect_identical(gpu_lint(quoted)$rule, "double_literal")
})

test_that("characters pasted from a page are named and mended", {
  expect_mends(
    "float", "o[0]\u00a0= \u2212x * 1e\u22123\u200b; printf(\u201ca\u201d); // \u2212",
    c(rep("typeset_character", 2), "double_literal", rep("typeset_character", 4)),
    "o[0] = -x * 1e-3f; printf(\"a\"); // \u2212"
  )
  expect_match(gpu_lint("x \u2212 1")$message, "minus sign (U+2212)", fixed = TRUE)
  expect_clean("float", "printf(\"\u201c\");\n#if 0\nit\u2019s\n#endif")
})

test_that("line ends and the shape of `code` are kept", {
  expect_identical(gpu_fix("float a = 0.1;\r\n\r\n"), "float a = 0.1f;\r\n\r\n")
  expect_identical(gpu_fix(c("float a =\n0.1;", "", "")), c("float a =\n0.1f;", "", ""))
})

test_that("findings in an include name it, and are mended for compiling only", {
  folder <- local_sources(
    main.cl = c("#include \"a.h\"", "kernel void f(global float* o) { o[0] = g(PI); }"),
    a.h = c("#define PI 3.14", "float g(float a) { return a * 0.1; }")
  )
  main <- file.path(folder, "main.cl")
  findings <- gpu_lint(file = main)
  expect_identical(paste(basename(findings$file), findings$line), c("a.h 1", "a.h 2"))
  expect_warning(fixed <- gpu_fix(file = main), "Line 2 of .*a.h")
  expect_match(fixed, "g((float)PI)", fixed = TRUE)
  expect_match(apply_literal_policy(read_source(file = main), "fix"), "a * 0.1f", fixed = TRUE)
  expect_identical(readLines(file.path(folder, "a.h"))[[1L]], "#define PI 3.14")
})

test_that("an include that is not found is a warning for the lint, and an error for compiling", {
  code <- kernel_with("o[0] = 0.1;", "float", before = "#include \"absent.h\"")
  expect_warning(findings <- gpu_lint(code), "absent.h", class = "strictgpu_warning_file")
  expect_identical(findings$rule, "double_literal")
  expect_error(apply_literal_policy(read_source(code), "error"), class = "strictgpu_error_file")
})

test_that("the four policies apply to one kernel and what it reaches", {
  source <- read_source(c(
    "float g(float a) { return a * 0.1; }", "kernel void bad(global float* o) { o[0] = g(1); }",
    "kernel void good(global numeric* o) { o[0] = 0.1; }",
    "kernel void stuck(global float* o) { o[0] = 1e300; }"
  ))
  policy <- function(literals, name, precision = NULL) {
    apply_literal_policy(source, literals, precision, name)
  }
  error <- expect_error(policy("error", "bad"), "`bad`.*Line 1.*0\\.1f.*\\^")
  expect_s3_class(error, "strictgpu_error_literal")
  expect_identical(error$findings$rule, "double_literal")
  expect_warning(text <- policy("warn", "bad"), class = "strictgpu_warning_literal")
  expect_identical(text, source$text)
  expect_identical(policy("fix", "bad"), sub("0.1", "0.1f", source$text, fixed = TRUE))
  expect_identical(expect_silent(policy("allow", "bad")), source$text)
  expect_identical(policy("error", "good"), source$text)
  expect_error(policy("error", "good", "single"), class = "strictgpu_error_literal")
  expect_error(policy("fix", "stuck"), "cannot mend", class = "strictgpu_error_literal")
})

test_that("the package's kernel library passes in both precisions", {
  folders <- system.file("kernels", c("math", "families"), package = "strictgpu")
  paths <- list.files(folders, "\\.cl$", full.names = TRUE)
  expect_gt(length(paths), 0L)
  # Read as one text, so that each file's calls into the others have types.
  text <- sprintf("#include \"%s\"", paths[order(basename(dirname(paths)) != "math")])
  for (precision in c("single", "double")) {
    for (host in 0:1) {
      findings <- gpu_lint(text, precision, defines = c(SG_HOST = host, SG_GPU = 1 - host))
      expect_identical(format_findings(findings, 20L), character())
    }
  }
})

test_that("deep operators are refused, and bad arguments named", {
  expect_error(gpu_lint(paste("int a =", strrep("- ", 1e4))), class = "strictgpu_error_source")
  expect_error(gpu_lint("", "half"), "`precision`", class = "strictgpu_error_argument")
  expect_error(gpu_fix(), "`code`", class = "strictgpu_error_argument")
})

test_that("nothing in a raw string is code", {
  expect_clean("float", 'printf(R"(1.0 " 2.0)"); printf(R"x(3.0)" 4.0)x");', cuda = TRUE)
  code <- kernel_with(c('printf(R"(', '0.1 // )"); *o = 0.2;'), "float", cuda = TRUE)
  expect_identical(gpu_fix(code), sub("0.2", "0.2f", code, fixed = TRUE))
  expect_identical(gpu_lint(code)$line, 4L)
})

test_that("a function from double to float is at home in neither precision", {
  expect_stuck("double", "*o = __double2float_rn(x);", "float_function", cuda = TRUE)
  expect_stuck("float", "*o = __double2float_rn(x);", "double_function", cuda = TRUE)
})

test_that("a path is not taken for clean text", {
  for (path in c(test_path("fixtures", "dnorm-bare.cl"), "C:\\my kernels (old)\\caf\u00e9.CU")) {
    for (fn in c(gpu_lint, gpu_fix, gpu_kernel, expect_strict_kernel)) {
      expect_error(fn(path), "as `file`", class = "strictgpu_error_argument")
    }
  }
  expect_identical(nrow(gpu_lint("float f(float x) { return x; } // from a.cl")), 0L)
})
