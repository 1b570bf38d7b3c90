# A device other than the host, which is then the model.
other_device <- function(precision = "single") {
  test_devices(backends = "host")
  devices <- setdiff(sound_devices(precision), "host")
  skip_if(length(devices) == 0L, "the host is the only sound device")
  devices[[1L]]
}

test_that("a call that OpenCL leaves undefined is named only where the result turns on it", {
  skip_on_cran()
  expressions <- c(
    first = "max(x, SG_R(0.0))", second = "max(SG_R(0.0), x)", defined = "fmax(x, SG_R(0.0))",
    unused = "isnan(x) ? 7 + isinf(min(x, SG_R(1.0))) : x"
  )
  relu <- function(x) pmax(x, 0)
  for (type in c("float", "double")) {
    for (device in c("host", other_device(format_of(type)))) {
      verify <- expression_verifier(expressions, type, device)
      # Whichever operand a device prefers, one of the two drops the NaN.
      seen <- c(causes(verify("first", relu)), causes(verify("second", relu)))
      expect_identical(unique(seen), "undefined")
      expect_identical(causes(verify("defined", relu, c(NaN, 1))), "kernel")
      # The host's library keeps a signalling NaN, and a device need not.
      expect_false("driver" %in% causes(verify("defined", relu, c(NA, 1))))
      expect_identical(causes(verify("unused", identity)), "kernel")
    }
  }
})

test_that("undefined integer arithmetic is named, with its line", {
  skip_on_cran()
  k <- gpu_kernel(device = other_device(), precision = "single", item_kernel(
    "__global const int* x, const int which", output = "int",
    "if (which == 1) output[i] = 100 / x[i];
     if (which == 2) { const int next = x[i] + 1; output[i] = next > x[i]; }
     if (which == 3) output[i] = (int)(x[i] * 1e20f);"
  ))
  r <- gpu_verify(k, function(x, which) ifelse(x == 0, 12345, 100 %/% x), 0:3, 1)
  expect_identical(causes(r), "undefined")
  expect_match(printed(r), "divided an integer by zero .* line 3")
  expect_identical(causes(gpu_verify(k, function(x, which) x, 1:3, 1)), "kernel")
  both <- c(other_device(), "host")
  r <- gpu_verify(k, function(x, which) ifelse(x == 0, 12345, 100 %/% x), 0:3, 1, device = both)
  expect_identical(causes(r), c("undefined", "error"))
  expect_true(gpu_verify(k, function(x, which) 100 %/% x, 1:3, 1, device = both)$ok)

  model_calls <- function(x, which) {
    host_model(kernel_state(k)$recipe)(list(x = x, which = which), 2, no_calls, FALSE)$calls
  }
  seen <- function(...) model_calls(...)[c("name", "value", "item")]
  most <- .Machine$integer.max
  expect_identical(seen(c(1L, most), 2L), list(name = "(wrap)", value = 4, item = 2))
  expect_identical(seen(1:0, 3L), list(name = "(cast)", value = 5, item = 1))
})

test_that("a difference in the last bit of a function is rounding, and no driver's fault", {
  skip_on_cran()
  x <- seq(0.01, 5, by = 0.01)
  for (precision in c("single", "double")) {
    for (code in list(kernel_text("output[i] = sin(x);", "real"), function(x) sin(x))) {
      on <- function(device) gpu_kernel(code, precision = precision, device = device)
      expected <- cpp_round_to(sin(cpp_round_to(x, precision)), precision)
      k <- on(other_device(precision))
      differs <- k(x) != expected & on("host")(x) == expected
      skip_if_not(any(differs), "the device's sin() is the host's")
      r <- gpu_verify(k, sin, x[differs], tolerance = c(ulp = 0))
      expect_identical(causes(r), "rounding")
    }
  }
})

test_that("a failure on one device that the model does not reproduce has no known cause", {
  skip_on_cran()
  # The text hides from a search for our own macros that it differs between devices.
  text <- c("#define JOIN(a, b) a##b", kernel_text("output[i] = JOIN(SG_, HOST) ? exp(x) : x;"))
  r <- gpu_verify(gpu_kernel(text, device = other_device()), exp, 1:3)
  expect_identical(causes(r), "unknown")
  expect_match(printed(r), "The cause is unknown", fixed = TRUE)
})

test_that("on rusticl, a faulty function, a flush and their look-alikes are told apart", {
  skip_on_cran()
  test_devices(backends = "host")
  text <- kernel_text(scalars = "which", "
    if (which == 1) output[i] = 1 + 2 * lgamma(-exp(x));
    if (which == 2) output[i] = isinf(lgamma(x)) && x > 0 ? 0 : 5;
    if (which == 3) output[i] = exp(x) * 1e30f;
    if (which == 4) output[i] = log(1 + x);
    if (which == 5) output[i] = 1 / (1 + exp(-x));")
  variables <- c(rusticl_variables(), STRICTGPU_FAULTS = "ignore")
  seen <- in_fresh_r(env = variables, args = list(text), function(text) {
    k <- gpu_kernel(text, device = "opencl:0")
    verify <- function(which, f, x) gpu_verify(k, function(x, which) f(x), x, which)$diagnosis
    list(
      verify(1, function(x) 1 + 2 * lgamma(-exp(x)), -46), verify(2, identity, -1e-20),
      verify(3, function(x) exp(x) * 1e30, -88), verify(4, log1p, 1e-40),
      verify(5, plogis, c(-87, -87.5, -95))
    )
  })
  expect_identical(
    lapply(seen, `[[`, "cause"),
    list("driver", "kernel", "subnormals", "kernel", "underflow")
  )
  expect_match(seen[[1L]]$text, "lgamma\\(-1.05.*e-20\\) gives Inf here, not 46")
})

test_that("only an error past every bound makes a call faulty", {
  answers <- data.frame(
    name = c("exp", "exp", "native_exp", "lgamma", "lgamma"), ulp = c(16, 100, 1e6, 1e3, Inf),
    own = c(1, 1, 1, 1e-3, Inf), value = c(1, 1, 1, 1.0001e-3, -Inf)
  )
  expect_identical(is_faulty_call(answers), c(FALSE, TRUE, FALSE, FALSE, TRUE))
})
