#include "source/signs.h"

#include <algorithm>

#include "source/vocabulary.h"

namespace strictgpu::source {
namespace {

// Whether a string runs on over lines, as only those of R and Python can.
bool opens_long_string(const Tokens& tokens, std::size_t i) {
  const std::string_view text = tokens[i].text;
  const bool is_quoted =
      tokens[i].kind == TokenKind::string || tokens[i].kind == TokenKind::character;
  return is_quoted && text.front() != 'R' && text.front() != 'u' &&
         (text.size() == 1 || text.back() != text.front()) &&
         is_any(text_at(tokens, i - 1), {"-", "=", "(", "r", "\"\"", "''"});
}

// The length of the string that `text` begins with, in R or Python.
std::size_t script_string(std::string_view text) {
  const std::string triple(3, text.front());
  const std::size_t quotes = text.substr(0, 3) == triple ? 3 : 1;
  for (std::size_t at = quotes; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.compare(at, quotes, triple, 0, quotes) == 0) return at + quotes;
  }
  return text.size();
}

}  // namespace

bool is_any(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

std::string_view text_at(const Tokens& tokens, std::size_t i) {
  return i < tokens.size() ? tokens[i].text : std::string_view();
}

bool is_name(const Tokens& tokens, std::size_t i) {
  return i < tokens.size() && tokens[i].kind == TokenKind::identifier;
}

bool starts_kernel(const Tokens& tokens, std::size_t i) {
  const std::string_view next = text_at(tokens, i + 1);
  if (tokens[i].text == "kernel") return is_any(next, {"void", "__attribute__"});
  return is_any(tokens[i].text, {"__kernel", "__global__"}) &&
         (is_any(next, {"void", "static", "inline"}) || (next.empty() && !is_name(tokens, i - 1)) ||
          next.substr(0, 2) == "__" || text_at(tokens, i - 1) == "void" ||
          text_at(tokens, i + 2) == "void" || text_at(tokens, i + 2) == "(");
}

bool is_device_word(const Tokens& tokens, std::size_t i) {
  return starts_kernel(tokens, i) ||
         is_any(tokens[i].text,
                {"__global", "__local", "__constant", "get_global_id", "get_local_id", "__device__",
                 "__shared__", "__constant__", "threadIdx", "blockIdx"});
}

bool is_host_word(const Tokens& tokens, std::size_t i) {
  const std::string_view text = tokens[i].text;
  if (!is_name(tokens, i)) return text == "<<<" || (text == "<<" && text_at(tokens, i + 1) == "<");
  if (text == "include" && text_at(tokens, i + 1) == "<") {
    const std::string stem(text_at(tokens, i + 2));
    return is_system_header(stem + ".h") || is_any(stem, {"CL", "OpenCL", "thrust"}) ||
           text_at(tokens, i + 3) == ">";
  }
  if (text == "std") return text_at(tokens, i + 1) == "::";
  if (text_at(tokens, i + 1) != "(") return false;
  const auto is_call_of = [&](std::string_view api) {
    return text.size() > api.size() + 3 && text.substr(0, api.size()) == api &&
           text[api.size()] >= 'A' && text[api.size()] <= 'Z';
  };
  return is_call_of("cuda") || is_call_of("cl") || is_any(text, {"main", "malloc", "fprintf"});
}

bool starts_as_script(const Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.size() && !is_device_word(tokens, i); ++i) {
    if (opens_long_string(tokens, i) ||
        (tokens[i].text == "<" && text_at(tokens, i + 1) == "-" && tokens[i].spaced &&
         !tokens[i + 1].spaced && i + 2 < tokens.size() &&
         tokens[i + 2].kind == TokenKind::string)) {
      return true;
    }
  }
  return false;
}

Tokens lex_script(std::string_view text) {
  Tokens tokens;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t stop = std::min(text.find_first_of("#\"'\n", at), text.size());
    for (Token token : lex(text.substr(at, stop - at))) {
      token.offset += at;
      tokens.push_back(token);
    }
    if (stop == text.size()) break;
    if (text[stop] == '#' || text[stop] == '\n') {
      at = std::min(text.find('\n', stop), text.size()) + 1;
      continue;
    }
    Token& token = tokens.emplace_back();
    token.kind = TokenKind::string;
    token.offset = stop;
    token.text = text.substr(stop, script_string(text.substr(stop)));
    at = stop + token.text.size();
  }
  return tokens;
}

bool is_placeholder(const Tokens& tokens, std::size_t i) {
  if (tokens[i].text == "{")
    return is_name(tokens, i + 1) && text_at(tokens, i + 2) == "}" &&
           (is_name(tokens, i + 3) || text_at(tokens, i + 3) == "*");
  return tokens[i].text == "%" && i + 1 < tokens.size() && !tokens[i + 1].spaced &&
         (text_at(tokens, i + 1) == "s" ||
          (text_at(tokens, i + 1) == "(" && text_at(tokens, i + 4) == "s"));
}

bool is_code(const Tokens& tokens) {
  const auto is_shader_word = [](const Tokens& all, std::size_t i) {
    return all[i].text.substr(0, 3) == "gl_" || (i == 1 && all[i].text == "version");
  };
  const auto is_sign = [](const Tokens& all, std::size_t i) {
    if (all[i].text == "#" && all[i].starts_line) {
      return is_any(text_at(all, i + 1), {"define", "undef", "if", "ifdef", "ifndef", "elif",
                                          "else", "endif", "pragma"});
    }
    return starts_kernel(all, i) || (all[i].text == ")" && text_at(all, i + 1) == "{");
  };
  if (tokens.empty() || has(tokens, is_shader_word)) return false;
  return has(tokens, is_sign) || (tokens.size() > 2 && tokens.back().text == ";") ||
         (is_device_word(tokens, 0) && tokens.size() > 1) ||
         (is_any(tokens[0].text, {"inline", "void", "float", "double", "static"}) &&
          has(tokens, [](const Tokens& all, std::size_t i) { return all[i].text == "("; }));
}

}  // namespace strictgpu::source
