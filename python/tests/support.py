"""What the tests share."""

import io
import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import krr

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
DIGITS, PENGUINS = TESTDATA / "digits.csv", TESTDATA / "penguins.csv"


def command(*arguments: object) -> pd.DataFrame:
    """The result of the program itself."""
    words = [os.environ.get("KRR_PROGRAM", "krr"), *map(str, arguments)]
    return pd.read_parquet(io.BytesIO(subprocess.run(words, capture_output=True, check=True).stdout))


def ridge_regression(x: NDArray[np.float64], y: NDArray[np.float64], new: NDArray[np.float64]) -> NDArray[np.float64]:
    """By algebra, what the keywords in RBF ask for."""

    def kernel(a: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.exp(-0.3 * ((a[:, None] - x) ** 2).sum(axis=2)))

    return np.asarray(kernel(new) @ np.linalg.solve(kernel(x) + 0.1 * np.eye(len(x)), y - y.mean(axis=0)) + y.mean(axis=0))


def fit_rbf(data: object, y: object = None, **keywords: object) -> krr.Table:
    return krr.fit(data, y, kernel="rbf", gamma=0.3, ridge=0.1, scale="none", **keywords)  # type: ignore[arg-type]


class Case(unittest.TestCase):
    """Has 80 made-up rows and a scratch folder. A warning that a test does not expect fails it."""

    def setUp(self) -> None:
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        random = np.random.default_rng(0)
        self.x, self.new = random.normal(size=(80, 3)), random.normal(size=(7, 3))
        self.y = np.sin(self.x[:, 0]) + self.x[:, 1] + 5
        self.frame = pd.DataFrame(self.x, columns=["a", "b", "c"]).assign(price=self.y)
        self.expected = ridge_regression(self.x, self.y, self.new)

    def same(self, got: pd.DataFrame, want: pd.DataFrame) -> None:
        pd.testing.assert_frame_equal(pd.DataFrame(got), pd.DataFrame(want))

    def predicts(self, model: krr.Table, rows: object, want: NDArray[np.float64] | None = None) -> None:
        got = krr.predict(model, rows)["prediction"].tolist()  # type: ignore[arg-type]
        np.testing.assert_allclose(got, self.expected if want is None else want, rtol=1e-8)
