// Sums by group, fused with what is pending behind the values.
//
// A GPU adds them exactly, as integers, so the order in which its items arrive does not matter.
// Elsewhere each part of the vector has a table of its own, and the tables are joined in order.
#pragma once

#include <cstddef>
#include <memory>

#include "vector/run.h"

namespace strictgpu::vector {

struct GroupSums {
  Checked sums;  // for each column of the values; `irregular` if one of finite numbers overflowed
  std::shared_ptr<Value> present;  // a logical for each group; null if all have an element
};

// For the groups whose `codes` are the `slots` integers from `least` on. Others are left out. `x`
// has one or more columns as long as `codes`, which is not empty. Sums of integers are integers.
// Logicals are only counted: none may be NA, and `present` then says nothing.
GroupSums group_sums(Value& x, Value& codes, int least, std::size_t slots, bool na_rm,
                     Services& services);

}  // namespace strictgpu::vector
