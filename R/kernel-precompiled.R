# Kernels that come as PTX, a cubin or a fatbin.

precompiled_formats <- c("PTX", "cubin", "fatbin")

# By its extension too, so that a damaged file is not taken for source text.
is_precompiled <- function(file) {
  if (!rlang::is_string(file) || !utils::file_test("-f", file) || file.access(file, 4L) != 0L) {
    return(FALSE)
  }
  grepl("[.](ptx|cubin|fatbin)$", file, ignore.case = TRUE, useBytes = TRUE) ||
    list_binary(file, cpp_list_file(enc2native(path.expand(file))))$format != "unknown"
}

# `unused` are the arguments that only source text can take.
precompiled_kernel <- function(file, signature, name, precision, device, unused) {
  given <- names(unused)[lengths(unused) > 0L]
  if (length(given) > 0L) {
    abort_gpu("argument", sprintf("A precompiled kernel takes no `%s`.", given[[1L]]))
  }
  if (!is_precompiled(file)) {
    if (!is.null(file) && !file.exists(check_string(file))) {
      abort_gpu("file", sprintf("There is no file %s.", quoted(file)), path = file)
    }
    abort_gpu("argument", "`signature` is for a `file` of PTX, a cubin or a fatbin.")
  }
  # The driver is given no length and trusts the headers, so it gets the very bytes checked here.
  image <- readBin(normalizePath(file), "raw", file.size(file))
  listing <- list_binary(file, cpp_list_bytes(image))
  if (!listing$format %in% precompiled_formats || nrow(listing$images) == 0L) {
    abort_gpu("file", path = file, c(
      sprintf("The file %s is not kernel text, PTX, a cubin or a fatbin.", quoted(file)),
      i = "nvcc makes the last three with -ptx, -cubin and -fatbin."
    ))
  }
  stated <- read_signature(signature, precision)
  recipe <- list(
    image = image, file = file, format = listing$format, request = stated$request,
    name = find_symbol(name %||% stated$name, image), precision = stated$kernel$precision
  )
  state <- list2env(parent = emptyenv(), list(
    recipe = recipe, dialect = "cuda", parameters = stated$kernel$parameters, format = saved_format
  ))
  state$program <- load_precompiled(recipe, device)
  new_text_kernel(state)
}

# Takes a declaration as in CUDA C++ or OpenCL C, with or without the kernel's name, or just the
# parameters. They are read by the same code as any kernel's, as those of a stand-in.
read_signature <- function(signature, precision) {
  example <- "\"twice(float* output, const unsigned int count, const float* input)\""
  if (!is.character(signature) || length(signature) == 0L || anyNA(signature)) {
    abort_argument("signature", paste("the kernel's declaration, such as", example), signature)
  }
  text <- trimws(paste(as_utf8(signature), collapse = " "))
  # The groups are the name, the parameters in brackets, and the parameters alone.
  pattern <- "(?s)^(?:.*?(\\w*)\\s*\\(([^()]*)\\)\\s*;?|([^()]*))$"
  parts <- regmatches(text, regexec(pattern, text, perl = TRUE))[[1L]]
  if (length(parts) == 0L || grepl("[{};#]", paste(parts[3:4], collapse = ""))) {
    abort_argument("signature", paste("one declaration, such as", example), text)
  }
  parameters <- gsub("\\b__(global|constant)\\b", "", paste0(parts[[3L]], parts[[4L]]), perl = TRUE)
  request <- program_request(sprintf("__global__ void signature(%s) {}", parameters),
    precision = precision, generated = FALSE
  )
  kernel <- tryCatch(
    cpp_read_kernel(request$text, "", request$read),
    strictgpu_error_source = function(error) {
      abort_gpu("argument", c("`signature` cannot be read.", x = conditionMessage(error)))
    }
  )
  list(name = if (!parts[[2L]] %in% c("", "void")) parts[[2L]], request = request, kernel = kernel)
}

