#include "source/pieces.h"

#include <algorithm>
#include <set>

namespace strictgpu::source {
namespace {

// The character of the escape whose backslash is before `at`, which moves past it.
char escaped(std::string_view text, std::size_t& at) {
  constexpr std::string_view kDigits = "0123456789abcdefABCDEF";
  const bool is_hex = text[at] == 'x';
  at += is_hex ? 1 : 0;
  const std::size_t first = at;
  unsigned code = 0;
  for (; at < text.size() && (is_hex || at < first + 3); ++at) {
    const std::size_t digit = kDigits.find(text[at]);
    if (digit >= (is_hex ? kDigits.size() : 8)) break;
    code = code * (is_hex ? 16 : 8) + static_cast<unsigned>(digit < 16 ? digit : digit - 6);
  }
  if (is_hex || at > first) return code == 0 || code > 0x7F ? ' ' : static_cast<char>(code);
  const char c = text[at++];
  if (c == 'u' || c == 'U') {
    const std::string_view digits = text.substr(at, c == 'u' ? 4 : 8);
    at += std::min(digits.find_first_not_of(kDigits), digits.size());
    return ' ';
  }
  return c == 'n' ? '\n' : std::string_view("tr vfab").find(c) != std::string_view::npos ? ' ' : c;
}

// The macros that turn their argument into a string: by their definitions, or else their names.
class Stringifiers {
 public:
  explicit Stringifiers(const Tokens& tokens) {
    for (std::size_t i = 1; i + 3 < tokens.size(); ++i) {
      if (tokens[i].text != "define" || tokens[i - 1].text != "#") continue;
      std::size_t close = i + 2;
      while (close < i + 5 && text_at(tokens, close) != ")") ++close;
      const std::string_view body = text_at(tokens, close + 1);
      if (body.empty() || tokens[close + 1].starts_line) continue;
      if (body == "#" || has(body)) names_.insert(tokens[i + 1].text);
    }
    // One from a header shows by its use: a kernel in brackets, where a value belongs.
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].text == "(") open.push_back(i);
      if (tokens[i].text == ")" && !open.empty()) open.pop_back();
      if (open.empty() || !starts_kernel(tokens, i) || !is_name(tokens, open.back() - 1)) continue;
      if (is_any(text_at(tokens, open.back() - 2), {"=", "return", "(", "+=", "<<"})) {
        names_.insert(tokens[open.back() - 1].text);
      }
    }
  }

  bool has(std::string_view name) const {
    return names_.count(name) != 0 || name.find("STRINGI") != std::string_view::npos;
  }

 private:
  std::set<std::string_view> names_;
};

}  // namespace

void Decoded::add(std::string_view bytes, std::size_t origin, bool is_verbatim) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    origins.push_back(static_cast<std::uint32_t>(origin + (is_verbatim ? i : 0)));
  }
  text += bytes;
}

std::size_t past_brackets(const Tokens& tokens, std::size_t open) {
  std::size_t depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i].text == "(") ++depth;
    if (tokens[i].text == ")" && --depth == 0) return i + 1;
  }
  return tokens.size();
}

void decode(const Token& token, bool is_r, Piece& piece) {
  const std::string_view text = token.text;
  const char quote = text.front();
  if (quote != '"' && quote != '\'') {
    const std::size_t begin = text.find_first_of(is_r ? "([{" : "(") + 1;
    const std::size_t closer = begin - text.find_first_of("\"'");
    const std::size_t end = text.size() >= begin + closer ? text.size() - closer : text.size();
    piece.add(text.substr(begin, end - begin), token.offset + begin, true);
    piece.closer = token.offset + end;
    return;
  }
  const std::size_t quotes = !is_r && text.substr(0, 3) == std::string(3, quote) ? 3 : 1;
  const bool is_closed = text.size() >= 2 * quotes && text.back() == quote;
  const std::size_t end = text.size() - (is_closed ? quotes : 0);
  std::size_t at = quotes;
  while (at < end) {
    const std::size_t start = at++;
    const std::size_t beyond = text[start] == '\\' ? text.find_first_not_of(" \t\r", at) : at;
    if (text[start] != '\\' || at == end) {
      piece.add(text.substr(start, 1), token.offset + start, true);
    } else if (!is_r && beyond != std::string_view::npos && text[beyond] == '\n') {
      at = beyond + 1;
    } else {
      piece.add(std::string(1, escaped(text, at)), token.offset + start, false);
    }
  }
  piece.closer = token.offset + at;
}

std::vector<Piece> pieces_of(std::string_view text, const Tokens& tokens, Tokens& rest) {
  const Stringifiers stringifiers(tokens);
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < tokens.size();) {
    const Token& token = tokens[i];
    const std::string_view before = text_at(tokens, i - 1);
    const bool is_string =
        token.kind == TokenKind::string && !is_any(before, {"include", "extern"});
    const bool is_call = is_name(tokens, i) && text_at(tokens, i + 1) == "(" &&
                         before != "define" && stringifiers.has(token.text);
    if (!is_string && !is_call) {
      rest.push_back(token);
      ++i;
      continue;
    }
    if (pieces.empty() || pieces.back().end != i) pieces.emplace_back().first = i;
    Piece& piece = pieces.back();
    piece.end = is_string ? i + 1 : past_brackets(tokens, i + 1);
    if (is_string) {
      decode(token, false, piece);
    } else {
      const std::size_t begin = tokens[i + 1].offset + 1;
      piece.closer = std::max(begin, tokens[piece.end - 1].offset);
      piece.add(text.substr(begin, piece.closer - begin), begin, true);
    }
    i = piece.end;
  }
  return pieces;
}

}  // namespace strictgpu::source
