# How often gpu_verify() fails a right sum, and how often it finds one dropped term.
#
#   Rscript bench/verify.R [DEVICE [REPEATS]]
library(strictgpu)
options(strictgpu.oclgrind = FALSE, cli.progress_show_after = Inf)
arguments <- commandArgs(trailingOnly = TRUE)
device <- c(arguments, "host")[[1L]]
repeats <- as.integer(c(arguments[-1L], 3L)[[1L]])

# One item sums in sequence, the worst order. Several add their parts with an atomic.
k <- gpu_kernel(device = device, "
__kernel void total(__global const float* a, int n, volatile __global float* out, int f, int skip) {
  float sum = 0.0f;
  for (int j = get_global_id(0); j < n; j += get_global_size(0)) {
    if (j != skip) sum += f == 1 ? a[j] : f == 2 ? a[j] * a[j] : sin(a[j]);
  }
  volatile __global int* bits = (volatile __global int*)out;
  int old;
  do old = *bits; while (atomic_cmpxchg(bits, old, as_int(as_float(old) + sum)) != old);
}")
references <- list(
  sum = function(a) sum(a), squares = function(a) sum(a^2), sines = function(a) sum(sin(a))
)
makers <- list(
  normal = rnorm, uniform = runif, sorted = function(n) sort(rnorm(n)),
  skewed = function(n) rlnorm(n) * sign(runif(n) - 0.2), wave = function(n) sin(seq_len(n) / n * 20)
)
cases <- expand.grid(
  n = c(5000, 1e5), f = names(references), data = names(makers), seed = seq_len(repeats),
  stringsAsFactors = FALSE
)
outcomes <- lapply(seq_len(nrow(cases)), function(i) {
  case <- cases[i, ]
  set.seed(i)
  a <- makers[[case$data]](case$n)
  check <- function(skip) {
    gpu_verify(
      k, references[[case$f]], a, case$n, 0, match(case$f, names(references)), skip,
      global = if (case$seed %% 2L == 1L) 1 else 1024, local = 1
    )
  }
  right <- check(-1)
  wrong <- check(sample(case$n, 1L) - 1)
  if (!right$ok) print(list(case, right))
  data.frame(
    runs = 1L, false_alarms = !right$ok, found = !wrong$ok,
    named = "dropped" %in% wrong$diagnosis$cause,
    missed_with_note = wrong$ok && "resolution" %in% wrong$diagnosis$cause
  )
})
print(aggregate(do.call(rbind, outcomes), cases[c("n", "f")], sum))
