// OpenCL C's qualifiers, integer functions and atomics, in C++ for CUDA and the host.
// They live in a namespace, with the user's kernel, so that CUDA's own names cannot collide.

#define __kernel inline
#define __global
#define __local
#define __private
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

namespace sg {

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
#ifdef _WIN32
typedef unsigned long long ulong;
typedef long long sg_long;
#else
typedef unsigned long ulong;
typedef long sg_long;
#endif
typedef ptrdiff_t intptr_t;
typedef size_t uintptr_t;

SG_FN size_t get_global_offset(uint) { return 0; }
SG_FN void read_mem_fence(int flags) { mem_fence(flags); }
SG_FN void write_mem_fence(int flags) { mem_fence(flags); }

template <typename T>
struct sg_limits {
  static constexpr int bits = 8 * sizeof(T);
  static constexpr bool is_signed = (T)-1 < (T)0;
  static constexpr T highest = (T)(~0ULL >> (64 - bits + is_signed));
  static constexpr T lowest = (T)~highest;
};

template <typename T>
SG_FN T sg_mul_hi(T x, T y) {
  constexpr int bits = sg_limits<T>::bits;
  if constexpr (bits < 64) {
    return (T)(((ulong)x * (ulong)y) >> bits);
  } else {
    return (T)(SG_HIGH_PRODUCT((ulong)x, (ulong)y) - (x < (T)0 ? y : 0) - (y < (T)0 ? x : 0));
  }
}

// Overloads rather than templates, so that mixed arguments convert as they do in OpenCL C.
#define SG_INTEGER_FUNCTIONS(T, U)                                                      \
  SG_FN T min(T x, T y) { return y < x ? y : x; }                                       \
  SG_FN T max(T x, T y) { return x < y ? y : x; }                                       \
  SG_FN T clamp(T x, T low, T high) { return min(max(x, low), high); }                  \
  SG_FN U abs(T x) { return x < (T)0 ? (U)0 - (U)x : (U)x; }                            \
  SG_FN U abs_diff(T x, T y) { return x < y ? (U)y - (U)x : (U)x - (U)y; }              \
  SG_FN T hadd(T x, T y) { return (x >> 1) + (y >> 1) + (x & y & 1); }                  \
  SG_FN T rhadd(T x, T y) { return (x >> 1) + (y >> 1) + ((x | y) & 1); }               \
  SG_FN T add_sat(T x, T y) {                                                           \
    if (y > (T)0) return x > sg_limits<T>::highest - y ? sg_limits<T>::highest : x + y; \
    return x < sg_limits<T>::lowest - y ? sg_limits<T>::lowest : x + y;                 \
  }                                                                                     \
  SG_FN T sub_sat(T x, T y) {                                                           \
    if (y > (T)0) return x < sg_limits<T>::lowest + y ? sg_limits<T>::lowest : x - y;   \
    return x > sg_limits<T>::highest + y ? sg_limits<T>::highest : x - y;               \
  }                                                                                     \
  SG_FN T mul_hi(T x, T y) { return sg_mul_hi(x, y); }                                  \
  SG_FN T mad_hi(T x, T y, T z) { return (U)sg_mul_hi(x, y) + (U)z; }                   \
  SG_FN T popcount(T x) { return SG_COUNT_ONES((ulong)(U)x); }                          \
  SG_FN T clz(T x) {                                                                    \
    return (x == 0 ? 64 : SG_LEADING_ZEROS((ulong)(U)x)) - 64 + sg_limits<T>::bits;     \
  }                                                                                     \
  SG_FN T rotate(T x, T by) {                                                           \
    const uint mask = sg_limits<T>::bits - 1;                                           \
    return (U)x << ((uint)by & mask) | (U)x >> (-(uint)by & mask);                      \
  }                                                                                     \
  SG_FN T bitselect(T x, T y, T mask) { return (x & ~mask) | (y & mask); }              \
  SG_FN T select(T x, T y, sg_long choose_y) { return choose_y ? y : x; }
SG_INTEGER_FUNCTIONS(char, uchar)
SG_INTEGER_FUNCTIONS(uchar, uchar)
SG_INTEGER_FUNCTIONS(short, ushort)
SG_INTEGER_FUNCTIONS(ushort, ushort)
SG_INTEGER_FUNCTIONS(int, uint)
SG_INTEGER_FUNCTIONS(uint, uint)
SG_INTEGER_FUNCTIONS(sg_long, ulong)
SG_INTEGER_FUNCTIONS(ulong, ulong)
#undef SG_INTEGER_FUNCTIONS

SG_FN int mul24(int x, int y) { return x * y; }
SG_FN uint mul24(uint x, uint y) { return x * y; }
SG_FN int mad24(int x, int y, int z) { return x * y + z; }
SG_FN uint mad24(uint x, uint y, uint z) { return x * y + z; }
SG_FN short upsample(char high, uchar low) { return (uint)high << 8 | low; }
SG_FN ushort upsample(uchar high, uchar low) { return (uint)high << 8 | low; }
SG_FN int upsample(short high, ushort low) { return (uint)high << 16 | low; }
SG_FN uint upsample(ushort high, ushort low) { return (uint)high << 16 | low; }
SG_FN sg_long upsample(int high, uint low) { return (ulong)high << 32 | low; }
SG_FN ulong upsample(uint high, uint low) { return (ulong)high << 32 | low; }

#define SG_ATOMIC(name, result)                                      \
  template <typename T, typename V>                                  \
  SG_FN T atomic_##name(volatile T* place, V operand) {              \
    const T y = (T)operand;                                          \
    for (T x = *place;; x = *place) {                                \
      if (sg_compare_swap((T*)place, x, (T)(result)) == x) return x; \
    }                                                                \
  }
