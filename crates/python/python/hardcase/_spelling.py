"""The text by which a job knows a value. It is the same in any container, unit or precision."""

import datetime
from typing import Any

import numpy as np

from ._types import Array

DURATION_UNITS = ("D", "h", "m", "s", "ms", "us", "ns")


def spelled(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.float16 | np.float32):
        return str(widened(np.array([value])).item())
    if isinstance(value, datetime.date | np.datetime64):
        return _instant(value)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return _duration(value)
    return str(value)


def widened(floats: Array) -> Array:
    """Narrow floats as the doubles that print as they do. A cast makes 0.10000000149 of 0.1."""
    distinct, codes = np.unique(floats, return_inverse=True)
    is_whole = distinct == np.trunc(distinct)
    doubles: Array = np.where(is_whole, distinct, distinct.astype(str).astype(np.float64))
    return doubles[codes].reshape(floats.shape)


def _instant(value: Any) -> str:
    """As pandas writes it to a file: a day alone at midnight, and otherwise with its time."""
    if getattr(value, "tzinfo", None) is not None:
        in_utc = value.astimezone(datetime.timezone.utc).replace(tzinfo=None)
        return _instant(in_utc) + "+00:00"
    # NumPy would drop the nanoseconds of a pandas Timestamp.
    exact = value.to_numpy() if hasattr(value, "to_numpy") else np.datetime64(value)
    day, _, time = str(np.datetime_as_string(exact, unit="auto")).partition("T")
    return f"{day} {time}{':00' * (2 - time.count(':'))}" if time else day


def _duration(value: Any) -> str:
    """In the largest unit that holds it exactly, such as `90 minutes`."""
    exact = value.to_numpy() if hasattr(value, "to_numpy") else np.timedelta64(value)
    # Months and years are no fixed number of days.
    units = ("M",) if np.datetime_data(exact.dtype)[0] in ("Y", "M") else DURATION_UNITS
    rounded = (exact.astype(f"m8[{unit}]") for unit in units)
    return str(next((one for one in rounded if one == exact), exact))
