// Arithmetic on reals is never touched: a kernel rounds where its author did.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace strictgpu::passes {
namespace {

using ir::Code;
using ir::Graph;
using ir::Id;
using ir::Node;
using ir::Type;

// Longer chains of "either" are not looked into, which keeps the pass linear.
constexpr std::size_t kMostAlternatives = 8;

class Simplifier : Rewrite {
 public:
  using Rewrite::Rewrite;

  Graph run() && {
    for (Id id = 0; id < from.size(); ++id) {
      Node node = translated(id);
      const Code code = node.code();
      if (code == Code::otherwise || code == Code::end) forget_since(node.region);
      if (code == Code::raise && known(node.operands[0]) == false) continue;
      const std::string name = node.name;
      const Id place = places[id] = code == Code::either ? any_of(node) : add(std::move(node));
      if (to[place].name.empty() && to[place].code() != Code::constant) to.nodes[place].name = name;
    }
    return std::move(to);
  }

 private:
  std::optional<bool> known(Id id) const {
    const Node& node = to[id];
    const bool is_truth = node.code() == Code::constant && (node.value == 0 || node.value == 1);
    return is_truth ? std::optional(node.value == 1) : std::nullopt;
  }

  Id truth(bool value) const { return value ? yes_ : no_; }

  // A node that is there already and has the same value.
  std::optional<Id> folded(const Node& node) const {
    const std::vector<Id>& x = node.operands;
    switch (node.code()) {
      case Code::both:
      case Code::either: {
        const bool settles = node.code() == Code::either;
        if (known(x[0]) == settles || known(x[1]) == settles) return truth(settles);
        if (known(x[0]) || x[0] == x[1]) return x[1];
        if (known(x[1])) return x[0];
        break;
      }
      case Code::negate:
        if (const auto value = known(x[0])) return truth(!*value);
        if (to[x[0]].code() == Code::negate) return to[x[0]].operands[0];
        break;
      case Code::select:
        if (const auto value = known(x[0])) return x[*value ? 1 : 2];
        if (x[1] == x[2]) return x[1];
        break;
      case Code::nan_bits:
        if (to[x[0]].code() == Code::constant) return truth(std::isnan(to[x[0]].value));
        break;
      case Code::na_bits:
        if (to[x[0]].code() == Code::constant) return truth(ir::is_real_na(to[x[0]].value));
        break;
      default:
        break;
    }
    return std::nullopt;
  }

  Id add(Node node) {
    const Code code = node.code();
    if (const auto same = folded(node)) return *same;
    if (!is_pure(code) && code != Code::raise) return to.add(std::move(node));
    const auto [entry, is_new] = in_scope_.emplace(key_of(node), to.size());
    if (!is_new) return entry->second;
    entries_.push_back(entry);
    return to.add(std::move(node));
  }

  void forget_since(Id region) {
    while (!entries_.empty() && entries_.back()->second > region) {
      in_scope_.erase(entries_.back());
      entries_.pop_back();
    }
  }

  // The distinct conditions that `id` joins, if they are few.
  std::vector<Id> alternatives(Id id) const {
    std::vector<Id> found;
    for (std::vector<Id> open = {id}; !open.empty();) {
      const Node& node = to[open.back()];
      if (node.code() != Code::either) found.push_back(open.back());
      open.pop_back();
      if (node.code() == Code::either)
        open.insert(open.end(), node.operands.rbegin(), node.operands.rend());
      if (found.size() + open.size() > kMostAlternatives) return {id};
    }
    return found;
  }

  // Each alternative is taken once, and scalars are joined first, so that their part is hoisted.
  Id any_of(Node node) {
    std::vector<Id> all;
    for (const Id operand : node.operands) {
      for (const Id one : alternatives(operand)) {
        if (std::count(all.begin(), all.end(), one) == 0) all.push_back(one);
      }
    }
    std::stable_partition(all.begin(), all.end(),
                          [&](Id id) { return to[id].varies != ir::Varies::by_element; });
    node.name.clear();
    Id any = no_;
    for (const Id one : all) {
      node.operands = {any, one};
      any = add(node);
    }
    return any;
  }

  using Known = std::map<Key, Id>;

  Known in_scope_;
  std::vector<Known::iterator> entries_;  // in the order of their nodes
  const Id no_ = add({&operation(Code::constant), Type::condition, {}, 0});
  const Id yes_ = add({&operation(Code::constant), Type::condition, {}, 1});
};

}  // namespace

Graph simplify(const Graph& graph) { return Simplifier(graph).run(); }

}  // namespace strictgpu::passes
