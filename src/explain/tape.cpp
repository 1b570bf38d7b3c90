#include "explain/tape.h"

#include <algorithm>
#include <new>

namespace strictgpu::explain {
namespace {

using First = Shadow<kFirstWords>;

constexpr std::size_t kLongTape = 500000;
constexpr std::size_t kMostDivergences = 1000000;

// Shadows never underflow, so a loop that waits for that would not end if it always followed them.
constexpr int kMostForced = 200;

// Bits of a relation, which holds if it has that of the operands' order.
enum : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

First shadow_at(double x) {
  const auto id = tape().id_of(x);
  return id ? tape().shadows[*id] : First{x};
}

bool is_recorded() {
  Tape& now = tape();
  const std::size_t unit = hooks().unit;
  const bool is_new = !now.unit_starts.empty() && unit > now.unit_starts.back().second;
  if (now.splits && is_new && now.nodes.size() > kLongTape) {
    now.end_unit = std::min(now.end_unit, unit);
  }
  return unit >= now.first_unit && unit < now.end_unit;
}

// The kernel cannot pass an exception on, so it is told to stop.
template <typename Growth>
bool grow(Growth growth) noexcept {
  try {
    if (tape().nodes.size() < kMostNodes) {
      growth();
      return true;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  }
  tape().full = hooks().stop = true;
  return false;
}

double record(int op, int site, bool single, double value, double a, double b, double c) {
  Tape& now = tape();
  if (!is_recorded()) {
    now.entangled = now.entangled || now.id_of(a) || now.id_of(b) || now.id_of(c);
    return value;
  }
  const auto id = static_cast<Id>(now.nodes.size());
  if (site == 0) site = now.last_site;
  if (site != kComparison) now.last_site = site;
  const Node node{{a, b, c}, value, site, static_cast<Op>(op), single};
  const bool kept = grow([&] {
    if (now.unit_starts.empty() || now.unit_starts.back().second != hooks().unit) {
      now.unit_starts.emplace_back(id, hooks().unit);
    }
    now.shadows.push_back(shadow_of<kFirstWords>(node, {shadow_at(a), shadow_at(b), shadow_at(c)}));
    now.nodes.push_back(node);
  });
  return kept ? box(id) : value;
}

double value(double x) { return tape().value_of(x); }

double ideal(double x, bool complement) {
  const First shadow = shadow_at(x);
  const double real = value(x);
  // This keeps NA apart from NaN, too.
  if (gap(Big<kFirstWords>(real), shadow.value) <= shadow.doubt)
    return complement ? 1 - real : real;
  return (complement ? 1 - shadow.value : shadow.value).to_double();
}

bool note(Id node) {
  static std::size_t item = 0;
  static int forced = 0;
  Tape& now = tape();
  if (!now.diverged || item != hooks().item) forced = 0;
  item = hooks().item;
  now.diverged = true;
  if (now.is_ideal) return ++forced <= kMostForced;
  const Node& decider = now.nodes[node];
  const double error = relative_error(decider.value, now.shadows[node].value, false);
  const bool is_suspect =
      decider.site == kComparison || decider.single || error > 3 - digits_of(false);
  if (is_suspect && now.divergences.size() < kMostDivergences) {
    grow([&] { now.divergences.push_back({item, node}); });
  }
  return false;
}

bool diverges(double x) {
  const auto id = tape().id_of(x);
  return id && note(*id);
}

bool compare(int relation, double a, double b, bool outcome, bool single) {
  const First left = shadow_at(a);
  const First right = shadow_at(b);
  const double doubt = std::max(left.doubt, right.doubt);
  if (doubt > -kInfinity && gap(left.value, right.value) <= doubt) return outcome;
  const int order = left.value < right.value    ? kLess
                    : right.value < left.value  ? kGreater
                    : left.value == right.value ? kEqual
                                                : kUnordered;
  if (((relation & order) != 0) == outcome) return outcome;
  const auto difference = tape().id_of(
      record(static_cast<int>(Op::subtract), kComparison, single, value(a) - value(b), a, b, 0));
  return difference && note(*difference) ? !outcome : outcome;
}

int place(const char* file, int line) {
  auto& places = conversion_places();
  const auto found = std::find_if(places.begin(), places.end(), [&](const auto& known) {
    return known.second == line && known.first == file;
  });
  const auto number = static_cast<int>(found - places.begin()) + 1;
  return found != places.end() || grow([&] { places.emplace_back(file, line); }) ? -number : 0;
}

}  // namespace

Hooks& hooks() {
  static Hooks only{0, 0, false, record, value, ideal, compare, diverges, place};
  return only;
}

Tape& tape() {
  static Tape only;
  return only;
}

std::vector<std::pair<std::string, int>>& conversion_places() {
  static std::vector<std::pair<std::string, int>> only;
  return only;
}

std::size_t Tape::unit_of(Id id) const {
  const auto next = std::partition_point(unit_starts.begin(), unit_starts.end(),
                                         [&](const auto& start) { return start.first <= id; });
  return std::prev(next)->second;
}

}  // namespace strictgpu::explain
