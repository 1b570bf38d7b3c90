#include "source/library.h"

#include <algorithm>

#include "core/error.h"
#include "source/lexer.h"

namespace strictgpu::source {
namespace {

bool is_ours(const Token& token) {
  const std::string_view prefix = token.text.substr(0, 3);
  return token.kind == TokenKind::identifier && (prefix == "sg_" || prefix == "SG_");
}

bool is_one_of(const Token& token, std::string_view letters) {
  return token.text.size() == 1 && letters.find(token.text[0]) != std::string_view::npos;
}

std::size_t end_of(const Token& token) { return token.offset + token.text.size(); }

// Follows the nesting of a file's tokens.
struct Place {
  int brackets = 0, conditionals = 0;
  bool in_directive = false, in_initialiser = false;

  void enter(const std::vector<Token>& tokens, std::size_t i) {
    const Token& token = tokens[i];
    if (token.starts_line) in_directive = token.text == "#";
    if (in_directive) {
      if (i == 0 || !tokens[i - 1].starts_line || tokens[i - 1].text != "#") return;
      if (token.text.substr(0, 2) == "if") ++conditionals;
      if (token.text == "endif") --conditionals;
      return;
    }
    if (is_one_of(token, "{([")) ++brackets;
    if (is_one_of(token, "})]")) --brackets;
    if (brackets == 0 && is_one_of(token, "=;")) in_initialiser = token.text == "=";
  }

  bool declares(const std::vector<Token>& tokens, std::size_t i) const {
    if (brackets != 0 || i == 0) return false;
    if (in_directive) return tokens[i - 1].text == "define";
    return !in_initialiser && i + 1 < tokens.size() && is_one_of(tokens[i + 1], "([=;");
  }
};

}  // namespace

void KernelLibrary::add(std::string_view text) {
  const std::vector<Token> tokens = lex(text);
  Place place;
  Chunk chunk;
  std::size_t first = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    place.enter(tokens, i);
    if (is_ours(tokens[i])) {
      std::string name(tokens[i].text);
      if (!place.declares(tokens, i)) {
        chunk.uses.push_back(std::move(name));
      } else if (defined_in_.emplace(name, chunks_.size()).first->second != chunks_.size()) {
        throw Error(ErrorKind::internal, "The kernel library defines " + name + " twice.");
      }
    }
    if (i + 1 < tokens.size()) {
      const std::string_view gap =
          text.substr(end_of(tokens[i]), tokens[i + 1].offset - end_of(tokens[i]));
      const bool blank = gap.find("\n\n") != gap.npos || gap.find("\n\r\n") != gap.npos;
      if (!blank || place.brackets != 0 || place.conditionals != 0) continue;
    }
    chunk.text = text.substr(tokens[first].offset, end_of(tokens[i]) - tokens[first].offset);
    chunks_.push_back(std::move(chunk));
    chunk = {};
    first = i + 1;
  }
}

void KernelLibrary::append(std::size_t chunk, std::vector<bool>& seen, std::string& text) const {
  if (seen[chunk]) return;
  seen[chunk] = true;
  for (const std::string& name : chunks_[chunk].uses) {
    const auto found = defined_in_.find(name);
    if (found != defined_in_.end()) append(found->second, seen, text);
  }
  text += chunks_[chunk].text + "\n\n";
}

KernelLibrary::Linked KernelLibrary::link(std::string_view program) const {
  Linked linked;
  std::vector<bool> seen(chunks_.size());
  for (const Token& token : lex(program)) {
    if (!is_ours(token)) continue;
    const auto found = defined_in_.find(std::string(token.text));
    if (found == defined_in_.end()) continue;
    append(found->second, seen, linked.text);
    if (std::find(linked.names.begin(), linked.names.end(), found->first) == linked.names.end()) {
      linked.names.push_back(found->first);
    }
  }
  for (const auto& [name, chunk] : defined_in_) {
    if (seen[chunk]) linked.defined.insert(name);
  }
  return linked;
}

}  // namespace strictgpu::source
