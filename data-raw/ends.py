#!/usr/bin/env python3
"""Writes true values of R's d, p and q functions at the ends of a precision's range.

    python3 data-raw/ends.py SEED OUT.csv [--rows 40] [--only pgamma,qt] [--single]

Every argument may be the largest number or near it, a subnormal one, the root of either, or
anything between; degrees of freedom and a negative binomial's size may be infinite. The columns are
those of truth.py, but gamma has a scale in c and no rate. Half of the results may be 0, 1 or
infinite. A quantile is dropped if the rounding of its arguments decides whether it is in range.

A quantile is the nearest number of the precision, found by a search among them. A discrete one has
a cond of 0 if it must be exact, and is otherwise so large that its steps are lost in rounding.
Needs mpmath and gmpy2.
"""
import argparse
import csv
import math
import random
import struct

from mpmath import inf, log, mp, mpf, sqrt

import laws
from laws import LAWS, Law, OutOfReach, exp, goal_of
from truth import DOUBLE, SINGLE, hexadecimal, is_inside, is_valid

laws.any_size = True
NUDGE = mpf(10) ** -20

# By its scale, since no rate is the reciprocal of the least scales.
LAWS["gamma"] = Law(
    lambda x, shape, scale: laws.gamma_log_density(x, shape, 1 / scale),
    lambda x, shape, scale: laws.gamma_tails(shape, x / scale),
    lambda goal, shape, scale: laws.gamma_quantile(goal, shape) * scale,
)


class Range:
    """The numbers of a precision, in their order."""

    def __init__(self, single):
        self.round = (SINGLE if single else DOUBLE).round
        self.codes = ("<f", "<i") if single else ("<d", "<q")
        self.digits, self.top = (24, 128) if single else (53, 1024)
        self.epsilon = 2.0 ** (1 - self.digits)
        self.largest = math.ldexp(2 - self.epsilon, self.top - 1)
        self.normal = 2.0 ** (2 - self.top)

    def rank(self, x):
        size = struct.unpack(self.codes[1], struct.pack(self.codes[0], abs(x)))[0]
        return -size if x < 0 else size

    def at(self, rank):
        size = struct.unpack(self.codes[0], struct.pack(self.codes[1], abs(rank)))[0]
        return -size if rank < 0 else size


def count_spread(mean, variance):
    return mean, sqrt(variance) + 1


# The centre of each law, and its spread.
SPREADS = {
    "gamma": lambda shape, scale: (shape * scale, sqrt(shape + 1) * scale),
    "chisq": lambda df: (df, sqrt(2 * df + 1)),
    "beta": lambda a, b: (a / (a + b), sqrt((a + 1) * (b + 1) / (a + b + 2) ** 3)),
    "t": lambda df: (0, 1),
    "f": lambda df1, df2: (1, sqrt(2 / df1 + 2 / df2)),
    "exp": lambda rate: (0, 1 / rate),
    "weibull": lambda shape, scale: (scale, scale / shape),
    "unif": lambda low, high: ((low + high) / 2, (high - low) / 4),
    "binom": lambda n, p: count_spread(n * p, n * p * (1 - p)),
    "pois": lambda mean: count_spread(mean, mean),
    "nbinom": lambda size, p: count_spread(size * (1 - p) / p, size * (1 - p) / p**2),
    "nbinom_mu": lambda size, mu: count_spread(mu, mu + mu**2 / size),
    "geom": lambda p: (0, 1 / p),
    "hyper": lambda m, n, k: count_spread(k * m / (m + n), k * m * n * (m + n - k) / (m + n) ** 3),
}

PARAMETERS = {
    "norm": "signed size", "lnorm": "signed size", "logis": "signed size", "cauchy": "signed size",
    "unif": "signed signed", "gamma": "size size", "weibull": "size size", "beta": "size size",
    "chisq": "size", "t": "df", "f": "df df", "exp": "size", "pois": "size", "geom": "probability",
    "binom": "count probability", "nbinom": "size probability", "nbinom_mu": "df size",
    "hyper": "count count count",
}


