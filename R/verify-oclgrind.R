# A launch on Oclgrind's simulated device, which watches every access and knows its source line.
# It runs in a child process: it is a driver of its own, and it can crash.

# Oclgrind keeps a record of each byte, and interprets about a million instructions a second.
oclgrind_limits <- c(bytes = 2^21, items = 2^14, seconds = 10)

oclgrind_seconds <- function() {
  seconds <- getOption("strictgpu.oclgrind", oclgrind_limits[["seconds"]])
  if (!isFALSE(seconds)) check_seconds(seconds, "strictgpu.oclgrind")
  seconds
}

why_not_simulated <- function(job) {
  if (isFALSE(oclgrind_seconds())) {
    "the option strictgpu.oclgrind is FALSE"
  } else if (job$is_cuda || is.null(job$recipe$code)) {
    "it takes only OpenCL C"
  } else if (is.null(oclgrind_driver())) {
    "it is not installed"
  } else if (buffer_bytes(job) > oclgrind_limits[["bytes"]]) {
    "the buffers hold over 2 MiB"
  }
}

# Gives `findings`; `is_dangerous`, if a driver might not survive the kernel; and `status`, which
# says how much was run, or why nothing was.
simulate_launch <- function(job) {
  seconds <- oclgrind_seconds()
  reason <- why_not_simulated(job)
  if (!is.null(reason)) {
    return(list(ran = FALSE, status = paste("not run, since", reason)))
  }
  is_quick <- prod(job$global) > oclgrind_limits[["items"]]
  outcome <- run_oclgrind(job, seconds, is_quick, unset = TRUE)
  # Its check for unset values lacks some instructions, and stops at them.
  is_retried <- outcome$is_broken && !outcome$is_cut
  if (is_retried) outcome <- run_oclgrind(job, seconds, is_quick, unset = FALSE)
  reports <- oclgrind_reports(outcome$log)
  if (outcome$is_broken && length(reports) == 0L) {
    return(list(ran = FALSE, status = paste("could not run this kernel:", outcome$failure)))
  }
  status <- c(
    if (is_quick) "ran the first and last groups" else "ran",
    if (is_retried) "without its check for unset values",
    if (outcome$is_cut) sprintf("but was stopped after %g s", seconds)
  )
  is_dangerous <- function(report) grepl("^Invalid write.*(local|private)|divergence", report[[1L]])
  list(
    ran = TRUE, status = paste(status, collapse = ", "), findings = oclgrind_findings(reports, job),
    is_dangerous = any(vapply(reports, is_dangerous, NA))
  )
}

# Items that store the same value race too. Oclgrind passes over that, as it is mostly harmless, so
# it is asked only when a driver's results are wrong.
same_value_race <- function(job) {
  if (!any(job$words %in% c("__local", "local")) || !is.null(why_not_simulated(job))) {
    return(NULL)
  }
  is_quick <- prod(job$global) > oclgrind_limits[["items"]]
  log <- run_oclgrind(job, oclgrind_seconds(), is_quick, unset = FALSE, same_values = TRUE)$log
  is_race <- function(report) startsWith(report[[1L]], "Write-write data race at local")
  report <- Find(is_race, oclgrind_reports(log))
  if (!is.null(report)) {
    c(race = paste(
      oclgrind_text(report, job, is_same_value = TRUE),
      "They store the same value, but a compiler may then keep it past a later store, as PoCL 3.1",
      "does. Let one item store it."
    ))
  }
}

buffer_bytes <- function(job) {
  sum(vapply(buffer_names(job), FUN.VALUE = 0, function(name) {
    layout <- job$layouts[[name]]
    numbers <- sum(pmax(lengths(lapply(layout$fields, `[[`, "offsets")), 1))
    buffer_lengths(job, name) / numbers * layout$size
  }))
}

# The library that makes Oclgrind an OpenCL platform, or NULL. Its command knows where that is.
oclgrind_driver <- function() {
  command <- Sys.which("oclgrind")
  if (!nzchar(command) || !nzchar(Sys.which("printenv"))) {
    return(NULL)
  }
  loaded <- suppressWarnings(system2(command, c("printenv", "LD_PRELOAD"), TRUE, FALSE))
  paths <- grep("oclgrind-rt[.]so$", unlist(strsplit(loaded, ":", fixed = TRUE)), value = TRUE)
  Find(file.exists, sub("[.]so$", "-icd.so", paths))
}

