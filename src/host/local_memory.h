// A work group's local memory on the host.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/pages.h"

namespace strictgpu::host {

// The most in a launch's local arguments, and again in a kernel's local variables.
inline constexpr std::size_t kLocalBytes = std::size_t{256} << 10;

// A NaN as a double and as two floats, and large as an integer.
inline constexpr std::uint64_t kPoison = 0x7FF5A5A57FA5A5A5U;
using Pattern = std::array<std::uint64_t, 512>;

// Memory that the launch sizes: a local argument, or CUDA's dynamic shared memory.
struct LocalArgument {
  std::string name;  // for messages
  std::size_t bytes = 0;
  std::size_t offset = 0;
};

// Gives each argument an offset, with a gap between them.
void lay_out(std::vector<LocalArgument>& arguments);

// That of one program on one thread. Its addresses never change, since the program keeps them.
// All of it is filled with NaNs, and so are margins around each part, in which a write shows.
class LocalMemory {
 public:
  // It can be used between these two.
  void open(const std::vector<LocalArgument>& arguments);
  void close() noexcept;

  // What the arguments' offsets count from; null if there are none.
  std::byte* arguments() const;

  // Room for a variable, or null if it would pass kLocalBytes.
  std::byte* add_variable(const char* name, std::size_t bytes, std::size_t alignment);

  // Makes it fresh for the next group. Its parts get `byte`, if there is one, in place of NaNs.
  void poison(std::optional<std::uint8_t> byte);

  bool holds(const void* address) const;

  // The name of a part whose margin has been written since open().
  std::optional<std::string> overrun() const;
  // The name of the part that `address` has missed, if it is near one.
  std::optional<std::string> missed_by(const void* address) const;

 private:
  struct Block {
    Block(std::size_t capacity, const Pattern& poison) : pages(capacity), pattern(poison) {}
    void open();
    void fill(std::byte* begin, std::size_t bytes) const;
    const std::byte* first_changed(const std::byte* begin, const std::byte* end) const;  // or null
    const std::string& nearest(const std::byte* address) const;

    FencedPages pages;
    const Pattern& pattern;
    std::vector<LocalArgument> parts;
  };

  std::vector<std::unique_ptr<Block>> blocks_;
  Block* arguments_ = nullptr;
  std::size_t variable_bytes_ = 0;
  std::optional<std::uint8_t> byte_;  // that of the last poison(), for variables that come later
};

}  // namespace strictgpu::host
