# gpu_verify() for a kernel of any signature. A job is an environment that its trials share:
#
# name, precision, recipe   of the kernel; `words` are the names in its text
# args, layouts             for each parameter, its value as the kernel gets it, and its type
# global, local             the range
# load(device)              gives `program()`, and `run(args, poison, local)` as launch_guarded()
# model(args)               the truth for other arguments, of which it reads `inputs`; NaN if none
# fields, expected          the outputs that are judged, and their true values; see verify-fields.R
# tick()                    moves the progress bar

verify_launch <- function(request) {
  local_random_seed()
  job <- launch_job(request)
  reference <- launch_reference(request[["reference"]], job, request$labels$reference)
  devices <- verify_devices(request$device, list(device = job$device))
  local_job_progress(job, "Verifying")
  is_one <- length(devices) == 1L && !identical(request$device, "all")
  # What is wrong with the call is said before anything slow is done.
  if (is_one) job$load(devices[[1L]])
  job$truth <- evaluate_twice(reference, job)
  job$simulation <- simulate_launch(job)
  openings <- lapply(devices, first_runs, job = job, is_alone = is_one)
  check_some_ran(openings)
  adopt_reference(job, reference, Find(function(x) is.null(x$problem), openings)$runs[[1L]])
  trials <- lapply(openings, launch_trial, job = job)
  new_launch_verification(request, job, trials, reference$label)
}

launch_job <- function(request) {
  text_state(request$kernel)
  if (!is.null(request$.n)) {
    abort_gpu("argument", "`.n` has no meaning beside `global`.", argument = ".n")
  }
  kernel <- in_precision(request$kernel, check_precision(request$precision, null = TRUE))
  state <- kernel_state(kernel)
  args <- lapply(request$args, launch_input)
  call <- launch_call(kernel, args, request$global, request$local)
  if (prod(call$global) == 0) {
    abort_gpu("reference", "`global` has no work items: there is nothing to compare.")
  }
  job <- new_job(request, state$recipe$name, state$recipe$precision, call$args, call$layouts)
  job$kernel <- kernel
  job$recipe <- state$recipe
  job$device <- kernel_program(state)$device$id
  job$words <- kernel_words(state$recipe)
  job$is_cuda <- state$dialect == "cuda"
  job$global <- call$global
  job$local <- if (length(call$local) > 0L) call$local
  job$shared <- call$shared
  job$load <- function(device) load_launch(job, device)
  job
}

new_job <- function(request, name, precision, args, layouts) {
  check_tolerance(request$tolerance, "double")
  job <- rlang::env(
    emptyenv(),
    name = name, precision = precision, args = args, layouts = layouts, tick = function() NULL,
    tolerance = request$tolerance, subnormals = check_flag(request$subnormals, "subnormals"),
    steps = list(single = 2^-c(21, 36), double = 2^-c(30, 42)), slack = 1
  )
  job$args <- change_fields(job, args, names(args), function(x, type, ...) stored_as(x, type))
  job
}

text_state <- function(kernel) {
  state <- kernel_state(kernel, "kernel")
  if (is.null(state$dialect)) {
    abort_gpu("argument", argument = "kernel", c(
      "`global`, `local` and `defines` are for OpenCL C and CUDA C++.",
      x = "This kernel was made from an R function."
    ))
  }
  state
}

launch_input <- function(x) {
  if (is_range(x)) {
    abort_gpu("argument", c(
      "With `global`, no inputs are made: a gpu_range() does not say how long its buffer is.",
      i = "Give values, such as runif(4096, 0, 1)."
    ))
  }
  values_of(x, asked = TRUE)
}

# NULL for a precompiled kernel.
kernel_words <- function(recipe) {
  if (!is.null(recipe$code)) {
    cpp_words(cpp_read_kernel(recipe$code$text, recipe$name, recipe_options(recipe))$text)
  }
}

# The kernel of `recipe`, on `device`.
rebuilt_kernel <- function(recipe, device) {
  if (is.null(recipe$code)) {
    abort_gpu("unsupported", "The kernel is precompiled, and has no text to build again.")
  }
  read <- cpp_read_kernel(recipe$code$text, recipe$name, recipe_options(recipe))
  new_text_kernel(rlang::env(
    emptyenv(),
    recipe = recipe, dialect = read$dialect, parameters = read$parameters, format = saved_format,
    program = build_from_recipe(recipe, device)
  ))
}