SG_ATOMIC(xchg, y)
SG_ATOMIC(min, min(x, y))
SG_ATOMIC(max, max(x, y))
SG_ATOMIC(and, x& y)
SG_ATOMIC(or, x | y)
SG_ATOMIC(xor, x ^ y)
#undef SG_ATOMIC

// A card has instructions for words, and a loop would leave its warp divided.
#if SG_CUDA
#define SG_ATOMIC(name, native)                                                          \
  SG_FN int atomic_##name(volatile int* place, int y) { return native((int*)place, y); } \
  SG_FN uint atomic_##name(volatile uint* place, uint y) { return native((uint*)place, y); }
SG_ATOMIC(xchg, atomicExch)
SG_ATOMIC(min, atomicMin)
SG_ATOMIC(max, atomicMax)
SG_ATOMIC(and, atomicAnd)
SG_ATOMIC(or, atomicOr)
SG_ATOMIC(xor, atomicXor)
#undef SG_ATOMIC
#endif

template <typename T, typename V>
SG_FN T atomic_add(volatile T* place, V value) {
  return sg_fetch_add((T*)place, (T)value);
}
template <typename T, typename V>
SG_FN T atomic_sub(volatile T* place, V value) {
  return atomic_add(place, (T)0 - (T)value);
}
template <typename T>
SG_FN T atomic_inc(volatile T* place) {
  return atomic_add(place, 1);
}
template <typename T>
SG_FN T atomic_dec(volatile T* place) {
  return atomic_sub(place, 1);
}
template <typename T, typename E, typename V>
SG_FN T atomic_cmpxchg(volatile T* place, E expected, V value) {
  return sg_compare_swap((T*)place, (T)expected, (T)value);
}
#define atom_add atomic_add
#define atom_sub atomic_sub
#define atom_inc atomic_inc
#define atom_dec atomic_dec
#define atom_xchg atomic_xchg
#define atom_cmpxchg atomic_cmpxchg
#define atom_min atomic_min
#define atom_max atomic_max
#define atom_and atomic_and
#define atom_or atomic_or
#define atom_xor atomic_xor

// Hands a buffer to whatever pointer type the kernel declares.
struct sg_pointer {
  void* address;
  template <typename T>
  operator T*() const {
    return (T*)address;
  }
};

}  // namespace sg
