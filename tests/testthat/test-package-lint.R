head_of <- "__kernel void f(__global float* y) {"

test_that("kernels are found in their own files, and in headers and host files", {
  cuda <- c("__global__ void k(float* y) { *y *= 0.25; }", "float h(float t) { return t / 9.0; }")
  expect_package_quarters(
    "inst/a.cl" = float_kernel("o[0] = 0.25;"), "inst/b.OpenCL" = float_kernel("o[0] = 0.25;"),
    "src/c.cu" = cuda, "src/d.cuh" = cuda, "src/e.cpp" = cuda, "src/f.h" = cuda,
    "src/g.h" = float_kernel("/* \u00e9 */ o[0] = 0.25;"),
    "src/h.hpp" = c("#define HD __host__ __device__", "HD float g(float a) { return a * 0.25; }"),
    "src/i.cpp" = c(
      sprintf("auto s = R\"(%s)\" \"\\t*y = 0.25;\\n}\";", head_of), "float t = 0.1;",
      sprintf("auto u = AS_TEXT(%s *y = 0.25; });", sub("f(", "g(", head_of, fixed = TRUE))
    )
  )
})

test_that("R's strings are followed through c() and paste()", {
  quote <- function(...) paste0("\"", c(...), "\"", collapse = ",\n")
  lines <- quote("#define Q 0.25", head_of, "// it's one", "*y = Q", "  * 0.25;", "}")
  for (code in list(
    sprintf("k <- c(%s)", lines), sprintf("k <- paste(%s, sep = \"\\n\")", lines),
    sprintf("k <- base::paste0(c(%s), collapse = \"\\n\")", lines),
    sprintf("k <- paste(top, %s)", quote("__kernel", "void f(__global float* y) { *y = 0.25; }")),
    sprintf("k <- r\"(%s printf(\"a\\n\"); *y = 0.25; })\"", head_of),
    sprintf("k <- R'--[%s\n y[0] = 0.25; }]--'; `it's` <- 0.5", head_of),
    sprintf("k <- \"%s /* \\u00e9 \\\\ */\\n\\t*y = 0.25; }\"", head_of),
    sprintf("k <- c(a = gpu_kernel(\"%s *y = 0.25; }\"), b = \"0.5\")", head_of),
    sprintf("k <- \"%s\"\nk <- paste0(k, \"*y = 0.25; }\")\nstop(\"took 0.5 s\")", head_of),
    sprintf("k <- c(\"%s\", if (a) \"*y = 0.25;\" else \"*y = -0.25;\", \"}\")", head_of),
    sprintf("k <- c(\"%s\",\n\"*y = 0.1;\", # strictgpu: allow\n\"*y = 0.25; }\")", head_of),
    sprintf("g <- \"float g(float a) { return a * 0.25; }\"\nk <- \"%s *y = g(1); }\"", head_of)
  )) {
    expect_package_quarters("R/k.R" = strsplit(code, "\n")[[1L]])
  }
})

test_that("what a program splices in is neither judged nor mended", {
  expect_package_quarters(
    mends = FALSE, "a.R" = sprintf("paste0(\"%s *y = \", scale, \" * 0.25; }\")", head_of),
    "b.R" = "sprintf(\"__kernel void f(__global double* y) { *y = %.8f; }\", 0.1)"
  )
})

test_that("each string is read in its own dialect", {
  folder <- local_sources("k.R" = c(
    sprintf("a <- \"%s *y *= M_PI; }\"", head_of),
    "b <- \"__global__ void g(float* y) { *y = pow(*y, 2); }\""
  ))
  expect_identical(gpu_lint_package(folder)$rule, c("double_constant", "double_overload"))
})

