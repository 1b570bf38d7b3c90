# The kernel under test and its reference, as a sweep sees them. A side is a list:
#
# name, title, device   `title` is for messages; `device` is a record, or NULL for R
# format                of its results: "single" or "double"
# types, scalars, optional   its parameters, as in new_subject()
# values(args)          R vectors in, an R vector out
# buffer(args, n)       the same with a buffer for the swept vector; gives `buffer` and `free()`
# recipe                for kernel text
# in_double(device)     the same kernel in double precision, as a side
# exact(args)           for a shadow: its values as `high` + `low`, with NA where it has none
sweep_side <- function(k, precision = NULL, device = NULL) {
  is_kernel <- inherits(k, "gpu_kernel")
  if (is_kernel && !is.null(precision)) {
    abort_gpu("argument", "A kernel has its own precision. Give `precision` to gpu_kernel().",
      argument = "precision"
    )
  }
  if (is_kernel && !inherits(k, "gpu_function_kernel")) {
    state <- kernel_state(k)
    if (!is_elementwise(state$parameters)) {
      abort_gpu("argument", c(
        sprintf("%s() cannot be called as a function, as a sweep needs.", state$program$name),
        i = "Put its formula in a kernel that begins (T* output, const unsigned int count, ...).",
        i = "gpu_explain() and gpu_verify() take it as it is, with `global`."
      ))
    }
    program <- kernel_program(state)
    if (!is.null(device)) program <- build_from_recipe(state$recipe, device)
    return(text_side(program, state$parameters, state$recipe))
  }
  if (!is_kernel && is.null(attr(k, "stats_name"))) {
    abort_argument("k", "a kernel from gpu_kernel(), or a function such as gpu_dnorm", k)
  }
  generated_side(k, if (!is_kernel) precision %||% "single", device)
}

text_side <- function(program, parameters, recipe) {
  supplied <- parameters[-(1:2)]
  format <- names(real_types)[match(element_type(parameters[[1L]]), real_types)]
  if (is.na(format)) {
    abort_gpu("unsupported", sprintf(
      "%s() gives integers, which have no error in ULP. Use gpu_verify().", program$name
    ))
  }
  list(
    name = program$name, title = paste0(program$name, "()"), device = program$device,
    format = format, types = rlang::set_names(element_type(supplied), names(supplied)),
    scalars = names(supplied)[!is_pointer(supplied)], optional = character(), recipe = recipe,
    values = function(args) cpp_map(program$pointer, args[names(supplied)], max(lengths(args))),
    buffer = function(args, n) {
      buffer <- cpp_map_resident(program$pointer, args[names(supplied)], n)
      list(buffer = buffer, free = function() cpp_free(buffer))
    },
    in_double = function(device) widened_side(recipe, device)
  )
}

generated_side <- function(k, precision, device) {
  subject <- new_subject(k, precision)
  precision <- subject$precision
  device <- resolve_device(device %||% subject$device, precision)
  settings <- list(precision = precision, device = device$id)
  if (!is.null(subject$fn)) {
    k <- function_kernel(subject$fn, subject$name, precision, device$id)
    settings <- NULL
  }
  values <- function(args) without_value_warnings(do.call(k, c(args, settings)))
  c(subject[c("name", "format", "types", "scalars", "optional")], list(
    title = paste0(subject$name, "()"), device = device,
    values = function(args) as.double(values(args)),
    buffer = function(args, n) {
      swept <- which(vapply(args, typeof, "") == "externalptr")
      args[[swept]] <- cpp_vector_adopt(cpp_duplicate(args[[swept]]), precision)
      on.exit(cpp_vector_free(args[swept])) # gpu_free() would collect garbage for each piece
      made <- values(args)
      result <- lazily("as.double", list(x = made))
      buffer <- without_value_warnings(cpp_vector_buffer(result, n))
      free <- function() cpp_vector_free(list(made, result, cpp_end_loan(buffer)))
      list(buffer = buffer, free = free)
    },
    in_double = function(device) generated_side(k, "double", device)
  ))
}

r_side <- function(fn) {
  list(
    title = "`reference`", format = "double",
    values = function(args) {
      result <- suppressWarnings(do.call(fn, args))
      if (!is_number(result) || length(result) != max(lengths(args))) {
        abort_gpu("argument", argument = "reference", sprintf(
          "`reference` must give a number for each of %d inputs, but gave %s.",
          max(lengths(args)), describe(result)
        ))
      }
      as.double(result)
    }
  )
}

shadow_side <- function(side) {
  if (!inherits(side$kernel, "gpu_kernel")) {
    abort_gpu("argument", argument = "reference", c(
      sprintf("%s is in double precision, so it needs a `reference`.", side$title),
      i = "Give a kernel or an R function that is accurate where this one may not be."
    ))
  }
  exact <- function(args) shadow_truth(side$kernel, args)
  list(
    title = side$title, format = "double", label = "the same in high precision on the host",
    values = function(args) exact(args)$high, exact = exact
  )
}

# A side that takes the arguments by the names of `side`. It has a `label`, and `input`, the type of
# its first swept parameter.
reference_side <- function(side, reference, free, fixed) {
  if (is.null(reference)) {
    if (side$format == "double") {
      return(shadow_side(side))
    }
    truth <- side$in_double(device_for_doubles(side$device)$id)
    label <- "the same in double"
  } else if (inherits(reference, "gpu_kernel") || !is.null(attr(reference, "stats_name"))) {
    is_ours <- !inherits(reference, "gpu_kernel")
    truth <- sweep_side(
      reference, if (is_ours) "double", if (is_ours) device_for_doubles(side$device)$id
    )
    label <- sprintf("%s in %s", truth$title, truth$format)
  } else {
    truth <- r_side(reference)
    label <- "an R function"
  }
  if (!is.null(truth$device) && truth$device$id != side$device$id) {
    label <- paste(label, "on", truth$device$id)
  }
  theirs <- names(truth$types) %||% names(formals(args(reference)))
  renamed <- reference_names(theirs, free, names(fixed), truth)
  rename <- function(args) rlang::set_names(args[names(renamed)], renamed)
  utils::modifyList(truth, list(
    label = label, input = unname(truth$types[renamed[[1L]]]), names = renamed,
    values = function(args) truth$values(rename(args)),
    buffer = function(args, n) truth$buffer(rename(args), n)
  ))
}

device_for_doubles <- function(device) {
  if (device$fp64) device else choose_device("", c(fp64 = "the reference"))
}

# The reference's name for each argument that it takes. An empty one passes it by position.
reference_names <- function(theirs, free, fixed, truth) {
  fixed <- intersect(fixed, theirs)
  strangers <- setdiff(free, theirs)
  renamed <- rlang::set_names(c(free, fixed))
  open <- setdiff(theirs, c(free, fixed, truth$scalars))[seq_along(strangers)]
  if (is.null(truth$types) && (length(theirs) == 0L || "..." %in% open)) open[] <- ""
  renamed[strangers] <- open
  lacking <- setdiff(names(truth$types), c(renamed, truth$optional))
  if (anyNA(renamed) || length(lacking) > 0L) {
    abort_gpu("argument", argument = "reference", sprintf(
      "`reference` takes (%s), which does not fit the arguments (%s).",
      toString(theirs), toString(c(free, fixed))
    ))
  }
  renamed
}
