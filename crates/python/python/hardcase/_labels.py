"""The way back from a job's classes, which are text, to the user's own values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._containers import GAPS
from ._types import Array, Vector, is_a


@dataclass(frozen=True)
class LabelType:
    dtype: np.dtype[Any]
    known: Mapping[str, Any] = field(default_factory=dict)
    """The value behind each spelling. A number needs no entry."""

    @classmethod
    def of_spellings(cls, spellings: Sequence[str]) -> "LabelType":
        """For classes that come from a file, which keeps only how they are spelled."""
        if all(spelling.lower() in ("false", "true") for spelling in spellings):
            return cls(np.dtype(bool), {text: text.lower() == "true" for text in spellings})
        for dtype in map(np.dtype, (np.int64, np.float64)):
            if all(_is_plain_number(text, dtype) for text in spellings):
                return cls(dtype)
        return cls(np.dtype(object))

    def value(self, spelling: str) -> Any:
        array = self.array([spelling])
        # `item` would turn the finest of NumPy's times into a number.
        return array[0] if array.dtype.kind in "mM" else array.item()

    def array(self, spellings: Sequence[str]) -> Array:
        values = [self._value(spelling) for spelling in spellings]
        if self.dtype.kind == "O":
            return np.fromiter(values, object, len(values))
        if self.dtype.kind in "US":
            return np.array(values, self.dtype.kind)
        try:
            return np.array(values, self.dtype)
        except (ValueError, OverflowError):
            # A noise matrix may bring classes that the labels' type cannot hold.
            return np.array(values, object)

    def _value(self, spelling: str) -> Any:
        if spelling in self.known:
            return self.known[spelling]
        if self.dtype.kind in "iuf":
            for parse in (int, float):
                try:
                    return parse(spelling)
                except ValueError:
                    pass
        return spelling


def _is_plain_number(spelling: str, dtype: np.dtype[Any]) -> bool:
    """Whether the number would be written so again. `007` would not."""
    try:
        number = dtype.type(spelling)
    except (ValueError, OverflowError):
        return False
    return bool(np.isfinite(number)) and spelling in (str(number), str(number).removesuffix(".0"))


def like(original: Vector, classes: Array, indices: Array) -> Vector:
    """`classes[indices]` in the container and type of `original`. One past the last is missing."""
    has_gaps = indices.max() == len(classes)
    if has_gaps:
        indices = np.where(indices == len(classes), np.intp(-1), indices)
    if is_a(original, "pandas", "Series"):
        import pandas as pd

        dtype = original.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            if new := [one for one in classes if one not in dtype.categories]:
                dtype = original.iloc[:0].cat.add_categories(new).dtype
        values = pd.Series(classes, dtype=dtype).array.take(indices, allow_fill=has_gaps)
        return pd.Series(values, original.index, dtype, original.name)
    if is_a(original, "polars", "Series"):
        import polars as pl

        values = pl.Series(original.name, classes.tolist()).cast(original.dtype)
        return values.gather(pl.Series(indices).cast(pl.UInt32, strict=False))
    if not has_gaps:
        return classes[indices]
    kind = classes.dtype.kind
    gap: Any = np.array(GAPS[kind], classes.dtype) if kind in GAPS else None
    return np.where(indices < 0, gap, classes[indices])