test_that("chunks are checked, and prose is not", {
  fence <- "```"
  chunk <- function(header, ...) c(paste0(fence, header), ..., fence)
  wide <- "__kernel void f(__global double* y) { *y *= 0.1; }"
  expect_package_quarters(
    "a.Rmd" = c(
      "It's 0.5, and \"__kernel void f(__global float* y) { *y = 0.5; }\".",
      chunk("{opencl one, echo = FALSE}", float_kernel("o[0] = 0.25;")), chunk("{opencl}", wide),
      chunk("{r}", "x <- 0.5 # it's", sprintf("k <- '%s *y = 0.25; }'", head_of)),
      paste(">  ", chunk("{cuda}", "__global__ void k(float* y) {", "*y = 0.25; }")),
      chunk("{opencl, literals = \"allow\"}", float_kernel("o[0] = 0.1;")),
      chunk("{opencl}", "#| literals: allow", float_kernel("o[0] = 0.1;")),
      chunk("{Rcpp}", "float g(float a) { return a * 0.1; }"), chunk("", "float s = 0.1;")
    ),
    "b.Rnw" = c("0.5's", "<<k, engine='opencl'>>=", float_kernel("o[0] = 0.25;"), "@", "0.5;")
  )
  generic <- "__kernel void f(__global numeric* y) { *y *= 0.1; }"
  folder <- local_sources(
    a.qmd = chunk("{opencl}", "#| precision: double", generic), b.qmd = chunk("{opencl}", generic)
  )
  expect_identical(gpu_lint_package(folder)$file, "b.qmd")
})

test_that("host code has no findings", {
  slip <- "float seconds(float ms) { return 1 / 2 * ms / 1000.0; }"
  folder <- local_sources(
    "a.cpp" = c("// Calls the __kernel void f().", slip), "b.h" = slip, "c.cu" = slip,
    "d.cpp" = c("int f(item i, int blockIdx) { return i.get_global_id(0); }", slip),
    "e.h" = c("#define __device__", "#define __global", slip),
    "f.R" = c("kernel <- function(x) x * 0.1", sprintf("Rcpp::cppFunction(\"%s\")", slip)),
    "g.R" = c(
      sprintf("k <- \"%s *y = 1; }\"", head_of), sprintf("code <- \"%s\"", slip),
      sprintf("code <- \"#include <Rcpp.h>\\n%s\"", slip)
    )
  )
  found <- gpu_lint_package(folder)
  expect_identical(nrow(found), 0L)
  expect_identical(attr(found, "checked"), "g.R")
})

test_that("a header is found, is judged by its users, and has each finding once", {
  uses <- function(header) c(sprintf("#include %s", header), float_kernel("o[0] = g(x);"))
  expect_package_quarters(
    "include/g.h" = "float g(float a) { return a * 0.25; }", "a.cl" = uses("\"include/g.h\""),
    "k/b.cl" = uses("\"../include/g.h\""), "k/c.cl" = uses("\"g.h\""), "k/d.cl" = uses("<g.h>"),
    "k/e.cl" = c("#define T double", "#include \"over.cl\""),
    "k/over.cl" = "__kernel void f(__global T* y) { *y *= 0.1; }"
  )
  folder <- local_sources(
    "a.cl" = c("#pragma once", "#include \"b.cl\"", float_kernel("o[0] = 0.25;")),
    "b.cl" = c("#pragma once", "#include \"a.cl\"", float_kernel("o[0] = 0.25;", "g"))
  )
  expect_identical(finding_places(gpu_lint_package(folder)), quarters_in(folder))
})

test_that("a header's branch is read for every file whose code it changes", {
  header <- c(
    "#ifdef __AMD__", "#define FAST 1", "#endif", "#ifdef cl_khr_fp16", "typedef float fp;",
    "#else", "typedef double fp;", "#endif", "#ifdef __NV__", "#define INNER 0.25", "#else",
    "#define INNER 1", "#endif", "#define OUTER INNER", "#ifdef __intel__",
    "float g(float a) { return a * 0.25; }", "#endif"
  )
  uses <- function(...) c("#include \"h.h\"", ...)
  folder <- local_sources(
    a.cl = uses(float_kernel("")), h.h = header,
    b.cl = uses(float_kernel(c("#if FAST", "o[0] = 0.25;", "#endif"))),
    c.cl = uses("__kernel void f(__global fp* y) { *y *= 0.25; }"),
    d.cl = uses(float_kernel("o[0] = OUTER;"))
  )
  expect_identical(finding_places(gpu_lint_package(folder)), quarters_in(folder))
})

