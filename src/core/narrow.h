// Floating-point numbers of 16 bits, which kernels keep in buffers.
#pragma once

#include <cstdint>

#include "core/signature.h"

namespace strictgpu {

// `encoding` is half or bfloat16. Rounds once, to nearest and ties to even. NA becomes NaN.
std::uint16_t narrowed(double value, Encoding encoding);
double widened(std::uint16_t bits, Encoding encoding);

}  // namespace strictgpu
