// Holds the outputs of a recorded run against their shadows.
#pragma once

#include <functional>
#include <vector>

#include "explain/blame.h"

namespace strictgpu::explain {

struct Verdict {
  double truth = 0, rest = 0;  // the shadow, as the sum of two doubles
  bool is_settled = false;     // whether the shadow itself was precise enough
  Blame blame;                 // if the error is past the tolerance
  bool is_blamed = false;
  // A change in the last place of the inputs would move the truth about as far as the error did.
  bool is_ill_conditioned = false;
};

// The error in units in the last place. None is counted where the truth is not a number or
// overflows, or where it and the value both lie below the normal numbers.
double ulp_error(double value, double truth, bool single);

// One for each of `ids`. `poll` may throw.
std::vector<Verdict> judge(const Tape& tape, const std::vector<Id>& ids, double tolerance,
                           const std::function<void()>& poll);

}  // namespace strictgpu::explain
