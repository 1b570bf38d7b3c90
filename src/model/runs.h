// Sums by level in a fixed order. Within each chunk of rows, those of one level are cut into short
// runs. A work item sums a run, and the host adds the runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/pipeline.h"

namespace strictgpu::model {

struct Runs {
  // `levels` has one for each row, from 1.
  Runs(const Array& levels, std::size_t chunk, const Poll& poll);

  std::unique_ptr<Array> bounds;       // see render_runs()
  std::unique_ptr<Array> order;        // null if the rows are sorted already
  std::vector<std::uint32_t> level;    // of each run, from 0
  std::vector<std::size_t> first_run;  // of each chunk, and then the number of runs
};

}  // namespace strictgpu::model
