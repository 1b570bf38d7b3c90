// The loops of a model, in the kernel language. In each, @name@ is a blank.
#pragma once

namespace strictgpu::render {

constexpr const char* rows_head = R"(@element@
__kernel void r_model(__global real* output, const uint at, const uint end, const uint first,
    __global const real* design, const uint stride, __global const real* coefficients,
    __global real* stored, const uint room, const uint share@parameters@) {
@hoisted@  int status = 0;
)";

// A thread keeps a row's columns from the predictor to the sums, so they are read once.
constexpr const char* grouped_rows = R"(  __local real table[8 * (@size@ + 1)];
  real high = SG_R(0.0);
  real low = SG_R(0.0);
  real sums[@words@];
  SG_UNROLL for (int k = 0; k < @words@; ++k) sums[k] = SG_R(0.0);
  for (uint i = first + (uint)get_global_id(0); i < end; i += (uint)get_global_size(0)) {
@predictors@@declarations@    sg_r_two_sum(&high, &low, out0 = @call@);
@uses@  }
  const int item = (int)get_local_id(0);
  __global real* state = output + at + get_group_id(0) * @words@;
  table[item] = high;
  table[@size@ + item] = low;
  table[2 * @size@ + item] = @stopped@;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    real stopped = table[2 * @size@];
    for (int k = 1; k < @size@; ++k) {
      sg_r_sum_real_merge(&high, &low, table[k], table[@size@ + k]);
      stopped += table[2 * @size@ + k];
    }
    state[0] = high;
    state[1] = low;
    state[2] = stopped;
  }
  SG_UNROLL for (int batch = 3; batch < @words@; batch += 8) {
    barrier(CLK_LOCAL_MEM_FENCE);
    SG_UNROLL for (int k = 0; k < 8; ++k) {
      if (batch + k < @words@) table[k * (@size@ + 1) + item] = sums[batch + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < 8 && batch + item < @words@) {
      real sum[4] = {SG_R(0.0), SG_R(0.0), SG_R(0.0), SG_R(0.0)};
      for (int k = 0; k < @size@; k += 4) {
        SG_UNROLL for (int j = 0; j < 4; ++j) sum[j] += table[item * (@size@ + 1) + k + j];
      }
      state[batch + item] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
  }
}
)";

constexpr const char* held_columns = R"(    real @held@[@columns@];
    SG_UNROLL for (int j = 0; j < @columns@; ++j) @held@[j] = design[(@column@ + j) * (size_t)stride + i];
)";

// While it works on a row, each of 32 neighbours asks for their next rows of every 32nd column.
constexpr const char* next_rows =
    R"(    for (uint j = (uint)get_local_id(0) % 32u; j < @columns@u; j += 32u) {
      const uint next = min(i - (uint)get_local_id(0) % 32u + (uint)get_global_size(0), end - 1u);
      SG_PREFETCH(design + (@column@ + j) * (size_t)stride + next);
      SG_PREFETCH(design + (@column@ + j) * (size_t)stride + min(next + 16u, end - 1u));
    }
)";

constexpr const char* held_terms =
    R"(    SG_UNROLL for (int j = 0; j < @columns@; ++j) @x@ = fma(@held@[j], coefficients[@slope@ + j], @x@);
)";

constexpr const char* passing_terms = R"(#pragma unroll 8
    for (int j = 0; j < @columns@; ++j) {
      @x@ = fma(design[(@column@ + j) * (size_t)stride + i], coefficients[@slope@ + j], @x@);
    }
)";

constexpr const char* held_sums =
    R"(    SG_UNROLL for (int j = 0; j < @columns@; ++j) sums[@next@ + j] = fma(@out@, @held@[j], sums[@next@ + j]);
)";

