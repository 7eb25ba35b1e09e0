"""Compare "krr select" with random rows, on rows that it never saw. Prints the tables in the manual.

    KRR_DATA=FOLDER python bench/selection.py next|subset [REPEATS]      with krr on the PATH

"next" chooses what to label next, and "subset" what to train on. krr prepares the features and chooses; numpy fits and scores.
"""

import os
import shlex
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet
from harness import Bench
from peers import Array
from sklearn.metrics import euclidean_distances

POOL, UNSEEN, SIZES, RANDOM_SETS, RIDGE = 1000, 1500, (10, 30, 100, 300), 20, 1e-3

LABELLED, CHOSEN, LARGEST_POOL, TESTED = 1000, 500, 40_000, 5000

# The arguments of ingest, with {0} for the folder of datasets.
MNIST = "{0}/mnist/train-images-idx3-ubyte.gz --label-file {0}/mnist/train-labels-idx1-ubyte.gz"
DATASETS = {
    "MNIST": MNIST,
    "Letters": "{0}/tabular/letter.csv.gz --label lettr",
    "Adult": "{0}/tabular/adult.data.gz --label last",
    "Housing": "{0}/tabular/housing.csv --target median_house_value",
    "Diamonds": "{0}/tabular/diamonds.csv.gz --target price",
}
# For subsets, the kernel too.
PROBLEMS = {
    "MNIST, ten classes": (MNIST, "laplace"),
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
    table = pyarrow.parquet.read_table(bench.scratch / "gram.parquet")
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


def subsets(bench: Bench, repeats: int) -> None:
    print("| Data | Labels |", *(f"P = {size} |" for size in SIZES))
    print("|---|---|" + "--:|" * len(SIZES))
    for name, (arguments, kernel) in PROBLEMS.items():
        source = arguments.format(shlex.quote(str(bench.data)))
        splits = np.array([ratios(bench, source, kernel, seed) for seed in range(repeats)])
        for labels, mean, worst in zip(("used", "ignored"), splits.mean(0), splits.max(0), strict=True):
            print(f"| {name} | {labels} |", *(f"{m:.2f} ({w:.2f}) |" for m, w in zip(mean, worst, strict=True)), flush=True)


def errors_after(bench: Bench, x: Array, y: Array, classes: bool, seed: int) -> list[float]:
    """On one split: the error rate, or the RMSE, after adding 500 random rows, 1,000 random rows and 500 chosen ones."""
    rng = np.random.default_rng(seed)
    tested, labelled, pool, _ = np.split(rng.permutation(len(x)), np.cumsum([TESTED, LABELLED, LARGEST_POOL]))
    answers = y.argmax(1) if y.shape[1] > 1 else y[:, 0]
    np.savez(bench.scratch / "split.npz", x=x[labelled], y=answers[labelled], pool=x[pool])
    flag = "--label-file" if classes else "--target-file"
    select = f"krr select split.npz:x {flag} split.npz:y --pool split.npz:pool --samples {CHOSEN} --format csv"
    ids = bench.process(select, "id").answer
    bandwidth = np.median(euclidean_distances(x[labelled]))

    def error(added: list[int]) -> float:
        rows = np.concatenate([labelled, pool[added]])
        k, k_tested = (np.exp(-euclidean_distances(x[part], x[rows]) / bandwidth) for part in (rows, tested))
        f = k_tested @ np.linalg.solve(k + RIDGE * np.eye(len(rows)), y[rows])
        if not classes:
            return float(np.sqrt(np.mean((f - y[tested]) ** 2)))
        return float(np.mean((f.argmax(1) if y.shape[1] > 1 else np.sign(f[:, 0])) != answers[tested]))

    return [error(list(range(CHOSEN))), error(list(range(2 * CHOSEN))), error([int(i) for i in ids])]


def next_rows(bench: Bench, repeats: int) -> None:
    print("| Data | 500 random | 1,000 random | 500 chosen |\n|---|--:|--:|--:|")
    for name, arguments in DATASETS.items():
        bench.process(f"krr ingest {arguments.format(shlex.quote(str(bench.data)))} --group none -o data.parquet")
        table = pyarrow.parquet.read_table(bench.scratch / "data.parquet")
        x, y = (np.stack(table[column].to_numpy()) for column in "xy")
        classes = "--label" in arguments
        errors = np.mean([errors_after(bench, x, y, classes, seed) for seed in range(repeats)], axis=0)
        print(f"| {name} |", *(f"{error:.2%} |" if classes else f"{error:,.0f} |" for error in errors), flush=True)


def main() -> None:
    table, repeats = {"next": next_rows, "subset": subsets}[sys.argv[1]], int(sys.argv[2]) if len(sys.argv) > 2 else 5
    with tempfile.TemporaryDirectory() as scratch:
        table(Bench(Path(os.environ["KRR_DATA"]).resolve(), Path(scratch)), repeats)


if __name__ == "__main__":
    main()
