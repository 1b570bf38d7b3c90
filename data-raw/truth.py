#!/usr/bin/env python3
"""Writes a table of true values of R's d, p and q functions. Needs mpmath and gmpy2.

    python3 data-raw/truth.py SEED OUT.csv [--rows 128] [--only pgamma,qt] [--single] [--extreme]

The columns are fn, x, a, b, c, lower_tail, log, truth and cond.

x, a, b, c  The exact arguments in hexadecimal, in R's positional order (gamma takes a rate).
truth       The true value, rounded to the nearest number of the precision.
cond        The sum over the continuous arguments of |d log|f| / d log|argument||. Counts are
            exact, so they add nothing. It is 0 for a discrete quantile.

A value is kept only if two working precisions agree on 40 digits of it (22 with ncp). A discrete
quantile is dropped if p is within rounding of a step. With --single, arguments and results are
normal floats and counts are below 2^24. With --extreme, parameters span the whole range of the
precision; that table has no quantiles. The families of noncentral.py are made only if --only names
them, as in pchisq_ncp.
"""
import argparse
import csv
import functools
import math
import random
from dataclasses import dataclass

import gmpy2
from mpmath import exp, log, mp, mpf

import laws
import noncentral
from laws import Goal, OutOfReach, log1mexp, to_mpfr

LAWS = laws.LAWS | noncentral.LAWS
evaluate = functools.partial(laws.evaluate, laws=LAWS)


@dataclass
class Format:
    bits: int
    least: float  # the smallest magnitude that a table may hold
    decades: int
    tie_width: float

    def round(self, x):
        x = mpf(x)
        if not mpf(2) ** -1100 < abs(x) < mpf(2) ** 1100:
            return math.copysign(0.0 if abs(x) < 1 else math.inf, x)
        exact = to_mpfr(x)
        with gmpy2.ieee(self.bits):
            return float(+exact)

    def holds(self, x):
        return x == 0 or self.least <= abs(x) < math.inf


DOUBLE = Format(64, 5e-324, 300, 1e-12)
SINGLE = Format(32, 2.0**-126, 36, 2e-6)

# How often each part of a distribution is tried. The last three are beyond underflow.
REGIMES = ["bulk"] * 6 + ["centre"] + ["tail"] * 3 + ["far"] * 2 + ["edge", "past", "past", "huge"]

CENTRES = {
    "gamma": lambda shape, rate: shape / rate,
    "chisq": lambda df: df,
    "beta": lambda a, b: a / (a + b),
    "exp": lambda rate: 1 / rate,
    "weibull": lambda shape, scale: scale,
    "binom": lambda size, p: size * p,
    "pois": lambda mean: mean,
    "nbinom": lambda size, p: size * (1 - p) / p,
    "nbinom_mu": lambda size, mu: mu,
    "geom": lambda p: 1 / p,
    "hyper": lambda m, n, k: m / (m + n) * k,
}


