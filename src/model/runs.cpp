#include "model/runs.h"

#include <algorithm>
#include <numeric>

namespace strictgpu::model {
namespace {

constexpr std::size_t kLongestRun = 128;

std::unique_ptr<Array> uploaded(Device& device, std::vector<int>& numbers, const Poll& poll) {
  auto array = std::make_unique<Array>(device, ScalarType::u32, numbers.size());
  upload({numbers.data(), ScalarType::i32, numbers.size(), "rows"}, *array, poll);
  return array;
}

}  // namespace

Runs::Runs(const Array& levels, std::size_t chunk, const Poll& poll) {
  const std::size_t count = levels.length;
  std::vector<int> codes(count), rows(count), starts;
  download(levels, 0, {codes.data(), ScalarType::i32, count, "levels"}, poll);
  std::iota(rows.begin(), rows.end(), 0);
  const auto code = [&](int row) { return codes[static_cast<std::size_t>(row)]; };
  const bool is_sorted = std::is_sorted(codes.begin(), codes.end());
  for (std::size_t first = 0; first < count; first += chunk) {
    const std::size_t end = std::min(count, first + chunk);
    if (!is_sorted) {
      std::stable_sort(rows.data() + first, rows.data() + end,
                       [&](int a, int b) { return code(a) < code(b); });
    }
    first_run.push_back(level.size());
    for (std::size_t k = first, begun = first; k < end; ++k) {
      if (k > first && k - begun < kLongestRun && code(rows[k]) == code(rows[begun])) continue;
      begun = k;
      starts.push_back(static_cast<int>(k));
      level.push_back(static_cast<std::uint32_t>(code(rows[k]) - 1));
    }
  }
  first_run.push_back(level.size());
  starts.push_back(static_cast<int>(count));
  bounds = uploaded(levels.device, starts, poll);
  if (!is_sorted) order = uploaded(levels.device, rows, poll);
}

}  // namespace strictgpu::model
