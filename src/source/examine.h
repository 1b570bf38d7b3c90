// Judges one file, and the code in its strings and chunks, under every branch.
#pragma once

#include <functional>

#include "source/embedded.h"
#include "source/novelty.h"
#include "source/report.h"

namespace strictgpu::source {

// What several files that are checked together have in common.
struct Inquiry {
  const LintOptions& options;
  Shelf& shelf;
  std::optional<Novelty> novelty;  // only of a package
  Gatherer gatherer;
  std::function<Access(const TextFile& file, bool is_included)> access;
  std::set<std::string> included;  // the paths of the files that were judged as part of another
};

// These add to the verdict all but the findings, which go to the gatherer.
void examine_own_code(const File& file, const Embedded& host, Inquiry& inquiry, Verdict& verdict);
void examine_guest(const Guest& guest, const Embedded& host, Inquiry& inquiry, Verdict& verdict);

}  // namespace strictgpu::source
