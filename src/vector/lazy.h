// The values behind gpu_vector: an array on a device, or an operation that is yet to run.
//
// A value never changes, and owns a share of all that it was made from. So nothing that R does
// later, to an input or to its handle, can alter a pending result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/memory.h"
#include "expression/tree.h"

namespace strictgpu::vector {

using expression::Role;
using expression::Type;

// An elementwise function of named parameters: "+", a distribution, or a user's R function.
class Operation {
 public:
  struct Result {
    Type type;
    double cost;
  };

  Operation(std::string name, std::vector<std::string> parameters, expression::Tree body);

  const Result& result(const std::vector<Type>& types) const;

  const std::string id;  // no other operation of this process has it
  const std::string name;
  const std::vector<std::string> parameters;
  const expression::Tree body;

 private:
  mutable std::map<std::vector<Type>, Result> results_;
};

struct Value;

struct Input {
  Type type = Type::real;
  Role role = Role::scalar;
  double scalar = 0;
  std::shared_ptr<Value> value;  // what is on the device
  const Array* array = nullptr;  // its array, where that is known to exist
};

struct Value {
  Device* device = nullptr;
  Precision precision = Precision::f64;
  Type type = Type::real;
  std::size_t length = 0;

  std::unique_ptr<Array> array;  // null while the value is pending
  bool may_hold_na = true;

  std::shared_ptr<const Operation> operation;
  std::vector<Input> inputs;  // a vector among them is at least as long as this one
  double cost = 0;            // of the operation alone
};

ScalarType storage_of(Type type, Precision precision);

// A value whose array is allocated and not yet written.
std::shared_ptr<Value> allocate(Device& device, Precision precision, Type type, std::size_t length);

// All that is pending behind a value, as one function. It borrows from the value.
class Fusion {
 public:
  explicit Fusion(const Value& root);

  expression::Function function() const;
  // Whether one more step should not be added: compile times, and kernels' arguments, are limited.
  bool is_too_long() const;
  // Then it has a value for each parameter set, and can only be reduced.
  bool has_sets() const;

  // Equal for fusions with equal functions. Scalars' values are no part of it.
  std::string key;
  std::vector<Input> inputs;  // the function's; the vectors among them have arrays

 private:
  struct Step {
    const Operation* operation;
    std::vector<std::string> sources;
  };

  std::string add(const Value& value, const std::string& hint);
  std::string add_input(const Input& input, const std::string& hint);

  const Value& root_;
  std::vector<std::string> input_names_;
  std::vector<Step> steps_;
  std::vector<std::pair<const Value*, std::string>> seen_;
  std::string result_;
  double cost_ = 0;
};

}  // namespace strictgpu::vector
