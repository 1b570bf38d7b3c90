#include "source/text_file.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

namespace strictgpu::source {
namespace {

constexpr std::uint32_t kStride = 64;
constexpr std::uint32_t kContext = 160;  // bytes of a line shown on each side of a column

struct Lookalike {
  char32_t first;
  char32_t last;
  std::string_view plain;
  const char* name;
};

constexpr std::array<Lookalike, 21> kLookalikes{{
    {0x00A0, 0x00A0, " ", "a non-breaking space"},
    {0x00AD, 0x00AD, "", "a soft hyphen"},
    {0x00B7, 0x00B7, "*", "a middle dot"},
    {0x00D7, 0x00D7, "*", "a times sign"},
    {0x00F7, 0x00F7, "/", "a division sign"},
    {0x2000, 0x200A, " ", "a typeset space"},
    {0x200B, 0x200F, "", "an invisible character"},
    {0x2010, 0x2015, "-", "a dash"},
    {0x2018, 0x201B, "'", "a curly quote"},
    {0x201C, 0x201F, "\"", "a curly quote"},
    {0x202F, 0x202F, " ", "a non-breaking space"},
    {0x205F, 0x205F, " ", "a typeset space"},
    {0x2060, 0x2060, "", "an invisible character"},
    {0x2212, 0x2212, "-", "a Unicode minus sign"},
    {0x2215, 0x2215, "/", "a division slash"},
    {0x2217, 0x2217, "*", "a typeset asterisk"},
    {0x2260, 0x2260, "!=", "a not-equal sign"},
    {0x2264, 0x2264, "<=", "a less-or-equal sign"},
    {0x2265, 0x2265, ">=", "a greater-or-equal sign"},
    {0x3000, 0x3000, " ", "a wide space"},
    {0xFEFF, 0xFEFF, "", "a byte-order mark"},
}};

bool is_trailing(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

// The code point and length of a character of two or three bytes, as all lookalikes are.
std::pair<char32_t, std::uint32_t> character_at(std::string_view text) {
  const unsigned lead = static_cast<unsigned char>(text[0]);
  const std::uint32_t length = (lead & 0xE0U) == 0xC0U ? 2 : (lead & 0xF0U) == 0xE0U ? 3 : 0;
  if (length == 0 || length > text.size()) return {0, 0};
  char32_t code = lead & (length == 2 ? 0x1FU : 0x0FU);
  for (std::uint32_t i = 1; i < length; ++i) {
    if (!is_trailing(text[i])) return {0, 0};
    code = code << 6U | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  return {code, length};
}

}  // namespace

TextFile::TextFile(std::string path, std::string written)
    : path_(std::move(path)), written_(std::move(written)), line_starts_{0} {
  std::uint32_t characters = 0;
  unsigned bits = 0;
  for (std::uint32_t at = 0; at < written_.size(); ++at) {
    const char c = written_[at];
    if (at % kStride == 0) characters_.push_back(characters);
    if (c == '\n') line_starts_.push_back(at + 1);
    characters += is_trailing(c) ? 0 : 1;
    bits |= static_cast<unsigned char>(c);
  }
  characters_.push_back(characters);
  if (bits >= 0x80) find_typeset();
}

TextFile::TextFile(std::shared_ptr<const TextFile> host, std::string decoded,
                   std::vector<std::uint32_t> origins, bool is_chunk)
    : TextFile(host->path(), std::move(decoded)) {
  host_ = std::move(host);
  origins_ = std::move(origins);
  is_chunk_ = is_chunk;
}

const Lexed& TextFile::lexed() const {
  if (lexed_) return *lexed_;
  auto lexed = std::make_unique<Lexed>();
  Lexer lexer(text());
  std::uint32_t logical_line = 1;
  do {
    Token token = lexer.next();
    for (;; token = lexer.next()) {
      if (token.starts_line) logical_line = token.line;
      if (token.kind != TokenKind::comment) break;
      const std::string_view comment = token.text;
      if (Permits::is_permit(comment)) {
        const std::uint32_t line = line_of(static_cast<std::uint32_t>(token.offset));
        lexed->permits.add(comment, host_ ? line : logical_line, host_ ? line : lexer.line());
      }
      if (comment.substr(0, 2) == "/*" &&
          (comment.size() < 4 || comment.substr(comment.size() - 2) != "*/")) {
        lexed->open_comment = token;
      }
    }
    lexed->tokens.push_back(token);
  } while (lexed->tokens.back().kind != TokenKind::end);
  lexed_ = std::move(lexed);
  return *lexed_;
}

std::uint32_t TextFile::origin(std::uint32_t at) const {
  return origins_[std::min<std::size_t>(at, origins_.size() - 1)];
}

std::optional<Edit> TextFile::outermost(Edit edit) const {
  if (!host_) return edit;
  const std::uint32_t offset = origin(edit.offset);
  if (host_->written_.compare(offset, edit.length, written_, edit.offset, edit.length) != 0 ||
      (!is_chunk_ && edit.text.find_first_of("\"'\\") != std::string::npos)) {
    return std::nullopt;
  }
  edit.offset = offset;
  return edit;
}

void TextFile::find_typeset() {
  std::size_t copied = 0;
  Lexer lexer(written_);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    // The lexer takes every byte outside ASCII for a letter.
    if (token.kind != TokenKind::identifier && token.kind != TokenKind::number) continue;
    for (std::size_t i = 0; i < token.text.size(); ++i) {
      const auto [code, length] = character_at(token.text.substr(i));
      if (length == 0) continue;
      for (const Lookalike& lookalike : kLookalikes) {
        if (code < lookalike.first || code > lookalike.last) continue;
        const std::size_t at = token.offset + i;
        std::array<char, 16> number{};
        std::snprintf(number.data(), number.size(), " (U+%04X)", static_cast<unsigned>(code));
        plain_.append(written_, copied, at - copied);
        typeset_.push_back({static_cast<std::uint32_t>(plain_.size()),
                            static_cast<std::uint32_t>(at), length, lookalike.plain,
                            std::string(lookalike.name) + number.data()});
        plain_ += lookalike.plain;
        copied = at + length;
      }
    }
  }
  if (!typeset_.empty()) plain_.append(written_, copied);
}

std::uint32_t TextFile::written_offset(std::uint32_t offset) const {
  const auto after = std::partition_point(typeset_.begin(), typeset_.end(), [&](const Typeset& t) {
    return t.offset + t.plain.size() <= offset;
  });
  if (after != typeset_.end() && after->offset <= offset) return after->written_offset;
  if (after == typeset_.begin()) return offset;
  const Typeset& last = *(after - 1);
  const auto beyond = offset - last.offset - static_cast<std::uint32_t>(last.plain.size());
  return last.written_offset + last.written_length + beyond;
}

std::uint32_t TextFile::line_of(std::uint32_t offset) const {
  const std::vector<std::uint32_t>& starts = host_ ? host_->line_starts_ : line_starts_;
  const std::uint32_t at = host_ ? origin(written_offset(offset)) : written_offset(offset);
  return static_cast<std::uint32_t>(std::upper_bound(starts.begin(), starts.end(), at) -
                                    starts.begin());
}

Excerpt TextFile::written_excerpt(std::uint32_t at) const {
  if (host_) return host_->written_excerpt(origin(at));
  const auto characters_before = [&](std::uint32_t end) {
    std::uint32_t count = characters_[end / kStride];
    for (std::uint32_t i = end - end % kStride; i < end; ++i) {
      count += is_trailing(written_[i]) ? 0 : 1;
    }
    return count;
  };
  const auto after = std::upper_bound(line_starts_.begin(), line_starts_.end(), at);
  const std::uint32_t start = *(after - 1);
  auto end = after == line_starts_.end() ? static_cast<std::uint32_t>(written_.size()) : *after - 1;
  if (end > at && written_[end - 1] == '\r') --end;

  std::uint32_t from = at - start > kContext ? at - kContext / 2 : start;
  std::uint32_t to = end - at > kContext ? at + kContext / 2 : end;
  while (from < at && is_trailing(written_[from])) ++from;
  while (to > at && to < end && is_trailing(written_[to])) --to;

  Excerpt excerpt;
  excerpt.line = static_cast<std::uint32_t>(after - line_starts_.begin());
  excerpt.column = characters_before(at) - characters_before(start) + 1;
  if (from > start) {
    excerpt.source = "...";
    excerpt.caret = "   ";
  }
  excerpt.source.append(written_, from, to - from);
  if (to < end) excerpt.source += "...";
  for (std::uint32_t i = from; i < at; ++i) {
    if (!is_trailing(written_[i])) excerpt.caret += written_[i] == '\t' ? '\t' : ' ';
  }
  excerpt.caret += '^';
  return excerpt;
}

std::string TextFile::show(std::uint32_t offset) const {
  const Excerpt place = excerpt(offset);
  return "line " + std::to_string(place.line) + (path_.empty() ? "" : " of " + path_) + ":\n  " +
         place.source + "\n  " + place.caret;
}

std::string edited(std::string_view text, std::vector<Edit> edits) {
  std::stable_sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) {
    return std::pair(a.offset, a.length != 0) < std::pair(b.offset, b.length != 0);
  });
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    if (edit.offset < copied) continue;
    result += text.substr(copied, edit.offset - copied);
    result += edit.text;
    copied = edit.offset + edit.length;
  }
  result += text.substr(copied);
  return result;
}

}  // namespace strictgpu::source
