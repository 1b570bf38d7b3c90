// Launches a kernel that leaves sums, and brings those back.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "core/launch.h"

namespace strictgpu::model {

class Launch {
 public:
  // The kernel's first parameter is `states`, unless it can write to the host's memory.
  Launch(const Executable& kernel, const Array& states);

  // Each gives the next parameter.
  Launch& with(const Array& array);
  Launch& with(double number);
  Launch& with(std::size_t number) { return with(static_cast<double>(number)); }

  // Runs `groups` of `items`, and gives the first `words` of the states. They must fit in a Slot.
  std::vector<double> run(std::size_t groups, std::size_t items, std::size_t words) const;

 private:
  const Executable& kernel_;
  const Array& states_;
  std::vector<Operand> operands_;
  std::deque<double> numbers_;
};

}  // namespace strictgpu::model
