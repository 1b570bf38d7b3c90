#include "source/includes.h"

#include <utility>

#include "source/lexer.h"

namespace strictgpu::source {

WithoutIncludes::WithoutIncludes(std::string original) : text(std::move(original)) {
  const std::vector<Token> tokens = lex(text);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (!tokens[i].starts_line || tokens[i].text != "#") continue;
    if (tokens[i + 1].text != "include") continue;
    std::size_t end = i + 2;
    std::string name;
    for (; end < tokens.size() && !tokens[end].starts_line; ++end) {
      for (const char c : tokens[end].text) {
        const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        const bool is_kept = is_letter || c == '_' || (c >= '0' && c <= '9');
        if (is_kept || c == '.') name += is_kept ? c : '_';
      }
    }
    macros.append("#define SG_INCLUDES_").append(name).append("\n");
    const std::size_t last = tokens[end - 1].offset + tokens[end - 1].text.size();
    for (std::size_t at = tokens[i].offset; at < last; ++at) {
      if (text[at] != '\n') text[at] = ' ';
    }
  }
}

}  // namespace strictgpu::source
