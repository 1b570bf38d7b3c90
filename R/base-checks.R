# Argument checks. Each returns its argument, or signals an error that names it.

abort_argument <- function(name, wanted, value) {
  abort_gpu("argument", sprintf("`%s` must be %s, not %s.", name, wanted, describe(value)),
    argument = name
  )
}

describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.object(x) || !is.atomic(x)) {
    sprintf("an object of class <%s>", class(x)[[1L]])
  } else if (length(x) != 1L) {
    sprintf("a vector of type %s and length %.0f", typeof(x), length(x))
  } else if (is.character(x)) {
    encodeString(substr(iconv(enc2utf8(x), "UTF-8", "UTF-8", sub = "byte"), 1L, 60L), quote = "\"")
  } else {
    format(x)
  }
}

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!is.logical(x) || length(x) != 1L || is.na(x)) abort_argument(name, "TRUE or FALSE", x)
  x
}

check_string <- function(x, name = deparse(substitute(x)), null = FALSE) {
  if (null && is.null(x)) {
    return(NULL)
  }
  if (!rlang::is_string(x)) abort_argument(name, "one string", x)
  x
}

# `x` may also be all of `choices`, as when it is left at its default.
check_choice <- function(x, choices, name = deparse(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[[1L]])
  }
  if (!rlang::is_string(x, choices)) {
    abort_argument(name, paste("one of", toString(quoted(choices))), x)
  }
  x
}

check_precision <- function(precision, null = FALSE) {
  if (identical(precision, "double") || identical(precision, "single")) {
    return(precision)
  }
  if (null && is.null(precision)) {
    return(NULL)
  }
  if (!rlang::is_string(precision, c("double", "single"))) {
    abort_argument("precision", "\"double\" or \"single\"", precision)
  }
  as.vector(precision)
}

check_count <- function(x, name = deparse(substitute(x)), min = 0, max = 2^52) {
  if (!is.numeric(x) || length(x) != 1L || !isTRUE(x >= min && x <= max && x == trunc(x))) {
    abort_argument(name, sprintf("a whole number from %.0f to %.0f", min, max), x)
  }
  x
}

check_seconds <- function(x, name = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) != 1L || !isTRUE(x > 0)) {
    abort_argument(name, "a positive number of seconds", x)
  }
  x
}
