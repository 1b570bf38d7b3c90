// A kernel template that is named with its arguments, as "reduce<float, 256>".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/unit.h"

namespace strictgpu::source {

// The text, and a last item that has the arguments, so that their macros are expanded and what
// they mention is kept. Throws if `name` is more than names and numbers.
std::string with_instance(std::string_view text, const std::string& name);

// The "<" of those arguments, or kNone.
Index instance_in(const Unit& unit);

// That of the first buffer of floating-point numbers, and best of an output.
std::optional<Precision> precision_of(const std::vector<Parameter>& parameters);

}  // namespace strictgpu::source
