bad_argument <- function(code, pattern) {
  expect_error(code, pattern, fixed = TRUE, class = "strictgpu_error_argument")
}
