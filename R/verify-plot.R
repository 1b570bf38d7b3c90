# Pictures of a verification. Both kinds draw the same points on the same scales.

# A list: `points` (device, x, y, failed), with x and y already on the scales that `x` and `y`
# describe (at, labels, title); `limit`, the tolerance on that scale; and `title`.
plot_layout <- function(verification, input = NULL) {
  verification <- shown_set(verification)
  if (length(ran_trials(verification)) == 0L) {
    abort_gpu("argument", "The kernel was stopped on every device, so there is nothing to draw.")
  }
  inputs <- inputs_at(verification$inputs, seq_len(max(verification$inputs$starts)))
  inputs <- Filter(Negate(is.character), inputs)
  varies <- vapply(inputs, function(x) any(x != x[!is.na(x)][1L], na.rm = TRUE), NA)
  if (!is.null(input) && !rlang::is_string(input, names(inputs))) {
    abort_argument("input", paste("one of", toString(quoted(names(inputs)))), input)
  }
  input <- input %||% c(names(inputs)[varies], names(inputs), "")[[1L]]
  values <- if (nzchar(input)) {
    as.double(inputs[[input]])
  } else {
    seq_len(max(verification$inputs$starts))
  }
  x <- input_scale(values)
  trials <- ran_trials(verification)
  y <- error_scale(
    unlist(lapply(trials, `[[`, "error"), use.names = FALSE), verification$tolerance[[1L]]
  )

  labels <- vapply(trials, function(trial) {
    failed <- sum(is_failure(trial))
    verdict <- if (trial$ok) {
      "pass"
    } else if (failed == 0L) {
      "FAIL"
    } else {
      paste(count_of(failed), "failed")
    }
    sprintf("%s (%s): %s", trial$device$id, short_name(trial$device$name), verdict)
  }, "")
  points <- Map(trials, labels, f = function(trial, label) {
    failed <- is_failure(trial)
    keep <- which(is.finite(values) & !is.na(trial$error))
    thinned(list2DF(list(
      device = factor(rep(label, length(keep)), labels), x = x$place(values[keep]),
      y = y$place(trial$error[keep]), failed = failed[keep]
    )))
  })
  x$title <- if (nzchar(input)) input else "element"
  y$title <- error_metrics[[names(verification$tolerance)[[1L]]]]
  list(
    points = do.call(rbind, unname(points)), x = x, y = y,
    limit = y$place(verification$tolerance[[1L]]),
    title = sprintf(
      "%s against %s, %s precision", verification$kernel, verification$reference,
      verification$precision
    )
  )
}

# Of points that would be drawn on top of each other, one is enough. Failures are drawn last.
thinned <- function(points, cells = 600) {
  if (nrow(points) == 0L) {
    return(points)
  }
  cell <- function(x) round((x - min(x)) / max(max(x) - min(x), 1e-300) * cells)
  key <- (cell(points$x / 2) * (cells + 1) + cell(points$y)) * 2 + points$failed
  points <- points[!duplicated(key), ]
  points[order(points$failed), ]
}

power_text <- function(x) sub("e([-]?)[+]?0*", "e\\1", sprintf("%g", x))

# Linear, unless that would crowd most inputs into a corner.
input_scale <- function(values) {
  values <- values[is.finite(values)]
  if (length(values) == 0L) values <- 0
  sizes <- abs(values[values != 0])
  if (length(sizes) == 0L || max(sizes) < 100 * stats::quantile(sizes, 0.6)) {
    at <- pretty(range(values) / 4) * 4
    return(list(place = identity, at = at, labels = power_text(at), range = range(values)))
  }
  # Twice logarithmic, since made inputs span the whole format and their bulk lies near 1.
  unit <- 10^max(floor(log10(stats::quantile(sizes, 0.4, names = FALSE))), -300)
  place <- function(x) sign(x) * log1p(log(abs(x) / 2 + unit / 2) - log(unit / 2))
  marks <- 10^(log10(unit) + c(0, 2, 8, 30, 250))
  marks <- c(-marks, 0, marks)
  marks <- marks[is.finite(marks) & marks >= min(values) & marks <= max(values)]
  list(place = place, at = place(marks), labels = power_text(marks), range = place(range(values)))
}

