// CUDA C++ on the host: its maths functions and intrinsics. The fast ones are the full ones here.

namespace sg_libc {
extern "C" double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
}

// What C's library lacks, in double. The float forms round these.
namespace sg_special {

constexpr double root_pi = 1.7724538509055160273;

static inline double erfcx(double x) {
  if (x < -27) return HUGE_VAL;
  if (x < 26) {
    const double square = x * x;
    return sg::exp(square) * sg::erfc(x) * (1 + sg::fma(x, x, -square));
  }
  double sum = 1;
  for (int k = 15; k > 0; k -= 2) sum = 1 - sum * k / (2 * x * x);
  return sum / root_pi / x;
}

// Newton's method on erf, for |y| up to 1/2.
static inline double central_inverse(double y) {
  double x = y * (root_pi / 2);
  if (sg::fabs(y) < 1e-9) return x;
  for (int i = 0; i < 6; ++i) x -= (sg::erf(x) - y) * (root_pi / 2) * sg::exp(x * x);
  return x;
}

// The same on log(erfc), for y up to 1/2. That is concave, and the start is above the root.
static inline double tail_inverse(double y) {
  if (!(y > 0)) return y == 0 ? HUGE_VAL : (double)NAN;
  const double target = sg::log(y);
  double x = sg::sqrt(-target);
  for (int i = 0; i < 8; ++i) {
    const double scaled = erfcx(x);
    x += (sg::log(scaled) - sg::fma(x, x, target)) * (root_pi / 2) * scaled;
  }
  return x;
}

static inline double erfinv(double y) {
  return sg::fabs(y) <= 0.5 ? central_inverse(y) : sg::copysign(tail_inverse(1 - sg::fabs(y)), y);
}
static inline double erfcinv(double y) {
  return y < 0.5 ? tail_inverse(y) : y <= 1.5 ? central_inverse(1 - y) : -tail_inverse(2 - y);
}
static inline double normcdfinv(double p) { return 0 - M_SQRT2 * erfcinv(2 * p); }

// The tail is steep, so what the rounding of x / sqrt(2) lost is put back.
static inline double normcdf(double x) {
  const double t = -x * M_SQRT1_2;
  const double lost = sg::fma(-x, M_SQRT1_2, -t) + x * 4.833646656726457e-17;
  return sg::erfc(t) / 2 * (t > 1 && t < 30 ? 1 - 2 * t * lost : 1);
}

SG_FN double rsqrt(double x) { return 1 / sg::sqrt(x); }
SG_FN double rcbrt(double x) { return 1 / sg::cbrt(x); }

}  // namespace sg_special

// clang-format off
// C++ takes integers, and mixed types, as doubles.
template <typename... T>
using sg_as_double = decltype(((void)static_cast<double>(T()), ..., (0.0 * ... * T())));

#define SG_UNARY_OF(name, single, twice) \
  SG_FN float name##f(float x) { return single(x); } \
  SG_FN float name(float x) { return single(x); } \
  SG_FN double name(double x) { return twice(x); } \
  template <typename T, typename = decltype(T() % 2)> SG_FN double name(T x) { return twice((double)x); }
#define SG_UNARY(name) SG_UNARY_OF(name, sg::name, sg::name)
#define SG_WIDE(space, name) SG_UNARY_OF(name, space::name, space::name)
SG_UNARY(acos) SG_UNARY(acosh) SG_UNARY(asin) SG_UNARY(asinh) SG_UNARY(atan) SG_UNARY(atanh)
SG_UNARY(cbrt) SG_UNARY(ceil) SG_UNARY(cos) SG_UNARY(cosh) SG_UNARY(cospi) SG_UNARY(erf)
SG_UNARY(erfc) SG_UNARY(exp) SG_UNARY(exp10) SG_UNARY(exp2) SG_UNARY(expm1) SG_UNARY(fabs)
SG_UNARY(floor) SG_UNARY(lgamma) SG_UNARY(log) SG_UNARY(log10) SG_UNARY(log1p) SG_UNARY(log2)
SG_UNARY(logb) SG_UNARY(rint) SG_UNARY(round) SG_UNARY(sin) SG_UNARY(sinh) SG_UNARY(sinpi)
SG_UNARY(sqrt) SG_UNARY(tan) SG_UNARY(tanh) SG_UNARY(tgamma) SG_UNARY(trunc)
SG_UNARY_OF(nearbyint, sg::rint, sg::rint)
SG_WIDE(sg_special, erfcinv) SG_WIDE(sg_special, erfcx) SG_WIDE(sg_special, erfinv)
SG_WIDE(sg_special, normcdf) SG_WIDE(sg_special, normcdfinv) SG_WIDE(sg_special, rcbrt)
SG_WIDE(sg_special, rsqrt)
SG_WIDE(sg_libc, j0) SG_WIDE(sg_libc, j1) SG_WIDE(sg_libc, y0) SG_WIDE(sg_libc, y1)
#undef SG_WIDE
#undef SG_UNARY
#undef SG_UNARY_OF

