# Nothing passes unchecked: text with no device code, code in strings, and other drivers' branches.

test_that("text with no code in it is an error", {
  for (code in list("", character(), c(" ", ""), "// a comment", "my_kernel", "see the manual")) {
    for (fn in c(gpu_lint, gpu_fix, gpu_kernel, expect_strict_kernel)) {
      expect_error(fn(code), class = "strictgpu_error_source")
    }
  }
  empty <- withr::local_tempfile(lines = character())
  expect_error(gpu_lint(file = empty), "no code", class = "strictgpu_error_source")
})

test_that("a vector of paths is not taken for lines", {
  plain <- withr::local_tempfile(lines = kernel_with("o[0] = 0.1;", "float"))
  for (paths in list(c("a.cl", "b.cu"), c(plain, plain), plain, c("v/1.5/a.opencl", ""))) {
    for (fn in c(gpu_lint, gpu_fix, gpu_kernel, expect_strict_kernel)) {
      expect_error(fn(paths), "as `file`", class = "strictgpu_error_argument")
    }
  }
  expect_error(gpu_lint(file = c(plain, plain)), class = "strictgpu_error_argument")
})

test_that("host code alone is not judged, and does not pass", {
  timing <- "float seconds(float ms) { return ms / 1000.0; }"
  folder <- local_sources(a.cu = timing, a.cl = timing)
  expect_identical(gpu_lint(file = file.path(folder, "a.cl"))$rule, "double_literal")
  expect_warning(gpu_lint(file = file.path(folder, "a.cu")), class = "strictgpu_warning_source")
  for (other in c(
    "#include <cuda_runtime.h>", "#include <vector>", "void g() { cudaDeviceReset(); }",
    "void g() { dim3 blockDim(8); k<<<1, blockDim>>>(); }", "int main() { puts(\"no __kernel\"); }"
  )) {
    code <- c(other, timing)
    expect_warning(found <- gpu_lint(code), "no device code", class = "strictgpu_warning_source")
    expect_identical(nrow(found), 0L)
    expect_output(print(found), "^strictgpu found no device code")
    expect_identical(suppressWarnings(gpu_fix(code)), code)
    expect_failure(suppressWarnings(expect_strict_kernel(code)), "nothing was checked")
  }
  expect_success(expect_strict_kernel("ENTRY HINT void f(ARGUMENTS()) {}"))
  helper <- c("const float k = 0.1;", "__device__ float g(float a) { return a * k; }", timing)
  expect_identical(gpu_lint(helper)$line, 1L)
})

test_that("a missing include, or code that is never compiled, does not pass", {
  for (code in list(
    kernel_with("", "float", "#include \"absent.h\""), "#define PI 3.14",
    c("#if 0", kernel_with("", "float"), "#endif")
  )) {
    expect_failure(suppressWarnings(expect_strict_kernel(code)))
  }
})

# Each 0.25 in `code` is found just where it stands, and mended; nothing else is.
expect_finds_quarters <- function(code, mends = TRUE) {
  columns <- gregexpr("0.25", code, fixed = TRUE)
  places <- paste(rep(seq_along(code), lengths(columns)), unlist(columns))[unlist(columns) > 0L]
  findings <- gpu_lint(code)
  expect_identical(paste(findings$line, findings$column), places, label = code[[1L]])
  expect_identical(sub("\n.*", "", findings$source), code[findings$line])
  mended <- if (mends) gsub("0.25", "0.25f", code, fixed = TRUE) else code
  expect_identical(suppressWarnings(gpu_fix(code)), mended)
}

