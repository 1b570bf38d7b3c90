// Cumulative sums and their kin; see vector/scan.h. `kind` is 0 for sums, 1 for products, 2 for the
// least and 3 for the greatest. First each part leaves its total, and then it starts from those of
// the parts before it.
#pragma once

namespace strictgpu::render {

// A product is (a + b) * 2^e, so that only a result can overflow.
constexpr const char* scan_head = R"(@element@
typedef struct {
  @T@ a;
  @T@ b;
  int e;
} state;

SG_FN state state_of(@T@ a, @T@ b, int e) {
  state s;
  s.a = a;
  s.b = b;
  s.e = e;
  return s;
}

#if !@is_real@
#define NONE state_of(@kind@ == 0 ? 0 : @kind@ == 2 ? SG_R_INT_MAX : -SG_R_INT_MAX, 0, 0)
SG_FN state added(state s, int x) {
  s.a = @kind@ == 0 ? (int)((uint)s.a + (uint)x) : @kind@ == 2 ? min(s.a, x) : max(s.a, x);
  return s;
}
SG_FN state merged(state s, state t) { return added(s, t.a); }
#elif @kind@ == 0
#define NONE state_of(SG_R(0.0), SG_R(0.0), 0)
SG_FN state added(state s, real x) {
  sg_r_two_sum(&s.a, &s.b, x);
  return s;
}
SG_FN state merged(state s, state t) {
  sg_r_sum_real_merge(&s.a, &s.b, t.a, t.b);
  if (!SG_DOUBLE) sg_r_settle(&s.a, &s.b);
  return s;
}
#elif @kind@ == 1
#define NONE state_of(SG_R(1.0), SG_R(0.0), 0)
SG_FN state centred(state s) {
  const real size = fabs(s.a);
  if ((size > SG_R(1e-9) && size < SG_R(1e9)) || size == SG_R(0.0) || !sg_is_finite(size)) return s;
  int e;
  s.a = frexp(s.a, &e);
  return state_of(s.a, ldexp(s.b, -e), clamp(s.e + e, -536870912, 536870912));
}
SG_FN state times(state s, state t) {
  const real a = s.a * t.a;
  const real b = fma(s.b, t.a, fma(s.a, t.b, fma(s.a, t.a, -a)));
  return centred(state_of(a, b, clamp(s.e + t.e, -536870912, 536870912)));
}
SG_FN state added(state s, real x) { return times(s, centred(state_of(x, SG_R(0.0), 0))); }
SG_FN state merged(state s, state t) {
  s = times(s, t);
  if (s.a != SG_R(0.0)) sg_r_settle(&s.a, &s.b);
  return s;
}
#else
#define NONE state_of(@kind@ == 2 ? SG_INF : -SG_INF, SG_R(0.0), 0)
SG_FN state added(state s, real x) {
  s.a = (@kind@ == 2 ? x <= s.a : x >= s.a) || x != x ? x : s.a;
  return s;
}
SG_FN state merged(state s, state t) { return added(s, t.a); }
#endif

// Takes in `x`, and gives its result. The caller mends those behind one that is no finite number.
SG_FN @T@ stepped(state* s, @T@ x) {
  const @T@ before = s->a;
  *s = added(*s, x);
#if !@is_real@
  return x == SG_R_NA_INT ? x : @kind@ == 0 ? sg_r_add_int(before, x) : s->a;
#elif @kind@ == 0
  return sg_pair_value(sg_make_pair(s->a, s->b));
#elif @kind@ == 1
  const real product = s->a == SG_R(0.0) ? s->a : sg_pair_value(sg_make_pair(s->a, s->b));
  if (s->e == 0) return product;
  return s->e < -2 * SG_EXPONENT_BIAS ? (sg_is_finite(product) ? copysign(SG_R(0.0), product) : product)
                                      : ldexp(product, min(s->e, 4096));
#else
  return s->a;
#endif
}

#if @is_real@
#define FAULT(result) (sg_is_finite(result) ? 0 : SG_R_NOT_FINITE)
#else
#define FAULT(result) ((result) != SG_R_NA_INT ? 0 : SG_R_NOT_FINITE)
#endif
#define TOTAL(part) state_of(pairs[2u * (part)], pairs[2u * (part) + 1u], powers[part])
#define LEAVE(part, s) (pairs[2u * (part)] = s.a, pairs[2u * (part) + 1u] = s.b, powers[part] = s.e)
#define PARAMETERS __global uint* flags, __global @T@* output, __global @T@* pairs, \
    __global int* powers, const uint count, const uint share, const int stage
)";

