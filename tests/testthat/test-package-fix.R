quiet_fix <- function(...) {
  utils::capture.output(fix <- gpu_fix_package(...))
  fix
}

test_that("a diff is shown, and nothing is written unless asked", {
  code <- float_kernel(c("o[0] *= 0.1;", rep("n++;", 8L), "o[1] = 0.0;", "o[2] = x + n / 2;"))
  folder <- local_sources(a.cl = code, b.cl = float_kernel(""))
  expect_output(fix <- gpu_fix_package(folder), "+o[0] *= 0.1f;", fixed = TRUE)
  expect_identical(readLines(file.path(folder, "a.cl")), code)
  same <- function(rows) paste0(" ", code[rows])
  expect_identical(fix$diff, c(
    "--- a/a.cl", "+++ b/a.cl", "@@ -1,5 +1,5 @@", same(1L), "-o[0] *= 0.1;", "+o[0] *= 0.1f;",
    same(3:5), "@@ -8,6 +8,6 @@", same(8:10), "-o[1] = 0.0;", "+o[1] = 0.0f;", same(12:13)
  ))
  expect_identical(fix$findings$rule, "integer_division")
  expect_identical(quiet_fix(folder, disable = "double_literal")$diff, character())
  expect_identical(quiet_fix(folder, write = TRUE, severity = "warning")$files, "a.cl")
  expect_identical(readLines(file.path(folder, "a.cl")), sub("0.1", "0.1f", code, fixed = TRUE))
  expect_error(gpu_fix_package(folder, write = "yes"), class = "strictgpu_error_argument")
})

test_that("a file keeps its encoding, mark, line ends and permissions", {
  folder <- withr::local_tempdir()
  forms <- expand.grid(
    encoding = c("UTF-8", "marked", "CP1252", "UTF-16LE", "UTF-16BE"), end = c("\n", "\r\n", "\r"),
    stringsAsFactors = FALSE
  )
  saved <- function(i, literal) {
    lines <- float_kernel(sprintf("/* \u00e9\u201c? */ o[0] *= %s;", literal))
    mark <- if (!forms$encoding[[i]] %in% c("UTF-8", "CP1252")) "\ufeff"
    text <- paste0(mark, "// mixed\n", paste(lines, collapse = forms$end[[i]]))
    iconv(text, "UTF-8", sub("marked", "UTF-8", forms$encoding[[i]]), toRaw = TRUE)[[1L]]
  }
  paths <- file.path(folder, sprintf("%02d.cl", seq_len(nrow(forms))))
  for (i in seq_along(paths)) writeBin(saved(i, "0.1"), paths[[i]])
  Sys.chmod(paths, "750", use_umask = FALSE)
  modes <- file.mode(paths)
  expect_identical(finding_places(gpu_lint_package(folder)), paste0(basename(paths), ":3:19"))
  quiet_fix(folder, write = TRUE)
  for (i in seq_along(paths)) expect_identical(file_bytes(paths[[i]]), saved(i, "0.1f"))
  expect_identical(file.mode(paths), modes)
  expect_identical(list.files(folder, all.files = TRUE, no.. = TRUE), basename(paths))
})

test_that("if one file cannot be written, none is changed", {
  folder <- local_sources(a.cl = float_kernel("o[0] *= 0.1;"))
  # Half of a surrogate pair, which cannot be written back.
  text <- paste(c(float_kernel("o[0] *= 0.1;"), "// "), collapse = "\n")
  wide <- iconv(paste0("\ufeff", text), "UTF-8", "UTF-16LE", toRaw = TRUE)[[1L]]
  writeBin(c(wide, as.raw(c(0x20, 0xd8, 0x20, 0x00))), file.path(folder, "b.cl"))
  before <- lapply(c("a.cl", "b.cl"), function(name) file_bytes(folder, name))
  expect_error(quiet_fix(folder, write = TRUE), "No file was", class = "strictgpu_error_file")
  after <- lapply(list.files(folder, all.files = TRUE, no.. = TRUE), function(name) {
    file_bytes(folder, name)
  })
  expect_identical(after, before)
})

test_that("a header is not mended against another of its users", {
  header <- c("#define TENTH 0.1", "static const float k = 0.3;")
  narrow <- c("#include \"h.h\"", float_kernel("o[0] = x * TENTH;"))
  for (other in list(
    list(host.cpp = c("#include \"h.h\"", "double t = TENTH;")),
    list(host.cu = c("#include \"h.h\"", "__global__ void k() {}", "double t() { return TENTH; }")),
    list(wide.cl = c("#include \"h.h\"", "__kernel void g(__global double* y) { *y = TENTH; }"))
  )) {
    for (exclude in list(NULL, names(other))) {
      folder <- do.call(local_sources, c(list(h.h = header, a.cl = narrow), other))
      quiet_fix(folder, write = TRUE, exclude = exclude)
      expect_identical(readLines(file.path(folder, "h.h"))[[1L]], header[[1L]])
    }
  }
  folder <- local_sources(h.h = header, a.cl = narrow, host.c = "#include \"h.h\"")
  quiet_fix(folder, write = TRUE)
  expect_identical(readLines(file.path(folder, "h.h")), header)
  expect_identical(readLines(file.path(folder, "a.cl"))[[3L]], "o[0] = x * (float)TENTH;")
})
