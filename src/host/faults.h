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

  // Continues "the kernel ...". `who` takes the place of the item's number.
  std::string text(const std::string& who = {}) const;
};

// As "line 3 of util.h", from a compiler's name for the file.
std::string place_text(const char* file, std::size_t line);

// While one exists, a fault inside run() ends the kernel, and not the process.
class FaultTrap {
 public:
  FaultTrap();
  FaultTrap(const FaultTrap&) = delete;
  FaultTrap& operator=(const FaultTrap&) = delete;
  ~FaultTrap();

  // Lets run() on this thread outlive a stack overflow.
  static void prepare_thread();

  // Null if `kernel` ended normally, else what it did. It must own nothing with a destructor.
  static const char* run(const std::function<void()>& kernel);
  // The memory that this thread's last fault touched.
  static const void* address();

  // Where a fault on this thread goes. Fibers each have a run() of their own, so whatever changes
  // between them must change this too.
  static void*& landing();
};

}  // namespace strictgpu::host
