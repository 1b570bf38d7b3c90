#' Compare a kernel's results between devices
#'
#' Runs a kernel on every device that can run it, and says whether they agree. It needs no
#' reference, and so cannot see a mistake that all devices share.
#'
#' One device, the host if it can run the kernel, takes the place of the reference in
#' [gpu_verify()], and twice the tolerance is allowed, since both sides round. If the others agree
#' with each other and not with that one, one of them takes its place. Every buffer that the kernel
#' can write is compared. The checks for overruns, races and missing barriers are those of
#' `gpu_verify()`.
#'
#' @param k A kernel from [gpu_kernel()], or a function such as [gpu_pgamma()].
#' @param ... The kernel's arguments: with `global` as for [gpu_launch()], and otherwise as for a
#'   call of an elementwise kernel.
#' @param device The devices to compare, or `"all"`.
#' @inheritParams gpu_verify
#' @return A [verification][summary.gpu_verification], with these elements among others:
#'   * `ok`: `TRUE` if two or more devices ran and agree, `FALSE` if any differs or has a fault, and
#'     `NA` if only one could run the kernel and no fault was seen.
#'   * `devices`: a data frame of `device`, `name`, `ran`, and the `reason` if it did not.
#'   * `diagnosis`: as for `gpu_verify()`. A device that disagrees has the cause `"differs"`.
#' @examplesIf any(gpu_devices()$usable)
#' k <- gpu_kernel(file = system.file("examples", "dnorm.cl", package = "strictgpu"))
#' \donttest{
#' gpu_compare(k, input = -3:3, mu = 0, sigma = 1)
#' }
#' @export
gpu_compare <- function(k, ..., global = NULL, local = NULL, defines = NULL, device = "all",
                        precision = NULL, tolerance = NULL, subnormals = TRUE, .n = NULL) {
  request <- verify_request(environment(), sys.call(), parent.frame(), rlang::list2(...), "k")
  for_each_set(request, compare_devices)
}

compare_devices <- function(request) {
  local_random_seed()
  job <- if (is.null(request$global)) elementwise_job(request) else launch_job(request)
  request$device <- request$device %||% "all"
  devices <- verify_devices(request$device, list())
  local_job_progress(job, "Comparing")
  if (!is.null(job$kernel)) job$simulation <- simulate_launch(job)
  openings <- lapply(devices, first_runs, job = job)
  check_some_ran(openings)
  job$fields <- output_fields(job, writable_buffers(job))
  ran <- Filter(function(opening) is.null(opening$problem), openings)
  ran <- ran[order(names(ran) != "host")]
  judge_by <- function(opening) {
    adopt_device(job, opening)
    lapply(openings, launch_trial, job = job)
  }
  trials <- judge_by(ran[1L][[1L]])
  differs <- function(trials) names(Filter(function(x) "differs" %in% names(x$findings), trials))
  if (length(ran) > 2L && length(differs(trials)) == length(ran) - 1L) {
    others <- judge_by(ran[[2L]])
    trials <- if (length(differs(others)) == 1L) others else judge_by(ran[[1L]])
  }
  new_comparison(request, job, trials)
}

# Makes a device the job's model. A float kernel's own rounding would drown finer steps.
adopt_device <- function(job, opening) {
  job$condition <- job$coarse_1 <- job$coarse_2 <- NULL
  job$baseline <- opening$device
  job$is_own_model <- TRUE
  job$slack <- 2
  job$steps$single <- 2^-c(8, 14)
  job$inputs <- names(job$args)
  if (is.null(opening)) {
    job$expected <- flat_values(job, job$args)
    return(invisible())
  }
  job$expected <- flat_values(job, opening$runs[[1L]]$results)
  if (length(job$expected) == 0L) {
    abort_gpu("reference", "The kernel has no output: there is nothing to compare.")
  }
  run <- job$load(opening$device)$run
  job$model <- function(args) {
    or_null(flat_values(job, run(args)$results)) %||% rep(NaN, length(job$expected))
  }
}

