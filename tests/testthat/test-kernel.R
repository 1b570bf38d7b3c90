test_that("a double literal in a float kernel is refused, with its line", {
  code <- item_kernel("__global const float* x", "output[i] = x[i] * 3.14;", output = "float")
  error <- expect_error(gpu_kernel(code), "3.14", class = "strictgpu_error_literal")
  expect_identical(error$findings$line, 3L)
  k <- gpu_kernel(code, literals = "fix", device = test_devices()[[1L]])
  expect_match(gpu_source(k), "x[i] * 3.14f;", fixed = TRUE)
  expect_identical(capture.output(gpu_source(k)), capture.output(writeLines(gpu_source(k))))
  expect_identical(k(2), 2 * to_single(3.14))
})

test_that("bad arguments are errors that name them", {
  k <- gpu_kernel(file = example_file("dnorm.cl"), device = test_devices()[[1L]])
  refused <- function(code, pattern) expect_error(code, pattern, class = "strictgpu_error_argument")
  refused(k(1, mu = 0), "`sigma` is missing")
  refused(k(1, 0, 1, tau = 2), "`tau`")
  refused(k(1, 0, 1, 2), "too many")
  refused(k("a", 0, 1), "`input`")
  refused(k(factor("a"), 0, 1), "`input`")
  refused(k(NULL, 0, 1), "`input`")
  refused(k(list(1), 0, 1), "`input`")
  refused(k(1:2, 1:2, 1), "`mu`.*one number")
  refused(k(1, numeric(0), 1), "`mu`.*one number")
  refused(k(numeric(0), 0, 1, .n = 3), "`input` is empty")
  refused(k(1, 0, 1, .n = -1), "`.n`")
  refused(gpu_kernel(1), "`code`")
  refused(gpu_kernel("", precision = "half"), "`precision`")
  refused(gpu_kernel("", literals = "ignore"), "`literals`")
  refused(gpu_source(dnorm), "`k`")
})

test_that("parameters may have the names of R's functions", {
  code <- item_kernel("__global const float* list, const float missing",
    "output[i] = list[i] * missing;",
    output = "float"
  )
  k <- gpu_kernel(code, device = test_devices()[[1L]])
  expect_identical(k(missing = 2, list = 1:2), c(2, 4))
})

test_that("a kernel with no count points to gpu_launch()", {
  k <- gpu_kernel(
    "__kernel void f(__global float* x) { x[0] = 1.0f; }", device = test_devices()[[1L]]
  )
  expect_error(k(1), "const unsigned int count.*gpu_launch", class = "strictgpu_error_argument")
})

test_that("a build error says who is speaking and shows the user's line", {
  code <- item_kernel("", "output[i] = typo_{x};", output = "float")
  for (device in test_devices()) {
    error <- expect_error(gpu_kernel(code, device = device), class = "strictgpu_error_build")
    expect_match(conditionMessage(error), paste0("compiler.*f[(][)] on ", device))
    expect_match(conditionMessage(error), "Line 3.*\n +output\\[i\\] = typo_\\{x\\};\n +\\^")
    expect_identical(error[c("device", "line")], list(device = device, line = 3L))
    expect_match(error$log, "typo_")
  }
})

test_that("a named device is never swapped, and precision is never lowered", {
  vectors <- item_kernel("", "output[i] = ((float2)(1.0f, 2.0f)).y;", output = "float")
  test_devices(backends = "host")
  expect_error(
    gpu_kernel(vectors, device = "host"), "float2", class = "strictgpu_error_unsupported"
  )
  for (device in intersect(test_devices(), gpu_devices()$id[gpu_devices()$opencl_c])) {
    expect_error(gpu_kernel(file = example_file("dnorm.cu"), device = device), "CUDA C[+][+]",
      class = "strictgpu_error_unsupported"
    )
  }
  for (device in setdiff(test_devices(), test_devices("double"))) {
    expect_error(gpu_kernel(item_kernel("", "output[i] = 1;"), device = device), "fp64.*would do",
      class = "strictgpu_error_unsupported"
    )
  }
  test_devices(backends = "opencl")
  expect_identical(gpu_kernel(vectors)(.n = 1), 2)
})

test_that("a wild pointer on the host is an error, and the host goes on working", {
  skip_on_cran()
  code <- item_kernel("const long at", "output[i + at] = 1.0f;", output = "float")
  k <- gpu_kernel(code, device = test_devices(backends = "host"))
  for (n in c(1, 1e6)) {
    expect_error(k(2^55, .n = n), "outside its buffers", class = "strictgpu_error_kernel")
    expect_identical(k(0, .n = n), rep(1, n))
  }
})
