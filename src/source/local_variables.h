// Local and shared variables, made fit for the host's compiler.
#pragma once

#include <string>

#include "source/kernel.h"

namespace strictgpu::source {

// Turns `__shared__ float a[8];` into a type and a reference to the group's memory, on the same
// line; see SG_BIND_LOCAL in inst/kernels/prelude/groups.h. OpenCL C is given as Kernel::cxx_text.
// Throws Error for a declaration that would wrongly give each work item a copy of its own.
std::string bind_local_variables(const std::string& text, Dialect dialect);

}  // namespace strictgpu::source
