// The host runs one item at a time, so no update is ever lost there. This loses those that a card
// could: where two items write one place with no meeting between, the second write is taken back.
// Only a kernel built with kWatch tells of its writes; see inst/kernels/prelude/host_cuda_watch.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/local_memory.h"

namespace strictgpu::host {

inline constexpr const char* kWatch = "-DSG_WATCH";

struct Span {
  std::uintptr_t begin;
  std::size_t bytes;
};

// It watches the thread that made it. Its tables are of fixed size, so it may miss a write. It
// never takes back one that the kernel has ordered by a barrier or a warp function.
class Overlap {
 public:
  Overlap(const std::vector<Span>& buffers, const LocalMemory& memory, std::size_t items);
  Overlap(const Overlap&) = delete;
  Overlap& operator=(const Overlap&) = delete;
  ~Overlap();

  // What a kernel calls before each write.
  static void on_write(void* place, std::size_t bytes) noexcept;

  void begin_group() { group_began_ = group_met_ = ++clock_; }
  void meet_group() { group_met_ = ++clock_; }
  void meet_warp(std::size_t item) { warp_met_[item] = ++clock_; }
  // An item sees its own writes until it ends or waits.
  void begin_turn(std::size_t item) { item_ = item; }
  void end_turn();

 private:
  struct Write {
    const void* place = nullptr;
    std::uint64_t time = 0;
    std::size_t item = 0;
  };
  struct Undo {
    void* place;
    std::size_t bytes;
    std::array<std::byte, 16> before;
  };

  void note(void* place, std::size_t bytes);
  bool is_ordered(const Write& earlier, bool is_local) const;

  const std::vector<Span>& buffers_;
  const LocalMemory& memory_;
  std::vector<Write> writes_;  // the last at each place, by a hash of that
  std::vector<std::uint64_t> warp_met_;
  std::array<Undo, 64> undos_{};
  std::size_t undo_count_ = 0, item_ = 0;
  std::uint64_t clock_ = 0, group_began_ = 0, group_met_ = 0;
};

}  // namespace strictgpu::host
