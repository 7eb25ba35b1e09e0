"""The losses of real fits at each row of a dataset, averaged over training sets that leave out the row's group."""

from pathlib import Path

import numpy as np
from problems import KERNELS, Floats, Problem
from scipy.linalg import cho_factor, cho_solve
from scipy.stats import rankdata

MULTIPLES = (1 / 32, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8)  # the sizes, as multiples of the pilot's rows
MOST_DRAWS = 64


def losses(problem: Problem, f: Floats) -> Floats:
    """Each row's squared error; its absolute error, or 1 for a wrong class; and for two classes its part in 1 - AUC."""
    gaps, answer = f - problem.y, problem.answer
    terms = np.zeros((3, len(f)))
    terms[0] = np.einsum("rc,rc->r", gaps, gaps)
    if not problem.classes:
        terms[1] = np.abs(gaps[:, 0])
    elif f.shape[1] > 1:
        terms[1] = f.argmax(1) != answer
    else:
        terms[1] = (f[:, 0] > 0) != answer
        positive, negative = np.isfinite(f[:, 0]) & (answer == 1), np.isfinite(f[:, 0]) & (answer == 0)
        below = rankdata(f[:, 0], nan_policy="omit")[positive] - rankdata(f[positive, 0])
        terms[2, positive] = 1 - below / negative.sum()
    return terms


class Truth:
    """The fits of one dataset, kept on disk. The training sets are runs of its first 8M rows."""

    def __init__(self, problem: Problem, folder: Path) -> None:
        self.problem, self.folder = problem, folder
        self.grams: dict[str, Floats] = {}

    def measure(self, kernel: str, size: int, ridge: float) -> Floats:
        problem, trained = self.problem, 8 * self.problem.pilot_rows
        if kernel not in self.grams:
            self.grams.clear()
            self.grams[kernel] = problem.gram(kernel, trained)
        gram, total, counts = self.grams[kernel], np.zeros((3, len(problem.x))), np.zeros(len(problem.x))
        for draw in range(min(trained // size, MOST_DRAWS)):
            rows = slice(draw * size, (draw + 1) * size)
            square = gram[rows, rows].copy()
            square.flat[:: size + 1] += ridge
            alpha = cho_solve(
                cho_factor(square.T, lower=True, overwrite_a=True, check_finite=False), problem.y[rows], check_finite=False
            )
            f, unseen = (alpha.T @ gram[rows]).T, ~np.isin(problem.group, problem.group[rows])
            f[~unseen] = np.nan
            total += np.where(unseen, losses(problem, f), 0)
            counts += unseen
        return total / np.where(counts > 0, counts, np.nan)

    def by_row(self, kernel: str, size: int, ridge: float) -> Floats:
        """The ridge is rounded to half a decade, so that pilots which choose their own share the fits."""
        power = round(2 * np.log10(max(ridge, KERNELS[kernel][1]))) / 2
        file = self.folder / f"{self.problem.name} {kernel} {size} {power}.npy"
        if not file.exists():
            np.save(file, self.measure(kernel, size, 10**power))
        terms: Floats = np.load(file)
        return terms

    def scores(self, kernel: str, size: int, ridge: float, weights: Floats, metric: str) -> tuple[float, float]:
        """The squared error and the metric, on the rows of these weights."""
        terms = self.by_row(kernel, size, ridge)
        scored = np.isfinite(terms[0]) & (weights > 0)
        terms, weights, answer = terms[:, scored], weights[scored], self.problem.answer[scored]
        squared, other, outranked = terms @ weights / weights.sum()
        match metric:
            case "accuracy":
                return squared, 1 - other
            case "balanced-accuracy":
                return squared, 1 - np.mean(np.bincount(answer, weights * terms[1]) / np.bincount(answer, weights))
            case "auc":
                return squared, 1 - outranked / np.average(answer, weights=weights)
            case "rmse":
                return squared, np.sqrt(squared)
            case "r2":
                return squared, 1 - squared / float(np.cov(answer, aweights=weights, ddof=0))
        return squared, other
