# Kernel text as an R function.

# Parameters are a named character vector of types, as c(input = "const float*", mu = "float").
is_pointer <- function(parameters) endsWith(parameters, "*") & !startsWith(parameters, "local ")

element_type <- function(parameters) gsub("^(const |local )+|[0-9]*[*]$", "", parameters)

is_elementwise <- function(parameters) {
  length(parameters) >= 2L && grepl("^[a-z]+[*]$", parameters[[1L]]) &&
    parameters[[2L]] %in% c("int", "uint", "long", "ulong") &&
    !any(grepl("^local |(struct .*|other|void|half[0-9]*|bfloat16[0-9]*)[*]$", parameters)) &&
    all(nzchar(names(parameters)[-(1:2)]))
}

# The function's own names begin with a dot, which no parameter of a kernel can.
new_text_kernel <- function(state) {
  enclosure <- list2env(
    list(.state = state, .missing = missing, .list = list), parent = the_namespace()
  )
  if (!is_elementwise(state$parameters) || has_extern_shared(state)) {
    refusal <- quote(abort_not_elementwise(.state))
    kernel <- rlang::new_function(list(... = rlang::missing_arg()), refusal, enclosure)
    return(structure(kernel, class = c("gpu_kernel", "function")))
  }
  supplied <- state$parameters[-(1:2)]
  state$vectors <- which(is_pointer(supplied))
  state$has_layouts <- any(grepl("[0-9]|struct |half|other", supplied))
  symbols <- sapply(names(supplied), as.name, simplify = FALSE)
  checks <- lapply(names(supplied), function(name) {
    bquote(if (.missing(.(as.name(name)))) .abort_missing(.(name)))
  })
  body <- bquote(splice = TRUE, {
    if (...length() > 0L) .abort_extra(.state, ...names())
    ..(checks)
    .call_kernel(.state, .(as.call(c(quote(.list), symbols))), .n)
  })
  formals <- c(
    rlang::rep_named(names(supplied), list(rlang::missing_arg())), alist(... = , .n = NULL)
  )
  structure(as.function(c(formals, body), envir = enclosure), class = c("gpu_kernel", "function"))
}

# Kernels that users have saved call these three by name.
.abort_missing <- function(name) abort_missing(name)

.abort_extra <- function(state, names) {
  named <- names[!is.na(names) & nzchar(names)]
  abort_gpu("argument", c(
    if (length(named) > 0L) {
      sprintf("%s() has no parameter `%s`.", state$program$name, named[[1L]])
    } else {
      sprintf("%s() was given too many arguments.", state$program$name)
    },
    i = sprintf("It takes (%s).", signature_text(state$parameters[-(1:2)]))
  ))
}

.call_kernel <- function(state, args, n) {
  program <- kernel_program(state)
  sizes <- lengths(args)[state$vectors]
  if (!is.null(n)) {
    check_count(n, ".n")
  } else if (length(sizes) == 0L) {
    abort_gpu("argument", "This kernel takes no vector, so give the result's length as `.n`.")
  } else {
    n <- if (min(sizes) == 0L) 0 else max(sizes)
  }
  if (isTRUE(state$has_layouts)) args <- laid_out(args, program_layouts(program)[-(1:2)])
  for (arg in args) {
    if (is.object(arg) && cpp_is_resident(arg)) {
      return(launch_resident(state, args, n))
    }
  }
  result <- cpp_map(program$pointer, args, n)
  model <- state$vectors[sizes == n]
  if (length(model) > 0L && !is.null(attributes(args[[model[[1L]]]]))) {
    attributes(result) <- shape_of(args[[model[[1L]]]])
  }
  result
}

# Structs and vectors by value become their bytes, and three lanes get their padding.
laid_out <- function(args, layouts) {
  Map(function(x, layout) {
    if (is_whole_value(layout)) {
      argument_bytes(x, layout)
    } else if (is_padded(layout) && is_by_lanes(x, layout)) {
      as.vector(rbind(matrix(field_values(x, layout)[[1L]], 3L), 0L))
    } else {
      x
    }
  }, args, layouts)
}

shape_of <- function(x) {
  attributes <- attributes(x)
  attributes[intersect(c("dim", "dimnames", "names"), names(attributes))]
}

abort_not_elementwise <- function(state) {
  abort_gpu("argument", c(
    sprintf("%s() cannot be called as a function.", state$program$name),
    x = sprintf("Its parameters are (%s).", signature_text(state$parameters)),
    i = paste(
      "They must begin (__global T* output, const unsigned int count, ...),",
      "with no local memory, and pointers only to plain numbers."
    ),
    i = "Run any other kernel with gpu_launch()."
  ))
}
