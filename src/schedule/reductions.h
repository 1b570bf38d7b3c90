// The table of reductions. Each folds elements into states of two numbers, which the device merges
// as far as it can and the host then joins in order.
#pragma once

#include <cstddef>
#include <string_view>

namespace strictgpu::schedule {

// What is known of one parameter set's elements.
struct Totals {
  double a = 0, b = 0;
  std::size_t missing = 0;
  unsigned status = 0;  // the kernel's flags, and the bits below; see inst/kernels/r/reduce.cl

  bool met_na() const { return (status & 32U) != 0; }
  bool met_inf() const { return (status & 64U) != 0; }
  bool met_minus_inf() const { return (status & 128U) != 0; }
};

struct Reduction {
  const char* name;
  double a, b;  // before any element

  // In the kernel language, on the state `@a@`, `@b@` and `status`. `@T@` is "real" or "int".
  const char* add;    // of `@value@`
  const char* merge;  // of `@other_a@` and `@other_b@`
  // A quicker `add` for reals, or null. Whatever it gets wrong must leave `a` no finite number, and
  // the elements are then added again.
  const char* add_unchecked;

  void (*join)(Totals& totals, double a, double b, bool whole);
  void (*finish)(Totals& totals);  // or null
};

// Throws if there is none.
const Reduction& reduction_named(std::string_view name);

}  // namespace strictgpu::schedule
