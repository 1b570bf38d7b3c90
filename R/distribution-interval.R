#' The probability of an interval
#'
#' The logarithm of P(`from` < X <= `to`), as truncated and interval-censored likelihoods need it.
#' It keeps its digits where the interval is narrow, and where it lies far out in a tail. An
#' [R kernel][r_kernels] or a [model][gpu_model] may call it, and it has derivatives.
#'
#' Where the smaller tail changes by a quarter or more over the interval, the result comes from the
#' two tails. Otherwise the density is integrated or summed. The `"tukey"` family has no density, so
#' the tail's change is interpolated from wider intervals, to about 10 digits. A narrow
#' interval's result is a log density plus a log width, and has the rounding error of the larger.
#'
#' @param from,to The ends of the intervals. An empty interval gives `-Inf`.
#' @param family The name of a family of [gpu_distributions], such as `"gamma"`.
#' @param ... Its parameters, as in stats.
#' @inheritParams gpu_distributions
#' @return A numeric vector, or a [gpu_vector()] if any argument is one.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' gpu_log_interval(c(40, 1), c(41, 1 + 1e-12), "norm")
#'
#' # The log density of a gamma distribution that is truncated to (1, 3].
#' truncated <- gpu_kernel(function(x, a) {
#'   dgamma(x, a, log = TRUE) - gpu_log_interval(1, 3, "gamma", shape = a)
#' })
#' truncated(c(1.5, 2), 4)
#' @export
gpu_log_interval <- function(from, to, family, ..., precision = "double", device = NULL) {
  if (missing(from)) abort_missing("from")
  if (missing(to)) abort_missing("to")
  if (missing(family)) abort_missing("family")
  parameters <- interval_arguments(family, list(...))
  args <- c(list(from = from, to = to), parameters)
  for (name in names(args)) check_numbers(args[[name]], name)
  name <- paste(c("interval", family, names(args)), collapse = " ")
  if (is.null(operations[[name]])) {
    fn <- interval_function(family, names(parameters))
    tree <- translate_function(fn, names(args), 0)$tree
    operations[[name]] <- new_operation("log_interval", names(args), tree, coerces = TRUE)
  }
  applied(operations[[name]], args, precision, device, missing(precision))
}

# `args`, which may be expressions, under the full names of the family's parameters.
interval_arguments <- function(family, args) {
  if (!rlang::is_string(family, names(families))) {
    abort_argument("family", "the name of a family, such as \"gamma\"", family)
  }
  signature <- as.function(c(families[[family]]$formals, list(NULL)))
  places <- as.call(c(as.name(paste0("p", family)), rlang::set_names(seq_along(args), names(args))))
  places <- unlist(match_arguments(signature, places))
  parameters <- rlang::set_names(args[places], as.character(names(places)))
  if ("ncp" %in% names(parameters) && is_central(parameters$ncp)) parameters$ncp <- NULL
  match_distribution(find_distribution(paste0("p", family)), c(list(q = 0), parameters))
  parameters
}

translate_interval <- function(expr, scope) {
  args <- as.list(match.call(function(from, to, family, ...) NULL, expr))[-1L]
  is_own <- rlang::names2(args) %in% c("from", "to", "family")
  family <- if (sum(is_own) == 3L) outside_text(args$family, scope)
  if (is.null(family)) {
    advice <- "Give both ends and a string, as in `gpu_log_interval(a, b, \"norm\", mean = m)`."
    abort_translation(expr, "A kernel cannot make this call with these arguments.", advice)
  }
  parameters <- interval_arguments(family, args[!is_own])
  fn <- interval_function(family, names(parameters))
  after(translate_all(c(args[c("from", "to")], parameters), scope), function(trees) {
    note_call(expr, scope)
    elementwise_tree(trees, function(x) run_steps(inline_call(fn, x, scope, is_ours = TRUE)), scope)
  })
}

# Gives the kernel library each sg_log_interval_FAMILY() that `text` names, written from the R
# kernel.
supply_intervals <- function(text) {
  prefix <- "sg_log_interval_"
  if (!any(grepl(prefix, text, fixed = TRUE))) {
    return(invisible())
  }
  named <- names(family_rows)[paste0(prefix, names(family_rows)) %in% cpp_words(text)]
  for (family in setdiff(named, the$intervals)) {
    parameters <- names(family_rows[[family]]$kernels[[family]])
    fn <- interval_function(stats_family(family), if (family == "exp") "rate" else parameters)
    if (family == "exp") {
      fn <- rlang::new_function(formals(function(from, to, scale) NULL), bquote({
        rate <- 1 / scale
        .(body(fn))
      }), environment(fn))
    }
    parameters <- names(formals(fn))
    tree <- translate_function(fn, parameters, 0)$tree
    cpp_add_to_library(new_operation(paste0(prefix, family), parameters, tree))
    the$intervals <- c(the$intervals, family)
  }
}