test_that("kernels in strings are checked at their true lines and columns", {
  head <- "__kernel void f(__global float* y) {"
  cuda <- "extern \\\"C\\\" __global__ void f(float* y) {"
  for (code in list(
    c("// \u00e9", "R\"(", head, "\ty[0] = 0.25; }", ")\""),
    c("R\"(", "inline float g(float a) { return a * 0.25; }", ")\""),
    c("double h = 0.1;", paste0("auto s = u8R\"x(", head, " y[0] = 0.25; })x\";")),
    c(sprintf("char* s = \"%s\\n\"", head), "\"\\tprintf(\\\"0.1\\\"); y[0] = 0.25; }\";"),
    c(sprintf("char* s = \"%s\"", cuda), "  \"y[0] = \" /* 0.1 */ \"0.25;\" \"}\";"),
    c(sprintf("char* s = \"%s \\", head), "y[0] = 0.25; \\", "}\";"),
    c("char* s[] = {\"#define Q 0.25\\n\",", sprintf("\"%s\\n\",", head), "\"*y = Q;\", \"}\"};"),
    c(sprintf("void g() { s << \"%s\" << std::endl;", head), "s << \"*y = 0.25; }\";", "x = .1; }"),
    c("#define TEXT(x) #x", paste0("char* s = TEXT(", head), "*y = 0.25; });", "float h = 0.1;"),
    c("R\"(", "#ifdef HOSTS", head, "#if N == 4", "*y = 0.25;", "#endif", "}", "#endif )\""),
    c(
      "R\"(", "#ifndef W", "#define W 1", "#endif", head, "#if W == 1", "*y = 0.25;",
      "#elif W == 2", "*y = 0.25;", "#elif W == 16", "*y = 0.25;", "#endif", "} )\""
    ),
    c("__global__ void k(float* y) { *y = 0.25; }", sprintf("s = \"%s *y = 0.25; }\";", cuda)),
    c(sprintf("char* s = \"%s\"", head), "\"*y = 0.1;\" // strictgpu: allow", "\"*y = 0.25; }\";"),
    c(sprintf("char* s = \"%s *y = 0.25; }\";", head), "void g() { puts(\"took 0.5 s\"); }")
  )) {
    expect_finds_quarters(code)
  }
  body <- "*y = 0.25; }"
  expect_finds_quarters(c("# it's R", "code <- \"", head, body, "\"", "x <- 0.5"))
  expect_finds_quarters(c(paste0("code <- '", head), paste0(body, "'"), "x <- 0.5"))
  expect_finds_quarters(c("code = \"\"\"", head, "// \"", body, "\"\"\"", "x = 0.5"))
  expect_finds_quarters(mends = FALSE, c(
    "sprintf(s, \"__kernel void f(__global %s* y, float x) { *y = 0.25; }\", type);"
  ))
  # The type is not known, so neither is the cure.
  expect_finds_quarters(mends = FALSE, c(
    "void g(string& s, string t) { s.append(\"__kernel void f(__global \"); s.append(t);",
    "  s.append(\"* y) { *y = 0.25; }\"); }"
  ))
  split <- sprintf("char* s = \"%s *y = 0.\" \"25; }\";", head)
  expect_identical(gpu_lint(split)$fixable, FALSE)
  expect_success(expect_strict_kernel(sprintf("char* s = \"%s *y = 0.5f; }\";", head)))
})

branched <- function(..., cuda = FALSE) kernel_with(c(...), "float", cuda = cuda)

test_that("every branch that a driver could select is checked", {
  fault <- "o[0] = x * 0.25;"
  conditions <- list(
    opencl = c(
      "__OPENCL_C_VERSION__ >= 200", "__OPENCL_VERSION__ < CL_VERSION_1_2", "!defined(cl_khr_fp64)",
      "defined cl_khr_fp16 && defined(cl_intel_subgroups) && __OPENCL_C_VERSION__ == 300",
      "defined(__NV_CL_C_VERSION)", "__opencl_c_subgroups", "!__ENDIAN_LITTLE__", "SG_HOST",
      "defined(FP_FAST_FMAF)", "__has_builtin(__builtin_assume)", "__clang_major__ > 14"
    ),
    cuda = c(
      "__CUDA_ARCH__ >= 800", "__CUDA_ARCH__ < 600", "__CUDA_ARCH__ > 860 && __CUDA_ARCH__ < 900",
      "__CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ >= 4", "!defined(__CUDACC_RTC__)"
    )
  )
  for (dialect in names(conditions)) {
    for (condition in conditions[[dialect]]) {
      code <- branched(paste("#if", condition), fault, "#endif", cuda = dialect == "cuda")
      expect_finds_quarters(code)
      expect_error(gpu_kernel(code), "compiled so where", class = "strictgpu_error_literal")
    }
  }
  expect_finds_quarters(branched(
    "#define NEW (__OPENCL_C_VERSION__ >= 200)", "#if !NEW", fault, "#elif defined(__AMD__)", fault,
    "#ifdef cl_amd_media_ops", fault, "#endif", "#else", fault, "#endif"
  ))
  expect_finds_quarters(branched(
    "#ifdef __AMD__", "#define A 1", "#endif", "#ifdef cl_khr_fp16", "#define B 1", "#endif",
    "#if A && B", fault, "#endif"
  ))
})

