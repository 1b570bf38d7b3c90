#include "host/local_memory.h"

#include <algorithm>
#include <cstring>

namespace strictgpu::host {
namespace {

constexpr std::size_t kMargin = 1024;
constexpr std::size_t kAlignment = 256;
constexpr std::size_t kMostArguments = 256;

constexpr std::size_t kWord = sizeof(std::uint64_t);

constexpr Pattern repeated(std::uint64_t bits) {
  Pattern words{};
  for (std::uint64_t& word : words) word = bits;
  return words;
}

// Adding to a NaN changes its bits only if it signals, and a double's upper half is a float that
// does not. So memory that is known to hold no doubles has a pattern of its own.
constexpr Pattern kAny = repeated(kPoison);
constexpr Pattern kFloats = repeated(kPoison << 32U | (kPoison & 0xFFFFFFFFU));
constexpr std::size_t kRun = sizeof(Pattern) - kWord;

const std::byte* aligned_with(const Pattern& pattern, const std::byte* place) {
  return reinterpret_cast<const std::byte*>(pattern.data()) +
         reinterpret_cast<std::uintptr_t>(place) % kWord;
}

}  // namespace

void LocalMemory::Block::fill(std::byte* begin, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes; done += kRun) {
    std::memcpy(begin + done, aligned_with(pattern, begin), std::min(kRun, bytes - done));
  }
}

const std::byte* LocalMemory::Block::first_changed(const std::byte* begin,
                                                   const std::byte* end) const {
  const std::byte* const expected = aligned_with(pattern, begin);
  while (begin < end) {
    const std::size_t bytes = std::min(kRun, static_cast<std::size_t>(end - begin));
    if (std::memcmp(begin, expected, bytes) != 0) {
      return std::mismatch(begin, begin + bytes, expected).first;
    }
    begin += bytes;
  }
  return nullptr;
}

void lay_out(std::vector<LocalArgument>& arguments) {
  std::size_t offset = 0;
  for (LocalArgument& argument : arguments) {
    argument.offset = offset;
    offset += (argument.bytes + 2 * kMargin + kAlignment - 1) / kAlignment * kAlignment;
  }
}

void LocalMemory::Block::open() {
  if (parts.empty()) return;
  pages.open(parts.back().offset + parts.back().bytes + 2 * kMargin);
  fill(pages.data(), pages.size());
}

const std::string& LocalMemory::Block::nearest(const std::byte* address) const {
  auto part = parts.rbegin();
  while (std::next(part) != parts.rend() && address < pages.data() + part->offset) ++part;
  return part->name;
}

void LocalMemory::open(const std::vector<LocalArgument>& arguments) {
  if (arguments_ == nullptr && !arguments.empty()) {
    const std::size_t capacity = kLocalBytes + kMostArguments * (2 * kMargin + kAlignment);
    arguments_ = blocks_.emplace_back(std::make_unique<Block>(capacity, kAny)).get();
  }
  if (arguments_ != nullptr) arguments_->parts = arguments;
  for (const auto& block : blocks_) block->open();
}

// Linux allows a process few ranges of pages, and a closed block counts as one at most.
void LocalMemory::close() noexcept {
  for (const auto& block : blocks_) block->pages.close();
}

std::byte* LocalMemory::arguments() const {
  return arguments_ != nullptr ? arguments_->pages.data() + kMargin : nullptr;
}

std::byte* LocalMemory::add_variable(const char* name, std::size_t bytes, std::size_t alignment) {
  if (bytes > kLocalBytes - variable_bytes_) return nullptr;
  Block& block = *blocks_.emplace_back(
      std::make_unique<Block>(bytes + 2 * kMargin, alignment < kWord ? kFloats : kAny));
  block.parts.push_back({std::string("`") + name + "`", bytes, 0});
  block.open();
  if (byte_) std::memset(block.pages.data() + kMargin, *byte_, bytes);
  variable_bytes_ += bytes;
  return block.pages.data() + kMargin;
}

void LocalMemory::poison(std::optional<std::uint8_t> byte) {
  byte_ = byte;
  for (const auto& block : blocks_) {
    for (const LocalArgument& part : block->parts) {
      std::byte* const begin = block->pages.data() + kMargin + part.offset;
      if (byte) {
        std::memset(begin, *byte, part.bytes);
      } else {
        block->fill(begin, part.bytes);
      }
    }
  }
}

bool LocalMemory::holds(const void* address) const {
  return std::any_of(blocks_.begin(), blocks_.end(),
                     [&](const auto& block) { return block->pages.holds(address); });
}

std::optional<std::string> LocalMemory::overrun() const {
  for (const auto& block : blocks_) {
    const std::byte* const data = block->pages.data();
    const std::byte* gap = data;
    for (const LocalArgument& part : block->parts) {
      const std::byte* const begin = data + kMargin + part.offset;
      if (const std::byte* changed = block->first_changed(gap, begin))
        return block->nearest(changed);
      gap = begin + part.bytes;
    }
    if (block->first_changed(gap, data + block->pages.size()) != nullptr)
      return block->parts.back().name;
  }
  return std::nullopt;
}

std::optional<std::string> LocalMemory::missed_by(const void* address) const {
  for (const auto& block : blocks_) {
    if (block->parts.empty() || !block->pages.holds(address)) continue;
    return block->nearest(static_cast<const std::byte*>(address));
  }
  return std::nullopt;
}

}  // namespace strictgpu::host
