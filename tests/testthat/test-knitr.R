skip_if_not_installed("knitr", "1.42")

# knitr opens a graphics device for each R chunk, and png() is not on every machine.
usual_dev <- knitr::opts_chunk$get("dev")
knitr::opts_chunk$set(dev = "pdf")
withr::defer(knitr::opts_chunk$set(dev = usual_dev))

chunk <- function(header, ...) c(sprintf("```{%s}", header), ..., "```")

scaling <- function(by) {
  item_kernel("__global const float* x", sprintf("output[i] = x[i] * %s;", by), output = "float")
}

knit <- function(..., envir = new.env()) {
  withr::local_dir(withr::local_tempdir())
  knitr::knit(text = c(...), envir = envir, quiet = TRUE)
}

test_that("the engines are there whichever package loads first, and go when strictgpu does", {
  has_engines <- function() all(c("opencl", "cuda") %in% names(knitr::knit_engines$get()))
  environment(has_engines) <- baseenv()
  seen <- in_fresh_r(args = list(has_engines), function(has_engines) {
    seen <- c(knitr_loaded = isNamespaceLoaded("knitr"), knitr_second = has_engines())
    unloadNamespace("strictgpu")
    homes <- lapply(getHook(packageEvent("knitr")), function(hook) environment(hook)$.packageName)
    seen <- c(seen, unloaded = has_engines(), hooks = "strictgpu" %in% homes)
    loadNamespace("strictgpu")
    c(seen, knitr_first = has_engines())
  })
  expect_identical(names(which(seen)), c("knitr_second", "knitr_first"))
})

test_that("a chunk is shown as C and becomes a function, on every device", {
  for (device in test_devices()) {
    envir <- new.env()
    text <- knit(
      chunk(sprintf("opencl, device = '%s'", device), scaling("0.5f")), "`r f(7)`", envir = envir
    )
    expect_match(text, "``` ?c\n__kernel void f.*3[.]5$")
    expect_identical(kernel_state(envir$f)$program$device$id, device)
  }
})

test_that("options reach gpu_kernel(), and wrong ones are refused", {
  test_devices()
  code <- item_kernel("", "output[i] = BY * 0.25;")
  for (header in c(
    "precision = 'single', literals = 'fix', defines = list(BY = 3)",
    "precision='single', engine.opts=list(literals = 'fix', defines = list(BY = 3), name = 'f')",
    "precision = 'single', engine.opts = list(opencl = list(literals = 'fix', options = '-DBY=3'))"
  )) {
    envir <- new.env()
    knit(chunk(paste("opencl, error = FALSE, output.var = 'g',", header), code), envir = envir)
    expect_identical(ls(envir), "g")
    expect_identical(envir$g(.n = 1), 0.75)
    expect_identical(kernel_state(envir$g)$program$precision, "single")
  }
  expect_match(knit(chunk("opencl, engine.opts = list(typo = 1)", code)), "`engine.opts` must be")
  expect_match(knit(chunk("opencl, output.var = 1", code)), "`output.var` must be")
})

test_that("eval = FALSE shows the text and does nothing else", {
  envir <- new.env()
  text <- knit(chunk("cuda, eval = FALSE, error = FALSE", "not C++ at all"), envir = envir)
  expect_match(text, "``` ?cpp\nnot C\\+\\+ at all\n```")
  expect_length(ls(envir), 0L)
  expect_match(knit(chunk("opencl, eval = FALSE, lang = 'opencl'", "x")), "``` ?opencl\n")
})

test_that("a number for eval counts as a flag, and an empty chunk says that it is", {
  test_devices()
  expect_match(knit(chunk("opencl, eval = 1", scaling("2.0f")), "`r f(4)`"), "8$")
  envir <- new.env()
  page <- knit(
    chunk("opencl, eval = 0, error = FALSE", scaling("0.1")), chunk("opencl, error = FALSE"),
    chunk("cuda, error = FALSE", " "),
    envir = envir
  )
  expect_match(page, "(?s)chunk is empty.*chunk is empty", perl = TRUE)
  expect_length(ls(envir), 0L)
})

test_that("options can be in the chunk, and those that knitr ignores get a warning", {
  test_devices()
  both <- c(scaling("2.0f"), sub("void f", "void g", scaling("3.0f")))
  expect_match(knit(chunk("opencl", "#| name: g", "#| output-var: h", both), "`r h(1)`"), "3$")
  expect_match(knit(chunk("opencl", "//| eval: false", scaling("2.0f"))), "Warning.*Write `#[|]`")
})