test_that("the result is gpu_lint()'s, and prints the gravest first", {
  code <- float_kernel(c("float s = 0.0;", "s += x * 0.1;", "o[0] = 1 / 2 * s;"))
  folder <- local_sources(a.cl = code)
  found <- gpu_lint_package(folder)
  same <- setdiff(names(gpu_lint(code)), "file")
  expect_identical(lapply(found, identity)[same], lapply(gpu_lint(code), identity)[same])
  expect_identical(found$severity, c("note", "warning", "error"))
  expect_output(
    print(found),
    "(?s)^a.cl:4:10: ERROR.*a.cl:3:10: warning.*a.cl:2:11: note.*1 error, 1 warning, 1 note",
    perl = TRUE
  )
  expect_output(print(found[, c("file", "line")]), "a.cl +2")
  expect_identical(
    finding_places(gpu_lint_package(file.path(folder, "a.cl"))), finding_places(found)
  )
  expect_identical(gpu_lint_package(folder, disable = "double_literal")$line, 4L)
})

test_that("every rule has a name that switches it off", {
  folder <- local_sources(
    a.cu = kernel_with(cuda = TRUE, type = "float", c(
      "double d = x * 0.1 * M_PI + __dadd_rn(x, x);", "o[0] = sqrt(n) + 1 / 2 \u2212 1e39f;"
    )),
    b.cl = kernel_with("float t = 0.1f * M_PI_F; o[0] = native_exp(x) + 1 / 3.0f;", "double")
  )
  expect_setequal(gpu_lint_package(folder)$rule, names(lint_rules))
  for (rule in names(lint_rules)) {
    expect_setequal(gpu_lint_package(folder, disable = rule)$rule, setdiff(names(lint_rules), rule))
  }
})

test_that("a file that cannot be read is named, and the rest are checked", {
  folder <- local_sources(
    good.cl = float_kernel("o[0] = 0.1;"), open.cl = c(float_kernel(""), "/* never closed"),
    needs.cl = c("#include \"absent.h\"", float_kernel("")), empty.cl = character(),
    r.cu = c("#include \"R.h\"", "__global__ void k() {}")
  )
  writeBin(as.raw(0:255), file.path(folder, "binary.cl"))
  writeBin(as.raw(0:255), file.path(folder, "picture.png"))
  writeBin(rep(as.raw(32L), 2^24 + 1), file.path(folder, "huge.cu"))
  expect_warning(found <- gpu_lint_package(folder), "binary.cl", class = "strictgpu_warning_file")
  expect_identical(found$file, "good.cl")
  skipped <- attr(found, "skipped")
  expect_identical(skipped$file, c("binary.cl", "huge.cu", "needs.cl", "open.cl"))
  reasons <- c("not text", "16 MiB", "absent.h", "never closed")
  expect_true(all(mapply(grepl, reasons, skipped$reason)))
  expect_output(print(found), "huge.cu")
  expect_no_warning(gpu_lint_package(folder, exclude = skipped$file))
})

test_that("build folders and excluded files are left out", {
  bad <- float_kernel("o[0] = 0.1;")
  names <- c(paste0(c(".git", "build", "p.Rcheck", "out", "src", "src/x+"), "/a.cl"), "b.cl")
  files <- c(rlang::set_names(rep(list(bad), 7L), names), "out/CMakeCache.txt" = "")
  folder <- do.call(local_sources, files)
  checked <- function(...) gpu_lint_package(folder, ...)$file
  expect_identical(checked(), c("b.cl", "src/a.cl", "src/x+/a.cl"))
  expect_setequal(attr(gpu_lint_package(folder), "ignored"), c("build", "out", "p.Rcheck"))
  for (pattern in c("src", "./src/", "a.cl", "src/**/a.cl", "a.*", "s?c")) {
    expect_identical(checked(exclude = pattern), "b.cl", label = pattern)
  }
  expect_identical(checked(exclude = c("x+", "/a.cl", "src/*.h")), c("b.cl", "src/a.cl"))
})

