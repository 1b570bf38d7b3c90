#include "source/branches.h"

#include <algorithm>

#include "source/condition.h"
#include "source/number.h"
#include "source/source_limits.h"

namespace strictgpu::source {
namespace {

constexpr std::size_t kCombinations = 32;            // readings, while no branch needs one
constexpr std::size_t kCombinationWork = 1'000'000;  // words, likewise
constexpr std::size_t kAttempts = 20'000;            // for one condition
constexpr int kTries = 3;  // readings for one branch, which an #error may bar
constexpr std::int64_t kOldestArchitecture = 200;

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

bool is_opencl_version(std::string_view name) {
  return name == "__OPENCL_VERSION__" || name == "__OPENCL_C_VERSION__";
}

bool is_backend_flag(std::string_view name) {
  return name == "SG_HOST" || name == "SG_GPU" || name == "SG_CUDA" || name == "SG_OPENCL";
}

// Searches for the fewest changes that turn one test over, and leave those that lead to it alone.
class Solver {
 public:
  Solver(const Unit& unit, Index test, bool any_macro, std::size_t& work)
      : unit_(unit), work_(work) {
    const Test& goal = unit.tests[test];
    values_ = goal.values;
    tests_.push_back(&goal);
    for (Index i = goal.after; i != kNone; i = unit.tests[i].after, ++work_) {
      const Test& earlier = unit.tests[i];
      const auto is_shared = [&](const auto& value) { return goal.values.count(value.first) != 0; };
      if (earlier.is_default) continue;
      if (std::none_of(earlier.values.begin(), earlier.values.end(), is_shared)) continue;
      tests_.push_back(&earlier);
      values_.insert(earlier.values.begin(), earlier.values.end());
    }
    for (const auto& [symbol, value] : values_) {
      if (any_macro || is_driver_macro(unit.symbols.name(symbol), unit.dialect)) {
        choices_.emplace_back(symbol, candidates(symbol, value));
      }
    }
  }

  // Adds the changes to `assumed`, if there are any that do it.
  bool solve(Assumptions& assumed) {
    for (std::size_t changes = 1; changes <= choices_.size(); ++changes) {
      if (search(0, changes, assumed)) return true;
    }
    return false;
  }

  bool gave_up() const { return attempts_ >= kAttempts; }

 private:
  std::vector<MacroValue> candidates(Symbol symbol, MacroValue current) const {
    const std::string_view name = unit_.symbols.name(symbol);
    bool is_asked = false;  // whether it is defined
    bool is_compared = false;
    std::set<std::int64_t> numbers;
    for (const Test* test : tests_) {
      for (const Word& word : test->words) {
        if (word.symbol == symbol) (word.is_name() ? is_compared : is_asked) = true;
        if (word.kind != TokenKind::number) continue;
        const std::uint64_t number = read_number(unit_.symbols.name(word.symbol)).integer;
        if (number < INT64_MAX - 10) numbers.insert(static_cast<std::int64_t>(number));
      }
    }
    std::vector<MacroValue> values;
    if (is_opencl_version(name)) {
      values = {120, 200, 300, 210, 220, 110, 100};
    } else if (is_backend_flag(name)) {
      values = {0, 1};
    } else if (starts_with(name, "CL_VERSION_")) {
      if (is_asked) values = {std::nullopt};
    } else if (name == "__CUDA_ARCH__") {
      // Without it, CUDA C++ is being compiled for the host.
      values = {750, 900, 600};
      for (const std::int64_t number : numbers) {
        for (const std::int64_t near : {number, number + 10, number - 10}) {
          if (near >= kOldestArchitecture) values.emplace_back(near);
        }
      }
    } else {
      const bool is_certain =
          unit_.dialect == Dialect::cuda && (name == "__cplusplus" || name == "__CUDACC__");
      if (!is_certain) values = {1};
      // Left undefined, a macro may only get its default again.
      if (!is_certain && is_asked) values.emplace_back(std::nullopt);
      for (const std::int64_t number : numbers) {
        if (is_compared) values.insert(values.end(), {number, number + 1});
        if (is_compared && number > 0) values.emplace_back(number - 1);
      }
      if (is_compared && !is_certain) values.emplace_back(0);
    }
    std::set<MacroValue> seen{current};
    values.erase(std::remove_if(values.begin(), values.end(),
                                [&](MacroValue value) { return !seen.insert(value).second; }),
                 values.end());
    return values;
  }

  bool is_solved() {
    ++attempts_;
    return std::all_of(tests_.begin(), tests_.end(), [&](const Test* test) {
      work_ += test->words.size();
      const bool wanted = test->holds != (test == tests_.front());
      return evaluate_condition(unit_, test->words, values_) == wanted;
    });
  }

