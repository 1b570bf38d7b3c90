#include "source/outline.h"

#include <algorithm>

#include "core/error.h"

namespace strictgpu::source {
namespace {

using Kind = Type::Kind;

constexpr std::size_t kNamesShown = 12;

}  // namespace

Outline::Outline(const Unit& unit)
    : unit_(unit),
      declarations_(unit),
      definers_(unit.symbols.size()),
      real_(unit.symbols.find("real")),
      numeric_(unit.symbols.find("numeric")) {
  split();
  std::vector<Width> hints;
  for (Index i = 0; i < items_.size(); ++i) {
    Item& item = items_[i];
    describe(item);
    join_class(item);
    if (item.width == Width::unknown) item.width = width_of_words(item);
    const Width hint = item.width == Width::unknown ? hint_of(item, hints) : item.width;
    settle_template(item, hint);
    if (item.width == Width::unknown && item.is_kernel) item.width = hint;
    hints.push_back(item.width == Width::unknown ? hint : item.width);
    for (const Symbol symbol : item.defines) definers_[symbol].push_back(i);
    if (item.is_kernel && item.body != kNone) kernels_.push_back(i);
  }
  for (const std::vector<Index>& definers : definers_) {
    const auto has = [&](Width width) {
      return std::any_of(definers.begin(), definers.end(), [&](Index each) {
        return items_[each].width == width && items_[each].name != kNone;
      });
    };
    twins_.push_back(has(Width::f32) && has(Width::f64));
  }
  find_instances();
}

void Outline::split() {
  std::vector<std::pair<Index, Index>> sections;  // where each ends, and its namespace
  for (Index at = 0; at < unit_.size;) {
    const Index scope = sections.empty() ? kNone : sections.back().second;
    const Role role = unit_.role(at);
    const Index brace = unit_.words[at + 1].is("{") ? at + 1 : at + 2;
    if ((role == Role::namespace_word || role == Role::extern_word) && unit_.opens_section(brace)) {
      const bool named = role == Role::namespace_word && brace == at + 2;
      sections.emplace_back(unit_.after[brace], named ? static_cast<Index>(scopes_.size()) : scope);
      if (named) scopes_.emplace_back(at + 1, scope);
      at = brace + 1;
    } else if (!sections.empty() && at + 1 == sections.back().first && unit_.words[at].is("}")) {
      sections.pop_back();
      ++at;
    } else {
      Item& item = items_.emplace_back();
      item.begin = at;
      item.end = at = end_of_item(at);
      item.scope = scope;
    }
  }
}

Index Outline::end_of_item(Index at) const {
  if (unit_.words[at].is("}")) return at + 1;
  const Index begin = at;
  if (unit_.role(at) == Role::template_word) at = declarations_.past_angles(at + 1, unit_.size);
  bool has_parameters = false;
  bool has_value = false;
  while (at < unit_.size && !unit_.words[at].is("}")) {
    const Word& word = unit_.words[at];
    if (word.is(";")) return at + 1;
    if (unit_.is_kernel_keyword(at) && (has_parameters || has_value)) break;
    const Role before = at > begin ? unit_.role(at - 1) : Role::none;
    has_parameters |= word.is("(") && before != Role::attribute;
    has_value |= word.is("=") && before != Role::operator_word;
    at = unit_.skip(at);
    if (!word.is("{") || !has_parameters || has_value) continue;
    // Before a constructor's body, its members may be initialised in braces.
    if (unit_.words[at].is("{") || unit_.words[at].is(",")) continue;
    return unit_.words[at].is(";") ? at + 1 : at;
  }
  return at;
}

void Outline::describe(Item& item) {
  Index at = item.begin;
  if (unit_.role(at) == Role::using_word) {
    const Index name = declarations_.alias(at, item.end);
    if (name != kNone) item.defines.push_back(unit_.words[name].symbol);
    return;
  }
  if (!declarations_.starts_declaration(at) && !unit_.words[at + 1].is("*")) return;
  const Specifiers specifiers = declarations_.specifiers(at, item.end);
  for (const Index word : specifiers.defines) item.defines.push_back(unit_.words[word].symbol);
  item.width = width_of(specifiers.type);
  for (; at < item.end; at = declarations_.separator(at, item.end) + 1) {
    const Declarator declared = declarations_.declarator(at, item.end, specifiers);
    if (declared.name == kNone) continue;
    // People call a kernel "step" or "exp". It is renamed, and calls still mean the builtin.
    item.hides_builtin =
        specifiers.is_kernel && unit_.dialect == Dialect::opencl &&
        (unit_.role(declared.name) >= Role::function || unit_.text(declared.name) == "main");
    if (!item.hides_builtin) {
      declarations_.declare(declared, specifiers);
      item.defines.push_back(unit_.words[declared.name].symbol);
    }
    if (declared.parameters != kNone && !specifiers.is_typedef && item.name == kNone) {
      describe_function(item, specifiers, declared, at);
      if (item.body != kNone) return;
    }
  }
}

// No plain call names a method that is defined outside its class, so it goes with the class.
void Outline::join_class(Item& item) const {
  for (Index i = item.begin; i + 3 < item.end && !unit_.is_opener(i); ++i) {
    const bool names_method =
        unit_.words[i + 3].is("(") || unit_.role(i + 2) == Role::operator_word;
    if (names_method && unit_.words[i + 1].is("::") &&
        declarations_.find(i).sort == Binding::Sort::type) {
      item.defines.push_back(unit_.words[i].symbol);
    }
  }
}

void Outline::describe_function(Item& item, const Specifiers& specifiers,
                                const Declarator& function, Index at) {
  item.name = function.name;
  item.open = function.parameters;
  item.is_kernel = specifiers.is_kernel;
  item.is_template = specifiers.is_template;
  item.parameters = declarations_.parameters(item.open);
  while (at < item.end && !unit_.words[at].is("{")) at = unit_.skip(at);
  if (at < item.end) item.body = at;
  item.width = width_of_function(item, function.type);

  // No call names an operator, so it goes with the types that it works on.
  item.is_operator = unit_.role(item.name) == Role::operator_word;
  if (!item.is_operator) return;
  for (const Declarator& parameter : item.parameters) {
    if (parameter.type_word == kNone) continue;
    if (parameter.type.kind == Kind::record || parameter.type.lanes > 1) {
      item.defines.push_back(unit_.words[parameter.type_word].symbol);
    }
  }
}

bool Outline::has_twin(Index index) const {
  const Item& item = items_[index];
  return item.name != kNone && !item.is_kernel && twins_[unit_.words[item.name].symbol] &&
         (item.width == Width::f32 || item.width == Width::f64);
}

bool Outline::is_real(Index word) const {
  const Word& use = unit_.words[word];
  if (!use.is_name() || unit_.is_member(word)) return false;
  if (use.symbol != real_ && use.symbol != numeric_) return false;
  const Word& next = unit_.words[word + 1];
  const Role before = word > 0 ? unit_.role(word - 1) : Role::none;
  if (next.is_name() ||
      (next.is("*") && (before == Role::qualifier || before == Role::const_word))) {
    return true;
  }
  // A cast, not a call such as sqrt(real).
  const TokenKind operand = unit_.words[word + 2].kind;
  return next.is(")") && word > 0 && unit_.words[word - 1].is("(") &&
         (word < 2 || unit_.role(word - 2) != Role::control) &&
         (operand == TokenKind::number || operand == TokenKind::identifier);
}

bool Outline::defines(std::string_view name) const {
  const Symbol symbol = unit_.symbols.find(name);
  return symbol != 0 && (defines(symbol) || std::find(unit_.macros.begin(), unit_.macros.end(),
                                                      symbol) != unit_.macros.end());
}

std::string Outline::qualified_name(const Item& item) const {
  std::string name = unit_.text(item.name);
  for (Index scope = item.scope; scope != kNone; scope = scopes_[scope].second) {
    name.insert(0, unit_.text(scopes_[scope].first) + "::");
  }
  return name;
}

Index Outline::choose(const std::string& instance) const {
  const std::string name = instance.substr(0, instance.find_first_of("< "));
  if (!unit_.missing.empty()) throw Error(ErrorKind::file, unit_.missing);
  const bool is_qualified = name.find("::") != std::string::npos;
  std::string names;
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    const Item& item = items_[kernels_[i]];
    const std::string own = unit_.text(item.name);
    if (name.empty() ? kernels_.size() == 1
                     : name == own || (is_qualified && name == qualified_name(item))) {
      return kernels_[i];
    }
    if (i < kNamesShown) names.append(i == 0 ? "\"" : ", \"").append(own).append("\"");
    if (i == kNamesShown) names += ", ...";
  }
  for (const Item& item : items_) {
    if (!item.is_kernel || item.body != kNone || unit_.words[item.end - 1].is(";")) continue;
    if (!name.empty() && name != unit_.text(item.name)) continue;
    unit_.refuse(
        "The parameters of " + unit_.text(item.name) + "() are not closed, or no body follows,",
        unit_.words[item.open].site);
  }
  if (kernels_.empty()) {
    for (Index i = 0; i < unit_.size && unit_.flaw.empty(); ++i) {
      if (!unit_.is_kernel_keyword(i)) continue;
      unit_.refuse("There is no kernel of the form `void name(parameters) { ... }`",
                   unit_.words[i].site);
    }
    throw Error(ErrorKind::source,
                "strictgpu found no kernel in the text.\n" +
                    (unit_.flaw.empty() ? "One begins `__kernel void` in OpenCL C, or `__global__ "
                                          "void` in CUDA C++. Give a file's path as `file`."
                                        : unit_.flaw));
  }
  throw Error(ErrorKind::argument,
              (name.empty() ? "The text has " + std::to_string(kernels_.size()) + " kernels."
                            : "The text has no kernel called \"" + name + "\".") +
                  " Set `name` to " + (kernels_.size() == 1 ? "" : "one of ") + names + ".");
}

