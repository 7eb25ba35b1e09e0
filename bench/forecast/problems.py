"""The datasets, kernels and shifts of the validation, in numpy alone, so that the truth owes nothing to krr."""

import gzip
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.int64]

# The law and the constants of the interval are chosen on one list, and reported on the other. Each has its pilot's rows.
REPORTED = dict.fromkeys(("mnist", "letters", "adult", "housing", "diamonds", "districts"), 1000)
CHOSEN_ON = dict.fromkeys(("cifar10", "abalone", "wine", "voices", "zeros", "friedman", "tiles", "skewed", "patients"), 250)
CHOSEN_ON["embedded"] = 500

# Each kernel's bandwidth, as a multiple of the median distance, and the ridge below which its fits no longer change.
KERNELS = {"laplace": (1, 1e-3), "rbf": (1, 1e-6), "wide rbf": (4, 1e-9)}


@dataclass(frozen=True)
class Problem:
    """A prepared dataset in random order, with each group's rows together. Classes are whole numbers."""

    name: str
    x: Floats
    answer: NDArray[Any]
    group: Rows

    @property
    def pilot_rows(self) -> int:
        return (REPORTED | CHOSEN_ON)[self.name]

    @property
    def classes(self) -> bool:
        return self.answer.dtype.kind == "i"

    @cached_property
    def y(self) -> Floats:
        if not self.classes:
            return self.answer[:, None]
        count = self.answer.max() + 1
        return 2.0 * self.answer[:, None] - 1 if count == 2 else np.eye(count)[self.answer]

    @cached_property
    def median_distance(self) -> float:
        return float(np.sqrt(np.median(squared_distances(self.x[:1000], self.x[:1000]))))

    @cached_property
    def components(self) -> Floats:
        """The first three principal components, standardised, a row each."""
        return standard(principal(self.x, 3)).T

    def tilt(self, shift: int) -> Floats:
        """The weight of each row under one of six shifts: up or down one of the components."""
        weights: Floats = np.exp((-1) ** shift * np.clip(self.components[shift // 2], -2, 2))
        return weights

    def pilot(self, rng: np.random.Generator) -> Rows:
        """Random rows, drawn a group at a time."""
        return np.argsort(rng.permutation(self.group.max() + 1)[self.group], kind="stable")[: self.pilot_rows]

    def gram(self, kernel: str, rows: int) -> Floats:
        """The kernel between the first rows and all."""
        out = squared_distances(self.x[:rows], self.x)
        scale = 1 / (KERNELS[kernel][0] * self.median_distance)
        for row in out:
            np.exp(-scale * np.sqrt(row) if kernel == "laplace" else -(scale**2) / 2 * row, out=row)
        return out


def squared_distances(a: Floats, b: Floats) -> Floats:
    squares: Floats = np.c_[-2 * a, (a**2).sum(1), np.ones(len(a))] @ np.c_[b, np.ones(len(b)), (b**2).sum(1)].T
    return np.abs(squares, out=squares)


def standard(x: NDArray[Any]) -> Floats:
    scaled: Floats = (x - x.mean(0)) / x.std(0)
    return scaled


def principal(x: Floats, count: int) -> Floats:
    x = x - x.mean(0)
    sample = x[:1000]
    axes = sample.T @ np.linalg.eigh(sample @ sample.T)[1][:, : -count - 1 : -1]
    scores: Floats = x @ (axes * np.sign(axes.sum(0)) / np.linalg.norm(axes, axis=0))
    return scores


def images(data: Path, part: str) -> tuple[Floats, Rows]:
    def read(name: str, offset: int) -> NDArray[np.uint8]:
        return np.frombuffer(gzip.decompress((data / f"mnist/{part}-{name}-ubyte.gz").read_bytes()), "u1", offset=offset)

    return read("images-idx3", 16).reshape(-1, 784)[:20000] / 255, read("labels-idx1", 8)[:20000].astype(np.int64)


def table(data: Path, name: str) -> tuple[Floats, NDArray[Any], Rows | None]:
    """A real table, less its gaps and copies. Districts is housing, grouped by squares of a twentieth of a degree."""
    file, target = {
        "letters": ("letter.csv.gz", "lettr"),
        "adult": ("adult.data.gz", 14),
        "housing": ("housing.csv", "median_house_value"),
        "districts": ("housing.csv", "median_house_value"),
        "diamonds": ("diamonds.csv.gz", "price"),
        "abalone": ("abalone.data", "Rings"),
        "wine": ("winequality-white.csv", "quality"),
        "voices": ("parkinsons_updrs.data", "total_UPDRS"),
    }[name]
    rows = pd.read_csv(data / "tabular" / file, sep=";" if name == "wine" else ",", header=None if name == "adult" else 0)
    rows = rows.drop(columns=["subject#", "motor_UPDRS"], errors="ignore").dropna()
    rows = rows.drop_duplicates([column for column in rows if column != target])
    answer = rows.pop(target)
    group = (
        rows.groupby([rows["longitude"] // 0.05, rows["latitude"] // 0.05]).ngroup().to_numpy() if name == "districts" else None
    )
    numbers = rows.select_dtypes("number").columns
    rows[numbers] = standard(rows[numbers].to_numpy(float))
    y = answer.to_numpy(float) if pd.api.types.is_numeric_dtype(answer) else pd.factorize(answer, sort=True)[0]
    return pd.get_dummies(rows).to_numpy(float), y, group


def source(name: str, data: Path, rng: np.random.Generator) -> tuple[Floats, NDArray[Any], Rows | None]:
    """Features, answers and groups. Four sets are made up, for what real data this small would not show."""
    u, z, noise = rng.random((8000, 8)), rng.normal(size=(8000, 6)), rng.normal(size=8000)
    match name:
        case "mnist":
            return *images(data, "train"), None
        case "embedded" | "zeros":  # a curve with plateaus, and an accuracy near 1
            x, digits = images(data, "t10k")
            return principal(x, 32), digits if name == "embedded" else (digits == 0).astype(np.int64), None
        case "cifar10":
            records = np.fromfile(data / "cifar10/train_first4000.bin", "u1").reshape(-1, 3073)
            return principal(records[:, 1:] / 255, 200), records[:, 0].astype(np.int64), None
        case "friedman":
            return (
                u,
                10 * np.sin(np.pi * u[:, 0] * u[:, 1]) + 20 * (u[:, 2] - 0.5) ** 2 + 10 * u[:, 3] + 5 * u[:, 4] + noise,
                None,
            )
        case "tiles":  # a curve that steepens
            return u[:, :3], (3 * u[:, :3]).astype(np.int64).sum(1) % 3, None
        case "skewed":  # heavy tails
            return z, np.exp(0.5 * z[:, 0] + 0.3 * z[:, 1] * np.tanh(z[:, 2]) + 0.25 * noise), None
        case "patients":  # a dozen groups in a pilot
            group = np.arange(8000) // 20
            return z[group] + u[:, :6], np.sin(z[group, 0]) + z[group, 1] + 0.5 * noise[group] + u[:, 7], group
    return table(data, name)


def load(name: str, data: Path) -> Problem:
    rng = np.random.default_rng(0)
    x, answer, group = source(name, data, rng)
    group = np.arange(len(x)) if group is None else group
    group = rng.permutation(group.max() + 1)[group]
    order = np.argsort(group, kind="stable")[:20000]
    return Problem(name, x[order], answer[order] if answer.dtype.kind == "i" else standard(answer[order]), group[order])
