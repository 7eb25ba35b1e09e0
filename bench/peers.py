"""The pieces of numpy that a careful Python user would write, shared by the peers' jobs."""

import gzip
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

Array = NDArray[np.float64]

RIDGE, BANDWIDTH = 1e-3, 10.0


def read_idx(path: Path) -> NDArray[np.uint8]:
    raw = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(raw, ">u4", raw[3], 4)
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * raw[3]).reshape(shape[0], -1).squeeze()


def mnist(data: Path) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    return read_idx(data / "mnist/train-images-idx3-ubyte.gz"), read_idx(data / "mnist/train-labels-idx1-ubyte.gz")


def digits(data: Path, size: int) -> tuple[Array, Array]:
    """The first MNIST images, and their one-hot labels."""
    x, label = mnist(data)
    return x[:size] / 255.0, np.eye(10)[label[:size]]


def paper_digits(data: Path, size: int) -> tuple[Array, Array]:
    """The first eights (-1) and nines (+1), each image centred and of unit length."""
    pixels, label = mnist(data)
    rows = np.flatnonzero((label == 8) | (label == 9))[:size]
    x = pixels[rows] - pixels[rows].mean(1, keepdims=True)
    return x / np.linalg.norm(x, axis=1, keepdims=True), np.where(label[rows] == 9, 1.0, -1.0)[:, None]


def laplace(x: Array, bandwidth: float = BANDWIDTH) -> Array:
    """The Laplace Gram matrix, in place on one symmetric product."""
    k: Array = x @ x.T
    norms = np.diag(k).copy()
    k *= -2
    k += norms
    k += norms[:, None]
    np.sqrt(np.maximum(k, 0, out=k), out=k)
    k /= -bandwidth
    np.exp(k, out=k)
    return k


def relu_ntk(x: Array, hidden: int = 2) -> Array:
    cov: Array = x @ x.T / x.shape[1]
    ntk = cov
    for _ in range(hidden):
        norms = np.outer(np.diag(cov), np.diag(cov))
        sine = np.sqrt(np.maximum(norms - cov**2, 0))
        slope = 0.5 - np.where(norms > 0, np.arctan2(sine, cov), np.pi / 2) / (2 * np.pi)
        cov = sine / (2 * np.pi) + slope * cov
        ntk = cov + slope * ntk
    return ntk


def sizes(top: int, count: int = 20) -> list[int]:
    return [int(size) for size in np.unique(np.geomspace(10, top, count).round())]


def solve_kappa(eta: Array, samples: int, ridge: float) -> float:
    def excess(log_kappa: float) -> float:
        kappa = np.exp(log_kappa)
        return float(ridge / kappa + np.sum(eta / (samples * eta + kappa)) - 1)

    return float(np.exp(brentq(excess, -200, np.log(ridge + eta.sum()) + 1, xtol=1e-14)))


def learning_curve(data: Path, size: int) -> Callable[[], list[float]]:
    """Features to scikit-learn's five-fold curve at 20 sizes. The last, all that five folds allow, is left out of the answer.

    Unshuffled, as by default, four of the folds train on the same first rows, so a small size has two training sets.
    """
    from sklearn import kernel_ridge, model_selection

    x, y = digits(data, size)
    model = kernel_ridge.KernelRidge(alpha=RIDGE, kernel="precomputed")
    train_sizes = [*sizes(size)[:-1], size * 4 // 5]

    def work() -> list[float]:
        _, _, tested = model_selection.learning_curve(
            model, laplace(x), y, train_sizes=train_sizes, scoring="neg_mean_squared_error"
        )
        return list(-y.shape[1] * tested.mean(1)[:-1])

    return work
