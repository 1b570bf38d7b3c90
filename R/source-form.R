# Gives mended text the form that the original had: its lines, line ends, mark and encoding.

like_file <- function(text, path) like_string(text, read_saved(path), marked = TRUE)

# Cuts `text` where the elements of `code`, which has as many lines, were joined.
like_code <- function(text, code) {
  code <- as.vector(code)
  plain <- as_utf8(code)
  lines <- strsplit(paste0(text, "\n"), "\n", fixed = TRUE)[[1L]]
  if (length(lines) != length(code)) {
    # A carriage return that ends the last element is a line end by itself.
    ends <- c(rep("\n", length(code) - 1L), " \n")
    breaks <- lengths(strsplit(paste0(plain, ends), "\r?\n|\r", useBytes = TRUE))
    lines <- vapply(unname(split(lines, rep(seq_along(code), breaks))), paste, "", collapse = "\n")
  }
  changed <- lines != plain
  special <- which(changed & (grepl("[\r\ufeff]", plain) | !validUTF8(code)))
  lines[special] <- vapply(special, function(i) like_string(lines[[i]], code[[i]], i == 1L), "")
  replace(code, changed, lines[changed])
}

# `marked`: whether `original` starts the text, so that its byte-order mark was dropped.
like_string <- function(text, original, marked) {
  plain <- as_utf8(original)
  text <- with_line_ends(text, plain)
  if (marked && startsWith(plain, "\ufeff")) text <- paste0("\ufeff", text)
  if (validUTF8(original)) {
    return(text)
  }
  # A byte that is no character was read as "?", and a fix neither adds nor removes one of those.
  bytes <- iconv(text, "UTF-8", "CP1252", toRaw = TRUE)[[1L]]
  bytes[bytes == charToRaw("?")] <- charToRaw(original)[utf8ToInt(plain) == utf8ToInt("?")]
  text <- rawToChar(bytes)
  Encoding(text) <- "latin1"
  text
}

with_line_ends <- function(text, original) {
  if (!grepl("\r", original, fixed = TRUE, useBytes = TRUE)) {
    return(text)
  }
  ends <- c("\r", "\n", "\r\n")
  at <- gregexpr("\r\n?|\n", original, perl = TRUE, useBytes = TRUE)[[1L]]
  kinds <- ifelse(attr(at, "match.length") == 2L, 3L, 1L + (charToRaw(original)[at] == 10L))
  lines <- strsplit(paste0(gsub("\r\n?", "\n", text, useBytes = TRUE), "\n"), "\n",
    fixed = TRUE, useBytes = TRUE
  )[[1L]]
  text <- paste0(lines, c(ends[kinds], ""), collapse = "")
  Encoding(text) <- "UTF-8"
  text
}

# Writes what like_file() or like_code() gave. The file is replaced whole or not at all.
write_like <- function(text, file, output) {
  write_all_like(list(list(text = text, file = file, output = output)))
}

# No file is replaced until each has been written beside its place.
write_all_like <- function(jobs) {
  targets <- vapply(jobs, function(job) normalizePath(job$output, mustWork = FALSE), "")
  scratches <- vapply(targets, function(target) tempfile(".strictgpu", dirname(target)), "")
  on.exit(unlink(scratches, expand = FALSE))
  attempt <- function(i, work, note = NULL) {
    failure <- tryCatch(work, warning = identity, error = identity)
    if (!inherits(failure, "condition")) {
      return()
    }
    output <- jobs[[i]]$output
    title <- sprintf("The file %s cannot be written: %s", quoted(output), conditionMessage(failure))
    abort_gpu("file", c(title, i = note), path = output)
  }
  for (i in seq_along(jobs)) {
    attempt(
      i, write_beside(jobs[[i]]$text, jobs[[i]]$file, targets[[i]], scratches[[i]]),
      if (length(jobs) > 1L) "No file was changed."
    )
  }
  for (i in seq_along(jobs)) {
    attempt(
      i, file.rename(scratches[[i]], targets[[i]]),
      if (i > 1L) sprintf("The %d before it were written; the rest are as they were.", i - 1L)
    )
  }
}

write_beside <- function(text, file, target, scratch) {
  end <- if (length(text) > 1L) charToRaw("\n")
  bytes <- as.raw(unlist(lapply(text, function(line) c(charToRaw(line), end))))
  encoding <- if (is.null(file)) NA else wide_encoding(readBin(normalizePath(file), "raw", 2L))
  if (!is.na(encoding)) {
    saved <- readBin(normalizePath(file), "raw", file.size(file))
    if (is.na(iconv(list(saved), encoding, "UTF-8"))) stop("`file` is not valid UTF-16.")
    bytes <- iconv(list(bytes), "UTF-8", encoding, toRaw = TRUE)[[1L]]
  }
  exists <- file.exists(target)
  if (exists && !utils::file_test("-f", target)) stop("it is a folder.")
  if (exists && file.access(target, 2L) != 0L) stop("permission is denied.")
  writeBin(bytes, scratch)
  if (file.size(scratch) != length(bytes)) stop("the disk is full.")
  if (exists) Sys.chmod(scratch, file.mode(target), use_umask = FALSE)
}
