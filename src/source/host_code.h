// Tells a .cu file's host code, which no device compiler takes, from what a kernel may need.
#pragma once

#include <vector>

#include "source/outline.h"

namespace strictgpu::source {

// Clears, in `needed`, the items that show themselves to be host code, and those that use them.
// What the `roots` use stays, whatever it looks like.
void drop_host_code(const Unit& unit, const Outline& outline, const std::vector<Index>& roots,
                    std::vector<bool>& needed);

}  // namespace strictgpu::source
