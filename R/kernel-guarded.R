# Launches with guard zones: poisoned margins before and after each buffer.

# OpenCL wants a sub-buffer aligned, and no known driver asks for more than this.
margin_step <- 4096

# `call` is from launch_call(). `poison` is one raw byte, one number for every scalar in the
# margins, or a list of those by parameter. `margin` is the least bytes on each side.
#
# Gives `results`, as gpu_launch() does but always in R, and `outside`, which has a row for each
# margin that was written: `index` is the C index of the nearest such element, and `count` how many
# there are. A write of the poison's own bits cannot be seen.
launch_guarded <- function(call, poison = as.raw(0xFF), margin = margin_step) {
  operands <- value_operands(call)
  offsets <- null_offsets(call)
  buffers <- buffer_positions(call)
  args <- lapply(call$args, function(x) if (is_resident(x)) copied_to_r(x) else x)
  zones <- list()
  on.exit(lapply(Filter(cpp_is_alive, operands), cpp_free))
  for (i in buffers) {
    layout <- call$layouts[[i]]
    own <- if (is.list(poison)) poison[[layout$name]] %||% as.raw(0xFF) else poison
    bytes <- argument_bytes(args[[i]], layout)
    zones[[i]] <- guard_zones(layout, length(bytes), own, margin)
    bytes <- c(zones[[i]]$before, bytes, zones[[i]]$after)
    operands[[i]] <- cpp_upload(call$program$device$id, bytes, "uchar", length(bytes))
    offsets[[i]] <- length(zones[[i]]$before)
  }
  launch_operands(call, operands, offsets)

  results <- args[buffers]
  outside <- data.frame(
    parameter = character(), side = character(), index = numeric(), count = integer()
  )
  for (j in seq_along(buffers)) {
    i <- buffers[[j]]
    layout <- call$layouts[[i]]
    bytes <- cpp_download_bytes(operands[[i]])
    zone <- zones[[i]]
    first <- length(zone$before)
    changed <- list(
      before = which(bytes[seq_len(first)] != zone$before) - first,
      after = which(bytes[first + zone$inside + seq_along(zone$after)] != zone$after) + zone$inside
    )
    for (side in names(changed)[lengths(changed) > 0L]) {
      elements <- unique((changed[[side]] - 1) %/% layout$size)
      nearest <- if (side == "before") max(elements) else min(elements)
      outside[nrow(outside) + 1L, ] <- list(layout$name, side, nearest, length(elements))
    }
    if (!layout$read_only) {
      results[[j]] <- bytes_result(bytes[first + seq_len(zone$inside)], args[[i]], layout)
    }
  }
  list(results = results[is_written(call$layouts[buffers])], outside = outside)
}

copied_to_r <- function(x) `attributes<-`(values_of(x), cpp_vector_shape(x))

# The bytes to put on each side of `inside` bytes, in step with the buffer's elements.
guard_zones <- function(layout, inside, poison, margin) {
  element <- if (is.raw(poison) || layout$form == "bytes") {
    rep(as.raw(poison), layout$size)
  } else {
    encode_fields(lapply(layout$fields, function(field) {
      rep(if (field$type == "bool") poison != 0 else poison, length(field$offsets))
    }), layout)
  }
  bytes <- ceiling(max(margin, layout$size) / margin_step) * margin_step
  from <- function(position) {
    rep_len(element[(position + seq_along(element) - 1) %% layout$size + 1], bytes)
  }
  list(before = from(-bytes), inside = inside, after = from(inside))
}
