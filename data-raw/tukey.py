#!/usr/bin/env python3
"""Writes true values of ptukey and qtukey, in the columns of truth.py. Needs mpmath and gmpy2.

    python3 data-raw/tukey.py SEED OUT.csv [POINTS]

Each point gives a row of each function. Its arguments are floats, but for the probability. Both
integrals are trapezoid sums in 128 bits, and a point is kept only if sums with other steps agree on
16 digits. cond counts the first argument alone.
"""

import csv
import functools
import math
import sys

import gmpy2
from gmpy2 import exp, expm1, log, log1p, mpfr

from truth import SINGLE, Sampler

NEGLIGIBLE = 1e-19


def below(z):
    return gmpy2.erfc(-z / gmpy2.sqrt(2)) / 2


@functools.lru_cache(None)
def node(z):
    return exp(-z * z / 2) / gmpy2.sqrt(2 * gmpy2.const_pi()), below(z)


def outwards(term, start):
    """The sum of term(k) over all whole k, for terms with one peak, and the terms themselves."""
    total, terms = 0, {}
    for k, direction in ((start, 1), (start - 1, -1)):
        while True:
            terms[k] = term(k)
            total += terms[k]
            if terms[k] <= total * NEGLIGIBLE:
                break
            k += direction
    return total, terms


def range_tail(w, means, ranges, upper, fineness):
    """By the greatest number, z."""
    is_wide = w > 2 * math.sqrt(2 * math.log(means)) - 1
    step = mpfr(fineness * min(0.65 / math.sqrt(means), 0.25))

    def term(k):
        density, all_below = node(k * step)
        some_far = log1p(-below(k * step - w) / all_below) * (means - 1)
        return density * all_below ** (means - 1) * (-expm1(some_far) if is_wide else exp(some_far))

    tail = means * step * outwards(term, int(w / 2 / step))[0]
    logarithm = ranges * (log1p(-tail) if is_wide else log(tail))
    return -expm1(logarithm) if upper else exp(logarithm)


def tukey_tail(q, means, df, ranges, upper, fineness):
    """The tail, and its logarithm's slope by log(q). The nodes are even in log(s)."""
    a = mpfr(df) / 2
    step = mpfr(
        fineness
        / math.sqrt(
            150
            + 5 * (df + (0 if upper else 3 * means * ranges))
            + 25 * math.log(means * ranges) ** 2
        )
    )
    constant = log(mpfr(2)) + a * log(a) - gmpy2.lngamma(a)

    def term(k):
        s = exp(k * step)
        density = exp(constant + a * (2 * k * step - s * s))
        return density * range_tail(q * s, means, ranges, upper, fineness)

    start = -math.log1p(q * q / (2 * df)) / 2 if upper else 0
    total, terms = outwards(term, int(start / step))
    return total * step, df * sum(t * expm1(2 * k * step) for k, t in terms.items()) / total


def rows_at(sampler):
    means = sampler.choice([2, 3, 3, 4, 5, 6, 10, 20, 50, 100, 200])
    df = SINGLE.round(
        sampler.one_of((1, sampler.choice([2, 3, 5, 10])), (2, sampler.decades(0.4, 5)))
    )
    ranges = sampler.choice([1, 1, 1, 2, 5])
    median = 2 * math.sqrt(2 * math.log(means * ranges)) - 1
    q = SINGLE.round(
        median * math.exp(sampler.one_of((3, sampler.gauss(0, 0.4)), (2, sampler.uniform(-5, 4))))
    )
    upper = q > median
    tail, slope = tukey_tail(mpfr(q), means, df, ranges, upper, 1)
    if not abs(tukey_tail(mpfr(q), means, df, ranges, upper, 0.8)[0] / tail - 1) < 1e-16:
        return []
    is_log = tail < 1e-30 or sampler.random() < 0.4
    is_own = tail < 1e-6 or sampler.random() < 0.6
    mass, change = (tail, slope * tail) if is_own else (1 - tail, -slope * tail)
    value, change = (log(mass), change / mass) if is_log else (mass, change)
    quantile = q * (1 + (float(value) - value) / change)
    shared = [
        *(float(x).hex() for x in (means, df, ranges)),
        *(str(x).upper() for x in (upper != is_own, is_log)),
    ]
    cond = float(abs(change / value))
    return [
        ["ptukey", q.hex(), *shared, float(value).hex(), f"{cond:.3g}"],
        ["qtukey", float(value).hex(), *shared, float(quantile).hex(), f"{1 / cond:.3g}"],
    ]


def main(seed, out, points="64"):
    gmpy2.get_context().precision = 128
    with open(out, "w", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow("fn x a b c lower_tail log truth cond".split())
        for slot in range(int(points)):
            writer.writerows(rows_at(Sampler(f"{seed}/{slot}", SINGLE, False)))


if __name__ == "__main__":
    main(*sys.argv[1:])
