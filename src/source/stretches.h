// Which words of the judged code a fix must leave alone.
#pragma once

#include "source/plan.h"
#include "source/typing.h"

namespace strictgpu::source {

enum class Stretch : std::uint8_t {
  plain,  // a fault here is an accident
  meant,  // declared, cast or unclear: a fault is reported and left
  host,   // the host's part of a function or class that also has device code
};

// By word.
std::vector<Stretch> find_stretches(const Unit& unit, const Outline& outline, const Plan& plan,
                                    const Notes& notes);

}  // namespace strictgpu::source
