#include "vector/run.h"

#include <algorithm>
#include <utility>

#include "vector/chains.h"

namespace strictgpu::vector {
namespace {

// A multiple of 1, 2, 3, 4 and 6, so that however many groups fit on a unit, few are left over.
constexpr std::size_t kGroupsPerUnit = 12;

Operand number(double& value) { return {{&value, ScalarType::f64, 1, "a scalar"}, nullptr}; }

Operand on_device(const Array& array) { return {{}, &array}; }

// Moves `items` elements of the type of `like`.
void move(render::Move how, const Value& like, const std::vector<Operand>& operands,
          std::size_t items, Services& services) {
  if (items == 0) return;
  const std::string key = "move " + std::to_string(static_cast<int>(how)) +
                          (like.type == Type::real ? " real" : " int");
  const Built built = services.build(like, key, [&] { return render_move(how, like.type); });
  Range range;
  range.global[0] = items;
  run_general(*built.kernel, operands, range, services.poll);
}

std::unique_ptr<Array> uploaded(Device& device, const HostVector& positions, const Poll& poll) {
  auto array = std::make_unique<Array>(device, ScalarType::u32, positions.length);
  upload(positions, *array, poll);
  return array;
}

double only_element(Value& value, Services& services) {
  double real = 0;
  int whole = 0;
  const bool is_real = value.type == Type::real;
  const HostVector to = is_real ? HostVector{&real, ScalarType::f64, 1, {}}
                                : HostVector{&whole, ScalarType::i32, 1, {}};
  download(force(value, services), 0, to, services.poll);
  if (!is_real) pack(to, 0, 1, ScalarType::f64, reinterpret_cast<std::byte*>(&real));
  return real;
}

Built build_map(const Value& place, const Fusion& fusion, Services& services) {
  return services.build(place, fusion.key, [&] {
    return render::render_kernel(schedule::plan_map(fusion.graph(), place.precision));
  });
}

void force_cycled(const Value& value, Services& services) {
  for (const Input& input : value.inputs) {
    if (input.role != Role::vector || Fusion(*input.value).first_with(Role::cycled) == nullptr)
      continue;
    if (input.value->operation == Operation::identity()) force(*input.value, services);
    force_cycled(*input.value, services);
  }
}

// Gives arrays to pending values of one length and place.
void run_pass(const std::vector<Value*>& values, Services& services) {
  const Value& first = *values.at(0);
  check_length(first.length);
  for (const Value* value : values) store_cycled(*value, services);
  std::vector<std::unique_ptr<Array>> arrays;
  arrays.reserve(values.size());
  for (const Value* value : values) {
    const ScalarType type = storage_of(value->type, first.precision);
    arrays.push_back(std::make_unique<Array>(*first.device, type, first.length));
  }
  if (first.length > 0) {
    Fusion fusion({values.begin(), values.end()});
    const Built built = build_map(first, fusion, services);
    std::vector<Operand> operands = operands_of(fusion);
    for (std::size_t k = 1; k < arrays.size(); ++k) operands.push_back(on_device(*arrays[k]));
    services.gather(run_elementwise(*built.kernel, operands, *arrays[0], services.poll),
                    *first.device);
  }
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k]->array = std::move(arrays[k]);
    values[k]->inputs.clear();
    values[k]->operation.reset();
    values[k]->cost = 0;
  }
}

}  // namespace

std::size_t suited_groups(const DeviceInfo& info) {
  const bool can_group = info.max_group >= schedule::kGroupSize && info.local_memory >= 8192;
  return !info.is_cpu() && can_group ? kGroupsPerUnit : 0;
}

void Services::gather(Status reported, const Device& device) {
  status |= reported;
  if ((reported & bit_of(ir::Flag::loop_bound)) == 0) return;
  if (device.info.cuts_loops()) {
    throw device.error(ErrorKind::kernel,
                       "a loop did not end within the option strictgpu.max_iterations, or within "
                       "the 65,535 turns that this driver allows. Mend its condition, or use "
                       "another device; see ?r_kernels.");
  }
  throw device.error(ErrorKind::kernel,
                     "a loop did not end within the bound on iterations. Mend its condition, or "
                     "raise the option strictgpu.max_iterations; see ?r_kernels.");
}

std::vector<Operand> operands_of(Fusion& fusion) {
  std::vector<Operand> operands;
  operands.reserve(fusion.inputs.size());
  for (Input& input : fusion.inputs) {
    operands.push_back(input.role == Role::scalar ? number(input.scalar)
                                                  : Operand{{}, input.array});
    if (input.role >= Role::table) operands.push_back(number(input.scalar));
    if (input.role == Role::cycled) operands.push_back(number(input.each));
  }
  return operands;
}

