#include "source/typing.h"

#include <algorithm>

#include "source/source_limits.h"
#include "source/typer.h"

namespace strictgpu::source {

using Kind = Type::Kind;

const Number& Numbers::at(Index word) {
  const Symbol symbol = unit_.words[word].symbol;
  if (index_[symbol] == kNone) {
    index_[symbol] = static_cast<Index>(numbers_.size());
    numbers_.push_back(read_number(unit_.symbols.name(symbol)));
  }
  return numbers_[index_[symbol]];
}

bool Typer::accept(std::string_view punctuator) {
  const bool found = word().is(punctuator);
  if (found) ++at_;
  return found;
}

void Typer::descend() {
  if (++depth_ <= limits::kOperators) return;
  unit_.refuse(
      "Operators or loops nest deeper than the limit of " + std::to_string(limits::kOperators),
      unit_.words[std::min(at_, unit_.size - 1)].site);
}

void Typer::excuse(Index begin, Index end) {
  std::fill(notes_.excuses.begin() + begin, notes_.excuses.begin() + end, Excuse::unused);
}

void Typer::read(const Item& item, Index index, bool wanted) {
  item_ = index;
  wanted_ = wanted;
  widens_buffers_ = item.is_kernel && item.width != Width::f32;
  chosen_ = bit_of(other_);
  if (item.width != Width::templated) chosen_ |= kTypeParameter;
  quotients_.clear();
  at_ = item.begin;
  end_ = item.end;
  // Not through statements(), which would forget the names at the end.
  while (at_ < end_) statement();
}

void Typer::statements(Index begin, Index end) {
  descend();
  const Index outer = std::exchange(end_, end);
  const std::size_t mark = declarations_.mark();
  for (at_ = begin; at_ < end;) statement();
  declarations_.restore(mark);
  at_ = end;
  end_ = outer;
  --depth_;
}

// The end of the loop whose "(" is at `open`: of its first block, or of its first statement.
Index Typer::end_of_loop(Index open) const {
  Index at = unit_.after[open];
  while (at < end_ && !unit_.words[at].is(";") && !unit_.words[at].is("{")) at = unit_.skip(at);
  return std::min(unit_.skip(std::min(at, end_)), end_);
}

// Control flow does not matter to types, so the parts of a statement are read as they come.
void Typer::statement() {
  const Index first = at_;
  const Role role = unit_.role(at_);
  const bool has_brackets = unit_.words[at_ + 1].is("(");
  if (word().is("{")) {
    statements(at_ + 1, unit_.after[at_]);
  } else if (role == Role::for_word && has_brackets) {
    statements(at_ + 2, end_of_loop(at_ + 1));
  } else if (role == Role::control) {
    ++at_;
    if (has_brackets) bracketed();
  } else if (role == Role::return_word) {
    ++at_;
    store(expression(), result_);
  } else if (role == Role::using_word) {
    declarations_.alias(at_, end_);
  } else if (declarations_.starts_declaration(at_)) {
    declaration();
  } else if (!word().is(";")) {
    expression();
  }
  at_ = std::max(at_, first + 1);
}

Specifiers Typer::specifiers() {
  Specifiers result = declarations_.specifiers(at_, end_);
  const Kind own = unit_.precision == Precision::f32 ? Kind::f32 : Kind::f64;
  if (result.type_word != kNone && result.type.is(own) && result.type.lanes == 1) {
    // By the site, to see through "#define real float".
    const std::string_view written = unit_.written(unit_.words[result.type_word].site);
    if (written == "real" || written == "numeric") notes_.alias[item_] = written;
  }
  return result;
}

void Typer::declaration() {
  const Specifiers shared = specifiers();
  const Index resume = at_;
  for (const auto& [method, body] : declarations_.take_methods()) function(method, body, false);
  at_ = resume;
  do {
    const Index first = at_;
    Declarator declared = declarations_.declarator(at_, end_, shared);
    if (is_chosen(declared.type)) keep(first, at_);  // a constructor's arguments
    if (declared.name != kNone) excuse(declared.name, declared.name + 1);
    if (declared.parameters != kNone && word().is("{")) {
      declarations_.declare(declared, shared);
      return function(declared, at_, widens_buffers_);
    }
    if (declared.parameters != kNone && widens_buffers_) function(declared, kNone, true);
    if (accept("=") || word().is("{")) {
      if (shared.is_auto && !word().is("{")) {
        const Typed value = assignment();
        declared.type = value.type;
        // "auto sum = 0.0" is how some people declare a double.
        if (value.lone != kNone && value.type.is(Kind::f64)) declared.type.is_loose = false;
        keep_if_stored(value, declared.type);
        blame(declared.type);
        declared.type.suspect = kNone;
      } else {
        // A pixel comes as floats. As with a float buffer, only arithmetic on it loses digits.
        if (other_ == Kind::f32 && reads_pixel() && declared.type.is(Kind::f32) &&
            unit_.role(shared.type_word) == Role::type) {
          excuse(shared.type_word, shared.type_word + 1);
          declared.type.suspect = shared.type_word;
        }
        initializer(declared.type);
      }
    }
    declarations_.declare(declared, shared);
  } while (accept(","));
}

bool Typer::reads_pixel() const {
  if (!word().is_name() || !unit_.words[at_ + 1].is("(")) return false;
  const std::string_view name = unit_.symbols.name(word().symbol);
  if (name != "read_imagef" && name.rfind("vload_half", 0) != 0) return false;
  Index after = unit_.after[at_ + 1];
  if (unit_.words[after].is(".")) after += 2;
  return unit_.words[after].is(";") || unit_.words[after].is(",");
}

// `body` is kNone for a prototype.
void Typer::function(const Declarator& declared, Index body, bool widens_buffers) {
  const std::size_t mark = declarations_.mark();
  const Index resume = body == kNone ? at_ : unit_.after[body];
  for (Declarator parameter : declarations_.parameters(declared.parameters)) {
    if (parameter.name != kNone) excuse(parameter.name, parameter.name + 1);
    at_ = parameter.begin;
    if (parameter.end - parameter.begin < 8) specifiers();
    // Reading floats into a double kernel loses nothing, unless they are computed with as floats.
    const Type& type = parameter.type;
    if (widens_buffers && type.depth == 1 && type.kind == Kind::f32 && !type.is_local &&
        unit_.role(parameter.type_word) == Role::type) {
      excuse(parameter.type_word, parameter.type_word + 1);
      parameter.type.suspect = parameter.type_word;
    }
    declarations_.declare(parameter, {});
  }
  if (wanted_ && body != kNone) {
    const Type outer = std::exchange(result_, declared.type);
    statements(body + 1, resume);
    result_ = outer;
  }
  declarations_.restore(mark);
  at_ = resume;
}

void Typer::initializer(const Type& type) {
  if (!word().is("{")) return store(assignment(), type);
  Type element = type;
  element.depth = 0;
  descend();
  const Index outer = std::exchange(end_, unit_.after[at_]);
  for (++at_; at_ < end_;) {
    const Index first = at_;
    initializer(element);
    at_ = std::max(at_, first + 1);
  }
  at_ = std::exchange(end_, outer);
  --depth_;
}

void Typer::store(const Typed& value, const Type& target, bool is_plain) {
  if (is_plain) seal(value.begin, value.end, Fate::settled);
  keep_if_stored(value, target);
  if (value.type.depth > 0) blame(value.type);  // the pointer's float spreads
  if (!target.is_floating()) return;
  feed(value);
  if (value.type.is(Kind::f64) || value.type.is(Kind::floating)) blame(target);
}

void Typer::feed(const Typed& value, bool constants_only) {
  for (Index i = value.first_quotient; i != kNone; i = quotients_[i].next) {
    const Division& division = quotients_[i].division;
    if (!constants_only || division.is_constant) notes_.divisions.push_back(division);
  }
}

void Typer::blame(const Type& type) {
  if (type.suspect != kNone) notes_.narrowing.push_back(type.suspect);
}

void Typer::join_quotients(Typed& to, const Typed& from) {
  if (from.first_quotient == kNone) return;
  (to.first_quotient == kNone ? to.first_quotient : quotients_[to.last_quotient].next) =
      from.first_quotient;
  to.last_quotient = from.last_quotient;
}

Notes follow_types(const Unit& unit, const Outline& outline, const std::vector<bool>& wanted,
                   Numbers& numbers) {
  Notes notes;
  notes.excuses.resize(unit.words.size());
  notes.fates.resize(unit.words.size());
  notes.followed.resize(unit.words.size());
  notes.alias.resize(outline.items().size());
  Typer typer(unit, numbers, notes);
  for (Index i = 0; i < outline.items().size(); ++i) typer.read(outline.items()[i], i, wanted[i]);
  return notes;
}

}  // namespace strictgpu::source
