# Kernels in OpenCL C that call the library as a user would. Each holds a whole family and takes the
# flags at run time, so that one build serves many tests.

kernel_families <- function() {
  setdiff(names(family_rows), summed_families())
}

# Those that are sums or integrals of the others. They have tests and tables of their own.
summed_families <- function() {
  c(grep("_ncp$", names(family_rows), value = TRUE), "tukey", "signrank", "wilcox")
}

kernel_parameters <- function(family) family_rows[[family]]$kernels[[family]]

built_kernels <- new.env()

shared_kernel <- function(code, precision, device) {
  key <- rlang::hash(list(code, precision, device))
  built_kernels[[key]] <- built_kernels[[key]] %||%
    gpu_kernel(code, precision = precision, device = device)
  built_kernels[[key]]
}

# stats' arguments for a kernel family, as the kernel's three parameters.
native_parameters <- function(family, parameters) {
  supplied <- c(list(q = 0), as.list(parameters))
  matched <- match_distribution(find_distribution(paste0("p", stats_family(family))), supplied)
  unname(c(lapply(matched$args[-1L], eval), 0, 0))[1:3]
}

parameter_text <- function(family) {
  toString(c("a[i]", "b[i]", "c[i]")[seq_along(kernel_parameters(family))])
}

# The d, p or q function of a family. `parameters` are named as in stats.
call_family <- function(kind, family, x, parameters, lower, log, precision, device) {
  code <- gsub("PARAMETERS", parameter_text(family), gsub("FAMILY", family, "
    __kernel void family(__global real* output, const unsigned int count, __global const real* x,
                         __global const real* a, __global const real* b, __global const real* c,
                         const int kind, const int lower, const int log_p) {
      const size_t i = get_global_id(0);
      if (kind == 1) output[i] = sg_dFAMILY(x[i], PARAMETERS, log_p);
      if (kind == 2) output[i] = sg_pFAMILY(x[i], PARAMETERS, lower, log_p);
      if (kind == 3) output[i] = sg_qFAMILY(x[i], PARAMETERS, lower, log_p);
    }"))
  if (family == "tukey") code <- sub("if \\(kind == 1\\)[^;]*;", "", code)
  flags <- list(match(kind, c("d", "p", "q")), as.integer(lower), as.integer(log))
  arguments <- c(list(x), native_parameters(family, parameters), flags)
  do.call(shared_kernel(code, precision, device), arguments)
}

# Three samplers share a kernel: fewer builds, and none of them long.
draw_family <- function(family, n, parameters, key, precision, device) {
  group <- (seq_along(kernel_families()) - 1L) %/% 3L
  all <- kernel_families()[group == group[kernel_families() == family]]
  draws <- sprintf(
    "if (family == %d) output[i] = sg_r%s(&rng, %s);",
    seq_along(all), all, vapply(all, parameter_text, "")
  )
  code <- c(
    "__kernel void draw(__global real* output, const unsigned int count, __global const real* a,",
    "                   __global const real* b, __global const real* c, const int family,",
    "                   const unsigned int key) {",
    "  const size_t i = get_global_id(0);",
    "  sg_rng rng = sg_rng_start(key, 0u, (uint)i, 0u);", draws, "}"
  )
  arguments <- c(native_parameters(family, parameters), match(family, all), key, .n = n)
  do.call(shared_kernel(code, precision, device), arguments)
}

# The function in stats that a kernel family follows, with its warnings muffled.
call_reference <- function(kind, family, x, parameters, ...) {
  reference <- getExportedValue("stats", paste0(kind, stats_family(family)))
  suppressWarnings(do.call(reference, c(list(x), parameters, list(...))))
}

stats_parameter_names <- function(family) {
  sub("^scale$", if (family %in% c("gamma", "exp")) "rate" else "scale",
    names(kernel_parameters(family))
  )
}
