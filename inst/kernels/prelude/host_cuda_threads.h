// CUDA C++ on the host: barriers, warp functions, atomics, and what stops or prints.

// clang-format off
SG_FN int sg_barrier_all(unsigned site, unsigned line, const char* file, bool vote) {
  return sg_barrier(site, line, file, !vote) == 0;
}
SG_FN int sg_barrier_any(unsigned site, unsigned line, const char* file, bool vote) {
  return sg_barrier(site, line, file, vote) != 0;
}
#define __syncthreads() sg_barrier(SG_HERE)
#define __syncthreads_count(...) sg_barrier(SG_HERE, (int)(__VA_ARGS__))
#define __syncthreads_and(...) sg_barrier_all(SG_HERE, (int)(__VA_ARGS__))
#define __syncthreads_or(...) sg_barrier_any(SG_HERE, (int)(__VA_ARGS__))

SG_FN void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
SG_FN void __threadfence_block() {}
SG_FN void __threadfence_system() { __threadfence(); }
SG_FN void __nanosleep(unsigned) {}

// Each warp function ends with these parameters, for the message if its threads never meet.
#define SG_CALLER unsigned line = __builtin_LINE(), const char* file = __builtin_FILE()

SG_FN unsigned sg_lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}
SG_FN unsigned __ballot_sync(unsigned mask, int vote, SG_CALLER) {
  return sg_wait({sg_for_ballot, mask, 0, 0, line, file, nullptr, vote != 0});
}
SG_FN int __any_sync(unsigned mask, int vote, SG_CALLER) {
  return __ballot_sync(mask, vote, line, file) != 0;
}
SG_FN int __all_sync(unsigned mask, int vote, SG_CALLER) {
  return __ballot_sync(mask, !vote, line, file) == 0;
}
SG_FN void __syncwarp(unsigned mask = ~0U, SG_CALLER) { __ballot_sync(mask, 0, line, file); }
SG_FN unsigned sg_active(unsigned site, unsigned line, const char* file) {
  return sg_wait({sg_for_active, 0, 0, site, line, file, nullptr, 0});
}
#define __activemask() sg_active(SG_HERE)

template <typename T>
SG_FN T sg_shuffle(unsigned mask, T value, unsigned source, unsigned line, const char* file) {
  unsigned long long words[(sizeof(T) + 7) / 8] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (auto& word : words) {
    word = sg_wait({sg_for_shuffle, mask, source, 0, line, file, nullptr, word});
  }
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

// `first` is the first lane of the caller's `width`. A card reads five bits of the operand.
#define SG_SHUFFLE(name, source) \
  template <typename T> \
  SG_FN T name(unsigned mask, T value, unsigned operand, int width = 32, SG_CALLER) { \
    const int lane = sg_lane(), first = lane & -width, by = operand % 32; \
    return sg_shuffle(mask, value, source, line, file); \
  }
SG_SHUFFLE(__shfl_sync, first + (by & (width - 1)))
SG_SHUFFLE(__shfl_up_sync, lane - by >= first ? lane - by : lane)
SG_SHUFFLE(__shfl_down_sync, lane + by < first + width ? lane + by : lane)
SG_SHUFFLE(__shfl_xor_sync, (lane ^ by) < first + width ? lane ^ by : lane)
#undef SG_SHUFFLE

template <typename T>
SG_FN unsigned __match_any_sync(unsigned mask, T value, SG_CALLER) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value < 8 ? sizeof value : 8);
  return sg_wait({sg_for_match, mask, 0, 0, line, file, nullptr, bits});
}
template <typename T>
SG_FN unsigned __match_all_sync(unsigned mask, T value, int* same, SG_CALLER) {
  const unsigned equal = __match_any_sync(mask, value, line, file);
  *same = equal == __ballot_sync(mask, 1, line, file);
  return *same ? mask : 0;
}

#define SG_REDUCE(name, result) \
  template <typename T> \
  SG_FN T __reduce_##name##_sync(unsigned mask, T value, SG_CALLER) { \
    unsigned lanes = __ballot_sync(mask, 1, line, file); \
    T x = sg_shuffle(mask, value, __builtin_ctz(lanes), line, file); \
    while ((lanes &= lanes - 1) != 0) { \
      const T y = sg_shuffle(mask, value, __builtin_ctz(lanes), line, file); \
      x = result; \
    } \
    return x; \
  }
SG_REDUCE(add, x + y) SG_REDUCE(min, y < x ? y : x) SG_REDUCE(max, y > x ? y : x)
SG_REDUCE(and, x & y) SG_REDUCE(or, x | y) SG_REDUCE(xor, x ^ y)
#undef SG_REDUCE

