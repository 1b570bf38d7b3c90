#include "schedule/reductions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "core/error.h"

namespace strictgpu::schedule {
namespace {

constexpr double kInf = std::numeric_limits<double>::infinity();

// `a` is the sum of the finite elements, and `b` gathers its rounding errors. A state of integers
// has their upper and their lower halves.
void join_sum(Totals& totals, double a, double b, bool whole) {
  const double x = whole ? a * 65536 + b : a;
  const double sum = totals.a + x;
  const double part_of_x = sum - totals.a;
  totals.b += (totals.a - (sum - part_of_x)) + (x - part_of_x);
  totals.a = sum;
  if (!whole) totals.b += b;
}

// Leaves the rounded sum in `a`, and what that lacks in `b`.
void finish_sum(Totals& totals) {
  if (totals.met_inf() || totals.met_minus_inf()) {
    totals.a = (totals.met_inf() ? kInf : 0) - (totals.met_minus_inf() ? kInf : 0);
  }
  const double sum = std::isfinite(totals.a) ? totals.a + totals.b : totals.a;
  totals.b = std::isfinite(sum) ? totals.b - (sum - totals.a) : 0;
  totals.a = sum;
}

void join_range(Totals& totals, double a, double b, bool) {
  totals.a = std::min(totals.a, a);
  totals.b = std::max(totals.b, b);
}

constexpr Reduction kReductions[] = {
    {"sum", 0, 0, "sg_r_sum_@T@_add(&@a@, &@b@, &status, @value@)",
     "sg_r_sum_@T@_merge(&@a@, &@b@, @other_a@, @other_b@)", "sg_r_two_sum(&@a@, &@b@, @value@)",
     join_sum, finish_sum},
    {"range", kInf, -kInf, "sg_r_range_@T@_add(&@a@, &@b@, &status, @value@)",
     "sg_r_range_@T@_merge(&@a@, &@b@, @other_a@, @other_b@)", nullptr, join_range, nullptr},
};

}  // namespace

const Reduction& reduction_named(std::string_view name) {
  for (const Reduction& reduction : kReductions) {
    if (reduction.name == name) return reduction;
  }
  throw Error(ErrorKind::internal, "There is no reduction `" + std::string(name) + "`.");
}

}  // namespace strictgpu::schedule
