// The text of one element's work.
#pragma once

#include <string>
#include <vector>

#include "schedule/plan.h"

namespace strictgpu::render {

// A call takes its `arguments`, then where to store each output but the first, or its several
// results, and `&status`.
struct Element {
  std::vector<std::string> inputs;     // the name of each
  std::string hoisted;                 // statements that must come before any call
  std::string definition;              // of the function `element`
  std::vector<std::string> arguments;  // the name of each of the plan's
};

// `prefix` begins every name, so that a kernel can hold two elements.
Element render_element(const schedule::Plan& plan, const std::string& prefix = "");

// How a kernel declares an input.
std::string parameter_for(const ir::Input& input, const std::string& name);

// The value of a cycled input at an element's index.
std::string cycled_read(const std::string& name, const std::string& index);

}  // namespace strictgpu::render
