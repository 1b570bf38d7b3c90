// How a kernel goes through its elements. Nothing here touches a device, or writes text.
#pragma once

#include <cstdint>
#include <vector>

#include "core/types.h"
#include "ir/graph.h"
#include "passes/passes.h"
#include "schedule/reductions.h"

namespace strictgpu::schedule {

constexpr unsigned kGroupSize = 256;

constexpr std::size_t divided_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

enum class Shape : std::uint8_t {
  // These store every value. On a CPU they are all `plain`.
  plain,
  tiled,        // cheap work is bound by memory's latency, so a thread loads a tile at once
  prefetching,  // long work is written once, so a thread loads the next element as it works
  several,      // an element stores its own results, side by side
  paired,       // partners share the work of their normal numbers; see sg_next_shared_normal()

  // These reduce.
  groups,  // for GPUs: a work-group reads side by side and leaves one state
  lanes,   // for CPUs: a work item reads a run of its own and leaves one state; no barriers

  rows,  // of a model, whose own kernel holds the outputs; see schedule/model.h
};

// What launching a kernel needs to know of it.
struct Traits {
  ir::Type type = ir::Type::real;  // of an element's first value
  double cost = 1;                 // of an element, very roughly, in arithmetic operations
  bool is_long = false;            // see Build::is_long
  unsigned registers = 0;          // see Build::registers
  bool loops = false;              // see Executable::loops
};

// Of a graph before any pass.
Traits traits_of(const ir::Graph& graph);

struct Plan {
  ir::Graph graph;  // after every pass
  Precision precision = Precision::f64;
  Traits traits;
  Shape shape = Shape::plain;
  unsigned width = 1;  // the elements of a tile, the lanes, or the results
  const Reduction* reduction = nullptr;
  bool tries_unchecked = false;  // see Reduction::add_unchecked

  std::vector<ir::Id> arguments;  // what an element's work is handed: loads, scalars and its index
  std::vector<ir::Type> outputs;
  unsigned flags = 0;  // the bits of those that it can raise
  bool random = false;
  bool is_quick = false;  // an element is handed the `powers` of inst/kernels/r/quick.cl
};

// Whether `node` is an element of a vector, or of one that is cycled.
inline bool is_load(const ir::Node& node) {
  return node.code() == ir::Code::input && node.varies == ir::Varies::by_element;
}

// A kernel that stores every element's value.
Plan plan_map(const ir::Graph& graph, Precision precision);

// The work of an element alone, for a kernel that reads it as it would an array.
Plan plan_element(const ir::Graph& given, Precision precision, passes::Checks checks);

// For a graph of one output, a kernel that leaves one state for each part of each parameter set.
Plan plan_reduction(const ir::Graph& graph, Precision precision, const Reduction& reduction,
                    bool grouped);

}  // namespace strictgpu::schedule
