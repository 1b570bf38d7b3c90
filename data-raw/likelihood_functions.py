#!/usr/bin/env python3
"""Writes true values of the special functions that likelihoods need. Needs mpmath and gmpy2.

    python3 data-raw/likelihood_functions.py SEED OUT.csv [ROWS]

The columns are fn, x, a, truth and cond, as in truth.py. Arguments are floats, so that one table
serves both precisions. A name that ends in "_scaled" has expon.scaled = TRUE.
"""

import csv
import sys

import mpmath
from mpmath import exp, log, mp, mpf

from laws import log1mexp, log1pexp, log_beta
from truth import DOUBLE, SINGLE, Sampler


def two_sizes(s):
    return [s.one_of((4, s.shape()), (1, s.decades(-20, 20))) for _ in range(2)]


def top_and_count(s):
    n = s.one_of((4, s.count()), (2, s.signed(-2, 4)), (1, -s.count()))
    return n, round(s.one_of((1, s.decades(0, 2)), (1, s.uniform(0, 1) * abs(n))))


def point_and_order(s):
    order = s.one_of(
        (2, s.choice([0, 0.5, 1, 1.5, 2, 2.5])), (3, s.decades(-3, 2.5)), (1, -s.decades(-1, 1))
    )
    return s.one_of((4, s.decades(-1, 2.5)), (1, s.decades(-30, -1)), (1, s.decades(2.5, 7))), order


# For each: its value, its arguments, and how many of them are continuous.
FUNCTIONS = {
    "lbeta": (log_beta, two_sizes, 2),
    "beta": (lambda a, b: exp(log_beta(a, b)), two_sizes, 2),
    "choose": (mpmath.binomial, top_and_count, 1),
    "lchoose": (lambda n, k: log(abs(mpmath.binomial(n, k))), top_and_count, 1),
    "besselI": (lambda x, nu: mpmath.besseli(nu, x), point_and_order, 2),
    "besselI_scaled": (lambda x, nu: mpmath.besseli(nu, x) * exp(-x), point_and_order, 2),
    "besselK": (lambda x, nu: mpmath.besselk(nu, x), point_and_order, 2),
    "besselK_scaled": (lambda x, nu: mpmath.besselk(nu, x) * exp(x), point_and_order, 2),
    "log1pexp": (log1pexp, lambda s: [s.signed(-3, 2.9)], 1),
    "log1mexp": (
        lambda x: log1mexp(-x),
        lambda s: [s.one_of((3, s.decades(-2, 2.8)), (1, s.decades(-30, -2)))],
        1,
    ),
    "logspace_add": (
        lambda x, y: max(x, y) + log1pexp(-abs(x - y)),
        lambda s: [s.signed(-2, 3), s.signed(-2, 3)],
        2,
    ),
}


def make_row(name, sampler):
    function, draw, continuous = FUNCTIONS[name]
    while True:
        arguments = [mpf(SINGLE.round(x)) for x in draw(sampler)]
        value = function(*arguments)
        if 1e-300 < abs(value) < 1e300:
            break
    nudge, cond = mpf(10) ** -30, 0
    for i in range(continuous):
        moved = [a * (1 + nudge) if j == i else a for j, a in enumerate(arguments)]
        cond += abs(function(*moved) / value - 1) / nudge
    fields = [*(float(a).hex() for a in arguments), ""][:2]
    return [name, *fields, DOUBLE.round(value).hex(), f"{float(cond):.3g}"]


def main(seed, out, rows="64"):
    mp.dps = 100
    with open(out, "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow("fn x a truth cond".split())
        for name in FUNCTIONS:
            writer.writerows(
                make_row(name, Sampler(f"{seed}/{name}/{slot}", DOUBLE, False))
                for slot in range(int(rows))
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
