// Source past one of these is refused. They are stated in ?gpu_lint and docs/literals.md.
#pragma once

#include <cstddef>

namespace strictgpu::source::limits {

inline constexpr std::size_t kBytes = std::size_t{16} << 20U;  // read, included or pasted
inline constexpr std::size_t kTokens = 5'000'000;              // read, or made by macros
inline constexpr std::size_t kNesting = 256;                   // brackets, macro calls, #if
inline constexpr std::size_t kOperators = 1024;                // as in a ? b : c ? d : ...
inline constexpr std::size_t kIncludeDepth = 64;
inline constexpr std::size_t kIncludes = 10'000;

// Past these, the branches that are left go unread, and the check says so.
inline constexpr std::size_t kReadings = 256;
inline constexpr std::size_t kBranchWork = 40'000'000;  // words

}  // namespace strictgpu::source::limits
