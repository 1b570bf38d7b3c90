// Between R's vectors and the types that kernels declare: recycling, ranges and NA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/types.h"

namespace strictgpu {

// A borrowed R vector: f64 (double), i32 (integer or logical) or u8 (raw).
struct HostVector {
  void* data = nullptr;
  ScalarType type = ScalarType::f64;
  std::size_t length = 0;
  std::string_view name;  // of the argument, for messages
};

// NA in single precision: a quiet NaN with R's payload.
constexpr std::uint32_t kSingleNa = 0x7FC007A2;

// The R type that holds values of `type`: i32 if all fit, else f64.
ScalarType host_type_for(ScalarType type);

// Writes elements [first, first + count) of `from`, recycled, as `type`. Throws if an integer type
// cannot hold one of them.
void pack(const HostVector& from, std::size_t first, std::size_t count, ScalarType type,
          std::byte* to);

// Stores `count` values of `type` in `to` from position `first`. A raw `to` takes only u8.
void unpack(const std::byte* from, ScalarType type, std::size_t count, const HostVector& to,
            std::size_t first);

// Whether any of the elements [first, first + count) is NA.
bool any_na(const HostVector& vector, std::size_t first, std::size_t count);

// Arithmetic does not keep NA's payload, so this puts it back: `result` becomes NA wherever
// `input`, recycled, is NA and either the result is NaN or an integer type hid the NA.
void restore_na(const HostVector& input, ScalarType passed_as, const HostVector& result);

}  // namespace strictgpu