in_precision <- function(kernel, precision) {
  state <- kernel_state(kernel)
  if (is.null(precision) || precision == state$recipe$precision) {
    return(kernel)
  }
  recipe <- state$recipe
  recipe$precision <- precision
  other <- rebuilt_kernel(recipe, kernel_program(state)$device)
  if (identical(kernel_state(other)$parameters, state$parameters)) {
    abort_gpu("argument", argument = "precision", c(
      sprintf("%s() is written in %s precision.", recipe$name, state$recipe$precision),
      i = "Leave `precision` out, or write the kernel over the type `real`."
    ))
  }
  other
}

load_launch <- function(job, device) {
  if (!is.null(job$loaded[[device$id]])) {
    return(job$loaded[[device$id]])
  }
  kernel <- if (device$id == job$device) job$kernel else rebuilt_kernel(job$recipe, device)
  job$loaded[[device$id]] <- launcher(job, kernel)
}

launcher <- function(job, kernel) {
  call <- suppressWarnings(
    launch_call(kernel, job$args, job$global, job$local, job$shared),
    classes = "strictgpu_warning_lanes"
  )
  run <- function(args, poison = guard_poison(job, 1L), local = job$local) {
    job$tick()
    changed <- replace(call, c("args", "local"), list(args, local))
    launch_guarded(changed, poison, guard_bytes(job))
  }
  list(run = run, program = function() kernel_program(kernel_state(kernel)))
}

# A script's log is spared the bar unless the run is large. cli shows it after two seconds.
local_job_progress <- function(job, title, frame = parent.frame()) {
  if (rlang::is_interactive() || max(buffer_lengths(job), 0) >= 5e5) {
    progress <- cli::cli_progress_bar(title, .envir = frame)
    job$tick <- function() cli::cli_progress_update(id = progress)
  }
}

# A verdict needs a run, or else a fault of the kernel that stopped one.
check_some_ran <- function(openings) {
  if (!any(vapply(openings, function(x) is.null(x$problem) || x$is_stopped, NA))) {
    stop(openings[[1L]]$problem)
  }
}

# Gives `label`; `inputs`, the parameters that it takes; and `evaluate(args)`.
launch_reference <- function(fn, job, label) {
  if (is.null(fn)) {
    abort_gpu("argument", argument = "reference", c(
      "`reference` is missing: kernel text has no R function of its own.",
      i = "Give one that names some of the kernel's parameters, or use gpu_compare()."
    ))
  }
  if (!is.function(fn)) abort_argument("reference", "an R function", fn)
  formals <- as.list(formals(args(fn) %||% function() NULL))
  macros <- lapply(job$recipe$defines, macro_number)
  extras <- c(list(global = job$global, local = job$local), macros)
  extras <- extras[setdiff(intersect(names(extras), names(formals)), names(job$args))]
  needed <- setdiff(names(Filter(rlang::is_missing, formals)), "...")
  unknown <- setdiff(needed, c(names(job$args), names(extras)))
  if (length(unknown) > 0L || (is.primitive(fn) && length(needed) == 0L)) {
    abort_gpu("reference", c(
      "With `global`, the reference must name the kernel's parameters that it wants.",
      x = if (length(unknown) > 0L) sprintf("There is no parameter `%s`.", unknown[[1L]]),
      i = sprintf("%s() takes (%s).", job$name, toString(names(job$args)))
    ))
  }
  inputs <- names(job$args)[names(job$args) %in% names(formals) | "..." %in% names(formals)]
  list(
    label = if (is.name(label) || rlang::is_call(label, "::")) deparse(label) else "the reference",
    inputs = inputs, takes_local = "local" %in% names(extras),
    evaluate = function(args) {
      job$tick()
      tryCatch(suppressWarnings(do.call(fn, c(args[inputs], extras))), error = function(error) {
        abort_gpu("reference", cause = error, c(
          sprintf("The reference failed: %s", conditionMessage(error)),
          i = sprintf("It was given (%s), by name.", toString(c(inputs, names(extras))))
        ))
      })
    }
  )
}

