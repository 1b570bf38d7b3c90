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
#include "ir/function.h"
#include "schedule/plan.h"

namespace strictgpu::vector {

using ir::Role;
using ir::Type;

// An elementwise function of named parameters: "+", a distribution, or a user's R function.
class Operation {
 public:
  explicit Operation(ir::Function given);

  // What gives its one argument back.
  static std::shared_ptr<const Operation> identity();

  // For arguments of these types.
  const schedule::Traits& traits(const std::vector<Type>& types) const;

  const std::string id;  // no other operation of this process has it
  const ir::Function function;
  const bool chooses;  // it is ifelse() and no more
  const bool draws;

 private:
  mutable std::map<std::vector<Type>, schedule::Traits> traits_;
};

struct Value;

struct Input {
  Type type = Type::real;
  Role role = Role::scalar;
  double scalar = 0;             // or the size of a table, or of what is cycled
  std::shared_ptr<Value> value;  // what is on the device
  const Array* array = nullptr;  // its array, where that is known to exist
  double each = 1;               // how often each value of what is cycled is repeated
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
  std::size_t readers = 0;    // how often it has been an input
};

// Throws unless a gpu_vector of this length can be stored.
void check_length(std::size_t length);

ScalarType storage_of(Type type, Precision precision);

// A value whose array is allocated and not yet written.
std::shared_ptr<Value> allocate(Device& device, Precision precision, Type type, std::size_t length);

// All that is pending behind values of one length and place, as one graph. It borrows from them.
class Fusion {
 public:
  explicit Fusion(const Value& root) : Fusion(std::vector{&root}) {}
  explicit Fusion(const std::vector<const Value*>& roots);

  // With `as_real`, its outputs are reals.
  ir::Graph graph(bool as_real = false) const;
  double cost() const { return cost_; }
  // Whether one more step should not be added: compile times, and kernels' arguments, are limited.
  bool is_too_long() const;
  // Then it has a value for each parameter set, and can only be reduced.
  bool has_sets() const { return first_with(Role::set) != nullptr; }
  // The first input that has this role, or null.
  const Input* first_with(Role role) const;

  // Equal for fusions with equal graphs. Scalars' values are no part of it.
  std::string key;
  std::vector<Input> inputs;  // the graph's; the vectors among them have arrays

 private:
  // An input, or an operation on earlier steps.
  struct Step {
    const Operation* operation = nullptr;
    std::vector<std::size_t> sources = {};
    std::string name = {};
  };

  std::size_t add(const Value& value, const std::string& hint);
  std::size_t add_input(const Input& input, const std::string& hint);

  const Value& root_;  // the first
  std::vector<Step> steps_;
  std::vector<std::size_t> outputs_;
  std::vector<std::pair<const Value*, std::size_t>> seen_;
  double cost_ = 0;
};

}  // namespace strictgpu::vector
