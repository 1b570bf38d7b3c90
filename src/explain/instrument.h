// Turns a program for the host into one that is shadowed. See inst/kernels/shadow/.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace strictgpu::explain {

// An operator or a call in the user's text.
struct Site {
  std::string file;
  std::uint32_t line = 0, column = 0;  // from 1, in bytes
  std::string operation;
};

struct Instrumented {
  std::string text;
  std::vector<Site> sites;  // numbered from 1
};

// `program` is from source::assemble(), and `original` is Kernel::text, whose columns are the
// user's. In a `generated` program, comments give the sites' numbers; see render/element.cpp.
Instrumented instrument(const std::string& program, const std::string& original,
                        const std::string& header, bool generated);

}  // namespace strictgpu::explain