class Sampler(random.Random):
    """Draws the arguments of one row."""

    def __init__(self, seed, number_format, extreme):
        super().__init__(seed)
        self.format, self.extreme = number_format, extreme

    def decades(self, low, high):
        return 10 ** self.uniform(low, high)

    def one_of(self, *weighted):
        weights, values = zip(*weighted)
        return self.choices(values, weights)[0]

    def anything(self):
        reach = self.choice([2, 12, 30, self.format.decades])
        return self.decades(-reach, reach)

    def shape(self):
        if self.extreme:
            return self.anything()
        return self.one_of(
            (15, self.choice([0.5, 1, 1.5, 2, 3, 4, 5, 10, 30, 100])),
            (18, self.decades(-3, -0.5)),
            (27, self.decades(-0.5, 1.5)),
            (22, self.decades(1.5, 4)),
            (18, self.decades(4, 6)),
        )

    def scale(self):
        if self.extreme:
            return self.anything()
        return self.one_of((35, 1), (30, self.decades(-1, 1)), (35, self.decades(-3, 6)))

    def probability(self):
        small = 1 / (1 + self.anything()) if self.extreme else self.decades(-9, -2)
        return self.one_of((5, self.uniform(0.01, 0.99)), (3, small), (2, 1 - small))

    def count(self):
        if self.extreme:
            size = self.anything()
            return round(max(size, 1 / size))
        return round(self.one_of((3, self.decades(0, 2)), (7, self.decades(2, 6))))

    def signed(self, low, high):
        return self.choice([-1, 1]) * self.decades(low, high)

    def parameters(self, family):
        if family == "t_ncp":
            return [self.shape(), self.one_of((1, self.signed(-8, 0)), (4, self.signed(0, 2.3)))]
        if family.endswith("_ncp"):
            ncp = self.one_of((1, self.decades(-8, -1)), (4, self.decades(-1, 5)))
            return [*self.parameters(family[:-4]), ncp]
        if family in ("signrank", "wilcox"):
            sizes = [1, 2, 3, 5, 8, 13, 20, 35, 60, 130] + [300] * (family == "signrank")
            return self.choices(sizes, k=1 + (family == "wilcox"))
        if family in ("norm", "logis", "cauchy"):
            return self.choice([[0, 1], [self.signed(-3, 3), self.scale()]])
        if family == "lnorm":
            return self.one_of((3, [0, 1]), (7, [self.uniform(-10, 10), self.decades(-3, 1.3)]))
        if family == "unif":
            low = self.one_of((15, 0), (85, self.signed(-3, 4)))
            return [low, low + self.decades(-3, 6)]
        if family == "hyper":
            m, n = self.count(), self.count()
            few = min(m + n - 1, round(self.decades(0, math.log10(m + n))))
            return [m, n, self.one_of((6, self.randint(1, m + n - 1)), (4, few))]
        kinds = {
            "gamma": "shape scale", "weibull": "shape scale", "beta": "shape shape",
            "f": "shape shape", "t": "shape", "chisq": "shape", "pois": "shape", "exp": "scale",
            "binom": "count probability", "nbinom": "shape probability",
            "nbinom_mu": "shape shape", "geom": "probability",
        }
        return [getattr(self, kind)() for kind in kinds[family].split()]

    def log_tail(self, regime):
        underflow = -math.log(self.format.least)
        return {
            "bulk": math.log(self.uniform(0.005, 0.5)),
            "centre": math.log(0.5 - self.decades(-12, -2)),
            "tail": -self.uniform(5, 0.1 * underflow),
            "far": -self.uniform(0.1, 0.93) * underflow,
            "edge": -self.uniform(0.93, 1.01) * underflow,
            "past": -self.decades(math.log10(underflow), 5),
            "huge": -self.decades(5, 18),
        }[regime]

    def any_point(self, family, parameters):
        """A point found without a quantile: anywhere at all, or some way from the centre."""
        centre = CENTRES.get(family, lambda *_: 1)(*parameters)
        near = centre * math.exp(self.signed(-8, 1))
        x = self.one_of((1, self.anything()), (2, near))
        return round(x) if LAWS[family].quantile is None and x < math.inf else x

    def row(self, name, regime):
        kind, family = name[0], name[1:]
        parameters = [self.format.round(p) for p in self.parameters(family)]
        if not is_valid(family, parameters):
            raise OutOfReach("spoilt by rounding")
        goal = Goal(self.randrange(2), mpf(self.log_tail(regime)))
        is_deep = regime in ("past", "huge")
        is_log = is_deep or self.random() < 0.45
        gives_smaller = is_deep or self.random() < (0.5 if is_log or goal.log_tail > -6 else 0.85)
        with mp.workdps(min(50, LAWS[family].digits)):
            if kind == "q":
                logarithm = goal.log_tail if gives_smaller else log1mexp(goal.log_tail)
                x = logarithm if is_log else exp(logarithm)
            elif self.extreme:
                x = self.any_point(family, parameters)
            else:
                x = LAWS[family].invert(goal, *map(mpf, parameters))
            x = self.format.round(x)
        is_inner_probability = x != 0 and x < 1
        if not (is_inner_probability if kind == "q" else is_inside(family, x, parameters)):
            raise OutOfReach("at an end")
        return [x, *parameters], (goal.side == 0) == gives_smaller, is_log


def is_valid(family, parameters):
    if family == "unif":
        return parameters[0] < parameters[1]
    if family == "hyper":
        return parameters[2] < parameters[0] + parameters[1]
    return family not in ("binom", "nbinom", "geom") or 0 < parameters[-1] < 1