// A block of rows stays in the cache from the predictor to the sums, and each loop over it
// vectorises.
constexpr const char* blocked_rows =
    R"(  __global real* state = output + at + get_global_id(0) * @words@;
  for (int k = 0; k < @words@; ++k) state[k] = SG_R(0.0);
  const uint begin = first + (uint)get_global_id(0) * share;
  const uint stop = begin + min(end - begin, share);
  real high = SG_R(0.0);
  real low = SG_R(0.0);
  for (size_t block = begin; block < stop; block += @block@) {
    const int rows = (int)min(stop - (uint)block, @block@u);
@predictors@@declarations@    SG_INDEPENDENT for (int row = 0; row < rows; ++row) {
      const size_t i = block + row;
      out0[row] = @call@;
    }
    sg_r_block_total(&high, &low, out0, rows);
@uses@  }
  state[0] = high;
  state[1] = low;
  state[2] = @stopped@;
}
)";

constexpr const char* block_start = R"(    real @x@[@block@];
    for (int row = 0; row < rows; ++row) {
      const size_t i = block + row;
      @x@[row] = @start@;
    }
)";

constexpr const char* block_terms = R"(    for (int j = 0; j < @columns@; ++j) {
      sg_r_block_step(@x@, coefficients[@slope@ + j], design + (@column@ + j) * (size_t)stride + block, rows);
    }
)";

constexpr const char* block_sums = R"(    for (int j = 0; j < @columns@; ++j) {
      state[@next@ + j] += sg_r_block_dot(@out@, design + (@column@ + j) * (size_t)stride + block, rows);
    }
)";

constexpr const char* block_store =
    R"(    for (int row = 0; row < rows; ++row) stored[@slot@ * (size_t)room + (block - first) + row] = @out@[row];
)";

constexpr const char* products_head = R"(
__kernel void r_products(__global real* output, const uint at, const uint count, const uint first,
    __global const real* design, const uint stride, __global const real* stored, const uint start,
    __global const int* table, const uint first_team, const uint teams, const uint tiles,
    const uint share) {
  const uint part = (uint)@id@ / teams;
  __global const int* team = table + (first_team + (uint)@id@ % teams) * @record@;
  __global const real* weights = stored + start;
  __global const real* origin = design + first;
  const uint before = (uint)(team[0] - table[first_team * @record@]);
  __global real* state = output + at + (part * tiles + before) * (@side@ * @side@);
  const uint stop = min(count, (part + 1u) * share);
)";

