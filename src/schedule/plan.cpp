#include "schedule/plan.h"

#include <algorithm>
#include <set>
#include <string>

#include "core/error.h"
#include "passes/passes.h"

namespace strictgpu::schedule {
namespace {

using ir::Code;
using ir::Graph;
using ir::Id;
using ir::Node;

// An element that costs more is not written out several times: it would only slow the compiler.
constexpr double kLongElement = 90;

// What a loop adds to the cost, since its turns are unknown.
constexpr double kLoopCost = 1e5;
constexpr double kCountedLoopCost = 2000;

// Clang, and so most OpenCL drivers, takes 256 open brackets of all kinds.
constexpr int kDeepest = 200;

double cost_of(const Node& node) {
  if (node.code() == Code::loop) return node.is_counted() ? kCountedLoopCost : kLoopCost;
  if (node.family != nullptr) return node.family->cost;
  if (node.code() != Code::function) return node.op->cost;
  if (node.type != ir::Type::real) return node.op->integer.cost;
  return node.varies == ir::Varies::by_element ? node.op->cost : 0;
}

// As many loads as keep memory busy.
unsigned tile_width(const Traits& traits, Precision precision) {
  if (traits.is_long) return 1;
  if (traits.cost > 30) return 4;
  return precision == Precision::f32 ? 16 : 8;
}

bool is_handed_in(const Node& node) {
  const Code code = node.code();
  if (code == Code::input || code == Code::index || code == Code::checked) return true;
  return node.varies != ir::Varies::by_element && code != Code::constant;
}

}  // namespace

Plan plan_element(const Graph& given, Precision precision, passes::Checks checks) {
  const Graph graph = passes::differentiate(given);
  Plan plan;
  plan.traits = traits_of(graph);
  plan.graph = passes::all(graph, checks);
  plan.outputs = output_types(graph);
  plan.precision = precision;
  plan.tries_unchecked = checks != passes::Checks::always;
  std::set<Id> arguments;
  for (const Node& node : plan.graph.nodes) {
    if (node.code() == Code::raise) plan.flags |= bit_of(static_cast<ir::Flag>(node.slot()));
    if (node.code() == Code::loop) plan.flags |= bit_of(ir::Flag::loop_bound);
    plan.is_quick |= std::string_view(node.op->name).substr(0, 6) == "quick_";
    plan.random |= node.code() == Code::stream;
    if (node.varies != ir::Varies::by_element) continue;
    for (const Id operand : node.operands) {
      if (is_handed_in(plan.graph[operand])) arguments.insert(operand);
    }
  }
  plan.arguments.assign(arguments.begin(), arguments.end());
  return plan;
}

Traits traits_of(const Graph& graph) {
  Traits traits;
  const Node* results = results_of(graph);
  traits.type = results != nullptr ? results->type : output_types(graph).at(0);
  int depth = 0;
  for (const Node& node : passes::differentiate(graph).nodes) {
    traits.cost += cost_of(node);
    traits.loops |= node.code() == Code::loop;
    depth += opens_region(node.code()) ? 1 : node.code() == Code::end ? -1 : 0;
    if (depth <= kDeepest) continue;
    throw Error(ErrorKind::unsupported, "A kernel's branches and loops can nest at most " +
                                            std::to_string(kDeepest) +
                                            " deep. Use `else if`, which has no such limit.");
  }
  traits.is_long = traits.cost > kLongElement;
  return traits;
}

Plan plan_map(const Graph& graph, Precision precision) {
  Plan plan = plan_element(graph, precision, passes::Checks::always);
  const bool loads = std::any_of(plan.arguments.begin(), plan.arguments.end(),
                                 [&](Id id) { return is_load(plan.graph[id]); });
  if (results_of(graph) != nullptr) {
    plan.shape = Shape::several;
    plan.width = static_cast<unsigned>(results_of(graph)->value);
  } else if (plan.random && !plan.traits.is_long && plan.outputs.size() == 1) {
    plan.shape = Shape::paired;
  } else if (loads) {
    plan.shape = plan.traits.is_long ? Shape::prefetching : Shape::tiled;
    plan.width = tile_width(plan.traits, Precision::f64);
  }
  return plan;
}

Plan plan_reduction(const Graph& graph, Precision precision, const Reduction& reduction,
                    bool grouped) {
  const Traits traits = traits_of(graph);
  const bool tries_unchecked =
      reduction.add_unchecked != nullptr && traits.type == ir::Type::real && !traits.is_long;
  Plan plan = plan_element(graph, precision,
                           tries_unchecked ? passes::Checks::optional : passes::Checks::always);
  plan.reduction = &reduction;
  plan.shape = grouped ? Shape::groups : Shape::lanes;
  plan.width = grouped ? tile_width(traits, precision) : traits.cost > 500 ? 1 : 64;
  return plan;
}

}  // namespace strictgpu::schedule
