#include "core/backend.h"

#include <algorithm>
#include <utility>

#include "core/system.h"

namespace strictgpu {

Device::Device(DeviceInfo info) : info(std::move(info)), opened_by_(process_id()) {}

bool Device::reachable() const {
  return !lost_ && (info.can.in_process || opened_by_ == process_id());
}

void Device::require_reachable() const {
  if (reachable()) return;
  if (lost_) {
    throw error(ErrorKind::lost, "it cannot be used again in this R process, after " +
                                     lost_reason_ +
                                     ". Start a new R process, or use another backend.");
  }
  throw error(ErrorKind::fork,
              "this process was forked (as by mclapply) after its parent opened the driver, and "
              "drivers do not survive a fork. Use parallel::makeCluster(), or device = \"host\".");
}

void Device::mark_lost(const std::string& reason) {
  std::call_once(lost_once_, [&] {
    lost_reason_ = reason;
    lost_ = true;
  });
}

Error Device::error(ErrorKind kind, const std::string& what) const {
  Error error(kind, "On " + info.id + " (" + info.name + "): " + what);
  error.device = info.id;
  return error;
}

std::size_t largest_divisor(std::size_t n, std::size_t limit) {
  std::size_t divisor = std::max<std::size_t>(1, std::min(n, limit));
  while (n % divisor != 0) --divisor;
  return divisor;
}

std::array<std::size_t, 3> group_for(const Range& range, std::size_t limit) {
  if (range.local[0] != 0) return range.local;
  constexpr std::size_t kMaxDepth = 64;  // CUDA's limit on the third dimension
  std::array<std::size_t, 3> group{};
  for (std::size_t d = 0; d < 3; ++d) {
    group[d] = largest_divisor(range.global[d], d == 2 ? std::min(limit, kMaxDepth) : limit);
    limit /= group[d];
  }
  return group;
}

}  // namespace strictgpu
