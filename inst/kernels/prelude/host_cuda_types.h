// CUDA C++ on the host: its qualifiers, types and built-in variables.

// As the reader of kernels takes them; see predefined_macros() in src/source/vocabulary.cpp.
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDA_ARCH__ 750
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 13000

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ SG_LOCAL_VARIABLE
#define __builtin_assume(condition) ((void)0)

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef long clock_t;

// clang-format off
#define SG_VECTORS(name, T) \
  struct name##1 { T x; }; \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct name##3 { T x, y, z; }; \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  SG_FN name##1 make_##name##1(T x) { return {x}; } \
  SG_FN name##2 make_##name##2(T x, T y) { return {x, y}; } \
  SG_FN name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  SG_FN name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
SG_VECTORS(char, signed char) SG_VECTORS(uchar, unsigned char)
SG_VECTORS(short, short) SG_VECTORS(ushort, unsigned short)
SG_VECTORS(int, int) SG_VECTORS(uint, unsigned)
SG_VECTORS(long, long) SG_VECTORS(ulong, unsigned long)
SG_VECTORS(longlong, long long) SG_VECTORS(ulonglong, unsigned long long)
SG_VECTORS(float, float) SG_VECTORS(double, double)
#undef SG_VECTORS
    // clang-format on

    struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

static thread_local uint3 threadIdx, blockIdx;
static thread_local dim3 blockDim, gridDim;
constexpr int warpSize = 32;

// Files name these at the top, whether or not a kernel uses what is in them.
namespace cooperative_groups {}
namespace nvcuda {}
namespace std {}
