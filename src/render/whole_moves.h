// Kernels that move elements about, or look them up; see vector/moves.h.
#pragma once

namespace strictgpu::render {

// An axis is a list of positions from 1, or else steps from a first offset.
constexpr const char* block_kernel = R"(
__kernel void @name@(__global @T@* output, const uint count, __global const @T@* x, const uint rows,
    __global const int* row_list, const uint row_first, const int row_step, const uint row_stride,
    __global const int* column_list, const uint column_first, const int column_step,
    const uint column_stride) {
  SG_EACH(i, 0u, count) {
    const uint column = @is_flat@ ? 0u : (uint)i / rows;
    const uint row = (uint)i - column * rows;
    const uint r = @row_listed@ ? (uint)row_list[row] - 1u : row_first + row * (uint)row_step;
    const uint c = @column_listed@ ? (uint)column_list[column] - 1u
                                   : column_first + column * (uint)column_step;
    const int lost = (@row_listed@ && r == 0x7FFFFFFFu) || (@column_listed@ && c == 0x7FFFFFFFu);
    output[i] = lost ? @NA@ : x[r * row_stride + c * column_stride];
  }
}
)";

// First each part counts what its mask keeps. Then `counts` has where each part begins.
constexpr const char* compact_head = R"(@element@
#define KEPT(mask) (@positions@ ? (mask) != 0 && (mask) != SG_R_NA_INT : (mask) != 0)
#if @positions@
#define READ(i) (int)(i) + 1
#define SHOWN(mask, i, value) (value)
#else
#define READ(i) x[min((uint)(i), size - 1u)]
#define SHOWN(mask, i, value) \
  ((mask) == SG_R_NA_INT || (i) >= size ? @X_NA@ : (value))
#endif
__kernel void @name@(__global uint* flags, __global @X@* output, __global uint* counts,
    __global const @X@* x, const uint size, const uint count, const uint share,
    const int stores@parameters@) {
@hoisted@)";

constexpr const char* compact_lanes = R"(  const size_t part = get_global_id(0);
  const size_t end = min(part * share + share, (size_t)count);
  if (stores) {
    // What is not kept is written too, and then over, which spares a branch.
    const uint last = counts[part + 1u];
    uint to = counts[part];
    for (size_t i = part * share; to < last && i < end; ++i) {
      const int mask = @value@;
      output[to] = SHOWN(mask, i, READ(i));
      to += KEPT(mask) ? 1u : 0u;
    }
  } else {
    uint kept = 0u;
    for (size_t i = part * share; i < end; ++i) {
      const int mask = @value@;
      kept += KEPT(mask) ? 1u : 0u;
    }
    counts[part] = kept;
  }
  sg_r_flag(flags, (uint)status);
}
)";

// A part is a warp's. Each stage is a kernel, so that its loads are issued together.
constexpr const char* compact_groups = R"(  __local uint shared[256];
  const uint part = (uint)get_global_id(0) / 32u;
  const uint lane = (uint)get_local_id(0) & 31u;
  uint to = @stores@ ? counts[part] : 0u;
  barrier(CLK_LOCAL_MEM_FENCE);  // the host looks for one here, and not in the library
  for (uint done = 0u; done < share; done += 256u) {
    const uint first = part * share + done + lane;
    int masks[8];
    @X@ values[8];
    SG_UNROLL for (uint k = 0u; k < 8u; ++k) {
      const uint i = min(first + 32u * k, count - 1u);
      masks[k] = @value@;
      values[k] = 0;
      if (@stores@) values[k] = READ(i);
    }
    SG_UNROLL for (uint k = 0u; k < 8u; ++k) {
      const uint i = first + 32u * k;
      const uint kept = i < count && KEPT(masks[k]) ? 1u : 0u;
      const uint votes = sg_r_warp_vote(shared, kept);
      if (@stores@ && kept != 0u) {
        output[to + sg_r_bit_count(votes & ((1u << lane) - 1u))] = SHOWN(masks[k], i, values[k]);
      }
      to += sg_r_bit_count(votes);
    }
  }
  if (!@stores@ && lane == 0u) counts[part] = to;
  sg_r_flag(flags, (uint)status);
}
)";

// First each position learns which is the last value for it.
constexpr const char* assign_kernel = R"(
__kernel void @name@(__global @T@* output, const uint count, __global const @T@* x,
    __global int* lasts, __global const int* at, __global const @T@* values, const uint size) {
  SG_EACH(i, 0u, count) {
#if @stores@
    const @T@ value = values[(uint)(lasts[i] - 1) % size];
    output[i] = lasts[i] == 0 ? x[i] : value;
#else
    atomic_max(lasts + (max(at[i], 1) - 1), at[i] > 0 ? (int)i + 1 : 0);
#endif
  }
}
)";

// The number of `edges` that are at most `x`, or below it if `open`. A CPU overlaps the searches
// of neighbours, since none has a branch that depends on the data.
constexpr const char* search_kernel = R"(
__kernel void @name@(__global int* output, const uint count, __global const @T@* x,
    __global const @T@* edges, const uint size, const int open) {
  SG_EACH(i, 0u, count) {
    const @T@ value = x[i];
    uint first = 0u;
    for (uint left = size; left > 0u; left /= 2u) {
      const @T@ edge = edges[first + (left - 1u) / 2u];
      first += (open ? edge < value : edge <= value) ? (left + 1u) / 2u : 0u;
    }
    output[i] = sg_r_missing_@T@(value) ? SG_R_NA_INT : (int)first;
  }
}
)";

// `ties` is 0 for the first rank of equal values, 1 for the last, 2 for their mean, and 3 for each
// one's own. A missing value equals none.
constexpr const char* ranks_kernel = R"(
// How far the run of equal values at `from` goes on by steps of `step`, within `room`.
SG_FN uint run_of(__global const @T@* x, __global const int* order, uint from, uint step, uint room) {
  const @T@ value = x[order[from] - 1];
  uint reach = 0u;
  uint leap = 1u;
  for (; leap <= room - reach && x[order[from + step * (reach + leap)] - 1] == value; leap *= 2u) {
    reach += leap;
  }
  for (leap /= 2u; leap > 0u; leap /= 2u) {
    if (leap <= room - reach && x[order[from + step * (reach + leap)] - 1] == value) reach += leap;
  }
  return reach;
}

__kernel void @name@(__global @R@* output, const uint count, __global const @T@* x,
    __global const int* order, const int ties) {
  SG_EACH(i, 0u, count) {
    const uint own = (uint)i;
    const int alone = ties == 3 || sg_r_missing_@T@(x[order[own] - 1]);
    const uint before = alone || ties == 1 ? 0u : run_of(x, order, own, ~0u, own);
    const uint behind = alone || ties == 0 ? 0u : run_of(x, order, own, 1u, count - 1u - own);
#if @is_mean@
    const uint twice = 2u * own + 2u + behind - before;
    output[order[own] - 1] = sg_r_real((int)(twice / 2u)) + (twice % 2u ? SG_R(0.5) : SG_R(0.0));
#else
    output[order[own] - 1] = (int)(own + 1u + behind - before);
#endif
  }
}
)";

}  // namespace strictgpu::render
