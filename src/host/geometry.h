// What a host kernel and the package hand each other. inst/kernels/prelude has the other half.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "host/faults.h"
#include "host/observer.h"

namespace strictgpu::host {

using Sizes = std::array<std::size_t, 3>;

inline constexpr std::size_t kWarp = 32;

// The layout of sg_range in host.h.
struct Geometry {
  Sizes global, local;
  std::size_t first, dimensions;
  Division* division;
  decltype(&host::observe) observe;
};

// Runs the work items [begin, end), counted with dimension 0 varying fastest. A kernel with work
// groups is given a GroupGeometry, and asks that for its items.
using Entry = void(const std::uint64_t* arguments, const Geometry*, std::size_t begin,
                   std::size_t end);

// The layout of sg_traits in groups.h, which only a kernel with work groups has.
struct Traits {
  bool is_cuda = false;
  bool is_serial = false;  // the order of its groups can show, as with atomics
  std::size_t max_group = 0;
  Sizes fixed_group{};
};

// Why a work item stops. The layout of sg_request in groups.h.
struct Request {
  enum class Kind : std::uint32_t {
    barrier,   // gives the number of items whose `value` is not 0
    shuffle,   // gives the `value` of the lane `source`
    ballot,    // gives the lanes whose `value` is not 0
    match,     // gives the lanes with the same `value`
    active,    // gives the lanes that have come to the same `site`
    variable,  // gives `value` bytes of local memory, aligned to `source`, named `text`
    failure,   // ends the launch; `text` says what the kernel did
  };

  Kind kind;
  std::uint32_t mask, source, site, line;
  const char* file;
  const char* text;
  std::uint64_t value;
};

class Team;

// The layout of sg_group in groups.h.
struct GroupGeometry {
  Geometry range;
  Sizes id;
  std::byte* shared;
  Team* team;
  const Sizes* (*next)(Team*);  // ends the last item, and gives the local id of another
  std::uint64_t (*wait)(Team*, const Request*);
  void (*on_write)(void* place, std::size_t bytes);
};

}  // namespace strictgpu::host
