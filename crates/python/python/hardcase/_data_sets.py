"""`certify`, `generate` and `score`."""

import json
import math
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _hardcase
from ._generated import Precision, Variant
from ._matrices import Entries, Matrix, TrueClass, matrix_options
from ._running import run, spelled_shard
from ._types import Path, Progress, Shard, Vector
from .results import Certified, DataSet, Drawn, Key, Points, Scored, Split, scored

Bases: TypeAlias = Mapping[str, Any] | Path

OPEN_ENDS = [("from", -math.inf), ("to", math.inf)]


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

    Other Parameters
    ----------------
    delta
        δ, the distance between the teeth of the combs: at least 0.0001.
    xi
        ξ, half the width of a tooth. With k classes, 0 < 4(k − 1)ξ < min(δ, 1).
    m
        The teeth −m to m carry the classes, so the classifier has degree 4m + 2. It needs (m + 1)δ
        ≤ 40.
    dim
        The number of coordinates N, before any lift: 2 to 10⁸, and at least 4 for a bound. A
        planted table has 64 columns by default.
    tolerance
        The tolerance τ of a statistical query, between 0 and 1. The default is 1/√n, for the
        preset's rows or else 50,000.
    """
    keywords = dict(locals())
    instance = matrix_options(matrix) | _bases_options(bases)
    return Certified(run(_hardcase.certify, keywords, **instance))


def generate(
    preset: str | None = None,
    *,
    rows: int | None = None,
    test_rows: int | None = None,
    labels: Variant | None = None,
    lift: bool = False,
    dtype: Precision | None = None,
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
    matrix, true_class, entries, bases
        As for `certify`.
    shard
        Draw only part `(i, n)` of the rows. The parts share a seed, and join in order.
    out, force
        Stream it into this folder, and not into memory; replace a data set that is there.

    Other Parameters
    ----------------
    labels
        The hard noise, which is the default; the controls `clean` and `invertible`, on the same
        points; or `null`, where the labels ignore the points.
    lift
        Give the Veronese features, on which the true classifier is linear.
    dtype
        The type of the features, `f64` by default. `f32` needs a margin between the classes (ξ, for
        combs) of 10⁻⁶, and `f64` one of 10⁻¹².
    k
        The columns of a planted parity or junta, or the depth of a planted tree. The default is 3.
    noise
        The probability that a planted label is flipped. The default is 0.1.
    rows
        Training rows. The default is the preset's, or 4,096 for a planted concept.
    test_rows
        Test rows. The default is as many, up to 20,000.
    seed
        Whoever knows it has the answer. The default is 128 bits from the system.
    delta
        δ, the distance between the teeth of the combs: at least 0.0001.
    xi
        ξ, half the width of a tooth. With k classes, 0 < 4(k − 1)ξ < min(δ, 1).
    m
        The teeth −m to m carry the classes, so the classifier has degree 4m + 2. It needs (m + 1)δ
        ≤ 40.
    dim
        The number of coordinates N, before any lift: 2 to 10⁸, and at least 4 for a bound. A
        planted table has 64 columns by default.
    tolerance
        The tolerance τ of a statistical query, between 0 and 1. The default is 1/√n, for the
        preset's rows or else 50,000.
    """
    keywords = dict(locals())
    keywords |= matrix_options(matrix) | _bases_options(bases)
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
    if not isinstance(bases, Mapping):
        return {}
    return {"bases_json": json.dumps(json.loads(json.dumps(dict(bases)), object_hook=_finite))}


def _finite(piece: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity, so an interval with no end leaves that end out."""
    return {key: end for key, end in piece.items() if (key, end) not in OPEN_ENDS}
