"""Whole processes, from a dataset table to a learning curve."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import peers
import scipy.linalg
from harness import Answer, Bench, Job, Measured

KERNEL = f"--bandwidth {peers.BANDWIDTH}"


def curve_flags(size: int) -> str:
    return f"--samples 10:{size}:20 --ridge {peers.RIDGE} --format csv"


def peer(bench: Bench, size: int) -> Callable[[], Answer]:
    """Features to eg at 20 sizes. The target's coefficients need the eigenvectors."""
    x, y = peers.digits(bench.data, size)

    def work() -> Answer:
        s, u = scipy.linalg.eigh(peers.laplace(x).T, driver="evd", overwrite_a=True, check_finite=False)
        eta, power = s / size, ((u.T @ y) ** 2).sum(1) / size
        errors = []
        for samples in peers.sizes(size):
            kappa = peers.solve_kappa(eta, samples, peers.RIDGE)
            gamma = samples * np.sum((eta / (samples * eta + kappa)) ** 2)
            errors.append(kappa**2 / (1 - gamma) * np.sum(power / (samples * eta + kappa) ** 2))
        return errors

    return work


def curve_job(name: str, line: str, size: int, ratio: float | None) -> Job:
    """LINE is a command with {} for the dataset; the curve's flags follow it."""

    def ours(bench: Bench) -> Measured:
        return bench.process(f"{line.format(bench.mnist(size))} {curve_flags(size)}", "eg")

    large = size > 6000
    return Job(f"{name}-{size}", ours, lambda bench: peer(bench, size), ratio, repeats=1 if large else 3, large=large)


def values_only(size: int, ratio: float | None) -> Job:
    return curve_job("run-values-only", f"krr run {{}} {KERNEL} --pilot all --values-only", size, ratio)


def default_run(size: int, ratio: float | None) -> Job:
    """The command as users type it, real fits included. The curve's flags spell out the defaults."""
    return replace(curve_job("run", f"krr run {{}} {KERNEL}", size, ratio), megabytes=8 * size * (2 * size + 4800) / 1e6)


def best_ridge(size: int) -> Job:
    """The peer has one ridge, so the answer comes from a second run at that ridge."""
    fixed = default_run(size, 1.5)

    def ours(bench: Bench) -> Measured:
        timed = bench.process(f"krr run {bench.mnist(size)} {KERNEL} --ridge best --format csv")
        return replace(timed, answer=fixed.ours(bench).answer)

    return replace(fixed, name=f"run-best-ridge-{size}", ours=ours)


def against_learning_curve(size: int) -> Job:
    def ours(bench: Bench) -> Measured:
        run = bench.process(f"krr run {bench.mnist(size)} {KERNEL} {curve_flags(size)}", "estimate")
        return replace(run, answer=run.answer[:-1])

    return Job(
        f"run-learning-curve-{size}", ours, lambda bench: peers.learning_curve(bench.data, size), 3.5, tolerance=0.15, repeats=2
    )


def four_copies(size: int) -> Job:
    """Four runs at once on the same cores. The peer is the same four, one after another."""

    def runs(bench: Bench, then: str) -> Measured:
        apart = replace(bench, scratch=bench.scratch / "copies")  # as a peer, this must not write over its own output
        apart.scratch.mkdir(exist_ok=True)
        each = f"krr run ../{bench.mnist(size)} {KERNEL} -o $i.csv {then}"
        return apart.process(
            f"rm -f ?.csv; for i in 1 2 3 4; do {each} done; wait; ls 1.csv 2.csv 3.csv >&2 && cat 4.csv", "estimate"
        )

    return Job(
        f"run-four-copies-{size}",
        lambda bench: runs(bench, "&"),
        lambda bench: lambda: runs(bench, ";").answer,
        1 / 1.15,
        repeats=1,
    )


def on_one_thread(job: Job) -> Job:
    return replace(job, name=f"{job.name}-one-thread", peer=None, ratio=None, env={"GOMAXPROCS": "1"})


def stage(command: str, size: int, matrices: float) -> Job:
    """One stage between files, held to so many matrices of memory above the data."""

    def ours(bench: Bench) -> Measured:
        source = bench.mnist(size)
        if command == "eigen":
            source = bench.make(f"gram-{size}.parquet", f"krr gram {source} {KERNEL} -o gram-{size}.parquet")
        return bench.process(f"krr {command} {source} -o out.parquet")

    data = 784 if command == "gram" else 0
    return Job(f"{command}-file-{size}", ours, megabytes=8 * size * (matrices * size + data) / 1e6)


PIPE = f"krr ingest {{}} | krr gram {KERNEL} | krr eigen --values-only | krr curve"

JOBS = [
    values_only(4000, 2.5),
    values_only(5003, None),
    values_only(8000, 3),
    curve_job("pipe-values-only", PIPE, 4000, 1.8),
    default_run(4000, 2),
    default_run(8000, 2.7),
    best_ridge(4000),
    against_learning_curve(4000),
    four_copies(4000),
    on_one_thread(values_only(4000, None)),
    on_one_thread(default_run(4000, None)),
    stage("gram", 4000, 1.5),
    stage("eigen", 4000, 3.5),
    replace(values_only(20_000, None), peer=None, megabytes=5_000),
    replace(curve_job("run-no-fits", f"krr run {{}} {KERNEL} --pilot all --trials 0", 20_000, None), peer=None, megabytes=7_000),
]
