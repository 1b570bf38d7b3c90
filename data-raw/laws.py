"""R's distribution functions in arbitrary precision. Needs mpmath and gmpy2.

Nothing here calls R or shares a method with the kernels beyond the textbook series. Everything
works at mpmath's current precision. truth.py and ends.py turn it into tables.
"""
import functools
import math
from dataclasses import dataclass
from typing import Callable

import gmpy2
import mpmath
from mpmath import log, mp, mpf, sqrt

import vast

HALF = mpf(0.5)
ALL_BELOW = (mpf(0), mpf("-inf"))
MOST_TERMS = 200_000

# If set, tails have about 35 digits whatever the precision, and no size of argument is refused.
any_size = False


class OutOfReach(Exception):
    """A case that has no place in a table, or that would take too long."""


def exp(x):
    """mpmath's own is slow for a vast x."""
    if not 1e6 < abs(x) < mp.inf:
        return mpmath.exp(x)
    with mp.extraprec(mp.mag(x)):
        twos = int(x / mp.ln2)
        rest = x - twos * mp.ln2
    return mpmath.ldexp(mpmath.exp(rest), twos)


@functools.lru_cache(64)
def loggamma_at(x, _precision):
    return from_mpfr(gmpy2.lngamma(to_mpfr(x))) if x > 1e6 else mpmath.loggamma(x)


def loggamma(x):
    return loggamma_at(x, mp.prec)


def log1p(x):
    return x - x * x / 2 if abs(x) < mp.eps else mpmath.log1p(x)


def expm1(x):
    if abs(x) < mp.eps:
        return x + x * x / 2
    return mpf(-1) if x < -1e4 else mpmath.expm1(x)


def log1mexp(x):
    return log(-expm1(x)) if x > -0.7 else log1p(-exp(x))


def log1pexp(x):
    return x + log1p(exp(-x)) if x > 0 else log1p(exp(x))


def log_beta(a, b):
    return loggamma(a) + loggamma(b) - loggamma(a + b)


def log_choose(n, k):
    return loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1) if 0 < k < n else mpf(0)


def to_mpfr(x):
    """Long loops run in MPFR, which is many times faster than mpmath."""
    gmpy2.get_context().precision = mp.prec + 30
    x = mpf(x)
    return gmpy2.mpfr(int(mpmath.sign(x)) * x.man) * gmpy2.mpfr(2) ** int(x.exp)


def from_mpfr(x):
    mantissa, exponent = x.as_mantissa_exp()
    return mpmath.ldexp(mpf(int(mantissa)), int(exponent))


# Tails are pairs (log P(X <= x), log P(X > x)), both to full relative accuracy.


def from_lower(log_tail):
    return log_tail, log1mexp(log_tail)


def from_upper(log_tail):
    return log1mexp(log_tail), log_tail


def symmetric(offset, log_smaller):
    return from_lower(log_smaller) if offset < 0 else from_upper(log_smaller)


def tolerance_for(shape):
    """The complement of a tail is about as small as its shape."""
    return to_mpfr(max(mp.eps, 1e-40 * min(mpf(shape), 1)) if any_size else mp.eps)


def continued_fraction(first, level, shape=1):
    """1 / (first + a1 / (b1 + ...)) by Lentz's method, where level(n) is (an, bn)."""
    tolerance = tolerance_for(shape)
    value = backward = 1 / first
    forward, settled = gmpy2.inf(), 0
    for n in range(1, MOST_TERMS):
        a, b = level(n)
        backward = 1 / (b + a * backward)
        forward = b + a / forward
        value *= forward * backward
        settled = settled + 1 if abs(forward * backward - 1) < tolerance else 0
        if settled == 2:
            return from_mpfr(value)
    raise OutOfReach("too many terms")


def series(ratio, shape=1):
    """1 + ratio(1) + ratio(1) ratio(2) + ..."""
    tolerance = tolerance_for(1e-12 * shape)
    term = total = to_mpfr(1)
    for n in range(1, MOST_TERMS):
        term *= ratio(n)
        total += term
        if term < total * tolerance:
            return from_mpfr(total)
    raise OutOfReach("too many terms")


def gamma_tails(a, z):
    """DLMF 8.7.1 and 8.9.2."""
    with mp.extradps(25):
        prefix = a * log(z) - z - loggamma(a)
        a_, z_ = to_mpfr(a), to_mpfr(z)
        if any_size and (vast.is_central(a, z - a, z) or vast.VAST < z < a < 2 * z):
            return symmetric(1 if z > a else -1, prefix + log(from_mpfr(vast.gamma_area(a_, z_))))
        if z < a + 1 or z < 20:
            return from_lower(prefix + log(series(lambda n: z_ / (a_ + n), a) / a))
        fraction = continued_fraction(z_ + 1 - a_, lambda n: (n * (a_ - n), z_ + 1 - a_ + 2 * n))
        return from_upper(prefix + log(fraction))


