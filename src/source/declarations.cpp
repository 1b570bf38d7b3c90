#include "source/declarations.h"

#include <algorithm>

namespace strictgpu::source {
namespace {

using Kind = Type::Kind;
using Sort = Binding::Sort;

// Template arguments are short. The bound keeps "a < b < c < ..." from taking quadratic time.
constexpr Index kLongestAngles = 64;

Type integer_type() {
  Type type;
  type.kind = Kind::integer;
  return type;
}

void deepen(Type& type) {
  if (type.depth < UINT8_MAX) ++type.depth;
}

bool is_qualifier(Role role) {
  return role == Role::qualifier || role == Role::const_word || role == Role::local_word;
}

}  // namespace

Declarations::Declarations(const Unit& unit) : unit_(unit), bindings_(unit.symbols.size()) {
  Type real;
  real.kind = unit.precision == Precision::f32 ? Kind::f32 : Kind::f64;
  real.generic = true;
  for (const char* name : {"real", "numeric"}) {
    if (const Symbol symbol = unit.symbols.find(name)) bindings_[symbol] = {Sort::type, real};
  }
}

const Binding& Declarations::find(Index word) const {
  return bindings_[unit_.words[word].is_name() ? unit_.words[word].symbol : 0];
}

void Declarations::bind(Symbol symbol, const Binding& binding) {
  shadowed_.emplace_back(symbol, bindings_[symbol]);
  bindings_[symbol] = binding;
}

void Declarations::restore(std::size_t mark) {
  for (; shadowed_.size() > mark; shadowed_.pop_back()) {
    bindings_[shadowed_.back().first] = shadowed_.back().second;
  }
}

Type Declarations::member(const Type& record, Index word) const {
  const auto found = members_.find({record.record, unit_.words[word].symbol});
  return found == members_.end() ? Type{} : found->second;
}

std::uint8_t Declarations::precisions_in(const Type& type) const {
  if (type.generic) return 0;
  const auto found = record_precisions_.find(type.record);
  const bool is_known = type.kind == Kind::record && found != record_precisions_.end();
  return static_cast<std::uint8_t>(bit_of(type.kind) | type.holds | (is_known ? found->second : 0));
}

std::uint8_t Declarations::precisions_among(Index begin, Index end) const {
  std::uint8_t bits = 0;
  for (Index i = begin; i < end; ++i) {
    if (find(i).sort == Sort::type) bits |= precisions_in(find(i).type);
    if (unit_.role(i) == Role::type) bits |= bit_of(unit_.meaning(i).type.kind);
  }
  return bits;
}

std::uint8_t Declarations::precisions_of_member(Index word) const {
  const auto found = member_precisions_.find(unit_.words[word].symbol);
  return found == member_precisions_.end() ? 0 : found->second;
}

bool Declarations::starts_type(Index at) const {
  if (find(at).sort != Sort::none) return find(at).sort == Sort::type;
  return unit_.role(at) >= Role::type && unit_.role(at) <= Role::template_word;
}

bool Declarations::starts_declaration(Index at) const {
  if (starts_type(at)) return true;
  return unit_.words[at].is_name() && unit_.role(at) == Role::none && find(at).sort == Sort::none &&
         unit_.words[at + 1].is_name();
}

Index Declarations::separator(Index at, Index end) const {
  while (at < end && !unit_.words[at].is(",") && !unit_.words[at].is(";")) at = unit_.skip(at);
  return std::min(at, end);
}

Index Declarations::past_angles(Index at, Index end) const {
  if (unit_.dialect != Dialect::cuda || !unit_.words[at].is("<")) return at;
  int depth = 0;
  for (Index i = at; i < std::min(end, at + kLongestAngles); i = unit_.skip(i)) {
    const Word& word = unit_.words[i];
    if (word.is(";") || word.is("{") || word.is(")") || word.is("&&") || word.is("||")) break;
    depth += word.is("<") ? 1 : word.is(">") ? -1 : word.is(">>") ? -2 : 0;
    if (depth <= 0) return i + 1;
  }
  return at;
}

Index Declarations::past_attributes(Index at, Index end) const {
  while (at < end) {
    if (unit_.role(at) == Role::attribute) {
      at = unit_.words[at + 1].is("(") ? unit_.after[at + 1] : at + 1;
    } else if (unit_.words[at].is("[") && unit_.words[at + 1].is("[")) {
      at = unit_.after[at];
    } else {
      break;
    }
  }
  return at;
}

Specifiers Declarations::specifiers(Index& at, Index end) {
  Specifiers result;
  bool is_const = false;
  bool is_local = false;
  while ((at = past_attributes(at, end)) < end) {
    const Role role = unit_.role(at);
    if (is_qualifier(role) || role == Role::kernel || role == Role::typedef_word) {
      is_const |= role == Role::const_word;
      is_local |= role == Role::local_word;
      result.is_kernel |= role == Role::kernel;
      result.is_typedef |= role == Role::typedef_word;
      ++at;
    } else if (role == Role::extern_word) {
      at += unit_.words[at + 1].kind == TokenKind::string ? 2 : 1;
    } else if (role == Role::template_word) {
      result.is_template = true;
      read_template(at, end);
    } else if (result.type_word != kNone && role == Role::int_modifier) {
      ++at;  // "unsigned const int"
    } else if (result.type_word != kNone || !read_type_name(at, end, result)) {
      break;
    }
  }
  result.type.is_const |= is_const;
  result.type.is_local |= is_local;
  return result;
}

bool Declarations::read_type_name(Index& at, Index end, Specifiers& result) {
  const Index first = at;
  while (at + 2 < end && unit_.words[at].is_name() && unit_.words[at + 1].is("::")) at += 2;
  const Index word = at;
  const Role role = unit_.role(word);
  if (find(word).sort == Sort::type || role == Role::type) {
    result.type = find(word).sort == Sort::type ? find(word).type : unit_.meaning(word).type;
    at = past_angles(word + 1, end);
    result.type.holds |= precisions_among(word + 1, at);
    // As in Traits<T>::type name, but not a constructor that is defined outside its class.
    while (at + 2 < end && unit_.words[at].is("::") && unit_.words[at + 1].is_name() &&
           unit_.role(at + 1) != Role::operator_word &&
           (unit_.words[at + 2].is_name() || unit_.words[at + 2].is("*"))) {
      result.type = {};
      result.type.holds = kEitherPrecision;
      at += 2;
    }
  } else if (role == Role::int_modifier) {
    read_integer_type(at, end, result);
  } else if (role == Role::record_word || role == Role::enum_word) {
    read_tagged(at, end, result);
  } else if (role == Role::auto_word) {
    result.is_auto = true;
    ++at;
  } else if (role == Role::typeof_word && unit_.words[word + 1].is("(")) {
    at = unit_.after[word + 1];
    if (at == word + 4) result.type = find(word + 2).type;
  } else if (unit_.words[word].is_name() && role == Role::none && !unit_.words[word + 1].is("(")) {
    at = past_angles(word + 1, end);
    result.type.holds = kEitherPrecision;
    if (unit_.words[at].is_name()) foreign_types_.insert(unit_.words[word].symbol);
    // Before a known type, an unknown name is a macro from a header that we did not read.
    const bool is_second = unit_.words[at].is_name() && unit_.role(at) == Role::none;
    const Role next = unit_.role(is_second ? at + 1 : at);
    if (next == Role::type || next == Role::int_modifier || next == Role::kernel) return true;
  } else {
    at = first;
    return false;
  }
  result.type_word = word;
  return true;
}

void Declarations::read_integer_type(Index& at, Index end, Specifiers& result) const {
  int longs = 0;
  int size = 2;  // as a power of two
  bool is_unsigned = false;
  for (; at < end && unit_.role(at) == Role::int_modifier; ++at) {
    const std::string_view name = unit_.symbols.name(unit_.words[at].symbol);
    is_unsigned |= name == "unsigned";
    longs += name == "long" ? 1 : 0;
    size = name == "char" ? 0 : name == "short" ? 1 : size;
  }
  if (at < end && unit_.role(at) == Role::type && unit_.meaning(at).type.is(Kind::f64)) {
    result.type = unit_.meaning(at++).type;
    return;
  }
  // CUDA's long is the host's, which has 32 bits on Windows.
  const bool short_long = unit_.dialect == Dialect::cuda && sizeof(long) == 4;
  if (longs > (short_long ? 1 : 0)) size = 3;
  result.type = integer_type();
  result.type.scalar = static_cast<ScalarType>(2 * size + (is_unsigned ? 1 : 0));
}

void Declarations::read_tagged(Index& at, Index end, Specifiers& result) {
  const bool is_enum = unit_.role(at) == Role::enum_word;
  at += is_enum && unit_.role(at + 1) == Role::record_word ? 2 : 1;
  at = past_attributes(at, end);
  const Index tag = at < end && unit_.words[at].is_name() ? at++ : kNone;
  if (unit_.words[at].is(":")) {
    while (at < end && !unit_.is_opener(at) && !unit_.words[at].is(";")) ++at;
  }
  result.type = integer_type();
  if (!is_enum) {
    result.type.kind = Kind::record;
    result.type.record = ++records_;
  }
  if (tag != kNone) {
    const Symbol symbol = unit_.words[tag].symbol;
    result.type.record = tags_.try_emplace(symbol, result.type.record).first->second;
    if (unit_.dialect == Dialect::cuda) bind(symbol, {Sort::type, result.type});
  }
  if (at >= end || !unit_.words[at].is("{")) return;
  if (tag != kNone) result.defines.push_back(tag);
  const Index open = at;
  at = unit_.after[open];
  if (!is_enum) return read_members(open, result.type.record, result);
  for (Index i = open + 1; i < at; i = separator(i, at) + 1) {
    if (!unit_.words[i].is_name()) continue;
    bind(unit_.words[i].symbol, {Sort::value, integer_type()});
    result.defines.push_back(i);
  }
}

void Declarations::read_members(Index open, std::uint32_t record, Specifiers& outer) {
  const Index end = unit_.after[open] - 1;
  for (Index at = open + 1; at < end; ++at) {
    if (unit_.role(at) == Role::control || unit_.words[at].is(":")) continue;
    const Specifiers shared = specifiers(at, end);
    outer.defines.insert(outer.defines.end(), shared.defines.begin(), shared.defines.end());
    for (; at < end; ++at) {
      const Declarator declared = declarator(at, end, shared);
      if (declared.name != kNone) {
        members_[{record, unit_.words[declared.name].symbol}] = declared.type;
        record_precisions_[record] |= precisions_in(declared.type);
        member_precisions_[unit_.words[declared.name].symbol] |= precisions_in(declared.type);
        if (shared.is_typedef) declare(declared, shared);
      }
      if (declared.parameters == kNone) {
        at = separator(at, end);
        if (unit_.words[at].is(",")) continue;
        break;
      }
      while (at < end && !unit_.words[at].is("{") && !unit_.words[at].is(";")) at = unit_.skip(at);
      if (at < end && unit_.words[at].is("{")) {
        methods_.emplace_back(declared, at);
        at = unit_.after[at] - 1;
      }
      break;
    }
  }
}

void Declarations::read_template(Index& at, Index end) {
  const Index open = ++at;
  at = past_angles(open, end);
  for (Index i = open + 1; i + 1 < at; ++i) {
    if (!unit_.words[i].is_name() || !unit_.words[i + 1].is_name()) continue;
    if (unit_.role(i + 1) == Role::int_modifier) continue;  // "unsigned int n"
    const Role role = unit_.role(i);
    const bool is_type = role == Role::qualifier || role == Role::record_word;
    Type parameter;
    parameter.holds = kTypeParameter;
    bind(unit_.words[i + 1].symbol,
         is_type ? Binding{Sort::type, parameter} : Binding{Sort::value, integer_type()});
  }
}

Declarator Declarations::declarator(Index& at, Index end, const Specifiers& specifiers) const {
  Declarator result;
  result.type = specifiers.type;
  result.type_word = specifiers.type_word;
  Index wrapped = 0;  // the brackets of "(*name)"
  for (; (at = past_attributes(at, end)) < end; ++at) {
    const Word& word = unit_.words[at];
    if (word.is("*")) {
      deepen(result.type);
    } else if (word.is("(") && (unit_.words[at + 1].is("*") || unit_.words[at + 1].is("&"))) {
      ++wrapped;
    } else if (!word.is("&") && !word.is("&&") && !is_qualifier(unit_.role(at))) {
      break;
    }
  }
  while (at + 2 < end && unit_.words[at].is_name() && unit_.words[at + 1].is("::")) at += 2;
  if (at < end && unit_.role(at) == Role::operator_word) {
    result.name = at;
    at = std::min(unit_.skip(at + 1), end);
    while (at < end && !unit_.is_opener(at) && !unit_.words[at].is(";")) ++at;
  } else if (at < end && unit_.words[at].is_name()) {
    result.name = at;
    at = past_angles(at + 1, end);
  }
  while ((at = past_attributes(at, end)) < end) {
    if (unit_.words[at].is("[")) {
      deepen(result.type);
    } else if (unit_.words[at].is("(") && result.parameters == kNone) {
      result.parameters = at;
    } else if (wrapped > 0 && unit_.words[at].is(")")) {
      --wrapped;
    } else {
      break;
    }
    at = unit_.skip(at);
  }
  return result;
}

std::vector<Declarator> Declarations::parameters(Index open) {
  std::vector<Declarator> result;
  const Index end = unit_.after[open] - 1;
  for (Index at = open + 1; at < end; ++at) {
    const Index begin = at;
    const Specifiers own = specifiers(at, end);
    Declarator& parameter = result.emplace_back(declarator(at, end, own));
    at = separator(at, end);
    parameter.begin = begin;
    parameter.end = at;
    if (parameter.type.is(Kind::nothing) || at == begin) result.pop_back();
  }
  return result;
}

Index Declarations::alias(Index& at, Index end) {
  if (!unit_.words[at + 1].is_name() || !unit_.words[at + 2].is("=")) {
    at = separator(at, end);
    return kNone;
  }
  const Index name = at + 1;
  at += 3;
  const Specifiers own = specifiers(at, end);
  bind(unit_.words[name].symbol, {Sort::type, declarator(at, end, own).type});
  return name;
}

void Declarations::declare(const Declarator& declarator, const Specifiers& specifiers) {
  if (declarator.name == kNone || unit_.role(declarator.name) == Role::operator_word) return;
  const Symbol symbol = unit_.words[declarator.name].symbol;
  Binding binding{specifiers.is_typedef ? Sort::type : Sort::value, declarator.type};
  if (declarator.parameters != kNone && !specifiers.is_typedef) {
    std::vector<Type> types;
    for (const Declarator& each : parameters(declarator.parameters)) types.push_back(each.type);
    const auto same = [](const Type& a, const Type& b) {
      return a.kind == b.kind && a.depth == b.depth && a.lanes == b.lanes;
    };
    const Binding& earlier = bindings_[symbol];
    bool overloads = unit_.role(declarator.name) >= Role::math && unit_.dialect == Dialect::cuda;
    if (earlier.sort == Sort::function) {
      overloads = earlier.signature == kNone ||
                  !std::equal(types.begin(), types.end(), parameter_types(earlier).begin(),
                              parameter_types(earlier).end(), same);
    }
    binding.sort = Sort::function;
    if (!overloads) {
      binding.signature = static_cast<Index>(signatures_.size());
      signatures_.push_back(std::move(types));
    } else if (!same(earlier.type, binding.type)) {
      binding.type = {};
    }
  }
  bind(symbol, binding);
}

}  // namespace strictgpu::source
