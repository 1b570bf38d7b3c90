#' Check a kernel against an R function
#'
#' Runs a kernel and an R function on the same inputs, and says whether they agree. If they do not,
#' it experiments on the kernel, the reference and the devices. It names a cause only where an
#' experiment confirms it, and otherwise says that the cause is unknown.
#'
#' @section Inputs:
#' Give the kernel's arguments in `...`, by name or position, as values or as a `gpu_range()`. The
#' reference gets them by position, rounded to the types that the kernel declares. An argument keeps
#' its place when an optional one before it is left out.
#'
#' What you leave out is made: the bulk, both far tails, the edges of the support, both zeros,
#' subnormals, infinities, `NaN` and `NA`, at several awkward lengths. Scalars take a few ordinary
#' values, or their defaults. Made inputs are the same on every call, and `.Random.seed` is left
#' alone. If the reference is one of stats' distributions, the inputs are made for its family.
#'
#' @section Any kernel:
#' With `global`, the kernel may have any signature, and its arguments go as to [gpu_launch()],
#' `shared` included. The reference gets those that it names, and may also name `global`, `local`
#' and the kernel's macros. It gives a named list of buffers, or one vector if the kernel writes
#' just one.
#'
#' An output's tolerance follows from the number and size of the terms behind it, which are found
#' by moving the reference's inputs. So a sum may be taken in any order. Long sums are run again on
#' inputs that are rounded until every sum is exact, where one lost term shows among a million.
#'
#' The kernel runs three times between guard zones, in smaller groups, and on the host with its
#' work items in three orders. OpenCL C is also run on Oclgrind if that is installed, for at most
#' `getOption("strictgpu.oclgrind", 10)` seconds; `FALSE` leaves it out. The printed result says
#' what was not run. Indices are those of C, from 0.
#'
#' A parameter may have the name of one of the arguments here: it gets that argument if it would
#' otherwise have none. Spell ours with a dot, as `.local` or `.tolerance`, to give both.
#'
#' @section The verdict:
#' Error is counted in units in the last place (ULP) of the output's type. *Scaled error* is that
#' over one plus the condition number, which is estimated from the reference: it does not blame a
#' kernel for what a change in the last bit of an input would do. By default it may be 8 in single
#' precision and 16 in double, where the reference rounds as much as the kernel. Whole-number
#' outputs must be equal. `NA`, `NaN` and infinities must agree under every tolerance.
#'
#' Every kernel runs twice and must give the same results. Kernel text runs on poisoned buffers
#' with a guard after them, so that unwritten elements and overruns fail.
#'
#' Where the reference is a function of stats, or a special function of base R, that is known to be
#' wrong at an input, the report says so, and judges the kernel by another formula or with an
#' allowance.
#'
#' @section Limits:
#' * Made inputs (10,007 points) span the whole format, so they find the overflow in `sqrt(x * x +
#'   1.0f)`. Give a range if the kernel is not meant for such values.
#' * The verdict calls an elementwise reference at most ten times, and a launch's up to 40; a
#'   diagnosis takes more. Past 200,000 points the condition is estimated only where the error is
#'   over 1 ULP. For a Tukey quantile the reference can take seconds, so give your own inputs.
#' * A launch is tried only on your inputs, and coarser copies. Its reference must name all the data
#'   that it uses. `NA` counts as `NaN` there.
#' * An unwritten element of a launch passes if it starts right. Start outputs at `NaN`.
#' * A result whose order depends on atomics fails. Rounding that builds up over an iteration needs
#'   a `tolerance`.
#' * A write far beyond a guard zone can crash R on a CPU device.
#'
#' @param kernel A kernel from [gpu_kernel()], or a function such as [gpu_pgamma()] or
#'   [gpu_besselI()].
#' @param reference A vectorised R function. `NULL` means R's own function for one of ours, and
#'   the R function itself for a kernel that was made from one.
#' @param ... The kernel's arguments; see Inputs.
#' @param device One or more devices, or `"all"`. `NULL` means the kernel's own, or for a
#'   distribution the default; see [gpu_devices()].
#' @param precision `"double"` or `"single"`. `NULL` means the kernel's own, or double.
#' @param tolerance A limit on scaled error, or limits named `scaled`, `ulp`, `relative` or
#'   `absolute`, as in `c(relative = 1e-6, absolute = 1e-30)`. A point passes if it meets any of
#'   them. Errors are shown in the first.
#' @param subnormals If `FALSE`, points that fail only because subnormal numbers were flushed to
#'   zero are left out.
#' @param .n How many points to make, or the result's length if the kernel takes no vector.
#' @param global,local The range of a launch, as for [gpu_launch()]; see Any kernel.
#' @param defines Macros, which are added to the kernel's own: a named list, or several sets as a
#'   list of such lists or the rows of a data frame. `global`, `local` and the arguments of a launch
#'   may then be functions of the macros that they name, as in `local = function(TILE) TILE`. The
#'   first two may also be lists, with an element for each set.
#' @param min,max The ends of a range, which are included.
#' @return `gpu_verify()` gives an object of class `gpu_verification`, with
#'   [methods][summary.gpu_verification] and these elements:
#'   * `ok`: `TRUE` if every device passed.
#'   * `diagnosis`: a data frame with a row for each finding: `device`, `cause` and `text`. The
#'     causes are `"kernel"`, `"reference"`, `"driver"`, `"undefined"`, `"rounding"`,
#'     `"literals"`, `"subnormals"`, `"double_bits"`, `"precision"`, `"options"`, `"unwritten"`,
#'     `"overrun"`, `"unstable"`, `"length"`, `"missing"`, `"error"` and `"unknown"`. Notes have the
#'     causes `"stats"`, `"tie"` and `"underflow"`. A faulty reference still makes `ok` `FALSE`.
#'     A launch adds the causes `"dropped"`, `"barrier"`, `"race"`, `"overread"`, `"uninitialised"`
#'     and `"group_size"`, and the notes `"kept"`, `"order"`, `"drift"`, `"resolution"`,
#'     `"host"`, `"not_run"` and `"unchecked"`.
#'   * `sets`, for several sets of `defines`: a verification for each, or the message of the error
#'     that prevented one. Tables then begin with a column `defines`.
#'
#'   A reference that fails or gives the wrong length, or inputs that leave no number to compare,
#'   are errors of class `strictgpu_error_reference`.
#' @seealso [strictgpu_diagnosis], [gpu_compare()], [gpu_report()], [expect_gpu_matches()]
#' @examplesIf any(gpu_devices()$usable)
#' k <- gpu_kernel(file = system.file("examples", "dnorm.cl", package = "strictgpu"))
#' gpu_verify(k, dnorm, input = gpu_range(-10, 10), mu = 0, sigma = 1)
#'
#' # The same kernel is no logistic density.
#' gpu_verify(k, dlogis, input = 1:5, mu = 0, sigma = 1)$ok
#'
#' \donttest{
#' rows <- gpu_kernel("
#' __kernel void rows(__global const float* a, int n, __global float* sums) {
#'   float sum = 0.0f;
#'   for (int j = 1; j < n; j++) sum += a[get_global_id(0) + j * get_global_size(0)];
#'   sums[get_global_id(0)] = sum;
#' }")
#' a <- matrix(sin(1:4000), 4)
#' gpu_verify(rows, function(a) rowSums(a), a = a, n = ncol(a), sums = numeric(4), global = 4)
#' }
#' @export
gpu_verify <- function(kernel, reference = NULL, ..., device = NULL, precision = NULL,
                       tolerance = NULL, subnormals = TRUE, .n = NULL, global = NULL, local = NULL,
                       defines = NULL) {
  request <- verify_request(environment(), sys.call(), parent.frame(), rlang::list2(...))
  verify(request)
}