# Logarithmic, with a row below for errors of 0 and one above for those that have no size.
error_scale <- function(errors, limit) {
  sizes <- log10(c(errors[is.finite(errors) & errors > 0], limit[limit > 0]))
  if (length(sizes) == 0L) sizes <- 0
  top <- ceiling(max(sizes))
  anchor <- if (limit > 0) floor(log10(limit)) else floor(min(sizes))
  bottom <- min(max(floor(min(sizes)), anchor - 4), top - 1)
  gap <- (top - bottom) / 8
  marks <- unique(round(pretty(c(bottom, top))))
  marks <- marks[marks >= bottom & marks <= top]
  has_top <- any(is.infinite(errors))
  place <- function(error) {
    ifelse(error == 0, bottom - gap, pmin(pmax(log10(error), bottom), top + gap))
  }
  at <- c(bottom - gap, marks, if (has_top) top + gap)
  list(
    place = place, at = at, labels = c("0", power_text(10^marks), if (has_top) "Inf"),
    range = range(at, top)
  )
}

plot_colours <- c(passed = "#0072B2", failed = "#D55E00", tolerance = "grey30")

#' @rdname summary.gpu_verification
#' @export
plot.gpu_verification <- function(x, input = NULL, ...) {
  layout <- plot_layout(x, input)
  panels <- split(layout$points, layout$points$device)
  columns <- ceiling(length(panels) / 3)
  before <- graphics::par(
    mfrow = c(ceiling(length(panels) / columns), columns), mar = c(3.2, 4.8, 1.8, 1),
    oma = c(0, 0, 3, 0), mgp = c(2, 0.6, 0), cex = 0.85
  )
  on.exit(graphics::par(before))
  for (label in names(panels)) {
    points <- panels[[label]]
    graphics::plot(
      points$x, points$y,
      xlim = layout$x$range, ylim = layout$y$range, axes = FALSE, frame.plot = TRUE,
      xlab = layout$x$title, ylab = "", pch = ifelse(points$failed, 4L, 16L),
      cex = ifelse(points$failed, 0.8, if (nrow(points) > 200L) 0.55 else 0.9),
      col = plot_colours[points$failed + 1L]
    )
    graphics::axis(1L, layout$x$at, layout$x$labels)
    graphics::axis(2L, layout$y$at, layout$y$labels, las = 1L)
    graphics::title(ylab = layout$y$title, line = 3.6)
    graphics::title(label, adj = 0, font.main = 1L, cex.main = 1)
    graphics::abline(h = layout$limit, lty = 2L, col = plot_colours[["tolerance"]])
  }
  graphics::mtext(layout$title, outer = TRUE, line = 1.4, font = 2L)
  graphics::mtext(plot_key, outer = TRUE, line = 0.2, cex = 0.8)
  invisible(x)
}

plot_key <- "The dashed line is the tolerance; crosses are failures."

#' @rdname summary.gpu_verification
#' @exportS3Method ggplot2::autoplot
autoplot.gpu_verification <- function(object, input = NULL, ...) { # nolint: object_name_linter.
  layout <- plot_layout(object, input)
  points <- layout$points
  outcomes <- c("passed", "failed")
  points$outcome <- factor(outcomes[points$failed + 1L], outcomes)
  columns <- rlang::syms(
    c(x = "x", y = "y", colour = "outcome", shape = "outcome", size = "outcome")
  )
  ggplot2::ggplot(points, do.call(ggplot2::aes, columns)) +
    ggplot2::geom_point(show.legend = FALSE) +
    ggplot2::geom_hline(
      yintercept = layout$limit, linetype = "dashed", colour = plot_colours[["tolerance"]]
    ) +
    ggplot2::scale_colour_manual(values = plot_colours[outcomes], limits = outcomes) +
    ggplot2::scale_shape_manual(values = c(passed = 16L, failed = 4L), limits = outcomes) +
    ggplot2::scale_size_manual(
      values = c(passed = if (nrow(points) > 200L) 0.7 else 1.5, failed = 1.5), limits = outcomes
    ) +
    ggplot2::scale_x_continuous(layout$x$title, layout$x$at, NULL, labels = layout$x$labels) +
    ggplot2::scale_y_continuous(layout$y$title, layout$y$at, NULL, labels = layout$y$labels) +
    ggplot2::coord_cartesian(layout$x$range, layout$y$range) +
    ggplot2::facet_wrap("device", ncol = ceiling(nlevels(points$device) / 3), drop = FALSE) +
    ggplot2::labs(title = layout$title, subtitle = plot_key) +
    ggplot2::theme_bw()
}
