// The chunks of a knitr document.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/signature.h"
#include "source/pieces.h"

namespace strictgpu::source {

struct Chunk {
  std::string engine;  // in lower case
  std::optional<Precision> precision;
  bool is_allowed = false;  // by literals = "allow"
  std::size_t begin = 0;    // of its code, in the document
  std::size_t end = 0;
  Decoded code;  // without its options, and without the marks of a quotation
};

// Of R Markdown and Quarto, or of Sweave.
std::vector<Chunk> chunks_of(std::string_view text, bool is_sweave);

}  // namespace strictgpu::source
