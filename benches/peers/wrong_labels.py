"""Which labels are wrong, and how many, beside cleanlab: `wrong_labels.py MEASURE GROUP [CACHE]`.

MEASURE is `ranking`, for the estimate from labels alone, or `review`, for 200 reviewed rows. GROUP
is `people`, or one of `noisy_tables.GROUPS`. The sets are kept in the folder CACHE, if one is
named. It prints CSV with a line for each set and input, and then the means.
"""

import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from scipy import stats
from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits
from timing import Array
from wrong_label_sets import Labels, sets

import hardcase

Estimate = Callable[..., Any]
Measures = dict[str, float]
REVIEWS = {"probabilities": 400, "features": 10}
"""The reviews of each set. With 400, a coverage is known to about ±2 points."""
REVIEWED_ROWS = 200
"""The rows of one review. A table with no more is reviewed whole, and has no interval to test."""
RANKED_REVIEWS = 20
"""The first of those, whose rankings are measured too."""


def estimates(labels: Labels) -> Iterator[tuple[str, Estimate]]:
    estimate = partial(hardcase.noise.estimate, y=labels.given, threads=1)
    yield "probabilities", partial(estimate, probabilities=labels.probabilities)
    if labels.features is not None:
        yield "features", partial(estimate, labels.features)


def doubts(found: Any) -> Array:
    return np.asarray(found.ranking.probability_wrong[np.argsort(found.ranking.row)])


def precision(wrong: Array, scores: Array) -> float:
    return float(average_precision_score(wrong, scores)) if wrong.any() else np.nan


def calibration_error(wrong: Array, chances: Array) -> float:
    """How far the probabilities are from the share that is wrong, in ten bins of equal width."""
    bins = np.minimum(10 * chances, 9).astype(int)
    return float(np.abs(np.bincount(bins, chances - wrong)).sum() / len(wrong))


def cleanlab(labels: Labels) -> dict[str, Array]:
    """Its default score is 1 − P[label]. It also has a margin, and a list that puts some first."""
    given = labels.given, labels.probabilities.clip(0, 1)
    doubt = 1 - get_label_quality_scores(*given)
    return {
        "1 - P[label]": doubt,
        "cleanlab's margin": 1 - get_label_quality_scores(*given, method="normalized_margin"),
        "cleanlab's list": doubt + find_label_issues(*given, n_jobs=1),
    }


def ranking(labels: Labels, estimate: Estimate, source: str) -> Measures:
    found = estimate()
    chances = doubts(found)
    scores = {"precision": chances, **cleanlab(labels)}
    return {
        "stated": found.flip_rate,
        "disagreement": found.to_dict().get("disagreement", np.nan),
        "over 0.9": np.mean(chances > 0.9),
        **{name: precision(labels.wrong, score) for name, score in scores.items()},
    }


def random_width(wrong: Array, rows: int) -> float:
    """The mean width of Wilson's interval on so many random rows, drawn without replacement."""
    found = np.arange(rows + 1)
    share, size = found / rows, rows * (len(wrong) - 1) / (len(wrong) - rows)
    z = stats.norm.ppf(0.975)
    widths = 2 * z * np.sqrt(size * share * (1 - share) + z * z / 4) / (size + z * z)
    return float(widths @ stats.hypergeom.pmf(found, len(wrong), wrong.sum(), rows))


def review(labels: Labels, estimate: Estimate, source: str) -> Measures:
    """The reference answers. `unreviewed` is the precision on the other rows alone."""
    wrong, trials = labels.wrong, []
    for seed in range(REVIEWS[source]):
        sheet = estimate(seed=seed).to_review
        answers = {"row": sheet.row, "ticket": sheet.ticket, "true": labels.truth[sheet.row]}
        found = estimate(seed=seed, reviewed=answers, review_rows=0)
        low, high = found.flip_rate_interval
        trial = {"covered": low <= wrong.mean() <= high, "width": high - low}
        trial["bias"] = found.flip_rate - wrong.mean()
        if seed < RANKED_REVIEWS:
            chances = doubts(found)
            rest = np.delete(wrong, sheet.row), np.delete(chances, sheet.row)
            trial["calibration"] = calibration_error(*rest)
            trial |= {"precision": precision(wrong, chances), "unreviewed": precision(*rest)}
        trials.append(trial)
    means = dict(pd.DataFrame(trials).mean())
    return means | {"of random": means["width"] / random_width(wrong, len(sheet))}


def cached(make: Callable[[], Labels], name: str, cache: str | None) -> Labels:
    if cache is None:
        return make()
    path = Path(cache, f"{name}.pickle")
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    labels: Labels = pickle.loads(path.read_bytes())
    return labels


def main(measure: str, group: str, cache: str | None = None) -> None:
    rows = []
    for name, noise, make in sets(group):
        if measure == "review" and noise == "clean":
            continue
        labels = cached(make, f"{name} {noise}", cache)
        if measure == "review" and len(labels.given) <= REVIEWED_ROWS:
            continue
        for source, estimate in estimates(labels):
            measures = {"ranking": ranking, "review": review}[measure](labels, estimate, source)
            keys = {"set": name, "noise": noise, "from": source, "wrong": labels.wrong.mean()}
            rows.append(keys | measures)
    results = pd.DataFrame(rows)
    print(results.round(4).to_csv(index=False))
    means = results.groupby(["from", "noise"], sort=False).mean(numeric_only=True)
    print(means.round(4).to_csv())


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn warns of every rare class
    with threadpool_limits(1):
        main(*sys.argv[1:])
