// Runs compiled kernels on R vectors, on arrays, or over a range of the caller's.
// Every function here returns, or throws, only after the device has finished.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/backend.h"
#include "core/convert.h"
#include "core/memory.h"
#include "core/pipeline.h"
#include "core/signature.h"

namespace strictgpu {

// A kernel that is ready to run on one device.
struct Executable {
  Device* device = nullptr;
  std::unique_ptr<Program> program;
  std::vector<Parameter> parameters;
  bool elementwise = false;  // run over its `count`: the parameters begin (T* output, count)
  // Ours: strictly elementwise, looping with SG_EACH, so it may be fed in chunks.
  bool generated = false;
  bool is_long = false;  // see Build::is_long
  // It has a loop of the user's, so one call's speed says nothing of the next's.
  bool loops = false;
  Geometry geometry = Geometry::exact;
  // As last measured. It sizes the pieces of long calls.
  double seconds_per_item = 0;
};

// One argument as the caller has it: an R vector, or an array on the device.
struct Operand {
  HostVector host;
  const Array* array = nullptr;
  std::size_t offset = 0;  // the bytes of `array` before those that the kernel is given
  bool is_null = false;

  std::size_t length() const { return array != nullptr ? array->length : host.length; }
};

// The most elements in one launch. Counts are 32 bits wide, and a loop's stride must not wrap.
constexpr std::size_t kMostItems = 0xF0000000;

// The parameters of `(T* output, count, ...)` that callers supply: not those two, nor sg_*.
std::vector<std::size_t> supplied_parameters(const Executable& kernel);

// Runs `(T* output, count, ...)` over `output.length` elements, with an operand for each supplied
// parameter. R vectors are recycled. A generated kernel streams them; any other sees them whole.
Status run_elementwise(Executable& kernel, const std::vector<Operand>& operands,
                       const HostVector& output, const Poll& poll);

// The same, leaving the result on the device. A generated kernel may store `width` values for each
// element.
Status run_elementwise(Executable& kernel, const std::vector<Operand>& operands,
                       const Array& output, const Poll& poll, std::size_t width = 1);

// Runs any kernel over `range`, with an operand for every parameter: an array for a pointer, which
// may be written, a number of elements for local memory, and the bytes of a struct or vector.
// `sg_status` needs none. `shared` is the bytes of CUDA's extern __shared__ memory.
Status run_general(Executable& kernel, const std::vector<Operand>& operands, const Range& range,
                   const Poll& poll, std::size_t shared = 0);

}  // namespace strictgpu
