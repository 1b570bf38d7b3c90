# Long calls: Ctrl-C, and the progress bar.

slow_code <- item_kernel("const int rounds",
  "uint h = i; for (int r = 0; r < rounds; ++r) h = h * h + (h >> 3) + 1u; output[i] = h & 1u;",
  output = "int"
)

# Runs in a fresh process. Each job would take many minutes, so that it ends shows the interrupt.
interrupted_jobs <- function(text, device) {
  options(strictgpu.device = device)
  slow_text <- strictgpu::gpu_kernel(text)
  slow_r <- strictgpu::gpu_kernel(precision = "single", function(x, rounds) {
    for (r in seq_len(rounds)) x <- 3.9 * x * (1 - x)
    x
  })
  jobs <- list(
    text = function(n, rounds) slow_text(rounds, .n = n),
    streamed = function(n, rounds) slow_r(rep(0.3, n), rounds),
    resident = function(n, rounds) {
      as.numeric(slow_r(strictgpu::gpu_vector(rep(0.3, n), "single"), rounds))
    },
    reduced = function(n, rounds) sum(slow_r(strictgpu::gpu_vector(rep(0.3, n), "single"), rounds)),
    sets = function(n, rounds) {
      v <- strictgpu::gpu_vector(rep(0.3, n / 1000), "single")
      strictgpu::gpu_loglik(slow_r, v, parameters = list(rounds = rep(rounds, 10000)))
    }
  )
  # Within max_iterations, and within Mesa's 65,535 turns: a job past either soon ends in an error.
  rounds <- if (startsWith(strictgpu::gpu_device()$name, "llvmpipe")) 5e4 else 9e5
  vapply(names(jobs), function(name) {
    # A quick call first, so that the kernel's last measured rate is misleading.
    expected <- jobs[[name]](1e5, 3)
    cat("running", name, "\n")
    # Repeated, since a GPU may finish first.
    stopped <- tryCatch(repeat jobs[[name]](2e7, rounds), interrupt = function(condition) "stopped")
    cat("ended\n")
    identical(stopped, "stopped") && identical(jobs[[name]](1e5, 3), expected)
  }, NA)
}

test_that("an interrupt ends each kind of long call, and the device works afterwards", {
  skip_on_cran()
  skip_on_os("windows")
  for (device in test_devices()) {
    child <- callr::r_bg(interrupted_jobs, list(slow_code, device), stderr = NULL)
    withr::defer(child$kill())
    while (child$poll_io(120000)[["output"]] == "ready" && child$is_incomplete_output()) {
      for (line in grep("running", child$read_output_lines(), value = TRUE)) {
        Sys.sleep(1)
        child$interrupt()
        waited <- system.time(child$poll_io(120000), gcFirst = FALSE)[["elapsed"]]
        if (nzchar(Sys.getenv("STRICTGPU_TEST_COUNTS"))) cat(device, line, waited, "s\n")
      }
    }
    child$wait(10000)
    expect_identical(names(which(!child$get_result())), character(), info = device)
  }
})

test_that("a long call shows a progress bar when interactive, and takes it away", {
  skip_on_cran()
  skip_on_os("windows")
  k <- gpu_kernel(slow_code, device = test_devices(backends = "host"))
  withr::local_options(rlang_interactive = TRUE, cli.progress_handlers_only = "cli")
  # The call would take hours. It is interrupted once the bar has been drawn.
  shown <- character()
  watch <- function(message) {
    shown <<- c(shown, conditionMessage(message))
    if (length(shown) == 2L) tools::pskill(Sys.getpid(), tools::SIGINT)
    invokeRestart("muffleMessage")
  }
  tryCatch(withCallingHandlers(k(1e5, .n = 5e7), message = watch), interrupt = identity)
  expect_match(shown, "Computing.*%", all = FALSE)
  expect_identical(cli::cli_progress_num(), 0L)
  expect_length(k(1, .n = 5), 5L)

  withr::local_options(rlang_interactive = FALSE)
  expect_silent(show_progress(0.5))
  expect_identical(cli::cli_progress_num(), 0L)
})

test_that("an interrupt ends a fit, a sort, a sweep and a simulation, and loses nothing", {
  skip_on_cran()
  skip_on_os("windows")
  local_gpu_device(test_devices(backends = "host"))
  x <- seq(0, 1, length.out = 9e6)[c(4500001:9e6, 1:4500000)] # long enough to be sorted in pieces
  v <- gpu_vector(x, "single")
  model <- gpu_model(function(am, eta) am * eta - log1p(exp(eta)), eta = ~wt, data = mtcars)
  twice <- gpu_kernel(function(x) 2 * x, precision = "single")
  jobs <- list(
    fit = function() coef(gpu_fit(model)),
    sort = function() as.numeric(sort(v)),
    sweep = function() gpu_sweep(twice, reference = function(x) x + x, range = c(1, 1.01))$worst,
    simulation = function() withr::with_seed(1, gpu_replicate(1e5, mean(runif(20))))
  )
  for (name in names(jobs)) {
    expected <- jobs[[name]]()
    ended <- tryCatch(interrupt = function(condition) "interrupted", {
      system(sprintf("(sleep 0.2; kill -INT %d)", Sys.getpid()), wait = FALSE)
      repeat jobs[[name]]()
    })
    expect_identical(ended, "interrupted")
    expect_true(identical(jobs[[name]](), expected), info = name)
  }
  expect_true(identical(jobs$sort(), sort(as.numeric(v))))
})

test_that("a model on a cluster answers after its fit is interrupted", {
  skip_on_cran()
  skip_on_os("windows")
  device <- test_devices(backends = "host")
  cluster <- local_workers(c(STRICTGPU_DEVICE = device))
  model <- gpu_model(poisson_row, eta = ~x, data = made_up_counts(), cluster = cluster)
  expected <- coef(gpu_fit(model))
  # While the worker is stopped, the interrupt can only come between a call and its answer.
  worker <- attr(cluster, "pids")
  tools::pskill(worker, tools::SIGSTOP)
  ended <- tryCatch(interrupt = function(condition) "interrupted", {
    system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
    gpu_fit(model)
  })
  tools::pskill(worker, tools::SIGCONT)
  expect_identical(ended, "interrupted")
  expect_identical(coef(gpu_fit(model)), expected)
})

test_that("a long sort on a GPU comes back between its passes, where an interrupt can end it", {
  skip_on_cran()
  # With two compute units, a few million values are long.
  seen <- with_standin("sound", env = c(POCL_MAX_PTHREAD_COUNT = "2"), timeout = 600, function() {
    options(strictgpu.device = "opencl:0", strictgpu.faults = "ignore")
    lapply(c(short = 1e4, long = 5e6), function(n) {
      v <- gpu_vector(sin(seq_len(n)), "single")
      right <- identical(as.numeric(sort(v)), sort(as.numeric(v)))
      invisible(gc())
      before <- standin_state()$calls
      sort(v)
      list(right = right, calls = standin_state()$calls - before)
    })
  })
  expect_true(seen$short$right && seen$long$right)
  expect_gt(seen$long$calls, seen$short$calls)
})
