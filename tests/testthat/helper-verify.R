# Kernel text from the statements of its body, which see `i` and `x = input[i]`.
kernel_text <- function(body, type = "float", scalars = character(), output = type) {
  scalars <- paste(sprintf(", const %s %s", type, scalars), collapse = "")
  sprintf(
    "__kernel void f(__global %s* output, const unsigned int count, __global const %s* input%s) {
       const size_t i = get_global_id(0);
       const %s x = input[i];
       %s
     }",
    output, type, scalars, type, body
  )
}

# A normal density in `type`, whose body also sees `mu`, `sigma` and `z`.
density_text <- function(body, type = "float") {
  kernel_text(sprintf("const %s z = (x - mu) / sigma; %s", type, body), type, c("mu", "sigma"))
}

example_kernel <- function(device = NULL) {
  gpu_kernel(file = system.file("examples", "dnorm.cl", package = "strictgpu"), device = device)
}

# Devices that promise all of IEEE 754, on which a right kernel passes every made input.
sound_devices <- function(precision = "single") {
  Filter(function(id) gpu_device(id)$subnormals, test_devices(precision))
}

# The device for tests of gpu_verify() itself: the host builds a kernel once for all lengths.
one_device <- function() {
  devices <- sound_devices("double")
  testthat::skip_if(length(devices) == 0L, "no device has subnormals and double precision")
  c(intersect("host", devices), devices)[[1L]]
}

# Skips the diagnosis, which builds each failing kernel on every device and in both precisions.
verdict_of <- function(kernel, reference, ..., tolerance = NULL, .n = NULL) {
  subject <- new_subject(kernel)
  reference <- new_reference(reference, subject, NULL)
  case <- new_case(subject, reference, make_batches(subject, reference, list(...), .n))
  rules <- list(tolerance = check_tolerance(tolerance, subject$format), subnormals = TRUE)
  run_trial(subject, resolve_device(subject$device), case, rules)
}

causes <- function(verification) verification$diagnosis$cause

printed <- function(x) gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))

skip_without_witness <- function(precision = "single") {
  testthat::skip_if(length(sound_devices(precision)) < 2L, "there is only one sound device")
}

# One kernel for many expressions in `x`, so that each device builds it once. Gives a function that
# verifies the one of that name.
expression_verifier <- function(expressions, type, device = one_device()) {
  lines <- sprintf("if (which == %d) output[i] = %s;", seq_along(expressions), expressions)
  text <- kernel_text(paste(lines, collapse = "\n"), type, "which")
  k <- gpu_kernel(text, device = device)
  function(name, reference, ...) {
    gpu_verify(k, function(x, which) reference(x), ..., which = match(name, names(expressions)))
  }
}
