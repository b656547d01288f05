"""One array or series as the numbers, times or words that the native module takes.

The type that a container declares is believed. Python's objects declare none, so unless they are
all numbers they are spelled, and the native module infers their type as it does for a file.
"""

import datetime
import decimal
import numbers
import sys
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np

from ._containers import are_exact, as_vector
from ._labels import LabelType
from ._spelling import spelled, widened
from ._types import Array, Vector, is_a

MISSING = np.iinfo(np.uint32).max
FEW_ROWS = 2000
"""Up to this many rows, a dictionary finds the distinct words sooner than a library does."""
OBJECT = np.dtype(object)
PLAIN = (str, bytes, np.generic, numbers.Real, decimal.Decimal)
TIMES = (datetime.date, datetime.time, datetime.timedelta)
"""With `PLAIN`, the objects that a feature may hold."""

Role: TypeAlias = Literal["feature", "categories", "labels"]
"""What a column is wanted for. All but a feature are told apart by their spelling."""
Kind: TypeAlias = Literal["text", "categories", "ranks"]


class Numbers(NamedTuple):
    """Some columns of a two-dimensional array, which is read where it is."""

    cells: Array
    columns: Sequence[int]


class Times(NamedTuple):
    counts: Array
    unit: int
    """The nanoseconds in one count."""
    scale: Literal["Date", "Instant", "Duration"]


class Words(NamedTuple):
    codes: Array
    spellings: list[str]
    kind: Kind
    class_order: list[int]
    """For labels, the codes in the order in which `numpy.unique` gives their values."""


Block: TypeAlias = Numbers | Times | Words
Converted: TypeAlias = tuple[Block, LabelType]


def convert(column: Vector, role: Role) -> Converted:
    if isinstance(column, nw.Series):
        return _of_series(column, role)
    if isinstance(column, np.ndarray):
        return _of_array(column, role)
    if is_a(column, "pandas", "Series"):
        # narwhals would take longer to wrap one of pandas' usual types than it takes to read.
        dtype = column.dtype
        if isinstance(dtype, np.dtype) and dtype != OBJECT:
            return _of_array(column.to_numpy(), role)
        if dtype.name == "category":
            values = list(dtype.categories.to_numpy())
            return _words(
                column.array.codes, values, role, "ranks" if dtype.ordered else "categories"
            )
        if dtype.name in ("object", "str", "string") and len(column) > FEW_ROWS:
            codes, distinct = column.array.factorize()
            return _of_objects(codes, distinct.tolist(), role)
        if dtype.name in ("object", "str", "string"):
            return _of_objects(*_factorised(column.tolist()), role)
    return _of_series(nw.from_native(column, series_only=True), role)


def _of_series(series: nw.Series[Any], role: Role) -> Converted:
    dtype = series.dtype
    if dtype.is_float() or (dtype.is_integer() and not isinstance(dtype, nw.Int128 | nw.UInt128)):
        array = series.to_numpy()
        if dtype.is_float() or array.dtype.kind in "iu":
            return _of_array(array, role)
        # Whole numbers beside a gap come as floats, and get their type back as classes.
        if are_exact(array):
            return _numbers(array, np.dtype(str(dtype).lower()), role)
    elif isinstance(dtype, nw.Date | nw.Datetime | nw.Duration):
        is_zoned = getattr(dtype, "time_zone", None) is not None
        # NumPy has no zones, and classes must come back with theirs.
        if not is_zoned or role == "feature":
            return _of_array(series.to_numpy(), role, is_zoned)
    elif isinstance(dtype, nw.Boolean):
        truths = series.fill_null(False) if (has_gaps := series.null_count() > 0) else series
        codes = truths.to_numpy().astype(np.int8)
        return _words(
            codes - series.is_null().to_numpy() if has_gaps else codes, [False, True], role
        )
    elif isinstance(dtype, nw.Categorical | nw.Enum):
        codes, values, is_ordered = _coded(series)
        return _words(codes, values, role, "ranks" if is_ordered else "categories")
    elif isinstance(dtype, nw.String) and len(series) > FEW_ROWS:
        return _words(*_coded(series)[:2], role)
    return _of_objects(*_factorised(_objects(series)), role)


def readable(array: Array) -> Array:
    """Numbers in a type that the native module reads. Only a rare type is copied."""
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    dtype = array.dtype.newbyteorder("=")
    if dtype.kind == "f" and dtype.itemsize not in (4, 8):
        dtype = np.dtype(np.float64)
    return array if dtype == array.dtype and array.flags.aligned else array.astype(dtype)


def _of_array(array: Array, role: Role, is_zoned: bool = False) -> Converted:
    kind = array.dtype.kind
    if kind in "iuf":
        return _numbers(array, array.dtype, role)
    if kind == "b":
        return _words(array, [False, True], role)
    if kind == "c":
        raise ValueError("Complex data not supported")
    if kind not in "mM":
        return _of_objects(*_factorised(array.tolist()), role, array.dtype)
    if role != "feature":
        values, codes = np.unique(array, return_inverse=True)
        return _words(codes, list(values), role, dtype=array.dtype)
    unit = np.datetime_data(array.dtype)[0]
    # Months and years differ in length, and no tick is finer than a nanosecond.
    unit = "D" if unit in "YMW" else unit if unit in ("D", "h", "m", "s", "ms", "us") else "ns"
    counts = np.require(array, f"={kind}8[{unit}]", ["ALIGNED"]).view(np.int64)
    nanoseconds = int(np.timedelta64(1, unit) // np.timedelta64(1, "ns"))  # type: ignore[call-overload]
    scale: Any = "Duration" if kind == "m" else "Instant" if is_zoned else "Date"
    return Times(counts, nanoseconds, scale), LabelType(array.dtype)


def _factorised(cells: list[Any]) -> tuple[Array, list[Any]]:
    try:
        values = list(dict.fromkeys(cells))
    except TypeError:
        raise _refusal(next(cell for cell in cells if cell.__hash__ is None)) from None
    code_of = {value: code for code, value in enumerate(values)}
    return np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells)), values


