#include "explain/reading.h"

#include <algorithm>
#include <cstdlib>

namespace strictgpu::explain {

using source::TokenKind;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

namespace {

bool is_builtin_type(std::string_view word) {
  if (word.size() > 2 && word.substr(word.size() - 2) == "_t" &&
      (word.find("int") != std::string_view::npos || word == "size_t" || word == "ptrdiff_t")) {
    return true;
  }
  if (is_one_of(word,
                {"const",   "volatile",   "restrict",   "__restrict", "__restrict__", "__global",
                 "__local", "__constant", "__private",  "signed",     "unsigned",     "void",
                 "auto",    "bool",       "dim3",       "sg_real",    "sg_rng",       "sg_pair",
                 "sg_long", "struct",     "__device__", "inline",     "static"})) {
    return true;
  }
  word = word.substr(0, word.find_last_not_of("0123456789") + 1);
  return is_one_of(word, {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                          "longlong", "ulonglong", "float", "double", "__half"});
}

}  // namespace

Reading::Reading(std::string_view text) : tokens_(source::lex(text)) {
  find_places(text);
  find_contexts();
  find_types();
  find_tested_macros();
  for (std::size_t i = 0; i < size(); ++i) {
    if (is_code(i) && this->text(i + 1) == "(" && is_declared_here(i)) {
      functions_.insert(tokens_[i].text);
    }
  }
}

void Reading::find_places(std::string_view whole) {
  std::string file;
  std::uint32_t shift = 0;  // wraps around
  std::size_t scanned = 0;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const source::Token& token = tokens_[i];
    for (; scanned < token.offset; ++scanned) {
      if (whole[scanned] == '\n') line_start = scanned + 1;
    }
    if (token.starts_line && token.text == "#" && text(i + 1) == "line" && i + 3 < size()) {
      const auto line = std::strtoul(std::string(text(i + 2)).c_str(), nullptr, 10);
      shift = static_cast<std::uint32_t>(line) - token.line - 1;
      const std::string_view name = text(i + 3);
      if (tokens_[i + 3].kind == TokenKind::string) file = name.substr(1, name.size() - 2);
    }
    const auto column = static_cast<std::uint32_t>(token.offset - line_start + 1);
    places_.push_back({file, token.line + shift, column});
  }
}

void Reading::find_contexts() {
  struct Stream {
    std::size_t last;
    std::vector<std::size_t> open = {};
  };
  contexts_.assign(size(), {size(), size(), false, {}});
  const auto take = [&](Stream& stream, std::size_t i, std::string_view macro) {
    contexts_[i] = {stream.last, size(), true, macro};
    stream.last = i;
    if (text(i) == "(") stream.open.push_back(i);
    if (text(i) != ")" || stream.open.empty()) return;
    contexts_[i].opener = stream.open.back();
    stream.open.pop_back();
  };
  Stream code{size()};
  for (std::size_t i = 0; i < size();) {
    if (!tokens_[i].starts_line || text(i) != "#") {
      take(code, i++, {});
      continue;
    }
    std::size_t end = i + 1;
    while (end < size() && !tokens_[end].starts_line) ++end;
    if (text(i + 1) == "define" && i + 2 < end) {
      macros_.insert(text(i + 2));
      std::size_t body = i + 3;
      if (body < end && text(body) == "(" && !tokens_[body].spaced) {
        while (body < end && text(body - 1) != ")") ++body;
      }
      for (Stream macro{size()}; body < end; ++body) take(macro, body, text(i + 2));
    }
    i = end;
  }
}

// The names that end the declarators of a typedef.
void Reading::find_typedef_names(std::size_t start) {
  int depth = 0;
  for (std::size_t i = start; i < size() && depth >= 0; ++i) {
    if (contexts_[i].macro != contexts_[start].macro) continue;
    if (depth == 0 && is_one_of(text(i + 1), {";", ",", "[", "__attribute__"})) {
      if (tokens_[i].kind == TokenKind::identifier) types_.insert(text(i));
    }
    if (is_one_of(text(i), {"(", "{", "["})) ++depth;
    if (is_one_of(text(i), {")", "}", "]"})) --depth;
    if (depth == 0 && text(i) == ";") return;
  }
}

