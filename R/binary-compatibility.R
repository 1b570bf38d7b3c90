# The rules by which the driver picks an image for a card, and the words that explain them.
#
# `images` has a row for each image, as list_binary() gives them. A `card` is a list of
# `architecture`, `driver` (the CUDA version that it supports, or NA) and `name` (or NULL).

# What keeps each image from running on the card; "" if nothing does.
image_obstacles <- function(images, card) {
  built <- images$architecture
  same_major <- built %/% 10L == card$architecture %/% 10L
  # 10.1, which CUDA 13 renamed 11.0, is a family of its own.
  same_family <- same_major & (built == 101L) == (card$architecture == 101L)
  obstacle <- rep("", nrow(images))
  obstacle[which(driver_needed(images) > card$driver)] <- "driver"
  obstacle[images$kind == "cubin" & !same_major] <- "major"
  obstacle[images$suffix == "f" & !same_family] <- "family"
  obstacle[built > card$architecture] <- "later"
  obstacle[images$suffix == "a" & built != card$architecture] <- "specific"
  obstacle[!images$kind %in% c("cubin", "ptx")] <- "unlinked"
  obstacle
}

# PTX needs a driver as new as its toolkit. Machine code needs only the same major version.
driver_needed <- function(images) {
  ifelse(images$kind == "ptx", cuda_for_ptx(images$ptx_version), images$toolkit %/% 100L * 100L)
}

explain_images <- function(images, obstacles, card) {
  built <- format_capability(images$architecture)
  major <- images$architecture %/% 10L
  is_ptx <- images$kind == "ptx"
  needed <- describe_driver(driver_needed(images))
  why <- cbind(
    runs = ifelse(is_ptx, "PTX, which the driver compiles for this card", ifelse(
      images$architecture == card$architecture,
      "machine code for this very card", "machine code of the same major version and a lower minor"
    )),
    driver = sprintf(
      "%s is newer than the driver: it needs %s",
      ifelse(is_ptx, paste("PTX", format_version(images$ptx_version)), "its toolkit"), needed
    ),
    major = sprintf("machine code runs only within its major version, %d.x", major),
    family = sprintf("the suffix f confines it to the family of %s", built),
    later = ifelse(is_ptx,
      sprintf("PTX works forward only, on %s and later", built),
      sprintf("machine code for a later card: it runs on %s and higher %d.x", built, major)
    ),
    specific = sprintf("the suffix a confines it to exactly %s", built),
    unlinked = "intermediate code, which must be linked before it can run"
  )
  why[cbind(seq_along(built), match(obstacles, colnames(why), nomatch = 1L))]
}

# The images that say what a file runs on: those that the runtime hands to the driver; failing
# that, an object's relocatable ones; failing that, those kept as data.
principal_images <- function(images) {
  rank <- match(images$place, c("linked", "relocatable", "data"))
  best <- stats::ave(rank + 3L * !images$has_code, images$file, FUN = min)
  images[rank == (best - 1L) %% 3L + 1L, ]
}

# For each container that matters, whether the card can run it.
container_outcomes <- function(images, card) {
  images$runs <- image_obstacles(images, card) == ""
  principal <- principal_images(images)
  judged <- principal[principal$kind %in% c("cubin", "ptx"), ]
  # A container with no code is never loaded, and nvcc puts one without PTX into most libraries.
  if (any(judged$has_code)) judged <- judged[judged$has_code, ]
  runs <- vapply(split(judged$runs, judged$container), any, NA)
  runs | names(runs) %in% relinked_containers(images)
}

# A device link leaves only machine code, but the driver links anew if every input suits the card.
# A link's output is known by having no PTX and the same machine code targets as an input.
relinked_containers <- function(images) {
  relinked <- function(file) {
    inputs <- file[file$place == "relocatable" & file$has_code, ]
    if (nrow(inputs) == 0L || !all(tapply(inputs$runs, inputs$container, any))) {
      return(NULL)
    }
    target_sets <- function(x) {
      vapply(split(x$target, x$container), function(set) toString(sort(set)), "")
    }
    outputs <- target_sets(file[file$place == "linked", ])
    names(outputs)[outputs %in% target_sets(inputs[inputs$kind == "cubin", ])]
  }
  unlist(lapply(split(images, images$file), relinked))
}