std::vector<bool> Outline::reach(const std::vector<Index>& roots, Precision precision) const {
  const Width wanted = precision == Precision::f32 ? Width::f32 : Width::f64;
  const Width other = precision == Precision::f32 ? Width::f64 : Width::f32;
  std::vector<bool> reached(items_.size());
  std::vector<bool> followed(definers_.size());
  std::vector<Index> local_to(definers_.size(), kNone);
  std::vector<Index> queue = roots;
  for (const Index root : roots) reached[root] = true;
  while (!queue.empty()) {
    const Index current = queue.back();
    queue.pop_back();
    const Item& item = items_[current];
    for (Index i = item.begin; i < item.end; ++i) {
      const Symbol symbol = unit_.words[i].symbol;
      if (!unit_.words[i].is_name() || !defines(symbol) || followed[symbol]) continue;
      if (i == item.name || unit_.is_member(i) || local_to[symbol] == current) continue;
      const std::vector<Index>& candidates = definers_[symbol];
      const Item& first = items_[candidates.front()];
      const bool is_call = unit_.words[i + 1].is("(") || unit_.words[i + 1].is("<");
      if (first.name != kNone && !first.is_operator && !is_call) continue;
      if (i > item.open && (unit_.role(i - 1) == Role::type ||
                            unit_.role(i - 1) == Role::int_modifier || is_real(i - 1))) {
        local_to[symbol] = current;
        continue;
      }
      followed[symbol] = true;
      const bool has_match = std::any_of(candidates.begin(), candidates.end(),
                                         [&](Index each) { return items_[each].width == wanted; });
      for (const Index each : candidates) {
        if (reached[each] || (has_match && items_[each].width == other)) continue;
        reached[each] = true;
        queue.push_back(each);
      }
    }
  }
  return reached;
}

