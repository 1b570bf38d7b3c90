// The devices of this process. Each backend is opened once, when it is first asked for.
#pragma once

#include <string_view>
#include <vector>

#include "core/backend.h"

namespace strictgpu {

struct Backend {
  const char* name;
  bool built;  // false if the package was configured without it
  BackendReport (*discover)(const Settings&);
};

// `backend` must last. Later calls give the first one's report.
const BackendReport& open_backend(const Backend& backend, const Settings& settings);

// A device of a backend that is open.
Device& device_with_id(std::string_view id);

std::vector<Device*> open_devices();

}  // namespace strictgpu
