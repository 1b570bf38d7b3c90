#include "source/report.h"

#include <algorithm>
#include <tuple>

namespace strictgpu::source {
namespace {

// The holds on a place: it was judged in a precision, or found to be meant in one.
std::uint8_t judged_in(Precision precision) { return precision == Precision::f32 ? 1 : 2; }
std::uint8_t meant_in(Precision precision) { return precision == Precision::f32 ? 4 : 8; }

constexpr std::uint8_t kPinned = 16;  // by another file that includes it

const std::string& path_of(const Unit& unit, Index inclusion) {
  return unit.inclusions[inclusion].file->path();
}

bool is_allowed(const Finding& finding, Index inclusion, const Telling& telling) {
  Rules allowed = telling.disabled;
  if (telling.permits != nullptr && inclusion == 0)
    allowed |= telling.permits->on(finding.place.line);
  return (allowed & only(finding.rule)).any();
}

}  // namespace

std::string mended(std::string_view written, std::vector<Edit> edits) {
  // A word's replacement comes before that of a typeset character in it, and covers that too.
  const auto key = [](const Edit& edit) {
    return std::tuple<std::uint32_t, std::uint32_t, const std::string&>(edit.offset, ~edit.length,
                                                                        edit.text);
  };
  std::sort(edits.begin(), edits.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  edits.erase(
      std::unique(edits.begin(), edits.end(), [&](auto& a, auto& b) { return key(a) == key(b); }),
      edits.end());
  return edited(written, std::move(edits));
}

bool Gatherer::add_change(const Unit& unit, Index inclusion, Edit edit, Entry& entry) {
  const std::shared_ptr<const TextFile>& file = unit.inclusions[inclusion].file;
  std::optional<Edit> outer = file->outermost(std::move(edit));
  if (!outer) return false;
  if (inclusion != 0) includes_.try_emplace(file->path(), file);
  entry.changes.push_back({path_of(unit, inclusion), std::move(*outer)});
  return true;
}

void Gatherer::add(const Unit& unit, std::vector<Fault> faults, const Telling& telling) {
  const Precision other = unit.precision == Precision::f32 ? Precision::f64 : Precision::f32;
  for (Fault& fault : faults) {
    const Spot& spot = unit.spots[fault.spot];
    Entry entry;
    entry.finding = {path_of(unit, spot.inclusion),
                     unit.inclusions[spot.inclusion].file->excerpt(spot.offset),
                     fault.rule,
                     fault.severity,
                     std::move(fault.function),
                     fault.problem + telling.remark,
                     std::move(fault.cure),
                     fault.fixable && telling.may_mend,
                     fault.is_left};
    if (is_allowed(entry.finding, spot.inclusion, telling)) continue;
    entry.yields_to = meant_in(unit.precision) | kPinned;
    if (!fault.suits_both) entry.yields_to |= judged_in(other);
    for (Patch& patch : fault.patches) {
      const TextFile& file = *unit.inclusions[patch.inclusion].file;
      const std::uint32_t offset = file.written_offset(patch.edit.offset);
      const std::uint32_t end = file.written_offset(patch.edit.offset + patch.edit.length);
      entry.finding.fixable &= add_change(
          unit, patch.inclusion, {offset, end - offset, std::move(patch.edit.text)}, entry);
    }
    if (!entry.finding.fixable) entry.changes.clear();
    if (!entry.changes.empty()) {
      ++mendable_.all;
      mendable_.in_headers += entry.changes[0].file == path_of(unit, 0) ? 0 : 1;
    }
    entries_.push_back(std::move(entry));
  }
}

void Gatherer::add_typeset(const Unit& unit, const Plan& plan, const Telling& telling) {
  for (Index index = 0; index < unit.inclusions.size(); ++index) {
    const Inclusion& inclusion = unit.inclusions[index];
    auto skipped = inclusion.skipped.begin();
    for (const Typeset& typeset : inclusion.file->typeset()) {
      while (skipped != inclusion.skipped.end() && skipped->end <= typeset.offset) ++skipped;
      if (skipped != inclusion.skipped.end() && skipped->offset <= typeset.offset) continue;
      const std::string plain(typeset.plain);
      Entry entry;
      const bool fixable =
          plan.access[index] != Access::none &&
          add_change(unit, index, {typeset.written_offset, typeset.written_length, plain}, entry);
      entry.finding = {path_of(unit, index),
                       inclusion.file->written_excerpt(typeset.written_offset),
                       Rule::typeset_character,
                       Severity::error,
                       "",
                       "This is " + typeset.name + ", as pasted from a page.",
                       plain.empty()  ? "Delete it."
                       : plain == " " ? "Write a plain space."
                                      : "Write `" + plain + "`.",
                       fixable};
      if ((telling.disabled & only(Rule::typeset_character)).any()) continue;
      entries_.push_back(std::move(entry));
    }
  }
}

void Gatherer::hold(const Unit& unit, const Judgement& judgement) {
  std::vector<std::vector<std::uint8_t>*> holds;
  holds.reserve(unit.inclusions.size());
  for (Index i = 0; i < unit.inclusions.size(); ++i) holds.push_back(&holds_[path_of(unit, i)]);
  const auto mark = [&](Index index, std::uint8_t bit) {
    const Spot& spot = unit.spots[index];
    if (spot.inclusion == kNone) return;
    const TextFile& file = *unit.inclusions[spot.inclusion].file;
    const std::optional<Edit> place = file.outermost({file.written_offset(spot.offset), 0, {}});
    if (!place) return;
    std::vector<std::uint8_t>& bits = *holds[spot.inclusion];
    if (bits.size() <= place->offset) bits.resize(2 * std::size_t{place->offset} + 1);
    bits[place->offset] |= bit;
  };
  for (const Index spot : judgement.judged) mark(spot, judged_in(unit.precision));
  for (const Index spot : judgement.meant) mark(spot, meant_in(unit.precision));
  for (const Index spot : judgement.pinned) mark(spot, kPinned);
}

bool Gatherer::is_held(const Entry& entry) const {
  if (entry.changes.empty()) return false;
  const Change& change = entry.changes.front();
  const auto found = holds_.find(change.file);
  return found != holds_.end() && change.edit.offset < found->second.size() &&
         (found->second[change.edit.offset] & entry.yields_to) != 0;
}

// Macros, includes, branches and the two precisions repeat themselves.
Report Gatherer::finish(Verdict verdict, const std::optional<std::string>& own, Severity least) {
  Report report{std::move(verdict), {}, std::move(includes_)};
  std::vector<Finding>& findings = report.verdict.findings;
  // A place is as grave as its gravest use.
  using Place = std::tuple<std::string, std::uint32_t, std::uint32_t, Rule>;
  const auto place_of = [](const Finding& finding) {
    return Place(finding.file, finding.place.line, finding.place.column, finding.rule);
  };
  std::map<Place, Severity> gravest;
  for (const Entry& entry : entries_) {
    Severity& severity = gravest[place_of(entry.finding)];
    severity = std::max(severity, entry.finding.severity);
  }
  for (Entry& entry : entries_) {
    const Severity severity = gravest[place_of(entry.finding)];
    if (severity < least) continue;
    entry.finding.severity = severity;
    if (is_held(entry)) {
      entry.finding.fixable = false;
      entry.finding.is_left = true;
      entry.finding.cure += " It is left, as that would not suit another branch or file.";
      entry.changes.clear();
    }
    for (Change& change : entry.changes) {
      report.edits[change.file == own ? "" : change.file].push_back(std::move(change.edit));
    }
    if (entry.finding.file == own) entry.finding.file.clear();
    findings.push_back(std::move(entry.finding));
  }
  const auto key = [](const Finding& finding) {
    return std::tuple<const std::string&, std::uint32_t, std::uint32_t, std::string_view>(
        finding.file, finding.place.line, finding.place.column, name_of(finding.rule));
  };
  const auto before = [&](const Finding& a, const Finding& b) {
    return key(a) < key(b) || (key(a) == key(b) && !a.fixable && b.fixable);
  };
  if (!std::is_sorted(findings.begin(), findings.end(), before)) {
    std::stable_sort(findings.begin(), findings.end(), before);
  }
  findings.erase(std::unique(findings.begin(), findings.end(),
                             [&](const Finding& a, const Finding& b) { return key(a) == key(b); }),
                 findings.end());
  return report;
}

}  // namespace strictgpu::source
