#include "source/shelf.h"

namespace strictgpu::source {
namespace {

bool is_absolute(std::string_view path) {
  return path.find_first_of("/\\") == 0 || (path.size() > 1 && path[1] == ':');
}

}  // namespace

File Shelf::find(const std::string& header, bool quoted, const std::string& from) {
  if (is_absolute(header)) return open(header);
  if (quoted) {
    if (File file = open(from.substr(0, from.find_last_of("/\\") + 1) + header)) return file;
  }
  for (const std::string& folder : options_.include_folders) {
    if (File file = open(std::string(folder).append("/").append(header))) return file;
  }
  return nullptr;
}

File Shelf::open(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new && options_.read_file) {
    if (std::optional<std::string> text = options_.read_file(path)) {
      entry->second = std::make_shared<TextFile>(path, std::move(*text));
    }
  }
  return entry->second;
}

}  // namespace strictgpu::source
