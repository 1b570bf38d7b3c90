// The precision that each item of an outline asks for.
#include <algorithm>
#include <unordered_set>

#include "source/number.h"
#include "source/outline.h"

namespace strictgpu::source {
namespace {

using Kind = Type::Kind;

bool is_assignment(const Word& word) {
  return word.is("=") || word.is("+=") || word.is("-=") || word.is("*=") || word.is("/=");
}

}  // namespace

Width width_of(const Type& type) {
  if (type.generic) return Width::generic;
  if (type.kind == Kind::f64) return Width::f64;
  return type.kind == Kind::f32 || type.kind == Kind::f16 ? Width::f32 : Width::unknown;
}

// The output decides: what is returned, else the first floating buffer that is assigned to, else
// the first that could be, else any floating parameter.
Width Outline::width_of_function(const Item& item, const Type& result) const {
  if (width_of(result) != Width::unknown) return width_of(result);
  std::vector<const Declarator*> outputs;
  Width any = Width::unknown;
  for (const Declarator& parameter : item.parameters) {
    const Type& type = parameter.type;
    if (width_of(type) == Width::unknown) continue;
    if (any == Width::unknown) any = width_of(type);
    if (type.depth > 0 && !type.is_const && !type.is_local && parameter.name != kNone) {
      outputs.push_back(&parameter);
    }
  }
  if (outputs.empty()) return any;
  std::unordered_set<Symbol> written;
  for (Index i = item.body; outputs.size() > 1 && i < item.end; ++i) {
    if (!unit_.words[i].is_name()) continue;
    const bool indexed = unit_.words[i + 1].is("[");
    if ((indexed || unit_.words[i - 1].is("*")) &&
        is_assignment(unit_.words[indexed ? unit_.after[i + 1] : i + 1])) {
      written.insert(unit_.words[i].symbol);
    }
  }
  for (const Declarator* output : outputs) {
    if (written.count(unit_.words[output->name].symbol) != 0) return width_of(output->type);
  }
  return width_of(outputs.front()->type);
}

Width Outline::width_of_words(const Item& item) const {
  for (Index i = item.begin; i < item.end; ++i) {
    const Binding& binding = declarations_.find(i);
    Width width = Width::unknown;
    if (binding.sort == Binding::Sort::type) {
      if (!binding.type.generic || is_real(i)) width = width_of(binding.type);
    } else if (unit_.role(i) == Role::type) {
      width = width_of(unit_.meaning(i).type);
    }
    // As a struct of floats does.
    if (width == Width::unknown && binding.sort == Binding::Sort::type &&
        binding.type.kind == Kind::record && defines(unit_.words[i].symbol)) {
      width = items_[definers_[unit_.words[i].symbol].front()].width;
      if (width == Width::templated) width = Width::unknown;
    }
    if (width != Width::unknown) return width;
  }
  return Width::unknown;
}

// For code that names no floating type: what its callees declare, or else its own floats.
Width Outline::hint_of(const Item& item, const std::vector<Width>& hints) const {
  bool has_floats = false;
  for (Index i = item.begin; i < item.end; ++i) {
    const Word& word = unit_.words[i];
    if (word.kind == TokenKind::number) {
      const char last = unit_.symbols.name(word.symbol).back();
      has_floats |= (last == 'f' || last == 'F') && !word.pasted &&
                    read_number(unit_.symbols.name(word.symbol)).kind == Number::Kind::f32;
    }
    if (!word.is_name() || unit_.is_member(i)) continue;
    const Meaning& meaning = unit_.meaning(i);
    if (defines(word.symbol)) {
      const Index callee = definers_[word.symbol].front();
      const bool is_used = items_[callee].name == kNone || unit_.words[i + 1].is("(");
      if (!is_used || items_[callee].is_kernel) continue;
      if (hints[callee] != Width::unknown && hints[callee] != Width::templated)
        return hints[callee];
    } else if (meaning.type.generic) {
      return Width::unknown;  // the library works in the precision that it is given
    } else if (meaning.is_deliberate && meaning.precision == Precision::f64) {
      return Width::f64;
    } else if (meaning.role == Role::constant ? meaning.has_precision
                                              : unit_.words[i + 1].is("(")) {
      has_floats |= meaning.type.is(Kind::f32);
    }
  }
  // A template's float literals are what is to be judged.
  const bool is_template = unit_.role(item.begin) == Role::template_word;
  return has_floats && !is_template ? Width::f32 : Width::unknown;
}

// A template is judged for float and for double, unless it declares floats to compute in, or
// writes doubles whatever its type is. A specialisation has the width that it names.
void Outline::settle_template(Item& item, Width hint) const {
  if (unit_.role(item.begin) != Role::template_word) return;
  const Index after = declarations_.past_angles(item.begin + 1, item.end);
  Index head = after;
  while (head < item.end && !unit_.words[head].is("{") && head != item.open) ++head;
  if (after <= item.begin + 3 || item.name == kNone) {
    Index open = after;
    while (open < head && !unit_.words[open].is("<")) ++open;
    const std::uint8_t bits = declarations_.precisions_among(open, head) & kEitherPrecision;
    const bool is_named = bits == bit_of(Kind::f32) || bits == bit_of(Kind::f64);
    const bool is_base = std::any_of(&unit_.words[after], &unit_.words[open],
                                     [](const Word& word) { return word.is(":"); });
    item.is_specialised = after <= item.begin + 3 || (is_named && !is_base);
    if (item.is_specialised && is_named) {
      item.width = bits == bit_of(Kind::f32) ? Width::f32 : Width::f64;
    }
    if (item.is_specialised) return;
  }
  for (Index i = item.begin + 2; i + 1 < after && item.type_parameter == kNone; ++i) {
    if (unit_.text(i) != "typename" && unit_.text(i) != "class") continue;
    if (!unit_.words[i + 1].is_name()) continue;
    const auto is_over_it = [&](const Declarator& parameter) {
      return std::any_of(
          &unit_.words[parameter.begin], &unit_.words[parameter.end],
          [&](const Word& word) { return word.symbol == unit_.words[i + 1].symbol; });
    };
    if (item.name == kNone ||
        std::any_of(item.parameters.begin(), item.parameters.end(), is_over_it)) {
      item.type_parameter = i + 1;
    }
  }
  const bool writes_doubles =
      std::any_of(item.parameters.begin(), item.parameters.end(), [](const Declarator& each) {
        return each.type.kind == Kind::f64 && each.type.depth > 0 && !each.type.is_const;
      });
  const bool has_floats =
      item.width == Width::f32 || (item.width == Width::unknown && hint == Width::f32);
  if (item.type_parameter != kNone && !has_floats && !writes_doubles &&
      item.width != Width::generic) {
    item.width = Width::templated;
  }
}

void Outline::find_instances() {
  instances_.resize(definers_.size());
  for (Index i = 0; unit_.dialect == Dialect::cuda && i < unit_.size; ++i) {
    if (!unit_.words[i].is_name()) continue;
    // Where the arguments are left to be deduced, they may be integers.
    const bool is_call = unit_.words[i + 1].is("<<") || unit_.words[i + 1].is("(");
    const std::vector<Index>& definers = definers_[unit_.words[i].symbol];
    if (definers.empty() || items_[definers.front()].name == i) continue;
    if (!is_call && !unit_.words[i + 1].is("<")) continue;
    const bool is_floating = !is_call && unit_.words[i + 3].is(">") &&
                             (unit_.text(i + 2) == "float" || unit_.text(i + 2) == "double");
    instances_[unit_.words[i].symbol] |= is_floating ? 1 : 2;
  }
}

bool Outline::has_floating_instances(Index index) const {
  const Item& item = items_[index];
  // f<float> gives the first parameter, and leaves the others to be deduced.
  return item.name != kNone && item.type_parameter == item.begin + 3 &&
         instances_[unit_.words[item.name].symbol] == 1;
}

}  // namespace strictgpu::source
