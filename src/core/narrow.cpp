#include "core/narrow.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace strictgpu {
namespace {

struct Format {
  explicit Format(Encoding encoding)
      : fraction(encoding == Encoding::half ? 10 : 7),
        least(encoding == Encoding::half ? -14 : -126),
        infinity(0x7FFF >> fraction << fraction) {}

  int fraction;  // its bits
  int least;     // the exponent of the least normal number
  int infinity;
};

constexpr int kSign = 0x8000;

}  // namespace

std::uint16_t narrowed(double value, Encoding encoding) {
  const Format format(encoding);
  if (std::isnan(value)) return 0x7FFF;
  int bits = format.infinity;
  if (std::isfinite(value)) {
    const int exponent = value == 0 ? format.least : std::max(std::ilogb(value), format.least);
    // The leading bit of the rounded digits carries into the exponent.
    const double digits = std::nearbyint(std::ldexp(std::fabs(value), format.fraction - exponent));
    bits =
        std::min(bits, ((exponent - format.least) << format.fraction) + static_cast<int>(digits));
  }
  return static_cast<std::uint16_t>(std::signbit(value) ? bits | kSign : bits);
}

double widened(std::uint16_t bits, Encoding encoding) {
  const Format format(encoding);
  const int size = bits & ~kSign;
  if (size > format.infinity) return std::numeric_limits<double>::quiet_NaN();
  const int steps = std::max((size >> format.fraction) - 1, 0);
  const double value = size == format.infinity ? std::numeric_limits<double>::infinity()
                                               : std::ldexp(size - (steps << format.fraction),
                                                            format.least + steps - format.fraction);
  return (bits & kSign) != 0 ? -value : value;
}

}  // namespace strictgpu
