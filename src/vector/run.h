// Runs what is pending, and moves elements about on the device.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/launch.h"
#include "render/kernel.h"
#include "vector/lazy.h"

namespace strictgpu::vector {

struct Built {
  Executable* kernel = nullptr;
  schedule::Traits traits;
  std::shared_ptr<void> owner;  // keeps `kernel` alive
};

// What the glue lends for one call.
struct Services {
  // The kernel known as `key` on this value's device and in its precision. `render` is called
  // only if there is none yet.
  std::function<Built(const Value&, const std::string& key,
                      const std::function<render::Kernel()>& render)>
      build;
  Poll poll;
  std::optional<std::size_t> groups;  // in place of suited_groups()
  Status status = 0;                  // gathers what the kernels report

  // Throws if a loop hit its bound: the results are then of no use.
  void gather(Status reported, const Device& device);
};

// The work-groups for each compute unit; 0 where work is better dealt out to single items.
std::size_t suited_groups(const DeviceInfo& info);

// A result, and whether its caller has more to do about values that are no finite numbers.
struct Checked {
  std::shared_ptr<Value> value;
  bool irregular = false;
};

// Gives `value` its array, and lets go of its inputs.
const Array& force(Value& value, Services& services);

// A CPU cannot vectorise a loop that works out where a cycled value lies. So if there is much else
// pending behind `value`, this stores such values there.
void store_cycled(const Value& value, Services& services);

// As force() for several, in as few passes as can be: what they share is then computed once.
void force_together(const std::vector<std::shared_ptr<Value>>& values, Services& services);

// Completes a pending value, all but whose type and cost are in `shape`. Shorter inputs are
// recycled, and long chains are cut by running them.
std::shared_ptr<Value> defer(Value shape, Services& services);

// A pending value of `length`: `each` of `from` repeated, and then the whole. `from` is not empty.
std::shared_ptr<Value> cycled(const std::shared_ptr<Value>& from, std::size_t each,
                              std::size_t length, Services& services);

// Runs a pending value whose operation leaves `count` results for each element.
std::shared_ptr<Value> results(const Value& value, std::size_t count, Services& services);

// Operands for the inputs of `fusion`, from which they borrow.
std::vector<Operand> operands_of(Fusion& fusion);

// Elements are moved about on the device. Positions count from 1, and 0 takes an NA.
std::shared_ptr<Value> take(Value& from, const HostVector& positions, Services& services);
// `from` at another length: recycled if `recycle`, and otherwise filled up with NA.
std::shared_ptr<Value> resize(Value& from, std::size_t length, bool recycle, Services& services);
// Writes into `to`, which nothing else may share yet. No position may come twice.
void put(Value& to, const HostVector& positions, Value& values, Services& services);

}  // namespace strictgpu::vector
