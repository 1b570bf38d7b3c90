test_that("masks and positions pick on every device", {
  withr::local_seed(1)
  x <- awkward_numbers(70001)
  i <- sample(c(NA, seq_len(length(x) + 5L)), 9000L, TRUE)
  grid <- matrix(x[1:69993], 9999L)
  for_each_form(function(put, info, precision) {
    v <- put(x)
    expect_whole(v[v > 0], x[x > 0], info = info)
    expect_whole(gpu_which(v > 0), which(x > 0), info = info)
    expect_whole(v[put(i)], x[i], info = info)
    expect_whole(rev(v), rev(x), info = info)
    expect_whole(put(grid)[put(c(5L, NA, 1L)), -2], grid[c(5L, NA, 1L), -2], info = info)
    expect_whole(t(put(grid)), t(grid), info = info)
    at <- i[which(i <= length(x))]
    v[put(at)] <- seq_along(at)
    expect_whole(v, replace(x, at, seq_along(at)), info = info)
  })
})

test_that("a subscript on the device follows R's rules", {
  skip_on_cran()
  put <- local_put()
  subscripts <- list(
    c(2.9, 0, NA, 7, 1e10, Inf, 0.5), -c(1, 1, 0, 9), c(-1.5, -0.5), c(TRUE, NA), FALSE, 0L,
    NA_real_,
    c(TRUE, FALSE, TRUE, TRUE, FALSE, TRUE, NA), c(a = 2L, b = 2L), matrix(c(1L, 3L, 4L), 1L)
  )
  for (x in list(c(1.5, NA, NaN, 4), 4:1, c(TRUE, NA, FALSE, TRUE), matrix(1:4 / 2, 2L))) {
    for (i in subscripts) expect_whole(put(x)[put(i)], x[i], info = toString(i))
  }
  v <- put(1:4 / 2)
  for (i in list(c(-1, 1), c(-1L, NA))) expect_error(v[put(i)], class = "strictgpu_error_argument")
  for (i in list(c(3L, 1L, 3L, 0L), -1, c(TRUE, FALSE), c(FALSE, FALSE, FALSE, TRUE))) {
    w <- put(c(a = 1L, b = 2L, c = 3L, d = 4L))
    value <- seq_along((1:4)[i]) + 0.5
    w[put(i)] <- value
    expect_whole(w, replace(c(a = 1L, b = 2L, c = 3L, d = 4L), i, value), info = toString(i))
  }
  expect_error(v[put(c(1L, NA))] <- 1:2, "NA", class = "strictgpu_error_argument")
  long <- rep(c(4L, 1L, NA, 9L), 3e4)
  expect_whole(v[long], (1:4 / 2)[long])
})

test_that("rows and columns follow R's rules", {
  skip_on_cran()
  put <- local_put()
  named <- matrix(1:12, 3L, dimnames = list(r = c("a", "b", "c"), c = NULL))
  for (x in list(
    named, t(named)[1:3, ], unname(named), matrix(1:9, 3L, dimnames = dimnames(named)[c(1, 1)])
  )) {
    m <- put(x)
    for (drop in c(TRUE, FALSE)) {
      expect_whole(m[, 2, drop = drop], x[, 2, drop = drop])
      expect_whole(m[3, , drop = drop], x[3, , drop = drop])
      expect_whole(m[2, 1, drop = drop], x[2, 1, drop = drop])
      expect_whole(m[2:3, c(3, 1), drop = drop], x[2:3, c(3, 1), drop = drop])
      expect_whole(m[0, 1, drop = drop], x[0, 1, drop = drop])
      expect_whole(m[m[, 1] > 2, , drop = drop], x[x[, 1] > 2, , drop = drop])
      expect_whole(m[put(-2), put(c(TRUE, FALSE)), drop = drop], x[-2, c(TRUE, FALSE), drop = drop])
    }
    expect_whole(t(m), t(x))
  }
  m <- put(named)
  expect_whole(m[c("c", "a"), ], named[c("c", "a"), ])
  expect_whole(t(put(c(a = 1, b = 2))), t(c(a = 1, b = 2)))
  for (i in list(4, "z", rep(TRUE, 4L), put(4L), put(rep(TRUE, 4L)), c(-1, 1))) {
    expect_error(m[i, ], class = "strictgpu_error_argument")
  }
})

test_that("rep() repeats on the device", {
  skip_on_cran()
  put <- local_put()
  x <- c(1.5, NA, 3)
  ways <- list(
    list(each = 2), list(2, each = 3), list(each = 2, length.out = 7), list(c(2, 0, 3)),
    list(c(2, 2, 2)),
    list(0), list(each = 0), list(len = 4)
  )
  for (how in ways) expect_whole(do.call(rep, c(list(put(x)), how)), do.call(rep, c(list(x), how)))
  expect_whole(rep(put(x), put(3:1)), rep(x, 3:1))
  expect_error(rep(put(x), c(1, -1, 1)), class = "strictgpu_error_argument")
})

test_that("a lookup fuses with what uses it", {
  skip_on_cran()
  put <- local_put()
  g <- rep(1:3, 1e5)
  codes <- put(g)
  b <- put(c(0.5, -1, 2))
  expect_lt(scratch_of(total <- sum(gpu_dnorm(b[codes], log = TRUE)), last_device()), 1e5)
  expect_equal(total, sum(dnorm(c(0.5, -1, 2)[g], log = TRUE)), tolerance = 1e-14)
})

test_that("which() and its kin are R's", {
  skip_on_cran()
  put <- local_put()
  grid <- matrix(c(TRUE, NA, FALSE, TRUE, TRUE, FALSE), 2L, dimnames = list(c("a", "b"), NULL))
  for (x in list(
    c(a = TRUE, b = NA, c = TRUE), FALSE, logical(), grid, array(grid, c(2L, 1L, 3L)), grid & FALSE
  )) {
    for (how in list(list(), list(TRUE), list(TRUE, FALSE))) {
      expect_whole(do.call(gpu_which, c(list(put(x)), how)), do.call(which, c(list(x), how)))
    }
  }
  for (x in list(c(a = 1, b = NA, c = 3, d = 3, e = 1), c(NaN, -Inf), NA, c(FALSE, TRUE), 3:1)) {
    expect_identical(gpu_which_max(put(x)), which.max(x))
    expect_identical(gpu_which_min(put(x)), which.min(x))
  }
  expect_error(gpu_which(put(1)), "logical", class = "strictgpu_error_argument")
  expect_identical(gpu_which(c(FALSE, TRUE), device = last_device()), 2L)
})
