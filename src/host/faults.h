// Keeps a user's kernel on the host from taking R down with it.
#pragma once

#include <functional>

namespace strictgpu::host {

// While one exists, faults inside run() are caught. An integer division by zero gives 0, since
// OpenCL promises a value and no trap. Any other fault ends the kernel.
class FaultTrap {
 public:
  FaultTrap();
  FaultTrap(const FaultTrap&) = delete;
  FaultTrap& operator=(const FaultTrap&) = delete;
  ~FaultTrap();

  // Null if `kernel` ended normally, else what it did. It must own nothing with a destructor.
  static const char* run(const std::function<void()>& kernel);
};

}  // namespace strictgpu::host
