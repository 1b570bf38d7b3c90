# What the functions of whole vectors share.

# What `f` gives for `args`, all on one device: that of the gpu_vectors among them, if there are
# any. Otherwise the result comes back to R. `precision` may be NULL.
with_placed <- function(args, precision, device, f) {
  stays <- any(vapply(args, is_gpu_vector, NA))
  info <- if (any_resident(args)) cpp_vector_info(Find(is_resident, args))
  precision <- check_precision(precision %||% info$precision %||% "double")
  device <- resolve_device(device %||% info$device, precision)$id
  placed <- lapply(seq_along(args), function(i) {
    x <- args[[i]]
    if (!is_resident(x)) {
      return(cpp_vector_upload(x, precision, device))
    }
    check_place(x, names(args)[[i]], precision, device)
  })
  result <- do.call(f, placed)
  if (stays) {
    return(result)
  }
  on.exit(cpp_vector_free(c(placed, Filter(is_resident, list(result)))))
  values_of(result, asked = TRUE)
}

check_place <- function(x, name, precision, device) {
  info <- cpp_vector_info(x)
  if (info$device != device || info$precision != precision) {
    abort_gpu("argument", argument = name, sprintf(
      "`%s` has %s precision on %s, but this call has %s on %s. Convert it with gpu_vector().",
      name, info$precision, info$device, precision, device
    ))
  }
  x
}

type_of <- function(x) cpp_vector_info(x)$type

as_type <- function(x, type) if (type_of(x) == type) x else lazily(paste0("as.", type), list(x = x))

bare <- function(x) if (is.null(attributes_of(x))) x else cpp_reshape(x, NULL)

# Whether a position in `x` is an integer.
has_positions <- function(x) is_resident(x) && length(x) <= .Machine$integer.max

check_positions <- function(x) {
  if (!has_positions(x)) {
    abort_gpu("unsupported", "This takes at most 2^31 - 1 values. Split the data.")
  }
  x
}

tree_operation <- function(name, parameters, tree, tables = character()) {
  if (is.null(operations[[name]])) {
    operations[[name]] <- new_operation(name, parameters, tree, tables = tables)
  }
  operations[[name]]
}

# These three are pending, so they take no room. `like` says where they are.
made_like <- function(operation, args, n, like) {
  info <- cpp_vector_info(like)
  cpp_call(operation, args, TRUE, n, info$precision, info$device)
}

places <- function(like, n = length(like)) {
  made_like(tree_operation("places", NULL, node("place", list(constant(0)))), list(), n, like)
}

filled <- function(value, n, like) {
  made_like(tree_operation("filled", "x", variable("x")), list(value), n, like)
}

# `x` is not empty. A position outside it gives NA.
lookup <- function(x, at) {
  operation <- tree_operation(
    "lookup", c("x", "at"),
    node("load", list(variable("x"), node("position", list(variable("at"))))), "x"
  )
  with_shape(cpp_call(operation, list(x = x, i = at), TRUE), NULL)
}

# One of our R kernels, under its own name.
fused <- function(fn, ...) defer(internal_operation(deparse(substitute(fn)), fn), list(...))

# The first position at which `mask` is TRUE, or NULL.
first_where <- function(mask) {
  found <- ends_of(fused(where_true, mask, places(mask)), TRUE)
  if (length(found) > 0L) found[[1L]]
}

where_true <- function(mask, place) ifelse(mask, place, NA)

is_r_na <- function(x) is.na(x) & !is.nan(x)

# The `value` of `summed(x)`, which adds up elements of `x`.
#
# R sums in a wider type than ours. So if a sum may have overflowed, the large terms are scaled down
# and summed again. The others would underflow, and are summed apart.
without_overflow <- function(x, summed, found = summed(x)) {
  if (!found$irregular || type_of(x) != "double") {
    return(found$value)
  }
  size <- max(0, abs(suppressWarnings(ends_of(fused(finite_part, x), TRUE))))
  if (size < 2^if (cpp_vector_info(x)$precision == "single") 90 else 980) {
    return(found$value)
  }
  part <- function(large) suppressWarnings(summed(fused(sized_part, x, large)))$value
  part(TRUE) * 2^64 + part(FALSE)
}

finite_part <- function(x) ifelse(is.finite(x), x, 0)

sized_part <- function(x, large) {
  ifelse(is.na(x) | (abs(x) >= 1) == large, x * ifelse(large, 2^-64, 1), 0)
}

# `x`, with the names that `like` has at the positions `at`. Names live in R, so those are fetched.
named_at <- function(x, like, at) {
  if (is.null(names(like))) x else cpp_reshape(x, list(names = names(like)[values_of(at, TRUE)]))
}
