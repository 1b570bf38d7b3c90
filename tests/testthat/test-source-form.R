saved_forms <- function(literal) {
  text <- "// caf\u00e9?\nkernel void f(global float* o) {\n  *o = %s; // \u201c\n}"
  text <- sprintf(text, literal)
  encoded <- function(text, to = "UTF-8") iconv(text, "UTF-8", to, toRaw = TRUE)[[1L]]
  windows <- gsub("\n", "\r\n", text)
  list(
    plain = encoded(text), marked = encoded(paste0("\ufeff", windows, "\r\n")),
    cr = encoded(gsub("\n", "\r", text)), mixed = encoded(paste0(sub("\n", "\r\r\n", text), "\r")),
    latin1 = encoded(windows, "CP1252"),
    # Two of these bytes of Shift JIS are no character in CP1252.
    japanese = c(encoded(paste(text, "//"), "CP1252"), as.raw(c(0x81, 0x40, 0x3f, 0x90, 0xa2))),
    little = encoded(paste0("\ufeff", windows), "UTF-16LE"),
    big = encoded(paste0("\ufeff", text), "UTF-16BE")
  )
}

test_that("a fix changes no other byte of a file, or of text", {
  path <- withr::local_tempfile()
  before <- saved_forms("0.1")
  after <- saved_forms("0.1f")
  for (form in names(before)) {
    writeBin(before[[form]], path)
    if (!form %in% c("little", "big")) {
      expect_identical(charToRaw(gpu_fix(file = path)), after[[form]], label = form)
      expect_identical(charToRaw(gpu_fix(rawToChar(before[[form]]))), after[[form]], label = form)
      lines <- function(bytes) strsplit(rawToChar(bytes), "\n", useBytes = TRUE)[[1L]]
      expect_identical(
        lapply(gpu_fix(lines(before[[form]])), charToRaw), lapply(lines(after[[form]]), charToRaw)
      )
    }
    expect_identical(readBin(path, "raw", 1e3), before[[form]])
    expect_invisible(gpu_fix(file = path, output = path))
    expect_identical(readBin(path, "raw", 1e3), after[[form]], label = form)
  }
})

test_that("an output that cannot be written is an error, and nothing is lost", {
  folder <- withr::local_tempdir()
  code <- kernel_with("o[0] = 0.1;", "float")
  for (output in c(folder, file.path(folder, "no", "a.cl"))) {
    expect_error(gpu_fix(code, output = output), class = "strictgpu_error_file")
  }
  path <- file.path(folder, "a.cl")
  gpu_fix(code, output = path)
  expect_identical(readLines(path), kernel_with("o[0] = 0.1f;", "float"))
  damaged <- c(saved_forms("0.1")$little, as.raw(c(0x00, 0xd8)))
  writeBin(damaged, path)
  expect_error(gpu_fix(file = path, output = path), class = "strictgpu_error_file")
  expect_identical(readBin(path, "raw", 1e3), damaged)
  expect_identical(list.files(folder, all.files = TRUE, no.. = TRUE), "a.cl")
})
