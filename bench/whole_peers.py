"""The best of CuPy, PyTorch and JAX at the jobs of whole.R, as one line of JSON."""
import json
import os
import statistics
import time

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
import cupy as cp
import jax
import jax.numpy as jnp
import torch

jax.config.update("jax_enable_x64", True)
best = {}


def measure(job, peer, run):
    def once():
        start = time.perf_counter()
        result = run()
        if peer == "JAX":
            jax.block_until_ready(result)
        cp.cuda.runtime.deviceSynchronize()
        return time.perf_counter() - start

    once()
    seconds = statistics.median(once() for _ in range(3 if once() > 0.1 else 11))
    if job not in best or seconds < best[job]["seconds"]:
        best[job] = {"name": peer, "seconds": seconds}


def measure_jax(job, f, *args):
    compiled = jax.jit(f)
    measure(job, "JAX", lambda: compiled(*args))


n = 10**8
key = jax.random.key(1)
x = jax.random.normal(key, (n,))
xc, xt = cp.from_dlpack(x), torch.from_dlpack(x)

for job, with_cupy, with_torch, with_jax in [
    ("sort", cp.sort, torch.sort, jnp.sort),
    ("order", cp.argsort, torch.sort, jnp.argsort),
    ("cumsum", cp.cumsum, lambda v: torch.cumsum(v, 0), jnp.cumsum),
    ("median", cp.median, torch.median, jnp.median),
    ("x[x > 0]", lambda v: v[v > 0], lambda v: v[v > 0], None),
]:
    measure(job, "CuPy", lambda: with_cupy(xc))
    measure(job, "PyTorch", lambda: with_torch(xt))
    if with_jax:
        measure_jax(job, with_jax, x)

for job, levels in [("10 groups", 10), ("1,000 groups", 10**3), ("1e6 groups", 10**6)]:
    g = torch.randint(levels, (n,), dtype=torch.int32, device="cuda")
    measure(job, "PyTorch", lambda: xt.new_zeros(levels).index_add_(0, g, xt))
    measure(job, "CuPy", lambda: cp.bincount(cp.from_dlpack(g), xc, levels))


def power(key):
    z = 0.4 + jax.random.normal(key, (10**7, 50))
    return jnp.mean(jnp.abs(z.mean(1)) / z.std(1, ddof=1) * 50**0.5 > 2.0096)


def bootstrap(key, v):
    return v[jax.random.randint(key, (10**5, v.size), 0, v.size, jnp.int32)].mean(1)


measure_jax("power", power, key)
measure_jax("bootstrap", bootstrap, key, x[: 10**4])
measure_jax("kernel density", lambda v: jax.scipy.stats.norm.pdf(v[:, None], v, 0.1).mean(1), x[: 10**5])
measure_jax("the same by exp", lambda v: jnp.exp(-50 * (v[:, None] - v) ** 2).mean(1), x[: 10**5])
print(json.dumps(best))
