"""Turns scikit-learn's X, y into the program's terms."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from . import _data
from ._errors import UsageError, warn

FEW_VALUES = 20
UNNAMED = "y (answer)"  # a feature may well be called y


def place_answers(given: dict[str, Any]) -> dict[str, str]:
    """Move y, and the y of test=(X, y), to the keywords for answers in a file of their own. Return names for those files."""
    y, task = given.pop("y", None), given.pop("task", None)
    if y is None:
        if task:
            raise UsageError("task= says what y holds, and there is no y; for a column, choose between label= and target=")
        return {}
    if _data.is_path(y):
        raise UsageError(
            f"y is {y!r}; give a column as label= or target=, a file as label_file= or target_file=, and several files as a list"
        )
    if task not in (None, "classification", "regression"):
        raise UsageError(f'task={task!r} is not known; give "classification" or "regression"')
    for keyword in "label_file", "target_file", "label", "target":
        if keyword in given:
            raise UsageError(f"y and {keyword}= both give the answers; leave one out")
    check_order(given.get("data"), y, "y")
    y = as_columns(y)
    if not task and ("classes" in given or "positive" in given):
        task = "classification"
    keyword = "label_file" if (task or judge(y)) == "classification" else "target_file"
    given[keyword] = y
    if isinstance(test := given.get("test"), tuple) and len(test) == 2 and not _data.is_path(test[1]):
        check_order(test[0], test[1], "the test rows' y")
        given["test"], given[f"test_{keyword}"] = test[0], as_columns(test[1])
    return {keyword: "y", f"test_{keyword}": "test y"}


def check_order(rows: Any, values: Any, name: str) -> None:
    """Rows are paired by position, which is a mistake if pandas would pair them otherwise."""
    if not isinstance(rows, pd.DataFrame) or not isinstance(values, pd.Series | pd.DataFrame) or rows.index.equals(values.index):
        return
    if len(rows) == len(values) and values.index.isin(rows.index).all():
        raise UsageError(
            f"{name} has the rows' index in another order; pair them by label with .loc[X.index], or by position with .to_numpy()"
        )


def as_columns(y: Any) -> pa.Table:
    """A single column keeps its name, so that the program notices it among the features. Rows are never matched by one."""
    content = _data.convert(y.reset_index(drop=True) if isinstance(y, pd.Series | pd.DataFrame) else y, UNNAMED)
    if isinstance(content, np.ndarray):
        columns = [pa.array(column, from_pandas=True) for column in np.atleast_2d(content.T)]
    else:
        columns = content.columns
    if len(columns) > 1:
        return pa.table(columns, [f"{UNNAMED} {j}" for j in range(len(columns))])
    name = getattr(y, "name", None)
    return pa.table(columns, [name if name and isinstance(name, str) else UNNAMED])


def judge(y: pa.Table) -> str:
    """Text, booleans and categories are classes, and fractions are targets. Whole numbers go by their type and values."""
    kind = y.schema[0].type
    if y.num_columns > 1 or pa.types.is_nested(kind) or pa.types.is_decimal(kind):
        return "regression"
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        return "classification"
    values, counts = np.unique(y.column(0).drop_null().to_numpy(), return_counts=True)
    if (values != np.round(values)).any():
        return "regression"
    if len(values) <= 2:
        return "classification"
    codes = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1 and counts.min() > 1
    classes = codes or len(values) <= min(FEW_VALUES, counts.sum() / 2)
    task, other = ("classification", "regression") if classes else ("regression", "classification")
    # A value that occurs once suggests the tail of a count.
    if classes != pa.types.is_integer(kind) or classes and counts.min() == 1:
        taken = "classes" if classes else "targets"
        warn(f'y has {len(values):,} different whole numbers, taken as {taken}; say task="{task}" or task="{other}"')
    return task