# Gives the lines of its `log`, whether it `is_cut` short or `is_broken`, and then the `failure`.
run_oclgrind <- function(job, seconds, is_quick, unset, same_values = FALSE) {
  folder <- tempfile("strictgpu-oclgrind", tempdir(check = TRUE))
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  writeLines(oclgrind_driver(), file.path(folder, "oclgrind.icd"))
  log <- file.path(folder, "reports")
  # It cannot run some of what its own optimiser writes.
  env <- c(
    OCL_ICD_VENDORS = folder, OCL_ICD_FILENAMES = "", OCLGRIND_LOG = log, OCLGRIND_DATA_RACES = "1",
    OCLGRIND_UNINITIALIZED = as.integer(unset), OCLGRIND_QUICK = as.integer(is_quick),
    OCLGRIND_BUILD_OPTIONS = "-cl-opt-disable", OCLGRIND_MAX_ERRORS = "200",
    OCLGRIND_NUM_THREADS = "1", OCLGRIND_UNIFORM_WRITES = as.integer(same_values),
    OCLGRIND_INTERACTIVE = "0", OCLGRIND_LOCAL_MEM_SIZE = "262144", STRICTGPU_EXACT_BUFFERS = "1"
  )
  launch <- mget(c("recipe", "args", "global", "local"), job)
  outcome <- tryCatch(
    run_in_child("oclgrind_child", launch, seconds, env, job$tick),
    strictgpu_error = function(error) list(failure = unmet_line(conditionMessage(error)))
  )
  lines <- if (file.exists(log)) as_utf8(readLines(log, warn = FALSE)) else character()
  fatal <- grep("FATAL ERROR", lines, fixed = TRUE)
  failure <- if (length(fatal) > 0L) trimws(lines[fatal[[1L]] + 1L]) else outcome$failure
  has_begun <- length(outcome$messages) > 0L
  is_cut <- isTRUE(outcome$hung)
  if (is_cut) failure <- if (!has_begun) sprintf("it was still compiling after %g s", seconds)
  list(log = lines, is_cut = is_cut, is_broken = !is.null(failure), failure = failure)
}

oclgrind_child <- function(send, recipe, args, global, local) {
  options(strictgpu.faults = "ignore", strictgpu.cache_dir = tempdir())
  device <- Find(function(device) grepl("Oclgrind", device$platform), all_devices("opencl"))
  if (is.null(device)) abort_gpu("device", "the OpenCL loader did not open it")
  call <- launch_call(rebuilt_kernel(recipe, device), args, global, local)
  send(list(built = TRUE))
  run_launch(call)
}

oclgrind_causes <- c(
  "^Invalid write" = "overrun", "^Invalid read" = "overread", "data race at local" = "barrier",
  "data race" = "race", "^Work-group divergence" = "barrier", "[Uu]ninitialized" = "uninitialised"
)

oclgrind_cause <- function(title) {
  unname(oclgrind_causes[vapply(names(oclgrind_causes), grepl, NA, title)][1L])
}

# Each report begins at the margin, and its details are indented.
oclgrind_reports <- function(lines) {
  lines <- lines[nzchar(trimws(lines))]
  reports <- unname(split(lines, cumsum(!grepl("^\\s", lines))))
  Filter(function(report) !is.na(oclgrind_cause(report[[1L]])), reports)
}

# The first report of each cause. An invalid read gives an unset value, which says no more.
oclgrind_findings <- function(reports, job) {
  causes <- vapply(reports, function(report) oclgrind_cause(report[[1L]]), "")
  is_shown <- !duplicated(causes) & (causes != "uninitialised" | all(causes == "uninitialised"))
  texts <- vapply(reports[is_shown], oclgrind_text, "", job = job)
  rlang::set_names(texts, causes[is_shown])
}

oclgrind_text <- function(report, job, is_same_value = FALSE) {
  title <- report[[1L]]
  places <- regmatches(report, regexec("At line ([0-9]+)( [(]column [0-9]+[)])? of (.*):$", report))
  text <- cpp_read_kernel(job$recipe$code$text, job$recipe$name, recipe_options(job$recipe))$text
  places <- vapply(Filter(length, places), FUN.VALUE = "", function(place) {
    file <- sub("^.*/(<code>)$", "\\1", place[[4L]])
    line <- trimws(source_line(text, file, as.numeric(place[[2L]])))
    paste0(
      "line ", place[[2L]], if (file != "<code>") paste(" of", basename(file)),
      if (!is.na(line)) paste0(", ", backticked(line))
    )
  })
  items <- unlist(regmatches(report, regexpr("(?<=Global)[(][0-9,]+[)]", report, perl = TRUE)))
  paste0(
    "Oclgrind: ", sub("( memory)? address 0x[0-9a-f]+", " memory", title), byte_text(title),
    if (length(items) > 0L) paste0(", by work item ", paste(items, collapse = " and ")),
    if (length(places) > 0L) paste0(", at ", paste(unique(places), collapse = " and ")), ".",
    if (grepl("race at local", title) && !is_same_value) " A barrier is missing between them."
  )
}

# The top 16 bits of an address number its buffer.
byte_text <- function(title) {
  digits <- regmatches(title, regexpr("(?<=address 0x)[0-9a-f]+", title, perl = TRUE))
  byte <- as.numeric(paste0("0x0", substring(digits, nchar(digits) - 11L), recycle0 = TRUE))
  if (length(byte) == 0L) "" else sprintf(
    " (byte %.0f of its buffer)", byte - (byte >= 2^47) * 2^48
  )
}
