"""JAX's times for the jobs of model.R, which runs this, as one line of JSON."""

import json
import os
import statistics
import time

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax
import jax.numpy as jnp
from jax.scipy import special, stats

jax.config.update("jax_enable_x64", True)
ROWS, COLUMNS = 10**7, 32


def seconds(f, *arguments):
    compiled = jax.jit(f)

    def once():
        start = time.perf_counter()
        jax.block_until_ready(compiled(*arguments))
        return time.perf_counter() - start

    once()
    return statistics.median(once() for _ in range(15))


def logistic(b, design, y):
    eta = design @ b
    return jnp.sum(y * eta - jnp.logaddexp(0, eta))


def counts(b, design, y):
    size = jnp.exp(b[-1])
    return jnp.sum(stats.nbinom.logpmf(y, size, size / (size + jnp.exp(design @ b[:-1]))))


def mixture(b, x):
    share = jax.nn.sigmoid(b[4])
    parts = [stats.norm.pdf(x, b[k], jnp.exp(b[k + 1])) for k in (0, 2)]
    return jnp.sum(jnp.log(share * parts[0] + (1 - share) * parts[1]))


def censored(b, x):
    shape, scale = jnp.exp(b)
    survival = jnp.log(special.gammaincc(shape, x / scale))
    return jnp.sum(jnp.where(x < 3, stats.gamma.logpdf(x, shape, scale=scale), survival))


def groups(b, group, x):
    return jnp.sum(stats.norm.logpdf(x, b[group]))


def main():
    key, other = jax.random.split(jax.random.key(1))
    design = jax.random.normal(key, (ROWS, COLUMNS)) / COLUMNS**0.5
    b = jnp.linspace(-1, 1, COLUMNS)
    y = (jax.random.uniform(other, (ROWS,)) < jax.nn.sigmoid(design @ b)).astype(float)
    count = jax.random.poisson(other, 3.0, (ROWS,)).astype(float)
    x = jax.random.normal(key, (10 * ROWS,))
    group = jax.random.randint(other, (ROWS,), 0, 1000, jnp.int32)
    both = jax.value_and_grad
    print(json.dumps({
        "logistic gradient": seconds(both(logistic), b, design, y),
        "logistic Hessian": seconds(jax.hessian(logistic), b, design, y),
        "negative binomial gradient": seconds(both(counts), jnp.append(b, 0.5), design, count),
        "negative binomial Hessian": seconds(jax.hessian(counts), jnp.append(b, 0.5), design, count),
        "mixture gradient": seconds(both(mixture), jnp.array([0, 0, 1, 0.1, 0.2]), x),
        "censored gamma gradient": seconds(both(censored), jnp.array([0.9, 0.0]),
                                           jax.random.gamma(key, 2.5, (ROWS,))),
        "1,000 groups gradient": seconds(both(groups), jnp.zeros(1000), group, x[:ROWS]),
    }))


if __name__ == "__main__":
    main()
