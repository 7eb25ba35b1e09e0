"""DuckDB, pandas and polars read each of krr's tables, as Parquet, CSV and JSON, to the last bit."""

# pyarrow declares types and annotates nothing.
# mypy: allow-untyped-calls

import json
import math
from functools import partial
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pipeline
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import Checks, Columns, expect_equal, result, shell


def plain(value: Any, want: Any) -> Any:
    """Undoes what a reader must do to nulls and lists."""
    if isinstance(value, float) and math.isnan(value) or value is pd.NA:
        return None
    if isinstance(want, list):
        return json.loads(value) if isinstance(value, str) else list(value)
    return value


def expect_read(got: Columns, want: Columns) -> None:
    expect_equal({name: [plain(*pair) for pair in zip(got[name], want[name], strict=True)] for name in got}, want)


def from_duckdb(path: str) -> Any:
    return duckdb.sql(f"from '{path}'").to_arrow_table().to_pydict()


READERS: list[tuple[str, str, Any]] = [
    ("duckdb", "parquet", from_duckdb),
    ("duckdb", "csv", from_duckdb),
    ("duckdb", "json", from_duckdb),
    ("pandas", "parquet", lambda path: pd.read_parquet(path).to_dict("list")),
    ("pandas", "csv", lambda path: pd.read_csv(path, float_precision="round_trip").to_dict("list")),
    ("pandas", "json", lambda path: pd.read_json(path, lines=True, precise_float=True, dtype=False).to_dict("list")),
    ("polars", "parquet", lambda path: pl.read_parquet(path).to_dict(as_series=False)),
    ("polars", "csv", lambda path: pl.read_csv(path, infer_schema_length=None).to_dict(as_series=False)),
]


def check(kind: str) -> None:
    want = result(f"krr show {kind}.parquet")
    shell(f"krr show {kind}.parquet -o {kind}.csv; krr show {kind}.parquet -o {kind}.json")
    for name, extension, read in READERS:
        try:
            expect_read(read(f"{kind}.{extension}"), want)
        except AssertionError as error:
            raise AssertionError(f"{name}, {extension}: {error}") from None
    for name, values in pq.read_table(f"{kind}.parquet").to_pydict().items():
        assert not any(isinstance(v, float) and math.isnan(v) for v in values), f"{name} holds NaN, not null"


def check_awkward() -> None:
    """Starts from values that krr did not compute."""
    want: Columns = {
        "number": [math.inf, -math.inf, None, 0.1, -1e-300],
        "text": ["-1", 'a,"b"', "猫\nline", None, "<b>"],
        "list": [[i / 3, 1e22] for i in range(5)],
    }
    pq.write_table(pa.table(want), "foreign.parquet")
    shell("krr show foreign.parquet -o awkward.parquet")
    expect_equal(result("krr show awkward.parquet"), want)
    check("awkward")
    for extension in ("csv", "json"):
        assert result(f"krr show awkward.{extension}")["number"] == want["number"]


def check_pages(rows: int, width: int) -> None:
    """A page holds about 4,096 numbers, and a row group 262,144."""
    numbers = np.random.default_rng(0).normal(size=(rows, width))
    want: Columns = {"n": list(range(-5, rows - 5)), "first": numbers[:, 0].tolist(), "list": numbers.tolist()}
    pq.write_table(pa.table(want), "foreign.parquet")
    shell("krr show foreign.parquet -o paged.parquet")
    for name, extension, read in READERS:
        if extension == "parquet":
            got = read("paged.parquet")
            assert all(np.array_equal(got[column], want[column]) for column in want), name


def check_long_points() -> None:
    """The points of this spectrum would make a footer of 112 MB, which pyarrow refuses."""
    rng = np.random.default_rng(0)
    kept = pa.FixedSizeListArray.from_arrays(rng.normal(size=1000 * 10_500), 10_500)
    pq.write_table(pa.table({"a": rng.normal(size=1000), "y": rng.normal(size=1000), "kept": kept}), "foreign.parquet")
    shell("krr ingest foreign.parquet --target y --keep kept | krr gram | krr eigen -o long.parquet")
    for name, extension, read in READERS:
        if extension == "parquet":
            assert len(read("long.parquet")["eigenvalue"]) == 1000, name
    assert pq.read_metadata("long.parquet").serialized_size < 1e5
    shell("krr curve long.parquet --by point --samples 10 -o points.parquet")
    assert pq.read_table("points.parquet").sort_by("id")["kept"].to_pylist() == kept.to_pylist()
    pq.write_table(pq.read_table("long.parquet"), "copy.parquet")
    assert result("krr curve copy.parquet --samples 10")["eg"] == result("krr curve long.parquet --samples 10")["eg"]


def checks() -> Checks:
    yield "long points", check_long_points
    yield "awkward values", check_awkward
    for rows, width in (40_001, 1), (20_001, 3), (35_003, 31), (1001, 32), (1100, 1001), (3, 20_001):
        yield f"{rows} lists of {width}", partial(check_pages, rows, width)
    for kind in pipeline.COMMANDS:
        yield f"making the {kind} table", partial(pipeline.make, kind)
    for kind in pipeline.KINDS:
        yield kind, partial(check, kind)
