"""Reading files: whole processes that make a dataset, and the library's Parquet reader alone."""

import gzip
import importlib
import json
import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

import numpy as np
from harness import Answer, Bench, Job, Measured


def arrow(module: str) -> ModuleType:
    """A part of pyarrow, imported late. Its functions carry no types."""
    return importlib.import_module(f"pyarrow.{module}")


@dataclass(frozen=True)
class Table:
    """A file of standard normal numbers, rounded to some decimals."""

    rows: int
    columns: int
    decimals: int
    suffix: str
    one_list: bool = False

    @property
    def name(self) -> str:
        return f"normal-{self.rows}-{self.columns}-{self.decimals}{'-list' * self.one_list}.{self.suffix}"

    def write(self) -> None:
        import pyarrow

        values = np.random.default_rng(0).normal(size=(self.columns, self.rows)).round(self.decimals)
        table = pyarrow.table({f"c{j}": column for j, column in enumerate(values)})
        if self.one_list:
            table = pyarrow.table({"e": pyarrow.FixedSizeListArray.from_arrays(values.ravel(), self.columns)})
        (arrow("csv").write_csv if self.suffix == "csv" else arrow("parquet").write_table)(table, self.name)

    def make(self, bench: Bench) -> str:
        """Write the file in a process of its own, since a child's peak memory counts its parent's."""
        folder = str(Path(__file__).parent.parent)
        code = f"import sys; sys.path.insert(0, {folder!r}); from jobs.ingest import Table; {self!r}.write()"
        return bench.make(self.name, shlex.join([sys.executable, "-c", code]))


def ingest(bench: Bench, arguments: str, first_row: bool = False) -> Measured:
    """Time ingest. The answer, from a second run, is the first row's features."""
    measured = bench.process(f"krr ingest {arguments} > /dev/null")
    if not first_row:
        return measured
    bench.process(f"krr ingest {arguments} --head 1 --format json")
    return replace(measured, answer=json.loads((bench.scratch / "stdout").read_text())["x"])


def read_csv(path: Path) -> Answer:
    import pandas

    return list(pandas.read_csv(path).iloc[0])


def read_parquet(path: Path) -> Answer:
    return list(np.ravel([column[0].as_py() for column in arrow("parquet").read_table(path).columns]))


def parquet_to_dataset(path: Path) -> Answer:
    """All that ingest does: read the columns, make them into rows, and write those as lists."""
    import pyarrow

    read = arrow("parquet").read_table(path)
    if read.num_columns == 1:
        x = read.column(0).combine_chunks().flatten().to_numpy().reshape(len(read), -1)
    else:
        x = np.ascontiguousarray(np.array([column.to_numpy() for column in read.columns]).T)
    table = pyarrow.table({"id": np.arange(len(x)), "x": pyarrow.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])})
    arrow("parquet").write_table(table, os.devnull, compression="none", use_dictionary=False, write_statistics=False)
    return list(x[0])


def whole(name: str, table: Table, read: Callable[[Path], Answer], ratio: float) -> Job:
    return Job(
        f"ingest-{name}",
        lambda bench: ingest(bench, f"{table.make(bench)} --scale none", first_row=True),
        lambda bench: lambda: read(bench.scratch / table.name),
        ratio,
    )


def read_only(name: str, table: Table) -> Job:
    """Like for like: each library reads the file into memory, and does no more."""
    return Job(
        f"read-{name}",
        lambda bench: bench.reported(f"library read {table.make(bench)}"),
        lambda bench: lambda: read_parquet(bench.scratch / table.name),
        1 / 1.5,
    )


def alone(name: str, table: Table, flags: str, megabytes: float) -> Job:
    return Job(f"ingest-{name}", lambda bench: ingest(bench, f"{table.make(bench)} {flags}"), megabytes=megabytes, repeats=1)


IMAGES, LABELS = "mnist/train-images-idx3-ubyte.gz", "mnist/train-labels-idx1-ubyte.gz"


def mnist(bench: Bench) -> Measured:
    files = shlex.join([str(bench.data / IMAGES), "--label-file", str(bench.data / LABELS)])
    return ingest(bench, f"{files} --classes 8,9 --head 1000", first_row=True)


def mnist_peer(bench: Bench) -> Callable[[], Answer]:
    def work() -> Answer:
        images = np.frombuffer(gzip.decompress((bench.data / IMAGES).read_bytes()), np.uint8, offset=16).reshape(-1, 784)
        labels = np.frombuffer(gzip.decompress((bench.data / LABELS).read_bytes()), np.uint8, offset=8)
        return list((images[labels >= 8][:1000] / 255)[0])

    return work


WIDE = Table(20_000, 1000, 17, "parquet")
LONG = Table(10_000_000, 6, 3, "csv")

JOBS = [
    whole("csv-100mb", Table(215_000, 50, 6, "csv"), read_csv, 3),
    whole("csv-100mb-17-digits", Table(100_000, 50, 17, "csv"), read_csv, 3),
    whole("parquet-wide", WIDE, parquet_to_dataset, 1),
    whole("parquet-list", replace(WIDE, one_list=True), parquet_to_dataset, 1),
    read_only("parquet-wide", WIDE),
    read_only("parquet-list", replace(WIDE, one_list=True)),
    Job("ingest-mnist-head", mnist, mnist_peer, 1),
    alone("subsample-csv", LONG, "--subsample 5000", 300),
    alone("subsample-parquet", replace(LONG, suffix="parquet"), "--subsample 5000", 300),
    # The file is one row group of 600 MB, which is held whole.
    alone("subsample-parquet-wide", Table(150_000, 500, 17, "parquet"), "--subsample 5000", 900),
    # Ten times the rows should take ten times as long, and each about 16 bytes a number and 100 a row.
    alone("growth-1x", replace(LONG, rows=1_000_000), "--target c0", 250),
    alone("growth-10x", LONG, "--target c0", 2500),
]
