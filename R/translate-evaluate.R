# The one way by which generated code runs: an operation is applied to R vectors at once, or is
# deferred if any argument is a gpu_vector.

# Operations by name, and their compiled kernels by what was asked of the renderer.
operations <- new.env(parent = emptyenv())
generated <- new.env(parent = emptyenv())

# tables    the names of the parameters that it loads from
# random    it takes the `stream_keys` after its `parameters`
# coerces   integer arguments may be passed as reals, which saves a compilation
# counts    its first argument should be whole, and a warning may show one that is not
# rules     it will be differentiated, whether or not its tree says so
new_operation <- function(name, parameters, tree, random = FALSE, coerces = FALSE, counts = FALSE,
                          tables = character(), rules = FALSE) {
  parameters <- c(character(), parameters, if (random) stream_keys)
  cpp_operation(name, parameters, tree, parameters %in% tables, random, coerces, counts, rules)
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
build_generated <- function(key, kernel, precision, device) {
  program <- if (grepl("/*@", kernel$text, fixed = TRUE)) {
    # Sites are marked only for gpu_explain().
    build_shadowed(program_request(kernel$text, kernel$name, precision), kernel$text)
  } else {
    build_program(kernel$text, kernel$name, precision, device,
      is_long = kernel$is_long, loops = kernel$loops, registers = kernel$registers
    )
  }
  kernel$program <- program$pointer
  the$generated_builds <- sum(the$generated_builds, 1)
  if (length(generated) >= 512L) forget_generated()
  generated[[key]] <- kernel[c("program", "type", "cost")]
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
    cpp_call(operation, args, FALSE, NULL, precision, device[["id"]], NULL, TRUE)
  }
}

# Flags are literals, so there is an operation for each setting: that of the flags a, b is at the
# binary number 1ab.
distribution_operations <- function(kind, family, args) {
  random <- kind == "r"
  counts <- kind == "d" && family_rows[[family]]$discrete
  count <- c(d = 1L, p = 2L, q = 2L, r = 0L)[[kind]]
  variants <- list()
  for (variant in seq(2^count, length.out = 2^count)) {
    flags <- lapply(rev(seq_len(count)), function(bit) constant(variant %/% 2^(bit - 1) %% 2 == 1))
    operands <- c(if (random) list(stream_node()), lapply(names(args), variable), flags)
    tree <- family_node(kind, family, operands)
    name <- paste0(kind, family)
    variants[[variant]] <- new_operation(name, names(args), tree, random, TRUE, counts)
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
  cpp_call(operation, args, TRUE, n, precision, device, sets)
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
  with_shape(cpp_call(operation, with_key(args), TRUE, n, precision, device), NULL)
}

draw <- function(operation, family, args, n, precision, device) {
  force(n)
  values <- cpp_call(operation, with_key(args), FALSE, n, precision, device, NULL, TRUE)
  is_counts <- family_rows[[family]]$discrete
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

# Called from C++ with the flags that kernels raised; see ir::Flag. `counts` is the R vector that
# should have been whole, if there is one.
warn_of_status <- function(status, counts = NULL) {
  raised <- function(flag) bitwAnd(status, bitwShiftL(1L, flag)) != 0L
  if (raised(1L)) {
    x <- as.double(counts)
    first <- x[which(abs(x - round(x)) > 1e-7 * pmax(1, abs(x)))[1L]]
    warn_gpu("non_integer", paste0("non-integer x", if (!is.na(first)) sprintf(" = %f", first)))
  }
  if (raised(2L)) warn_gpu("loop", "a loop reached its bound: NaNs produced")
  if (raised(3L)) warn_gpu("overflow", "NAs produced by integer overflow")
  if (raised(4L)) warn_gpu("nan", "NAs produced")
  if (raised(0L)) warn_gpu("nan", "NaNs produced")
}
