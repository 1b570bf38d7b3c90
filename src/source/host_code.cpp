#include "source/host_code.h"

#include <map>
#include <set>

namespace strictgpu::source {
namespace {

using Items = std::map<Symbol, std::vector<Index>>;

struct Signs {
  bool is_marked = false;  // __device__ or its kin
  bool launches = false;
  bool has_strangers = false;  // functions or types from headers that we did not read
};

// Whether a name that follows this word is being declared, and is not a type or a value.
bool precedes_new_name(const Unit& unit, Index word) {
  if (!unit.words[word].is_name()) return false;
  switch (unit.role(word)) {
    case Role::return_word:
    case Role::control:
    case Role::const_word:
    case Role::typedef_word:
    case Role::extern_word:
      return false;
    default:
      return unit.text(word) != "static";
  }
}

// `template void f<int>(int);` is of no use to a kernel, which makes the instances that it calls.
bool is_explicit_instance(const Unit& unit, const Item& item) {
  return unit.role(item.begin) == Role::template_word && !unit.words[item.begin + 1].is("<");
}

Signs signs_of(const Unit& unit, const Outline& outline, const Item& item) {
  Signs signs;
  std::set<Symbol> own;  // a template's parameters, and what a function declares
  const bool is_using = unit.role(item.begin) == Role::using_word;
  for (Index i = item.begin; i < item.end; ++i) {
    const Word& word = unit.words[i];
    const Word& next = unit.words[i + 1];
    signs.launches |= word.is("<<") && next.is("<");
    if (!word.is_name() || unit.is_member(i)) continue;
    signs.is_marked |= unit.meaning(i).shows_dialect && unit.role(i) != Role::constant;
    if (unit.role(i) != Role::none || outline.defines(word.symbol)) continue;
    if (i > item.begin && precedes_new_name(unit, i - 1) && !is_using) own.insert(word.symbol);
    if (own.count(word.symbol) != 0) continue;
    const std::string name = unit.text(i);
    signs.has_strangers |= name == "texture" || name == "surface";
    const bool is_type = next.is_name() || (next.is("*") && i <= item.begin + 1);
    signs.has_strangers |= next.is("::") ? name == "std" || name == "thrust"
                                         : (next.is("(") || is_type) && name[0] != '_';
  }
  return signs;
}

bool is_call(const Unit& unit, Index word) {
  return unit.words[word + 1].is("(") || unit.words[word + 1].is("<");
}

// Whether this function is a method, defined outside its class.
bool is_method(const Unit& unit, const Item& item) {
  return item.name != kNone && item.name > 0 && unit.words[item.name - 1].is("::");
}

}  // namespace

void drop_host_code(const Unit& unit, const Outline& outline, const std::vector<Index>& roots,
                    std::vector<bool>& needed) {
  const std::vector<Item>& items = outline.items();
  std::vector<Signs> signs(items.size());
  Items definers, users;
  for (Index i = 0; i < items.size(); ++i) {
    if (!needed[i]) continue;
    const Item& item = items[i];
    signs[i] = signs_of(unit, outline, item);
    for (const Symbol symbol : item.defines) definers[symbol].push_back(i);
    if (unit.role(item.begin) == Role::using_word && item.defines.empty()) {
      definers[unit.words[item.end - 2].symbol].push_back(i);
    }
    for (Index word = item.begin; word < item.end; ++word) {
      if (!unit.words[word].is_name() || unit.is_member(word)) continue;
      std::vector<Index>& list = users[unit.words[word].symbol];
      if (list.empty() || list.back() != i) list.push_back(i);
    }
  }

  // A function with no mark is compiled for the device if a kernel calls it.
  std::vector<bool> is_used(items.size());
  std::vector<Index> queue = roots;
  for (const Index root : roots) is_used[root] = true;
  std::set<std::pair<Symbol, bool>> followed;
  while (!queue.empty()) {
    const Item& item = items[queue.back()];
    queue.pop_back();
    for (Index word = item.begin; word < item.end; ++word) {
      const auto found = definers.find(unit.words[word].symbol);
      if (found == definers.end() || unit.is_member(word)) continue;
      if (!followed.emplace(found->first, is_call(unit, word)).second) continue;
      for (const Index each : found->second) {
        const Item& other = items[each];
        const bool is_doubtful =
            other.is_operator || is_method(unit, other) || !is_call(unit, word);
        const bool is_host = signs[each].launches ||
                             (other.name != kNone && signs[each].has_strangers && is_doubtful);
        if (is_used[each] || (is_host && !signs[each].is_marked)) continue;
        if (is_explicit_instance(unit, other)) continue;
        is_used[each] = true;
        queue.push_back(each);
      }
    }
  }

  const auto drop = [&](Index i) {
    // Half of a macro's call cannot be taken out.
    if (!needed[i] || is_used[i] || outline.shares_macro_call(i - 1, i) ||
        outline.shares_macro_call(i, i + 1)) {
      return;
    }
    needed[i] = false;
    queue.push_back(i);
  };
  for (Index i = 0; i < items.size(); ++i) {
    if (!signs[i].is_marked && (signs[i].launches || signs[i].has_strangers)) drop(i);
  }
  while (!queue.empty()) {
    const Item& item = items[queue.back()];
    queue.pop_back();
    if (item.is_operator || is_method(unit, item)) continue;  // their types stay
    for (const Symbol symbol : item.defines) {
      for (const Index user : std::exchange(users[symbol], {})) {
        if (!signs[user].is_marked || item.name == kNone) drop(user);
      }
    }
  }
}

}  // namespace strictgpu::source