#define SG_BINARY(name) \
  SG_FN float name##f(float x, float y) { return sg::name(x, y); } \
  SG_FN float name(float x, float y) { return sg::name(x, y); } \
  SG_FN double name(double x, double y) { return sg::name(x, y); } \
  template <typename X, typename Y> \
  SG_FN sg_as_double<X, Y> name(X x, Y y) { return sg::name((double)x, (double)y); }
SG_BINARY(atan2) SG_BINARY(copysign) SG_BINARY(fdim) SG_BINARY(fmax) SG_BINARY(fmin)
SG_BINARY(fmod) SG_BINARY(hypot) SG_BINARY(nextafter) SG_BINARY(pow) SG_BINARY(remainder)
#undef SG_BINARY
SG_FN float pow(float x, int n) { return sg::pown(x, n); }

// T is the type, and f its suffix, if any.
#define SG_OVERLOADED(T, f) \
  SG_FN T fma##f(T x, T y, T z) { return sg::fma(x, y, z); } \
  SG_FN T ldexp##f(T x, int k) { return sg::ldexp(x, k); } \
  SG_FN T scalbn##f(T x, int k) { return sg::ldexp(x, k); } \
  SG_FN T frexp##f(T x, int* k) { return sg::frexp(x, k); } \
  SG_FN T modf##f(T x, T* whole) { return sg::modf(x, whole); } \
  SG_FN T remquo##f(T x, T y, int* quotient) { return sg::remquo(x, y, quotient); } \
  SG_FN int ilogb##f(T x) { return sg::ilogb(x); } \
  SG_FN T jn##f(int n, T x) { return sg_libc::jn(n, x); } \
  SG_FN T yn##f(int n, T x) { return sg_libc::yn(n, x); } \
  SG_FN long lrint##f(T x) { return sg::convert_long_sat_rte(x); } \
  SG_FN long long llrint##f(T x) { return sg::convert_long_sat_rte(x); } \
  SG_FN long lround##f(T x) { return sg::convert_long_sat(sg::round(x)); } \
  SG_FN long long llround##f(T x) { return sg::convert_long_sat(sg::round(x)); } \
  SG_FN void sincos##f(T x, T* sine, T* cosine) { *sine = sin(x); *cosine = cos(x); } \
  SG_FN void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x); *cosine = cospi(x); }
SG_OVERLOADED(float, f) SG_OVERLOADED(float, ) SG_OVERLOADED(double, )
#undef SG_OVERLOADED
template <typename X, typename Y, typename Z>
SG_FN sg_as_double<X, Y, Z> fma(X x, Y y, Z z) { return sg::fma((double)x, (double)y, (double)z); }

// `letter` is the type's in the names of intrinsics.
#define SG_TYPED(T, f, letter) \
  SG_FN T rhypot##f(T x, T y) { return 1 / sg::hypot((double)x, (double)y); } \
  SG_FN T norm4d##f(T x, T y, T z, T w) { \
    return sg::hypot(sg::hypot((double)x, (double)y), sg::hypot((double)z, (double)w)); \
  } \
  SG_FN T norm3d##f(T x, T y, T z) { return norm4d##f(x, y, z, 0); } \
  SG_FN T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); } \
  SG_FN T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); } \
  SG_FN T nan##f(const char*) { return NAN; } \
  SG_FN bool isnan(T x) { return sg::isnan(x); } \
  SG_FN bool isinf(T x) { return sg::isinf(x); } \
  SG_FN bool isfinite(T x) { return sg::isfinite(x); } \
  SG_FN bool signbit(T x) { return sg::signbit(x); } \
  SG_FN T abs(T x) { return fabs(x); } \
  SG_FN T __##letter##add_rn(T x, T y) { return x + y; } \
  SG_FN T __##letter##sub_rn(T x, T y) { return x - y; } \
  SG_FN T __##letter##mul_rn(T x, T y) { return x * y; } \
  SG_FN T __##letter##div_rn(T x, T y) { return x / y; } \
  SG_FN T __##letter##rcp_rn(T x) { return 1 / x; } \
  SG_FN T __##letter##sqrt_rn(T x) { return sqrt(x); } \
  SG_FN T __fma##f##_rn(T x, T y, T z) { return fma(x, y, z); }