  bool search(std::size_t first, std::size_t changes, Assumptions& assumed) {
    if (changes == 0) return is_solved();
    for (std::size_t i = first; i + changes <= choices_.size(); ++i) {
      const Symbol symbol = choices_[i].first;
      const MacroValue before = values_[symbol];
      for (const MacroValue& value : choices_[i].second) {
        if (work_ > limits::kBranchWork) attempts_ = kAttempts;
        if (gave_up()) return false;
        values_[symbol] = value;
        if (!search(i + 1, changes - 1, assumed)) continue;
        assumed[unit_.symbols.text(symbol)] = value;
        return true;
      }
      values_[symbol] = before;
      ++work_;
    }
    return false;
  }

  const Unit& unit_;
  std::size_t& work_;
  std::vector<const Test*> tests_;  // the one to turn over comes first
  MacroValues values_;
  std::vector<std::pair<Symbol, std::vector<MacroValue>>> choices_;
  std::size_t attempts_ = 0;
};

}  // namespace

bool is_driver_macro(std::string_view name, Dialect dialect) {
  for (const std::string_view start : {"cl_", "cles_", "CL_VERSION_", "__OPENCL_", "__opencl_",
                                       "POCL_", "CLK_", "HALF_", "FP_ILOGB", "CHAR_M"}) {
    if (starts_with(name, start)) return dialect == Dialect::opencl;
  }
  return starts_with(name, "__") || starts_with(name, "FP_FAST_") || starts_with(name, "_WIN") ||
         name == "CUDA_VERSION" || name == "CUDART_VERSION" || is_backend_flag(name);
}

bool lacks_doubles(const Assumptions& assumed) {
  bool is_denied = false;
  for (const auto& [name, value] : assumed) {
    if (name != "cl_khr_fp64" && name != "cl_amd_fp64" && name != "__opencl_c_fp64") continue;
    if (value.value_or(0) != 0) return false;
    is_denied = true;
  }
  return is_denied;
}

std::string describe(const Assumptions& assumed) {
  std::string text;
  for (const auto& [name, value] : assumed) {
    text.append(text.empty() ? "`" : " and `").append(name).append("` is ");
    text += value ? std::to_string(*value) : "not defined";
  }
  return text;
}

void Branches::learn(const Unit& unit, const Assumptions& assumed, bool judged,
                     const std::vector<bool>& stale) {
  work_ += unit.spots.size() + unit.size;
  const auto outcome = [&](const Test& test, bool holds) {
    const Spot& spot = unit.spots[test.spot];
    return Outcome{unit.inclusions[spot.inclusion].file->path(), spot.offset, holds};
  };
  for (const Test& test : unit.tests) {
    if (judged) met_.insert(outcome(test, test.holds));
  }
  for (Index i = 0; i < unit.tests.size(); ++i) {
    const Test& test = unit.tests[i];
    if (test.is_default || (i < stale.size() && stale[i])) continue;
    const Outcome other = outcome(test, !test.holds);
    const bool is_new = met_.count(other) == 0 && attempts_[other] < kTries;
    if (!is_new && (tried_.size() >= kCombinations || work_ > kCombinationWork)) continue;
    if (work_ > limits::kBranchWork) {
      is_complete_ = false;
      return;
    }
    const bool any_macro = is_new && (freedom_ == Freedom::all ||
                                      (freedom_ == Freedom::for_kernels && test.hides_kernel));
    Assumptions changed = assumed;
    Solver solver(unit, i, any_macro, work_);
    if (!solver.solve(changed)) {
      is_complete_ &= !is_new || !solver.gave_up();
    } else if (is_new) {
      unread_.emplace_back(other, std::move(changed));
    } else {
      combinations_.push_back(std::move(changed));
    }
  }
}

std::set<Branches::Outcome> Branches::tried_outcomes() const {
  std::set<Outcome> outcomes = met_;
  for (const auto& [outcome, count] : attempts_) {
    if (count > 0) outcomes.insert(outcome);
  }
  return outcomes;
}

std::optional<Assumptions> Branches::next() {
  for (; !unread_.empty(); unread_.pop_front()) {
    const auto& [outcome, assumed] = unread_.front();
    if (met_.count(outcome) != 0 || tried_.count(assumed) != 0) continue;
    if (++attempts_[outcome] > kTries) continue;
    if (tried_.size() > limits::kReadings || work_ > limits::kBranchWork) {
      is_complete_ = false;
      return std::nullopt;
    }
    tried_.insert(assumed);
    return assumed;
  }
  for (; !combinations_.empty(); combinations_.pop_front()) {
    if (tried_.size() >= kCombinations || work_ > kCombinationWork) break;
    if (tried_.insert(combinations_.front()).second) return combinations_.front();
  }
  return std::nullopt;
}

}  // namespace strictgpu::source
