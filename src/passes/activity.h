// Which values of a graph move with which variables, and which derivatives are asked of them.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ir/graph.h"

namespace strictgpu::passes {

// A variable: its group, and its number there.
using Direction = std::pair<ir::Id, unsigned>;

// A derivative, by one direction or by two in rising order.
using Order = std::vector<Direction>;

Order order_of(const ir::Directions& by);

class Activity {
 public:
  // Throws if a derivative would go through something that has none.
  explicit Activity(const ir::Graph& graph);

  // Those that the node may have, of the derivatives that are asked for or needed on the way.
  std::vector<Order> orders(ir::Id id) const;
  bool moves(ir::Id id) const { return !directions_[id].empty(); }

 private:
  std::vector<ir::Id> sources(const ir::Node& node) const;
  void check(const ir::Node& node) const;

  const ir::Graph& graph_;
  const std::map<ir::Id, std::vector<ir::Id>> arrivals_;
  std::vector<std::set<Direction>> directions_;
  std::set<Order> wanted_;
};

}  // namespace strictgpu::passes
