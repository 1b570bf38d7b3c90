// The TypeReader's names, templates and constant expressions.
#include <algorithm>

#include "source/condition.h"
#include "source/number.h"
#include "source/source_limits.h"
#include "source/type_reader.h"

namespace strictgpu::source {
namespace {

using Value = std::optional<std::int64_t>;

// Templates can name each other without end.
constexpr std::size_t kMostInstances = 1000;
constexpr std::size_t kDeepestInstance = 16;

Value apply(Symbol symbol, std::int64_t a, std::int64_t b) {
  // No length is this large, and below it nothing overflows.
  constexpr std::int64_t kLarge = std::int64_t{1} << 31U;
  if (a < -kLarge || a > kLarge || b < -kLarge || b > kLarge) return std::nullopt;
  const bool can_shift = a >= 0 && b >= 0 && b < 31;
  // clang-format off
  switch (symbol) {
    case op("||"): return a != 0 || b != 0;
    case op("&&"): return a != 0 && b != 0;
    case op("=="): return a == b;
    case op("!="): return a != b;
    case op("<"): return a < b;
    case op(">"): return a > b;
    case op("<="): return a <= b;
    case op(">="): return a >= b;
    case op("|"): return a | b;
    case op("^"): return a ^ b;
    case op("&"): return a & b;
    case op("+"): return a + b;
    case op("-"): return a - b;
    case op("*"): return a * b;
    case op("<<"): return can_shift ? Value(a << b) : std::nullopt;
    case op(">>"): return can_shift ? Value(a >> b) : std::nullopt;
    case op("/"): return b != 0 ? Value(a / b) : std::nullopt;
    default: return b != 0 ? Value(a % b) : std::nullopt;
  }
  // clang-format on
}

// Counts one level of recursion for as long as it lives.
class Deeper {
 public:
  explicit Deeper(std::size_t& depth, std::size_t by = 1) : depth_(depth), by_(by) { depth += by; }
  Deeper(const Deeper&) = delete;
  Deeper& operator=(const Deeper&) = delete;
  ~Deeper() { depth_ -= by_; }

  bool too_deep() const { return depth_ > limits::kNesting; }

