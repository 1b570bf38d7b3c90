# What gpu_lint_package() finds in each folder, and the processor time that it takes. With no
# folder, it makes 1,000 files of 100 lines that share a header.
# Run with: Rscript bench/lint-package.R [FOLDER...]
library(strictgpu)

made_package <- function() {
  folder <- file.path(tempdir(), "made")
  dir.create(folder)
  writeLines(
    c("#ifdef cl_khr_fp16", "#define HALF 1", "#endif", "#define TAU 6.283185307179586"),
    file.path(folder, "common.h")
  )
  kernel <- c(
    "__kernel void density_@(__global float* y, const unsigned int n, __global const float* x) {",
    "  const size_t i = get_global_id(0);",
    "  float s = 0.0;",
    "  for (int j = 0; j < 4; ++j) {",
    "    s += j % 2 == 0 ? 2.5f * x[(i + j) % n] : -fabs(s) * 0.25f;",
    "  }",
    "  /* The normal density. */",
    "  y[i] = exp(-0.5f * s * s) / sqrt(TAU);",
    "}", ""
  )
  for (i in 1:1000) {
    lines <- c("#include \"common.h\"", unlist(lapply(1:10, gsub, pattern = "@", x = kernel)))
    writeLines(lines, file.path(folder, sprintf("k%d.cl", i)))
  }
  folder
}

folders <- commandArgs(trailingOnly = TRUE)
if (length(folders) == 0L) folders <- made_package()
for (folder in folders) {
  time <- system.time(found <- suppressWarnings(gpu_lint_package(folder)))
  counts <- table(factor(found$severity, c("error", "warning", "note")))
  cat(sprintf(
    "%-14s %5d files %4d with device code %3d passed over %6.2f s  %s\n", basename(folder),
    length(list.files(folder, recursive = TRUE)), length(attr(found, "checked")),
    nrow(attr(found, "skipped")), time[["user.self"]] + time[["sys.self"]],
    paste(counts, names(counts), collapse = " ")
  ))
}
