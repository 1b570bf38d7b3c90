// Finds values for the macros that a text leaves open, so that each of its branches gets read.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "source/unit.h"

namespace strictgpu::source {

// Whether the device or its compiler decides this macro.
bool is_driver_macro(std::string_view name, Dialect dialect);

// Whether the open macros of a driver with no doubles are assumed.
bool lacks_doubles(const Assumptions& assumed);

// "`A` is 2 and `B` is not defined"
std::string describe(const Assumptions& assumed);

// Which macros may be varied besides a driver's.
enum class Freedom : std::uint8_t { none, for_kernels, all };

class Branches {
 public:
  using Outcome = std::tuple<std::string, std::uint32_t, bool>;  // of the test at a file's offset

  explicit Branches(Freedom freedom) : freedom_(freedom) {}

  // Takes note of a reading. If it was not `judged`, its branches are still to be read. The tests
  // that are `stale` are not turned over.
  void learn(const Unit& unit, const Assumptions& assumed, bool judged,
             const std::vector<bool>& stale = {});

  // What to assume next: first for branches that were not read, then for a few more combinations.
  std::optional<Assumptions> next();

  // Those that were read, or sought in vain.
  std::set<Outcome> tried_outcomes() const;

  // False if a limit left a branch unread.
  bool is_complete() const { return is_complete_; }

 private:
  Freedom freedom_;
  std::set<Outcome> met_;
  std::map<Outcome, int> attempts_;
  std::set<Assumptions> tried_{{}};
  std::deque<std::pair<Outcome, Assumptions>> unread_;
  std::deque<Assumptions> combinations_;
  std::size_t work_ = 0;  // words read and evaluated
  bool is_complete_ = true;
};

}  // namespace strictgpu::source
