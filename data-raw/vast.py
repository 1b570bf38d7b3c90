"""Tails near the centre of a law whose shapes or counts are vast. Needs mpmath and gmpy2.

There the textbook series have too many terms, so the density is integrated. Each function gives a
tail over its first term, to about 35 digits. Arguments and results are MPFR numbers.
"""
import functools

from gmpy2 import exp, expm1, lngamma, log1p, mpfr, mpq, sqrt
from mpmath import mp
from mpmath.calculus.quadrature import GaussLegendre

VAST = 1e5
DEPTH = 100  # an integral ends where its integrand has fallen by exp(-DEPTH)


@functools.cache
def gauss_rule():
    with mp.workdps(60):
        rule = GaussLegendre(mp).calc_nodes(6, mp.prec)
        return [[mpfr(str(x), 200) for x in point] for point in rule]


@functools.cache
def gregory_coefficients():
    """Those of 1 / log(1 + u) - 1 / u."""
    series = [mpq(1)]
    for n in range(1, 28):
        series.append(-sum((-1) ** j * series[n - j] / (j + 1) for j in range(1, n + 1)))
    return series[1:]


def integral(log_height, slope, curvature):
    """Of exp(log_height(t)) over t > 0, where log_height is about -slope t - curvature t^2 / 2."""
    half = DEPTH / (slope + sqrt(slope**2 + 2 * DEPTH * curvature))
    return half * sum(weight * exp(log_height(half * (1 + node))) for node, weight in gauss_rule())


def is_central(least_shape, slope, curvature):
    return least_shape > VAST and slope**2 < 25 * curvature


def gamma_area(a, z):
    """The smaller tail, in the distance of the logarithm from that of z."""
    sign = 1 if z > a else -1
    return integral(lambda t: a * sign * t - z * expm1(sign * t), abs(z - a), z)


def beta_area(a, b, x, y):
    """The lower tail, in the distance of the logit from that of x."""
    return integral(
        lambda t: -a * t - (a + b) * log1p(x * expm1(-t)), a * y - b * x, (a + b) * x * y
    )


def table_sum(falling1, falling2, rising1, rising2, slope):
    """The hypergeometric's lower tail, by Gregory's formula, from the cells of its table."""

    def log_weight(t):
        cells = falling1 - t, falling2 - t, rising1 + t, rising2 + t
        return -sum(lngamma(cell + 1) for cell in cells)

    start = log_weight(0)
    curvature = 1 / falling1 + 1 / falling2 + 1 / rising1 + 1 / rising2
    total = integral(lambda t: log_weight(t) - start, slope, curvature)
    differences = [exp(log_weight(j) - start) for j in range(len(gregory_coefficients()))]
    for coefficient in gregory_coefficients():
        total += coefficient * differences[0]
        differences = [after - before for before, after in zip(differences, differences[1:])]
    return total
