"""The cases of the validation: krr's forecast from a pilot, beside real fits that are scored on the other rows."""

import io
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from problems import KERNELS, Floats, Problem, Rows
from truth import MULTIPLES, Truth

SETTINGS = (("laplace", "0.001"), ("laplace", "best"), ("rbf", "0.001"), ("rbf", "0.1"), ("rbf", "best"), ("wide rbf", "best"))
SHIFTS = 6


@dataclass
class Bench:
    krr: str
    problem: Problem
    truth: Truth
    folder: Path
    pilots: int

    def write(self, name: str, x: Floats, **columns: object) -> str:
        pq.write_table(
            pa.table({"x": pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])} | columns),
            self.folder / name,
            compression="none",
        )
        return str(self.folder / name)

    def forecast(self, pilot: Rows, kernel: str, ridge: str, flags: list[str], weights: Floats | None = None) -> pd.DataFrame:
        p = self.problem
        file = self.write(
            "pilot.parquet",
            p.x[pilot],
            y=p.answer[pilot],
            g=p.group[pilot],
            w=np.ones(len(pilot)) if weights is None else weights,
        )
        command = [
            self.krr,
            "run",
            file,
            "--label" if p.classes else "--target",
            "y",
            "--features",
            "x",
            "--quiet",
            "--threads",
            "1",
        ]
        command += ["--kernel", kernel.split()[-1], "--bandwidth", str(KERNELS[kernel][0] * p.median_distance), "--ridge", ridge]
        command += ["--group", "g" if p.group.max() + 1 < len(p.x) else "none", *flags]
        command += ["--samples", ",".join(str(round(multiple * p.pilot_rows)) for multiple in MULTIPLES)]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode:
            sys.exit(done.stderr.decode())
        return pd.read_parquet(io.BytesIO(done.stdout)).assign(multiple=MULTIPLES, kernel=kernel, setting=f"{kernel}, {ridge}")

    def case(self, kind: str, number: int, kernel: str, ridge: str, metric: str = "") -> pd.DataFrame:
        """Every case has a pilot of its own. Its number also picks the shift."""
        p = self.problem
        rng = np.random.default_rng(zlib.crc32(f"{kind} {number} {kernel} {ridge} {metric}".encode()))
        pilot, metric = p.pilot(rng), metric or ("accuracy" if p.classes else "mae")
        outside = ~np.isin(p.group, p.group[pilot]) * 1.0
        tilt = np.ones(len(p.x)) if kind == "none" else p.tilt(number % SHIFTS)
        weights, flags = outside * tilt, ["--metric", metric]
        drawn = rng.choice(len(p.x), p.pilot_rows, p=weights / weights.sum())
        if kind == "test measure":
            flags += ["--test-weight", "w"]
        elif kind == "test rows":
            flags += ["--test", self.write("test.parquet", p.x[drawn], y=p.answer[drawn])]
        elif kind == "no answers":
            flags += ["--test", self.write("test.parquet", p.x[drawn])]
        rows = self.forecast(pilot, kernel, ridge, flags, tilt[pilot])
        at = list(zip(rows["samples"], rows["ridge"], strict=True))
        rows[["true_estimate", "true_score"]] = [self.truth.scores(kernel, size, chosen, weights, metric) for size, chosen in at]
        if kind == "no answers":
            rows["unshifted"] = self.forecast(pilot, kernel, ridge, ["--metric", metric])["estimate"]
        return rows.assign(shift=kind)

    def curves(self) -> Iterator[pd.DataFrame]:
        for kernel, ridge in SETTINGS:
            for number in range(self.pilots):
                yield self.case("none", number, kernel, ridge)

    def metrics(self) -> Iterator[pd.DataFrame]:
        others = ["balanced-accuracy"] + ["auc"] * (self.problem.y.shape[1] == 1) if self.problem.classes else ["rmse", "r2"]
        for metric in others:
            for number in range(self.pilots):
                yield self.case("none", number, *SETTINGS[0], metric)

    def shifts(self, kinds: tuple[str, ...] = ("test rows", "test measure")) -> Iterator[pd.DataFrame]:
        for kernel, ridge in (SETTINGS[0], SETTINGS[3]):
            for kind in kinds:
                for number in range(SHIFTS):
                    yield self.case(kind, number, kernel, ridge)

    def unlabelled(self) -> Iterator[pd.DataFrame]:
        return self.shifts(("no answers",))

    def departures(self) -> Iterator[pd.DataFrame]:
        """Labelled rows from one half of a component and test rows from the far fifth, or images moved by two pixels."""
        p, rows = self.problem, self.problem.pilot_rows
        for along in np.r_[p.components, -p.components]:
            pilot, far = np.flatnonzero(along < np.median(along))[:rows], np.flatnonzero(along > np.quantile(along, 0.8))[:rows]
            yield self.forecast(pilot, *SETTINGS[0], ["--test", self.write("test.parquet", p.x[far])]).assign(shift="far rows")
        for axis in (1, 2) if p.name == "mnist" else ():
            moved = np.roll(p.x[-rows:].reshape(-1, 28, 28), 2, axis).reshape(rows, -1)
            yield self.forecast(np.arange(rows), *SETTINGS[0], ["--test", self.write("test.parquet", moved)]).assign(
                shift="moved images"
            )


STUDIES: dict[str, Callable[[Bench], Iterator[pd.DataFrame]]] = {
    study.__name__: study for study in (Bench.curves, Bench.metrics, Bench.shifts, Bench.unlabelled, Bench.departures)
}
