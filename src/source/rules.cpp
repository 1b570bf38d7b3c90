#include "source/rules.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <set>
#include <tuple>

#include "source/stretches.h"
#include "source/typing.h"

namespace strictgpu::source {
namespace {

using Patches = std::vector<Patch>;

constexpr std::size_t kLongestQuote = 60;

std::string join(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string code(std::string_view text) {
  if (text.size() <= kLongestQuote) return join({"`", text, "`"});
  std::size_t length = kLongestQuote;
  while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) --length;
  return join({"`", text.substr(0, length), "...`"});
}

std::string write(std::string_view text) { return join({"Write ", code(text), "."}); }

std::string left_as_meant(std::string cure) {
  cure[0] = static_cast<char>(cure[0] - 'A' + 'a');
  return "It may be meant, so it is left. If not, " + cure;
}

class Judge {
 public:
  Judge(const Unit& unit, const Outline& outline, const Plan& plan)
      : unit_(unit),
        outline_(outline),
        plan_(plan),
        users_(plan.users),
        single_(unit.precision == Precision::f32),
        numbers_(unit),
        judged_(users_.size()) {
    for (std::size_t i = 0; i < users_.size(); ++i) {
      judged_[i] = (users_[i] & (kGeneric | (single_ ? kSingle : kDouble))) != 0;
    }
  }

  Judgement run() {
    if (std::find(judged_.begin(), judged_.end(), true) == judged_.end()) return {};
    notes_ = follow_types(unit_, outline_, judged_, numbers_);
    stretches_ = find_stretches(unit_, outline_, plan_, notes_);
    count_uses();
    for (item_ = 0; item_ < judged_.size(); ++item_) {
      if (!judged_[item_]) continue;
      for (Index i = outline_.items()[item_].begin; i < outline_.items()[item_].end; ++i) {
        if (notes_.excuses[i] == Excuse::unused || stretches_[i] == Stretch::host) continue;
        if (unit_.words[i].kind == TokenKind::number) judge_literal(i);
        if (unit_.meaning(i).has_precision) judge_name(i);
      }
    }
    for (const Division& division : notes_.divisions) {
      ++uses_[unit_.words[division.slash].spelled].feeding;
    }
    for (const Division& division : notes_.divisions) judge_division(division);
    if (single_) {
      for (const IntegerArgument& argument : notes_.integer_arguments) judge_argument(argument);
    } else {
      for (const Index word : notes_.narrowing) judge_float(word, false);
      for (const Index word : notes_.ambiguous) judge_float(word, true);
    }
    result_.faults = std::move(faults_);
    return std::move(result_);
  }

 private:
  // What depends on one spot, which a macro may repeat in many places.
  struct Uses {
    std::uint32_t count = 0;
    std::uint32_t feeding = 0;  // of a "/": how many of them are faults
    Users users = 0;
    bool pinned = false;  // some use is pasted, allowed or meant, so the spot must stay as it is
    bool judged = false;
  };

  void count_uses() {
    uses_.resize(unit_.spots.size());
    for (Index item = 0; item < users_.size(); ++item) {
      if (users_[item] == 0 && plan_.compiling) continue;
      const bool is_template = is_templated(item);
      for (Index i = outline_.items()[item].begin; i < outline_.items()[item].end; ++i) {
        const Word& word = unit_.words[i];
        Uses& uses = uses_[word.spelled];
        ++uses.count;
        // A macro may serve the host too; and a template's type has no name outside it.
        const bool is_host = users_[item] == 0 || stretches_[i] == Stretch::host;
        uses.pinned |= is_host || (is_template && word.site != word.spelled);
        if (is_host) continue;
        if (judged_[item]) note_use(item, i);
        uses.users |= users_[item];
        uses.pinned |= word.pasted || (word.site != word.spelled && is_allowed(word.site));
        if (real_.empty() && outline_.is_real(i)) real_ = unit_.symbols.name(word.symbol);
      }
    }
    if (real_.empty()) real_ = "real";
  }

  void note_use(Index item, Index word) {
    const Word& use = unit_.words[word];
    const bool is_meant = stretches_[word] == Stretch::meant;
    uses_[use.spelled].pinned |= is_meant;
    if (is_meant) result_.meant.push_back(use.spelled);
    if ((users_[item] & kGeneric) != 0) return;
    result_.judged.push_back(use.spelled);
    if (use.site != use.spelled) result_.judged.push_back(use.site);
  }

