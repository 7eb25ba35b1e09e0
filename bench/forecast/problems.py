"""The datasets and kernels of the validation, in numpy alone, so that the truth owes nothing to krr."""

import gzip
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.int64]

KERNELS = ("laplace", "rbf", "ntk")
DATASETS = ("cifar10", "abalone", "wine", "mnist", "housing")


@dataclass(frozen=True)
class Problem:
    """A prepared dataset. Every pilot and every real fit shares its scaling and bandwidth."""

    name: str
    x: Floats
    y: Floats

    @cached_property
    def bandwidth(self) -> float:
        sample = self.x[np.random.default_rng(0).permutation(len(self.x))[:1000]]
        return float(np.sqrt(np.median(squared_distances(sample, sample, sample @ sample.T))))

    def mean_diagonal(self, kernel: str) -> float:
        """Ridges are multiples of this."""
        return 0.75 * float(np.mean(self.x**2)) if kernel == "ntk" else 1.0


def load(name: str, data: Path) -> Problem:
    if name == "mnist":
        pixels = np.frombuffer(gzip.decompress((data / "mnist/train-images-idx3-ubyte.gz").read_bytes()), "u1", offset=16)
        labels = np.frombuffer(gzip.decompress((data / "mnist/train-labels-idx1-ubyte.gz").read_bytes()), "u1", offset=8)
        return Problem(name, pixels.reshape(-1, 784)[:30000] / 255.0, np.eye(10)[labels[:30000]])
    if name == "cifar10":
        records = np.fromfile(data / "cifar10/train_first4000.bin", "u1").reshape(-1, 3073)
        return Problem(name, records[:, 1:] / 255.0, np.eye(10)[records[:, 0]])
    file, separator, target = {
        "housing": ("housing.csv", ",", "median_house_value"),
        "abalone": ("abalone.data", ",", "Rings"),
        "wine": ("winequality-white.csv", ";", "quality"),
    }[name]
    table = pd.read_csv(data / "tabular" / file, sep=separator).dropna().drop_duplicates()
    numbers = table.select_dtypes("number").columns
    table[numbers] = (table[numbers] - table[numbers].mean()) / table[numbers].std(ddof=0)
    return Problem(name, pd.get_dummies(table.drop(columns=target)).to_numpy(float), table[[target]].to_numpy(float))


def squared_distances(a: Floats, b: Floats, products: Floats) -> Floats:
    squares: Floats = np.maximum((a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * products, 0)
    return squares


def relu_ntk(a: Floats, b: Floats, products: Floats) -> Floats:
    """Two hidden layers, weight std 1, no bias."""
    norms = np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1))
    tangent = cosine = np.clip(products / norms, -1, 1)
    for _ in range(2):
        slope = 1 - np.arccos(cosine) / np.pi
        cosine = np.minimum(np.sqrt(1 - cosine**2) / np.pi + slope * cosine, 1)
        tangent = cosine + slope * tangent
    kernel: Floats = tangent * norms / (4 * a.shape[1])
    return kernel


def gram(kernel: str, bandwidth: float, a: Floats, b: Floats, products: Floats) -> Floats:
    """The kernel between the rows of a and of b, given their dot products."""
    out = np.empty_like(products)
    for first in range(0, len(a), 256):
        rows = slice(first, first + 256)
        if kernel == "ntk":
            out[rows] = relu_ntk(a[rows], b, products[rows])
        else:
            squares = squared_distances(a[rows], b, products[rows]) / bandwidth**2
            out[rows] = np.exp(-np.sqrt(squares) if kernel == "laplace" else -squares / 2)
    return out
