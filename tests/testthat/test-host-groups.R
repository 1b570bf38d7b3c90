# Local memory is declared here in each way that the host has to read.
transposing <- "
  #define LOCAL __local
  #define TILE(name) __local float name[8][5];
  __kernel __attribute__((reqd_work_group_size(8, 2 * 2, 1)))
  void f(__global const float* x, __global float* y, __local float* row, __local int* marks) {
    TILE(tile)
    volatile LOCAL int count, spare[3] __attribute__((aligned(16)));
    const size_t i = get_local_id(0), j = get_local_id(1), rows = get_global_size(0);
    tile[i][j] = x[get_global_id(0) + rows * get_global_id(1)];
    marks[i + 8 * j] = 1;
    if (i + j == 0) count = spare[2] = 0;
    event_t copied = async_work_group_copy(row, x, 8, 0);
    wait_group_events(1, &copied);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&count, marks[31 - i - 8 * j]);
    barrier(CLK_LOCAL_MEM_FENCE);
    const size_t to = get_group_id(1) * 4 + 3 - j, from = get_group_id(0) * 8 + 7 - i;
    y[to + get_global_size(1) * from] = tile[7 - i][3 - j] + count + spare[2] + row[7];
  }"

test_that("groups share local variables and arguments, in any order of their items", {
  x <- matrix(as.double(1:768), 32)
  run <- function(k, ...) gpu_launch(k, x, t(x) * 0, row = 8, marks = 32, global = dim(x), ...)$y
  for (device in test_devices(backends = c("opencl", "host"))) {
    k <- gpu_kernel(transposing, device = device)
    expect_identical(run(k), t(x) + 40, info = device)
    expect_identical(with_host_order("reversed", run(k)), t(x) + 40, info = device)
    expect_identical(with_host_order("shuffled", run(k), seed = 5L), t(x) + 40, info = device)
    expect_error(run(k, local = c(4, 4)), "reqd_work", class = "strictgpu_error_argument")
  }
})

# One kernel holds every fault, chosen by `form`.
faulty_groups <- "int deep(int n) { volatile int a[9] = {n}; return n ? deep(n - 1) + *a : 0; }
  __kernel void f(__global float* y, __local float* part, const int form, const int n) {
    __local float own[1024];
    const size_t size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    const int i = get_local_id(0) + get_local_size(0) *
      (get_local_id(1) + get_local_size(1) * get_local_id(2));
    const size_t group = get_group_id(0) + get_num_groups(0) * get_group_id(2);
    if (form != 1 || group == 0) own[i] = part[i] = i;
    if (form == 2 && i == 5) return;
    if (form == 3) { if (i < 5) barrier(CLK_LOCAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE); }
    if (form != 4) barrier(CLK_LOCAL_MEM_FENCE);
    if (form == 5) own[n] += 1.0f;
    if (form == 6) part[n] = 1.0f;
    if (form == 7) y[n] = 1.0f;
    if (form == 8) y[1 / (i - n) + 1] = 0.0f;
    if (form == 9) y[0] = deep(n);
    y[group * size + i] = own[size - 1 - i] + part[size - 1 - i];
  }"

# What each form gives, or the message of its error. It may run in another process.
try_group_faults <- function(code) {
  options(strictgpu.threads = 2L)
  k <- gpu_kernel(code, device = "host")
  outcome <- function(form, n = 0L) {
    tryCatch(
      gpu_launch(k, numeric(4096), 16, form, n, global = 4096, local = 16)$y,
      strictgpu_error_kernel = conditionMessage
    )
  }
  list(
    unwritten = outcome(1L), partial = outcome(2L), different = outcome(3L),
    own = lapply(c(1024L, -1L, 9000L), outcome, form = 5L),
    part = lapply(c(16L, -1L, 9000L), outcome, form = 6L),
    buffer = outcome(7L, 24000L), zero = outcome(8L, 3L),
    stack = lapply(rep(1e6L, 3L), outcome, form = 9L), sound = outcome(0L),
    largest = gpu_launch(k, numeric(4096), 1024, 0, 0, global = 2^c(5, 3, 4), local = 2^c(4, 3, 3))
  )
}

