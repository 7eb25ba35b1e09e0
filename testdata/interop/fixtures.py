"""Writes the small files that the Go tests read from io/parquet/testdata."""

import contextlib
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import writers
from harness import ROOT


def main() -> None:
    table, want = writers.case(7, nulls=True)
    Path("types.json").write_text(json.dumps(want) + "\n")
    table = table.add_column(0, "struct", pa.array([{"a": 1, "b": [2]}] * 7)).add_column(3, "words", pa.array([["a"]] * 7))
    pq.write_table(table, "types-pyarrow.parquet", compression="zstd", write_statistics=False, store_schema=False)
    writers.with_duckdb(table, "types-duckdb.parquet", "parquet_version v2")
    writers.with_polars(table, "types-polars.parquet", "write_parquet", statistics=False)
    writers.with_polars(table, "types-polars.arrow", "write_ipc")
    writers.with_ipc(table, "types-pyarrow.arrows", pa.ipc.new_stream, None)
    for name, rows in {
        "ragged": [[1, 2], [3, 4], [5], [6, 7, 8]],
        "null-entry": [[1, 2], [3, None]],
        "late-list": [None, None, None, [1, 2]],
    }.items():
        pq.write_table(pa.table({"x": rows}), f"{name}.parquet", row_group_size=2, store_schema=False)


if __name__ == "__main__":
    with contextlib.chdir(ROOT / "io/parquet/testdata"):
        main()
