bodies <- "
  #define HISTORY (1 + 2)
  enum Mood { CALM, WILD = 5, MOODS };
  typedef struct Point Point;
  struct Point { short x; float y; };
  typedef struct __attribute__((packed)) { char tag; int id; } Label;
  typedef struct {
    uchar flag;
    Point at, trail[2];
    float history[HISTORY], grid[2][MOODS - 4];
    Label label;
    int wide __attribute__((aligned(16)));
    enum Mood mood;
    bool alive;
  } Body;
  typedef struct { char by; float scale[2]; Point shift; } Plan;
  typedef __global Body* Bodies;
  __kernel void step_all(Bodies bodies, const Plan plan, enum Mood mood, __global int size[]) {
    __global Body* b = bodies + get_global_id(0);
    b->flag += plan.by;
    b->at.x += plan.shift.x;
    b->at.y = b->trail[1].y * plan.scale[1] + plan.shift.y;
    b->trail[0].x = b->label.tag;
    b->history[2] = b->history[0] + b->grid[1][0];
    b->label.id = b->wide + b->label.id;
    b->mood = mood;
    b->alive = !b->alive;
    size[0] = sizeof(Body);
  }"

some_bodies <- function() {
  x <- data.frame(flag = c(1L, 200L), at = list(x = c(-3L, 4L), y = 0), row.names = c("a", "b"))
  x$trail <- data.frame(x = I(matrix(0L, 2, 2)), y = I(matrix(c(1, 2, 3, 4), 2)))
  x$trail[] <- lapply(x$trail, unclass)
  x$history <- matrix(1:6 / 2, 2)
  x$grid <- matrix(1:8 * 10, 2)
  x$label <- data.frame(tag = c(-7L, 8L), id = c(100000L, 2L))
  cbind(x, wide = 5:6, mood = 0L, alive = c(TRUE, FALSE))
}

plan <- list(shift = list(y = 0.5, x = 10), by = 2, scale = c(0, 3))

test_that("structs go by value and in buffers, and come back in their form", {
  x <- some_bodies()
  expected <- x
  expected$flag <- c(3L, 202L)
  expected$at.x <- c(7L, 14L)
  expected$at.y <- c(9.5, 12.5)
  expected$trail$x[, 1L] <- c(-7L, 8L)
  expected$history[, 3L] <- c(50.5, 61)
  expected$label$id <- c(100005L, 8L)
  expected$mood <- 5L
  expected$alive <- c(FALSE, TRUE)
  for (device in test_devices()) {
    k <- gpu_kernel(bodies, device = device)
    result <- gpu_launch(k, x, plan, 5, 0L, global = 2)
    expect_identical(result, list(bodies = expected, size = 80L), info = device)
    expect_identical(gpu_launch(k, as.list(x), plan, 5, 0L, global = 2)$bodies, as.list(expected))
    bytes <- gpu_launch(k, raw(80), plan, 5, 0L, global = 1)$bodies
    expect_identical(bytes[1:5], as.raw(c(2, 0, 0, 0, 10)))
    guarded <- launch_guarded(launch_call(k, list(x, plan, 5, 0L), 2), poison = 3)
    expect_identical(guarded$results, result, info = device)
    expect_identical(nrow(guarded$outside), 0L, info = device)
  }
  launch <- function(x, with = plan) gpu_launch(k, x, with, 5, 0L, global = 1)
  bad_argument(launch(x[-1L]), "`bodies$flag` is missing")
  bad_argument(launch(cbind(x, other = 1)), "\"other\"")
  bad_argument(launch(1:2), "a data frame")
  bad_argument(launch(raw(81)), "80 bytes")
  bad_argument(launch(within(x, flag <- 256)), "`bodies$flag` is declared uchar")
  bad_argument(launch(within(x, alive <- NA)), "TRUE or FALSE")
  bad_argument(launch(within(x, mood <- factor("a"))), "must be numbers")
  bad_argument(launch(modifyList(as.list(x), list(wide = 1))), "length 2, not 1")
  bad_argument(launch(modifyList(as.list(x), list(history = t(x$history)))), "2 rows and 3 columns")
  bad_argument(launch(x, modifyList(plan, list(scale = 1))), "`plan$scale` must have length 2")
  one <- within(as.list(x[1L, ]), grid <- matrix(1:4, 2))
  bad_argument(launch(one), "C's order")
  layout <- kernel_layouts(k)$bodies
  expect_identical(with_field_values(x, layout, field_values(expected, layout)), expected)
  expect_output(print(k), "struct Body\\* bodies, struct Plan plan")
})

test_that("NVRTC lays out OpenCL's structs as they were read", {
  skip_if_no_gpu_feature("nvrtc")
  expect_match(compile_for_cuda(bodies, generated = FALSE), ".entry sg_entry", fixed = TRUE)
})

