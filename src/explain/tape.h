// The record of one run of a shadowed kernel, which calls the hooks below from one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "explain/shadow.h"

namespace strictgpu::explain {

inline constexpr std::size_t kFirstWords = 6;  // of the shadows that are made as the kernel runs
inline constexpr std::size_t kNoUnit = std::numeric_limits<std::size_t>::max();

// The layout of sg_shadow::hooks in inst/kernels/shadow/number.h, which says what each does.
struct Hooks {
  std::size_t unit, item;
  bool stop;
  double (*record)(int op, int site, bool single, double value, double a, double b, double c);
  double (*value)(double x);
  double (*ideal)(double x, bool complement);
  bool (*compare)(int relation, double a, double b, bool outcome, bool single);
  bool (*diverges)(double x);
  int (*place)(const char* file, int line);
};

// Their address is the same for as long as this library is loaded.
Hooks& hooks();

// The site of a node that is no work of the kernel's, but the difference of a comparison's sides.
inline constexpr std::int32_t kComparison = std::numeric_limits<std::int32_t>::max();

// A branch, or the like, that the shadows would have decided otherwise.
struct Divergence {
  std::size_t item;
  Id node;  // the value that decided it
};

// A unit is a work group, or an element of a generated kernel. Units are independent unless atomics
// join them, so a long run is recorded in several passes, each for some of the units.
struct Tape {
  std::size_t first_unit = 0, end_unit = kNoUnit;
  bool splits = true;     // whether it may set `end_unit` when it has grown long
  bool is_ideal = false;  // whether the kernel follows the shadows' decisions

  std::deque<Node> nodes;
  std::deque<Shadow<kFirstWords>> shadows;
  std::vector<std::pair<Id, std::size_t>> unit_starts;
  std::vector<Divergence> divergences;
  std::int32_t last_site = 0;  // for an operation that has none of its own
  bool diverged = false;
  bool entangled = false;  // a unit that was not recorded read what another had computed
  bool full = false;

  std::optional<Id> id_of(double x) const { return unbox(x, nodes.size()); }
  double value_of(double x) const {
    const auto id = id_of(x);
    return id ? nodes[*id].value : x;
  }
  std::size_t unit_of(Id id) const;
};

// The one that the hooks write to.
Tape& tape();

// An implicit conversion has no token, and so only a file and a line. Site -k is the kth of these.
std::vector<std::pair<std::string, int>>& conversion_places();

}  // namespace strictgpu::explain
