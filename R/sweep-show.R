# A sweep in words, and as a picture.

sweep_point <- function(x) {
  digits <- if (x$precision == "single") 9L else 17L
  sprintf(
    "%s gives %.*g, not %.*g", toString(sprintf("%s = %.*g", x$parameters, digits, x$at)),
    digits, x$result, digits, x$expected
  )
}

#' @rdname gpu_sweep
#' @param x A sweep.
#' @export
print.gpu_sweep <- function(x, ...) {
  infinite <- sum(x$bins$infinite)
  writeLines(c(
    sprintf(
      "<gpu_sweep> %s() in %s precision on %s, against %s", x$kernel, x$precision, x$device,
      x$reference
    ),
    if (x$exhaustive) {
      sprintf("Tried every one of %s.", count_of(x$count, "float"))
    } else {
      sprintf("Searched %s, so there may be worse.", count_of(x$count, "input"))
    },
    if (infinite > 0) {
      c(
        sprintf(
          "At %s only one of the two is NaN or out of range: %s.", count_of(infinite, "input"),
          sweep_point(x)
        ),
        sprintf("Elsewhere the worst error is %.4g ULP.", max(x$bins$worst))
      )
    } else if (x$worst > 0) {
      sprintf("The worst error is %.4g ULP: %s.", x$worst, sweep_point(x))
    } else {
      "Every result equals the reference's."
    },
    if (x$flushes) "The device flushes subnormal floats, so those are not judged."
  ))
  invisible(x)
}

#' @rdname gpu_sweep
#' @export
plot.gpu_sweep <- function(x, ...) {
  bins <- x$bins
  bins$input <- ifelse(is.finite(bins$from), bins$from, bins$to)
  bins <- bins[is.finite(bins$input), ]
  if (nrow(bins) == 0L) abort_gpu("argument", "This sweep has no finite input to draw.")
  across <- sweep_scale(bins$input)
  is_wild <- bins$infinite > 0
  up <- error_scale(c(bins$worst, Inf[any(is_wild)]), 0.5)
  settings <- list(
    xlim = range(across$places), ylim = up$range, xlab = x$parameters[[1L]], ylab = "",
    main = sprintf("%s on %s: worst %.4g ULP", x$kernel, x$device, x$worst), pch = 16L, cex = 0.45,
    col = plot_colours[["passed"]], axes = FALSE, frame.plot = TRUE
  )
  before <- graphics::par(mar = c(4.1, 5.1, 3.1, 1.1))
  on.exit(graphics::par(before))
  do.call(graphics::plot, c(
    list(across$places, up$place(bins$worst)), utils::modifyList(settings, list(...))
  ))
  graphics::points(across$places[is_wild], up$place(rep(Inf, sum(is_wild))),
    pch = 4L, col = plot_colours[["failed"]]
  )
  graphics::abline(h = up$place(0.5), lty = 2L, col = plot_colours[["tolerance"]])
  graphics::axis(1L, across$at, across$labels)
  graphics::axis(2L, up$at, up$labels, las = 1L)
  graphics::title(ylab = "worst error in ULP", line = 3.8)
  invisible(x)
}

# Linear over a narrow range. Otherwise each power of ten is as wide as any other.
sweep_scale <- function(x) {
  sizes <- abs(x[x != 0])
  if (length(sizes) == 0L || max(sizes) < 100 * min(sizes)) {
    at <- pretty(range(x) / 4) * 4
    return(list(places = x, at = at, labels = power_text(at)))
  }
  lowest <- floor(log10(min(sizes)))
  place <- function(x) sign(x) * pmax(log10(abs(x)) - lowest + 1, 0)
  powers <- unique(round(pretty(log10(range(sizes)), if (min(x) < 0 && max(x) > 0) 3L else 6L)))
  marks <- 10^powers[powers > lowest & powers < 309]
  marks <- c(-marks, 0, marks)
  list(places = place(x), at = place(marks), labels = power_text(marks))
}
