"""Writes what the Go tests take from other programs: io/parquet/testdata, and the values in testdata/format1."""

# pyarrow declares types and annotates nothing.
# mypy: allow-untyped-calls

import base64
import contextlib
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import writers
from harness import ROOT


def write_types() -> None:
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


def write_values() -> None:
    """Records what pyarrow reads in each table, a line each."""
    lines = []
    for path in sorted(Path().glob("*.parquet")):
        table, metadata = pq.read_table(path), pq.read_metadata(path).metadata
        values = {"columns": table.to_pydict(), "history": json.loads(metadata[b"krr.history"])}
        if points := metadata.get(b"krr.points"):
            values["points"] = pq.read_table(pa.BufferReader(base64.b64decode(points))).to_pydict()
        lines.append(f'"{path.stem}": {json.dumps(values, allow_nan=False)}')
    Path("values.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with contextlib.chdir(ROOT / "io/parquet/testdata"):
        write_types()
    with contextlib.chdir(ROOT / "testdata/format1"):
        write_values()
