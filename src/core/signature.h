// What the launcher knows of a kernel's text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/types.h"

namespace strictgpu {

enum class Passing : std::uint8_t {
  value,
  global,  // a pointer to __global or __constant memory; any pointer in CUDA C++
  local,   // a pointer to __local memory
};

// How the bits of a stored integer are read.
enum class Encoding : std::uint8_t { plain, boolean, half, bfloat16 };

// The numbers of one member of a struct, however deep; or those of a scalar or vector.
struct Field {
  std::vector<std::string> path;
  ScalarType type = ScalarType::u8;
  Encoding encoding = Encoding::plain;
  std::vector<std::size_t> offsets;  // in bytes: one for each lane and each place in an array
};

// Where the numbers of one value, or of one element of a buffer, lie.
struct Layout {
  enum class Form : std::uint8_t { scalar, vector, record, bytes };

  Form form = Form::scalar;
  std::string name;  // "float4", "struct Body", "void"
  std::size_t size = 0;
  std::vector<Field> fields;
  bool is_checked = false;  // the text ends with assertions on it
};

struct Parameter {
  std::string name;
  std::string spelling;            // the declared type, for messages
  std::optional<ScalarType> type;  // of the value or element; empty if R passes its bytes
  std::uint8_t lanes = 1;          // 4 for float4, whose `type` is then f32
  Passing passing = Passing::value;
  bool read_only = false;    // points to const or __constant
  bool may_be_null = false;  // the kernel tests this pointer, passes it on, or never uses it
  Layout layout;
  std::string problem;  // why R cannot supply it, or empty

  // Passed by value, as the bytes that R has laid out.
  bool is_whole() const {
    return passing == Passing::value && (!type || layout.form != Layout::Form::scalar);
  }
};

// As R shows it: "const float*", "local int4*", "struct Body", or "other".
std::string type_text(const Parameter& parameter);

// Throws for the first parameter that has a problem.
void require_suppliable(const std::string& kernel, const std::vector<Parameter>& parameters);

// What the launcher may do to a kernel's range of work items.
enum class Geometry : std::uint8_t {
  exact,   // nothing: the kernel can see its shape
  padded,  // round it up to whole groups, since a guard on `count` is put in
  free,    // cut it up and group it at will: the kernel sees only its own index
};

}  // namespace strictgpu
