"""`certify`, `generate` and `score`."""

import json
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from . import _hardcase
from ._matrices import Entries, Matrix, TrueClass, matrix_options
from ._running import run, spelled_shard
from ._types import Path, Progress, Shard, Vector
from .results import Certified, DataSet, Key, Points, Scored, Split
from .results._data_sets import Drawn, scored

Bases: TypeAlias = Mapping[str, Any] | Path


def certify(
    preset: str | None = None,
    *,
    matrix: Matrix = None,
    true_class: TrueClass | None = None,
    entries: Entries | None = None,
    bases: Bases | None = None,
    delta: float | None = None,
    xi: float | None = None,
    m: int | None = None,
    dim: int | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Certified:
    """The optimal error of a hidden-direction instance, and its statistical-query lower bound.

    Each parameter that is given replaces the preset's.

    Parameters
    ----------
    preset
        `"hard3"`, `"hard4"`, `"pancakes"`, `"slabs"`, or `"linear"`, which is not hard.
    matrix, true_class, entries
        A noise matrix with a row that is a mixture of the others, as for `noise.check`.
    bases
        Your own base distributions, as a dictionary or a JSON file.
    delta, xi, m
        The distance between the teeth of the combs, half their width, and the last inner tooth.
    dim
        The number of coordinates, before any lift.
    tolerance
        That of a statistical query.
    """
    keywords = dict(locals())
    instance = matrix_options(matrix, true_class, entries) | _bases_options(bases)
    return Certified(run(_hardcase.certify, keywords, **instance))


def generate(
    preset: str | None = None,
    *,
    rows: int | None = None,
    test_rows: int | None = None,
    labels: Literal["hard", "clean", "invertible", "null"] | None = None,
    lift: bool = False,
    dtype: Literal["f64", "f32"] | None = None,
    k: int | None = None,
    noise: float | None = None,
    matrix: Matrix = None,
    true_class: TrueClass | None = None,
    entries: Entries | None = None,
    bases: Bases | None = None,
    delta: float | None = None,
    xi: float | None = None,
    m: int | None = None,
    dim: int | None = None,
    tolerance: float | None = None,
    shard: Shard | None = None,
    out: Path | None = None,
    force: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> DataSet:
    """Draws a data set whose optimal error is known.

    Parameters
    ----------
    preset
        One of `certify`'s, or `"parity"`, `"junta"` or `"tree"` for bits with a planted concept.
    rows, test_rows
        The sizes of the two splits.
    labels
        The hard noise, a control on the same points, or labels that ignore the points.
    lift
        Give the Veronese features, on which the true classifier is linear.
    dtype
        The type of the features.
    k, noise
        The size of a planted concept, and the probability that its label is flipped.
    matrix, true_class, entries, bases, delta, xi, m, dim, tolerance
        As for `certify`.
    shard
        Draw only part `(i, n)` of the rows. The parts share a seed, and join in order.
    out, force
        Stream it into this folder, and not into memory; replace a data set that is there.
    seed
        Whoever knows it has the answer. The default is 128 bits from the system.
    """
    keywords = dict(locals())
    keywords |= matrix_options(matrix, true_class, entries) | _bases_options(bases)
    keywords["shard"] = spelled_shard(shard)
    if out is not None:
        return DataSet(run(_hardcase.write_data_set, keywords))
    report, drawn, answer_key = run(_hardcase.generate, keywords)
    *train, train_truth = drawn.pop("train")
    test, test_labels, test_truth = drawn.pop("test")
    key = Key(train=train_truth, test=test_truth, test_labels=test_labels, **drawn)
    return DataSet(report, _drawn=Drawn(Split(*train), Points(test), key, answer_key))


def score(folder: Path, predictions: Vector) -> Scored:
    """As `DataSet.score`, for a data set in a folder that still has its key."""
    return scored(_hardcase.AnswerKey.read(folder), predictions)


def _bases_options(bases: Bases | None) -> dict[str, Any]:
    return {"bases_json": json.dumps(dict(bases))} if isinstance(bases, Mapping) else {}
