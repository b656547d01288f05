"""The time to find wrong labels, beside cleanlab: `wrong_labels_speed.py [THREADS]`.

Both are called from Python on the same arrays. From features, cleanlab cross-validates
scikit-learn's logistic regression first. Its own worker processes only slow it on these sizes.
"""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from cleanlab.classification import CleanLearning
from cleanlab.filter import find_label_issues
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits
from timing import Array, best_of

import hardcase

Rng = np.random.Generator
Call = Callable[..., Any]


def from_probabilities(truth: Array, y: Array, width: int, rng: Rng) -> tuple[Call, Call]:
    scores = rng.standard_normal((len(y), width), np.float32)
    scores[np.arange(len(y)), truth] += np.log(width) + 2
    given = softmax(scores, axis=1)
    ours = partial(hardcase.noise.estimate, y, probabilities=given)
    return ours, partial(find_label_issues, y, given, n_jobs=1)


def from_features(truth: Array, y: Array, width: int, rng: Rng) -> tuple[Call, Call]:
    """The classes are clouds in 16 dimensions. The columns mix those, and add their own noise."""
    latent = rng.normal(size=(truth.max() + 1, 16))[truth] + rng.normal(size=(len(y), 16))
    x = rng.standard_normal((len(y), width), np.float32)
    x += latent.astype(np.float32) @ rng.standard_normal((16, width), np.float32) / 4

    def theirs() -> Array:
        peer = CleanLearning(LogisticRegression(), seed=0, find_label_issues_kwargs={"n_jobs": 1})
        return np.asarray(peer.find_label_issues(x, y)["is_label_issue"])

    return partial(hardcase.noise.estimate, x, y), theirs


SIZES = [
    (from_probabilities, 500_000, 10, 10),
    (from_probabilities, 10_000, 1000, 1000),
    (from_probabilities, 50_000, 1000, 1000),
    (from_features, 200, 100_000, 2),
    (from_features, 2000, 2000, 5),
    (from_features, 10_000, 384, 10),
    (from_features, 20_000, 32, 5),
]


def main(threads: int) -> None:
    print("| From | Rows × columns | Classes | hardcase | cleanlab | Ratio | F1 of each |")
    print("|---|---|---|---|---|---|---|")
    for calls, rows, width, classes in SIZES:
        rng = np.random.default_rng(0)
        truth = np.arange(rows) % classes
        y = np.where(rng.random(rows) < 0.2, rng.integers(classes, size=rows), truth)
        ours, theirs = calls(truth, y, width, rng)
        our_time, found = best_of(partial(ours, threads=threads))
        their_time, flagged = best_of(theirs)
        suspected = np.isin(np.arange(rows), found.suspects.row)
        scores = " / ".join(f"{f1_score(y != truth, rows):.2f}" for rows in (suspected, flagged))
        source = calls.__name__.removeprefix("from_").capitalize()
        times = f"{our_time:.3f} s | {their_time:.3f} s | {their_time / our_time:.1f}×"
        print(f"| {source} | {rows:,} × {width:,} | {classes} | {times} | {scores} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn warns when it stops at 100 iterations
    count = int(sys.argv[1]) if sys.argv[1:] else 1
    with threadpool_limits(count):
        main(count)
