#include "host/overlap.h"

#include <algorithm>
#include <cstring>

#include "host/geometry.h"

namespace strictgpu::host {
namespace {

constexpr unsigned kHashBits = 18;

thread_local Overlap* watcher = nullptr;

}  // namespace

Overlap::Overlap(const std::vector<Span>& buffers, const LocalMemory& memory, std::size_t items)
    : buffers_(buffers), memory_(memory), writes_(std::size_t{1} << kHashBits), warp_met_(items) {
  watcher = this;
}

Overlap::~Overlap() { watcher = nullptr; }

void Overlap::on_write(void* place, std::size_t bytes) noexcept {
  if (watcher != nullptr) watcher->note(place, bytes);
}

void Overlap::note(void* place, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  const auto holds = [&](const Span& buffer) { return address - buffer.begin < buffer.bytes; };
  const bool is_local = memory_.holds(place);
  if (!is_local && std::none_of(buffers_.begin(), buffers_.end(), holds)) return;

  Write& last = writes_[address * std::uint64_t{0x9E3779B97F4A7C15U} >> (64 - kHashBits)];
  if (last.place != place || is_ordered(last, is_local)) {
    last = {place, clock_, item_};
  } else if (undo_count_ < undos_.size() && bytes <= sizeof(Undo::before)) {
    Undo& undo = undos_[undo_count_++] = {place, bytes, {}};
    std::memcpy(undo.before.data(), place, bytes);
  }
}

bool Overlap::is_ordered(const Write& earlier, bool is_local) const {
  if (earlier.time < group_began_) return is_local;
  return earlier.item == item_ || earlier.time < group_met_ ||
         (earlier.item / kWarp == item_ / kWarp && earlier.time < warp_met_[item_]);
}

void Overlap::end_turn() {
  while (undo_count_ > 0) {
    const Undo& undo = undos_[--undo_count_];
    std::memcpy(undo.place, undo.before.data(), undo.bytes);
  }
}

}  // namespace strictgpu::host
