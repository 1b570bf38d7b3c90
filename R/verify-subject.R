# The three kinds of kernel, as gpu_verify() sees them. A subject is a list:
#
# name, precision   of the kernel
# format            of its output: "single", "double" or "whole"
# device, needs     the id of its own device, if any; the precision that a device must have, if any
# types             for each parameter, "float", "double", "flag" or an integer type
# scalars           the names of the parameters that take only one number
# defaults          values for some parameters; `optional` names those that may be left out
# load(device)      gives `run(args, n, pass)`, and `source()` and `flags` for a report
# in_precision(p)   the same kernel in that precision, or NULL
new_subject <- function(kernel, precision = NULL) {
  if (inherits(kernel, "gpu_function_kernel")) {
    state <- function_state(kernel)
    return(function_subject(state, precision %||% state$precision))
  }
  if (inherits(kernel, "gpu_kernel")) {
    return(user_text_subject(kernel_state(kernel), precision))
  }
  name <- if (is.function(kernel)) attr(kernel, "stats_name") %||% attr(kernel, "special_name")
  if (is.null(name)) {
    abort_argument("kernel", "a kernel from gpu_kernel(), or a function such as gpu_dnorm", kernel)
  }
  distribution_subject(kernel, find_known(name), precision %||% "double")
}

real_types <- c(single = "float", double = "double")

other_precision <- function(precision) setdiff(names(real_types), precision)

abort_random <- function() {
  abort_gpu("unsupported", c(
    "Random numbers cannot be compared element by element.",
    i = "Test their distribution instead, for example with ks.test()."
  ))
}

# Made inputs are meant to be invalid here and there.
without_value_warnings <- function(code) {
  classes <- paste0("strictgpu_warning_", c("nan", "non_integer", "overflow", "argument"))
  suppressWarnings(code, classes = classes)
}

distribution_subject <- function(fn, distribution, precision) {
  if (distribution$kind == "r") abort_random()
  # `ncp` comes last, so that flags that are given by position keep their places.
  names <- names(distribution$formals)
  names <- names[order(names == "ncp")]
  types <- ifelse(names %in% distribution$flags, "flag", real_types[[precision]])
  list(
    name = distribution[["exported"]] %||% paste0("gpu_", distribution$name),
    precision = precision, format = precision,
    needs = precision, types = rlang::set_names(types, names), scalars = distribution$flags,
    defaults = Filter(is.atomic, distribution$formals[setdiff(names, "ncp")]),
    optional = names[-1L],
    distribution = distribution,
    load = function(device) {
      resolve_device(device, precision)
      run <- function(args, n, pass) {
        settings <- list(precision = precision, device = device$id)
        list(values = without_value_warnings(do.call(fn, c(args, settings))))
      }
      list(
        run = run,
        program = function(args) distribution_program(distribution, args, precision, device)
      )
    },
    in_precision = function(precision) distribution_subject(fn, distribution, precision)
  )
}

# The program that a call with `args` runs, or on the host that which its built-in function is made
# of.
distribution_program <- function(distribution, args, precision, device) {
  if (distribution$kind == "special") {
    return(special_program(distribution, args, precision, device))
  }
  call <- match_distribution(distribution, args)
  operands <- lapply(call$args, eval, baseenv())
  operation <- distribution_operation(distribution$kind, call$family, names(operands), call$flags)
  emitted_program(operation, operands, precision, device)
}

emitted_program <- function(operation, args, precision, device) {
  state <- rlang::env(emptyenv(), precision = precision, device = device)
  remember_call(state, list(operation = operation, args = args))
  function_program(state)
}

function_subject <- function(state, precision) {
  if (any(vapply(state$translations, `[[`, NA, "random"))) abort_random()
  formals <- as.list(formals(state$fn))
  types <- vapply(names(formals), function(name) {
    switch(typeof(state$literals[[name]]),
      logical = "flag",
      integer = "int",
      real_types[[precision]]
    )
  }, "")
  list(
    name = state$name, precision = precision, format = precision, device = state$device,
    needs = precision, types = types, scalars = character(), defaults = state$literals,
    optional = names(formals)[!vapply(formals, rlang::is_missing, NA)], fn = state$fn,
    load = function(device) {
      kernel <- function_kernel(state$fn, state$name, precision, device)
      run <- function(args, n, pass) {
        list(values = without_value_warnings(do.call(kernel, c(args, list(.n = n)))))
      }
      program <- function(args) {
        bound <- bind_arguments(function_state(kernel), args)
        emitted_program(bound$operation, bound$args, precision, device)
      }
      list(run = run, program = program)
    },
    in_precision = function(precision) function_subject(state, precision)
  )
}

