"""A testable learner in Python, through the audit, Algorithm 1 and boosting."""

import operator
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, overload

from . import _hardcase
from ._bits import Packed, labeller, packed_labels, packed_points, real_points
from ._running import run
from ._types import Array, Ints, Progress, Table, Vector
from .results import Audited, Boosted, Filtered, Replay


class Access:
    """What a learner is given for one run. It closes when the learner returns."""

    def __init__(self, channel: _hardcase.Channel) -> None:
        self._channel = channel
        self.inputs: int = channel.inputs
        """The number of variables."""
        self.seed: int = channel.seed
        """For the learner's own randomness. A run must depend on nothing else, to be repeatable."""
        self.c, self.epsilon, self.delta = channel.promise
        self.family: str | None
        """The concepts that it competes with. Only an audit knows them."""
        self.k: int | None
        self.family, self.k = channel.concepts or (None, None)

    def examples(self, count: int) -> tuple[Array, Ints]:
        """Fresh points, one in each row, and their labels of 0 and 1.

        The coordinates are 0 or 1 too, except for halfspaces, where they are real.
        """
        if operator.index(count) < 0:
            raise ValueError(f"count cannot be negative: {count}")
        return self._channel.examples(count)

    def query(self, X: Table) -> Ints:
        """The label of each row of `X`."""
        return self._channel.query((real_points if self._channel.real else packed_points)(X, "X"))


Learner: TypeAlias = Callable[[Access], Callable[[Array], Any] | None]
"""Returns a function that labels the rows of an array, or `None` to reject the distribution."""
Concepts: TypeAlias = Literal[
    "parity", "junta", "tree", "conjunction", "majority", "dnf", "halfspace"
]


@overload
def audit(
    learner: Learner | str,
    *,
    family: Concepts | None = None,
    k: int | None = None,
    inputs: int | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    c: float | None = None,
    level: float | None = None,
    runs: int | None = None,
    budget: int | None = None,
    replay: None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Audited: ...
@overload
def audit(
    learner: Learner | str,
    *,
    family: Concepts | None = None,
    k: int | None = None,
    inputs: int | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    c: float | None = None,
    level: float | None = None,
    runs: int | None = None,
    budget: int | None = None,
    replay: int,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Replay: ...
def audit(
    learner: Learner | str,
    *,
    family: Concepts | None = None,
    k: int | None = None,
    inputs: int | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    c: float | None = None,
    level: float | None = None,
    runs: int | None = None,
    budget: int | None = None,
    replay: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Audited | Replay:
    """Looks for an instance on which a testable learner breaks its promise.

    On any distribution, a hypothesis that it returns must have error at most c·opt + ε. It must
    return one on uniform points of the cube, or for halfspaces on standard Gaussian points. Each
    half may fail with probability δ.

    Parameters
    ----------
    learner
        A function of an `Access`, which returns a function that labels the rows of an array, or
        `None` to reject. Or the name of a built-in learner, such as `"naive-influence"`.
    family, k
        The concepts that it competes with, and their largest size. Halfspaces have none.
    budget
        The most examples, and the most queries, that a function may ask for in a run.
    replay
        Repeat only the run with this seed, such as `failure.seed`.

    Other Parameters
    ----------------
    inputs
        The number of variables, from 6 to 4,096, or from 2 to 1,000 for halfspaces. By default
        `moment-tester` takes 8, and halfspaces 5. Default: 40.
    epsilon
        The additive error promised, ε, below 1/2. `moment-tester` promises 0.15 by default.
        Default: 0.1.
    delta
        The probability of failure promised, δ, below 1/2. Default: 0.1.
    c
        The factor on opt promised. The built-in learners of halfspaces promise 4 by default.
        Default: 1.
    level
        The probability of failing a learner that keeps its promise. Default: 0.001.
    runs
        The instances of each kind to try, up to 100,000. The default is 12, or on the cube about a
        quarter of the inputs if that is more. Four times as many halve the gap between δ and the
        rate that is caught.
    seed
        The seed of all instances and runs. Default: 0.
    """
    keywords = dict(locals())
    if not isinstance(learner, str):
        name = getattr(learner, "__name__", type(learner).__name__)
        keywords |= {"learner": name, "function": _native(learner)}
    report = run(_hardcase.audit, keywords)
    return Audited(report) if replay is None else Replay(report)


def refute_by_filtering(
    learner: Learner,
    X: Table,
    y: Vector,
    *,
    examples: int,
    queries: int = 0,
    epsilon: float | None = None,
    delta: float | None = None,
    c: float | None = None,
    noise: float | None = None,
    calibrated: bool = False,
    gaussian: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Filtered:
    """Algorithm 1: tells structure from noise with one run of a learner, and no real queries.

    Each verdict is right with probability at least 0.86, if the learner keeps its promise.

    Parameters
    ----------
    learner, epsilon, delta, c
        As for `audit`. The theorem needs c·noise + 4ε < 1/2 and δ ≤ 0.1.
    X, y
        Independent uniform points of 0 and 1, and their labels. If they are too few, the error says
        how many it takes.
    examples, queries
        The most that the learner asks for in a run.
    gaussian
        The points are standard Gaussian instead, and the learner is one that must accept those.

    Other Parameters
    ----------------
    noise
        η: labels are structure if some concept has at most this error. Default: 0.
    calibrated
        Take far fewer rows than the theorem does, with no guarantee. Noise must then be fair coins.
    seed
        The seed of the shuffle and of the learner. Default: 0.
    """
    keywords = dict(locals())
    return Filtered(run(_hardcase.filter, keywords, **_on_sample(learner, X, y, gaussian)))


def boost(
    learner: Learner,
    X: Table,
    y: Vector,
    *,
    examples: int,
    queries: int = 0,
    epsilon: float | None = None,
    delta: float | None = None,
    c: float | None = None,
    noise: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Boosted:
    """Boosts Algorithm 1 into a classifier, which is learned from examples alone.

    The arguments are those of `refute_by_filtering`. The sizes are calibrated, and carry no
    guarantee. The learner runs thousands of times, and each run must be fixed by its `Access`.

    Other Parameters
    ----------------
    noise
        η: the error of the best concept is taken to be at most this. Default: 0.
    seed
        The seed of the shuffle, of boosting and of the learner. Default: 0.
    """
    keywords = dict(locals())
    report, ensemble = run(_hardcase.boost, keywords, **_on_sample(learner, X, y))
    return Boosted(report, _ensemble=ensemble)


def _on_sample(learner: Learner, X: Table, y: Vector, real: bool = False) -> dict[str, Any]:
    points = (real_points if real else packed_points)(X, "X")
    return {"function": _native(learner), "X": points, "y": packed_labels(y, "y")}


def _native(learner: Learner) -> Callable[[_hardcase.Channel], Callable[[Array], Packed] | None]:
    if not callable(learner):
        raise TypeError(f"a learner is a function of an Access, not {type(learner).__name__}")

    def learn(channel: _hardcase.Channel) -> Callable[[Array], Packed] | None:
        hypothesis = learner(Access(channel))
        if hypothesis is None:
            return None
        if not callable(hypothesis):
            raise TypeError(
                "a learner returns a function, such as model.predict, or None to reject, "
                f"not {type(hypothesis).__name__}"
            )
        return labeller(hypothesis, "the hypothesis")

    return learn