# An elementwise call as a job, with its result as the buffer "output".
elementwise_job <- function(request) {
  if (!is.null(request$local)) abort_missing("global")
  subject <- new_subject(request$kernel, check_precision(request$precision, null = TRUE))
  if (!is.null(request$.n)) check_count(request$.n, ".n", max = .Machine$integer.max / 2)
  absent <- setdiff(
    names(subject$types), c(names(match_inputs(request$args, subject)), subject$optional)
  )
  if (length(absent) > 0L) abort_missing(absent[[1L]])
  batch <- make_batches(subject, list(is_own = TRUE), request$args, request$.n)[[1L]]
  layout <- function(type, passing, read_only) {
    fields <- list(
      list(path = character(), type = if (type == "flag") "int" else type, offsets = 0)
    )
    list(
      passing = passing, read_only = read_only, form = "scalar", size = 8, lanes = 1L,
      fields = fields
    )
  }
  passing <- ifelse(lengths(batch$args) > 1L, "global", "value")
  layouts <- Map(layout, subject$types[names(batch$args)], passing, TRUE)
  output <- utils::tail(make.unique(c(names(layouts), "output")), 1L)
  layouts[[output]] <- layout(c(real_types, whole = "long")[[subject$format]], "global", FALSE)
  args <- c(batch$args, rlang::set_names(list(rep(NaN, batch$n)), output))
  job <- new_job(request, kernel_label(subject, request), subject$precision, args, layouts)
  job$is_elementwise <- TRUE
  job$load <- function(device) {
    job$loaded[[device$id]] <- job$loaded[[device$id]] %||%
      load_elementwise(job, subject, device, batch, output)
    job$loaded[[device$id]]
  }
  job
}

load_elementwise <- function(job, subject, device, batch, output) {
  loaded <- subject$load(device)
  run <- function(args, poison = guard_poison(job, 1L), local = NULL) {
    job$tick()
    pass <- if (identical(poison, guard_poison(job, 1L))) 1L else 2L
    outcome <- loaded$run(args[names(batch$args)], batch$n, pass)
    values <- as.double(outcome$values)
    past <- outcome$overrun
    outside <- data.frame(
      parameter = output, side = "after", index = batch$n + min(past, Inf) - 1, count = length(past)
    )
    list(
      results = rlang::set_names(list(values), output), outside = outside[length(past) > 0L, ],
      poisoned = outcome$poisoned
    )
  }
  list(run = run, program = function() loaded$program(batch$args))
}

new_comparison <- function(request, job, trials) {
  result <- new_launch_verification(
    request, job, trials, job$baseline$id %||% "itself", "gpu_compare"
  )
  unusable <- if (identical(request$device, "all")) Filter(function(x) !x$usable, all_devices())
  devices <- c(lapply(result$trials, `[[`, "device"), unusable)
  reasons <- c(
    vapply(
      result$trials, function(x) if (is.null(x$problem)) NA_character_ else unmet_line(x$problem),
      ""
    ),
    vapply(unusable, `[[`, "", "problem")
  )
  result$devices <- data.frame(
    device = vapply(devices, `[[`, "", "id"), name = vapply(devices, `[[`, "", "name"),
    ran = is.na(reasons), reason = reasons, row.names = NULL
  )
  if (result$ok && all(is.na(job$expected))) {
    abort_gpu("reference", "Every result is NA or NaN: there is nothing to compare.")
  }
  if (result$ok && any(vapply(trials, function(trial) isTRUE(trial$is_idle), NA))) {
    abort_gpu("reference", "The kernel wrote nothing: there is nothing to compare.")
  }
  if (result$ok && sum(result$devices$ran) < 2L) result$ok <- NA
  class(result) <- c("gpu_comparison", class(result))
  result
}

#' @export
format.gpu_comparison <- function(x, ...) {
  ran <- x$devices$device[x$devices$ran]
  title <- if (isTRUE(x$ok)) {
    sprintf("agrees on %s", toString(ran))
  } else if (is.na(x$ok)) {
    sprintf("ran on one device only, %s, so there was nothing to compare it with", ran)
  } else if ("differs" %in% x$diagnosis$cause) {
    sprintf("differs between %s", toString(ran))
  } else {
    "has a fault"
  }
  unusable <- x$devices[!x$devices$device %in% names(x$trials), ]
  c(
    sprintf("%s: %s %s", verdict_word(x$ok), x$kernel, title),
    if (length(ran) > 1L) sprintf("Expected values are those of %s.", x$reference),
    sprintf("%s cannot be used: %s.", unusable$device, unusable$reason),
    launch_lines(x)
  )
}