 private:
  std::size_t& depth_;
  std::size_t by_;
};

}  // namespace

void TypeReader::bind(const std::string& scope, const std::string& name, const Entity& entity) {
  if (name.empty()) return;
  names_[scope + name] = entity;
  if (scope.find('#') == std::string::npos) anywhere_[name] = entity;
}

const TypeReader::Entity* TypeReader::find(std::string scope, const std::string& name) const {
  for (;;) {
    const auto found = names_.find(scope + name);
    if (found != names_.end()) return &found->second;
    if (scope.empty()) return nullptr;
    const std::size_t outer = scope.rfind("::", scope.size() - 3);
    scope.erase(outer == std::string::npos ? 0 : outer + 2);
  }
}

TypeReader::Entity TypeReader::named(Words& words, const std::string& scope) {
  std::string within = accept(words, "::") ? "" : scope;
  std::string spaces;
  bool is_member = false;
  while (words.at < words.end && unit_.words[words.at].is_name()) {
    const std::string name = unit_.text(words.at++);
    const bool goes_on = unit_.words[words.at].is("::");
    const Entity* found = find(within, spaces + name);
    if (is_member && names_.count(within + name) == 0) return {};
    if (found == nullptr && spaces != "std::" && anywhere_.count(name) != 0) {
      found = &anywhere_.at(name);
    }
    Entity entity = found != nullptr ? *found : Entity{};
    if (found == nullptr && goes_on) {
      spaces += name + "::";
      ++words.at;
      continue;
    }
    if (found == nullptr) {
      if (std::optional<CType> type = builtin_type(name, unit_.dialect)) {
        entity.type = keep(std::move(*type));
        if (entity.type->kind == CType::Kind::record) angled(words);
      }
    } else if (!entity.name.empty()) {
      entity = instantiate(entity, words, scope);
    }
    if (entity.type == nullptr || !accept(words, "::")) return entity;
    if (entity.type->scope.empty()) return entity.type->problem.empty() ? Entity{} : entity;
    within = entity.type->scope;
    spaces.clear();
    is_member = true;
  }
  return {};
}

// The parts between "<" and its ">". A ">>" that also closes the last part is left in that part.
std::vector<TypeReader::Words> TypeReader::angled(Words& words) const {
  std::vector<Words> parts;
  if (!accept(words, "<")) return parts;
  int depth = 1;
  for (Index first = words.at; words.at < words.end;) {
    const Index word = words.at;
    const Word& here = unit_.words[word];
    words.at = unit_.skip(word);
    depth += here.is("<") ? 1 : here.is(">") ? -1 : here.is(">>") ? -2 : 0;
    if (depth > 1 || (depth == 1 && !here.is(","))) continue;
    const Index end = depth == 0 && here.is(">>") ? word + 1 : word;
    if (end > first) parts.push_back({first, end});
    first = words.at;
    if (depth < 1) break;
  }
  return parts;
}

void TypeReader::declare_template(Words words, const std::string& scope) {
  ++words.at;
  Entity entity;
  entity.pattern = words;
  entity.scope = scope;
  angled(words);
  const Role role = unit_.role(words.at++);
  if (role != Role::record_word && role != Role::using_word) return;
  while (unit_.role(words.at) == Role::attribute) words.at = unit_.skip(words.at + 1);
  if (words.at >= words.end) return;
  entity.name = unit_.text(words.at);
  const auto primary = names_.find(scope + entity.name);
  if (primary != names_.end()) entity.specialisations = primary->second.specialisations;
  if (primary != names_.end() && unit_.words[words.at + 1].is("<")) {
    entity.specialisations.push_back(std::exchange(entity.pattern, primary->second.pattern));
  }
  bind(scope, entity.name, entity);
}

TypeReader::Entity TypeReader::instantiate(const Entity& pattern, Words& words,
                                           const std::string& scope) {
  const Deeper deeper(depth_, limits::kNesting / kDeepestInstance);
  const std::string inner = fresh_scope(pattern.scope);
  Words text = pattern.pattern;
  std::string problem;
  if (deeper.too_deep() || ++instances_ > kMostInstances) problem = "templates nest too deeply";
  if (problem.empty()) {
    if (const std::optional<Entity> special = specialised(pattern, words, scope)) {
      angled(words);
      return *special;
    }
    problem = bind_arguments(text, words, inner, scope);
  } else {
    angled(words);
  }
  if (problem.empty()) statement(text, inner, nullptr);
  const auto made = names_.find(inner + pattern.name);
  if (made != names_.end()) return made->second;
  Entity refused;
  refused.type = keep(refused_type("the template " + pattern.name + " cannot be read, as " +
                                   (problem.empty() ? "it has no definition" : problem)));
  return refused;
}

// The specialisation for the `given` arguments, if there is one.
std::optional<TypeReader::Entity> TypeReader::specialised(const Entity& pattern, Words given,
                                                          const std::string& scope) {
  const std::vector<Words> ours = angled(given);
  bool has_partial = false;
  for (Words text : pattern.specialisations) {
    has_partial |= !angled(text).empty();
    Words name = text;
    while (name.at < name.end && !unit_.words[name.at].is("<")) name.at = unit_.skip(name.at);
    const std::vector<Words> theirs = angled(name);
    if (!std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), [&](Words a, Words b) {
          return is_same_argument(a, scope, b, pattern.scope);
        })) {
      continue;
    }
    return abstract_type(text, fresh_scope(pattern.scope));
  }
  if (!has_partial) return std::nullopt;
  Entity refused;
  refused.type = keep(refused_type("the template " + pattern.name + " is partly specialised"));
  return refused;
}

bool TypeReader::is_same_argument(Words a, const std::string& a_scope, Words b,
                                  const std::string& b_scope) {
  if (const Value value = constant(a, a_scope)) return value == constant(b, b_scope);
  const CType* first = abstract_type(a, a_scope).type;
  const CType* second = abstract_type(b, b_scope).type;
  const bool is_number = first->kind == CType::Kind::scalar || first->kind == CType::Kind::vector;
  return first == second ||
         (is_number && first->name == second->name && !first->is_enum && !second->is_enum);
}

