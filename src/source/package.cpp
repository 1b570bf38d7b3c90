#include "source/package.h"

#include <algorithm>

#include "core/error.h"
#include "source/examine.h"
#include "source/package_shelf.h"
#include "source/signs.h"

namespace strictgpu::source {
namespace {

// One look at every file.
class Survey {
 public:
  Survey(const Package& package, const LintOptions& options, PackageVerdict& result)
      : package_(package), result_(result), shelf_(package, options.read), inquiry_{options,
                                                                                    shelf_,
                                                                                    Novelty(),
                                                                                    Gatherer(),
                                                                                    nullptr,
                                                                                    {}} {
    inquiry_.access = [this](const TextFile& file, bool) { return access(file); };
  }

  Report run() {
    result_.gaps.clear();
    for (const auto& [path, text] : package_.files) sort(path, text);
    find_shared();
    total_ = with_guests_.size() + pending_.size();
    for (const std::string& path : with_guests_) {
      const Embedded& host = hosts_.at(path);
      for (const Guest& guest : host.guests) {
        attempt(path, [&](Verdict& verdict) { examine_guest(guest, host, inquiry_, verdict); });
        guest.code->forget_tokens();
      }
      advance();
    }
    while (!pending_.empty()) examine_outermost();
    for (const std::string& path : inquiry_.included) {
      if (is_ours(path)) checked_.insert(path);
    }
    result_.checked.assign(checked_.begin(), checked_.end());
    return inquiry_.gatherer.finish({}, std::nullopt, inquiry_.options.least);
  }

 private:
  bool is_ours(const std::string& path) const {
    return package_.files.count(path) != 0 && package_.excluded.count(path) == 0;
  }

  Access access(const TextFile& file) const {
    if (!is_ours(file.path())) return Access::none;
    const bool is_own = file.is_embedded() || file.is_chunk() || shared_.count(file.path()) == 0;
    return is_own ? Access::all : Access::device_functions;
  }

  // Most files of a package have no device code, and are not even lexed.
  void sort(const std::string& path, const std::string& text) {
    const FileKind kind = kind_of(path);
    const bool is_kernel_file = kind == FileKind::opencl || kind == FileKind::cuda;
    if (!is_ours(path)) return;
    if (!is_kernel_file && kind != FileKind::document && !mentions_kernel(text)) return;
    package_.progress(0);
    Embedded host = find_embedded(shelf_.file(path));
    if (!host.guests.empty()) with_guests_.push_back(path);
    if (is_kernel_file ? host.guests.empty() || host.has_own_device_code : host.is_surely_device) {
      pending_.insert(path);
    }
    host.is_host_program |= !is_kernel_file;
    hosts_.emplace(path, std::move(host));
  }

  // The headers that are also compiled with code that we do not judge.
  void find_shared() {
    std::set<std::string> below;
    for (const std::string& path : pending_) shelf_.add_included(path, below);
    for (const auto& [path, text] : package_.files) {
      const bool is_judged = pending_.count(path) != 0 || below.count(path) != 0;
      const FileKind kind = kind_of(path);
      if (!is_judged && kind != FileKind::script && kind != FileKind::document) {
        shelf_.add_included(path, shared_);
      }
    }
  }

  // A file that another includes is judged there, where its macros and its precision are known.
  void examine_outermost() {
    std::set<std::string> below;
    for (const std::string& path : pending_) shelf_.add_included(path, below);
    std::vector<std::string> outermost;
    std::set_difference(pending_.begin(), pending_.end(), below.begin(), below.end(),
                        std::back_inserter(outermost));
    if (outermost.empty()) outermost.assign(pending_.begin(), pending_.end());  // a cycle
    for (const std::string& path : outermost) {
      if (inquiry_.included.count(path) == 0) {
        const File file = shelf_.file(path);
        attempt(path, [&](Verdict& verdict) {
          examine_own_code(file, hosts_.at(path), inquiry_, verdict);
        });
        file->forget_tokens();
      }
      pending_.erase(path);
      advance();
    }
  }

  // One file that cannot be read does not stop the rest.
  template <typename Work>
  void attempt(const std::string& path, Work work) {
    Verdict verdict;
    try {
      work(verdict);
    } catch (const Error& error) {
      result_.gaps.push_back({path, error.what()});
      return;
    }
    if (!verdict.unread.empty()) result_.gaps.push_back({path, verdict.unread});
    if (!verdict.has_device_code) return;
    checked_.insert(path);
    if (!verdict.missing.empty()) result_.gaps.push_back({path, verdict.missing});
  }

  void advance() { package_.progress(static_cast<double>(++done_) / static_cast<double>(total_)); }

  const Package& package_;
  PackageVerdict& result_;
  PackageShelf shelf_;
  Inquiry inquiry_;
  std::map<std::string, Embedded> hosts_;
  std::vector<std::string> with_guests_;
  std::set<std::string> pending_;  // files whose own code is still to be judged
  std::set<std::string> shared_;
  std::set<std::string> checked_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

}  // namespace

PackageVerdict lint_package(Package package, const LintOptions& options, bool mend) {
  PackageVerdict result;
  Report report = Survey(package, options, result).run();
  for (int round = 0; mend && round < kMendingRounds && !report.edits.empty(); ++round) {
    for (auto& [path, edits] : report.edits) {
      std::string& text = package.files.at(path);
      result.mended[path] = text = mended(text, std::move(edits));
    }
    report = Survey(package, options, result).run();
  }
  for (Finding& finding : report.verdict.findings) {
    if (package.excluded.count(finding.file) == 0) result.findings.push_back(std::move(finding));
  }
  return result;
}

}  // namespace strictgpu::source
