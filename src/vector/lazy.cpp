#include "vector/lazy.h"

#include <algorithm>
#include <utility>

#include "expression/element.h"

namespace strictgpu::vector {
namespace {

using expression::Tree;

std::string next_id() {
  static std::uint64_t made = 0;
  return std::to_string(++made);
}

Tree tree(const char* op, const std::string& name, std::vector<Tree> args = {}) {
  return {op, name, Type::real, 0, std::move(args)};
}

std::string step_name(std::size_t index) { return "step" + std::to_string(index + 1); }

}  // namespace

Operation::Operation(std::string name, std::vector<std::string> parameters, Tree body)
    : id(next_id()),
      name(std::move(name)),
      parameters(std::move(parameters)),
      body(std::move(body)) {}

const Operation::Result& Operation::result(const std::vector<Type>& types) const {
  if (const auto found = results_.find(types); found != results_.end()) return found->second;
  expression::Function function{name, {}, body};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    function.inputs.push_back({parameters[i], types.at(i), Role::vector});
  }
  const expression::Element element = write_element(function, Precision::f64);
  return results_[types] = {element.type, element.cost};
}

ScalarType storage_of(Type type, Precision precision) {
  return type == Type::real ? real_type(precision) : ScalarType::i32;
}

std::shared_ptr<Value> allocate(Device& device, Precision precision, Type type,
                                std::size_t length) {
  auto value = std::make_shared<Value>();
  value->device = &device;
  value->precision = precision;
  value->type = type;
  value->length = length;
  value->array = std::make_unique<Array>(device, storage_of(type, precision), length);
  return value;
}

Fusion::Fusion(const Value& root) : root_(root) { result_ = add(root, "x"); }

std::string Fusion::add_input(const Input& input, const std::string& hint) {
  inputs.push_back(input);
  key += "lirk"[static_cast<int>(input.type)];
  key += "vsp"[static_cast<int>(input.role)];
  return input_names_.emplace_back(hint + "#" + std::to_string(inputs.size()));
}

// Returns the name of the variable that holds `value`.
std::string Fusion::add(const Value& value, const std::string& hint) {
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    if (seen_[i].first != &value) continue;
    key += "=" + std::to_string(i) + ";";
    return seen_[i].second;
  }
  std::string name;
  if (value.array != nullptr) {
    name = add_input({value.type, Role::vector, 0, nullptr, value.array.get()}, hint);
  } else {
    Step step{value.operation.get(), {}};
    key += value.operation->id + "(";
    for (std::size_t i = 0; i < value.inputs.size(); ++i) {
      const Input& input = value.inputs[i];
      const std::string& parameter = value.operation->parameters[i];
      step.sources.push_back(input.role == Role::vector && input.value != nullptr
                                 ? add(*input.value, parameter)
                                 : add_input(input, parameter));
    }
    key += ")";
    cost_ += value.cost;
    name = step_name(steps_.size());
    steps_.push_back(std::move(step));
  }
  seen_.emplace_back(&value, name);
  return name;
}

expression::Function Fusion::function() const {
  expression::Function function{"fused", {}, tree("{", "")};
  if (steps_.size() == 1) function.name = steps_[0].operation->name;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    function.inputs.push_back({input_names_[i], inputs[i].type, inputs[i].role});
  }
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Operation& operation = *steps_[i].operation;
    Tree call = tree("call", "", {operation.body});
    for (std::size_t k = 0; k < operation.parameters.size(); ++k) {
      call.args.push_back(
          tree("<-", operation.parameters[k], {tree("name", steps_[i].sources[k])}));
    }
    function.body.args.push_back(steps_.size() == 1 ? std::move(call)
                                                    : tree("<-", step_name(i), {std::move(call)}));
  }
  if (steps_.empty()) function.body = tree("name", result_);
  return function;
}

bool Fusion::has_sets() const {
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const Input& input) { return input.role == Role::set; });
}

bool Fusion::is_too_long() const {
  // Arguments of 8 bytes: the embedded profile promises 256 bytes, and the full one 1,024.
  const std::size_t most_inputs = root_.device->info.profile == "full" ? 64 : 24;
  const auto vectors = std::count_if(inputs.begin(), inputs.end(),
                                     [](const Input& input) { return input.role == Role::vector; });
  const auto heaviest = std::max_element(
      seen_.begin(), seen_.end(), [](auto& a, auto& b) { return a.first->cost < b.first->cost; });
  return steps_.size() > 48 || inputs.size() > most_inputs || vectors > 12 ||
         cost_ - heaviest->first->cost > 6000;
}

}  // namespace strictgpu::vector
