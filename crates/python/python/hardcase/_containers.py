"""Any container as NumPy arrays and series, with its names. narwhals knows frames and series."""

import statistics
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from ._spelling import spelled
from ._types import Array, Floats, Table, Vector, is_a

NO_MATRIX = np.empty((0, 0))
SIGNS_OF_NAMES = {"columns", "column_names", "colnames", "dims", "schema", "__dataframe__"}
"""The attributes under which tables of other libraries keep the names of their columns."""
GAPS = {"f": "NaN", "m": "NaT", "M": "NaT"}
"""The missing value of each kind of array that has one."""
SHORT, WIDE = 10_000, 50
"""The most rows, and the fewest columns, at which copying a frame's numbers at once saves time."""


class Parts(NamedTuple):
    """A table. Its columns are either those of `matrix`, which may be sparse, or `vectors`."""

    matrix: Any
    vectors: list[Vector]
    header: list[str] | None
    index: Any = None
    """What pandas calls the rows. An Arrow table that came from pandas has it as a column."""

    @property
    def shape(self) -> tuple[int, int]:
        return (len(self.vectors[0]), len(self.vectors)) if self.vectors else self.matrix.shape

    def floats(self) -> Floats:
        if not self.vectors:
            return np.require(as_array(self.matrix), float, ["ALIGNED"])
        return np.column_stack([as_array(vector).astype(float) for vector in self.vectors])


def parts_of(X: Table, keyword: str) -> Parts:
    if type(X) is np.ndarray and X.ndim == 2:
        return Parts(X, [], None)
    if isinstance(X, np.ndarray) and X.dtype.names:
        X = {name: X[name] for name in X.dtype.names}
    if isinstance(X, Mapping):
        vectors = [as_vector(column, f"column {name!r}") for name, column in X.items()]
        if len({len(vector) for vector in vectors}) > 1:
            raise ValueError(f"the columns of {keyword} differ in length")
        return Parts(NO_MATRIX, vectors, [spelled(name) for name in X])
    if is_sparse(X) and X.ndim == 2:
        return Parts(X.tocsc(), [], None)
    frame = as_frame(X, keyword)
    if frame is None:
        matrix = as_array(X)
        if matrix.ndim == 0:
            kind = type(X).__name__
            raise TypeError(f"{keyword} must be an array, or a data frame in memory, not {kind}")
        if matrix.ndim != 2:
            raise ValueError(f"{keyword} must have rows and columns, but has shape {matrix.shape}")
        return Parts(matrix, [], None)
    if is_a(frame, "pandas", "DataFrame"):
        header = [spelled(name) for name in frame.columns.tolist()]
        dtype, *others = set(frame.dtypes.tolist()) or [None]
        # pandas holds numbers of one type as one array, and is slow to give out each column.
        if not others and isinstance(dtype, np.dtype) and dtype.kind in "iuf":
            return Parts(frame.to_numpy(), [], header, frame.index)
        return Parts(NO_MATRIX, [series for _, series in frame.items()], header, frame.index)
    columns = _columns(nw.from_native(frame, eager_only=True))
    from_pandas = frame.schema.pandas_metadata if is_a(frame, "pyarrow", "Table") else None
    names = (from_pandas or {}).get("index_columns", ())
    index = [columns.pop(name) for name in names if isinstance(name, str) and name in columns]
    return Parts(NO_MATRIX, list(columns.values()), list(map(spelled, columns)), *index[:1])


