// The prelude of the host backend. It includes no header, which keeps builds quick.

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define SG_FN static inline __attribute__((always_inline))
#define SG_COLD_FN static __attribute__((noinline))
#ifdef __clang__
#define SG_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define SG_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define SG_UNROLL _Pragma("GCC unroll 32")
#define SG_NATIVE(name) __builtin_##name
#define SG_LEADING_ZEROS(x) __builtin_clzll(x)
#define SG_COUNT_ONES(x) __builtin_popcountll(x)
#define SG_HIGH_PRODUCT(x, y) ((unsigned long long)(((unsigned __int128)(x) * (y)) >> 64))
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define SG_LOCAL_VARIABLE

#ifdef _WIN32
#define SG_EXPORT extern "C" __declspec(dllexport)
#else
#define SG_EXPORT extern "C" __attribute__((visibility("default")))
#endif

// The layout of Division in src/host/faults.h.
struct sg_division {
  const char* file;
  size_t line, item;
  bool by_zero;
};

// The layout of Geometry in src/host/device.cpp.
struct sg_range {
  size_t global[3], local[3];
  size_t first, dimensions;
  volatile sg_division* division;
  double (*observe)(const char* name, const double* arguments, double value, size_t item);
};

static thread_local sg_range sg_launch;
static thread_local size_t sg_id[3];

// The checks that GCC and Clang put into a user's kernel call these, in place of the sanitizers'
// library. The first argument begins with the place of the operation, and the others are operands.
struct sg_place {
  const char* file;
  unsigned line, column;
};
#define SG_HANDLER(check) \
  extern "C" __attribute__((visibility("hidden"))) void __ubsan_handle_##check

SG_HANDLER(divrem_overflow)(void* place, void*, void* divisor) {
  sg_launch.division->file = ((sg_place*)place)->file;
  sg_launch.division->line = ((sg_place*)place)->line;
  sg_launch.division->item = sg_id[0];
  sg_launch.division->by_zero = divisor == nullptr;
  __builtin_trap();
}

// Some versions of Clang check these in spite of -fwrapv. Inlined, they leave nothing behind.
#ifndef SG_OBSERVE
SG_HANDLER(add_overflow)(void*, void*, void*) {}
SG_HANDLER(sub_overflow)(void*, void*, void*) {}
SG_HANDLER(mul_overflow)(void*, void*, void*) {}
SG_HANDLER(negate_overflow)(void*, void*) {}
#endif

template <typename To, typename From>
SG_FN To sg_reinterpret(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

// Runs the work items [begin, end), counted with dimension 0 varying fastest.
template <typename Kernel>
SG_FN void sg_run(const sg_range* range, size_t begin, size_t end, Kernel kernel) {
  sg_launch = *range;
  const size_t width = range->global[0];
  for (size_t row = begin / width; row * width < end; ++row) {
    sg_id[1] = row % range->global[1];
    sg_id[2] = row / range->global[1];
    const size_t from = range->first + (begin > row * width ? begin - row * width : 0);
    const size_t to = range->first + (end < (row + 1) * width ? end - row * width : width);
    for (size_t id = from; id < to; ++id) {
      sg_id[0] = id;
      kernel();
    }
  }
}

namespace sg {

SG_FN unsigned get_work_dim() { return (unsigned)sg_launch.dimensions; }
SG_FN size_t get_global_id(unsigned d) { return d < 3 ? sg_id[d] : 0; }
SG_FN size_t get_global_size(unsigned d) { return d < 3 ? sg_launch.global[d] : 1; }
SG_FN size_t get_local_size(unsigned d) { return d < 3 ? sg_launch.local[d] : 1; }
SG_FN size_t get_local_id(unsigned d) { return get_global_id(d) % get_local_size(d); }
SG_FN size_t get_group_id(unsigned d) { return get_global_id(d) / get_local_size(d); }
SG_FN size_t get_num_groups(unsigned d) { return get_global_size(d) / get_local_size(d); }
SG_FN void mem_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// Stores `value` if *place is `expected`, and returns what was there.
template <typename T>
SG_FN T sg_compare_swap(T* place, T expected, T value) {
  return __sync_val_compare_and_swap(place, expected, value);
}

template <typename T>
SG_FN T sg_fetch_add(T* place, T value) {
  return __sync_fetch_and_add(place, value);
}

}  // namespace sg
