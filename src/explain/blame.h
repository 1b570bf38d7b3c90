// From the way that an error took, to the operation at fault and the cure.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "explain/tape.h"

namespace strictgpu::explain {

// A node, with the binary logarithm of its relative error.
struct Step {
  Id id;
  double error;
};

// From an output back to the origin: each node is the operand that brought most of the error into
// the one before it, and the last made most of its error itself.
using Trail = std::vector<Step>;

enum class Cause : std::uint8_t { none, cancellation, absorption, overflow, underflow, narrowing };

// With no cause, `id` is where rounding errors grew most.
struct Blame {
  Id id = 0;
  Cause cause = Cause::none;
  const char* cure = "";  // a name in R/explain-advice.R
};

Blame blame(const Tape& tape, const Trail& trail);

// Whether the output is a rounding error that was worked out on purpose, as two-sum's is, given
// that it would be 0 in exact arithmetic.
bool is_captured_error(const Tape& tape, const Trail& trail);

const char* name_of(Cause cause);

}  // namespace strictgpu::explain
