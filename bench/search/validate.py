"""Score the choices of --kernel best, and its forecasts, on rows outside the pilot. The truth is numpy's alone.

PYTHONPATH=bench/forecast python bench/search/validate.py --data DIR --cache DIR
"""

import argparse
import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from problems import Floats, Problem, load, squared_distances
from scipy.spatial.distance import cdist

DATASETS = ("mnist", "letters", "adult", "housing", "diamonds")
KERNELS = ("laplace", "laplace-l1", "matern32", "matern52", "rbf")
MULTIPLES = (0.25, 0.5, 1, 2, 4)
RIDGES = np.logspace(-8, 2, 21)
PILOT, TESTED = 1000, 8000


def radial(kernel: str, z: Floats) -> Floats:
    """A kernel at distances in units of its bandwidth."""
    if kernel == "rbf":
        return np.exp(-z * z / 2)
    if kernel == "matern32":
        return (1 + 3**0.5 * z) * np.exp(-(3**0.5) * z)
    if kernel == "matern52":
        return (1 + 5**0.5 * z + 5 / 3 * z * z) * np.exp(-(5**0.5) * z)
    return np.exp(-z)


class Pilot:
    """Random rows to train on, followed by others to test on."""

    def __init__(self, problem: Problem, seed: int) -> None:
        rows = np.random.default_rng(seed).permutation(len(problem.x))[: PILOT + TESTED]
        self.classes, self.x, self.answer, self.y = problem.classes, problem.x[rows], problem.answer[rows], problem.y[rows]
        if not self.classes:
            self.y = self.y - self.y[:PILOT].mean(0)
        self.known: dict[bool, Floats] = {}

    def distances(self, kernel: str) -> Floats:
        l1 = kernel == "laplace-l1"
        if l1 not in self.known:
            self.known[l1] = (
                cdist(self.x, self.x[:PILOT], "cityblock") if l1 else np.sqrt(squared_distances(self.x, self.x[:PILOT]))
            )
            np.fill_diagonal(self.known[l1], 0)
        return self.known[l1]

    def median(self, kernel: str) -> float:
        return float(np.median(self.distances(kernel)[np.triu_indices(PILOT, 1)]))

    def gram(self, kernel: str, bandwidth: float) -> Floats:
        if kernel in KERNELS:
            return radial(kernel, self.distances(kernel) / bandwidth)
        dots, squares = self.x @ self.x[:PILOT].T, (self.x**2).sum(1)
        over = squares[:, None] + squares[:PILOT] - dots if kernel == "tanimoto" else np.sqrt(np.outer(squares, squares[:PILOT]))
        k: Floats = dots / over
        return k

    def losses(self, kernel: str, bandwidth: float, ridges: Floats) -> Floats:
        """For each ridge, the error rate or the RMSE, and the squared error."""
        k, y = self.gram(kernel, bandwidth), self.y[PILOT:, None]
        values, vectors = np.linalg.eigh(k[:PILOT])
        alpha = np.tensordot(vectors, (vectors.T @ self.y[:PILOT])[:, None] / (values[:, None] + ridges)[..., None], 1)
        f = np.tensordot(k[PILOT:], alpha, 1)
        squared = ((f - y) ** 2).sum(2).mean(0)
        wrong = (f.argmax(2) != y.argmax(2)) if y.shape[2] > 1 else (f * y <= 0)[..., 0]
        return np.asarray(np.c_[wrong.mean(0) if self.classes else np.sqrt(squared), squared])

    def run(self, krr: str, folder: Path) -> pd.Series:
        """The row of krr's curve at the pilot's size."""
        np.save(folder / "x.npy", self.x[:PILOT])
        np.save(folder / "y.npy", self.answer[:PILOT])
        answers = "--label-file" if self.classes else "--target-file"
        flags = f"run x.npy {answers} y.npy --scale none --kernel best --samples {PILOT} --format csv"
        done = subprocess.run([krr, *flags.split()], cwd=folder, check=True, capture_output=True, text=True)
        return pd.read_csv(io.StringIO(done.stdout)).iloc[0]


def grid(pilot: Pilot, file: Path) -> Floats:
    """The loss of every candidate, by kernel, bandwidth and ridge."""
    if not file.exists():
        np.save(file, [[pilot.losses(k, m * pilot.median(k), RIDGES)[:, 0] for m in MULTIPLES] for k in KERNELS])
    losses: Floats = np.load(file)
    return losses


def trial(pilot: Pilot, krr: str, folder: Path, candidates: Floats | None) -> dict[str, object]:
    row = pilot.run(krr, folder)
    loss, squared = pilot.losses(row.kernel, row.bandwidth, np.array([row.ridge]))[0]
    score = 1 - loss if pilot.classes else loss
    found = {
        "kernel": row.kernel,
        "multiple": row.bandwidth / pilot.median(row.kernel),
        "forecast / truth": (1 - row.score if pilot.classes else row.score) / loss,
        "covered": row.score_low <= score <= row.score_high,
        "squared forecast / truth": row.estimate / squared,
        "squared covered": row.estimate_low <= squared <= row.estimate_high,
        "uncorrected / truth": row.measured / squared,
    }
    if candidates is not None:
        default = candidates[0, MULTIPLES.index(1), np.abs(np.log(RIDGES / 1e-3)).argmin()]
        found |= {"choice / best": loss / min(loss, candidates.min()), "choice / default": loss / default}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="keeps each pilot's results; empty it after a change to krr")
    parser.add_argument("--krr", default="krr")
    parser.add_argument("--pilots", type=int, default=16)
    parser.add_argument("--ranked", type=int, default=4, help="how many of them have every candidate scored")
    args = parser.parse_args()
    trials = []
    for name in args.datasets:
        problem = load(name, args.data)
        for seed in range(args.pilots):
            if not (file := args.cache / f"trial-{name}-{seed}.csv").exists():
                pilot = Pilot(problem, seed)
                candidates = grid(pilot, args.cache / f"grid-{name}-{seed}.npy") if seed < args.ranked else None
                pd.DataFrame([{"dataset": name} | trial(pilot, args.krr, args.cache, candidates)]).to_csv(file, index=False)
            trials.append(pd.read_csv(file))
    table = pd.concat(trials).drop(columns=["kernel", "multiple"])
    table = pd.concat([table, table.assign(dataset="all")])
    summary = {column: "median" if column == "choice / best" else "mean" for column in table.columns[1:]}
    by_dataset = table.groupby("dataset", sort=False)
    print(by_dataset.agg(summary).assign(**{"worst / default": by_dataset["choice / default"].max()}).round(3).to_string())


if __name__ == "__main__":
    main()
