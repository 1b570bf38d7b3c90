# Matching entries of the list against a device's identity. Conditions have three values: NA is
# "cannot tell", which makes a match a "maybe".

text_conditions <- c(
  "platform", "vendor", "name", "version", "platform_version", "driver_text", "os", "arch",
  "environment"
)
range_conditions <- c("driver", "compiler", "capability", "os_version")

# "yes", "maybe" or "no".
match_entry <- function(entry, identity) {
  backend <- if (is.null(entry$backend)) TRUE else entry$backend == identity$backend
  if (isFALSE(backend)) {
    return("no")
  }
  found <- backend && any(vapply(entry$match, match_rule, NA, identity))
  if (is.na(found)) "maybe" else if (found) "yes" else "no"
}

match_rule <- function(rule, identity) {
  holds <- vapply(rlang::set_names(names(rule)), function(field) {
    value <- rule[[field]]
    if (field == "maybe") {
      return(if (value) NA else TRUE)
    }
    if (field == "fp64") {
      return(value == identity$fp64)
    }
    test <- if (field %in% range_conditions) in_range else matches_text
    test(value, identity[[field]])
  }, NA)
  # Reports of devices often leave the platform out. A rule about some other maker's platform is
  # then no "maybe", and a name that matches speaks for the platform.
  who <- holds[names(holds) %in% c("platform", "vendor", "name")]
  if (length(who) > 0L && !any(who, na.rm = TRUE)) {
    return(FALSE)
  }
  if (isTRUE(holds["name"]) && !is.na(identity$os)) {
    holds[is.na(holds) & names(holds) %in% c("platform", "vendor")] <- TRUE
  }
  all(holds)
}

matches_text <- function(pattern, text) {
  if (anyNA(text)) NA else any(grepl(pattern, text, perl = TRUE, ignore.case = TRUE))
}

in_range <- function(range, text) {
  version <- version_numbers(text)
  if (length(version) == 0L) {
    return(NA)
  }
  bounds <- strsplit(range, ",", fixed = TRUE)[[1L]]
  all(vapply(bounds, function(bound) {
    relation <- gsub("[^<>=]", "", bound)
    order <- compare_versions(version, version_numbers(bound), exact = !nzchar(relation))
    match.fun(if (nzchar(relation)) relation else "==")(order, 0)
  }, NA))
}

# The first run of dotted numbers in a text.
version_numbers <- function(text) {
  found <- regmatches(text, regexpr("[0-9]+([.][0-9]+)*", text))
  as.numeric(unlist(strsplit(found, ".", fixed = TRUE)))
}

# -1, 0 or 1. A version that goes on past the bound equals it. One that stops short of it gives NA,
# unless what is missing cannot change the order.
compare_versions <- function(version, bound, exact) {
  shared <- seq_len(min(length(version), length(bound)))
  order <- sign(version[shared] - bound[shared])
  rest <- bound[-shared]
  if (any(order != 0)) {
    order[order != 0][[1L]]
  } else if (any(rest != 0) || (exact && length(rest) > 0L)) {
    NA
  } else {
    0
  }
}

identity_fields <- c(
  "backend", "platform", "vendor", "name", "version", "platform_version", "driver", "compiler",
  "capability", "os", "os_version", "arch"
)

# What the rules are tested against, from a user's list. What is not given is NA.
as_identity <- function(x) {
  spellings <- c(
    platform_name = "platform", device_name = "name", device_version = "version",
    driver_version = "driver", compiler_version = "compiler", compute_capability = "capability"
  )
  names(x) <- ifelse(rlang::names2(x) %in% names(spellings), spellings[names(x)], rlang::names2(x))
  identity <- lapply(rlang::set_names(identity_fields), function(field) {
    value <- x[[field]] %||% NA
    if (!is.atomic(value) || length(value) != 1L || !(is.character(value) || is.na(value))) {
      abort_argument(paste0("device$", field), "one string", value)
    }
    value <- trimws(iconv(enc2utf8(as.character(value)), "UTF-8", "UTF-8", sub = "byte"))
    if (nzchar(value)) value else NA_character_
  })
  if (all(is.na(identity))) {
    abort_gpu("argument", argument = "device", sprintf(
      "An identity must have at least one of the fields %s.", toString(identity_fields)
    ))
  }
  if (!is.na(identity$backend)) {
    identity$backend <- tolower(identity$backend)
    check_choice(identity$backend, backend_names(), "device$backend")
  }
  fp64 <- x[["fp64"]] %||% NA
  if (!rlang::is_logical(fp64, 1L)) abort_argument("device$fp64", "TRUE or FALSE", fp64)
  c(with_system(identity), list(driver_text = identity$driver, fp64 = fp64, environment = ""))
}

# Splits "OS X 10.10.5" into a name and a version. Apple's platform and macOS imply each other.
with_system <- function(identity) {
  os <- identity$os
  if (is.na(identity$os_version) && isTRUE(matches_text("^(mac ?os|(mac )?os x|linux) \\d", os))) {
    identity$os_version <- os
  }
  if (isTRUE(matches_text("^(mac|os ?x|darwin)", os))) identity$os <- "macOS"
  if (isTRUE(matches_text("^(ubuntu|debian|fedora|centos|red hat)", os))) identity$os <- "Linux"
  if (is.na(os) && identical(identity$platform, "Apple")) identity$os <- "macOS"
  if (is.na(identity$platform) && identical(identity$os, "macOS")) identity$platform <- "Apple"
  identity
}

# The identity of one of this machine's devices.
device_identity <- function(device) {
  system <- Sys.info()
  known <- unclass(device)[intersect(names(device), c(identity_fields, "fp64"))]
  known$arch <- R.version$arch
  if (!identical(device$platform, "Apple")) known$os <- system[["sysname"]]
  known$os_version <- switch(system[["sysname"]],
    Darwin = macos_version(system[["release"]]),
    Linux = if (!is.null(known$os)) system[["release"]]
  )
  identity <- as_identity(known)
  variables <- Sys.getenv()
  identity$environment <- iconv(paste0(names(variables), "=", variables), to = "UTF-8", sub = "?")
  identity
}

# Darwin 14.3 is OS X 10.10.3. From Darwin 20 on, only the order matters to the list.
macos_version <- function(darwin) {
  release <- version_numbers(darwin)
  if (release[[1L]] >= 20) {
    return(as.character(release[[1L]] - 9))
  }
  paste(10, release[[1L]] - 4, release[[2L]], sep = ".")
}
