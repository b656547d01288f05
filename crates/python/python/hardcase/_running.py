"""Calls a job of the native module, and shows its progress and its warnings."""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ._types import Shard

T = TypeVar("T")

PATIENCE = 1.0
"""The seconds that a job may take before it shows anything."""
REDRAW = 0.25
"""The seconds between two drawings of the bar."""
WIDTH = 30


def run(job: Callable[[dict[str, Any]], T], keywords: dict[str, Any], **replaced: Any) -> T:
    """`keywords` are the arguments of a public function, as `locals()` gives them on entry.

    The native module takes those that are fields of its job, so none is named a second time here.
    """
    # Serde knows Python's own numbers, and not NumPy's.
    options = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in (keywords | replaced).items()
        if value is not None
    }
    progress = options.pop("progress", None)
    if progress is None:
        progress = _is_watched()
    if callable(progress):
        return job(options | {"progress": progress})
    if not progress:
        return job(options)
    bar = _Bar()
    try:
        return job(options | {"progress": bar.draw})
    finally:
        bar.clear()


def spelled_shard(shard: Shard | None) -> str | None:
    return shard if shard is None or isinstance(shard, str) else "/".join(map(str, shard))


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warns at the line that called into this package, by whichever way it came."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _is_watched() -> bool:
    stream = sys.stderr
    is_notebook = type(stream).__module__.startswith("ipykernel")
    return is_notebook or (hasattr(stream, "isatty") and stream.isatty())


class _Bar:
    def __init__(self) -> None:
        self.start = time.monotonic()
        self.next_drawing = PATIENCE
        self.length = 0

    def draw(self, done: float) -> None:
        elapsed = time.monotonic() - self.start
        if elapsed < self.next_drawing:
            return
        self.next_drawing = elapsed + REDRAW
        line = f"[{'#' * int(WIDTH * done):{WIDTH}}] {done:4.0%}  {_clock(elapsed)}"
        if 0 < done < 1:
            line += f", about {_clock(elapsed * (1 - done) / done)} left"
        self.length = max(self.length, len(line))
        print(f"\r{line:{self.length}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.length:
            print(f"\r{'':{self.length}}\r", end="", file=sys.stderr, flush=True)


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
