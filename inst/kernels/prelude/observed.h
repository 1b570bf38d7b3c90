// For gpu_verify()'s experiments on the host: tells src/host/observer.h what the kernel does.

#ifdef SG_OBSERVE

static void sg_undefined(const char* what, const sg_place* place) {
  const double none[3] = {};
  if (__builtin_strcmp(place->file, "<strictgpu>") == 0) return;
  sg_launch.observe(what, none, place->line, sg_id[0]);
}
SG_HANDLER(float_cast_overflow)(void* place, void*) { sg_undefined("(cast)", (sg_place*)place); }
SG_HANDLER(add_overflow)(void* place, void*, void*) { sg_undefined("(wrap)", (sg_place*)place); }
SG_HANDLER(sub_overflow)(void* place, void*, void*) { sg_undefined("(wrap)", (sg_place*)place); }
SG_HANDLER(mul_overflow)(void* place, void*, void*) { sg_undefined("(wrap)", (sg_place*)place); }
SG_HANDLER(negate_overflow)(void* place, void*) { sg_undefined("(wrap)", (sg_place*)place); }

// Calls on integers, or in the other precision, are not reported.
template <typename Function, typename... Arguments>
static auto sg_observed(const char* name, Function function, Arguments... arguments) {
  auto value = function(arguments...);
  using Value = decltype(value);
  if constexpr (sizeof value == (SG_DOUBLE ? 8 : 4) && (Value)0.5 > 0) {
    const double seen[3] = {(double)(Value)arguments...};
    value = (Value)sg_launch.observe(name, seen, (double)value, sg_id[0]);
  }
  return value;
}
#define SG_OBSERVED(name, ...) \
  sg_observed(                 \
      #name, [](auto... sg_values) { return (name)(sg_values...); }, __VA_ARGS__)

#define acos(...) SG_OBSERVED(acos, __VA_ARGS__)
#define acosh(...) SG_OBSERVED(acosh, __VA_ARGS__)
#define acospi(...) SG_OBSERVED(acospi, __VA_ARGS__)
#define asin(...) SG_OBSERVED(asin, __VA_ARGS__)
#define asinh(...) SG_OBSERVED(asinh, __VA_ARGS__)
#define asinpi(...) SG_OBSERVED(asinpi, __VA_ARGS__)
#define atan(...) SG_OBSERVED(atan, __VA_ARGS__)
#define atan2(...) SG_OBSERVED(atan2, __VA_ARGS__)
#define atan2pi(...) SG_OBSERVED(atan2pi, __VA_ARGS__)
#define atanh(...) SG_OBSERVED(atanh, __VA_ARGS__)
#define atanpi(...) SG_OBSERVED(atanpi, __VA_ARGS__)
#define cbrt(...) SG_OBSERVED(cbrt, __VA_ARGS__)
#define ceil(...) SG_OBSERVED(ceil, __VA_ARGS__)
#define clamp(...) SG_OBSERVED(clamp, __VA_ARGS__)
#define copysign(...) SG_OBSERVED(copysign, __VA_ARGS__)
#define cos(...) SG_OBSERVED(cos, __VA_ARGS__)
#define cosh(...) SG_OBSERVED(cosh, __VA_ARGS__)
#define cospi(...) SG_OBSERVED(cospi, __VA_ARGS__)
#define erf(...) SG_OBSERVED(erf, __VA_ARGS__)
#define erfc(...) SG_OBSERVED(erfc, __VA_ARGS__)
#define exp(...) SG_OBSERVED(exp, __VA_ARGS__)
#define exp10(...) SG_OBSERVED(exp10, __VA_ARGS__)
#define exp2(...) SG_OBSERVED(exp2, __VA_ARGS__)
#define expm1(...) SG_OBSERVED(expm1, __VA_ARGS__)
#define fdim(...) SG_OBSERVED(fdim, __VA_ARGS__)
#define floor(...) SG_OBSERVED(floor, __VA_ARGS__)
#define fma(...) SG_OBSERVED(fma, __VA_ARGS__)
#define fmax(...) SG_OBSERVED(fmax, __VA_ARGS__)
#define fmin(...) SG_OBSERVED(fmin, __VA_ARGS__)
#define fmod(...) SG_OBSERVED(fmod, __VA_ARGS__)
#define hypot(...) SG_OBSERVED(hypot, __VA_ARGS__)
#define lgamma(...) SG_OBSERVED(lgamma, __VA_ARGS__)
#define log(...) SG_OBSERVED(log, __VA_ARGS__)
#define log10(...) SG_OBSERVED(log10, __VA_ARGS__)
#define log1p(...) SG_OBSERVED(log1p, __VA_ARGS__)
#define log2(...) SG_OBSERVED(log2, __VA_ARGS__)
#define logb(...) SG_OBSERVED(logb, __VA_ARGS__)
#define mad(...) SG_OBSERVED(mad, __VA_ARGS__)
#define max(...) SG_OBSERVED(max, __VA_ARGS__)
#define min(...) SG_OBSERVED(min, __VA_ARGS__)
#define mix(...) SG_OBSERVED(mix, __VA_ARGS__)
#define nextafter(...) SG_OBSERVED(nextafter, __VA_ARGS__)
#define pow(...) SG_OBSERVED(pow, __VA_ARGS__)
#define pown(...) SG_OBSERVED(pown, __VA_ARGS__)
#define powr(...) SG_OBSERVED(powr, __VA_ARGS__)
#define remainder(...) SG_OBSERVED(remainder, __VA_ARGS__)
#define rint(...) SG_OBSERVED(rint, __VA_ARGS__)
#define rootn(...) SG_OBSERVED(rootn, __VA_ARGS__)
#define round(...) SG_OBSERVED(round, __VA_ARGS__)
#define rsqrt(...) SG_OBSERVED(rsqrt, __VA_ARGS__)
#define sign(...) SG_OBSERVED(sign, __VA_ARGS__)
#define sin(...) SG_OBSERVED(sin, __VA_ARGS__)
#define sinh(...) SG_OBSERVED(sinh, __VA_ARGS__)
#define sinpi(...) SG_OBSERVED(sinpi, __VA_ARGS__)
#define smoothstep(...) SG_OBSERVED(smoothstep, __VA_ARGS__)
#define sqrt(...) SG_OBSERVED(sqrt, __VA_ARGS__)
#define tan(...) SG_OBSERVED(tan, __VA_ARGS__)
#define tanh(...) SG_OBSERVED(tanh, __VA_ARGS__)
#define tanpi(...) SG_OBSERVED(tanpi, __VA_ARGS__)
#define tgamma(...) SG_OBSERVED(tgamma, __VA_ARGS__)
#define trunc(...) SG_OBSERVED(trunc, __VA_ARGS__)
#define native_cos(...) SG_OBSERVED(native_cos, __VA_ARGS__)
#define native_divide(...) SG_OBSERVED(native_divide, __VA_ARGS__)
#define native_exp(...) SG_OBSERVED(native_exp, __VA_ARGS__)
#define native_exp10(...) SG_OBSERVED(native_exp10, __VA_ARGS__)
#define native_exp2(...) SG_OBSERVED(native_exp2, __VA_ARGS__)
#define native_log(...) SG_OBSERVED(native_log, __VA_ARGS__)
#define native_log10(...) SG_OBSERVED(native_log10, __VA_ARGS__)
#define native_log2(...) SG_OBSERVED(native_log2, __VA_ARGS__)
#define native_powr(...) SG_OBSERVED(native_powr, __VA_ARGS__)
#define native_recip(...) SG_OBSERVED(native_recip, __VA_ARGS__)
#define native_rsqrt(...) SG_OBSERVED(native_rsqrt, __VA_ARGS__)
#define native_sin(...) SG_OBSERVED(native_sin, __VA_ARGS__)
#define native_sqrt(...) SG_OBSERVED(native_sqrt, __VA_ARGS__)
#define native_tan(...) SG_OBSERVED(native_tan, __VA_ARGS__)
#define half_cos(...) SG_OBSERVED(half_cos, __VA_ARGS__)
#define half_divide(...) SG_OBSERVED(half_divide, __VA_ARGS__)
#define half_exp(...) SG_OBSERVED(half_exp, __VA_ARGS__)
#define half_exp10(...) SG_OBSERVED(half_exp10, __VA_ARGS__)
#define half_exp2(...) SG_OBSERVED(half_exp2, __VA_ARGS__)
#define half_log(...) SG_OBSERVED(half_log, __VA_ARGS__)
#define half_log10(...) SG_OBSERVED(half_log10, __VA_ARGS__)
#define half_log2(...) SG_OBSERVED(half_log2, __VA_ARGS__)
#define half_powr(...) SG_OBSERVED(half_powr, __VA_ARGS__)
#define half_recip(...) SG_OBSERVED(half_recip, __VA_ARGS__)
#define half_rsqrt(...) SG_OBSERVED(half_rsqrt, __VA_ARGS__)
#define half_sin(...) SG_OBSERVED(half_sin, __VA_ARGS__)
#define half_sqrt(...) SG_OBSERVED(half_sqrt, __VA_ARGS__)
#define half_tan(...) SG_OBSERVED(half_tan, __VA_ARGS__)

#endif
