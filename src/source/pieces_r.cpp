// Follows c(), paste() and their kin, without running R.
#include <algorithm>
#include <set>

#include "source/pieces.h"

namespace strictgpu::source {
namespace {

constexpr int kDeepest = 16;

bool is_string(const Tokens& tokens, std::size_t i) {
  return i < tokens.size() && tokens[i].kind == TokenKind::string;
}

class Reader {
 public:
  explicit Reader(const Tokens& tokens) : tokens_(tokens), after_(tokens.size()), kernels_{0} {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view text = tokens[i].text;
      after_[i] = i + 1;
      if (is_any(text, {"(", "[", "{"})) open.push_back(i);
      if (is_any(text, {")", "]", "}"}) && !open.empty()) {
        after_[open.back()] = i + 1;
        open.pop_back();
      }
      kernels_.push_back(kernels_.back() + (is_string(tokens, i) && mentions_kernel(text) ? 1 : 0));
    }
  }

  std::vector<Piece> run() {
    std::vector<Piece> pieces;
    for (std::size_t i = 0; i < tokens_.size();) {
      if (is_call(i, {"cppFunction", "evalCpp", "cxxfunction", "cpp_function"})) {
        i = after_[i + 1];
        continue;
      }
      Piece piece;
      piece.first = i;
      piece.end = is_string(tokens_, i) ? i + 1 : is_joining(i) ? after_[i + 1] : i;
      if (piece.end == i || !add({i, piece.end}, "\n", 0, piece)) {
        ++i;
        continue;
      }
      i = piece.end;
      if (!piece.text.empty()) pieces.push_back(std::move(piece));
    }
    return pieces;
  }

 private:
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  bool is_call(std::size_t i, std::initializer_list<std::string_view> names) const {
    return text_at(tokens_, i + 1) == "(" && after_[i + 1] > i + 2 &&
           is_any(tokens_[i].text, names);
  }

  bool is_joining(std::size_t i) const {
    return is_call(i, {"c", "paste", "paste0", "cat", "sprintf", "glue", "str_c"});
  }

  // False if a kernel is in a part that we cannot follow; its strings are then taken one by one.
  bool add(Range value, const std::string& collapse, int depth, Piece& piece) const {
    while (value.end > value.begin + 2 && tokens_[value.begin + 1].text == "::") value.begin += 2;
    const std::size_t i = value.begin;
    if (value.end <= i) return true;
    if (is_string(tokens_, i) && value.end == i + 1) {
      decode(tokens_[i], true, piece);
      return true;
    }
    if (depth < kDeepest && is_joining(i) && after_[i + 1] == value.end) {
      return add_call(i, collapse, depth + 1, piece);
    }
    if (depth < kDeepest && is_call(i, {"if"})) {
      // Either arm may be taken, so both are read.
      std::size_t otherwise = after_[i + 1];
      while (otherwise < value.end && tokens_[otherwise].text != "else") {
        otherwise = after_[otherwise];
      }
      if (otherwise == value.end)
        return add({after_[i + 1], otherwise}, collapse, depth + 1, piece);
      if (is_statement(otherwise - 1)) {
        const bool is_read = add({after_[i + 1], otherwise}, collapse, depth + 1, piece);
        piece.add("\n", piece.closer, false);
        return is_read && add({otherwise + 1, value.end}, collapse, depth + 1, piece);
      }
    }
    // What comes before or after all the code is a text of its own, such as a header.
    if (!is_at_top(piece.text)) {
      piece.add(kHole, tokens_[i].offset, false);
      piece.has_holes = true;
    }
    return kernels_[value.end] == kernels_[i];
  }

  bool is_statement(std::size_t i) const {
    return is_string(tokens_, i) && tokens_[i].text.find_first_of(";#") != std::string_view::npos;
  }

  static bool is_at_top(std::string_view text) {
    const std::size_t last = text.find_last_not_of(" \t\n");
    if (last == std::string_view::npos) return true;
    return text[last] == '}' && text.size() < 100'000 &&
           std::count(text.begin(), text.end(), '{') == std::count(text.begin(), text.end(), '}');
  }

