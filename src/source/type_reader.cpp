// Declarations. Names, templates and constants are in type_names.cpp.
#include "source/type_reader.h"

#include <algorithm>

namespace strictgpu::source {
namespace {

using Kind = CType::Kind;

bool is_qualifier(Role role) {
  return role == Role::qualifier || role == Role::const_word || role == Role::local_word;
}

}  // namespace

TypeReader::TypeReader(const Unit& unit, const Outline& outline, Index kernel, Index arguments)
    : unit_(unit) {
  find_pack_pragmas();
  Entity real;
  real.type = keep(scalar_type(real_type(unit.precision)));
  for (const char* name : {"real", "numeric"}) bind("", name, real);

  const auto scope_of = [&](const Item& item) {
    Item first;
    first.name = item.begin;
    first.scope = item.scope;
    const std::string name = outline.qualified_name(first);
    return name.substr(0, name.size() - unit.text(item.begin).size());
  };
  for (Index i = 0; i < kernel; ++i) {
    const Item& item = outline.items()[i];
    if (item.body == kNone) statement({item.begin, item.end}, scope_of(item), nullptr);
  }
  const Item& item = outline.items()[kernel];
  kernel_scope_ = fresh_scope(scope_of(item));
  if (arguments == kNone) return;
  Words parameters{item.begin, item.name};
  while (parameters.at < item.name && !unit.words[parameters.at].is("<")) ++parameters.at;
  Words given{arguments, unit.size};
  const std::string problem = bind_arguments(parameters, given, kernel_scope_, "");
  if (!problem.empty()) {
    unit.refuse("`name` does not suit the template: " + problem + ". It is",
                unit.words[item.name].site);
  }
}

TypeReader::Read TypeReader::parameter(const Declarator& declared) {
  Words words{declared.begin, declared.end};
  const Start start = specifiers(words, kernel_scope_);
  Declared own;
  const Entity entity = declarator(words, start.entity, kernel_scope_, own);
  CType type = *entity.type;
  if (type.kind == Kind::array) {
    type.kind = Kind::pointer;
    type.problem.clear();  // its length is of no account
    type.inner_is_const = entity.is_const;
  }
  return {keep(std::move(type)), start.entity.type, start.name};
}

bool TypeReader::accept(Words& words, std::string_view punctuator) const {
  const bool found = words.at < words.end && unit_.words[words.at].is(punctuator);
  if (found) ++words.at;
  return found;
}

Index TypeReader::separator(Words words) const {
  while (words.at < words.end && !unit_.words[words.at].is(",") && !unit_.words[words.at].is(";")) {
    words.at = unit_.skip(words.at);
  }
  return std::min(words.at, words.end);
}

void TypeReader::statement(Words words, const std::string& scope, Body* body) {
  if (unit_.role(words.at) == Role::template_word) return declare_template(words, scope);
  if (unit_.role(words.at) != Role::using_word) {
    const Start start = specifiers(words, scope);
    return declarators(words, start, scope, body);
  }
  if (!unit_.words[words.at + 2].is("=")) return;
  bind(scope, unit_.text(words.at + 1), abstract_type({words.at + 3, words.end}, scope));
}

void TypeReader::declarators(Words words, const Start& start, const std::string& scope,
                             Body* body) {
  for (; words.at < words.end; words.at = separator(words) + 1) {
    Declared declared{{}, nullptr, start.packing};
    Entity entity = declarator(words, start.entity, scope, declared);
    if (start.is_typedef) {
      if (entity.type->kind == Kind::record && entity.type->name.empty()) {
        CType* named = keep(*entity.type);
        named->name = "struct " + declared.name;
        entity.type = named;
      }
      if (declared.packing.least != 0 || !declared.packing.problem.empty()) {
        CType* changed = keep(*entity.type);
        changed->alignment = std::max<std::size_t>(declared.packing.least, 1);
        if (changed->problem.empty()) changed->problem = declared.packing.problem;
        entity.type = changed;
      }
      bind(scope, declared.name, entity);
    } else if (body == nullptr || start.is_static) {
      if (!entity.is_const || !accept(words, "=")) continue;
      Entity number;
      number.value = constant({words.at, separator(words)}, scope);
      if (number.value) bind(scope, declared.name, number);
    } else {
      declared.type = entity.type;
      if (accept(words, ":")) {
        declared.type = keep(refused_type("there is a bit field"));
      } else if (declared.name.empty() &&
                 (entity.type->kind != Kind::record || !start.name.empty())) {
        continue;  // it only declares a type
      }
      if (body->is_private) declared.packing.problem = "there is private data";
      body->members.push_back(std::move(declared));
    }
  }
}

void TypeReader::attributes(Words& words, const std::string& scope, Packing& packing) {
  const auto align = [&](Index open) {
    const Words inside{open + 1, unit_.after[open] - 1};
    const std::int64_t bytes = unit_.words[open].is("(") ? constant(inside, scope).value_or(0) : 0;
    if (bytes < 1 || bytes > 4096) packing.problem = "an alignment cannot be worked out";
    if (packing.problem.empty()) {
      packing.least = std::max(packing.least, static_cast<std::size_t>(bytes));
    }
  };
  while (words.at < words.end) {
    const Index word = words.at;
    if (unit_.words[word].is("[") && unit_.words[word + 1].is("[")) {
      words.at = unit_.after[word];
      continue;
    }
    if (unit_.role(word) != Role::attribute) return;
    words.at = unit_.words[word + 1].is("(") ? unit_.after[word + 1] : word + 1;
    const std::string name = unit_.text(word);
    if (name == "__align__" || name == "alignas" || name == "_Alignas") align(word + 1);
    if (name.rfind("__attribute", 0) != 0) continue;
    for (Index i = word + 3; i < words.at; i = unit_.skip(i)) {
      const std::string inner = unit_.text(i);
      if (inner == "aligned" || inner == "__aligned__") align(i + 1);
      if (inner == "packed" || inner == "__packed__") packing.packed = true;
      if (inner.find("vector_") != std::string::npos || inner == "mode" || inner == "endian") {
        packing.problem = "the attribute `" + inner + "` is not understood";
      }
    }
  }
}

TypeReader::Start TypeReader::specifiers(Words& words, const std::string& scope) {
  Start start;
  bool is_const = false;
  for (attributes(words, scope, start.packing); words.at < words.end;
       attributes(words, scope, start.packing)) {
    const Role role = unit_.role(words.at);
    if (is_qualifier(role) || role == Role::typedef_word || role == Role::extern_word) {
      is_const |= role == Role::const_word;
      start.is_typedef |= role == Role::typedef_word;
      start.is_static |= unit_.text(words.at) == "static" || unit_.text(words.at) == "friend";
      if (unit_.text(words.at) == "pipe") start.entity.type = keep(refused_type("it is a pipe"));
      ++words.at;
    } else if (start.entity.type != nullptr) {
      break;
    } else if (role == Role::int_modifier) {
      const Index first = words.at;
      start.entity.type = integer_type(words);
      for (Index i = first; i < words.at; ++i) is_const |= unit_.role(i) == Role::const_word;
    } else if (role == Role::record_word || role == Role::enum_word) {
      tagged(words, scope, start);
    } else {
      const Index first = words.at;
      start.entity = named(words, scope);
      start.name = unit_.text(first);
      if (start.entity.type != nullptr) continue;
      CType* unknown = keep({});
      unknown->problem = "the text does not define the type `" +
                         unit_.text(std::max(first + 1, words.at) - 1) + "`";
      start.entity.type = unknown;
    }
  }
  if (start.entity.type == nullptr) start.entity.type = keep(refused_type("a type is missing"));
  start.entity.is_const |= is_const;
  return start;
}

const CType* TypeReader::integer_type(Words& words) {
  int longs = 0;
  int size = 2;  // as a power of two
  bool is_unsigned = false;
  for (; words.at < words.end; ++words.at) {
    const std::string name = unit_.text(words.at);
    if (name == "double") {
      ++words.at;
      return keep(refused_type("there is a long double"));
    }
    if (unit_.role(words.at) != Role::int_modifier && !is_qualifier(unit_.role(words.at))) break;
    is_unsigned |= name == "unsigned";
    longs += name == "long" ? 1 : 0;
    size = name == "char" ? 0 : name == "short" ? 1 : size;
  }
  if (longs > (unit_.dialect == Dialect::cuda && sizeof(long) == 4 ? 1 : 0)) size = 3;
  return keep(scalar_type(static_cast<ScalarType>(2 * size + (is_unsigned ? 1 : 0))));
}

TypeReader::Entity TypeReader::declarator(Words& words, Entity type, const std::string& scope,
                                          Declared& declared) {
  const auto point = [&] {
    CType* pointer = keep({});
    pointer->kind = Kind::pointer;
    pointer->size = pointer->alignment = sizeof(std::uint64_t);
    pointer->inner = type.type;
    pointer->inner_is_const = std::exchange(type.is_const, false);
    type.type = pointer;
  };
  std::size_t wrapped = 0;  // the stars of "(*name)[3]", which apply last
  bool in_brackets = false;
  for (attributes(words, scope, declared.packing); words.at < words.end;
       attributes(words, scope, declared.packing)) {
    if (accept(words, "*")) {
      in_brackets ? static_cast<void>(++wrapped) : point();
    } else if (accept(words, "&") || accept(words, "&&")) {
      type.type = keep(refused_type("there is a reference"));
    } else if (unit_.words[words.at + 1].is("*") && accept(words, "(")) {
      in_brackets = true;
    } else if (is_qualifier(unit_.role(words.at))) {
      ++words.at;
    } else {
      break;
    }
  }
  if (words.at < words.end && unit_.words[words.at].is_name())
    declared.name = unit_.text(words.at++);
  if (in_brackets && !accept(words, ")")) point();
  std::vector<Words> lengths;
  for (attributes(words, scope, declared.packing);
       words.at < words.end && unit_.words[words.at].is("[");
       attributes(words, scope, declared.packing)) {
    lengths.push_back({words.at + 1, unit_.after[words.at] - 1});
    words.at = unit_.after[words.at];
  }
  if (words.at < words.end && unit_.words[words.at].is("(")) {
    type.type = keep(refused_type("there is a function"));
  }
  for (auto length = lengths.rbegin(); length != lengths.rend(); ++length) {
    const std::int64_t count = constant(*length, scope).value_or(0);
    CType* array = keep(array_of(*type.type, count > 0 ? static_cast<std::size_t>(count) : 1));
    if (count < 1) array->problem = "the length of an array cannot be worked out";
    type.type = array;
  }
  for (; wrapped > 0; --wrapped) point();
  return type;
}

TypeReader::Entity TypeReader::abstract_type(Words words, const std::string& scope) {
  const Start start = specifiers(words, scope);
  Declared unnamed;
  return declarator(words, start.entity, scope, unnamed);
}

void TypeReader::tagged(Words& words, const std::string& scope, Start& start) {
  const bool is_cxx = unit_.dialect == Dialect::cuda;
  const std::string word = unit_.text(words.at++);
  if (word == "enum" && unit_.role(words.at) == Role::record_word) ++words.at;
  Packing packing;
  attributes(words, scope, packing);
  const std::string tag = unit_.words[words.at].is_name() ? unit_.text(words.at++) : "";
  const Index after_tag = words.at;
  if (is_cxx) angled(words);  // of a specialisation, or of an instance
  if (unit_.text(words.at) == "final") ++words.at;
  if (!tag.empty()) start.name = word + " " + tag;
  const Words base{words.at + 1, words.end};
  const bool has_base = is_cxx && accept(words, ":");
  while (has_base && words.at < words.end && !unit_.words[words.at].is("{")) ++words.at;
  const bool defines = words.at < words.end && unit_.words[words.at].is("{");
  if (is_cxx && !defines && !has_base && !tag.empty()) {
    Words again{after_tag - 1, words.end};
    start.entity = named(again, scope);
    words.at = again.at;
    if (start.entity.type != nullptr) return;
  }

  // C has one set of tags, wherever they are declared.
  CType*& known = tags_[is_cxx ? scope + tag : tag];
  if (known == nullptr || tag.empty()) {
    known = keep(refused_type("the text does not define " + start.name));
    if (!tag.empty()) known->name = "struct " + tag;
  }
  CType& type = *known;
  start.entity.type = &type;
  if (is_cxx && !tag.empty()) bind(scope, tag, start.entity);
  if (!defines) return;
  const Index open = words.at;
  words.at = unit_.after[open];
  attributes(words, scope, packing);
  if (!type.scope.empty()) return;  // defined twice, which the compiler will say

  if (word == "enum") {
    type = has_base ? *abstract_type(base, scope).type : scalar_type(ScalarType::i32);
    if (type.kind != Kind::scalar || packing.packed) {
      type = refused_type("the size of an enum cannot be worked out");
    }
    type.is_enum = true;
    type.scope = fresh_scope(scope);
    enumerators({open + 1, unit_.after[open] - 1}, type.scope);
    return enumerators({open + 1, unit_.after[open] - 1}, scope);
  }
  type.scope = fresh_scope(scope);
  const std::string subject = tag.empty() ? "a " + word : start.name;
  Body body;
  body.is_private = word == "class";
  type.problem = subject + " holds itself";
  members(open, type, body);
  const auto pragma = pack_after_.upper_bound(unit_.words[open].site);
  if (pragma != pack_after_.begin()) packing.most = std::prev(pragma)->second;
  CType laid_out = type;
  lay_out(laid_out, body.members, packing, unit_.dialect);
  if (has_base) laid_out.problem = subject + " has a base class";
  if (word == "union") laid_out.problem = "there is a union" + (tag.empty() ? "" : ", " + tag);
  type = std::move(laid_out);
}

void TypeReader::enumerators(Words words, const std::string& scope) {
  Entity next;
  next.value = 0;
  for (; words.at < words.end; words.at = separator(words) + 1) {
    const std::string name = unit_.text(words.at++);
    if (accept(words, "=")) next.value = constant({words.at, separator(words)}, scope);
    bind(scope, name, next);
    if (next.value && *next.value < INT64_MAX) ++*next.value;
  }
}

void TypeReader::members(Index open, CType& record, Body& body) {
  for (Words words{open + 1, unit_.after[open] - 1}; words.at < words.end;) {
    if (unit_.role(words.at) == Role::control && unit_.words[words.at + 1].is(":")) {
      body.is_private = unit_.text(words.at) != "public";
      words.at += 2;
      continue;
    }
    bool is_function = false;
    const Index end = end_of_member(words, is_function);
    for (Index i = words.at; is_function && i < end; i = unit_.skip(i)) {
      if (unit_.text(i) != "virtual") continue;
      body.members.push_back({"", keep(refused_type("there is a virtual function")), {}});
    }
    if (!is_function && !unit_.words[words.at].is(";")) {
      statement({words.at, end}, record.scope, &body);
    }
    words.at = end;
  }
}

Index TypeReader::end_of_member(Words words, bool& is_function) const {
  bool has_value = false;
  if (unit_.role(words.at) == Role::template_word) {
    ++words.at;
    angled(words);
  }
  for (Index i = words.at; i < words.end; i = unit_.skip(i)) {
    const Word& word = unit_.words[i];
    if (word.is(";")) return i + 1;
    const Role before = unit_.role(i - 1);
    has_value |= word.is("=");
    is_function |= unit_.role(i) == Role::operator_word ||
                   (word.is("(") && !has_value && !unit_.words[i + 1].is("*") &&
                    unit_.words[i - 1].is_name() && before != Role::attribute &&
                    before != Role::sizeof_word && before != Role::typeof_word);
    if (!is_function || !word.is("{")) continue;
    // Before a constructor's body, its members may be initialised in braces.
    const Word& next = unit_.words[unit_.after[i]];
    if (!next.is("{") && !next.is(",")) return unit_.after[i];
  }
  return words.end;
}

}  // namespace strictgpu::source
