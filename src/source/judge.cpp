#include "source/judge.h"

#include <algorithm>
#include <utility>

namespace strictgpu::source {
namespace {

constexpr std::size_t kLongestQuote = 60;

std::string left_as_meant(std::string cure) {
  cure[0] = static_cast<char>(cure[0] - 'A' + 'a');
  return "It may be meant, so it is left. If not, " + cure;
}

}  // namespace

std::string Judge::join(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string Judge::code(std::string_view text) {
  if (text.size() <= kLongestQuote) return join({"`", text, "`"});
  std::size_t length = kLongestQuote;
  while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) --length;
  return join({"`", text.substr(0, length), "...`"});
}

std::string Judge::write(std::string_view text) { return join({"Write ", code(text), "."}); }

Judge::Judge(const Unit& unit, const Outline& outline, const Plan& plan)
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

Judgement Judge::run() {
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

void Judge::count_uses() {
  uses_.resize(unit_.spots.size());
  const bool has_shared =
      std::count(plan_.access.begin(), plan_.access.end(), Access::device_functions) > 0;
  for (Index item = 0; item < users_.size(); ++item) {
    if (users_[item] == 0 && plan_.compiling) continue;
    const bool is_template = is_templated(item);
    const bool is_device_function =
        outline_.items()[item].is_kernel || (has_shared && unit_.dialect == Dialect::cuda &&
                                             users_[item] != 0 && outline_.is_device_code(item));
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
      uses.pinned |= word.pasted || (word.site != word.spelled && allowed_at(word.site).any());
      uses.pinned |= has_shared && access(word.spelled) == Access::device_functions &&
                     (word.site != word.spelled || !is_device_function);
      if (real_.empty() && outline_.is_real(i)) real_ = unit_.symbols.name(word.symbol);
    }
  }
  if (real_.empty()) real_ = "real";
  for (Index spot = 0; !plan_.compiling && spot < uses_.size(); ++spot) {
    if (uses_[spot].pinned && unit_.spots[spot].inclusion != 0 && is_editable(spot)) {
      result_.pinned.push_back(spot);
    }
  }
}

void Judge::note_use(Index item, Index word) {
  const Word& use = unit_.words[word];
  const bool is_meant = stretches_[word] == Stretch::meant;
  Uses& uses = uses_[use.spelled];
  uses.pinned |= is_meant;
  // No fix begins at one of these, and they are half of all words.
  if (use.is(",") || use.is(";") || use.is(")") || use.is("]") || use.is("=")) return;
  if (notes_.excuses[word] == Excuse::none) {
    const Fate fate = notes_.fates[word];
    uses.is_computed |= fate == Fate::computed;
    uses.is_settled |= fate == Fate::settled;
    uses.is_compared |= fate == Fate::compared;
    uses.is_never_met |= fate == Fate::never_met;
  }
  if (is_meant) result_.meant.push_back(use.spelled);
  if ((users_[item] & kGeneric) != 0) return;
  result_.judged.push_back(use.spelled);
  if (use.site != use.spelled) result_.judged.push_back(use.site);
}

bool Judge::is_templated(Index item) const {
  return outline_.items()[item].width == Width::templated && (users_[item] & kGeneric) != 0;
}

Rules Judge::allowed_at(Index index) const {
  const Spot& spot = unit_.spots[index];
  if (spot.inclusion == kNone) return {};
  const TextFile& file = *unit_.inclusions[spot.inclusion].file;
  const Permits& permits = file.lexed().permits;
  return permits.empty() ? Rules() : permits.on(file.line_of(spot.offset));
}

// Makes the word's item the current one. False if the word is not to be judged.
bool Judge::visit(Index word) {
  const std::vector<Item>& items = outline_.items();
  const auto item = std::partition_point(items.begin(), items.end(),
                                         [&](const Item& each) { return each.end <= word; });
  item_ = static_cast<Index>(item - items.begin());
  return item != items.end() && judged_[item_] && stretches_[word] != Stretch::host;
}

// The plain form is also known by its words, since it is a cure and may stand where the parser
// does not go, as in an array's size.
bool Judge::is_cast_at_once(Index word) const {
  if (notes_.excuses[word] == Excuse::cast) return true;
  Index first = word;
  for (Index last = word; first > 0 && word - first < 8; --first) {
    const Word& before = unit_.words[first - 1];
    if (!before.is("-") && !(before.is("(") && unit_.words[++last].is(")"))) break;
  }
  if (first < 3 || !unit_.words[first - 1].is(")") || !unit_.words[first - 3].is("(")) return false;
  const std::string_view type = unit_.written(unit_.words[first - 2].site);
  return unit_.text(first - 2) == "float" || unit_.text(first - 2) == real_ || type == "real" ||
         type == "numeric";
}

// Whether a template has several type parameters, of which alias() can only guess the floating one.
bool Judge::has_several_types(Index index) const {
  const Item& item = outline_.items()[index];
  int count = 0;
  for (Index i = item.begin; i < item.end && i != item.open && !unit_.words[i].is("{"); ++i) {
    count += unit_.text(i) == "class" || unit_.text(i) == "typename" ? 1 : 0;
  }
  return count > 1;
}

bool Judge::is_generic(Index word) const {
  return (uses_[unit_.words[word].spelled].users & kGeneric) != 0;
}

// The name for a type that is right in both precisions, if this code has one.
std::string_view Judge::alias(Index word) const {
  if (is_templated(item_)) {
    return unit_.symbols.name(unit_.words[outline_.items()[item_].type_parameter].symbol);
  }
  return !notes_.alias[item_].empty() ? notes_.alias[item_] : is_generic(word) ? real_ : "";
}

std::string Judge::cast(Index word) const {
  const std::string_view name = alias(word);
  return join({"(", !name.empty() ? name : single_ ? "float" : "double", ")"});
}

// The floating literal with these digits, in the working precision.
std::string Judge::typed(Index word, std::string_view digits) const {
  return alias(word).empty() ? join({digits, single_ ? "f" : ""}) : join({cast(word), digits});
}

std::string Judge::typed_integer(Index word) {
  const Number& number = numbers_.at(word);
  return number.is_decimal && alias(word).empty() ? typed(word, number.digits + ".0")
                                                  : cast(word) + unit_.text(word);
}

Access Judge::access(Index spot) const {
  const Index inclusion = unit_.spots[spot].inclusion;
  return inclusion == kNone ? Access::none : plan_.access[inclusion];
}

bool Judge::is_editable(Index spot) const { return access(spot) != Access::none; }

// Whether changing the word where it is spelled is right for every use of that place.
bool Judge::may_change(Index word) const {
  const Index spot = unit_.words[word].spelled;
  return is_editable(spot) && !uses_[spot].pinned && uses_[spot].users != (kSingle | kDouble);
}

Patch Judge::insertion(Index index, bool after, std::string text) const {
  const Spot& spot = unit_.spots[index];
  return {spot.inclusion, {after ? spot.end : spot.offset, 0, std::move(text)}};
}

Patch Judge::replacement(Index index, std::string text) const {
  const Spot& spot = unit_.spots[index];
  for (const char c : unit_.written(index)) {
    if (c == '\n') text += "\\\n";  // a word continued over lines keeps them
  }
  return {spot.inclusion, {spot.offset, spot.end - spot.offset, std::move(text)}};
}

Judge::Patches Judge::replace(Index word, const std::string& text) const {
  if (!may_change(word)) return {};
  return {replacement(unit_.words[word].spelled, text)};
}

// If a double's macro must stay as it is, and gives nothing else, the use can be cast.
Judge::Patches Judge::replace_or_cast_use(Index word, const std::string& text) const {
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
bool Judge::is_open(Index word, Rule rule) {
  const Word& use = unit_.words[word];
  if (((allowed_at(use.site) | allowed_at(use.spelled)) & only(rule)).any()) return false;
  if (use.site == use.spelled) return true;
  if (may_change(word)) return !std::exchange(uses_[use.spelled].judged, true);
  return told_.emplace(use.spelled, use.site).second;
}

void Judge::report(Index word, Rule rule, std::string problem, std::string cure, Patches patches,
                   bool is_certain) {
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
  if (is_templated(item_) && cure.find(cast(word)) != std::string::npos &&
      has_several_types(item_)) {
    cure += join({" If ", code(alias(word)), " is not the floating type, use the one that is."});
  }
  const bool is_left = stretches_[word] == Stretch::meant && rule != Rule::literal_range &&
                       (rule != Rule::integer_division || is_certain);
  if (is_left) cure = left_as_meant(std::move(cure));
  if (stretches_[word] == Stretch::meant) patches.clear();
  const bool fixable = !patches.empty();
  const bool suits_both =
      fixable && !alias(word).empty() && patches[0].edit.text.rfind(cast(word), 0) == 0;
  const Index name = outline_.items()[item_].name;
  faults_.push_back({is_written ? use.spelled : use.site, rule, severity(word, rule, is_certain),
                     name == kNone || use.spelled < use.site ? "" : unit_.text(name),
                     std::move(problem), std::move(cure), std::move(patches), fixable, is_left,
                     suits_both});
}

}  // namespace strictgpu::source
