// Memory for the host's buffers, straight from the system and apart from R's heap.
#pragma once

#include <cstddef>

namespace strictgpu::host {

// `bytes` of memory. A margin on each side lets a stencil read just past the ends, and beyond the
// margins lie pages that fault, so that a runaway kernel is stopped before it reaches R's data.
class Pages {
 public:
  explicit Pages(std::size_t bytes);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  // Null if the system refused.
  std::byte* data() const;

 private:
  std::size_t mapped_;
  std::byte* base_ = nullptr;
};

// Room for `capacity` bytes at an address that never changes. Only the pages that have been opened
// can be touched, and no margin lies between them and those that fault.
class FencedPages {
 public:
  // This and open() throw std::bad_alloc if the system refuses.
  explicit FencedPages(std::size_t capacity);
  FencedPages(const FencedPages&) = delete;
  FencedPages& operator=(const FencedPages&) = delete;
  ~FencedPages();

  // Opens the pages of the first `bytes`, and no others.
  void open(std::size_t bytes);
  void close() noexcept;

  std::byte* data() const;
  std::size_t size() const { return opened_; }
  // Whether the address is in it, or in its fences.
  bool holds(const void* address) const;

 private:
  std::size_t mapped_;
  std::byte* base_;
  std::size_t opened_ = 0;
};

}  // namespace strictgpu::host
