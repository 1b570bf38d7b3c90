# What every device must do, whatever its backend.

test_that("the shipped example gives dnorm", {
  x <- c(1:10 / 2, -3, 0)
  for (device in test_devices()) {
    k <- gpu_kernel(file = example_file("dnorm.cl"), device = device)
    # Rounding z^2 / 2 to float costs up to 13 ULP at x = 5.
    expect_lt(max(abs(k(x, mu = 0, sigma = 1) / dnorm(x) - 1)), 16 * 2^-23, label = device)
    expect_lt(max(abs(k(x, sigma = 2, 1) / dnorm(x, 1, 2) - 1)), 16 * 2^-23, label = device)
  }
})

test_that("R's conventions hold for vectors, in both precisions", {
  code <- item_kernel("__global numeric* x, __global const numeric* y, const numeric z",
    "output[i] = x[i] + y[i] + z;",
    output = "numeric"
  )
  for (precision in c("double", "single")) {
    for (device in test_devices(precision)) {
      k <- gpu_kernel(code, precision = precision, device = device)
      expect_same_values(k(1:5, 0.5, 1L), 1:5 + 1.5, device)
      expect_same_values(k(c(TRUE, FALSE, NA), 1, TRUE), c(3, 2, NA), device)
      expect_same_values(k(1:7, c(10, 20, 30), 0), 1:7 + rep_len(c(10, 20, 30), 7), device)
      expect_same_values(k(numeric(0), 1:3, 0), numeric(0), device)
      expect_same_values(k(c(NA, NaN, Inf, 1), 1, 0), c(NA, NaN, Inf, 2), device)
      expect_same_values(k(c(1L, NA), 1, 0), c(2, NA), device)
      expect_same_values(k(1:2, 1, NA), c(NA_real_, NA), device)
      expect_same_values(k(c(a = 1, b = 2), 1, 0), c(a = 2, b = 3), device)
      m <- matrix(1:6, 2, dimnames = list(c("a", "b"), NULL))
      expect_same_values(k(1, m, 0), m + 1, device)
      expect_same_values(k(1:5, 1, 0, .n = 2), c(2, 3), device)
      expect_same_values(k(1:2, 1, 0, .n = 5), c(2, 3, 2, 3, 2), device)
    }
  }
})

test_that("awkward and long lengths are computed whole, with NA kept", {
  code <- item_kernel("__global const float* x, __global const float* y",
    "output[i] = x[i] - y[i];",
    output = "float"
  )
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    for (n in c(1, 63, 257, 4099, 65537, 174763, 3000017)) {
      x <- replace(as.double(seq_len(n)), n %/% 2, NA)
      expect_same_values(k(x, 1:7, .n = n), x - rep_len(1:7, n), paste(device, n))
    }
  }
})

test_that("no work item past count runs, and the global size is count", {
  unguarded <- item_kernel("", "output[i % count] = i;", output = "int")
  sized <- item_kernel("", "output[i] = get_global_size(0) - i;", output = "int")
  for (device in test_devices()) {
    k <- gpu_kernel(unguarded, device = device)
    g <- gpu_kernel(sized, device = device)
    for (n in c(1L, 257L, 5003L, 1000003L)) {
      expect_identical(k(.n = n), seq_len(n) - 1L, info = device)
      if (n < 1e4) expect_identical(g(.n = n), rev(seq_len(n)), info = device)
    }
  }
})

test_that("a kernel may read any element, and cannot change R's vector", {
  code <- item_kernel("__global float* x, __global float* scratch",
    "output[i] = x[count - 1 - i]; scratch[i] = -1.0f;",
    output = "float"
  )
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    for (n in c(10, 1e6)) {
      x <- seq_len(n) + 0
      expect_identical(k(x, x), rev(x), info = device)
      expect_identical(x, seq_len(n) + 0)
    }
  }
})

test_that("what a kernel does not write is NaN, never an earlier result", {
  code <- item_kernel("const int upto", "if ((int)i < upto) output[i] = 1.0f;", output = "float")
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    for (n in c(10, 1e6)) {
      expect_identical(k(n, .n = n), rep(1, n), info = device)
      expect_same_values(k(3, .n = n), c(1, 1, 1, rep(NaN, n - 3)), device)
    }
  }
})

