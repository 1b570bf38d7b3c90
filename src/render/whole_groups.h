// Sums by group; see vector/groups.h. A group's slot is its code less `least`. Its mark has the
// bits that sg_r_screen() sets, 1 if the group has an element, and 2 if one is missing.
#pragma once

namespace strictgpu::render {

// Each part adds its run of elements to a table of its own, in order. One that only `counts`
// leaves the marks alone.
constexpr const char* group_tables = R"(@element@
__kernel void @name@(__global uint* flags, __global real* pairs, __global uint* marks,
    __global const int* codes, const int least, const uint slots, const uint offset,
    const uint first, const uint count, const uint share@parameters@) {
@hoisted@  const size_t part = get_global_id(0);
  const size_t end = min(first + part * share + share, (size_t)count);
  for (size_t k = first + part * share; k < end; ++k) {
    const size_t i = offset + k;
    const @T@ value = @value@;
    const uint slot = (uint)codes[k] - (uint)least;
    if (slot >= slots) continue;
    const size_t to = part * slots + slot;
#if @counts@ && SG_DOUBLE
    pairs[2u * to] += sg_r_real(value);
    continue;
#endif
    real high = pairs[2u * to];
    real low = pairs[2u * to + 1u];
    int met = 1;
#if @is_real@
    sg_r_sum_real_add(&high, &low, &met, value);
#else
    const int whole = sg_r_screen_int(&met, value) ? 0 : value;
    if (!SG_DOUBLE) sg_r_two_sum(&high, &low, sg_r_real(whole & ~65535));
    sg_r_two_sum(&high, &low, sg_r_real(SG_DOUBLE ? whole : whole & 65535));
#endif
    if (!SG_DOUBLE) sg_r_settle(&high, &low);
    pairs[2u * to] = high;
    pairs[2u * to + 1u] = low;
    marks[to] |= (uint)((met & 255) | (met > 255 ? 2 : 0));
  }
  sg_r_flag(flags, (uint)status);
}
)";

// The 128 bits below 2^top are four digits, which are added as integers to limbs of 64 bits. The
// second flag gets the top of what lies below them, and the third of what lies above, plus 2,048.
// Groups take the `copies` of the limbs in turn.
constexpr const char* limbs_head = R"(#if SG_OPENCL
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
@element@
typedef struct {
  ulong size;  // times 2^power
  int power;
  uint is_negative;
  uint mark;  // 0 if its digits will show that its group has an element
} term;

SG_FN term term_of(@T@ x, int top, int* below, int* above) {
  term t;
  int met = 0;
#if @is_real@
  const sg_bits bits = sg_to_bits(sg_r_screen(&met, x, SG_R(0.0)));
  const int exponent = (int)(bits << 1 >> 1 >> SG_FRACTION_BITS);
  const sg_bits unit = (sg_bits)1 << SG_FRACTION_BITS;
  t.size = (bits & (unit - 1u)) | (exponent > 0 ? unit : 0u);
  t.power = max(exponent, 1) - SG_EXPONENT_BIAS - SG_FRACTION_BITS;
  t.is_negative = bits << 1 >> 1 != bits;
  if (t.power + SG_FRACTION_BITS >= top && t.size != 0u) *above = max(*above, t.power + SG_FRACTION_BITS + 2049);
  const int lost = top - 128 - t.power;
  if (lost > 0 && (lost >= 64 ? t.size : t.size << (64 - lost)) != 0u) {
    *below = max(*below, min(t.power + SG_FRACTION_BITS + 1, top - 128) + 2048);
  }
#else
  t.size = sg_r_screen_int(&met, x) ? 0u : abs(x);
  t.power = 0;
  t.is_negative = x < 0;
#endif
  t.mark = t.size != 0u ? 0u : (uint)((met & 255) | (met > 255 ? 3 : 1));
  return t;
}

SG_FN uint digit_of(term t, int top, uint k) {
  const int shift = t.power - top + 32 * (int)(k + 1u);
  return shift >= 32 || shift <= -64 ? 0u : shift >= 0 ? (uint)t.size << shift : (uint)(t.size >> -shift);
}

