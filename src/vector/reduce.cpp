#include "vector/reduce.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/binding.h"
#include "core/pace.h"
#include "vector/margins.h"
#include "vector/narrow.h"

namespace strictgpu::vector {
namespace {

using schedule::divided_up;
using schedule::kGroupSize;
using schedule::Reduction;
using schedule::Totals;

constexpr std::size_t kWordsPerState = 3;
constexpr std::size_t kMostStates = 65536;

std::size_t at_least_one(double n) { return static_cast<std::size_t>(std::clamp(n, 1.0, 0x1p30)); }

// How a reduction is cut: into pieces, so that it can be interrupted, and those into states. No
// timing enters it, so a sum is rounded in the same way each time.
class Cut {
 public:
  Cut(const Value& value, const Built& built, std::size_t groups, std::size_t sets) {
    const DeviceInfo& info = value.device->info;
    const auto units = static_cast<double>(info.compute_units);
    if (groups > 0) {
      // Beyond these, integer halves overflow, or a float's error term has errors of its own.
      share_ = built.traits.type != Type::real     ? 24576
               : value.precision == Precision::f32 ? 1 << 17
                                                   : 1 << 22;
      wanted_ = divided_up(info.compute_units * groups, sets);
    } else {
      // A driver may end long loops: see DeviceInfo::cuts_loops().
      const double work = info.can.in_process ? 0x1p19 : !built.traits.is_long ? 0x1p18 : 0x1p15;
      share_ = std::min<std::size_t>(at_least_one(work / built.traits.cost), 16384);
    }
    const double budget = info.is_cpu() ? 0x1p29 : 0x1p28 * units;
    piece =
        std::max<std::size_t>(at_least_one(budget / built.traits.cost / static_cast<double>(sets)),
                              groups > 0 ? 4 * kGroupSize : 1);
    piece = std::min(piece, share_ * std::max<std::size_t>(kMostStates / sets, 1));
  }

  std::size_t parts(std::size_t count) const {
    const std::size_t useful = divided_up(count, kGroupSize);
    return std::max(std::min(wanted_, useful), divided_up(count, share_));
  }

  std::size_t piece;  // the most elements in a piece

