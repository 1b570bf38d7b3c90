#include "source/rule.h"

#include <algorithm>
#include <array>

#include "source/lexer.h"

namespace strictgpu::source {
namespace {

constexpr std::array<const char*, Rules().size()> kNames{
    "double_literal",   "double_constant",  "double_type",      "double_function",
    "double_overload",  "float_literal",    "float_constant",   "float_type",
    "float_function",   "float_arithmetic", "integer_division", "literal_range",
    "typeset_character"};

// What follows "strictgpu: allow" in the comment.
std::optional<std::string_view> terms_of(std::string_view comment) {
  constexpr std::string_view kMark = "strictgpu:";
  const std::size_t mark = comment.find(kMark);
  if (mark == std::string_view::npos) return std::nullopt;
  comment.remove_prefix(mark + kMark.size());
  const Token word = Lexer(comment).next();
  if (word.text != "allow") return std::nullopt;
  return comment.substr(word.offset + word.text.size());
}

// Brackets may also hold a reason, as in "allow (an accumulator)". A misspelt rule allows nothing.
Rules rules_in(std::string_view terms) {
  Lexer lexer(terms);
  const Token open = lexer.next();
  Token token = lexer.next();
  const bool is_list = open.text == "(" && token.text.find('_') != std::string_view::npos &&
                       (!open.spaced || rule_named(token.text));
  if (!is_list) return Rules().set();
  Rules rules;
  for (; token.kind != TokenKind::end && token.text != ")"; token = lexer.next()) {
    if (const std::optional<Rule> rule = rule_named(token.text)) rules |= only(*rule);
  }
  return rules;
}

}  // namespace

const char* name_of(Rule rule) { return kNames[static_cast<std::size_t>(rule)]; }

std::optional<Rule> rule_named(std::string_view name) {
  const auto* const found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Rule>(found - kNames.begin());
}

const char* name_of(Severity severity) {
  return severity == Severity::note ? "note" : severity == Severity::warning ? "warning" : "error";
}

bool Permits::is_permit(std::string_view comment) { return terms_of(comment).has_value(); }

void Permits::add(std::string_view comment, std::uint32_t first, std::uint32_t last) {
  constexpr std::string_view kWholeFile = "-file";
  const std::optional<std::string_view> terms = terms_of(comment);
  if (!terms) return;
  if (terms->substr(0, kWholeFile.size()) == kWholeFile) {
    everywhere_ |= rules_in(terms->substr(kWholeFile.size()));
    return;
  }
  auto place = std::partition_point(lines_.begin(), lines_.end(),
                                    [&](const Lines& lines) { return lines.first < first; });
  if (place == lines_.end() || place->first != first)
    place = lines_.insert(place, {first, last, {}});
  place->last = std::max(place->last, last);
  place->rules |= rules_in(*terms);
}

Rules Permits::on(std::uint32_t line) const {
  const auto found = std::partition_point(lines_.begin(), lines_.end(),
                                          [&](const Lines& lines) { return lines.last < line; });
  return found != lines_.end() && found->first <= line ? everywhere_ | found->rules : everywhere_;
}

}  // namespace strictgpu::source