verify <- function(request) {
  for_each_set(request, if (is.null(request$global)) verify_elementwise else verify_launch)
}

verify_elementwise <- function(request) {
  local_random_seed()
  subject <- new_subject(request$kernel, check_precision(request$precision, null = TRUE))
  if (!is.null(request$local)) abort_missing("global")
  reference <- new_reference(request[["reference"]], subject, request$labels$reference)
  rules <- list(
    tolerance = check_tolerance(request$tolerance, subject$format),
    subnormals = check_flag(request$subnormals, "subnormals")
  )
  devices <- verify_devices(request$device, subject)
  if (!is.null(request$.n)) check_count(request$.n, ".n", max = .Machine$integer.max / 2)
  case <- new_case(subject, reference, make_batches(subject, reference, request$args, request$.n))

  # A script's log is spared the bar unless the run is large. cli shows it after two seconds.
  if (rlang::is_interactive() || max(case$starts) >= 5e5) {
    steps <- length(case$batches) * (length(devices) + 1L + sensitivity_evaluations)
    progress <- cli::cli_progress_bar("Verifying", total = steps, auto_terminate = FALSE)
    done <- 0L
    case$tick <- function() {
      done <<- min(done + 1L, steps - 1L)
      cli::cli_progress_update(id = progress, set = done)
    }
  }
  run <- if (length(devices) > 1L || identical(request$device, "all")) attempt_trial else run_trial
  trials <- lapply(devices, function(device) run(subject, device, case, rules))
  check_compared(trials, case)
  new_verification(request, subject, case, rules, trials, diagnose(subject, case, rules, trials))
}

