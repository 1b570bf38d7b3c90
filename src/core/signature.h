// What the launcher knows of a kernel's text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/types.h"

namespace strictgpu {

enum class Passing : std::uint8_t {
  value,
  global,  // a pointer to __global or __constant memory; any pointer in CUDA C++
  local,   // a pointer to __local memory
};

struct Parameter {
  std::string name;
  std::string spelling;            // the declared type, for messages
  std::optional<ScalarType> type;  // of the value or element; empty if it is not a plain scalar
  std::uint8_t lanes = 1;          // 4 for float4, whose `type` is then f32
  Passing passing = Passing::value;
  bool read_only = false;  // points to const or __constant
};

// What the launcher may do to a kernel's range of work items.
enum class Geometry : std::uint8_t {
  exact,   // nothing: the kernel can see its shape
  padded,  // round it up to whole groups, since a guard on `count` is put in
  free,    // cut it up and group it at will: the kernel sees only its own index
};

}  // namespace strictgpu
