// Keeps the macros that neither the text nor the caller settles as names in conditions.
#pragma once

#include <set>

#include "source/macros.h"

namespace strictgpu::source {

class OpenMacros {
 public:
  OpenMacros(Unit& unit, Expander& expander) : unit_(unit), expander_(expander) {}

  // Only a macro that is one whole number can stay open: another value might have been given.
  void define(const std::vector<Word>& line, bool stays_open);
  void undefine(Symbol name);
  void assume_undefined(Symbol name);

  // These make the words and values of a Test.
  Word whether_defined(Word name);
  Word flag(Word word, bool value);
  std::vector<Word> expand(const std::vector<Word>& words) {
    return expander_.expand_around(words, values_);
  }
  MacroValues values_in(const std::vector<Word>& words) const;

 private:
  bool is_open(const Word& word) const;

  Unit& unit_;
  Expander& expander_;
  MacroValues values_;        // of those that have been given one, or assumed to have none
  std::set<Symbol> settled_;  // by a #define or #undef, unless they are in `values_`
};

}  // namespace strictgpu::source
