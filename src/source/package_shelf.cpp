#include "source/package_shelf.h"

#include <algorithm>

#include "source/signs.h"
#include "source/vocabulary.h"

namespace strictgpu::source {
namespace {

constexpr std::size_t kAbsent = std::string::npos;

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// Without "." and "..", as far as it can be.
std::string plain(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  std::string result;
  for (std::size_t at = 0, next = 0; at < path.size(); at = next) {
    next = std::min(path.find('/', at), path.size() - 1) + 1;
    const std::string part = path.substr(at, next - at);
    const std::string parent = folder_of(result.substr(0, result.size() - 1));
    if (part == "../" && !result.empty() && result.substr(parent.size()) != "../") {
      result = parent;
    } else if (part != "./" && (part != "/" || at == 0)) {
      result += part;
    }
  }
  return result;
}

// The headers of R and of the toolkits, which people often put in quotes. None has a kernel.
bool is_installed(std::string_view header) {
  for (const std::string_view start :
       {"R_ext/", "Rcpp", "cpp11", "CL/", "OpenCL/", "cuda_", "cublas", "curand", "cufft",
        "cusparse", "cusolver", "cudnn"}) {
    if (header.substr(0, start.size()) == start) return true;
  }
  return is_any(header, {"R.h", "Rinternals.h", "Rmath.h", "Rdefines.h", "Rconfig.h", "omp.h",
                         "string.h", "assert.h", "time.h"});
}

}  // namespace

PackageShelf::PackageShelf(const Package& package, const ReadOptions& options)
    : Shelf(options), package_(package) {
  for (const auto& [path, text] : package.files) {
    by_base_name_.emplace(path.substr(path.rfind('/') + 1), path);
  }
}

File PackageShelf::file(const std::string& path) {
  File& file = files_[path];
  if (!file) file = std::make_shared<TextFile>(path, package_.files.at(path));
  return file;
}

File PackageShelf::open(const std::string& path) {
  std::string name = plain(path);
  if (package_.files.count(name) == 0) name = package_.identify(path);
  if (name.empty()) return nullptr;
  return package_.files.count(name) != 0 ? file(name) : Shelf::open(name);
}

// The file whose path ends so. Of several, the one that has most folders in common with `from`.
std::string PackageShelf::nearest(const std::string& header, bool quoted,
                                  const std::string& from) const {
  const std::string tail = "/" + plain(header);
  const bool is_bare = tail.rfind('/') == 0;
  if (!quoted && is_system_header(header)) return {};
  std::string best;
  std::pair<std::ptrdiff_t, std::ptrdiff_t> best_rank{-1, 0};
  const auto [first, last] = by_base_name_.equal_range(tail.substr(tail.rfind('/') + 1));
  for (auto each = first; each != last; ++each) {
    const std::string path = "/" + each->second;
    if (path.size() < tail.size() || path.substr(path.size() - tail.size()) != tail) continue;
    // <name.h> is the system's, unless it is where a package keeps its headers.
    if (!quoted && is_bare && path.find("/include" + tail) == kAbsent) continue;
    const auto shared = std::mismatch(from.begin(), from.end(), path.begin() + 1, path.end()).first;
    const std::pair rank(std::count(from.begin(), shared, '/'),
                         -std::count(path.begin(), path.end(), '/'));
    if (rank <= best_rank) continue;
    best_rank = rank;
    best = each->second;
  }
  return best;
}

File PackageShelf::find(const std::string& header, bool quoted, const std::string& from) {
  const std::string key = folder_of(from) + (quoted ? '\0' : '\n') + header;
  if (const auto known = found_.find(key); known != found_.end()) return known->second;
  File found = Shelf::find(header, quoted, from);
  const std::string path = found ? "" : nearest(header, quoted, from);
  if (!path.empty()) found = file(path);
  if (!found && is_installed(header)) found = std::make_shared<TextFile>(header, "");
  return found_[key] = found;
}

const std::vector<std::string>& PackageShelf::includes_of(const std::string& path) {
  const auto [entry, is_new] = includes_.try_emplace(path);
  const std::string& text = package_.files.at(path);
  constexpr std::string_view kWord = "include";
  for (std::size_t at = is_new ? text.find(kWord, 1) : kAbsent; at != kAbsent;
       at = text.find(kWord, at + 1)) {
    const std::size_t hash = text.find_last_not_of(" \t", at - 1);
    const std::size_t open = text.find_first_not_of(" \t", at + kWord.size());
    if (hash == kAbsent || text[hash] != '#' || open == kAbsent) continue;
    if (text[open] != '"' && text[open] != '<') continue;
    const std::string_view rest = std::string_view(text).substr(open + 1, 4096);
    const std::string header(rest.substr(0, rest.find_first_of("\">\n")));
    const File found = find(header, text[open] == '"', path);
    if (found && package_.files.count(found->path()) != 0) entry->second.push_back(found->path());
  }
  return entry->second;
}

void PackageShelf::add_included(const std::string& path, std::set<std::string>& found) {
  for (std::vector<std::string> queue{path}; !queue.empty();) {
    const std::string next = std::move(queue.back());
    queue.pop_back();
    for (const std::string& each : includes_of(next)) {
      if (found.insert(each).second) queue.push_back(each);
    }
  }
}

}  // namespace strictgpu::source
