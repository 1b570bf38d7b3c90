# A compiler's refusal, said in terms of the user's own text.

abort_build <- function(error, name, request, device) {
  compiler <- switch(device$backend,
    opencl = sprintf("The OpenCL compiler of %s %s", device$platform, device$driver),
    cuda = sprintf("NVIDIA's compiler, %s,", device$compiler),
    host = sprintf("The host's C++ compiler, %s,", device$compiler)
  )
  log <- error$log %||% ""
  found <- follow_line_directives(log_errors(log), cpp_program_text(request, device$id))
  # After a slip in the user's text, errors in ours are its echoes.
  if (any(found$file != "<strictgpu>")) found <- found[found$file != "<strictgpu>", ]
  if (device$in_process) refuse_intrinsics(found, name, request, device)
  shown <- lapply(seq_len(min(nrow(found), 3L)), function(i) show_log_error(found[i, ], request))
  if (nrow(found) == 0L) {
    lines <- strsplit(log, "\n", fixed = TRUE)[[1L]]
    shown <- c(x = conditionMessage(error), utils::head(lines[nzchar(lines)], 6L))
  }
  abort_gpu("build", c(
    sprintf("%s refused the kernel %s() on %s.", compiler, name, device_label(device)),
    unlist(shown),
    i = if (nrow(found) > 3L) sprintf("There are %d more errors.", nrow(found) - 3L),
    i = "The compiler's whole log is in the field `log` of this error."
  ),
  device = device$id, kernel = name, log = log, line = found$line[found$file != "<strictgpu>"][1L],
  driver_call = error$driver_call, status = error$status, call = error$call
  )
}

# CUDA has hundreds of intrinsics. One that the host lacks is no slip of the user's.
refuse_intrinsics <- function(found, name, request, device) {
  unknown <- grep("not declared|undeclared|does not name a type|unknown type", found$text,
    value = TRUE
  )
  unknown <- sub(";.*", "", utils::head(unknown, 1L))
  lacking <- regmatches(unknown, regexpr("\\b(__[a-z]\\w+|half2?)\\b", unknown, perl = TRUE))
  if (length(lacking) == 0L) {
    return(invisible())
  }
  if (cpp_read_kernel(request$text, request$name, request$read)$dialect == "cuda") {
    abort_gpu("unsupported", c(
      sprintf("The host cannot run %s(), which uses `%s`: it has no such name.", name, lacking),
      i = "If that is one of CUDA's, run this kernel on a CUDA device."
    ), device = device$id)
  }
}

# A data frame: file, line, column (NA if not given) and text.
log_errors <- function(log) {
  lines <- strsplit(log, "\r?\n")[[1L]]
  forms <- c(
    gcc_and_clang = "^(.*?):(\\d+):(\\d+): (?:fatal )?error: (.*)$",
    pocl = "^error: (.*?):(\\d+):(\\d+)(?: <Spelling=.*?>)?: (.*)$",
    nvrtc = "^\"?(.*?)(?:\\(|\", line )(\\d+)()\\)?: (?:catastrophic )?error[^:]*: (.*)$"
  )
  fields <- data.frame(file = "", line = 0L, column = 0L, text = "")[0L, ]
  found <- lapply(forms, utils::strcapture, x = lines, proto = fields, perl = TRUE)
  found <- do.call(rbind, found)
  unique(found[!is.na(found$line), ])
}

# NVIDIA's OpenCL compiler ignores #line, and counts the lines of the whole program.
follow_line_directives <- function(found, text) {
  lines <- strsplit(text, "\n", fixed = TRUE)[[1L]]
  fields <- data.frame(line = 0L, file = "")
  marks <- utils::strcapture("^#line (\\d+) \"(.*)\"$", lines, fields, perl = TRUE)
  at <- which(!is.na(marks$line))
  for (i in which(found$file == "<kernel>" & found$line > min(at))) {
    mark <- max(at[at < found$line[[i]]])
    found$line[[i]] <- marks$line[[mark]] + found$line[[i]] - mark - 1L
    found$file[[i]] <- marks$file[[mark]]
  }
  found
}

show_log_error <- function(error, request) {
  if (error$file == "<strictgpu>") {
    return(c(x = paste("In the code that strictgpu puts around the kernel:", error$text)))
  }
  own <- error$file == "<code>"
  place <- if (!own) error$file else if (nzchar(request$read$path)) request$read$path
  heading <- sprintf(
    "Line %d%s: %s", error$line, if (is.null(place)) "" else paste(" of", basename(place)),
    error$text
  )
  line <- source_line(request$text, error$file, error$line)
  if (is.na(line)) {
    return(c(x = heading))
  }
  # Without a column, the caret goes under the name that the message quotes.
  column <- error$column
  if (is.na(column)) {
    named <- sub("^[^\"]*\"([^\"]+)\".*$", "\\1", error$text)
    column <- max(regexpr(named, line, fixed = TRUE), regexpr("\\S", line))
  } else {
    # Compilers count bytes.
    column <- sum(cumsum(nchar(strsplit(line, "")[[1L]], "bytes")) < column) + 1L
  }
  before <- strsplit(substr(line, 1L, column - 1L), "")[[1L]]
  blanks <- ifelse(before == "\t", before, strrep(" ", nchar(before, "width")))
  indent <- paste(blanks, collapse = "")
  c(x = heading, paste0("    ", line), paste0("    ", indent, "^"))
}
