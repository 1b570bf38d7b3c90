#include "explain/blame.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace strictgpu::explain {
namespace {

// A site that an error passes this often is a loop's accumulator.
constexpr std::size_t kRepeated = 8;

// What one site did to the error, over all its visits.
struct Growth {
  double bits = 0, most_bits = -1;
  std::size_t visits = 0;
  std::size_t worst = 0, last = 0;  // places in the trail
  double largest = 0;               // of its terms
};

class Inquiry {
 public:
  Inquiry(const Tape& tape, const Trail& trail)
      : tape_(tape), trail_(trail), origin_(trail.back().id) {}

  Blame run() const {
    if (const auto found = out_of_range()) return *found;
    if (const auto found = narrowing()) return *found;
    // Only growth that lasts as far as the output counts.
    std::map<std::int32_t, Growth> sites;
    double level = trail_[0].error;
    for (std::size_t i = 0; i < trail_.size(); ++i) {
      const Node& node = at(i);
      const double before =
          std::min(level, i + 1 < trail_.size() ? trail_[i + 1].error : -digits_of(node.single));
      Growth& site = sites[node.site];
      if (site.visits++ == 0) site.last = i;
      site.bits += level - before;
      if (level - before > site.most_bits) site.most_bits = level - before, site.worst = i;
      site.largest = std::max(site.largest, terms(node)[0]);
      level = before;
    }
    std::vector<Growth> ranked;
    ranked.reserve(sites.size());
    for (const auto& site : sites) ranked.push_back(site.second);
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const Growth& a, const Growth& b) { return a.bits > b.bits; });
    for (const Growth& site : ranked) {
      if (site.bits < std::max(3.0, ranked[0].bits / 2)) break;
      if (const auto found = is_sum(at(site.worst).op) ? in_sum(site) : in_function(site.worst)) {
        return *found;
      }
    }
    return {trail_[ranked[0].worst].id};
  }

 private:
  const Node& at(std::size_t step) const { return tape_.nodes[trail_[step].id]; }

  // The node behind an operand, but for changes of sign and width. Null for an exact number.
  const Node* maker(double operand) const {
    for (auto id = tape_.id_of(operand); id; id = tape_.id_of(tape_.nodes[*id].operands[0])) {
      const Node& node = tape_.nodes[*id];
      if (node.op != Op::negate && node.op != Op::widen) return &node;
    }
    return nullptr;
  }

  // The sizes of the two terms of a sum, the larger first.
  std::array<double, 2> terms(const Node& node) const {
    double a = tape_.value_of(node.operands[0]);
    double b = tape_.value_of(node.operands[1]);
    if (node.op == Op::fma) a *= b, b = tape_.value_of(node.operands[2]);
    return {std::max(std::fabs(a), std::fabs(b)), std::min(std::fabs(a), std::fabs(b))};
  }

  bool absorbs(const Node& node, double ratio = 16) const {
    return is_sum(node.op) && terms(node)[0] >= ratio * terms(node)[1];
  }

  static bool is_near_one(double x) { return std::fabs(std::fabs(x) - 1) < 0.125; }

  template <typename Test>
  bool passes(Test test) const {
    return std::any_of(trail_.begin(), trail_.end(),
                       [&](const Step& step) { return test(tape_.nodes[step.id].op); });
  }

  std::optional<Blame> out_of_range() const {
    const Node& node = tape_.nodes[origin_];
    if (node.op == Op::narrow || trail_.back().error <= 1 - digits_of(node.single)) return {};
    const bool under = std::fabs(node.value) < least_normal(node.single);
    if (!std::isinf(node.value) && !(under && !is_sum(node.op))) return {};
    return Blame{origin_, under ? Cause::underflow : Cause::overflow, range_cure(node)};
  }

  const char* range_cure(const Node& node) const {
    const bool is_square = node.op == Op::pow
                               ? node.operands[1] == 2
                               : bits_of(node.operands[0]) == bits_of(node.operands[1]) ||
                                     (is_sum(node.op) && made_by(node, Op::multiply) == 2);
    const auto is_root = [](Op op) { return op == Op::sqrt || op == Op::rsqrt; };
    if (is_square && passes(is_root)) return "hypot";
    if (node.op == Op::tgamma) return "lgamma";
    if (node.op == Op::density || node.op == Op::probability) return "log_argument";
    if (is_exponential(node.op) && passes(is_sum)) return "shift";
    if (is_sum(node.op) || is_square) return "rescale";
    return "log_space";
  }

  // A double that has been a float.
  std::optional<Blame> narrowing() const {
    const Node& node = tape_.nodes[origin_];
    if (node.op == Op::narrow) return Blame{origin_, Cause::narrowing, "keep_double"};
    if (!node.single || at(0).single || trail_[0].error > 6 - digits_of(true)) return {};
    // The conversion that made this arithmetic single is the thing to change.
    std::vector<Id> open{origin_};
    for (std::size_t i = 0; i < open.size() && i < 256; ++i) {
      const Node& earlier = tape_.nodes[open[i]];
      if (earlier.op == Op::narrow) return Blame{open[i], Cause::narrowing, "keep_double"};
      for (const double operand : earlier.operands) {
        if (const auto id = tape_.id_of(operand)) open.push_back(*id);
      }
    }
    return Blame{origin_, Cause::narrowing, "keep_double"};
  }

  std::optional<Blame> in_sum(const Growth& site) const {
    const Id id = trail_[site.worst].id;
    const Node& node = tape_.nodes[id];
    // (big + x) - big lost x at the first step, and the second is exact.
    const Node& origin = tape_.nodes[origin_];
    if (origin_ != id && origin.site == node.site && absorbs(origin, 1024)) {
      return Blame{origin_, Cause::absorption, "compensate"};
    }
    if (site.visits >= kRepeated) {
      const double shrinkage =
          site.largest / std::fabs(tape_.shadows[trail_[site.last].id].value.to_double());
      if (std::log2(shrinkage) < site.bits / 2) return Blame{id, Cause::absorption, "compensate"};
      return Blame{id, Cause::cancellation, "signs"};
    }
    const bool only_sums =
        std::all_of(trail_.begin() + static_cast<std::ptrdiff_t>(site.worst), trail_.end(),
                    [&](const Step& step) { return is_sum(tape_.nodes[step.id].op); });
    const auto [larger, smaller] = terms(node);
    if (origin_ != id && only_sums && absorbs(origin) && origin.site != node.site &&
        (terms(origin)[0] == larger || terms(origin)[0] == smaller) && !accumulates(origin)) {
      return Blame{origin_, Cause::absorption, "reorder"};
    }
    return Blame{id, Cause::cancellation, cancellation_cure(site.worst)};
  }

  bool accumulates(const Node& node) const {
    return std::any_of(node.operands.begin(), node.operands.end(), [&](double operand) {
      const Node* earlier = maker(operand);
      return earlier != nullptr && earlier->site == node.site && is_sum(earlier->op);
    });
  }

  // A running sum that an operand is made of, as a mean or a mean's square is.
  const Node* total_behind(const Node& node, int steps) const {
    const std::size_t parts = node.op == Op::divide ? 1 : node.operands.size();
    for (std::size_t i = 0; i < parts && steps > 0; ++i) {
      const Node* part = maker(node.operands[i]);
      if (part == nullptr) continue;
      if (is_sum(part->op) && accumulates(*part)) return part;
      if (!is_sum(part->op) && part->op != Op::multiply && part->op != Op::divide) continue;
      if (const Node* total = total_behind(*part, steps - 1)) return total;
    }
    return nullptr;
  }

  int made_by(const Node& node, Op op) const {
    return static_cast<int>(std::count_if(
        node.operands.begin(), node.operands.end(),
        [&](double operand) { return maker(operand) != nullptr && maker(operand)->op == op; }));
  }

  const char* cancellation_cure(std::size_t step) const {
    const Node& node = at(step);
    const bool beside_one = std::fabs(node.operands[0]) == 1 || std::fabs(node.operands[1]) == 1;
    if (made_by(node, Op::probability) > 0) return "other_tail";
    if (made_by(node, Op::erf) > 0) return "erfc";
    if (made_by(node, Op::exp) + made_by(node, Op::exp2) + made_by(node, Op::exp10) > 0) {
      if (beside_one || made_by(node, Op::exp) == 2) return "expm1";
    }
    if (beside_one && made_by(node, Op::pow) > 0) return "power_less_one";
    if (beside_one && made_by(node, Op::cos) + made_by(node, Op::cosh) > 0) return "half_angle";
    if (beside_one && made_by(node, Op::tanh) > 0) return "logistic";
    if (made_by(node, Op::sqrt) + made_by(node, Op::hypot) > 0) return "conjugate";
    if (made_by(node, Op::log) == 2) return "log_ratio";
    if (const Node* total = total_behind(node, 4)) {
      if (total->site == node.site) return "signs";
      // With an input as one term, this is already the second of two passes.
      const bool has_input = !maker(node.operands[0]) || !maker(node.operands[1]);
      return has_input && node.op != Op::fma ? "offset" : "centre";
    }
    if (made_by(node, Op::divide) > 0) return "one_fraction";
    return made_by(node, Op::multiply) > 0 ? "factor" : "series";
  }

  // A function magnified a rounding error. That has a cause only where the rounding hid a small
  // number beside a large one.
  std::optional<Blame> in_function(std::size_t step) const {
    const Node& node = at(step);
    if (step + 1 == trail_.size()) return {};
    const bool is_periodic =
        node.op == Op::sin || node.op == Op::cos || node.op == Op::tan || node.op == Op::fmod;
    if (is_periodic && absorbs(tape_.nodes[origin_], 1024)) {
      return Blame{origin_, Cause::absorption, "reorder"};
    }
    if (is_periodic || is_exponential(node.op) || !is_near_one(at(step + 1).value)) return {};
    const char* cure = is_logarithm(node.op)     ? "log1p"
                       : node.op == Op::pow      ? "power"
                       : node.op == Op::quantile ? "other_tail"
                                                 : "distance_from_one";
    if (const auto sum = absorbing_sum(origin_)) return Blame{*sum, Cause::absorption, cure};
    if (node.op == Op::log1p) {
      const bool of_exp = is_exponential(at(step + 1).op);
      return Blame{trail_[step].id, Cause::cancellation, of_exp ? "expm1" : cure};
    }
    if (tape_.nodes[origin_].op == Op::probability) cure = "log_argument";
    if (!is_near_one(tape_.nodes[origin_].value))
      return Blame{trail_[step + 1].id, Cause::absorption, cure};
    return Blame{origin_, Cause::absorption, cure};
  }

  // In log(1 / (1 + x)) the division may happen to round most, but the sum is at fault.
  std::optional<Id> absorbing_sum(Id from) const {
    std::vector<Id> open{from};
    for (std::size_t i = 0; i < open.size() && i < 8; ++i) {
      const Node& node = tape_.nodes[open[i]];
      if (absorbs(node)) return open[i];
      for (const double operand : node.operands) {
        const auto id = tape_.id_of(operand);
        if (id && is_near_one(tape_.nodes[*id].value)) open.push_back(*id);
      }
    }
    return {};
  }

  const Tape& tape_;
  const Trail& trail_;
  const Id origin_;
};

}  // namespace

Blame blame(const Tape& tape, const Trail& trail) { return Inquiry(tape, trail).run(); }

bool is_captured_error(const Tape& tape, const Trail& trail) {
  return std::all_of(trail.begin(), trail.end(), [&](const Step& step) {
    const Node& node = tape.nodes[step.id];
    const bool may_round = node.op == Op::multiply || node.op == Op::narrow;
    return std::isfinite(node.value) &&
           (is_sum(node.op) || node.op == Op::negate || node.op == Op::widen ||
            (may_round && (step.id == trail.back().id || step.id == trail[0].id)));
  });
}

const char* name_of(Cause cause) {
  constexpr std::array names{"",         "cancellation", "absorption",
                             "overflow", "underflow",    "narrowing"};
  return names.at(static_cast<std::size_t>(cause));
}

}  // namespace strictgpu::explain
