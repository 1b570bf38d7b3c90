// The kernels of whole vectors. Each is a pattern, in one of the whole_*.h, that reads its inputs
// through the work of an element, so that what is pending is never stored.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "render/kernel.h"
#include "render/text.h"

namespace strictgpu::render {

// How an input that is cycled lies in a matrix.
enum class Along : std::uint8_t { neither, rows, columns };

struct Reading {
  ir::Graph graph;            // of one output
  std::vector<Along> along;   // for each of its inputs
  bool may_be_quick = false;  // see passes::Checks; @is_quick@ tells whether it is
};

// The pattern called `name`. Beside `blanks` it may use, for the first of the `readings`,
//
//   @T@            the type of its values
//   @value@        the value at `i`, and in a matrix at `row` and `column`; it may set `status`
//   @rough_value@  the same, perhaps unchecked; see passes::lower_na()
//
// and @other_value@ for the second. @element@ must stand before the kernel, @parameters@ behind its
// own, and @hoisted@ at its start. A `reduction` gives @add@, @merge@ and their kin.
Kernel render_whole(const std::string& name, Blanks blanks, const std::vector<Reading>& readings,
                    Precision precision, const schedule::Reduction* reduction = nullptr);

}  // namespace strictgpu::render