expect_group_faults <- function(seen) {
  expect_identical(seen$unwritten[1:16], 15:0 * 2)
  expect_true(all(is.nan(seen$unwritten[-(1:16)])))
  expect_match(seen$partial, "barrier in line 11 that only 15 of a group's 16 .* item 5 of group")
  expect_match(seen$different, "different barriers: .* line 10")
  for (message in seen$own) expect_match(message, "outside its local memory, .* `own`")
  for (message in seen$part) expect_match(message, "local memory, .* argument 2 \\(64 bytes")
  expect_match(seen$buffer, "outside its buffers")
  expect_match(seen$zero, "integer by zero .* line 15")
  for (message in seen$stack) expect_match(message, "overflowed its stack")
  expect_identical(seen$sound, rep(15:0 * 2, 256L))
  expect_identical(seen$largest$y, rep(1023:0 * 2, 4L))
}

test_that("a fault in a work group is an error that says what it was, and the host goes on", {
  test_devices(backends = "host")
  withr::local_options(strictgpu.threads = 2L)
  expect_group_faults(try_group_faults(faulty_groups))
})

test_that("the same holds with Clang", {
  skip_on_cran()
  test_devices(backends = "host")
  skip_if_not(nzchar(Sys.which("clang++")), "clang++ is not installed")
  seen <- in_fresh_r(try_group_faults, list(faulty_groups), c(STRICTGPU_CXX = "clang++"))
  expect_group_faults(seen)
})

test_that("another order of the items shows a missing barrier, and a seed repeats it", {
  k <- gpu_kernel(faulty_groups, device = test_devices(backends = "host"))
  unwritten <- function() is.nan(gpu_launch(k, numeric(64), 64, 4L, 0L, global = 64, local = 64)$y)
  expect_identical(with_host_order("reversed", unwritten()), 1:64 > 32L)
  expect_identical(unwritten(), 1:64 <= 32L)
  shuffled <- lapply(c(1L, 1L, 2L), function(seed) with_host_order("shuffled", unwritten(), seed))
  expect_identical(shuffled[[1L]], shuffled[[2L]])
  expect_false(identical(shuffled[[1L]], shuffled[[3L]]))
})

test_that("a kernel with no groups takes the order too", {
  code <- "__kernel void f(__global int* at) { at[1 + get_global_id(0)] = atomic_inc(at); }"
  k <- gpu_kernel(code, device = test_devices(backends = "host"))
  turns <- function() gpu_launch(k, integer(6001), global = 6000)$at[-1L]
  expect_identical(with_host_order("forward", turns()), 0:5999)
  expect_identical(with_host_order("reversed", turns()), 5999:0)
  shuffled <- with_host_order("shuffled", turns())
  expect_identical(sort(shuffled), 0:5999)
  expect_true(is.unsorted(shuffled))
})

test_that("an interrupt comes between work groups, and the host works afterwards", {
  skip_on_cran()
  skip_on_os("windows")
  test_devices(backends = "host")
  child <- callr::r_bg(stderr = NULL, function() {
    k <- strictgpu::gpu_kernel(device = "host", "
      __kernel void f(__global int* y) { barrier(CLK_GLOBAL_MEM_FENCE); y[0] = 7; }")
    run <- function(global) strictgpu::gpu_launch(k, 0L, global = global)$y
    cat("running\n")
    # It would take days.
    list(tryCatch(run(c(2^30, 2^15)), interrupt = function(condition) "stopped"), run(64))
  })
  withr::defer(child$kill())
  child$poll_io(120000)
  Sys.sleep(1)
  child$interrupt()
  child$wait(60000)
  expect_identical(child$get_result(), list("stopped", 7L))
})

test_that("local memory that the host would not share, or cannot hold, is refused", {
  device <- test_devices(backends = "host")
  declaring <- function(text) {
    gpu_kernel(item_kernel("", paste(text, "output[i] = a[i];")), device = device)
  }
  for (text in c("__local real *p, a[4];", "typedef __local real shared; shared a[4];")) {
    expect_error(declaring(text), "cannot run the declaration",
      class = "strictgpu_error_unsupported"
    )
  }
  expect_error(declaring("__local real a[4]; sub_group_barrier(1);"), "`sub_group_barrier`",
    class = "strictgpu_error_unsupported"
  )
  expect_error(declaring("__local real a[1 << 20];")(.n = 1), "`a`",
    class = "strictgpu_error_unsupported"
  )
})
