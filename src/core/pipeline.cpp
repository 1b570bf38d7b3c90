#include "core/pipeline.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace strictgpu {
namespace {

// With two slots each, these lanes pin 64 MB at most.
constexpr std::size_t kMostDriverLanes = 16;
constexpr std::size_t kStatusWords = 8;
constexpr std::size_t kStatusBytes = kStatusWords * sizeof(std::int32_t);

using Lane = std::array<std::unique_ptr<Slot>, 2>;

struct Lanes {
  std::vector<Lane> lanes;
  bool busy = false;
};

// Never destroyed: drivers may be gone by the time that static destructors run.
Lanes& lanes_of(const Device& device) {
  static auto* all = new std::map<const Device*, Lanes>;
  return (*all)[&device];
}

// Holds the device's lanes for one call. A poll can run R code, which must not start another.
class Lease {
 public:
  Lease(Device& device, std::size_t count) : device_(device), held_(lanes_of(device)) {
    device.require_reachable();
    if (held_.busy) throw device.error(ErrorKind::state, "another call is still running on it.");
    if (held_.lanes.size() < count) held_.lanes.resize(count);
    held_.busy = true;
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    held_.busy = false;
    if (completed_) return;
    for (Lane& lane : held_.lanes) {
      for (auto& slot : lane) {
        if (slot) slot->abandon();
      }
    }
  }

  Slot& slot(std::size_t lane, std::size_t side) {
    auto& slot = held_.lanes[lane][side];
    if (!slot) slot = std::make_unique<Slot>(device_);
    return *slot;
  }
  // Makes up to `wanted` of a lane's slots, and says how many there was memory for.
  std::size_t equip(std::size_t lane, std::size_t wanted) {
    for (std::size_t side = 0; side < wanted; ++side) {
      try {
        slot(lane, side);
      } catch (const Error& error) {
        if (error.kind != ErrorKind::memory || lane + side == 0) throw;
        return side;
      }
    }
    return wanted;
  }
  void complete() { completed_ = true; }

