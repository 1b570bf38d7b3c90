// The literal check of many files at once, which may include each other.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "source/lint.h"

namespace strictgpu::source {

struct Package {
  // Texts by their paths from the root, with forward slashes.
  std::map<std::string, std::string> files;
  // Those that are neither checked nor mended. They may be included, and may include others.
  std::set<std::string> excluded;
  // The one name of an included file that is not plainly among `files`; empty if there is none.
  std::function<std::string(const std::string& path)> identify;
  // Is told the fraction that is done, and may throw.
  std::function<void(double)> progress;
};

struct Gap {
  std::string file;
  std::string reason;
};

struct PackageVerdict {
  std::vector<Finding> findings;     // each with its file
  std::vector<std::string> checked;  // the files with device code
  std::vector<Gap> gaps;             // what could not be checked
  std::map<std::string, std::string> mended;
};

// If it is to `mend`, the findings are those that remain.
PackageVerdict lint_package(Package package, const LintOptions& options, bool mend);

}  // namespace strictgpu::source