test_that("a chunk from a file includes from that file's folder, then from `include`", {
  test_devices()
  folders <- c(withr::local_tempdir(), withr::local_tempdir())
  files <- file.path(folders[c(1L, 1L, 2L)], c("f.cl", "near.h", "far.h"))
  writeLines(c("#include \"near.h\"", "#include \"far.h\"", scaling("NEAR * FAR")), files[[1L]])
  writeLines("#define NEAR 2.0f", files[[2L]])
  writeLines("#define FAR 3.0f", files[[3L]])
  header <- "opencl, file = files[1], engine.opts = list(include = folders[2])"
  expect_match(knit(chunk(header), "`r f(1)`", envir = environment()), "6$")
})

test_that("a finding stops the document, or is shown with error = TRUE; no device is needed", {
  cuda <- "__global__ void f(float* output, unsigned int count) { output[0] *= 0.1; }"
  for (one in list(c("opencl", scaling("0.1")), c("cuda", cuda))) {
    with_options <- function(options) c(chunk(paste(one[[1L]], options), one[[2L]]), "the end")
    for (options in paste(", error =", c("FALSE", "NA", "2", "TRUE, include = FALSE"))) {
      expect_error(suppressMessages(knit(with_options(options))), class = "strictgpu_error_literal")
    }
    expect_match(knit(with_options(", error = TRUE")), "void f.*## Error.*double_literal.*the end")
  }
})

test_that("echo, include and warning are honoured", {
  test_devices("double")
  warned <- function(options) {
    knit(chunk(paste("opencl, literals = 'warn'", options), scaling("0.1")), "`r f(0)`")
  }
  expect_match(warned(""), "__kernel.*## Warning.*double_literal.*0$")
  expect_no_match(warned(", echo = FALSE"), "__kernel")
  expect_no_match(warned(", warning = FALSE"), "double_literal")
  expect_identical(trimws(warned(", include = FALSE")), "0")
})

test_that("a cached chunk still makes its function, and an edit reaches its dependants", {
  test_devices()
  folder <- withr::local_tempdir()
  dir.create(file.path(folder, "source"))
  writeLines("#define ONE 1.0f", file.path(folder, "source", "one.h"))
  withr::local_dir(folder)
  run <- function(by) {
    writeLines(con = file.path("source", "doc.Rmd"), c(
      chunk("opencl scale, cache = TRUE, error = FALSE", "#include \"one.h\"", scaling(by)),
      chunk("opencl refused, cache = TRUE, error = TRUE", scaling("0.1")),
      chunk("r use, cache = TRUE, dependson = 'scale'", "cat('cached', f(1)); ran <<- TRUE"),
      "fresh `r f(1)`"
    ))
    outer <- new.env()
    outer$ran <- FALSE
    output <- knitr::knit(
      file.path("source", "doc.Rmd"), envir = new.env(parent = outer), quiet = TRUE
    )
    list(text = paste(readLines(output), collapse = "\n"), ran = outer$ran)
  }
  first <- run("ONE * 2.0f")
  expect_match(first$text, "double_literal.*## cached 2.*fresh 2")
  expect_true(first$ran)
  expect_identical(run("ONE * 2.0f"), list(text = first$text, ran = FALSE))
  expect_match(run("ONE * 3.0f")$text, "## cached 3.*fresh 3")
})

test_that("a cuda chunk runs on a card", {
  test_devices("double", backends = "cuda")
  envir <- new.env()
  knit(
    chunk("cuda, output.var = 'k', error = FALSE", readLines(example_file("dnorm.cu"))),
    envir = envir
  )
  expect_equal(envir$k(1:3, 0, 1), dnorm(1:3), tolerance = 1e-14)
})

test_that("pandoc highlights both languages", {
  skip_on_cran()
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available(), "pandoc is not installed")
  file <- file.path(withr::local_tempdir(), "doc.Rmd")
  chunks <- c(chunk("opencl, eval = FALSE", "float a;"), chunk("cuda, eval = FALSE", "int b;"))
  writeLines(c("---", "title: Kernels", "---", chunks), file)
  withr::local_options(rmarkdown.html_vignette.check_title = FALSE)
  html <- readLines(rmarkdown::render(file, "html_vignette", quiet = TRUE))
  expect_match(html, "<span class=\"dt\">float</span>", fixed = TRUE, all = FALSE)
  expect_match(html, "<span class=\"dt\">int</span>", fixed = TRUE, all = FALSE)
})
