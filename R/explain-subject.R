# A kernel and its arguments, made ready for shadowed runs. A subject has
#
# name         the kernel's
# pieces       how many runs cover the arguments
# run(piece)   a shadowed run, as one vector of all its outputs
# plain        the outputs of the kernel itself on the host, or NULL if they need not be compared
# elementwise  whether output i is the work of item i
# single       whether the kernel's precision is
# place(site)  the file, line, column, operation and source of a site
# range(index) the text that says for which inputs those outputs came

explain_subject <- function(k, args, global, local) {
  if (is.function(k) && !inherits(k, "gpu_kernel")) k <- gpu_kernel(k, device = "host")
  state <- kernel_state(k)
  if (is.null(global) && !is.null(local)) abort_missing("global")
  args <- lapply(args, function(x) if (is_resident(x)) as.vector(x) else x)
  if (!is.null(state$fn)) {
    if (!is.null(global)) {
      abort_gpu("argument", "`k` was made from an R function, and takes no `global`.")
    }
    return(shadowed_function(state, args))
  }
  if (is.null(state$recipe$code)) {
    abort_unshadowed(state$program$name, "It is precompiled, and has no text.")
  }
  shadowed_text(state, args, global, local)
}

abort_unshadowed <- function(name, reason, ...) {
  abort_gpu("unsupported", c(sprintf("%s() cannot be explained.", name), x = reason), ...)
}

shadow_header <- function() {
  paths <- system.file("kernels", "shadow", c("number.h", "calls.h"), package = "strictgpu")
  paste(c(unlist(lapply(paths, readLines)), ""), collapse = "\n")
}

# Gives the `pointer` of the shadowed program, and its `sites`. `request` is program_request()'s.
build_shadowed <- function(request, original) {
  request$options <- "-O1"
  made <- cpp_shadow_text(
    cpp_program_text(request, "host"), original, shadow_header(), request$generated
  )
  request$assembled <- made$text
  key <- rlang::hash(request)
  program <- the$programs[[key]]
  if (!is.null(program)) {
    return(program)
  }
  cache <- disk_cache()
  built <- tryCatch(
    cpp_build_program(request, "host", cache$folder, cache$bytes),
    strictgpu_error_build = function(error) abort_unshadowable(request$name, error$log, original)
  )
  remember_program(key, list2env(list(pointer = built$pointer, sites = made$sites)))
}

# The compiler names the user's line with its error, or with the template that led there.
abort_unshadowable <- function(name, log, original) {
  pattern <- "^(.*):([0-9]+):[0-9]+: +(error|required from here|note: in instantiation)"
  places <- Filter(
    function(found) length(found) > 0L && found[[2L]] != "<strictgpu>",
    regmatches(strsplit(log, "\n")[[1L]], regexec(pattern, strsplit(log, "\n")[[1L]]))
  )
  reason <- "It uses a floating-point type or function in a way that cannot be shadowed"
  if (length(places) == 0L) abort_unshadowed(name, paste0(reason, "."), log = log)
  file <- places[[1L]][[2L]]
  line <- as.integer(places[[1L]][[3L]])
  abort_unshadowed(name, log = log, sprintf(
    "%s, in line %d%s:\n  %s", reason, line, if (file == "<code>") "" else paste(" of", file),
    trimws(flattened_line(original, file, line))
  ))
}

# A line of a kernel's text, in which #line directives begin each file and resume it.
flattened_line <- function(text, file, line) {
  lines <- strsplit(text, "\n", fixed = TRUE)[[1L]]
  heads <- grep('^#line [0-9]+ ".*"$', lines)
  at <- heads + 1L + line - as.integer(sub("^#line ([0-9]+).*", "\\1", lines[heads]))
  is_there <- sub('^[^"]*"(.*)"$', "\\1", lines[heads]) == file &
    at > heads & at < c(heads[-1L], length(lines) + 1L)
  found <- lines[at[which(is_there)]]
  c(found[nzchar(trimws(found))], NA_character_)[[1L]]
}

# The usual refusal offers other devices, which are no help here.
build_for_host <- function(recipe, general) {
  tryCatch(build_from_recipe(recipe, "host", general), strictgpu_error_unsupported = function(e) {
    reason <- e$reason %||% conditionMessage(e)
    abort_unshadowed(recipe$name, paste("Shadows need the host, which cannot run it:", reason))
  })
}

