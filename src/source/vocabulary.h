// What the keywords, types, constants and functions of OpenCL C and CUDA C++ mean.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "source/kernel.h"

namespace strictgpu::source {

// As much of a type as it takes to follow precision through an expression. The arithmetic kinds
// are in order of conversion: the later wins.
struct Type {
  enum class Kind : std::uint8_t {
    unknown,
    nothing,
    record,
    integer,
    f16,
    f32,
    floating,  // of a width that we do not know
    f64,
  };

  Kind kind = Kind::unknown;
  ScalarType scalar = ScalarType::i32;  // of an integer
  std::uint8_t lanes = 1;
  std::uint8_t depth = 0;  // of pointers and arrays
  bool generic = false;    // it is the package's `real` or `numeric`
  bool is_const = false;
  bool is_local = false;
  bool is_loose = false;   // it has its precision from a literal, and from no declaration
  std::uint8_t holds = 0;  // the precisions, by bit_of(), that a class or unknown type is made of
  std::uint32_t record = 0;
  // The word that made this a float, if that does no harm until there is arithmetic on it.
  std::uint32_t suspect = UINT32_MAX;

  bool is(Kind other) const { return depth == 0 && kind == other; }
  bool is_floating() const { return depth == 0 && kind >= Kind::f16; }
};

// In Type::holds: a type that the text does not define may be either; so may a template's own.
inline constexpr std::uint8_t kEitherPrecision = 3;
inline constexpr std::uint8_t kTypeParameter = 4;

constexpr std::uint8_t bit_of(Type::Kind kind) {
  return kind == Type::Kind::f32 ? 1 : kind == Type::Kind::f64 ? 2 : 0;
}

enum class Role : std::uint8_t {
  none,
  // Declarations
  type,
  int_modifier,  // char, short, int, long, signed, unsigned
  qualifier,     // of no consequence here
  const_word,
  local_word,
  kernel,
  attribute,  // takes brackets
  record_word,
  enum_word,
  typedef_word,
  auto_word,
  typeof_word,
  extern_word,
  template_word,
  namespace_word,
  using_word,
  operator_word,
  // Statements and expressions
  for_word,
  return_word,
  control,
  sizeof_word,
  cast_word,
  constant,
  function,  // returns `type`, or something unknown
  math,      // overloaded: returns the type of its floating arguments
  numeric,   // overloaded for integers too, as max is
};

struct Meaning {
  Role role = Role::none;
  Type type;
  std::string counterpart;  // the name for the same in the other precision, if there is one
  // Of a function: a bit for each argument that is floating. The last bit stands for the rest.
  std::uint8_t floating_arguments = 0;
  bool has_precision = false;  // a type, constant or function that belongs to float or to double
  Precision precision = Precision::f32;
  bool is_deliberate = false;  // nobody calls it without meaning that precision
  bool is_macro = false;
  bool shows_dialect = false;
  std::string Needs::*need = nullptr;
};

const Meaning& meaning_of(std::string_view name, Dialect dialect);

// Each is what follows "#define": the package's own macros, and those of a usual driver.
std::vector<std::string> predefined_macros(Dialect dialect, Precision precision);

// Whether this is a header of C or of the CUDA Toolkit, which people often put in quotes.
bool is_system_header(std::string_view name);

// The distributions of the kernel library. Fill it in before any text is read.
std::vector<std::string>& library_families();

}  // namespace strictgpu::source
