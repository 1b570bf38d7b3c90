# A verification's worst point, as R code that runs it again.

# The shortest text that R reads back as the same number of that format.
number_text <- function(x, format = "double") {
  if (!is.double(x)) {
    return(vapply(x, deparse, ""))
  }
  vapply(cpp_round_to(x, format), function(value) {
    if (!is.finite(value)) {
      return(if (is_na_proper(value)) "NA_real_" else format(value))
    }
    texts <- sprintf("%.*g", 6:17, value)
    exact <- texts[cpp_round_to(as.double(texts), format) == value]
    c(
      exact, sprintf("%.0f * 2^-1074"[abs(value) < 2^-1022], value / 2^-1074), sprintf("%a", value)
    )[[1L]]
  }, "")
}

# The inputs at some points, as text that R can read.
input_texts <- function(inputs, types, points) {
  values <- inputs_at(inputs, points)
  Map(number_text, values, vapply(types[names(values)], format_of, ""))
}

assignments <- function(texts) {
  tag <- function(name) {
    if (nzchar(name)) paste(deparse(as.name(name), backtick = TRUE), "= ") else ""
  }
  paste0(vapply(rlang::names2(texts), tag, ""), unlist(texts))
}

# Whether the worst point would fare the same in a call of its own.
is_pointwise <- function(trial, case, subject) {
  batch <- case$batches[[1L]]
  sizes <- lengths(batch$args[!names(batch$args) %in% subject$scalars])
  worst <- trial$worst[[1L]]
  all(
    is.null(trial$overrun), is.null(trial$bad_length),
    !is.na(trial$expected[[worst]]) || is_failure(trial)[[worst]],
    !has_status(trial, c("unwritten", "unstable")), any(sizes == batch$n), sizes %in% c(1, batch$n)
  )
}

short_code <- function(expression, otherwise) {
  lines <- deparse(expression, width.cutoff = 500L, backtick = TRUE, nlines = 12L)
  fits <- length(lines) < 12L && sum(nchar(lines)) <= 300L
  if (fits && !is.function(expression)) paste(trimws(lines), collapse = "\n") else otherwise
}

# A call that gives the worst point alone. A fault that depends on position needs the whole call.
reproducing_call <- function(request, subject, case, rules, trial) {
  arguments <- if (is_pointwise(trial, case, subject)) {
    texts <- input_texts(case, subject$types, trial$worst[[1L]])
    # A parameter with the name of one of gpu_verify()'s own can be given only by position.
    names(texts)[names(texts) %in% c("kernel", "reference", request_settings[1:4])] <- ""
    texts
  } else {
    lapply(request$written, short_code, otherwise = "...")
  }
  kernel <- if (is.null(subject$distribution)) {
    short_code(request$labels$kernel, "kernel")
  } else {
    subject$name
  }
  sprintf("gpu_verify(%s)", toString(c(
    kernel,
    if (!case$reference$is_own) short_code(request$labels$reference, "reference"),
    assignments(arguments), paste("device =", quoted(trial$device$id)),
    if (!is.null(request$precision)) paste("precision =", quoted(request$precision)),
    if (!is.null(request$tolerance)) paste("tolerance =", deparse1(rules$tolerance)),
    if (!is.null(request$defines)) paste("defines =", deparse1(request$call$defines)),
    if (!rules$subnormals) "subnormals = FALSE"
  )))
}