 private:
  std::size_t share_;       // the most elements in a state
  std::size_t wanted_ = 1;  // the parts that fill the device
};

template <typename To, typename Word>
To from_word(Word word) {
  const auto bits = static_cast<std::conditional_t<sizeof(To) == 4, std::uint32_t, Word>>(word);
  To value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// Joins `count` states, of which the first belongs to the set `set`.
template <typename Word, typename Number>
void join(const std::byte* states, std::size_t count, std::size_t set, const Reduction& reduction,
          std::vector<Totals>& all) {
  for (std::size_t i = 0; i < count; ++i, set = set + 1 == all.size() ? 0 : set + 1) {
    Word words[kWordsPerState];
    std::memcpy(words, states + i * sizeof words, sizeof words);
    const auto a = static_cast<double>(from_word<Number>(words[0]));
    const auto b = static_cast<double>(from_word<Number>(words[1]));
    Totals& totals = all[set];
    reduction.join(totals, a, b, std::is_integral_v<Number>);
    totals.status |= static_cast<unsigned>(words[2] & 255);
    totals.missing += words[2] >> 8;
  }
}

auto joiner(Type type, Precision precision) {
  if (precision == Precision::f32) {
    return type == Type::real ? join<std::uint32_t, float> : join<std::uint32_t, std::int32_t>;
  }
  return type == Type::real ? join<std::uint64_t, double> : join<std::uint64_t, std::int32_t>;
}

// The rows of the matrix whose margins serve best to reduce `value`, or 0. A float cannot hold
// every integer.
std::size_t rows_of(const Value& value, const Fusion& fusion) {
  const Input* cycled = fusion.first_with(Role::cycled);
  if (cycled == nullptr || fusion.has_sets()) return 0;
  if (value.type == Type::integer && value.precision == Precision::f32) return 0;
  const auto rows = static_cast<std::size_t>(cycled->each > 1 ? cycled->each : cycled->scalar);
  return value.length % rows == 0 ? rows : 0;
}

// Queues `count` states of `items` work items each. They go to `address`, if there is one.
void launch_states(const Executable& kernel, const std::vector<Operand>& operands,
                   std::optional<std::uint64_t> address, std::size_t count, std::size_t items,
                   Slot& slot) {
  Binding binding(kernel, operands, false);
  for (const auto& [index, operand] : binding.pointers) {
    binding.arguments[index] = Argument::of(operand->array->buffer());
  }
  if (address) binding.arguments[0] = Argument::at(*address);
  Range range;
  range.local = {items, 1, 1};
  range.global[0] = count * items;
  slot.queue().launch(*kernel.program, binding.arguments, range);
}

std::vector<Totals> reduce_in(std::size_t groups, const Value& value, const Reduction& reduction,
                              std::size_t sets, Services& services) {
  Device& device = *value.device;
  device.require_reachable();
  std::vector<Totals> totals(sets, {reduction.a, reduction.b});
  if (value.length == 0 || sets == 0) return totals;

  Fusion fusion(value);
  if (const std::size_t rows = rows_of(value, fusion)) {
    return {margin_totals(value, rows, reduction, services)};
  }
  check_length(value.length);
  const bool grouped = groups > 0;
  const std::string key = reduction.name + std::string(grouped ? " g " : " l ") + fusion.key;
  const Built built = services.build(value, key, [&] {
    return render::render_kernel(
        plan_reduction(fusion.graph(), value.precision, reduction, grouped));
  });
  if (grouped) require_group(built, kGroupSize);
  Executable& kernel = *built.kernel;

  const Cut cut(value, built, groups, sets);
  const ScalarType word = value.precision == Precision::f32 ? ScalarType::u32 : ScalarType::u64;
  const std::size_t state_bytes = kWordsPerState * size_of(word);
  const Array states(device, word,
                     kWordsPerState * sets * cut.parts(std::min(cut.piece, value.length)));

  // count, sg_first, sg_sets, sg_parts and sg_first_state; then the origin, which is 0, if the
  // kernel takes it.
  double numbers[7] = {0, 0, static_cast<double>(sets)};
  std::vector<Operand> operands = operands_of(fusion);
  std::vector<Operand> leading = {{{}, &states}};
  for (std::size_t i = 0; leading.size() + operands.size() < kernel.parameters.size(); ++i) {
    leading.push_back({{&numbers[i], ScalarType::f64, 1, "a count"}, nullptr});
  }
  operands.insert(operands.begin(), leading.begin(), leading.end());

  Pace pace(kernel, grouped ? device.info.compute_units * groups : cpu_threads(device.info));
  for (std::size_t first = 0; first < value.length; first += cut.piece) {
    const std::size_t count = std::min(cut.piece, value.length - first);
    const Poll poll = within(services.poll, {first, count}, value.length);
    if (first > 0) poll(0);
    const std::size_t parts = cut.parts(count);
    numbers[0] = static_cast<double>(first + count);
    numbers[1] = static_cast<double>(first);
    numbers[3] = static_cast<double>(parts);
    with_slot(device, [&](Slot& slot) {
      const std::size_t most = Slot::kBytes / state_bytes;
      // Where the device can reach the staging, writing there saves a copy.
      const auto in_place = sets * parts <= most ? slot.address() : std::nullopt;
      const auto launch = [&](Chunk some) {
        numbers[4] = static_cast<double>(some.first);
        launch_states(kernel, operands, in_place, some.count, grouped ? kGroupSize : 1, slot);
      };
      if (kernel.loops) {
        pace.run(sets * parts, poll, [&](Chunk some) {
          launch(some);
          slot.queue().finish();
        });
      } else {
        launch({0, sets * parts});
      }
      for (std::size_t done = 0; done < sets * parts; done += most) {
        const std::size_t now = std::min(most, sets * parts - done);
        if (!in_place)
          slot.queue().read(states.buffer(), done * state_bytes, slot.data(), now * state_bytes);
        slot.queue().finish();
        joiner(built.traits.type, value.precision)(slot.data(), now, done % sets, reduction,
                                                   totals);
      }
    });
    for (const Totals& one : totals) services.gather(one.status & ((1U << ir::kFlags) - 1), device);
  }
  return totals;
}

}  // namespace

std::vector<Totals> reduce(const Value& value, const Reduction& reduction, std::size_t sets,
                           Services& services) {
  // A few values that are recycled along stored data make columns too short for a CPU's lanes.
  const Fusion fusion(value);
  const Input* cycled = fusion.first_with(Role::cycled);
  if (cycled != nullptr && cycled->each * cycled->scalar < 16) store_cycled(value, services);
  std::vector<Totals> totals = grouped_if_allowed(
      services.groups.value_or(suited_groups(value.device->info)),
      [&](std::size_t groups) { return reduce_in(groups, value, reduction, sets, services); });
  if (reduction.finish != nullptr) std::for_each(totals.begin(), totals.end(), reduction.finish);
  return totals;
}

}  // namespace strictgpu::vector