class Sampler(random.Random):
    """Draws the arguments of one row."""

    def __init__(self, seed, numbers):
        super().__init__(seed)
        self.numbers = numbers

    def size(self):
        n = self.numbers

        def near(x, low, high):
            return mpf(x) * 2 ** mpf(self.uniform(low, high))

        sizes = [
            n.largest, near(n.largest, -2, 0), near(n.largest, -2, 0), near(n.largest, -12, 0),
            near(n.largest, -2 * n.digits, 0), near(sqrt(n.largest), -4, 4),
            near(1 / n.epsilon, -4, 8), self.choice([0.5, 1, 2, 3, 4]), near(1, -3, 3),
            near(1, -10, 10), near(n.epsilon, -8, 4), near(sqrt(n.normal), -4, 4),
            near(n.normal, 0, 2 * n.digits), near(n.normal, -3, 3), n.normal,
            near(n.normal, 1 - n.digits, 0), n.normal * n.epsilon * self.choice([1, 1, 2, 3, 5]),
            near(1, -n.top, n.top),
        ]
        return min(n.round(self.choice(sizes)), n.largest)

    def signed(self):
        return self.choices([-1, 0, 1], [4, 1, 4])[0] * self.size()

    def df(self):
        return math.inf if self.random() < 0.1 else self.size()

    def count(self):
        while (size := self.size()) < 1:
            pass
        return float(round(size))

    def probability(self):
        while (size := self.size()) >= 1:
            pass
        return self.numbers.round(1 - size) if size > 1e-17 and self.random() < 0.5 else size

    def parameters(self, family):
        kinds = PARAMETERS[family].split()
        values = [getattr(self, kind)() for kind in kinds]
        # Two parameters of one size.
        if kinds[1:] and kinds[1] != "probability" and self.random() < 0.1:
            like = self.numbers.round(abs(values[0]) * self.choice([1, self.uniform(0.5, 1)]))
            if 0 < like < math.inf:
                values[1] = float(math.ceil(like)) if family == "hyper" else like
        values = sorted(values) if family == "unif" else values
        exact = list(map(int, values)) if family == "hyper" else values
        if not is_valid(family, exact) or values == [math.inf, math.inf]:
            raise OutOfReach("no spread")
        return values

    def point(self, family, parameters):
        """Anywhere at all, or some way from the centre or from an end of the support."""
        centre, spread = SPREADS.get(family, lambda *two: two)(*map(mpf, parameters))
        sign = self.choice([-1, 1])
        near = centre + spread * sign * self.choice([0, 1, 1, 10, 40, 800]) * self.random()
        points = [self.signed(), self.signed(), near, near, centre * 10 ** self.uniform(-2, 2)]
        points.append(centre + sign * spread * self.size())
        if family == "lnorm":
            points = [self.size(), exp(near) if abs(near) < 800 else 1]
        if family in ("beta", "binom", "hyper", "unif"):
            low, high = support(family, parameters, self.numbers)
            step = self.choice([self.size(), self.randrange(3)])
            points += [mpf(low) + step, mpf(high) - step]
        x = self.numbers.round(self.choice(points))
        if LAWS[family].quantile is None and math.isfinite(x):
            x = float(round(abs(x)))
        if not math.isfinite(x) or not is_inside(family, x, parameters):
            raise OutOfReach("outside the support")
        return x


def support(family, parameters, numbers):
    if family in ("binom", "hyper"):
        return LAWS[family].support(*map(int, parameters))
    if family in ("norm", "logis", "cauchy", "t"):
        return -numbers.largest, numbers.largest
    return {"beta": (0, 1), "unif": parameters}.get(family, (0, numbers.largest))


def law_of(family, parameters):
    """With an infinite parameter, the limit."""
    gamma, normal, poisson = LAWS["gamma"], LAWS["norm"], LAWS["pois"]
    if math.inf not in parameters:
        return LAWS[family]
    if family == "t":
        return Law(lambda x, _: normal.log_density(x, 0, 1), lambda x, _: normal.tails(x, 0, 1))
    if family == "nbinom_mu":
        return Law(
            lambda x, _, mu: poisson.log_density(x, mu), lambda x, _, mu: poisson.tails(x, mu),
            continuous=(2,),
        )
    if parameters[1] == math.inf:
        return Law(
            lambda x, df, _: gamma.log_density(x, df / 2, 2 / df),
            lambda x, df, _: laws.gamma_tails(df / 2, x * df / 2),
        )
    return Law(
        lambda x, _, df: gamma.log_density(1 / x, df / 2, 2 / df) - 2 * log(x),
        lambda x, _, df: laws.gamma_tails(df / 2, df / 2 / x)[::-1],
    )


