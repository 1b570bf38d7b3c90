// One file of kernel text: its lines, and the characters in it that came from a typeset page.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/lexer.h"
#include "source/rule.h"

namespace strictgpu::source {

// A curly quote or its like, outside comments and strings, and the ASCII that was meant.
struct Typeset {
  std::uint32_t offset = 0;          // in the plain text
  std::uint32_t written_offset = 0;  // in the text as written
  std::uint32_t written_length = 0;
  std::string_view plain;
  std::string name;  // "a minus sign (U+2212)"
};

struct Excerpt {
  std::uint32_t line = 1;
  std::uint32_t column = 1;  // in characters, from 1
  std::string source;        // the line as written; of a long one, the part around the column
  std::string caret;         // spaces and a ^, to print under `source`
};

// A change to a text: `length` bytes at `offset` become `text`.
struct Edit {
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::string text;
};

// A text's tokens, and what its comments say.
struct Lexed {
  std::vector<Token> tokens;  // without comments, and with the end
  Permits permits;
  std::optional<Token> open_comment;  // one that is never closed
};

class TextFile {
 public:
  // `path` is empty for text that came from no file. `written` is UTF-8.
  TextFile(std::string path, std::string written);
  // Text from the strings or a chunk of `host`, where each byte has its origin. Its lines are the
  // host's.
  TextFile(std::shared_ptr<const TextFile> host, std::string decoded,
           std::vector<std::uint32_t> origins, bool is_chunk);

  const std::string& path() const { return path_; }
  const std::string& written() const { return written_; }

  // The text with typeset characters made plain. All offsets are into this.
  const std::string& text() const { return typeset_.empty() ? written_ : plain_; }
  const std::vector<Typeset>& typeset() const { return typeset_; }

  // Of text(). It is kept, as a header is read again for each branch and each file.
  const Lexed& lexed() const;
  // Frees the tokens, which nothing may still be using.
  void forget_tokens() const { lexed_.reset(); }

  std::uint32_t written_offset(std::uint32_t offset) const;
  std::uint32_t line_of(std::uint32_t offset) const;
  Excerpt excerpt(std::uint32_t offset) const { return written_excerpt(written_offset(offset)); }
  Excerpt written_excerpt(std::uint32_t at) const;  // an offset in the text as written

  bool is_embedded() const { return host_ != nullptr && !is_chunk_; }  // in strings
  bool is_chunk() const { return is_chunk_; }
  // An edit to written(), as one to the file that holds it. Empty if it would cut a string.
  std::optional<Edit> outermost(Edit edit) const;

  // "line 3 of util.h", and the excerpt on two more lines.
  std::string show(std::uint32_t offset) const;

 private:
  void find_typeset();
  std::uint32_t origin(std::uint32_t at) const;

  std::string path_;
  std::string written_;
  std::string plain_;
  std::vector<Typeset> typeset_;
  std::vector<std::uint32_t> line_starts_;
  // The characters before every 64th byte, so that columns are quick to find in one huge line.
  std::vector<std::uint32_t> characters_;
  std::shared_ptr<const TextFile> host_;
  std::vector<std::uint32_t> origins_;
  bool is_chunk_ = false;
  mutable std::unique_ptr<const Lexed> lexed_;
};

// Applies the edits in order of offset. One that overlaps an earlier one is left out.
std::string edited(std::string_view text, std::vector<Edit> edits);

}  // namespace strictgpu::source
