#include "model/states.h"

#include <utility>

#include "core/binding.h"

namespace strictgpu::model {

Launch& Launch::with(const Array& array) {
  operands.push_back({{}, &array});
  return *this;
}

Launch& Launch::with(double number) {
  operands.push_back({{&numbers_.emplace_back(number), ScalarType::f64, 1, "a number"}, nullptr});
  return *this;
}

States::States(Device& device, ScalarType type) : device_(device), type_(type) {
  bool is_reached = false;
  with_slot(device, [&](Slot& slot) { is_reached = slot.address().has_value(); });
  buffer_ = std::make_unique<Array>(device, type, is_reached ? 1 : room());
}

void States::add(const Launch& launch, std::size_t groups, std::size_t items, std::size_t words,
                 Join join) {
  if (used_ + words > room()) flush();
  auto at = static_cast<double>(used_);
  std::vector<Operand> operands = {{{}, buffer_.get()}, {{&at, ScalarType::f64, 1, "at"}, nullptr}};
  operands.insert(operands.end(), launch.operands.begin(), launch.operands.end());
  Binding binding(launch.kernel, operands, false);
  for (const auto& [index, operand] : binding.pointers) {
    binding.arguments[index] = Argument::of(operand->array->buffer());
  }
  Range range;
  range.local = {items, 1, 1};
  range.global[0] = groups * items;
  waiting_.push_back({launch.kernel.program.get(),
                      std::move(binding.arguments),
                      range,
                      {used_, words},
                      std::move(join)});
  used_ += words;
}

void States::flush() {
  std::vector<Waiting> waiting = std::exchange(waiting_, {});
  const std::size_t bytes = std::exchange(used_, 0) * size_of(type_);
  if (waiting.empty()) return;
  with_slot(device_, [&](Slot& slot) {
    const auto address = slot.address();
    for (Waiting& one : waiting) {
      if (address) one.arguments[0] = Argument::at(*address);
      slot.queue().launch(*one.program, one.arguments, one.range);
    }
    if (!address) slot.queue().read(buffer_->buffer(), 0, slot.data(), bytes);
    slot.queue().finish();
    std::vector<double> states;
    for (const Waiting& one : waiting) {
      states.resize(one.words.count);
      unpack(slot.data() + one.words.first * size_of(type_), type_, states.size(),
             {states.data(), ScalarType::f64, states.size(), {}}, 0);
      one.join(states);
    }
  });
}

}  // namespace strictgpu::model