# A reference, or the start of a child process, may draw random numbers.
local_random_seed <- function(frame = parent.frame()) {
  seed <- globalenv()$.Random.seed
  restore <- function() {
    if (is.null(seed)) {
      rlang::env_unbind(globalenv(), ".Random.seed")
    } else {
      rlang::env_poke(globalenv(), ".Random.seed", seed)
    }
  }
  do.call(on.exit, list(as.call(list(restore)), add = TRUE), envir = frame)
}

error_metrics <- c(
  scaled = "scaled error", ulp = "error in ULP", relative = "relative error",
  absolute = "absolute error"
)

default_tolerances <- c(single = 8, double = 16, whole = 0)

check_tolerance <- function(tolerance, format) {
  if (is.null(tolerance)) {
    return(c(scaled = default_tolerances[[format]]))
  }
  limits <- if (is.list(tolerance)) unlist(tolerance) else tolerance
  if (is.numeric(limits) && length(limits) == 1L && is.null(names(limits))) {
    names(limits) <- "scaled"
  }
  valid <- is.numeric(limits) && length(limits) > 0L && all(is.finite(limits) & limits >= 0) &&
    all(rlang::names2(limits) %in% names(error_metrics)) && !anyDuplicated(names(limits))
  if (!valid) {
    wanted <- "finite limits of 0 or more, named scaled, ulp, relative or absolute"
    abort_argument("tolerance", wanted, tolerance)
  }
  rlang::set_names(as.double(limits), names(limits))
}

# Device records, named by id. A device is always named from here on.
verify_devices <- function(device, subject) {
  devices <- if (identical(device, "all")) {
    usable_devices()
  } else if (is.character(device) && length(device) > 1L) {
    lapply(device, resolve_device)
  } else {
    list(resolve_device(device %||% subject$device, subject$needs))
  }
  if (length(devices) == 0L) {
    abort_gpu("device", c("No device can be used.", i = "gpu_sitrep() says what is missing."))
  }
  names(devices) <- vapply(devices, `[[`, "", "id")
  devices[!duplicated(names(devices))]
}

usable_devices <- function() Filter(function(device) device$usable, all_devices())

# A pass must rest on at least one number.
check_compared <- function(trials, case) {
  ran <- Filter(function(trial) is.null(trial$problem), trials)
  if (length(ran) == 0L) stop(trials[[1L]]$problem)
  for (trial in Filter(function(trial) trial$ok, ran)) {
    if (any(!is.na(trial$expected) & !has_status(trial, "flushed"))) next
    abort_gpu("reference", c(
      "These inputs leave nothing to compare.",
      x = if (any(has_status(trial, "flushed"))) {
        "Every number among them was left out by `subnormals = FALSE`."
      } else {
        "The reference is NA or NaN at every one of them."
      },
      i = "Give other inputs, or another reference."
    ))
  }
}
