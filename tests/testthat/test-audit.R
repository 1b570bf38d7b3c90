# Without a compiler the host needs no probing, which keeps these tests short.
no_host <- c(STRICTGPU_CXX = "no-such-compiler")

test_that("one bad driver in a fleet stands out, and a dead worker is a row", {
  skip_on_cran()
  pocl <- c(only_drivers(icd_library("pocl")), no_host, no_results())
  cluster <- local_workers(pocl, c(rusticl_variables(), no_host), pocl)
  tools::pskill(attr(cluster, "pids")[[3L]], tools::SIGKILL)
  expect_warning(
    audit <- gpu_audit(cluster, probes = c("exp-single", "tgamma-single")),
    "worker 3",
    class = "strictgpu_warning_worker"
  )
  expect_identical(
    paste(audit$worker, audit$device, audit$status, audit$passed, audit$failed),
    c(
      "1 opencl:0 ok 2 0", "1 host unusable 0 0", "2 opencl:0 faulty 1 1", "2 host unusable 0 0",
      "3 NA dead 0 0"
    )
  )
  expect_identical(audit$issues[c(1L, 3L)], c("", "rusticl-float-tgamma"))
  expect_output(print(audit), "Worker 2, opencl:0: [rusticl-float-tgamma] Failed: tgamma-single",
    fixed = TRUE
  )
  expect_identical(parallel::clusterEvalQ(cluster[1:2], 1L), list(1L, 1L))
})

test_that("a worker that never answers is a row, not a hang", {
  skip_on_cran()
  skip_on_os("windows")
  cluster <- local_workers(no_host)
  tools::pskill(attr(cluster, "pids"), tools::SIGSTOP)
  expect_warning(audit <- gpu_audit(cluster, timeout = 1), class = "strictgpu_warning_worker")
  expect_identical(audit$status, "dead")
  expect_match(audit$detail, "nothing came in 1 s")
})

test_that("a worker's own error is a row", {
  skip_on_cran()
  list <- c(STRICTGPU_ISSUES = issue_file(an_issue(remedy = NULL)))
  audit <- gpu_audit(local_workers(c(only_drivers(character()), no_host, list)))
  expect_identical(audit$status, "error")
  expect_match(audit$detail, "`remedy` is missing")
})

test_that("a backend that crashes while it is listed hides no other", {
  skip_on_cran()
  audit <- with_standin("crash-listing", function() gpu_audit(probes = "round-trip"))
  expect_identical(paste(audit$device, audit$status), c("opencl faulty", "host ok"))
})

test_that("what is no cluster is refused", {
  expect_error(gpu_audit(2), "cluster", class = "strictgpu_error_argument")
})

test_that("a silent worker does not hold up the call to the next", {
  skip_on_cran()
  skip_on_os("windows")
  bare <- c(only_drivers(character()), no_host)
  cluster <- local_workers(bare, bare)
  first <- attr(cluster, "pids")[[1L]]
  wake_when_called <- function(pid) {
    force(pid)
    setHook(packageEvent("strictgpu", "onLoad"), function(...) tools::pskill(pid, tools::SIGCONT))
  }
  environment(wake_when_called) <- baseenv()
  parallel::clusterCall(cluster[2L], wake_when_called, first)
  tools::pskill(first, tools::SIGSTOP)
  expect_identical(unique(gpu_audit(cluster)$status), "unusable")
})

test_that("a worker that wakes can be audited again, and is then in step", {
  skip_on_cran()
  skip_on_os("windows")
  cluster <- local_workers(c(only_drivers(character()), no_host))
  tools::pskill(attr(cluster, "pids"), tools::SIGSTOP)
  expect_warning(gpu_audit(cluster, timeout = 1), "No answer")
  tools::pskill(attr(cluster, "pids"), tools::SIGCONT)
  expect_warning(audit <- gpu_audit(cluster), "unread answer", class = "strictgpu_warning_worker")
  expect_identical(unique(audit$status), "unusable")
  expect_identical(parallel::clusterEvalQ(cluster, 42), list(42))
})

test_that("a cluster of another kind is asked one worker at a time", {
  skip_on_cran()
  cluster <- local_workers(c(only_drivers(character()), no_host))
  plain <- cluster
  class(plain[[1L]]$con) <- "connection"
  expect_identical(unique(gpu_audit(plain)$status), "unusable")
  tools::pskill(attr(cluster, "pids"), tools::SIGKILL)
  expect_warning(audit <- gpu_audit(plain), "No answer")
  expect_identical(audit$status, "dead")
})

test_that("mirai's daemons are audited once each: sound, faulty, dead or stopped", {
  skip_on_cran()
  skip_on_os("windows")
  pocl <- c(only_drivers(icd_library("pocl")), no_host, no_results())
  cluster <- local_daemons(pocl, c(rusticl_variables(), no_host), pocl)
  pids <- attr(cluster, "pids")
  statuses <- function(...) {
    audit <- gpu_audit(cluster, probes = "tgamma-single", ...)
    audit$status[audit$status != "unusable"]
  }
  expect_identical(statuses(), c("ok", "faulty", "ok"))
  tools::pskill(pids[[3L]], tools::SIGKILL)
  expect_warning(expect_identical(sort(statuses()), c("dead", "faulty", "ok")), "worker 3")
  expect_error(gpu_spread(cluster), "does not answer", class = "strictgpu_error_worker")
  tools::pskill(pids[[1L]], tools::SIGSTOP)
  expect_warning(expect_identical(statuses(timeout = 10), c("faulty", "dead", "dead")), "2, 3")
  tools::pskill(pids, tools::SIGKILL)
  expect_error(gpu_spread(cluster), "not connected", class = "strictgpu_error_worker")
  mirai::stop_cluster(cluster)
  expect_warning(expect_identical(statuses(), rep("dead", 3L)), "1, 2, 3")
})
