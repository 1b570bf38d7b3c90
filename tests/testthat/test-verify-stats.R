# Calls that stats gets wrong, with their true values from mpmath.
faulty_calls <- function() {
  table <- utils::read.csv(test_path("fixtures", "stats-faults.csv"))
  Map(table$call, table$truth, f = function(text, truth) {
    call <- str2lang(text)
    list(name = as.character(call[[1L]]), args = lapply(as.list(call)[-1L], eval), truth = truth)
  })
}

# Judges `result` as if a device had given it for a call of stats' function `name`.
judged <- function(name, args, result) {
  subject <- new_subject(get(paste0("gpu_", name)))
  reference <- new_reference(NULL, subject, NULL)
  case <- new_case(subject, reference, make_batches(subject, reference, args, NULL))
  judge(
    result, case, "double", list(tolerance = check_tolerance(NULL, "double"), subnormals = TRUE)
  )
}

test_that("the list of stats' faults is well formed", {
  faults <- stats_faults()
  expect_false(anyDuplicated(vapply(faults, `[[`, "", "id")) > 0L)
  for (fault in faults) {
    fields <- c("id", "functions", "noncentral", "symptom", "where", "instead", "allow")
    expect_true(all(names(fault) %in% fields))
    expect_true(all(unlist(fault$functions) %in% c(names(distributions), names(specials()))))
    expect_true(rlang::is_string(fault$symptom) && is.call(fault$where), label = fault$id)
    expect_false(is.null(fault$instead) && is.null(fault$allow), label = fault$id)
  }
})

test_that("where stats is wrong, the true value passes and a wrong one still fails", {
  calls <- faulty_calls()
  for (text in names(calls)) {
    call <- calls[[text]]
    expect_false(is_failure(judged(call$name, call$args, call$truth)), label = text)
    wrong <- if (find_distribution(call$name)$discrete && startsWith(text, "q")) {
      1
    } else {
      call$truth * 1e-6
    }
    expect_true(is_failure(judged(call$name, call$args, call$truth + wrong)), label = text)
  }
})

test_that("the regions cover more than the listed calls", {
  # F(2, 2) has the quantile p / (1 - p), and the Cauchy density falls as 1 / (pi x^2).
  p <- 10^-(6:30)
  trial <- judged("qf", list(p, 2, 2), p / (1 - p))
  expect_true(all(has_status(trial, "stats")))
  x <- c(-1e160, 3e250)
  trial <- judged("dcauchy", list(x, log = TRUE), -log(pi) - 2 * log(abs(x)))
  expect_true(all(has_status(trial, "stats")))
  expect_true(is_failure(judged("dcauchy", list(3, log = TRUE), -log(pi) - 2 * log(3))))
})

test_that("every region can be evaluated at any input", {
  faulty <- unlist(lapply(stats_faults(), `[[`, "functions"))
  for (name in intersect(names(distributions), faulty)) {
    distribution <- find_distribution(name)
    x <- c(NA, NaN, -Inf, Inf, 0, 0.25, 1, -1, 2^-1074)
    for (args in list(distribution$typical[[2L]], lapply(distribution$typical[[2L]], `-`))) {
      args[[distribution$first]] <- x
      variables <- fault_variables(distribution, args)
      expected <- variables$value[1:8]
      # stats has four decimals of this one.
      if (name == "qtukey" && !is.na(expected[[6L]])) {
        expected[[6L]] <- do.call(gpu_qtukey, replace(args, "p", 0.25))
      }
      expect_equal(mend_stats(name, variables)$value[1:8], expected, label = name)
    }
  }
})

test_that("the report blames stats, for our kernels and for a user's", {
  device <- one_device()
  r <- gpu_verify(gpu_dcauchy, x = c(1, 1e200), log = TRUE, device = device)
  expect_true(r$ok)
  expect_identical(causes(r), "stats")
  expect_match(printed(r), "At 1 point, stats::dcauchy is known to be wrong", fixed = TRUE)

  k <- gpu_kernel(kernel_text("output[i] = x / (1.0 - x);", "double", c("a", "b")), device = device)
  r <- gpu_verify(k, qf, c(1e-20, 0.5), 2, 2)
  expect_true(r$ok)
  expect_identical(as.data.frame(r)$status, c("stats", "ok"))
})

test_that("the other formula holds for counts near the greatest double", {
  # The upper tail of the negative binomial falls as (1 - prob)^q.
  q <- c(1e160, 1e300)
  args <- list(q, 400, 0.75, lower.tail = FALSE, log.p = TRUE)
  expect_false(any(is_failure(judged("pnbinom", args, q * log(0.25)))))
  expect_true(all(is_failure(judged("pnbinom", args, q * log(0.25001)))))
})

test_that("a discrete quantile may take p to lie on a step that is within rounding, and no other", {
  # Near 1, many steps lie within one ULP. The true quantiles are 76119 and 73870.
  p <- 1 - 2^-53
  expect_true(has_status(judged("qbinom", list(p, 1e5, 0.75), 76112), "tie"))
  expect_true(has_status(judged("qbinom", list(p, 1e5, 0.75, lower.tail = FALSE), 73859), "tie"))
  for (wrong in c(76000, 76112.5, 76130)) {
    expect_true(is_failure(judged("qbinom", list(p, 1e5, 0.75), wrong)))
  }
  p <- c(0, 0.3, 1e-30, 1)
  expect_true(all(is_failure(judged("qbinom", list(p, 1000, 0.5), qbinom(p, 1000, 0.5) - 1))))
  expect_true(is_failure(judged("qbinom", list(0.5, 1, 0.5), 1)))
})
