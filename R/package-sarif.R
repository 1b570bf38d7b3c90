# Findings as SARIF 2.1.0, which code hosts and editors show beside the source.

sarif_text <- function(findings) {
  skipped <- attr(findings, "skipped")
  checked <- length(attr(findings, "checked")) > 0L
  results <- lapply(seq_len(nrow(findings)), function(i) {
    region <- list(startLine = findings$line[[i]], startColumn = findings$column[[i]])
    list(
      ruleId = findings$rule[[i]], ruleIndex = match(findings$rule[[i]], names(lint_rules)) - 1L,
      level = findings$severity[[i]], message = list(text = findings$message[[i]]),
      locations = sarif_locations(findings$file[[i]], region = region)
    )
  })
  notices <- lapply(seq_len(nrow(skipped)), function(i) {
    list(
      level = "warning", message = list(text = skipped$reason[[i]]),
      locations = sarif_locations(skipped$file[[i]])
    )
  })
  if (!checked) {
    idle <- list(level = "error", message = list(text = attr(findings, "unchecked")[[1L]]))
    notices <- c(list(idle), notices)
  }
  rules <- lapply(names(lint_rules), function(id) {
    list(id = id, shortDescription = list(text = lint_rules[[id]]))
  })
  version <- unname(getNamespaceVersion(the_namespace()))
  root <- sub("/?$", "/", uri_of(attr(findings, "path")))
  run <- list(
    tool = list(driver = list(name = "strictgpu", version = version, rules = rules)),
    invocations = list(list(executionSuccessful = checked, toolExecutionNotifications = notices)),
    originalUriBaseIds = list(SRCROOT = list(uri = root)),
    columnKind = "unicodeCodePoints", results = results
  )
  schema <- paste0(
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/", "sarif-schema-2.1.0.json"
  )
  log <- list("$schema" = schema, version = "2.1.0", runs = list(run))
  unclass(jsonlite::toJSON(log, auto_unbox = TRUE, pretty = TRUE))
}

sarif_locations <- function(file, ...) {
  artifact <- list(uri = uri_of(file))
  if (!is_absolute_path(file)) artifact$uriBaseId <- "SRCROOT"
  list(list(physicalLocation = list(artifactLocation = artifact, ...)))
}

# URLencode() takes a name with a percent sign in it for one that is encoded, unless it is told.
uri_of <- function(path) {
  uri <- gsub("%2F", "/", utils::URLencode(path, reserved = TRUE, repeated = TRUE), fixed = TRUE)
  if (is_absolute_path(path)) paste0("file://", sub("^([A-Za-z])%3A", "/\\1:", uri)) else uri
}
