#include "passes/activity.h"

#include <algorithm>
#include <string>

#include "core/error.h"
#include "ir/function.h"

namespace strictgpu::passes {

using ir::Code;
using ir::Id;
using ir::Node;

Order order_of(const ir::Directions& by) {
  Order order;
  for (const unsigned number : by.numbers) order.emplace_back(by.group, number);
  std::sort(order.begin(), order.end());
  return order;
}

// Directions only gather, so this ends. Only a loop makes it take more than two rounds.
Activity::Activity(const ir::Graph& graph)
    : graph_(graph), arrivals_(arrivals_of(graph)), directions_(graph.size()) {
  for (Id id = 0; id < graph.size(); ++id) {
    const Order order = order_of(graph[id].by);
    if (graph[id].code() == Code::seed) directions_[id].insert(order.at(0));
    if (graph[id].code() != Code::derivative) continue;
    wanted_.insert({order, {order.front()}, {order.back()}});
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (Id id = 0; id < graph.size(); ++id) {
      if (graph[id].type != ir::Type::real) continue;
      for (const Id source : sources(graph[id])) {
        for (const Direction& one : directions_[source])
          changed |= directions_[id].insert(one).second;
      }
    }
  }
  for (const Node& node : graph.nodes) check(node);
}

std::vector<Id> Activity::sources(const Node& node) const {
  const std::vector<Id>& x = node.operands;
  std::vector<Id> found;
  switch (node.code()) {
    case Code::seed:
    case Code::convert:
      return x;
    case Code::extreme:
      return {x[0], x[1]};
    case Code::like:
    case Code::unless:
    case Code::if_else:
      return {x.begin() + 1, x.end()};
    case Code::carried:
    case Code::result:
      for (const Id arrival : arrivals_.at(node.region))
        found.push_back(graph_[arrival].operands[node.slot()]);
      return found;
    default:
      for (std::size_t i = 0; node.rule != nullptr && i < x.size(); ++i) {
        const std::vector<std::string>& outputs = node.rule->outputs;
        if (std::count(outputs.begin(), outputs.end(), "d" + std::to_string(i + 1)) > 0)
          found.push_back(x[i]);
      }
      return found;
  }
}

void Activity::check(const Node& node) const {
  const auto refuse = [&](const std::string& why) { throw Error(ErrorKind::unsupported, why); };
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    for (const Direction& direction : directions_[node.operands[i]]) {
      if (node.code() == Code::derivative && direction.first != node.by.group) {
        refuse(
            "A function that calls a derivative cannot be differentiated by what it passes to it. "
            "Ask for the second derivative at once, as in `gpu_deriv(f, c(\"a\", \"b\"))`.");
      }
      if (node.code() == Code::store) {
        refuse(
            "A derivative cannot follow values into a local vector that is sorted, changed, or set "
            "in a branch or a loop. Write it with arithmetic and `sum()`, or with a `for` loop.");
      }
      if (node.code() == Code::draw) {
        refuse(
            "A random draw has no derivative by its parameters. Write it as a quantile of a "
            "uniform draw, as in `qgamma(runif(1), shape)`.");
      }
      if (node.rule != nullptr && i < node.rule->refusals.size() && !node.rule->refusals[i].empty())
        refuse(node.rule->refusals[i]);
    }
  }
}

std::vector<Order> Activity::orders(Id id) const {
  std::vector<Order> found;
  if (!moves(id)) return found;
  for (const Order& order : wanted_) {
    if (directions_[id].count(order.front()) > 0 && directions_[id].count(order.back()) > 0)
      found.push_back(order);
  }
  return found;
}

}  // namespace strictgpu::passes
