test_that("errors are read from the logs of GCC, Clang, PoCL and NVRTC", {
  log <- paste(
    "<code>:3:7: error: one", "<code>:4:1: warning: no error", "error: a b.h:5:2: two",
    "<code>(6): error: three",
    sep = "\n"
  )
  expect_identical(log_errors(log), ignore_attr = TRUE, data.frame(
    file = c("<code>", "a b.h", "<code>"), line = c(3L, 5L, 6L), column = c(7L, 2L, NA),
    text = c("one", "two", "three")
  ))
})

test_that("lines are traced for a compiler that ignores #line", {
  text <- "\n#line 1 \"<strictgpu>\"\nours\n#line 1 \"<code>\"\na\nb\n#line 7 \"x.h\"\nc\n"
  found <- data.frame(file = c(rep("<kernel>", 3), "<code>"), line = c(3L, 6L, 8L, 6L))
  expect_identical(
    follow_line_directives(found, text),
    data.frame(file = c("<strictgpu>", "<code>", "x.h", "<code>"), line = c(1L, 2L, 7L, 6L))
  )
})

test_that("the caret is under the fault, whatever letters come before it", {
  line <- "/* d\u00e9j\u00e0 \u4e2d */ *output = typo;"
  code <- c("__kernel void f(__global float* output, const unsigned int count) {", line, "}")
  for (device in test_devices()) {
    error <- expect_error(gpu_kernel(code, device = device), class = "strictgpu_error_build")
    lines <- strsplit(conditionMessage(error), "\n", fixed = TRUE)[[1L]]
    # A compiler may find a second error on the same line.
    at <- grep("= typo;", lines, fixed = TRUE)[[1L]]
    before <- sub("typo;", "", lines[[at]], fixed = TRUE)
    expect_identical(lines[[at + 1L]], paste0(strrep(" ", nchar(before, "width")), "^"))
  }
})

test_that("an error in or after a build is reported against the user's call", {
  device <- test_devices()[[1L]]
  called <- function(code) conditionCall(expect_error(code, class = "strictgpu_error"))[[1L]]
  typo <- "__kernel void f(__global float* output, const unsigned int count) { *output = typo; }"
  expect_identical(called(gpu_kernel(typo, device = device)), quote(gpu_kernel))
  unfit <- "__kernel void f(__global float* output, struct s { int a; } b) { *output = 0; }"
  expect_identical(called(gpu_kernel(unfit, device = device)), quote(gpu_kernel))
  # Showing the line fails if the compiler names a file that is not text.
  binary <- withr::local_tempfile()
  writeBin(as.raw(0:9), binary)
  elsewhere <- c(sprintf("#line 1 \"%s\"", normalizePath(binary, "/")), "#line 1", typo)
  expect_identical(called(gpu_kernel(elsewhere, device = device)), quote(gpu_kernel))
})

test_that("no compiler writes to the console", {
  skip_on_cran()
  console <- withr::local_tempfile()
  # A new name defeats the drivers' own caches.
  bodies <- paste(c("*output = typo;", "*output == 1.0f;"), "int", basename(console), "= 0;")
  build <- function(texts, devices) {
    for (device in devices) {
      for (text in texts) try(strictgpu::gpu_kernel(text, device = device), silent = TRUE)
    }
    message("ours")
  }
  environment(build) <- baseenv()
  callr::r(
    build, list(item_kernel("", bodies, "float"), test_devices()),
    env = c(callr::rcmd_safe_env(), STRICTGPU_FAULTS = "ignore"), stdout = console, stderr = "2>&1"
  )
  expect_identical(readLines(console), "ours")
})