  bool is_templated(Index item) const {
    return outline_.items()[item].width == Width::templated && (users_[item] & kGeneric) != 0;
  }

  bool is_allowed(Index index) const {
    const Spot& spot = unit_.spots[index];
    if (spot.inclusion == kNone) return false;
    const Inclusion& inclusion = unit_.inclusions[spot.inclusion];
    if (inclusion.allowed.empty()) return false;
    const std::uint32_t line = inclusion.file->line_of(spot.offset);
    const auto found = std::partition_point(inclusion.allowed.begin(), inclusion.allowed.end(),
                                            [&](Span lines) { return lines.end < line; });
    return found != inclusion.allowed.end() && found->offset <= line;
  }

  // Makes the word's item the current one. False if the word is not to be judged.
  bool visit(Index word) {
    const std::vector<Item>& items = outline_.items();
    const auto item = std::partition_point(items.begin(), items.end(),
                                           [&](const Item& each) { return each.end <= word; });
    item_ = static_cast<Index>(item - items.begin());
    return item != items.end() && judged_[item_] && stretches_[word] != Stretch::host;
  }

  // The plain form is also known by its words, since it is a cure and may stand where the parser
  // does not go, as in an array's size.
  bool is_cast_at_once(Index word) const {
    if (notes_.excuses[word] == Excuse::cast) return true;
    Index first = word;
    for (Index last = word; first > 0 && word - first < 8; --first) {
      const Word& before = unit_.words[first - 1];
      if (!before.is("-") && !(before.is("(") && unit_.words[++last].is(")"))) break;
    }
    if (first < 3 || !unit_.words[first - 1].is(")") || !unit_.words[first - 3].is("("))
      return false;
    const std::string_view type = unit_.written(unit_.words[first - 2].site);
    return unit_.text(first - 2) == "float" || unit_.text(first - 2) == real_ || type == "real" ||
           type == "numeric";
  }

  bool is_generic(Index word) const {
    return (uses_[unit_.words[word].spelled].users & kGeneric) != 0;
  }

  // The name for a type that is right in both precisions, if this code has one.
  std::string_view alias(Index word) const {
    if (is_templated(item_)) {
      return unit_.symbols.name(unit_.words[outline_.items()[item_].type_parameter].symbol);
    }
    return !notes_.alias[item_].empty() ? notes_.alias[item_] : is_generic(word) ? real_ : "";
  }

  std::string cast(Index word) const {
    const std::string_view name = alias(word);
    return join({"(", !name.empty() ? name : single_ ? "float" : "double", ")"});
  }

  // The floating literal with these digits, in the working precision.
  std::string typed(Index word, std::string_view digits) const {
    return alias(word).empty() ? join({digits, single_ ? "f" : ""}) : join({cast(word), digits});
  }

  std::string typed_integer(Index word) {
    const Number& number = numbers_.at(word);
    return number.is_decimal && alias(word).empty() ? typed(word, number.digits + ".0")
                                                    : cast(word) + unit_.text(word);
  }

  bool is_editable(Index spot) const {
    const Index inclusion = unit_.spots[spot].inclusion;
    return inclusion == 0 || (inclusion != kNone && plan_.compiling);
  }

  // Whether changing the word where it is spelled is right for every use of that place.
  bool may_change(Index word) const {
    const Index spot = unit_.words[word].spelled;
    return is_editable(spot) && !uses_[spot].pinned && uses_[spot].users != (kSingle | kDouble);
  }

  Patch insertion(Index index, bool after, std::string text) const {
    const Spot& spot = unit_.spots[index];
    return {spot.inclusion, {after ? spot.end : spot.offset, 0, std::move(text)}};
  }

  Patch replacement(Index index, std::string text) const {
    const Spot& spot = unit_.spots[index];
    for (const char c : unit_.written(index)) {
      if (c == '\n') text += "\\\n";  // a word continued over lines keeps them
    }
    return {spot.inclusion, {spot.offset, spot.end - spot.offset, std::move(text)}};
  }

  Patches replace(Index word, const std::string& text) const {
    if (!may_change(word)) return {};
    return {replacement(unit_.words[word].spelled, text)};
  }

