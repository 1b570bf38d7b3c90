# The preludes must give OpenCL C's builtins their meaning on CUDA and the host. Real OpenCL drivers
# run the same cases, which holds the expected values against the specification.

# One kernel that evaluates case `which[i]`.
case_kernel <- function(cases, type, device) {
  lines <- sprintf("case %d: output[i] = %s; break;", seq_along(cases), names(cases))
  body <- c(sprintf("const %s x = xs[i], y = ys[i];", type), "switch (which[i]) {", lines, "}")
  parameters <- sprintf(
    "__global const int* which, __global const %1$s* xs, __global const %1$s* ys", type
  )
  gpu_kernel(
    item_kernel(parameters, paste(body, collapse = "\n"), type), device = device, literals = "allow"
  )
}

test_that("floating-point builtins agree with R", {
  skip_on_cran()
  cases <- alist(
    "acos(x / 8)" = acos(x / 8), "asinh(x)" = asinh(x), "atan2(x, y)" = atan2(x, y),
    "cbrt(x)" = sign(x) * abs(x)^(1 / 3), "erfc(x)" = 2 * pnorm(-x * sqrt(2)), "exp10(x)" = 10^x,
    "expm1(x)" = expm1(x), "log1p(y)" = log1p(y), "hypot(x, y)" = sqrt(x^2 + y^2),
    "pow(y, x)" = y^x, "powr(y, x)" = y^x, "pown(x, 3)" = x^3, "rootn(y, 5)" = y^0.2,
    "rsqrt(y)" = y^-0.5, "sinpi(x)" = sinpi(x), "cospi(x)" = cospi(x), "atanpi(x)" = atan(x) / pi,
    "ldexp(x, 3)" = x * 8, "rint(x)" = round(x), "trunc(x)" = trunc(x), "sign(x)" = sign(x),
    "round(x)" = sign(x) * floor(abs(x) + 0.5), "fmod(x, y)" = x - y * trunc(x / y),
    "clamp(x, -y, y)" = pmin(pmax(x, -y), y), "step(y, x)" = x >= y, "degrees(x)" = x * 180 / pi,
    "mix(x, y, (real)0.25f)" = x + (y - x) / 4, "maxmag(x, y)" = ifelse(abs(x) > y, x, y),
    "signbit(x)" = x < 0, "isinf(y / (x - x))" = TRUE, "isnan(log(-y))" = TRUE,
    "convert_int_rtn(x)" = floor(x), "convert_int_rtp(x)" = ceiling(x),
    "convert_int_rte(x)" = round(x),
    "convert_uchar_sat(x * 100)" = pmin(pmax(trunc(x * 100), 0), 255),
    "M_PI_F * x" = to_single(pi) * x
  )
  points <- data.frame(x = c(-2.5, -0.375, 0.125, 1.5, 3.25), y = c(1.75, 0.5, 2, 3, 0.75))
  grid <- merge(points, data.frame(which = seq_along(cases)))
  expected <- unlist(lapply(cases, function(case) rep_len(as.double(eval(case, points)), 5L)))
  for (device in test_devices("double")) {
    for (type in c("float", "double")) {
      got <- case_kernel(cases, type, device)(grid$which, grid$x, grid$y)
      # The loosest of the specification's limits for these functions is 16 ULP.
      limit <- 16 * abs(expected) * if (type == "float") 2^-23 else 2^-52
      wrong <- !(abs(got - expected) <= limit) | is.na(got)
      expect_identical(
        unique(names(cases)[grid$which[wrong]]), character(), info = paste(device, type)
      )
    }
  }
})

test_that("integer builtins and conversions give the specification's values", {
  skip_on_cran()
  # With x = -7 and y = 2147483647.
  cases <- c(
    "abs(x)" = 7, "abs_diff(x, 3)" = 10, "add_sat(y, 1)" = 2^31 - 1, "sub_sat(x, y) + 1" = 1 - 2^31,
    "hadd(y, y)" = 2^31 - 1, "rhadd(x, 0)" = -3, "clamp(x, 0, 5)" = 0, "min(x, y)" = -7,
    "clz(y)" = 1, "clz(x + 7)" = 32, "clz((uchar)-x)" = 5, "mul_hi(x, y)" = -4,
    "(int)((long)y * y >> 40)" = 2^22 - 1, "(int)(((1L << 40) + (0xEuL << 38)) >> 38)" = 18,
    "mul_hi((uint)x, 16u)" = 15, "(int)mul_hi((long)x, (long)y)" = -1, "mad24(x, 3, 1)" = -20,
    "rotate(y, 1)" = -2, "rotate(x, 32)" = -7, "bitselect(x, 0, 15)" = -16, "select(1, 2, x)" = 2,
    "upsample((short)1, (ushort)-x)" = 65543, "as_int((float)x)" = -1059061760,
    "convert_uchar_sat(x)" = 0, "convert_short_sat(y)" = 32767, "convert_char_sat(x * 100)" = -128,
    "convert_int_sat((uint)x)" = 2^31 - 1, "convert_int_sat((float)y * 4.0f)" = 2^31 - 1,
    "(int)convert_float_rtz(y)" = 2^31 - 128, "(int)convert_float_rtn(-y + 128)" = 128 - 2^31,
    "(int)convert_float_rtp(y - 200)" = 2^31 - 128, "get_work_dim()" = 1
  )
  for (device in test_devices("double")) {
    got <- case_kernel(cases, "int", device)(seq_along(cases), -7, 2^31 - 1)
    expect_identical(stats::setNames(as.double(got), names(cases)), cases, info = device)
  }
})

test_that("C that is not C++ builds everywhere", {
  code <- "
    __constant const float weights[] = {1.0f, 2.0f};
    typedef struct { float new, class; } pair;
    float norm(pair this);
    float norm(pair this) { return this.new + this.class + (float)get_global_id(0); }
    kernel void f(global float* restrict output, const int count, constant float* x) {
      const pair template = {x[get_global_id(0)], weights[1]};
      output[get_global_id(0)] = norm(template);
    };"
  for (device in test_devices()) {
    expect_identical(gpu_kernel(code, device = device)(c(10, 20)), c(12, 23), info = device)
  }
  skip_if_no_gpu_feature("nvrtc")
  expect_match(compile_for_cuda(code, generated = FALSE), ".entry sg_entry", fixed = TRUE)
})
