// Reads a text in each way that a compiler might, and mends it.
#include "source/lint.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/error.h"
#include "source/branches.h"
#include "source/embedded.h"
#include "source/flatten.h"
#include "source/report.h"

namespace strictgpu::source {
namespace {

// One mending can uncover another, as when a float becomes a double; two rounds are usual.
constexpr int kRounds = 12;

using File = std::shared_ptr<const TextFile>;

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
  Examiner(File file, const Embedded& host, const LintOptions& options, Gatherer& gatherer,
           Verdict& verdict)
      : file_(std::move(file)),
        host_(host),
        options_(options),
        gatherer_(gatherer),
        verdict_(verdict),
        compiling_(options.kernel.has_value()) {}

  void run() {
    // A host program puts macros of its own before its strings.
    explore(compiling_             ? Freedom::none
            : file_->is_embedded() ? Freedom::all
                                   : Freedom::for_kernels);
    if (compiling_ || file_->is_embedded() || !has_tests_) return;
    // The caller's own macros may select a double build, which a fix must not damage.
    is_silent_ = has_device_code_;
    if (!is_silent_ || (gatherer_.has_edits() && !converts_)) explore(Freedom::all);
  }

 private:
  void explore(Freedom freedom) {
    Branches branches(freedom);
    std::optional<Assumptions> assumed = Assumptions();
    for (; assumed; assumed = branches.next()) read(*assumed, branches);
    if (!branches.is_complete() && !is_silent_) {
      verdict_.unread = "The text has too many conditionals for every branch to be checked.";
    }
  }

  void read(const Assumptions& assumed, Branches& branches) {
    const std::optional<Precision> given = is_silent_ ? std::nullopt : options_.read.precision;
    Unit unit = preprocess(file_, options_.read, given.value_or(Precision::f64), assumed);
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
      branches.learn(unit, assumed, judge(unit, *outline, given, assumed));
      is_learnt = true;
    }
    if (!in_single) return;
    unit.precision = Precision::f32;
    if (unit.depends_on_precision) {
      unit = preprocess(file_, options_.read, Precision::f32, assumed);
      outline.emplace(unit);
      is_learnt = false;
    }
    const bool judged = judge(unit, *outline, given, assumed);
    if (!is_learnt) branches.learn(unit, assumed, judged);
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
    Plan plan = make_plan(unit, outline, precision, kernel);
    if (assumed.empty() && !is_silent_) converts_ = plan.converts;
    plan.converts &= converts_;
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
    telling.compiling = compiling_;
    if (file_->is_embedded()) {
      telling.allowed = &host_.allowed;
      telling.may_mend = !host_.has_holes;
    }
    gatherer_.add_typeset(unit, telling);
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
  const Embedded& host_;
  const LintOptions& options_;
  Gatherer& gatherer_;
  Verdict& verdict_;
  bool compiling_;
  std::string kernel_name_;
  std::size_t errors_ = 0;  // with nothing assumed
  bool converts_ = false;
  bool has_tests_ = false;
  bool has_device_code_ = false;
  bool is_silent_ = false;  // readings only hold what they need, and give no findings
};

Report examine(std::string_view text, const LintOptions& options) {
  const File file = text_file(text, options.read);
  const Embedded host = options.kernel ? Embedded() : find_embedded(file);
  Gatherer gatherer;
  Verdict verdict;
  if (!host.code || host.has_own_device_code) {
    Examiner(file, host, options, gatherer, verdict).run();
  }
  if (host.code) Examiner(host.code, host, options, gatherer, verdict).run();
  return gatherer.finish(std::move(verdict));
}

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

}  // namespace

Verdict lint(std::string_view text, const LintOptions& options) {
  return examine(text, options).verdict;
}

Verdict fix(std::string& text, const LintOptions& given) {
  std::map<std::string, std::string> includes;  // those that have been mended
  LintOptions options = given;
  options.read.read_file = [&](const std::string& path) -> std::optional<std::string> {
    const auto found = includes.find(path);
    if (found != includes.end()) return found->second;
    return given.read.read_file ? given.read.read_file(path) : std::nullopt;
  };
  Report report = examine(text, options);
  for (int round = 0; round < kRounds && !report.edits.empty(); ++round) {
    for (auto& [name, edits] : report.edits) {
      (name.empty() ? text : includes[name]) =
          mended(name.empty() ? text : report.includes[name]->written(), std::move(edits));
    }
    report = examine(text, options);
  }
  if (!includes.empty()) {
    const Precision precision =
        read_kernel(text, options.kernel.value_or(""), options.read).precision;
    text = flatten(preprocess(text, options.read, precision), {});
  }
  return std::move(report.verdict);
}

}  // namespace strictgpu::source
