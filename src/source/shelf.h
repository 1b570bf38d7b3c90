// The files that readings include. Each is read and lexed once, however often it is included.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "source/kernel.h"
#include "source/text_file.h"

namespace strictgpu::source {

using File = std::shared_ptr<const TextFile>;

class Shelf {
 public:
  explicit Shelf(const ReadOptions& options) : options_(options) {}
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  virtual ~Shelf() = default;

  // The file that `#include "header"` or `#include <header>` means in the file `from`, or null.
  virtual File find(const std::string& header, bool quoted, const std::string& from);

  // Room for the tokens of the last reading, which the next is likely to need too.
  std::size_t last_size = 0;

 protected:
  virtual File open(const std::string& path);

 private:
  const ReadOptions& options_;
  std::map<std::string, File> files_;
};

}  // namespace strictgpu::source