test_that("links and odd names are taken in their stride", {
  skip_on_os(c("windows", "mac"))
  bad <- float_kernel("o[0] = 0.1;")
  folder <- local_sources("k/a b%20'$(x).cl" = bad, "k/-\n.cl" = bad)
  writeLines(bad, paste0(folder, "/caf", rawToChar(as.raw(0xe9)), ".cl"))
  elsewhere <- local_sources(z.cl = bad)
  links <- c(
    "k/loop" = folder, "k/up" = dirname(folder), again = "k", self.cl = "self.cl", far = elsewhere,
    a.cl = "k/-\n.cl", broken.cl = "nothing"
  )
  file.symlink(links, file.path(folder, names(links)))
  expect_warning(found <- gpu_lint_package(folder), class = "strictgpu_warning_file")
  expect_identical(found$file, c("caf<e9>.cl", "far/z.cl", "k/-\n.cl", "k/a b%20'$(x).cl"))
  expect_identical(attr(found, "skipped")$file, c("broken.cl", "self.cl"))
  utils::capture.output(suppressWarnings(gpu_fix_package(folder, write = TRUE)))
  expect_identical(suppressWarnings(gpu_lint_package(folder))$file, "far/z.cl")
})

test_that("bad arguments are refused", {
  folder <- local_sources(a.cl = float_kernel(""))
  expect_error(gpu_lint_package(file.path(folder, "no")), class = "strictgpu_error_file")
  for (wrong in list(
    list(c("a", "b")), list(folder, disable = "literal"), list(folder, exclude = NA),
    list(folder, baseline = TRUE), list(folder, precision = "half")
  )) {
    expect_error(do.call(gpu_lint_package, wrong), class = "strictgpu_error_argument")
  }
})

test_that("the expectation fails for grave findings, and if it checked nothing", {
  expect_success(expect_strict_package(local_sources(a.cl = float_kernel("o[0] = 0.5f;"))))
  harmless <- local_sources(a.cl = float_kernel("o[0] = 0.0;"))
  expect_success(expect_strict_package(harmless))
  expect_failure(expect_strict_package(harmless, fail_on = "note"), "a.cl:2:8")
  slow <- local_sources(a.cl = float_kernel("o[0] *= 0.1;"))
  expect_failure(expect_strict_package(slow), "a.cl:2:9")
  expect_success(expect_strict_package(slow, fail_on = "error"))
  for (none in c(local_sources(a.R = "x <- 0.1"), local_sources())) {
    expect_warning(gpu_lint_package(none), "no kernel", class = "strictgpu_warning_source")
    expect_failure(suppressWarnings(expect_strict_package(none)), "nothing was checked")
  }
  writeBin(raw(9L), file.path(harmless, "b.cl"))
  expect_warning(expect_strict_package(harmless), "b.cl")
  expect_failure(suppressWarnings(expect_strict_package(harmless, complete = TRUE)), "b.cl")
})

test_that("the expectation finds the package from its tests", {
  make <- function(folder, ...) {
    for (path in file.path(folder, c(...))) {
      dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
      writeLines(float_kernel("o[0] *= 0.1;"), path)
    }
  }
  root <- withr::local_tempdir()
  make(root, "DESCRIPTION", "inst/source.cl", "tests/testthat/x")
  withr::with_dir(file.path(root, "tests/testthat"), {
    expect_failure(expect_strict_package(), "inst/source.cl")
  })
  check <- file.path(root, "p.Rcheck")
  make(check, "tests/testthat/x", "p/DESCRIPTION", "p/Meta/package.rds", "p/installed.cl")
  withr::local_dir(file.path(check, "tests/testthat"))
  expect_failure(suppressWarnings(expect_strict_package()), "installed.cl")
  expect_warning(expect_strict_package(fail_on = "error"), "Only the installed package")
  make(check, "00_pkg_src/p/DESCRIPTION", "00_pkg_src/p/src/copy.cl")
  for (path in c(".", "../..")) expect_failure(expect_strict_package(path), "src/copy.cl")
})
