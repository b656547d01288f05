"""The types that signatures share."""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Points: TypeAlias = NDArray[np.int8]
"""One point of 0s and 1s in each row."""

Table: TypeAlias = Any
"""A dense or sparse array, a list of rows, a mapping of columns, or a frame that narwhals takes."""
Vector: TypeAlias = Any
"""An array, a list, or a series of pandas, polars or Arrow."""
Name: TypeAlias = Any
"""A column's name, or its index from 0."""

Path: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = bool | Callable[[float], object] | None
Shard: TypeAlias = tuple[int, int] | str


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance` for a class of an optional package, which is not imported for the purpose."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
