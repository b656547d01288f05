"""A user's table and labels, which the native module takes a few columns at a time."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ._columns import Block, Converted, Numbers, Role, Words, convert, readable
from ._containers import NO_MATRIX, Parts, as_array, as_vector, is_sparse, parts_of
from ._labels import LabelType
from ._spelling import spelled
from ._types import Array, Name, Table, Vector, is_a

Names = Name | Iterable[Name] | None

MAX_DENSE_BYTES = 4 * 2**30
"""The most that the columns of a sparse matrix may take once they are dense."""


class Declared(NamedTuple):
    """Labels of which each value is a class, whatever it looks like, as in scikit-learn."""

    labels: Vector


class Data:
    """The columns of `X`, and then any that came apart from it.

    The native module reads `header`, `width`, `rows`, `label`, `ignore`, `categorical`, `count`
    and `take`.
    """

    def __init__(
        self,
        X: Table = None,
        names: Iterable[Name] | None = None,
        ignore: Names = None,
        categorical: Names = None,
    ) -> None:
        parts = Parts(NO_MATRIX, [], []) if X is None else parts_of(X, "X")
        self._matrix, self._vectors, self.header, index = parts
        self._index = index if is_a(index, "pandas", "Index") else None
        self.rows, self._own_width = parts.shape
        if names is not None:
            self.header = [spelled(name) for name in names]
            if len(self.header) != self.width:
                raise ValueError(f"there are {len(self.header)} names for {self.width} columns")
        self.label: str | None = None
        self.count: str | None = None
        self._are_labels_declared = False
        self.ignore = [spelled(name) for name in self.several(ignore)]
        self.categorical = [spelled(name) for name in self.several(categorical)]
        self.label_types: list[LabelType] = []
        """Those of the columns that were taken as labels, in the order asked."""

    @property
    def width(self) -> int:
        return int(self._matrix.shape[1]) + len(self._vectors)

    @property
    def width_of_features_alone(self) -> int | None:
        """That of `X`, if the labels came apart from it."""
        return self._own_width if self.width > self._own_width else None

    @property
    def label_type(self) -> LabelType:
        return self.label_types[-1]

    def is_name(self, given: object) -> bool:
        """A tuple is a name only if a column has it, as those of a pandas `MultiIndex` do."""
        if isinstance(given, tuple):
            return spelled(given) in (self.header or ())
        return isinstance(given, str | int | np.integer)

    def several(self, names: Names) -> list[Any]:
        return [] if names is None else [names] if self.is_name(names) else list(names)

    def labelled(self, y: Vector | Name) -> "Data":
        if isinstance(y, Declared):
            self.label, self._are_labels_declared = self.column(y.labels, "y"), True
            self.categorical.append(self.label)
        elif y is not None:
            self.label = self.column(y, "y")
        return self

    def counted(self, count: Vector | Name) -> "Data":
        if count is not None:
            self.count = self.column(count, "count")
        return self

    def name_columns(self) -> None:
        """Gives columns that have no names the usual ones, so that those added can have theirs."""
        if self.header is None:
            self.header = [f"x{at}" for at in range(self.width)]

    def column(self, given: Vector | Name, keyword: str) -> str:
        """What a job calls a column that is either named, or given as values and now added."""
        if self._own_width > 0 and self.is_name(given):
            return spelled(given)
        vector = as_vector(given, keyword)
        if self.width == 0:
            self.rows = len(vector)
        if len(vector) != self.rows:
            raise ValueError(f"{keyword} has {len(vector)} rows, where the rest has {self.rows}")
        if is_a(vector, "pandas", "Series"):
            self.check_index(vector.index, keyword)
        self._vectors.append(vector)
        if self.header is None:
            return str(self.width - 1)
        own_name = getattr(vector, "name", None)
        self._check_is_no_feature(vector, own_name, keyword)
        name = own_name if isinstance(own_name, str) and own_name else keyword
        while name in self.header:
            name += "_"
        self.header.append(name)
        return name

    def _check_is_no_feature(self, vector: Vector, name: Name, keyword: str) -> None:
        features, spelling = (self.header or [])[: self._own_width], spelled(name)
        if name in (None, "") or spelling not in features or spelling in self.ignore:
            return
        # pandas numbers the columns of every table that has no names, so a number proves nothing.
        if isinstance(name, int | np.integer):
            feature = self._vector(features.index(spelling))
            if (as_array(vector).astype(str) != as_array(feature).astype(str)).any():
                return
        raise ValueError(
            f"{keyword} is called {spelling!r}, as a column of X is, which would then be a feature "
            f"too; pass {keyword}={spelling!r} to use that column, or else drop it"
        )

    def check_index(self, index: Any, keyword: str) -> None:
        """Rows are paired by position. Refuses where pandas would pair them in another way."""
        if self._index is None:
            self._index = index
        elif index.nlevels == self._index.nlevels and not index.equals(self._index):
            if index.isin(self._index).all():
                raise ValueError(
                    f"the index of {keyword} has the rows in another order; if the rows line up "
                    "as they stand, as in a frame made from an array, pass .to_numpy(); only if "
                    "both indexes name the same rows, reorder one with .loc"
                )

    def take(self, positions: list[int], categories: list[int], labels: list[int]) -> list[Block]:
        roles: dict[int, Role] = dict.fromkeys(categories, "categories")
        roles |= dict.fromkeys(labels, "labels")
        dtype = self._matrix.dtype
        in_place = self._matrix.shape[1] if dtype.kind in "iufb" else 0
        # Truth values and narrow floats are spelled in another way as categories.
        apart = roles if dtype.kind == "b" or dtype.char in "ef" else labels
        blocks: list[Block] = []
        for is_in_place, run in groupby(positions, lambda at: at < in_place and at not in apart):
            if is_in_place:
                blocks.append(self._numbers(list(run)))
                continue
            for at in run:
                block, label_type = self._converted(at, roles.get(at, "feature"))
                if at in labels:
                    self.label_types.append(label_type)
                    if self._are_labels_declared and isinstance(block, Words):
                        block = block._replace(kind="categories")
                blocks.append(block)
        return blocks

    def _numbers(self, columns: list[int]) -> Numbers:
        if not is_sparse(self._matrix):
            return Numbers(readable(self._matrix), columns)
        return Numbers(readable(_dense(self._matrix[:, columns])), range(len(columns)))

    def _vector(self, at: int) -> Vector:
        in_matrix = self._matrix.shape[1]
        if at >= in_matrix:
            return self._vectors[at - in_matrix]
        is_dense = isinstance(self._matrix, np.ndarray)
        return self._matrix[:, at] if is_dense else self._matrix[:, [at]].toarray()[:, 0]

    def _converted(self, at: int, role: Role) -> Converted:
        try:
            return convert(self._vector(at), role)
        except TypeError as error:
            title = repr(self.header[at]) if self.header else at
            raise TypeError(f"column {title}: {error}") from None


def _dense(sparse: Any) -> Array:
    """Indicators and small counts take one byte a cell."""
    sparse.sum_duplicates()
    if np.isin(sparse.data, range(256)).all():
        sparse = sparse.astype(np.uint8)
    size = sparse.shape[0] * sparse.shape[1] * sparse.dtype.itemsize
    if size > MAX_DENSE_BYTES:
        raise ValueError(
            f"the sparse matrix would take {size / 2**30:.1f} GiB as a table, and the limit is "
            f"{MAX_DENSE_BYTES >> 30} GiB; pass categories as they are, with no indicators"
        )
    dense: Array = sparse.toarray(order="F")
    return dense
