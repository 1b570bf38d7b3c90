// Device code that a host program holds in strings, or a document in chunks.
#pragma once

#include <optional>
#include <vector>

#include "source/shelf.h"

namespace strictgpu::source {

// Text that is compiled as one: a chunk, or all the strings of one dialect, decoded and joined.
struct Guest {
  File code;
  bool has_holes = false;              // the program puts in parts of its own as it runs
  std::optional<Precision> precision;  // that a chunk asks for
};

struct Embedded {
  std::vector<Guest> guests;
  Permits permits;                   // of the host's comments
  bool has_own_device_code = false;  // outside its strings
  bool is_surely_device = false;     // and by words that no host program has
  bool is_host_program = false;      // by its name, its headers or its calls
  bool is_document = false;
};

Embedded find_embedded(const File& host);

}  // namespace strictgpu::source
