// The prelude of the CUDA backend. NVRTC has no standard headers.

// Macros below compare unsigned types with 0, and most programs leave functions unused.
#pragma nv_diag_suppress 177, 186

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef unsigned short ushort;  // nvcc has these two from the host's headers
typedef unsigned int uint;

// nvcc always has this, and a test of it would otherwise take the branch for the oldest toolkit.
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)

#define SG_FN static __forceinline__
#define SG_COLD_FN static __noinline__
#define SG_UNROLL _Pragma("unroll")
#define SG_INDEPENDENT
#define SG_NATIVE(name) ::name
#define SG_LEADING_ZEROS(x) __clzll((long long)(x))
#define SG_COUNT_ONES(x) __popcll(x)
#define SG_HIGH_PRODUCT(x, y) __umul64hi(x, y)
#if __CUDACC_VER_MAJOR__ >= 13
#define INFINITY __builtin_bit_cast(float, 0x7F800000)
#define NAN __builtin_bit_cast(float, 0x7FC00000)
#else  // not constant expressions, so these cannot initialise a table
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)
#endif
#define SG_LOCAL_VARIABLE __shared__

// What a launch is beyond its grid. The wrapper sets it for users' kernels, whose helper functions
// may ask for it. Our own kernels always start at 0.
struct sg_range {
  size_t first;
  unsigned dimensions;
};
static __shared__ sg_range sg_launch;

template <typename To, typename From>
SG_FN To sg_reinterpret(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

namespace sg {

#define SG_AXIS(vector, beyond) \
  (size_t)(d == 0 ? vector.x : d == 1 ? vector.y : d == 2 ? vector.z : beyond)
SG_FN size_t get_local_id(unsigned d) { return SG_AXIS(threadIdx, 0); }
SG_FN size_t get_local_size(unsigned d) { return SG_AXIS(blockDim, 1); }
SG_FN size_t get_group_id(unsigned d) { return SG_AXIS(blockIdx, 0); }
SG_FN size_t get_num_groups(unsigned d) { return SG_AXIS(gridDim, 1); }
#undef SG_AXIS
SG_FN size_t get_global_size(unsigned d) { return get_num_groups(d) * get_local_size(d); }
SG_FN size_t get_global_id(unsigned d) {
  return get_group_id(d) * get_local_size(d) + get_local_id(d) +
         (SG_OFFSET && d == 0 ? sg_launch.first : 0);
}
SG_FN unsigned get_work_dim() { return sg_launch.dimensions; }
SG_FN void barrier(int) { __syncthreads(); }
SG_FN void mem_fence(int) { __threadfence(); }

// CUDA's atomics take only unsigned int and unsigned long long.
template <typename T>
SG_FN T sg_compare_swap(T* place, T expected, T value) {
  if (sizeof(T) == 4) return (T)atomicCAS((unsigned*)place, (unsigned)expected, (unsigned)value);
  return (T)atomicCAS((uint64_t*)place, (uint64_t)expected, (uint64_t)value);
}

template <typename T>
SG_FN T sg_fetch_add(T* place, T value) {
  if (sizeof(T) == 4) return (T)atomicAdd((unsigned*)place, (unsigned)value);
  return (T)atomicAdd((uint64_t*)place, (uint64_t)value);
}

}  // namespace sg
