// The #include lines that are left in CUDA C++ once its own headers have been put in.
#pragma once

#include <string>

#include "core/backend.h"

namespace strictgpu::source {

// Blanks those that the compiler has no file for. On the host that is all: its prelude stands in.
// For NVRTC it is those that serve a file's host code, which was blanked before.
std::string without_includes(const std::string& text, Toolchain toolchain);

}  // namespace strictgpu::source
