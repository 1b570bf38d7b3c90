"""The noncentral and rank families in arbitrary precision, as laws.py has the others."""

import functools
import math

import gmpy2
from mpmath import log, mp, mpf, sqrt

from laws import (
    ALL_BELOW,
    HALF,
    Law,
    OutOfReach,
    beta_tails,
    exp,
    from_lower,
    from_mpfr,
    from_upper,
    gamma_tails,
    log1p,
    log_beta,
    loggamma,
    normal_tails,
    solve_positive,
    to_mpfr,
)


def log_sum(*logarithms):
    top = max(logarithms)
    return top + log(sum(exp(x - top) for x in logarithms))


class Mixture:
    """Members with the shapes a + k and Poisson weights at k + offset. Gamma ones have no b."""

    def __init__(self, a, b, x, y, mean, offset=0):
        self.a, self.b, self.x, self.y, self.mean, self.offset = a, b, x, y, mean, offset

    def log_step(self, k):
        """What the lower tail loses from member k to the next."""
        a, b = self.a + k, self.b
        if b is None:
            return a * log(self.x) - self.x - loggamma(a + 1)
        log_y = log1p(-self.x) if self.x < HALF else log(self.y)
        log_x = log1p(-self.y) if self.y < HALF else log(self.x)
        return a * log_x + b * log_y - log_beta(a, b) - log(a)

    def log_tail(self, k, side):
        if self.b is None:
            return gamma_tails(self.a + k, self.x)[side]
        return beta_tails(self.a + k, self.b, self.x, self.y)[side]

    def terms(self, first, last, side):
        """A logarithm, and the terms over its exponential. A side of None is the density's."""
        a, x, mean, offset = map(to_mpfr, (self.a, self.x, self.mean, self.offset))
        b = None if self.b is None else to_mpfr(self.b)
        steps, weights = [to_mpfr(1)], [to_mpfr(1)]
        for k in range(first, last):
            steps.append(steps[-1] * (x if b is None else x * (a + b + k)) / (a + k + 1))
            weights.append(weights[-1] * mean / (offset + k + 1))
        j, scale = first + self.offset, self.log_step(first)
        logarithm = scale + j * log(self.mean) - self.mean - loggamma(mpf(j + 1))
        if side is None:
            return logarithm, [
                w * s * (a + first + i) for i, (w, s) in enumerate(zip(weights, steps))
            ]
        start = self.log_tail(first if side else last + 1, side) - scale
        if abs(start) > 1e8:
            raise OutOfReach("out of range")
        tail, terms = to_mpfr(exp(start)), []
        for weight, step in list(zip(weights, steps))[:: 1 if side else -1]:
            terms.append(weight * (tail if side else tail + step))
            tail += step
        return logarithm, terms[:: 1 if side else -1]

    def log_total(self, side):
        """The window widens until its ends are negligible."""
        pull = self.mean * self.x
        lean = self.a - (0 if self.b is None else pull)
        peak = (sqrt(lean**2 + 4 * pull * (1 if self.b is None else self.a + self.b)) - lean) / 2
        peak = peak if side is None else (max if side else min)(peak, self.mean)
        reach = sqrt(1.5 * mp.prec * peak) + 40
        while reach < 3e4:
            first = int(max(peak - reach, 0))
            logarithm, terms = self.terms(first, int(peak + reach), side)
            total = sum(terms)
            if max(terms[-1], terms[0] if first else 0) < total * to_mpfr(mp.eps):
                return logarithm + log(from_mpfr(total))
            reach *= 2
        raise OutOfReach("too many terms")

    def is_beyond(self):
        middle = self.a + self.mean
        return self.x > middle if self.b is None else self.x * self.b > self.y * middle


def both_tails(one_tail, side):
    logarithm = one_tail(side)
    if logarithm > -0.01:
        side = 1 - side
        logarithm = one_tail(side)
    return from_upper(logarithm) if side else from_lower(logarithm)


def mixture_law(mixture_at, log_width, start, to_x=lambda u: u):
    """`mixture_at` takes a positive u, of which x is `to_x`; `log_width` is log(dx / d log u)."""
    from_x = (lambda x: x) if to_x(mpf(1)) == 1 else (lambda x: x / (1 - x))

    def tails(u, *parameters):
        mixture = mixture_at(u, *parameters)
        return both_tails(mixture.log_total, int(mixture.is_beyond()))

    def quantile(goal, *parameters):
        return to_x(
            solve_positive(
                goal,
                goal.side,
                lambda u: tails(u, *parameters),
                lambda u: mixture_at(u, *parameters).log_total(None) - log(u),
                start(*parameters),
                0.3,
            )
        )

    return Law(
        lambda x, *parameters: mixture_at(from_x(x), *parameters).log_total(None) - log_width(x),
        lambda x, *parameters: tails(from_x(x), *parameters),
        quantile,
        digits=32,
    )


def beta_mixture(odds, a, b, mean, offset=0):
    return Mixture(a, b, odds / (1 + odds), 1 / (1 + odds), mean, offset)


