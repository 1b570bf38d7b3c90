// The host backend: kernels built by R's own C++ compiler, and run on the thread pool.
#pragma once

#include "core/backend.h"

namespace strictgpu::host {

BackendReport discover(const Settings& settings);

}  // namespace strictgpu::host
