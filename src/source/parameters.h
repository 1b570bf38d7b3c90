// A kernel's parameters, and the assertions by which a compiler confirms their layouts.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "source/type_reader.h"

namespace strictgpu::source {

// What Declarations makes of a parameter: enough to compare two readings of one text.
Parameter plain_parameter(const Unit& unit, const Declarator& declared);

class Parameters {
 public:
  // `arguments` is the "<" of the arguments of the kernel's template, or kNone.
  Parameters(const Unit& unit, const Outline& outline, Index kernel, Index arguments);

  const std::vector<Parameter>& list() const { return list_; }

  // Each gives lines to follow the kernel's text, or nothing if all is plain numbers.
  std::string opencl_assertions() const;
  // `spell` gives a member's name in the C++ text.
  using Spell = std::function<std::string(std::string_view)>;
  std::string cxx_assertions(const std::string& function, const Spell& spell) const;

 private:
  std::string after_text(const std::string& assertions) const;

  const Unit& unit_;
  TypeReader reader_;
  std::vector<TypeReader::Read> types_;
  std::vector<Parameter> list_;
};

}  // namespace strictgpu::source
