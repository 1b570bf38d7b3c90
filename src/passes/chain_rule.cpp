#include "passes/chain_rule.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "ir/function.h"

namespace strictgpu::passes {

using ir::Code;
using ir::Graph;
using ir::Id;
using ir::Type;

Id Arithmetic::operate(const char* name, std::vector<Id> operands) const {
  const ir::Operation& op = ir::operation(name, operands.size());
  ir::Node node{&op, op.type.value_or(Type::real), std::move(operands)};
  node.quiet = true;
  return graph.add(std::move(node));
}

Id Arithmetic::constant(double value) const {
  return graph.add(Code::constant, Type::real, {}, value);
}

std::optional<double> Arithmetic::known(Id id) const {
  return graph[id].code() == Code::constant ? std::optional(graph[id].value) : std::nullopt;
}

Id Arithmetic::as_real(Id id) const {
  if (graph[id].type == Type::real) return id;
  return known(id) ? constant(graph[id].value) : operate("as.double", {id});
}

std::vector<Id> rule_arguments(Graph& graph, Id value) {
  const Arithmetic write{graph};
  std::vector<Id> arguments = graph[value].operands;
  const std::size_t flags = graph[value].code() != Code::distribution ? 0
                            : graph[value].op->name[0] == 'd'         ? 1
                                                                      : 2;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Id& x = arguments[i];
    if (i + flags < arguments.size()) {
      x = write.as_real(x);
    } else if (const auto flag = write.known(x)) {
      x = graph.add(Code::constant, Type::logical, {}, *flag != 0 ? 1 : 0);
    } else {
      // As in stats, a flag that is NA counts as TRUE.
      x = write.operate("!", {write.operate("isFALSE", {write.operate("as.logical", {x})})});
    }
  }
  arguments.push_back(value);
  return arguments;
}

namespace {

using Term = std::optional<Id>;  // empty for 0

class Chain : Arithmetic {
 public:
  Chain(Graph& graph, Id value, const std::map<Id, Tangents>& of) : Arithmetic{graph} {
    const std::vector<Id> arguments = rule_arguments(graph, value);
    const auto rule = graph[value].rule;
    partials_ = add_rule(graph, *rule, arguments);
    const Term shrink = partial("shrink");
    for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
      const std::string name = std::to_string(i + 1);
      if (of.count(arguments[i]) == 0 || !partial("d" + name)) continue;
      const Id operand = has_reciprocal(name, arguments[i]) ? invert(name, arguments[i])  //
                                                            : arguments[i];
      const Id rests = operate("rests", {operand, value, shrink ? *shrink : constant(1)});
      operands_.push_back({name, rests, of.at(operand)});
      put_in_units(operands_.back(), partial("u" + name), shrink);
    }
  }

  Term derivative(const Order& order) const {
    Term total;
    for (const Operand& a : operands_) {
      total = sum(total, product(a.at(order), partial("d" + a.name), a.rests));
      for (std::size_t k = 0; order.size() == 2 && k < operands_.size(); ++k) {
        const Operand& b = operands_[k];
        const Term mixed = partial("d" + std::min(a.name, b.name) + std::max(a.name, b.name));
        const Term second = b.at({order[1]});
        if (!second) continue;
        total = sum(total, product(second, product(a.at({order[0]}), mixed, a.rests), b.rests));
      }
    }
    return total;
  }

 private:
  struct Operand {
    std::string name;
    Id rests;  // the condition under which a partial derivative of 0 outweighs any tangent
    Tangents tangents;

    Term at(const Order& order) const {
      const auto found = tangents.find(order);
      return found == tangents.end() ? Term() : found->second;
    }
  };

  Term partial(const std::string& name) const {
    const auto found = partials_.find(name);
    return found == partials_.end() ? Term() : found->second;
  }

  bool has_reciprocal(const std::string& name, Id operand) const {
    const ir::Node& node = graph[operand];
    return partial("r" + name + name) && std::string_view(node.op->name) == "/" &&
           known(node.operands[0]) == 1.0;
  }

  // A rate reaches the library as 1 / rate. Through that, a second derivative would cancel.
  Id invert(const std::string& name, Id operand) {
    const Id rate = graph[operand].operands[1];
    for (auto& [output, id] : partials_) {
      if (output[0] == 'd' && std::count(output.begin(), output.end(), name[0]) == 1)
        id = operate("-", {id});
    }
    partials_["d" + name + name] = partials_.at("r" + name + name);
    partials_["u" + name] = rate;
    return rate;
  }

  // One division serves all the tangents, and is hoisted if the unit is a scalar.
  void put_in_units(Operand& operand, Term unit, Term shrink) const {
    if (!unit && !shrink) return;
    const Term boost = unit ? operate("boost", {*unit}) : Term();
    Id inverse = unit ? operate("/", {constant(1), operate("*", {*unit, *boost})}) : *shrink;
    if (unit && shrink) inverse = operate("times", {*shrink, inverse});
    for (auto& [order, id] : operand.tangents) {
      if (boost) id = known(id) == 1.0 ? *boost : operate("*", {id, *boost});
      id = product(id, inverse, operand.rests).value_or(id);
    }
  }

  Term sum(Term a, Term b) const { return !a ? b : !b ? a : operate("+", {*a, *b}); }

  Term product(Term tangent, Term slope, Id rests) const {
    if (!tangent || !slope) return {};
    if (known(*slope) == 1.0) return tangent;
    if (known(*tangent) == 1.0) return slope;
    const bool is_plain = std::isnormal(known(*slope).value_or(0));
    return is_plain ? operate("*", {*tangent, *slope})
                    : operate("chain", {*tangent, *slope, rests});
  }

  std::map<std::string, Id> partials_;
  std::vector<Operand> operands_;
};

}  // namespace

Tangents chain_rule(Graph& graph, Id value, const std::vector<Order>& orders,
                    const std::map<Id, Tangents>& of) {
  const Chain chain(graph, value, of);
  Tangents tangents;
  for (const Order& order : orders) {
    if (const Term term = chain.derivative(order)) tangents[order] = *term;
  }
  return tangents;
}

}  // namespace strictgpu::passes
