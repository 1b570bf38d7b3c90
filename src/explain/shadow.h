// What an operation gives in high precision, and how far that can be trusted.
#pragma once

#include <array>

#include "explain/functions.h"
#include "explain/node.h"

namespace strictgpu::explain {

template <std::size_t N>
struct Shadow {
  Big<N> value;
  double doubt = -kInfinity;  // the binary logarithm of its own error, roughly
};

// A number in [-1, 1) that looks random, and is the same for the same arguments.
inline double scatter(double x, std::uint64_t seed) {
  std::uint64_t bits = bits_of(x) + seed;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29U) * 0x9E3779B97F4A7C15U;
  return static_cast<double>(bits >> 11U) * 0x1p-52 - 1;
}

// Whether it has so few digits that it is probably a literal, or an exact result.
inline bool is_round(double x) { return (bits_of(x) & 0xFFFFFFFFFFFU) == 0; }

// A primitive's own rounding error is not known, so it is given a typical one. Without that,
// pnorm(b) - pnorm(a) would seem exact. `argument` keeps calls with the same value apart.
template <std::size_t N>
Big<N> primitive_value(const Node& node, double argument) {
  const double value = node.operands[1];
  const double logarithm = node.operands[2];
  if (!std::isnan(logarithm)) {
    const Big<N> part = Functions<N>::exp(logarithm);
    return node.op == Op::probability && value > 0.5 ? 1 - part : part;
  }
  if (node.op == Op::stepped || is_round(value) || !std::isfinite(value)) return value;
  const Big<N> error = Big<N>(value) * scatter(value, bits_of(argument));
  return error.scaled(-digits_of(node.single) - 1) + value;
}

template <std::size_t N>
Big<N> operate(Op op, const std::array<Big<N>, 3>& operands) {
  using F = Functions<N>;
  const auto& [x, y, z] = operands;
  // clang-format off
  switch (op) {
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide: return x / y;
    case Op::negate: return -x;
    case Op::fmin: return y < x || x.is_nan() ? y : x;
    case Op::fmax: return x < y || x.is_nan() ? y : x;
    case Op::ldexp: return x.scaled(static_cast<std::int64_t>(y.to_double()));
    case Op::fabs: return x.abs();
    case Op::copysign: return y.is_negative() ? -x.abs() : x.abs();
    case Op::fdim: return x < y ? 0 : x - y;
    case Op::fma: return x * y + z;
    case Op::fmod: return F::fmod(x, y);
    case Op::hypot: return F::sqrt(x * x + y * y);
    case Op::sqrt: return F::sqrt(x);
    case Op::rsqrt: return 1 / F::sqrt(x);
    case Op::cbrt: return x.is_regular() ? x / F::exp(F::log(x * x) / 3) : x;
    case Op::pow: return F::pow(x, y);
    case Op::exp: return F::exp(x);
    case Op::exp2: return F::exp(x * F::ln2());
    case Op::exp10: return F::exp(x * F::ln10());
    case Op::expm1: return F::expm1(x);
    case Op::log: return F::log(x);
    case Op::log2: return F::log(x) / F::ln2();
    case Op::log10: return F::log(x) / F::ln10();
    case Op::log_base: return F::log(x) / F::log(y);
    case Op::log1p: return F::log1p(x);
    case Op::sin: return F::sine(x, 0);
    case Op::cos: return F::sine(x, 1);
    case Op::tan: return F::sine(x, 0) / F::sine(x, 1);
    case Op::sinpi: return F::sine_pi(x, 0);
    case Op::cospi: return F::sine_pi(x, 1);
    case Op::tanpi: return F::sine_pi(x, 0) / F::sine_pi(x, 1);
    case Op::asin: return F::atan2(x, F::sqrt((1 - x) * (1 + x)));
    case Op::acos: return F::atan2(F::sqrt((1 - x) * (1 + x)), x);
    case Op::atan: return F::atan(x);
    case Op::atan2: return F::atan2(x, y);
    case Op::sinh: return F::sinh(x);
    case Op::cosh: return (F::exp(x) + F::exp(-x)).scaled(-1);
    case Op::tanh: return F::tanh(x);
    case Op::asinh: return F::asinh(x);
    case Op::acosh: return x < 1 ? kNan : F::log1p(x - 1 + F::sqrt((x - 1) * (x + 1)));
    case Op::atanh: return (F::log1p(x) - F::log1p(-x)).scaled(-1);
    case Op::erf: return F::erf(x);
    case Op::erfc: return F::erfc(x);
    case Op::lgamma: return F::lgamma(x);
    case Op::tgamma: return F::tgamma(x);
    default: return x;
  }
  // clang-format on
}

