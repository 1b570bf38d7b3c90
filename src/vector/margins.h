// Reductions of a matrix by row or by column, fused with what is pending behind it. The matrix may
// be longer than any that can be stored.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vector/run.h"

namespace strictgpu::vector {

enum class Summary : std::uint8_t { state, sum, mean, greatest };

// A real for each row, or if not `across` for each column, of a matrix that has elements. It is
// `irregular` if a sum of finite numbers overflowed.
Checked margin(const Value& x, std::size_t rows, bool across, Summary summary, bool na_rm,
               Services& services);

// The same over the whole matrix, whose values are taken as reals. See Reduction::finish.
schedule::Totals margin_totals(const Value& x, std::size_t rows,
                               const schedule::Reduction& reduction, Services& services);

}  // namespace strictgpu::vector
