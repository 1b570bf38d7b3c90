// The arithmetic of #if.
#pragma once

#include <optional>
#include <vector>

#include "source/unit.h"

namespace strictgpu::source {

// How tightly a binary operator binds, from 1 for || to 10 for *; 0 for any other symbol.
int precedence_of(Symbol symbol);

// `words` are as in a Test, and `values` has its open macros. Empty if it is no expression.
std::optional<bool> evaluate_condition(const Unit& unit, const std::vector<Word>& words,
                                       const MacroValues& values);

}  // namespace strictgpu::source
