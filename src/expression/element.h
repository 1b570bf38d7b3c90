// Gives a function's values their types and writes the work of one element.
#pragma once

#include <string>
#include <vector>

#include "core/types.h"
#include "expression/tree.h"

namespace strictgpu::expression {

// What a loop adds to the cost, since its turns are unknown.
constexpr double loop_cost = 1e5;

struct Element {
  Type type = Type::real;  // of the result
  double cost = 1;         // very roughly, in arithmetic operations
  unsigned notes = 0;      // every Note that it can make
  bool random = false;     // needs sg_origin_low and sg_origin_high

  std::vector<std::string> names;  // the C name of each input
  std::string definition;          // of the function `element`
  std::string hoisted;             // statements that must come before any call of it
  // Of a call: an input's name, a hoisted value's, "index" or "careful". A pointer to the notes
  // follows.
  std::vector<std::string> arguments;
};

// With `can_hurry` the element takes a flag `careful`. Without that, a result that is NaN may be
// the wrong one of NaN and NA, and may lack its note: the caller must then call again.
Element write_element(const Function& function, Precision precision, bool can_hurry = false);

}  // namespace strictgpu::expression
