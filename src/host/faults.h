// Keeps a user's kernel on the host from taking R down with it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace strictgpu::host {

// What a kernel writes down before it stops at an integer division that has no result. The layout
// of sg_division in inst/kernels/prelude/host.h.
struct Division {
  const char* file = nullptr;  // null if there was none
  std::size_t line = 0, item = 0;
  bool by_zero = false;

  // Continues "the kernel ...".
  std::string text() const;
};

// While one exists, a fault inside run() ends the kernel, and not the process.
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
