# Probes that go on from their known answers to every float. The column `swept` of
# inst/probes/probes.csv has the expression.

check_sweep <- function(sweep) {
  if (rlang::is_bool(sweep)) {
    return(sweep)
  }
  if (!is.numeric(sweep) || length(sweep) != 2L || !isTRUE(sweep[[1L]] <= sweep[[2L]])) {
    abort_argument("sweep", "TRUE, FALSE, or c(lo, hi) with lo <= hi", sweep)
  }
  float_span(sweep)
  sweep
}

# A function from a probe's result to its result with the sweep. It sends its progress, which also
# shows that the driver has not hung.
probe_sweeper <- function(job, probes, send) {
  probes <- names(Filter(function(probe) nzchar(probe$swept), probe_table()[probes]))
  last <- Sys.time()
  function(result) {
    if (!result$probe %in% probes || result$status == "skip" || result$kind != "wrong-result") {
      return(result)
    }
    progress <- function(fraction) {
      if (difftime(Sys.time(), last, units = "secs") > 0.5) {
        last <<- Sys.time()
        send(list(progress = (match(result$probe, probes) - 1 + fraction) / length(probes)))
      }
    }
    probe <- probe_table()[[result$probe]]
    swept <- tryCatch(
      sweep_probe(probe, job$device, if (is.numeric(job$sweep)) job$sweep, progress),
      strictgpu_error_device = function(error) unswept(probe, "no device has doubles"),
      strictgpu_error = function(error) probe_error(probe, error)
    )
    if (result$status == "pass") {
      return(swept)
    }
    result$detail <- paste0(result$detail, ". ", swept$detail)
    result
  }
}

unswept <- function(probe, reason) {
  detail <- paste("The known answers were tried, but not every float:", reason)
  probe_result(probe$probe, "skip", detail, lasting = FALSE)
}

sweep_probe <- function(probe, device, range, progress) {
  if (!device$inf_nan || !device$rounds_to_nearest) {
    return(unswept(probe, "the device declares that it does not overflow to infinity"))
  }
  rlang::local_options(strictgpu.cache_size = 0) # it is the compiler that is on trial
  names <- all.vars(str2lang(probe$swept))
  text <- sprintf(
    "__kernel void sweep(__global float* output, const unsigned int count, %s) {
       output[get_global_id(0)] = %s;
     }",
    toString(paste("__global const float*", names)),
    gsub("\\b([xy])\\b", "\\1[get_global_id(0)]", probe$swept)
  )
  side <- sweep_side(gpu_kernel(text, device = device$id))
  found <- run_sweep(side, list(), NULL, range, progress)
  limit <- if (device$profile == "embedded") probe$embedded_ulp else probe$ulp
  tried <- count_of(found$count, if (found$exhaustive) "float" else "searched pair")
  detail <- sprintf("Worst error %.3g ULP in %s, limit %g", found$worst, tried, limit)
  # The truth has an error of its own, of a few ULP of a double.
  if (found$worst <= limit + 1e-6) {
    return(probe_result(probe$probe, "pass", detail))
  }
  probe_result(probe$probe, "fail", paste0(detail, ": ", sweep_point(found)))
}
