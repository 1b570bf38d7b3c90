// The states of reductions; src/vector/reduce.cpp reads them. A state is two numbers and a
// status. Its low byte has the kernel's flags, and tells which values that are no finite numbers were
// met. The rest counts the missing ones.

#define SG_R_MET_NA 32

#define SG_R_MET_INF 64

#define SG_R_MET_MINUS_INF 128

#define SG_R_ONE_MISSING 256

SG_FN int sg_r_merge_status(int a, int b) { return ((a & ~255) + (b & ~255)) | ((a | b) & 255); }

// On a GPU the common path is one comparison. A CPU's vector unit would rather not branch.
SG_FN real sg_r_screen(int* status, real x, real neutral) {
  const int finite = sg_is_finite(x);
  if (SG_GPU && finite) return x;
  const int missing = sg_r_is_nan(x);
  const int nan_kind = sg_is_na(x) ? SG_R_MET_NA : 0;
  const int inf_kind = x > SG_R(0.0) ? SG_R_MET_INF : SG_R_MET_MINUS_INF;
  *status = (*status + (missing ? SG_R_ONE_MISSING : 0)) | (finite ? 0 : missing ? nan_kind : inf_kind);
  return finite ? x : neutral;
}

SG_FN int sg_r_screen_int(int* status, int x) {
  const int missing = x == SG_R_NA_INT;
  *status = (*status + (missing ? SG_R_ONE_MISSING : 0)) | (missing ? SG_R_MET_NA : 0);
  return missing;
}

// Knuth's two-sum: `low` gathers the exact rounding error of every addition to `high`.
SG_FN void sg_r_two_sum(real* high, real* low, real x) {
  const real sum = *high + x;
  const real part_of_x = sum - *high;
  *low += (*high - (sum - part_of_x)) + (x - part_of_x);
  *high = sum;
}

SG_FN void sg_r_sum_real_add(real* high, real* low, int* status, real x) {
  sg_r_two_sum(high, low, sg_r_screen(status, x, SG_R(0.0)));
}

SG_FN void sg_r_sum_real_merge(real* high, real* low, real other_high, real other_low) {
  *low += other_low;
  sg_r_two_sum(high, low, other_high);
}

// Integers are summed exactly, in halves of 16 bits. A state holds 2^15 of them.
SG_FN void sg_r_sum_int_add(int* high, int* low, int* status, int x) {
  const int kept = sg_r_screen_int(status, x) ? 0 : x;
  *high += kept >> 16;
  *low += kept & 65535;
}

SG_FN void sg_r_sum_int_merge(int* high, int* low, int other_high, int other_low) {
  *high += other_high;
  *low += other_low;
}

SG_FN void sg_r_range_real_merge(real* least, real* most, real other_least, real other_most) {
  *least = other_least < *least ? other_least : *least;
  *most = other_most > *most ? other_most : *most;
}

SG_FN void sg_r_range_real_add(real* least, real* most, int* status, real x) {
  sg_r_screen(status, x, x);
  sg_r_range_real_merge(least, most, x, x);
}

SG_FN void sg_r_range_int_merge(int* least, int* most, int other_least, int other_most) {
  *least = other_least < *least ? other_least : *least;
  *most = other_most > *most ? other_most : *most;
}

SG_FN void sg_r_range_int_add(int* least, int* most, int* status, int x) {
  sg_r_range_int_merge(least, most, sg_r_screen_int(status, x) ? SG_R_INT_MAX : x, x);
}

// States leave as words of a real's size, so that one copy brings all three parts back.
#if SG_DOUBLE
SG_FN ulong sg_r_word_real(real x) { return as_ulong(x); }
#else
SG_FN uint sg_r_word_real(real x) { return as_uint(x); }
#endif

#if SG_DOUBLE
SG_FN ulong sg_r_word_int(int x) { return (ulong)(uint)x; }
#else
SG_FN uint sg_r_word_int(int x) { return (uint)x; }
#endif
