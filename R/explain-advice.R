# The known cures, under the names by which src/explain/blame.cpp chooses them.
cures <- c(
  log1p = "Use log1p(x) for log(1 + x), and work out the small part x without adding 1 to it.",
  power = "Write (1 + x)^y as exp(y * log1p(x)).",
  power_less_one = "Write x^y - 1 as expm1(y * log(x)), with log1p() if x is near 1.",
  distance_from_one = "Keep the distance from 1 by itself, and use a form of the function in that.",
  compensate = "Use a compensated sum (Kahan's or Neumaier's), add in pairs, or sum in double.",
  reorder = "Keep the small term apart from the large one, or use a compensated sum.",
  signs = paste(
    "The terms are far larger than their sum. Rearrange so that they have one sign, or, if they",
    "are exact, use a compensated sum."
  ),
  expm1 = "Use expm1(x) for exp(x) - 1, and exp(b) * expm1(a - b) for exp(a) - exp(b).",
  other_tail = "Work with the other tail itself (lower.tail = FALSE), and not with 1 - p.",
  erfc = "Use erfc(x) for 1 - erf(x), and erfc(-x) for 1 + erf(x).",
  half_angle = "Write 1 - cos(x) as 2 * sin(x / 2)^2, and cosh(x) - 1 as 2 * sinh(x / 2)^2.",
  logistic = "Write 1 + tanh(x) as 2 / (1 + exp(-2 * x)).",
  conjugate = paste(
    "Multiply by the conjugate: a - b is (a^2 - b^2) / (a + b), where the squares cancel on paper."
  ),
  log_ratio = "Write log(a) - log(b) as log1p((a - b) / b).",
  centre = "Subtract the mean before summing squares or products: two passes, or Welford's.",
  offset = "Subtract a typical value, such as the first, before summing, or sum in double.",
  one_fraction = "Put the terms over one denominator, and cancel on paper, or use a series.",
  factor = "Factor the difference, as in (a - b) * (a + b), or keep a product exact with fma().",
  series = "Cancel the leading terms on paper, with an identity or a series.",
  hypot = "Use hypot(x, y), or divide by the largest magnitude before squaring.",
  rescale = "Rescale first: divide by the largest magnitude, or reorder the steps.",
  lgamma = "Work in log space, with lgamma().",
  log_argument = "Work in log space: ask the function for its logarithm (log or log.p = TRUE).",
  shift = paste(
    "Work in log space: subtract the largest exponent before exp(), as log-sum-exp does, and use",
    "log1p() on what is left."
  ),
  log_space = "Work in log space, or reorder the steps so that each stays in range.",
  keep_double = paste(
    "Keep a double in double precision, or make the whole kernel single. With a large integer,",
    "subtract before converting."
  )
)
