// Moves vectors between R's memory and a device, in chunks.
//
// The job is bound by the host, which must read the input and fault in a fresh result. So each of
// several threads runs a lane of two slots: it fills or empties one slot's pinned staging while
// the device works on the other. Only staging is ever handed to a driver, and every queue is
// drained before a call returns or throws.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "core/backend.h"
#include "core/convert.h"
#include "core/memory.h"
#include "core/threads.h"

namespace strictgpu {

// What generated kernels report through `sg_status`, one bit for each word.
using Status = unsigned;

// A queue with its own staging. Slots are made at first use and kept.
class Slot {
 public:
  static constexpr std::size_t kBytes = std::size_t{2} << 20;

  explicit Slot(Device& device);

  Queue& queue() { return *queue_; }
  std::byte* data() { return staging_->data(); }
  std::optional<std::uint64_t> address() const { return staging_->address(); }
  // The `index`th of this slot's device buffers, of at least `bytes`.
  const Buffer& buffer(std::size_t index, std::size_t bytes);

  // Pass status_argument() to a kernel, call request_status() behind the launch, and
  // take_status() once the queue has finished.
  Argument status_argument();
  void request_status();
  Status take_status();

  // Waits for the queue without throwing, and forgets the status: for when a call is given up.
  void abandon() noexcept;

 private:
  Device& device_;
  std::unique_ptr<Staging> staging_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::unique_ptr<Buffer> status_;
  bool status_dirty_ = true;
  std::unique_ptr<Queue> queue_;
};

// Runs `work` with the device's first slot, and waits for its queue.
void with_slot(Device& device, const std::function<void(Slot&)>& work);

struct Chunk {
  std::size_t first = 0;
  std::size_t count = 0;
};

struct Stream {
  std::size_t first = 0;  // elements before it are left alone
  std::size_t length = 0;
  std::size_t chunk = 0;  // elements in each chunk but the last
  std::size_t lanes = 1;
  std::function<void(Slot&, Chunk)> start;  // fills the staging and queues commands
  std::function<void(Slot&)> conclude;      // queues more behind a slot's last chunk; may be empty
  std::function<void(Slot&, Chunk)> collect;  // called once those have finished; may be empty
};

// Sets `chunk` and `lanes` for elements that take `bytes` of staging each and, on a CPU device,
// about `seconds` to compute.
Stream plan_stream(const Device& device, std::size_t length, std::size_t bytes, double seconds);

void run_stream(Device& device, const Stream& stream, const Poll& poll);

// Fills `to` from `from`, recycled. Returns whether any of it was NA.
bool upload(const HostVector& from, const Array& to, const Poll& poll);
// The same for a part of `to`.
bool upload(const HostVector& from, const Array& to, Chunk part, const Poll& poll);

// Fills `to` from the elements of `from` that begin at `first`.
void download(const Array& from, std::size_t first, const HostVector& to, const Poll& poll);

void fill(const Array& array, std::uint8_t byte, const Poll& poll);

std::unique_ptr<Array> duplicate(const Array& array);

// Gives the device's slots back to the driver.
void release_slots(Device& device);

}  // namespace strictgpu
