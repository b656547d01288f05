"""What every peer shares."""

import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[Any]
Timed = tuple[float, Iterable[float]]
"""Seconds, and the numbers that must agree with ours."""


def best_of(work: Callable[[], T]) -> tuple[float, T]:
    """The least wall time of the runs that fit in 1.5 s (at least two), and the last result."""
    begun, times = time.perf_counter(), list[float]()
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) > 1 and time.perf_counter() - begun > 1.5:
            return min(times), result
        del result  # freed off the clock


def aligned(values: Array) -> Array:
    """A copy that starts on a cache line, which vector kernels are sensitive to."""
    raw = np.empty(values.nbytes + 64, np.uint8)
    start = -raw.ctypes.data % 64
    copy = raw[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def pack(bits: Array) -> Array:
    """The last axis as 64-bit words."""
    return aligned(np.ascontiguousarray(np.packbits(bits, axis=-1, bitorder="little")).view("u8"))
