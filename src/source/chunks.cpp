#include "source/chunks.h"

#include <algorithm>

namespace strictgpu::source {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;

// The value of `name = "value"`, or of YAML's `name: value`. An R expression gives nothing.
std::string option(std::string_view options, std::string_view name) {
  const Tokens tokens = lex(options);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].text != name || !is_any(tokens[i + 1].text, {"=", ":"})) continue;
    const std::string_view value = tokens[i + 2].text;
    if (value.size() > 2 && (value[0] == '"' || value[0] == '\'')) {
      return std::string(value.substr(1, value.size() - 2));
    }
    if (tokens[i + 1].text == ":") return std::string(value);
  }
  return {};
}

void read_options(std::string_view options, Chunk& chunk) {
  const std::string engine = option(options, "engine");
  if (!engine.empty()) chunk.engine = lower_case(engine);
  const std::string precision = option(options, "precision");
  if (precision == "single") chunk.precision = Precision::f32;
  if (precision == "double") chunk.precision = Precision::f64;
  chunk.is_allowed |= option(options, "literals") == "allow";
}

std::size_t ticks_in(std::string_view line) {
  return std::min(line.find_first_not_of('`'), line.size());
}

// `line` is without its indent.
std::optional<Chunk> opened_by(std::string_view line, bool is_sweave) {
  Chunk chunk;
  chunk.engine = "r";
  if (is_sweave) {
    if (line.substr(0, 2) != "<<" || line.find(">>=") == kAbsent) return std::nullopt;
  } else {
    const std::size_t brace = line.find_first_not_of("` \t");
    if (ticks_in(line) < 3 || brace == kAbsent || line[brace] != '{') return std::nullopt;
    line.remove_prefix(brace + 1);
    const Token engine = Lexer(line).next();
    if (engine.kind != TokenKind::identifier) return std::nullopt;
    chunk.engine = lower_case(engine.text);
  }
  read_options(line, chunk);
  return chunk;
}

}  // namespace

std::vector<Chunk> chunks_of(std::string_view text, bool is_sweave) {
  std::vector<Chunk> chunks;
  bool is_open = false;
  bool is_quoted = false;
  std::size_t ticks = 0;
  for (std::size_t at = 0, next = 0; at < text.size(); at = next) {
    next = std::min(text.find('\n', at), text.size() - 1) + 1;
    const std::string_view whole = text.substr(at, next - at);
    const std::size_t indent = whole.find_first_not_of(is_open && !is_quoted ? " \t" : " \t>");
    const std::string_view line = whole.substr(std::min(indent, whole.size()));
    const bool is_fence = is_sweave || !is_open || ticks_in(line) >= ticks;
    if (std::optional<Chunk> chunk = is_fence ? opened_by(line, is_sweave) : std::nullopt) {
      chunk->begin = chunk->end = next;
      chunks.push_back(std::move(*chunk));
      is_open = true;
      is_quoted = whole.find('>') < indent;
      ticks = ticks_in(line);
    } else if (is_sweave ? line.substr(0, 1) == "@"
                         : is_fence && line.find_first_not_of("` \t\r\n") == kAbsent) {
      is_open = false;
    } else if (is_open && line.substr(0, 2) == "#|") {
      read_options(line, chunks.back());
    } else if (is_open) {
      chunks.back().code.add(line, next - line.size(), true);
      chunks.back().end = next;
    }
  }
  return chunks;
}

}  // namespace strictgpu::source
