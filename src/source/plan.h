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

// How much of a file a fix may change. A host program that includes one too has its own use for
// the macros and constants in it.
enum class Access : std::uint8_t { none, device_functions, all };

struct Plan {
  std::vector<Access> access;  // by inclusion; the caller of make_plan() fills it
  std::vector<Users> users;    // by item
  std::vector<bool> unsure;    // by item: the text does not say its precision, so it is not mended
  std::vector<bool> idle;      // by item: a type or constant that no kernel uses
  bool compiling = false;  // one kernel is judged: the rest is dropped, and includes are inlined
  // The caller asks for the other precision than every kernel has, so declarations are to change.
  bool converts = false;
};

// Judges `kernel` and what it reaches, or all device code if that is kNone. With
// `shares_headers`, what a header has for other files is not held to this file's precision.
Plan make_plan(const Unit& unit, const Outline& outline, std::optional<Precision> precision,
               Index kernel, bool shares_headers);

}  // namespace strictgpu::source
