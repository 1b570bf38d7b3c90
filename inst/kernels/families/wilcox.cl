// Wilcoxon's rank sum statistic, as Mann and Whitney count it. As in stats, m and n are rounded.

typedef sg_ranks sg_wilcox;

SG_FN sg_wilcox sg_wilcox_prepare(real m, real n) {
  sg_wilcox d = sg_ranks_of(rint(sg_min(m, n)), rint(sg_max(m, n)),
                            sg_is_positive_finite(rint(m)) & sg_is_positive_finite(rint(n)));
  if (m != m || n != n) d.factors = SG_NAN;
  return d;
}

SG_FN real sg_dwilcox_at(real x, sg_wilcox d, int give_log) { return sg_dranks_at(x, d, give_log); }

SG_FN real sg_pwilcox_at(real q, sg_wilcox d, int lower, int log_p) {
  return sg_pranks_at(sg_last_count(q), d, lower, log_p);
}

SG_FN real sg_qwilcox_at(real p, sg_wilcox d, int lower, int log_p) {
  return sg_qranks_at(p, d, lower, log_p);
}

SG_FN real sg_dwilcox(real x, real m, real n, int give_log) {
  return sg_dwilcox_at(x, sg_wilcox_prepare(m, n), give_log);
}

SG_FN real sg_pwilcox(real q, real m, real n, int lower, int log_p) {
  return sg_pwilcox_at(q, sg_wilcox_prepare(m, n), lower, log_p);
}

SG_FN real sg_qwilcox(real p, real m, real n, int lower, int log_p) {
  return sg_qwilcox_at(p, sg_wilcox_prepare(m, n), lower, log_p);
}
