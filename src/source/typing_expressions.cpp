#include <algorithm>
#include <cmath>

#include "source/condition.h"
#include "source/typer.h"

namespace strictgpu::source {
namespace {

using Kind = Type::Kind;
using Sort = Binding::Sort;

// A longer bracket is not taken for a cast, so that nothing long is ever read twice.
constexpr Index kLongestCast = 16;
constexpr double kModestFactor = 1000;

Type pointee(Type type) {
  if (type.depth == 0) return {};
  --type.depth;
  return type;
}

std::optional<double> fold(Symbol sign, std::optional<double> a, std::optional<double> b) {
  if (!a || !b) return std::nullopt;
  if (sign == op("+")) return *a + *b;
  if (sign == op("-")) return *a - *b;
  if (sign == op("*")) return *a * *b;
  if (sign == op("/") && *b != 0) return *a / *b;
  if (sign == op("<<") && *b >= 0 && *b < 64) return std::ldexp(*a, static_cast<int>(*b));
  return std::nullopt;
}

bool is_assignment(Symbol symbol) {
  for (const Symbol each : {op("="), op("+="), op("-="), op("*="), op("/="), op("%="), op("&="),
                            op("|="), op("^="), op("<<="), op(">>=")}) {
    if (symbol == each) return true;
  }
  return false;
}

}  // namespace

Type Typer::type_of(Kind kind) {
  Type type;
  type.kind = kind;
  return type;
}

// The usual arithmetic conversions. A float keeps its suspect only if no other float is involved.
Type Typer::common_type(const Type& a, const Type& b) {
  if (a.depth > 0 || b.depth > 0) return a.depth > 0 ? a : b;
  Type type = a.kind >= b.kind ? a : b;
  if (a.kind < Kind::integer || b.kind < Kind::integer) {
    return type.is_floating() ? type_of(std::max(type.kind, Kind::floating)) : Type{};
  }
  type.lanes = std::max(a.lanes, b.lanes);
  if (b.kind == a.kind && b.suspect == kNone) type.suspect = kNone;
  return type;
}

Typer::Typed Typer::expression() {
  Typed value = assignment();
  while (accept(",")) value = assignment();
  return value;
}

Typer::Typed Typer::assignment() {
  const Index begin = at_;
  Typed value = binary(1);
  if (accept("?")) {
    descend();
    const Typed yes = expression();
    accept(":");
    value = merge(yes, assignment());
    --depth_;
  } else if (is_assignment(word().symbol)) {
    const bool is_plain = unit_.words[at_++].is("=");
    descend();
    store(assignment(), value.type, is_plain);
    value = {value.type, begin, at_, kNone, std::nullopt};
    --depth_;
  }
  value.begin = begin;
  value.end = at_;
  return value;
}

Typer::Typed Typer::binary(int lowest) {
  const Index begin = at_;
  Typed left = unary();
  left.begin = begin;
  while (precedence_of(word().symbol) >= lowest) {
    const Index sign = at_++;
    left = operate(sign, left, binary(precedence_of(unit_.words[sign].symbol) + 1));
    left.begin = begin;
  }
  return left;
}

// Brings two operands to their common type.
Typer::Typed Typer::merge(const Typed& left, const Typed& right) {
  Typed result;
  result.type = common_type(left.type, right.type);
  result.type.is_loose = true;
  carry_intent(result, left, left.begin);
  carry_intent(result, right, left.begin);
  if (result.type.is_floating()) {
    feed(left);
    feed(right);
  } else if (result.type.is(Kind::integer)) {
    join_quotients(result, left);
    join_quotients(result, right);
  }
  return result;
}

Typer::Typed Typer::operate(Index sign, const Typed& left, const Typed& right) {
  const Word& word = unit_.words[sign];
  Typed result = merge(left, right);
  const std::optional<double> constant = fold(word.symbol, left.constant, right.constant);
  seal_comparison(sign, left, right);
  if (precedence_of(word.symbol) < precedence_of(op("+")) || word.is("%") ||
      (left.type.depth > 0 && right.type.depth > 0)) {
    return {type_of(Kind::integer), 0, 0, kNone, constant};
  }
  if (word.is("/") && result.type.is(Kind::integer)) {
    if (right.constant == 1 || (constant && *constant == std::trunc(*constant))) {
      result.constant = constant;
      return result;
    }
    Typed quotient;
    quotient.first_quotient = quotient.last_quotient = static_cast<Index>(quotients_.size());
    quotients_.push_back({{left.begin, sign, at_, left.lone, right.lone, constant.has_value()}});
    join_quotients(result, quotient);
    if (constant) result.constant = std::trunc(*constant);
    return result;
  }
  result.constant = constant;
  weigh_arithmetic(word, left, right, result);
  const auto is_factor = [](const Typed& value) {
    return value.scales || value.type.is(Kind::f32) ||
           (value.type.is(Kind::integer) && value.constant);
  };
  result.scales = (word.is("*") || word.is("/")) && (left.scales || right.scales) &&
                  is_factor(left) && is_factor(right);
  if (result.type.is(Kind::f32) && result.type.suspect != kNone && !fits_float(constant)) {
    blame(left.type);
    blame(right.type);
    result.type.suspect = kNone;
  }
  return result;
}

Typer::Typed Typer::unary() {
  descend();
  const Typed value = prefixed();
  --depth_;
  return value;
}

Typer::Typed Typer::prefixed() {
  if (word().kind == TokenKind::end) return {};
  if (unit_.role(at_) == Role::sizeof_word) {
    const Index first = ++at_;
    if (word().is("(")) {
      at_ = unit_.after[at_];
    } else {
      unary();
    }
    excuse(first, at_);
    return {type_of(Kind::integer), 0, 0, kNone, std::nullopt};
  }
  const Symbol sign = word().symbol;
  switch (sign) {
    case op("("):
      if (const std::optional<Type> type = cast_type()) return cast(*type);
      break;
    case op("+"):
    case op("-"): {
      ++at_;
      Typed value = unary();
      if (sign == op("-") && value.constant) value.constant = -*value.constant;
      return value;
    }
    case op("!"):
    case op("~"):
    case op("*"):
    case op("&"):
    case op("++"):
    case op("--"): {
      ++at_;
      Typed value;
      value.type = unary().type;
      if (sign == op("!")) value.type = type_of(Kind::integer);
      if (sign == op("*")) value.type = pointee(value.type);
      if (sign == op("&") && value.type.depth < UINT8_MAX) ++value.type.depth;
      return value;
    }
    default:
      break;
  }
  return postfix(primary());
}

// If the "(" opens a cast, reads it.
std::optional<Type> Typer::cast_type() {
  const Index open = at_;
  const Index after = unit_.after[open];
  if (after - open > kLongestCast) return std::nullopt;
  if (!declarations_.starts_type(open + 1)) {
    // "(T)0.5" can be nothing else, whatever T is.
    const TokenKind next = unit_.words[after].kind;
    if (after != open + 3 || !unit_.words[open + 1].is_name() || after >= end_ ||
        (next != TokenKind::number && next != TokenKind::identifier &&
         !declarations_.is_foreign_type(open + 1))) {
      return std::nullopt;
    }
    at_ = after;
    Type unknown;
    unknown.holds = kEitherPrecision;
    return unknown;
  }
  const Index outer = std::exchange(end_, after - 1);
  ++at_;
  const Specifiers own = specifiers();
  const Declarator declared = declarations_.declarator(at_, end_, own);
  const bool is_cast = at_ == end_ && declared.name == kNone && declared.parameters == kNone;
  end_ = outer;
  at_ = is_cast ? after : open;
  return is_cast ? std::optional(declared.type) : std::nullopt;
}

Typer::Typed Typer::cast(const Type& type) {
  if (word().is("{")) {
    initializer(type);
    return postfix({type, 0, 0, kNone, std::nullopt});
  }
  if (type.lanes > 1 && type.depth == 0 && word().is("(") && !declarations_.starts_type(at_ + 1)) {
    return postfix(converted(type, bracketed()));
  }
  const Index begin = at_;
  Typed operand = unary();
  operand.begin = begin;
  operand.end = at_;
  return converted(type, {operand});
}

// A cast says that a quotient of variables was meant to be whole; nobody means that of 1 / 2.
Typer::Typed Typer::converted(const Type& type, const std::vector<Typed>& operands) {
  for (const Typed& operand : operands) {
    keep_if_cast(operand, type);
    seal(operand.begin, operand.end, Fate::settled);
    if (type.is_floating()) feed(operand, true);
    if (type.depth > 0) blame(operand.type);
    if (operand.lone != kNone && type.lanes == 1 && type.kind != Kind::record) {
      notes_.excuses[operand.lone] = Excuse::cast;
    }
  }
  return {type, 0, 0, kNone, std::nullopt};
}

// The values between the brackets that open here.
std::vector<Typer::Typed> Typer::bracketed() {
  std::vector<Typed> values;
  const Index outer = std::exchange(end_, unit_.after[at_]);
  for (++at_; at_ < end_;) {
    const Index first = at_;
    if (word().is("{")) {
      statements(at_ + 1, unit_.after[at_]);
    } else if (const Typed value = assignment(); at_ > first) {
      values.push_back(value);
    }
    at_ = std::max(at_, first + 1);
  }
  at_ = std::exchange(end_, outer);
  return values;
}

Typer::Typed Typer::primary() {
  Typed value;
  if (word().kind == TokenKind::number) return literal();
  if (word().is("::")) ++at_;
  if (word().is_name()) return name();
  if (word().is("(")) {
    const std::vector<Typed> values = bracketed();
    if (!values.empty()) value = values.back();
    if (values.size() > 1) value.lone = kNone;
  } else if (word().kind == TokenKind::character || word().kind == TokenKind::string) {
    if (word().kind == TokenKind::character) value.type.kind = Kind::integer;
    ++at_;
  }
  return value;
}

Typer::Typed Typer::literal() {
  const Number& number = numbers_.at(at_);
  Typed value{{}, 0, 0, at_, number.as_double};
  if (number.kind == Number::Kind::integer) value.type.kind = Kind::integer;
  if (number.kind == Number::Kind::f16) value.type.kind = Kind::f16;
  if (number.kind == Number::Kind::f64) value.type.kind = Kind::f64;
  if (number.kind == Number::Kind::f32) {
    value.type.kind = Kind::f32;
    if (fits_float(number.as_double)) value.type.suspect = at_;
  }
  value.type.is_loose = true;
  value.scales = number.kind == Number::Kind::f64 && !fits_float(number.as_double) &&
                 number.as_double > 1 / kModestFactor && number.as_double < kModestFactor;
  notes_.followed[at_++] = true;
  return value;
}

Typer::Typed Typer::name() {
  while (at_ + 2 < end_ && unit_.words[at_ + 1].is("::")) at_ += 2;
  const Index name = at_++;
  const Binding binding = declarations_.find(name);
  const Meaning& meaning = unit_.meaning(name);
  Typed value;
  notes_.followed[name] = true;
  if (binding.sort != Sort::none) excuse(name, name + 1);
  if (meaning.role == Role::cast_word) {
    const Index after = declarations_.past_angles(at_, end_);
    if (after == at_ || after >= end_ || !unit_.words[after].is("(")) return value;
    const Index outer = std::exchange(end_, after - 1);
    ++at_;
    const Specifiers own = specifiers();
    const Type type = declarations_.declarator(at_, end_, own).type;
    end_ = outer;
    at_ = after;
    return converted(type, bracketed());
  }
  if (binding.sort != Sort::value && read_instance(name, value)) return value;
  if (binding.sort == Sort::function) at_ = declarations_.past_angles(at_, end_);
  // "double d(0.1)" reads as a function.
  if (binding.sort == Sort::value || (binding.sort == Sort::function && !word().is("("))) {
    value.type = binding.type;
  } else if (word().is("(")) {
    if (binding.sort == Sort::type) return converted(binding.type, bracketed());
    if (meaning.role == Role::type) return converted(meaning.type, bracketed());
    if (meaning.role == Role::int_modifier) return converted(type_of(Kind::integer), bracketed());
    return call(name, bracketed());
  } else if (meaning.role == Role::constant) {
    value.type = meaning.type;
    value.type.is_loose = true;
    value.scales = meaning.type.is(Kind::f64) && unit_.text(name).rfind("M_", 0) == 0;
    value.lone = name;
  } else {
    value.type.holds = declarations_.precisions_of_member(name);  // as inside a method
  }
  return value;
}

Typer::Typed Typer::postfix(Typed value) {
  bool is_of_chosen = false;
  for (;;) {
    Type type;
    is_of_chosen |= is_chosen(value.type);
    if (word().is("[")) {
      bracketed();
      type = pointee(value.type);
      if (value.type.depth == 0) type.holds = declarations_.precisions_in(value.type);
    } else if (word().is("(")) {
      if (is_of_chosen) keep(at_, unit_.after[at_]);
      bracketed();
      type.holds = declarations_.precisions_in(value.type);
    } else if (accept(".") || accept("->")) {
      if (!word().is_name()) return {};
      if (value.type.kind == Kind::record) type = declarations_.member(value.type, at_);
      if (value.type.lanes > 1) {
        type = value.type;
        type.depth = 0;  // its lanes may be fewer, which makes no difference here
      }
      if (type.kind == Kind::unknown) {
        type.holds = value.type.holds | declarations_.precisions_of_member(at_);
      }
      ++at_;
    } else if (accept("++") || accept("--")) {
      type = value.type;
    } else {
      return value;
    }
    value = {type, 0, 0, kNone, std::nullopt};
  }
}

}  // namespace strictgpu::source
