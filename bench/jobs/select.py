"""500 rows to label from a pool of a million, beside margin sampling in scikit-learn."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from harness import Answer, Bench, Job, Measured
from peers import RIDGE

LABELLED, POOL, FEATURES, CLASSES, CHOSEN, BATCH, GAMMA = 1000, 1_000_000, 128, 10, 500, 2000, 1 / 256


def make_files(bench: Bench) -> None:
    """Ten Gaussian classes that overlap. The pool is in single precision, as embeddings are."""
    if (bench.scratch / "pool.npy").exists():
        return
    rng = np.random.default_rng(0)
    centres, label = rng.normal(scale=0.3, size=(CLASSES, FEATURES)), rng.integers(CLASSES, size=LABELLED)
    np.savez(bench.scratch / "labelled.npz", x=centres[label] + rng.normal(size=(LABELLED, FEATURES)), y=label)
    with (bench.scratch / "pool.npy").open("wb") as pool:  # in parts, since a child's peak memory starts from its parent's
        np.lib.format.write_array_header_1_0(pool, {"descr": "<f4", "fortran_order": False, "shape": (POOL, FEATURES)})
        for _ in range(POOL // BATCH):
            pool.write((centres[rng.integers(CLASSES, size=BATCH)] + rng.normal(size=(BATCH, FEATURES))).astype("<f4").tobytes())


def ours(bench: Bench) -> Measured:
    """The whole process. The answer is the largest margin on its shortlist, which has eight rows for each one chosen."""
    make_files(bench)
    run = bench.process(
        f"krr select labelled.npz:x --label-file labelled.npz:y --pool pool.npy --samples {CHOSEN}"
        f" --kernel rbf --gamma {GAMMA} --ridge {RIDGE} -o chosen.csv"
    )
    return replace(run, answer=[float(m) for m in re.findall(r"margin up to ([\d.e-]+)", (bench.scratch / "stderr").read_text())])


def peer(bench: Bench) -> Callable[[], Answer]:
    """Plain margin sampling, which does nothing about near copies."""
    from sklearn.kernel_ridge import KernelRidge

    def work() -> Answer:
        labelled, pool = np.load(bench.scratch / "labelled.npz"), np.load(bench.scratch / "pool.npy", mmap_mode="r")
        model = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=GAMMA).fit(labelled["x"], np.eye(CLASSES)[labelled["y"]])
        margins = np.empty(POOL)
        for start in range(0, POOL, BATCH):
            top = np.partition(model.predict(pool[start : start + BATCH]), -2, axis=1)
            margins[start : start + BATCH] = top[:, -1] - top[:, -2]
        return [float(np.partition(margins, 8 * CHOSEN - 1)[8 * CHOSEN - 1])]

    return work


# The summary gives the margin to four digits.
JOBS = [Job("select-million", ours, peer, 2, 2000, tolerance=1e-3, repeats=2)]
