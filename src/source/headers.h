// A .cu file is a whole program, and includes much that only its host code uses.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "source/unit.h"

namespace strictgpu::source {

// Whether this is a well-known header with nothing that a kernel needs from it.
bool is_host_header(std::string_view name);

// Adds the edits that take out the includes of those. Others are left, since an unknown header may
// have a macro that changes the kernel. `used` has the names in the code that is kept.
void drop_host_headers(const Unit& unit, const std::set<Symbol>& used,
                       std::vector<std::vector<Edit>>& edits);

}  // namespace strictgpu::source
