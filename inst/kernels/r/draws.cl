// The random numbers of a local vector. Each is a function of the vector's key and of its offset,
// so they can be read in any order, and again, without being stored.

// The rest remembers the block that was last made, which the next offsets are likely to share.
typedef struct {
  sg_block key;
  uint number;
  sg_block block;
  real cosine;
} sg_r_draws;

// Before a loop over offsets: the compiler then sees which turns make a block.
#if SG_CUDA || defined(__NV_CL_C_VERSION)
#define SG_R_BY_FOURS _Pragma("unroll 4")
#else
#define SG_R_BY_FOURS
#endif

SG_FN sg_r_draws sg_r_no_draws(void) {
  sg_r_draws draws;
  draws.key.word0 = draws.key.word1 = draws.key.word2 = draws.key.word3 = 0u;
  draws.number = ~0u;
  draws.block = draws.key;
  draws.cosine = SG_R(0.0);
  return draws;
}

SG_FN void sg_r_reseed(sg_r_draws* draws, sg_rng* stream) {
  draws->key = sg_rng_block(stream);
  draws->number = ~0u;
}

SG_FN sg_rng sg_r_nth_stream(const sg_r_draws* draws, int offset) {
  return sg_rng_start(draws->key.word0, draws->key.word1, (uint)offset, draws->key.word2);
}

SG_FN sg_block sg_r_draws_block(const sg_r_draws* draws, uint number) {
  sg_rng stream = sg_r_nth_stream(draws, (int)number);
  return sg_rng_block(&stream);
}

// Two neighbours take the sine and the cosine of one block (Box and Muller).
SG_FN real sg_r_nth_norm(sg_r_draws* draws, int offset, sg_norm d) {
  real z = draws->cosine;
  if (draws->number != (uint)offset) {
    const sg_block block = sg_r_draws_block(draws, (uint)offset / 2u);
    const real radius = sqrt(SG_R(-2.0) * sg_log_normal(sg_first_draw(block).uniform));
    const sg_draw angle = sg_second_draw(block);
    draws->cosine = radius * sg_sinpi_small((block.word3 & 1u) != 0u ? -angle.tail : angle.tail);
    draws->number = (uint)offset | 1u;
    z = (offset & 1) != 0 ? draws->cosine : radius * sg_sinpi_small(angle.centred);
  }
  return sg_locate(z, d.mean, sg_finite_or_nan(d.sd));
}

SG_COLD_FN uint sg_r_redrawn(uint key0, uint key1, uint key2, uint offset, uint range, uint word) {
  sg_rng stream = sg_rng_start(key0, key1, offset, key2);
  stream.blocks_used = 1u;
  while (word * range < (0u - range) % range && stream.blocks_used < SG_MAX_TRIALS) {
    word = sg_rng_block(&stream).word0;
  }
  return mul_hi(word, range);
}

// An offset below `size`, each exactly as likely (Lemire 2019). Four share a block.
SG_FN int sg_r_nth_resampled(sg_r_draws* draws, int offset, int size) {
  if (draws->number != (uint)offset / 4u) {
    draws->number = (uint)offset / 4u;
    draws->block = sg_r_draws_block(draws, draws->number);
  }
  const sg_block block = draws->block;
  const uint word = (offset & 2) != 0 ? ((offset & 1) != 0 ? block.word3 : block.word2)
                                      : ((offset & 1) != 0 ? block.word1 : block.word0);
  const uint range = size > 1 ? (uint)size : 1u;
  uint position;
  if (sg_multiply_words(word, range, &position) < range) {
    const sg_block key = draws->key;
    position = sg_r_redrawn(key.word0, key.word1, key.word2, (uint)offset, range, word);
  }
  return (int)position;
}

// Every bit of the result depends on every bit of `x`. The constants are MurmurHash3's.
SG_FN uint sg_r_mixed(uint x) {
  x = (x ^ x >> 16) * 0x85EBCA6Bu;
  x = (x ^ x >> 13) * 0xC2B2AE35u;
  return x ^ x >> 16;
}

// Where the offset goes in a random order of `size` things, of which there are too many to store.
// A Feistel network shuffles the least power of 4 that holds them, and is applied until it gives
// one of them (Black and Rogaway 2002). It has 12 rounds.
SG_FN int sg_r_nth_shuffled(const sg_r_draws* draws, int offset, int size) {
  const uint range = size > 4 ? (uint)size : 4u;
  const uint bits = (33u - clz(range - 1u)) / 2u;
  uint position = (uint)offset;
  for (uint trial = 0u; trial < SG_MAX_TRIALS; ++trial) {
    uint left = position >> bits;
    uint right = position - (left << bits);
    SG_UNROLL for (uint turn = 0u; turn < 12u; ++turn) {
      const uint inner = sg_r_mixed((right | turn << 16) ^ draws->key.word0) + draws->key.word1;
      const uint next = left ^ sg_r_mixed(inner ^ draws->key.word2) >> (32u - bits);
      left = right;
      right = next;
    }
    position = left << bits | right;
    if (position < range) break;
  }
  return (int)position;
}
