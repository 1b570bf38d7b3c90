// Follows types through statements and expressions, and notes what the literal check cannot see
// in one word alone. What it cannot parse has an unknown type, which gives no note.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/number.h"
#include "source/outline.h"

namespace strictgpu::source {

enum class Excuse : std::uint8_t {
  none,
  unused,  // under sizeof, the user's own name, or a float buffer that is only widened
  cast,    // a literal or constant that is the whole operand of a cast, as in (real)0.1
};

// What becomes of a literal or constant.
enum class Fate : std::uint8_t {
  computed,   // with, as the kernel runs; or we cannot tell
  settled,    // the compiler converts it, or it is compared and a float holds it exactly
  compared,   // and no float holds it
  never_met,  // likewise, for equality with a float
};

// An integer division whose result is converted to a floating type.
struct Division {
  Index begin = 0;
  Index slash = 0;
  Index end = 0;
  Index numerator = kNone;  // the word, if the operand is one literal
  Index denominator = kNone;
  bool is_constant = false;
};

// An integer given to a function that is overloaded for float and double.
struct IntegerArgument {
  Index function = 0;
  Index begin = 0;
  Index end = 0;
  Index slash = kNone;  // of an integer division in it
};

struct Notes {
  std::vector<Excuse> excuses;  // by word
  std::vector<Fate> fates;      // by word
  std::vector<Division> divisions;
  std::vector<IntegerArgument> integer_arguments;
  // Harmless-looking floats that cause float arithmetic, or that make a call ambiguous.
  std::vector<Index> narrowing;
  std::vector<Index> ambiguous;
  // By item: "real" or "numeric" if it uses that name for the type of this precision.
  std::vector<std::string_view> alias;
  // The stretches of words that work with the other precision because the author chose it.
  std::vector<Span> meant;
  std::vector<bool> followed;  // by word: a literal or name that was met in an expression
};

// The literals of a unit, each read once.
class Numbers {
 public:
  explicit Numbers(const Unit& unit) : unit_(unit), index_(unit.symbols.size(), kNone) {}
  const Number& at(Index word);

 private:
  const Unit& unit_;
  std::vector<Index> index_;  // by symbol
  std::deque<Number> numbers_;
};

// Reads every item's declarations, and the bodies of those that are `wanted`.
Notes follow_types(const Unit& unit, const Outline& outline, const std::vector<bool>& wanted,
                   Numbers& numbers);

}  // namespace strictgpu::source
