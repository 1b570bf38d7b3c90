#include "source/lint.h"

#include <map>

#include "source/examine.h"
#include "source/flatten.h"

namespace strictgpu::source {
namespace {

Report examine(std::string_view text, const LintOptions& options) {
  const File file = text_file(text, options.read);
  const Embedded host = options.kernel ? Embedded() : find_embedded(file);
  Shelf shelf(options.read);
  const auto access = [&](const TextFile&, bool is_included) {
    return !is_included || options.kernel ? Access::all : Access::none;
  };
  Inquiry inquiry{options, shelf, std::nullopt, {}, access, {}};
  Verdict verdict;
  verdict.has_code = host.is_document;
  if (!host.is_document && (host.guests.empty() || host.has_own_device_code)) {
    examine_own_code(file, host, inquiry, verdict);
  }
  for (const Guest& guest : host.guests) examine_guest(guest, host, inquiry, verdict);
  return inquiry.gatherer.finish(std::move(verdict), file->path(), options.least);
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
  for (int round = 0; round < kMendingRounds && !report.edits.empty(); ++round) {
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
