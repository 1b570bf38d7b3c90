// What the launcher needs to know about kernel text, and the text that each backend compiles.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/signature.h"

namespace strictgpu::source {

enum class Dialect : std::uint8_t { opencl, cuda };

struct ReadOptions {
  // What `real` and `numeric` mean. Empty: follow the output's declared type, else double.
  std::optional<Precision> precision;
  std::string path;  // of the text, if it came from a file; local includes are found beside it
  std::vector<std::string> include_folders;
  std::vector<std::pair<std::string, std::string>> defines;
  // Gives an included file as UTF-8, or nothing if there is none. See glue::read_options().
  std::function<std::optional<std::string>(const std::string& path)> read_file;
};

// What the kernel, and all that it calls, needs of a device. Each string is the first name in
// the text that has the need ("float4", "barrier"), or empty.
struct Needs {
  std::string fp64;
  std::string fp16;
  std::string int64;
  std::string vectors;
  std::string images;
  std::string barriers;      // also __syncthreads, warp and work-group functions
  std::string local_memory;  // __local or __shared__, or "extern __shared__" if it has that
  std::string geometry;      // reads any size or id other than get_global_id()
  std::string language_2;    // OpenCL C 2.0 or later
  std::string recursion;     // which OpenCL C forbids, and which crashes some of its compilers
};

struct Kernel {
  std::string name;
  std::string entry;  // its name in `text`, which differs if OpenCL C has a function of that name
  Dialect dialect = Dialect::opencl;
  Precision precision = Precision::f64;
  std::vector<Parameter> parameters;
  Needs needs;
  bool declares_real = false;  // the text has its own typedef or macro `real`
  bool declares_numeric = false;

  // The text with local includes inlined and unused kernels blanked. Macros are not expanded.
  // #line directives keep the user's lines: file "<code>" for the text itself, and the path
  // for an include.
  std::string text;
  // Where the kernel's body starts in `text`, just past its "{"; empty if a macro wrote it.
  std::optional<std::size_t> body_offset;
  // For OpenCL C, `text` made fit for a C++ compiler, on the same lines: the __local of a
  // variable (not of a pointee) is SG_LOCAL_VARIABLE, and C++ keywords used as names are renamed.
  std::string cxx_text;
  std::optional<std::size_t> cxx_body_offset;
  // The kernel's name in `cxx_text`. For CUDA C++ that is `text`, and the name has its namespaces.
  std::string cxx_name;
};

// Reads the kernel called `name`, or the only one if `name` is empty. Throws Error otherwise.
// A template is named with its arguments: "reduce<float, 256>".
Kernel read_kernel(std::string_view text, const std::string& name, const ReadOptions& options);

}  // namespace strictgpu::source
