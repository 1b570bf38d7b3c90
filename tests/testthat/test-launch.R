test_that("general kernels run in three dimensions with several outputs", {
  code <- "
    __kernel void other(__global float* x) { not even C }
    __kernel void place(__global int* where, __global float* scaled, __global const float* k) {
      const size_t i = get_global_id(0) +
        get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
      where[i] = get_group_id(0) * 100 + get_local_id(1) * 10 + get_global_id(2);
      scaled[i] = k[i] * SCALE + OFFSET;
    }"
  shape <- c(4L, 6L, 3L)
  at <- expand.grid(x = 0:3, y = 0:5, z = 0:2)
  for (device in test_devices()) {
    k <- gpu_kernel(
      code, "place", device = device, defines = list(SCALE = 0.5), options = "-DOFFSET=1"
    )
    result <- gpu_launch(
      k, integer(72), k = 1:72, scaled = array(0, shape), global = shape, local = c(2, 3, 1)
    )
    expect_identical(result, list(
      where = at$x %/% 2L * 100L + at$y %% 3L * 10L + at$z, scaled = array(1:72 / 2 + 1, shape)
    ), info = device)
  }
})

local_sum <- "
  __kernel void sums(__global const int* x, __global int* sums, __local int* part) {
    __local int total;
    part[get_local_id(0)] = x[get_global_id(0)];
    if (get_local_id(0) == 0) total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    __local int* mine = part + get_local_size(0) - 1 - get_local_id(0);
    atomic_add(&total, *mine);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = total;
  }"

test_that("local memory and barriers work on every backend", {
  for (device in test_devices()) {
    k <- gpu_kernel(local_sum, device = device)
    result <- gpu_launch(k, 1:128, integer(4), part = 32, global = 128, local = 32)
    expect_identical(result$sums, as.integer(colSums(matrix(1:128, 32))), info = device)
    expect_error(gpu_launch(k, 1:128, integer(4), 1e9, global = 128, local = 32), "`part`",
      class = "strictgpu_error_argument"
    )
  }
})

test_that("atomics count every work item once, and bad launches are refused", {
  code <- "
    __kernel void tally(__global const int* x, __global int* counts, __global int* most) {
      atomic_inc(counts + x[get_global_id(0)]);
      atomic_max(most, (int)get_global_id(0));
    }"
  x <- seq_len(100003L) %% 5L
  refused <- function(code, pattern) expect_error(code, pattern, class = "strictgpu_error_argument")
  for (device in test_devices()) {
    k <- gpu_kernel(code, device = device)
    expect_identical(
      gpu_launch(k, x, integer(5), 0, global = length(x)),
      list(counts = tabulate(x + 1L), most = 100002L),
      info = device
    )
    expect_identical(gpu_launch(k, x, 7, 8, global = 0), list(counts = 7L, most = 8L))
    refused(gpu_launch(k, x, integer(5), 0, global = 10, local = 3), "3 does not divide 10")
    refused(gpu_launch(k, x, integer(5), 0, global = 2^16, local = 2^16), "at most")
  }
  refused(gpu_launch(k, x, integer(5), global = 1), "`most` is missing")
  refused(gpu_launch(k, x, x, x, x, global = 1), "too many")
  refused(gpu_launch(k, x, x, least = 1, global = 1), "`least`")
  refused(gpu_launch(k, x, x, x), "`global`")
  refused(gpu_launch(k, x, x, x, global = c(1, NA)), "`global`")
  refused(gpu_launch(k, x, x, x, global = 4, local = c(2, 2)), "`local`")
})
