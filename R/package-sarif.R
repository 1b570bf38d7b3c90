# Findings as SARIF 2.1.0, which code hosts and editors show beside the source.

sarif_text <- function(findings) {
  skipped <- attr(findings, "skipped")
  checked <- length(attr(findings, "checked")) > 0L
  results <- sprintf(
    paste0(
      "{\"ruleId\": %s, \"ruleIndex\": %d, \"level\": %s, \"message\": {\"text\": %s}, ",
      "\"locations\": [{\"physicalLocation\": {\"artifactLocation\": %s, ",
      "\"region\": {\"startLine\": %d, \"startColumn\": %d}}}]}"
    ),
    json_values(findings$rule), match(findings$rule, names(lint_rules)) - 1L,
    json_values(findings$severity), json_values(findings$message),
    json_values(findings$file, sarif_artifact), findings$line, findings$column
  )
  # jsonlite takes a millisecond for each nested list, and an old project has thousands.
  results <- structure(class = "json", sprintf("[%s]", paste(
    sprintf("\n        %s", results), collapse = ","
  )))
  notices <- lapply(seq_len(nrow(skipped)), function(i) {
    place <- list(physicalLocation = list(artifactLocation = sarif_artifact(skipped$file[[i]])))
    list(level = "warning", message = list(text = skipped$reason[[i]]), locations = list(place))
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
  unclass(jsonlite::toJSON(log, auto_unbox = TRUE, pretty = TRUE, json_verbatim = TRUE))
}

sarif_artifact <- function(file) {
  c(list(uri = uri_of(file)), if (!is_absolute_path(file)) list(uriBaseId = "SRCROOT"))
}

# URLencode() takes a name with a percent sign in it for one that is encoded, unless it is told.
uri_of <- function(path) {
  uri <- gsub("%2F", "/", utils::URLencode(path, reserved = TRUE, repeated = TRUE), fixed = TRUE)
  if (is_absolute_path(path)) paste0("file://", sub("^([A-Za-z])%3A", "/\\1:", uri)) else uri
}