test_that("the limits that the languages fix select their branches", {
  found <- function(test, ...) nrow(gpu_lint(branched(test, "o[0] = 0.1;", "#endif", ...)))
  holding <- c("#if FLT_MANT_DIG == 24", "#if DBL_DIG > 10", "#if INT_MAX > 40000")
  for (test in holding) expect_identical(c(found(test), found(test, cuda = TRUE)), c(1L, 1L))
  expect_identical(found("#ifdef CLK_LOCAL_MEM_FENCE"), 1L)
  expect_identical(found("#if FLT_MANT_DIG > 24"), 0L)
})

test_that("a branch that no driver compiles is not checked", {
  fault <- c("o[0] = 0.1;", "#endif")
  for (code in list(
    branched("#ifndef __OPENCL_VERSION__", fault), branched("#ifdef MINE", fault),
    branched("#if __OPENCL_C_VERSION__ > 200 && __OPENCL_C_VERSION__ < 120", fault),
    branched("#ifndef cl_khr_fp16", "#else", "#error no", fault),
    branched("#ifndef __CUDA_ARCH__", fault, cuda = TRUE),
    branched("#ifdef cl_khr_fp64", fault, cuda = TRUE),
    kernel_with(c("#ifndef cl_khr_fp64", "o[0] = 0.1f;", "#endif"), "real")
  )) {
    expect_identical(gpu_lint(code)$rule, character(), label = code[[3L]])
  }
  pinned <- branched("#if __OPENCL_C_VERSION__ >= 200", fault)
  expect_identical(nrow(gpu_lint(pinned, defines = c("__OPENCL_C_VERSION__" = 120))), 0L)
})

test_that("a fix for one branch does not damage another", {
  for (macro in c("cl_khr_fp64", "MY_DOUBLE")) {
    either <- function(type) {
      types <- sprintf("typedef %s %s;", c("double", "float"), type)
      before <- c(paste("#ifdef", macro), types[[1L]], "#else", types[[2L]], "#endif")
      kernel_with("o[0] = x * 0.1;", type, before)
    }
    expect_identical(gpu_lint(either("fp"))$fixable, FALSE)
    expect_identical(suppressWarnings(gpu_fix(either("fp"))), either("fp"))
    expect_identical(gpu_fix(either("real")), sub("0.1", "(real)0.1", either("real")))
  }
})

test_that("a kernel that the caller's macros hide is checked", {
  hidden <- c("#ifdef MINE", "kernel void g(global float* o) { o[0] = 0.25; }", "#endif")
  expect_finds_quarters(hidden)
  expect_finds_quarters(c(hidden, branched("")))
})

test_that("the branch that a driver takes is mended before it runs", {
  body <- "\n#if __OPENCL_C_VERSION__ >= 200\noutput[i] = 0.25;\n#else\noutput[i] = 0.25;\n#endif\n"
  code <- item_kernel("", body, "float")
  k <- gpu_kernel(code, literals = "fix", device = test_devices()[[1L]])
  expect_match(gpu_source(k), "(?s)0\\.25f.*0\\.25f", perl = TRUE)
  expect_identical(k(.n = 1), 0.25)
})

test_that("a parameter whose type the driver decides is never filled with another", {
  code <- c(
    "#if __OPENCL_C_VERSION__ >= 200", "typedef int2 U;", "#else", "typedef float U;", "#endif",
    item_kernel("__global const U* x", "output[i] = sizeof(*x);", "float")
  )
  for (device in test_devices()) {
    size <- tryCatch(gpu_kernel(code, device = device)(1), strictgpu_error_build = conditionMessage)
    expect_match(as.character(size), "^4$|give_it_in_defines", info = device)
  }
  expect_match(parsed_kernel(code)$text, "sizeof(*x) == 4", fixed = TRUE)
  pinned <- parsed_kernel(code, defines = c("__OPENCL_C_VERSION__" = 120))
  expect_false(grepl("typedef char", pinned$text))
  expect_error(parsed_kernel(sub("int2", "int", code)), "`defines`", class = "strictgpu_error")
})

test_that("more branches than can be read are no pass", {
  code <- branched(sprintf("#ifdef __vendor%d\n#endif", 1:300))
  expect_warning(found <- gpu_lint(code), "too many", class = "strictgpu_warning_source")
  expect_length(attr(found, "unchecked"), 1L)
})
