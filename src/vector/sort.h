// Sorting, ordering and selecting, by radix. All are stable, and take NA and NaN for one value.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "vector/run.h"

namespace strictgpu::vector {

struct SortKey {
  std::shared_ptr<Value> values;
  bool decreasing = false;
};

struct Sorted {
  std::shared_ptr<Value> value;
  std::size_t missing = 0;  // among the values, or in the first key
};

// It needs room for one more copy of the values.
Sorted sort(const SortKey& key, bool na_last, Services& services);

// The positions, from 1, that put keys of one length in order. It needs room for three more words
// for each. They are null if the keys are all equal.
Sorted order(const std::vector<SortKey>& keys, bool na_last, Services& services);

// The values that sort() would put at the offsets `ranks`, which are in order and are not those of
// missing values. It needs no room.
std::vector<double> select(Value& x, const std::vector<std::size_t>& ranks, Services& services);

}  // namespace strictgpu::vector
