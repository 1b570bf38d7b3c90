#include "source/macros.h"

#include <optional>
#include <unordered_map>

#include "source/source_limits.h"

namespace strictgpu::source {
namespace {

// Comments never become words, so that kind is free to mark where a macro's expansion ends.
constexpr TokenKind kEndOfMacro = TokenKind::comment;

}  // namespace

void Expander::spend_tokens(std::size_t count, Index spot) {
  tokens_ += count;
  if (tokens_ <= limits::kTokens) return;
  unit_.refuse("With its macros expanded, it passes the limit of " +
                   std::to_string(limits::kTokens / 1'000'000) + " million tokens",
               spot);
}

void Expander::spend_bytes(std::size_t count, Index spot) {
  bytes_ += count;
  if (bytes_ <= limits::kBytes) return;
  unit_.refuse("With its includes and macros, it passes the size limit of " +
                   std::to_string(limits::kBytes >> 20U) + " MiB",
               spot);
}

void Expander::define(const std::vector<Word>& line) {
  if (line.empty() || !line[0].is_name()) return;
  auto macro = std::make_shared<Macro>();
  std::unordered_map<Symbol, Index> parameters;
  std::size_t at = 1;
  if (at < line.size() && line[at].is("(") && !line[at].spaced) {
    macro->takes_arguments = true;
    for (++at; at < line.size() && !line[at].is(")"); ++at) {
      if (line[at].is_name()) parameters[line[at].symbol] = macro->parameters++;
      if (!line[at].is("...")) continue;
      macro->variadic = true;
      if (!line[at - 1].is_name()) {
        parameters[unit_.symbols.intern("__VA_ARGS__")] = macro->parameters++;
      }
    }
    if (at++ == line.size()) return;
  }
  for (; at < line.size(); ++at) {
    const auto found = parameters.find(line[at].symbol);
    macro->body.push_back(line[at]);
    macro->parameter.push_back(found == parameters.end() ? kNone : found->second);
  }
  if (entries_.size() <= line[0].symbol) entries_.resize(line[0].symbol + 1);
  entries_[line[0].symbol].macro = std::move(macro);
}

void Expander::undefine(Symbol name) {
  if (is_defined(name)) entries_[name].macro.reset();
}

Word Expander::pull() {
  while (!pending_.empty()) {
    Word word = pending_.back();
    pending_.pop_back();
    if (word.kind != kEndOfMacro) {
      if (is_defined(word.symbol) && entries_[word.symbol].expanding) word.painted = true;
      return word;
    }
    entries_[word.symbol].expanding = false;
  }
  return source_();
}

Word Expander::next() {
  for (;;) {
    const Word name = pull();
    if (name.painted || !is_defined(name.symbol)) return name;
    if (withheld_ != nullptr && withheld_->count(name.symbol) != 0) return name;
    // A copy, as a directive among the arguments may redefine the name.
    const std::shared_ptr<const Macro> macro = entries_[name.symbol].macro;
    Arguments arguments;
    if (macro->takes_arguments && !read_arguments(*macro, name, arguments)) return name;

    std::vector<Word> result = substitute(*macro, arguments, name.site);
    if (!result.empty()) result.front().spaced = name.spaced;
    entries_[name.symbol].used = true;
    entries_[name.symbol].expanding = true;
    pending_.push_back({name.symbol, 0, 0, kEndOfMacro});
    for (auto word = result.rbegin(); word != result.rend(); ++word) {
      word->site = name.site;
      pending_.push_back(*word);
    }
  }
}

std::vector<Word> Expander::expand(const std::vector<Word>& words) {
  if (words.empty()) return {};
  if (++depth_ > limits::kNesting) {
    unit_.refuse("Macro calls nest deeper than the limit of " + std::to_string(limits::kNesting),
                 words[0].site);
  }
  spend_tokens(words.size(), words[0].site);
  pending_.emplace_back();
  pending_.insert(pending_.end(), words.rbegin(), words.rend());
  std::vector<Word> result;
  for (Word word = next(); word.kind != TokenKind::end; word = next()) result.push_back(word);
  --depth_;
  return result;
}

std::vector<Word> Expander::expand_around(const std::vector<Word>& words, const MacroValues& open) {
  const MacroValues* outer = std::exchange(withheld_, &open);
  std::vector<Word> result = expand(words);
  withheld_ = outer;
  return result;
}

// If this is no call, or one that is never closed, what was read is put back.
bool Expander::read_arguments(const Macro& macro, const Word& name, Arguments& arguments) {
  std::vector<Word> read{pull()};
  std::size_t depth = read[0].is("(") ? 1 : 0;
  arguments.emplace_back();
  while (depth > 0 && read.back().kind != TokenKind::end) {
    const Word word = read.emplace_back(pull());
    if (word.is("(")) ++depth;
    if (word.is(")") && --depth == 0) {
      Index& last = unit_.spots[name.site].last;
      last = std::max(last, unit_.spots[word.site].last);
      arguments.resize(macro.parameters);
      spend_tokens(macro.parameters, name.site);
      return true;
    }
    if (word.is(",") && depth == 1 && !(macro.variadic && arguments.size() == macro.parameters)) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(word);
    }
  }
  spend_tokens(read.size(), name.site);
  pending_.insert(pending_.end(), read.rbegin(), read.rend());
  return false;
}

