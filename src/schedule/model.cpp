#include "schedule/model.h"

#include <string_view>
#include <utility>

#include "passes/passes.h"

namespace strictgpu::schedule {
namespace {

using ir::Code;
using ir::Id;
using ir::Type;

// A GPU's thread holds a row and its sums in registers, which is room for this many bytes of each.
constexpr std::size_t kMostHeld = 320;

// Below this cost, asking ahead only slows a pass that memory bounds anyway.
constexpr double kLongRow = 350;

std::vector<Use> uses_for(const Model& model, Asked asked) {
  std::vector<Use> uses(1);
  const bool is_first = asked == Asked::gradient || asked == Asked::row_gradients;
  for (unsigned k = 0; k < model.predictors.size(); ++k) {
    if (is_first) uses.push_back({{k}, {}, {}, {}});
    for (unsigned l = k; !is_first && l < model.predictors.size(); ++l)
      uses.push_back({{k, l}, {}, {}, {}});
  }
  return uses;
}

ir::Graph graph_for(const Model& model, const std::vector<Use>& uses) {
  ir::Graph graph;
  graph.name = "model";
  std::vector<Id> arguments;
  arguments.reserve(model.inputs.size());
  for (const ir::Input& input : model.inputs) arguments.push_back(add_input(graph, input));
  std::optional<Id> weight;
  if (arguments.size() > model.row->parameters.size()) {
    weight = arguments.back();
    arguments.pop_back();
  }
  // No function that is written behind the inputs can have the group 0.
  for (unsigned k = 0; k < model.predictors.size(); ++k) {
    Id& argument = arguments.at(model.predictors[k].input);
    argument = graph.add(Code::seed, Type::real, {argument});
    graph.nodes[argument].by = {0, {k}};
  }
  const Id value = add_call(graph, *model.row, arguments);
  std::vector<Id> outputs;
  for (const Use& use : uses) {
    Id output = use.by.empty() ? graph.add({&ir::operation("as.double", 1), Type::real, {value}})
                               : graph.add(Code::derivative, Type::real, {value}, 1);
    graph.nodes[output].by = {0, use.by};
    if (weight) output = graph.add({&ir::operation("times", 2), Type::real, {*weight, output}});
    outputs.push_back(output);
  }
  const Id first_output = graph.size();
  finish(graph, outputs);
  // A sum does not tell NA from NaN.
  for (Id id = first_output; id < graph.size(); ++id) graph.nodes[id].quiet = true;
  return graph;
}

ir::Graph without_care(ir::Graph graph) {
  for (ir::Node& node : graph.nodes) {
    const std::string_view name = node.op->name;
    if (name == "chain") {
      node.op = &ir::operation("*", 2);
      node.operands.pop_back();
    } else if (name == "boost") {
      node = {&operation(Code::constant), Type::real, {}, 1};
      node.varies = ir::Varies::never;
    }
  }
  return graph;
}

}  // namespace

ModelPlan plan_model(const Model& model, Asked asked, Precision precision, unsigned block,
                     bool careful) {
  ModelPlan plan;
  plan.block = block;
  plan.uses = uses_for(model, asked);
  const ir::Graph graph = passes::differentiate(graph_for(model, plan.uses));
  plan.row = plan_map(careful ? graph : without_care(graph), precision);
  plan.reads_ahead = block == 0 && plan.row.traits.cost > kLongRow;
  plan.row.shape = Shape::rows;
  std::size_t held = 0;
  for (Use& use : plan.uses) {
    if (asked == Asked::row_gradients || asked == Asked::row_hessians) {
      use.slot = plan.slots++;
      continue;
    }
    if (use.by.empty()) continue;
    std::vector<unsigned> wide;
    for (const unsigned k : use.by) {
      if (model.predictors[k].columns > 0) wide.push_back(k);
    }
    const std::size_t columns = wide.empty() ? 0 : model.predictors[wide[0]].columns;
    const std::size_t bytes = columns * size_of(real_type(precision));
    if (wide.size() < 2 && (block > 0 || held + bytes <= kMostHeld)) {
      use.sum = std::exchange(plan.words, plan.words + 1 + columns);
      if (columns > 0) use.against = wide[0];
      held += bytes;
    }
    const bool has_levels =
        asked == Asked::gradient && !model.predictors[use.by[0]].lookups.empty();
    if (!use.sum || has_levels) use.slot = plan.slots++;
  }
  // Few sums leave room for more threads; many would be spilled by any limit.
  plan.row.traits.is_long = false;
  plan.row.traits.registers = block == 0 && plan.words + plan.slots <= 12 ? 96 : 0;
  return plan;
}

}  // namespace strictgpu::schedule
