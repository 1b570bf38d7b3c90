#include "host/groups.h"

#include <algorithm>
#include <atomic>
#include <string>

#include "core/launch_poll.h"
#include "core/threads.h"
#include "host/team.h"

namespace strictgpu::host {
namespace {

// The cuda backend's choice, where the caller leaves it open.
constexpr std::size_t kUsualGroup = 256;

// Each stack is two ranges of pages, and Linux allows a process 65,530.
constexpr std::size_t kMostStacks = 16384;

std::vector<LocalArgument> local_arguments(const std::vector<Argument>& arguments, bool is_cuda,
                                           std::vector<std::uint64_t>& values) {
  std::vector<LocalArgument> locals;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].kind != Argument::Kind::local) continue;
    locals.push_back({"argument " + std::to_string(i + 1), arguments[i].bytes});
  }
  lay_out(locals);
  for (std::size_t i = 0, used = 0; i < arguments.size(); ++i) {
    if (arguments[i].kind == Argument::Kind::local) values[i] = locals[used++].offset;
  }
  if (is_cuda) {
    locals.resize(1);
    locals[0].name = "its extern __shared__ array";
  }
  for (LocalArgument& each : locals) each.name += " (" + std::to_string(each.bytes) + " bytes)";
  return locals;
}

std::vector<Span> buffer_spans(const std::vector<Argument>& arguments,
                               const std::vector<std::uint64_t>& values) {
  std::vector<Span> spans;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& one = arguments[i];
    if (one.buffer != nullptr) spans.push_back({values[i] - one.bits, one.buffer->bytes});
  }
  return spans;
}

}  // namespace

// Not by std::thread::id, which a thread of a forked child may share with one that is gone.
LocalMemory& GroupKernel::memory_of_this_thread() {
  static std::atomic<std::uint64_t> threads{0};
  thread_local const std::uint64_t number = threads++;
  const std::lock_guard lock(mutex_);
  return memories_[number];
}

void GroupKernel::launch(const Device& device, const std::vector<Argument>& arguments,
                         std::vector<std::uint64_t> values, const Range& range) {
  const std::size_t limit =
      traits_.max_group > 0 ? std::min(kUsualGroup, traits_.max_group) : kUsualGroup;
  // With `first`, a guard in the kernel stops the threads that its last block has too many.
  const Sizes local = range.first ? Sizes{limit, 1, 1} : group_for(range, limit);
  Sizes global = range.global;
  global[0] = (global[0] + local[0] - 1) / local[0] * local[0];
  const GroupLaunch launch{device,
                           entry_,
                           traits_,
                           values.data(),
                           local_arguments(arguments, traits_.is_cuda, values),
                           global,
                           local,
                           range.dimensions,
                           launch_order(),
                           buffer_spans(arguments, values)};

  const std::size_t size = local[0] * local[1] * local[2];
  const std::size_t groups = global[0] * global[1] * global[2] / size;
  const bool serial = traits_.is_serial || launch.order.kind != Order::Kind::usual;
  const std::size_t share = std::max<std::size_t>(1, kUsualGroup / size);
  const std::size_t workers =
      serial ? 1 : std::min((groups + share - 1) / share, kMostStacks / size);

  const FaultTrap trap;
  std::atomic<std::size_t> next{0};
  run_workers(workers, [&](std::size_t, const std::atomic<bool>& stop) {
    FaultTrap::prepare_thread();
    const ObservedArithmetic arithmetic;
    Team team(launch, memory_of_this_thread());
    Tour tour(launch.order, groups);
    for (std::size_t begin; !stop && (begin = next.fetch_add(share)) < groups;) {
      LaunchPoll::report(static_cast<double>(begin) / static_cast<double>(groups));
      for (std::size_t group = begin; group < std::min(begin + share, groups); ++group) {
        team.run(serial ? tour.next() : group);
      }
    }
    team.check_margins();
  });
}

}  // namespace strictgpu::host
