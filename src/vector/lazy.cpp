#include "vector/lazy.h"

#include <algorithm>
#include <utility>

#include "core/launch.h"

namespace strictgpu::vector {
namespace {

std::string next_id() {
  static std::uint64_t made = 0;
  return std::to_string(++made);
}

}  // namespace

Operation::Operation(ir::Function given)
    : id(next_id()),
      function(std::move(given)),
      chooses(function.body.at(0).op == "ifelse" && function.body.size() == 4),
      draws(std::any_of(function.body.begin(), function.body.end(),
                        [](const ir::Syntax& syntax) { return syntax.op == "stream"; })) {}

std::shared_ptr<const Operation> Operation::identity() {
  static const auto made = [] {
    ir::Syntax name;
    name.op = "name";
    name.name = "x";
    return std::make_shared<const Operation>(ir::Function{"repeated", {"x"}, {name}});
  }();
  return made;
}

const schedule::Traits& Operation::traits(const std::vector<Type>& types) const {
  if (const auto found = traits_.find(types); found != traits_.end()) return found->second;
  std::vector<ir::Input> inputs;
  inputs.reserve(types.size());
  for (const Type type : types) inputs.push_back({"", type, Role::vector});
  const schedule::Traits traits = schedule::traits_of(graph_of(function, inputs));
  return traits_[types] = traits;
}

void check_length(std::size_t length) {
  if (length <= kMostItems) return;
  throw Error(ErrorKind::unsupported, "A gpu_vector holds at most " + std::to_string(kMostItems) +
                                          " elements. Split the data.");
}

ScalarType storage_of(Type type, Precision precision) {
  return type == Type::real ? real_type(precision) : ScalarType::i32;
}

std::shared_ptr<Value> allocate(Device& device, Precision precision, Type type,
                                std::size_t length) {
  check_length(length);
  auto value = std::make_shared<Value>();
  value->device = &device;
  value->precision = precision;
  value->type = type;
  value->length = length;
  value->array = std::make_unique<Array>(device, storage_of(type, precision), length);
  return value;
}

Fusion::Fusion(const std::vector<const Value*>& roots) : root_(*roots.at(0)) {
  for (const Value* root : roots) outputs_.push_back(add(*root, "x"));
}

std::size_t Fusion::add_input(const Input& input, const std::string& hint) {
  inputs.push_back(input);
  key += "lirk"[static_cast<int>(input.type)];
  key += "vsptc"[static_cast<int>(input.role)];
  steps_.push_back({nullptr, {}, hint});
  return steps_.size() - 1;
}

// Returns the step that gives `value`. is_too_long() bounds the depth.
std::size_t Fusion::add(const Value& value, const std::string& hint) {
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    if (seen_[i].first != &value) continue;
    key += "=" + std::to_string(i) + ";";
    return seen_[i].second;
  }
  if (value.array != nullptr) {
    add_input({value.type, Role::vector, 0, nullptr, value.array.get()}, hint);
  } else {
    Step step{value.operation.get()};
    key += value.operation->id + "(";
    for (std::size_t i = 0; i < value.inputs.size(); ++i) {
      const Input& input = value.inputs[i];
      const std::string& parameter = value.operation->function.parameters[i];
      step.sources.push_back(input.role == Role::vector && input.value != nullptr
                                 ? add(*input.value, parameter)
                                 : add_input(input, parameter));
    }
    key += ")";
    cost_ += value.cost;
    steps_.push_back(std::move(step));
  }
  return seen_.emplace_back(&value, steps_.size() - 1).second;
}

ir::Graph Fusion::graph(bool as_real) const {
  ir::Graph graph;
  const bool is_alone = root_.operation != nullptr && steps_.size() == inputs.size() + 1;
  graph.name = is_alone ? root_.operation->function.name : "fused";
  std::vector<ir::Id> values;
  for (const Step& step : steps_) {
    if (step.operation == nullptr) {
      const Input& input = inputs[graph.inputs.size()];
      values.push_back(ir::add_input(graph, {step.name, input.type, input.role}));
      continue;
    }
    std::vector<ir::Id> arguments;
    arguments.reserve(step.sources.size());
    for (const std::size_t source : step.sources) arguments.push_back(values[source]);
    values.push_back(add_call(graph, step.operation->function, arguments));
  }
  std::vector<ir::Id> outputs;
  outputs.reserve(outputs_.size());
  for (const std::size_t step : outputs_) {
    const ir::Id value = values[step];
    outputs.push_back(as_real ? graph.add({&ir::operation("as.double", 1), Type::real, {value}})
                              : value);
  }
  finish(graph, outputs);
  return graph;
}

const Input* Fusion::first_with(Role role) const {
  const auto found = std::find_if(inputs.begin(), inputs.end(),
                                  [&](const Input& input) { return input.role == role; });
  return found == inputs.end() ? nullptr : &*found;
}

bool Fusion::is_too_long() const {
  // Arguments of 8 bytes: the embedded profile promises 256 bytes, and the full one 1,024.
  const std::size_t most_inputs = root_.device->info.profile == "full" ? 64 : 24;
  const auto vectors = std::count_if(inputs.begin(), inputs.end(),
                                     [](const Input& input) { return input.role == Role::vector; });
  const auto heaviest = std::max_element(
      seen_.begin(), seen_.end(), [](auto& a, auto& b) { return a.first->cost < b.first->cost; });
  return steps_.size() - inputs.size() > 48 || inputs.size() + outputs_.size() - 1 > most_inputs ||
         vectors > 12 || cost_ - heaviest->first->cost > 6000;
}

}  // namespace strictgpu::vector
