// The random numbers of the element `index` of a launch, whose element 0 is at `low` and `high`.
// That is a multiple of 64, and saying so shows the compiler what partners have in common.
SG_FN sg_rng sg_r_stream(uint key0, uint key1, uint low, uint high, uint index) {
  const uint base = (low + (index & ~32u)) & ~32u;
  return sg_rng_start(key0, key1, base | (index & 32u), high + (base < low ? 1u : 0u));
}
