// One floating-point operation that a kernel carried out.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>

namespace strictgpu::explain {

// As far as `quantile`, inst/kernels/shadow/number.h has the same list.
// clang-format off
enum class Op : std::uint8_t {
  add, subtract, multiply, divide, negate, widen, narrow, fmin, fmax, ldexp, sin, cos,
  // Functions that are taken to be accurate. Their operands are the argument that is most in error,
  // their value at the shadows of all arguments, and NaN or a logarithm that tells more: of a
  // `probability`'s complement if that value is above a half, and otherwise of the value.
  stepped, smooth, density, probability, quantile,
  fabs, copysign, fdim, fma, fmod, hypot, sqrt, rsqrt, cbrt, pow, exp, exp2, exp10, expm1,
  log, log2, log10, log_base, log1p, tan, sinpi, cospi, tanpi, asin, acos, atan, atan2,
  sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, lgamma, tgamma,
};
// clang-format on

constexpr bool is_primitive(Op op) { return op >= Op::stepped && op <= Op::quantile; }
constexpr bool is_sum(Op op) {
  return op == Op::add || op == Op::subtract || op == Op::fma || op == Op::fdim;
}
constexpr bool is_logarithm(Op op) { return op >= Op::log && op <= Op::log_base; }
constexpr bool is_exponential(Op op) { return op >= Op::exp && op <= Op::exp10; }

using Id = std::uint32_t;

struct Node {
  std::array<double, 3> operands{};  // each a box, or an exact number
  double value = 0;                  // what the kernel got
  std::int32_t site = 0;
  Op op = Op::add;
  bool single = false;
};

// In a shadowed kernel a number that was computed is a box: a quiet, negative NaN that holds the id
// of its node, in bits that a float and a double share. So memory has the layout that it always
// has, and inputs need no change. The least and the greatest payloads are those of ordinary NaNs.
inline constexpr Id kFirstPayload = 4096;
inline constexpr Id kMostNodes = (Id{1} << 22U) - 2 * kFirstPayload;

inline std::uint64_t bits_of(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  return bits;
}

inline double box(Id id) {
  const std::uint64_t bits = 0xFFF8000000000000U | std::uint64_t{id + kFirstPayload} << 29U;
  double x = 0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

inline std::optional<Id> unbox(double x, std::size_t nodes) {
  const std::uint64_t bits = bits_of(x);
  if ((bits & 0xFFF800001FFFFFFFU) != 0xFFF8000000000000U) return std::nullopt;
  const Id id = static_cast<Id>(bits >> 29U & 0x3FFFFFU) - kFirstPayload;
  return id < nodes ? std::optional(id) : std::nullopt;
}

constexpr int digits_of(bool single) { return single ? 24 : 53; }
constexpr double least_normal(bool single) { return single ? 0x1p-126 : 0x1p-1022; }

}  // namespace strictgpu::explain
