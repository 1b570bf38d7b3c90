# Experiments on a model of the kernel, whose calls of maths functions can be watched and answered.
# For OpenCL C the model is a build for the host, and for an R kernel it is the R function.
#
# A model is a function of a part's `args` and `n`, `answers` and `flush`. It gives `values`, and
# `calls`: a table of `name`, the arguments `a`, `b` and `c`, `value` and `item`.

no_calls <- data.frame(
  name = character(), a = double(), b = double(), c = double(), value = double(), item = double()
)

call_keys <- function(calls) sprintf("%s %a %a %a", calls$name, calls$a, calls$b, calls$c)

host_model <- function(recipe) {
  recipe$options <- "-DSG_OBSERVE"
  loaded <- text_subject(recipe)$load("host")
  function(args, n, answers, flush) {
    cpp_start_observing(answers, flush)
    on.exit(cpp_stop_observing())
    list(values = as.double(loaded$run(args, n, 1L)$values), calls = cpp_stop_observing())
  }
}

# R's names for the functions that OpenCL C has too.
builtin_names <- c("^" = "pow", gamma = "tgamma", rlang::set_names(c(
  "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "sinpi", "cospi",
  "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "lgamma"
)))

function_model <- function(fn, precision) {
  function(args, n, answers, flush) {
    calls <- list()
    keys <- call_keys(answers)
    held <- function(x) {
      x[] <- cpp_round_to(x, precision)
      if (flush) x * !is_subnormal(x, precision) else x
    }
    hook <- function(name, args, value) {
      arity <- 1L + name %in% c("^", "atan2")
      value <- held(value)
      if (!name %in% names(builtin_names) || length(args) != arity) {
        return(value)
      }
      # Where R has NaN, C may rightly have something else.
      known <- which(!is.na(value))
      operand <- function(x) rep_len(cpp_round_to(x, precision), length(value))[known]
      made <- list(
        name = rep(builtin_names[[name]], length(known)), a = operand(args[[1L]]),
        b = operand(if (arity == 2L) args[[2L]] else 0), c = operand(0), value = value[known],
        item = operand(NA)
      )
      calls[[length(calls) + 1L]] <<- made
      answer <- match(call_keys(made), keys)
      replace(value, known[!is.na(answer)], answers$value[answer[!is.na(answer)]])
    }
    model <- list(evaluate = evaluator(with_steps(fn, hook), is_vectorised(fn)))
    if (flush) args <- lapply(args, function(x) if (is.double(x)) held(x) else x)
    values <- reference_or_nan(model, args, n)
    list(values = values, calls = do.call(Map, c(list(c, no_calls), calls)))
  }
}

# Gives a function that runs the model at some points. There, `item` is a position among them.
# Either is NULL if that cannot be done here.
new_model <- function(subject, case) {
  model <- if (!is.null(subject$fn)) {
    function_model(subject$fn, subject$precision)
  } else if (!is.null(subject$recipe)) {
    or_null(host_model(subject$recipe))
  }
  if (is.null(model)) {
    return(NULL)
  }
  function(points, answers = no_calls, flush = FALSE) {
    run <- list(values = numeric(length(points)), calls = no_calls)
    for (part in parts_at(case, points)) {
      one <- model(part$args, part$n, answers, flush)
      run$values[part$at] <- one$values[part$keep]
      if (is.null(one$calls)) next
      calls <- list2DF(one$calls)
      is_wanted <- calls$item %in% c(part$keep, NA)
      calls$item <- part$at[match(calls$item, part$keep)]
      run$calls <- rbind(run$calls, calls[is_wanted, ])
    }
    run
  }
}

# An experiment that cannot be run confirms nothing.
or_null <- function(code) tryCatch(code, strictgpu_error = function(error) NULL)

builtin_arity <- function(name) {
  two <- "^(atan2|atan2pi|copysign|fdim|fmax|fmin|fmod|hypot|max|min|nextafter|remainder|rootn)$"
  1L + grepl(paste0(two, "|pow|divide"), name) +
    2L * name %in% c("clamp", "fma", "mad", "mix", "smoothstep")
}

call_text <- function(call, precision) {
  operands <- c(call$a, call$b, call$c)[seq_len(builtin_arity(call$name))]
  sprintf("%s(%s)", call$name, toString(value_texts(operands, list(format = precision))))
}

# What `device` gives for each of `calls`, in a kernel that does nothing else.
device_values <- function(calls, device, precision) {
  names <- sort(unique(calls$name))
  operands <- c("x", "x, y", "x, y, z")[builtin_arity(names)]
  operands[names %in% c("pown", "rootn")] <- "x, (int)y"
  text <- c(
    "__kernel void alone(__global real* output, const unsigned int count, __global const int* f,",
    "    __global const real* a, __global const real* b, __global const real* c) {",
    "  const size_t i = get_global_id(0);",
    "  const real x = a[i], y = b[i], z = c[i];", "  const int which = f[i];", "  real value = 0;",
    sprintf("  if (which == %d) value = %s(%s);", seq_along(names), names, operands),
    "  output[i] = value;", "}"
  )
  kernel <- gpu_kernel(text, precision = precision, device = device$id)
  kernel(match(calls$name, names), calls$a, calls$b, calls$c)
}

