"""krr gives the right answer, or refuses, on tables that other programs rewrote."""

# pyarrow declares types and annotates nothing.
# mypy: allow-untyped-calls

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pipeline
import polars as pl
import pyarrow.parquet as pq
from harness import Checks, refused, result, shell

# A rewrite copies a table to out.parquet, in some way, by some column.
Rewrite = Callable[[str, str, str], None]


def with_duckdb(path: str, way: str, key: str) -> None:
    clause = {"copied": "", "sorted": f"order by {key} desc", "filtered": f"where {key} % 3 > 0"}[way]
    duckdb.sql(f"copy (from '{path}' {clause}) to 'out.parquet'")


def with_pandas(path: str, way: str, key: str) -> None:
    t = pd.read_parquet(path)
    {"copied": t, "sorted": t.sort_values(key, ascending=False), "filtered": t[t[key] % 3 > 0]}[way].to_parquet("out.parquet")


def with_polars(path: str, way: str, key: str) -> None:
    t = pl.read_parquet(path)
    {"copied": t, "sorted": t.sort(key, descending=True), "filtered": t.filter(t[key] % 3 > 0)}[way].write_parquet("out.parquet")


def with_pyarrow(path: str, way: str, key: str) -> None:
    """Unlike the others, it keeps the metadata."""
    t = pq.read_table(path)
    ways = {"copied": t, "sorted": t.sort_by([(key, "descending")]), "filtered": t.filter(t[key].to_numpy() % 3 > 0)}
    pq.write_table(ways[way], "out.parquet")


def matrix(path: str, name: str) -> Any:
    return np.stack(pd.read_parquet(path)[name].to_list())


def expect_spectrum(command: str, k: Any, y: Any) -> None:
    """Compares the eigenvalues, and the power weighted by them, with numpy's under uniform training."""
    spectrum = result(command + " --values-only")
    eigenvalues, rows = np.array(spectrum["eigenvalue"]), len(k)
    np.testing.assert_allclose(eigenvalues, np.linalg.eigvalsh(k / rows)[::-1], rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(eigenvalues @ spectrum["power"], np.sum(y * (k @ y)) / rows**2, rtol=1e-9)


def check_dataset(rewrite: Rewrite, way: str) -> None:
    rewrite("dataset.parquet", way, "id")
    x = matrix("out.parquet", "x")
    k = np.exp(-np.linalg.norm(x[:, None] - x, axis=2) / 2)
    expect_spectrum("krr gram out.parquet --bandwidth 2 | krr eigen", k, matrix("out.parquet", "y"))


def check_gram(rewrite: Rewrite, way: str) -> None:
    rewrite("gram.parquet", way, "position")
    kept = pd.read_parquet("out.parquet")["position"].to_numpy()
    expect_spectrum("krr eigen out.parquet", matrix("gram.parquet", "k")[np.ix_(kept, kept)], matrix("out.parquet", "y"))
    if way != "copied":
        pl.read_parquet("out.parquet").drop("position").write_parquet("lost.parquet")
        refused("krr eigen lost.parquet", '"position"')


def check_spectrum(rewrite: Rewrite, way: str) -> None:
    rewrite("spectrum.parquet", way, "mode")
    curve = "krr curve {} --samples 5,20,60 --ridge 1e-3"
    if way == "filtered":
        refused(curve.format("out.parquet"), "whole table")
    else:
        np.testing.assert_allclose(
            result(curve.format("out.parquet"))["eg"], result(curve.format("spectrum.parquet"))["eg"], rtol=1e-12
        )


def check_large() -> None:
    """DuckDB puts a 4,000 × 4,000 matrix in pages far past the Arrow library's limits."""
    shell("krr synth sphere --rows 4000 | krr gram -o large.parquet")
    with_duckdb("large.parquet", "copied", "id")
    assert Path("out.parquet").stat().st_size > 100e6 and not pq.read_metadata("out.parquet").metadata
    assert result("krr eigen out.parquet --values-only") == result("krr eigen large.parquet --values-only")


def checks() -> Checks:
    pipeline.make("dataset", "gram", "spectrum")
    for check in (check_dataset, check_gram, check_spectrum):
        for rewrite in (with_duckdb, with_pandas, with_polars, with_pyarrow):
            for way in ("copied", "sorted", "filtered"):
                yield f"{check.__name__} {way} {rewrite.__name__}", partial(check, rewrite, way)
    yield "a large gram table through DuckDB", check_large
