"""Whole files with no flags for their size: the theory on a pilot, and real fits far past it."""

import shlex
from dataclasses import replace

import numpy as np
import peers
from harness import Bench, Job, Measured

from jobs.fit import numpy_mnist


def mnist(bench: Bench) -> Measured:
    """The whole curve to 60,000 images. The answer is the last row's squared error and accuracy."""
    folder = shlex.quote(str(bench.data / "mnist"))
    run = bench.process(
        f"krr run {folder}/train-images-idx3-ubyte.gz --label-file {folder}/train-labels-idx1-ubyte.gz"
        f" --test {folder}/t10k-images-idx3-ubyte.gz --test-label-file {folder}/t10k-labels-idx1-ubyte.gz"
        f" --bandwidth {peers.BANDWIDTH} --ridge {peers.RIDGE} -o curve.parquet"
    )
    estimate, score = (bench.process("krr show curve.parquet --format csv", c).answer[-1] for c in ("estimate", "score"))
    return replace(run, answer=[estimate, score])


def table(name: str, file: str, answer: str) -> Job:
    def ours(bench: Bench) -> Measured:
        return bench.process(f"krr run {shlex.quote(str(bench.data / 'tabular' / file))} {answer} --format csv", "score")

    return Job(f"run-{name}", ours, repeats=1, large=True)


def long_file(millions: int) -> Job:
    """Eight standard normal features and a noisy, smooth target."""

    def ours(bench: Bench) -> Measured:
        import pyarrow as pa
        import pyarrow.parquet as pq

        if not (path := bench.scratch / f"long-{millions}.parquet").exists():
            rng, names = np.random.default_rng(0), [*"abcdefgh", "y"]
            with pq.ParquetWriter(path, pa.schema((name, pa.float64()) for name in names)) as writer:
                for _ in range(millions):
                    x = rng.normal(size=(9, 1_000_000))
                    x[8] = np.sin(x[0]) + x[1] * x[2] + 0.1 * x[8]
                    writer.write_table(pa.table(list(x), names=names))
        return bench.process(f"krr run {path.name} --target y --format csv", "score")

    return Job(f"run-{millions}-million", ours, repeats=1, large=True)


JOBS = [
    Job("run-mnist", mnist, numpy_mnist, ratio=1.5, tolerance=5e-3, repeats=1, large=True),
    table("diamonds", "diamonds.csv.gz", "--target price"),
    table("adult", "adult.data.gz", "--label last"),
    long_file(1),
    long_file(10),
]
