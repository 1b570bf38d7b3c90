// The kernel library, from which each program gets just what it uses.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace strictgpu::source {

class KernelLibrary {
 public:
  // Cuts a file into chunks at the blank lines outside braces and #if. A chunk defines the
  // sg_* and SG_* names that it declares at its top level. Throws if one is already defined.
  void add(std::string_view text);

  struct Linked {
    std::string text;                // the chunks needed, each after those that it uses
    std::vector<std::string> names;  // those of their names that the program itself mentions
    std::set<std::string> defined;   // all of them
  };
  Linked link(std::string_view program) const;

 private:
  struct Chunk {
    std::string text;
    std::vector<std::string> uses;
  };

  void append(std::size_t chunk, std::vector<bool>& seen, std::string& text) const;

  std::vector<Chunk> chunks_;
  std::unordered_map<std::string, std::size_t> defined_in_;
};

}  // namespace strictgpu::source
