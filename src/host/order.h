// The order in which the host runs a user's work items. A sound kernel does not depend on it, so
// gpu_verify() varies it to find a missing barrier.
#pragma once

#include <cstddef>
#include <cstdint>

namespace strictgpu::host {

struct Order {
  // All but `usual` keep a launch on one thread. The last two run forward: `filled` starts
  // each byte of local memory, or of an absent lane, as the seed, and `overlapped` is as in
  // overlap.h.
  enum class Kind : std::uint8_t { usual, forward, reversed, shuffled, filled, overlapped };

  Kind kind = Kind::usual;
  std::uint64_t seed = 0;

  // A random number below `limit`. It moves the seed on.
  std::size_t draw(std::size_t limit);
};

// That of launches from now on. Only R's thread touches it.
Order& launch_order();

// Visits each of the numbers below `count` once, with no table of them.
class Tour {
 public:
  Tour(Order order, std::size_t count);

  std::size_t next();

 private:
  std::size_t count_, at_ = 0, stride_ = 1;
};

}  // namespace strictgpu::host
