// A driver may allow a kernel that needs many registers fewer work items than a group has, and says
// so only once it is built. The work then begins again, in its form without groups.
#pragma once

#include <cstddef>

#include "vector/run.h"

namespace strictgpu::vector {

struct TooNarrow {};

// For the work of grouped_if_allowed(), before it has changed anything that outlives it.
inline void require_group(const Built& built, std::size_t items) {
  if (built.kernel->program->max_group < items) throw TooNarrow();
}

// `groups` is a count or a flag, and its zero stands for the form without them.
template <typename Groups, typename Work>
auto grouped_if_allowed(Groups groups, const Work& work) {
  try {
    return work(groups);
  } catch (const TooNarrow&) {
    return work(Groups{});
  }
}

}  // namespace strictgpu::vector
