// A model's loops over a block of rows, on a CPU. Sums are taken in lanes, so that they vectorise.

#define SG_R_LANES 16

// sum += times * column.
SG_FN void sg_r_block_step(real* sum, real times, __global const real* column, int rows) {
  SG_INDEPENDENT for (int row = 0; row < rows; ++row) sum[row] = fma(column[row], times, sum[row]);
}

SG_FN real sg_r_lanes_sum(const real* lanes) {
  real sum = SG_R(0.0);
  for (int lane = 0; lane < SG_R_LANES; ++lane) sum += lanes[lane];
  return sum;
}

SG_FN real sg_r_block_dot(const real* x, __global const real* column, int rows) {
  real lanes[SG_R_LANES];
  for (int lane = 0; lane < SG_R_LANES; ++lane) lanes[lane] = SG_R(0.0);
  int row = 0;
  for (; row + SG_R_LANES <= rows; row += SG_R_LANES) {
    SG_ROLLED for (int lane = 0; lane < SG_R_LANES; ++lane) {
      lanes[lane] = fma((x + row)[lane], (column + row)[lane], lanes[lane]);
    }
  }
  real rest = SG_R(0.0);
  for (; row < rows; ++row) rest = fma(x[row], column[row], rest);
  return sg_r_lanes_sum(lanes) + rest;
}

// Adds `x` to a sum in two parts.
SG_FN void sg_r_block_total(real* high, real* low, const real* x, int rows) {
  real highs[SG_R_LANES];
  real lows[SG_R_LANES];
  for (int lane = 0; lane < SG_R_LANES; ++lane) highs[lane] = lows[lane] = SG_R(0.0);
  int row = 0;
  for (; row + SG_R_LANES <= rows; row += SG_R_LANES) {
    SG_ROLLED for (int lane = 0; lane < SG_R_LANES; ++lane) {
      sg_r_two_sum(&highs[lane], &lows[lane], (x + row)[lane]);
    }
  }
  for (; row < rows; ++row) sg_r_two_sum(high, low, x[row]);
  for (int lane = 0; lane < SG_R_LANES; ++lane) {
    sg_r_sum_real_merge(high, low, highs[lane], lows[lane]);
  }
}

SG_FN real sg_r_block_sum(const real* x, int rows) {
  real high = SG_R(0.0);
  real low = SG_R(0.0);
  sg_r_block_total(&high, &low, x, rows);
  return sg_pair_value(sg_make_pair(high, low));
}
