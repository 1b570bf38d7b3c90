// PoCL 5 and 6 say that every kernel uses no local memory, and abort the process at a launch that
// needs too much. The true sizes stand in the program's binary.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace strictgpu::opencl {

// The bytes of the local variables of the kernel `entry`, or 0 if its record is not found. That
// has, in bytes: its own size (8), two more sizes (12), the name's length (4), the name, the counts
// of arguments and of variables (4 each), the required group (24), and each variable's size (8).
inline std::uint64_t pocl_local_bytes(const std::string& image, const std::string& entry) {
  if (image.rfind("poclbin", 0) != 0) return 0;
  const auto number = [&](std::size_t at, auto value) {
    if (at + sizeof value <= image.size()) std::memcpy(&value, image.data() + at, sizeof value);
    return value;
  };
  const auto length = static_cast<std::uint32_t>(entry.size());
  const std::string key = std::string(reinterpret_cast<const char*>(&length), 4) + entry;
  for (std::size_t at = 20; (at = image.find(key, at)) != std::string::npos; ++at) {
    const std::uint64_t whole = number(at - 20, std::uint64_t{0});
    const std::size_t count = number(at + key.size() + 4, std::uint32_t{0});
    if (whole < 56 + 8 * std::uint64_t{count} || whole > image.size() - (at - 20)) continue;
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < count; ++i) {
      total += number(at + key.size() + 32 + 8 * i, std::uint64_t{0});
    }
    return total;
  }
  return 0;
}

}  // namespace strictgpu::opencl