def _of_objects(
    codes: Array, values: list[Any], role: Role, dtype: np.dtype[Any] = OBJECT
) -> Converted:
    present = [value for value in values if not _is_missing(value)]
    kinds = set(map(type, present))
    if dtype == OBJECT and kinds <= {int, float}:
        floats = np.array(
            [np.nan if _is_missing(value) else value for value in [*values, None]], float
        )
        if float in kinds or are_exact(floats):
            return _numbers(floats[codes], np.dtype(float if float in kinds else np.int64), role)
    if role == "feature" and not all(issubclass(kind, PLAIN + TIMES) for kind in kinds):
        raise _refusal(next(value for value in present if not isinstance(value, PLAIN + TIMES)))
    return _words(codes, values, role, dtype=None if dtype == OBJECT else dtype)


def _coded(series: nw.Series[Any]) -> tuple[Array, list[Any], bool]:
    """The code of each row (−1 for a gap), the value of each code, and whether those are ordered.

    narwhals has no call for this, so polars and Arrow are each asked in their own way.
    """
    native = series.to_native()
    if series.implementation.is_polars():
        is_ordered = isinstance(series.dtype, nw.Enum)
        if not is_ordered and len(series) <= FEW_ROWS:
            return *_factorised(series.to_list()), False
        words = native.dtype.categories if is_ordered else native.unique().drop_nulls().cast(str)
        codes = native.cast(sys.modules["polars"].Enum(words)).to_physical()
        return codes.cast(int).fill_null(-1).to_numpy(), words.to_list(), is_ordered
    chunks = native if series.implementation.is_pyarrow() else native.array.__arrow_array__()
    coded = chunks.dictionary_encode().unify_dictionaries().combine_chunks()
    values = nw.from_native(as_vector(coded.dictionary, "a dictionary"), series_only=True)
    return (
        coded.indices.cast("int64").fill_null(-1).to_numpy(),
        _objects(values),
        coded.type.ordered,
    )


def _objects(series: nw.Series[Any]) -> list[Any]:
    """Each cell with all its digits. Python's own floats and times would change or drop some."""
    dtype = series.dtype
    if dtype.is_float():
        return list(series.to_numpy())
    if getattr(dtype, "time_unit", None) == "ns" and series.implementation.is_polars():
        if (series.dt.nanosecond() % 1000 != 0).any():
            return list(series.to_pandas())
    return series.to_list()


def _numbers(array: Array, dtype: np.dtype[Any], role: Role) -> Converted:
    if role != "feature" and dtype.kind == "f" and dtype.itemsize < 8:
        array = widened(array.astype(dtype))
    return Numbers(readable(array)[:, np.newaxis], [0]), LabelType(dtype)


def _words(
    codes: Array,
    values: list[Any],
    role: Role,
    kind: Kind = "text",
    dtype: np.dtype[Any] | None = None,
) -> Converted:
    """A code of −1 is missing, as is that of a value such as `None`."""
    codes = codes.astype(np.uint32, copy=False)
    is_missing = [_is_missing(value) for value in values]
    if any(is_missing):
        renumbered = np.where(is_missing, MISSING, np.cumsum(np.logical_not(is_missing)) - 1)
        codes = np.append(renumbered, MISSING).astype(np.uint32).take(codes, mode="clip")
        values = [value for value, gap in zip(values, is_missing, strict=True) if not gap]
    spellings = [spelled(value) for value in values]
    if role != "labels":
        return Words(codes, spellings, kind, []), LabelType(OBJECT)
    try:
        order = sorted(range(len(values)), key=values.__getitem__)
    except TypeError:
        # NumPy cannot sort them either, so they keep the order of the command line.
        order = []
    known = dict(zip(spellings, values, strict=True))
    words = Words(codes, spellings, "text" if kind == "text" else "categories", order)
    return words, LabelType(_common_type(values) if dtype is None else dtype, known)


def _common_type(values: list[Any]) -> np.dtype[Any]:
    """NumPy's type for these values, if they are all of one kind of number, truth value or time."""
    kind, *others = set(map(type, values)) or [object]
    if others or not (kind in (bool, int, float) or issubclass(kind, np.generic)):
        return OBJECT
    dtype = np.array(values).dtype
    # Whole numbers that no one of NumPy's types holds would be rounded.
    return OBJECT if kind is int and dtype.kind == "f" else dtype


def _is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return False
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float | np.generic | numbers.Number) and bool(value != value)


def _refusal(value: Any) -> TypeError:
    return TypeError(
        "each cell of the argument must be a string, a number, a date or a time, "
        f"not {type(value).__name__}"
    )