Index Outline::find_recursion(Index kernel) const {
  // The definition that each name calls. Overloaded names are not followed.
  std::vector<Index> callee(definers_.size(), kNone);
  for (Symbol symbol = 1; symbol < definers_.size(); ++symbol) {
    int bodies = 0;
    for (const Index each : definers_[symbol]) {
      if (items_[each].body != kNone) callee[symbol] = ++bodies == 1 ? each : kNone;
    }
  }
  enum State : std::uint8_t { unseen, running, done };
  std::vector<State> states(items_.size(), unseen);
  std::vector<std::pair<Index, Index>> calls{{kernel, items_[kernel].body}};  // item, next word
  states[kernel] = running;
  while (!calls.empty()) {
    const Index item = calls.back().first;
    const Index word = calls.back().second++;
    if (word == items_[item].end) {
      states[item] = done;
      calls.pop_back();
    } else if (unit_.words[word].is_name() && unit_.words[word + 1].is("(")) {
      const Index called = callee[unit_.words[word].symbol];
      if (called == kNone || states[called] == done) continue;
      if (states[called] == running) return word;
      states[called] = running;
      calls.emplace_back(called, items_[called].body);
    }
  }
  return kNone;
}

bool Outline::is_device_code(Index index) const {
  const Item& item = items_[index];
  if (unit_.dialect != Dialect::cuda || unit_.inclusions[0].file->is_embedded()) return true;
  // Host code may have variables called blockDim and gridDim.
  for (Index i = item.begin; i < item.end; ++i) {
    if (!unit_.meaning(i).shows_dialect) continue;
    if (unit_.role(i) != Role::constant || unit_.text(i) == "threadIdx") return true;
  }
  return false;
}

bool Outline::shares_macro_call(Index first, Index second) const {
  return second < items_.size() && first < second &&
         unit_.words[items_[first].end - 1].site == unit_.words[items_[second].begin].site;
}

std::vector<bool> Outline::needed(Index kernel) const {
  std::vector<bool> kept(items_.size());
  std::vector<bool> followed(definers_.size());
  std::vector<Index> queue;
  const auto keep = [&](Index item) {
    if (!kept[item]) queue.push_back(item);
    kept[item] = true;
  };
  const auto follow = [&](Symbol symbol, bool is_call) {
    if (followed[symbol] || !defines(symbol)) return;
    if (items_[definers_[symbol].front()].is_kernel && !is_call) return;
    followed[symbol] = true;
    for (const Index each : definers_[symbol]) keep(each);
  };
  keep(kernel);
  for (const Symbol symbol : unit_.doubtful) follow(symbol, false);
  for (Index i = 0; i < items_.size(); ++i) {
    if ((items_[i].defines.empty() && !items_[i].is_kernel) || items_[i].is_operator) keep(i);
  }
  // The text's own `real` stays: the prelude is told not to define it.
  for (const Symbol symbol : {real_, numeric_}) follow(symbol, false);
  while (!queue.empty()) {
    const Index current = queue.back();
    queue.pop_back();
    if (shares_macro_call(current - 1, current)) keep(current - 1);
    if (shares_macro_call(current, current + 1)) keep(current + 1);
    for (Index i = items_[current].begin; i < items_[current].end; ++i) {
      if (!unit_.words[i].is_name() || unit_.is_member(i)) continue;
      follow(unit_.words[i].symbol, unit_.words[i + 1].is("(") || unit_.words[i + 1].is("<<"));
    }
  }
  return kept;
}

}  // namespace strictgpu::source
