# Pins the format in which models, fits and derivatives are saved. Run it from the repository's root
# when that format changes, and keep the earlier files.
library(strictgpu)
file <- sprintf("tests/testthat/fixtures/models-%d.rds", strictgpu:::model_format)
stopifnot("this format is pinned already" = !file.exists(file))
counts <- function(breaks, eta) dpois(breaks, exp(eta), log = TRUE)
levels <- data.frame(breaks = 1:70, g = factor(70:1))
saveRDS(file = file, list(
  fit = gpu_fit(gpu_model(counts,
    eta = ~ wool + I(1e9 * as.integer(tension)), data = warpbreaks, device = "host"
  )),
  levels = gpu_model(counts, eta = ~ 0 + g, data = levels, device = "host"),
  derivative = gpu_deriv(function(x) x^3, "x", device = "host")
))
