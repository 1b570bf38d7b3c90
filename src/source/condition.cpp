#include "source/condition.h"

#include "source/number.h"
#include "source/source_limits.h"

namespace strictgpu::source {
namespace {

struct Integer {
  std::uint64_t bits = 0;
  bool is_unsigned = false;

  std::int64_t value() const { return static_cast<std::int64_t>(bits); }
};

Integer truth(bool value) { return {value ? 1U : 0U, false}; }

bool less(Integer a, Integer b) {
  return a.is_unsigned || b.is_unsigned ? a.bits < b.bits : a.value() < b.value();
}

// Division by zero gives 0: it may stand in an operand that is not evaluated.
std::uint64_t divide(Integer a, Integer b, bool remainder) {
  if (b.bits == 0) return 0;
  if (a.is_unsigned || b.is_unsigned) return remainder ? a.bits % b.bits : a.bits / b.bits;
  if (b.value() == -1) return remainder ? 0 : 0 - a.bits;
  return static_cast<std::uint64_t>(remainder ? a.value() % b.value() : a.value() / b.value());
}

Integer apply(Symbol symbol, Integer a, Integer b) {
  const bool is_unsigned = a.is_unsigned || b.is_unsigned;
  const std::uint64_t shift = b.bits & 63U;
  // clang-format off
  switch (symbol) {
    case op("||"): return truth(a.bits != 0 || b.bits != 0);
    case op("&&"): return truth(a.bits != 0 && b.bits != 0);
    case op("=="): return truth(a.bits == b.bits);
    case op("!="): return truth(a.bits != b.bits);
    case op("<"): return truth(less(a, b));
    case op(">"): return truth(less(b, a));
    case op("<="): return truth(!less(b, a));
    case op(">="): return truth(!less(a, b));
    case op("|"): return {a.bits | b.bits, is_unsigned};
    case op("^"): return {a.bits ^ b.bits, is_unsigned};
    case op("&"): return {a.bits & b.bits, is_unsigned};
    case op("+"): return {a.bits + b.bits, is_unsigned};
    case op("-"): return {a.bits - b.bits, is_unsigned};
    case op("*"): return {a.bits * b.bits, is_unsigned};
    case op("<<"): return {a.bits << shift, a.is_unsigned};
    case op(">>"): return {less(a, {}) ? ~(~a.bits >> shift) : a.bits >> shift, a.is_unsigned};
    default: return {divide(a, b, symbol == op("%")), is_unsigned};
  }
  // clang-format on
}

class Evaluator {
 public:
  Evaluator(const Unit& unit, const std::vector<Word>& words, const MacroValues& values)
      : unit_(unit), words_(words), values_(values) {}

  std::optional<bool> run() {
    const Integer value = conditional();
    if (failed_ || at_ != words_.size()) return std::nullopt;
    return value.bits != 0;
  }

 private:
  Word peek() const { return at_ < words_.size() ? words_[at_] : Word{}; }

  bool accept(std::string_view punctuator) {
    const bool found = peek().is(punctuator);
    if (found) ++at_;
    return found;
  }

  void descend() {
    if (++depth_ <= limits::kNesting) return;
    unit_.refuse("A condition nests deeper than the limit of " + std::to_string(limits::kNesting),
                 words_[0].site);
  }

  Integer conditional() {
    const Integer test = binary(1);
    if (!accept("?")) return test;
    descend();
    const Integer yes = conditional();
    if (!accept(":")) failed_ = true;
    const Integer no = conditional();
    --depth_;
    return {test.bits != 0 ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
  }

  Integer binary(int lowest) {
    Integer left = unary();
    while (precedence_of(peek().symbol) >= lowest) {
      const Symbol symbol = words_[at_++].symbol;
      left = apply(symbol, left, binary(precedence_of(symbol) + 1));
    }
    return left;
  }

  Integer unary() {
    const Word word = peek();
    ++at_;
    if (word.kind != TokenKind::punctuator) return operand(word);
    descend();
    Integer value = word.is("(") ? conditional() : unary();
    --depth_;
    if (word.is("!")) return truth(value.bits == 0);
    if (word.is("-") || word.is("~")) {
      value.bits = word.is("-") ? 0 - value.bits : ~value.bits;
    } else if (!word.is("+") && !(word.is("(") && accept(")"))) {
      failed_ = true;
    }
    return value;
  }

  Integer operand(const Word& word) {
    const std::string_view text = unit_.symbols.name(word.symbol);
    const auto open = values_.find(word.symbol);
    const MacroValue value = open == values_.end() ? std::nullopt : open->second;
    if (word.kind == TokenKind::string && word.painted) return truth(value.has_value());
    if (word.is_name()) {
      skip_arguments();
      return value ? Integer{static_cast<std::uint64_t>(*value), false} : truth(text == "true");
    }
    if (word.kind == TokenKind::character && text.size() == 3) {
      return {static_cast<unsigned char>(text[1]), false};
    }
    const Number number = word.kind == TokenKind::number ? read_number(text) : Number{};
    if (number.kind != Number::Kind::integer) failed_ = true;
    return {number.integer, number.is_unsigned || number.integer > INT64_MAX};
  }

  // Of a compiler's own question, such as __has_builtin(x); all have the same answer.
  void skip_arguments() {
    if (!accept("(")) return;
    for (std::size_t depth = 1; depth > 0 && at_ < words_.size(); ++at_) {
      if (words_[at_].is("(")) ++depth;
      if (words_[at_].is(")")) --depth;
    }
  }

  const Unit& unit_;
  const std::vector<Word>& words_;
  const MacroValues& values_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
  bool failed_ = false;
};

}  // namespace

int precedence_of(Symbol symbol) {
  // clang-format off
  switch (symbol) {
    case op("||"): return 1;
    case op("&&"): return 2;
    case op("|"): return 3;
    case op("^"): return 4;
    case op("&"): return 5;
    case op("=="): case op("!="): return 6;
    case op("<"): case op(">"): case op("<="): case op(">="): return 7;
    case op("<<"): case op(">>"): return 8;
    case op("+"): case op("-"): return 9;
    case op("*"): case op("/"): case op("%"): return 10;
    default: return 0;
  }
  // clang-format on
}

std::optional<bool> evaluate_condition(const Unit& unit, const std::vector<Word>& words,
                                       const MacroValues& values) {
  return Evaluator(unit, words, values).run();
}

}  // namespace strictgpu::source
