#include "ir/operations.h"

#include <algorithm>
#include <string>

#include "core/error.h"

namespace strictgpu::ir {
namespace {

Operation real(const char* name, int arity, const char* spelling, double cost, Nan nan,
               const char* derivatives, decltype(Operation::integer) integer = {}) {
  return {name, arity, Code::function, {}, spelling, cost, nan, derivatives, integer};
}

Operation library(const char* name, int arity, const char* spelling, double cost,
                  Type type = Type::real) {
  return {name, arity, Code::library, type, spelling, cost};
}

}  // namespace

const std::vector<Operation>& operations() {
  static const std::vector<Operation> table = {
      real("+", 2, "$0 + $1", 1, Nan::passes, "d1 <- 1; d2 <- 1",
           {"sg_r_add_int($0, $1)", Failure::warns}),
      real("-", 2, "$0 - $1", 1, Nan::passes, "d1 <- 1; d2 <- -1",
           {"sg_r_subtract_int($0, $1)", Failure::warns}),
      real("*", 2, "#0 * #1", 1, Nan::passes, "d1 <- y; d2 <- x; d12 <- 1",
           {"sg_r_multiply_int($0, $1)", Failure::warns}),
      real("/", 2, "#0 / #1", 2, Nan::passes,
           "u1 <- y; u2 <- y; d1 <- 1; d2 <- -value; d12 <- -1; d22 <- 2 * value"),
      real("+", 1, "$0", 0, Nan::passes, "d1 <- 1", {"$0", Failure::never, 0}),
      real("-", 1, "-$0", 1, Nan::passes, "d1 <- -1", {"sg_r_negate_int($0)", Failure::never}),
      real("square", 1, "$0 * $0", 1, Nan::passes, "d1 <- 2 * x; d11 <- 2"),
      real(
          "^", 2, "sg_r_pow($0, $1)", 40, Nan::may_drop,
          "k <- log(x); less <- x^(y - 1); d1 <- times(y, less); d2 <- times(value, k); d11 <- "
          "times(y * (y - 1), x^(y - 2)); d12 <- times(less, 1 + y * k); d22 <- times(value, k^2)"),
      real("%%", 2, "sg_r_mod($0, $1)", 40, Nan::passes, "d1 <- 1; d2 <- -(x %/% y)",
           {"sg_r_mod_int($0, $1)", Failure::quiet}),
      real("%/%", 2, "sg_r_quotient($0, $1)", 10, Nan::passes, "",
           {"sg_r_quotient_int($0, $1)", Failure::quiet}),
      real("abs", 1, "fabs($0)", 1, Nan::passes, "d1 <- sign(x)",
           {"sg_r_abs_int($0)", Failure::never}),
      real("sign", 1, "sg_r_sign($0)", 1, Nan::passes, ""),
      real("floor", 1, "floor($0)", 1, Nan::passes, ""),
      real("ceiling", 1, "ceil($0)", 1, Nan::passes, ""),
      real("trunc", 1, "trunc($0)", 1, Nan::passes, ""),
      real("round", 1, "rint($0)", 1, Nan::passes, "", {"$0", Failure::never, 0}),
      real("round", 2, "sg_r_round($0, $1)", 40, Nan::passes, ""),
      real("signif", 2, "sg_r_signif($0, $1)", 40, Nan::passes, ""),
      real("sqrt", 1, "sqrt($0)", 4, Nan::warns, "u1 <- value; d1 <- 0.5; d11 <- -0.25 / value"),
      real("exp", 1, "sg_exp($0)", 10, Nan::passes, "d1 <- value; d11 <- value"),
      real("expm1", 1, "sg_expm1($0)", 10, Nan::passes, "d1 <- exp(x); d11 <- d1"),
      real("log", 1, "sg_log($0)", 10, Nan::warns, "u1 <- x; d1 <- 1; d11 <- -1"),
      real("log", 2, "sg_r_log_base($0, $1)", 30, Nan::warns,
           "u1 <- x; u2 <- y; d1 <- 1 / log(y); d2 <- -value * d1; d11 <- -d1; d12 <- -d1^2; d22 "
           "<- -d2 * (1 + 2 * d1)"),
      real("log1p", 1, "sg_log1p($0)", 10, Nan::warns, "u1 <- 1 + x; d1 <- 1; d11 <- -1"),
      real("log2", 1, "sg_r_log2($0)", 20, Nan::warns, "u1 <- x; d1 <- 1 / log(2); d11 <- -d1"),
      real("log10", 1, "sg_r_log10($0)", 20, Nan::warns, "u1 <- x; d1 <- 1 / log(10); d11 <- -d1"),
      real("cos", 1, "cos($0)", 20, Nan::warns, "d1 <- -sin(x); d11 <- -value"),
      real("sin", 1, "sin($0)", 20, Nan::warns, "d1 <- cos(x); d11 <- -value"),
      real("tan", 1, "tan($0)", 20, Nan::warns, "d1 <- 1 + value^2; d11 <- 2 * value * d1"),
      real("cospi", 1, "sg_r_cospi($0)", 30, Nan::warns,
           "d1 <- -pi * sinpi(x); d11 <- -pi^2 * value"),
      real("sinpi", 1, "sg_r_sinpi($0)", 30, Nan::warns,
           "d1 <- pi * cospi(x); d11 <- -pi^2 * value"),
      real("tanpi", 1, "sg_r_tanpi($0)", 30, Nan::warns,
           "d1 <- pi * (1 + value^2); d11 <- 2 * pi * value * d1"),
      real("acos", 1, "acos($0)", 20, Nan::warns,
           "u1 <- sqrt((1 - x) * (1 + x)); d1 <- -1; d11 <- -x / u1"),
      real("asin", 1, "asin($0)", 20, Nan::warns,
           "u1 <- sqrt((1 - x) * (1 + x)); d1 <- 1; d11 <- x / u1"),
      real("atan", 1, "atan($0)", 20, Nan::passes,
           "u1 <- hypot(1, x); d1 <- 1 / u1; d11 <- -2 * (x / u1) * d1"),
      real("atan2", 2, "atan2($0, $1)", 20, Nan::passes,
           "u1 <- hypot(x, y); u2 <- u1; d1 <- y / u1; d2 <- -x / u1; d11 <- 2 * d1 * d2; d12 <- "
           "((x - y) / u1) * ((x + y) / u1); d22 <- -d11"),
      real("cosh", 1, "cosh($0)", 20, Nan::passes, "d1 <- sinh(x); d11 <- value"),
      real("sinh", 1, "sinh($0)", 20, Nan::passes, "d1 <- cosh(x); d11 <- value"),
      real("tanh", 1, "tanh($0)", 20, Nan::passes, "d1 <- 1 / cosh(x)^2; d11 <- -2 * value * d1"),
      real("acosh", 1, "acosh($0)", 20, Nan::warns,
           "u1 <- sqrt(x - 1) * sqrt(x + 1); d1 <- 1; d11 <- -x / u1"),
      real("asinh", 1, "asinh($0)", 20, Nan::passes, "u1 <- hypot(1, x); d1 <- 1; d11 <- -x / u1"),
      real("atanh", 1, "atanh($0)", 20, Nan::warns,
           "u1 <- (1 - x) * (1 + x); d1 <- 1; d11 <- 2 * x"),
      real("gamma", 1, "sg_tgamma($0)", 100, Nan::warns,
           "k <- digamma(x); d1 <- value * k; d11 <- value * (k^2 + trigamma(x))"),
      real("lgamma", 1, "sg_lgamma($0)", 100, Nan::warns, "d1 <- digamma(x); d11 <- trigamma(x)"),
      real("digamma", 1, "sg_digamma($0)", 100, Nan::warns,
           "d1 <- trigamma(x); d11 <- polygamma(x, 2)"),
      real("trigamma", 1, "sg_trigamma($0)", 100, Nan::warns,
           "d1 <- polygamma(x, 2); d11 <- polygamma(x, 3)"),
      real("beta", 2, "sg_beta_function($0, $1, 0)", 300, Nan::warns,
           "j <- -psi_rise(x, y); k <- -psi_rise(y, x); d1 <- value * j; d2 <- value * k; d11 <- "
           "value * (j^2 + psi1_fall(x, y)); d22 <- value * (k^2 + psi1_fall(y, x)); d12 <- value "
           "* (j * k - trigamma(x + y))"),
      real("lbeta", 2, "sg_lbeta($0, $1)", 300, Nan::warns,
           "d1 <- -psi_rise(x, y); d2 <- -psi_rise(y, x); d11 <- psi1_fall(x, y); d22 <- "
           "psi1_fall(y, x); d12 <- -trigamma(x + y)"),
      real("choose", 2, "sg_binomial($0, $1, 0)", 400, Nan::warns,
           "k <- round(y); from <- choose_start(x, k); j <- ifelse(x < 0, -1, 1) * psi_rise(from, "
           "pmax(k, 0)); d1 <- value * j; d11 <- value * (j^2 - psi1_fall(from, pmax(k, 0)))"),
      real("lchoose", 2, "sg_lchoose($0, $1)", 300, Nan::warns,
           "k <- round(y); from <- choose_start(x, k); d1 <- ifelse(x < 0, -1, 1) * "
           "psi_rise(from, pmax(k, 0)); d11 <- -psi1_fall(from, pmax(k, 0))"),
      real(
          "besselI", 3, "sg_besselI($0, $1, $2 != 0)", 2000, Nan::warns,
          "nu <- ifelse(y == round(y), abs(y), y); near <- x >= 0 & x < 1e-17; up <- besselI(x, nu "
          "+ 1, z); d1 <- up + times(nu, ifelse(near, bessel_lead(x, nu, 1), value / x)) - z * "
          "value; d11 <- (1 - z) * value + times(nu * (nu - 1), ifelse(near, bessel_lead(x, nu, "
          "2), value / x^2)) - ifelse(near, value / (2 * nu + 2), up / x) - 2 * z * d1"),
      real("besselK", 3, "sg_besselK($0, $1, $2 != 0)", 2000, Nan::warns,
           "nu <- abs(y); down <- besselK(x, nu - 1, z); d1 <- z * value - down - nu * value / x; "
           "d11 <- (1 - z) * value + nu * (nu + 1) * value / x^2 + down / x + 2 * z * d1"),
      real("log1pexp", 1, "sg_log1pexp($0)", 20, Nan::passes, "d1 <- plogis(x); d11 <- dlogis(x)"),
      real("log1mexp", 1, "sg_log1mexp(-$0)", 30, Nan::warns,
           "u1 <- -expm1(-x); d1 <- exp(-x); d11 <- -d1"),
      real("logspace_add", 2, "sg_logspace_add($0, $1)", 20, Nan::passes,
           "d1 <- plogis(x - y); d2 <- plogis(y - x); d11 <- d1 * d2; d22 <- d11; d12 <- -d11"),
      // The first operand, and what adding the other two would lose.
      real("with_error", 3, "$0 + sg_two_sum($1, $2).lo", 6, Nan::passes, "",
           {"$0", Failure::never, 0}),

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
      {"mask", 1, Code::convert, Type::logical, nullptr, 1},      // of a vector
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
      {"nth", kAnyArity, Code::draw, Type::real, "sg_r_nth_@(&$0, $1, $2)", 0, Nan::warns},
      {"prepare", kAnyArity, Code::prepare, Type::parameters, "sg_@_prepare($*)"},
      {"stream", kAnyArity, Code::stream, Type::stream, "sg_r_stream($*)"},

      {"missing", 1, Code::missing, Type::condition},
      {"holds", 1, Code::holds, Type::condition},
      {"fails", 1, Code::fails, Type::condition},
      {"unless", 2, Code::unless},
      {"load", 2, Code::load, {}, "$0[$1]", 4},
      {"size", 1, Code::size, Type::integer, "$0size"},
      {"place", 1, Code::place, Type::integer, "(int)$0 + 1", 1},

      // What local vectors are made of; see inst/kernels/r/draws.cl.
      {"array", 0, Code::array},
      {"results", 0, Code::array},
      {"fetch", 2, Code::fetch, {}, "$0[$1]", 2},
      {"store", 3, Code::store},
      {"draws", 0, Code::draws, Type::draws},
      {"reseed", 2, Code::reseed},
      {"nth_stream", 2, Code::pick, Type::stream, "sg_r_nth_stream(&$0, $1)"},
      {"nth_resampled", 3, Code::pick, Type::integer, "sg_r_nth_resampled(&$0, $1, $2)", 20},
      {"nth_shuffled", 3, Code::pick, Type::integer, "sg_r_nth_shuffled(&$0, $1, $2)", 200},

      // What rules of differentiation are written in; see inst/kernels/derivatives/.
      library("chain", 3, "sg_chain($0, $1, $2)", 2),
      library("rests", 3, "sg_rests($0, $1, $2)", 1, Type::condition),
      library("times", 2, "sg_chain($0, $1, 0)", 2),
      library("boost", 1, "sg_unit_boost($0)", 1),
      library("is_faint", 1, "sg_is_faint($0)", 1, Type::logical),
      library("off_ends", 2, "sg_off_ends($0, $1)", 1),
      library("hypot", 2, "hypot($0, $1)", 20),
      library("log_ratio", 2, "sg_log_of_ratio($0, $1)", 20),
      library("log1pmx", 2, "sg_log1pmx($0, $1)", 20),
      library("hazard_excess", 1, "sg_hazard_excess($0)", 40),
      library("polygamma", 2, "sg_polygamma($0, $1)", 100),
      library("psi_gap", 1, "sg_psi_gap($0)", 50),
      library("psi1_gap", 1, "sg_psi1_gap($0)", 50),
      library("psi_step", 2, "sg_psi_step($0, $1)", 60),
      library("psi1_step", 2, "sg_psi1_step($0, $1)", 60),
      library("gamma_jet", 2, "sg_gamma_jet($0, $1)", 1000, Type::jet),
      library("beta_jet", 6, "sg_beta_jet($0, $1, $2, $3, $4, $5)", 3000, Type::jet),
      library("jet_upper", 1, "$0.upper", 0, Type::logical),
      library("jet_slope", 1, "$0.slope", 0),
      library("jet_excess", 1, "$0.excess", 0),
      library("jet_beyond", 1, "$0.beyond", 0),
      library("jet_a", 1, "$0.log_slope.a", 0),
      library("jet_b", 1, "$0.log_slope.b", 0),
      library("jet_aa", 1, "$0.log_slope.aa", 0),
      library("jet_ab", 1, "$0.log_slope.ab", 0),
      library("jet_bb", 1, "$0.log_slope.bb", 0),
      library("quick_exp", 1, "sg_r_quick_exp($0, powers)", 10),
      library("quick_inverse", 1, "sg_r_quick_inverse($0)", 2),
      library("quick_dnorm", 3, "sg_r_quick_dnorm($0 - $1, $2, powers)", 12),
      // Of a table too; see inst/kernels/r/fitted.cl. The interpreter lacks it.
      {"fitted", 6, Code::library, Type::real, "sg_r_fitted($0, $1, $2, (int)$3, (int)$4, (int)$5)",
       15},
      {"seed", 1, Code::seed, Type::real},
      {"derivative", 1, Code::derivative, Type::real},
      {"like", 2, Code::like, Type::real},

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
