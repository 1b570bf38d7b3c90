#include "vector/job.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/binding.h"
#include "core/ranges.h"
#include "vector/narrow.h"

namespace strictgpu::vector {
namespace {

constexpr double kCheap = 30;

}  // namespace

Source::Source(const Value& value, bool as_real, std::size_t rows)
    : fusion(value), key(fusion.key + (as_real ? "!" : "")), as_real_(as_real) {
  using render::Along;
  for (const Input& input : fusion.inputs) {
    Along& along = along_.emplace_back(Along::neither);
    if (input.role != Role::cycled) continue;
    const auto height = static_cast<double>(rows);
    if (input.each == 1 && input.scalar == height) along = Along::rows;
    if (input.each == height && input.scalar * height >= static_cast<double>(value.length)) {
      along = Along::columns;
    }
    if (along == Along::neither) check_length(value.length);
    key += "nrc"[static_cast<int>(along)];
  }
}

const Value& cheap(Value& value, Services& services) {
  if (value.length <= kMostItems && Fusion(value).cost() > kCheap) force(value, services);
  return value;
}

void Job::run(const Value& place, Services& services, const std::function<void(Job&)>& work) {
  place.device->require_reachable();
  const DeviceInfo& info = place.device->info;
  const std::size_t suited = info.local_memory >= 32768 ? suited_groups(info) : 0;
  grouped_if_allowed(services.groups.value_or(suited), [&](std::size_t groups) {
    Job job(place, services, groups);
    work(job);
  });
}

double Job::budget(double cost) const {
  const double work = info().is_cpu() ? 0x1p29 : 0x1p30 * static_cast<double>(info().compute_units);
  return work / std::max(cost, 8.0);
}

Step Job::step(const std::string& name, const render::Blanks& blanks,
               const std::vector<Source*>& sources, const schedule::Reduction* reduction) {
  std::string key = name + (reduction != nullptr ? reduction->name : "");
  for (const auto& blank : blanks) key += " " + blank.second;
  for (const Source* source : sources)
    key += (source->may_be_quick ? " quick " : " ") + source->key;
  const Built built = services.build(place_, key, [&] {
    std::vector<render::Reading> readings;
    readings.reserve(sources.size());
    for (const Source* source : sources) readings.push_back(source->reading());
    return render_whole(name, blanks, readings, place_.precision, reduction);
  });
  if (is_grouped()) require_group(built, kGroupSize);
  return {built, sources};
}

std::unique_ptr<Array> Job::array(ScalarType type, std::size_t length) const {
  return std::make_unique<Array>(*place_.device, type, length);
}

std::shared_ptr<Value> Job::value(Type type, std::size_t length) const {
  return allocate(*place_.device, place_.precision, type, length);
}

void Job::queue(const Step& step, const std::vector<Given>& given, const Range& range) {
  std::vector<Given> own = given;
  std::vector<Operand> operands;
  operands.reserve(own.size());
  for (Given& one : own) {
    operands.push_back({{&one.number, ScalarType::f64, 1, "a number"}, one.array});
  }
  for (Source* source : step.sources) {
    for (const Operand& operand : operands_of(source->fusion)) operands.push_back(operand);
  }
  Binding binding(*step.built.kernel, operands, false);
  for (const auto& [index, operand] : binding.pointers) {
    binding.arguments[index] = Argument::of(operand->array->buffer());
  }
  waiting_.emplace_back([built = step.built, arguments = binding.arguments, range](Queue& queue) {
    queue.launch(*built.kernel->program, arguments, range);
  });
}

void Job::launch(const Step& step, const std::vector<Given>& given, std::size_t groups,
                 std::size_t size) {
  Range range;
  range.local = {size, 1, 1};
  range.global[0] = groups * size;
  if (groups > 0) queue(step, given, range);
}

void Job::launch(const Step& step, const std::vector<Given>& given, std::size_t groups) {
  launch(step, given, groups, is_grouped() ? kGroupSize : 1);
}

void Job::launch_items(const Step& step, const std::vector<Given>& given, Chunk items) {
  Range range;
  range.global[0] = items.count;
  range.first = items.first;
  range.costly = true;
  queue(step, given, range);
}

void Job::launch_each(const Step& step, const std::vector<Given>& given, std::size_t count) {
  if (count > 0) queue(step, given, range_for(*step.built.kernel, {0, count}));
}

void Job::clear(const Array& array) {
  waiting_.emplace_back([&array](Queue& queue) {
    if (array.length == 0 || queue.fill(array.buffer(), 0, array.bytes())) return;
    // A driver that cannot fill gets its zeros from the staging.
    const auto staging = array.device.stage(std::min(array.bytes(), Slot::kBytes));
    std::memset(staging->data(), 0, std::min(array.bytes(), Slot::kBytes));
    for (std::size_t done = 0; done < array.bytes(); done += Slot::kBytes) {
      queue.write(array.buffer(), done, staging->data(),
                  std::min(array.bytes() - done, Slot::kBytes));
    }
    queue.finish();
  });
}

void Job::start(Queue& queue) {
  for (const auto& command : std::exchange(waiting_, {})) command(queue);
}

void Job::wait(double done) {
  if (!waiting_.empty()) with_slot(*place_.device, [&](Slot& slot) { start(slot.queue()); });
  if (done > 0) services.poll(done);
}

std::vector<double> Job::read(const Array& array, std::size_t count) {
  std::vector<double> numbers(count);
  const HostVector to{numbers.data(), ScalarType::f64, count, {}};
  const std::size_t bytes = count * size_of(array.type);
  if (bytes > Slot::kBytes) {
    wait();
    download(array, 0, to, services.poll);
    return numbers;
  }
  with_slot(*place_.device, [&](Slot& slot) {
    start(slot.queue());
    slot.queue().read(array.buffer(), 0, slot.data(), bytes);
    slot.queue().finish();
    unpack(slot.data(), array.type, count, to, 0);
  });
  return numbers;
}

void Job::write(std::vector<double> numbers, const Array& array) {
  wait();
  upload({numbers.data(), ScalarType::f64, numbers.size(), "a count"}, array, {0, numbers.size()},
         services.poll);
}

const Array& Job::flags() {
  if (flags_ == nullptr) flags_ = array(ScalarType::u32, 4);
  if (!std::exchange(flags_are_clear_, true)) clear(*flags_);
  return *flags_;
}

std::array<std::uint32_t, 4> Job::take_flags() {
  const std::vector<double> words = read(flags(), 4);
  flags_are_clear_ = false;
  std::array<std::uint32_t, 4> taken{};
  std::transform(words.begin(), words.end(), taken.begin(),
                 [](double word) { return static_cast<std::uint32_t>(word); });
  services.gather(taken[0] & ((1U << ir::kFlags) - 1), *place_.device);
  return taken;
}

render::Blanks type_blank(Type type) { return {{"T", render::c_type(type)}}; }

}  // namespace strictgpu::vector
