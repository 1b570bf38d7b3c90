#include "host/pages.h"

#include <cstdint>
#include <new>

#include "core/system.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace strictgpu::host {
namespace {

constexpr std::size_t kFence = std::size_t{1} << 16;  // a multiple of every page size
constexpr std::size_t kMargin = std::size_t{1} << 12;

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

std::size_t with_fences(std::size_t bytes) { return rounded_up(bytes, kFence) + 2 * kFence; }

#ifdef _WIN32

std::size_t page_size() { return 4096; }
std::byte* reserve(std::size_t bytes) {
  return static_cast<std::byte*>(VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS));
}
bool allow(std::byte* begin, std::size_t bytes) {
  return VirtualAlloc(begin, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}
void forbid(std::byte* begin, std::size_t bytes) { VirtualFree(begin, bytes, MEM_DECOMMIT); }
void release(std::byte* base, std::size_t) { VirtualFree(base, 0, MEM_RELEASE); }

#else

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::byte* reserve(std::size_t bytes) {
  void* mapping = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return mapping == MAP_FAILED ? nullptr : static_cast<std::byte*>(mapping);
}
bool allow(std::byte* begin, std::size_t bytes) {
  return mprotect(begin, bytes, PROT_READ | PROT_WRITE) == 0;
}
void forbid(std::byte* begin, std::size_t bytes) { mprotect(begin, bytes, PROT_NONE); }
void release(std::byte* base, std::size_t bytes) { munmap(base, bytes); }

#endif

}  // namespace

Pages::Pages(std::size_t bytes) : mapped_(with_fences(bytes + 2 * kMargin)) {
  std::byte* const base = reserve(mapped_);
  if (base == nullptr) return;
  if (!allow(base + kFence, mapped_ - 2 * kFence)) {
    release(base, mapped_);
    return;
  }
  base_ = base;
  advise_huge_pages(data(), bytes);
}

Pages::~Pages() {
  if (base_ != nullptr) release(base_, mapped_);
}

std::byte* Pages::data() const { return base_ != nullptr ? base_ + kFence + kMargin : nullptr; }

FencedPages::FencedPages(std::size_t capacity)
    : mapped_(with_fences(capacity)), base_(reserve(mapped_)) {
  if (base_ == nullptr) throw std::bad_alloc();
}

FencedPages::~FencedPages() { release(base_, mapped_); }

void FencedPages::open(std::size_t bytes) {
  close();
  const std::size_t whole = rounded_up(bytes, page_size());
  if (whole > mapped_ - 2 * kFence || !allow(data(), whole)) throw std::bad_alloc();
  opened_ = whole;
}

void FencedPages::close() noexcept {
  if (opened_ > 0) forbid(data(), opened_);
  opened_ = 0;
}

std::byte* FencedPages::data() const { return base_ + kFence; }

bool FencedPages::holds(const void* address) const {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base_) <
         mapped_;
}

}  // namespace strictgpu::host
