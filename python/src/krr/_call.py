"""Runs a command, for each kind of result."""

import copy
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from . import _data, _program, _types
from ._arguments import CommandLine, path_word
from ._errors import Error, UsageError
from ._results import Picture, Table, Text, output_format

# How the program's pictures begin. Anything else is text.
PICTURES = {b"\x89PNG": "png", b"%PDF": "pdf", b"<!doctype": "html", b"<svg": "svg", b"<?xml": "svg"}


def call(name: str, keywords: dict[str, Any], later_output: Path | None = None) -> bytes:
    with tempfile.TemporaryDirectory(prefix="krr-") as scratch:
        line = CommandLine(_program.COMMANDS[name], keywords, Path(scratch))
        if later_output:
            check_output(later_output, line.paths)
        try:
            return _program.run(line.words, Path(scratch))
        except Error as error:
            if line.file_names and re.search(r"\b(label|target)(_file)?=", str(error)):
                error.args = (f"{error} (task= says whether y holds classes or targets)",)
            raise


def check_output(output: Path, inputs: list[str]) -> None:
    """The program never sees the output beside the inputs, so its checks before the work are made here."""
    if not output.parent.is_dir():
        raise Error(f"output=: there is no folder {output.parent}")
    for path in filter(os.path.exists, [*inputs, *(path.rpartition(":")[0] for path in inputs)]):  # as in data.npz:x
        if output.exists() and (output.samefile(path) or output.resolve().is_relative_to(Path(path).resolve())):
            raise UsageError(f"output=: {output} is also an input; write to another file")


def table(name: str, keywords: dict[str, Any]) -> Table:
    """The result always comes back as Parquet, and any output= is written from that."""
    output, format = keywords.pop("output"), keywords.pop("format")
    if output is None and format not in (None, "parquet"):
        raise UsageError("format= says how output= is written; give output= too, or use krr.show or krr.plot on the result")
    later = None if output is None or keywords["estimate"] else Path(path_word("output", output))
    format = output_format(later, format) if later else None
    result = Table._of(call(name, keywords, later))
    if name in ("predict", "select") and "id" in result:
        take_index(result, keywords["data"] if keywords.get("pool") is None else keywords["pool"])
    if later:
        result.save(later, format)
    return result


def take_index(result: Table, rows: Any) -> None:
    """Give the result's rows the labels that they have in the user's DataFrame, where id is their position."""
    frames = _data.parts(rows)
    if all(isinstance(frame, pd.DataFrame) and not has_own_ids(frame) for frame in frames):
        result.index = frames[0].index.append([frame.index for frame in frames[1:]]).take(result["id"].to_numpy())


def has_own_ids(frame: pd.DataFrame) -> bool:
    """A dataset or a gram table."""
    return "id" in frame and any(name in frame and frame[name][:1].map(pd.api.types.is_list_like).any() for name in ("x", "k"))


def text(name: str, keywords: dict[str, Any]) -> Text:
    data = call(name, keywords)
    try:
        return Text(data.decode())
    except UnicodeDecodeError:
        raise UsageError(f"format={keywords['format']!r} is not text; give output= too") from None


def picture(name: str, keywords: dict[str, Any]) -> Picture:
    if keywords["output"] is None:
        data = call(name, {**keywords, "format": keywords["format"] or "svg"})
    else:
        call(name, keywords)
        data = Path(path_word("output", keywords["output"])).read_bytes()
    format = next((format for start, format in PICTURES.items() if data[:9].lower().startswith(start.lower())), "text")
    drawn = {**keywords, "data": _data.Several(map(copy.copy, _data.parts(keywords["data"]))), "format": None}
    return Picture(data, format, lambda path: call(name, {**drawn, "output": path}))


def load(path: _types.Path) -> Table:
    """Read a table that krr wrote, such as a model or a spectrum, with its metadata."""
    return Table._of(call("show", {"data": path, "format": "parquet"}))
