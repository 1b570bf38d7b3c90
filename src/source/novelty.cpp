#include "source/novelty.h"

#include <algorithm>
#include <unordered_set>

#include "source/signs.h"
#include "source/source_limits.h"

namespace strictgpu::source {

const Novelty::Header& Novelty::header(const TextFile& file) {
  const auto [entry, is_new] = headers_.try_emplace(&file);
  Header& header = entry->second;
  if (!is_new) return header;
  const Tokens& tokens = file.lexed().tokens;
  std::vector<std::pair<std::size_t, int>> open;  // a group, and the brackets open at its start
  int depth = 0;
  const auto define = [&](std::string_view name) {
    for (const auto& each : open) header.groups[each.first].defined.insert(name);
  };
  for (std::size_t i = 0; tokens[i].kind != TokenKind::end; ++i) {
    const std::string_view text = tokens[i].text;
    if (text != "#" || !tokens[i].starts_line) {
      const bool opens_section = is_any(text_at(tokens, i - 1), {"namespace", "\"C\""}) ||
                                 text_at(tokens, i - 2) == "namespace";
      if (is_any(text, {"(", "{"}) && !opens_section) ++depth;
      if (is_any(text, {")", "}"}) && depth > 0) --depth;
      if (depth == 0 && is_name(tokens, i) &&
          is_any(tokens[i + 1].text, {"(", "[", "=", ";", "{"}) &&
          (is_name(tokens, i - 1) || is_any(text_at(tokens, i - 1), {"*", "&", ">", "}"}))) {
        define(text);
      }
      continue;
    }
    const auto offset = static_cast<std::uint32_t>(tokens[i].offset);
    const std::size_t first = i + 1;
    Names names;
    for (; !tokens[i + 1].starts_line; ++i) {
      if (i >= first && is_name(tokens, i + 1)) names.insert(tokens[i + 1].text);
    }
    const std::string_view directive = i >= first ? tokens[first].text : "";
    if (directive.substr(0, 2) == "if" && open.size() < limits::kNesting) {
      open.emplace_back(header.groups.size(), depth);
      header.groups.push_back({{offset, UINT32_MAX}, {}, {}, false});
    }
    if (is_any(directive, {"define", "undef"}) && i > first) {
      define(tokens[first + 1].text);
      header.macros[tokens[first + 1].text].merge(names);
    } else if (directive == "include" && text_at(tokens, first + 1) != "<") {
      for (const auto& each : open) header.groups[each.first].includes = true;
    } else if (directive == "endif" && !open.empty()) {
      header.groups[open.back().first].span.end = offset;
      open.pop_back();
    } else if (is_any(directive.substr(0, 2), {"if", "el"}) && !open.empty()) {
      header.group_at[offset] = open.back().first;
      header.groups[open.back().first].asked.merge(names);
      depth = open.back().second;
    }
  }
  return header;
}

// In headers: the functions that no file has used in this way, and the types and constants that
// this file uses.
std::map<const TextFile*, std::vector<Span>> Novelty::fresh_code(const Unit& unit,
                                                                 const Outline& outline,
                                                                 const Plan& plan) {
  const std::vector<Item>& items = outline.items();
  const auto place = [&](Index word) -> const Spot& { return unit.spots[unit.words[word].site]; };
  std::vector<Index> own;
  for (Index i = 0; i < items.size(); ++i) {
    if (plan.users[i] != 0 && place(items[i].begin).inclusion == 0) own.push_back(i);
  }
  const std::vector<bool> reached = outline.reach(own, unit.precision);
  std::map<const TextFile*, std::vector<Span>> fresh;
  for (Index i = 0; i < items.size(); ++i) {
    const Spot& first = place(items[i].begin);
    const Spot& last = place(items[i].end - 1);
    if (first.inclusion == 0 || first.inclusion == kNone) continue;
    if (plan.users[i] == 0 && !reached[i]) continue;
    const TextFile& file = *unit.inclusions[first.inclusion].file;
    bool has_body = false;  // as a class with methods has
    for (Index word = items[i].begin; reached[i] && !has_body && word < items[i].end; ++word) {
      has_body = unit.words[word].is(")") && unit.words[word + 1].is("{");
    }
    if (items[i].body != kNone || has_body || !reached[i]) {
      Function function{file.path(), first.offset, plan.users[i]};
      if (!minds_headers_ || known_[kind_].functions.count(function) != 0) continue;
      pending_.insert(std::move(function));
    }
    fresh[&file].push_back(
        {first.offset, last.inclusion == first.inclusion ? last.end : UINT32_MAX});
  }
  return fresh;
}

std::vector<bool> Novelty::stale_tests(const Unit& unit, const Outline& outline, const Plan& plan) {
  std::map<const TextFile*, std::vector<Span>> fresh = fresh_code(unit, outline, plan);
  std::unordered_set<std::string_view> used;
  std::vector<std::string_view> queue;
  const auto use = [&](std::string_view name) {
    if (used.insert(name).second) queue.push_back(name);
  };
  const auto use_all = [&](const TextFile& file, Span span) {
    const Tokens& tokens = file.lexed().tokens;
    auto token = std::partition_point(tokens.begin(), tokens.end(),
                                      [&](const Token& each) { return each.offset < span.offset; });
    for (; token != tokens.end() && token->offset < span.end; ++token) {
      if (token->kind == TokenKind::identifier) use(token->text);
    }
  };
  use_all(*unit.inclusions[0].file, {0, UINT32_MAX});
  std::set<const Group*> relevant;
  const auto admit = [&](const Group& group) {
    if (relevant.insert(&group).second) std::for_each(group.asked.begin(), group.asked.end(), use);
  };
  std::set<const Header*> headers;
  for (std::size_t i = 1; i < unit.inclusions.size(); ++i) {
    const TextFile& file = *unit.inclusions[i].file;
    if (!headers.insert(&header(file)).second) continue;
    const std::vector<Span>& spans = fresh[&file];
    for (const Span& span : spans) use_all(file, span);
    for (const Group& group : header(file).groups) {
      const auto overlaps = [&](Span span) {
        return span.offset < group.span.end && group.span.offset < span.end;
      };
      if (group.includes || std::any_of(spans.begin(), spans.end(), overlaps)) admit(group);
    }
  }
  while (!queue.empty()) {
    const std::vector<std::string_view> names = std::exchange(queue, {});
    for (const Header* each : headers) {
      for (const std::string_view name : names) {
        const auto macro = each->macros.find(name);
        if (macro != each->macros.end())
          std::for_each(macro->second.begin(), macro->second.end(), use);
      }
      for (const Group& group : each->groups) {
        const auto is_used = [&](std::string_view name) { return used.count(name) != 0; };
        if (std::any_of(group.defined.begin(), group.defined.end(), is_used)) admit(group);
      }
    }
  }

  std::vector<bool> stale;
  for (const Test& test : unit.tests) {
    const Spot& spot = unit.spots[test.spot];
    stale.push_back(false);
    if (spot.inclusion == 0) continue;
    const TextFile& file = *unit.inclusions[spot.inclusion].file;
    const Header& own = header(file);
    const auto group = own.group_at.find(spot.offset);
    stale.back() = group != own.group_at.end() && relevant.count(&own.groups[group->second]) == 0 &&
                   (!minds_headers_ ||
                    known_[kind_].outcomes.count({file.path(), spot.offset, !test.holds}) != 0);
  }
  return stale;
}

void Novelty::begin(Freedom freedom, bool is_silent, bool minds_headers) {
  minds_headers_ = minds_headers;
  kind_ = {freedom, is_silent};
  pending_.clear();
}

void Novelty::end(const Branches& branches) {
  if (!branches.is_complete() || !minds_headers_) return;
  known_[kind_].functions.merge(pending_);
  known_[kind_].outcomes.merge(branches.tried_outcomes());
}

}  // namespace strictgpu::source
