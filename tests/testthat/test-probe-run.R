sound <- list(profile = "full", subnormals = TRUE, inf_nan = TRUE, rounds_to_nearest = TRUE)

# The status of a probe whose results are the true ones, changed by `change`.
status_if <- function(name, change, ...) {
  answers <- probe_answers(name)
  device <- utils::modifyList(sound, list(...))
  judge_probe(probe_table()[[name]], answers, change(answers$want), device)$status
}

test_that("every probe passes on its true answers, and fails if one is wrong or unwritten", {
  expect_gte(length(probe_table()), 20L)
  for (name in setdiff(names(probe_table()), "round-trip")) {
    expect_identical(status_if(name, identity), "pass", label = name)
    off <- function(x) replace(x, 1L, if (x[[1L]] == 0) 1 else x[[1L]] * 1.01)
    expect_identical(status_if(name, off), "fail", label = name)
    expect_identical(status_if(name, function(x) replace(x, length(x), 1234567)), "fail")
  }
})

test_that("the true answers agree with R's own functions", {
  expect_identical(read_hex(c("0x1.8p-1030", "-0x1p3", "7")), c(1.5 * 2^-1000 * 2^-30, -8, 7))
  functions <- list(exp = exp, log = log, sin = sin, tgamma = gamma, sqrt = sqrt, tanh = tanh)
  for (name in names(functions)) {
    answers <- probe_answers(paste0(name, "-double"))
    plain <- !is.na(answers$offset)
    expect_lt(max(abs(functions[[name]](answers$x[plain]) / answers$want[plain] - 1)), 1e-12)
  }
})

test_that("the limit is the specification's, in plain ULP", {
  by <- function(ulp) {
    function(x) replace(x, 1L, x[[1L]] + ulp * 2^(floor(log2(abs(x[[1L]]))) - 23))
  }
  expect_identical(status_if("tgamma-single", by(15)), "pass")
  expect_identical(status_if("tgamma-single", by(17)), "fail")
  expect_identical(status_if("log1p-single", by(3)), "fail")
  expect_identical(status_if("log1p-single", by(3), profile = "embedded"), "pass")
  expect_identical(status_if("fma-single", by(2)), "fail")
})

test_that("a limit that the device declares is no failure", {
  flushed <- function(x) ifelse(abs(x) < 2^-126, 0 * x, x)
  expect_identical(status_if("erfc-single", flushed), "fail")
  expect_identical(status_if("erfc-single", flushed, subnormals = FALSE), "pass")
  finite <- function(x) replace(x, !is.finite(x), 0)
  expect_identical(status_if("log-single", finite), "fail")
  expect_identical(status_if("log-single", finite, inf_nan = FALSE), "pass")
  expect_identical(status_if("sqrt-single", abs), "fail")
  expect_identical(status_if("sqrt-single", abs, profile = "embedded"), "pass")
})

test_that("NVRTC compiles the probes", {
  skip_on_cran()
  skip_if_no_gpu_feature("nvrtc")
  probes <- Filter(function(x) nzchar(x$file) && x$file != "embedded", probe_table())
  for (probe in probes[!duplicated(lapply(probes, `[`, c("file", "precision")))]) {
    source <- probe_source(probe, probes, fp64 = TRUE)
    ptx <- compile_for_cuda(source$code,
      precision = probe$precision, generated = FALSE, general = TRUE, defines = source$defines
    )
    expect_match(ptx, "st.global", fixed = TRUE)
  }
})
