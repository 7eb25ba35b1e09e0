"""Compare the test error of krr fit with that of scipy's Cholesky factorisation, at 16,000 rows.

Usage: python bench/large_accuracy.py DATA [DATASET…] [--kernel K…] [--ridge X…], with krr on the PATH.
The exit status is 1 if an error is more than 0.3% from Cholesky's.
"""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from peers import Array
from scipy import linalg

ROWS, TEST_ROWS = 16_000, 4000

DATASETS = {
    "mnist": ["mnist/train-images-idx3-ubyte.gz", "--label-file", "mnist/train-labels-idx1-ubyte.gz"],
    "housing": ["tabular/housing.csv", "--target", "median_house_value"],
    "diamonds": ["tabular/diamonds.csv.gz", "--target", "price"],
}


def matrix(path: Path, name: str) -> Array:
    column = pq.read_table(path, columns=[name])[name]
    values: Array = column.combine_chunks().flatten().to_numpy().reshape(len(column), -1)
    return values


def kernel_matrix(kernel: str, bandwidth: float, a: Array, b: Array) -> Array:
    k: Array = np.empty((len(a), len(b)))
    norms = (b * b).sum(1)
    for i in range(0, len(a), 64):
        own = (a[i : i + 64] ** 2).sum(1)[:, None]
        squares = own + norms - 2 * a[i : i + 64] @ b.T
        squares[squares < 1e-13 * own] = 0  # copies, which rounding would set apart
        k[i : i + 64] = np.exp(-squares / (2 * bandwidth**2) if kernel == "rbf" else -np.sqrt(squares) / bandwidth)
    return k


def compare(x: Array, y: Array, kernel: str, ridge: float, folder: Path) -> tuple[str, bool]:
    """The cells of one case's row, and whether all is well with it."""
    flags = f"x.npy --target-file y.npy --no-center --kernel {kernel} --ridge {ridge} -o model.parquet"
    fit = subprocess.run(["krr", "fit", *flags.split()], cwd=folder, capture_output=True, text=True, check=False)
    if fit.returncode:
        return f"| | {fit.stderr.strip()}", "did not converge" in fit.stderr
    history = subprocess.check_output(["krr", "show", "model.parquet", "--history"], cwd=folder, text=True)
    bandwidth, steps = float(re.findall(r"--bandwidth (\S+)", history)[0]), re.findall(r"in (\d+) steps", history)
    k = kernel_matrix(kernel, bandwidth, x[:ROWS], x[:ROWS])
    k.flat[:: ROWS + 1] += ridge
    exact = linalg.cho_solve(linalg.cho_factor(k.T, overwrite_a=True, check_finite=False), y[:ROWS], check_finite=False)
    del k
    test = kernel_matrix(kernel, bandwidth, x[ROWS:], x[:ROWS])
    ours, theirs = (
        ((test @ alpha - y[ROWS:]) ** 2).sum(1).mean() for alpha in (matrix(folder / "model.parquet", "dual_coef"), exact)
    )
    return f"{''.join(steps)} | {theirs:.6g} | {ours / theirs - 1:+.3%}", bool(abs(ours / theirs - 1) <= 0.003)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("datasets", nargs="*", default=list(DATASETS))
    parser.add_argument("--kernel", nargs="+", choices=["laplace", "rbf"], default=["laplace", "rbf"])
    parser.add_argument("--ridge", nargs="+", type=float, default=[1e-6, 1e-3, 1])
    args, passed = parser.parse_args(), True
    print("| Dataset | Kernel | Ridge | Steps | Cholesky's error | krr's, beside it |\n|---|---|--:|--:|--:|--:|")
    for name in args.datasets:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            subprocess.run(["krr", "ingest", *DATASETS[name], "-q", "-o", folder / "all.parquet"], cwd=args.data, check=True)
            x, y = (matrix(folder / "all.parquet", column) for column in "xy")
            rows = np.random.default_rng(0).permutation(len(x))[: ROWS + TEST_ROWS]
            x, y = x[rows], y[rows]
            np.save(folder / "x.npy", x[:ROWS])
            np.save(folder / "y.npy", y[:ROWS])
            for kernel, ridge in itertools.product(args.kernel, args.ridge):
                cells, well = compare(x, y, kernel, ridge, folder)
                print(f"| {name} | {kernel} | {ridge:g} | {cells} |", flush=True)
                passed &= well
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
