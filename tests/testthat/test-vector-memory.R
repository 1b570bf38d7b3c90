# What happens when R's own code takes a gpu_vector's values.

test_that("copies that were not asked for are counted, and made once", {
  device <- last_device()
  local_gpu_device(device)
  v <- gpu_vector(c(1, 2, 4))
  copies <- function() unlist(gpu_memory(device)[c("copies", "copied")], use.names = FALSE)
  before <- copies()
  list(sum(v * 2), as.numeric(v), v[[2L]], serialize(v, NULL), utils::capture.output(v))
  expect_true(v[2L] > 1 && isTRUE(v[1L] > 0))
  expect_identical(copies(), before)
  expect_equal(var(v), 7 / 3)
  expect_identical(copies() - before, c(1, 24))
  expect_identical(sprintf("%g", v), c("1", "2", "4"))
  expect_identical(copies() - before, c(1, 24))
  expect_true(is_resident(v))
})

test_that("the option strictgpu.copies warns of a copy, or refuses it and loses nothing", {
  local_gpu_device(last_device())
  fresh <- function() gpu_vector(c(1, 2, 4))
  withr::local_options(strictgpu.copies = "warn")
  expect_warning(expect_equal(var(fresh()), 7 / 3), "3 values", class = "strictgpu_warning_copy")

  options(strictgpu.copies = "error")
  v <- fresh()
  for (use in list(var, sd, unique, order, function(v) c(0, v), function(v) cor(v, v))) {
    expect_error(use(v), class = "strictgpu_error_copy")
  }
  expect_identical(as.numeric(v), c(1, 2, 4))
  expect_identical(as.vector(v[-1L] * 2), c(4, 8))
  expect_identical(c(sum(gpu_pmax(v, 2)), gpu_var(v[1:2]), max(v)), c(8, 0.5, 4))
  expect_output(print(v), "1 2 4")

  options(strictgpu.copies = "never")
  expect_error(var(v), "strictgpu.copies", class = "strictgpu_error_argument")
  options(strictgpu.copies = "allow")
  expect_equal(var(v), 7 / 3)
})

test_that("conditions cross R's C code, and leave it working", {
  local_gpu_device(last_device())
  freed <- gpu_vector(c(1, 2))
  gpu_free(freed)
  for (i in 1:200) {
    outcome <- tryCatch(sprintf("%f", freed), strictgpu_error_state = function(e) "refused")
    if (outcome != "refused") break
  }
  expect_identical(outcome, "refused")
  pending <- sqrt(gpu_vector(c(-1, 4)))
  expect_s3_class(tryCatch(cbind(1, pending), warning = identity), "strictgpu_warning_nan")
  expect_identical(suppressWarnings(c(0, pending)), c(0, NaN, 2))

  # R stops its collector while it asks for the values.
  collected <- FALSE
  reg.finalizer(new.env(), function(e) collected <<- TRUE)
  gc()
  expect_true(collected)
})

test_that("what R writes in place is seen by the device, and by no other vector", {
  local_gpu_device(last_device())
  for (n in c(3L, 100L, 50000L)) {
    x <- as.double(seq_len(n))
    v <- gpu_vector(x)
    pending <- v + 1
    changed <- unclass(v)
    changed[[2L]] <- -5
    class(changed) <- class(v)
    expect_identical(c(sum(changed), sum(v), sum(pending)), sum(x) + c(-7, 0, n))
    expect_identical(sum(unserialize(serialize(changed, NULL))), sum(x) - 7)
  }
})

test_that("code that writes between its calls to R is followed", {
  local_gpu_device(last_device())
  for (n in c(2L, 100L)) {
    frame <- list2env(list(b = gpu_vector(as.double(seq_len(n)))))
    slope <- attr(numericDeriv(quote(sum(b^2)), "b", frame), "gradient")
    expect_equal(c(slope), 2 * seq_len(n), tolerance = 1e-3)
  }
})

test_that("what data.table writes by reference is seen by the device", {
  skip_if_not_installed("data.table")
  local_gpu_device(last_device())
  for (n in c(3L, 100L, 50000L)) {
    table <- data.table::setDT(list(v = gpu_vector(rep(1, n))))
    pending <- table$v * 2
    for (value in c(5, 7)) {
      data.table::set(table, 2L, "v", value)
      expect_identical(sum(table$v), n - 1 + value)
    }
    expect_identical(sum(pending), 2 * n)
  }
})

test_that("a result of R's that inherits the class computes as a plain one", {
  local_gpu_device(last_device())
  density <- dnorm(gpu_vector(c(0, 1), "single"))
  expect_identical(density * 2, dnorm(0:1) * 2)
  expect_identical(sum(density), sum(dnorm(0:1)))
  expect_equal(gpu_sd(density), sd(dnorm(0:1)))
})