[[noreturn]] SG_FN void sg_fail(const char* deed, unsigned line, const char* file) {
  sg_wait({sg_for_failure, 0, 0, 0, line, file, deed, 0});
  __builtin_trap();
}

template <typename T>
SG_UNWATCHED_FN void sg_store_atomic(T* place, T value) { *place = value; }

// No other thread runs meanwhile, so one whose atomics go on changing nothing would never end.
template <typename T>
SG_FN T sg_exchange(T* place, T value, unsigned line, const char* file) {
  const T before = *place;
  sg_store_atomic(place, value);
  sg_idle_atomics = before == value ? sg_idle_atomics + 1 : 0;
  if (sg_idle_atomics >> 28 != 0) {
    sg_fail("spins until another thread acts, which needs a card. It waits on an atomic", line, file);
  }
  return before;
}

// A kernel that names an atomic runs on one thread, so that it has one result. So these can be
// plain reads and writes.
#define SG_ATOMIC_AT(name, T, result, ...) \
  SG_FN T name(T* place, ##__VA_ARGS__, T y, SG_CALLER) { \
    [[maybe_unused]] const T x = *place; \
    return sg_exchange<T>(place, result, line, file); \
  }
#define SG_ATOMIC(name, T, result, ...) \
  SG_ATOMIC_AT(atomic##name, T, result, ##__VA_ARGS__) \
  SG_ATOMIC_AT(atomic##name##_block, T, result, ##__VA_ARGS__) \
  SG_ATOMIC_AT(atomic##name##_system, T, result, ##__VA_ARGS__)
#define SG_ORDERED(T) \
  SG_ATOMIC(Min, T, y < x ? y : x) SG_ATOMIC(Max, T, y > x ? y : x) \
  SG_ATOMIC(And, T, x & y) SG_ATOMIC(Or, T, x | y) SG_ATOMIC(Xor, T, x ^ y)
#define SG_WHOLE(T) \
  SG_ORDERED(T) SG_ATOMIC(Add, T, x + y) SG_ATOMIC(Exch, T, y) \
  SG_ATOMIC(CAS, T, x == expected ? y : x, T expected)
SG_WHOLE(int) SG_WHOLE(unsigned) SG_WHOLE(unsigned long long) SG_ORDERED(long long)
SG_ATOMIC(Sub, int, x - y) SG_ATOMIC(Sub, unsigned, x - y)
SG_ATOMIC(Inc, unsigned, x >= y ? 0 : x + 1) SG_ATOMIC(Dec, unsigned, x == 0 || x > y ? y : x - 1)
SG_ATOMIC(CAS, unsigned short, x == expected ? y : x, unsigned short expected)
SG_ATOMIC(Add, float, x + y) SG_ATOMIC(Add, double, x + y) SG_ATOMIC(Exch, float, y)
#undef SG_WHOLE
#undef SG_ORDERED
#undef SG_ATOMIC
#undef SG_ATOMIC_AT

// Hints for a card's caches.
#define SG_LOAD(name) template <typename T> SG_FN T name(const T* place) { return *place; }
#define SG_STORE(name) \
  template <typename T, typename V> SG_FN void name(T* place, V value) { *place = value; }
SG_LOAD(__ldg) SG_LOAD(__ldca) SG_LOAD(__ldcg) SG_LOAD(__ldcs) SG_LOAD(__ldcv) SG_LOAD(__ldlu)
SG_STORE(__stcg) SG_STORE(__stcs) SG_STORE(__stwb) SG_STORE(__stwt)
#undef SG_LOAD
#undef SG_STORE
    // clang-format on

    [[noreturn]] SG_FN void __trap(SG_CALLER) {
  sg_fail("called __trap()", line, file);
}
#undef SG_CALLER

SG_FN void sg_assert(bool holds, const char* deed, unsigned line, const char* file) {
  if (!holds) sg_fail(deed, line, file);
}
#define assert(...) \
  sg_assert((bool)(__VA_ARGS__), "failed the assertion `" #__VA_ARGS__ "`", __LINE__, __FILE__)

SG_FN void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
SG_FN void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

namespace sg_libc {
extern "C" int fflush(void*);
}

// As on a card, it writes to the process's standard output. The text is made first, so that a bad
// argument cannot fault while the stream is locked.
static inline int printf(const char* format, ...) {
  char text[4096];
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int length = __builtin_vsnprintf(text, sizeof text, format, arguments);
  __builtin_va_end(arguments);
  __builtin_printf("%s", text);
  sg_libc::fflush(nullptr);
  return length;
}
