# Whole vectors and simulations: on a card beside CuPy, PyTorch and JAX, and on a CPU beside base R.
#
#   Rscript bench/whole.R [length] [device ...]
#
# The default is 1e8 doubles on the best GPU of each backend, or else 1e6 on the host. Times are
# wall clock from R, with the data on the device. The peers are measured at 1e8, if $PYTHON, or
# python3, has them. Scratch is what the device holds afterwards, beyond the inputs and the result.
source("bench/common.R")

arguments <- commandArgs(trailingOnly = TRUE)
found <- subset(gpu_devices(), usable & fp64 & type == "gpu")
devices <- if (length(arguments) > 1L) arguments[-1L] else found$id[!duplicated(found$backend)]
if (length(devices) == 0L) devices <- "host"
on_card <- gpu_device(devices[[1L]])$type == "gpu"
n <- if (length(arguments) > 0L) as.numeric(arguments[[1L]]) else if (on_card) 1e8 else 1e6
peers <- if (on_card && n == 1e8) {
  lines <- suppressWarnings(system2(Sys.getenv("PYTHON", "python3"), "bench/whole_peers.py", TRUE))
  if (length(lines) > 0L) jsonlite::fromJSON(lines[[length(lines)]])
}

# Each job is ours, and then base R's if that differs.
jobs <- list(
  sort = expression(sort(x)),
  order = expression(gpu_order(x), order(x)),
  cumsum = expression(cumsum(x)),
  "x[x > 0]" = expression(x[x > 0]),
  median = expression(median(x)),
  "10 groups" = expression(rowsum(x, few)),
  "1,000 groups" = expression(rowsum(x, some)),
  "1e6 groups" = expression(rowsum(x, many)),
  power = expression(
    mean(gpu_replicate(n / 10, rejects(rnorm(50, 0.4)), resident = TRUE)),
    mean(replicate(n / 10, rejects(rnorm(50, 0.4))))
  ),
  "power, to R" = expression(
    mean(gpu_replicate(n / 10, rejects(rnorm(50, 0.4)))), NULL
  ),
  bootstrap = expression(
    gpu_boot(sample, function(x, i) mean(x[i]), n / 1000)$t,
    boot::boot(sample, function(x, i) mean(x[i]), n / 1000)$t
  ),
  "kernel density" = expression(
    gpu_row_means(outer(points, points, gpu_dnorm, sd = 0.1)),
    rowMeans(outer(points, points, dnorm, sd = 0.1))
  ),
  "the same by exp" = expression(
    gpu_row_means(exp(-50 * outer(points, points, "-")^2)) / sqrt(0.02 * pi),
    rowMeans(exp(-50 * outer(points, points, "-")^2)) / sqrt(0.02 * pi)
  ),
  quantile = expression(quantile(x)),
  rank = expression(gpu_rank(x), rank(x)),
  cumprod = expression(cumprod(near_one)),
  cummax = expression(cummax(x)),
  diff = expression(diff(x)),
  rev = expression(rev(x)),
  rep = expression(rep(x, each = 2)),
  which = expression(gpu_which(x > 0), which(x > 0)),
  which.max = expression(gpu_which_max(x), which.max(x)),
  findInterval = expression(gpu_find_interval(x, edges), findInterval(x, edges)),
  tabulate = expression(gpu_tabulate(some, 1000), tabulate(some, 1000)),
  pmax = expression(gpu_pmax(x, 0), pmax(x, 0)),
  "b[g]" = expression(edges[some]),
  "X[, j]" = expression(two[, 2]),
  "X[i, ]" = expression(tall[rows, ]),
  "X %*% b" = expression(gpu_matmul(tall, b[, 1]), tall %*% b[, 1]),
  "X %*% B" = expression(gpu_matmul(tall, b), tall %*% b),
  "crossprod(X, w * X)" = expression(gpu_crossprod(tall, w * tall), crossprod(tall, w * tall)),
  rowSums = expression(gpu_row_sums(tall), rowSums(tall)),
  colMeans = expression(gpu_col_means(tall), colMeans(tall)),
  "row log-sum-exp" = expression(gpu_row_logsumexp(tall), log(rowSums(exp(tall))))
)
only <- Sys.getenv("JOBS")
if (nzchar(only)) jobs <- jobs[grep(only, names(jobs))]

rejects <- function(x) abs(mean(x)) / sd(x) * sqrt(50) > 2.0096

inputs_on <- function(device) {
  set.seed(1)
  normal <- function(n, ...) {
    gpu_force(structure(gpu_rnorm(n, device = device, resident = TRUE), ...))
  }
  codes <- function(levels) gpu_vector(sample.int(levels, n, TRUE), device = device)
  x <- normal(n)
  rlang::env(
    x = x, few = codes(10L), some = codes(1000L), many = codes(1000000L),
    near_one = gpu_force(1 + x / 1e6), edges = sort(normal(1000)),
    points = normal(if (on_card) n / 1000 else sqrt(n)),
    tall = `dim<-`(x, c(n / 32, 32)), two = `dim<-`(normal(2 * n), c(n, 2)), w = normal(n / 32),
    rows = gpu_vector(sample.int(n / 32), device = device),
    b = matrix(stats::rnorm(32L * 8L), 32L), sample = stats::rnorm(1e4)
  )
}

# A result is released at once, as the peers' are.
ours <- function(job, inputs) {
  result <- eval(job, inputs)
  if (is_gpu_vector(result)) strictgpu:::cpp_vector_free(list(gpu_force(result)))
}

for (device in devices) {
  cat(device, "is", gpu_device(device)$name, "\n")
  options(strictgpu.device = device)
  inputs <- inputs_on(device)
  in_r <- if (!on_card) lapply(as.list(inputs), function(x) structure(as.vector(x), dim = dim(x)))
  for (name in names(jobs)) {
    job <- jobs[[name]]
    before <- gpu_memory(trim = TRUE)$in_use
    result <- eval(job[[1L]], inputs)
    size <- if (is_gpu_vector(result)) length(gpu_force(result)) * if (is.double(result)) 8 else 4
    scratch <- (sum(gpu_memory()[c("in_use", "pooled")]) - before - sum(size)) / (8 * n)
    time <- seconds(function() ours(job[[1L]], inputs), 7L, if (on_card) 3L else 1L)
    theirs <- job[[length(job)]]
    peer <- if (on_card) {
      peers[[name]]
    } else if (!is.null(theirs)) {
      is_random <- name %in% c("power", "bootstrap")
      stopifnot(is_random || isTRUE(all.equal(as.vector(result), as.vector(eval(theirs, in_r)))))
      list(name = "base R", seconds = seconds(function() eval(theirs, in_r), 3L))
    }
    cat(sprintf("%-20s %9.3f ms  scratch %5.2f", name, 1000 * time, scratch), sprintf(
      " %-8s %9.3f ms, %6.2f times as long", peer$name, 1000 * peer$seconds, peer$seconds / time
    ), "\n")
    rm(result)
  }
}