// The binary logarithm of the distance. Two NaNs agree, and so do two like infinities.
template <std::size_t N>
double gap(const Big<N>& a, const Big<N>& b) {
  if (a.is_finite() && b.is_finite()) return (a - b).size();
  return a == b || (a.is_nan() && b.is_nan()) ? -kInfinity : kInfinity;
}

// What the doubt about operand `i` does to the result.
template <std::size_t N>
double passed_doubt(Op op, std::array<Big<N>, 3> x, std::size_t i, double doubt,
                    const Big<N>& result) {
  if (doubt == kInfinity || op == Op::add || op == Op::subtract) return doubt;
  if (op == Op::multiply) return doubt + x[1 - i].size();
  if (op == Op::divide && result.is_regular()) return doubt + result.size() - x[i].size();
  // Towards zero, which stays inside the domain of asin() and its kin.
  const double step = x[i].is_negative() || x[i].is_zero() || op == Op::acosh ? 1 : -1;
  x[i] = x[i] + Big<N>(step).scaled(static_cast<std::int64_t>(doubt));
  return gap(operate(op, x), result);
}

// Whether operate() is known to have cut nothing off. It tells a true 0 from a lost number.
template <std::size_t N>
bool is_exact(Op op, const Big<N>& x, const Big<N>& y, const Big<N>& result) {
  constexpr std::int64_t kBits = Big<N>::kBits;
  if (op == Op::add || op == Op::subtract) {
    const std::int64_t lowest = std::min(x.exponent() - x.span(), y.exponent() - y.span());
    return x.is_zero() || y.is_zero() || std::max(x.exponent(), y.exponent()) - lowest < kBits;
  }
  if (op == Op::multiply) return x.span() + y.span() <= kBits;
  if (op == Op::divide) return result.span() + y.span() <= kBits && result * y == x;
  if (op == Op::sqrt) return 2 * result.span() <= kBits && result * result == x;
  return (op >= Op::negate && op <= Op::ldexp) || op == Op::fabs || op == Op::copysign ||
         (x.is_zero() && y.is_zero() && result == 1);
}

template <std::size_t N>
Shadow<N> shadow_of(const Node& node, const std::array<Shadow<N>, 3>& operands) {
  constexpr double kSound = Big<N>::kBits - 16;
  if (is_primitive(node.op)) {
    const Big<N> value = primitive_value<N>(node, operands[0].value.to_double());
    return {value, value.span() > 64 ? value.size() - kSound : -kInfinity};
  }
  // Adding this number is the well-known way to round to a whole one.
  const double rounder = node.single ? 0x1.8p23 : 0x1.8p52;
  if (node.op == Op::add && (node.operands[0] == rounder || node.operands[1] == rounder)) {
    return {node.value};
  }
  const std::array<Big<N>, 3> x{operands[0].value, operands[1].value, operands[2].value};
  Shadow<N> result{operate(node.op, x)};
  if (result.value.is_finite() && !is_exact(node.op, x[0], x[1], result.value)) {
    const bool reduces =
        node.op == Op::sin || node.op == Op::cos || node.op == Op::tan || node.op == Op::fmod;
    result.doubt = std::max(result.value.size(), reduces ? x[0].size() : -kInfinity) -
                   (node.op == Op::erfc ? kSound / 2 : kSound);
  }
  for (std::size_t i = 0; i < 3; ++i) {
    if (operands[i].doubt == -kInfinity) continue;
    const double doubt = passed_doubt(node.op, x, i, operands[i].doubt, result.value);
    if (result.value.is_finite() || doubt == kInfinity)
      result.doubt = std::max(result.doubt, doubt);
  }
  return result;
}

// The binary logarithm of the relative error, from 0 for no digit right down to one rounding.
template <std::size_t N>
double relative_error(double value, const Big<N>& truth, bool single) {
  const double distance = gap(Big<N>(value), truth);
  const double least = -digits_of(single);
  if (distance == -kInfinity) return least;
  return truth.is_regular() ? std::clamp(distance - truth.size(), least, 0.0) : 0;
}

}  // namespace strictgpu::explain
