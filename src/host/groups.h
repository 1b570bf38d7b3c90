// Launches a kernel that has work groups: CUDA C++, or OpenCL C with barriers or local memory.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "core/backend.h"
#include "host/geometry.h"
#include "host/local_memory.h"

namespace strictgpu::host {

// It must live as long as the library that holds `entry`, which keeps addresses of its memory.
class GroupKernel {
 public:
  GroupKernel(Entry* entry, const Traits& traits) : entry_(entry), traits_(traits) {}

  // `values` has a word for each of `arguments`; those of local memory are filled in here.
  void launch(const Device& device, const std::vector<Argument>& arguments,
              std::vector<std::uint64_t> values, const Range& range);

 private:
  LocalMemory& memory_of_this_thread();

  Entry* const entry_;
  const Traits traits_;
  std::mutex mutex_;
  std::map<std::uint64_t, LocalMemory> memories_;
};

}  // namespace strictgpu::host
