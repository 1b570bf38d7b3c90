#include "source/rules.h"

#include <cmath>

#include "source/judge.h"

namespace strictgpu::source {

Severity Judge::severity(Index word, Rule rule, bool is_certain) const {
  const Uses& uses = uses_[unit_.words[word].spelled];
  // The precision of such code is a guess, and that of a template may never be asked for.
  const bool is_unsure = plan_.unsure[item_];
  const bool is_sure = !is_unsure && !is_templated(item_) && stretches_[word] != Stretch::meant;
  switch (rule) {
    case Rule::literal_range:
      return is_unsure || is_templated(item_) ? Severity::warning : Severity::error;
    case Rule::integer_division:
      return is_certain ? Severity::error : Severity::warning;
    case Rule::double_literal:
    case Rule::double_constant:
      if (uses.is_never_met && !is_unsure) return Severity::error;
      if (is_unsure) return Severity::note;
      // DBL_MAX and DBL_MIN are no float at all.
      if (unit_.text(word) == "DBL_MAX" || unit_.text(word) == "DBL_MIN") return Severity::warning;
      return uses.is_computed || uses.is_compared ? Severity::warning : Severity::note;
    case Rule::float_literal:
    case Rule::float_constant:
      // A threshold seldom needs its last nine digits.
      return is_sure && (uses.is_computed || uses.is_settled || !uses.is_compared)
                 ? Severity::error
                 : Severity::warning;
    case Rule::float_function:
    case Rule::float_arithmetic:
      return is_sure ? Severity::error : Severity::warning;
    default:
      return is_unsure || plan_.idle[item_] ? Severity::note : Severity::warning;
  }
}

void Judge::judge_literal(Index word) {
  const Number& number = numbers_.at(word);
  const bool is_double = number.kind == Number::Kind::f64;
  const bool is_float = number.kind == Number::Kind::f32;
  if (!is_double && !is_float && !number.too_large) return;
  const double value = single_ ? static_cast<double>(number.as_float) : number.as_double;
  const bool is_lost = number.too_large || std::isinf(value) || (value == 0 && !number.is_zero);
  const bool is_cast = is_cast_at_once(word);
  const bool is_mixed =
      single_ ? is_double && !is_cast : is_float && static_cast<double>(number.as_float) != value;
  const Rule rule = is_lost   ? Rule::literal_range
                    : single_ ? Rule::double_literal
                              : Rule::float_literal;
  if ((!is_lost && !is_mixed) || !is_open(word, rule)) return;

  const std::string text = code(unit_.text(word));
  if (number.too_large) {
    report(word, Rule::literal_range, text + " overflows every integer type.",
           write(typed(word, number.digits + ".0")));
  } else if (is_lost) {
    report(word, Rule::literal_range,
           join({text, value == 0 ? " vanishes to zero in " : " overflows to infinity in ",
                 name_of(unit_.precision), " precision."}),
           single_ ? "Use a value between 1.2e-38 and 3.4e38, rescale, or work in double."
                   : "Use a value between 2.3e-308 and 1.7e308, or rescale.");
  } else if (single_) {
    const std::string mended = typed(word, number.digits);
    const bool is_never_met = uses_[unit_.words[word].spelled].is_never_met;
    report(word, Rule::double_literal,
           text + " is a double, in single-precision code." +
               (is_never_met ? " No float equals it." : ""),
           write(mended), replace_or_cast_use(word, mended));
  } else {
    const std::string mended = is_cast ? number.digits : typed(word, number.digits);
    report(word, Rule::float_literal,
           text + " is a float, so it has only 7 of double precision's 16 digits.", write(mended),
           replace(word, mended));
  }
}

void Judge::judge_name(Index word) {
  const Meaning& meaning = unit_.meaning(word);
  // __double2float_rn() is at home in neither precision.
  const bool narrows = meaning.precision == Precision::f64 && meaning.type.is(Type::Kind::f32);
  if ((meaning.precision == unit_.precision && !narrows) || unit_.is_member(word) ||
      outline_.defines(unit_.words[word].symbol)) {
    return;
  }
  if (meaning.role == Role::type) {
    judge_type(word, single_ ? " brings doubles into single-precision code."
                             : " holds only 7 of double precision's 16 digits.");
  } else if (meaning.role == Role::constant) {
    judge_constant(word);
  } else if (unit_.words[word + 1].is("(")) {
    judge_function(word);
  }
}

void Judge::judge_type(Index word, std::string_view problem) {
  const Rule rule = single_ ? Rule::double_type : Rule::float_type;
  if (!is_open(word, rule)) return;
  const Meaning& meaning = unit_.meaning(word);
  const std::string text = code(unit_.text(word)).append(problem);
  if (is_generic(word) && meaning.type.lanes > 1) {
    return report(word, rule, text, "Choose the type under `#if SG_DOUBLE`.");
  }
  const std::string mended = is_generic(word) ? std::string(alias(word)) : meaning.counterpart;
  Patches patches = replace(word, mended);
  if (!patches.empty() && word > 0 && unit_.role(word - 1) == Role::int_modifier &&
      may_change(word - 1)) {
    patches.push_back(replacement(unit_.words[word - 1].spelled, ""));  // of "long double"
  }
  report(word, rule, text, write(mended), std::move(patches));
}

void Judge::judge_constant(Index word) {
  const std::string name = unit_.text(word);
  const std::string& counterpart = unit_.meaning(word).counterpart;
  const bool is_limit = name.rfind("DBL_", 0) == 0;
  const bool is_cast = is_cast_at_once(word);
  if ((single_ && is_cast && (!is_limit || name == "DBL_EPSILON")) ||
      !is_open(word, single_ ? Rule::double_constant : Rule::float_constant))
    return;
  if (!single_) {
    const std::string mended =
        alias(word).empty() || is_cast ? counterpart : cast(word) + counterpart;
    return report(word, Rule::float_constant,
                  code(name) + " is a float, so it has only 7 of double precision's 16 digits.",
                  write(mended), replace(word, mended));
  }
  const std::string problem = code(name) + " is a double, in single-precision code.";
  if (is_limit && is_generic(word)) {
    return report(word, Rule::double_constant, problem,
                  join({"Choose between it and ", code(counterpart), " under `#if SG_DOUBLE`."}));
  }
  const bool renames =
      is_limit || name == "HUGE_VAL" || (alias(word).empty() && !counterpart.empty());
  const std::string mended = renames ? counterpart : cast(word) + name;
  report(word, Rule::double_constant, problem, write(mended),
         is_limit ? replace(word, mended) : replace_or_cast_use(word, mended));
}

void Judge::judge_function(Index word) {
  const Rule rule = single_ ? Rule::double_function : Rule::float_function;
  if (!is_open(word, rule)) return;
  const Meaning& meaning = unit_.meaning(word);
  const std::string name = unit_.text(word);
  const bool converts = name.rfind("convert_", 0) == 0;
  const std::string problem =
      code(name + "()") + (!single_   ? " keeps at most 7 of double precision's 16 digits."
                           : converts ? " converts to double, in single-precision code."
                                      : " works in double, in single-precision code.");
  if (meaning.counterpart == "/") {
    return report(word, rule, problem, "Divide with `/`.", as_division(word));
  }
  std::string mended = meaning.counterpart;
  if (is_generic(word) && meaning_of(mended, unit_.dialect).has_precision) {
    mended = name == "convert_float" || name == "convert_double" ? cast(word) : "";
  }
  if (mended.empty()) {
    return report(word, rule, problem,
                  is_generic(word) ? "Choose the function under `#if SG_DOUBLE`."
                                   : "Restate it in the kernel's precision.");
  }
  report(word, rule, problem, write(mended + "()"), replace(word, mended));
}

// f(a, b) becomes ((a) / (b)), and f(b) becomes (1 / (b)) with a floating 1.
Judge::Patches Judge::as_division(Index word) const {
  const Index close = unit_.after[word + 1] - 1;
  Index comma = word + 2;
  while (comma < close && !unit_.words[comma].is(",")) comma = unit_.skip(comma);
  const bool has_two = comma < close;
  if (!unit_.words[close].is(")") || !may_change(word) || !may_change(close) ||
      (has_two && !may_change(comma))) {
    return {};
  }
  // The factor keeps native_divide(1, n) from becoming an integer division.
  const std::string one = join({"(", typed(word, "1.0"), has_two ? " * " : " / "});
  Patches patches{replacement(unit_.words[word].spelled, one),
                  insertion(unit_.words[close].spelled, true, ")")};
  if (has_two) patches.push_back(replacement(unit_.words[comma].spelled, ") / ("));
  return patches;
}

void Judge::judge_float(Index word, bool is_ambiguous) {
  if (!visit(word)) return;
  if (unit_.words[word].kind != TokenKind::number) {
    return judge_type(word, is_ambiguous ? " data meets a double in a call, which is ambiguous."
                                         : " data is stored, passed on or computed with in "
                                           "single precision, in double-precision code.");
  }
  if (!is_open(word, Rule::float_arithmetic)) return;
  const std::string mended = typed(word, numbers_.at(word).digits);
  report(
      word, Rule::float_arithmetic,
      code(unit_.text(word)) +
          (is_ambiguous ? " is a float beside a double in a call, which is ambiguous in OpenCL C."
                        : " is exact, but it makes this arithmetic single-precision."),
      write(mended), replace(word, mended));
}

// Only where nobody can have meant a whole quotient is it mended: 1 / n, and numbers alone.
void Judge::judge_division(const Division& division) {
  if (!visit(division.slash) || !is_open(division.slash, Rule::integer_division)) return;
  const auto is_beside = [&](Index word) {
    return word != kNone && !unit_.words[word].pasted &&
           unit_.words[word].spelled - word == unit_.words[division.slash].spelled - division.slash;
  };
  const auto is_literal = [&](Index word) {
    return is_beside(word) && unit_.words[word].kind == TokenKind::number;
  };
  bool is_plain = division.is_constant && division.end - division.begin < 64;
  for (Index i = division.begin; is_plain && i < division.end; ++i) is_plain = is_beside(i);
  Index operand = is_plain && is_literal(division.denominator) ? division.denominator : kNone;
  if (is_literal(division.numerator) &&
      (is_plain || numbers_.at(division.numerator).integer == 1)) {
    operand = division.numerator;
  }
  const std::string problem =
      "This divides integers, so the fraction is lost before the floating-point arithmetic.";
  if (operand == kNone) {
    const std::string to = cast(division.slash);
    return report(
        division.slash, Rule::integer_division, problem,
        join({"Write `", to, "a / b`; or `", to, "(a / b)` if a whole number is meant."}));
  }
  const Uses& uses = uses_[unit_.words[division.slash].spelled];
  const std::string mended = typed_integer(operand);
  report(division.slash, Rule::integer_division, problem,
         join({"Write ", code(mended), " for ", code(unit_.text(operand)), "."}),
         uses.feeding == uses.count ? replace(operand, mended) : Patches{}, true);
  if (faults_.back().fixable) mended_slashes_.insert(division.slash);
}

// The argument is mended between the call's own punctuation: an integer's macro must stay one.
void Judge::judge_argument(const IntegerArgument& argument) {
  const Index before = argument.begin - 1;
  if (!visit(argument.function) || !is_open(before, Rule::double_overload)) return;
  const Index first = unit_.words[before].spelled + 1;
  const Index last = unit_.words[argument.end].spelled - 1;
  const bool is_one = first == last && argument.end == argument.begin + 1;
  const bool is_literal = is_one && unit_.words[argument.begin].spelled == first &&
                          unit_.words[argument.begin].kind == TokenKind::number;
  const std::string mended = is_literal ? typed_integer(argument.begin) : cast(before);
  Patches patches;
  const bool is_whole = unit_.words[before].is("(") || unit_.words[before].is(",");
  if (is_whole && may_change(before) && may_change(argument.end) && first <= last &&
      last != kNone && unit_.spots[first].inclusion == unit_.spots[last].inclusion &&
      (unit_.words[before].site == first - 1) == (unit_.words[argument.end].site == last + 1)) {
    patches = {is_literal ? replacement(first, mended)
                          : insertion(first, false, is_one ? mended : mended + "(")};
    if (!is_one) patches.push_back(insertion(last, true, ")"));
  }
  const bool is_placed = !patches.empty();
  // A cast around a division would hide it.
  const bool divides = argument.slash != kNone;
  report(before, Rule::double_overload,
         join({"An integer argument lets ", code(unit_.text(argument.function) + "()"),
               " pick its double overload, in single-precision code."}),
         divides      ? "Mend the division in it."
         : is_literal ? write(mended)
                      : join({"Cast the argument with ", code(mended), "."}),
         divides ? Patches{} : std::move(patches));
  if (is_placed) faults_.back().spot = first;
  if (divides) faults_.back().fixable = mended_slashes_.count(argument.slash) != 0;
}

Judgement find_faults(const Unit& unit, const Outline& outline, const Plan& plan) {
  return Judge(unit, outline, plan).run();
}

}  // namespace strictgpu::source
