// What a text is, by the look of its tokens: device code, a host program, or a script.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "source/lexer.h"

namespace strictgpu::source {

using Tokens = std::vector<Token>;

bool is_any(std::string_view text, std::initializer_list<std::string_view> choices);

// These two take any index.
std::string_view text_at(const Tokens& tokens, std::size_t i);
bool is_name(const Tokens& tokens, std::size_t i);

bool starts_kernel(const Tokens& tokens, std::size_t i);
bool is_device_word(const Tokens& tokens, std::size_t i);
bool is_host_word(const Tokens& tokens, std::size_t i);
// A place for sprintf() or its like to fill: %s, %(type)s, ${type} or {type}.
bool is_placeholder(const Tokens& tokens, std::size_t i);

template <typename Predicate>
bool has(const Tokens& tokens, Predicate predicate) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (predicate(tokens, i)) return true;
  }
  return false;
}

// Whether a string is C, and not a message, a name or a shader.
bool is_code(const Tokens& tokens);

// Whether a string of R or Python comes before any device code.
bool starts_as_script(const Tokens& tokens);
// The tokens of R or Python, near enough to find the strings and what joins them.
Tokens lex_script(std::string_view text);

}  // namespace strictgpu::source