# The calls whose result OpenCL C leaves undefined (its section "Common Functions"). Nor does it
# say what the functions that may drop a NaN do with a signalling one, such as R's NA.
is_undefined_call <- function(calls) {
  a <- calls$a
  b <- calls$b
  is <- function(names, test) calls$name %in% names & test %in% TRUE
  is(c("max", "min"), !is.finite(a) | !is.finite(b)) | is("clamp", b > calls$c) |
    is("mix", is.na(calls$c) | calls$c < 0 | calls$c > 1) |
    is("smoothstep", is.na(a + b + calls$c) | a >= b) |
    is(c("fmax", "fmin", "clamp", "pow", "pown", "hypot"), is_na_proper(a) | is_na_proper(b))
}

undefined_words <- c("max", "min", "clamp", "mix", "smoothstep")

# Confirmed where one value for such a call makes the model right, and another makes it fail as the
# device does.
explain_undefined_call <- function(inquiry, points, model, run) {
  calls <- run$calls[is_undefined_call(run$calls), ]
  if (nrow(calls) == 0L) {
    return(NULL)
  }
  own <- or_null(device_values(calls, inquiry$trial$device, inquiry$subject$precision))
  choices <- list(calls$value, own %||% NaN, calls$a, calls$b, calls$c, NaN)
  outcomes <- lapply(choices, function(value) {
    calls$value <- value
    model(points, calls)$values
  })
  somewhere <- function(test) Reduce(`|`, lapply(outcomes, test, inquiry, points))
  found <- which(somewhere(is_right) & somewhere(is_reproduced))
  call <- calls[calls$item %in% found, ][1L, ]
  finding("undefined", points[found], paste0(
    sprintf(
      "At %s, the result turns on a call such as %s, which OpenCL leaves undefined.",
      how_many(inquiry, found), call_text(call, inquiry$subject$precision)
    ),
    if (call$name %in% c("max", "min")) {
      " fmax() and fmin() are defined for all values, but drop a NaN: test with isnan() to keep it."
    }
  ))
}

undefined_operations <- c(
  "(cast)" = "converts a number to an integer type that cannot hold it",
  "(wrap)" = "overflows a signed integer"
)

# Confirmed where the model does such a thing, and the devices' results differ.
explain_undefined_operation <- function(inquiry, points, model, run) {
  differs <- Reduce(`|`, init = logical(length(points)), lapply(
    c(list(run$values), lapply(inquiry$others, function(other) other$result[points])),
    function(values) !is_reproduced(values, inquiry, points)
  ))
  events <- run$calls[run$calls$name %in% names(undefined_operations), ]
  events <- events[differs[events$item], ]
  found <- unique(events$item)
  finding("undefined", points[found], sprintf(
    "At %s, devices differ and the kernel does what OpenCL leaves undefined: line %.0f %s.",
    how_many(inquiry, found), events$value[[1L]], undefined_operations[[events$name[[1L]]]]
  ))
}

# The host stops at an integer division that has no result, so the points are tried one by one.
explain_division <- function(inquiry, points, model) {
  points <- evenly(points, 200L)
  messages <- vapply(points, function(point) {
    if (parts_at(inquiry$case, point)[[1L]]$n > 1) {
      return("")
    }
    error <- rlang::catch_cnd(model(point), "strictgpu_error")
    if (is.null(error)) "" else conditionMessage(error)
  }, "")
  found <- grep("the kernel divided", messages, fixed = TRUE)
  finding("undefined", points[found], sprintf(
    "At %s or more, the result is undefined: on the host, %s.", count_of(length(found)),
    sub("(?s).*(the kernel divided.*?), where.*", "\\1", messages[[found[[1L]]]], perl = TRUE)
  ))
}

# Confirmed where the model is right until it flushes, and then fails as the device does.
explain_flushed_step <- function(inquiry, points, model, run) {
  if (!may_flush(inquiry$subject, inquiry$trial$device)) {
    return(NULL)
  }
  flushed <- model(points, flush = TRUE)$values
  found <- which(is_right(run$values, inquiry, points) & is_reproduced(flushed, inquiry, points))
  finding("subnormals", points[found], sprintf(
    "At %s, a subnormal number was flushed to zero on the way: %s.", how_many(inquiry, found),
    "the host is right until it is made to flush them, and then gives the same results"
  ))
}

