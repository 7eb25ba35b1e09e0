"""The search for a kernel on 2,000 rows of the housing table. Each peer is given the candidates that krr tried."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from harness import Answer, Bench, Job, Measured
from peers import Array
from scipy.spatial.distance import pdist, squareform

ROWS = 2000
ALL_RIDGES, DECADES = np.logspace(-8, 2, 21), np.logspace(-8, 2, 11)
SMOOTHNESS = {"laplace": 0.5, "matern32": 1.5, "matern52": 2.5}


def houses(bench: Bench) -> tuple[Array, Array]:
    """Standardised features and target, also saved as arrays."""
    import pandas as pd

    table = pd.read_csv(bench.data / "tabular/housing.csv").dropna().sample(ROWS, random_state=0).select_dtypes("number")
    table = (table - table.mean()) / table.std()
    y = table.pop("median_house_value").to_numpy()
    x = np.ascontiguousarray(table.to_numpy())
    np.save(bench.scratch / "houses-x.npy", x)
    np.save(bench.scratch / "houses-y.npy", y)
    return x, y


def search(bench: Bench, flags: str, column: str) -> Measured:
    """The whole process, which also makes the forecast. The answer is the choice's held-out error."""
    import pyarrow.parquet as pq

    houses(bench)
    run = bench.process(
        f"krr run houses-x.npy --target-file houses-y.npy --scale none --kernel best {flags} --samples {ROWS} > search.parquet"
    )
    return replace(run, answer=[min(pq.read_table(bench.scratch / "search.parquet")[column].to_pylist())])


def candidates(bench: Bench) -> list[tuple[str, float]]:
    """Each kernel that the last search tried, with its multiple of the median distance."""
    import pyarrow.parquet as pq

    history = json.loads(pq.read_metadata(bench.scratch / "search.parquet").metadata[b"krr.history"])
    tried = next(step for step in history if step["command"] == "search")["options"]["candidates"]
    return [(name, float(multiple[:-1])) for name, multiple in map(str.split, tried.split(","))]


def distances(x: Array) -> dict[bool, Array]:
    """By whether they are L1."""
    return {False: pdist(x), True: pdist(x, "cityblock")}


def profile(name: str, z: Array) -> Array:
    if name == "rbf":
        return np.exp(-0.5 * z * z)
    if name.startswith("laplace"):
        return np.exp(-z)
    z = np.sqrt(2 * SMOOTHNESS[name]) * z
    return (1 + z if name == "matern32" else 1 + z + z * z / 3) * np.exp(-z)


def by_eigh(bench: Bench) -> Callable[[], Answer]:
    """Distances once, and one eigendecomposition a candidate for the leave-one-out error at every ridge."""
    (x, y), tried = houses(bench), candidates(bench)

    def work() -> Answer:
        scaled, errors = {l1: squareform(d / np.median(d)) for l1, d in distances(x).items()}, []
        for name, multiple in tried:
            values, vectors = np.linalg.eigh(profile(name, scaled[name == "laplace-l1"] / multiple))
            inverse = 1 / (values[:, None] + ALL_RIDGES)
            residuals = vectors @ (inverse * (y @ vectors)[:, None]) / (vectors**2 @ inverse)
            errors.append((residuals**2).mean(0).min())
        return [min(errors)]

    return work


def by_grid_search(bench: Bench) -> Callable[[], Answer]:
    from sklearn.gaussian_process.kernels import Matern
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.model_selection import GridSearchCV

    (x, y), grid = houses(bench), list[dict[str, Any]]()
    medians = {l1: np.median(d) for l1, d in distances(x).items()}
    for name, multiple in candidates(bench):
        bandwidth = multiple * medians[name == "laplace-l1"]
        if name in SMOOTHNESS:
            grid.append({"alpha": DECADES, "kernel": [Matern(bandwidth, nu=SMOOTHNESS[name])]})
        else:
            kernel, gamma = ("rbf", 0.5 / bandwidth**2) if name == "rbf" else ("laplacian", 1 / bandwidth)
            grid.append({"alpha": DECADES, "kernel": [kernel], "gamma": [gamma]})
    return lambda: [-GridSearchCV(KernelRidge(), grid, scoring="neg_mean_squared_error", cv=5).fit(x, y).best_score_]


JOBS = [
    Job("search-eigh", lambda bench: search(bench, "", "measured"), by_eigh, ratio=2, tolerance=1e-2, repeats=1),
    # Five folds train on a fifth fewer rows, so their error is a little higher.
    Job(
        "search-grid",
        lambda bench: search(bench, "--ridge 1e-8:100:11 --trials 0", "eg_fresh"),
        by_grid_search,
        ratio=20,
        tolerance=0.1,
        repeats=1,
        large=True,
    ),
]