# A list of `status`, `reason`, `cure` (sentences) and `flags`, for images of which some are code.
judge_images <- function(images, card) {
  outcomes <- container_outcomes(images, card)
  if (length(outcomes) == 0L) {
    return(list(status = "unknown", reason = paste(
      "It holds only intermediate code (LTO IR). What it runs on is settled when it is linked."
    )))
  }
  judged <- images[images$container %in% names(outcomes), ]
  if (all(outcomes)) {
    return(list(status = "runs", reason = explain_success(judged, card)))
  }
  failing <- judged[judged$container %in% names(outcomes)[!outcomes], ]
  obstacles <- image_obstacles(failing, card)
  old_driver <- obstacles == "driver"
  symptom <- if (!any(old_driver)) {
    'Launches fail with error 209 ("no kernel image is available") or "invalid device function".'
  } else if (all(failing$kind[old_driver] == "ptx")) {
    'Launches fail with error 222 ("the provided PTX was compiled with an unsupported toolchain").'
  }
  reason <- if (any(outcomes)) {
    c(
      sprintf(
        "Only some of it runs on %s: %d of %d containers (one per source file) have code for it.",
        describe_card(card), sum(outcomes), length(outcomes)
      ),
      sprintf("The rest, in %s, cannot run.", toString(unique(basename(failing$file)), width = 99)),
      explain_failure(failing, obstacles, card), symptom,
      "That is harmless only if the program keeps those kernels for other cards, as NVIDIA's do."
    )
  } else {
    c(
      sprintf("It does not run on %s.", describe_card(card)),
      explain_failure(failing, obstacles, card), symptom
    )
  }
  status <- if (any(outcomes)) "partial" else "fails"
  verdict <- list(status = status, reason = paste(reason, collapse = " "))
  c(verdict, prescribe(failing[old_driver, ], card))
}

explain_success <- function(images, card) {
  usable <- images[image_obstacles(images, card) == "", ]
  native <- usable[usable$kind == "cubin", ]
  compiled <- setdiff(images$container, native$container)
  # The driver takes the latest image that fits.
  chosen <- function(x) {
    x <- x[order(-x$architecture), ]
    toString(unique(x$target[!duplicated(x$container)]))
  }
  ptx <- chosen(usable[usable$container %in% compiled, ])
  ptx <- if (nzchar(ptx)) sprintf("PTX (%s)", ptx) else "the PTX of its relocatable code"
  paste0(
    sprintf("It runs on %s, from ", describe_card(card)),
    paste(collapse = " and ", c(
      if (nrow(native) > 0L) sprintf("machine code (%s)", chosen(native)),
      if (length(compiled) > 0L) paste0(ptx, ", which the driver compiles at first use")
    )), "."
  )
}

explain_failure <- function(images, obstacles, card) {
  why <- explain_images(images, obstacles, card)
  order <- order(images$kind, images$architecture)
  targets <- lapply(split(images$target[order], factor(why[order], unique(why[order]))), unique)
  c(
    sprintf("%s: %s.", vapply(targets, toString, ""), names(targets)),
    if (!any(images$kind == "ptx")) "There is no PTX for the driver to compile."
  )
}

# `too_new` are the images that only the driver's age keeps from running.
prescribe <- function(too_new, card) {
  flags <- gpu_cuda_flags(format_capability(card$architecture))
  cure <- "Rebuild it with this card's target added to those that it has:"
  if (nrow(too_new) > 0L) {
    needed <- max(tapply(driver_needed(too_new), too_new$container, min))
    cure <- paste(
      sprintf("Update the NVIDIA driver to %s or later.", describe_driver(needed)),
      sprintf("Or rebuild it with CUDA %d.x or earlier,", card$driver %/% 100L),
      "as machine code for this card:"
    )
  }
  list(cure = c(cure, paste0("  ", format(flags))), flags = flags)
}

describe_card <- function(card) {
  paste0(
    "compute capability ", format_capability(card$architecture),
    if (!is.null(card$name)) sprintf(" (%s)", card$name),
    if (!is.na(card$driver)) sprintf(" with a driver for CUDA %s", format_version(card$driver))
  )
}
