#include "source/open_macros.h"

#include "source/number.h"

namespace strictgpu::source {

void OpenMacros::define(const std::vector<Word>& line, bool stays_open) {
  expander_.define(line);
  settled_.insert(line[0].symbol);
  values_.erase(line[0].symbol);
  if (!stays_open || line.size() != 2 || line[1].kind != TokenKind::number) return;
  const Number number = read_number(unit_.symbols.name(line[1].symbol));
  if (number.kind != Number::Kind::integer || number.integer > INT64_MAX) return;
  values_[line[0].symbol] = static_cast<std::int64_t>(number.integer);
}

void OpenMacros::undefine(Symbol name) {
  expander_.undefine(name);
  settled_.insert(name);
  values_.erase(name);
}

void OpenMacros::assume_undefined(Symbol name) {
  expander_.undefine(name);
  values_[name] = std::nullopt;
}

bool OpenMacros::is_open(const Word& word) const {
  if (!word.is_name()) return false;
  if (values_.count(word.symbol) != 0) return true;
  const Meaning& meaning = meaning_of(unit_.symbols.name(word.symbol), unit_.dialect);
  return settled_.count(word.symbol) == 0 && !meaning.is_macro && meaning.role != Role::constant;
}

Word OpenMacros::flag(Word word, bool value) {
  word.kind = TokenKind::number;
  word.symbol = unit_.symbols.intern(value ? "1" : "0");
  return word;
}

// A name that a macro gave may have been expanded already.
Word OpenMacros::whether_defined(Word name) {
  if (!is_open(name)) {
    return flag(name, !name.is_name() || expander_.is_defined(name.symbol) ||
                          meaning_of(unit_.symbols.name(name.symbol), unit_.dialect).is_macro);
  }
  name.kind = TokenKind::string;
  name.painted = true;
  return name;
}

MacroValues OpenMacros::values_in(const std::vector<Word>& words) const {
  MacroValues values;
  for (const Word& word : words) {
    if (!is_open(word) && (word.kind != TokenKind::string || !word.painted)) continue;
    const auto found = values_.find(word.symbol);
    values[word.symbol] = found == values_.end() ? std::nullopt : found->second;
  }
  return values;
}

}  // namespace strictgpu::source
