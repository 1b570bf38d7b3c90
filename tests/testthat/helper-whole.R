# Calls `check(put, info, precision)` for each device and precision, where `put` uploads a vector
# there. The host runs the kernels of GPUs too. No copy to R is allowed unless it is asked for.
for_each_form <- function(check) {
  withr::local_options(strictgpu.copies = "error")
  for_each_place(function(device, precision) {
    # Single precision is the same text, and a CPU's compilers take long over it.
    is_gpu <- gpu_device(device)$type == "gpu"
    if (precision == "single" && gpu_device(device)$fp64 && device != "host" && !is_gpu) {
      return()
    }
    put <- function(x) gpu_vector(x, precision, device)
    check(put, paste(device, precision), precision)
    if (device == "host" && identical(Sys.getenv("NOT_CRAN"), "true")) {
      withr::local_options(strictgpu.reduction_groups = 3)
      check(put, paste(device, precision, "in groups"), precision)
    }
  })
}

# Uploads to one device, and forbids copies until the test ends.
local_put <- function(frame = parent.frame()) {
  withr::local_options(strictgpu.copies = "error", .local_envir = frame)
  device <- last_device()
  function(x) gpu_vector(x, device = device)
}

# `actual` is a gpu_vector, with the type, attributes and values of `expected`.
expect_whole <- function(actual, expected, ulp = 0, precision = "double", info = NULL) {
  expect_true(is_resident(actual), info = info)
  actual <- values_of(actual, asked = TRUE)
  expect_identical(typeof(actual), typeof(expected), info = info)
  expect_same(actual, expected, ulp, precision, info)
}

# Numbers that single precision holds, with ties, both zeros, both infinities, NA and NaN.
awkward_numbers <- function(n) {
  x <- to_single(stats::rnorm(n) * 10^sample(-3:3, n, TRUE))
  x[sample(n, n / 4)] <- sample(c(-2:2, -0, Inf, -Inf, NA, NaN), n / 4, TRUE)
  x
}

# The bytes that `code` needs at its most, beyond what there is before it and what it gives.
scratch_of <- function(code, device) {
  gc()
  before <- gpu_memory(device, trim = TRUE)$in_use
  result <- code
  if (is_resident(result)) gpu_force(result)
  held <- sum(gpu_memory(device)[c("in_use", "pooled")])
  held - before - if (is_resident(result)) length(result) * if (is.double(result)) 8 else 4 else 0
}
