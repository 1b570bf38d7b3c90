// Tells the other precision that an author chose from that which a literal brings in by accident.
#include <cmath>
#include <limits>

#include "source/typer.h"

namespace strictgpu::source {
namespace {

using Kind = Type::Kind;

// Beside a constant this many times its size, a term keeps about one digit in float.
constexpr double kSwamping = 0x1p20;

bool is_out_of_range(double size) {
  return size != 0 && (!(size <= static_cast<double>(std::numeric_limits<float>::max())) ||
                       size < static_cast<double>(std::numeric_limits<float>::denorm_min()));
}

// A number that only makes sense in double: out of a float's range, the scale of an integer that
// is wider than a float (2^32, 2^31 - 1, 2^-53), or so near 1 that a float has no room for it.
bool needs_double(double value) {
  const double size = std::fabs(value);
  if (size == 0) return false;
  if (is_out_of_range(size)) return true;
  int exponent = 0;
  if (std::frexp(static_cast<float>(size), &exponent) != 0.5F) return false;
  return std::abs(exponent - 1) >= std::numeric_limits<float>::digits ||
         (exponent == 1 && size != 1);
}

}  // namespace

void Typer::keep(Index begin, Index end) {
  if (begin < end) notes_.meant.push_back({begin, end});
}

bool Typer::is_chosen(const Type& type) const {
  if (type.is_loose || type.generic) return false;
  return (declarations_.precisions_in(type) & chosen_) != 0;
}

// A float that is only read from a buffer says nothing of the arithmetic that is meant.
bool Typer::is_chosen(const Typed& value) const {
  if (is_chosen(value.type)) return value.type.suspect == kNone;
  return other_ == Kind::f64 && value.type.is(Kind::f64) && value.constant &&
         needs_double(*value.constant);
}

void Typer::carry_intent(Typed& result, const Typed& operand, Index begin) {
  const bool is_count = operand.type.is(Kind::integer) && !operand.constant;
  result.counts |= operand.counts || (is_count && result.type.is(Kind::f64));
  if (is_chosen(operand)) choose(result, begin);
}

// From `begin` to here, the other precision is meant.
void Typer::choose(Typed& value, Index begin) {
  keep(begin, at_);
  value.type.is_loose = false;
  if (value.type.kind < Kind::integer || value.type.kind == Kind::floating) {
    value.type.holds = bit_of(other_);
  }
}

// Some arithmetic needs a double although each of its numbers would fit a float.
void Typer::weigh_arithmetic(const Word& sign, const Typed& left, const Typed& right,
                             Typed& result) {
  const auto size = [](const Typed& value) {
    return std::fabs(value.constant.value_or(value.factor));
  };
  // A float that holds the constant has no room for the other term's digits.
  const auto swamps = [&](const Typed& constant, const Typed& term) {
    return constant.constant && !term.constant && size(term) > 0 &&
           size(constant) >= kSwamping * size(term);
  };
  const bool multiplies = sign.is("*") || sign.is("/");
  if (multiplies)
    result.factor = sign.is("*") ? size(left) * size(right) : size(left) / size(right);
  if (other_ != Kind::f64 || !(result.type.is(Kind::f64) || result.type.is(Kind::floating))) return;
  if (multiplies ? is_out_of_range(result.factor) : swamps(left, right) || swamps(right, left)) {
    choose(result, left.begin);
  }
}

// In float, arithmetic from integers to an integer may come out at another whole number.
void Typer::keep_if_stored(const Typed& value, const Type& target) {
  if (is_chosen(target) || (target.is(Kind::integer) && value.counts && other_ == Kind::f64)) {
    keep(value.begin, value.end);
  }
}

// (float)(a double expression) says that the author knew of the double.
void Typer::keep_if_cast(const Typed& operand, const Type& target) {
  keep_if_stored(operand, target);
  const bool is_scalar = target.lanes == 1 && target.kind != Kind::record;
  const bool is_rounded = target.is(Kind::integer) && operand.type.is(Kind::f64);
  if (is_scalar && operand.lone == kNone &&
      (operand.type.is(other_) || operand.type.is(Kind::floating) || is_rounded)) {
    keep(operand.begin, operand.end);
  }
}

void Typer::weigh_call(Index function, const std::vector<Typed>& arguments, Typed& result) {
  const Meaning& meaning = unit_.meaning(function);
  const std::string name = unit_.text(function);
  const bool converts = name.rfind("convert_", 0) == 0;
  result.type.is_loose =
      meaning.role != Role::none && !meaning.is_deliberate && name != "read_imagef";
  if (arguments.size() == 1 && arguments[0].scales && (converts || name == "sqrt")) {
    result.scales = result.type.is_floating();
    result.type.is_loose = true;
    return;
  }
  // A power of two, or any other, may be written as a call.
  const bool shifts = arguments.size() == 2 && (name == "ldexp" || name == "scalbn");
  const auto last = arguments.empty() ? std::nullopt : arguments.back().constant;
  if (last && name == "exp2") result.constant = std::exp2(*last);
  if (last && (name == "pow" || name == "pown" || name == "powr") && arguments[0].constant) {
    result.constant = std::pow(*arguments[0].constant, *last);
  }
  const bool is_scale = result.constant ? needs_double(*result.constant)
                                        : shifts && last && needs_double(std::exp2(*last));
  if (is_scale && other_ == Kind::f64 && result.type.is(Kind::f64)) choose(result, function);
  if (meaning.is_deliberate && meaning.precision != unit_.precision) keep(function, at_);
  for (const Typed& argument : arguments) {
    carry_intent(result, argument, function);
    if (!converts) continue;
    Type scalar = result.type;
    scalar.lanes = 1;
    keep_if_cast(argument, scalar);
  }
}

// Reads the rest of f<double>(...) or limits<double>::max(), which only the author can have meant.
bool Typer::read_instance(Index name, Typed& value) {
  const Index after = declarations_.past_angles(at_, end_);
  if ((declarations_.precisions_among(at_, after) & chosen_) == 0) return false;
  at_ = after;
  while (word().is("::") && at_ + 1 < end_) at_ += 2;
  if (word().is("(")) bracketed();
  keep(name, at_);
  value.type.holds = bit_of(other_);
  return true;
}

}  // namespace strictgpu::source
