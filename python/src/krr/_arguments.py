"""Turns a function's arguments into a command line."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _data
from ._answers import check_order, place_answers
from ._errors import UsageError

Described = Mapping[str, Any]


class CommandLine:
    """The words for a command. Data in memory go to files in scratch, named after their keywords."""

    def __init__(self, command: Described, keywords: Mapping[str, Any], scratch: Path) -> None:
        given = {
            keyword: list(value) if isinstance(value, Iterator) else value
            for keyword, value in keywords.items()
            if value is not None
        }
        self.scratch = scratch
        self.paths: list[str] = []  # the user's own files
        self.words: list[str] = list(command["words"])
        self.columns = column_labels(given.get("data"))
        self.file_names = place_answers(given)
        for flag in command["flags"]:
            if flag["placeholder"].startswith("COL") and not flag["repeated"]:
                self.attach(flag["keyword"], given)
        self.not_features = {
            str(label) for keyword in ("label", "target", "keep") for label in self.items(given.get(keyword, []))
        }
        for argument in command["arguments"]:
            if (value := given.get(argument["keyword"])) is not None:
                self.words += self.files(argument, value) if argument["type"] == "input" else [str(value)]
        for flag in command["flags"]:
            if flag["keyword"] in given:
                self.words += self.flag(flag, given[flag["keyword"]])

    def attach(self, keyword: str, given: dict[str, Any]) -> None:
        """An array in place of a column's name, as in group=patients, joins the data as a column."""
        if is_list(value := given.get(keyword)) and not self.is_column(value):
            check_order(given.get("data"), value, f"{keyword}=")
            given["data"], given[keyword] = _data.with_column(given.get("data"), keyword, value), keyword

    def is_column(self, value: Any) -> bool:
        return pd.api.types.is_hashable(value) and value in self.columns

    def items(self, value: Any) -> list[Any]:
        return list(value) if is_list(value) and not self.is_column(value) else [value]

    def flag(self, flag: Described, value: Any) -> list[str]:
        name, keyword = flag["name"], flag["keyword"]
        if flag["type"] == "bool":
            if not isinstance(value, bool | np.bool_):
                raise UsageError(f"{keyword}= takes True or False, and not {value!r}")
            return [f"--{name}"] if value else [f"--no-{name}"] * flag["negatable"]
        if flag["type"] == "input":
            return [f"--{name}={path}" for path in self.files(flag, value)]
        if flag["type"] == "output":
            return [f"--{name}={path_word(keyword, value)}"]
        if isinstance(value, Mapping):
            value = [f"{key}={text(item)}" for key, item in value.items()]
        texts = [
            self.column(keyword, item) if flag["placeholder"].startswith("COL") else text(item) for item in self.items(value)
        ]
        if not flag["repeated"]:
            return [f"--{name}={','.join(texts)}"]
        return [f"--{name}=" + (item.replace(",", "\\,") if flag["split"] else item) for item in texts]

    def column(self, keyword: str, label: Any) -> str:
        """The program would take a number that names no column for a position from 1, which nobody expects in Python."""
        if not isinstance(label, str) and not self.is_column(label):
            advice = "; give the values themselves as y" if keyword == "target" else ""
            raise UsageError(f"{keyword}= takes the names of columns, and no column is called {label}{advice}")
        return str(label)

    def files(self, described: Described, value: Any) -> list[str]:
        keyword: str = described["keyword"]
        name, paths = self.file_names.get(keyword, keyword), []
        inputs = _data.parts(value) if described["repeated"] else [value]
        for i, part in enumerate(inputs, 1):
            if _data.is_path(part):
                paths.append(path_word(keyword, part))
                self.paths.append(paths[-1])
            else:
                paths.append(str(self.scratch / (name if len(inputs) == 1 else f"{name} {i}")))
                _data.write(
                    part, Path(paths[-1]), lambda column: not keyword.endswith("_file") and column not in self.not_features
                )
        return paths


def column_labels(data: Any) -> set[Any]:
    """Those of the first DataFrame, with its index."""
    first = next(iter(_data.parts(data)), None)
    return {*first.columns, *first.index.names} - {None} if isinstance(first, pd.DataFrame) else set()


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def path_word(keyword: str, path: Any) -> str:
    if not _data.is_path(path):
        raise UsageError(f"{keyword}= takes a path, and not a {type(path).__name__}")
    word: str = os.path.expanduser(path)
    return os.path.join(os.curdir, word) if word.startswith("-") else word