SG_TYPED(float, f, f) SG_TYPED(double, , d)
#undef SG_TYPED

#define SG_QUICK(name) SG_FN float __##name##f(float x) { return name(x); }
SG_QUICK(cos) SG_QUICK(exp) SG_QUICK(exp10) SG_QUICK(log) SG_QUICK(log10) SG_QUICK(log2)
SG_QUICK(sin) SG_QUICK(tan) SG_QUICK(tanh)
#undef SG_QUICK
SG_FN float __powf(float x, float y) { return x < 0 ? NAN : pow(x, y); }  // a card takes log2(x)
SG_FN void __sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }
SG_FN float fdividef(float x, float y) { return x / y; }
SG_FN float __fdividef(float x, float y) { return fabs(y) > 0x1p126f ? x * (0 / y) : x / y; }
SG_FN float __frsqrt_rn(float x) { return rsqrt(x); }
SG_FN float __saturatef(float x) { return x > 0 ? fmin(x, 1.0f) : 0; }

// Unlike std::min, these pass over a NaN, and take mixed types.
#define SG_EXTREMES(R, X, Y) \
  SG_FN R min(X x, Y y) { return (R)y < (R)x || x != x ? (R)y : (R)x; } \
  SG_FN R max(X x, Y y) { return (R)y > (R)x || x != x ? (R)y : (R)x; }
#define SG_MIXED(Low, High) \
  SG_EXTREMES(Low, Low, Low) SG_EXTREMES(High, High, High) \
  SG_EXTREMES(High, Low, High) SG_EXTREMES(High, High, Low)
SG_MIXED(int, unsigned) SG_MIXED(long, unsigned long) SG_MIXED(long long, unsigned long long)
SG_MIXED(float, double)
#undef SG_MIXED
#undef SG_EXTREMES
SG_FN unsigned umin(unsigned x, unsigned y) { return min(x, y); }
SG_FN unsigned umax(unsigned x, unsigned y) { return max(x, y); }
SG_FN long long llmin(long long x, long long y) { return min(x, y); }
SG_FN long long llmax(long long x, long long y) { return max(x, y); }
SG_FN uint64_t ullmin(uint64_t x, uint64_t y) { return min(x, y); }
SG_FN uint64_t ullmax(uint64_t x, uint64_t y) { return max(x, y); }
SG_FN int abs(int x) { return x < 0 ? -x : x; }
SG_FN long abs(long x) { return x < 0 ? -x : x; }
SG_FN long long abs(long long x) { return x < 0 ? -x : x; }
SG_FN long labs(long x) { return abs(x); }
SG_FN long long llabs(long long x) { return abs(x); }

#define SG_BITS(name, To, From) SG_FN To name(From x) { return sg_reinterpret<To>(x); }
SG_BITS(__float_as_int, int, float) SG_BITS(__int_as_float, float, int)
SG_BITS(__float_as_uint, unsigned, float) SG_BITS(__uint_as_float, float, unsigned)
SG_BITS(__double_as_longlong, long long, double) SG_BITS(__longlong_as_double, double, long long)
#undef SG_BITS
SG_FN int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
SG_FN int __double2loint(double x) { return __double_as_longlong(x); }
SG_FN double __hiloint2double(int high, int low) {
  return __longlong_as_double((uint64_t)high << 32 | (unsigned)low);
}