def _columns(frame: nw.DataFrame[Any]) -> dict[str, Vector]:
    """A short column is quicker to copy than to wrap, so those of the usual type come at once."""
    arrays: dict[str, Vector] = {}
    if frame.shape[0] <= SHORT and frame.shape[1] >= WIDE:
        kinds = {name: type(dtype) for name, dtype in frame.schema.items()}
        usual = statistics.mode(kinds.values())
        if usual in (nw.Int8, nw.UInt8, nw.Int16, nw.Int32, nw.Int64, nw.Float32, nw.Float64):
            names = [name for name, kind in kinds.items() if kind is usual]
            block = frame.drop([name for name in kinds if kinds[name] is not usual]).to_numpy()
            # Whole numbers beside a gap come as floats, which may round them.
            if block.dtype.name == usual.__name__.lower():
                arrays = dict(zip(names, block.T, strict=True))
    return {
        name: arrays[name] if name in arrays else frame.get_column(name) for name in frame.columns
    }


def as_frame(X: Table, keyword: str) -> Table | None:
    """`X` as a frame, if it has named columns. NumPy would take it, and drop the names."""
    if isinstance(X, np.ndarray):
        return None
    if nw.dependencies.is_into_dataframe(X):
        return nw.to_native(X, pass_through=True)
    if is_a(X, "pyarrow", "RecordBatch"):
        return sys.modules["pyarrow"].table(X)
    if isinstance(X, list | tuple):
        if not (X and (hasattr(X[0], "_fields") or hasattr(X[0], "keys"))):
            return None
        kind = f"a list of {type(X[0]).__name__}"
    elif SIGNS_OF_NAMES.isdisjoint(dir(X)):
        return None
    elif hasattr(X, "to_pandas"):
        return X.to_pandas()
    else:
        kind = type(X).__name__
    raise TypeError(
        f"to keep the names of its columns, {keyword} must be a frame in memory, not {kind}"
    )


def as_vector(values: Vector, keyword: str) -> Vector:
    """A series that narwhals takes, or else an array of one dimension."""
    if isinstance(values, np.ndarray | list | tuple):
        pass
    elif nw.dependencies.is_into_series(values):
        return values
    elif is_a(values, "pyarrow", "Array"):
        return sys.modules["pyarrow"].chunked_array([values])
    elif is_a(values, "pandas", "Index") or is_a(values, "pandas.api.extensions", "ExtensionArray"):
        return sys.modules["pandas"].Series(values)
    elif nw.dependencies.is_into_dataframe(values) and values.shape[1] == 1:
        return next(nw.from_native(values, eager_only=True).iter_columns()).to_native()
    array = as_array(values)
    if array.ndim == 0 or array.size != len(array):
        raise ValueError(f"{keyword} must have one value for each row, but has shape {array.shape}")
    return array.reshape(-1)


def as_array(values: Any) -> Array:
    """A dense array that keeps every gap, and the type of each cell."""
    if type(values) is np.ndarray:
        return values
    if is_sparse(values):
        values = values.toarray()
    elif is_a(values, "dask.array", "Array"):
        # NumPy would drop its mask.
        values = values.compute()
    elif isinstance(values, nw.Series):
        values = values.to_native()
    if is_a(values, "pyarrow", "ChunkedArray") and values.null_count:
        # NumPy would put some category in place of each null of a dictionary.
        values = values.to_pylist()
    is_listed = isinstance(values, list | tuple)
    has_masks = is_listed and len(values) > 0 and isinstance(values[0], np.ma.MaskedArray)
    array = np.ma.array(values) if has_masks else np.asanyarray(values)
    kind = array.dtype.kind
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        gap: Any = np.array(GAPS[kind], array.dtype) if kind in GAPS else None
        return np.where(array.mask, gap, array.data)
    # NumPy makes text of a number beside a word, and floats of large whole numbers beside a gap.
    is_mixed = is_listed and (kind in "US" or kind == "f" and not are_exact(array))
    return np.asarray(values, object) if is_mixed else np.asarray(array)


def is_sparse(X: Table) -> bool:
    return is_a(X, "scipy.sparse", "sparray") or is_a(X, "scipy.sparse", "spmatrix")


def are_exact(numbers: Array) -> bool:
    """Whether all are below 2⁵³ in size. From there on, a float cannot hold every whole number."""
    return not (np.abs(numbers) >= 2**53).any()
