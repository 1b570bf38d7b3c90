// R's missing values, and the flags from which a kernel's warnings are made.

#define SG_R_INT_MAX 2147483647

#define SG_R_NA_INT (-2147483647 - 1)

#define SG_R_NAN_PRODUCED 1

#define SG_R_NON_INTEGER 2

#define SG_R_LOOP_BOUND 4

// Whether the driver has begun to end loops early, as Mesa's does on a CPU after 65,535 turns. It
// tries a loop of two turns, whose length the compiler cannot know.
SG_FN int sg_r_loops_are_cut(void) {
#ifdef SG_CUTS_LOOPS
  const size_t last = min(get_global_size(1), (size_t)1);
  uint grown = 1u;
  for (size_t turn = 0; turn <= last; ++turn) grown = grown * grown + 1u;
  return grown != 5u;
#else
  return 0;
#endif
}

#define SG_R_OVERFLOW 8

#define SG_R_INVALID_DRAW 16

// x, which may be a constant 0. Mesa's CPU driver would fold a product or a quotient with that,
// forgetting NaN and infinity, so there it is hidden from the compiler.
SG_FN real sg_r_maybe_zero(real x) {
#ifdef SG_LLVMPIPE
  return sg_from_bits(sg_to_bits(x) | (sg_bits)(get_global_size(1) - 1));
#else
  return x;
#endif
}

SG_FN void sg_r_raise(int* status, int flag, int happened) { *status |= happened ? flag : 0; }

// GCC does not vectorise a comparison of doubles that is joined with a scalar's, so the host asks
// with integer arithmetic.
#if SG_HOST && SG_DOUBLE
SG_FN int sg_r_is_nan(real x) { return (int)((as_ulong(SG_INF) - (as_ulong(x) << 1 >> 1)) >> 63); }
#else
SG_FN int sg_r_is_nan(real x) { return x != x; }
#endif

SG_FN int sg_r_is_infinite(real x) { return fabs(x) == SG_INF; }

// What stats calls a non-integer count.
SG_FN int sg_r_is_fraction(real x) {
  const real size = fabs(x) > SG_R(1.0) ? fabs(x) : SG_R(1.0);
#if SG_HOST && SG_DOUBLE
  const real gap = sg_max(SG_R(0.0), fabs(x - rint(x)));
  return (int)((as_ulong(SG_R(1e-7) * size) - as_ulong(gap)) >> 63);
#else
  return fabs(x - rint(x)) > SG_R(1e-7) * size;
#endif
}
