# Loads by index and several outputs, on devices.

test_that("a kernel indexes a captured vector of any length, wherever the data is", {
  skip_on_cran()
  g <- c(1L, 500L, NA, 501L, 0L, -3L, .Machine$integer.max, 77L)
  inside <- replace(g, g < 1L, NA)
  for_each_place(function(device, precision) {
    b <- replace(1:500 / 4, 77L, NA)
    k <- gpu_kernel(function(g, by = 2) b[g] * by, precision = precision, device = device)
    expect_same(k(g), b[inside] * 2, info = device)
    v <- gpu_vector(g, precision, device)
    expect_identical(sum(k(v), na.rm = TRUE), 250.5)
    pending <- k(v)
    b <- gpu_vector(b, precision, device) + 1
    expect_same(k(g), (as.numeric(b)[inside]) * 2, info = device)
    expect_same(pending, (as.numeric(b)[inside] - 1) * 2, info = device)
  })
})

test_that("a table lends the result nothing, and may be looped over, saved or refused", {
  skip_on_cran()
  local_gpu_device(last_device())
  b <- stats::setNames(1:100, paste0("n", 1:100))
  k <- gpu_kernel(function(g) b[g])
  expect_identical(k(100:1), 100:1)
  expect_identical(unserialize(serialize(k, NULL))(7L), 7L)
  total <- gpu_kernel(function(x) {
    for (term in b) x <- x + term
    x
  })
  expect_identical(total(c(0, 0.5)), c(5050, 5050.5))
  sums <- expect_silent(
    gpu_loglik(function(g, a) a * b[g], gpu_vector(1:3), parameters = list(a = c(1, 2)))
  )
  expect_identical(sums, c(6, 12))
  expect_error(k(c(TRUE, TRUE)), "by a logical", class = "strictgpu_error_unsupported")
  expect_error(gpu_kernel(function(x) c(1, 2)[x > 0])(1), "length that is known")
  b <- gpu_vector(1:100 / 4)
  expect_identical(gpu_kernel(function(g) b[g], precision = "single")(2L), 0.5)
  b <- as.character(b)
  expect_error(k(1L), "index numbers", class = "strictgpu_error_unsupported")
})

test_that("vectors that are forced together take one kernel, and give the same values", {
  skip_on_cran()
  x <- c(-1, 0.25, NA, 4, seq_len(5000L))
  for_each_place(function(device, precision) {
    v <- gpu_vector(x, precision, device)
    make <- function() {
      shared <- withr::with_seed(1, gpu_rnorm(v)) * v
      list(shared + 1, shared > 0, shared, shared)
    }
    expected <- lapply(make(), as.vector)
    together <- make()
    forget_generated()
    do.call(gpu_force, together)
    expect_length(generated, 1L)
    expect_identical(lapply(together, as.vector), expected, info = device)
    expect_length(generated, 1L)
  })
})

test_that("vectors of other lengths, or too many, are forced in passes of their own", {
  skip_on_cran()
  local_gpu_device(last_device())
  v <- gpu_vector(c(1, 2))
  vectors <- c(lapply(1:70 / 2, function(k) v * k), list(gpu_vector(1:3 / 2) * 2, v))
  do.call(gpu_force, vectors)
  expect_false(any(vapply(vectors, function(x) cpp_vector_info(x)$pending, NA)))
  expect_identical(lapply(vectors[70:72], as.vector), list(c(35, 70), c(1, 2, 3), c(1, 2)))
  expect_error(gpu_force(v, 1), class = "strictgpu_error_argument")
})
