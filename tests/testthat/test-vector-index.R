x <- c(a = 1.5, b = NA, c = NaN, d = 4, e = -5)

test_that("`[` and `[<-` work on every device", {
  skip_on_cran()
  for (device in test_devices("single")) {
    v <- gpu_vector(x, "single", device)
    expect_same(v[c(5, NA, 3, 9)], x[c(5, NA, 3, 9)], info = device)
    v[c(7, 1)] <- c(8, 9)
    expect_same(v, replace(x, c(7, 1), c(8, 9)), info = device)
  }
})

test_that("`[` follows R's rules", {
  v <- gpu_vector(x, device = last_device())
  for (i in list(2:3, -1, c(0, 4.9), c(TRUE, FALSE), NA, "d", "z", integer(), NULL, 1e10)) {
    expect_same(v[i], x[i], info = deparse(i))
  }
  expect_same(v[], x)
  expect_same(rev(v), rev(x))
  expect_same(utils::head(v, 2L), x[1:2])
  expect_same(rep(v, each = 2L), rep(x, each = 2L))
  bare <- unname(x)
  for (how in list(list(3), list(times = 0L), list(length.out = 11), list(length.out = 2))) {
    expect_same(do.call(rep, c(list(v), how)), do.call(rep, c(list(x), how)))
    expect_same(do.call(rep, c(list(unname(v)), how)), do.call(rep, c(list(bare), how)))
  }
  expect_error(rep(unname(v), -1), class = "strictgpu_error_argument")
  expect_identical(v[["d"]], 4)
  expect_error(v[[9]], class = "strictgpu_error_argument")
  expect_error(v[c(-1, 1)], class = "strictgpu_error_argument")
  expect_error(v[1, 1], class = "strictgpu_error_argument")
  grid <- matrix(1:6 / 2, 2L, dimnames = list(c("a", "b"), NULL))
  m <- gpu_vector(grid, device = last_device())
  expect_same(m[, 2], grid[, 2])
  expect_same(m["b", , drop = FALSE], grid["b", , drop = FALSE])
  m[2, ] <- 0
  expect_same(m, grid * c(1, 0))
})

test_that("`[<-` follows R's rules, and leaves other names for the vector alone", {
  v <- gpu_vector(x, device = last_device())
  cases <- list(
    list(1, 99), list(-1, c(7, 8)), list(c(2, 2, 1), c(7, 8, 9)), list(c(NA, 1), 0), list(8, 1),
    list("z", 3), list(c(TRUE, NA), 2), list(integer(), 1), list(c(7, 7), c(1, 2)),
    list(c(TRUE, logical(6)), 5)
  )
  for (case in cases) {
    w <- v
    w[case[[1L]]] <- case[[2L]]
    expect_same(w, replace(x, case[[1L]], case[[2L]]), info = deparse(case))
  }
  expect_same(v, x)
  expect_warning(v[1:3] <- c(1, 2), "not a multiple")
  expect_error(v[1] <- numeric(), class = "strictgpu_error_argument")
  expect_error(v[c(1, NA)] <- c(1, 2), class = "strictgpu_error_argument")
  expect_error(v[1] <- sum, class = "strictgpu_error_argument")
  bits <- structure(2.5e-323, class = "integer64")
  expect_error(v[1] <- bits, class = "strictgpu_error_argument")
  expect_error(c(v, bits), class = "strictgpu_error_argument")
  expect_error(v[[1:2]] <- 1, class = "strictgpu_error_argument")
})

test_that("`length<-` and t() follow R's rules", {
  grid <- matrix(1:6, 2L, dimnames = list(side = c("a", "b"), NULL))
  for (values in list(x, grid, numeric())) {
    v <- gpu_vector(values, device = last_device())
    expect_same(t(v), t(values))
    for (n in c(0, 2, 6, 8)) expect_same(`length<-`(v, n), `length<-`(values, n), info = n)
  }
  expect_error(length(v) <- -1, class = "strictgpu_error_argument")
  cube <- gpu_vector(array(1, c(1L, 1L, 1L)), device = last_device())
  expect_error(t(cube), class = "strictgpu_error_argument")
})

test_that("masks, mixed types and c() work", {
  skip_on_cran()
  local_gpu_device(last_device())
  v <- gpu_vector(x)
  expect_same(v[v > 0], x[x > 0])
  expect_same(c(v, z = 1L, gpu_vector(TRUE)), c(x, z = 1L, TRUE))
  v[v > 0] <- 0
  expect_same(v, replace(x, x > 0, 0))
  counts <- gpu_vector(1:3)
  counts[[2]] <- 0.5
  expect_identical(as.vector(counts), c(1, 0.5, 3))
})

test_that("c() does not take its options for values", {
  skip_on_cran()
  local_gpu_device(last_device())
  v <- gpu_vector(x)
  expect_same(c(v, z = 1, use.names = FALSE), c(x, z = 1, use.names = FALSE))
  expect_same(c(v, recursive = TRUE), c(x, recursive = TRUE))
  expect_error(c(v, use.names = NA), class = "strictgpu_error_argument")
})

test_that("na.omit() drops missing values, and the rows of a matrix that have one", {
  skip_on_cran()
  local_gpu_device(last_device())
  for (x in list(c(a = 1, b = NA, c = NaN, d = 4), matrix(c(1L, NA, 3:6), 3L))) {
    expect_same(na.omit(gpu_vector(x)), na.omit(x))
  }
})
