"""The error of real fits at each row of a dataset, averaged over draws that leave the row out."""

from pathlib import Path

import numpy as np
from problems import KERNELS, Floats, Problem, Rows, gram
from scipy.linalg import cho_factor, cho_solve

SIZES = (30, 62, 125, 250, 500, 1000, 2000, 4000, 8000)
GRID = np.logspace(-6, 2, 33)  # ridges, as multiples of the kernel's mean diagonal
MAIN = [12, 18, 24]  # 0.001, 0.032 and 1: the only ones fitted past 1,000 rows
MOST_DRAWS = 64  # of one size from one shuffle


def solve(kernel: Floats, y: Floats, ridges: Floats) -> Floats:
    """The dual coefficients, indexed by row, ridge and output."""
    if len(ridges) > len(MAIN):
        values, vectors = np.linalg.eigh(kernel)
        return np.tensordot(vectors, (vectors.T @ y)[:, None] / (values[:, None] + ridges)[..., None], 1)
    solutions = []
    for ridge in ridges:
        shifted = kernel.copy()
        shifted.flat[:: len(y) + 1] += ridge
        solutions.append(cho_solve(cho_factor(shifted.T, lower=True, overwrite_a=True, check_finite=False), y))
    return np.stack(solutions, axis=1)


def score(kernel: Floats, y: Floats, unit: float) -> Floats:
    """Errors by size, ridge and test row. The kernel is training points by all points, the test points last."""
    train = len(kernel)
    errors = np.full((len(SIZES), len(GRID), len(y) - train), np.nan)
    for i, size in enumerate(size for size in SIZES if size <= train):
        ridges = np.arange(len(GRID)) if size <= 1000 else np.array(MAIN)
        draws = min(train // size, MOST_DRAWS)
        errors[i, ridges] = 0
        for draw in range(draws):
            rows = slice(draw * size, (draw + 1) * size)
            alpha = solve(kernel[rows, rows], y[rows], unit * GRID[ridges])
            misses = (alpha.reshape(size, -1).T @ kernel[rows, train:]).reshape(len(ridges), y.shape[1], -1) - y[train:].T
            errors[i, ridges] += np.einsum("rct,rct->rt", misses, misses) / draws
    return errors


def measure(problem: Problem) -> Floats:
    """Errors by kernel, size, ridge and row of the dataset; NaN where nothing was fitted or tested."""
    n, bandwidth = len(problem.x), problem.bandwidth
    train = max(size for size in SIZES if size <= 0.56 * n)
    test = 6000 if problem.name == "mnist" else n - train
    shuffles = {"mnist": 1, "housing": 2, "cifar10": 2}.get(problem.name, 6)
    total, counts = np.zeros((len(KERNELS), len(SIZES), len(GRID), n)), np.zeros(n)
    rng = np.random.default_rng(1)
    order: Rows = np.arange(n)
    for shuffle in range(shuffles):
        # Each shuffle is followed by its reverse, so that every row is tested.
        order = order[::-1] if shuffle % 2 else rng.permutation(n)
        x, y = problem.x[order[: train + test]], problem.y[order[: train + test]]
        tested = order[train : train + test]
        products = x[:train] @ x.T
        counts[tested] += 1
        for k, kernel in enumerate(KERNELS):
            total[k][..., tested] += score(gram(kernel, bandwidth, x[:train], x, products), y, problem.mean_diagonal(kernel))
    return total / np.where(counts > 0, counts, np.nan)


def cached(problem: Problem, folder: Path) -> Floats:
    file = folder / f"truth-{problem.name}.npy"
    if not file.exists():
        np.save(file, measure(problem))
    errors: Floats = np.load(file)
    return errors
