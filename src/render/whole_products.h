// Products of matrices; see vector/products.h. A work item has `width` neighbouring rows, which is
// 1 on a GPU, where its neighbours have the next.
#pragma once

namespace strictgpu::render {

// Adds the products over `inner` from `begin` to `end`, for `depth` columns of the result.
constexpr const char* apply_kernel = R"(@element@
__kernel void @name@(__global uint* flags, __global real* output, const uint rows,
    const uint columns, const uint begin, const uint end, __global const real* right,
    const uint inner_stride, const uint column_stride, const uint first_column,
    const uint items@parameters@) {
@hoisted@  if (get_global_id(0) >= items) return;
  const uint blocks = (rows - 1u) / @width@u + 1u;
  const @Index@ first = (@Index@)((uint)get_global_id(0) % blocks) * @width@u;
  const @Index@ width = @width@u == 1u ? 1u : min(rows - first, (@Index@)@width@u);
  const uint leftmost = first_column + (uint)get_global_id(0) / blocks * @depth@u;
  real sums[@depth@][@width@];
  SG_UNROLL for (uint k = 0u; k < @depth@u; ++k) {
    for (@Index@ lane = 0u; lane < width; ++lane) sums[k][lane] = SG_R(0.0);
  }
  for (@Index@ column = begin; column < end; ++column) {
    real times[@depth@];
    SG_UNROLL for (uint k = 0u; k < @depth@u; ++k) {
      times[k] = right[column * inner_stride + min(leftmost + k, columns - 1u) * column_stride];
    }
    for (@Index@ lane = 0u; lane < width; ++lane) {
      const @Index@ row = first + lane, i = column * rows + row;
      const real value = @value@;
      SG_UNROLL for (uint k = 0u; k < @depth@u; ++k) sums[k][lane] = fma(value, times[k], sums[k][lane]);
    }
  }
  SG_UNROLL for (uint k = 0u; k < @depth@u; ++k) {
    __global real* to = output + ((@Index@)min(leftmost + k, columns - 1u) * rows + first);
    for (@Index@ lane = 0u; leftmost + k < columns && lane < width; ++lane) {
      to[lane] = begin == 0u ? sums[k][lane] : to[lane] + sums[k][lane];
    }
  }
  sg_r_flag(flags, (uint)status);
}
)";

// Leaves, for each part of the rows, the products of each pair of columns. An item has 4 columns of
// each matrix. A part's rows are a run of `share`, or on a GPU every `parts`th.
constexpr const char* cross_kernel = R"(@element@
__kernel void @name@(__global uint* flags, __global real* output, const uint rows, const uint lefts,
    const uint rights, const uint parts, const uint share, const uint first_item,
    const uint items@parameters@) {
@hoisted@  const uint item = first_item + (uint)get_global_id(0);
  if (item >= items) return;
  const uint tiles = items / parts;
  const uint tile = @spread@ ? item / parts : item % tiles;
  const @Index@ part = @spread@ ? item % parts : item / tiles;
  const uint left = tile % ((lefts + 3u) / 4u) * 4u;
  const uint right = tile / ((lefts + 3u) / 4u) * 4u;
  const @Index@ end = @spread@ ? rows : min(part * share + share, (@Index@)rows);
  real sums[16][@width@];
  SG_UNROLL for (uint k = 0u; k < 16u; ++k) {
    for (uint lane = 0u; lane < @width@u; ++lane) sums[k][lane] = SG_R(0.0);
  }
  for (@Index@ first = @spread@ ? part : part * share; first < end; first += @spread@ ? parts : @width@u) {
    const @Index@ width = @width@u == 1u ? 1u : min(end - first, (@Index@)@width@u);
    for (@Index@ lane = 0u; lane < width; ++lane) {
      const @Index@ row = first + lane;
      real values[4];
      SG_UNROLL for (uint k = 0u; k < 4u; ++k) {
        const @Index@ column = min(left + k, lefts - 1u), i = column * rows + row;
        values[k] = @value@;
      }
      SG_UNROLL for (uint j = 0u; j < 4u; ++j) {
        const @Index@ column = min(right + j, rights - 1u), i = column * rows + row;
        const real other = @other_value@;
        SG_UNROLL for (uint k = 0u; k < 4u; ++k) {
          sums[4u * j + k][lane] = fma(values[k], other, sums[4u * j + k][lane]);
        }
      }
    }
  }
  SG_UNROLL for (uint k = 0u; k < 16u; ++k) {
    real sum = SG_R(0.0);
    for (uint lane = 0u; lane < @width@u; ++lane) sum += sums[k][lane];
    if (left + k % 4u < lefts && right + k / 4u < rights) {
      output[(part * rights + right + k / 4u) * lefts + left + k % 4u] = sum;
    }
  }
  sg_r_flag(flags, (uint)status);
}
)";

}  // namespace strictgpu::render
