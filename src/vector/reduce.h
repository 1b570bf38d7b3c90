// Reductions of a value, fused with what is pending behind it.
//
// The work is cut by the length, the expression and the device alone, and the parts are joined in
// order. So a result has the same bits on every run, with any number of threads.
#pragma once

#include <cstddef>
#include <vector>

#include "vector/run.h"

namespace strictgpu::vector {

// One total for each of the `sets` parameter sets.
std::vector<schedule::Totals> reduce(const Value& value, const schedule::Reduction& reduction,
                                     std::size_t sets, Services& services);

}  // namespace strictgpu::vector
