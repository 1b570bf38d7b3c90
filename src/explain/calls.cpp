#include "explain/calls.h"

#include <map>
#include <string>

#include "source/vocabulary.h"

namespace strictgpu::explain {
namespace {

using Table = std::map<std::string_view, Treatment>;

Table make_table() {
  // clang-format off
  const std::map<std::string_view, Op> functions{
      {"add", Op::add}, {"sub", Op::subtract}, {"mul", Op::multiply}, {"dot", Op::multiply},
      {"div", Op::divide}, {"divide", Op::divide}, {"fdivide", Op::divide},
      {"quotient", Op::divide}, {"fmin", Op::fmin}, {"min", Op::fmin}, {"fmax", Op::fmax},
      {"max", Op::fmax}, {"ldexp", Op::ldexp}, {"scalbn", Op::ldexp}, {"fabs", Op::fabs},
      {"abs", Op::fabs}, {"length", Op::fabs}, {"copysign", Op::copysign}, {"fdim", Op::fdim},
      {"fma", Op::fma}, {"fmod", Op::fmod}, {"hypot", Op::hypot}, {"sqrt", Op::sqrt},
      {"rsqrt", Op::rsqrt}, {"cbrt", Op::cbrt}, {"pow", Op::pow}, {"pown", Op::pow},
      {"powr", Op::pow}, {"exp", Op::exp}, {"exp2", Op::exp2}, {"exp10", Op::exp10},
      {"expm1", Op::expm1}, {"log", Op::log}, {"log2", Op::log2}, {"log10", Op::log10},
      {"log_base", Op::log_base}, {"log1p", Op::log1p}, {"sin", Op::sin}, {"cos", Op::cos},
      {"tan", Op::tan}, {"sinpi", Op::sinpi}, {"cospi", Op::cospi}, {"tanpi", Op::tanpi},
      {"asin", Op::asin}, {"acos", Op::acos}, {"atan", Op::atan}, {"atan2", Op::atan2},
      {"sinh", Op::sinh}, {"cosh", Op::cosh}, {"tanh", Op::tanh}, {"asinh", Op::asinh},
      {"acosh", Op::acosh}, {"atanh", Op::atanh}, {"erf", Op::erf}, {"erfc", Op::erfc},
      {"lgamma", Op::lgamma}, {"tgamma", Op::tgamma}, {"convert_float", Op::narrow},
      {"double2float", Op::narrow}, {"convert_double", Op::widen}};
  Table table{
      {"mad", {"multiply_add"}}, {"mix", {"mix"}}, {"clamp", {"clamp"}}, {"saturate", {"saturate"}},
      {"recip", {"reciprocal"}}, {"rcp", {"reciprocal"}}, {"distance", {"distance"}},
      {"select", {"choose_last"}}, {"sg_select", {"choose_first"}},
      {"sg_r_maybe_zero", {"identity"}}, {"frexp", {"split_exponent"}}, {"modf", {"split_whole"}},
      {"fract", {"split_whole"}}, {"sincos", {"sine_and_cosine"}}, {"atomicAdd", {"atomic_add"}},
      {"atomicAdd_block", {"atomic_add"}}, {"atomicAdd_system", {"atomic_add"}},
      {"sg_r_quotient", {"primitive"}}};
  for (const char* name :
       {"floor", "ceil", "trunc", "rint", "nearbyint", "round", "lrint", "llrint", "lround",
        "llround", "sign", "step", "logb", "ilogb", "nextafter", "remainder", "remquo", "minmag",
        "maxmag", "bitselect", "isnan", "isinf", "isfinite", "isnormal", "signbit", "isequal",
        "isnotequal", "isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater",
        "isordered", "isunordered", "mod", "signif", "real"}) {
    table[name] = {"primitive", Op::stepped};
  }
  for (const char* name :
       {"smoothstep", "degrees", "radians", "rootn", "rcbrt", "rhypot", "norm3d", "rnorm3d",
        "norm4d", "rnorm4d", "acospi", "asinpi", "atanpi", "atan2pi", "erfinv", "erfcinv", "erfcx",
        "normcdf", "normcdfinv", "lgamma_r", "j0", "j1", "jn", "y0", "y1", "yn"}) {
    table[name] = {"primitive", Op::smooth};
  }
  // clang-format on
  for (const auto& [name, op] : functions) table[name] = {"function", op};
  return table;
}

bool strip_start(std::string_view& name, std::string_view start) {
  if (name.substr(0, start.size()) != start) return false;
  name.remove_prefix(start.size());
  return true;
}

bool strip_end(std::string_view& name, std::string_view end) {
  if (name.size() <= end.size() || name.substr(name.size() - end.size()) != end) return false;
  name.remove_suffix(end.size());
  return true;
}

std::optional<Treatment> listed(std::string_view name) {
  static const Table table = make_table();
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

// Without CUDA's suffix for floats, if need be.
std::optional<Treatment> either_width(std::string_view name) {
  const auto found = listed(name);
  return found || !strip_end(name, "f") ? found : listed(name);
}

Treatment of_library(std::string_view name) {
  std::string_view family = name.substr(1);
  strip_end(family, "_at");
  for (const std::string& known : source::library_families()) {
    if (known != family) continue;
    if (name[0] == 'd') return {"distribution", Op::density};
    if (name[0] == 'p') return {"distribution", Op::probability};
    if (name[0] == 'q') return {"distribution", Op::quantile};
  }
  strip_start(name, "r_");
  return listed(name).value_or(Treatment{"primitive", Op::smooth});
}

}  // namespace

std::optional<Treatment> treatment_of(std::string_view name) {
  // These are built in only behind a prefix.
  for (const char* stem : {"add", "sub", "mul", "div", "divide", "quotient", "recip", "rcp", "mod",
                           "signif", "real", "log_base", "double2float"}) {
    if (name == stem || (name == std::string(stem) + "f" && name != "modf")) return {};
  }
  if (const auto found = either_width(name)) return found;
  if (strip_start(name, "sg_")) return of_library(name);
  if (strip_start(name, "native_") || strip_start(name, "half_")) return listed(name);
  if (strip_start(name, "as_") || strip_start(name, "convert_")) return Treatment{"primitive"};
  if (!strip_start(name, "__")) return {};
  for (const char* rounding : {"_rn", "_rz", "_ru", "_rd"}) strip_end(name, rounding);
  if (const auto found = either_width(name)) return found;
  if (strip_start(name, "float") || strip_start(name, "double")) return Treatment{"primitive"};
  return strip_start(name, "f") || strip_start(name, "d") ? listed(name) : std::nullopt;
}

}  // namespace strictgpu::explain
