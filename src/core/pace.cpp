#include "core/pace.h"

#include <algorithm>

namespace strictgpu {
namespace {

constexpr double kPieceSeconds = 0.1;

// The first elements may be the cheap ones, so a loop's pieces grow by no more than this.
constexpr std::size_t kGrowth = 64;

std::size_t largest_piece(const DeviceInfo& info) { return info.is_cpu() ? 1 << 22 : 1 << 30; }

std::size_t filling_elements(const Executable& kernel) {
  const DeviceInfo& info = kernel.device->info;
  if (!info.is_cpu()) return info.compute_units * (kernel.loops ? 2048 : 1024);
  return kernel.loops ? kCostlyGroup * cpu_threads(info) : 1024;
}

}  // namespace

Pace::Pace(Executable& kernel) : Pace(kernel, filling_elements(kernel)) {
  const bool cpu = kernel.device->info.is_cpu();
  if (!kernel.loops) {
    first_ = cpu ? 4096 : 1 << 22;
  } else if (cpu) {
    first_ = kCostlyGroup;
  }
}

Pace::Pace(Executable& kernel, std::size_t filling)
    : kernel_(kernel),
      filling_(filling),
      first_(filling),
      most_(largest_piece(kernel.device->info)) {
  if (kernel.loops) kernel.seconds_per_item = 0;
}

std::size_t Pace::next() const {
  if (kernel_.seconds_per_item <= 0) return first_;
  const double fitting =
      std::min(kPieceSeconds / kernel_.seconds_per_item, static_cast<double>(most_));
  return std::max<std::size_t>(static_cast<std::size_t>(fitting) / filling_, 1) * filling_;
}

void Pace::run(std::size_t length, const Poll& poll, const std::function<void(Chunk)>& work) {
  for (std::size_t first = 0; first < length;) {
    if (first > 0) poll(static_cast<double>(first) / static_cast<double>(length));
    const std::size_t count = std::min(next(), length - first);
    const auto start = std::chrono::steady_clock::now();
    work({first, count});
    first += count;
    // A launch that leaves the device idle says little of its rate.
    if (count < std::min(first_, filling_)) continue;
    kernel_.seconds_per_item = seconds_since(start) / static_cast<double>(count);
    if (kernel_.loops) most_ = std::min(count * kGrowth, largest_piece(kernel_.device->info));
  }
}

Poll within(const Poll& whole, Chunk part, std::size_t length) {
  return [&whole, part, length](double done) {
    whole((static_cast<double>(part.first) + done * static_cast<double>(part.count)) /
          static_cast<double>(length));
  };
}

std::size_t cpu_threads(const DeviceInfo& info) {
  return info.can.in_process ? thread_limit() : info.compute_units;
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace strictgpu
