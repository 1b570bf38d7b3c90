#include "source/embedded.h"

#include <algorithm>

#include "source/signs.h"

namespace strictgpu::source {
namespace {

// Stands for what the host program puts between two strings, such as the name of a type.
constexpr std::string_view kHole = "sg_hole";

std::string_view extension_of(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos ? std::string_view() : path.substr(dot + 1);
}

// Decoded text, with the place in the host's text of each byte.
struct Decoded {
  std::string text;
  std::vector<std::uint32_t> origins;

  void add(std::string_view bytes, std::size_t origin, bool is_verbatim) {
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      origins.push_back(static_cast<std::uint32_t>(origin + (is_verbatim ? i : 0)));
    }
    text += bytes;
  }
};

// One string, or several that stand side by side.
struct Piece : Decoded {
  std::size_t first = 0;  // token
  std::size_t end = 0;
  std::size_t closer = 0;  // the offset of its last quote or bracket
};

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
  return c == 'n' ? '\n' : std::string_view("tr vfab").find(c) != std::string_view::npos ? ' ' : c;
}

void decode(const Token& token, Piece& piece) {
  const std::string_view text = token.text;
  const char quote = text.front();
  if (quote != '"' && quote != '\'') {
    const std::size_t begin = text.find('(') + 1;
    const std::size_t closer = begin - text.find('"');
    const std::size_t end = text.size() >= begin + closer ? text.size() - closer : text.size();
    piece.add(text.substr(begin, end - begin), token.offset + begin, true);
    piece.closer = token.offset + end;
    return;
  }
  const std::size_t quotes = text.substr(0, 3) == std::string(3, quote) ? 3 : 1;
  const bool is_closed = text.size() >= 2 * quotes && text.back() == quote;
  const std::size_t end = text.size() - (is_closed ? quotes : 0);
  std::size_t at = quotes;
  while (at < end) {
    const std::size_t start = at++;
    const std::size_t beyond = text.find_first_not_of(" \t\r", at);
    if (text[start] != '\\' || at == end) {
      piece.add(text.substr(start, 1), token.offset + start, true);
    } else if (beyond != std::string_view::npos && text[beyond] == '\n') {
      at = beyond + 1;
    } else {
      piece.add(std::string(1, escaped(text, at)), token.offset + start, false);
    }
  }
  piece.closer = token.offset + at;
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
  }

  bool has(std::string_view name) const {
    return names_.count(name) != 0 || name.find("STRINGI") != std::string_view::npos;
  }

 private:
  std::set<std::string_view> names_;
};

std::size_t past_brackets(const Tokens& tokens, std::size_t open) {
  std::size_t depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i].text == "(") ++depth;
    if (tokens[i].text == ")" && --depth == 0) return i + 1;
  }
  return tokens.size();
}

std::vector<Piece> pieces_of(std::string_view text, const Tokens& tokens, Embedded& found) {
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
      found.has_own_device_code |= is_device_word(tokens, i);
      ++i;
      continue;
    }
    if (pieces.empty() || pieces.back().end != i) pieces.emplace_back().first = i;
    Piece& piece = pieces.back();
    piece.end = is_string ? i + 1 : past_brackets(tokens, i + 1);
    if (is_string) {
      decode(token, piece);
    } else {
      const std::size_t begin = tokens[i + 1].offset + 1;
      piece.closer = std::max(begin, tokens[piece.end - 1].offset);
      piece.add(text.substr(begin, piece.closer - begin), begin, true);
    }
    i = piece.end;
  }
  return pieces;
}

// What stands between two strings: nothing but the means to join them, a newline, or a value.
std::string_view filling(const Tokens& tokens, std::size_t begin, std::size_t end) {
  std::string_view result;
  for (std::size_t i = begin; i < end; ++i) {
    if (is_any(tokens[i].text, {"if", "for", "while", "switch"})) {
      i = past_brackets(tokens, i + 1) - 1;
    } else if (tokens[i].text == "endl") {
      if (result.empty()) result = "\n";
    } else if (is_name(tokens, i) && tokens[i].text != "std" &&
               (i == begin || is_any(tokens[i - 1].text, {"(", "+", "<<", "+="}))) {
      return kHole;
    }
  }
  return result;
}

class Joiner {
 public:
  Joiner(const Tokens& host, Embedded& found) : host_(host), found_(found) {}

