#include "source/examine.h"

#include <algorithm>

#include "core/error.h"
#include "source/branches.h"

namespace strictgpu::source {
namespace {

bool shows_device_code(const Unit& unit) {
  for (Index i = 0; i < unit.size; ++i) {
    if (unit.role(i) == Role::kernel ? unit.is_kernel_keyword(i) : unit.meaning(i).shows_dialect) {
      return true;
    }
  }
  return false;
}

// Judges one text, or the code in its strings, under every branch.
class Examiner {
 public:
  Examiner(const Guest& text, const Embedded& host, Inquiry& inquiry, Verdict& verdict)
      : file_(text.code),
        has_holes_(text.has_holes),
        precision_(text.precision ? text.precision : inquiry.options.read.precision),
        host_(host),
        inquiry_(inquiry),
        options_(inquiry.options),
        gatherer_(inquiry.gatherer),
        verdict_(verdict),
        compiling_(options_.kernel.has_value()) {}

  void run() {
    const Gatherer::Mendable before = gatherer_.mendable();
    // A host program puts macros of its own before its strings.
    explore(compiling_             ? Freedom::none
            : file_->is_embedded() ? Freedom::all
                                   : Freedom::for_kernels);
    if (compiling_ || file_->is_embedded() || !has_tests_) return;
    // The caller's own macros may select a double build, which a fix must not damage.
    is_silent_ = has_device_code_;
    mends_headers_ = gatherer_.mendable().in_headers > before.in_headers;
    if (!is_silent_ || (gatherer_.mendable().all > before.all && !converts_)) explore(Freedom::all);
  }

 private:
  void explore(Freedom freedom) {
    Branches branches(freedom);
    std::optional<Assumptions> assumed = Assumptions();
    if (inquiry_.novelty)
      inquiry_.novelty->begin(freedom, is_silent_, !is_silent_ || mends_headers_);
    for (; assumed; assumed = branches.next()) read(*assumed, branches);
    // A host program is not judged, so it has not read its headers' branches.
    if (inquiry_.novelty && has_device_code_) inquiry_.novelty->end(branches);
    if (!branches.is_complete() && !is_silent_) {
      verdict_.unread = "The text has too many conditionals for every branch to be checked.";
    }
  }

  void read(const Assumptions& assumed, Branches& branches) {
    const std::optional<Precision> given = is_silent_ ? std::nullopt : precision_;
    Unit unit =
        preprocess(file_, options_.read, given.value_or(Precision::f64), assumed, inquiry_.shelf);
    std::optional<Outline> outline(unit);
    bool in_double = true;
    bool in_single = !given;
    const Index kernel = compiling_ ? kernel_in(*outline, assumed) : kNone;
    if (in_single && kernel != kNone) {
      in_single = outline->items()[kernel].width == Width::f32;
      in_double = !in_single;
    }
    bool is_learnt = false;
    if (in_double) {
      const bool judged = judge(unit, *outline, given, assumed);
      branches.learn(unit, assumed, judged, stale_tests(unit, *outline));
      is_learnt = true;
    }
    if (!in_single) return;
    unit.precision = Precision::f32;
    if (unit.depends_on_precision) {
      unit = preprocess(file_, options_.read, Precision::f32, assumed, inquiry_.shelf);
      outline.emplace(unit);
      is_learnt = false;
    }
    const bool judged = judge(unit, *outline, given, assumed);
    if (!is_learnt) branches.learn(unit, assumed, judged, stale_tests(unit, *outline));
  }

  std::vector<bool> stale_tests(const Unit& unit, const Outline& outline) {
    if (!inquiry_.novelty || unit.inclusions.size() == 1 || unit.tests.empty()) return {};
    return inquiry_.novelty->stale_tests(unit, outline,
                                         make_plan(unit, outline, precision_, kNone, true));
  }

  // The kernel to be compiled; kNone if these assumptions leave it out.
  Index kernel_in(const Outline& outline, const Assumptions& assumed) {
    if (assumed.empty()) {
      const Index kernel = outline.choose(options_.kernel.value_or(""));
      kernel_name_ = outline.qualified_name(outline.items()[kernel]);
      return kernel;
    }
    for (const Index kernel : outline.kernels()) {
      if (outline.qualified_name(outline.items()[kernel]) == kernel_name_) return kernel;
    }
    return kNone;
  }

