// A loop in R that steps many chains would pile its steps up behind one pending value, and each cut
// of the pile would need a kernel of its own. So a step is run when the next one is built on it.
#pragma once

#include "vector/run.h"

namespace strictgpu::vector {

// Runs the earlier step behind `value`, if there is one: a choice that depends on random draws or
// on yet another choice, and that this one's test depends on; or an earlier call of this random
// operation.
void run_earlier_step(const Value& value, Services& services);

}  // namespace strictgpu::vector
