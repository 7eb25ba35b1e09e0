"""The types in the functions' signatures."""

import os
from collections.abc import Hashable, Iterable
from typing import Any, Protocol, TypeAlias, TypeVar

from numpy.typing import ArrayLike


class Shaped(Protocol):
    """A pandas, polars or Arrow table, or a sparse matrix."""

    @property
    def shape(self) -> Any: ...


T = TypeVar("T")

Many: TypeAlias = T | Iterable[T]
Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Path | Shaped | ArrayLike | Iterable[Any]
Column: TypeAlias = Hashable
Value: TypeAlias = str | float
