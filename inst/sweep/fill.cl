__kernel void sweep_fill(__global real* floats, const uint first, const uint size) {
  const uint start = SWEEP_START((uint)get_global_id(0));
  for (uint turn = 0; turn < SWEEP_DEPTH; ++turn) {
    const uint i = start + turn * SWEEP_WIDTH;
    if (i < size) floats[i] = (real)as_float(SWEEP_BITS(first + i));
  }
}
