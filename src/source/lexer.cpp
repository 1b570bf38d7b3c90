#include "source/lexer.h"

namespace strictgpu::source {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Whether a name may hold other alphabets is the compiler's business.
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }

// The length of the backslash and newline at `at`, or 0. Compilers allow blanks between the two.
std::size_t continuation_at(std::string_view text, std::size_t at) {
  if (at >= text.size() || text[at] != '\\') return 0;
  std::size_t end = at + 1;
  while (end < text.size() && is_blank(text[end])) ++end;
  return end < text.size() && text[end] == '\n' ? end + 1 - at : 0;
}

}  // namespace

std::size_t Lexer::past_continuations(std::size_t at) const {
  while (const std::size_t length = continuation_at(text_, at)) at += length;
  return at;
}

char Lexer::peek(int ahead) const {
  std::size_t at = past_continuations(at_);
  for (; ahead > 0; --ahead) at = past_continuations(at + 1);
  return at < text_.size() ? text_[at] : '\0';
}

void Lexer::advance() {
  while (const std::size_t length = continuation_at(text_, at_)) {
    at_ += length;
    ++line_;
    continued_ = true;
  }
  if (at_ < text_.size() && text_[at_++] == '\n') ++line_;
}

// The quick way through a comment. It also stops wherever a line may end.
void Lexer::skip_until(char stop) {
  while (at_ < text_.size() && text_[at_] != stop && text_[at_] != '\n' && text_[at_] != '\\')
    ++at_;
}

Token Lexer::next() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c == '\n' || is_blank(c)) {
      if (c == '\n') {
        ++line_;
        starts_line_ = true;
      }
      spaced_ = true;
      ++at_;
    } else if (const std::size_t length = continuation_at(text_, at_)) {
      at_ += length;
      ++line_;
    } else {
      break;
    }
  }
  Token token;
  token.offset = at_;
  token.line = line_;
  token.spaced = spaced_;
  token.starts_line = starts_line_ || at_ == text_.size();
  if (at_ == text_.size()) return token;

  continued_ = false;
  token.kind = read_token();
  token.text = text_.substr(token.offset, at_ - token.offset);
  token.continued = continued_;
  spaced_ = token.kind == TokenKind::comment;
  starts_line_ = starts_line_ && token.kind == TokenKind::comment;
  return token;
}

TokenKind Lexer::read_token() {
  const char c = text_[at_];
  if (is_letter(c)) {
    if ((c == 'R' || c == 'u') && read_raw_string()) return TokenKind::string;
    while (at_ < text_.size() && (is_letter(text_[at_]) || is_digit(text_[at_]))) ++at_;
    while (is_letter(peek()) || is_digit(peek())) advance();
    return TokenKind::identifier;
  }
  if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
    read_number();
    return TokenKind::number;
  }
  if (c == '"' || c == '\'') {
    read_quoted(c);
    return c == '"' ? TokenKind::string : TokenKind::character;
  }
  if (c == '/' && peek(1) == '/') {
    while (!at_end() && peek() != '\n') {
      advance();
      skip_until('\n');
    }
    return TokenKind::comment;
  }
  if (c == '/' && peek(1) == '*') {
    read_block_comment();
    return TokenKind::comment;
  }
  read_punctuator();
  return TokenKind::punctuator;
}

void Lexer::read_number() {
  char last = '\0';
  for (;;) {
    const char c = peek();
    const bool exponent = last == 'e' || last == 'E' || last == 'p' || last == 'P';
    const bool separator = c == '\'' && (is_digit(peek(1)) || is_letter(peek(1)));
    if (!is_digit(c) && !is_letter(c) && c != '.' && !separator &&
        !(exponent && (c == '+' || c == '-'))) {
      return;
    }
    last = c;
    advance();
  }
}

// A quote that is never closed ends with its line, as the apostrophe in skipped prose must.
void Lexer::read_quoted(char quote) {
  advance();
  while (!at_end() && peek() != '\n') {
    const char c = peek();
    advance();
    if (c == quote) return;
    if (c == '\\' && peek() != '\n') advance();
  }
}

// C++'s R"tag(...)tag", in which nothing is special. One that is never closed takes the rest.
bool Lexer::read_raw_string() {
  constexpr std::size_t kLongestTag = 16;
  const std::size_t start = at_ + (text_.substr(at_, 2) == "u8" ? 2 : 0);
  if (text_.substr(start, 2) != "R\"") return false;
  const std::string_view head = text_.substr(start + 2, kLongestTag + 1);
  const std::size_t length = head.find_first_of("() \\\t\r\n\"");
  if (length == std::string_view::npos || head[length] != '(') return false;
  const std::string closer = ')' + std::string(head.substr(0, length)) + '"';
  const std::size_t found = text_.find(closer, start + 3 + length);
  const std::size_t end = found == std::string_view::npos ? text_.size() : found + closer.size();
  for (; at_ < end; ++at_) {
    if (text_[at_] == '\n') ++line_;
  }
  return true;
}

void Lexer::read_block_comment() {
  advance();
  advance();
  while (at_ < text_.size()) {
    skip_until('*');
    const bool star = peek() == '*';
    advance();
    if (star && peek() == '/') {
      advance();
      return;
    }
  }
}

void Lexer::read_punctuator() {
  const char first = text_[at_++];
  const char second = peek();
  bool doubles = false;
  bool assigns = false;
  switch (first) {
    case '<':
    case '>':
    case '+':
    case '-':
    case '&':
    case '|':
      doubles = assigns = true;
      break;
    case '#':
    case ':':
      doubles = true;
      break;
    case '*':
    case '/':
    case '%':
    case '^':
    case '!':
    case '=':
      assigns = true;
      break;
    case '.':
      if (second == '.' && peek(1) == '.') {
        advance();
        advance();
      }
      return;
    default:
      return;
  }
  if (doubles && second == first) {
    advance();
    if ((first == '<' || first == '>') && peek() == '=') advance();
  } else if ((assigns && second == '=') || (first == '-' && second == '>')) {
    advance();
  }
}

std::vector<Token> lex(std::string_view text) {
  std::vector<Token> tokens;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind != TokenKind::comment) tokens.push_back(token);
  }
  return tokens;
}

std::string spelling(const Token& token) {
  std::string joined;
  for (std::size_t at = 0; at < token.text.size();) {
    const std::size_t length = continuation_at(token.text, at);
    if (length == 0) joined += token.text[at];
    at += length == 0 ? 1 : length;
  }
  return joined;
}

}  // namespace strictgpu::source
