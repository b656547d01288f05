"""Tables in which each feature comes from a row, or else from a background."""

import sys
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ._containers import as_array, as_frame
from ._types import Array, Ints, Points, Table, Vector, is_a


class Masking:
    """A row on top of its background, in the kind of table that the user gave."""

    def __init__(self, row: Vector, baseline: Table | Vector) -> None:
        sides = {"row": row, "baseline": baseline}
        frames = {name: as_frame(side, name) for name, side in sides.items()}
        self.frame: nw.DataFrame[Any] | None = None
        self.names: list[Any] | None = None
        if any(
            is_a(side, "pandas", "DataFrame") or is_a(side, "pandas", "Series")
            for side in sides.values()
        ):
            self.frame = nw.from_native(_stacked_by_pandas(row, baseline), eager_only=True)
        elif any(frame is not None for frame in frames.values()):
            self.frame = _stacked_by_narwhals(sides, frames)

        self.idle: list[bool]
        if self.frame is None:
            top = _cells(row, None, "row")
            bottom = _cells(baseline, top.shape[1], "baseline")
            _check_lengths(len(top), len(bottom))
            # NumPy would spell out numbers that meet text.
            mixes = (top.dtype.kind == "U") != (bottom.dtype.kind == "U")
            self.cells = np.concatenate([top, bottom], dtype=object if mixes else None)
            self.idle = (self.cells == self.cells[0]).all(axis=0).tolist()
        else:
            self.cells, self.names = self.frame.to_numpy(), self.frame.columns
            self.idle = [column.n_unique() == 1 for column in self.frame.iter_columns()]
        self.row, self.size = self.cells[0], len(self.cells) - 1

    def table(self, masks: Points, backgrounds: Ints) -> Table:
        """For each mask, the row where it has a 1, and elsewhere that row of the background."""
        if self.frame is None:
            return np.where(masks, self.row, self.cells[1 + backgrounds])
        sources = zip(self.frame.iter_columns(), np.where(masks.T, 0, 1 + backgrounds), strict=True)
        columns = {column.name: nw.maybe_reset_index(column[rows]) for column, rows in sources}
        return nw.from_dict(columns, backend=self.frame.implementation).to_native()


def _stacked_by_pandas(row: Any, baseline: Any) -> Table:
    pd = sys.modules["pandas"]
    named = next(side for side in (row, baseline) if isinstance(side, pd.DataFrame | pd.Series))
    names = list(named.keys())

    def framed(side: Any, name: str) -> Any:
        if isinstance(side, pd.Series):
            side = side.to_frame().T.infer_objects()
        elif not isinstance(side, pd.DataFrame):
            return pd.DataFrame(_cells(side, len(names), name), columns=names).infer_objects()
        _check_names(names, list(side.columns))
        return side[names]

    top, bottom = framed(row, "row"), framed(baseline, "baseline")
    _check_lengths(len(top), len(bottom))
    stacked = pd.concat([top, bottom], ignore_index=True)
    # A row that was taken out as a series has forgotten its categories, which models depend on.
    for name, dtype in [*bottom.dtypes.items(), *top.dtypes.items()]:
        is_categorical = isinstance(dtype, pd.CategoricalDtype)
        if is_categorical and stacked[name].dropna().isin(dtype.categories).all():
            stacked[name] = stacked[name].astype(object).astype(dtype)
    return stacked


def _stacked_by_narwhals(sides: dict[str, Any], frames: dict[str, Any]) -> nw.DataFrame[Any]:
    named = nw.from_native(next(one for one in frames.values() if one is not None), eager_only=True)
    parts = []
    for name, frame in frames.items():
        if frame is None:
            cells = _cells(sides[name], len(named.columns), name).T.tolist()
            columns = dict(zip(named.columns, cells, strict=True))
            parts.append(nw.from_dict(columns, backend=named.implementation))
        else:
            parts.append(nw.from_native(frame, eager_only=True))
        _check_names(named.columns, parts[-1].columns)
    _check_lengths(*map(len, parts))

    def shared(name: str) -> Any:
        """Whole numbers beside their mean need a type that holds both."""
        top, bottom = (part.schema[name] for part in parts)
        return nw.Float64 if top != bottom and top.is_numeric() else named.schema[name]

    def recast(part: nw.DataFrame[Any]) -> nw.DataFrame[Any]:
        columns = [(part.get_column(name), shared(name)) for name in named.columns]
        return part.select(
            [one if one.dtype == dtype else one.cast(dtype) for one, dtype in columns]
        )

    return nw.concat([recast(part) for part in parts])


def _cells(side: Any, width: int | None, name: str) -> Array:
    """One value, a vector or a table, as a table of this width."""
    cells = as_array(side)
    if cells.ndim == 0 and width is not None:
        cells = np.broadcast_to(cells, width)
    if cells.ndim not in (1, 2) or cells.shape[-1] != (width or cells.shape[-1]):
        wanted = "a value for each feature" if width is None else f"{width} values in a row"
        raise ValueError(f"{name} must have {wanted}, but its shape is {cells.shape}")
    return np.atleast_2d(cells)


def _check_names(names: list[Any], others: list[Any]) -> None:
    if len(set(others)) < len(others):
        raise ValueError("two features have the same name")
    if strays := set(names) ^ set(others):
        raise ValueError(f"only one of row and baseline has the feature {min(strays, key=str)!r}")


def _check_lengths(rows: int, background: int) -> None:
    if rows != 1:
        raise ValueError(f"one row is explained at a time, but row has {rows}")
    if background == 0:
        raise ValueError("baseline has no rows")
