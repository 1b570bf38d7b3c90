elementary <- list(
  sg_exp = exp, sg_expm1 = expm1, sg_log = log, sg_log1p = log1p,
  sg_log1mexp = function(x) ifelse(!is.na(x) & x > -log(2), log(-expm1(x)), log1p(-exp(x)))
)

call_elementary <- function(name, x, precision, device) {
  calls <- c(paste0(names(elementary), "(x[i])"), "sg_log_pair(x[i]).lo")
  code <- c(
    "__kernel void f(__global real* output, const unsigned int count, __global const real* x,",
    "                const int which) {",
    "  const size_t i = get_global_id(0);",
    sprintf("  if (which == %d) output[i] = %s;", seq_along(calls), calls), "}"
  )
  shared_kernel(code, precision, device)(x, match(name, c(names(elementary), "log_lo")))
}

test_that("the elementary functions are within 2 ULP of the C library, which is within 1", {
  withr::local_seed(1)
  for_each_place(function(device, precision) {
    single <- precision == "single"
    reach <- if (single) 87 else 745
    x <- c(runif(5000, -3, 3), runif(5000, -reach, reach), exp(runif(5000, -reach, reach)))
    x <- c(x, -x, 0, -1, 1, Inf, -Inf, NaN)
    if (single) x <- to_single(x)
    for (name in names(elementary)) {
      ours <- call_elementary(name, x, precision, device)
      expected <- suppressWarnings(elementary[[name]](x))
      if (single) expected <- to_single(expected)
      # A device may flush single-precision subnormal numbers to zero.
      least <- if (single) 2^-126 else 2^-1074
      spacing <- pmax(abs(expected) * if (single) 2^-23 else 2^-52, least)
      ordinary <- is.finite(expected)
      info <- paste(name, precision, device)
      expect_lte(max((abs(ours - expected) / spacing)[ordinary]), 2, label = info)
      expect_identical(ours[!ordinary], expected[!ordinary], info = info)
    }
  })
})

test_that("the two-part logarithm holds ten more bits", {
  x <- to_single(c(seq(0.5, 2, length.out = 1001L), 10^(-30:30)))
  for (device in test_devices("single")) {
    low <- call_elementary("log_lo", x, "single", device)
    error <- abs(low - (log(x) - to_single(log(x) - low)))
    expect_true(all(error <= 2^-32 * abs(log(x))), info = device)
  }
})

test_that("CUDA C++ can call the library", {
  code <- '
    extern "C" __global__ void f(double* output, const unsigned int count, const double* x) {
      const unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
      sg_rng rng = sg_rng_start(1u, 2u, i, 0u);
      if (i < count) output[i] = sg_pnorm(x[i], 1.0, 2.0, 1, 1) + sg_runif(&rng, 3.0, 3.0);
    }'
  for (device in test_devices("double", c("cuda", "host"))) {
    expect_equal(gpu_kernel(code, device = device)(-3:3), pnorm(-3:3, 1, 2, log.p = TRUE) + 3)
  }
})
