// Floating-point numbers of N words, with an exponent that no kernel exhausts. Results are cut off
// and not rounded. Neither long double nor __float128 is wide on every platform that R runs on.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace strictgpu::explain {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <std::size_t N>
class Big {
 public:
  static constexpr std::int64_t kBits = 32 * N;

  Big() = default;
  Big(double x) : negative_(std::signbit(x)) {  // NOLINT(google-explicit-constructor)
    kind_ = std::isnan(x) ? Kind::nan : std::isinf(x) ? Kind::infinite : Kind::zero;
    if (kind_ != Kind::zero || x == 0) return;
    int exponent = 0;
    const auto top = static_cast<std::uint64_t>(std::frexp(std::fabs(x), &exponent) * 0x1p64);
    words_[N - 1] = static_cast<Word>(top >> 32U);
    words_[N - 2] = static_cast<Word>(top);
    exponent_ = exponent;
    kind_ = Kind::number;
  }

  bool is_nan() const { return kind_ == Kind::nan; }
  bool is_zero() const { return kind_ == Kind::zero; }
  bool is_finite() const { return kind_ <= Kind::number; }
  bool is_regular() const { return kind_ == Kind::number; }  // finite, and not zero
  bool is_negative() const { return negative_; }
  std::int64_t exponent() const { return exponent_; }  // as frexp() gives it

  double to_double() const {
    const auto exponent = static_cast<int>(std::clamp<std::int64_t>(exponent_, -4000, 4000));
    return is_regular() ? std::ldexp(fraction(), exponent) : stand_in();
  }

  // The binary logarithm of the magnitude. That of NaN is infinite.
  double size() const {
    if (!is_regular()) return is_zero() ? -kInfinity : kInfinity;
    return static_cast<double>(exponent_) + std::log2(std::fabs(fraction()));
  }

  // The bits from the highest that is set to the lowest, in whole words.
  std::int64_t span() const {
    const auto lowest = std::find_if(words_.begin(), words_.end(), [](Word w) { return w != 0; });
    return 32 * (words_.end() - lowest);
  }

  // Times 2 to that power.
  Big scaled(std::int64_t power) const {
    Big result = *this;
    if (is_regular()) result.exponent_ = std::clamp(exponent_ + power, -kMost, kMost);
    return result;
  }

  Big abs() const { return negative_ ? -*this : *this; }

  Big truncated() const {
    if (!is_regular() || exponent_ >= kBits) return *this;
    if (exponent_ <= 0) return negative_ ? -0.0 : 0.0;
    Big result = *this;
    const auto dropped = static_cast<std::size_t>(kBits - exponent_);
    std::fill_n(result.words_.begin(), dropped / 32, 0);
    result.words_[dropped / 32] &= ~Word{0} << dropped % 32;
    return result;
  }

  Big operator-() const {
    Big result = *this;
    result.negative_ = !negative_;
    return result;
  }

  friend Big operator+(const Big& a, const Big& b) {
    if (a.is_regular() && b.is_regular()) return a.is_smaller(b) ? b.plus(a) : a.plus(b);
    if (a.is_regular() && b.is_zero()) return a;
    return a.is_zero() && b.is_regular() ? b : Big(a.stand_in() + b.stand_in());
  }

  friend Big operator-(const Big& a, const Big& b) { return a + -b; }

  friend Big operator*(const Big& a, const Big& b) {
    if (!a.is_regular() || !b.is_regular()) return a.stand_in() * b.stand_in();
    std::array<Word, 2 * N> product{};
    for (std::size_t i = 0; i < N; ++i) {
      if (b.words_[i] == 0) continue;
      std::uint64_t carry = 0;
      for (std::size_t j = 0; j < N; ++j, carry >>= 32U) {
        carry += std::uint64_t{b.words_[i]} * a.words_[j] + product[i + j];
        product[i + j] = static_cast<Word>(carry);
      }
      product[i + N] = static_cast<Word>(carry);
    }
    return from_words(product, a.exponent_ + b.exponent_, a.negative_ != b.negative_);
  }