  // If a double's macro must stay as it is, and gives nothing else, the use can be cast.
  Patches replace_or_cast_use(Index word, const std::string& text) const {
    const Index site = unit_.words[word].site;
    if (may_change(word)) return replace(word, text);
    if (!is_editable(site) || users_[item_] == (kSingle | kDouble)) return {};
    const auto is_trimming = [&](Index i) {
      const Word& each = unit_.words[i];
      return each.is("(") || each.is(")") || (i < word && each.is("-"));
    };
    for (const Index step : {Index{1}, kNone}) {
      for (Index i = word + step; i < unit_.size && unit_.words[i].site == site; i += step) {
        if (!is_trimming(i) || std::max(i, word) - std::min(i, word) > 4) return {};
      }
    }
    return {insertion(site, false, cast(word))};
  }

  // Whether the word has a fault still to be told. Once is enough for a place that a macro
  // repeats, unless each use needs a patch of its own.
  bool is_open(Index word) {
    const Word& use = unit_.words[word];
    if (is_allowed(use.site) || is_allowed(use.spelled)) return false;
    if (use.site == use.spelled) return true;
    if (may_change(word)) return !std::exchange(uses_[use.spelled].judged, true);
    return told_.emplace(use.spelled, use.site).second;
  }

  void report(Index word, const char* rule, std::string problem, std::string cure,
              Patches patches = {}, bool is_certain = false) {
    const Word& use = unit_.words[word];
    const Spot& site = unit_.spots[use.site];
    const bool is_written = unit_.spots[use.spelled].inclusion != kNone;
    if (use.spelled < use.site) {
      problem +=
          is_written
              ? join({" It is used through ", code(unit_.written(use.site)), " on line ",
                      std::to_string(unit_.inclusions[site.inclusion].file->line_of(site.offset)),
                      "."})
              : " It comes from `defines`.";
    }
    if (uses_[use.spelled].users == (kSingle | kDouble)) {
      cure += " Kernels of both precisions use this, so each needs its own.";
    }
    const std::string_view name = rule;
    const bool is_left = stretches_[word] == Stretch::meant && name != "literal_range" &&
                         (name != "integer_division" || is_certain);
    if (is_left) cure = left_as_meant(std::move(cure));
    if (stretches_[word] == Stretch::meant) patches.clear();
    const bool fixable = !patches.empty();
    const bool suits_both =
        fixable && !alias(word).empty() && patches[0].edit.text.rfind(cast(word), 0) == 0;
    faults_.push_back({is_written ? use.spelled : use.site, rule, std::move(problem),
                       std::move(cure), std::move(patches), fixable, is_left, suits_both});
  }

  void judge_literal(Index word) {
    const Number& number = numbers_.at(word);
    const bool is_double = number.kind == Number::Kind::f64;
    const bool is_float = number.kind == Number::Kind::f32;
    if (!is_double && !is_float && !number.too_large) return;
    const double value = single_ ? static_cast<double>(number.as_float) : number.as_double;
    const bool is_lost = number.too_large || std::isinf(value) || (value == 0 && !number.is_zero);
    const bool is_cast = is_cast_at_once(word);
    const bool is_mixed =
        single_ ? is_double && !is_cast : is_float && static_cast<double>(number.as_float) != value;
    if ((!is_lost && !is_mixed) || !is_open(word)) return;

    const std::string text = code(unit_.text(word));
    if (number.too_large) {
      report(word, "literal_range", text + " overflows every integer type.",
             write(typed(word, number.digits + ".0")));
    } else if (is_lost) {
      report(word, "literal_range",
             join({text, value == 0 ? " vanishes to zero in " : " overflows to infinity in ",
                   name_of(unit_.precision), " precision."}),
             single_ ? "Use a value between 1.2e-38 and 3.4e38, rescale, or work in double."
                     : "Use a value between 2.3e-308 and 1.7e308, or rescale.");
    } else if (single_) {
      const std::string mended = typed(word, number.digits);
      report(word, "double_literal", text + " is a double, in single-precision code.",
             write(mended), replace_or_cast_use(word, mended));
    } else {
      const std::string mended = is_cast ? number.digits : typed(word, number.digits);
      report(word, "float_literal",
             text + " is a float, so it has only 7 of double precision's 16 digits.", write(mended),
             replace(word, mended));
    }
  }

