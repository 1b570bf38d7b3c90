# A kernel with a loop runs in pieces that are sized by its speed. No value may depend on them.

# Counts to `rounds` from x. The steps are exact in single precision, and no compiler sums them.
counting <- function(x, rounds) {
  for (r in seq_len(rounds)) x <- if (x >= 999) 0 else x + 1
  x
}
counted <- function(x, rounds) (x + rounds) %% 1000

counting_code <- item_kernel("__global const real* x, const int rounds", "
  real v = x[i];
  for (int r = 0; r < rounds; ++r) v = v >= SG_R(999.0) ? SG_R(0.0) : v + SG_R(1.0);
  output[i] = v + (real)(count - i);")

test_that("every element is computed once, whether the pieces are few or many", {
  skip_on_cran()
  for (device in test_devices()) {
    from_r <- gpu_kernel(counting, precision = "single", device = device)
    from_text <- gpu_kernel(counting_code, precision = "single", device = device)
    # Quick calls around the sizes at which pieces and chunks end, then slow ones.
    sizes <- c(1, 16, 17, 33, 513, 1041, 4096, 4097, 270337, 1200003, 1500, 9001)
    for (case in Map(list, n = sizes, rounds = rep(c(3, 20011), c(10, 2)))) {
      x <- (seq_len(case$n) * 7) %% 1000
      want <- counted(x, case$rounds)
      info <- paste(device, case$n)
      resident <- gpu_vector(x, "single", device)
      expect_identical(from_r(x, case$rounds), want, info = info)
      expect_identical(from_text(x, case$rounds), want + rev(seq_along(x)), info = info)
      expect_identical(sum(from_r(resident, case$rounds)), sum(want), info = info)
      expect_identical(range(from_r(resident, case$rounds)), range(want), info = info)
      expect_identical(as.numeric(from_r(resident, case$rounds)), want, info = info)
    }
  }
})

test_that("each parameter set keeps its own sum", {
  skip_on_cran()
  x <- (seq_len(301) * 7) %% 1000
  rounds <- rev(seq_len(2003)) %% 211L
  want <- vapply(rounds, function(one) sum(counted(x, one)), 0)
  for (device in test_devices()) {
    v <- gpu_vector(x, "single", device)
    got <- gpu_loglik(counting, v, parameters = list(rounds = rounds))
    expect_identical(got, want, info = device)
  }
})

test_that("a warning from any piece is given, and a later call does not repeat it", {
  skip_on_cran()
  root <- function(x) {
    for (r in seq_len(2L + (x > 5))) x <- sqrt(x)
    x
  }
  for (device in test_devices()) {
    k <- gpu_kernel(root, precision = "single", device = device)
    for (at in c(1, 17, 600, 5000, 300000, 700000)) {
      x <- replace(rep(1, 700000), at, -1)
      expect_warning(got <- k(x), class = "strictgpu_warning_nan")
      expect_identical(which(is.nan(got)), as.integer(at), info = device)
    }
    expect_silent(k(rep(1, 700000)))
  }
})

test_that("random numbers keep their places", {
  skip_on_cran()
  drawing <- function(x, rounds) {
    u <- runif(1)
    for (r in seq_len(rounds)) x <- if (x >= 999) 0 else x + 1
    if (x < 0) 0 else u
  }
  x <- rep(1, 9001)
  for (device in test_devices()) {
    k <- gpu_kernel(drawing, precision = "single", device = device)
    quick <- withr::with_seed(1, k(x, 1))
    expect_gt(length(unique(quick)), 8900)
    expect_identical(withr::with_seed(1, k(x, 20011)), quick, info = device)
    resident <- withr::with_seed(1, k(gpu_vector(x, "single", device), 20011))
    expect_identical(as.numeric(resident), quick, info = device)
  }
})
