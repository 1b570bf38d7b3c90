#include "ir/operations.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/error.h"

namespace strictgpu::ir {
namespace {

Operation real(const char* name, int arity, const char* spelling, double cost, Nan nan,
               std::vector<const char*> derivatives, decltype(Operation::integer) integer = {}) {
  return {name, arity, Code::function, {}, spelling, cost, nan, std::move(derivatives), integer};
}

}  // namespace

const std::vector<Operation>& operations() {
  static const std::vector<Operation> table = {
      real("+", 2, "$0 + $1", 1, Nan::passes, {"1", "1"}, {"sg_r_add_int($0, $1)", Failure::warns}),
      real("-", 2, "$0 - $1", 1, Nan::passes, {"1", "-1"},
           {"sg_r_subtract_int($0, $1)", Failure::warns}),
      real("*", 2, "#0 * #1", 1, Nan::passes, {"y", "x"},
           {"sg_r_multiply_int($0, $1)", Failure::warns}),
      real("/", 2, "#0 / #1", 2, Nan::passes, {"1 / y", "-value / y"}),
      real("+", 1, "$0", 0, Nan::passes, {"1"}, {"$0", Failure::never, 0}),
      real("-", 1, "-$0", 1, Nan::passes, {"-1"}, {"sg_r_negate_int($0)", Failure::never}),
      real("square", 1, "$0 * $0", 1, Nan::passes, {"2 * x"}),
      real("^", 2, "sg_r_pow($0, $1)", 40, Nan::may_drop, {"y * x^(y - 1)", "value * log(x)"}),
      real("%%", 2, "sg_r_mod($0, $1)", 40, Nan::passes, {"1", "-(x %/% y)"},
           {"sg_r_mod_int($0, $1)", Failure::quiet}),
      real("%/%", 2, "sg_r_quotient($0, $1)", 10, Nan::passes, {"0", "0"},
           {"sg_r_quotient_int($0, $1)", Failure::quiet}),
      real("abs", 1, "fabs($0)", 1, Nan::passes, {"sign(x)"}, {"sg_r_abs_int($0)", Failure::never}),
      real("sign", 1, "sg_r_sign($0)", 1, Nan::passes, {"0"}),
      real("floor", 1, "floor($0)", 1, Nan::passes, {"0"}),
      real("ceiling", 1, "ceil($0)", 1, Nan::passes, {"0"}),
      real("trunc", 1, "trunc($0)", 1, Nan::passes, {"0"}),
      real("round", 1, "rint($0)", 1, Nan::passes, {"0"}, {"$0", Failure::never, 0}),
      real("round", 2, "sg_r_round($0, $1)", 40, Nan::passes, {"0", "0"}),
      real("signif", 2, "sg_r_signif($0, $1)", 40, Nan::passes, {"0", "0"}),
      real("sqrt", 1, "sqrt($0)", 4, Nan::warns, {"0.5 / value"}),
      real("exp", 1, "sg_exp($0)", 10, Nan::passes, {"value"}),
      real("expm1", 1, "sg_expm1($0)", 10, Nan::passes, {"exp(x)"}),
      real("log", 1, "sg_log($0)", 10, Nan::warns, {"1 / x"}),
      real("log", 2, "sg_r_log_base($0, $1)", 30, Nan::warns,
           {"1 / (x * log(y))", "-value / (y * log(y))"}),
      real("log1p", 1, "sg_log1p($0)", 10, Nan::warns, {"1 / (1 + x)"}),
      real("log2", 1, "sg_r_log2($0)", 20, Nan::warns, {"1 / (x * log(2))"}),
      real("log10", 1, "sg_r_log10($0)", 20, Nan::warns, {"1 / (x * log(10))"}),
      real("cos", 1, "cos($0)", 20, Nan::warns, {"-sin(x)"}),
      real("sin", 1, "sin($0)", 20, Nan::warns, {"cos(x)"}),
      real("tan", 1, "tan($0)", 20, Nan::warns, {"1 + value^2"}),
      real("cospi", 1, "sg_r_cospi($0)", 30, Nan::warns, {"-pi * sinpi(x)"}),
      real("sinpi", 1, "sg_r_sinpi($0)", 30, Nan::warns, {"pi * cospi(x)"}),
      real("tanpi", 1, "sg_r_tanpi($0)", 30, Nan::warns, {"pi * (1 + value^2)"}),
      real("acos", 1, "acos($0)", 20, Nan::warns, {"-1 / sqrt((1 - x) * (1 + x))"}),
      real("asin", 1, "asin($0)", 20, Nan::warns, {"1 / sqrt((1 - x) * (1 + x))"}),
      real("atan", 1, "atan($0)", 20, Nan::passes, {"1 / (1 + x^2)"}),
      real("atan2", 2, "atan2($0, $1)", 20, Nan::passes, {"y / (x^2 + y^2)", "-x / (x^2 + y^2)"}),
      real("cosh", 1, "cosh($0)", 20, Nan::passes, {"sinh(x)"}),
      real("sinh", 1, "sinh($0)", 20, Nan::passes, {"cosh(x)"}),
      real("tanh", 1, "tanh($0)", 20, Nan::passes, {"1 / cosh(x)^2"}),
      real("acosh", 1, "acosh($0)", 20, Nan::warns, {"1 / (sqrt(x - 1) * sqrt(x + 1))"}),
      real("asinh", 1, "asinh($0)", 20, Nan::passes, {"1 / sqrt(1 + x^2)"}),
      real("atanh", 1, "atanh($0)", 20, Nan::warns, {"1 / ((1 - x) * (1 + x))"}),
      real("gamma", 1, "sg_tgamma($0)", 100, Nan::warns, {"value * digamma(x)"}),
      real("lgamma", 1, "sg_lgamma($0)", 100, Nan::warns, {"digamma(x)"}),
      real("digamma", 1, "sg_digamma($0)", 100, Nan::warns, {"trigamma(x)"}),
      real("trigamma", 1, "sg_trigamma($0)", 100, Nan::warns, {}),

      {"==", 2, Code::compare, Type::logical, "$0 == $1", 1},
      {"!=", 2, Code::compare, Type::logical, "$0 != $1", 1},
      {"<", 2, Code::compare, Type::logical, "$0 < $1", 1},
      {"<=", 2, Code::compare, Type::logical, "$0 <= $1", 1},
      {">", 2, Code::compare, Type::logical, "$0 > $1", 1},
      {">=", 2, Code::compare, Type::logical, "$0 >= $1", 1},
      {"!", 1, Code::logical_not, Type::logical, nullptr, 1},
      {"&", 2, Code::logical_and, Type::logical, nullptr, 1},
      {"|", 2, Code::logical_or, Type::logical, nullptr, 1},
      {"xor", 2, Code::logical_xor, Type::logical, nullptr, 1},
      {"ifelse", 3, Code::if_else, {}, nullptr, 1},
      {"pmin", 3, Code::extreme, {}, nullptr, 1},
      {"pmax", 3, Code::extreme, {}, nullptr, 1},
      {"as.logical", 1, Code::convert, Type::logical, nullptr, 1},
      {"as.integer", 1, Code::convert, Type::integer, nullptr, 1},
      {"as.double", 1, Code::convert, Type::real, nullptr, 1},
      {"position", 1, Code::convert, Type::integer, nullptr, 1},  // in a vector
      {"is.na", 1, Code::is_na, Type::logical, nullptr, 1},
      {"is.nan", 1, Code::is_nan, Type::logical, nullptr, 1},
      {"is.finite", 1, Code::is_finite, Type::logical, nullptr, 1},
      {"is.infinite", 1, Code::is_infinite, Type::logical, nullptr, 1},
      {"isTRUE", 1, Code::is_true, Type::logical, nullptr, 1},
      {"isFALSE", 1, Code::is_false, Type::logical, nullptr, 1},

      // A family gives these their costs, and its name stands for the "@".
      {"d", kAnyArity, Code::distribution, Type::real, "sg_d@_at($0, $1, $2)", 0, Nan::warns},
      {"p", kAnyArity, Code::distribution, Type::real, "sg_p@_at($0, $1, $2, $3)", 0, Nan::warns},
      {"q", kAnyArity, Code::distribution, Type::real, "sg_q@_at($0, $1, $2, $3)", 0, Nan::warns},
      {"r", kAnyArity, Code::draw, Type::real, "sg_r@_at(&$0, $1)", 0, Nan::warns},
      {"prepare", kAnyArity, Code::prepare, Type::parameters, "sg_@_prepare($*)"},
      {"stream", kAnyArity, Code::stream, Type::stream, "sg_r_stream($*)"},

      {"missing", 1, Code::missing, Type::condition},
      {"holds", 1, Code::holds, Type::condition},
      {"fails", 1, Code::fails, Type::condition},
      {"unless", 2, Code::unless},
      {"load", 2, Code::load, {}, "$0[$1]", 4},
      {"size", 1, Code::size, Type::integer, "$0size"},

      // Conditions are joined without branches, so that loops vectorise.
      {"both", 2, Code::both, Type::condition, "$0 & $1"},
      {"either", 2, Code::either, Type::condition, "$0 | $1"},
      {"negate", 1, Code::negate, Type::condition, "!$0"},
      {"select", 3, Code::select, {}, "$0 ? $1 : $2"},
      {"nan_bits", 1, Code::nan_bits, Type::condition, "sg_r_is_nan($0)"},
      {"na_bits", 1, Code::na_bits, Type::condition, "sg_is_na($0)"},
      {"finite_bits", 1, Code::finite_bits, Type::condition, "sg_is_finite($0)"},
      {"infinite_bits", 1, Code::infinite_bits, Type::condition, "sg_r_is_infinite($0)"},
      {"fraction", 1, Code::fraction, Type::condition, "sg_r_is_fraction($0)"},
      {"to_real", 1, Code::to_real, Type::real, "sg_r_real($0)"},
      {"to_integer", 1, Code::to_integer, Type::integer, "sg_r_integer($0)"},

      {"constant", 0, Code::constant},
      {"input", 0, Code::input},
      {"index", 0, Code::index, Type::key},
      {"origin", 0, Code::origin, Type::key},
      {"checked", 0, Code::checked, Type::condition},
      {"turn", 0, Code::turn, Type::integer},
      {"carried", 0, Code::carried},
      {"result", 0, Code::result},
      {"block", 0, Code::block},
      {"if", 1, Code::branch},
      {"loop", kAnyArity, Code::loop},
      {"else", 0, Code::otherwise},
      {"end", 0, Code::end},
      {"exit", kAnyArity, Code::exit},
      {"repeat", kAnyArity, Code::repeat},
      {"step", 0, Code::step},
      {"raise", 1, Code::raise},
      {"output", 1, Code::output},
  };
  return table;
}

const Operation& operation(Code code) {
  return *std::find_if(operations().begin(), operations().end(),
                       [&](const Operation& row) { return row.code == code; });
}

const Operation& operation(std::string_view name, std::size_t arity) {
  for (const Operation& row : operations()) {
    const bool fits = row.arity == kAnyArity || static_cast<std::size_t>(row.arity) == arity;
    if (fits && row.name == name) return row;
  }
  throw Error(ErrorKind::internal,
              "There is no operation `" + std::string(name) + "` with these arguments.");
}

}  // namespace strictgpu::ir
