# One kernel holds every form of division, chosen by `form`. The first is on line 4.
divisions <- item_kernel("__global const int* a, __global const int* b, const int form", "
  if (form == 1) output[i] = a[i] / b[i];
  if (form == 2) output[i] = a[i] % b[i];
  if (form == 3) output[i] = (uint)a[i] / (uint)b[i];
  if (form == 4) output[i] = (long)a[i] % (long)b[i];
  if (form == 5) { short s = a[i]; s /= (char)b[i]; output[i] = s; }
  if (form == 6) output[i] = a[i] / 0;
  if (form == 7) output[i] = (a[i] - 1) / b[i];
  if (form == 8) output[i] = (a[i] - 1) % b[i];
  if (form == 9) output[i] = (LONG_MIN + (a[i] + INT_MAX)) / b[i];
  if (form == 10) output[i] = b[i] != 0 ? a[i] / b[i] : -1;
  if (form == 11) output[i] = -(a[i] * b[i] + a[i] - b[i]);", output = "int")

# What each form gives, or the message of its error. It may run in another process.
try_divisions <- function(code, device = "host") {
  k <- gpu_kernel(code, device = device)
  outcome <- function(form, a, b) {
    tryCatch(k(a, b, form), strictgpu_error_kernel = conditionMessage)
  }
  list(
    zero = lapply(1:6, outcome, 7L, c(2L, 0L)), least = lapply(7:9, outcome, -2^31 + 1, -1L),
    late = outcome(1L, 7L, c(rep(1L, 3e5), 0L)), guarded = outcome(10L, 7L, c(2L, 0L)),
    wrapped = outcome(11L, 2^30, 3L), sound = lapply(1:5, outcome, 7L, 2:3)
  )
}

expect_divisions <- function(seen) {
  for (form in 1:6) {
    expect_match(seen$zero[[form]], sprintf("integer by zero .* line %d, .* is", form + 3L))
  }
  for (form in 7:9) {
    expect_match(seen$least[[form - 6L]], sprintf("least integer by -1 .* line %d,", form + 3L))
  }
  expect_match(seen$late, "get_global_id(0) is 300000.", fixed = TRUE)
  expect_identical(seen$guarded, c(3L, -1L))
  expect_identical(seen$wrapped, 3L)
  expect_identical(seen$sound, list(3:2, c(1L, 1L), 3:2, c(1L, 1L), 3:2))
}

test_that("an integer division with no result is an error on the host, which goes on working", {
  expect_divisions(try_divisions(divisions, test_devices(backends = "host")))
})

test_that("the same holds with Clang", {
  skip_on_cran()
  skip_if_not(nzchar(Sys.which("clang++")), "clang++ is not installed")
  expect_divisions(in_fresh_r(try_divisions, list(divisions), c(STRICTGPU_CXX = "clang++")))
})

test_that("PoCL survives its own divisions by zero, before and after the host's", {
  skip_on_cran()
  test_devices(backends = "host")
  variables <- only_drivers(icd_library("pocl"))
  seen <- in_fresh_r(env = variables, args = list(divisions), function(code) {
    lapply(c("opencl:0", "host", "opencl:0"), function(device) {
      k <- gpu_kernel(code, device = device)
      tryCatch(k(7L, c(2L, 0L), 1L)[[1L]], strictgpu_error_kernel = function(error) "refused")
    })
  })
  expect_identical(seen, list(3L, "refused", 3L))
})

test_that("generated kernels are built without the checks", {
  device <- test_devices(backends = "host")
  has_checks <- function(k) any(grepl("sanitize", kernel_program(kernel_state(k))$flags))
  expect_true(has_checks(gpu_kernel(divisions, device = device)))
  expect_false(has_checks(gpu_kernel(function(x) x + 1, device = device)))
})

test_that("/= and %= by zero are errors at every integer width", {
  types <- c("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong")
  operators <- rep(c("/", "%"), each = 8L)
  forms <- sprintf("{ %1$s s = 7; s %2$s= (%1$s)b[i]; output[i] = s; }", types, operators)
  body <- paste(sprintf("if (form == %d) %s", seq_along(forms), forms), collapse = "\n")
  text <- item_kernel("__global const int* b, const int form", body, "int")
  k <- gpu_kernel(text, device = test_devices(backends = "host"))
  for (form in seq_along(forms)) {
    expect_identical(k(2L, form), if (form <= 8L) 3L else 1L)
    expect_error(k(c(2L, 0L), form), "integer by zero", class = "strictgpu_error_kernel")
  }
})

test_that("a kernel written in R keeps R's NA for an integer over 0", {
  a <- c(7L, -7L, 0L, NA, -.Machine$integer.max)
  b <- c(0L, 0L, 0L, -1L, -1L)
  for (precision in c("single", "double")) {
    for (device in test_devices(precision)) {
      for (f in list(function(a, b) a %/% b, function(a, b) a %% b)) {
        expect_identical(gpu_kernel(f, precision = precision, device = device)(a, b), f(a, b))
      }
    }
  }
})

test_that("a kernel built with -ffast-math leaves R's subnormals alone", {
  skip_on_cran()
  test_devices(backends = "host")
  text <- item_kernel("const real x", "output[i] = x;")
  quarter <- in_fresh_r(args = list(text, 2^-1022), function(text, least) {
    gpu_kernel(text, device = "host", options = "-ffast-math")(1, .n = 1)
    least / 4
  })
  expect_gt(quarter, 0)
})
