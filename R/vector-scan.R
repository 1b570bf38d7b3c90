# cumsum() and its kin.

cumulated <- function(op, x) {
  if (!has_positions(x)) {
    return(back_like(in_r(get(op, baseenv()), x), x))
  }
  scan <- function(x) cpp_vector_scan(x, match(op, c("cumsum", "cumprod", "cummin", "cummax")) - 1L)
  found <- scan(x)
  result <- if (op == "cumsum") without_overflow(bare(x), scan, found) else found$value
  if (found$irregular) result <- missing_from_first(result, bare(x))
  with_shape(result, list(names = names(x)))
}

# All that follows an NA is NA, and so is all that follows an overflow of integers.
missing_from_first <- function(result, x) {
  is_whole <- type_of(result) == "integer"
  first <- suppressWarnings(first_where(is_r_na(if (is_whole) result else x)))
  if (is.null(first)) {
    return(result)
  }
  if (is_whole && !identical(suppressWarnings(first_where(is.na(x))), first)) {
    warn_gpu("overflow", "integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'")
  }
  gpu_ifelse(places(x) < first, result, NA)
}
