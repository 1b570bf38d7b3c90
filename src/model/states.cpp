#include "model/states.h"

#include "core/binding.h"

namespace strictgpu::model {

Launch::Launch(const Executable& kernel, const Array& states) : kernel_(kernel), states_(states) {
  with(states);
}

Launch& Launch::with(const Array& array) {
  operands_.push_back({{}, &array});
  return *this;
}

Launch& Launch::with(double number) {
  operands_.push_back({{&numbers_.emplace_back(number), ScalarType::f64, 1, "a number"}, nullptr});
  return *this;
}

std::vector<double> Launch::run(std::size_t groups, std::size_t items, std::size_t words) const {
  Binding binding(kernel_, operands_, false);
  for (const auto& [index, operand] : binding.pointers) {
    binding.arguments[index] = Argument::of(operand->array->buffer());
  }
  Range range;
  range.local = {items, 1, 1};
  range.global[0] = groups * items;
  std::vector<double> sums(words);
  with_slot(*kernel_.device, [&](Slot& slot) {
    const auto address = slot.address();
    if (address) binding.arguments[0] = Argument::at(*address);
    slot.queue().launch(*kernel_.program, binding.arguments, range);
    if (!address)
      slot.queue().read(states_.buffer(), 0, slot.data(), words * size_of(states_.type));
    slot.queue().finish();
    unpack(slot.data(), states_.type, words, {sums.data(), ScalarType::f64, words, {}}, 0);
  });
  return sums;
}

}  // namespace strictgpu::model
