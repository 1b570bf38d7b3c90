#include "core/convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>
#include <type_traits>

#include "core/error.h"

namespace strictgpu {
namespace {

constexpr std::uint64_t kDoubleNa = 0x7FF00000000007A2;
constexpr std::int32_t kIntegerNa = std::numeric_limits<std::int32_t>::min();

template <typename To, typename From>
To reinterpret(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

template <typename T>
constexpr bool kHasNa = std::is_floating_point_v<T> || std::is_same_v<T, std::int32_t>;

template <typename T>
bool is_na(T value) {
  if constexpr (std::is_same_v<T, double>) {
    return (reinterpret<std::uint64_t>(value) & 0x7FF00000FFFFFFFF) == kDoubleNa;
  } else if constexpr (std::is_same_v<T, float>) {
    return (reinterpret<std::uint32_t>(value) & 0x7FFFFFFF) == kSingleNa;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return value == kIntegerNa;
  } else {
    return false;
  }
}

template <typename T>
T na() {
  if constexpr (std::is_same_v<T, double>) {
    return reinterpret<double>(kDoubleNa);
  } else if constexpr (std::is_same_v<T, float>) {
    return reinterpret<float>(kSingleNa);
  } else {
    return kIntegerNa;
  }
}

template <typename Visitor>
auto visit_host(const HostVector& vector, Visitor&& visitor) {
  if (vector.type == ScalarType::i32) return visitor(static_cast<std::int32_t*>(vector.data));
  if (vector.type == ScalarType::u8) return visitor(static_cast<std::uint8_t*>(vector.data));
  return visitor(static_cast<double*>(vector.data));
}

template <typename To>
bool holds(double value) {
  using Limits = std::numeric_limits<To>;
  // The lowest int is NA, so it cannot stand for a number.
  const double lowest = static_cast<double>(Limits::min()) + (kHasNa<To> ? 1 : 0);
  const double past_highest = static_cast<double>(Limits::max()) + 1;
  return value >= lowest && value < past_highest && value == std::trunc(value);
}

[[noreturn]] void refuse(const HostVector& vector, std::size_t index, bool missing, double value,
                         ScalarType type) {
  std::ostringstream text;
  text.precision(15);
  text << "`" << vector.name << "` is declared " << name_of(type) << ", which cannot hold ";
  if (missing) {
    text << "NA";
  } else {
    text << value;
  }
  if (vector.length > 1) text << " (element " << index + 1 << ")";
  text << ". Pass whole numbers in that type's range, or declare a floating-point type.";
  throw Error(ErrorKind::argument, text.str());
}

template <typename To, typename From>
void convert_run(const HostVector& vector, const From* from, std::size_t first, std::size_t count,
                 ScalarType type, To* to) {
  if constexpr (std::is_same_v<To, From>) {
    std::memcpy(to, from + first, count * sizeof(To));
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      const From value = from[first + i];
      if constexpr (kHasNa<To>) {
        if (is_na(value)) {
          to[i] = na<To>();
          continue;
        }
      }
      if constexpr (std::is_integral_v<To>) {
        if (is_na(value) || !holds<To>(value)) refuse(vector, first + i, is_na(value), value, type);
      }
      to[i] = static_cast<To>(value);
    }
  }
}

template <typename To, typename From>
void pack_as(const HostVector& vector, const From* from, std::size_t first, std::size_t count,
             ScalarType type, To* to) {
  const std::size_t start = first % vector.length;
  const std::size_t head = std::min(count, vector.length - start);
  const std::size_t period = std::min(count, vector.length);
  convert_run(vector, from, start, head, type, to);
  convert_run(vector, from, 0, period - head, type, to + head);
  // One period is converted; doubling it does the recycling.
  for (std::size_t done = period; done < count; done *= 2) {
    std::memcpy(to + done, to, std::min(done, count - done) * sizeof(To));
  }
}

template <typename To, typename From>
void unpack_as(const From* from, std::size_t count, To* to) {
  if constexpr (std::is_same_v<To, From>) {
    std::memcpy(to, from, count * sizeof(To));
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): a kernel's char is a small number
      to[i] = is_na(from[i]) ? na<To>() : static_cast<To>(from[i]);
    }
  }
}

}  // namespace

ScalarType host_type_for(ScalarType type) {
  return size_of(type) < 4 || type == ScalarType::i32 ? ScalarType::i32 : ScalarType::f64;
}

void pack(const HostVector& from, std::size_t first, std::size_t count, ScalarType type,
          std::byte* to) {
  if (count == 0) return;
  visit(type, [&](auto zero) {
    visit_host(from, [&](const auto* data) {
      pack_as(from, data, first, count, type, reinterpret_cast<decltype(zero)*>(to));
    });
  });
}

void unpack(const std::byte* from, ScalarType type, std::size_t count, const HostVector& to,
            std::size_t first) {
  visit(type, [&](auto zero) {
    const auto* values = reinterpret_cast<const decltype(zero)*>(from);
    if (to.type == ScalarType::i32) {
      unpack_as(values, count, static_cast<std::int32_t*>(to.data) + first);
    } else if (to.type == ScalarType::u8) {
      std::memcpy(static_cast<std::byte*>(to.data) + first, from, count);
    } else {
      unpack_as(values, count, static_cast<double*>(to.data) + first);
    }
  });
}

bool any_na(const HostVector& vector, std::size_t first, std::size_t count) {
  return visit_host(vector, [&](const auto* data) {
    return std::any_of(data + first, data + first + count, [](auto value) { return is_na(value); });
  });
}

void restore_na(const HostVector& input, ScalarType passed_as, const HostVector& result) {
  visit_host(input, [&](const auto* data) {
    for (std::size_t i = 0, j = 0; i < result.length; ++i, j = j + 1 == input.length ? 0 : j + 1) {
      if (!is_na(data[j])) continue;
      if (result.type == ScalarType::i32) {
        static_cast<std::int32_t*>(result.data)[i] = kIntegerNa;
      } else if (double& value = static_cast<double*>(result.data)[i];
                 std::isnan(value) || !is_floating(passed_as)) {
        value = na<double>();
      }
    }
  });
}

}  // namespace strictgpu
