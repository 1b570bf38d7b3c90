// The function that a backend calls: it takes the launcher's arguments and calls the kernel.
#pragma once

#include <string>

#include "source/kernel.h"
#include "source/program.h"

namespace strictgpu::source {

// An entry point names types through these, which a user's macros cannot have changed.
std::string entry_types(const Kernel& kernel);

std::string host_entry(const Kernel& kernel);

// The last three parameters are the CUDA queue's.
std::string cuda_entry(const Kernel& kernel, const Target& target);

}  // namespace strictgpu::source
