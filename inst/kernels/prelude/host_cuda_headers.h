// CUDA C++ on the host: the commoner names from headers that a kernel has included. The compiler's
// own headers would clash with the rest of the prelude.

#ifdef SG_INCLUDES_cuda_h
#define CUDA_VERSION CUDART_VERSION
#endif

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

#if defined(SG_INCLUDES_cufft_h) || defined(SG_INCLUDES_cufftXt_h)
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

// Blocks, and their tiles of up to a warp. src/source/host_traits.cpp refuses the other groups.
#if defined(SG_INCLUDES_cooperative_groups_h) || defined(SG_INCLUDES_cooperative_groupsreduce_h)
// clang-format off
#define SG_CALLER unsigned line = __builtin_LINE(), const char* file = __builtin_FILE()
namespace cooperative_groups {

struct thread_block {
  // The line tells one barrier from another. The high bit keeps it from __syncthreads()'s numbers.
  static void sync(SG_CALLER) { sg_barrier(line | 1U << 31, line, file); }
  static unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};
SG_FN thread_block this_thread_block() { return {}; }

template <unsigned N, typename Parent = void>
class thread_block_tile {
  static_assert(N > 0 && N <= 32 && (N & (N - 1)) == 0,
                "on the host, a thread_block_tile has 1, 2, 4, 8, 16 or 32 threads");
  unsigned rank_, count_;
  static unsigned first() { return sg_lane() & ~(N - 1); }
  static unsigned mask() { return ~0U >> (32 - N) << first(); }

 public:
  thread_block_tile(unsigned rank, unsigned count) : rank_(rank), count_(count) {}
  template <typename Other>
  thread_block_tile(const thread_block_tile<N, Other>& tile)
      : rank_(tile.meta_group_rank()), count_(tile.meta_group_size()) {}

  static constexpr unsigned num_threads() { return N; }
  static constexpr unsigned size() { return N; }
  static unsigned thread_rank() { return sg_lane() % N; }
  unsigned meta_group_rank() const { return rank_; }
  unsigned meta_group_size() const { return count_; }

  static void sync(SG_CALLER) { __syncwarp(mask(), line, file); }
  unsigned ballot(int vote, SG_CALLER) const {
    return (__ballot_sync(mask(), vote, line, file) & mask()) >> first();
  }
  int any(int vote, SG_CALLER) const { return ballot(vote, line, file) != 0; }
  int all(int vote, SG_CALLER) const { return ballot(!vote, line, file) == 0; }
#define SG_SHUFFLE(name) \
  template <typename T> T name(T value, unsigned operand, SG_CALLER) const { \
    return __##name##_sync(mask(), value, operand, N, line, file); \
  }
  SG_SHUFFLE(shfl) SG_SHUFFLE(shfl_up) SG_SHUFFLE(shfl_down) SG_SHUFFLE(shfl_xor)
#undef SG_SHUFFLE
};

template <unsigned N, typename Parent>
SG_FN thread_block_tile<N, Parent> tiled_partition(const Parent& parent) {
  return {parent.thread_rank() / N, (parent.size() + N - 1) / N};
}
template <typename Group> SG_FN void sync(const Group& group, SG_CALLER) { group.sync(line, file); }

#define SG_OPERATION(name, result) \
  template <typename T> struct name { T operator()(T x, T y) const { return result; } };
SG_OPERATION(plus, x + y) SG_OPERATION(less, y < x ? y : x) SG_OPERATION(greater, x < y ? y : x)
SG_OPERATION(bit_and, x & y) SG_OPERATION(bit_or, x | y) SG_OPERATION(bit_xor, x ^ y)
#undef SG_OPERATION

template <unsigned N, typename Parent, typename T, typename Operation>
SG_FN auto reduce(const thread_block_tile<N, Parent>& tile, T value, Operation join, SG_CALLER) {
  auto all = static_cast<decltype(join(value, value))>(value);
  for (unsigned by = N / 2; by > 0; by /= 2) all = join(all, tile.shfl_xor(all, by, line, file));
  return all;
}

}
#undef SG_CALLER
// clang-format on
#endif