def beta_tails(a, b, x, y):
    """DLMF 8.17.22, with y = 1 - x given separately."""
    if x * (b + 1) > y * (a + 1):
        return beta_tails(b, a, y, x)[::-1]
    log_x, log_y = (log(x), log1p(-x)) if x < y else (log1p(-y), log(y))
    prefix = a * log_x + b * log_y - log_beta(a, b)
    a_, b_, x_ = to_mpfr(a), to_mpfr(b), to_mpfr(x)
    if any_size and vast.is_central(min(a, b), a * y - b * x, (a + b) * x * y):
        return from_lower(prefix + log(from_mpfr(vast.beta_area(a_, b_, x_, to_mpfr(y)))))

    def level(n):
        m = n // 2
        top = -(a_ + m) * (a_ + b_ + m) if n % 2 else m * (b_ - m)
        return top * x_ / ((a_ + n - 1) * (a_ + n)), 1

    return from_lower(prefix + log(continued_fraction(to_mpfr(1), level, a) / a))


def odds_tails(a, b, odds):
    return beta_tails(a, b, odds / (1 + odds), 1 / (1 + odds))


def normal_log_density(z):
    return -z * z / 2 - log(2 * mp.pi) / 2


def normal_tails(z):
    both = gamma_tails(HALF, z * z / 2)[1] if abs(z) > 1e3 else log(mpmath.erfc(abs(z) / sqrt(2)))
    return symmetric(z, both - log(2))


def gamma_log_density(x, shape, rate):
    return shape * log(rate) + (shape - 1) * log(x) - rate * x - loggamma(shape)


def t_log_density(x, df):
    return -(df + 1) / 2 * log1p(x * x / df) - log(df) / 2 - log_beta(df / 2, HALF)


def t_tails(x, df):
    return symmetric(x, (odds_tails(HALF, df / 2, x * x / df)[1] if x else 0) - log(2))


def f_log_density(x, df1, df2):
    a, b, odds = df1 / 2, df2 / 2, x * df1 / df2
    return a * log(odds) - log(x) - (a + b) * log1p(odds) - log_beta(a, b)


def weibull_power(x, shape, scale):
    if any_size:  # beyond exp(1500), no result tells one power from another
        return exp(min(shape * log(x / scale), 1500))
    if shape * log(x / scale) > 720:
        raise OutOfReach("out of range")
    return (x / scale) ** shape


def uniform_tails(x, low, high):
    if 2 * x > low + high:
        return from_upper(log((high - x) / (high - low)))
    return from_lower(log((x - low) / (high - low)))


def nbinom_log_mass(x, size, log_success, log_failure):
    ways = loggamma(x + size) - loggamma(size) - loggamma(x + 1) if x else 0
    return ways + size * log_success + x * log_failure


def hyper_log_mass(x, m, n, k):
    return log_choose(m, x) + log_choose(n, k - x) - log_choose(m + n, k)


def hyper_tails(x, m, n, k):
    if x >= min(m, k):
        return ALL_BELOW
    if (x + HALF) * (m + n) > k * m:
        return hyper_lower_sum(k - x - 1, n, m, k)[::-1]
    return hyper_lower_sum(x, m, n, k)


def hyper_lower_sum(x, m, n, k):
    first = hyper_log_mass(x, m, n, k)
    falling, rising = (x, n - k + x), (m - x, k - x)
    if any_size and min(falling + rising) > vast.VAST:
        slope = log(rising[0] * rising[1] / (falling[0] * falling[1]))
        if slope < 0.02:
            total = vast.table_sum(*map(to_mpfr, (*falling, *rising, slope)))
            return from_lower(first + log(from_mpfr(total)))
    x, m, n, k = map(int, (x, m, n, k))
    total = series(
        lambda j: gmpy2.mpq((x + 1 - j) * (n - k + x + 1 - j), (m - x + j) * (k - x + j))
    )
    return from_lower(first + log(total))


@dataclass
class Goal:
    """What a quantile is asked for: the smaller tail (0 lower, 1 upper) and its logarithm."""

    side: int
    log_tail: mpf
    last_root: mpf = None  # a nearby problem's solution, to start from

    @property
    def sign(self):
        return 2 * self.side - 1

    @property
    def log_upper(self):
        return self.log_tail if self.side else log1mexp(self.log_tail)


