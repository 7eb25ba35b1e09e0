"""Compare "krr select" with random rows, on rows that it never saw. Prints the table in docs/shift.md.

    KRR_DATA=FOLDER python bench/selection.py      with krr on the PATH

krr makes the kernel and chooses among a pool of rows; numpy fits and scores on the others.
"""

import os
import shlex
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet
from harness import Bench
from peers import Array

POOL, UNSEEN, SIZES, SPLITS, RANDOM_SETS, RIDGE = 1000, 1500, (10, 30, 100, 300), 5, 20, 1e-3

# The arguments of ingest, with {0} for the folder of datasets, and the kernel.
PROBLEMS = {
    "MNIST, ten classes": ("{0}/mnist/train-images-idx3-ubyte.gz --label-file {0}/mnist/train-labels-idx1-ubyte.gz", "laplace"),
    "Housing": ("{0}/tabular/housing.csv --target median_house_value", "laplace"),
    "Housing, `rbf`": ("{0}/tabular/housing.csv --target median_house_value", "rbf"),
    "Abalone": ("{0}/tabular/abalone.data --target Rings", "laplace"),
    "White wine": ("{0}/tabular/winequality-white.csv --target quality --unique", "laplace"),
}


def unseen_error(k: Array, y: Array, rows: list[int], unseen: list[int]) -> float:
    alpha = np.linalg.solve(k[np.ix_(rows, rows)] + RIDGE * np.eye(len(rows)), y[rows])
    return float(((k[np.ix_(unseen, rows)] @ alpha - y[unseen]) ** 2).sum(1).mean())


def ratios(bench: Bench, source: str, kernel: str, seed: int) -> list[list[float]]:
    """On one split: the error of the chosen rows over that of random ones, with labels and without, at each size."""
    bench.process(f"krr ingest {source} --subsample {POOL + UNSEEN} --seed {seed} | krr gram --kernel {kernel} -o gram.parquet")
    table = pyarrow.parquet.read_table(bench.scratch / "gram.parquet")  # type: ignore[no-untyped-call]
    k, y = (np.stack(table[name].to_numpy()) for name in "ky")
    ids, rng = table["id"].to_pylist(), np.random.default_rng(seed)
    order = rng.permutation(len(ids)).tolist()
    pool, unseen = order[:POOL], order[POOL:]
    (bench.scratch / "pool.csv").write_text("id,weight\n" + "".join(f"{ids[row]},1\n" for row in pool))
    select = f"krr select gram.parquet --train-measure pool.csv --test-measure pool.csv --ridge {RIDGE} --format csv"

    def chosen(flags: str) -> float:
        return unseen_error(k, y, [ids.index(int(i)) for i in bench.process(f"{select} {flags}", "id").answer], unseen)

    def random(size: int) -> float:
        return float(np.mean([unseen_error(k, y, rng.permutation(pool)[:size].tolist(), unseen) for _ in range(RANDOM_SETS)]))

    baseline = {size: random(size) for size in SIZES}
    return [[chosen(f"--samples {size} {flag}") / baseline[size] for size in SIZES] for flag in ("", "--ignore-labels")]


def main() -> None:
    print("| Data | Labels |", *(f"P = {size} |" for size in SIZES))
    print("|---|---|" + "--:|" * len(SIZES))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(os.environ["KRR_DATA"]).resolve(), Path(scratch))
        for name, (arguments, kernel) in PROBLEMS.items():
            source = arguments.format(shlex.quote(str(bench.data)))
            splits = np.array([ratios(bench, source, kernel, seed) for seed in range(SPLITS)])
            for labels, mean, worst in zip(("used", "ignored"), splits.mean(0), splits.max(0), strict=True):
                print(f"| {name} | {labels} |", *(f"{m:.2f} ({w:.2f}) |" for m, w in zip(mean, worst, strict=True)), flush=True)


if __name__ == "__main__":
    main()