  void judge_name(Index word) {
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

  void judge_type(Index word, std::string_view problem) {
    if (!is_open(word)) return;
    const Meaning& meaning = unit_.meaning(word);
    const char* rule = single_ ? "double_type" : "float_type";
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

  void judge_constant(Index word) {
    const std::string name = unit_.text(word);
    const std::string& counterpart = unit_.meaning(word).counterpart;
    const bool is_limit = name.rfind("DBL_", 0) == 0;
    const bool is_cast = is_cast_at_once(word);
    if ((single_ && is_cast && (!is_limit || name == "DBL_EPSILON")) || !is_open(word)) return;
    if (!single_) {
      const std::string mended =
          alias(word).empty() || is_cast ? counterpart : cast(word) + counterpart;
      return report(word, "float_constant",
                    code(name) + " is a float, so it has only 7 of double precision's 16 digits.",
                    write(mended), replace(word, mended));
    }
    const std::string problem = code(name) + " is a double, in single-precision code.";
    if (is_limit && is_generic(word)) {
      return report(word, "double_constant", problem,
                    join({"Choose between it and ", code(counterpart), " under `#if SG_DOUBLE`."}));
    }
    const bool renames =
        is_limit || name == "HUGE_VAL" || (alias(word).empty() && !counterpart.empty());
    const std::string mended = renames ? counterpart : cast(word) + name;
    report(word, "double_constant", problem, write(mended),
           is_limit ? replace(word, mended) : replace_or_cast_use(word, mended));
  }

  void judge_function(Index word) {
    if (!is_open(word)) return;
    const Meaning& meaning = unit_.meaning(word);
    const std::string name = unit_.text(word);
    const char* rule = single_ ? "double_function" : "float_function";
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
  Patches as_division(Index word) const {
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

  void judge_float(Index word, bool is_ambiguous) {
    if (!visit(word)) return;
    if (unit_.words[word].kind != TokenKind::number) {
      return judge_type(word, is_ambiguous ? " data meets a double in a call, which is ambiguous."
                                           : " data is stored, passed on or computed with in "
                                             "single precision, in double-precision code.");
    }
    if (!is_open(word)) return;
    const std::string mended = typed(word, numbers_.at(word).digits);
    report(
        word, "float_arithmetic",
        code(unit_.text(word)) +
            (is_ambiguous ? " is a float beside a double in a call, which is ambiguous in OpenCL C."
                          : " is exact, but it makes this arithmetic single-precision."),
        write(mended), replace(word, mended));
  }

  // Only where nobody can have meant a whole quotient is it mended: 1 / n, and numbers alone.
  void judge_division(const Division& division) {
    if (!visit(division.slash) || !is_open(division.slash)) return;
    const auto is_beside = [&](Index word) {
      return word != kNone && !unit_.words[word].pasted &&
             unit_.words[word].spelled - word ==
                 unit_.words[division.slash].spelled - division.slash;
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
          division.slash, "integer_division", problem,
          join({"Write `", to, "a / b`; or `", to, "(a / b)` if a whole number is meant."}));
    }
    const Uses& uses = uses_[unit_.words[division.slash].spelled];
    const std::string mended = typed_integer(operand);
    report(division.slash, "integer_division", problem,
           join({"Write ", code(mended), " for ", code(unit_.text(operand)), "."}),
           uses.feeding == uses.count ? replace(operand, mended) : Patches{}, true);
    if (faults_.back().fixable) mended_slashes_.insert(division.slash);
  }

  // The argument is mended between the call's own punctuation: an integer's macro must stay one.
  void judge_argument(const IntegerArgument& argument) {
    const Index before = argument.begin - 1;
    if (!visit(argument.function) || !is_open(before)) return;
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
    report(before, "double_overload",
           join({"An integer argument lets ", code(unit_.text(argument.function) + "()"),
                 " pick its double overload, in single-precision code."}),
           divides      ? "Mend the division in it."
           : is_literal ? write(mended)
                        : join({"Cast the argument with ", code(mended), "."}),
           divides ? Patches{} : std::move(patches));
    if (is_placed) faults_.back().spot = first;
    if (divides) faults_.back().fixable = mended_slashes_.count(argument.slash) != 0;
  }

  const Unit& unit_;
  const Outline& outline_;
  const Plan& plan_;
  const std::vector<Users>& users_;
  bool single_;
  Numbers numbers_;
  std::vector<bool> judged_;  // by item
  Notes notes_;
  std::vector<Stretch> stretches_;  // by word
  std::vector<Uses> uses_;          // by spot
  std::set<std::pair<Index, Index>> told_;
  std::set<Index> mended_slashes_;
  std::string_view real_;
  Index item_ = 0;
  std::vector<Fault> faults_;
  Judgement result_;
};

}  // namespace

Judgement find_faults(const Unit& unit, const Outline& outline, const Plan& plan) {
  return Judge(unit, outline, plan).run();
}

}  // namespace strictgpu::source