// A card saturates. It makes 0 of a NaN where both types have 32 bits, and else the top bit.
template <typename To, sg::sg_rounding rounding, typename From>
SG_FN To sg_convert(From x) {
  if constexpr (sg::sg_is_floating<To>) {
    return sg::sg_to_floating<To, rounding>(x);
  } else {
    if (x != x && sizeof(To) + sizeof(From) > 8) return (To)(1ULL << (8 * sizeof(To) - 1));
    return sg::sg_to_integer<To, rounding, true>(x);
  }
}
// As templates, only those that a kernel calls are compiled.
#define SG_ROUNDED(name, To, From, rounding) \
  template <typename T> SG_FN To name(T x) { return sg_convert<To, sg::rounding>((From)x); }
#define SG_CONVERT(name, To, From) \
  SG_ROUNDED(name##_rn, To, From, sg_rte) SG_ROUNDED(name##_rz, To, From, sg_rtz) \
  SG_ROUNDED(name##_ru, To, From, sg_rtp) SG_ROUNDED(name##_rd, To, From, sg_rtn)
#define SG_BOTH_WAYS(name, T) \
  SG_CONVERT(__##name##2float, float, T) SG_CONVERT(__float2##name, T, float) \
  SG_CONVERT(__##name##2double, double, T) SG_CONVERT(__double2##name, T, double)
SG_BOTH_WAYS(int, int) SG_BOTH_WAYS(uint, unsigned)
SG_BOTH_WAYS(ll, long long) SG_BOTH_WAYS(ull, unsigned long long)
SG_CONVERT(__double2float, float, double)
#undef SG_BOTH_WAYS
#undef SG_CONVERT
#undef SG_ROUNDED

SG_FN int __popc(unsigned x) { return __builtin_popcount(x); }
SG_FN int __popcll(uint64_t x) { return __builtin_popcountll(x); }
SG_FN int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
SG_FN int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
SG_FN int __ffs(int x) { return __builtin_ffs(x); }
SG_FN int __ffsll(long long x) { return __builtin_ffsll(x); }
SG_FN uint64_t __brevll(uint64_t x) {
  uint64_t reversed = 0;
  for (int i = 0; i < 64; ++i) reversed = reversed << 1 | (x >> i & 1);
  return reversed;
}
SG_FN unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
SG_FN unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
SG_FN int __mul24(int x, int y) { return ((int)((unsigned)x << 8) >> 8) * ((int)((unsigned)y << 8) >> 8); }
SG_FN int __mulhi(int x, int y) { return sg::mul_hi(x, y); }
SG_FN unsigned __umulhi(unsigned x, unsigned y) { return sg::mul_hi(x, y); }
SG_FN long long __mul64hi(long long x, long long y) { return sg::sg_mul_hi(x, y); }
SG_FN uint64_t __umul64hi(uint64_t x, uint64_t y) { return sg::sg_mul_hi(x, y); }
SG_FN int __hadd(int x, int y) { return sg::hadd(x, y); }
SG_FN int __rhadd(int x, int y) { return sg::rhadd(x, y); }
SG_FN unsigned __uhadd(unsigned x, unsigned y) { return sg::hadd(x, y); }
SG_FN unsigned __urhadd(unsigned x, unsigned y) { return sg::rhadd(x, y); }
SG_FN unsigned __sad(int x, int y, unsigned z) { return sg::abs_diff(x, y) + z; }
SG_FN unsigned __usad(unsigned x, unsigned y, unsigned z) { return sg::abs_diff(x, y) + z; }
SG_FN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return ((uint64_t)high << 32 | low) << (by & 31) >> 32;
}
SG_FN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return ((uint64_t)high << 32 | low) >> (by & 31);
}
SG_FN unsigned __byte_perm(unsigned x, unsigned y, unsigned choice) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= (((uint64_t)y << 32 | x) >> 8 * (choice >> 4 * i & 7) & 0xFF) << 8 * i;
  }
  return result;
}

// The same names as the cuda backend's <cmath>.
namespace std {
using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign,
    ::cos, ::cosh, ::erf, ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma, ::fmax, ::fmin,
    ::fmod, ::hypot, ::isfinite, ::isinf, ::isnan, ::ldexp, ::lgamma, ::log, ::log10, ::log1p,
    ::log2, ::pow, ::rint, ::round, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::tgamma, ::trunc;
}
// clang-format on

// The macros of observed.h turn std::exp(x) into std::sg_observed(...).
#ifdef SG_OBSERVE
template <typename Function, typename... Arguments>
static auto sg_observed(const char* name, Function function, Arguments... arguments);
namespace std {
using ::sg_observed;
}
#endif
