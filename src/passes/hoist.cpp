// Every pure operation gives some value for any operands, so it may run although its branch does
// not.
#include <algorithm>
#include <utility>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace strictgpu::passes {

using ir::Code;
using ir::Graph;
using ir::Id;
using ir::Node;

Graph hoist(const Graph& graph) {
  Rewrite rewrite(graph);
  const auto arrivals = arrivals_of(graph);
  std::vector<bool> hoisted(graph.size());
  const auto all_hoisted = [&](const std::vector<Id>& ids) {
    return std::all_of(ids.begin(), ids.end(), [&](Id id) { return hoisted[id]; });
  };
  std::map<Key, Id> known;

  for (Id id = 0; id < graph.size(); ++id) {
    Node node = graph[id];
    if (node.code() == Code::result && graph[node.region].code() == Code::branch) {
      // A choice between scalars, by a scalar, is one too.
      std::vector<Id> values;
      for (const Id exit : arrivals.at(node.region))
        values.push_back(graph[exit].operands[node.slot()]);
      const Id condition = values.size() == 2 ? graph[node.region].operands[0] : values[0];
      node.op = &operation(Code::select);
      node.operands = {condition, values.front(), values.back()};
      node.value = 0;
    }
    const bool is_leaf = node.operands.empty() && node.varies != ir::Varies::by_element;
    hoisted[id] = is_leaf || (is_pure(node.code()) && all_hoisted(node.operands));
    if (!hoisted[id]) continue;
    for (Id& operand : node.operands) operand = rewrite.places[operand];
    if (node.code() == Code::select && node.operands[1] == node.operands[2]) {
      rewrite.places[id] = node.operands[1];
      continue;
    }
    const auto [entry, is_new] = known.emplace(key_of(node), rewrite.to.size());
    if (is_new) rewrite.to.add(std::move(node));
    rewrite.places[id] = entry->second;
  }
  for (Id id = 0; id < graph.size(); ++id) {
    if (!hoisted[id]) rewrite.places[id] = rewrite.to.add(rewrite.translated(id));
  }
  return std::move(rewrite.to);
}

}  // namespace strictgpu::passes
