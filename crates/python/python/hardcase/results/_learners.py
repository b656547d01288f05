"""The results of `audit`, `refute_by_filtering` and `boost`."""

from dataclasses import dataclass
from typing import Any, Literal

from .. import _hardcase
from .._bits import packed_points
from .._records import Result, Seed
from .._running import run
from .._types import Ints, Progress, Table


@dataclass(frozen=True)
class Setting:
    """A learner, and the promise that it was held to."""

    learner: str
    class_: str
    k: int
    inputs: int
    epsilon: float
    delta: float
    c: float


@dataclass(frozen=True)
class Instance:
    """The runs on one kind of instance."""

    instance: str
    runs: int
    rejected: int
    rejection_rate: float
    must_accept: bool
    bad_hypotheses: int
    worst_error: float | None


@dataclass(frozen=True)
class Run:
    """One run of a learner. The figures of its hypothesis are `None` if it rejected."""

    seed: Seed
    """What `replay=` takes to repeat it."""
    instance: str
    examples: int
    queries: int
    rejected: bool
    error: float | None
    error_radius: float | None
    opt_at_most: float | None
    allowed_error: float | None
    failed: bool


class Audited(Result):
    """The result of `audit`."""

    input: Setting
    verdict: Literal["passed", "unsound", "incomplete"]
    level: float
    detectable_rate: float
    noise_rate: float
    instances: list[Instance]
    failure: Run | None


class Replay(Result):
    """The result of `audit` with `replay`. It has the fields of a `Run`."""

    input: Setting
    seed: Seed
    instance: str
    examples: int
    queries: int
    rejected: bool
    error: float | None
    error_radius: float | None
    opt_at_most: float | None
    allowed_error: float | None
    failed: bool


class Filtered(Result):
    """The result of `refute_by_filtering`."""

    verdict: Literal["structure", "noise"]
    reason: Literal["lopsided-labels", "too-few-survivors", "rejected", "collision", "tested"]
    test_error: float | None
    cut: float
    """A test error above this is noise."""
    calibrated: bool
    rows_used: int
    examples: int
    queries: int


class Boosted(Result):
    """The result of `boost`. It runs the learner to predict, so a pickle keeps only its report."""

    voters: int
    rows_used: int
    calls: int
    inputs: int
    noise: float
    _ensemble: _hardcase.Ensemble | None

    def predict(self, X: Table, *, threads: int | None = None, progress: Progress = None) -> Ints:
        """The label of each row. Every voter runs the learner once for each."""
        if self._ensemble is None:
            raise ValueError(
                "a pickle does not keep the voters; run boost again with the same seed"
            )
        keywords = {"X": packed_points(X, "X"), "threads": threads, "progress": progress}
        return run(self._ensemble.predict, keywords)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_ensemble": None}