#define LIMB(slot, k) (limbs + ((((k) / 2u * copies + copy) * slots + (slot)) * 2u + (k) % 2u))
__kernel void @name@(__global uint* flags, __global ulong* limbs, __global uint* marks,
    __global const int* codes, const int least, const uint slots, const uint offset,
    const uint count, const uint copies, const int top, const uint spread@parameters@) {
@hoisted@  const uint copy = (uint)get_group_id(0) % copies;
  int below = 0;
  int above = 0;
)";

// Few groups are summed in local memory first, where a limb is two words, and each group has
// `spread` slots so that a warp's items do not wait for each other.
constexpr const char* group_near = R"(  __local uint words[9u * @room@u];
  const uint item = (uint)get_local_id(0);
  for (uint k = item; k < 9u * @room@u; k += 256u) words[k] = 0u;
  barrier(CLK_LOCAL_MEM_FENCE);
  SG_EACH_GROUP_TILE(first, count, 8u) {
    @T@ values[8];
    uint found[8];
    SG_UNROLL for (uint step = 0u; step < 8u; ++step) {
      const uint k = min(first + 256u * step, count - 1u), i = offset + k;
      values[step] = @value@;
      found[step] = (uint)codes[k] - (uint)least;
    }
    SG_UNROLL for (uint step = 0u; step < 8u; ++step) {
      if (first + 256u * step >= count || found[step] >= slots) continue;
      const term t = term_of(values[step], top, &below, &above);
      __local uint* own = words + found[step] * spread + (item & (spread - 1u));
      if (((t.mark | 1u) & ~own[8u * @room@u]) != 0u) atomic_or(own + 8u * @room@u, t.mark | 1u);
      SG_UNROLL for (uint k = 0u; k < (@is_real@ ? 4u : 1u); ++k) {
        const uint digit = digit_of(t, top, k);
        if (digit == 0u) continue;
        const uint low = t.is_negative ? 0u - digit : digit;
        const uint carry = atomic_add(own + 2u * k * @room@u, low) + low < low;
        if (carry != t.is_negative) atomic_add(own + (2u * k + 1u) * @room@u, carry - t.is_negative);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint at = item; at < slots * spread; at += 256u) {
    for (uint k = 0u; k < 4u; ++k) {
      const ulong limb = (ulong)words[(2u * k + 1u) * @room@u + at] << 32 | words[2u * k * @room@u + at];
      if (limb != 0u) atom_add(LIMB(at / spread, k), limb);
    }
    sg_r_flag(marks + at / spread, words[8u * @room@u + at]);
  }
  if (below > 0) atomic_max(flags + 1, (uint)below);
  if (above > 0) atomic_max(flags + 2, (uint)above);
  sg_r_flag(flags, (uint)status);
}
)";

// Two neighbours share an element, so that memory gets two of its digits in one request. With
// `spread` the groups are only marked: the digits of one may have cancelled.
constexpr const char* group_far = R"(  const uint side = (uint)get_local_id(0) & 1u;
  for (uint first = (uint)get_group_id(0) * 1024u + (uint)get_local_id(0) / 2u; first < count;
       first += (uint)get_num_groups(0) * 1024u) {
    @T@ values[8];
    uint found[8];
    SG_UNROLL for (uint step = 0u; step < 8u; ++step) {
      const uint k = min(first + 128u * step, count - 1u), i = offset + k;
      values[step] = @value@;
      found[step] = (uint)codes[k] - (uint)least;
    }
    SG_UNROLL for (uint step = 0u; step < 8u; ++step) {
      if (first + 128u * step >= count || found[step] >= slots) continue;
      const term t = term_of(values[step], top, &below, &above);
      if (side == 0u) sg_r_flag(marks + found[step], t.mark | spread);
      SG_UNROLL for (uint pair = 0u; pair < (@is_real@ ? 4u : 2u); pair += 2u) {
        const ulong digit = spread != 0u ? 0u : digit_of(t, top, pair + side);
        if (digit != 0u) atom_add(LIMB(found[step], pair + side), t.is_negative ? 0u - digit : digit);
      }
    }
  }
  if (below > 0) atomic_max(flags + 1, (uint)below);
  if (above > 0) atomic_max(flags + 2, (uint)above);
  sg_r_flag(flags, (uint)status);
}
)";

