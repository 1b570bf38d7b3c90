#include "source/stretches.h"

#include <algorithm>

namespace strictgpu::source {
namespace {

bool is_device_mark(const Unit& unit, Index word) {
  return unit.meaning(word).shows_dialect && unit.role(word) != Role::constant;
}

// A host function with __device__ lambdas: only those are judged.
void mark_host(const Unit& unit, const Item& item, std::vector<Stretch>& stretches) {
  if (unit.dialect != Dialect::cuda || item.body == kNone) return;
  std::vector<Span> lambdas;
  for (Index i = item.begin; i < item.end; ++i) {
    if (!is_device_mark(unit, i)) continue;
    if (i < item.body || unit.role(i) != Role::qualifier) return;
    Index body = i;
    while (body < item.end && !unit.words[body].is("{")) body = unit.skip(body);
    const Index end = body < item.end ? std::min(unit.after[body], item.end) : item.end;
    lambdas.push_back({i, end});
    i = end - 1;
  }
  if (lambdas.empty()) return;
  lambdas.push_back({item.end, item.end});
  Index from = item.begin;
  for (const Span& lambda : lambdas) {
    std::fill(stretches.begin() + from, stretches.begin() + lambda.offset, Stretch::host);
    from = lambda.end;
  }
}

void mark_declared(const Unit& unit, const Item& item, const Notes& notes,
                   std::vector<Stretch>& stretches) {
  bool declares_other = false;
  for (Index i = item.begin; i < item.end; ++i) {
    const Meaning& meaning = unit.meaning(i);
    if (meaning.role != Role::type || !meaning.has_precision) continue;
    if (meaning.precision == unit.precision) continue;
    stretches[i] = Stretch::meant;
    declares_other = true;
  }
  // Where types were not followed, as in a member's initialiser, a literal may belong to one.
  for (Index i = item.begin; declares_other && i < item.end; ++i) {
    const bool has_precision =
        unit.words[i].kind == TokenKind::number || unit.meaning(i).has_precision;
    if (has_precision && !notes.followed[i]) stretches[i] = Stretch::meant;
  }
}

}  // namespace

std::vector<Stretch> find_stretches(const Unit& unit, const Outline& outline, const Plan& plan,
                                    const Notes& notes) {
  std::vector<Stretch> stretches(unit.words.size(), Stretch::plain);
  std::vector<Span> meant = plan.converts ? std::vector<Span>() : notes.meant;
  for (Index i = 0; i < plan.users.size(); ++i) {
    const Item& item = outline.items()[i];
    if (plan.users[i] == 0) continue;
    if (!plan.converts) mark_declared(unit, item, notes, stretches);
    // (T)0.5 is zero if T is int.
    const bool may_be_whole = item.width == Width::templated && (plan.users[i] & kGeneric) != 0 &&
                              !outline.has_floating_instances(i);
    if (plan.unsure[i] || may_be_whole) meant.push_back({item.begin, item.end});
  }
  std::sort(meant.begin(), meant.end(), [](Span a, Span b) { return a.offset < b.offset; });
  Index done = 0;
  for (const Span& span : meant) {
    for (done = std::max(done, span.offset); done < span.end; ++done) {
      stretches[done] = Stretch::meant;
    }
  }
  for (const Item& item : outline.items()) mark_host(unit, item, stretches);
  return stretches;
}

}  // namespace strictgpu::source
