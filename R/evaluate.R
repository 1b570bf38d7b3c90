# The one way by which generated code runs: an operation is applied to R vectors at once, or is
# deferred if any argument is a gpu_vector.

# Operations by name, and their compiled kernels by what the emitter was asked for.
operations <- new.env(parent = emptyenv())
generated <- new.env(parent = emptyenv())

# `coerces` says that integer arguments may be passed as reals, which saves a compilation.
new_operation <- function(name, parameters, tree, coerces = FALSE) {
  cpp_operation(name, as.character(parameters), tree, coerces)
}

# An operation of our own, written as an R kernel.
internal_operation <- function(name, fn) {
  if (is.null(operations[[name]])) {
    parameters <- names(formals(fn))
    tree <- translate_function(fn, parameters, 1)$tree
    operations[[name]] <- new_operation(name, parameters, tree)
  }
  operations[[name]]
}

# Called from C++ when `generated` has no kernel for `key`.
build_generated <- function(key, emitted, precision, device) {
  program <- build_program(emitted$text, emitted$name, precision, device,
    is_long = emitted$is_long, loops = emitted$loops
  )
  emitted$program <- program$pointer
  the$generated_builds <- sum(the$generated_builds, 1)
  if (length(generated) >= 512L) forget_generated()
  generated[[key]] <- emitted[c("program", "type", "cost")]
}

forget_generated <- function() rm(list = names(generated), envir = generated)

# Every gpu_d*(), gpu_p*(), gpu_q*() and gpu_r*(). `family` is the kernel library's; `args` has
# the first argument, unless `kind` is "r", and then the kernel's parameters. If `follows`, the
# user left `precision` out, and gpu_vectors decide it. `fallback` is evaluated only if there is no
# device. This is the warm path, so it does little.
eval_distribution <- function(kind, family, args, flags, precision, device, follows = FALSE,
                              fallback = resolve_device(), n = NULL, resident = FALSE) {
  variant <- 1L
  for (flag in flags) {
    if (!is.logical(flag) || length(flag) != 1L || is.na(flag)) Map(check_flag, flags, names(flags))
    variant <- 2L * variant + flag
  }
  operation <- operations[[family]][[kind]][[variant]]
  if (is.null(operation)) operation <- distribution_operations(kind, family, args)[[variant]]
  random <- kind == "r"
  stays <- random && (check_flag(resident) || is_resident(n))
  if (any_resident(args) || stays) {
    if (follows) precision <- NULL
    if (random) {
      return(defer_draw(operation, args, n, precision, device))
    }
    return(defer(operation, args, NULL, precision, device))
  }
  precision <- check_precision(precision)
  device <- if (is.null(device)) default_device(precision) else resolve_device(device, precision)
  if (is.null(device)) {
    fallback
  } else if (random) {
    draw(operation, family, args, draw_count(n), precision, device[["id"]])
  } else {
    cpp_apply(operation, args, NULL, precision, device[["id"]], TRUE)
  }
}

# Flags are literals, so there is an operation for each setting: that of the flags a, b is at the
# binary number 1ab.
distribution_operations <- function(kind, family, args) {
  row <- families[[sub("_mu$", "", family)]]
  keys <- if (kind == "r") c("^key0", "^key1")
  stream <- if (kind == "r") list(node("stream", lapply(keys, variable)))
  count <- c(d = 1L, p = 2L, q = 2L, r = 0L)[[kind]]
  variants <- list()
  for (variant in seq(2^count, length.out = 2^count)) {
    flags <- lapply(rev(seq_len(count)), function(bit) constant(variant %/% 2^(bit - 1) %% 2 == 1))
    operands <- c(stream, lapply(names(args), variable), flags)
    tree <- node(kind, operands, family, as.double(row$discrete))
    variants[[variant]] <- new_operation(paste0(kind, family), c(names(args), keys), tree, TRUE)
  }
  known <- as.list(operations[[family]])
  known[[kind]] <- variants
  operations[[family]] <- known
  variants
}

# Also checks that every other argument is a vector of numbers.
any_resident <- function(args) {
  found <- FALSE
  for (arg in args) {
    if (!is.object(arg) && (is.numeric(arg) || is.logical(arg))) next
    if (cpp_is_resident(arg)) found <- TRUE else Map(check_numbers, args, names(args))
  }
  found
}

check_numbers <- function(x, name) {
  if (!is_number(x) && !is_resident(x)) {
    abort_argument(name, "a numeric or logical vector, or a gpu_vector", x)
  }
  x
}

# A pending gpu_vector. `precision` and `device`, unless NULL, must be those of the gpu_vectors.
defer <- function(operation, args, n = NULL, precision = NULL, device = NULL, sets = NULL) {
  if (!is.null(precision)) precision <- check_precision(precision)
  if (!is.null(device)) device <- resolve_device(device, precision)$id
  cpp_defer(operation, args, n, precision, device, sets)
}

# The key of a random stream comes from R's generator, so set.seed() governs it.
draw_key <- function() {
  key <- sample.int(4294967296, 2L, replace = TRUE) - 1
  list(key[[1L]], key[[2L]])
}

# As in stats, an empty parameter gives NA.
with_key <- function(args) {
  for (i in seq_along(args)) if (length(args[[i]]) == 0L) args[[i]] <- NA_real_
  c(args, draw_key())
}

defer_draw <- function(operation, args, n, precision, device) {
  like <- Find(is_resident, c(args, list(n)))
  info <- if (!is.null(like)) cpp_vector_info(like)
  precision <- check_precision(precision %||% info$precision %||% "double")
  device <- resolve_device(device %||% info$device, precision)$id
  n <- draw_count(n)
  with_shape(cpp_defer(operation, with_key(args), n, precision, device, NULL), NULL)
}

draw <- function(operation, family, args, n, precision, device) {
  force(n)
  values <- cpp_apply(operation, with_key(args), n, precision, device, TRUE)
  is_counts <- families[[sub("_mu$", "", family)]]$discrete
  fits <- is_counts && max(0, values, na.rm = TRUE) <= .Machine$integer.max
  if (fits) as.integer(values) else values
}

# As in stats: the length of `n`, unless that is 1.
draw_count <- function(n) {
  if (length(n) != 1L && !is.null(n)) {
    return(length(n))
  }
  if (is_gpu_vector(n)) n <- as.vector(n)
  check_count(if (is.numeric(n) || is.logical(n)) trunc(n) else n, "n")
}

# Called from C++ with what kernels have noted. `args` are the R vectors, if there were such.
report_notes <- function(notes, name, args) {
  if (bitwAnd(notes, 2L) != 0L) {
    x <- if (startsWith(name, "d") && name %in% names(distributions)) as.vector(args[[1L]])
    first <- x[which(abs(x - round(as.double(x))) > 1e-7 * pmax(1, abs(as.double(x))))[1L]]
    shown <- if (length(first) == 1L && !is.na(first)) sprintf(" = %f", first) else ""
    warn_gpu("non_integer", paste0("non-integer x", shown))
  }
  if (bitwAnd(notes, 8L) != 0L) warn_gpu("overflow", "NAs produced by integer overflow")
  if (bitwAnd(notes, 1L) != 0L) {
    draws <- identical(find_distribution(sub("_mu$", "", name))$kind, "r")
    warn_gpu("nan", if (draws) "NAs produced" else "NaNs produced")
  }
}
