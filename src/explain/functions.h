// The maths functions of Big numbers. Each is right but for its last few bits, unless it says
// otherwise. Zeros, infinities and NaN are left to the C library.
#pragma once

#include <array>
#include <cmath>
#include <utility>

#include "explain/big.h"

namespace strictgpu::explain {

template <std::size_t N>
struct Functions {
  using B = Big<N>;

  static bool is_negligible(const B& term, const B& sum) {
    return !term.is_regular() || term.exponent() < sum.exponent() - B::kBits;
  }

  static B nearest_whole(const B& x) { return (x + (x.is_negative() ? -0.5 : 0.5)).truncated(); }

  static B fmod(const B& x, const B& y) {
    if (x.is_finite() && x.abs() < y.abs()) return x;
    return x - (x / y).truncated() * y;
  }

  // The series of atanh(x) if `sign` is 1, and of atan(x) if it is -1.
  static B odd_series(const B& x, double sign) {
    const B square = x * x * sign;
    B sum = x;
    B power = x * square;
    for (int k = 3; !is_negligible(power, sum); k += 2, power = power * square) {
      sum = sum + power / k;
    }
    return sum;
  }

  static const B& ln2() {
    static const B value = odd_series(B(1) / 3, 1).scaled(1);
    return value;
  }

  static const B& ln10() {
    static const B value = log(10);
    return value;
  }

  static const B& pi() {
    static const B value = odd_series(B(1) / 5, -1) * 16 - odd_series(B(1) / 239, -1) * 4;
    return value;
  }

  static B sqrt(const B& x) {
    if (x < 0) return kNan;
    if (!x.is_regular()) return x;
    const std::int64_t half = x.exponent() / 2;
    B root = B(std::sqrt(x.scaled(-2 * half).to_double())).scaled(half);
    for (std::int64_t bits = 50; bits < B::kBits; bits *= 2) root = (root + x / root).scaled(-1);
    return root;
  }

  static B expm1(const B& x) {
    if (!x.is_regular() || x.exponent() > 0) return x.is_zero() ? x : exp(x) - 1;
    const std::int64_t halvings = std::max<std::int64_t>(0, x.exponent() + 6 + B::kBits / 100);
    const B small = x.scaled(-halvings);
    B sum = small;
    B term = small;
    for (int k = 2; !is_negligible(term, sum); ++k) {
      term = term * small / k;
      sum = sum + term;
    }
    for (std::int64_t i = 0; i < halvings; ++i) sum = sum * (sum + 2);
    return sum;
  }

  // Beyond 2^50 it is only vast or tiny, which is enough to tell that it left the range.
  static B exp(const B& x) {
    if (!x.is_regular()) return std::exp(x.to_double());
    if (x.exponent() > 50) return exp(x.is_negative() ? -0x1p49 : 0x1p49);
    const double twos = std::rint(x.to_double() / std::log(2.0));
    return (expm1(x - ln2() * twos) + 1).scaled(static_cast<std::int64_t>(twos));
  }

  static B log1p(const B& x) {
    if (!x.is_regular()) return std::log1p(x.to_double());
    if (x.exponent() > -1) return log(x + 1);
    if (x.exponent() < -10) return odd_series(x / (x + 2), 1).scaled(1);
    const B rough = std::log1p(x.to_double());
    const B back = expm1(rough);
    return rough + log1p((x - back) / (back + 1));
  }

  static B log(const B& x) {
    if (x < 0) return kNan;
    if (!x.is_regular()) return std::log(x.to_double());
    const std::int64_t twos = x.exponent() - (x.scaled(-x.exponent()) < 0.7 ? 1 : 0);
    return log1p(x.scaled(-twos) - 1) + ln2() * static_cast<double>(twos);
  }

  static B pow(const B& x, const B& y) {
    if (!x.is_regular()) return std::pow(x.to_double(), y.to_double());
    if (y.is_zero() || x.abs() == 1) return std::pow(x.to_double(), y.to_double());
    const bool is_whole = y == y.truncated();
    if (is_whole && y.abs() < 1024) {
      B product = 1;
      B square = x;
      for (auto n = static_cast<unsigned>(y.abs().to_double()); n > 0; n /= 2) {
        if (n % 2 == 1) product = product * square;
        square = square * square;
      }
      return y.is_negative() ? 1 / product : product;
    }
    if (x.is_negative() && !is_whole) return kNan;
    const B size = exp(y * log(x.abs()));
    return x.is_negative() && fmod(y, 2).is_regular() ? -size : size;
  }

