// Finds what a package's files include, without the flags that its build would give.
#pragma once

#include <set>
#include <vector>

#include "source/package.h"
#include "source/shelf.h"

namespace strictgpu::source {

class PackageShelf : public Shelf {
 public:
  PackageShelf(const Package& package, const ReadOptions& options);

  File find(const std::string& header, bool quoted, const std::string& from) override;

  // One of the package's own.
  File file(const std::string& path);

  // Adds what `path` includes under any branch, and what those include, among the package's own.
  void add_included(const std::string& path, std::set<std::string>& found);

 private:
  File open(const std::string& path) override;
  std::string nearest(const std::string& header, bool quoted, const std::string& from) const;
  const std::vector<std::string>& includes_of(const std::string& path);

  const Package& package_;
  std::map<std::string, File> files_;
  std::map<std::string, File> found_;  // by the includer's folder and the header
  std::multimap<std::string, std::string> by_base_name_;
  std::map<std::string, std::vector<std::string>> includes_;
};

}  // namespace strictgpu::source
