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
  unwritable <- function(why) {
    abort_gpu("file", sprintf("The file %s cannot be written: %s", quoted(output), why),
      path = output
    )
  }
  end <- if (length(text) > 1L) charToRaw("\n")
  bytes <- unlist(lapply(text, function(line) c(charToRaw(line), end)))
  encoding <- if (is.null(file)) NA else wide_encoding(readBin(normalizePath(file), "raw", 2L))
  if (!is.na(encoding)) {
    saved <- readBin(normalizePath(file), "raw", file.size(file))
    if (is.na(iconv(list(saved), encoding, "UTF-8"))) unwritable("`file` is not valid UTF-16.")
    bytes <- iconv(list(bytes), "UTF-8", encoding, toRaw = TRUE)[[1L]]
  }
  target <- normalizePath(output, mustWork = FALSE)
  exists <- file.exists(target)
  if (exists && !utils::file_test("-f", target)) unwritable("it is a folder.")
  if (exists && file.access(target, 2L) != 0L) unwritable("permission is denied.")
  scratch <- tempfile(".strictgpu", dirname(target))
  on.exit(unlink(scratch))
  failure <- tryCatch(
    {
      writeBin(bytes, scratch)
      if (exists) Sys.chmod(scratch, file.mode(target), use_umask = FALSE)
      file.rename(scratch, target)
    },
    warning = identity,
    error = identity
  )
  if (inherits(failure, "condition")) unwritable(conditionMessage(failure))
}
