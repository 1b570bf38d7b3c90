// Random rank statistics, by deciding for each rank whether it is taken.

#define SG_MOST_RANKS SG_R(1e7)

SG_FN real sg_rsignrank(sg_rng* rng, real n) {
  const real count = rint(n);
  if (!(count >= SG_R(0.0) && count <= SG_MOST_RANKS)) return SG_NAN;
  sg_pair sum = sg_pair_of(SG_R(0.0));
  uint bits = 0u;
  for (int j = 0; j < (int)count; ++j) {
    bits = j % 32 == 0 ? sg_rng_block(rng).word0 : bits >> 1;
    sum = sg_pair_plus(sum, (bits & 1u) != 0u ? sg_r_real(j + 1) : SG_R(0.0));
  }
  return sg_r_loops_are_cut() ? SG_NAN : sg_pair_value(sum);
}

SG_FN real sg_rwilcox(sg_rng* rng, real m, real n) {
  real firsts = rint(m);
  real seconds = rint(n);
  if (!(firsts >= SG_R(0.0) && seconds >= SG_R(0.0) && firsts + seconds <= SG_MOST_RANKS))
    return SG_NAN;
  sg_pair sum = sg_pair_of(SG_R(0.0));
  while (firsts > SG_R(0.0) && seconds > SG_R(0.0)) {
    const int is_first = sg_next_draw(rng).uniform * (firsts + seconds) < firsts;
    sum = sg_pair_plus(sum, is_first ? seconds : SG_R(0.0));
    firsts -= is_first ? SG_R(1.0) : SG_R(0.0);
    seconds -= is_first ? SG_R(0.0) : SG_R(1.0);
  }
  return sg_r_loops_are_cut() ? SG_NAN : sg_pair_value(sum);
}

SG_FN real sg_rsignrank_at(sg_rng* rng, sg_signrank d) { return sg_rsignrank(rng, d.factors); }

SG_FN real sg_rwilcox_at(sg_rng* rng, sg_wilcox d) { return sg_rwilcox(rng, d.factors, d.shift); }
