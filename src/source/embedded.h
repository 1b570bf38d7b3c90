// Device code that a host program holds in strings.
#pragma once

#include <memory>
#include <set>

#include "source/text_file.h"

namespace strictgpu::source {

struct Embedded {
  std::shared_ptr<const TextFile> code;  // the strings, decoded and joined; null if there are none
  bool has_holes = false;                // the program puts in parts of its own as it runs
  std::set<std::uint32_t> allowed;       // the host's lines that say "strictgpu: allow"
  bool has_own_device_code = false;      // outside its strings
  bool is_host_program = false;          // by its name, its headers or its calls
};

Embedded find_embedded(const std::shared_ptr<const TextFile>& host);

}  // namespace strictgpu::source
