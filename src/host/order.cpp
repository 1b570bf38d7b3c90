#include "host/order.h"

#include <numeric>
#include <utility>

namespace strictgpu::host {

// SplitMix64, since the standard's distributions differ between libraries.
std::size_t Order::draw(std::size_t limit) {
  std::uint64_t bits = seed += 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return static_cast<std::size_t>((bits ^ (bits >> 31U)) % limit);
}

Order& launch_order() {
  static Order order;
  return order;
}

Tour::Tour(Order order, std::size_t count) : count_(count) {
  if (count < 2) return;
  if (order.kind == Order::Kind::reversed) at_ = stride_ = count - 1;
  if (order.kind != Order::Kind::shuffled) return;
  at_ = order.draw(count);
  do {
    stride_ = order.draw(count);
  } while (std::gcd(stride_, count) != 1);
}

std::size_t Tour::next() { return std::exchange(at_, (at_ + stride_) % count_); }

}  // namespace strictgpu::host