# A macro's value as the user gave it; see macro_value().
macro_number <- function(text) {
  number <- suppressWarnings(as.numeric(sub("^(SG_R)?[(](.*)[)]$", "\\2", text)))
  if (is.na(number)) text else number
}

# Gives `first`, and the `repeats` that show whether the reference is a function of its arguments.
evaluate_twice <- function(reference, job) {
  first <- reference$evaluate(job$args)
  list(first = first, repeats = repeated(function() reference$evaluate(job$args)))
}

# Makes the reference the job's model. `run` shows which buffer a bare vector is meant for.
adopt_reference <- function(job, reference, run) {
  names <- judged_buffers(job, job$truth$first, run, reference$inputs)
  job$fields <- output_fields(job, names)
  flat <- function(value) without_padding(job, reference_values(job, value, names))
  job$expected <- flat(job$truth$first)
  if (all(is.na(job$expected))) {
    abort_gpu("reference", c(
      "These inputs leave nothing to compare.",
      x = "The reference gives no number: it is empty, or NA or NaN throughout."
    ))
  }
  job$unsteady <- sort(unique(unlist(lapply(job$truth$repeats, function(again) {
    which(!measure_fields(job, flat(again), job$expected, c(ulp = 1))$within)
  }))))
  job$truth <- NULL
  job$inputs <- reference$inputs
  job$takes_local <- reference$takes_local
  job$model <- function(args) {
    or_null(flat(reference$evaluate(args))) %||% rep(NaN, length(job$expected))
  }
}

is_named_buffers <- function(job, value) {
  is.list(value) && !is.data.frame(value) && length(value) > 0L &&
    all(names(value) %in% names(job$args)) && !is.null(names(value))
}

judged_buffers <- function(job, value, run, inputs) {
  writable <- writable_buffers(job)
  refuse <- function(problem) {
    abort_gpu("reference", c(problem, i = sprintf(
      "It must give a list with some of the names (%s), or one vector if the kernel writes one.",
      toString(writable)
    )))
  }
  if (length(writable) == 0L) abort_gpu("argument", "The kernel has no buffer that it can write.")
  if (is_named_buffers(job, value)) {
    wrong <- c(setdiff(names(value), writable), names(value)[duplicated(names(value))])
    if (length(wrong) > 0L) {
      refuse(sprintf("The reference gives `%s`, which it may not.", wrong[[1L]]))
    }
    return(intersect(writable, names(value)))
  }
  forms <- vapply(job$layouts[writable], `[[`, "", "form")
  if (is.list(value) && all(forms == "scalar")) {
    refuse(sprintf("The reference gives a list with the names (%s).", toString(names(value))))
  }
  # Many kernels leave `const` off their inputs.
  written <- if (!is.null(run)) changed_buffers(job, run$results)
  if (length(written) > 1L) refuse(sprintf("The kernel writes %s.", toString(backticked(written))))
  alike <- writable[lengths(job$args[writable]) == length(value)]
  choices <- list(written, writable, setdiff(writable, inputs), alike, setdiff(alike, inputs))
  Find(function(names) length(names) == 1L, choices) %||%
    refuse("The kernel changed no buffer, so it is not clear which one the reference means.")
}

reference_values <- function(job, value, names) {
  buffers <- if (is_named_buffers(job, value)) value else list(value)
  if (!is_named_buffers(job, value)) names(buffers) <- names[[1L]]
  unlist(use.names = FALSE, lapply(names, function(name) {
    given <- launch_input(buffers[[name]])
    layout <- job$layouts[[name]]
    refuse <- function(problem) {
      abort_gpu("reference", sprintf("The reference's value for `%s` %s", name, problem))
    }
    fields <- tryCatch(field_values(given, layout), error = function(error) {
      refuse(paste("does not have the form of that argument:", conditionMessage(error)))
    })
    wanted <- lengths(field_values(job$args[[name]], layout))
    if (!identical(unname(lengths(fields)), unname(wanted))) {
      refuse(
        sprintf("has %.0f numbers, and the buffer has %.0f.", sum(lengths(fields)), sum(wanted))
      )
    }
    lapply(fields, as.double)
  }))
}
