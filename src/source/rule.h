// The names of the rules, how much a finding matters, and the comments that switch rules off.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace strictgpu::source {

enum class Rule : std::uint8_t {
  double_literal,
  double_constant,
  double_type,
  double_function,
  double_overload,
  float_literal,
  float_constant,
  float_type,
  float_function,
  float_arithmetic,
  integer_division,
  literal_range,
  typeset_character,
};

using Rules = std::bitset<static_cast<std::size_t>(Rule::typeset_character) + 1>;

inline Rules only(Rule rule) { return Rules().set(static_cast<std::size_t>(rule)); }
const char* name_of(Rule rule);
std::optional<Rule> rule_named(std::string_view name);

enum class Severity : std::uint8_t {
  note,     // the result is as if it were mended; or the text does not tell
  warning,  // the other precision is computed in, or may be meant
  error,    // the result is wrong by more than the kernel's rounding, or there is none
};

const char* name_of(Severity severity);

// What the comments of one file allow.
class Permits {
 public:
  static bool is_permit(std::string_view comment);

  // Takes note of a comment on these lines, if it allows anything.
  void add(std::string_view comment, std::uint32_t first, std::uint32_t last);

  bool empty() const { return lines_.empty() && everywhere_.none(); }
  Rules on(std::uint32_t line) const;

 private:
  struct Lines {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    Rules rules;
  };

  std::vector<Lines> lines_;
  Rules everywhere_;
};

}  // namespace strictgpu::source
