"""What the functions return."""

import functools
import html
import json
import operator
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ._errors import UsageError
from ._program import COMMANDS, in_python
from ._types import Path


class Original:
    """The Parquet file that the program wrote. It is passed on whole, since any rewrite would lose metadata."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        return Original, (self.data,)

    @functools.cached_property
    def metadata(self) -> dict[bytes, bytes]:
        return pq.read_metadata(pa.BufferReader(self.data)).metadata or {}

    @functools.cached_property
    def frame(self) -> pd.DataFrame:
        table = pq.ParquetFile(pa.BufferReader(self.data)).read()
        frame = table.to_pandas()
        for field in table.schema:
            if pa.types.is_list(field.type):
                for cell in frame[field.name].dropna():
                    cell.flags.writeable = False  # copies of the frame share them
        return frame

    def matches(self, frame: pd.DataFrame) -> bool:
        """Whether the frame has these columns and values. The index is no part of the table."""
        return (
            frame.shape == self.frame.shape
            and list(frame.columns) == list(self.frame.columns)
            and all(same(frame[name], self.frame[name]) for name in frame.columns)
        )


def same(a: pd.Series, b: pd.Series) -> bool:
    if a.dtype == b.dtype == np.object_ and all(map(operator.is_, a, b)):
        return True
    return bool(a.reset_index(drop=True).equals(b))


class Table(pd.DataFrame):  # type: ignore[misc]
    """A DataFrame from krr, which knows how it was made.

    While its values are unchanged, it goes to the next function with all its metadata. Once they are changed, it goes as
    the plain DataFrame that it then is.
    """

    _metadata = ["_original"]
    _original: Original | None = None

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    @classmethod
    def _of(cls, data: bytes) -> "Table":
        original = Original(data)
        table = cls(original.frame.copy())
        table._original = original
        return table

    @property
    def history(self) -> list[dict[str, Any]]:
        """The steps that made the table, oldest first: the command, options, summary, answer and warnings of each."""
        steps = json.loads(self._original.metadata.get(b"krr.history", b"[]")) if self._original else []
        return [
            {
                "command": step["command"],
                "options": {flag.replace("-", "_"): value for flag, value in step.get("options", {}).items()},
                "summary": in_python(step.get("summary", "")),
                "answer": in_python(step.get("answer", "")),
                "warnings": [in_python(warning) for warning in step.get("warnings", [])],
            }
            for step in steps
        ]

    @property
    def answer(self) -> str:
        """The result in a sentence or two, if the command gives one."""
        return "".join(step["answer"] for step in self.history[-1:])

    @property
    def summary(self) -> str:
        """What was done and chosen on the way to the table."""
        return "; ".join(step["summary"] for step in self.history if step["summary"])

    def save(self, path: Path, format: str | None = None) -> None:
        """Write the table in the format of the file's extension. Only Parquet keeps the metadata, for krr.load."""
        from ._call import text

        format = output_format(path, format)
        if format != "parquet" and "dual_coef" in self:
            raise UsageError(f"a model can be kept only as Parquet; end {path} in .parquet")
        text("show", {"data": self, "output": path, "format": format})

    def _heading(self) -> str:
        return self.answer if self._original and self._original.matches(self) else ""

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self._heading(), super().__repr__()]))

    def _repr_html_(self) -> str | None:
        table: str | None = super()._repr_html_()
        heading = self._heading()
        return f"<p>{html.escape(heading)}</p>{table}" if table and heading else table


def output_format(path: Path, asked: str | None) -> str:
    extensions = next(flag for flag in COMMANDS["show"]["flags"] if flag["name"] == "output")["extensions"]
    extension = os.path.splitext(path)[1].lower()
    if chosen := asked or extensions.get(extension, "parquet"):
        return chosen
    raise UsageError(f"krr writes no {extension} files; end {path} in .parquet, .csv or .json, or give format=")


class Text(str):
    """A string that shows as it prints."""

    __repr__ = str.__str__


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing, which shows in a notebook. data has its bytes, in the format svg, png, pdf, html or text."""

    data: bytes
    format: str
    _draw: Callable[[Path], object]

    def save(self, path: Path) -> None:
        """Draw it into a file, in the format of the extension."""
        self._draw(path)

    def __repr__(self) -> str:
        return self.data.decode() if self.format == "text" else f"<krr.Picture: {self.format}, {len(self.data):,} bytes>"

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_html_(self) -> str | None:
        if self.format != "html":
            return None
        # In a frame, the page's styles stay out of the notebook.
        return f'<iframe srcdoc="{html.escape(self.data.decode())}" width="100%" height="600" style="border:0"></iframe>'
