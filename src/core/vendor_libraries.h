// NVIDIA's optional libraries, as strictgpu reports on them.
#pragma once

#include <string>
#include <vector>

namespace strictgpu {

struct VendorLibrary {
  std::string version;  // empty if it did not load, or did not answer
  std::string path;
  std::string failure;
};

// Opens the first of `candidates` that loads, for good, and asks it for its version. `name` is
// "cublas", "cudnn", "nccl" or "tensorrt".
VendorLibrary open_vendor_library(const std::string& name,
                                  const std::vector<std::string>& candidates);

}  // namespace strictgpu
