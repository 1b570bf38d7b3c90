// The one exception type of the C++ side. The glue turns it into a classed R condition.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace strictgpu {

// Each kind is the R class strictgpu_error_<kind>; see ?strictgpu_conditions.
enum class ErrorKind : std::uint8_t {
  argument,     // a caller's value is wrong
  file,         // a file cannot be read or written, or is damaged
  source,       // kernel text cannot be understood, or is past a limit
  build,        // a compiler refused the kernel
  device,       // no such device
  unsupported,  // the device cannot do what is asked
  memory,       // out of device or host memory
  driver,       // any other failed driver call
  kernel,       // a running kernel faulted
  lost,         // the device cannot be used again in this process
  fork,         // a forked child touched its parent's driver
  state,        // an object was freed
  internal,     // a fault in strictgpu
};

const char* name_of(ErrorKind kind);

// The name of every kind.
const std::vector<const char*>& error_kinds();

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}

  ErrorKind kind;
  std::string device;         // its id, if one was involved
  std::string call;           // the driver function that failed
  std::optional<int> status;  // that function's status code
  std::string log;            // a compiler's raw output
};

}  // namespace strictgpu