  // Long division. Each guess at a word of the quotient is at most 2 too large.
  friend Big operator/(const Big& a, const Big& b) {
    if (!a.is_regular() || !b.is_regular()) return a.stand_in() / b.stand_in();
    std::size_t low = 0;
    while (b.words_[low] == 0) ++low;
    std::array<Word, 2 * N + 1> rest{};
    std::copy(a.words_.begin(), a.words_.end(), rest.begin() + N);
    std::array<Word, N + 1> quotient{};
    for (std::size_t i = N + 1; i-- > 0;) {
      const std::uint64_t head = std::uint64_t{rest[i + N]} << 32U | rest[i + N - 1];
      std::uint64_t guess = std::min<std::uint64_t>(head / b.words_[N - 1], ~Word{0});
      std::uint64_t owed = 0;
      for (std::size_t j = low; j < N; ++j) {
        owed += guess * b.words_[j];
        const auto part = static_cast<Word>(owed);
        owed = (owed >> 32U) + (rest[i + j] < part ? 1 : 0);
        rest[i + j] -= part;
      }
      std::int64_t top = std::int64_t{rest[i + N]} - static_cast<std::int64_t>(owed);
      for (; top < 0; --guess) {
        std::uint64_t carry = 0;
        for (std::size_t j = low; j < N; ++j, carry >>= 32U) {
          carry += std::uint64_t{rest[i + j]} + b.words_[j];
          rest[i + j] = static_cast<Word>(carry);
        }
        top += static_cast<std::int64_t>(carry);
      }
      quotient[i] = static_cast<Word>(guess);
    }
    return from_words(quotient, a.exponent_ - b.exponent_ + 32, a.negative_ != b.negative_);
  }

  friend bool operator<(const Big& a, const Big& b) {
    if (!a.is_regular() || !b.is_regular() || a.negative_ != b.negative_) {
      return a.stand_in() < b.stand_in();
    }
    return a.negative_ ? b.is_smaller(a) : a.is_smaller(b);
  }

  friend bool operator==(const Big& a, const Big& b) {
    return !a.is_nan() && !b.is_nan() && !(a < b) && !(b < a);
  }

 private:
  using Word = std::uint32_t;
  enum class Kind : std::uint8_t { zero, number, infinite, nan };

  static constexpr std::int64_t kMost = std::int64_t{1} << 60;

  // A double that behaves as this does beside a zero, an infinity or a NaN.
  double stand_in() const {
    constexpr std::array<double, 4> by_kind{0, 1, kInfinity, kNan};
    return std::copysign(by_kind[static_cast<std::size_t>(kind_)], negative_ ? -1 : 1);
  }

  double fraction() const {
    const std::uint64_t top = std::uint64_t{words_[N - 1]} << 32U | words_[N - 2];
    return static_cast<double>(top) * (negative_ ? -0x1p-64 : 0x1p-64);
  }

  bool is_smaller(const Big& other) const {
    if (exponent_ != other.exponent_) return exponent_ < other.exponent_;
    return std::lexicographical_compare(words_.rbegin(), words_.rend(), other.words_.rbegin(),
                                        other.words_.rend());
  }

  // `words` is a fraction below 1, its last word the highest.
  template <std::size_t M>
  static Big from_words(const std::array<Word, M>& words, std::int64_t exponent, bool negative) {
    std::size_t used = M;
    while (used > 0 && words[used - 1] == 0) --used;
    if (used == 0) return {};
    unsigned shift = 0;
    while ((words[used - 1] << shift >> 31U) == 0) ++shift;
    Big result;
    for (std::size_t i = 0; i < std::min(N, used); ++i) {
      const std::size_t at = used - 1 - i;
      const std::uint64_t pair = std::uint64_t{words[at]} << 32U | (at > 0 ? words[at - 1] : 0);
      result.words_[N - 1 - i] = static_cast<Word>(pair << shift >> 32U);
    }
    result.kind_ = Kind::number;
    result.negative_ = negative;
    return result.scaled(exponent - static_cast<std::int64_t>(32 * (M - used) + shift));
  }

  Big plus(const Big& smaller) const {
    if (exponent_ - smaller.exponent_ > kBits) return *this;
    const auto gap = static_cast<std::size_t>(exponent_ - smaller.exponent_);
    // Both have a guard word below them.
    const auto word = [](const Big& x, std::size_t i) -> std::uint64_t {
      return i >= 1 && i <= N ? x.words_[i - 1] : 0;
    };
    const bool subtracts = negative_ != smaller.negative_;
    std::array<Word, N + 2> sum{};
    std::uint64_t carry = subtracts ? 1 : 0;
    for (std::size_t i = 0; i < N + 2; ++i, carry >>= 32U) {
      const std::size_t at = i + gap / 32;
      const auto part =
          static_cast<Word>((word(smaller, at + 1) << 32U | word(smaller, at)) >> gap % 32);
      carry += word(*this, i) + (subtracts ? ~part : part);
      sum[i] = static_cast<Word>(carry);
    }
    return from_words(sum, exponent_ + 32, negative_);
  }

  std::int64_t exponent_ = 0;
  std::array<Word, N> words_{};
  Kind kind_ = Kind::zero;
  bool negative_ = false;
};

}  // namespace strictgpu::explain
