// R's integers. A result is SG_R_NA_INT where R has none. An NA argument gives some number and
// never traps; lower_na() tracks it.

#if SG_DOUBLE
SG_FN real sg_r_real(int x) { return convert_double(x); }
#else
SG_FN real sg_r_real(int x) { return convert_float(x); }
#endif

SG_FN int sg_r_integer(real x) {
  const int fits = fabs(x) < SG_R(2147483648.0);
  const int whole = convert_int(fits ? x : SG_R(0.0));
  return fits ? whole : SG_R_NA_INT;
}

SG_FN int sg_r_negate_int(int x) { return (int)(0u - (uint)x); }

SG_FN int sg_r_abs_int(int x) { return x < 0 ? sg_r_negate_int(x) : x; }

SG_FN int sg_r_add_int(int x, int y) {
  const int sum = (int)((uint)x + (uint)y);
  return ((x ^ sum) & (y ^ sum)) < 0 ? SG_R_NA_INT : sum;
}

SG_FN int sg_r_subtract_int(int x, int y) { return sg_r_add_int(x, sg_r_negate_int(y)); }

SG_FN int sg_r_multiply_int(int x, int y) {
  const int low = (int)((uint)x * (uint)y);
  return mul_hi(x, y) == (low < 0 ? -1 : 0) ? low : SG_R_NA_INT;
}

// Rounds down, where C rounds towards zero.
SG_FN int sg_r_quotient_int(int x, int y) {
  if (y == 0 || x == SG_R_NA_INT) return SG_R_NA_INT;
  return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
}

// Has the sign of y, where C's has the sign of x.
SG_FN int sg_r_mod_int(int x, int y) {
  if (y == 0 || x == SG_R_NA_INT) return SG_R_NA_INT;
  const int rest = x % y;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}
