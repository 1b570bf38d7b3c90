test_that("the table has stats' formals for all 78 functions", {
  expect_length(distributions, 78L)
  for (name in names(distributions)) {
    reference <- as.list(formals(getExportedValue("stats", name)))
    expect_identical(find_distribution(name)$formals, reference, info = name)
  }
  expect_null(find_distribution("dtukey"))
})

test_that("typical parameters are valid, and the support is that of stats", {
  for (family in names(families)) {
    row <- families[[family]]
    for (parameters in row$typical) {
      ends <- do.call(paste0("q", family), c(list(c(0, 1)), parameters))
      expect_identical(ends, eval(row$support, parameters), info = family)
      if (!"r" %in% row$kinds) next
      expect_identical(row$discrete, is.integer(do.call(paste0("r", family), c(1, parameters))))
    }
  }
})

test_that("a call is put in the kernel's terms", {
  matched <- match_distribution(distributions$pgamma, alist(q = a, shape = 2, rate = b + 1))
  expect_identical(matched$args, list(q = quote(a), shape = 2, scale = call("/", 1, quote(b + 1))))
  expect_identical(matched$flags, list(lower.tail = TRUE, log.p = FALSE))

  families <- lapply(
    0:1, function(ncp) match_distribution(distributions$dt, list(x = 1, df = 2, ncp = ncp))
  )
  expect_identical(vapply(families, `[[`, "", "family"), c("t", "t_ncp"))

  matched <- match_distribution(distributions$dnbinom, alist(x = mu, size = x, mu = size))
  expect_identical(matched$family, "nbinom_mu")
  expect_identical(matched$args, alist(x = mu, size = x, mu = size))
})

test_that("a call that stats would refuse is refused", {
  refused <- function(name, ...) match_distribution(distributions[[name]], list(x = 1, ...))
  expect_error(refused("dgamma"), "`shape` is missing", class = "strictgpu_error_argument")
  expect_error(refused("dgamma", shape = 1, rate = 1, scale = 2), "not both")
  expect_error(refused("dnbinom", size = 1, prob = 1, mu = 2), "not both")
})