test_that("integers are converted to the declared types, or refused", {
  code <- item_kernel(
    "__global const int* a, __global const uchar* b, const short c, const unsigned int d",
    "output[i] = a[i] / c + b[i] + (int)(d >> 16);",
    output = "int"
  )
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    expect_identical(
      k(c(-9, 9, NA), as.raw(255), -3, 2^32 - 1), c(65793L, 65787L, NA), info = device
    )
    expect_error(k(2.5, 1, 1, 1), "`a`.*2.5", class = "strictgpu_error_argument")
    expect_error(k(1, c(1, 256), 1, 1), "`b`.*element 2", class = "strictgpu_error_argument")
    expect_error(k(1, 1, NA, 1), "`c`.*NA", class = "strictgpu_error_argument")
    expect_error(k(1, 1, 1, -1), "`d`", class = "strictgpu_error_argument")
    expect_error(k(c(numeric(2e6), Inf), 1, 1, 1), "2000001", class = "strictgpu_error_argument")
    # OpenCL promises some value and no trap. The host says what happened.
    if (device == "host") {
      expect_error(k(1:3, 0, 0, 0), "by zero", class = "strictgpu_error_kernel")
    } else {
      expect_length(k(1:3, 0, 0, 0), 3L)
    }
    expect_identical(k(8, 0, 2, 0), 4L, info = device)
  }
})

test_that("a * b + c is rounded twice, as in R", {
  code <- item_kernel(
    "__global const real* a, __global const real* c", "output[i] = a[i] * a[i] + c[i];"
  )
  for (device in test_devices("double")) {
    k <- gpu_kernel(code, device = device)
    expect_identical(k(1 + 2^-30, -1), 2^-29, info = device)
  }
})

test_that("generated kernels stream, recycle, know their place and report", {
  code <- "
    __kernel void f(__global real* output, const unsigned int count, const unsigned int sg_first,
                    const unsigned int sg_origin_low, __global int* sg_status,
                    __global const real* x, __global const real* y) {
      SG_EACH(i, sg_first, count) {
        output[i] = x[i] * y[i] + (real)(sg_origin_low + (uint)i);
        if (x[i] < SG_R(0.0)) sg_status[0] = 1;
      }
    }"
  for (precision in c("double", "single")) {
    for (device in test_devices(precision)) {
      program <- build_program(code, "f", precision, device)$pointer
      type <- if (precision == "double") "double" else "float"
      for (n in c(1, 1000, 5000011)) {
        x <- seq_len(n) %% 1000
        expected <- x * rep_len(1:3, n) + seq_len(n) - 1
        expect_identical(cpp_map(program, list(x, 1:3), n), expected, info = device)
        buffers <- list(cpp_upload(device, x, type, n), cpp_upload(device, 1:3, type, n))
        expect_identical(
          cpp_download(cpp_map_resident(program, buffers, n)), expected, info = device
        )
        expect_warning(cpp_map(program, list(c(x, -1), 1), n + 1), class = "strictgpu_warning_nan")
        expect_no_warning(cpp_map(program, list(x, 1), n))
      }
    }
  }
})

test_that("buffers keep every value, and each handle is released", {
  values <- c(NA, NaN, -Inf, Inf, -0, 2^-140, 0.1, 3e38)
  for (device in test_devices()) {
    gpu_device(device)
    gc()
    before <- cpp_release_idle()
    single <- cpp_upload(device, values, "float", 8)
    expect_same_values(cpp_download(single), to_single(values), device)
    double <- cpp_upload(device, values, "double", 1e6)
    expect_same_values(cpp_download(cpp_duplicate(double), 999998, 2), values[7:8], device)
    expect_gt(cpp_release_idle(), before)
    cpp_free(single)
    expect_error(cpp_download(single), class = "strictgpu_error_state")
    rm(double)
    gc()
    expect_identical(cpp_release_idle(), before, info = device)
  }
})
