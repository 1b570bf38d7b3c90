// Picking, placing and looking up elements by positions or masks that are on the device.
#pragma once

#include <cstddef>
#include <memory>

#include "vector/run.h"

namespace strictgpu::vector {

// Which rows or columns to take: those in `list`, from 1 and perhaps NA; or else `count` of them,
// from the offset `first` on by `step`. Neighbours in it lie `stride` elements apart.
struct Axis {
  std::shared_ptr<Value> list;
  std::size_t count = 1, first = 0;
  int step = 1;
  std::size_t stride = 1;
};

// Every position must be within `x`.
std::shared_ptr<Value> block(Value& x, const Axis& rows, const Axis& columns, Services& services);

// `x[mask]`, for a mask that is at least as long. Without `x`, which(mask).
std::shared_ptr<Value> compact(Value* x, Value& mask, Services& services);

// `x` with `values`, recycled, at the positions `at`. Those are within it, or NA, or 0.
std::shared_ptr<Value> assign(Value& x, Value& at, Value& values, Services& services);

// For each of `x`, how many of the sorted `edges`, of its type, are at most it, or else below it.
std::shared_ptr<Value> search(Value& x, Value& edges, bool below, Services& services);

enum class Ties : std::uint8_t { first, last, mean, own };

// The ranks of `x`, which `order` sorts.
std::shared_ptr<Value> ranks(Value& x, Value& order, Ties ties, Services& services);

}  // namespace strictgpu::vector
