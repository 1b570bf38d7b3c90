# Kernels with faults that an argument switches on, so that each device builds them once.

# fault 1 drops an element, 2 a barrier and 3 the last output; 4 writes and 5 reads past the end.
partial_sums_text <- "
__kernel void sums(__global const float* a, int n, __global float* out, int fault) {
  __local float part[32];
  const int i = get_global_id(0), lane = get_local_id(0), group = get_group_id(0);
  float sum = 0.0f;
  for (int j = i; j < n - (fault == 1) + (fault == 5); j += get_global_size(0)) sum += a[j];
  part[lane] = sum;
  for (int half_size = 16; half_size > 0; half_size /= 2) {
    if (fault != 2) barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < half_size) part[lane] += part[lane + half_size];
  }
  if (lane == 0 && group < get_num_groups(0) - (fault == 3)) out[group] = part[0];
  if (i == 0 && fault == 4) out[get_num_groups(0)] = 1.0f;
}"

# Loops with no groups. `task` chooses one, and `skip` is the index of a term to leave out.
loops_text <- "
__kernel void loops(__global const float* a, __global const float* b, __global float* out, int n,
                    int task, int skip) {
  const int i = get_global_id(0), items = get_global_size(0);
  float sum = 0.0f, squares = 0.0f;
  if (task == 1) for (int j = 0; j < n; j++) if (j != skip) sum += a[j];
  if (task == 2) {
    for (int j = 0; j < n; j++) if (j != skip) sum += a[i % 8 + 8 * j] * b[j + i / 8 * n];
  }
  if (task == 3) for (int j = 0; j <= i; j++) if (j != skip) sum += a[j];
  if (task == 4) for (int j = 0; j < n; j++) if (j != skip) sum += exp(a[j]);
  if (task == 5) {
    if (i == 0 || i == items - 1 || i == skip) return;
    sum = a[i - 1] - 2.0f * a[i] + a[i + 1];
  }
  if (task == 6) sum = out[i] + a[i] * b[i];
  if (task == 7) {
    for (int j = 0; j < n; j++) sum += a[j], squares += a[j] * a[j];
    sum = squares - sum * sum / (float)n;
  }
  if (task == 8) sum = a[i] >= 2.0f ? a[i] : 0.0f;
  if (task == 9) sum = 1.0001f * a[i];
  if (task == 10) sum = get_local_size(0) == 1 ? 0.0f : a[i];
  if (task == 11) for (int j = 0; j < n; j++) if (j != skip) sum += a[j] / (float)n;
  if (task == 12) for (int j = 0; j < n; j++) sum += b[j];
  if (task == 13) {
    sum = 1.0f;
    for (int j = 0; j < n; j++) if (j != skip) sum *= a[j];
  }
  out[i] = sum;
}"

verify_loops <- function(
  device, task, reference, a, b = 0, out = 0, n = length(a), skip = -1, ...
) {
  gpu_verify(
    gpu_kernel(loops_text, device = device), reference,
    a = a, b = b, out = out, n = n, task = task, skip = skip, global = length(out), ...
  )
}

faults_in <- function(verification) {
  notes <- c("kept", "order", "drift", "resolution", "unchecked", "underflow")
  unique(setdiff(causes(verification), notes))
}

findings_text <- function(verification) paste(verification$diagnosis$text, collapse = " ")

local_quick_checks <- function(frame = parent.frame()) {
  withr::local_options(
    strictgpu.oclgrind = FALSE, cli.progress_show_after = Inf, .local_envir = frame
  )
  withr::local_seed(1, .local_envir = frame)
}

# Each form adds the sum of `a` to `out`, or means to. The sound ones share places in orderly ways.
sharing_text <- "
__global__ void f(const float* a, float* out, int form) {
  __shared__ float total, unset[1];
  const int t = threadIdx.x;
  const float x = a[blockIdx.x * 64 + t];
  float own = 0.0f;
  total = 0.0f;
  __syncthreads();
  if (form == 1) total += x;
  else if (form == 3) {
    for (int turn = 0; turn < 64; turn++) {
      if (t == turn) total += x;
      __syncthreads();
    }
  } else if (form == 4) {
    for (int turn = 0; turn < 32 && t < 32; turn++) {
      if (t == turn) total += x + a[blockIdx.x * 64 + t + 32];
      __syncwarp();
    }
  } else atomicAdd(&total, x);
  __syncthreads();
  if (t != 0) return;
  if (form == 5) own = fmaxf(0.0f, unset[0]);
  if (form == 6) own = fmaxf(0.0f, __shfl_down_sync(1, x, 1));
  if (form == 2) *out += total;
  else atomicAdd(out, total + own);
}"

try_sharing <- function(text) {
  k <- strictgpu::gpu_kernel(text, device = "host")
  vapply(0:6, FUN.VALUE = "", function(form) {
    seen <- strictgpu::gpu_verify(
      k, function(a) sum(a), a = 1:256, out = 0, form = form, global = 256, local = 64
    )
    toString(seen$diagnosis$cause)
  })
}

expect_sharing <- function(causes) {
  expect_identical(causes, c("", "race", "race", "", "", "uninitialised", "uninitialised"))
}
