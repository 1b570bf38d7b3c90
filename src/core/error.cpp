#include "core/error.h"

namespace strictgpu {

const std::vector<const char*>& error_kinds() {
  static const std::vector names{"argument",    "file",   "source",  "build",  "device",
                                 "unsupported", "memory", "driver",  "kernel", "lost",
                                 "fork",        "state",  "internal"};
  return names;
}

const char* name_of(ErrorKind kind) { return error_kinds().at(static_cast<std::size_t>(kind)); }

}  // namespace strictgpu
