#include "render/text.h"

#include <cmath>
#include <limits>
#include <locale>
#include <sstream>

namespace strictgpu::render {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

template <typename Real>
std::string shortest_digits(Real value) {
  std::stringstream text;
  text.imbue(std::locale::classic());
  for (int digits = std::numeric_limits<Real>::digits10;; ++digits) {
    text.clear();
    text.str("");
    text.precision(digits);
    text << value;
    Real read = 0;
    text >> read;
    if ((!text.fail() && read == value) || digits == std::numeric_limits<Real>::max_digits10) {
      return text.str();
    }
  }
}

std::string real_literal(double value, Precision precision) {
  constexpr double rounds_to_float_infinity = 0x1.ffffffp127;
  const bool single = precision == Precision::f32;
  if (std::isnan(value)) return ir::is_real_na(value) ? "sg_na()" : "SG_NAN";
  if (std::isinf(value) || (single && std::fabs(value) >= rounds_to_float_infinity)) {
    return value < 0 ? "-SG_INF" : "SG_INF";
  }
  std::string text = single ? shortest_digits(static_cast<float>(value)) : shortest_digits(value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return single ? text + "f" : text;
}

}  // namespace

std::string filled(const std::string& pattern, const Blanks& blanks) {
  std::string text;
  std::size_t done = 0;
  for (std::size_t at = pattern.find('@'); at != std::string::npos; at = pattern.find('@', done)) {
    const std::size_t end = pattern.find('@', at + 1);
    text.append(pattern, done, at - done).append(blanks.at(pattern.substr(at + 1, end - at - 1)));
    done = end + 1;
  }
  return text.append(pattern, done);
}

const char* c_type(ir::Type type) {
  switch (type) {
    case ir::Type::real:
      return "real";
    case ir::Type::key:
      return "uint";
    case ir::Type::stream:
      return "sg_rng";
    case ir::Type::draws:
      return "sg_r_draws";
    case ir::Type::jet:
      return "sg_tail_jet";
    default:
      return "int";
  }
}

const char* name_of(ir::Flag flag) {
  static constexpr const char* names[ir::kFlags] = {"SG_R_NAN_PRODUCED", "SG_R_NON_INTEGER",
                                                    "SG_R_LOOP_BOUND", "SG_R_OVERFLOW",
                                                    "SG_R_INVALID_DRAW"};
  return names[static_cast<unsigned>(flag)];
}

std::string literal(ir::Type type, double value, Precision precision) {
  if (type == ir::Type::real) return real_literal(value, precision);
  if (std::isinf(value)) return value < 0 ? "-SG_R_INT_MAX" : "SG_R_INT_MAX";
  return value == ir::kIntegerNa ? "SG_R_NA_INT" : std::to_string(static_cast<int>(value));
}

std::string plain_name(const std::string& name) {
  std::string plain;
  for (const char c : name.substr(0, 40)) {
    if (is_letter(c) || is_digit(c)) {
      plain += c;
    } else if (!plain.empty() && plain.back() != '_') {
      plain += '_';
    }
  }
  if (!plain.empty() && plain.back() == '_') plain.pop_back();
  return plain;
}

// No keyword, builtin or macro of the three languages ends in one underscore.
std::string Names::fresh(const std::string& hint) {
  if (hint.empty()) return prefix_ + "t" + std::to_string(++counts_[""]);
  std::string stem = plain_name(hint);
  const std::string start = (stem + "_").substr(0, 3);
  if (stem.empty() || is_digit(stem.front()) || start == "sg_" || start == "SG_") stem = "v" + stem;
  while (true) {
    const int n = ++counts_[stem];
    std::string name = stem + (n == 1 ? "" : std::to_string(n)) + "_";
    if (taken_.insert(name).second) return prefix_ + name;
  }
}

}  // namespace strictgpu::render