 private:
  Device& device_;
  Lanes& held_;
  bool completed_ = false;
};

std::size_t ceiling_ratio(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace

Slot::Slot(Device& device)
    : device_(device), staging_(device.stage(kBytes + kStatusBytes)), queue_(device.make_queue()) {}

const Buffer& Slot::buffer(std::size_t index, std::size_t bytes) {
  if (buffers_.size() <= index) buffers_.resize(index + 1);
  auto& buffer = buffers_[index];
  if (!buffer || buffer->bytes < bytes) {
    std::size_t rounded = 1 << 16;
    while (rounded < bytes) rounded *= 2;
    buffer = device_.allocate(rounded);
  }
  return *buffer;
}

Argument Slot::status_argument() {
  const auto in_place = address();
  if (!in_place && !status_) status_ = device_.allocate(kStatusBytes);
  if (status_dirty_) {
    std::memset(data() + kBytes, 0, kStatusBytes);
    if (!in_place) queue_->write(*status_, 0, data() + kBytes, kStatusBytes);
    status_dirty_ = false;
  }
  return in_place ? Argument::at(*in_place + kBytes) : Argument::of(*status_);
}

void Slot::request_status() {
  if (status_) queue_->read(*status_, 0, data() + kBytes, kStatusBytes);
}

Status Slot::take_status() {
  std::array<std::int32_t, kStatusWords> words{};
  std::memcpy(words.data(), data() + kBytes, kStatusBytes);
  Status status = 0;
  for (std::size_t i = 0; i < kStatusWords; ++i) status |= (words[i] != 0 ? 1U : 0U) << i;
  status_dirty_ = status != 0;
  return status;
}

void Slot::abandon() noexcept {
  status_dirty_ = true;
  try {
    if (device_.reachable()) queue_->finish();
  } catch (...) {
    // The failure that ended the call is the one to report.
  }
}

void with_slot(Device& device, const std::function<void(Slot&)>& work) {
  Lease lease(device, 1);
  Slot& slot = lease.slot(0, 0);
  work(slot);
  slot.queue().finish();
  lease.complete();
}

Stream plan_stream(const Device& device, std::size_t length, std::size_t bytes, double seconds) {
  constexpr double kWorthAThread = 1e-4;     // seconds of work that repay waking one
  constexpr double kSecondsPerByte = 2e-10;  // to copy, with page faults
  constexpr double kLongestChunk = 0.05;     // seconds, so that interrupts are seen
  constexpr std::size_t kHostChunkBytes = std::size_t{1} << 19;  // stays in the L2 cache
  const bool host = device.info.can.in_process;

  const double own_seconds = static_cast<double>(bytes) * kSecondsPerByte + (host ? seconds : 0);
  const auto worth =
      static_cast<std::size_t>(static_cast<double>(length) * own_seconds / kWorthAThread);
  Stream stream;
  stream.length = length;
  stream.lanes = std::clamp<std::size_t>(
      worth, 1, host ? thread_limit() : std::min(thread_limit(), kMostDriverLanes));

  std::size_t chunk = (host ? kHostChunkBytes : Slot::kBytes) / bytes;
  if (device.info.is_cpu() && seconds * static_cast<double>(chunk) > kLongestChunk) {
    chunk = static_cast<std::size_t>(kLongestChunk / seconds);
  }
  if (stream.lanes > 1) chunk = std::min(chunk, ceiling_ratio(length, stream.lanes * 2));
  // A multiple of 64 keeps every vector's share of the staging aligned, and partners among random
  // numbers together.
  stream.chunk = std::max<std::size_t>(chunk / 64, 1) * 64;
  return stream;
}

void run_stream(Device& device, const Stream& stream, const Poll& poll) {
  Lease lease(device, stream.lanes);
  // The host's queue runs at once, so a second slot would only cool the cache.
  const bool alternates = !device.info.can.in_process && stream.length > stream.chunk;
  // Lanes take turns of several chunks, so that they do not fault in the same huge page.
  const std::size_t turn =
      stream.chunk *
      std::clamp<std::size_t>(stream.length / (stream.chunk * stream.lanes * 8), 1, 8);
  std::atomic<std::size_t> next{stream.first};

  run_workers(stream.lanes, [&](std::size_t lane, const std::atomic<bool>& stop) {
    // On a full device, the slots that exist do the work.
    const std::size_t sides = lease.equip(lane, alternates ? 2 : 1);
    if (sides == 0) return;
    std::array<Chunk, 2> pending{};
    const auto drain = [&](std::size_t side) {
      if (pending[side].count == 0) return;
      Slot& slot = lease.slot(lane, side);
      slot.queue().finish();
      if (stream.collect) stream.collect(slot, pending[side]);
      pending[side] = {};
    };
    std::size_t side = 0;
    for (std::size_t begin; !stop && (begin = next.fetch_add(turn)) < stream.length;) {
      const std::size_t end = std::min(begin + turn, stream.length);
      for (std::size_t first = begin; first < end && !stop; first += stream.chunk) {
        drain(side);
        if (lane == 0 && first > 0) {
          poll(static_cast<double>(first) / static_cast<double>(stream.length));
        }
        Slot& slot = lease.slot(lane, side);
        pending[side] = {first, std::min(stream.chunk, end - first)};
        stream.start(slot, pending[side]);
        if (stream.length > stream.chunk) slot.queue().flush();
        side = (side + 1) % sides;
      }
    }
    for (const std::size_t last : {side, 1 - side}) {
      if (stream.conclude && pending[last].count > 0) stream.conclude(lease.slot(lane, last));
      drain(last);
    }
  });
  lease.complete();
}

bool upload(const HostVector& from, const Array& to, const Poll& poll) {
  return upload(from, to, {0, to.length}, poll);
}

bool upload(const HostVector& from, const Array& to, Chunk part, const Poll& poll) {
  const std::size_t size = size_of(to.type);
  std::atomic<bool> has_na{false};
  Stream stream = plan_stream(to.device, part.count, size, 0);
  stream.start = [&](Slot& slot, Chunk chunk) {
    pack(from, chunk.first, chunk.count, to.type, slot.data());
    slot.queue().write(to.buffer(), (part.first + chunk.first) * size, slot.data(),
                       chunk.count * size);
    if (!has_na && chunk.first < from.length &&
        any_na(from, chunk.first, std::min(chunk.count, from.length - chunk.first))) {
      has_na = true;
    }
  };
  run_stream(to.device, stream, poll);
  return has_na;
}

void download(const Array& from, std::size_t first, const HostVector& to, const Poll& poll) {
  const std::size_t size = size_of(from.type);
  Stream stream = plan_stream(from.device, to.length, size, 0);
  stream.start = [&](Slot& slot, Chunk chunk) {
    slot.queue().read(from.buffer(), (first + chunk.first) * size, slot.data(), chunk.count * size);
  };
  stream.collect = [&](Slot& slot, Chunk chunk) {
    unpack(slot.data(), from.type, chunk.count, to, chunk.first);
  };
  run_stream(from.device, stream, poll);
}

void fill(const Array& array, std::uint8_t byte, const Poll& poll) {
  bool filled = array.length == 0;
  with_slot(array.device, [&](Slot& slot) {
    filled = filled || slot.queue().fill(array.buffer(), byte, array.bytes());
  });
  if (filled) return;
  Stream stream = plan_stream(array.device, array.bytes(), 1, 0);
  stream.start = [&](Slot& slot, Chunk chunk) {
    std::memset(slot.data(), byte, chunk.count);
    slot.queue().write(array.buffer(), chunk.first, slot.data(), chunk.count);
  };
  run_stream(array.device, stream, poll);
}

std::unique_ptr<Array> duplicate(const Array& array) {
  auto copy = std::make_unique<Array>(array.device, array.type, array.length);
  if (array.length == 0) return copy;
  with_slot(array.device,
            [&](Slot& slot) { slot.queue().copy(array.buffer(), copy->buffer(), array.bytes()); });
  return copy;
}

void release_slots(Device& device) {
  Lanes& held = lanes_of(device);
  if (!held.busy) held.lanes.clear();
}

}  // namespace strictgpu
