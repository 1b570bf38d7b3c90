# The special functions, as gpu_verify() knows them. Each has those fields of a distribution that it
# reads, and `fn`, the reference. Base R's faults are among those of inst/extdata/stats-faults.json.

known_special <- function(name, fn, typical = NULL) {
  formals <- as.list(formals(args(fn)))
  list(
    name = name, family = name, kind = "special", fn = fn, formals = formals, discrete = FALSE,
    flags = intersect("expon.scaled", names(formals)),
    typical = if (is.null(typical)) list(list()) else do.call(Map, c(list, typical)),
    exported = paste0(if (name %in% likelihood_functions) "gpu_", name),
    label = if (is_foreign(fn)) paste0("base::", name) else "its formula in plain R"
  )
}

specials <- function() {
  the$specials <- the$specials %||% special_rows()
  the$specials
}

special_rows <- function() {
  shapes <- list(b = c(0.01, 1, 2.5, 300))
  counts <- list(k = c(2, 7, 45))
  orders <- list(nu = c(0, 1, 2.5, 30, -1.25))
  rows <- list(
    known_special("beta", beta, shapes), known_special("lbeta", lbeta, shapes),
    known_special("choose", choose, counts), known_special("lchoose", lchoose, counts),
    known_special("digamma", digamma), known_special("trigamma", trigamma),
    known_special("besselI", besselI, orders), known_special("besselK", besselK, orders),
    known_special("log1pexp", function(x) pmax(x, 0) + log1p(exp(-abs(x)))),
    known_special("log1mexp", function(x) ifelse(is.na(x), x, log_complement(-x))),
    known_special("logspace_add", typical = list(y = c(0, -2.5, 700)), function(x, y) {
      ifelse(x == y & is.infinite(x), x, pmax(x, y) + log1p(exp(-abs(x - y))))
    })
  )
  rlang::set_names(rows, vapply(rows, `[[`, "", "name"))
}

# A distribution or a special function, by its name or by R's function.
find_known <- function(name) find_distribution(name) %||% specials()[[name]]

own_reference <- function(known) known[["fn"]] %||% stats_function(known$name)

known_label <- function(known) known[["label"]] %||% paste0("stats::", known$name)

known_as <- function(fn) {
  Find(function(x) x$kind != "r" && identical(fn, own_reference(x)), c(distributions, specials()))
}

# The program of the gpu_ function with these arguments.
special_program <- function(special, args, precision, device) {
  args <- utils::modifyList(special$formals, args)
  emitted_program(special_operation(special$name, names(args)), args, precision, device)
}

# The rest are for `instead`. Like verify-formulas.R they are plain R, for vectors of points.

# choose(n, k) from its factors, for a k that is not large.
by_factors <- function(n, k, is_log) {
  mapply(n, round(k), FUN = function(n, k) {
    factors <- (n - (seq_len(k) - 1)) / seq_len(k)
    # The first is apart, since n may be subnormal.
    if (is_log) log(abs(n)) + sum(log(abs(factors[-1L]))) else n * prod(factors[-1L])
  })
}

# The power series of besselI(x, nu), for x^2 below 4 (|nu| + 1).
bessel_series <- function(x, nu) {
  nu <- ifelse(nu == round(nu), abs(nu), nu)
  total <- term <- 1
  for (k in 1:60) {
    term <- term * (x / 2)^2 / (k * (k + nu))
    total <- total + term
  }
  sign <- ifelse(nu < -1 & floor(nu) %% 2 == 0, -1, 1)
  sign * total * exp(nu * (log(x) - log(2)) - lgamma(nu + 1))
}

# Hankel's series for I, or at -x for K, where x is large and above nu^2.
bessel_hankel <- function(x, nu) {
  total <- term <- 1
  for (k in 1:20) {
    term <- term * ((k - 0.5)^2 - nu^2) / (2 * k) / x
    total <- total + term
  }
  total
}

# besselK(x, nu) for an x whose square is nothing.
bessel_near_zero <- function(x, nu) {
  nu <- abs(nu)
  depth <- log(2) - log(x)
  second <- ifelse(nu < 0.5, gamma(-nu) * exp(-nu * depth) / 2, 0)
  ifelse(nu == 0, depth + digamma(1), exp(lgamma(nu) + nu * depth - log(2)) + second)
}
