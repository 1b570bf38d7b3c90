// Cumulative sums and their kin. Sums and products carry their rounding errors.
#pragma once

#include <cstdint>

#include "vector/run.h"

namespace strictgpu::vector {

enum class Scan : std::uint8_t { sum, product, least, greatest };

// A product is of reals. The result is `irregular` if it has a value that is no finite number. The
// first NA among integers, and the first NaN, are then in their right place, and what follows is
// undefined; and a sum may have overflowed on the way.
Checked scan(Value& x, Scan kind, Services& services);

}  // namespace strictgpu::vector