test_that("a kernel that is called as a function takes a struct", {
  code <- c("typedef struct { int n; float by; } S;", item_kernel(
    "S s, __global const float* x", "output[i] = x[i] * s.by + s.n;", "float"
  ))
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    expect_identical(k(list(n = 1, by = 2), c(1, NA)), c(3, NA), info = device)
    v <- gpu_vector(c(1, 2), "single", device)
    expect_identical(as.vector(k(list(n = 1, by = 2), v)), c(3, 5), info = device)
  }
})

test_that("OpenCL's vector types have their padding", {
  code <- "
    typedef struct { char c; float3 v; } S;
    __kernel void f(__global float3* p, __global uchar4* q, __global float2* z, float3 by, int2 n,
                    __global S* s, __local float3* part) {
      const size_t i = get_global_id(0);
      part[i] = p[i] * by;
      barrier(CLK_LOCAL_MEM_FENCE);
      p[i] = part[1 - i];
      q[i] = q[i].wzyx + (uchar)n.y;
      z[i] = z[i].yx;
      s[i].v += by;
    }"
  s <- list(c = 1:2, v = matrix(0, 2, 3))
  for (device in test_devices(backends = "opencl")) {
    k <- gpu_kernel(code, device = device)
    launch <- function(p = matrix(1:6, 3), q = 1:8, by = c(1, 10, 100)) {
      gpu_launch(k, p, q, c(1 + 2i, 3 + 4i), by, 0:1, s, 2, global = 2, local = 2)
    }
    expect_identical(launch(), list(
      p = matrix(c(4, 50, 600, 1, 20, 300), 3), q = c(5:2, 9:6), z = c(2 + 1i, 4 + 3i),
      s = list(c = 1:2, v = matrix(c(1, 1, 10, 10, 100, 100), 2))
    ), info = device)
    expect_identical(launch(p = 1:8)$p[-c(4, 8)], c(5, 60, 700, 1, 20, 300), info = device)
  }
  bad_argument(launch(p = 1:6), "4 numbers for each element")
  bad_argument(launch(by = 1:4), "length 3, not 4")
  expect_warning(launch(p = 1:12), "4 numbers", class = "strictgpu_warning_argument")
  expect_warning(launch(q = 1:9), "incomplete", class = "strictgpu_warning_argument")
  expect_warning(launch(q = matrix(1:8, 2)), "columns", class = "strictgpu_warning_argument")
})

test_that("what has no layout in R is refused by name", {
  device <- test_devices()[[1L]]
  refused <- function(types, pattern, parameter = "__global S* s") {
    expect_error(
      gpu_kernel(sprintf("%s __kernel void f(%s) {}", types, parameter), device = device),
      pattern, class = "strictgpu_error_unsupported"
    )
  }
  refused("typedef union { int a; float b; } S;", "union")
  refused("typedef struct { int a; union { int b; float c; } u[2]; } S;", "union.*`u`")
  refused("typedef struct { int a : 3; } S;", "bit field.*`a`")
  refused("typedef struct N { int a; __global struct N* next; } S;", "`next`.*pointer")
  refused("typedef struct { int a[UNSET]; } S;", "length.*`a`")
  refused("typedef struct { int a[1 << 30]; } S;", "limit")
  refused("typedef struct S { struct S a; } S;", "holds itself")
  refused("", "does not define the type `S`")
  refused("", "pointer to pointers", "__global int** s")
  doubling <- sprintf("typedef struct { S%d a, b; } S%d;", 0:59, 1:60)
  refused(paste("typedef char S0;", paste(doubling, collapse = " ")), "limit", "S60 s")
  endless <- "template <int N> struct S { S<N + 1> a, b, c; }; __global__ void f(S<0> s) {}"
  expect_identical(parsed_kernel(endless)$parameters, c(s = "other"))
})

test_that("a compiler that sees another layout refuses the kernel", {
  # Our reading takes the first branch, and no compiler does. The sizes are the same.
  for (seen in c("float a; int b;", "int b, a;")) {
    code <- c(
      "#if __LINE__ == 1", "typedef struct { int a, b; } S;", "#else",
      sprintf("typedef struct { %s } S;", seen), "#endif", "__kernel void f(__global S* s) {}"
    )
    for (device in test_devices()) {
      expect_error(gpu_kernel(c("", code), device = device), "lays out the parameter 's'",
        class = "strictgpu_error_build"
      )
    }
  }
})

