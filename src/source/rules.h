// The rules of the literal check, applied to one unit in one precision.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "source/plan.h"

namespace strictgpu::source {

struct Patch {
  Index inclusion = 0;
  Edit edit;
};

struct Fault {
  Index spot = 0;  // in a file
  Rule rule = Rule::double_literal;
  Severity severity = Severity::warning;
  std::string function;  // that it is in, if any
  std::string problem;
  std::string cure;
  std::vector<Patch> patches;
  bool fixable = false;     // by these patches, or by those of another fault
  bool is_left = false;     // since the author may have meant it
  bool suits_both = false;  // its patches are right in either precision
};

struct Judgement {
  std::vector<Fault> faults;
  // The spots that were judged in the unit's precision alone, and those that are meant as they are.
  std::vector<Index> judged;
  std::vector<Index> meant;
  std::vector<Index> pinned;  // in included files: spots that this unit needs as they are
};

// Judges the items whose users have the unit's precision or are generic. A word that a macro
// repeats may give a fault each time. Patches are to the files that the plan gives access to.
Judgement find_faults(const Unit& unit, const Outline& outline, const Plan& plan);

}  // namespace strictgpu::source
