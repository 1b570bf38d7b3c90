# Graphs of R functions, run by the interpreter. No device or compiler is needed.

# The operation of `fn` for the named list `args`, in which a single value is a scalar.
bound_function <- function(fn, args) {
  bound <- bind_arguments(new_function_state(fn, "test", "double", NULL), args, TRUE)
  c(bound, list(vectors = lengths(bound$args) != 1L))
}

# R's own functions, for the interpreter. A draw is a quantile of a number that its place decides.
r_library <- function(name, x) {
  if (name == "square") {
    return(x * x)
  }
  if (name %in% c("with_error", "nth_resampled")) {
    return(if (name == "with_error") x[[1L]] else (x[[3L]] * 37 + x[[4L]] %/% 2^20 * 11) %% x[[5L]])
  }
  distribution <- find_distribution(sub("^nth", "r", name))
  if (is.null(distribution)) {
    return(as.double(suppressWarnings(do.call(name, as.list(x)))))
  }
  if (distribution$kind == "r") {
    uniform <- ((x[[3L]] * 37 + x[[4L]] * 11) %% 101 + 0.5) / 101
    return(r_library(paste0("q", distribution$family), c(uniform, x[-(1:4)], 1, 0)))
  }
  names(x) <- c("", names(distribution$kernels[[1L]]), distribution$flags)
  suppressWarnings(do.call(name, as.list(x)))
}

interpreted <- function(bound, passes = character(), checked = TRUE) {
  n <- max(lengths(bound$args))
  cpp_interpret(bound$operation, bound$args, bound$vectors, passes, n, r_library, checked)
}

every_pass <- c("lower_na", "simplify", "hoist", "prune")

graph_text <- function(bound, passes = character()) {
  cpp_print_graph(bound$operation, bound$args, bound$vectors, passes)
}