// Numbers of 16 bits, one at a time. src/source/host_traits.cpp refuses their pairs.
#if defined(SG_INCLUDES_cuda_fp16_h) || defined(SG_INCLUDES_cuda_bf16_h)
// clang-format off
template <int Fraction>  // the number of its bits
struct sg_narrow {
  static constexpr int sg_top = (1 << (14 - Fraction)) - 1, sg_bottom = 1 - sg_top;  // exponents
  static constexpr int sg_unit = 1 << Fraction, sg_infinity = 0x8000 - sg_unit;
  unsigned short sg_bits;

  sg_narrow() = default;
  // To the nearest, and a tie to even. A carry out of the fraction moves the exponent on.
  sg_narrow(double x) : sg_bits(0x7FFF) {
#ifdef SG_SHADOWED
    sg_shadow::place("<16 bits>", 0);  // tells gpu_explain() of a rounding that it cannot follow
#endif
    if (x != x) return;
    const double size = __builtin_fabs(x);
    int bits = sg_infinity;
    if (size < __builtin_ldexp(1, sg_top + 1)) {
      const int power = size < __builtin_ldexp(1, sg_bottom) ? sg_bottom : __builtin_ilogb(size);
      bits = (power - sg_bottom) * sg_unit + (int)__builtin_rint(__builtin_ldexp(size, Fraction - power));
    }
    sg_bits = bits | (__builtin_signbit(x) ? 0x8000 : 0);
  }
  static sg_narrow sg_from_bits(unsigned short bits) {
    sg_narrow x;
    x.sg_bits = bits;
    return x;
  }
  operator float() const {
    const int bits = sg_bits & 0x7FFF, steps = bits < sg_unit ? 0 : bits / sg_unit - 1;
    const float size = bits > sg_infinity ? NAN : bits == sg_infinity ? INFINITY
        : __builtin_ldexpf(bits - steps * sg_unit, sg_bottom + steps - Fraction);
    return sg_bits >> 15 ? -size : size;
  }

  // A double has over twice the digits, so rounding its result again does no harm.
#define SG_ARITHMETIC(op) \
  friend sg_narrow operator op(sg_narrow x, sg_narrow y) { return (double)x op (double)y; } \
  friend sg_narrow& operator op##=(sg_narrow& x, sg_narrow y) { return x = x op y; }
  SG_ARITHMETIC(+) SG_ARITHMETIC(-) SG_ARITHMETIC(*) SG_ARITHMETIC(/)
#undef SG_ARITHMETIC
  friend sg_narrow operator-(sg_narrow x) { return sg_from_bits(x.sg_bits ^ 0x8000); }
};

#define SG_NARROW(T, name, fraction) \
  typedef sg_narrow<fraction> T; \
  SG_FN T __float2##name(float x) { return x; } \
  SG_FN T __float2##name##_rn(float x) { return x; } \
  SG_FN T __double2##name(double x) { return x; } \
  SG_FN float __##name##2float(T x) { return x; } \
  SG_FN T __ushort_as_##name(unsigned short bits) { return T::sg_from_bits(bits); } \
  SG_FN unsigned short __##name##_as_ushort(T x) { return x.sg_bits; } \
  SG_FN T __hadd(T x, T y) { return x + y; } \
  SG_FN T __hsub(T x, T y) { return x - y; } \
  SG_FN T __hmul(T x, T y) { return x * y; } \
  SG_FN T atomicAdd(T* place, T y) { const T x = *place; sg_store_atomic<T>(place, x + y); return x; }
SG_NARROW(__half, half, 10) SG_NARROW(__nv_bfloat16, bfloat16, 7)
#undef SG_NARROW
typedef __half half;
typedef __nv_bfloat16 nv_bfloat16;
// clang-format on
#endif

// NVRTC has none of these, so the text takes the branches that it does on a card.
#undef __linux__
#undef __linux
#undef linux
#undef __unix__
#undef unix
#undef __APPLE__
#undef _WIN32
#undef _WIN64
#undef WIN32
#undef __GNUC__
#undef __x86_64__
#undef __aarch64__
