# STRICTGPU_TEST_SEED gives other programs.

test_that("random programs give R's values, mapped, fused and summed", {
  skip_on_cran()
  seed <- as.integer(Sys.getenv("STRICTGPU_TEST_SEED", "20240229"))
  withr::local_seed(seed)
  draw <- function(values, missing) sample(c(values, values, missing), 200L, TRUE)
  inputs <- list(
    x = draw(-6:6 / 2, NA), y = draw(-6:6 / 2, NaN), i = draw(-4:4, NA), j = draw(-4:4, NA),
    b = draw(rep(c(TRUE, FALSE), 4L), NA)
  )
  formals <- alist(x = , y = , i = , j = , b = ) # nolint
  for (device in rep(test_devices(), 2L)) {
    cases <- replicate(if (builds_quickly(device)) 12L else 2L, random_program(), simplify = FALSE)
    fn <- with_inner(switching_function(formals, cases, program_helpers))
    kernel <- gpu_kernel(fn, precision = "single", device = device)
    # Scalars take another way, since what depends on them alone is done before the elements.
    mixed <- replace(inputs, c("y", "j", "b"), list(1.5, 2L, seed %% 2L == 0L))
    mixed$x <- gpu_vector(inputs$x, "single", device)
    for (case in seq_along(cases)) {
      info <- paste(c(paste(device, "seed", seed), deparse(cases[[case]])), collapse = "\n")
      in_r <- function(args) {
        as.double(do.call(by_element, c(fn, lapply(args, as.vector), case = case)))
      }
      # Either of NA and NaN may win when they meet.
      blur <- function(x) replace(x, is.na(x), NA)
      expect_same(blur(do.call(kernel, c(inputs, case = case))), blur(in_r(inputs)), info = info)
      total <- sum(do.call(kernel, c(mixed, case = case)), na.rm = TRUE)
      expect_identical(total, sum(in_r(mixed), na.rm = TRUE), info = info)
    }
  }
})
