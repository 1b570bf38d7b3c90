test_that("values, types and shapes survive the trip, on every device", {
  values <- list(
    c(a = 1.5, b = NA, c = NaN, d = -Inf), c(16777217L, NA), c(TRUE, NA), numeric(),
    matrix(1:6 / 2, 2L, dimnames = list(c("a", "b"), NULL))
  )
  for_each_place(function(device, precision) {
    for (x in values) {
      v <- gpu_vector(x, precision, device)
      expect_same(v, x, info = device)
      expect_identical(as.vector(v), as.vector(x))
      expect_identical(list(length(v), names(v), dim(v)), list(length(x), names(x), dim(x)))
    }
  })
})

test_that("a vector prints its place and its first values", {
  device <- last_device()
  v <- gpu_vector(1:100 / 2, device = device)
  expect_output(print(v, n = 2), paste0("100 double on ", device, ">\n\\[1\\] 0.5 1.0\n... and 98"))
  expect_output(str(list(v)), "gpu_vector: 100")
  gpu_free(v)
  expect_output(print(v), "freed")
})

test_that("order statistics and all.equal() work as on R's vectors, from outside the package", {
  x <- c(a = 3, b = NA, c = 1, d = 2)
  v <- gpu_vector(x, device = last_device())
  user <- list2env(list(x = x, v = v), parent = globalenv())
  expect_identical(evalq(stats::median(v, TRUE), user), 2)
  expect_identical(evalq(stats::quantile(v, na.rm = TRUE), user), quantile(x, na.rm = TRUE))
  expect_identical(as.numeric(evalq(sort(v, TRUE), user)), c(3, 2, 1))
  expect_identical(names(evalq(sort(v, na.last = TRUE), user)), c("c", "d", "a", "b"))
  expect_true(evalq(all.equal(v, x), user))
})

test_that("setting names leaves other handles alone", {
  v <- w <- gpu_vector(1:4, device = last_device())
  names(w) <- letters[1:4]
  expect_null(names(v))
  dim(v) <- c(2L, 2L)
  expect_identical(as.matrix(v), matrix(1:4, 2L))
  expect_error(dim(v) <- 5L, class = "strictgpu_error_argument")
})

test_that("bad input is a classed error", {
  local_gpu_device(last_device())
  for (bad in list("a", list(1), factor("a"), NULL, 1i)) {
    expect_error(gpu_vector(bad), "`x`", class = "strictgpu_error_argument")
  }
  expect_error(gpu_vector(1, "half"), class = "strictgpu_error_argument")
  expect_error(gpu_free(1), class = "strictgpu_error_argument")
})

test_that("a freed vector cannot be used, but what was made from it can", {
  v <- alias <- gpu_vector(c(1, 2), device = last_device())
  pending <- v + 1
  gpu_free(v, v)
  for (use in list(as.numeric, sum, length, exp, gpu_dnorm, function(x) x[1])) {
    expect_error(use(alias), "freed", class = "strictgpu_error_state")
  }
  expect_identical(as.numeric(pending), c(2, 3))
})

test_that("memory is counted, and gpu_free() releases it although temporaries linger", {
  device <- last_device()
  before <- gpu_memory(device, trim = TRUE)
  v <- gpu_vector(numeric(1e6), device = device)
  expect_gte(gpu_memory(device)$in_use - before$in_use, 8e6)
  invisible(length(v + 1))
  gpu_free(v)
  expect_identical(gpu_memory(device)$in_use, before$in_use)
  expect_identical(gpu_memory(device, trim = TRUE)$pooled, 0)
})

test_that("a result has one handle, so freeing it needs no garbage collection", {
  v <- gpu_vector(c(a = 1, b = 2), device = last_device())
  results <- list(v[2:1], replace(v, 1L, 5), replace(v, v > 1, 5), gpu_rnorm(v))
  for (result in results) expect_false(cpp_vector_free(list(gpu_force(result))))
})

test_that("garbage on the device is collected without being asked", {
  skip_on_cran()
  device <- resolve_device("host")$id
  v <- gpu_vector(numeric(5e6), device = device)
  most <- 0
  for (i in 1:40) {
    gpu_force(v + i / 2)
    most <- max(most, gpu_memory(device)$in_use)
  }
  expect_lt(most, 20 * 4e7)
})

test_that("devices and precisions are not mixed, but a vector can be converted", {
  device <- last_device()
  double <- gpu_vector(c(0.1, 2), "double", device)
  single <- gpu_vector(double, "single")
  expect_identical(as.numeric(single), rounded_to(c(0.1, 2), "single"))
  expect_error(double + single, "precision", class = "strictgpu_error_argument")
  expect_error(double[1:2] <- single, "precision", class = "strictgpu_error_argument")
  expect_error(gpu_dnorm(single, precision = "double"), "`x` has single precision")
  expect_identical(cpp_vector_info(gpu_dnorm(single))$precision, "single")
  other <- setdiff(test_devices("single"), device)
  skip_if(length(other) == 0L, "There is only one device.")
  moved <- gpu_vector(single, device = other[[1L]])
  expect_error(moved * single, other[[1L]], class = "strictgpu_error_argument")
  expect_error(gpu_dnorm(moved, device = device), class = "strictgpu_error_argument")
})
