// What the kernels of whole vectors share; see src/vector/job.h.

// In a job's first flag, beside the bits of an element's status.
#define SG_R_NOT_FINITE 256

#define SG_R_GROUP_ABSENT 512

SG_FN void sg_r_flag(__global uint* flag, uint bits) {
  if (bits != 0u && (bits & ~*(volatile __global uint*)flag) != 0u) atomic_or(flag, bits);
}

// Keys are in the order of their values, which `falls`, 0 or 1, turns round. Both zeros have one
// key, and so have NA and NaN: above all others if `last`, and else below. Bytes that no value
// uses stay 0, so that a sort can pass them over.
SG_FN sg_bits sg_r_key_real(real x, uint falls, uint last) {
  const uint top = 8u * (uint)sizeof(sg_bits) - 1u;
  const sg_bits middle = (sg_bits)1 << top;
  const sg_bits infinite = sg_to_bits(SG_INF);
  const sg_bits size = sg_to_bits(x) & ~middle;
  const int missing = size > infinite;
  const sg_bits reach = missing ? infinite | infinite >> 1 : size;
  const uint below = missing ? last ^ 1u : (uint)(sg_to_bits(x) >> top) ^ falls;
  return below != 0u ? middle - reach : middle + reach;
}

SG_FN uint sg_r_key_int(int x, uint falls, uint last) {
  return ((falls != 0u ? 0u - (uint)x : (uint)x) ^ 0x80000000u) - last;
}

SG_FN int sg_r_missing_real(real x) { return sg_r_is_nan(x); }

SG_FN int sg_r_missing_int(int x) { return x == SG_R_NA_INT; }

// A sum in two parts, with the status that sg_r_screen() left for its terms.
SG_FN real sg_r_sum_value(real high, real low, int status, __global uint* flags) {
  if ((status & (SG_R_MET_INF | SG_R_MET_MINUS_INF)) != 0) {
    return (status & SG_R_MET_INF) == 0 ? -SG_INF : (status & SG_R_MET_MINUS_INF) == 0 ? SG_INF : SG_NAN;
  }
  const real sum = high + low;
  if (!sg_is_finite(sum)) sg_r_flag(flags, SG_R_NOT_FINITE);
  return sum;
}

SG_FN real sg_r_met_missing(int status) { return (status & SG_R_MET_NA) != 0 ? sg_na() : SG_NAN; }

// Moves into `high` what it can hold of `low`, which would otherwise grow until it rounds.
SG_FN void sg_r_settle(real* high, real* low) {
  const real rest = sg_is_finite(*high) ? *low : SG_R(0.0);
  *low = SG_R(0.0);
  sg_r_two_sum(high, low, rest);
}

// Groups of 256 take tiles in turn. An item has `depth` elements of each, 256 apart from `first` on.
#define SG_EACH_GROUP_TILE(first, count, depth)                                            \
  for (uint first = (uint)get_group_id(0) * 256u * depth + (uint)get_local_id(0); first < (count); \
       first += (uint)get_global_size(0) * depth)
