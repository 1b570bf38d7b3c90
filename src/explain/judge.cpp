#include "explain/judge.h"

#include <algorithm>
#include <numeric>

namespace strictgpu::explain {
namespace {

using Poll = std::function<void()>;

constexpr Id kAbsent = std::numeric_limits<Id>::max();
constexpr std::size_t kMostBytes = std::size_t{400} << 20U;
constexpr std::size_t kLongestTrail = 2000000;

// The shadows of all that some nodes depend on, in N words.
template <std::size_t N>
class Cone {
 public:
  Cone(const Tape& tape, const std::vector<Id>& roots, const Poll& poll)
      : tape_(tape), poll_(poll), slots_(tape.nodes.size(), kAbsent) {
    for (const Id root : roots) slots_[root] = 0;
    for (auto id = static_cast<Id>(slots_.size()); id-- > 0;) {
      if (slots_[id] == kAbsent) continue;
      members_.push_back(id);
      for (const double operand : tape.nodes[id].operands) {
        if (const auto earlier = tape.id_of(operand)) slots_[*earlier] = 0;
      }
    }
    std::reverse(members_.begin(), members_.end());
    for (Id slot = 0; slot < members_.size(); ++slot) slots_[members_[slot]] = slot;
  }

  bool fits() const { return members_.size() * sizeof(Shadow<N>) <= kMostBytes; }

  // A `seed` other than 0 moves each input by up to a unit in its last place.
  void evaluate(std::uint64_t seed) {
    shadows_.clear();
    shadows_.reserve(members_.size());
    for (const Id id : members_) {
      if (shadows_.size() % 256 == 0) poll_();
      if constexpr (N == kFirstWords) {
        if (seed == 0) {
          shadows_.push_back(tape_.shadows[id]);
          continue;
        }
      }
      const Node& node = tape_.nodes[id];
      std::array<Shadow<N>, 3> operands;
      for (std::size_t i = 0; i < 3; ++i) {
        const double given = node.operands[i];
        operands[i] = at(given);
        if (seed == 0) continue;
        operands[i].doubt = -kInfinity;
        if (!std::isfinite(given) || is_round(given)) continue;
        const bool single = node.op == Op::widen || (node.single && node.op != Op::narrow);
        const Big<N> move = Big<N>(given) * scatter(std::fabs(given), seed);
        operands[i].value = move.scaled(1 - digits_of(single)) + given;
      }
      shadows_.push_back(shadow_of(node, operands));
      if (seed != 0 && is_primitive(node.op)) {
        Big<N>& value = shadows_.back().value;
        value = value + (value * scatter(node.value, seed)).scaled(1 - digits_of(node.single));
      }
    }
  }

  const Shadow<N>& operator[](Id id) const { return shadows_[slots_[id]]; }

  Trail trail_from(Id id) {
    links_.resize(members_.size());
    Trail trail;
    for (Id next = id; next != kAbsent && trail.size() < kLongestTrail;) {
      std::optional<Link>& link = links_[slots_[next]];
      const Node& node = tape_.nodes[next];
      if (!link) {
        link = {source_of(node, (*this)[next].value),
                relative_error(node.value, (*this)[next].value, node.single)};
      }
      trail.push_back({next, link->error});
      next = link->source;
    }
    return trail;
  }

 private:
  struct Link {
    Id source;
    double error;
  };

  Shadow<N> at(double operand) const {
    const auto id = tape_.id_of(operand);
    return id ? (*this)[*id] : Shadow<N>{operand};
  }

  // The operand whose error alone moves the result most, unless the node's own rounding does more.
  Id source_of(const Node& node, const Big<N>& truth) const {
    if (is_primitive(node.op)) {
      const Big<N> corrected = node.operands[1];
      const bool passed_on = gap(Big<N>(node.value), corrected) > gap(corrected, truth);
      return passed_on ? tape_.id_of(node.operands[0]).value_or(kAbsent) : kAbsent;
    }
    std::array<Big<N>, 3> ideal;
    std::array<Big<N>, 3> actual;
    std::vector<std::size_t> wrong;
    for (std::size_t i = 0; i < 3; ++i) {
      ideal[i] = at(node.operands[i]).value;
      actual[i] = tape_.value_of(node.operands[i]);
      if (gap(ideal[i], actual[i]) > -kInfinity) wrong.push_back(i);
    }
    if (wrong.empty()) return kAbsent;
    const Big<N> unrounded = operate(node.op, actual);
    const double own = gap(Big<N>(node.value), unrounded);
    if (own > gap(unrounded, truth)) return kAbsent;
    std::size_t source = wrong[0];
    double most = -kInfinity;
    for (const std::size_t i : wrong) {
      if (wrong.size() == 1) break;
      std::array<Big<N>, 3> mixed = ideal;
      mixed[i] = actual[i];
      const double effect = gap(operate(node.op, mixed), truth);
      if (effect > most) most = effect, source = i;
    }
    return tape_.id_of(node.operands[source]).value_or(kAbsent);
  }

