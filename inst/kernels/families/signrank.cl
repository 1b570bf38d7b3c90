// Wilcoxon's signed rank statistic. As in stats, n and q are rounded.

typedef sg_ranks sg_signrank;

SG_FN sg_signrank sg_signrank_prepare(real n) {
  return sg_ranks_of(rint(n), SG_R(0.0), sg_is_positive_finite(rint(n)));
}

SG_FN real sg_dsignrank_at(real x, sg_signrank d, int give_log) {
  return sg_dranks_at(x, d, give_log);
}

SG_FN real sg_psignrank_at(real q, sg_signrank d, int lower, int log_p) {
  return sg_pranks_at(rint(q + SG_R(1e-7)), d, lower, log_p);
}

SG_FN real sg_qsignrank_at(real p, sg_signrank d, int lower, int log_p) {
  return sg_qranks_at(p, d, lower, log_p);
}

SG_FN real sg_dsignrank(real x, real n, int give_log) {
  return sg_dsignrank_at(x, sg_signrank_prepare(n), give_log);
}

SG_FN real sg_psignrank(real q, real n, int lower, int log_p) {
  return sg_psignrank_at(q, sg_signrank_prepare(n), lower, log_p);
}

SG_FN real sg_qsignrank(real p, real n, int lower, int log_p) {
  return sg_qsignrank_at(p, sg_signrank_prepare(n), lower, log_p);
}
