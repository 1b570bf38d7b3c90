// Work groups on the host. Each item is a fiber, which src/host/team.h runs.

// These three have the layouts in src/host/geometry.h.
struct sg_traits {
  bool is_cuda, is_serial;
  size_t max_group, fixed_group[3];
};

enum sg_reason : unsigned {
  sg_for_barrier,
  sg_for_shuffle,
  sg_for_ballot,
  sg_for_match,
  sg_for_active,
  sg_for_variable,
  sg_for_failure
};
struct sg_request {
  sg_reason reason;
  unsigned mask, source, site, line;
  const char *file, *text;
  unsigned long long value;
};

struct sg_group {
  sg_range range;
  size_t id[3];
  char* shared;
  void* team;
  const size_t* (*next)(void* team);
  unsigned long long (*wait)(void* team, const sg_request* request);
  void (*on_write)(void* place, size_t bytes);
};

static thread_local const sg_group* sg_this_group;
static thread_local const size_t* sg_local_id;
static thread_local unsigned sg_idle_atomics;
#define sg_shared (sg_this_group->shared)

// The items of a group share one thread, so each puts its own ids back when it goes on.
SG_FN void sg_become(const sg_group* group, const size_t* id) {
  sg_local_id = id;
  for (int d = 0; d < 3; ++d) sg_id[d] = group->id[d] * group->range.local[d] + id[d];
#ifdef __CUDACC__
  sg_idle_atomics = 0;
  threadIdx = {(unsigned)id[0], (unsigned)id[1], (unsigned)id[2]};
#endif
}

SG_COLD_FN unsigned long long sg_wait(const sg_request& request) {
  const sg_group* group = sg_this_group;
  const size_t* id = sg_local_id;
  const unsigned long long answer = group->wait(group->team, &request);
  sg_become(group, id);
  return answer;
}

template <typename Kernel>
SG_FN void sg_run_groups(const sg_range* range, size_t, size_t, Kernel kernel) {
  const sg_group* group = sg_this_group = (const sg_group*)range;
  sg_local_id = group->next(group->team);
  // Clang binds the shared variables of file scope here, which needs an item to be running.
  sg_launch = *range;
#ifdef SG_WATCH
  sg_on_write = group->on_write;
#endif
#ifdef __CUDACC__
  blockDim = dim3(range->local[0], range->local[1], range->local[2]);
  gridDim = dim3(range->global[0] / range->local[0], range->global[1] / range->local[1],
                 range->global[2] / range->local[2]);
#endif
  for (const size_t* id = sg_local_id;; id = group->next(group->team)) {
    sg_become(group, id);
#ifdef __CUDACC__
    blockIdx = {(unsigned)group->id[0], (unsigned)group->id[1], (unsigned)group->id[2]};
#endif
    kernel();
  }
}
#define sg_run sg_run_groups

// Other items write through the same pointers while one waits, which `restrict` would deny.
#define __restrict
#define __restrict__

// src/source/local_variables.h turns a local variable into a type, and one of these.
#define SG_BIND_LOCAL(name, type)  \
  static thread_local type& name = \
      *(type*)sg_wait({sg_for_variable, 0, alignof(type), 0, 0, nullptr, #name, sizeof(type)})
#define SG_BIND_DYNAMIC(name, type) static thread_local type& name = *(type*)sg_shared
// One that was not turned must not become a variable of each item's own.
#undef SG_LOCAL_VARIABLE
#define SG_LOCAL_VARIABLE _Pragma("GCC error \"the host cannot read this local declaration\"")

SG_FN int sg_barrier(unsigned site, unsigned line, const char* file, bool vote = false) {
  return (int)sg_wait({sg_for_barrier, 0, 0, site, line, file, nullptr, vote});
}
#define SG_HERE __COUNTER__, __LINE__, __FILE__

#ifndef __CUDACC__
namespace sg {

SG_FN size_t sg_get_local_id(unsigned d) { return d < 3 ? sg_local_id[d] : 0; }
SG_FN size_t sg_get_group_id(unsigned d) { return d < 3 ? sg_this_group->id[d] : 0; }
#define get_local_id sg_get_local_id
#define get_group_id sg_get_group_id

typedef int cl_mem_fence_flags;
typedef int event_t;

// Each item copies its share at once, and the wait for the event is a barrier.
template <typename T>
SG_FN event_t async_work_group_copy(T* to, const T* from, size_t count, event_t) {
  const size_t *size = sg_launch.local, *id = sg_local_id;
  for (size_t i = id[0] + size[0] * (id[1] + size[1] * id[2]); i < count;
       i += size[0] * size[1] * size[2]) {
    to[i] = from[i];
  }
  return 0;
}
SG_FN void prefetch(const void*, size_t) {}

}  // namespace sg

#ifdef SG_BARRIERS
#define barrier(flags) ((void)(flags), (void)sg_barrier(SG_HERE))
#define wait_group_events(count, events) ((void)(events), (void)sg_barrier(SG_HERE))
#endif
#endif
