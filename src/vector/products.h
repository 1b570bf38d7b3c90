// Products of matrices that have elements, as reals. Ours suit a tall matrix and a thin result.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "vector/run.h"

namespace strictgpu::vector {

struct Factor {
  std::shared_ptr<Value> values;
  bool turned = false;  // it is stored transposed
};

// `left` times `right`, which are not both turned. If the result is large both ways, the first of
// the vendor's `libraries` that loads computes it.
std::shared_ptr<Value> multiply(const Factor& left, const Factor& right, std::size_t inner,
                                const std::vector<std::string>& libraries, Services& services);

}  // namespace strictgpu::vector
