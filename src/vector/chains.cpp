#include "vector/chains.h"

#include <algorithm>

namespace strictgpu::vector {
namespace {

using Values = std::vector<std::shared_ptr<Value>>;

bool is_pending(const Input& input) {
  return input.role == Role::vector && input.value->array == nullptr;
}

// Adds what is pending behind `input` to `found`, each before what reads it.
void gather(const Input& input, Values& found) {
  if (!is_pending(input) || std::count(found.begin(), found.end(), input.value) > 0) return;
  for (const Input& inner : input.value->inputs) gather(inner, found);
  found.push_back(input.value);
}

Values behind(const Value& value) {
  Values found;
  for (const Input& input : value.inputs) gather(input, found);
  return found;
}

bool is_state(const Value& value) {
  const Values earlier = behind(value);
  return std::any_of(earlier.begin(), earlier.end(), [](const auto& one) {
    return one->operation->draws || one->operation->chooses;
  });
}

// Whether something other than the `step` has read `value`, and may need it again.
bool is_read_elsewhere(const std::shared_ptr<Value>& value, const Values& step) {
  std::size_t within = 0;
  for (const auto& reader : step) {
    for (const Input& input : reader->inputs) within += input.value == value ? 1U : 0U;
  }
  return value->readers > within;
}

}  // namespace

void run_earlier_step(const Value& value, Services& services) {
  const Operation& operation = *value.operation;
  if (!operation.chooses && !operation.draws) return;
  Values earlier;
  if (operation.chooses) gather(value.inputs.at(0), earlier);
  if (operation.draws) earlier = behind(value);
  Values step;
  for (const auto& one : earlier) {
    const bool is_earlier = operation.chooses ? one->operation->chooses && is_state(*one)
                                              : one->operation.get() == &operation;
    if (is_earlier) gather({one->type, Role::vector, 0, one}, step);
  }
  Values kept;
  for (const auto& one : step) {
    if (!is_read_elsewhere(one, step)) continue;
    // What is made of repeated values alone, as outer() is, may be far too long to store.
    const Fusion fusion(*one);
    const bool is_outer =
        fusion.first_with(Role::cycled) != nullptr && fusion.first_with(Role::vector) == nullptr;
    if (fusion.has_sets() || is_outer) return;
    kept.push_back(one);
  }
  force_together(kept, services);
}

}  // namespace strictgpu::vector