// Adds the limbs to the sums in two parts, and clears them. Carries go first, so that all that is
// added has one sign.
constexpr const char* group_limbs = R"(
__kernel void @name@(__global real* pairs, __global uint* marks, __global ulong* limbs,
    const uint slots, const uint copies, const int top) {
  SG_EACH(slot, 0u, slots) {
    ulong sums[4];
    SG_UNROLL for (uint k = 0u; k < 4u; ++k) {
      sums[k] = 0u;
      for (uint copy = 0u; copy < copies; ++copy) {
        __global ulong* limb = limbs + (((k / 2u * copies + copy) * slots + slot) * 2u + k % 2u);
        sums[k] += *limb;
        if (*limb != 0u) *limb = 0u;
      }
    }
    if ((sums[0] | sums[1] | sums[2] | sums[3]) == 0u) continue;
    real sign = SG_R(1.0);
    SG_UNROLL for (int turn = 0; turn < 2; ++turn) {
      SG_UNROLL for (uint k = 3u; k > 0u; --k) {
        sums[k - 1u] += (ulong)((long)sums[k] >> 32);
        sums[k] = (uint)sums[k];
      }
      if ((long)sums[0] >= 0) continue;
      SG_UNROLL for (uint k = 0u; k < 4u; ++k) sums[k] = 0u - sums[k];
      sign = SG_R(-1.0);
    }
    real high = pairs[2u * slot];
    real low = pairs[2u * slot + 1u];
    SG_UNROLL for (int piece = 0; piece < 10; ++piece) {
      const ulong bits = piece < 4 ? sums[0] >> (48 - 16 * piece) : sums[piece / 2 - 1] >> (piece % 2 ? 0 : 16);
      sg_r_two_sum(&high, &low, ldexp(sign * sg_r_real((int)(bits & 65535u)), top + 16 - 16 * piece));
    }
    pairs[2u * slot] = high;
    pairs[2u * slot + 1u] = low;
    marks[slot] |= 1u;
  }
}
)";

// Joins the tables of the `parts`.
constexpr const char* group_sums = R"(
__kernel void @name@(__global uint* flags, __global @T@* output, __global int* present,
    __global const real* pairs, __global const uint* marks, const uint slots, const uint parts,
    const uint offset, const int na_rm) {
  SG_EACH(slot, 0u, slots) {
    real high = SG_R(0.0);
    real low = SG_R(0.0);
    int mark = 0;
    for (size_t at = slot; at < (size_t)parts * slots; at += slots) {
      sg_r_sum_real_merge(&high, &low, pairs[2u * at], pairs[2u * at + 1u]);
      mark |= (int)marks[at];
    }
    present[slot] = mark & 1;
    if ((mark & 1) == 0) sg_r_flag(flags, SG_R_GROUP_ABSENT);
    const int missing = (mark & 2) != 0 && !na_rm;
#if @is_real@
    output[offset + slot] = missing ? sg_r_met_missing(mark) : sg_r_sum_value(high, low, mark, flags);
#else
    sg_r_settle(&high, &low);
    const real upper = trunc(high * SG_R(0.0000152587890625));
    const int fits = !missing && fabs(upper) <= SG_R(32768.0);
    const int middle = fits ? sg_r_integer(upper) * 32768 : 0;
    const int rest = fits ? sg_r_integer((high - upper * SG_R(65536.0)) + low) : 0;
    output[offset + slot] = fits ? sg_r_add_int(middle + rest, middle) : SG_R_NA_INT;
#endif
  }
}
)";

}  // namespace strictgpu::render
