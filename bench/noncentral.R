# The noncentral and Tukey families beside stats and SciPy, in ns a value.
#
#   Rscript bench/noncentral.R [DEVICE [N]]     the host is timed on one thread
#
# Each job has scalar parameters, and then vectors. SciPy is left out if python3 does not have it.
library(strictgpu)
arguments <- commandArgs(trailingOnly = TRUE)
device <- c(arguments, "host")[[1L]]
n <- as.numeric(c(arguments[-1L], 2e5)[[1L]])
options(strictgpu.threads = 1L)

set.seed(1)
p <- runif(n)
chisq <- list(runif(n, 2, 50), runif(n, 0, 100))
student <- list(runif(n, 2, 50), runif(n, -5, 5))
jobs <- list(
  pchisq = list(rchisq(n, 5, 20), 5, 20), qchisq = list(p, 5, 20),
  pt = list(rt(n, 12, 2.5), 12, 2.5), qt = list(p, 12, 2.5), ptukey = list(6 * p, 5, 20),
  pchisq = c(list(do.call(rchisq, c(n, chisq))), chisq), qchisq = c(list(p), chisq),
  pt = c(list(do.call(rt, c(n, student))), student), qt = c(list(p), student),
  ptukey = list(6 * p, as.double(sample(2:20, n, replace = TRUE)), chisq[[1L]])
)

best <- function(f, count) {
  f()
  1e9 * min(replicate(3L, as.numeric(bench::system_time(f())[["real"]]))) / count
}

first <- function(args, count) lapply(args, utils::head, count)

scipy <- function(name, args) {
  call <- c(
    pchisq = "ncx2.cdf", qchisq = "ncx2.ppf", pt = "nct.cdf", qt = "nct.ppf",
    ptukey = "studentized_range.cdf"
  )[[name]]
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(c(do.call(cbind, args)), file)
  code <- sprintf(paste(
    "import sys, timeit, numpy, scipy.stats as s; a = numpy.fromfile(sys.argv[1]).reshape(3, -1);",
    "print(1e9 * min(timeit.repeat(lambda: s.%s(*a), number=1, repeat=3)) / a.shape[1])"
  ), call)
  as.numeric(
    c(suppressWarnings(system2("python3", shQuote(c("-c", code, file)), TRUE, FALSE)), NA)[[1L]]
  )
}

for (job in seq_along(jobs)) {
  name <- names(jobs)[[job]]
  is_slow <- name == "ptukey"
  count <- if (is_slow) n / 20 else n
  args <- lapply(first(jobs[[job]], count), function(x) {
    if (length(x) > 1L) gpu_vector(x, device = device) else x
  })
  ours <- best(function() sum(do.call(paste0("gpu_", name), args)), count)
  few <- if (name %in% c("qchisq", "ptukey")) 500 else 2e4
  theirs <- suppressWarnings(best(function() do.call(name, first(jobs[[job]], few)), few))
  other <- scipy(name, first(jobs[[job]], if (is_slow) 20 else 5e4))
  cat(sprintf(
    "%-7s %-7s %10.2f  stats %8.0f  SciPy %8.0f  %7.1f times the better\n",
    name, if (length(args[[2L]]) > 1L) "vectors" else "scalars", ours, theirs, other,
    min(theirs, other, na.rm = TRUE) / ours
  ))
}
