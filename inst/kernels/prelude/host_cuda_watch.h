// CUDA C++ on the host: tells src/host/overlap.h of each write.

// With SG_WATCH, the compiler calls these in place of the thread sanitizer's library.
#ifdef SG_WATCH
#define SG_UNWATCHED_FN SG_COLD_FN __attribute__((no_sanitize_thread))
#define SG_HOOK(name) extern "C" __attribute__((no_sanitize_thread, used)) void __tsan_##name
static void (*sg_on_write)(void* place, size_t bytes);
SG_HOOK(write_range)(void* place, size_t bytes) {
  if (sg_on_write != nullptr) sg_on_write(place, bytes);
}
// clang-format off
#define SG_HOOKS(n) \
  SG_HOOK(write##n)(void* place) { __tsan_write_range(place, n); } \
  SG_HOOK(unaligned_write##n)(void* place) { __tsan_write_range(place, n); } \
  SG_HOOK(read##n)(void*) {} \
  SG_HOOK(unaligned_read##n)(void*) {}
SG_HOOKS(1) SG_HOOKS(2) SG_HOOKS(4) SG_HOOKS(8) SG_HOOKS(16)
SG_HOOK(read_range)(void*, size_t) {}
SG_HOOK(init)() {}
SG_HOOK(func_entry)(void*) {}
SG_HOOK(func_exit)(void*) {}
SG_HOOK(vptr_read)(void*) {}
SG_HOOK(vptr_update)(void*, void*) {}
SG_HOOK(atomic_thread_fence)(int) {}
// Clang renames these three. Its own loops would become calls of them again, but for `volatile`.
SG_HOOK(memset)(volatile char* to, int byte, size_t bytes) { while (bytes-- > 0) to[bytes] = byte; }
SG_HOOK(memmove)(volatile char* to, const char* from, size_t bytes) {
  if (to < from) for (size_t i = 0; i < bytes; ++i) to[i] = from[i];
  else while (bytes-- > 0) to[bytes] = from[bytes];
}
SG_HOOK(memcpy)(char* to, const char* from, size_t bytes) {
  __tsan_write_range(to, bytes);
  __tsan_memmove(to, from, bytes);
}
// clang-format on
#else
#define SG_UNWATCHED_FN SG_FN
#endif