  // A piece that is not code by itself still belongs to code that the last one left unfinished.
  void offer(const Piece& piece, bool is_known) {
    const Tokens tokens = lex(piece.text);
    const bool continues = last_ != nullptr && is_unfinished_ && !leaves_function(piece);
    if (!continues && !is_known && !is_code(tokens)) {
      is_unfinished_ = false;
      return;
    }
    if (last_ != nullptr) {
      const std::string_view between = continues ? filling(host_, last_->end, piece.first) : "\n";
      found_.has_holes |= between == kHole;
      code_.add(between, last_->closer, false);
    }
    if (!continues) depth_ = 0;
    code_.text += piece.text;
    code_.origins.insert(code_.origins.end(), piece.origins.begin(), piece.origins.end());
    last_ = &piece;
    follow(tokens, piece.text, continues);
  }

  Decoded take() {
    code_.add("\n", last_->closer, false);
    return std::move(code_);
  }

 private:
  // A closing brace in the first column ends the host's function or array.
  bool leaves_function(const Piece& piece) const {
    for (std::size_t i = last_->end; i < piece.first; ++i) {
      if (host_[i].text == "}" && host_[i].starts_line && host_[i].offset > 0 &&
          *(host_[i].text.data() - 1) == '\n') {
        return true;
      }
    }
    return false;
  }

  void follow(const Tokens& tokens, std::string_view text, bool continues) {
    bool in_directive = continues && in_directive_;
    for (const Token& token : tokens) {
      if (token.starts_line && (token.line > 1 || !in_directive)) in_directive = token.text == "#";
      if (in_directive) continue;
      depth_ += token.text == "{" ? 1 : token.text == "}" && depth_ > 0 ? -1 : 0;
      is_unfinished_ = depth_ > 0 || !is_any(token.text, {"}", ";"});
    }
    const std::size_t last = tokens.empty() ? 0 : tokens.back().offset;
    const bool was_in_directive = in_directive_;
    in_directive_ = in_directive && text.find('\n', last) == std::string_view::npos;
    if (in_directive || was_in_directive) is_unfinished_ = in_directive_ || depth_ > 0;
  }

  const Tokens& host_;
  Embedded& found_;
  Decoded code_;
  const Piece* last_ = nullptr;
  int depth_ = 0;
  bool is_unfinished_ = false;
  bool in_directive_ = false;
};

}  // namespace

Embedded find_embedded(const std::shared_ptr<const TextFile>& host) {
  Embedded found;
  const std::string_view text = host->written();
  Tokens tokens;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind != TokenKind::comment) {
      tokens.push_back(token);
    } else if (says_allow(token.text)) {
      found.allowed.insert(token.line);
    }
  }
  const std::string_view extension = extension_of(host->path());
  const bool is_script = is_any(extension, {"R", "r", "py"}) ||
                         (!is_any(extension, {"cl", "cu"}) && starts_as_script(tokens));
  if (is_script) tokens = lex_script(text);
  found.is_host_program = is_script ||
                          is_any(extension, {"cu", "cuh", "c", "cc", "cpp", "cxx", "hpp"}) ||
                          (!is_any(extension, {"cl", "ocl"}) && has(tokens, is_host_word));

  const std::vector<Piece> pieces = pieces_of(text, tokens, found);
  found.has_own_device_code &= !is_script;
  // A file that is one string, for a host program to #include, needs no other sign.
  const bool is_one_string = pieces.size() == 1 && pieces[0].first == 0 &&
                             pieces[0].end + 1 >= tokens.size() && is_code(lex(pieces[0].text));
  const bool has_code = std::any_of(pieces.begin(), pieces.end(), [&](const Piece& piece) {
    const Tokens words = lex(piece.text);
    return found.has_own_device_code ? has(words, starts_kernel) && words.size() > 3
                                     : has(words, is_device_word) && is_code(words);
  });
  if (!has_code && !is_one_string) return found;
  Joiner joiner(tokens, found);
  for (const Piece& piece : pieces) joiner.offer(piece, has(lex(piece.text), starts_kernel));
  Decoded code = joiner.take();
  found.has_holes |= has(lex(code.text), is_placeholder);
  found.code =
      std::make_shared<const TextFile>(host, std::move(code.text), std::move(code.origins));
  return found;
}

}  // namespace strictgpu::source
