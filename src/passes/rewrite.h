// What passes share: copying nodes from one graph to the next.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <tuple>
#include <vector>

#include "ir/graph.h"

namespace strictgpu::passes {

struct Rewrite {
  explicit Rewrite(const ir::Graph& from)
      : from(from), to{from.name, from.inputs, {}, from.lowered}, places(from.size()) {}

  // The node `id` of the old graph, in terms of the new.
  ir::Node translated(ir::Id id) const {
    ir::Node node = from[id];
    for (ir::Id& operand : node.operands) operand = places[operand];
    if (speaks_of_region(node.code())) node.region = places[node.region];
    return node;
  }

  const ir::Graph& from;
  ir::Graph to;
  std::vector<ir::Id> places;  // of each old node in the new graph
};

// Pure nodes with equal keys have equal values.
using Key =
    std::tuple<const ir::Operation*, ir::Type, std::vector<ir::Id>, std::uint64_t, std::string>;

inline Key key_of(const ir::Node& node) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &node.value, sizeof bits);
  return {node.op, node.type, node.operands, bits, node.family ? node.family->name : ""};
}

}  // namespace strictgpu::passes
