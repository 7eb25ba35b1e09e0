"""krr reads every type, from every writer, under every codec and encoding."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, partial
from itertools import product
from typing import Any

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import Checks, Columns, expect_equal, result

# Each column's type, and its value on row i.
TYPES: dict[str, tuple[Any, Callable[[int], Any]]] = {
    "float64": (pa.float64(), lambda i: i / 7),
    "float32": (pa.float32(), lambda i: -i / 8),
    "float16": (pa.float16(), lambda i: i % 100 / 4),
    "int8": (pa.int8(), lambda i: i % 256 - 128),
    "int16": (pa.int16(), lambda i: -i),
    "int32": (pa.int32(), lambda i: i - 2**31),
    "int64": (pa.int64(), lambda i: 2**62 - i),
    "uint8": (pa.uint8(), lambda i: 255 - i % 256),
    "uint16": (pa.uint16(), lambda i: 65535 - i),
    "uint32": (pa.uint32(), lambda i: 2**32 - 1 - i if i > 1 else i),
    "uint64": (pa.uint64(), lambda i: 10**19 + i * 10**15),
    "decimal4": (pa.decimal128(4, 2), lambda i: Decimal(i - 5001) / 100),
    "decimal18": (pa.decimal128(18, 9), lambda i: Decimal("-123456789.123456789") + i),
    "decimal28": (pa.decimal128(28, 20), lambda i: Decimal("-1234567.12345678901234567891") + i),
    "bool": (pa.bool_(), lambda i: i % 3 == 0),
    "text": (pa.string(), lambda i: f"猫 {i}"),
    "large_text": (pa.large_string(), lambda i: "ab" * (i % 20)),
    "category": (pa.dictionary(pa.int8(), pa.string()), lambda i: "xyz"[i % 3]),
    "nothing": (pa.null(), lambda _: None),
    "date": (pa.date32(), lambda i: date(1969, 12, 31) + timedelta(i)),
    "time": (pa.time64("us"), lambda i: time(i % 24, 30, 15)),
    "instant": (pa.timestamp("ms", "UTC"), lambda i: datetime(2020, 2, 29, tzinfo=UTC) + timedelta(0, i)),
    "nanos": (pa.timestamp("ns"), lambda i: datetime.fromisoformat("2001-02-03 04:05:06.000007") + timedelta(i)),
    "list": (pa.list_(pa.float64()), lambda i: [i / 3, -1.0, 1e-300]),
    "large_list": (pa.large_list(pa.float32()), lambda i: [i / 2, 0.25]),
    "fixed_list": (pa.list_(pa.uint8(), 2), lambda i: [i % 256, 255]),
    "bool_list": (pa.list_(pa.bool_()), lambda i: [i % 2 == 0]),
    "gappy_list": (pa.list_(pa.int64()), lambda i: [None, i] if i % 2 else [i, None]),
    "nested_list": (pa.list_(pa.list_(pa.int16())), lambda i: [[i, 1], [2, 3]]),
}


def source(rows: int, nulls: bool) -> Any:
    def column(name: str) -> Any:
        kind, value = TYPES[name]
        # pyarrow cannot read a null back from a fixed-size list in Parquet, so nobody has such files.
        gaps = nulls and name != "fixed_list"
        return pa.array([None if gaps and i % 5 == 0 else value(i) for i in range(rows)], kind)

    return pa.table({name: column(name) for name in TYPES})


def as_read(value: Any) -> Any:
    """Returns what krr should make of a value."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))
    if isinstance(value, date | time):
        return str(value)
    if isinstance(value, list) and isinstance(value[0], list):
        return [entry for inner in value for entry in inner]
    return value


def with_pandas(table: Any, path: str, **options: Any) -> None:
    table.to_pandas(types_mapper=lambda t: None if pa.types.is_dictionary(t) else pd.ArrowDtype(t)).to_parquet(path, **options)


def with_polars(table: Any, path: str, method: str, **options: Any) -> None:
    getattr(pl.DataFrame(table), method)(path, **options)


def with_duckdb(table: Any, path: str, options: str) -> None:
    halves = table.schema.get_field_index("float16")  # DuckDB has no such type
    table = table.set_column(halves, "float16", table["float16"].cast(pa.float32()))
    duckdb.connect().register("source", table).sql(f"copy source to '{path}' (format parquet, {options})")


def with_ipc(table: Any, path: str, start: Any, compression: str | None) -> None:
    with start(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as out:
        out.write_table(table, max_chunksize=4500)


def writers() -> Iterator[tuple[str, Callable[[Any, str], None]]]:
    for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]:
        for version, dictionary in product(["1.0", "2.0"], [True, False]):
            yield (
                f"pyarrow {codec} pages {version} dictionary {dictionary}",
                partial(pq.write_table, compression=codec, data_page_version=version, use_dictionary=dictionary),
            )
        yield f"pandas {codec}", partial(with_pandas, compression=codec)
        codec = codec.replace("none", "uncompressed")
        yield f"polars {codec}", partial(with_polars, method="write_parquet", compression=codec)
        for version in ["v1", "v2"]:
            yield f"duckdb {codec} {version}", partial(with_duckdb, options=f"compression '{codec}', parquet_version {version}")
    encodings = {"float64": "BYTE_STREAM_SPLIT", "float32": "BYTE_STREAM_SPLIT", "int32": "DELTA_BINARY_PACKED"}
    encodings |= {"int64": "DELTA_BINARY_PACKED", "text": "DELTA_BYTE_ARRAY", "large_text": "DELTA_LENGTH_BYTE_ARRAY"}
    yield "pyarrow encodings", partial(pq.write_table, use_dictionary=False, column_encoding=encodings)
    yield "pyarrow small pages", partial(pq.write_table, row_group_size=999, data_page_size=200, write_batch_size=7)
    yield "pyarrow full dictionary", partial(pq.write_table, dictionary_pagesize_limit=500, write_page_index=True)
    yield (
        "pyarrow legacy",
        partial(pq.write_table, flavor="spark", use_compliant_nested_type=False, store_decimal_as_integer=True),
    )
    for compression in [None, "lz4", "zstd"]:
        for start in [pa.ipc.new_file, pa.ipc.new_stream]:
            yield f"pyarrow {start.__name__} {compression}", partial(with_ipc, start=start, compression=compression)
        for method in ["write_ipc", "write_ipc_stream"]:
            yield f"polars {method} {compression}", partial(with_polars, method=method, compression=compression or "uncompressed")


@cache
def case(rows: int, nulls: bool) -> tuple[Any, Columns]:
    table = source(rows, nulls)
    return table, {name: [as_read(v) for v in table[name].to_pylist()] for name in TYPES}


def check(write: Callable[[Any, str], None], rows: int) -> None:
    for table, want in (case(rows, nulls=False), case(rows, nulls=True)):
        write(table, "types")
        expect_equal(result("krr show types"), want)


def checks() -> Checks:
    for name, write in writers():
        # Each encoding gets one run long enough to be decoded in several blocks.
        long = any(word in name for word in ("snappy", "encodings", "full", "new_stream None"))
        yield name, partial(check, write, 5000 if long else 200)