// A team copies a slab of rows to local memory, with the weights first, and each of its tiles reads
// it there. A thread asks for eight values at once, since nothing else hides their latency.
constexpr const char* grouped_products = R"(  __local real slab[(@runs@ * @side@ + 1) * @slab@];
  const int lane = (int)get_local_id(0) % @items@;
  const int tile = (int)get_local_id(0) / @items@;
  const int apart = (int)get_local_size(0) / @items@;
  const int last = team[2] * @side@;
  const int left = (team[3 + 2 * tile] * @side@ + 1) * @slab@ + lane;
  const int right = (team[4 + 2 * tile] * @side@ + 1) * @slab@ + lane;
  real sums[@side@ * @side@];
  SG_UNROLL for (int k = 0; k < @side@ * @side@; ++k) sums[k] = SG_R(0.0);
  for (uint top = part * share; top < stop; top += @slab@u) {
    for (int next = tile; next <= last; next += 4 * apart) {
      real x[4][2];
      SG_UNROLL for (int k = 0; k < 4; ++k) {
        const int j = min(next + k * apart, last);
        const int column = j == 0 ? 0 : team[@columns@ + j - 1];
        __global const real* from = j == 0 ? weights : origin + (size_t)max(column, 0) * stride;
        SG_PREFETCH(from + min(top + 2u * (@slab@u + (uint)lane), stop - 1u));
        SG_UNROLL for (int h = 0; h < 2; ++h) {
          const uint i = top + (uint)(h * @items@ + lane);
          x[k][h] = i >= stop ? SG_R(0.0) : SG_R(1.0);
          if (i < stop && column >= 0) x[k][h] = from[i];
        }
      }
      SG_UNROLL for (int k = 0; k < 4; ++k) {
        if (next + k * apart > last) break;
        slab[(next + k * apart) * @slab@ + lane] = x[k][0];
        slab[(next + k * apart) * @slab@ + @items@ + lane] = x[k][1];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (int k = 0; k < @slab@; k += @items@) {
      const real weight = slab[k + lane];
      real weighted[@side@];
      SG_UNROLL for (int b = 0; b < @side@; ++b) weighted[b] = weight * slab[right + b * @slab@ + k];
      SG_UNROLL for (int a = 0; a < @side@; ++a) {
        const real x = slab[left + a * @slab@ + k];
        SG_UNROLL for (int b = 0; b < @side@; ++b) {
          sums[a * @side@ + b] = fma(x, weighted[b], sums[a * @side@ + b]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  SG_UNROLL for (int a = 0; a < @side@; ++a) {
    SG_UNROLL for (int b = 0; b < @side@; ++b) {
      slab[(tile * @side@ + b) * (@items@ + 1) + lane] = sums[a * @side@ + b];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < @side@ && tile < team[1]) {
      real sum = SG_R(0.0);
      for (int k = 0; k < @items@; ++k) sum += slab[(tile * @side@ + lane) * (@items@ + 1) + k];
      state[(tile * @side@ + a) * @side@ + lane] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
)";

constexpr const char* tile_row = R"(real x[2 * @side@];
      SG_UNROLL for (int j = 0; j < 2 * @side@; ++j) {
        x[j] = sg_select(column[j] < 0, SG_R(1.0), (origin + (size_t)max(column[j], 0) * stride)[i]);
      }
      SG_UNROLL for (int a = 0; a < @side@; ++a) {
        const real weighted = weights[i] * x[a];
        SG_UNROLL for (int b = 0; b < @side@; ++b) {
          sums[a * @side@ + b][lane] = fma(weighted, x[@side@ + b], sums[a * @side@ + b][lane]);
        }
      })";

constexpr const char* blocked_products = R"(  int column[2 * @side@];
  for (int j = 0; j < 2 * @side@; ++j) {
    column[j] = team[@columns@ + team[3 + j / @side@] * @side@ + j % @side@];
  }
  real sums[@side@ * @side@][8];
  for (int k = 0; k < @side@ * @side@; ++k) {
    for (int lane = 0; lane < 8; ++lane) sums[k][lane] = SG_R(0.0);
  }
  size_t next = part * share;
  for (; next + 8 <= stop; next += 8) {
    SG_ROLLED for (int lane = 0; lane < 8; ++lane) {
      const size_t i = next + lane;
      @row@
    }
  }
  for (size_t i = next; i < stop; ++i) {
      const int lane = 0;
      @row@
  }
  for (int k = 0; k < @side@ * @side@; ++k) {
    real sum = SG_R(0.0);
    for (int lane = 0; lane < 8; ++lane) sum += sums[k][lane];
    state[k] = sg_r_loops_are_cut() ? SG_NAN : sum;
  }
}
)";

constexpr const char* runs_kernel = R"(
__kernel void r_runs(__global real* output, const uint at, const uint count, const uint first,
    __global const real* design, const uint stride, __global const real* stored, const uint start,
    __global const uint* bounds, const uint first_run, __global const uint* order,
    const int ordered, const int column) {
  SG_EACH(run, 0u, count) {
    const uint stop = bounds[first_run + run + 1u];
    real sum = SG_R(0.0);
#pragma unroll 8
    for (uint k = bounds[first_run + run]; k < stop; ++k) {
      const uint i = ordered ? order[k] : k;
      const real times = column < 0 ? SG_R(1.0) : design[(size_t)column * stride + i];
      sum = fma(stored[start + (i - first)], times, sum);
    }
    output[at + run] = sum;
  }
}
)";

}  // namespace strictgpu::render
