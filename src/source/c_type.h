// The types of OpenCL C and CUDA C++ in full: with sizes, alignments and members.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/kernel.h"

namespace strictgpu::source {

struct CType;

struct Member {
  std::string name;
  std::size_t offset = 0;
  const CType* type = nullptr;
};

struct CType {
  // `bytes` is void, or a type whose inside is a library's own.
  enum class Kind : std::uint8_t { unknown, bytes, scalar, vector, record, array, pointer };

  Kind kind = Kind::unknown;
  std::string name;
  std::string problem;  // why R cannot make a value of it
  std::size_t size = 0;
  std::size_t alignment = 1;

  ScalarType scalar = ScalarType::u8;  // also of a vector's lanes
  Encoding encoding = Encoding::plain;
  bool is_enum = false;
  std::size_t count = 1;         // of lanes, or of an array's elements
  const CType* inner = nullptr;  // what an array holds, or a pointer points to
  bool inner_is_const = false;

  std::vector<Member> members;
  std::string scope;       // in which a record's own types and constants are named
  std::size_t weight = 1;  // the members and arrays in it, however deep
};

// Past these a type is refused.
inline constexpr std::size_t kLargestType = std::size_t{1} << 24U;
inline constexpr std::size_t kHeaviestType = 2048;

// A scalar, a vector or void that the language has. Images and their kin have a problem.
std::optional<CType> builtin_type(std::string_view name, Dialect dialect);

CType scalar_type(ScalarType scalar);
CType refused_type(std::string problem);
CType array_of(const CType& element, std::size_t count);

// What attributes and #pragma pack ask of a declaration. Zero asks nothing.
struct Packing {
  std::size_t least = 0;  // aligned(n)
  std::size_t most = 0;   // #pragma pack(n)
  bool packed = false;
  std::string problem;
};

struct Declared {
  std::string name;  // empty for a nameless struct, whose members become the outer one's
  const CType* type = nullptr;
  Packing packing;
};

// Places the members as GCC, Clang and NVRTC do.
void lay_out(CType& record, const std::vector<Declared>& members, const Packing& packing,
             Dialect dialect);

// `type` has no problem, and is no pointer or array.
Layout layout_of(const CType& type);

}  // namespace strictgpu::source
