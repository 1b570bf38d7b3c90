// Launches kernels that leave sums, and brings those back. Launches wait until their sums fill a
// Slot, so that many short ones cost one wait for the device.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "core/launch.h"

namespace strictgpu::model {

// A kernel's arguments behind its first two, which are where its states go.
class Launch {
 public:
  explicit Launch(const Executable& kernel) : kernel(kernel) {}
  Launch(Launch&&) = default;  // a copy's operands would borrow from the original

  Launch& with(const Array& array);
  Launch& with(double number);
  Launch& with(std::size_t number) { return with(static_cast<double>(number)); }

  const Executable& kernel;
  std::vector<Operand> operands;

 private:
  std::deque<double> numbers_;
};

class States {
 public:
  using Join = std::function<void(const std::vector<double>& states)>;

  States(Device& device, ScalarType type);

  // The most words of one launch.
  std::size_t room() const { return Slot::kBytes / size_of(type_); }

  // `launch` will run as `groups` of `items`, and `join` will get the first `words` that it leaves.
  void add(const Launch& launch, std::size_t groups, std::size_t items, std::size_t words,
           Join join);
  // Runs and joins, in order, all that was added.
  void flush();

 private:
  struct Waiting {
    const Program* program;
    std::vector<Argument> arguments;
    Range range;
    Chunk words;
    Join join;
  };

  Device& device_;
  ScalarType type_;
  std::unique_ptr<Array> buffer_;  // of no size if kernels can write to the host's memory
  std::vector<Waiting> waiting_;
  std::size_t used_ = 0;
};

}  // namespace strictgpu::model