def t_mixtures(t, df, ncp, side):
    halves = [beta_mixture(t * t / df, HALF + j, df / 2, ncp * ncp / 2, j) for j in (0, HALF)]
    return log_sum(*(mixture.log_total(side) for mixture in halves)) - log(2)


def t_far_side(t, df, distance, is_density):
    """The mean of pnorm(-(t s + distance)) or its slope, by a double exponential rule in s."""
    size, lean = df + t * t, t * (distance + 1) / 2
    middle = (df + 1) / (lean + sqrt(lean * lean + size * (df + 1)))
    constant = df / 2 * (log(df / 2 * middle**2) - middle**2) + log(2) - loggamma(df / 2)
    t_, df_, distance_, middle_, width = map(to_mpfr, (t, df, distance, middle, 1 / sqrt(df + 1)))
    if t * middle + distance > 2e4:
        raise OutOfReach("out of range")
    eps, root = to_mpfr(mp.eps), gmpy2.sqrt(2)

    def integrand(v):
        spread = gmpy2.exp(-v - 3)
        w = width * (v - spread)
        s = middle_ * gmpy2.exp(w)
        y = t_ * s + distance_
        height = (1 + spread) * gmpy2.exp(df_ * (w - middle_**2 * gmpy2.expm1(2 * w) / 2))
        if is_density:
            return height * s * gmpy2.exp(-y * y / 2) / gmpy2.sqrt(2 * gmpy2.const_pi())
        return height * gmpy2.erfc(y / root) / 2

    total, step = 0, to_mpfr(mpf(4) / mp.prec)
    for direction in (1, -1):
        for k in range(10**5):
            term = integrand(direction * (k + 0.5) * step)
            total += term
            if term < total * eps:
                break
    return constant + log(from_mpfr(total * step * width))


def t_log_density(x, df, ncp):
    if x * ncp > 0:
        return t_mixtures(x, df, ncp, None) + log(2 / abs(x))
    return t_far_side(abs(x), df, abs(ncp), True)


def t_tails(x, df, ncp):
    if x < 0:
        return t_tails(-x, df, -ncp)[::-1]
    if ncp < 0:
        return from_upper(t_far_side(x, df, -ncp, False))

    def one_tail(side):
        part = t_mixtures(x, df, ncp, side)
        return part if side else log_sum(part, normal_tails(-ncp)[0])

    return both_tails(one_tail, int(x > ncp))


def t_quantile(goal, df, ncp):
    at_zero = normal_tails(-ncp)[goal.side]
    sign = goal.sign * (1 if goal.log_tail < at_zero else -1)
    return sign * solve_positive(
        goal,
        goal.side if sign > 0 else 1 - goal.side,
        lambda u: t_tails(u, df, sign * ncp),
        lambda u: t_log_density(u, df, sign * ncp),
        max(sign * ncp, 1),
        0.3,
    )


@functools.lru_cache(None)
def rank_counts(m, n=None):
    """How many arrangements give each value or less: of signed ranks, or with n of rank sums."""
    counts = [1] + [0] * (m * n if n else m * (m + 1) // 2)
    for j in range(1, m + 1):
        shift, sign = (n + j, -1) if n else (j, 1)
        counts[shift:] = [a + sign * b for a, b in zip(counts[shift:], counts)]
        for k in range(j, len(counts) if n else 0):
            counts[k] += counts[k - j]
    for k in range(1, len(counts)):
        counts[k] += counts[k - 1]
    return counts


def rank_log_mass(x, *sizes):
    counts, k = rank_counts(*map(int, sizes)), int(x)
    return log(mpf(counts[k] - (counts[k - 1] if k else 0)) / counts[-1])


def rank_tails(x, *sizes):
    counts = rank_counts(*map(int, sizes))
    below, above = counts[int(x)], counts[-1] - counts[int(x)]
    if above == 0:
        return ALL_BELOW
    return (from_lower if below < above else from_upper)(log(mpf(min(below, above)) / counts[-1]))


def rank_support(*sizes):
    return 0, len(rank_counts(*map(int, sizes))) - 1


LAWS = {
    "chisq_ncp": mixture_law(
        lambda x, df, ncp: Mixture(df / 2, None, x / 2, None, ncp / 2),
        log,
        lambda df, ncp: df + ncp,
    ),
    "beta_ncp": mixture_law(
        lambda odds, a, b, ncp: beta_mixture(odds, a, b, ncp / 2),
        lambda x: log(x * (1 - x)),
        lambda a, b, ncp: (a + ncp / 2) / b,
        lambda odds: odds / (1 + odds),
    ),
    "f_ncp": mixture_law(
        lambda x, df1, df2, ncp: beta_mixture(x * df1 / df2, df1 / 2, df2 / 2, ncp / 2),
        log,
        lambda df1, df2, ncp: 1 + ncp / df1,
    ),
    "t_ncp": Law(t_log_density, t_tails, t_quantile, digits=32),
    "signrank": Law(rank_log_mass, rank_tails, support=rank_support, continuous=()),
    "wilcox": Law(rank_log_mass, rank_tails, support=rank_support, continuous=()),
}
