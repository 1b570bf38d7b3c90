#include <set>
#include <utility>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace strictgpu::passes {
namespace {

using ir::Code;
using ir::Graph;
using ir::Id;
using ir::Node;

bool fills_slots(Code code) {
  return code == Code::loop || code == Code::exit || code == Code::repeat;
}

struct Needs {
  explicit Needs(const Graph& graph);

  std::vector<bool> nodes;
  std::map<Id, std::set<std::size_t>> slots;  // of each region
};

Needs::Needs(const Graph& graph) : nodes(graph.size()) {
  std::vector<Id> waiting;
  const auto need = [&](Id id) {
    if (!nodes[id]) waiting.push_back(id);
    nodes[id] = true;
  };

  // A draw moves its stream on, and a loop may reach its bound. An exit from the innermost region
  // matters only if that region does.
  std::vector<Id> open, parents(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const Code code = graph[id].code();
    parents[id] = open.empty() ? id : open.back();
    if (opens_region(code)) open.push_back(id);
    if (code == Code::end) open.pop_back();
    const bool jumps = code == Code::exit && graph[id].region != parents[id];
    if (jumps || code == Code::draw || code == Code::loop || code >= Code::repeat) need(id);
  }

  const auto arrivals = arrivals_of(graph);
  while (!waiting.empty()) {
    const Id id = waiting.back();
    const Node& node = graph[id];
    waiting.pop_back();
    need(parents[id]);
    if (speaks_of_region(node.code())) need(node.region);
    if (node.code() == Code::carried || node.code() == Code::result) {
      slots[node.region].insert(node.slot());
      for (const Id arrival : arrivals.at(node.region)) need(graph[arrival].operands[node.slot()]);
    } else if (!fills_slots(node.code())) {
      for (const Id operand : node.operands) need(operand);
    }
  }
}

}  // namespace

Graph prune(const Graph& graph) {
  Needs needs(graph);
  Rewrite rewrite(graph);
  for (Id id = 0; id < graph.size(); ++id) {
    const Code code = graph[id].code();
    const Id region = opens_region(code) ? id : graph[id].region;
    const bool is_marker = code == Code::otherwise || code == Code::end || code == Code::exit;
    if (!needs.nodes[is_marker ? region : id]) continue;
    Node node = rewrite.translated(id);
    const std::set<std::size_t>& slots = needs.slots[region];
    if (fills_slots(code)) {
      std::vector<Id> kept;
      kept.reserve(slots.size());
      for (const std::size_t slot : slots) kept.push_back(node.operands[slot]);
      node.operands = kept;
    } else if (code == Code::carried || code == Code::result) {
      node.value = static_cast<double>(std::distance(slots.begin(), slots.find(node.slot())));
    }
    rewrite.places[id] = rewrite.to.add(std::move(node));
  }
  return std::move(rewrite.to);
}

}  // namespace strictgpu::passes
