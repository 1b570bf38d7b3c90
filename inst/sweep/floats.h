// Floats by their positions: 0 is the last negative NaN, 2^31 is +0, and order is kept between.
// A work item takes SWEEP_DEPTH positions, SWEEP_WIDTH apart, so that a GPU's loads are adjacent.

#define SWEEP_START(item) ((item) / SWEEP_WIDTH * (SWEEP_WIDTH * SWEEP_DEPTH) + (item) % SWEEP_WIDTH)
#define SWEEP_BITS(position) ((position) >> 31 ? (position) ^ 0x80000000u : ~(position))