test_that("void pointers take bytes, and tested pointers take NULL", {
  code <- "
    __kernel void f(__global void* bytes, __global int* maybe, __global int* x, int shared) {
      ((__global int*)bytes)[1] = maybe ? maybe[0] : x[0] + shared;
    }"
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    expect_identical(
      gpu_launch(k, writeBin(1:2, raw()), NULL, 5, shared = 2, global = 1),
      list(bytes = writeBin(c(1L, 7L), raw()), x = 5L), info = device
    )
  }
  bad_argument(gpu_launch(k, 1:2, 1, 1, 1, global = 1), "raw vector")
  bad_argument(gpu_launch(k, raw(8), 1, NULL, 1, global = 1), "never tests it")
  bad_argument(gpu_launch(k, raw(8), 1, 1, 1, shared = 4, global = 1), "is for CUDA")
})

test_that("numbers of 16 bits are rounded once, to even", {
  bits <- function(x, type) readBin(cpp_encode(x, type, "x"), "integer", length(x), 2L, FALSE)
  x <- c(1, -2, 65504, 65519.9, 65520, 2^-24, 2^-25, 1.5 * 2^-24, 1 + 2^-11, 1 + 2^-11 + 2^-40)
  x <- c(x, 1e300)
  expect_identical(bits(x, "half"), c(
    0x3C00L, 0xC000L, 0x7BFFL, 0x7BFFL, 0x7C00L, 1L, 0L, 2L, 0x3C00L, 0x3C01L, 0x7C00L
  ))
  expect_identical(bits(c(1, pi, -Inf, 2^-133), "bfloat16"), c(0x3F80L, 0x4049L, 0xFF80L, 1L))
  for (type in c("half", "bfloat16")) {
    all <- cpp_decode(writeBin(0:65535, raw(), 2L), type)
    expect_identical(bits(all[!is.nan(all)], type), (0:65535)[!is.nan(all)])
  }
  code <- "__kernel void f(__global half* x) { vstore_half(vload_half(0, x) * 2, 1, x); }"
  for (device in test_devices(backends = "opencl")) {
    result <- gpu_launch(gpu_kernel(code, device = device), c(0.1, 0), global = 1)
    expect_identical(result$x, c(1638, 3276) / 2^14, info = device)
  }
})

test_that("guard zones show writes outside a buffer, and feed reads outside", {
  code <- "
    typedef struct { float a; char b[3]; int c; } S;
    __kernel void f(__global S* s, __global const float* x, __global float* y, int at) {
      y[0] = x[at] + s[at].c;
      s[at].b[1] = 99;
      s[at + at].a = 98;
    }"
  s <- list(a = c(0, 0), b = matrix(0L, 2, 3), c = 1:2)
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    guarded <- function(at, ...) launch_guarded(launch_call(k, list(s, 1:2, 0, at), 1), ...)
    expect_identical(nrow(guarded(0)$outside), 0L, info = device)
    expect_identical(guarded(0)$results, gpu_launch(k, s, 1:2, 0, 0, global = 1), info = device)
    past <- guarded(2, poison = list(s = 3, x = 40))
    expect_identical(past$results, list(s = s, y = 43), info = device)
    expect_identical(
      past$outside, data.frame(parameter = "s", side = "after", index = 2, count = 2L)
    )
    expect_identical(guarded(-1, poison = 5)$results$y, 10, info = device)
    before <- guarded(-1)
    expect_identical(before$results$y, NaN, info = device)
    expect_identical(as.list(before$outside[2:3]), list(side = "before", index = -1))
  }
})

test_that("more local memory than the device has is an error", {
  code <- "
    __kernel void f(__global int* x, __local char* more) {
      __local char own[BYTES];
      own[x[0]] = more[x[0]] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      x[0] = own[x[1]] + more[x[1]];
    }"
  for (device in test_devices(backends = c("opencl", "cuda"))) {
    most <- resolve_device(device)$local_memory
    launch <- function(own, more) {
      k <- gpu_kernel(code, device = device, defines = list(BYTES = as.integer(own)))
      gpu_launch(k, c(0, 0), more, global = 1)$x[[1L]]
    }
    expect_identical(launch(most / 2, 64), 2L, info = device)
    expect_error(launch(most / 2, most * 0.75), "memory", class = "strictgpu_error_argument")
    expect_error(launch(most * 2, 64), class = "strictgpu_error")
  }
})

test_that("local variables are counted for a driver that does not count them", {
  skip_on_cran()
  seen <- with_standin("pocl-5", function() {
    code <- "__kernel void f(__global int* x) {
      __local char a[BYTES];
      __local int b[64];
      a[x[0]] = b[x[0]] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      x[0] = a[x[1]] + b[x[1]];
    }"
    build <- function(bytes) gpu_kernel(code, device = "opencl", defines = list(BYTES = bytes))
    list(
      fits = gpu_launch(build(1024L), c(0, 0), global = 1)$x,
      refusal = tryCatch(build(100000000L), strictgpu_error_unsupported = conditionMessage)
    )
  })
  expect_identical(seen$fits, c(2L, 0L))
  expect_match(seen$refusal, "100000256")
})
