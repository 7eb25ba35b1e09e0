"""Writes tables and arrays to files that the program reads."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ._errors import UsageError, warn
from ._results import Table

BATCH_CELLS = 1 << 22  # the program holds an Arrow batch whole


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_table(value: object) -> bool:
    return hasattr(type(value), "columns")


def is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")


class Several(list[Any]):
    """Inputs that were given one by one."""


def parts(value: Any) -> list[Any]:
    """A list of paths or tables is several inputs. Any other list is the rows of one."""
    if isinstance(value, Several):
        return [part for item in value for part in parts(item)]
    several = isinstance(value, list | tuple) and all(is_path(part) or is_table(part) for part in value)
    return list(value) if several else [value]


def write(value: Any, path: Path, is_feature: Callable[[str], bool]) -> None:
    if isinstance(value, Table) and (original := value._original):
        if original.matches(value):
            path.write_bytes(original.data)
            return
        if any(key.startswith((b"krr.points", b"krr.metadata")) for key in original.metadata):
            warn(f"{path.name} has been changed, so it goes without the points or the preparation that krr had stored with it")
    with path.open("wb") as file:
        if is_sparse(value):
            import scipy.sparse

            scipy.sparse.save_npz(file, value.tocsr(), compressed=False)
        elif isinstance(content := convert(value, path.name), np.ndarray):
            np.save(file, content)
        else:
            content = for_program(content, is_feature)
            with pa.ipc.new_file(file, content.schema) as writer:
                writer.write_table(content, max_chunksize=max(1, BATCH_CELLS // max(1, content.num_columns)))


def convert(value: Any, name: str) -> Any:
    """Return an array of numbers, or an Arrow table."""
    if isinstance(value, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        value = pd.Series(value).to_frame(getattr(value, "name", None) or name)
    if isinstance(value, pd.DataFrame | Mapping):
        return from_pandas(pd.DataFrame(value), name)
    if is_table(value) and hasattr(value, "__arrow_c_stream__"):
        return pa.table(value)
    if isinstance(value, pa.Array) or hasattr(value, "__arrow_c_stream__"):
        return pa.table({name: pa.chunked_array([value] if isinstance(value, pa.Array) else value)})
    try:
        array = np.asarray(value)
    except ValueError:
        raise UsageError(f"the rows of {name} differ in shape; give one table or array") from None
    if array.ndim == 0:
        raise UsageError(f"{name} is a {type(value).__name__}; give a DataFrame, an Arrow table, an array or a path")
    if array.dtype.kind in "biuf":
        return value.astype(float).filled(np.nan) if np.ma.is_masked(value) else array
    if array.dtype.kind == "c":
        raise UsageError(f"{name} holds complex numbers; give their real and imaginary parts side by side")
    if array.dtype.kind == "U" and not hasattr(value, "dtype"):
        array = np.asarray(value, dtype=object)  # numpy makes text of the numbers in a mixed list
    if array.dtype.kind == "S":
        array = np.char.decode(array)
    frame = pd.DataFrame(array, columns=[name] if array.ndim == 1 and not array.dtype.names else None)
    return from_pandas(frame.infer_objects(), name)


def from_pandas(frame: pd.DataFrame, name: str) -> pa.Table:
    """A named index goes along, marked as the index: a keyword may name it, and it is no feature otherwise."""
    index = [str(level) for level in frame.index.names if level is not None and level not in frame.columns]
    names = [*map(str, frame.columns), *index]
    if repeated := [column for column, again in zip(names, pd.Index(names).duplicated(), strict=True) if again]:
        raise UsageError(f'{name} has two columns called "{repeated[0]}"; rename or drop one')
    levels = [frame.index.get_level_values(level) for level in frame.index.names if str(level) in index and level is not None]
    columns = [from_series(column) for column in [*(column for _, column in frame.items()), *levels]]
    return pa.table(columns, names, metadata={"pandas": json.dumps({"index_columns": index})})


def from_series(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    elif isinstance(column.dtype, pd.PeriodDtype):
        column = column.array.to_timestamp()
    elif isinstance(column.dtype, pd.CategoricalDtype) and isinstance(column.dtype.categories, pd.IntervalIndex):
        column = column.astype("string")
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # cells of mixed types: the program says what is wrong, if the column is used
        return pa.array(column.astype("string"), from_pandas=True)


def for_program(table: pa.Table, is_feature: Callable[[str], bool]) -> pa.Table:
    """A feature's categories become text, or codes would be taken for quantities. krr's metadata may be stale, and goes."""
    for i, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            kind = field.type.value_type
            kind = pa.large_string() if is_feature(field.name) or pa.types.is_string_view(kind) else kind
            chunks = [chunk.dictionary.cast(kind).take(chunk.indices) for chunk in table.column(i).chunks]
            table = table.set_column(i, field.name, pa.chunked_array(chunks, kind))
    return table.replace_schema_metadata({key: text for key, text in (table.schema.metadata or {}).items() if key == b"pandas"})


def with_column(value: Any, name: str, column: Any) -> pa.Table:
    """Add a column to a table or an array. The rows of an array become a list column, under the program's name for them."""
    if is_path(value) or is_sparse(value):
        raise UsageError(f"{name}= takes an array only beside a table or a dense array; give the name of a column")
    table, added = convert(value, "data"), convert(column, name)
    if isinstance(table, np.ndarray):
        table = pa.table({"values": pa.FixedSizeListArray.from_arrays(table.ravel(), table[0].size)})
    added = pa.array(added.ravel()) if isinstance(added, np.ndarray) else added.column(0)
    if len(added) != len(table):
        raise UsageError(f"{name}= has {len(added):,} values for {len(table):,} rows")
    if name in table.column_names:
        raise UsageError(f'data has a column "{name}" as well as the array in {name}=; give {name}="{name}", or rename it')
    return table.append_column(name, added)
