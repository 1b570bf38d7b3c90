#include "source/instance.h"

#include <cctype>

#include "core/error.h"

namespace strictgpu::source {

std::string with_instance(std::string_view text, const std::string& name) {
  constexpr std::size_t kLongestName = 1000;
  int depth = 0;
  bool is_closed = false;
  bool is_plain = name.size() <= kLongestName && name.find("/*") == std::string::npos &&
                  name.find("//") == std::string::npos;
  for (const char c : name) {
    const bool is_allowed = std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                            std::string_view("_:<>, *+-/").find(c) != std::string_view::npos;
    is_plain = is_plain && is_allowed && !is_closed;
    depth += c == '<' ? 1 : c == '>' ? -1 : 0;
    is_closed = c == '>' && depth <= 0;
  }
  if (!is_plain || !is_closed || depth != 0) {
    throw Error(ErrorKind::argument,
                "`name` must be a kernel's name, or a template's with its types and numbers, as in "
                "\"reduce<float, 256>\".");
  }
  return std::string(text) + "\n\nsg_keep(sg_instance" + name.substr(name.find('<')) + ");\n";
}

Index instance_in(const Unit& unit) {
  const Symbol symbol = unit.symbols.find("sg_instance");
  for (Index i = unit.size; symbol != 0 && i-- > 0;) {
    if (unit.words[i].symbol == symbol) return i + 1;
  }
  return kNone;
}

std::optional<Precision> precision_of(const std::vector<Parameter>& parameters) {
  for (const bool read_only : {false, true}) {
    for (const Parameter& each : parameters) {
      if (each.passing != Passing::global || each.read_only != read_only) continue;
      for (const Field& field : each.layout.fields) {
        if (field.type == ScalarType::f32) return Precision::f32;
        if (field.type == ScalarType::f64) return Precision::f64;
      }
    }
  }
  return std::nullopt;
}

}  // namespace strictgpu::source
