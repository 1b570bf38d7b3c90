# A cluster with a worker for each set of environment variables.
local_workers <- function(..., frame = parent.frame()) {
  # R CMD check allows two workers. The tests that need a third are not run on CRAN.
  if (...length() > 2L) testthat::skip_on_cran()
  cluster <- withr::with_envvar(
    c("_R_CHECK_LIMIT_CORES_" = "false"), parallel::makeCluster(...length(), master = "127.0.0.1")
  )
  pids <- unlist(parallel::clusterCall(cluster, Sys.getpid))
  withr::defer(envir = frame, {
    tools::pskill(pids, tools::SIGKILL)
    for (node in cluster) close(node$con)
  })
  prepare <- function(variables, libraries) {
    .libPaths(libraries)
    do.call(Sys.setenv, as.list(variables))
  }
  environment(prepare) <- baseenv()
  parallel::clusterApply(cluster, list(...), prepare, .libPaths())
  structure(cluster, pids = pids)
}

# The same from mirai.
local_daemons <- function(..., frame = parent.frame()) {
  testthat::skip_if_not_installed("mirai", "1.0.0")
  cluster <- withr::with_envvar(
    c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)), mirai::make_cluster(...length())
  )
  prepare <- function(variables) {
    do.call(Sys.setenv, as.list(variables))
    Sys.getpid()
  }
  environment(prepare) <- baseenv()
  pids <- unlist(parallel::clusterApply(cluster, list(...), prepare))
  withr::defer(envir = frame, {
    tools::pskill(pids, tools::SIGKILL)
    mirai::stop_cluster(cluster)
  })
  structure(cluster, pids = pids)
}
