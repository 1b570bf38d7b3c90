// No driver can cancel a launch, so long work goes in pieces of about a tenth of a second.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

#include "core/launch.h"

namespace strictgpu {

// Sizes the pieces of one call by the kernel's rate, which it measures as it goes.
class Pace {
 public:
  // For the kernel's elements.
  explicit Pace(Executable& kernel);
  // For larger units of work, of which `filling` keep the device busy.
  Pace(Executable& kernel, std::size_t filling);

  // Whether `length` would go in more than one piece.
  bool cuts(std::size_t length) const { return next() < length; }
  std::size_t filling() const { return filling_; }

  // Calls `work`, which waits for the device, on pieces that cover [0, length).
  void run(std::size_t length, const Poll& poll, const std::function<void(Chunk)>& work);

 private:
  std::size_t next() const;

  Executable& kernel_;
  std::size_t filling_;  // fewer take no less time
  std::size_t first_;    // while the rate is unknown
  std::size_t most_;
};

// A poll for `part` of a job of `length`, that reports to the whole job's.
Poll within(const Poll& whole, Chunk part, std::size_t length);

// The threads that share a launch on a CPU device.
std::size_t cpu_threads(const DeviceInfo& info);

double seconds_since(std::chrono::steady_clock::time_point start);

}  // namespace strictgpu
