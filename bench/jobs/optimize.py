"""Ten steps of Algorithm 1 of Canatar et al., on their eights and nines under the NTK."""

from collections.abc import Callable

import numpy as np
import peers
from harness import Answer, Bench, Job, Measured

SAMPLES, RIDGE, RATE, STEPS = 30, 1e-12, 0.15, 10


def peer(bench: Bench, size: int) -> Callable[[], Answer]:
    """The error before each update, with JAX differentiating through the eigendecomposition."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)  # type: ignore[no-untyped-call]
    x, labels = peers.paper_digits(bench.data, size)
    gram, y = jnp.asarray(peers.relu_ntk(x)), jnp.asarray(labels[:, 0])

    def error(logits: jax.Array, k: jax.Array) -> jax.Array:
        root = jnp.sqrt(jax.nn.softmax(logits))
        eta, u = jnp.linalg.eigh(root[:, None] * k * root)
        kappa = jax.lax.fori_loop(0, 60, lambda _, old: RIDGE + old * jnp.sum(eta / (SAMPLES * eta + old)), eta.sum())
        shrink, phi = 1 / (SAMPLES * eta + kappa), u / root[:, None]
        left, spread = kappa * shrink * (u.T @ (root * y)), SAMPLES * (eta * shrink) ** 2
        eg: jax.Array = jnp.mean((phi @ left) ** 2) + jnp.mean(phi**2 @ spread) * (left @ left) / (1 - spread.sum())
        return eg

    evaluate = jax.jit(jax.value_and_grad(error))
    jax.block_until_ready(evaluate(jnp.zeros(size), gram))  # type: ignore[no-untyped-call]

    def work() -> Answer:
        logits, mean, square = np.zeros((3, size))
        errors = []
        for step in range(1, STEPS + 1):
            eg, gradient = map(np.asarray, evaluate(logits, gram))
            errors.append(float(eg))
            mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
            logits = logits - RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        return errors

    return work


def optimize(size: int, megabytes: float | None) -> Job:
    def ours(bench: Bench) -> Measured:
        dataset, gram = bench.mnist(size, "--classes 8,9 --scale centered-unit"), f"ntk-eights-nines-{size}.parquet"
        bench.make(gram, f"krr gram {dataset} --kernel ntk -o {gram}")
        run = bench.process(
            f"krr optimize {gram} --samples {SAMPLES} --ridge {RIDGE} --steps {STEPS} --trials 0"
            " -o out.parquet --trace trace.csv && cat trace.csv",
            "eg",
        )
        # krr also evaluates the measure that it returns, which the peer does not.
        return Measured(run.seconds, run.answer[:STEPS], run.megabytes)

    return Job(f"optimize-{size}", ours, lambda bench: peer(bench, size), 4, megabytes, tolerance=1e-6, repeats=2)


# The limit is five matrices. At 1,000 rows the idle program alone is about that large.
JOBS = [optimize(1000, None), optimize(2000, 5 * 8 * 2000**2 / 1e6)]
