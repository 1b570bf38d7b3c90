// Decides which precision each part of a text is judged in.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "source/outline.h"

namespace strictgpu::source {

// The kinds of kernel that use an item, as bits. None means that it is not judged.
using Users = std::uint8_t;
inline constexpr Users kSingle = 1;
inline constexpr Users kDouble = 2;
inline constexpr Users kGeneric = 4;

struct Plan {
  std::vector<Users> users;  // by item
  std::vector<bool> unsure;  // by item: the text does not say its precision, so it is not mended
  bool compiling = false;    // one kernel is judged: the rest is dropped, and includes are inlined
  // The caller asks for the other precision than every kernel has, so declarations are to change.
  bool converts = false;
};

// Judges `kernel` and what it reaches, or all device code if that is kNone.
Plan make_plan(const Unit& unit, const Outline& outline, std::optional<Precision> precision,
               Index kernel);

}  // namespace strictgpu::source
