# R's forms of vector types, structs and narrow numbers, and their bytes.
#
# A layout comes from cpp_layouts(). Each of its `fields` is one member of a struct, or the whole of
# a scalar or vector, and has an offset for each number that one element holds of it. A field's
# values are kept in the order of memory: all those of the first element, then of the second.

kernel_layouts <- function(k) program_layouts(kernel_program(kernel_state(k)))

program_layouts <- function(program) {
  layouts <- cpp_layouts(program$pointer)
  rlang::set_names(layouts, vapply(layouts, `[[`, "", "name"))
}

refuse_value <- function(layout, problem, path = character()) {
  abort_gpu("argument", argument = layout$name, c(
    sprintf("`%s` %s", paste(c(layout$name, path), collapse = "$"), problem),
    i = if (layout$form == "struct") {
      members <- vapply(layout$fields, function(field) {
        count <- length(field$offsets)
        paste0(paste(field$path, collapse = "$"), if (count > 1L) sprintf("[%d]", count))
      }, "")
      sprintf("%s has %s.", layout$type, toString(members, width = 300L))
    }
  ))
}

is_numbers <- function(x) {
  (is.numeric(x) || is.logical(x) || is.raw(x)) && !inherits(x, "integer64")
}

is_padded <- function(layout) {
  layout$form == "vector" && layout$size > layout$lanes * layout$fields[[1L]]$bytes
}

# Whether `x` can go to a buffer as it is, one number after another.
is_direct <- function(x, layout) {
  layout$is_plain && !is.complex(x) && !(is_padded(layout) && is_by_lanes(x, layout))
}

is_by_lanes <- function(x, layout) length(dim(x)) > 1L && dim(x)[[1L]] == layout$lanes

# Any numbers that fill whole vectors are taken as memory. These are the likely mistakes.
check_lanes <- function(x, layout) {
  if (layout$form != "vector" || is.complex(x) || is_by_lanes(x, layout)) {
    return(invisible())
  }
  advice <- sprintf("Give a matrix with a row for each lane of %s.", layout$type)
  if (is_padded(layout) && length(x) %% 4L != 0L) {
    refuse_value(layout, paste("must have 4 numbers for each element, the last unused.", advice))
  }
  doubt <- lane_doubt(x, layout$lanes, if (is_padded(layout)) 4L else layout$lanes)
  if (!is.null(doubt)) warn_gpu("argument", c(sprintf("`%s` %s", layout$name, doubt), i = advice))
}

lane_doubt <- function(x, lanes, slots) {
  if (length(x) == 0L || (length(dim(x)) > 1L && dim(x)[[1L]] %% slots == 0L)) {
    NULL
  } else if (length(x) %% slots != 0L) {
    sprintf("has %.0f numbers, so its last element is incomplete.", length(x))
  } else if (is.matrix(x) && ncol(x) == lanes) {
    "is read down its columns, not along its rows."
  } else if (slots > lanes && length(x) %% lanes == 0L) {
    "is read as 4 numbers for each element, the last unused."
  }
}

# The indices that lead to a member: through lists, or by a name such as "pos.x", which is what
# data.frame() makes of a list in a list.
member_place <- function(x, path) {
  for (used in seq_along(path)) {
    index <- if (is.list(x)) match(paste(path[seq_len(used)], collapse = "."), names(x)) else NA
    if (is.na(index)) next
    if (used == length(path)) {
      return(index)
    }
    rest <- member_place(x[[index]], path[-seq_len(used)])
    if (!is.null(rest)) {
      return(c(index, rest))
    }
  }
  NULL
}

# The names of all that is not itself a list, as "pos.x".
leaf_names <- function(x, prefix = "") {
  names <- sprintf("%s%s", prefix, rlang::names2(x))
  unlist(Map(function(part, name) {
    if (is.list(part)) leaf_names(part, paste0(name, ".")) else name
  }, x, names), use.names = FALSE)
}

field_names <- function(layout) {
  vapply(layout$fields, function(field) paste(field$path, collapse = "."), "")
}

is_by_rows <- function(part, each) each > 1L && is.matrix(part) && ncol(part) == each

# `count` is the number of structs, or NULL if this member decides it.
member_values <- function(x, layout, field, count) {
  refuse <- function(...) refuse_value(layout, sprintf(...), field$path)
  place <- member_place(x, field$path)
  if (is.null(place)) refuse("is missing.")
  part <- x[[place]]
  if (!is_numbers(part)) refuse("must be numbers, not %s.", describe(part))
  each <- length(field$offsets)
  by_rows <- is_by_rows(part, each)
  rows <- if (each == 1L) length(part) else if (by_rows) nrow(part) else 1
  count <- count %||% rows
  if (rows != count || length(part) != count * each) {
    if (each == 1L || count == 1) {
      refuse("must have length %.0f, not %.0f.", count * each, length(part))
    }
    refuse("must be a matrix of %.0f rows and %d columns.", count, each)
  }
  if (each > 1L && !by_rows && sum(dim(part) > 1L) > 1L) {
    refuse("must be a plain vector in C's order, in which the last index varies fastest.")
  }
  as.vector(if (by_rows) t(part) else part)
}

struct_values <- function(x, layout) {
  if (!is.list(x)) {
    form <- if (layout$passing == "value") "a named list" else "a data frame or a named list"
    refuse_value(layout, sprintf("must be %s, not %s.", form, describe(x)))
  }
  count <- if (layout$passing == "value") 1
  values <- list()
  for (field in layout$fields) {
    part <- member_values(x, layout, field, count)
    count <- length(part) / length(field$offsets)
    values <- c(values, list(part))
  }
  given <- leaf_names(x)
  surplus <- c(setdiff(given, field_names(layout)), given[duplicated(given)])
  if (length(surplus) > 0L) {
    problem <- sprintf("has %s, which is no member or is there twice.", quoted(surplus[[1L]]))
    refuse_value(layout, problem)
  }
  values
}

