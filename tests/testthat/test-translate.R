test_that("branches, loops and returns mean what they do in R, on every device", {
  skip_on_cran()
  weights <- c(0.5, -1, 2)
  collatz <- function(n) {
    steps <- 0L
    while (n != 1) {
      if (steps >= 50L) {
        return(-1L)
      }
      n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
      steps <- steps + 1L
    }
    steps
  }
  cases <- expression(
    collatz(x),
    {
      total <- 0L
      for (i in seq_len(abs(x))) {
        if (i == 2L) next
        for (j in i:1) {
          if (j * i > 40) break
          total <- total + j / 2
        }
      }
      total
    },
    {
      a <- 0
      b <- 1
      repeat {
        held <- a
        a <- b
        b <- held + b
        if (b > x) break
      }
      a
    },
    {
      y <- 0
      for (w in weights) y <- y * x + w
      for (i in seq_along(weights)) y <- y + weights[i] * i
      for (u in seq(0, 1, by = 0.25)) y <- y + u
      for (u in c(x, 2)) x <- y <- y + u
      y + i
    },
    {
      if (x > 3) {
        return(x > 5)
      } else if (x < 0) {
        x <- 10L
      }
      x
    },
    (x > 0 && x < 5) + 2 * (is.na(x) || x > 20) + 4 * (NA && x > 3),
    {
      shift <- function(u) u + x
      twice <- function(x) shift(shift(x))
      x <- x * 2
      twice(1)
    }
  )
  fn <- switching_function(alist(x = ), cases) # nolint
  x <- c(-2:30, NA) + 0
  for_each_place(function(device, precision) {
    k <- gpu_kernel(fn, precision = precision, device = device)
    for (case in seq_along(cases)) {
      expect_same(k(x, case), by_element(fn, x, case), info = paste(device, precision, case))
    }
  })
})

test_that("a loop that does not end is an error, and the device lives on", {
  skip_on_cran()
  withr::local_options(strictgpu.max_iterations = 1000)
  fn <- function(x) {
    while (x != 0) x <- x - 1
    x
  }
  for (device in test_devices("single")) {
    k <- gpu_kernel(fn, precision = "single", device = device)
    expect_error(k(rep(0.5, 1e5)), "max_iterations", class = "strictgpu_error_kernel")
    expect_error(k(c(1, 1001)), class = "strictgpu_error_kernel")
    expect_identical(k(c(3, 1000)), c(0, 0))
  }
  v <- k(gpu_vector(c(1, 0.5), "single", device))
  expect_error(sum(v), class = "strictgpu_error_kernel")
  expect_error(as.numeric(v), class = "strictgpu_error_kernel")
  expect_error(as.numeric(v), class = "strictgpu_error_kernel")
})

test_that("a driver that ends long loops gives the right values or an error", {
  skip_on_cran()
  counted <- function(turns) {
    function(x) {
      for (i in 1:turns) x <- if (x > 2) x - 2 else x + 1
      x
    }
  }
  x <- rep(c(0, 0.5), 500)
  many <- withr::with_seed(1, runif(2e6, 0, 8))
  for (device in test_devices("single")) {
    kernel <- function(turns) gpu_kernel(counted(turns), precision = "single", device = device)
    expected <- function(turns) rep(vapply(x[1:2], counted(turns), 0), 500)
    expect_identical(kernel(20000)(x), expected(20000))
    if (startsWith(gpu_device(device)$name, "llvmpipe")) {
      expect_error(kernel(300001)(x), "65,535", class = "strictgpu_error_kernel")
      expect_error(sum(kernel(300001)(gpu_vector(x, "single", device))), "65,535")
      p <- gpu_pgamma(many, 2.5, precision = "single", device = device)
      expect_lt(max(abs(p - pgamma(many, 2.5))), 1e-6)
    } else {
      expect_identical(kernel(300001)(x), expected(300001))
    }
  }
})

test_that("a constant 0 in a product or a quotient does not swallow NaN and infinity", {
  skip_on_cran()
  x <- c(NaN, Inf, -Inf, 2, -2, 0, NA)
  fns <- list(
    function(x) x * 0, function(x) 0 / x, function(x) x / 0, function(x) FALSE * x,
    function(x) x * 0L, function(x) {
      one <- 1
      x * (one - 1)
    }
  )
  for (device in test_devices("single")) {
    for (fn in fns) {
      values <- gpu_kernel(fn, precision = "single", device = device)(x)
      expect_identical(as.character(values), as.character(fn(x)), info = device)
    }
  }
})

test_that("any name works, in every dialect", {
  skip_on_cran()
  # nolint start: object_name_linter.
  fn <- function(int, my.x = 1, my_x = 2, `a b` = 3, sg_first = 4, notes = 5, missing = 6, c = 7) {
    float <- int + my.x
    class <- float * my_x - `a b`
    M_PI <- class + sg_first
    `__global` <- M_PI * notes
    `*/ $0 @T@` <- `__global` + missing
    output <- i <- count <- element <- exp <- `*/ $0 @T@` - c
    output + i + count + element + exp
  }
  # nolint end
  for (device in test_devices("single")) {
    k <- gpu_kernel(fn, name = "2 kernel()", precision = "single", device = device)
    expect_identical(k(c(1, 2), my_x = 4, missing = 1), fn(c(1, 2), my_x = 4, missing = 1))
  }
})

