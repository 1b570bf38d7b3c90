// Macro definition and expansion, as in C99 6.10.3.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "source/unit.h"

namespace strictgpu::source {

class Expander {
 public:
  // `source` gives the text's words, having obeyed any directives among them.
  Expander(Unit& unit, std::function<Word()> source) : unit_(unit), source_(std::move(source)) {}

  // `line` is what follows "#define". A faulty definition is ignored, for the compiler to report.
  void define(const std::vector<Word>& line);
  void undefine(Symbol name);
  bool is_defined(Symbol name) const { return name < entries_.size() && entries_[name].macro; }
  bool was_used(Symbol name) const { return name < entries_.size() && entries_[name].used; }

  // The next word of the text, with macros expanded.
  Word next();
  // All of `words`, with macros expanded.
  std::vector<Word> expand(const std::vector<Word>& words);

  // The same, but for the macros in `open`.
  std::vector<Word> expand_around(const std::vector<Word>& words, const MacroValues& open);

  // Count work against the limits.
  void spend_tokens(std::size_t count, Index spot);
  void spend_bytes(std::size_t count, Index spot);

 private:
  struct Macro {
    std::vector<Word> body;
    std::vector<Index> parameter;  // for each word of the body: which parameter it is, or kNone
    Index parameters = 0;
    bool takes_arguments = false;
    bool variadic = false;
  };
  struct Entry {
    std::shared_ptr<const Macro> macro;
    bool expanding = false;
    bool used = false;
  };
  using Arguments = std::vector<std::vector<Word>>;

  Word pull();
  bool read_arguments(const Macro& macro, const Word& name, Arguments& arguments);
  std::vector<Word> substitute(const Macro& macro, const Arguments& arguments, Index site);
  Word stringify(const std::vector<Word>& words, Word hash, Index site);
  bool paste(Word& left, const Word& right, Index site);

  Unit& unit_;
  std::function<Word()> source_;
  std::vector<Entry> entries_;  // by symbol
  std::vector<Word> pending_;   // read before the source, last first
  const MacroValues* withheld_ = nullptr;
  std::size_t depth_ = 0;
  std::size_t tokens_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace strictgpu::source
