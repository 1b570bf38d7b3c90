// Cuts OpenCL C or CUDA C++ text into preprocessing tokens. It accepts any bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace strictgpu::source {

enum class TokenKind : std::uint8_t {
  end,
  identifier,
  number,
  string,
  character,
  punctuator,  // also any byte that starts nothing else
  comment,
};

struct Token {
  std::string_view text;  // a view of the lexer's text, as written
  std::size_t offset = 0;
  std::uint32_t line = 1;  // where it starts
  TokenKind kind = TokenKind::end;
  bool starts_line = false;  // nothing but space and comments precedes it on its logical line
  bool spaced = false;       // follows space or a comment
  bool continued = false;    // has a backslash and newline inside; see spelling()
};

class Lexer {
 public:
  // `text` must outlive the lexer and its tokens.
  explicit Lexer(std::string_view text) : text_(text) {}

  // The next token, which may be a comment; TokenKind::end from the end of the text on.
  Token next();

  // The line of the last character read.
  std::uint32_t line() const { return line_; }

 private:
  std::size_t past_continuations(std::size_t at) const;
  char peek(int ahead = 0) const;
  void advance();
  void skip_until(char stop);
  bool at_end() const { return past_continuations(at_) >= text_.size(); }
  TokenKind read_token();
  void read_number();
  void read_quoted(char quote);
  bool read_raw_string();
  void read_block_comment();
  void read_punctuator();

  std::string_view text_;
  std::size_t at_ = 0;
  std::uint32_t line_ = 1;
  bool starts_line_ = true;
  bool spaced_ = false;
  bool continued_ = false;
};

// Every token but comments and the end.
std::vector<Token> lex(std::string_view text);

// The token's text with continued lines joined.
std::string spelling(const Token& token);

}  // namespace strictgpu::source
