"""Points and their labels, checked and packed for the native module."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._types import Array, Floats, Points


class Packed(NamedTuple):
    """Rows of bits, each of which fills whole 64-bit words."""

    words: Array
    rows: int
    bits: int


def packed_points(points: Any, name: str) -> Packed:
    return _packed(_rows(points, name), name)


def real_points(points: Any, name: str) -> Floats:
    array = _rows(points, name).astype(np.float64, casting="same_kind", copy=False)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, not {array[~np.isfinite(array)][0]}")
    return array


def packed_labels(labels: Any, name: str, remedy: str = "") -> Packed:
    array = unmasked(labels, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one dimension, but its shape is {array.shape}")
    return _packed(array[np.newaxis], name, remedy)


def answers(function: Callable[[Points], Any], points: Points, name: str) -> Array:
    """What a user's function says of `points`, if that is one value for each."""
    rows = len(points)
    array = unmasked(function(points), f"the answers of {name}")
    if array.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"{name} was given {rows} points, one in each row, and must return a value for each, "
            f"but what it returned has shape {array.shape}"
        )
    return array.reshape(rows)


def labeller(
    function: Callable[[Points], Any], name: str, remedy: str = ""
) -> Callable[[Points], Packed]:
    return lambda points: packed_labels(
        answers(function, points, name), f"the answers of {name}", remedy
    )


def _rows(points: Any, name: str) -> Array:
    array = unmasked(points, name)
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"{name} must have one point in each row, but its shape is {array.shape}")
    return array


def unmasked(values: Any, name: str) -> Array:
    """NumPy would drop a mask, and leave whatever is under it."""
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise ValueError(f"{name} must have a value in every cell, but some are masked")
    return np.asarray(values)


def _packed(array: Array, name: str, remedy: str = "") -> Packed:
    if array.dtype != bool:
        ones = array == 1
        strays = ~ones & (array != 0)
        if strays.any():
            (stray,) = array[strays][:1].tolist()
            raise ValueError(f"{name} must be 0 or 1, not {stray!r}{remedy}")
        array = ones
    rows, bits = array.shape
    padded = np.zeros((rows, 8 * -(-bits // 64)), np.uint8)
    padded[:, : -(-bits // 8)] = np.packbits(array, axis=1, bitorder="little")
    return Packed(padded.view("<u8").astype(np.uint64, copy=False).ravel(), rows, bits)