user_text_subject <- function(state, precision) {
  if (!is_elementwise(state$parameters)) {
    abort_gpu("unsupported", c(
      sprintf(
        "%s() is not elementwise, so its results have no inputs of their own.", state$recipe$name
      ),
      i = "Its parameters must begin (__global T* output, const unsigned int count, ...).",
      i = "For any other kernel, give `global` and all its arguments, as for gpu_launch()."
    ))
  }
  recipe <- state$recipe
  recipe$precision <- precision %||% recipe$precision
  subject <- text_subject(recipe)
  if (recipe$precision != state$recipe$precision &&
    identical(subject$parameters, state$parameters)) {
    abort_gpu("argument", argument = "precision", c(
      sprintf("%s() is written in %s precision.", recipe$name, state$recipe$precision),
      i = "Leave `precision` out, or write the kernel over the type `real`."
    ))
  }
  subject$device <- kernel_program(state)$device$id
  subject
}

recipe_options <- function(recipe) {
  read_options(recipe$code, recipe$precision, recipe$defines, recipe$include)
}

text_subject <- function(recipe) {
  parameters <- cpp_read_kernel(recipe$code$text, recipe$name, recipe_options(recipe))$parameters
  supplied <- parameters[-(1:2)]
  list(
    name = recipe$name, precision = recipe$precision,
    format = format_of(element_type(parameters[[1L]])),
    types = rlang::set_names(element_type(supplied), names(supplied)),
    scalars = names(supplied)[!is_pointer(supplied)], defaults = list(), optional = character(),
    recipe = recipe, parameters = parameters,
    load = function(device) {
      program <- build_from_recipe(recipe, device)
      list(
        run = function(args, n, pass) run_guarded(program, parameters, args, n, pass),
        program = function(args) program
      )
    },
    in_precision = function(precision) {
      recipe$precision <- precision
      other <- mended_subject(recipe) %||% text_subject(recipe)
      if (!identical(other$parameters, parameters)) other
    }
  )
}

# The kernel with its literals and types mended, or NULL if that changes nothing.
mended_subject <- function(recipe) {
  text <- cpp_lint(recipe$code$text, recipe_options(recipe), recipe$name, mend = TRUE)$text
  if (identical(text, recipe$code$text)) {
    return(NULL)
  }
  recipe$code$text <- text
  text_subject(recipe)
}

format_of <- function(type) c(names(real_types), "whole")[[match(type, real_types, nomatch = 3L)]]

# Each of the two passes has a poison of its own, so no true result is taken for one.
poison_of <- function(type, pass) {
  if (type %in% real_types) c(-0x1.5a5a5ap+100, 0x1.a5a5a4p+90)[[pass]] else c(85L, 42L)[[pass]]
}

# Runs kernel text with poison in its output and after every buffer. Gives `values`; `poisoned`,
# the positions that still hold poison; and `overrun`, those that were written past the end.
run_guarded <- function(program, parameters, args, n, pass) {
  guard <- min(4 * n, 2^18) + 256
  types <- element_type(parameters)
  buffers <- list()
  on.exit(lapply(buffers, cpp_free))
  upload <- function(x, i, length) {
    buffer <- cpp_upload(program$device$id, x, types[[i]], length, names(parameters)[[i]])
    buffers[[length(buffers) + 1L]] <<- buffer
    buffer
  }
  poison <- poison_of(types[[1L]], pass)
  operands <- c(list(output = upload(poison, 1L, n + guard), count = n), args)
  for (i in which(is_pointer(parameters))[-1L]) {
    x <- if (length(operands[[i]]) < n) rep_len(operands[[i]], n) else operands[[i]]
    # Not the output's poison, or a copy of it would pass for an unwritten element.
    padding <- rep.int(poison_of(types[[i]], 3L - pass), guard)
    operands[[i]] <- upload(c(x, padding), i, length(x) + guard)
  }
  cpp_launch(program$pointer, operands, as.double(n), double())
  values <- cpp_download(operands[[1L]], 0, n)
  after <- cpp_download(operands[[1L]], n, guard)
  overrun <- which(is.na(after) | after != poison)
  list(
    values = with_restored_na(values, args, types[-(1:2)]), poisoned = which(values == poison),
    overrun = overrun, escaped = any(overrun > guard - 128)
  )
}

is_na_proper <- function(x) is.na(x) & !is.nan(x)

# What a call of the kernel does with NA; see ?gpu_kernel.
with_restored_na <- function(values, args, types) {
  for (i in which(vapply(args, anyNA, NA))) {
    missing <- which(rep_len(is_na_proper(args[[i]]), length(values)))
    if (is.double(values) && types[[i]] %in% real_types) missing <- missing[is.na(values[missing])]
    values[missing] <- NA
  }
  values
}