def is_inside(family, x, parameters):
    if family in ("binom", "hyper", "signrank", "wilcox"):
        low, high = LAWS[family].support(*map(int, parameters))
        return low <= x <= high
    if LAWS[family].quantile is None:
        return x < math.inf
    family = family.removesuffix("_ncp")
    low, high = {"beta": (0, 1), "unif": parameters}.get(family, (0, math.inf))
    return (-high if family in ("norm", "logis", "cauchy", "t") else low) < x < high


def discrete_quantile(name, arguments, lower, is_log, tie_width):
    p, *parameters = arguments
    with mp.workdps(80):
        count = evaluate(name, arguments, lower, is_log)
        for k in (count - 1, count):
            if k >= LAWS[name[1:]].support(*parameters)[0]:
                step = evaluate("p" + name[1:], [k, *parameters], lower, is_log)
                if abs(step - p) <= tie_width * abs(p):
                    raise OutOfReach("near a step")
    return count, 0.0


def value_and_condition(name, arguments, lower, is_log):
    # Huge and tiny arguments cancel against each other, which costs their own length in digits.
    sizes = [abs(math.log10(abs(a))) for a in arguments[name[0] == "q" :] if a]
    least = LAWS[name[1:]].digits
    digits = least + int(2 * max(sizes))
    memory = {}
    with mp.workdps(digits):
        rough = evaluate(name, arguments, lower, is_log, memory)
    with mp.workdps(digits + least * 4 // 7):
        value = evaluate(name, arguments, lower, is_log, memory)
        if value == 0 or abs(value) == mp.inf or not abs(rough / value - 1) < 10 ** -min(40, least - 10):
            raise OutOfReach("trivial or unsure")
        nudge, condition = mpf(10) ** (-digits // 2), 0
        continuous = LAWS[name[1:]].continuous
        for i in range(len(arguments)) if continuous is None else continuous:
            moved = [a * (1 - nudge) if j == i else a for j, a in enumerate(arguments)]
            changed = evaluate(name, moved, lower, is_log, dict(memory))
            condition += abs(log(abs(changed / value))) / nudge
    return value, float(condition)


def hexadecimal(x):
    return ("Inf" if x > 0 else "-Inf") if math.isinf(x) else x.hex()


def make_row(name, slot, options):
    number_format = SINGLE if options.single else DOUBLE
    is_discrete = LAWS[name[1:]].quantile is None
    for attempt in range(200):
        sampler = Sampler(f"{options.seed}/{name}/{slot}/{attempt}", number_format, options.extreme)
        # A family that cannot reach its regime gets another.
        regime = REGIMES[slot % len(REGIMES)] if attempt < 12 else sampler.choice(REGIMES)
        try:
            arguments, lower, is_log = sampler.row(name, regime)
            if is_discrete and name[0] == "q":
                width = number_format.tie_width
                value, cond = discrete_quantile(name, arguments, lower, is_log, width)
            else:
                value, cond = value_and_condition(name, arguments, lower, is_log)
        except OutOfReach:
            continue
        truth = number_format.round(value)
        is_saturated = value != 0 and truth in (0, 1, math.inf, -math.inf)
        if is_saturated and not (is_discrete and name[0] == "q") and slot % 20:
            continue
        if options.single:
            counts = [*arguments, truth] if is_discrete else []
            underflows = truth == 0 and value != 0
            if underflows or not all(map(SINGLE.holds, [*arguments, truth])):
                continue
            if any(count >= 2**24 for count in counts):
                continue
        fields = [*map(hexadecimal, arguments), "", ""][:4]
        tail = "" if name[0] == "d" else str(lower).upper()
        return [name, *fields, tail, str(is_log).upper(), hexadecimal(truth), f"{cond:.3g}"]
    raise SystemExit(f"found no row for {name}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("seed")
    parser.add_argument("out")
    parser.add_argument("--rows", type=int, default=128, help="rows for each function")
    parser.add_argument("--only", help="functions, separated by commas")
    parser.add_argument("--single", action="store_true")
    parser.add_argument("--extreme", action="store_true")
    options = parser.parse_args()
    kinds = "dp" if options.extreme else "dpq"
    names = options.only.split(",") if options.only else [k + f for f in laws.LAWS for k in kinds]
    with open(options.out, "w", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow("fn x a b c lower_tail log truth cond".split())
        for name in names:
            writer.writerows(make_row(name, slot, options) for slot in range(options.rows))


if __name__ == "__main__":
    main()
