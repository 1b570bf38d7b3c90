# The library is also built into users' kernels, and PoCL prints the count of their warnings.
test_that("clang has no warning about the families", {
  skip_on_cran()
  skip_if(Sys.which("clang") == "", "clang is not installed")
  load_resources()
  prelude <- system.file("kernels", "prelude", c("opencl.h", "common.h"), package = "strictgpu")
  calls <- outer(c("sg_d", "sg_p", "sg_q", "sg_r"), names(family_rows), paste0)
  calls <- c(calls, "sg_besselI", "sg_binomial", "sg_beta_function", "sg_logspace_add")
  text <- c(unlist(lapply(prelude, readLines)), cpp_link_library(paste(calls, collapse = " ")))
  path <- withr::local_tempfile(lines = text)
  for (type in c("float", "double")) {
    defines <- c(
      real = type, SG_DOUBLE = as.integer(type == "double"), SG_GPU = 0L, SG_OPENCL = 1L,
      SG_CUDA = 0L, SG_HOST = 0L
    )
    flags <- c(clang_opencl, "-fsyntax-only", sprintf("-D%s=%s", names(defines), defines), path)
    expect_identical(system2("clang", shQuote(flags), stdout = TRUE, stderr = TRUE), character())
  }
})