const Array& force(Value& value, Services& services) {
  if (value.array == nullptr) run_pass({&value}, services);
  return *value.array;
}

void store_cycled(const Value& value, Services& services) {
  if (value.device->info.is_cpu() && Fusion(value).cost() > 20) force_cycled(value, services);
}

void force_together(const std::vector<std::shared_ptr<Value>>& values, Services& services) {
  for (const auto& first : values) {
    if (first->array != nullptr) continue;
    std::vector<Value*> pass = {first.get()};
    for (const auto& value : values) {
      const bool fits = value->array == nullptr && value->device == first->device &&
                        value->precision == first->precision && value->length == first->length;
      if (!fits || std::count(pass.begin(), pass.end(), value.get()) > 0) continue;
      pass.push_back(value.get());
      if (Fusion({pass.begin(), pass.end()}).is_too_long()) pass.pop_back();
    }
    run_pass(pass, services);
  }
}

std::shared_ptr<Value> defer(Value shape, Services& services) {
  auto value = std::make_shared<Value>(std::move(shape));
  std::vector<Type> types;
  for (Input& input : value->inputs) {
    types.push_back(input.type);
    if (input.value != nullptr) ++input.value->readers;
    if (input.role != Role::vector || input.value->length >= value->length) continue;
    if (input.value->length == 1) {
      input = {input.type, Role::scalar, only_element(*input.value, services), nullptr};
    } else if (input.value->length > 0) {
      input.value = cycled(input.value, 1, value->length, services);
    } else {
      input.value = resize(*input.value, value->length, false, services);
    }
  }
  const schedule::Traits& result = value->operation->traits(types);
  value->type = result.type;
  value->cost = result.cost;

  run_earlier_step(*value, services);
  while (Fusion(*value).is_too_long()) {
    Value* longest = nullptr;
    std::size_t longest_key = 0;
    for (const Input& input : value->inputs) {
      if (input.role != Role::vector || input.value->array != nullptr) continue;
      if (Fusion(*input.value).has_sets()) continue;
      const std::size_t key = Fusion(*input.value).key.size();
      if (key <= longest_key) continue;
      longest = input.value.get();
      longest_key = key;
    }
    if (longest == nullptr) break;
    force(*longest, services);
  }
  return value;
}

std::shared_ptr<Value> cycled(const std::shared_ptr<Value>& from, std::size_t each,
                              std::size_t length, Services& services) {
  check_length(each);
  auto value = std::make_shared<Value>();
  value->device = from->device;
  value->precision = from->precision;
  value->type = from->type;
  value->length = length;
  value->operation = Operation::identity();
  value->inputs = {{from->type, Role::cycled, static_cast<double>(from->length), from,
                    &force(*from, services), static_cast<double>(each)}};
  return value;
}

std::shared_ptr<Value> results(const Value& value, std::size_t count, Services& services) {
  auto all = allocate(*value.device, value.precision, value.type, value.length * count);
  if (all->length == 0) return all;
  Fusion fusion(value);
  const Built built = build_map(value, fusion, services);
  services.gather(
      run_elementwise(*built.kernel, operands_of(fusion), *all->array, services.poll, count),
      *value.device);
  return all;
}

std::shared_ptr<Value> take(Value& from, const HostVector& positions, Services& services) {
  const Array& source = force(from, services);
  auto result = allocate(*from.device, from.precision, from.type, positions.length);
  const auto at = uploaded(*from.device, positions, services.poll);
  move(render::Move::take, from, {on_device(*result->array), on_device(source), on_device(*at)},
       positions.length, services);
  return result;
}

std::shared_ptr<Value> resize(Value& from, std::size_t length, bool recycle, Services& services) {
  const Array& source = force(from, services);
  auto result = allocate(*from.device, from.precision, from.type, length);
  auto size = static_cast<double>(from.length);
  double wraps = recycle ? 1 : 0;
  move(render::Move::resize, from,
       {on_device(*result->array), on_device(source), number(size), number(wraps)}, length,
       services);
  return result;
}

void put(Value& to, const HostVector& positions, Value& values, Services& services) {
  const Array& source = force(values, services);
  const auto at = uploaded(*to.device, positions, services.poll);
  auto size = static_cast<double>(values.length);
  move(render::Move::put, to,
       {on_device(*to.array), on_device(source), on_device(*at), number(size)}, positions.length,
       services);
}

}  // namespace strictgpu::vector
