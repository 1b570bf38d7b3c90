// The OpenCL backend.
#pragma once

#include "core/backend.h"
#include "opencl/api.h"

namespace strictgpu::opencl {

// Lists the devices of every platform. Contexts are made later, at a device's first use.
BackendReport discover(const Settings&);

Device* make_device(DeviceInfo info, PlatformId platform, DeviceId id);

}  // namespace strictgpu::opencl
