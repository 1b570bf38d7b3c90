# One kernel for many bodies, which set `r` from `x` and `y`. Body i is on line i + 4 of the text,
# after the lines of `head`, and the argument `which` chooses it.
many_bodies <- function(bodies, precision, head = character()) {
  gpu_kernel(precision = precision, device = "host", literals = "allow", c(
    head,
    "__kernel void many(__global real* output, const unsigned int count, const int which,",
    "                   __global const real* xs, __global const real* ys) {",
    "  const real x = xs[get_global_id(0)], y = ys[get_global_id(0)];",
    "  real r = 0;",
    sprintf("if (which == %d) { %s }", seq_along(bodies), bodies),
    "  output[get_global_id(0)] = r;",
    "}"
  ))
}

# The first row, as its cause and the text from the blamed token to the next semicolon.
blamed <- function(found) {
  if (nrow(found) == 0L) {
    return("sound")
  }
  paste(found$cause[[1L]], sub(";.*", "", substring(found$source[[1L]], found$column[[1L]])))
}