test_that("defaults are evaluated when first needed, and may use other arguments", {
  skip_on_cran()
  fn <- function(x, y = z * 2, z = x + 1) {
    x <- x * 10
    x + y
  }
  k <- gpu_kernel(fn, device = last_device())
  expect_identical(k(c(1, 2)), fn(c(1, 2)))
  expect_identical(k(z = 5, c(1, 2)), fn(z = 5, c(1, 2)))
  expect_error(k(), "`x` is missing", class = "strictgpu_error_argument")
})

test_that("captured values are read at each call, and functions are known by what they are", {
  skip_on_cran()
  a <- 2
  control <- list(shift = c(low = 1, high = 5))
  gamma <- function(u) u + a
  root <- sqrt
  fn <- function(x) {
    if (x > 5) a <- 0
    gamma(x) * control$shift["high"] + root(x) + a
  }
  k <- gpu_kernel(fn, device = last_device())
  x <- c(4, 9)
  expect_identical(k(x), unname(by_element(fn, x)))
  compiled <- length(generated)
  a <- 7
  expect_identical(k(x), unname(by_element(fn, x)))
  expect_identical(length(generated), compiled)
  gamma <- function(u) -u
  expect_identical(k(x), unname(by_element(fn, x)))
  control$shift <- "text"
  expect_error(k(x), "control\\$shift", class = "strictgpu_error")
})

test_that("an inner function reads its maker's variable until it sets its own", {
  skip_on_cran()
  total <- 100
  fn <- function(x) {
    total <- 2 * x
    add <- function(u) {
      total <- total + u
      halve <- function() {
        x <- x / 2
        x
      }
      total + halve()
    }
    add(1) + add(2) + total + x
  }
  expect_identical(gpu_kernel(fn, device = last_device())(c(1, 4)), fn(c(1, 4)))
})

test_that("a function that only some elements would define is refused", {
  skip_on_cran()
  in_branch <- function(x) {
    if (x > 2) exp <- function(u) 0
    exp(x)
  }
  in_loop <- function(x) {
    for (i in seq_len(x)) exp <- function(u) 0
    exp(x)
  }
  in_later_turn <- function(x) {
    for (i in 1:2) {
      x <- exp(x)
      exp <- function(u) 0
    }
    x
  }
  for (fn in list(in_branch, in_loop, in_later_turn)) {
    expect_error(
      gpu_kernel(fn, device = last_device()), "depend on the path",
      class = "strictgpu_error_unsupported"
    )
  }
})

test_that("a sequence with equal ends has one element, even by 0", {
  skip_on_cran()
  fn <- function(x) {
    total <- 0
    for (point in seq(1, x, (x - 1) / 4)) total <- total + point
    total
  }
  x <- c(1, 3, -1)
  expect_identical(gpu_kernel(fn, device = last_device())(x), by_element(fn, x))
})

test_that("a loop's count may be any expression", {
  skip_on_cran()
  counts <- expression(n + 1L, n %/% 2L, ifelse(n > 2L, 1L, 4L), pmin(n, 3L), n > 1L & n < 4L, !n)
  cases <- lapply(counts, function(count) {
    bquote({
      total <- 0L
      for (i in seq_len(.(count))) total <- total + i
      total
    })
  })
  fn <- switching_function(alist(n = ), cases) # nolint
  k <- gpu_kernel(fn, device = last_device())
  n <- c(0:5, NA)
  for (case in seq_along(cases)) {
    expect_identical(k(n, case), by_element(fn, n, case), info = deparse(counts[[case]]))
  }
})

test_that("an alternative that ifelse() does not take has no effect", {
  skip_on_cran()
  halvings <- function(v) {
    steps <- 0L
    while (v != 1) {
      v <- v / 2
      steps <- steps + 1L
    }
    steps
  }
  cases <- expression(
    ifelse(is.na(x), 0, if (x > 1) 1 else 2),
    ifelse(x > 0, halvings(x), -1L),
    ifelse(x > 1, 7, return(x)) + 1,
    ifelse(x > 1, x <- 5, 0) + x
  )
  fn <- switching_function(alist(x = ), cases) # nolint
  k <- gpu_kernel(fn, device = last_device())
  x <- c(-1, 0, 1, 8, NA)
  for (case in seq_along(cases)) {
    expect_same(k(x, case), by_element(fn, x, case) + 0, info = deparse(cases[[case]]))
  }
})

test_that("an early return may convert a value that later code converts too", {
  skip_on_cran()
  fn <- function(n) {
    if (n < 0L) {
      return(n)
    }
    sqrt(n)
  }
  expect_identical(gpu_kernel(fn, device = last_device())(c(-2L, 9L, NA)), c(-2, 3, NA))
})