// In between, one work item turns the totals into starts.
constexpr const char* scan_lanes = R"(
__kernel void @name@(PARAMETERS@parameters@) {
@hoisted@  const size_t part = get_global_id(0);
  const size_t end = min(part * share + share, (size_t)count);
  state own = NONE;
  if (stage == 0) {
    for (size_t i = part * share; i < end; ++i) own = added(own, @value@);
    LEAVE(part, own);
  } else if (stage == 1) {
    for (uint other = 0u; other <= (count - 1u) / share; ++other) {
      const state total = TOTAL(other);
      LEAVE(other, own);
      own = merged(own, total);
    }
  } else {
    own = TOTAL(part);
    for (size_t i = part * share; i < end; ++i) {
      const @T@ result = stepped(&own, @value@);
      output[i] = result;
      status |= FAULT(result);
    }
  }
  sg_r_flag(flags, (uint)status);
}
)";

// A tile goes through local memory, so that a work item has neighbours to itself.
constexpr const char* scan_groups = R"(
#define DEPTH @depth@u
#define SHARED(item) state_of(shared_a[item], @kind@ < 2 && @is_real@ ? shared_b[item] : 0, \
                              @kind@ == 1 ? shared_e[item] : 0)

// The total of the items before this one. `all` gets the whole group's.
SG_FN state before_item(__local @T@* shared_a, __local @T@* shared_b, __local int* shared_e,
                        state own, state* all) {
  const uint item = (uint)get_local_id(0);
  for (uint reach = 1u; reach <= 256u; reach *= 2u) {
    barrier(CLK_LOCAL_MEM_FENCE);
    shared_a[item] = own.a;
    if (@kind@ < 2 && @is_real@) shared_b[item] = own.b;
    if (@kind@ == 1) shared_e[item] = own.e;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= reach) own = merged(SHARED(item - reach), own);
  }
  *all = SHARED(255u);
  return item == 0u ? NONE : SHARED(item - 1u);
}

__kernel void @name@(PARAMETERS@parameters@) {
  __local @T@ tile[256u * (DEPTH + 1u)];
  __local @T@ shared_a[256];
  __local @T@ shared_b[256];
  __local int shared_e[256];
@hoisted@  const uint item = (uint)get_local_id(0);
  const uint part = (uint)get_group_id(0);
  const uint begin = part * share;
  const uint end = begin + min(share, count - begin);
  @T@ values[DEPTH];
  state own = NONE;
  for (uint first = begin + item; stage == 0 && first < end; first += 256u * DEPTH) {
    SG_UNROLL for (uint k = 0u; k < DEPTH; ++k) {
      const uint i = min(first + 256u * k, end - 1u);
      values[k] = @value@;
    }
    SG_UNROLL for (uint k = 0u; k < DEPTH; ++k) {
      if (first + 256u * k < end) own = added(own, values[k]);
    }
  }
  for (uint other = item; stage != 0 && other < part; other += 256u) own = merged(own, TOTAL(other));
  state carried;
  before_item(shared_a, shared_b, shared_e, own, &carried);
  if (stage == 0 && item == 0u) LEAVE(part, carried);
  for (uint first = begin; stage != 0 && first < end; first += 256u * DEPTH) {
    SG_UNROLL for (uint k = 0u; k < DEPTH; ++k) {
      const uint i = min(first + 256u * k + item, end - 1u);
      values[k] = @value@;
    }
    SG_UNROLL for (uint k = 0u; k < DEPTH; ++k) {
      tile[256u * k + item + (256u * k + item) / DEPTH] = values[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    own = NONE;
    SG_UNROLL for (uint k = 0u; k < DEPTH; ++k) own = added(own, tile[item * (DEPTH + 1u) + k]);
    state all;
    own = merged(carried, before_item(shared_a, shared_b, shared_e, own, &all));
    carried = merged(carried, all);
    SG_UNROLL for (uint k = 0u; k < DEPTH; ++k) {
      tile[item * (DEPTH + 1u) + k] = stepped(&own, tile[item * (DEPTH + 1u) + k]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    SG_UNROLL for (uint k = 0u; k < DEPTH; ++k) {
      const @T@ result = tile[256u * k + item + (256u * k + item) / DEPTH];
      if (first + 256u * k + item < end) {
        output[first + 256u * k + item] = result;
        status |= FAULT(result);
      }
    }
  }
  sg_r_flag(flags, (uint)status);
}
)";

}  // namespace strictgpu::render