std::vector<Word> Expander::substitute(const Macro& macro, const Arguments& arguments, Index site) {
  const std::vector<Word>& body = macro.body;
  std::vector<std::optional<std::vector<Word>>> expanded(arguments.size());
  std::vector<Word> result;
  std::vector<Word> one(1);
  bool pasting = false;
  bool left_is_empty = true;
  spend_tokens(body.size() + 1, site);
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i].is("##")) {
      pasting = true;
      continue;
    }
    const bool has_next = i + 1 < body.size();
    const Index parameter = macro.parameter[i];
    const bool spaced = body[i].spaced;
    const std::vector<Word>* piece = &one;
    if (body[i].is("#") && has_next && macro.parameter[i + 1] != kNone) {
      one[0] = stringify(arguments[macro.parameter[i + 1]], body[i], site);
      ++i;
    } else if (parameter == kNone) {
      one[0] = body[i];
    } else if (pasting || (has_next && body[i + 1].is("##"))) {
      piece = &arguments[parameter];
    } else {
      auto& words = expanded[parameter];
      if (!words) words = expand(arguments[parameter]);
      piece = &*words;
    }
    if (parameter != kNone) spend_tokens(piece->size(), site);

    auto from = piece->begin();
    if (pasting && !left_is_empty && !result.empty()) {
      const bool is_rest = macro.variadic && parameter + 1 == macro.parameters;
      if (is_rest && result.back().is(",")) {
        if (piece->empty()) result.pop_back();  // GNU's ", ## __VA_ARGS__"
      } else if (!piece->empty() && paste(result.back(), *from, site)) {
        ++from;
      }
    }
    const std::size_t first = result.size();
    result.insert(result.end(), from, piece->end());
    if (!pasting && first < result.size()) result[first].spaced = spaced;
    left_is_empty = piece->empty() && (left_is_empty || !pasting);
    pasting = false;
  }
  return result;
}

// Only an #include reads the result, and that reads no escapes.
Word Expander::stringify(const std::vector<Word>& words, Word hash, Index site) {
  std::string text = "\"";
  for (const Word& word : words) {
    const std::string piece = unit_.symbols.text(word.symbol);
    spend_bytes(piece.size() + 1, site);
    if (word.spaced && text.size() > 1) text += ' ';
    text += piece;
  }
  hash.symbol = unit_.symbols.intern(text + '"');
  hash.kind = TokenKind::string;
  hash.pasted = true;
  return hash;
}

// False if the two do not make one token.
bool Expander::paste(Word& left, const Word& right, Index site) {
  const std::string text = unit_.symbols.text(left.symbol) + unit_.symbols.text(right.symbol);
  spend_bytes(text.size(), site);
  const Token token = Lexer(text).next();
  if (token.text != text || token.kind == TokenKind::comment || token.kind == TokenKind::end ||
      token.continued) {
    return false;
  }
  left.symbol = token.kind == TokenKind::punctuator ? op(text) : unit_.symbols.intern(text);
  left.kind = token.kind;
  left.pasted = true;
  left.painted = false;
  return true;
}

}  // namespace strictgpu::source
