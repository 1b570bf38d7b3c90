// Puts a kernel together with its prelude, its share of the library and an entry point.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/backend.h"
#include "source/kernel.h"
#include "source/library.h"

namespace strictgpu::source {

// The files of inst/kernels.
struct Resources {
  std::map<std::string, std::string> preludes;  // by file name
  KernelLibrary library;
};

struct Target {
  Toolchain toolchain = Toolchain::cxx;
  bool gpu = false;
  bool generated = false;
  Geometry geometry = Geometry::exact;
  std::vector<std::pair<std::string, std::string>> defines;
};

// `elementwise`: the kernel will be run over its `count`, and not over a range of the user's.
Geometry geometry_of(const Kernel& kernel, bool elementwise);

// Whether the parameters begin (T* output, integer count).
bool is_elementwise(const Kernel& kernel);

// Everything but the options.
Build assemble(const Kernel& kernel, const Target& target, const Resources& resources);

}  // namespace strictgpu::source
