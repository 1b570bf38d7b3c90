// The loops around an element, in the kernel language. In each, @name@ is a blank.
#pragma once

namespace strictgpu::render {

constexpr const char* map_template = R"(@element@
__kernel void @name@(__global @T@* output, const unsigned int count,
    const unsigned int sg_first@parameters@) {
@hoisted@  int status = @first_status@;
@loop@@report@}
)";

constexpr const char* plain_loop = R"(  SG_EACH(i, sg_first, count) {
    output[i] = @call@;
  }
)";

constexpr const char* several_loop = R"(  SG_EACH(i, sg_first, count) {
    @call@;
  }
)";

constexpr const char* tiled_loop = R"(#if SG_GPU
  SG_EACH_TILE(tile, sg_first, count, @width@u) {
@tile_loads@    SG_IN_TILE(k, @width@u) {
      const uint i = tile + k * SG_TILE_STEP;
      if (i < count) output[i] = @tile_call@;
    }
  }
#else
@loop@#endif
)";

constexpr const char* prefetching_loop = R"(#if SG_GPU
  const uint start = min(sg_first + (uint)get_global_id(0), count - 1u);
@first_loads@  SG_EACH(i, sg_first, count) {
    const uint next = min(i + (uint)get_global_size(0), count - 1u);
@next_loads@    output[i] = @prefetched_call@;
  }
#else
@loop@#endif
)";

constexpr const char* first_load = "  @X@ @x@next = @x@[start];\n";

constexpr const char* next_load = R"(    const @X@ @x@now = @x@next;
    @x@next = @x@[next];
)";

constexpr const char* paired_loop = R"(#if SG_GPU
  SG_EACH(pair, sg_first / 2u, (count + 63u) / 64u * 32u) {
    const uint i = (pair & ~31u) << 1 | (pair & 31u);
    if (i >= count) break;
    const @T@ first = @call@;
    const @T@ second = @partner_call@;
    output[i] = first;
    if (i + 32u < count) output[i + 32u] = second;
  }
#else
@loop@#endif
)";

constexpr const char* tile_load = R"(    @X@ @x@tile[@width@];
    SG_IN_TILE(k, @width@u) @x@tile[k] = @x@[min(tile + k * SG_TILE_STEP, count - 1u)];
)";

constexpr const char* reduction_head = R"(@element@
__kernel void @name@(__global @word@* output, const unsigned int count,
    const unsigned int sg_first, const unsigned int sg_sets,
    const unsigned int sg_parts, const unsigned int sg_first_state@parameters@) {
  const uint state = sg_first_state + (uint)@state@;
  const uint part = state / sg_sets;
  const uint total = count - sg_first;
@hoisted@)";

// All of a tile's loads are issued before any is used: a sum is bound by memory's latency.
constexpr const char* groups_template = R"(  __local @T@ group_a[@size@];
  __local @T@ group_b[@size@];
  __local int group_status[@size@];
  const uint item = (uint)get_local_id(0);
  const uint tiles = total / @tile@u;
  @T@ a = @first_a@;
  @T@ b = @first_b@;
  int status = 0;
  for (uint tile = part; tile < tiles; tile += sg_parts) {
    const uint i = sg_first + tile * @tile@u + item;
@tile_body@  }
  for (uint k = tiles * @tile@u + part * @size@u + item; k < total; k += sg_parts * @size@u) {
    const uint i = sg_first + k;
    const @T@ value = @call@;
    @add_value@;
  }
  for (uint reach = @size@u / 2u; reach > 0u; reach /= 2u) {
    if (item >= reach && item < 2u * reach) {
      group_a[item] = a;
      group_b[item] = b;
      group_status[item] = status;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < reach) {
      @merge@;
      status = sg_r_merge_status(status, group_status[item + reach]);
    }
  }
  if (item == 0u) {
    output[3u * state] = sg_r_word_@T@(a);
    output[3u * state + 1u] = sg_r_word_@T@(b);
    output[3u * state + 2u] = sg_r_word_int(status);
  }
}
)";

// Only if adding without a look gives no finite number is it done again, with the checks that tell
// NA, NaN and the infinities apart.
constexpr const char* unchecked_tile = R"(    real high = a;
    real low = b;
@additions@    if (sg_is_finite(high)) {
      a = high;
      b = low;
      continue;
    }
#pragma unroll 1
    for (uint k = i; k < i + @tile@u; k += @size@u) {
      const real value = @again@;
      @add_value@;
    }
)";

constexpr const char* lanes_template = R"(  const uint share = (total - 1u) / sg_parts + 1u;
  const uint begin = sg_first + (part * share < total ? part * share : total);
  const uint end = count - begin < share ? count : begin + share;
  @T@ a[@width@];
  @T@ b[@width@];
  int lane_status[@width@];
@passes@  output[3u * state] = sg_r_word_@T@(a[0]);
  output[3u * state + 1u] = sg_r_word_@T@(b[0]);
  output[3u * state + 2u] = sg_r_word_int(lane_status[0]);
}
)";

// The lanes are independent, so the inner loop is elementwise and vectorises.
constexpr const char* pass_template = R"(  for (uint lane = 0u; lane < @width@u; ++lane) {
    a[lane] = @first_a@;
    b[lane] = @first_b@;
    lane_status[lane] = 0;
  }
  for (uint i = begin, width = 0u; i < end; i += width) {
    width = end - i < @width@u ? end - i : @width@u;
    for (uint lane = 0u; lane < width; ++lane) {
      @T@ lane_a = a[lane];
      @T@ lane_b = b[lane];
      int status = lane_status[lane];
      const @T@ value = @lane_call@;
      @add@;
      a[lane] = lane_a;
      b[lane] = lane_b;
      lane_status[lane] = status;
    }
  }
  for (uint lane = 1u; lane < @width@u; ++lane) {
    @merge@;
    lane_status[0] = sg_r_merge_status(lane_status[0], lane_status[lane]);
  }
)";

}  // namespace strictgpu::render