  bool add_call(std::size_t name, std::string collapse, int depth, Piece& piece) const {
    const std::string_view function = tokens_[name].text;
    std::string separator = function == "c"                      ? collapse
                            : is_any(function, {"paste", "cat"}) ? " "
                                                                 : "";
    std::vector<Range> values;
    const std::size_t close = after_[name + 1] - 1;
    for (std::size_t begin = name + 2, end = begin; begin < close; begin = ++end) {
      while (end < close && tokens_[end].text != ",") end = after_[end];
      const bool is_named = end > begin + 2 && tokens_[begin + 1].text == "=";
      const std::string_view label = is_named && function != "c" ? tokens_[begin].text : "";
      if (label.empty() || label == "fmt") {
        values.push_back({is_named ? begin + 2 : begin, std::min(end, close)});
      } else if (label == "sep" || label == "collapse") {
        Piece given;
        if (is_string(tokens_, begin + 2)) decode(tokens_[begin + 2], true, given);
        (label == "sep" ? separator : collapse) = is_string(tokens_, begin + 2) ? given.text : "\n";
      } else if (kernels_[std::min(end, close)] != kernels_[begin]) {
        return false;
      }
    }
    if (function == "sprintf" && values.size() > 1) {
      if (kernels_[close] != kernels_[values[1].begin]) return false;
      values.resize(1);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && !piece.text.empty()) piece.add(separator, piece.closer, false);
      if (!add(values[i], collapse, depth, piece)) return false;
    }
    return true;
  }

  const Tokens& tokens_;
  std::vector<std::size_t> after_;    // the index past each token, or past all that it opens
  std::vector<std::size_t> kernels_;  // how many strings before each token may hold one
};

// The names that a text of whole functions defines. Empty for any other text.
std::vector<std::string_view> functions_in(const Tokens& tokens) {
  std::vector<std::string_view> names;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (depth == 0 && is_any(text, {"if", "for", "while", "switch", "else", ";", "define"}))
      return {};
    if (depth == 0 && is_name(tokens, i) && text_at(tokens, i + 1) == "(") names.push_back(text);
    depth += is_any(text, {"(", "{"}) ? 1 : is_any(text, {")", "}"}) ? -1 : 0;
    if (depth < 0) return {};
  }
  if (depth != 0 || text_at(tokens, tokens.size() - 1) != "}") names.clear();
  return names;
}

}  // namespace

// R code has strings of C++, Stan and more. A function is device code if some device code calls it.
std::vector<Piece> pieces_of_r(const Tokens& tokens) {
  std::vector<Piece> pieces = Reader(tokens).run();
  std::vector<Tokens> words;
  std::vector<bool> kept;
  std::set<std::string_view> called;
  const auto keep = [&](std::size_t i) {
    kept[i] = true;
    for (const Token& word : words[i]) called.insert(word.text);
  };
  const auto is_r_word = [](const Tokens& all, std::size_t i) {
    return is_any(all[i].text, {"Rcpp", "SEXP", "NumericVector", "cpp11"}) || is_host_word(all, i);
  };
  for (const Piece& piece : pieces) {
    const Tokens& own = words.emplace_back(lex(piece.text));
    kept.push_back(false);
    if (has(own, is_device_word) || (!has(own, is_r_word) && functions_in(own).empty())) {
      keep(kept.size() - 1);
    }
  }
  for (int pass = 0; pass < kDeepest; ++pass) {
    for (std::size_t i = pieces.size(); i-- > 0;) {
      if (kept[i] || has(words[i], is_r_word)) continue;
      for (const std::string_view name : functions_in(words[i])) {
        if (called.count(name) != 0) keep(i);
      }
    }
  }
  std::vector<Piece> result;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (kept[i]) result.push_back(std::move(pieces[i]));
  }
  return result;
}

}  // namespace strictgpu::source
