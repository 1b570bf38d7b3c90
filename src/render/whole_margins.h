// Reductions of each row or each column; see vector/margins.h. A launch has `kept` of them from
// `first` on, each of `length` elements in `parts`. `what` is 0 to leave a state for each part, 1
// for the sum, 2 for the mean and 3 for the greatest.
#pragma once

namespace strictgpu::render {

constexpr const char* margin_head = R"(@element@
#define PARAMETERS __global uint* flags, __global real* output, __global real* pairs, \
    __global uint* counts, const uint first, const uint kept, const uint length, const uint parts, \
    const int what, const int na_rm
#define LEAVE(part, k, a, b, status, missing) leave(flags, output + first + (k), pairs, counts, \
    (uint)(part) * kept + (uint)(k), a, b, (status) & 255, missing, length, what, na_rm)

SG_FN void leave(__global uint* flags, __global real* result, __global real* pairs,
    __global uint* counts, uint state, real a, real b, int status, uint missing, uint length,
    int what, int na_rm) {
  sg_r_flag(flags, (uint)status & 31u);
  if (what == 0) {
    pairs[2u * state] = a;
    pairs[2u * state + 1u] = b;
    counts[2u * state] = (uint)status;
    counts[2u * state + 1u] = missing;
  } else if (missing > 0u && !na_rm) {
    *result = sg_r_met_missing(status);
  } else if (what == 3) {
    *result = b;
  } else {
    const real sum = sg_r_sum_value(a, b, status, flags);
    *result = what == 1 ? sum : sum / sg_r_real((int)(length - missing));
  }
}
)";

// Merges the `parts` into `fewer`.
constexpr const char* margin_merge = R"(
__kernel void @name@(PARAMETERS, const uint fewer) {
  SG_EACH(item, 0u, kept * fewer) {
    real a = @first_a@;
    real b = @first_b@;
    int status = 0;
    uint missing = 0u;
    for (uint state = (uint)item; state < kept * parts; state += kept * fewer) {
      const real other_a = pairs[2u * state];
      const real other_b = pairs[2u * state + 1u];
      @merge@;
      status |= (int)counts[2u * state];
      missing += counts[2u * state + 1u];
    }
    LEAVE((uint)item / kept, (uint)item % kept, a, b, status, missing);
  }
}
)";

// A sum is first taken without a look, and again only if that gives no finite number.
constexpr const char* margin_start = R"(
#if @across@
#define PLACE(k, s) const Index row = (k), column = (s), i = column * rows + row
#else
#define PLACE(k, s) const Index row = (s), column = (k), i = column * rows + row
#endif
)";

// Neighbouring items read neighbouring rows.
constexpr const char* margin_groups = R"(#if @is_quick@
#define Index size_t
#else
#define Index uint
#endif
__kernel void @name@(PARAMETERS, const uint rows@parameters@) {
#if @is_quick@
  __local real powers[256];
  powers[get_local_id(0)] = sg_r_quick_power((int)get_local_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
@hoisted@  const uint item = (uint)get_global_id(0);
  if (item >= kept * parts) return;
  const uint k = @across@ ? item % kept : item / parts;
  const uint part = @across@ ? item / kept : item % parts;
  real a = @first_a@;
  real b = @first_b@;
  // Across pairs, an item takes columns in runs, whose addresses differ by a constant.
  const uint run = @is_quick@ && @across@ ? @depth@u : 1u;
  uint s = part * run;
#if @is_rough@
  const uint apart = run > 1u ? 1u : parts;
  for (; s + (@depth@u - 1u) * apart < length; s += @depth@u * parts) {
    real values[@depth@];
    SG_UNROLL for (uint step = 0u; step < @depth@u; ++step) {
      PLACE(first + k, (Index)s + step * apart);
      values[step] = @rough_value@;
    }
    // Terms that have roundings of their own are first added in pairs.
    SG_UNROLL for (uint step = @depth@u - 1u; @is_quick@ && step > 0u; --step) {
      values[(step - 1u) & step] += values[step];
    }
    SG_UNROLL for (uint step = 0u; step < (@is_quick@ ? 1u : @depth@u); ++step) {
      const real value = values[step];
      @rough_add@;
    }
  }
  if (!sg_is_finite(a)) {
    a = b = SG_R(0.0);
    s = part * run;
  }
#endif
  for (; s < length; s += (s + 1u) % run != 0u ? 1u : (parts - 1u) * run + 1u) {
    PLACE(first + k, s);
    const real value = @value@;
    @add@;
  }
  LEAVE(part, k, a, b, status, (uint)status >> 8);
}
)";

// Lanes are neighbouring rows, so the inner loop vectorises. Across, each has a result of its own.
constexpr const char* margin_lanes = R"(#define Index size_t
#define WIDTH @width@u
#if @across@
#define EACH_STEP for (size_t s = begin; s < end; ++s) for (size_t lane = 0u; lane < width; ++lane)
#define HERE PLACE(first + k + lane, s)
#else
#define EACH_STEP for (size_t s = begin; s < end; s += WIDTH) \
    for (size_t lane = 0u, now = min(end - s, (size_t)WIDTH); lane < now; ++lane)
#define HERE PLACE(first + k, s + lane)
#endif
#define PASS(read, add)                                      \
  for (size_t lane = 0u; lane < width; ++lane) {             \
    lane_a[lane] = @first_a@;                                \
    lane_b[lane] = @first_b@;                                \
    lane_status[lane] = 0;                                   \
  }                                                          \
  EACH_STEP {                                                \
    HERE;                                                    \
    real a = lane_a[lane];                                   \
    real b = lane_b[lane];                                   \
    int status = lane_status[lane];                          \
    const real value = read;                                 \
    add;                                                     \
    lane_a[lane] = a;                                        \
    lane_b[lane] = b;                                        \
    lane_status[lane] = status;                              \
  }
__kernel void @name@(PARAMETERS, const uint rows@parameters@) {
@hoisted@  const size_t part = (uint)get_global_id(0) % parts;
  const size_t k = (size_t)((uint)get_global_id(0) / parts) * (@across@ ? WIDTH : 1u);
  const size_t share = (length - 1u) / parts + 1u;
  const size_t begin = min(part * share, (size_t)length);
  const size_t end = min(begin + share, (size_t)length);
  const size_t width = min(@across@ ? kept - k : end - begin, (size_t)WIDTH);
  real lane_a[WIDTH];
  real lane_b[WIDTH];
  int lane_status[WIDTH];
  int again = !@is_rough@;
#if @is_rough@
  PASS(@rough_value@, @rough_add@)
  for (size_t lane = 0u; lane < width; ++lane) again |= !sg_is_finite(lane_a[lane]);
#endif
  if (again) {
    PASS(@value@, @add@)
  }
#if @across@
  for (size_t lane = 0u; lane < width; ++lane) {
    LEAVE(part, k + lane, lane_a[lane], lane_b[lane], lane_status[lane], (uint)lane_status[lane] >> 8);
  }
#else
  real a = @first_a@;
  real b = @first_b@;
  for (size_t lane = 0u; lane < width; ++lane) {
    const real other_a = lane_a[lane];
    const real other_b = lane_b[lane];
    @merge@;
    status = sg_r_merge_status(status, lane_status[lane]);
  }
  LEAVE(part, k, a, b, status, (uint)status >> 8);
#endif
}
)";

}  // namespace strictgpu::render
