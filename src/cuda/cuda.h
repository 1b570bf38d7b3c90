// The CUDA backend.
#pragma once

#include <string>
#include <vector>

#include "core/backend.h"

namespace strictgpu::cuda {

// Lists the cards, and opens NVRTC if there are any. Contexts are retained at first use.
BackendReport discover(const Settings& settings);

// `target` is what NVRTC compiles for.
Device* make_device(DeviceInfo info, int ordinal, std::string target);

// What Device::load() takes for a cubin, PTX or fatbin whose kernel is `symbol`.
inline std::string image_of(const std::string& symbol, const std::string& code) {
  return symbol + '\0' + code;
}

}  // namespace strictgpu::cuda