  // The sine of x + quarters * pi / 2, for x within pi / 4 of 0.
  static B turned_sine(const B& x, const B& quarters) {
    const int turn = (static_cast<int>(fmod(quarters, 4).to_double()) + 4) % 4;
    const B square = -x * x;
    B term = turn % 2 == 0 ? x : 1;
    B sum = term;
    for (int k = 2 - turn % 2; !is_negligible(term, sum); k += 2) {
      term = term * square / (k * (k + 1));
      sum = sum + term;
    }
    return turn < 2 ? sum : -sum;
  }

  // The reduction costs as many bits as x has before its point.
  static B sine(const B& x, int quarters) {
    if (!x.is_finite() || x.exponent() > B::kBits - 50) {
      return quarters == 0 ? std::sin(x.to_double()) : std::cos(x.to_double());
    }
    const B right_angle = pi().scaled(-1);
    const B whole = nearest_whole(x / right_angle);
    return turned_sine(x - whole * right_angle, whole + quarters);
  }

  static B sine_pi(const B& x, int quarters) {
    if (!x.is_finite()) return kNan;
    const B within = fmod(x, 2);
    const B whole = nearest_whole(within.scaled(1));
    return turned_sine((within - whole.scaled(-1)) * pi(), whole + quarters);
  }

  static B atan(const B& x) {
    if (1 < x.abs()) return (x.is_negative() ? -pi() : pi()).scaled(-1) - atan(1 / x);
    if (!x.is_regular()) return x;
    if (x.exponent() < -3) return odd_series(x, -1);
    return atan(x / (sqrt(x * x + 1) + 1)).scaled(1);
  }

  static B atan2(const B& y, const B& x) {
    const B ratio = y / x;
    if (ratio.is_nan()) return std::atan2(y.to_double(), x.to_double());
    return x.is_negative() ? atan(ratio) + (y.is_negative() ? -pi() : pi()) : atan(ratio);
  }

  static B sinh(const B& x) { return (expm1(x) - expm1(-x)).scaled(-1); }

  static B tanh(const B& x) {
    const B less = expm1(-x.abs().scaled(1));
    return (x.is_negative() ? less : -less) / (less + 2);
  }

  static B asinh(const B& x) {
    if (!x.is_regular()) return x;
    const B size = log1p(x.abs() + x * x / (sqrt(x * x + 1) + 1));
    return x.is_negative() ? -size : size;
  }

  // Where the two series of the error function meet, each leaves erfc() half of its bits.
  static bool is_far(const B& x) { return B(static_cast<double>(B::kBits) * 0.35) < x * x; }

  static B erf(const B& x) {
    if (!x.is_regular()) return std::erf(x.to_double());
    if (is_far(x)) return x.is_negative() ? erfc(-x) - 1 : 1 - erfc(x);
    const B square = x * x;
    B sum = x;
    B term = x;
    for (int k = 3; !is_negligible(term, sum); k += 2) {
      term = term * square.scaled(1) / k;
      sum = sum + term;
    }
    return sum.scaled(1) * exp(-square) / sqrt(pi());
  }

  static B erfc(const B& x) {
    if (!x.is_regular() || x.is_negative() || !is_far(x)) return 1 - erf(x);
    const B twice = (x * x).scaled(1);
    B sum = 1;
    B term = 1;
    for (int k = 1; B(k) < twice && !is_negligible(term, sum); k += 2) {
      term = term * -k / twice;
      sum = sum + term;
    }
    return sum * exp(-x * x) / (x * sqrt(pi()));
  }

  // By Stirling's series, to about 2^-120 at any precision. What it leaves out is smooth.
  static B lgamma(const B& x) {
    if (!x.is_regular() || x == 1 || x == 2) return std::lgamma(x.to_double());
    if (x.is_negative()) return log(pi() / sine_pi(x, 0).abs()) - lgamma(1 - x);
    static constexpr std::array<std::pair<double, double>, 11> terms{{{77683, 5796},
                                                                      {-174611, 125400},
                                                                      {43867, 244188},
                                                                      {-3617, 122400},
                                                                      {1, 156},
                                                                      {-691, 360360},
                                                                      {1, 1188},
                                                                      {-1, 1680},
                                                                      {1, 1260},
                                                                      {-1, 360},
                                                                      {1, 12}}};
    static const B constant = log(pi().scaled(1)).scaled(-1);
    B far = x;
    B product = 1;
    for (; far < 64; far = far + 1) product = product * far;
    const B inverse_square = 1 / (far * far);
    B sum;
    for (const auto& [above, below] : terms) sum = sum * inverse_square + B(above) / below;
    return (far - 0.5) * log(far) - far + constant + sum / far - log(product);
  }

  static B tgamma(const B& x) {
    if (!x.is_regular()) return std::tgamma(x.to_double());
    if (!x.is_negative()) return exp(lgamma(x));
    return x == x.truncated() ? kNan : pi() / (sine_pi(x, 0) * tgamma(1 - x));
  }
};

}  // namespace strictgpu::explain
