# Runs the calls of fixtures/everyday-calls.txt on plain vectors and on gpu_vectors.

everyday_calls <- function(file = test_path("fixtures", "everyday-calls.txt")) {
  lines <- grep("^# ", readLines(file), value = TRUE, invert = TRUE)
  is_heading <- startsWith(lines, "## ")
  split(lines[!is_heading], substring(lines[is_heading], 4L)[cumsum(is_heading)][!is_heading])
}

# The variables of the calls. `put` makes each of a plain vector; `x` and `d` stay plain. R treats
# vectors of 64 elements and more differently, and so there is `long`.
everyday_variables <- function(put) {
  x <- c(1.5, 2.5, 0.25, 4, 3.75, 5.5)
  long <- withr::with_seed(1, round(stats::rnorm(100) * 256) / 256)
  vectors <- list(
    v = x, w = c(2, 3.125, 0.5, 3.25, 5, 6.5), i = c(2L, 2L, 1L, 3L, 1L, 3L),
    l = c(TRUE, FALSE, TRUE, TRUE, FALSE, FALSE), n = c(a = 3, b = NA, c = 1, d = 2),
    p = c(1, 2, 4, 5, 6, 7) / 8, near = c(0.1 + 0.2, 0.3), long = long,
    m = matrix(c(1, 2, 1, 4, 0.5, 3, 0.5, 2, 7, 1, 7, 0), 4L, dimnames = list(NULL, letters[1:3])),
    square = matrix(c(4, 1, 1, 3), 2L), matrix_of_long = matrix(long)
  )
  list2env(c(lapply(vectors, put), list(x = x, d = data.frame(a = 1:6))), parent = globalenv())
}

# `x` with each gpu_vector in it made plain.
all_plain <- function(x) {
  if (is_gpu_vector(x)) {
    others <- utils::head(class(x), match("gpu_vector", class(x)) - 1L)
    x <- values_of(x)
    oldClass(x) <- c(others, oldClass(x))
  }
  if (is.list(x) || is.atomic(x) && !is.null(x)) {
    kept <- lapply(attributes(x), all_plain)
    if (is.list(x)) x <- lapply(unclass(x), all_plain)
    attributes(x) <- kept
  }
  x
}

# The value of a call, or that it failed, and whether it warned.
everyday_outcome <- function(call, variables) {
  warned <- FALSE
  value <- withCallingHandlers(
    tryCatch(
      all_plain(withr::with_seed(1, eval(str2lang(call), variables))),
      error = function(error) structure("failed", message = conditionMessage(error))
    ),
    warning = function(w) {
      warned <<- TRUE
      invokeRestart("muffleWarning")
    }
  )
  list(value = value, warned = warned)
}

# How the calls that differ do so. Optimisers magnify a last digit, hence the tolerance.
everyday_differences <- function(calls, put, tolerance = 1e-9) {
  withr::local_pdf(NULL)
  differences <- lapply(calls, function(call) {
    expected <- everyday_outcome(call, everyday_variables(identity))
    actual <- everyday_outcome(call, everyday_variables(put))
    failed <- vapply(list(expected, actual), function(x) identical(c(x$value), "failed"), NA)
    if (failed[[1L]] && !endsWith(call, "# fails")) {
      return(paste("It fails for plain vectors:", attr(expected$value, "message")))
    }
    if (any(failed)) {
      return(if (!all(failed)) c(attr(actual$value, "message"), attr(expected$value, "message")))
    }
    c(
      setdiff(all.equal(expected, actual, tolerance = tolerance), TRUE),
      if (typeof(actual$value) != typeof(expected$value)) "The types differ."
    )
  })
  differs <- lengths(differences) > 0L
  sprintf("%s: %s", calls[differs], vapply(differences[differs], toString, ""))
}