// Gives what is wrong, if anything.
std::string TypeReader::bind_arguments(Words& parameters, Words& arguments,
                                       const std::string& inner, const std::string& outer) {
  const std::vector<Words> wanted = angled(parameters);
  const std::vector<Words> given = angled(arguments);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Index equals = wanted[i].at;
    for (; equals < wanted[i].end && !unit_.words[equals].is("="); ++equals) {
      if (unit_.words[equals].is("...")) return "it takes any number of arguments";
    }
    const std::string name = unit_.text(equals - 1);
    if (i >= given.size() && equals == wanted[i].end) return "`" + name + "` has no argument";
    const Words words = i < given.size() ? given[i] : Words{equals + 1, wanted[i].end};
    const std::string& scope = i < given.size() ? outer : inner;
    const std::string sort = unit_.text(wanted[i].at);
    Entity entity;
    if (sort == "typename" || sort == "class") {
      entity = abstract_type(words, scope);
    } else {
      entity.value = constant(words, scope);
    }
    bind(inner, name, entity);
  }
  return given.size() > wanted.size() ? "there are too many arguments" : "";
}

Value TypeReader::constant(Words words, const std::string& scope) {
  const Value value = expression(words, scope, 0);
  return words.at == words.end ? value : std::nullopt;
}

// Operators that bind less tightly than `lowest` are left; 0 also takes `?:`.
Value TypeReader::expression(Words& words, const std::string& scope, int lowest) {
  const Deeper deeper(depth_);
  Value left = deeper.too_deep() ? std::nullopt : operand(words, scope);
  while (left && words.at < words.end) {
    const Symbol symbol = unit_.words[words.at].symbol;
    if (lowest == 0 && accept(words, "?")) {
      const Value yes = expression(words, scope, 0);
      if (!accept(words, ":")) return std::nullopt;
      const Value no = expression(words, scope, 0);
      return *left != 0 ? yes : no;
    }
    if (precedence_of(symbol) < std::max(lowest, 1)) break;
    ++words.at;
    const Value right = expression(words, scope, precedence_of(symbol) + 1);
    left = right ? apply(symbol, *left, *right) : std::nullopt;
  }
  return left;
}

Value TypeReader::operand(Words& words, const std::string& scope) {
  constexpr int kUnary = 11;
  if (words.at >= words.end) return std::nullopt;
  const Index word = words.at;
  const std::string text = unit_.text(word);
  if (text == "-" || text == "+" || text == "!") {
    const Value value = expression((++words.at, words), scope, kUnary);
    return value ? apply(op(text == "!" ? "==" : text), 0, *value) : std::nullopt;
  }
  if (text == "(") {
    words.at = unit_.after[word];
    const Role role = unit_.role(word + 1);
    const bool is_cast = role == Role::int_modifier || role == Role::type;
    return is_cast ? expression(words, scope, kUnary) : constant({word + 1, words.at - 1}, scope);
  }
  if (unit_.role(word) == Role::sizeof_word && unit_.words[word + 1].is("(")) {
    words.at = unit_.after[word + 1];
    const CType& type = *abstract_type({word + 2, words.at - 1}, scope).type;
    if (!type.problem.empty() || text == "vec_step") return std::nullopt;
    return static_cast<std::int64_t>(text == "sizeof" ? type.size : type.alignment);
  }
  if (text == "true" || text == "false") return ++words.at, text == "true";
  if (unit_.words[word].kind != TokenKind::number) return named(words, scope).value;
  ++words.at;
  const Number number = read_number(text);
  if (number.kind != Number::Kind::integer || number.integer > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(number.integer);
}

// The preprocessor leaves these to the compiler, but their words have spots, in reading order.
void TypeReader::find_pack_pragmas() {
  std::vector<std::size_t> pushed;
  std::size_t most = 0;
  for (Index spot = 2; spot < unit_.spots.size(); ++spot) {
    if (unit_.written(spot) != "pack" || unit_.written(spot - 1) != "pragma") continue;
    const Spot& place = unit_.spots[spot];
    const std::vector<Span>& skipped = unit_.inclusions[place.inclusion].skipped;
    if (std::any_of(skipped.begin(), skipped.end(), [&](Span span) {
          return span.offset <= place.offset && place.offset < span.end;
        })) {
      continue;
    }
    for (Index i = spot + 2; i < std::min<std::size_t>(spot + 8, unit_.spots.size()); ++i) {
      const std::string_view word = unit_.written(i);
      if (word == ")" && i == spot + 2) most = 0;
      if (word == ")") break;
      if (word == "push") pushed.push_back(most);
      if (word == "pop" && !pushed.empty()) {
        most = pushed.back();
        pushed.pop_back();
      }
      for (const std::size_t bytes : {1U, 2U, 4U, 8U, 16U}) {
        if (word == std::to_string(bytes)) most = bytes;
      }
    }
    pack_after_[spot] = most;
  }
}

}  // namespace strictgpu::source