def changes(f, arguments, which):
    """How much f moves with each of the arguments `which`, for a relative change of NUDGE."""
    value = f(*arguments)
    moved = ([a * (1 - NUDGE) if j == i else a for j, a in enumerate(arguments)] for i in which)
    return value, [abs(f(*one) - value) if one != arguments else 0 for one in moved]


def continuous(law, arguments):
    return range(len(arguments)) if law.continuous is None else law.continuous


def value_and_condition(kind, law, arguments, lower, is_log):
    def logarithm(*at):
        if kind == "d":
            return law.log_density(*at)
        return law.tails(*at)[0 if lower else 1]

    value, moves = changes(logarithm, arguments, continuous(law, arguments))
    if abs(value) < mpf(10) ** (25 - mp.dps) and kind == "d":
        value = mpf(0)  # as the uniform beta's is
    if value == 0 or value == -inf:
        return (value if is_log else exp(value)), 0
    return (value, sum(moves) / abs(value) / NUDGE) if is_log else (exp(value), sum(moves) / NUDGE)


def table_condition(value, is_log, numbers, x, m, n, k):
    """The hypergeometric's: that to its mean, which is known to twice the precision."""
    to_mean = abs(x - k * m / (m + n)) * numbers.epsilon
    return to_mean / max(abs(value), 1) if is_log else to_mean + abs(log(value))


def first_rank(excess, low, high, span):
    """The least rank in (low, high] whose excess is not negative, by secants within a bracket."""
    tried = []
    while high - low > 1:
        rank = (low + high) // 2
        if high - low < span and 1 < len(tried) < 14 and tried[-1][1] != tried[-2][1]:
            (before, was), (last, now) = tried[-2:]
            secant = last - now * (last - before) / (now - was)
            rank = min(max(int(secant), low + 1), high - 1) if low <= secant <= high else rank
        value = excess(rank)
        tried += [(rank, value)] if high - low < span else []
        low, high = (rank, high) if value < 0 else (low, rank)
    return high


def quantile_and_condition(family, law, arguments, lower, is_log, numbers):
    p, *parameters = arguments
    low, high = support(family, [float(a) for a in parameters], numbers)
    is_discrete = LAWS[family].quantile is None
    side = goal_of(p, lower, is_log).side

    def excess(x, p, *parameters):
        """Rises with x, through 0 at the quantile."""
        x = mp.floor(x) if is_discrete else x
        if x < low or x > high or (not is_discrete and x in (low, high) and is_end(x)):
            return -inf if x <= low else inf
        goal = goal_of(p, lower, is_log)
        wanted = goal.log_tail if goal.side == side else laws.log1mexp(goal.log_tail)
        return (1 - 2 * side) * (law.tails(x, *parameters)[side] - wanted)

    def is_end(x):
        return family == "unif" or abs(x) < numbers.largest

    def at_rank(rank):
        return excess(mpf(numbers.at(rank)), *arguments)

    ends = numbers.rank(numbers.round(low)) - 2, numbers.rank(numbers.round(high)) + 1
    rank = first_rank(at_rank, max(ends[0], numbers.rank(-math.inf)), ends[1], 2**numbers.digits)
    below, above = mpf(numbers.at(rank - 1)), mpf(numbers.at(rank))
    if inf in (-below, above):
        # Within the bound of the largest number, overflow is neither right nor wrong.
        edge = math.copysign(numbers.largest, above)
        is_smooth = family != "unif" and not is_discrete
        if is_smooth and is_within_rounding(excess, edge, arguments, numbers):
            raise OutOfReach("near overflow")
        return (above if above == inf else below), 0
    which = [0] + [i for i in continuous(law, arguments) if i]
    if is_discrete:
        return count_and_condition(excess, above, arguments, which, numbers)
    x = below if excess((below + above) / 2, *arguments) > 0 else above
    if x == 0 or (x in (low, high) and is_end(x)):
        inner = numbers.at(numbers.rank(float(x)) + (-32 if x == high else 32))
        if family != "unif" and is_within_rounding(excess, inner, arguments, numbers):
            raise OutOfReach("near an end")
        return x, 0
    _, moves = changes(excess, [x, *arguments], [0] + [i + 1 for i in which])
    if moves[0] == 0:
        raise OutOfReach("flat")
    return x, sum(moves[1:]) / moves[0]