void Reading::find_types() {
  for (std::size_t i = 0; i + 1 < size(); ++i) {
    if (text(i) == "typedef") find_typedef_names(i);
    const bool names = is_one_of(text(i), {"struct", "class", "union", "enum", "typename"}) ||
                       (text(i) == "using" && text(i + 2) == "=");
    if (names && tokens_[i + 1].kind == TokenKind::identifier) types_.insert(text(i + 1));
  }
  // A macro that stands for a type may be made of one that is defined later.
  for (int round = 0; round < 3; ++round) {
    for (std::size_t i = 0; i < size(); ++i) {
      if (!ends_macro(i)) continue;
      std::size_t last = i;
      while (text(last) == "*") last = before(last);
      if (is_type(last)) types_.insert(contexts_[i].macro);
    }
  }
}

void Reading::find_tested_macros() {
  bool tests = false;
  for (std::size_t i = 0; i < size(); ++i) {
    if (tokens_[i].starts_line) {
      tests = text(i) == "#" && is_one_of(text(i + 1), {"if", "elif", "pragma"});
    }
    const bool only_asked = text(i - 1) == "defined" || text(i - 2) == "defined";
    if (tests && is_macro(text(i)) && !only_asked) tested_.insert(text(i));
  }
  for (std::size_t known = 0; known != tested_.size();) {
    known = tested_.size();
    for (std::size_t i = 0; i < size(); ++i) {
      if (is_for_preprocessor(i) && is_macro(text(i))) tested_.insert(text(i));
    }
  }
}

bool Reading::is_type(std::size_t i) const {
  if (i >= size() || is_one_of(text(before(i)), {".", "->"})) return false;
  return types_.count(text(i)) > 0 || is_builtin_type(text(i));
}

bool Reading::ends_operand(std::size_t i) const {
  while (is_one_of(text(i), {"++", "--"})) i = before(i);
  if (i >= size()) return false;
  if (tokens_[i].kind == TokenKind::identifier) {
    return !is_type(i) &&
           !is_one_of(text(i), {"return", "else", "do", "case", "sizeof", "operator", "new"});
  }
  if (tokens_[i].kind != TokenKind::punctuator || text(i) == "]") return true;
  const std::size_t opener = contexts_[i].opener;
  if (opener == size()) return false;
  const std::size_t head = before(opener);
  if (is_one_of(text(head), {"if", "for", "while", "switch", "constexpr", "decltype", "_Pragma",
                             "__attribute__", "__align__"})) {
    return false;
  }
  if (text(head) == "sizeof") return true;
  return !is_type(before(i)) && text(before(i)) != "*";  // else it is a cast
}

bool Reading::is_binary(std::size_t i) const {
  const std::size_t left = before(i);
  if (!ends_operand(left) || ends_macro(i) || i + 1 == size()) return false;
  if (is_one_of(text(i + 1), {")", ",", ">", "##"})) return false;
  if (text(i) != "*" || tokens_[left].kind != TokenKind::identifier) return true;
  // A type that is not known to be one, such as a macro's parameter.
  const std::string_view start = text(before(left));
  const bool is_lopsided = tokens_[i].spaced != tokens_[i + 1].spaced;
  return !is_one_of(start, {";", "}"}) && !is_type(before(left)) &&
         !(is_lopsided && !contexts_[i].macro.empty());
}

bool Reading::is_declared_here(std::size_t i) const {
  std::size_t left = before(i);
  while (is_one_of(text(left), {"*", "&"})) left = before(left);
  return tokens_[i].kind == TokenKind::identifier && is_type(left);
}

}  // namespace strictgpu::explain
