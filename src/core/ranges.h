// The work items that a launch is given.
#pragma once

#include "core/launch.h"

namespace strictgpu {

// `range` with the group size that the kernel demands. Throws if the device cannot run it.
Range checked_range(const Executable& kernel, Range range);

// Exactly these work items.
Range item_range(const Executable& kernel, Chunk items);

// For these elements of an elementwise kernel: an item each, or fewer if they share SG_EACH.
Range range_for(const Executable& kernel, Chunk elements);

// Whether it gives the same results when run in several launches.
bool is_divisible(const Executable& kernel);

}  // namespace strictgpu
