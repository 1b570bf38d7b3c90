// The built-in and library functions, and how a call of each is shadowed.
#pragma once

#include <optional>
#include <string_view>

#include "explain/node.h"

namespace strictgpu::explain {

struct Treatment {
  std::string_view way;  // a struct in inst/kernels/shadow/calls.h
  Op op = Op::stepped;
};

// Nothing for a name that takes no real number, or that is not known. A shadow does not convert to
// a plain number, so a call that is missed here cannot be built.
std::optional<Treatment> treatment_of(std::string_view name);

}  // namespace strictgpu::explain
