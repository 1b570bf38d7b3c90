float_kernel <- function(body, name = "f") {
  c(sprintf("__kernel void %s(__global float* o, float x, int n) {", name), body, "}")
}

finding_places <- function(findings) paste(findings$file, findings$line, findings$column, sep = ":")

file_bytes <- function(...) readBin(file.path(...), "raw", file.size(file.path(...)))

# Where each 0.25 stands in the files under `folder`.
quarters_in <- function(folder) {
  unlist(lapply(sort(list.files(folder, recursive = TRUE), method = "radix"), function(name) {
    lines <- readLines(file.path(folder, name), encoding = "UTF-8")
    columns <- gregexpr("0.25", lines, fixed = TRUE)
    paste(name, rep(seq_along(lines), lengths(columns)), unlist(columns), sep = ":")[
      unlist(columns) > 0L
    ]
  }))
}

# Each 0.25 in the files is found just where it stands, and mended; nothing else is.
expect_package_quarters <- function(..., mends = TRUE) {
  folder <- local_sources(...)
  expect_identical(finding_places(gpu_lint_package(folder)), quarters_in(folder))
  utils::capture.output(gpu_fix_package(folder, write = TRUE))
  for (name in names(list(...))) {
    old <- list(...)[[name]]
    new <- if (mends) gsub("0.25", "0.25f", old, fixed = TRUE) else old
    expect_identical(readLines(file.path(folder, name), encoding = "UTF-8"), new)
  }
}

# The status of a command line, and what it writes.
run_lint <- function(...) {
  notes <- utils::capture.output(type = "message", {
    output <- utils::capture.output(status <- gpu_lint_cli(c(...), exit = FALSE))
  })
  list(status = status, output = output, notes = paste(notes, collapse = "\n"))
}
