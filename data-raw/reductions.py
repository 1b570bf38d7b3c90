"""Writes the true sums, means, variances and log-sum-exps of short vectors at the ends of each
precision's range. Run it from the repository's root; it needs mpmath."""
import csv
import math
import random

from mpmath import mp, mpf

mp.prec = 4400  # every sum of doubles is exact

# Digits, and the exponents of the least normal number and of the greatest.
FORMATS = {"single": (24, -126, 127), "double": (53, -1022, 1023)}


def vectors(digits, least, most):
    chance = random.Random(digits)
    top = 2 - 2.0 ** (1 - digits)
    shapes = [[-1, 1], [1, 1, 1], [top, top, -top], [top, top, top, -1], [-top, -top, -1],
              [1, 1 + 2.0 ** (1 - digits)], [0, 0, 1.5],
              [chance.randrange(-2**20, 2**20) / 2**19 for _ in range(9)]]
    half = most // 2
    for exponent in [least - digits + 4, least - 3, least, least + 20, least + digits, -half - digits,
                     -half - 3, -half + 10, 0, half, half + 2, most - 3, most]:
        for shape in shapes:
            grain = 2.0 ** (least - digits + 1)
            values = [math.ldexp(x, exponent) for x in shape]
            yield values if exponent > least + digits else [x - math.fmod(x, grain) for x in values]
    large, small = math.ldexp(top, most), math.ldexp(1.25, least)
    yield [large, large, -large, -large, small]
    yield [large, large, -large, -large, 0.75, 3]
    yield [-large, small, large]
    yield [-large, -small]
    yield [-large, -large, 0]


def truth(values):
    x = [mpf(v) for v in values]
    mean = mp.fsum(x) / len(x)
    variance = mp.fsum((v - mean) ** 2 for v in x) / (len(x) - 1)
    top = max(x)
    near = [v - top for v in x if v - top > -1e4]
    return [mp.fsum(x), mean, variance, mp.sqrt(variance), top + mp.log(mp.fsum(map(mp.exp, near)))]


def written(x):
    """As a whole number and a power of two, which any R reads exactly."""
    if math.isinf(x):
        return "Inf*0" if x > 0 else "-Inf*0"
    numerator, denominator = x.as_integer_ratio()
    zeros = (numerator & -numerator).bit_length() - 1 if numerator else 0
    return f"{numerator >> zeros}*{zeros - denominator.bit_length() + 1}"


with open("tests/testthat/fixtures/reductions.csv", "w", newline="") as file:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(["precision", "x", "sum", "mean", "gpu_var", "gpu_sd", "gpu_logsumexp"])
    for precision, form in FORMATS.items():
        for values in vectors(*form):
            results = [written(float(x)) for x in truth(values)]
            table.writerow([precision, " ".join(map(written, values)), *results])