# The kernels whose names can be seen: all but those in compressed images.
kernel_symbols <- function(image) {
  pattern <- "([.]entry[[:space:]]+|[.]nv[.]constant0[.])[A-Za-z0-9_$]+"
  found <- vapply(grepRaw(pattern, image, all = TRUE, value = TRUE), rawToChar, "")
  unique(sub(".*[.[:space:]]", "", found))
}

# A C++ kernel that is not extern "C" has a mangled symbol, which begins with its name.
find_symbol <- function(name, image) {
  symbols <- kernel_symbols(image)
  if (is.null(name)) {
    if (length(symbols) == 1L) {
      return(symbols)
    }
    abort_gpu("argument", c(
      "Give the kernel's name, in `signature` or as `name`.",
      i = list_symbols(symbols)
    ))
  }
  mangled <- symbols[startsWith(symbols, paste0("_Z", nchar(name, "bytes"), name))]
  if (!name %in% symbols && length(mangled) == 1L) mangled else name
}

list_symbols <- function(symbols) {
  if (length(symbols) > 0L) sprintf("The file has: %s.", toString(symbols, width = 300L))
}

# No compiler is needed, so a card will do that NVRTC is missing for, or too new for.
precompiled_device <- function(device) {
  request <- device_request(device)
  cards <- Filter(function(x) request %in% c("", "cuda", x$id), all_devices("cuda"))
  if (length(cards) == 0L) {
    return(resolve_device(device, needs = c(cuda = "precompiled CUDA code")))
  }
  cards[[which.max(vapply(cards, `[[`, 0, "compute_units"))]]
}

load_precompiled <- function(recipe, device) {
  device <- precompiled_device(device)
  pointer <- tryCatch(
    cpp_load_precompiled(recipe$request, device$id, recipe$name, recipe$image),
    strictgpu_error_driver = function(error) explain_refusal(error, recipe, device)
  )
  text <- if (recipe$format == "PTX") {
    as_utf8(rawToChar(recipe$image[recipe$image != as.raw(0L)]))
  } else {
    sprintf("// %s() is precompiled, in the %s %s.", recipe$name, recipe$format, recipe$file)
  }
  list2env(parent = emptyenv(), list(
    pointer = pointer, device = device, name = recipe$name, precision = recipe$precision,
    source = text, text = text, flags = character(), from_disk = FALSE
  ))
}

# Signals the driver's error again, with whatever the file shows of its cause.
explain_refusal <- function(error, recipe, device) {
  refuse <- function(kind, lines, ...) {
    abort_gpu(kind, lines, ...,
      device = device$id, driver_call = error$driver_call, status = error$status
    )
  }
  if (identical(error$driver_call, "cuModuleGetFunction") && error$status == 500L) {
    refuse("argument", c(
      sprintf("There is no kernel %s in %s.", quoted(recipe$name), quoted(recipe$file)),
      i = list_symbols(kernel_symbols(recipe$image)),
      i = "Declare the kernel extern \"C\", or give its mangled symbol as `name`."
    ))
  }
  meaning <- c(
    "200" = "the image is invalid", "209" = "no kernel image is available for this card",
    "218" = "the PTX did not compile", "221" = "the driver's PTX compiler is missing",
    "222" = "the PTX is from an unsupported toolchain", "223" = "compiling PTX is disabled",
    "300" = "the image is invalid"
  )[as.character(error$status)]
  if (length(meaning) == 0L || is.na(meaning)) stop(error)
  listing <- list_binary(recipe$file, cpp_list_bytes(recipe$image))
  check <- check_listings(recipe$file, recipe$file, list(listing), card_of(device))
  explanation <- if (isTRUE(check$ok)) {
    c(i = paste(
      sprintf("Its targets (%s) suit this card.", toString(check$targets$target)),
      "So the code inside is damaged, or is from a later toolkit than the driver knows,",
      "or the driver is installed only in part."
    ))
  } else {
    c(x = check$reason, i = check$cure[1L], check$cure[-1L])
  }
  refuse("driver", check = check, c(
    sprintf(
      "On %s: cannot load %s. CUDA error %d: %s.", device_label(device), quoted(recipe$file),
      error$status, meaning
    ),
    explanation
  ))
}
