# gpu_vectors as arguments of kernels that are written as text. Such a kernel may read any element,
# so it does not fuse: its arguments are computed first, and it runs at once.

launch_resident <- function(state, args, n) {
  program <- kernel_program(state)
  parameters <- state$parameters[-(1:2)]
  operands <- args
  for (i in which(vapply(args, is_resident, NA))) {
    operands[[i]] <- if (is_pointer(parameters[[i]])) {
      resident_operand(args[[i]], parameters[i], program, n)
    } else if (length(args[[i]]) == 1L) {
      as.vector(args[[i]])
    } else {
      abort_argument(names(parameters)[[i]], "one number", args[[i]])
    }
  }
  buffer <- cpp_map_resident(program$pointer, operands, n)
  result <- adopt_buffer(buffer, element_type(state$parameters[[1L]]), program)
  for (i in seq_along(args)) result <- restore_missing(result, args[[i]], parameters[[i]])
  model <- Find(function(x) length(x) == n, args[state$vectors])
  with_shape(result, cpp_vector_shape(model))
}

# A borrowed buffer with at least `n` elements of `x`. Integers are converted to the declared type,
# as those of an R vector are, but a precision is never changed.
resident_operand <- function(x, parameter, program, n = 0) {
  declared <- element_type(parameter)
  info <- cpp_vector_info(x)
  if (info$device != program$device$id) {
    abort_gpu("argument", sprintf(
      "`%s` is on the device %s, but the kernel is on %s. Move it with gpu_vector(x, device = ).",
      names(parameter), info$device, program$device$id
    ), argument = names(parameter))
  }
  real <- c(double = "double", single = "float")[[info$precision]]
  if (info$type == "double" && declared %in% setdiff(c("float", "double"), real)) {
    abort_gpu("argument", sprintf(
      "`%s` has %s precision, but is declared `%s`. Convert it with gpu_vector(x, precision = ).",
      names(parameter), info$precision, parameter
    ), argument = names(parameter))
  }
  if (declared == real || declared == "int" && info$type != "double") {
    if (declared == real && info$type != "double") x <- lazily("as.double", list(x = x))
    return(cpp_vector_buffer(x, n))
  }
  cpp_upload(info$device, values_of(x), declared, max(n, length(x)), names(parameter))
}

# Makes a gpu_vector of a kernel's output, whose elements have the C type `type`.
adopt_buffer <- function(buffer, type, program) {
  if (type %in% c("float", "double", "int")) {
    return(cpp_vector_adopt(buffer, program$precision))
  }
  on.exit(cpp_free(buffer))
  values <- cpp_download(buffer)
  cpp_vector_upload(
    values, if (is.double(values)) "double" else program$precision, program$device$id
  )
}

# Arithmetic does not keep NA's payload. This is the rule of ?gpu_kernel, applied lazily.
restore_missing <- function(result, x, parameter) {
  resident <- is_resident(x)
  if (length(result) == 0L || (resident && !cpp_vector_may_hold_na(x)) || !anyNA(x)) {
    return(result)
  }
  was_na <- is.na(x) & !is.nan(x)
  info <- cpp_vector_info(result)
  if (resident) was_na <- gpu_vector(was_na, info$precision)
  hidden <- info$type != "double" || !element_type(parameter) %in% c("float", "double")
  operation <- internal_operation("restore_missing", missing_where)
  defer(operation, list(result, was_na, hidden), length(result))
}

missing_where <- function(x, was_na, hidden) ifelse(was_na & (hidden | is.na(x)), NA, x)