shadowed_text <- function(state, args, global, local) {
  recipe <- state$recipe
  general <- !is.null(global)
  if (!general && !is_elementwise(state$parameters)) {
    abort_gpu("argument", c(
      sprintf("%s() cannot be called as a function, so `global` is needed.", recipe$name),
      i = "Give its arguments as for gpu_launch()."
    ))
  }
  recipe$options <- character() # they are for the device's compiler
  plain <- build_for_host(recipe, general)
  runner <- function(program) {
    # With no recipe it is not built again.
    copy <- list2env(as.list(state), parent = emptyenv())
    copy$recipe <- NULL
    copy$program <- program
    kernel <- new_text_kernel(copy)
    function() {
      if (general) {
        gpu_launch(kernel, !!!args, global = global, local = local)
      } else {
        do.call(kernel, args)
      }
    }
  }
  expected <- on_one_thread(runner(plain)())
  request <- program_request(
    recipe$code, recipe$name, recipe$precision, FALSE, recipe$defines, recipe$include,
    general = general
  )
  request$loops <- TRUE
  original <- cpp_read_kernel(request$text, request$name, request$read)$text
  shadowed <- build_shadowed(request, original)
  program <- list2env(as.list(plain), parent = emptyenv())
  program$pointer <- shadowed$pointer
  run <- runner(program)
  flat <- function(x) as.double(unlist(x, use.names = FALSE))
  list(
    name = recipe$name, pieces = 1L, run = function(piece) flat(run()), plain = flat(expected),
    elementwise = !general, single = recipe$precision == "single",
    place = function(site) text_place(site, shadowed$sites, original, recipe$code$path),
    range = function(index) {
      if (general) {
        return(output_range(output_sizes(expected), index))
      }
      given <- args[rlang::names2(args) != ".n"]
      input_range(match_parameters(given, state$parameters[-(1:2)], recipe$name), index)
    }
  )
}

# The length of each buffer, or of each field where it holds structs.
output_sizes <- function(outputs, prefix = "") {
  unlist(unname(Map(function(x, name) {
    name <- paste0(prefix, name)
    if (is.list(x)) output_sizes(x, paste0(name, ".")) else rlang::set_names(length(x), name)
  }, outputs, rlang::names2(outputs))))
}

# A `site` is a row of `sites`, or "line:file" for an implicit conversion.
text_place <- function(site, sites, original, path) {
  is_conversion <- grepl(":", site, fixed = TRUE)
  place <- if (is_conversion) {
    list(
      file = sub("^[0-9]+:", "", site), line = as.integer(sub(":.*", "", site)),
      operation = "(float)"
    )
  } else {
    lapply(sites, `[`, match(site, seq_along(sites$line)))
  }
  place$source <- flattened_line(original, place$file, place$line)
  if (is_conversion) {
    signs <- c("[(] *float *[)]|<float>|\\bfloat *[(]", "(?<![=<>!])=(?!=)", "\\breturn\\b", "\\S")
    columns <- vapply(signs, regexpr, 0L, place$source, perl = TRUE)
    place$column <- c(columns[which(columns > 0L)], NA_integer_)[[1L]]
  } else if (!is.na(place$source)) {
    place$column <- sum(cumsum(nchar(strsplit(place$source, "")[[1L]], "bytes")) <= place$column)
  }
  if (identical(place$file, "<code>")) place$file <- path %||% NA_character_
  place
}

# The launcher may cut a long call into parts whose elements count from 0 again.
function_piece <- 8192L

shadowed_function <- function(state, args) {
  resolve_device("host", state$precision)
  copy <- list2env(as.list(state), parent = emptyenv())
  copy$translations <- list()
  copy$device <- "host"
  copy$sites <- rlang::env(emptyenv(), rows = list())
  n <- args[[".n"]]
  call <- as.call(c(quote(kernel), args[rlang::names2(args) != ".n"]))
  given <- match_arguments(state$fn, call)
  any_resident(given)
  if (is.null(n)) {
    if (length(given) > 1L) check_recycling(lengths(given))
    n <- if (any(lengths(given) == 0L)) 0 else max(1L, lengths(given))
  } else {
    check_count(n, ".n")
    given[lengths(given) == 0L] <- NA
  }
  bound <- bind_arguments(copy, given)
  bound$args <- keyed_arguments(bound)
  vectors <- names(given)[lengths(given) != 1L]
  list(
    name = state$name, pieces = ceiling(n / function_piece), plain = NULL, elementwise = TRUE,
    single = state$precision == "single",
    run = function(piece) {
      at <- seq((piece - 1) * function_piece, min(piece * function_piece, n) - 1)
      part <- bound$args
      part[vectors] <- lapply(part[vectors], function(x) x[at %% length(x) + 1])
      as.double(cpp_call(bound$operation, part, FALSE, length(at), state$precision, "host"))
    },
    place = function(site) {
      copy$sites$rows[match(site, seq_along(copy$sites$rows))][[1L]] %||% list(
        file = NA_character_, line = NA_integer_, column = NA_integer_, operation = NA_character_,
        source = NA_character_
      )
    },
    range = function(index) input_range(given, index)
  )
}