def solve(goal, side, tails, log_density, start, step):
    """The u with tails(u)[side] = goal.log_tail, by Newton's method inside a bracket."""
    u = mpf(start if goal.last_root is None else goal.last_root)
    tolerance = mpf(10) ** -(mp.dps * 3 // 4 if mp.dps > 60 else 22)
    low, high, last_move = -mp.inf, mp.inf, mp.inf
    for _ in range(600):
        log_tail = tails(u)[side]
        excess = (1 - 2 * side) * (log_tail - goal.log_tail)
        move = -excess / exp(log_density(u) - log_tail)
        if abs(move) < tolerance * max(abs(u), 1e-3):
            goal.last_root = u + move
            return u + move
        low, high = (low, u) if excess > 0 else (u, high)
        if high < -2000 or low > 2000:
            raise OutOfReach("out of range")
        if high - low == mp.inf:
            u += max(-step, min(step, move))
            step *= 3
        elif low < u + move < high and abs(move) < last_move / 2:
            u, last_move = u + move, abs(move)
        else:
            u, last_move = (low + high) / 2, (high - low) / 2
    raise OutOfReach("no convergence")


def solve_positive(goal, side, tails, log_density, start, step=1):
    """The same for a positive variable, solved in its logarithm."""
    with mp.extradps(int(log(1 - goal.log_tail) / 2)):
        return exp(
            solve(goal, side, lambda u: tails(exp(u)), lambda u: log_density(exp(u)) + u,
                  log(start), step)
        )


def normal_quantile(goal):
    start = sqrt(-2 * goal.log_tail)
    return goal.sign * solve_positive(goal, 1, normal_tails, normal_log_density, start)


def lognormal_quantile(goal, mean, sd):
    logarithm = mean + sd * normal_quantile(goal)
    if abs(logarithm) > 2000:
        raise OutOfReach("out of range")
    return exp(logarithm)


def t_quantile(goal, df):
    return goal.sign * solve_positive(
        goal, 1, lambda x: t_tails(x, df), lambda x: t_log_density(x, df), 1
    )


def gamma_quantile(goal, a):
    start = a - goal.log_tail if goal.side else a + 1
    return solve_positive(
        goal, goal.side, lambda z: gamma_tails(a, z), lambda z: gamma_log_density(z, a, 1),
        start, 3 / sqrt(a + 1),
    )


def beta_odds_quantile(goal, a, b):
    step, constant = 3 / sqrt(min(a, b) + 1), log_beta(a, b)
    return solve_positive(
        goal, goal.side, lambda odds: odds_tails(a, b, odds),
        lambda odds: (a - 1) * log(odds) - (a + b) * log1p(odds) - constant,
        a / b * exp(goal.sign * step / 3), step,
    )


@dataclass
class Law:
    log_density: Callable
    tails: Callable
    quantile: Callable = None  # of a continuous law
    support: Callable = lambda *_: (0, 2**52)  # of a discrete one
    continuous: tuple = None  # for a discrete law, the arguments that are not counts; x is 0
    digits: int = 70  # to work with, at least

    def invert(self, goal, *parameters):
        if self.quantile:
            return self.quantile(goal, *parameters)

        def reaches(k):
            log_tail = self.tails(mpf(k), *parameters)[goal.side]
            return log_tail <= goal.log_tail if goal.side else log_tail >= goal.log_tail

        low, high = map(int, self.support(*parameters))
        if reaches(low):
            return mpf(low)
        if not reaches(high):
            raise OutOfReach("out of range")
        while high - low > 1:
            middle = math.isqrt((low + 1) * high) if high > 8 * (low + 1) else (low + high) // 2
            low, high = (low, middle) if reaches(middle) else (middle, high)
        return mpf(high)


# Parameters are in R's positional order; gamma takes a rate.
LAWS = {
    "norm": Law(
        lambda x, mean, sd: normal_log_density((x - mean) / sd) - log(sd),
        lambda x, mean, sd: normal_tails((x - mean) / sd),
        lambda goal, mean, sd: mean + sd * normal_quantile(goal),
    ),
    "lnorm": Law(
        lambda x, mean, sd: normal_log_density((log(x) - mean) / sd) - log(sd * x),
        lambda x, mean, sd: normal_tails((log(x) - mean) / sd),
        lognormal_quantile,
    ),
    "gamma": Law(
        gamma_log_density,
        lambda x, shape, rate: gamma_tails(shape, x * rate),
        lambda goal, shape, rate: gamma_quantile(goal, shape) / rate,
    ),
    "chisq": Law(
        lambda x, df: gamma_log_density(x, df / 2, HALF),
        lambda x, df: gamma_tails(df / 2, x / 2),
        lambda goal, df: 2 * gamma_quantile(goal, df / 2),
    ),
    "beta": Law(
        lambda x, a, b: (a - 1) * log(x) + (b - 1) * log1p(-x) - log_beta(a, b),
        lambda x, a, b: beta_tails(a, b, x, 1 - x),
        lambda goal, a, b: 1 / (1 + 1 / beta_odds_quantile(goal, a, b)),
    ),
    "t": Law(t_log_density, t_tails, t_quantile),
    "f": Law(
        f_log_density,
        lambda x, df1, df2: odds_tails(df1 / 2, df2 / 2, x * df1 / df2),
        lambda goal, df1, df2: beta_odds_quantile(goal, df1 / 2, df2 / 2) * df2 / df1,
    ),
    "exp": Law(
        lambda x, rate: log(rate) - rate * x,
        lambda x, rate: from_upper(-rate * x),
        lambda goal, rate: -goal.log_upper / rate,
    ),
    "logis": Law(
        lambda x, at, scale: -log1pexp((at - x) / scale) - log1pexp((x - at) / scale) - log(scale),
        lambda x, at, scale: (-log1pexp((at - x) / scale), -log1pexp((x - at) / scale)),
        lambda goal, at, scale: at - goal.sign * scale * (goal.log_tail - log1mexp(goal.log_tail)),
    ),
    "cauchy": Law(
        lambda x, at, scale: -log(mp.pi * scale) - log1p(((x - at) / scale) ** 2),
        lambda x, at, scale: symmetric(x - at, log(mpmath.atan2(scale, abs(x - at)) / mp.pi)),
        lambda goal, at, scale: at + goal.sign * scale / mpmath.tan(mp.pi * exp(goal.log_tail)),
    ),
    "weibull": Law(
        lambda x, k, scale: log(k / x) + k * log(x / scale) - weibull_power(x, k, scale),
        lambda x, k, scale: from_upper(-weibull_power(x, k, scale)),
        lambda goal, k, scale: scale * exp(log(-goal.log_upper) / k),
    ),
    "unif": Law(
        lambda x, low, high: -log(high - low),
        uniform_tails,
        lambda goal, *ends: ends[goal.side] - goal.sign * exp(goal.log_tail) * (ends[1] - ends[0]),
    ),
    "binom": Law(
        lambda x, n, p: log_choose(n, x) + x * log(p) + (n - x) * log1p(-p),
        lambda x, n, p: ALL_BELOW if x >= n else beta_tails(x + 1, n - x, p, 1 - p)[::-1],
        support=lambda n, p: (0, n),
        continuous=(2,),
    ),
    "pois": Law(
        lambda x, mean: x * log(mean) - mean - loggamma(x + 1),
        lambda x, mean: gamma_tails(x + 1, mean)[::-1],
        continuous=(1,),
    ),
    "nbinom": Law(
        lambda x, size, p: nbinom_log_mass(x, size, log(p), log1p(-p)),
        lambda x, size, p: beta_tails(size, x + 1, p, 1 - p),
        continuous=(1, 2),
    ),
    "nbinom_mu": Law(
        lambda x, size, mu: nbinom_log_mass(x, size, -log1p(mu / size), -log1p(size / mu)),
        lambda x, size, mu: odds_tails(size, x + 1, size / mu),
        continuous=(1, 2),
    ),
    "geom": Law(
        lambda x, p: log(p) + x * log1p(-p),
        lambda x, p: from_upper((x + 1) * log1p(-p)),
        continuous=(1,),
    ),
    "hyper": Law(
        hyper_log_mass,
        hyper_tails,
        support=lambda m, n, k: (max(0, k - n), min(m, k)),
        continuous=(),
    ),
}


def goal_of(p, lower, is_log):
    log_tail, side = (p if is_log else log(p)), (0 if lower else 1)
    if log_tail < -log(2):
        return Goal(side, log_tail)
    return Goal(1 - side, log1mexp(p) if is_log else log1p(-p))


def evaluate(name, arguments, lower, is_log, memory=None, laws=LAWS):
    """The function of stats called `name`. `memory` is a dict that carries a root between calls."""
    kind, law = name[0], laws[name[1:]]
    x, *parameters = map(mpf, arguments)
    if kind == "q":
        memory = {} if memory is None else memory
        goal = goal_of(x, lower, is_log)
        goal.last_root = memory.get("root")
        quantile = law.invert(goal, *parameters)
        memory["root"] = goal.last_root
        return quantile
    if kind == "d":
        logarithm = law.log_density(x, *parameters)
    else:
        logarithm = law.tails(x, *parameters)[0 if lower else 1]
    return logarithm if is_log else exp(logarithm)