# An argument or a result as a list of plain vectors, one for each field, with its C type.
field_values <- function(x, layout) {
  values <- if (layout$form == "struct" && is.raw(x)) {
    decode_fields(x, layout)
  } else if (layout$form == "struct") {
    struct_values(x, layout)
  } else if (is.complex(x) && layout$lanes == 2L) {
    list(as.vector(rbind(as.vector(Re(x)), as.vector(Im(x)))))
  } else if (is_numbers(x)) {
    list(as.vector(x))
  } else {
    refuse_value(layout, "must be a double, integer or logical vector.")
  }
  values <- Map(function(value, field) structure(value, type = field$type), values, layout$fields)
  rlang::set_names(values, field_names(layout))
}

# The reverse: `values` in the form of `x`.
with_field_values <- function(x, layout, values) {
  values <- lapply(values, as.vector)
  shaped <- function(value, model) `attributes<-`(value, shape_of(model))
  if (layout$form == "bytes") {
    return(shaped(as.raw(values[[1L]]), x))
  }
  if (is.complex(x)) {
    parts <- matrix(values[[1L]], 2L)
    return(shaped(complex(real = parts[1L, ], imaginary = parts[2L, ]), x))
  }
  if (layout$form != "struct") {
    return(shaped(values[[1L]], x))
  }
  if (is.raw(x)) {
    return(shaped(encode_fields(values, layout), x))
  }
  # A data frame's own method of replacement would look into the columns that are lists.
  replaced <- function(x, place, value) {
    parts <- unclass(x)
    if (length(place) > 1L) value <- replaced(parts[[place[[1L]]]], place[-1L], value)
    parts[[place[[1L]]]] <- value
    `oldClass<-`(parts, oldClass(x))
  }
  for (i in seq_along(values)) {
    place <- member_place(x, layout$fields[[i]]$path)
    each <- length(layout$fields[[i]]$offsets)
    model <- x[[place]]
    value <- if (is_by_rows(model, each)) t(matrix(values[[i]], each)) else values[[i]]
    x <- replaced(x, place, shaped(value, model))
  }
  x
}

encode_numbers <- function(x, type, name) {
  if (type != "bool") {
    return(cpp_encode(x, type, name))
  }
  if (!all(as.double(x) %in% 0:1)) {
    abort_gpu("argument", sprintf("`%s` is declared bool, so it must be TRUE or FALSE.", name))
  }
  as.raw(x)
}

decode_numbers <- function(bytes, type) {
  if (type == "bool") as.vector(bytes != as.raw(0L)) else cpp_decode(bytes, type)
}

byte_rows <- function(field) rep(field$offsets, each = field$bytes) + seq_len(field$bytes)

# Padding is zero.
encode_fields <- function(values, layout) {
  count <- 1 # of a struct with no members
  if (length(values) > 0L) count <- length(values[[1L]]) / length(layout$fields[[1L]]$offsets)
  bytes <- matrix(as.raw(0L), layout$size, count)
  for (i in seq_along(values)) {
    field <- layout$fields[[i]]
    name <- paste(c(layout$name, field$path), collapse = "$")
    bytes[byte_rows(field), ] <- encode_numbers(values[[i]], field$type, name)
  }
  as.vector(bytes)
}

decode_fields <- function(bytes, layout) {
  bytes <- matrix(bytes, layout$size)
  lapply(layout$fields, function(field) decode_numbers(bytes[byte_rows(field), ], field$type))
}

is_scattered <- function(x, layout) {
  layout$form == "struct" ||
    (is_padded(layout) && (layout$passing == "value" || is_by_lanes(x, layout)))
}

# The bytes of an argument: of a buffer, or of a struct or vector that is passed by value.
argument_bytes <- function(x, layout) {
  by_value <- layout$passing == "value"
  if (layout$form == "bytes" && !is.raw(x)) {
    refuse_value(layout, if (layout$type == "void") {
      "points to void, so it must be a raw vector, as from writeBin(x, raw())."
    } else {
      sprintf("must be a raw vector, with %.0f bytes for each %s.", layout$size, layout$type)
    })
  }
  if (is.raw(x) && layout$form %in% c("bytes", "struct")) {
    if (length(x) %% layout$size != 0L || (by_value && length(x) != layout$size)) {
      refuse_value(layout, sprintf("must have %.0f bytes for each struct.", layout$size))
    }
    return(as.vector(x))
  }
  values <- field_values(x, layout)
  if (by_value && layout$form != "struct" && length(values[[1L]]) != layout$lanes) {
    refuse_value(layout, sprintf(
      "is declared `%s`, so it must have length %d, not %.0f.", layout$type, layout$lanes, length(x)
    ))
  }
  if (is_scattered(x, layout)) {
    return(encode_fields(values, layout))
  }
  encode_numbers(values[[1L]], layout$fields[[1L]]$type, layout$name)
}

# What a kernel left in the buffer that argument_bytes() made of `x`.
bytes_result <- function(bytes, x, layout) {
  if (is.raw(x) && layout$form %in% c("bytes", "struct")) {
    return(`attributes<-`(bytes, shape_of(x)))
  }
  with_field_values(x, layout, if (is_scattered(x, layout)) {
    decode_fields(bytes, layout)
  } else {
    list(decode_numbers(bytes, layout$fields[[1L]]$type))
  })
}

is_whole_value <- function(layout) {
  layout$passing == "value" && (layout$form != "scalar" || !layout$is_plain)
}
