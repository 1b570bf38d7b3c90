// The strings of a host program, decoded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source/signs.h"

namespace strictgpu::source {

// Stands for what the host program puts between two strings, such as the name of a type.
inline constexpr std::string_view kHole = "sg_hole";

// Decoded text, with the place in the host's text of each byte.
struct Decoded {
  std::string text;
  std::vector<std::uint32_t> origins;

  void add(std::string_view bytes, std::size_t origin, bool is_verbatim);
};

// One string, or several that the program joins.
struct Piece : Decoded {
  std::size_t first = 0;  // token
  std::size_t end = 0;
  std::size_t closer = 0;  // the offset of its last quote or bracket
  bool has_holes = false;
};

std::size_t past_brackets(const Tokens& tokens, std::size_t open);

// Adds the string to the piece.
void decode(const Token& token, bool is_r, Piece& piece);

// Of C, C++ or Python. Their tokens are taken out of `tokens` to give `rest`.
std::vector<Piece> pieces_of(std::string_view text, const Tokens& tokens, Tokens& rest);

// Of R, where c() and paste() join them. Those that are host code are left out.
std::vector<Piece> pieces_of_r(const Tokens& tokens);

}  // namespace strictgpu::source
