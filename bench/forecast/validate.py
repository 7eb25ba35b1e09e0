"""Checks krr's forecasts against real fits, and prints the tables of docs/forecast.md.

    python bench/forecast/validate.py --krr ./krr --data "$KRR_DATA" --cache /tmp/krr-forecast

It exits with 1 when a target is missed. The real fits take about three
CPU-minutes and are kept in the cache folder; the forecasts take about two.
"""

import argparse
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import problems
import report
import truth
from problems import Floats, Problem

PILOT_ROWS = 1000


def forecasts(krr: str, pilot: Path, problem: Problem, kernel: str, errors: Floats) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One pilot's rows at the main ridges and at the best, beside the true errors, which are by size and ridge."""

    def call(*arguments: str, stdin: bytes = b"") -> bytes:
        done = subprocess.run([krr, *arguments, "--quiet"], input=stdin, capture_output=True, check=False)
        if done.returncode:
            sys.exit(done.stderr.decode())
        return done.stdout

    def table(*arguments: str, stdin: bytes = b"") -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(call(*arguments, "--samples", ",".join(map(str, truth.SIZES)), stdin=stdin)))

    unit = problem.mean_diagonal(kernel)
    kernel_flags = ["--kernel", kernel] + ([] if kernel == "ntk" else ["--bandwidth", str(problem.bandwidth)])
    ridge_flags = ["--ridge", ",".join(map(str, unit * truth.GRID[truth.MAIN]))]
    spectrum = call("eigen", stdin=call("gram", str(pilot), *kernel_flags))
    checked = table("run", str(pilot), *kernel_flags, *ridge_flags)
    rows = table("curve", *ridge_flags, stdin=spectrum).merge(checked, on=["samples", "ridge"], suffixes=("", "_run"))
    rows["ridge"] /= unit
    rows["truth"] = errors[np.searchsorted(truth.SIZES, rows["samples"]), np.searchsorted(truth.GRID, 0.99 * rows["ridge"])]

    best = table("curve", "--ridge", "best", stdin=spectrum).query("samples <= @PILOT_ROWS")
    best["regret"] = [
        np.interp(np.log(max(ridge / unit, truth.GRID[0])), np.log(truth.GRID), by_ridge) / by_ridge.min() - 1
        for ridge, by_ridge in zip(best["ridge"], errors, strict=False)
    ]
    return rows.dropna(subset="truth"), best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--krr", default="krr", help="the program to check")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds mnist/, cifar10/ and tabular/")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the real fits, and for every case as CSV")
    parser.add_argument("--pilots", type=int, default=10)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    pilot = args.cache / "pilot.parquet"
    cases, bests = [], []
    for name in problems.DATASETS:
        problem = problems.load(name, args.data)
        by_row = truth.cached(problem, args.cache)
        for seed in range(args.pilots):
            print(f"{name}, pilot {seed}", file=sys.stderr)
            order = np.random.default_rng([2, seed]).permutation(len(problem.x))
            inside, outside = order[:PILOT_ROWS], order[PILOT_ROWS:]
            pd.DataFrame({"x": list(problem.x[inside]), "y": list(problem.y[inside])}).to_parquet(pilot)
            scored = outside[np.isfinite(by_row[0, 0, 0, outside])]
            for kernel, errors in zip(problems.KERNELS, by_row[..., scored].mean(-1), strict=True):
                rows, best = forecasts(args.krr, pilot, problem, kernel, errors)
                cases.append(rows.assign(data=name, kernel=kernel, pilot=seed))
                bests.append(best.assign(data=name, kernel=kernel, pilot=seed))
    all_cases, all_bests = pd.concat(cases, ignore_index=True), pd.concat(bests, ignore_index=True)
    all_cases.to_csv(args.cache / "cases.csv", index=False)
    all_bests.to_csv(args.cache / "best.csv", index=False)
    return 0 if report.show(all_cases, all_bests, PILOT_ROWS) else 1


if __name__ == "__main__":
    sys.exit(main())
