// CUDA C++ on the host: the commoner names from headers that a kernel has included. The compiler's
// own headers would clash with the rest of the prelude.

#ifdef SG_INCLUDES_math_constants_h
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_INF HUGE_VAL
#define CUDART_NAN ((double)NAN)
#define CUDART_ZERO 0.0
#define CUDART_ZERO_F ((float)CUDART_ZERO)
#define CUDART_ONE 1.0
#define CUDART_ONE_F ((float)CUDART_ONE)
#define CUDART_THIRD 0.33333333333333333333
#define CUDART_THIRD_F ((float)CUDART_THIRD)
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_PIO2 M_PI_2
#define CUDART_PIO2_F ((float)CUDART_PIO2)
#define CUDART_PIO4 M_PI_4
#define CUDART_PIO4_F ((float)CUDART_PIO4)
#define CUDART_SQRT_HALF M_SQRT1_2
#define CUDART_SQRT_HALF_F ((float)CUDART_SQRT_HALF)
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_SQRT_2_OVER_PI 0.79788456080286535588
#define CUDART_SQRT_2_OVER_PI_F ((float)CUDART_SQRT_2_OVER_PI)
#define CUDART_L2E M_LOG2E
#define CUDART_L2E_F ((float)CUDART_L2E)
#define CUDART_L2T 3.3219280948873623479
#define CUDART_L2T_F ((float)CUDART_L2T)
#define CUDART_LG2 0.30102999566398119521
#define CUDART_LG2_F ((float)CUDART_LG2)
#define CUDART_LGE M_LOG10E
#define CUDART_LGE_F ((float)CUDART_LGE)
#define CUDART_LN2 M_LN2
#define CUDART_LN2_F ((float)CUDART_LN2)
#define CUDART_LNT M_LN10
#define CUDART_LNT_F ((float)CUDART_LNT)
#define CUDART_LNPI 1.1447298858494001741
#define CUDART_LNPI_F ((float)CUDART_LNPI)
#define CUDART_3PIO4 2.3561944901923449288
#define CUDART_3PIO4_F ((float)CUDART_3PIO4)
#define CUDART_2_OVER_PI M_2_PI
#define CUDART_2_OVER_PI_F ((float)CUDART_2_OVER_PI)
#endif

#ifdef SG_INCLUDES_cufft_h
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef float2 cufftComplex;
typedef double2 cufftDoubleComplex;
#endif

#if defined(SG_INCLUDES_limits) || defined(SG_INCLUDES_type_traits) || defined(SG_INCLUDES_utility)
// clang-format off
namespace std {
using ::size_t, ::ptrdiff_t, ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t,
    ::int64_t, ::uint64_t;

template <typename T, T given>
struct integral_constant {
  static constexpr T value = given;
  constexpr operator T() const { return given; }
};
template <bool given> using bool_constant = integral_constant<bool, given>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <bool, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <bool on, typename T = void> using enable_if_t = typename enable_if<on, T>::type;
template <bool, typename A, typename B> struct conditional { using type = B; };
template <typename A, typename B> struct conditional<true, A, B> { using type = A; };
template <bool on, typename A, typename B> using conditional_t = typename conditional<on, A, B>::type;
template <typename T> struct remove_reference { using type = T; };
template <typename T> struct remove_reference<T&> { using type = T; };
template <typename T> struct remove_reference<T&&> { using type = T; };
template <typename T> using remove_reference_t = typename remove_reference<T>::type;

template <typename, typename> struct is_same : false_type {};
template <typename T> struct is_same<T, T> : true_type {};
template <typename A, typename B> constexpr bool is_same_v = is_same<A, B>::value;
template <typename T, typename... Any>
constexpr bool sg_is_one_of = (is_same_v<const volatile T, const volatile Any> || ...);
template <typename T> constexpr bool is_floating_point_v = sg_is_one_of<T, float, double>;
template <typename T> struct is_floating_point : bool_constant<is_floating_point_v<T>> {};
template <typename T>
constexpr bool is_integral_v = sg_is_one_of<T, bool, char, signed char, unsigned char, short,
    unsigned short, int, unsigned, long, unsigned long, long long, unsigned long long>;
template <typename T> struct is_integral : bool_constant<is_integral_v<T>> {};

template <typename T> constexpr auto&& move(T&& x) { return static_cast<remove_reference_t<T>&&>(x); }
template <typename T> constexpr T&& forward(remove_reference_t<T>& x) { return static_cast<T&&>(x); }
template <typename T> void swap(T& a, T& b) { T held = move(a); a = move(b); b = move(held); }

template <typename T>
struct numeric_limits {
  static_assert(is_integral_v<T> && !is_same_v<T, bool>, "the host has no limits for this type");
  static constexpr T min() { return sg::sg_limits<T>::lowest; }
  static constexpr T lowest() { return sg::sg_limits<T>::lowest; }
  static constexpr T max() { return sg::sg_limits<T>::highest; }
};
#define SG_LIMITS(T, PREFIX) \
  template <> struct numeric_limits<T> { \
    static constexpr int digits = PREFIX##_MANT_DIG; \
    static constexpr T min() { return PREFIX##_MIN; } \
    static constexpr T lowest() { return -PREFIX##_MAX; } \
    static constexpr T max() { return PREFIX##_MAX; } \
    static constexpr T epsilon() { return PREFIX##_EPSILON; } \
    static constexpr T denorm_min() { return PREFIX##_MIN * PREFIX##_EPSILON; } \
    static constexpr T infinity() { return INFINITY; } \
    static constexpr T quiet_NaN() { return NAN; } \
  };
SG_LIMITS(float, FLT) SG_LIMITS(double, DBL)
#undef SG_LIMITS
}
// clang-format on
#endif
