"""What a piece of work should cost on this machine.

The work is counted in a few resources. Each count is divided by that resource's rate, measured just before, and the
times are added. Only the leading terms are counted, and all arithmetic is charged at the rate of a large matrix product.
"""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np
from harness import Bench

CORES = len(os.sched_getaffinity(0))

# A stage's first call also touches new heap, wakes threads, reads how much memory is free and may set off a collection.
# That is up to 2 ms, whatever the input. It is not counted, so work that costs less than this many seconds is not judged.
LEAST_JUDGED = 1e-3


@dataclass(frozen=True)
class Work:
    """Amounts of each resource, or how much of each the machine gets through in a second."""

    flops: float = 0
    functions: float = 0  # exp, square root or arctangent, of one number
    divisions: float = 0
    memory: float = 0  # bytes of large results, touched for the first time
    swept: float = 0  # bytes read from a matrix that does not fit in the cache
    read: float = 0  # bytes of files
    written: float = 0
    piped: float = 0
    starts: float = 0  # of a process

    def __add__(self, other: "Work") -> "Work":
        return Work(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __rmul__(self, times: float) -> "Work":
        return Work(*(times * a for a in astuple(self)))

    def best(self, other: "Work") -> "Work":
        """The higher of each pair of rates."""
        return Work(*map(max, astuple(self), astuple(other)))

    def seconds(self, rates: "Work") -> float:
        return float(sum(a / rate for a, rate in zip(astuple(self), astuple(rates), strict=True)))


def fastest(do: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        do()
        times.append(time.perf_counter() - start)
    return min(times)


def measure_rates(bench: Bench, dataset: str, rows: int) -> Work:
    """Time krr's product on the dataset's Gram matrix, and the rest with numpy and the shell. Threads are taken to scale."""
    small, out, large = np.linspace(-9, -1, 2**14), np.empty(2**14), np.ones(2**25)
    path = bench.scratch / "rate"

    def write() -> None:
        path.unlink(missing_ok=True)
        path.write_bytes(large.data)

    def pipe() -> None:
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE, pipesize=2**20) as source:  # as wide as krr's
            subprocess.run("cat", stdin=source.stdout, stdout=subprocess.DEVNULL, check=True)

    return Work(
        flops=2 * rows**3 / min(bench.reported(f"library product {dataset}").seconds for _ in range(3)),
        functions=CORES * small.size / fastest(lambda: np.exp(small, out=out), 100),
        divisions=CORES * small.size / fastest(lambda: np.divide(1, small, out=out), 100),
        memory=CORES * large.nbytes / fastest(lambda: np.ones(large.size)),
        swept=CORES * large.nbytes / fastest(large.max),
        written=large.nbytes / fastest(write),
        read=large.nbytes / fastest(lambda: np.fromfile(path)),
        piped=large.nbytes / fastest(pipe),
        starts=1 / fastest(lambda: bench.process("krr --version"), 10),
    )


def describe(rates: Work) -> str:
    return (
        f"{CORES} cores: {rates.flops / 1e9:.0f} GFLOP/s, {rates.functions / 1e9:.1f} G functions/s, "
        f"{rates.divisions / 1e9:.1f} G divisions/s. "
        f"In GB/s: new memory {rates.memory / 1e9:.1f}, a sweep {rates.swept / 1e9:.1f}, reading a file {rates.read / 1e9:.1f}, "
        f"writing one {rates.written / 1e9:.1f}, a pipe {rates.piped / 1e9:.1f}. A process starts in {1e3 / rates.starts:.1f} ms."
    )


# In the counts, a matrix has m rows, and a point has d features and c outputs.


def gram(m: int, d: int, kernel: str = "laplace") -> Work:
    """One triangle. An L1 distance takes two instructions where a product takes one. Networks have two hidden layers."""
    functions = {"linear": 0, "poly": 0, "fourier": 0, "rbf": 1, "laplace-l1": 1, "ntk": 4, "nngp": 4}.get(kernel, 2)
    return Work(flops=m * m * d * (2 if kernel == "laplace-l1" else 1), functions=functions * m * m / 2, memory=8 * m * m)


def eigen(m: int, c: int, vectors: bool = True) -> Work:
    """The steps of docs/numerics.md. The secular equations take about 14 divisions for each entry of the matrix."""
    values = Work(flops=4 / 3 * m**3 + 340 * m * m, divisions=14 * m * m)
    return values + (Work(flops=16 / 3 * m**3 + 2 * m * m * c, memory=8 * m * m) if vectors else Work(flops=8 * m * m * c))


def roots(m: int, settings: int) -> Work:
    """Six passes over the modes find a setting's effective ridge and its sums."""
    return Work(divisions=6 * m * settings)


def fits(m: int, tested: int, c: int, ridges: int) -> Work:
    """Predictions and variances at the tested points for so many effective ridges, in one sweep of the eigenvectors."""
    return Work(flops=2 * m * tested * (c + 2) * ridges, swept=8 * m * tested)


def curve(m: int, c: int, settings: int = 20, points: int = 0) -> Work:
    """With points, eg_fresh too: a fit for each setting, or 100 fits and a blend of 16 for each."""
    if not points:
        return roots(m, settings)
    blends = Work(flops=4 * 16 * points * settings)
    return 2 * roots(m, settings) + fits(m, points, c, min(settings, 100)) + blends


def trial(m: int, c: int, sizes: list[int]) -> Work:
    """One Cholesky factorisation, then a solve and a prediction for each size, from one sweep of the training rows."""
    p = max(sizes)
    return Work(flops=p**3 / 3 + sum(2 * c * n * (n + m) for n in sizes), swept=8 * p * m)