def is_within_rounding(excess, x, arguments, numbers):
    """Whether x is the quantile for some arguments within a few units in the last place."""
    value, moves = changes(excess, [mpf(x), *arguments], range(len(arguments) + 1))
    return abs(value) < sum(moves) / NUDGE * 16 * numbers.epsilon


def count_and_condition(excess, count, arguments, which, numbers):
    before = min(count - 1, mpf(numbers.at(numbers.rank(float(count)) - 1)))
    here, moves = changes(lambda *at: excess(count, *at), arguments, which)
    there, more = changes(lambda *at: excess(before, *at), arguments, which)
    # Rounding, and the width of a tie.
    doubts = [sum(m) / NUDGE * 128 * numbers.epsilon for m in (moves, more)]
    is_clear = [abs(e) == inf or abs(e) > doubt for e, doubt in zip((here, there), doubts)]
    if all(is_clear) and count < 1 / numbers.epsilon:
        return count, 0
    if count < 1 / (16 * numbers.epsilon) or inf in (here, -there):
        raise OutOfReach("near a step")
    slope = (here - there) / (count - before)
    return count, 1 + max(doubts) / (32 * numbers.epsilon * count * slope)


def working_digits(numbers):
    """Huge and tiny numbers cancel against each other, which costs their own length in digits."""
    lengths = [abs(math.log10(abs(x))) for x in numbers if 0 < abs(x) < math.inf]
    return mp.workdps(80 + 2 * int(max(lengths, default=0)))


def draw_row(name, sampler):
    """The arguments, the two flags, the value and its cond."""
    kind, family, numbers = name[0], name[1:], sampler.numbers
    parameters = sampler.parameters(family)
    law = law_of(family, parameters)
    flags = lower, is_log = sampler.random() < 0.5, sampler.random() < 0.55
    # Some probabilities are those of a point, since most others have a quantile out of range.
    if kind == "q" and sampler.random() < 0.6:
        x = -sampler.size() if is_log else sampler.probability()
    else:
        x = sampler.point(family, parameters)
        with working_digits([x, *parameters]):
            arguments = list(map(mpf, (x, *parameters)))
            if kind != "q":
                value, cond = value_and_condition(kind, law, arguments, *flags)
                if family == "hyper" and numbers.round(value) not in (0, 1):
                    cond = table_condition(value, is_log, numbers, *arguments)
                if family == "exp" and abs(abs(value) / numbers.largest - 1) < 4 * numbers.epsilon:
                    raise OutOfReach("1 / rate is rounded, so this may overflow")
                return [x, *parameters], *flags, value, cond
            log_tail = law.tails(*arguments)[0 if lower else 1]
            x = numbers.round(log_tail if is_log else exp(log_tail))
    if not (-math.inf < x < 0 if is_log else 0 < x < 1):
        raise OutOfReach("at an end")
    with working_digits([x, *parameters, numbers.largest]):
        arguments = list(map(mpf, (x, *parameters)))
        result = quantile_and_condition(family, law, arguments, *flags, numbers)
    return [x, *parameters], *flags, *result


def make_row(name, slot, options):
    numbers = Range(options.single)
    for attempt in range(1000):
        try:
            sampler = Sampler(f"{options.seed}/{name}/{slot}/{attempt}", numbers)
            arguments, lower, is_log, value, cond = draw_row(name, sampler)
        except OutOfReach:
            continue
        truth = numbers.round(value)
        is_saturated = truth in (0, 1, math.inf, -math.inf)
        if is_saturated and slot % 2 and attempt < 50:
            continue
        fields = [*map(hexadecimal, arguments), "", ""][:4]
        if name[1:] == "gamma":
            fields[2:] = "", fields[2]
        tail = "" if name[0] == "d" else str(lower).upper()
        cond = f"{float(min(cond, 1e300)):.3g}"
        return [name, *fields, tail, str(is_log).upper(), hexadecimal(truth), cond]
    raise SystemExit(f"found no row for {name}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("seed")
    parser.add_argument("out")
    parser.add_argument("--rows", type=int, default=40, help="rows for each function")
    parser.add_argument("--only", help="functions, separated by commas")
    parser.add_argument("--single", action="store_true")
    options = parser.parse_args()
    names = options.only.split(",") if options.only else [k + f for f in LAWS for k in "dpq"]
    with open(options.out, "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow("fn x a b c lower_tail log truth cond".split())
        for name in names:
            writer.writerows(make_row(name, slot, options) for slot in range(options.rows))


if __name__ == "__main__":
    main()
