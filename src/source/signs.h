// What a text is, by the look of its tokens: device code, a host program, or a script.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "source/lexer.h"

namespace strictgpu::source {

using Tokens = std::vector<Token>;

bool is_any(std::string_view text, std::initializer_list<std::string_view> choices);

std::string lower_case(std::string_view text);

// By a file's extension.
enum class FileKind : std::uint8_t { unknown, opencl, cuda, host, header, script, document };

std::string extension_of(std::string_view path);  // in lower case
FileKind kind_of(std::string_view path);

// A quick look at the bytes: false only if there is no device word in them.
bool mentions_kernel(std::string_view text);

// These two take any index.
std::string_view text_at(const Tokens& tokens, std::size_t i);
bool is_name(const Tokens& tokens, std::size_t i);

bool starts_kernel(const Tokens& tokens, std::size_t i);
bool is_device_word(const Tokens& tokens, std::size_t i);
// One that means nothing else in a host program.
bool is_sure_device_word(const Tokens& tokens, std::size_t i);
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
// Adds the tokens of R or Python, from `begin` to the end of `text`, near enough to find the
// strings and what joins them. Comments are among them.
void lex_script(std::string_view text, std::size_t begin, bool is_r, Tokens& tokens);

}  // namespace strictgpu::source