# An R kernel of `from`, `to` and the parameters with these names.
interval_function <- function(family, names) {
  law <- function(kind, x, ...) {
    as.call(
      c(as.name(paste0(kind, family)), x, sapply(names, as.name, simplify = FALSE), list(...))
    )
  }
  tail <- function(x) law("p", x, lower.tail = quote(is_lower), log.p = TRUE)
  density <- function(x) law("d", x, log = TRUE)
  row <- families[[family]]
  narrow <- if (row$discrete) {
    summed_masses(density, family)
  } else if ("d" %in% row$kinds) {
    integrated_density(density, smooth_reach(family, names), family == "beta")
  } else {
    interpolated_change(tail)
  }
  body <- bquote({
    is_lower <- isTRUE(.(law("p", quote(from))) < 0.5)
    outer <- .(tail(quote(ifelse(is_lower, to, from))))
    inner <- .(tail(quote(ifelse(is_lower, from, to))))
    if (is.na(outer) | is.na(inner)) {
      outer + inner
    } else if (to <= from | outer == -Inf) {
      -Inf
    } else if (inner == -Inf) {
      outer
    } else if (outer - inner > 0.25) {
      outer + log1mexp(outer - inner)
    } else {
      .(narrow)
    }
  })
  formals <- rlang::rep_named(c("from", "to", names), list(rlang::missing_arg()))
  rlang::new_function(formals, body, rule_home())
}

# The distance from `x` to the nearest point, real or complex, at which the density is not smooth.
smooth_reach <- function(family, names) {
  given <- function(name) if (name %in% names) as.name(name) else families[[family]]$formals[[name]]
  switch(family,
    norm = ,
    unif = Inf,
    logis = ,
    cauchy = bquote(hypot(x - .(given("location")), .(given("scale")))),
    t = quote(hypot(x, sqrt(df))),
    beta = quote(pmin(x, 1 - x)),
    quote(x)
  )
}

# Adds the integral of exp(height - top) from `x` to `last`, over `unit`, to `total`. `height` is a
# function of `x + offset`. Each panel has the eight nodes of Gauss and Legendre.
gauss_panels <- function(height, reach) {
  bquote(for (panel in seq_len(12000)) {
    end <- pmin(x + 0.25 * .(reach), last)
    if (end <= x) end <- last
    half <- (end - x) / 2
    for (j in seq_len(8)) {
      pair <- (j + 1L) %/% 2L
      node <- c(
        0.18343464249564980, 0.52553240991632899, 0.79666647741362674, 0.96028985649753623
      )[pair]
      weight <- c(
        0.36268378337836198, 0.31370664587788729, 0.22238103445337447, 0.10122853629037626
      )[pair]
      offset <- half * (1 + ifelse(j == 2L * pair, node, -node))
      total <- total + (end - x) / unit / 2 * weight * exp(.(height) - top)
    }
    x <- end
    if (x >= last) break
  })
}

integrated_density <- function(density, reach, is_beta) {
  height <- density(quote(x + offset))
  # Near 1 a node is rounded by much of its distance from there, of which the density has a power.
  if (is_beta) {
    height <- bquote(
      .(height) + (shape2 - 1) * log1p(((x + offset) - x - offset) / (1 - (x + offset)))
    )
  }
  bquote({
    x <- from
    last <- to
    first <- .(density(quote(from)))
    top <- .(density(quote(to)))
    # At an atom the density is infinite.
    if (first < Inf) top <- (first + top) / 2
    total <- 0
    # A share of a subnormal width would underflow.
    unit <- ifelse(to - from < 2^-100, 2^-100, 1)
    .(gauss_panels(height, reach))
    if (top == -Inf) -Inf else top + log(total) + log(unit)
  })
}

# The log tail's change over an interval, divided by its width in log(x), is an even function of
# that width. Lagrange's polynomial carries it inwards from six wider intervals with the same
# middle.
interpolated_change <- function(tail) {
  bquote({
    change <- outer - inner
    half <- log1p((to - from) / from) / 2
    if (half < 0.03) {
      middle <- from * exp(half)
      change <- 0
      for (turn in seq_len(12)) {
        j <- (turn + 1L) %/% 2L
        step <- ifelse(turn == 2L * j, 0.005, -0.005) * j
        weight <- ifelse(is_lower, half, -half) / step
        for (k in seq_len(6)) if (k != j) weight <- weight * ((half / 0.005)^2 - k^2) / (j^2 - k^2)
        change <- change + weight * (.(tail(quote(middle * exp(step)))) - outer)
      }
    }
    outer + log1mexp(pmax(change, 0))
  })
}

# Masses are added one by one near 0, and if they are few. Many that change so little are the
# integral of a parabola through the logarithms of the nearest three, with Euler's first correction.
summed_masses <- function(density, family) {
  whole <- function(x) {
    if (family == "signrank") bquote(round(.(x) + 1e-7)) else bquote(floor(.(x) + 1e-7))
  }
  height <- bquote({
    count <- round(x + offset)
    shift <- (x - count) + offset
    here <- .(density(quote(count)))
    ahead <- .(density(quote(count + 1))) - here
    behind <- here - .(density(quote(count - 1)))
    slope <- (ahead + behind) / 2
    bend <- ahead - behind
    here + shift * (slope + shift * bend / 2) - (bend + slope^2) / 24
  })
  bquote({
    first <- .(whole(quote(from))) + 1
    last <- .(whole(quote(to)))
    top <- .(density(quote(first)))
    singly <- last - first + 1
    if (singly > 4096) singly <- pmin(singly, pmax(40000 - first, 0))
    total <- lost <- 0
    for (turn in seq_len(singly)) {
      part <- exp(.(density(quote(first + (turn - 1)))) - top) - lost
      more <- total + part
      lost <- (more - total) - part
      total <- more
    }
    if (singly <= last - first) {
      x <- first + singly - 0.5
      last <- last + 0.5
      unit <- 1
      .(gauss_panels(height, quote(x)))
    }
    top + log(total)
  })
}
