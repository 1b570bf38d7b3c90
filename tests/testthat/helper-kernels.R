example_file <- function(name) system.file("examples", name, package = "strictgpu", mustWork = TRUE)

# A kernel in the usual convention, whose `body` sees its index as `i`.
item_kernel <- function(parameters, body, output = "real") {
  paste0(
    "__kernel void f(__global ", output, "* output, const unsigned int count",
    if (nzchar(parameters)) ", ", parameters, ") {\n",
    "  const unsigned int i = get_global_id(0);\n  ", body, "\n}\n"
  )
}

# The nearest floats. NA and NaN stay what they are.
to_single <- function(x) {
  known <- !is.na(x)
  x[known] <- readBin(writeBin(as.double(x[known]), raw(), 4L), "double", sum(known), 4L)
  x
}

# expect_identical() takes NA for NaN.
expect_same_values <- function(object, expected, info = NULL) {
  expect_identical(object, expected, info = info)
  expect_identical(is.nan(object), is.nan(expected), info = info)
}
