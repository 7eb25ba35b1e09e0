"""Real fits: a measured learning curve, a sweep of ridges, and the one-dimensional model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import peers
from harness import Answer, Bench, Job, Measured

SIZE, TRIALS = 4000, 10


def simulate(bench: Bench, flags: str) -> Measured:
    """The whole process, which reads the gram table from a file."""
    name = f"gram-{SIZE}.parquet"
    bench.make(name, f"krr gram {bench.mnist(SIZE)} --bandwidth {peers.BANDWIDTH} -o {name}")
    apart = replace(bench, scratch=bench.scratch / "simulate")  # as a peer, this must not write over its own output
    apart.scratch.mkdir(exist_ok=True)
    return apart.process(f"krr simulate ../{name} --draw holdout {flags} --format csv", "error")


def curve(bench: Bench) -> Measured:
    return simulate(bench, f"--samples 10:{SIZE // 2}:20 --ridge {peers.RIDGE} --trials {TRIALS}")


def scikit_learn_curve(bench: Bench) -> Callable[[], Answer]:
    """The same sizes and trials, from a Gram matrix in memory. The draws differ, so the errors agree only roughly."""
    from sklearn.kernel_ridge import KernelRidge

    x, y = peers.digits(bench.data, SIZE)
    k = peers.laplace(x)

    def error(train: np.ndarray, test: np.ndarray) -> float:
        model = KernelRidge(alpha=peers.RIDGE, kernel="precomputed").fit(k[np.ix_(train, train)], y[train])
        return float(((model.predict(k[np.ix_(test, train)]) - y[test]) ** 2).sum(1).mean())

    def work() -> Answer:
        rng = np.random.default_rng(0)
        orders = [rng.permutation(SIZE) for _ in range(TRIALS)]
        return [float(np.mean([error(order[:p], order[p:]) for order in orders])) for p in peers.sizes(SIZE // 2)]

    return work


def whole_curve(bench: Bench) -> Measured:
    """Up to all the rows, with as many training sets of a size as the peer has."""
    flags = f"--draw holdout --samples 10:{SIZE}:20 --ridge {peers.RIDGE} --trials 2 --format csv"
    run = bench.process(f"krr gram {bench.mnist(SIZE)} --bandwidth {peers.BANDWIDTH} | krr simulate {flags}", "error")
    return replace(run, answer=run.answer[:-1])


def at_ridges(bench: Bench, ridges: str) -> Measured:
    """The answer is the error at the first ridge."""
    run = simulate(bench, f"--samples {SIZE // 2} --ridge {ridges} --trials {TRIALS}")
    return replace(run, answer=run.answer[:1])


def line(size: int) -> Job:
    """Two pairs of fits at each of about 30 ridges. Ten times the size should take ten times as long, beside a fixed cost."""
    command = f"krr crossover --model boundary --samples {size} --trials 2 --format csv"
    return Job(f"boundary-line-{size}", lambda bench: bench.process(command, "error_ridgeless"), repeats=1)


JOBS = [
    Job(f"simulate-{SIZE}", curve, scikit_learn_curve, ratio=6, tolerance=0.05),
    Job(
        f"simulate-learning-curve-{SIZE}",
        whole_curve,
        lambda bench: peers.learning_curve(bench.data, SIZE),
        ratio=10,
        tolerance=0.15,
        repeats=2,
    ),
    # The peer is krr itself at one ridge: 30 may cost as much as 8.
    Job(
        "simulate-30-ridges",
        lambda bench: at_ridges(bench, f"{peers.RIDGE}:10:30"),
        lambda bench: lambda: at_ridges(bench, f"{peers.RIDGE}").answer,
        ratio=1 / 8,
    ),
    line(100_000),
    line(1_000_000),
]
