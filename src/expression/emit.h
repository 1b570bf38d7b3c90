// Writes whole kernels, in the kernel language. Nothing here touches a device.
#pragma once

#include <cstdint>
#include <string>

#include "core/types.h"
#include "expression/element.h"
#include "expression/tree.h"

namespace strictgpu::expression {

struct Emitted {
  std::string name;  // of the kernel
  std::string text;
  Type type = Type::real;  // of an element's value
  double cost = 1;
  bool is_long = false;  // see Build::is_long
  bool loops = false;    // see Executable::loops
};

// A kernel that stores every element's value. The function's inputs are its last parameters.
Emitted emit_map(const Function& function, Precision precision);

enum class Reduction : std::uint8_t { sum, range };

// How the elements of a reduction are dealt out.
enum class Layout : std::uint8_t {
  groups,  // for GPUs: a work-group reads side by side and leaves one state
  lanes,   // for CPUs: a work item reads a run of its own and leaves one state; no barriers
};

constexpr unsigned group_size = 256;

// A kernel that leaves states (see inst/kernels/r/reduce.cl), one for each part of each parameter
// set:
//
//   (output, count, sg_first, sg_sets, sg_parts, sg_first_state, [sg_origin_low, sg_origin_high,]
//    inputs...)
//
// There are sg_sets * sg_parts states. Each takes a group of `group_size`, or a single work item,
// and a launch begins at sg_first_state.
Emitted emit_reduction(const Function& function, Precision precision, Reduction reduction,
                       Layout layout);

}  // namespace strictgpu::expression
