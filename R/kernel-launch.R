#' Launch a general kernel
#'
#' Runs a kernel of any signature over a range of one to three dimensions.
#'
#' Every parameter needs an argument, by name or by position:
#'
#' * A pointer to global or constant memory takes a vector, which gives the buffer its length and
#'   its first contents. Pass `numeric(n)` for an output. The R object is never changed.
#' * A pointer to local memory takes the number of elements for each work group.
#' * Any other parameter takes one number.
#'
#' Values are converted to the declared types, as for [gpu_kernel()]. Buffers are not recycled, and
#' the kernel must stay inside them.
#'
#' @param k A kernel from [gpu_kernel()], made from OpenCL C or CUDA C++.
#' @param ... The kernel's arguments.
#' @param global The number of work items (not of blocks) in each dimension.
#' @param local The size of a work group (a block, in CUDA), which must divide `global`. `NULL`
#'   leaves it to the backend.
#' @return A named list: the contents of each buffer that is not `const`, with the names and
#'   dimensions of its argument. They are [gpu_vector()]s if any argument is one.
#' @examplesIf any(gpu_devices()$usable)
#' k <- gpu_kernel("
#' __kernel void transpose(__global const int* from, __global int* to, int rows, int columns) {
#'   const size_t i = get_global_id(0), j = get_global_id(1);
#'   to[j + i * columns] = from[i + j * rows];
#' }")
#' gpu_launch(k, from = matrix(1:6, 2), to = matrix(0L, 3, 2), rows = 2, columns = 3, global = 2:3)
#' @export
gpu_launch <- function(k, ..., global, local = NULL) {
  args <- rlang::list2(...)
  # A kernel's own parameter may be called k.
  if (!missing(k) && !inherits(k, "gpu_kernel") && inherits(args[1L][[1L]], "gpu_kernel")) {
    args <- c(args, list(k = k))
    k <- args[[1L]]
    args <- args[-1L]
  }
  state <- kernel_state(k)
  if (is.null(state$dialect)) {
    abort_gpu("argument", "`k` was made from an R function. Call it as one.")
  }
  if (missing(global)) abort_missing("global")
  check_range(global, local)
  parameters <- state$parameters
  args <- match_parameters(args, parameters, state$program$name)

  program <- general_program(state)
  pointers <- which(is_pointer(parameters))
  buffers <- list()
  on.exit(lapply(buffers, cpp_free))
  operands <- args
  for (i in pointers) {
    operands[[i]] <- launch_buffer(args[[i]], parameters[i], program)
    buffers <- c(buffers, operands[[i]])
  }
  cpp_launch(program$pointer, operands, as.double(global), as.double(local))
  written <- pointers[!startsWith(parameters[pointers], "const ")]
  if (!any(vapply(args, is_resident, NA))) {
    return(Map(launch_result, operands[written], args[written]))
  }
  Map(function(buffer, argument, type) {
    with_shape(adopt_buffer(buffer, type, program), cpp_vector_shape(argument))
  }, operands[written], args[written], element_type(parameters[written]))
}

launch_buffer <- function(x, parameter, program) {
  if (is_resident(x)) {
    buffer <- resident_operand(x, parameter, program)
    return(if (startsWith(parameter, "const ")) buffer else cpp_duplicate(buffer))
  }
  cpp_upload(program$device$id, x, element_type(parameter), length(x), names(parameter))
}

launch_result <- function(buffer, argument) {
  result <- cpp_download(buffer)
  attributes(result) <- shape_of(argument)
  result
}

# Elementwise CUDA C++ is built with a guard on `count`, which a range of the user's must not have.
general_program <- function(state) {
  program <- kernel_program(state)
  if (state$dialect != "cuda" || is.null(state$recipe$code)) {
    return(program)
  }
  build_from_recipe(state$recipe, program$device, general = TRUE)
}

check_range <- function(global, local) {
  is_sizes <- function(x, least) {
    is.numeric(x) && length(x) %in% 1:3 && isTRUE(all(x >= least & x == trunc(x))) && prod(x) < 2^52
  }
  if (!is_sizes(global, 0) || any(global > .Machine$integer.max * 2)) {
    abort_argument("global", "one to three whole numbers below 2^32", global)
  }
  if (!is.null(local) && (!is_sizes(local, 1) || length(local) != length(global))) {
    abort_argument("local", "NULL, or a whole number above 0 for each of `global`", local)
  }
}

# Puts `args` in the order of `parameters`: exact names first, then the rest by position.
match_parameters <- function(args, parameters, kernel) {
  refuse <- function(problem) {
    abort_gpu(
      "argument", c(problem, i = sprintf("%s() takes (%s).", kernel, signature_text(parameters)))
    )
  }
  given <- rlang::names2(args)
  named <- given[nzchar(given)]
  unknown <- setdiff(named, names(parameters))
  if (length(unknown) > 0L) refuse(sprintf("There is no parameter `%s`.", unknown[[1L]]))
  if (anyDuplicated(named)) refuse(sprintf("`%s` is given twice.", named[[anyDuplicated(named)]]))
  if (length(args) > length(parameters)) refuse("There are too many arguments.")
  from <- match(names(parameters), given, incomparables = "")
  open <- which(is.na(from))
  from[open] <- which(!nzchar(given))[seq_along(open)]
  if (anyNA(from)) refuse(sprintf("`%s` is missing.", names(parameters)[is.na(from)][[1L]]))
  rlang::set_names(args[from], names(parameters))
}
