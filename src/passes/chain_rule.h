// From the derivatives of an operation's operands to its own, by way of its ir::Rule.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "passes/activity.h"

namespace strictgpu::passes {

// A value's derivatives. One that is left out is 0.
using Tangents = std::map<Order, ir::Id>;

// Writes a derivative's own arithmetic at the end of a graph.
struct Arithmetic {
  ir::Id operate(const char* name, std::vector<ir::Id> operands) const;
  ir::Id constant(double value) const;
  std::optional<double> known(ir::Id id) const;
  ir::Id as_real(ir::Id id) const;

  ir::Graph& graph;
};

// The derivatives in `orders` of `value`, which has a rule. `of` has those of the nodes before it.
Tangents chain_rule(ir::Graph& graph, ir::Id value, const std::vector<Order>& orders,
                    const std::map<ir::Id, Tangents>& of);

// What the rule of `value` takes: its operands, and itself.
std::vector<ir::Id> rule_arguments(ir::Graph& graph, ir::Id value);

}  // namespace strictgpu::passes
