// A kernel's text after preprocessing: its words, and where each of them was written.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/kernel.h"
#include "source/lexer.h"
#include "source/shelf.h"
#include "source/text_file.h"
#include "source/vocabulary.h"

namespace strictgpu::source {

using Index = std::uint32_t;
inline constexpr Index kNone = UINT32_MAX;

// Stands for a spelling. Names, numbers and strings count up from 1; a punctuator is op("+=").
using Symbol = std::uint32_t;
inline constexpr Symbol kPunctuator = 0x80000000U;

constexpr Symbol op(std::string_view text) {
  Symbol symbol = 0;
  for (const char c : text) symbol = symbol << 8U | static_cast<unsigned char>(c);
  return symbol | kPunctuator;
}

class Symbols {
 public:
  Symbol intern(std::string_view text);
  Symbol find(std::string_view text) const;  // 0 if it has not been seen
  std::string text(Symbol symbol) const;
  std::string_view name(Symbol symbol) const { return texts_[symbol]; }  // not of a punctuator
  std::size_t size() const { return texts_.size(); }

 private:
  std::size_t slot_of(std::string_view text) const;

  std::deque<std::string> texts_{""};
  std::vector<Symbol> slots_ = std::vector<Symbol>(1024);
};

// The place of one token in the text.
struct Spot {
  std::uint32_t offset = 0;
  std::uint32_t end = 0;
  Index inclusion = kNone;  // kNone in a macro that the package or the caller defined
  Index last = 0;           // of a macro's name: the last spot of the call; else this spot
};

struct Word {
  Symbol symbol = 0;
  Index spelled = 0;  // the spot that spells it, perhaps in a #define
  Index site = 0;     // the spot of the outermost macro call that gave it; else `spelled`
  TokenKind kind = TokenKind::end;
  bool spaced = false;
  bool pasted = false;   // made by # or ##, so no spot spells all of it
  bool painted = false;  // a macro's name that was met inside that macro

  bool is(std::string_view punctuator) const { return symbol == op(punctuator); }
  bool is_name() const { return kind == TokenKind::identifier; }
};

struct Span {
  std::uint32_t offset = 0;
  std::uint32_t end = 0;
};

// One reading of a file; a header that is included twice has two.
struct Inclusion {
  std::shared_ptr<const TextFile> file;
  std::vector<Span> directives;  // but for pragmas such as unroll, which belong to their code
  std::vector<Span> skipped;     // by a conditional
  // Each local #include or #pragma once, with the inclusion that takes its place, or kNone.
  std::vector<std::pair<Span, Index>> replaced;
};

// A macro is open if neither the text nor the caller settles it. Empty means that it is not
// defined.
using MacroValue = std::optional<std::int64_t>;
using MacroValues = std::map<Symbol, MacroValue>;
using Assumptions = std::map<std::string, MacroValue>;

// The condition of an #if or its kin, where that depends on open macros.
struct Test {
  Index spot = 0;
  // Expanded but for the open macros. `defined(A)` is one painted string with the symbol of A.
  std::vector<Word> words;
  MacroValues values;
  Index after = kNone;  // the test that had to come out as it did for this one to be made
  bool holds = false;
  bool is_default = false;    // "#ifndef A", and then "#define A"
  bool hides_kernel = false;  // the other outcome has one
};

struct Unit {
  Dialect dialect = Dialect::opencl;
  Precision precision = Precision::f64;  // that SG_DOUBLE and SG_R() had
  bool depends_on_precision = false;     // whether they were used
  std::vector<Inclusion> inclusions;     // the text itself is the first
  std::vector<Spot> spots;
  Symbols symbols;
  std::vector<Word> words;  // and then some of TokenKind::end, so that looking ahead is safe
  Index size = 0;           // without those
  // For an opening bracket, the index just past its partner, or where it was given up for lost.
  std::vector<Index> after;
  std::vector<const Meaning*> meanings;  // by symbol
  std::vector<Symbol> macros;            // every name that the text or the caller defined
  // Names in code that we skipped on a guess about the compiler, which may yet read it.
  std::vector<Symbol> doubtful;
  std::vector<Test> tests;
  std::size_t errors = 0;  // the #error lines that are reached
  std::string flaw;        // the first fault in a directive or comment; compilers report it too
  bool flaw_hides_code = false;
  std::string missing;  // a message about the first local include that was not found

  const Meaning& meaning(Index word) const {
    return *meanings[words[word].is_name() ? words[word].symbol : 0];
  }
  Role role(Index word) const { return meaning(word).role; }
  std::string text(Index word) const { return symbols.text(words[word].symbol); }
  bool is_opener(Index word) const {
    return words[word].is("(") || words[word].is("[") || words[word].is("{");
  }
  // The index past this word, or past all that it opens.
  Index skip(Index word) const { return is_opener(word) ? after[word] : word + 1; }
  bool is_member(Index word) const {
    return word > 0 && (words[word - 1].is(".") || words[word - 1].is("->"));
  }
  bool is_kernel_keyword(Index word) const {
    return role(word) == Role::kernel && words[word + 1].is_name();
  }
  // Whether this "{" opens `extern "C"` or a namespace.
  bool opens_section(Index word) const;

  // The text at a spot; empty if it is in no file.
  std::string_view written(Index index) const;
  // " on line 3:", the line and a caret; a full stop if the spot is in no file.
  std::string show(Index spot) const;
  [[noreturn]] void refuse(const std::string& what, Index spot) const;
};

// Preprocesses `text` with `real` in the given precision, in the dialect that the text shows.
Unit preprocess(std::string_view text, const ReadOptions& options, Precision precision);
Unit preprocess(const std::shared_ptr<const TextFile>& file, const ReadOptions& options,
                Precision precision, const Assumptions& assumed, Shelf& shelf);

// Throws Error if the text is past the size limit.
std::shared_ptr<const TextFile> text_file(std::string_view text, const ReadOptions& options);

// Fills `size`, `after` and `meanings` once the words are all there.
void finish(Unit& unit);

}  // namespace strictgpu::source
