// An elementwise call on R vectors, through the slots of the pipeline.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "core/binding.h"
#include "core/launch.h"

namespace strictgpu {

class StreamedCall {
 public:
  StreamedCall(Executable& kernel, const std::vector<Operand>& operands, const HostVector& output);

  // Only then can a kernel that is not ours be streamed: it may read any element.
  bool is_one_chunk() const { return stream_.length <= stream_.chunk; }

  Status run(const Poll& poll);

 private:
  ScalarType type_at(std::size_t index) const { return *kernel_.parameters[index].type; }
  ScalarType output_type() const { return type_at(0); }
  bool borrowed(const HostVector& vector, ScalarType type) const;

  void run_while_slow(const Poll& poll);

  // The steps of a chunk, in order.
  std::vector<Argument> stage(Slot& slot, Chunk chunk);
  void launch(Slot& slot, std::vector<Argument>& arguments, Chunk chunk, Chunk piece);
  void fetch(Slot& slot, const std::vector<Argument>& arguments, Chunk chunk);
  void collect(Slot& slot, Chunk chunk);

  Executable& kernel_;
  const Binding binding_;
  const HostVector output_;
  Stream stream_;
  std::size_t bytes_ = 0, capacity_ = 0;
  bool overlays_ = false, borrows_ = false, in_place_ = false;
  std::atomic<Status> status_{0};
};

}  // namespace strictgpu
