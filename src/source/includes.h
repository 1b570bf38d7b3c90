// The #include lines that are left in CUDA C++ once its own headers have been put in.
#pragma once

#include <string>

namespace strictgpu::source {

// The host's prelude stands in for every header, so the lines are blanked.
struct WithoutIncludes {
  explicit WithoutIncludes(std::string original);

  std::string text;
  std::string macros;  // `#define SG_INCLUDES_math_h` for <math.h>, and so on
};

}  // namespace strictgpu::source
