# Runs one piece of work twice: plainly, and with a collection at each allocation that the glue
# makes. An object that C++ left unprotected is then freed at once, and the two results differ or R
# crashes. R code that the glue calls back is spared, but for one collection.
library(strictgpu)
inner <- asNamespace("strictgpu")
binaries <- new.env()
sys.source("tests/testthat/helper-binaries.R", binaries)
options(strictgpu.device = "host", strictgpu.faults = "ignore")

caught <- function(code) tryCatch(code, condition = conditionMessage)

# For what R's own C code asks of a vector.
tortured <- function(code) {
  before <- gctorture(length(calls) > 0L)
  on.exit(gctorture(before))
  code
}

vector_work <- function() {
  v <- gpu_vector(matrix(c(1, NA, 3, 4), 2L, dimnames = list(c("a", "b"), NULL)))
  k <- gpu_kernel(function(x, by = 2) if (x > 1) x * by else -x)
  saved <- unserialize(serialize(list(v, k), NULL))
  w <- gpu_force(v * v + 1)
  w[2L] <- 7
  seen <- list(
    as.matrix(w), as.numeric(c(w[c(4L, 1L)], v)), sum(w), range(v, na.rm = TRUE), anyNA(v),
    as.numeric(saved[[2L]](saved[[1L]])), k(c(a = 1, b = 2)), gpu_source(k),
    lapply(
      list(sort(v), gpu_order(v), cumsum(v), v[v > 1], rowsum(v, 2:1), gpu_matmul(v, v)), as.vector
    ),
    median(v, TRUE), as.vector(gpu_row_sums(v)), gpu_replicate(2, c(a = 1, b = sum(1:3))),
    gpu_loglik(k, w, parameters = data.frame(by = c(1, 2))), caught(gpu_dnorm(1, sd = -1)),
    tortured(c(0, w)), tortured(unclass(w))[1:4], as.numeric(tortured(`attr<-`(w, "a", 1)) * 2)
  )
  gpu_free(w)
  gpu_memory(trim = TRUE)
  c(seen, caught(sum(w)))
}

text_work <- function() {
  file <- system.file("examples", "dnorm.cl", package = "strictgpu")
  k <- gpu_kernel(file = file)
  bare <- "__kernel void f(__global float* output, unsigned count) { output[0] *= 0.1; }"
  writeBin(binaries$fake_container("sm_90"), binary <- file.path(tempdir(), "torture.fatbin"))
  v <- gpu_vector(c(1, 2), "single")
  list(
    k(1:3, 0, 1), as.numeric(k(v, 0, 1)), gpu_launch(k, numeric(2), 2, 1:2, 0, 1, global = 2),
    as.numeric(gpu_launch(k, v, 2, v, 0, 1, global = 2)$output), gpu_lint(bare), gpu_fix(bare),
    caught(gpu_kernel(sub("0.1", "typo", bare, fixed = TRUE))), caught(k("a", 0, 1)),
    gpu_check_binary(binary, "9.0"), gpu_devices()$id, inner$nvrtc_status(),
    summary(gpu_verify(k, dnorm, input = c(0.5, 1), mu = 0, sigma = 1))$worst_error
  )
}

work <- function() {
  gpu_cache_clear()
  list2env(list(backends = NULL, resources_loaded = FALSE), inner$the)
  list(vector_work(), text_work())
}

calls <- new.env()
wrap <- function(name, torture) {
  original <- inner[[name]]
  utils::assignInNamespace(name, ns = "strictgpu", function(...) {
    list(...)
    calls[[name]] <- sum(calls[[name]], 1L)
    before <- gctorture(torture)
    on.exit(gctorture(before))
    if (before && !torture) gc()
    original(...)
  })
}

plain <- work()
entries <- ls(inner, pattern = "^cpp_")
for (name in entries) wrap(name, TRUE)
callbacks <- c(
  "abort_native", "build_generated", "warn_of_status", "read_included",
  "announce_copy"
)
for (name in callbacks) wrap(name, FALSE)
stopifnot(identical(work(), plain))
reached <- intersect(entries, names(calls))
cat(
  sum(unlist(mget(reached, calls))), "calls of", length(reached), "of", length(entries), "entries\n"
)
cat("Not reached:", setdiff(entries, reached), fill = TRUE)
