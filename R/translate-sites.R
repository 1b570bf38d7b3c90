# Where each call of an R function stands in its source, for gpu_explain(). R keeps that only for
# statements, so the text is parsed again and its tokens are matched with the calls, in order.

# `fn`, with a "site" on each call: its number among the `rows` of the environment `sites`.
with_sites <- function(fn, sites) {
  whole <- call("function", formals(fn), body(fn))
  # A function that is defined inside another was marked with it.
  if (isTRUE(attr(body(fn), "marked"))) {
    return(fn)
  }
  calls <- call_names(whole)
  tokens <- kept_tokens(attr(fn, "srcref"))
  # A pipe, or a change to the body, leaves calls in another order than the text has.
  if (!identical(tokens$operation, calls)) tokens <- reordered_tokens(tokens, calls, fn)
  count <- 0L
  marked <- walk_calls(whole, function(expr, name) {
    count <<- count + 1L
    if (!is.na(tokens$line[[count]])) {
      sites$rows[[length(sites$rows) + 1L]] <- as.list(tokens[count, ])
      attr(expr, "site") <- length(sites$rows)
    }
    expr
  })
  rlang::new_function(as.list(marked[[2L]]), marked[[3L]], environment(fn))
}

infix_operators <- c("+", "-", "*", "/", "^", "%%", "%/%")

# The name by which a call has a token of its own that may be blamed, or NULL.
site_name <- function(expr) {
  head <- expr[[1L]]
  if (rlang::is_call(head, c("::", ":::", "$"))) head <- head[[3L]]
  name <- if (is.name(head)) as.character(head)
  if (isTRUE(name %in% infix_operators) || identical(name, make.names(name %||% ""))) name
}

# Replaces each call that has a site by `visit(call, name)`, in the order of their tokens.
walk_calls <- function(expr, visit) {
  walk <- function(expr) {
    if (!is.call(expr) && !(is.pairlist(expr) && length(expr) > 0L)) {
      return(expr)
    }
    name <- if (is.call(expr)) site_name(expr)
    turn <- if (isTRUE(name %in% infix_operators) && length(expr) == 3L) 2L else 1L
    parts <- as.list(expr)
    own <- NULL
    rest <- each(seq_along(parts), function(i) {
      after(if (!rlang::is_missing(parts[[i]])) walk(parts[[i]]), function(part) {
        if (is.language(part) || is.pairlist(part) && length(part) > 0L) parts[[i]] <<- part
        if (i == turn && !is.null(name)) own <<- attr(visit(quote(f()), name), "site")
      })
    })
    after(rest, function(done) {
      if (is.pairlist(expr)) {
        return(as.pairlist(parts))
      }
      structure(as.call(parts), site = own, marked = TRUE)
    })
  }
  run_steps(walk(expr))
}

call_names <- function(expr) {
  found <- character()
  walk_calls(expr, function(expr, name) {
    found[[length(found) + 1L]] <<- name
    expr
  })
  found
}

# The tokens of calls in `lines`, whose first is line `first` of `file`. `whole` has these lines in
# full, where the first begins with something else.
call_tokens <- function(lines, first = 1L, file = NA_character_, whole = lines) {
  rlang::local_options(keep.parse.data = TRUE)
  # The parser would count a tab as up to 8 columns.
  parsed <- parse(text = c("(", gsub("\t", " ", lines, fixed = TRUE), ")"), keep.source = TRUE)
  data <- utils::getParseData(parsed)
  data <- data[data$terminal, ]
  data$text <- gsub("`", "", sub("**", "^", data$text, fixed = TRUE), fixed = TRUE)
  is_named <- data$token == "SYMBOL_FUNCTION_CALL" & data$text == make.names(data$text)
  data <- data[is_named | data$text %in% infix_operators & data$token != "SYMBOL", ]
  row <- data$line1 - 1L
  indent <- max(0L, regexpr(lines[[1L]], whole[[1L]], fixed = TRUE) - 1L)
  list2DF(list(
    file = rep(file, nrow(data)), line = row + first - 1L,
    column = data$col1 + (row == 1L) * indent, operation = data$text, source = whole[row]
  ))
}

kept_tokens <- function(srcref) {
  if (is.null(srcref)) {
    return(NULL)
  }
  srcfile <- attr(srcref, "srcfile")
  name <- utils::getSrcFilename(srcref, full.names = TRUE)
  file <- if (length(name) == 1L && is_file(name)) name else NA_character_
  parsed <- if (length(srcref) == 8L) srcref[7:8] else srcref[c(1L, 3L)]
  # The file may have gone, or changed.
  tryCatch(
    {
      lines <- as.character(srcref)
      whole <- getSrcLines(srcfile$original %||% srcfile, parsed[[1L]], parsed[[2L]])
      call_tokens(lines, srcref[[1L]], file, if (length(whole) == length(lines)) whole else lines)
    },
    error = function(error) NULL,
    warning = function(warning) NULL
  )
}

# A token for each of `calls`: the kth of its name, from the kept source if that has the same calls,
# and otherwise from deparse().
reordered_tokens <- function(tokens, calls, fn) {
  if (!identical(sort(tokens$operation), sort(calls))) {
    tokens <- tryCatch(call_tokens(deparse(fn)), error = function(error) call_tokens("0"))
  }
  tokens[match(make.unique(calls, " "), make.unique(tokens$operation, " ")), ]
}

# `tree`, or the step that gives it, at the site of `expr`. No column says that the line is a site.
at_site <- function(expr, tree) {
  site <- attr(expr, "site")
  if (is.null(site)) {
    return(tree)
  }
  after(tree, function(tree) {
    if (tree$position[[1L]] == 0L) tree$position <- c(site, 0L)
    tree
  })
}