# The calls that the model makes at `points` when the device answers them, with the device's `value`
# and the model's `own`. An answer changes later calls, so this takes a few rounds.
answered_calls <- function(inquiry, points, model, run) {
  precision <- inquiry$subject$precision
  flushes <- may_flush(inquiry$subject, inquiry$trial$device)
  answers <- cbind(no_calls, own = double())
  for (round in 1:6) {
    calls <- run$calls
    keys <- call_keys(calls)
    is_tiny <- lapply(calls[c("a", "b", "c")], is_subnormal, precision)
    calls <- calls[
      !duplicated(keys) & !keys %in% call_keys(answers) & !is_undefined_call(calls) &
        !calls$name %in% names(undefined_operations) & !(flushes & Reduce(`|`, is_tiny)),
    ]
    if (nrow(calls) == 0L) break
    calls$own <- calls$value
    calls$value <- device_values(calls, inquiry$trial$device, precision)
    # A flush is no fault of the function.
    is_flushed <- flushes & calls$value %in% 0 & is_subnormal(calls$own, precision)
    calls$value[is_flushed] <- calls$own[is_flushed]
    answers <- rbind(answers, calls)
    run <- model(points, answers)
  }
  answers$ulp <- measure_error(answers$value, answers$own, precision, c(ulp = 0))$ulp
  answers$ulp[is.na(answers$value) & is.na(answers$own)] <- 0
  list(answers = answers, values = run$values)
}

# OpenCL's widest bound is 16 ULP, and the host may be as far off. Some functions have no bound.
# Neither has lgamma(), so only an error in its first three digits counts.
is_faulty_call <- function(answers) {
  is_near <- abs(answers$value - answers$own) / pmax(1, abs(answers$own)) <= 1e-3
  answers$ulp > 32 & !grepl("^(native_|half_|mad$|mix$|smoothstep$)", answers$name) &
    !(answers$name == "lgamma" & is_near %in% TRUE)
}

# Confirmed where the model is right with its own maths functions, and fails as the device does with
# the device's. The driver is at fault only if that takes a value which no bound allows.
explain_functions <- function(inquiry, points, model, run) {
  points <- points[is_right(run$values, inquiry, points)]
  if (length(points) == 0L) {
    return(NULL)
  }
  replay <- answered_calls(inquiry, points, model, model(points))
  answers <- replay$answers
  # A device may declare that it has no infinities or NaN.
  is_finite <- is.finite(answers$a + answers$b + answers$c + answers$own)
  is_faulty <- is_faulty_call(answers) & (is_finite | !isFALSE(inquiry$trial$device$inf_nan))
  is_same <- is_reproduced(replay$values, inquiry, points)
  is_cured <- is_right(model(points, answers[!is_faulty, ])$values, inquiry, points)
  # The call that is furthest off, among those at one of the points.
  worst_call <- function(found, among) {
    made <- call_keys(model(points[found[[1L]]], answers)$calls)
    calls <- answers[among & call_keys(answers) %in% made, ]
    calls[which.max(calls$ulp), ]
  }
  seen <- function(call) {
    precision <- inquiry$subject$precision
    texts <- value_texts(c(call$value, call$own), list(format = precision))
    sprintf("%s gives %s here, not %s", call_text(call, precision), texts[[1L]], texts[[2L]])
  }
  faulty <- which(is_same & is_cured)
  lawful <- which(is_same & !is_cured)
  is_host <- inquiry$trial$device$in_process
  c(
    finding("driver", points[faulty], sprintf(
      "%s is at fault, at %s. In a kernel of its own, %s. %s gpu_report() writes a bug report.",
      if (is_host) "The host's maths library" else "The driver", how_many(inquiry, faulty),
      seen(worst_call(faulty, is_faulty)),
      "Such values reproduce the failure, and right ones cure it."
    )),
    finding("rounding", points[lawful], sprintf(
      "At %s, the result turns on the accuracy of a maths function: %s. %s",
      how_many(inquiry, lawful), seen(worst_call(lawful, !is_faulty)),
      "Such values reproduce the failure, but are not wrong enough to blame a driver."
    ))
  )
}

model_findings <- function(inquiry, points) {
  model <- if (needs_model(inquiry, points)) new_model(inquiry$subject, inquiry$case)
  if (is.null(model)) {
    return(NULL)
  }
  if (is.null(or_null(model(points)))) {
    return(explain_division(inquiry, points, model))
  }
  found <- list()
  for (explain in list(
    explain_undefined_call, explain_undefined_operation, explain_flushed_step, explain_functions
  )) {
    open <- setdiff(points, explained_points(found))
    if (length(open) > 0L) found <- c(found, or_null(explain(inquiry, open, model, model(open))))
  }
  found
}

# Where the host and all others fail alike, only an undefined call is left for a model to show.
needs_model <- function(inquiry, points) {
  trials <- c(list(inquiry$trial), inquiry$others)
  recipe <- inquiry$subject$recipe
  text <- if (!is.null(recipe)) {
    c(cpp_read_kernel(recipe$code$text, recipe$name, recipe_options(recipe))$text, recipe$defines)
  }
  is_alike <- function(other) all(is_reproduced(other$result[points], inquiry, points))
  !"host" %in% vapply(trials, function(trial) trial$device$id, "") ||
    !all(vapply(inquiry$others, is_alike, NA)) ||
    any(undefined_words %in% cpp_words(paste(text, collapse = "\n")))
}