  const Tape& tape_;
  const Poll& poll_;
  std::vector<Id> slots_;
  std::vector<Id> members_;
  std::vector<Shadow<N>> shadows_;
  std::vector<std::optional<Link>> links_;
};

class Court {
 public:
  Court(const Tape& tape, const std::vector<Id>& ids, double tolerance, const Poll& poll)
      : tape_(tape), ids_(ids), tolerance_(tolerance), poll_(poll), verdicts_(ids.size()) {}

  // The last precision holds the whole range of the doubles, so 1 + 1e-300 is not 1 there.
  std::vector<Verdict> run() && {
    std::vector<std::size_t> open(ids_.size());
    std::iota(open.begin(), open.end(), 0);
    hear<72>(hear<20>(hear<kFirstWords>(open)));
    return std::move(verdicts_);
  }

 private:
  std::vector<Id> roots(const std::vector<std::size_t>& cases) const {
    std::vector<Id> all;
    all.reserve(cases.size());
    for (const std::size_t i : cases) all.push_back(ids_[i]);
    return all;
  }

  // Gives the cases for which N words are too few.
  template <std::size_t N>
  std::vector<std::size_t> hear(const std::vector<std::size_t>& cases) {
    if (cases.empty()) return {};
    Cone<N> cone(tape_, roots(cases), poll_);
    if (!cone.fits()) return {};
    cone.evaluate(0);
    std::vector<std::size_t> unsettled;
    std::vector<std::size_t> amplified;
    for (const std::size_t i : cases) {
      if (i % 64 == 0) poll_();
      const Node& node = tape_.nodes[ids_[i]];
      const Shadow<N>& shadow = cone[ids_[i]];
      Verdict& verdict = verdicts_[i];
      verdict.truth = shadow.value.to_double();
      verdict.rest = std::isfinite(verdict.truth) ? (shadow.value - verdict.truth).to_double() : 0;
      const double size = std::max(shadow.value.size(), std::log2(least_normal(node.single)));
      verdict.is_settled = shadow.doubt < size - digits_of(node.single) - 8;
      if (!verdict.is_settled) unsettled.push_back(i);
      if (!verdict.is_settled || ulp_error(node.value, verdict.truth, node.single) <= tolerance_) {
        continue;
      }
      const Trail trail = cone.trail_from(ids_[i]);
      if (shadow.value.size() <= shadow.doubt && is_captured_error(tape_, trail)) {
        verdict.truth = node.value;
        continue;
      }
      verdict.blame = blame(tape_, trail);
      verdict.is_blamed = true;
      const Cause cause = verdict.blame.cause;
      if (cause == Cause::cancellation || cause == Cause::absorption) amplified.push_back(i);
    }
    if (!amplified.empty()) test_conditioning<N>(amplified);
    return unsettled;
  }

  template <std::size_t N>
  void test_conditioning(const std::vector<std::size_t>& cases) {
    constexpr double kAllowedBits = 6;
    Cone<N> cone(tape_, roots(cases), poll_);
    for (const std::uint64_t seed : {1U, 2U, 3U}) {
      cone.evaluate(seed);
      for (const std::size_t i : cases) {
        Verdict& verdict = verdicts_[i];
        const Big<N> truth = Big<N>(verdict.truth) + verdict.rest;
        const Node& node = tape_.nodes[ids_[i]];
        const double move = gap(cone[ids_[i]].value, truth);
        // A move of a few units is no sign of anything, whatever the error.
        if (move < truth.size() - digits_of(node.single) + 4) continue;
        if (move + kAllowedBits >= gap(Big<N>(node.value), truth))
          verdict.is_ill_conditioned = true;
      }
    }
  }

  const Tape& tape_;
  const std::vector<Id>& ids_;
  const double tolerance_;
  const Poll& poll_;
  std::vector<Verdict> verdicts_;
};

}  // namespace

double ulp_error(double value, double truth, bool single) {
  const double least = least_normal(single);
  const double size = std::fabs(truth);
  if (std::isnan(truth) || size >= (single ? 0x1.ffffffp127 : kInfinity)) return 0;
  if (size < least && std::fabs(value) < least) return 0;
  if (!std::isfinite(value)) return kInfinity;
  return std::ldexp(std::fabs(value - truth),
                    digits_of(single) - 1 - std::ilogb(std::max(size, least)));
}

std::vector<Verdict> judge(const Tape& tape, const std::vector<Id>& ids, double tolerance,
                           const std::function<void()>& poll) {
  return Court(tape, ids, tolerance, poll).run();
}

}  // namespace strictgpu::explain