  // False if no compiler would take this reading.
  bool judge(const Unit& unit, const Outline& outline, std::optional<Precision> precision,
             const Assumptions& assumed) {
    if (assumed.empty()) note_first_reading(unit);
    const Index kernel = compiling_ ? kernel_in(outline, assumed) : kNone;
    if ((!assumed.empty() && unit.errors > errors_) || (compiling_ && kernel == kNone))
      return false;
    if (unit.precision == Precision::f64 && lacks_doubles(assumed)) return true;
    const bool is_bare = !file_->is_embedded() && !shows_device_code(unit);
    if (is_bare && host_.is_host_program) return true;

    // The caller's precision is that of the caller's macros.
    for (const auto& each : assumed) {
      if (!is_driver_macro(each.first, unit.dialect)) precision.reset();
    }
    Plan plan = make_plan(unit, outline, precision, kernel, inquiry_.novelty.has_value());
    if (assumed.empty() && !is_silent_) converts_ = plan.converts;
    plan.converts &= converts_;
    for (const Inclusion& each : unit.inclusions) {
      plan.access.push_back(inquiry_.access(*each.file, !plan.access.empty()));
    }
    Judgement judgement = find_faults(unit, outline, plan);
    if (!converts_) gatherer_.hold(unit, judgement);
    if (is_silent_) return true;

    for (Index i = 0; i < plan.users.size(); ++i) {
      has_device_code_ |= plan.users[i] != 0 && (!is_bare || outline.items()[i].body != kNone);
    }
    verdict_.has_device_code |= has_device_code_;
    if (verdict_.missing.empty() && !compiling_) verdict_.missing = unit.missing;
    Telling telling;
    if (!assumed.empty()) telling.remark = " It is compiled so where " + describe(assumed) + ".";
    if (file_->is_embedded()) telling.permits = &host_.permits;
    telling.disabled = options_.disabled;
    telling.may_mend = !has_holes_;
    for (std::size_t i = 1; has_device_code_ && i < unit.inclusions.size(); ++i) {
      inquiry_.included.insert(unit.inclusions[i].file->path());
    }
    gatherer_.add_typeset(unit, plan, telling);
    gatherer_.add(unit, std::move(judgement.faults), telling);
    return true;
  }

  void note_first_reading(const Unit& unit) {
    errors_ = std::max(errors_, unit.errors);
    has_tests_ |= !unit.tests.empty();
    if (verdict_.missing.empty()) verdict_.missing = unit.missing;
    verdict_.has_code |= !unit.inclusions[0].directives.empty() ||
                         std::any_of(unit.words.begin(), unit.words.end(),
                                     [](const Word& word) { return word.is(";") || word.is("{"); });
    if (compiling_ || !unit.flaw_hides_code) return;
    if (!file_->is_embedded()) {
      throw Error(ErrorKind::source, "strictgpu could not read the kernel's text.\n" + unit.flaw);
    }
    verdict_.unread = "strictgpu could not read all of the code in strings.\n" + unit.flaw;
  }

  File file_;
  bool has_holes_;
  std::optional<Precision> precision_;
  const Embedded& host_;
  Inquiry& inquiry_;
  const LintOptions& options_;
  Gatherer& gatherer_;
  Verdict& verdict_;
  bool compiling_;
  std::string kernel_name_;
  std::size_t errors_ = 0;  // with nothing assumed
  bool converts_ = false;
  bool has_tests_ = false;
  bool mends_headers_ = false;
  bool has_device_code_ = false;
  bool is_silent_ = false;  // readings only hold what they need, and give no findings
};

}  // namespace

void examine_own_code(const File& file, const Embedded& host, Inquiry& inquiry, Verdict& verdict) {
  Examiner({file, false, std::nullopt}, host, inquiry, verdict).run();
}

void examine_guest(const Guest& guest, const Embedded& host, Inquiry& inquiry, Verdict& verdict) {
  Examiner(guest, host, inquiry, verdict).run();
}

}  // namespace strictgpu::source
