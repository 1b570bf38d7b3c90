// Lets gpu_verify() watch a kernel's calls of maths functions, and answer them as a device would.
// Only a kernel built with kObserve makes such calls; see inst/kernels/prelude/observed.h.
#pragma once

#include <array>
#include <cfenv>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace strictgpu::host {

inline constexpr const char* kObserve = "-DSG_OBSERVE";

// A call, or an operation with no defined result. For that, `value` is the line.
struct Call {
  std::string name;
  std::array<double, 3> arguments{};
  double value = 0;
  std::size_t item = 0;
};

// Until stop_observing(), a call that is among `answers` gets that value.
void start_observing(const std::vector<Call>& answers, bool flush_subnormals);

// The calls that were made, or nothing if there were too many to keep.
std::optional<std::vector<Call>> stop_observing();

// What a kernel calls, from any thread. Gives the value that it is to go on with.
double observe(const char* name, const double* arguments, double value, std::size_t item) noexcept;

// While one exists, this thread flushes subnormals if start_observing() asked for that.
class ObservedArithmetic {
 public:
  ObservedArithmetic();
  ObservedArithmetic(const ObservedArithmetic&) = delete;
  ObservedArithmetic& operator=(const ObservedArithmetic&) = delete;
  ~ObservedArithmetic();

 private:
  std::optional<std::fenv_t> before_;
};

}  // namespace strictgpu::host
