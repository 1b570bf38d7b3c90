// Forward mode, to the second order in one sweep: each value is followed by its derivatives, and
// each slot of a region by slots for its own.
#include <algorithm>
#include <utility>

#include "ir/function.h"
#include "passes/chain_rule.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace strictgpu::passes {
namespace {

using ir::Code;
using ir::Graph;
using ir::Id;
using ir::Node;
using ir::Type;

// Puts its equivalent beside each operation whose rule is one.
Graph with_equivalents(const Graph& graph) {
  Rewrite rewrite(graph);
  Graph& to = rewrite.to;
  for (Id id = 0; id < graph.size(); ++id) {
    Id& place = rewrite.places[id] = to.add(rewrite.translated(id));
    const auto& rule = graph[id].rule;
    if (rule == nullptr || rule->outputs != std::vector<std::string>{"same"}) continue;
    const Id same = add_rule(to, *rule, rule_arguments(to, place)).at("same");
    place = to.add(Code::like, Type::real, {place, same});
  }
  infer_types(to);
  return std::move(to);
}

class Differentiator : Rewrite {
 public:
  explicit Differentiator(const Graph& graph) : Rewrite(graph), activity_(graph) {
    for (Id id = 0; id < graph.size(); ++id) {
      if (graph[id].code() == Code::result)
        slots_[graph[id].region].push_back(activity_.orders(id));
    }
  }

  Graph run() && {
    for (Id id = 0; id < from.size(); ++id) {
      const Node node = translated(id);
      places[id] = has_value(node.code()) ? value(id, node) : statement(id, node);
    }
    infer_types(to);
    return std::move(to);
  }

 private:
  Id tangent(Id place, const Order& order) {
    const auto found = of_.find(place);
    const bool has = found != of_.end() && found->second.count(order) > 0;
    return has ? found->second.at(order) : write_.constant(0);
  }

  Id statement(Id id, Node node) {
    const Code code = node.code();
    if (code == Code::loop || code == Code::exit || code == Code::repeat) {
      const auto& slots = slots_[code == Code::loop ? id : from[id].region];
      const std::vector<Id> given = std::exchange(node.operands, {});
      for (std::size_t slot = 0; slot < given.size(); ++slot) {
        node.operands.push_back(given[slot]);
        for (const Order& order : slots.at(slot))
          node.operands.push_back(tangent(given[slot], order));
      }
    }
    return to.add(std::move(node));
  }

  Id read_slot(Id id, Node node) {
    const auto& slots = slots_.at(from[id].region);
    for (std::size_t slot = 0; slot < from[id].slot(); ++slot) {
      node.value += static_cast<double>(slots[slot].size());
    }
    const Id place = to.add(node);
    node.name.clear();
    node.quiet = true;
    for (const Order& order : slots[from[id].slot()]) {
      node.value += 1;
      of_[place][order] = to.add(node);
    }
    return place;
  }

  // A value that is another's, with derivatives of its own.
  Id copy(Id place, Tangents tangents) {
    const Id id = to.add(Code::convert, Type::real, {place});
    to.nodes[id].op = &ir::operation("as.double", 1);
    if (!tangents.empty()) of_[id] = std::move(tangents);
    return id;
  }

  Tangents tangents(Id place) const { return of_.count(place) > 0 ? of_.at(place) : Tangents(); }

  Id derivative(const Node& node) {
    const Id value = write_.as_real(node.operands[0]);
    const Id slope = tangent(node.operands[0], order_of(node.by));
    if (node.value == 1) return copy(slope, {});
    const Id missing = write_.operate("is.na", {value});
    const Id failed =
        write_.operate("&", {write_.operate("is.na", {slope}), write_.operate("!", {missing})});
    to.add(Code::raise, Type::logical, {write_.operate("holds", {failed})},
           static_cast<double>(ir::Flag::nan));
    return to.add(Code::if_else, Type::real, {missing, value, slope});
  }

  Tangents choice(Id test, Id a, Id b, const std::vector<Order>& orders) {
    Tangents chosen;
    for (const Order& order : orders) {
      chosen[order] = write_.operate("ifelse", {test, tangent(a, order), tangent(b, order)});
    }
    return chosen;
  }

  Id value(Id id, const Node& node) {
    const std::vector<Id>& x = node.operands;
    const Code code = node.code();
    if (code == Code::carried || code == Code::result) return read_slot(id, node);
    if (code == Code::derivative) return derivative(node);
    if (code == Code::like) return copy(x[0], tangents(x[1]));
    if (code == Code::seed) {
      Tangents own = tangents(x[0]);
      own[order_of(node.by)] = write_.constant(1);
      return copy(x[0], std::move(own));
    }
    const Id place = to.add(node);
    const auto has_tangents = [&](Id operand) { return of_.count(operand) > 0; };
    if (!activity_.moves(id) || std::none_of(x.begin(), x.end(), has_tangents)) return place;
    const std::vector<Order> orders = activity_.orders(id);
    if (code == Code::if_else) {
      of_[place] = choice(x[0], x[1], x[2], orders);
    } else if (code == Code::extreme) {
      const Id is_first = write_.operate("isTRUE", {write_.operate("==", {place, x[0]})});
      of_[place] = choice(is_first, x[0], x[1], orders);
    } else if (code == Code::convert || code == Code::unless) {
      of_[place] = tangents(x.back());
    } else {
      of_[place] = chain_rule(to, place, orders, of_);
    }
    return place;
  }

  const Activity activity_;
  const Arithmetic write_{to};
  std::map<Id, std::vector<std::vector<Order>>> slots_;  // of each old region
  std::map<Id, Tangents> of_;                            // of each new node that has any
};

}  // namespace

Graph differentiate(const Graph& graph) {
  const auto is_marker = [](const Node& node) {
    return node.code() == Code::derivative || node.code() == Code::seed;
  };
  if (std::none_of(graph.nodes.begin(), graph.nodes.end(), is_marker)) return graph;
  const Graph expanded = with_equivalents(graph);
  return Differentiator(expanded).run();
}

}  // namespace strictgpu::passes
